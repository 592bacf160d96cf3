/* Two atoms are bonded when they are no further apart than their covalent radii and a margin. Each
 * atom looks for the partners that are smaller than it, in a hashed grid, so that a few large ions
 * do not widen the search of all the others. */
#include "load/common/molecule/bond_search.h"
#include "base/hash.h"

enum {
    CHUNKS = 64,
    /* Real matter stays far below these. They keep a heap of atoms from taking quadratic time. */
    BUCKET_VISITS = 256,
    MOST_PARTNERS = 16
};

static const double margin = 0.4, shortest = 0.4;
/* Twice a carbon's reach, so that it looks into eight cells. */
static const double cell_size = 3.85;

typedef struct grid_entry {
    vec3 position;
    float radius;
    uint32_t atom;
} grid_entry;

typedef struct grid {
    size_t mask;
    uint32_t *starts; /* of each bucket's entries, and one more */
    grid_entry *entries;
} grid;

/* 0 for one that has no bonds by distance. Among residues the alkali and alkaline earth metals are
 * ions, whose neighbours only the file can name. */
static float covalent_radius(const molecule *molecule, const atom *atom) {
    static const uint8_t ions[] = {3, 11, 12, 19, 20, 37, 38, 55, 56};
    if (molecule->has_residues && memchr(ions, atom->element, sizeof ions))
        return 0;
    return (float)(ELEMENTS[atom->element].covalent / PICOMETRES_PER_ANGSTROM);
}

static int64_t cell_of(double coordinate) {
    const double offset = 0x1p30; /* makes truncation round down */
    return (int64_t)(MIN(MAX(coordinate / cell_size + offset, 0), 2 * offset));
}

/* A block of 8 x 8 x 8 cells has neighbouring buckets, which keeps a search in the cache. */
static size_t bucket_of(const grid *grid, int64_t x, int64_t y, int64_t z) {
    uint64_t block = (uint64_t)(x >> 3) << 42 ^ (uint64_t)(y >> 3) << 21 ^ (uint64_t)(z >> 3);
    return (hash_mix(block) + (uint64_t)((z & 7) << 6 | (y & 7) << 3 | (x & 7))) & grid->mask;
}

static size_t atom_bucket(const grid *grid, const atom *atom) {
    const double *at = atom->position;
    return bucket_of(grid, cell_of(at[0]), cell_of(at[1]), cell_of(at[2]));
}

static bool grid_fill(grid *grid, const molecule *molecule) {
    size_t count = molecule->atoms.count;
    while (grid->mask < count)
        grid->mask = 2 * grid->mask + 1;
    grid->starts = memory_allocate_zeroed(grid->mask + 2, sizeof *grid->starts);
    grid->entries = memory_allocate(count, sizeof *grid->entries);
    if (!grid->starts || !grid->entries)
        return false;
    const atom *atoms = molecule->atoms.items;
    for (size_t i = 0; i < count; i++)
        grid->starts[atom_bucket(grid, &atoms[i])]++;
    for (size_t bucket = 0; bucket <= grid->mask; bucket++)
        grid->starts[bucket + 1] += grid->starts[bucket];
    for (size_t i = count; i--;)
        grid->entries[--grid->starts[atom_bucket(grid, &atoms[i])]] = (grid_entry){
            vec3_from(atoms[i].position), covalent_radius(molecule, &atoms[i]), (uint32_t)i};
    return true;
}

/* Which of two atoms finds their bond. */
static bool is_finder(const grid_entry *a, const grid_entry *b) {
    return a->radius > b->radius || (a->radius == b->radius && a->atom < b->atom);
}

static size_t search_bucket(const grid *grid, size_t bucket, const grid_entry *finder,
                            uint32_t *partners, size_t count) {
    size_t end = MIN(grid->starts[bucket + 1], grid->starts[bucket] + (size_t)BUCKET_VISITS);
    for (size_t i = grid->starts[bucket]; i < end && count < MOST_PARTNERS; i++) {
        const grid_entry *other = &grid->entries[i];
        vec3 offset = vec3_sub(other->position, finder->position);
        double squared = vec3_dot(offset, offset), reach = finder->radius + other->radius + margin;
        if (squared > reach * reach || squared < shortest * shortest || other->radius == 0 ||
            !is_finder(finder, other))
            continue;
        /* Two cells may share a bucket. */
        size_t known = 0;
        while (known < count && partners[known] != other->atom)
            known++;
        partners[known] = other->atom;
        count += known == count;
    }
    return count;
}

static grid_entry entry_of(const molecule *molecule, uint32_t index) {
    const atom *atom = &molecule->atoms.items[index];
    return (grid_entry){vec3_from(atom->position), covalent_radius(molecule, atom), index};
}

static bool search_around(const grid *grid, grid_entry finder, bond_list *bonds) {
    double reach = 2 * finder.radius + margin;
    int64_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = cell_of(vec3_at(finder.position, axis) - reach);
        high[axis] = cell_of(vec3_at(finder.position, axis) + reach);
    }
    uint32_t partners[MOST_PARTNERS];
    size_t count = 0;
    for (int64_t z = low[2]; z <= high[2]; z++)
        for (int64_t y = low[1]; y <= high[1]; y++)
            for (int64_t x = low[0]; x <= high[0]; x++)
                count = search_bucket(grid, bucket_of(grid, x, y, z), &finder, partners, count);
    for (size_t i = 0; i < count; i++)
        if (!ARRAY_PUSH(*bonds, (bond){{finder.atom, partners[i]}}))
            return false;
    return true;
}

bool bonds_by_distance(const molecule *molecule, bond_list *bonds) {
    size_t count = molecule->atoms.count;
    grid grid = {0};
    bond_list found[CHUNKS] = {0};
    bool filled = grid_fill(&grid, molecule), done = filled;
#pragma omp parallel for schedule(dynamic) reduction(& : done)                                     \
    num_threads(threads_for_bytes(count * sizeof(atom)))
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        bond_list own = {0};
        for (size_t i = count * chunk / CHUNKS; filled && i < count * (chunk + 1) / CHUNKS; i++)
            done &= search_around(&grid, entry_of(molecule, (uint32_t)i), &own);
        found[chunk] = own;
    }
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        for (size_t i = 0; done && i < found[chunk].count; i++)
            done = ARRAY_PUSH(*bonds, found[chunk].items[i]);
        free(found[chunk].items);
    }
    free(grid.starts);
    free(grid.entries);
    return done;
}

bond bond_between(const molecule *molecule, uint32_t one, uint32_t other) {
    grid_entry a = entry_of(molecule, one), b = entry_of(molecule, other);
    return is_finder(&a, &b) ? (bond){{one, other}} : (bond){{other, one}};
}
