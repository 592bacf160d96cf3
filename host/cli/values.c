/* The values of options. Each must be whole and in range: "12px" is not 12. */
#include "options.h"
#include "report.h"

#include <float.h>
#include <string.h>

_Static_assert(sizeof(photic_integrator) == sizeof(int), "choices are stored as int");
_Static_assert(offsetof(photic_settings, height) ==
                   offsetof(photic_settings, width) + sizeof(uint32_t),
               "a size is stored as two integers in a row");

const char *choice_name(const char *choices, size_t index, int *length) {
    for (; index > 0; index--) {
        choices = strchr(choices, '|');
        if (!choices++)
            return NULL;
    }
    *length = (int)strcspn(choices, "|");
    return choices;
}

/* -1 for none. */
static int find_choice(const char *choices, const char *text, size_t text_length) {
    const char *name;
    for (int index = 0, length; (name = choice_name(choices, (size_t)index, &length)); index++)
        if ((size_t)length == text_length && strncmp(name, text, text_length) == 0)
            return index;
    return -1;
}

/* Reads exactly `count` decimal numbers with one of `separators` between them. */
static bool read_numbers(const option_spec *option, const char *text, const char *separators,
                         size_t count, double *numbers) {
    bool whole = option->kind == VALUE_INTEGER || option->kind == VALUE_SIZE;
    for (size_t i = 0; i < count; i++) {
        text += strspn(text, " ");
        char digits[64] = {0};
        size_t length = strspn(text, whole ? "0123456789" : "0123456789+-.eE");
        if (length == 0 || length >= sizeof digits)
            return false;
        char *end;
        numbers[i] = strtod(memcpy(digits, text, length), &end);
        if (*end || numbers[i] < option->least || numbers[i] > option->most)
            return false;
        text += length;
        if (i + 1 < count && (!*text || !strchr(separators, *text++)))
            return false;
    }
    return !*text;
}

static bool read_integers(const option_spec *option, const char *text, uint32_t *integers) {
    double numbers[2];
    size_t count = option->kind == VALUE_SIZE ? 2 : 1;
    if (!read_numbers(option, text, "xX", count, numbers))
        return false;
    for (size_t i = 0; i < count; i++)
        integers[i] = (uint32_t)numbers[i];
    return true;
}

static bool read_pass(const char *text, pass_requests *passes) {
    size_t length = strcspn(text, "=");
    int pass = find_choice(PASS_NAMES, text, length);
    const char *path = text[length] ? text + length + 1 : NULL;
    if (pass < 0 || (path && !*path))
        return false;
    for (size_t i = 0; i < passes->count; i++) {
        const pass_request *earlier = &passes->items[i];
        if ((int)earlier->pass == pass &&
            strcmp(earlier->path ? earlier->path : "", path ? path : "") == 0)
            return true;
    }
    passes->items[passes->count++] = (pass_request){(photic_pass)pass, path};
    return true;
}

static bool read_value(const option_spec *option, const char *text, void *field) {
    switch (option->kind) {
    case VALUE_ON:
    case VALUE_OFF:
        *(bool *)field = option->kind == VALUE_ON;
        return true;
    case VALUE_TEXT:
    case VALUE_DEVICE: /* the library reads it */
        *(const char **)field = text;
        return *text;
    case VALUE_LIST: {
        text_list *list = field;
        list->items[list->count++] = text;
        return *text;
    }
    case VALUE_CHOICE: {
        int index = find_choice(option->placeholder, text, strlen(text));
        memcpy(field, &index, sizeof index);
        return index >= 0;
    }
    case VALUE_INTEGER:
    case VALUE_SIZE:
        return read_integers(option, text, field);
    case VALUE_NUMBER:
        return read_numbers(option, text, "", 1, field);
    case VALUE_POSITIVE:
        return read_numbers(option, text, "", 1, field) && *(double *)field > 0;
    case VALUE_PAIR:
    case VALUE_TRIPLE:
        return read_numbers(option, text, ",", option->size / sizeof(double), field);
    case VALUE_PASS:
        return read_pass(text, field);
    }
    return false;
}

static void describe_value(const option_spec *option, char *text, size_t size) {
    const char *floor = option->least == 0 ? ", 0 or more" : "";
    switch (option->kind) {
    case VALUE_CHOICE:
        snprintf(text, size, "one of %s", option->placeholder);
        break;
    case VALUE_PASS:
        snprintf(text, size, "NAME or NAME=FILE, with NAME one of %s", PASS_NAMES);
        break;
    case VALUE_INTEGER:
        snprintf(text, size, "a whole number from %.0f to %.0f", option->least, option->most);
        break;
    case VALUE_SIZE:
        snprintf(text, size, "a width and a height above 0, such as 1920x1080");
        break;
    case VALUE_POSITIVE:
        snprintf(text, size, "a number above 0");
        break;
    case VALUE_PAIR:
    case VALUE_TRIPLE:
        snprintf(text, size, "%s numbers %s%s", option->kind == VALUE_PAIR ? "two" : "three",
                 option->placeholder, floor);
        break;
    case VALUE_NUMBER:
        if (option->most < FLT_MAX)
            snprintf(text, size, "a number from %g to %g", option->least, option->most);
        else
            snprintf(text, size, "a number%s", floor);
        break;
    default:
        snprintf(text, size, "a name");
    }
}

photic_status value_parse(const option_spec *option, const char *text, options *parsed,
                          photic_error *error) {
    if (option->kind == VALUE_PASS && parsed->passes.count == MAX_PASS_REQUESTS)
        return REFUSE(error, "--pass may be given at most %d times", MAX_PASS_REQUESTS);
    void *field = (char *)parsed + option->offset;
    if (option->kind == VALUE_LIST && ((text_list *)field)->count == MAX_LISTED)
        return REFUSE(error, "--%s may be given at most %d times", option->name, MAX_LISTED);
    if (read_value(option, text, field))
        return PHOTIC_OK;
    char expected[128];
    describe_value(option, expected, sizeof expected);
    return REFUSE(error, "--%s: expected %s, not '%s'", option->name, expected, text);
}
