/* ZBrush's vertex colours: comments of the form #MRGB MMRRGGBB..., in a block after the vertices
 * that they paint. MM is a sculpting mask. */
#include "load/obj/obj.h"

enum {
    ENTRY_DIGITS = 8
};

/* Empty for any other statement. */
static text_span entries_of(const obj_statement *statement) {
    const char *at = statement->line + strlen(POLYPAINT);
    return *statement->line == '#' ? text_word(&at) : (text_span){0};
}

/* The entries from statement `first` up to the next vertex, and the statement after those. */
static size_t count_block(const obj_content *content, size_t first, size_t *end) {
    const obj_statement *statements = content->statements;
    size_t count = 0;
    for (*end = first; *end < content->statement_count &&
                       statements[*end].next_position == statements[first].next_position;
         ++*end)
        count += entries_of(&statements[*end]).length / ENTRY_DIGITS;
    return count;
}

/* Whether any vertex is not white, as all are before they are painted. */
static bool read_blocks(const obj_content *content, float *srgb) {
    bool painted = false;
    for (size_t i = 0, end, vertex = 0; i < content->statement_count;) {
        size_t count = count_block(content, i, &end), before = content->statements[i].next_position;
        if (count && before > vertex + count)
            vertex = before - count;
        for (; i < end; i++) {
            text_span entries = entries_of(&content->statements[i]);
            for (size_t at = 0;
                 at + ENTRY_DIGITS <= entries.length && vertex < content->mesh.position_count;
                 at += ENTRY_DIGITS, vertex++) {
                uint8_t bytes[ENTRY_DIGITS / 2];
                if (!text_hex_bytes(entries.start + at, sizeof bytes, bytes))
                    continue;
                painted |= (bytes[1] & bytes[2] & bytes[3]) != UINT8_MAX;
                for (size_t channel = 0; channel < 3; channel++)
                    srgb[3 * vertex + channel] = bytes[1 + channel];
            }
        }
    }
    return painted;
}

photic_status obj_polypaint_read(obj_content *content, photic_error *error) {
    mesh *mesh = &content->mesh;
    size_t first = 0;
    while (first < content->statement_count && *content->statements[first].line != '#')
        first++;
    if (mesh->colors || first == content->statement_count)
        return PHOTIC_OK;
    float *srgb = memory_allocate(mesh->position_count, 3 * sizeof *srgb);
    if (!srgb)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < 3 * mesh->position_count; i++)
        srgb[i] = UINT8_MAX;
    photic_status status =
        read_blocks(content, srgb)
            ? mesh_convert_colors(srgb, mesh->position_count, UINT8_MAX, &mesh->colors, error)
            : PHOTIC_OK;
    free(srgb);
    return status;
}
