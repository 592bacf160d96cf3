/* A molecule's bonds: by distance, as its file states them, and along bare backbones. */
#include "load/common/molecule/bond_search.h"

/* A longer link leads to a neighbouring cell of the crystal, or across a periodic box. */
static const double longest_link = 8;
/* Further apart, residues are missing between two alpha carbons, or two phosphorus atoms. */
static const double longest_protein_step = 4.3, longest_nucleic_step = 8;

static double bond_length(const molecule *molecule, bond bond) {
    return vec3_length(vec3_sub(vec3_from(molecule->atoms.items[bond.atoms[0]].position),
                                vec3_from(molecule->atoms.items[bond.atoms[1]].position)));
}

/* A hydrogen keeps its shortest bond alone. */
static bool prune_hydrogens(const molecule *molecule, bond_list *bonds) {
    size_t *best = memory_allocate_zeroed(molecule->atoms.count, sizeof *best), kept = 0;
    if (!best)
        return false;
    const atom *atoms = molecule->atoms.items;
    for (size_t i = 0; i < 2 * bonds->count; i++) {
        uint32_t end = bonds->items[i / 2].atoms[i % 2];
        if (atoms[end].element == HYDROGEN &&
            (!best[end] || bond_length(molecule, bonds->items[i / 2]) <
                               bond_length(molecule, bonds->items[best[end] - 1])))
            best[end] = i / 2 + 1;
    }
    for (size_t i = 0; i < bonds->count; i++) {
        size_t first = best[bonds->items[i].atoms[0]], second = best[bonds->items[i].atoms[1]];
        if ((!first || first == i + 1) && (!second || second == i + 1))
            bonds->items[kept++] = bonds->items[i];
    }
    bonds->count = kept;
    free(best);
    return true;
}

static int compare_bonds(const void *first, const void *second) {
    const uint32_t *a = ((const bond *)first)->atoms, *b = ((const bond *)second)->atoms;
    int end = a[0] == b[0];
    return (a[end] > b[end]) - (a[end] < b[end]);
}

/* Whether one of the first `count`, which are in the order of their finders, is this one. */
static bool is_found(const bond *bonds, size_t count, bond wanted) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (bonds[middle].atoms[0] < wanted.atoms[0])
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && bonds[low].atoms[0] == wanted.atoms[0]; low++)
        if (bonds[low].atoms[1] == wanted.atoms[1])
            return true;
    return false;
}

static text_span key_span(const uint64_t *key) {
    return (text_span){(const char *)key, sizeof *key};
}

/* Gives each key that a link names the value of its atom's index plus 1. A key that several atoms
 * have, as when serial numbers wrap around, names none. */
static photic_status index_keys(const molecule *molecule, name_table *keys, photic_error *error) {
    uint32_t number;
    for (size_t i = 0; i < molecule->links.count; i++)
        for (int end = 0; end < 2; end++)
            TRY(name_table_add(keys, key_span(&molecule->links.items[i].keys[end]), 0, &number,
                               error));
    for (size_t i = 0; keys->names.count && i < molecule->atoms.count; i++) {
        int64_t found = name_table_find(keys, key_span(&molecule->atoms.items[i].key), 0);
        if (found >= 0)
            keys->names.items[found].value =
                keys->names.items[found].value ? UINT32_MAX : (uint32_t)i + 1;
    }
    return PHOTIC_OK;
}

static bool resolve_link(const molecule *molecule, const name_table *keys, const atom_link *link,
                         bond *result) {
    uint32_t ends[2];
    for (int end = 0; end < 2; end++) {
        uint32_t index =
            keys->names.items[name_table_find(keys, key_span(&link->keys[end]), 0)].value - 1;
        if (index >= molecule->atoms.count)
            return false;
        char location = molecule->atoms.items[index].location;
        if (location && link->locations[end] && location != link->locations[end])
            return false;
        ends[end] = index;
    }
    *result = bond_between(molecule, ends[0], ends[1]);
    double length = bond_length(molecule, *result);
    return length > 0 && length <= longest_link;
}

static photic_status add_links(const molecule *molecule, name_table *keys, bond_list *bonds,
                               photic_error *error) {
    TRY(index_keys(molecule, keys, error));
    for (size_t i = 0; i < molecule->links.count; i++) {
        bond linked;
        if (resolve_link(molecule, keys, &molecule->links.items[i], &linked) &&
            !ARRAY_PUSH(*bonds, linked))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

/* Joins neighbours in a chain where the atoms between them are not given. */
static bool add_trace(const molecule *molecule, bond_list *bonds) {
    const atom *atoms = molecule->atoms.items;
    for (uint32_t i = 0, last = 0; i < molecule->atoms.count; i++) {
        if (!atoms[i].backbone)
            continue;
        int both = atoms[i].backbone | atoms[last].backbone;
        double longest = both == (BACKBONE_PROTEIN | BACKBONE_ALONE)   ? longest_protein_step
                         : both == (BACKBONE_NUCLEIC | BACKBONE_ALONE) ? longest_nucleic_step
                                                                       : 0;
        bond step = bond_between(molecule, last, i);
        double length = bond_length(molecule, step);
        if (atoms[last].backbone && atoms[last].chain == atoms[i].chain && length > 0 &&
            length <= longest && !ARRAY_PUSH(*bonds, step))
            return false;
        last = i;
    }
    return true;
}

/* Of those after the first `found`. */
static void drop_repeats(bond_list *bonds, size_t found) {
    size_t kept = found;
    if (bonds->count > found)
        qsort(bonds->items + found, bonds->count - found, sizeof(bond), compare_bonds);
    for (size_t i = found; i < bonds->count; i++)
        if (!is_found(bonds->items, found, bonds->items[i]) &&
            (kept == found || compare_bonds(&bonds->items[i], &bonds->items[kept - 1]) != 0))
            bonds->items[kept++] = bonds->items[i];
    bonds->count = kept;
}

photic_status bonds_find(const molecule *molecule, bond_list *bonds, photic_error *error) {
    if (!bonds_by_distance(molecule, bonds) || !prune_hydrogens(molecule, bonds))
        return FAIL_MEMORY(error);
    size_t found = bonds->count;
    if (!add_trace(molecule, bonds))
        return FAIL_MEMORY(error);
    name_table keys = {0};
    photic_status status = add_links(molecule, &keys, bonds, error);
    name_table_release(&keys);
    drop_repeats(bonds, found);
    return status;
}
