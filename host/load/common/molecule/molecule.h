/* Molecules as their readers gather them, and their way into the scene. Lengths are ångströms. */
#ifndef PHOTIC_LOAD_COMMON_MOLECULE_MOLECULE_H
#define PHOTIC_LOAD_COMMON_MOLECULE_MOLECULE_H

#include "load/common/color_map.h"
#include "load/common/mesh.h"
#include "load/common/molecule/elements.h"
#include "load/common/name_table.h"

enum {
    BACKBONE_PROTEIN = 1, /* an alpha carbon */
    BACKBONE_NUCLEIC = 2, /* a phosphorus */
    BACKBONE_ALONE = 4    /* its residue lacks the atoms that lead to the next one */
};

typedef struct atom {
    double position[3];
    uint64_t key;    /* by which the file's bonds name it; set only if it `wants_bonds` */
    float value;     /* of the column that colours it */
    float radius;    /* 0: its element's */
    uint32_t number; /* among the file's atoms */
    uint32_t chain;  /* in `chains` */
    uint32_t part;   /* in `parts` */
    uint8_t element;
    char location; /* which of its alternate ones, or 0 */
    bool water;
    uint8_t backbone; /* its BACKBONE_ bits */
} atom;

/* What a file of residues says of an atom besides. The text must stay until the residue ends. */
typedef struct atom_names {
    text_span name, residue, chain, part;
    text_span residue_number, insertion;
    bool flush_left, indented; /* the name's place in PDB's columns */
    bool hetero;
} atom_names;

/* A bond that the file states. */
typedef struct atom_link {
    uint64_t keys[2];
    char locations[2];
} atom_link;

/* Some parts of the molecule, and where the biological assembly has copies of them. */
typedef struct assembly_group {
    ARRAY(uint32_t) parts;
    ARRAY(transform) copies;
} assembly_group;

/* Empty when zeroed. */
typedef struct molecule {
    ARRAY(atom) atoms;
    ARRAY(atom_link) links;
    ARRAY(assembly_group) assembly;
    size_t copy_count;
    name_table chains; /* as their authors name them */
    name_table parts;  /* as the assembly names them */
    bool has_values, has_residues, wants_bonds;

    uint32_t atoms_seen;
    ARRAY(atom_names) residue; /* of the last atoms */
    atom_names latest;
    char chosen_location;
} molecule;

void molecule_release(molecule *molecule);

/* Makes room for a guess at the number of atoms, on huge pages, which are far quicker to fill. */
photic_status molecule_reserve(molecule *molecule, size_t atoms, photic_error *error);

/* Numbers the atom, and adds it unless it is at a further alternate location. An element of 0 is
 * taken from its name. */
photic_status molecule_add_atom(molecule *molecule, atom atom, const atom_names *names,
                                photic_error *error);
/* Settles what only a whole residue shows. */
void molecule_end_residue(molecule *molecule);

/* These start a group of the assembly, and add to the last one. */
photic_status assembly_start_group(molecule *molecule, photic_error *error);
/* Names separated by commas or blanks. */
photic_status assembly_add_parts(molecule *molecule, text_span list, photic_error *error);
photic_status assembly_add_copy(molecule *molecule, const transform *placement,
                                photic_error *error);
/* Joins the groups that have the same parts, so that their copies share shapes, and drops those
 * that place nothing. `part_atoms` counts each part's atoms. */
photic_status assembly_tidy(molecule *molecule, const uint64_t *part_atoms, photic_error *error);
void assembly_release(molecule *molecule);

/* Between two of the molecule's atoms. */
typedef struct bond {
    uint32_t atoms[2];
} bond;
typedef ARRAY(bond) bond_list;

/* Each bond once, from distances, the molecule's links and its bare backbones, in time linear in
 * the atoms. */
photic_status bonds_find(const molecule *molecule, bond_list *bonds, photic_error *error);

photic_status molecule_hide_water(molecule *molecule, const model_source *source,
                                  photic_error *error);

/* Sets `colors` to one for each atom, as in a shape. Free them after a failure too. */
photic_status molecule_choose_colors(const molecule *molecule, model_source *source,
                                     uint16_t **colors, photic_error *error);

/* Draws the molecule as the source's depiction asks. */
photic_status molecule_draw(molecule *molecule, model_source *source, photic_scene *scene,
                            photic_error *error);

#endif
