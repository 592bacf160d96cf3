/* Takes the water out of a molecule. */
#include "load/common/molecule/molecule.h"

/* Without residues, water is an oxygen with two hydrogens and nothing else. */
static photic_status mark_water(molecule *molecule, photic_error *error) {
    enum {
        NOT_WATER = 0x80
    };
    atom *atoms = molecule->atoms.items;
    bond_list bonds = {0};
    uint8_t *hydrogens = memory_allocate_zeroed(molecule->atoms.count, 1);
    photic_status status = hydrogens ? bonds_find(molecule, &bonds, error) : FAIL_MEMORY(error);
    for (size_t i = 0; status == PHOTIC_OK && i < 2 * bonds.count; i++) {
        const uint32_t *ends = bonds.items[i / 2].atoms;
        uint8_t other = atoms[ends[!(i % 2)]].element;
        /* A metal ion beside it does not make it any less water. */
        if (other == HYDROGEN)
            hydrogens[ends[i % 2]]++;
        else if (ELEMENTS[other].covalent < ELEMENTS[ZINC].covalent)
            hydrogens[ends[i % 2]] |= NOT_WATER;
    }
    for (size_t i = 0; status == PHOTIC_OK && i < bonds.count; i++) {
        const uint32_t *ends = bonds.items[i].atoms; /* the larger first */
        if (atoms[ends[0]].element == OXYGEN && hydrogens[ends[0]] == 2)
            atoms[ends[0]].water = atoms[ends[1]].water = true;
    }
    free(hydrogens);
    free(bonds.items);
    return status;
}

photic_status molecule_hide_water(molecule *molecule, const model_source *source,
                                  photic_error *error) {
    if (!molecule->has_residues)
        TRY(mark_water(molecule, error));
    size_t kept = 0;
    for (size_t i = 0; i < molecule->atoms.count; i++)
        if (!molecule->atoms.items[i].water)
            molecule->atoms.items[kept++] = molecule->atoms.items[i];
    molecule->atoms.count = kept;
    return kept ? PHOTIC_OK
                : FAIL_INPUT(error, "%s: holds only water, which is hidden", source->path);
}
