/* Gathers atoms by residue. */
#include "load/common/molecule/molecule.h"

void molecule_release(molecule *molecule) {
    assembly_release(molecule);
    free(molecule->assembly.items);
    free(molecule->atoms.items);
    free(molecule->links.items);
    free(molecule->residue.items);
    name_table_release(&molecule->chains);
    name_table_release(&molecule->parts);
}

photic_status molecule_reserve(molecule *molecule, size_t atoms, photic_error *error) {
    if (!(molecule->atoms.items = memory_allocate_roomy(atoms, sizeof(atom))))
        return FAIL_MEMORY(error);
    molecule->atoms.capacity = atoms;
    return PHOTIC_OK;
}

/* A low-resolution or coarse-grained model gives one atom for a residue's whole backbone. */
static void mark_backbone(atom *atoms, const atom_names *names, size_t count) {
    bool has_peptide = false;
    for (size_t i = 0; i < count; i++)
        has_peptide |= span_is(names[i].name, "C") || span_is(names[i].name, "N");
    for (size_t i = 0; i < count; i++)
        if (atoms[i].element == PHOSPHORUS && span_is(names[i].name, "P"))
            atoms[i].backbone = BACKBONE_NUCLEIC | (count == 1 ? BACKBONE_ALONE : 0);
        else if ((atoms[i].element == CARBON && span_is(names[i].name, "CA")) ||
                 span_is(names[i].name, "BB"))
            atoms[i].backbone = BACKBONE_PROTEIN | (has_peptide ? 0 : BACKBONE_ALONE);
}

void molecule_end_residue(molecule *molecule) {
    size_t count = molecule->residue.count;
    if (!count)
        return;
    const atom_names *names = molecule->residue.items;
    atom *atoms = molecule->atoms.items + molecule->atoms.count - count;
    /* Where a name stands means something only if its writer placed any other differently. */
    bool aligned = count == 1 && names->hetero;
    for (size_t i = 0; i < count; i++)
        aligned |= names[i].indented;
    /* Some ligands have the name of a model of water. */
    bool water = span_find_listed((text_span){names->residue.start, MIN(names->residue.length, 3)},
                                  "HOH WAT H2O OH2 DOD D2O SOL SPC OPC SWM TIP TP3 TP4 TP5 T3P T4P "
                                  "T4E T5P") >= 0;
    for (size_t i = 0; i < count; i++) {
        if (!atoms[i].element)
            atoms[i].element =
                element_from_name(names[i].name, names[i].residue,
                                  aligned && names[i].flush_left && names[i].name.length < 4);
        water &= atoms[i].element <= HYDROGEN || atoms[i].element == OXYGEN;
    }
    for (size_t i = 0; i < count; i++)
        atoms[i].water = water;
    if (molecule->wants_bonds)
        mark_backbone(atoms, names, count);
    molecule->residue.count = 0;
}

photic_status molecule_add_atom(molecule *molecule, atom atom, const atom_names *names,
                                photic_error *error) {
    const atom_names *latest = &molecule->latest;
    bool same_chain = molecule->atoms.count && span_equals(names->chain, latest->chain) &&
                      span_equals(names->part, latest->part);
    bool same_place = same_chain && span_equals(names->residue_number, latest->residue_number) &&
                      span_equals(names->insertion, latest->insertion);
    atom.number = molecule->atoms_seen++;
    /* Of the alternate locations in a residue, the first is drawn. */
    if (!same_place || !molecule->chosen_location)
        molecule->chosen_location = atom.location;
    if (atom.location && atom.location != molecule->chosen_location)
        return PHOTIC_OK;
    if (!same_place || !span_equals(names->residue, latest->residue))
        molecule_end_residue(molecule);
    if (same_chain) {
        atom.chain = molecule->atoms.items[molecule->atoms.count - 1].chain;
        atom.part = molecule->atoms.items[molecule->atoms.count - 1].part;
    } else {
        TRY(name_table_add(&molecule->chains, names->chain, 0, &atom.chain, error));
        TRY(name_table_add(&molecule->parts, names->part, 0, &atom.part, error));
    }
    molecule->latest = *names;
    molecule->has_residues = true;
    return ARRAY_PUSH(molecule->atoms, atom) && ARRAY_PUSH(molecule->residue, *names)
               ? PHOTIC_OK
               : FAIL_MEMORY(error);
}
