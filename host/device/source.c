#include "device/source.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

typedef struct expansion {
    const embedded_file *files;
    bool *included; /* one flag a file */
    ARRAY(char) text;
    photic_error *error;
} expansion;

static photic_status append(expansion *state, const char *bytes, size_t size) {
    if (!ARRAY_RESERVE(state->text, state->text.count + size + 1))
        return FAIL_MEMORY(state->error);
    memcpy(state->text.items + state->text.count, bytes, size);
    state->text.count += size;
    state->text.items[state->text.count] = 0;
    return PHOTIC_OK;
}

/* The leading line feed ends a last line that lacks its own. */
static photic_status mark_line(expansion *state, const embedded_file *file, size_t line) {
    char marker[320];
    snprintf(marker, sizeof marker, "\n#line %zu \"%.255s\"\n", line, file->name);
    return append(state, marker, strlen(marker));
}

static photic_status include(expansion *state, const char *name, size_t name_length);

static photic_status expand(expansion *state, const embedded_file *file) {
    static const char directive[] = "#include \"";
    TRY(mark_line(state, file, 1));
    size_t number = 1;
    for (const char *line = file->bytes, *next; *line; line = next, number++) {
        next = strchrnul(line, '\n');
        next += *next != 0;
        if (strncmp(line, directive, strlen(directive)) == 0) {
            const char *name = line + strlen(directive);
            TRY(include(state, name, strcspn(name, "\"\n")));
            TRY(mark_line(state, file, number + 1));
        } else {
            TRY(append(state, line, (size_t)(next - line)));
        }
    }
    return PHOTIC_OK;
}

static photic_status include(expansion *state, const char *name, size_t name_length) {
    for (size_t i = 0; state->files[i].name; i++) {
        const embedded_file *file = &state->files[i];
        if (strncmp(file->name, name, name_length) != 0 || file->name[name_length])
            continue;
        if (state->included[i])
            return PHOTIC_OK;
        state->included[i] = true;
        return expand(state, file);
    }
    return FAIL(state->error, PHOTIC_ERROR_DEVICE, "kernel file %.*s is not in the library",
                (int)name_length, name);
}

photic_status source_expand(const embedded_file *files, const char *entry, char **text,
                            photic_error *error) {
    *text = NULL;
    size_t count = 0;
    while (files[count].name)
        count++;
    bool *included = memory_allocate_zeroed(count, sizeof *included);
    if (!included)
        return FAIL_MEMORY(error);
    expansion state = {.files = files, .included = included, .error = error};
    photic_status status = include(&state, entry, strlen(entry));
    free(included);
    if (status == PHOTIC_OK)
        *text = state.text.items;
    else
        free(state.text.items);
    return status;
}
