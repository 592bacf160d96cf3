/* The operators of a biological assembly, by the parts that they copy. */
#include "load/common/molecule/molecule.h"

enum {
    /* The largest viruses have 60 copies, and the longest fibres a few thousand. */
    ASSEMBLY_GROUPS = 1 << 10,
    ASSEMBLY_COPIES = 1 << 18
};

static void group_release(assembly_group *group) {
    free(group->parts.items);
    free(group->copies.items);
    *group = (assembly_group){0};
}

void assembly_release(molecule *molecule) {
    for (size_t i = 0; i < molecule->assembly.count; i++)
        group_release(&molecule->assembly.items[i]);
    molecule->assembly.count = molecule->copy_count = 0;
}

photic_status assembly_start_group(molecule *molecule, photic_error *error) {
    if (molecule->assembly.count == ASSEMBLY_GROUPS)
        return FAIL_INPUT(error, "the assembly has more than %d lists of chains", ASSEMBLY_GROUPS);
    return ARRAY_PUSH(molecule->assembly, (assembly_group){0}) ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status assembly_add_parts(molecule *molecule, text_span list, photic_error *error) {
    for (const char *at = list.start, *end = span_end(list); at < end; at++) {
        text_span name = {at, 0};
        for (; at < end && !is_space(*at) && *at != ','; at++)
            name.length++;
        if (!name.length)
            continue;
        uint32_t part;
        /* The PDB format's name for a blank chain. */
        TRY(name_table_add(&molecule->parts, span_is(name, "NULL") ? (text_span){at, 0} : name, 0,
                           &part, error));
        if (!ARRAY_PUSH(molecule->assembly.items[molecule->assembly.count - 1].parts, part))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

photic_status assembly_add_copy(molecule *molecule, const transform *placement,
                                photic_error *error) {
    if (molecule->copy_count++ == ASSEMBLY_COPIES)
        return FAIL_INPUT(error, "the assembly has more than %d copies", ASSEMBLY_COPIES);
    return ARRAY_PUSH(molecule->assembly.items[molecule->assembly.count - 1].copies, *placement)
               ? PHOTIC_OK
               : FAIL_MEMORY(error);
}

static int compare_parts(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

/* Sorts them, and keeps once each that has atoms. */
static void tidy_parts(assembly_group *group, const uint64_t *part_atoms) {
    uint32_t *parts = group->parts.items;
    size_t kept = 0;
    if (parts)
        qsort(parts, group->parts.count, sizeof *parts, compare_parts);
    for (size_t i = 0; parts && i < group->parts.count; i++)
        if (part_atoms[parts[i]] && (!kept || parts[i] != parts[kept - 1]))
            parts[kept++] = parts[i];
    group->parts.count = kept;
}

static bool have_same_parts(const assembly_group *a, const assembly_group *b) {
    return a->parts.count == b->parts.count &&
           memcmp(a->parts.items, b->parts.items, a->parts.count * sizeof *a->parts.items) == 0;
}

photic_status assembly_tidy(molecule *molecule, const uint64_t *part_atoms, photic_error *error) {
    assembly_group *groups = molecule->assembly.items;
    size_t kept = 0;
    for (size_t i = 0; i < molecule->assembly.count; i++) {
        assembly_group group = groups[i];
        groups[i] = (assembly_group){0};
        tidy_parts(&group, part_atoms);
        bool is_empty = !group.parts.count || !group.copies.count, done = true;
        size_t same = 0;
        while (!is_empty && same < kept && !have_same_parts(&groups[same], &group))
            same++;
        if (!is_empty && same == kept) {
            groups[kept++] = group;
            continue;
        }
        for (size_t copy = 0; !is_empty && done && copy < group.copies.count; copy++)
            done = ARRAY_PUSH(groups[same].copies, group.copies.items[copy]);
        group_release(&group);
        if (!done)
            return FAIL_MEMORY(error);
    }
    molecule->assembly.count = kept;
    return PHOTIC_OK;
}
