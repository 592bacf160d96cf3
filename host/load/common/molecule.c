#include "load/common/molecule.h"

/* By atomic number. The colours are Jmol's. The van der Waals radii are Bondi's (1964), with those
 * of Mantina et al. (2009) for the rest of the main groups and 200 pm for all others. */
static const struct {
    char symbol[3];
    uint16_t picometres;
    uint32_t srgb;
} elements[ELEMENT_COUNT] = {
    {"", 200, 0xff1493},   {"H", 120, 0xffffff},  {"He", 140, 0xd9ffff}, {"Li", 182, 0xcc80ff},
    {"Be", 153, 0xc2ff00}, {"B", 192, 0xffb5b5},  {"C", 170, 0x909090},  {"N", 155, 0x3050f8},
    {"O", 152, 0xff0d0d},  {"F", 147, 0x90e050},  {"Ne", 154, 0xb3e3f5}, {"Na", 227, 0xab5cf2},
    {"Mg", 173, 0x8aff00}, {"Al", 184, 0xbfa6a6}, {"Si", 210, 0xf0c8a0}, {"P", 180, 0xff8000},
    {"S", 180, 0xffff30},  {"Cl", 175, 0x1ff01f}, {"Ar", 188, 0x80d1e3}, {"K", 275, 0x8f40d4},
    {"Ca", 231, 0x3dff00}, {"Sc", 200, 0xe6e6e6}, {"Ti", 200, 0xbfc2c7}, {"V", 200, 0xa6a6ab},
    {"Cr", 200, 0x8a99c7}, {"Mn", 200, 0x9c7ac7}, {"Fe", 200, 0xe06633}, {"Co", 200, 0xf090a0},
    {"Ni", 163, 0x50d050}, {"Cu", 140, 0xc88033}, {"Zn", 139, 0x7d80b0}, {"Ga", 187, 0xc28f8f},
    {"Ge", 211, 0x668f8f}, {"As", 185, 0xbd80e3}, {"Se", 190, 0xffa100}, {"Br", 185, 0xa62929},
    {"Kr", 202, 0x5cb8d1}, {"Rb", 303, 0x702eb0}, {"Sr", 249, 0x00ff00}, {"Y", 200, 0x94ffff},
    {"Zr", 200, 0x94e0e0}, {"Nb", 200, 0x73c2c9}, {"Mo", 200, 0x54b5b5}, {"Tc", 200, 0x3b9e9e},
    {"Ru", 200, 0x248f8f}, {"Rh", 200, 0x0a7d8c}, {"Pd", 163, 0x006985}, {"Ag", 172, 0xc0c0c0},
    {"Cd", 158, 0xffd98f}, {"In", 193, 0xa67573}, {"Sn", 217, 0x668080}, {"Sb", 206, 0x9e63b5},
    {"Te", 206, 0xd47a00}, {"I", 198, 0x940094},  {"Xe", 216, 0x429eb0}, {"Cs", 343, 0x57178f},
    {"Ba", 268, 0x00c900}, {"La", 200, 0x70d4ff}, {"Ce", 200, 0xffffc7}, {"Pr", 200, 0xd9ffc7},
    {"Nd", 200, 0xc7ffc7}, {"Pm", 200, 0xa3ffc7}, {"Sm", 200, 0x8fffc7}, {"Eu", 200, 0x61ffc7},
    {"Gd", 200, 0x45ffc7}, {"Tb", 200, 0x30ffc7}, {"Dy", 200, 0x1fffc7}, {"Ho", 200, 0x00ff9c},
    {"Er", 200, 0x00e675}, {"Tm", 200, 0x00d452}, {"Yb", 200, 0x00bf38}, {"Lu", 200, 0x00ab24},
    {"Hf", 200, 0x4dc2ff}, {"Ta", 200, 0x4da6ff}, {"W", 200, 0x2194d6},  {"Re", 200, 0x267dab},
    {"Os", 200, 0x266696}, {"Ir", 200, 0x175487}, {"Pt", 175, 0xd0d0e0}, {"Au", 166, 0xffd123},
    {"Hg", 155, 0xb8b8d0}, {"Tl", 196, 0xa6544d}, {"Pb", 202, 0x575961}, {"Bi", 207, 0x9e4fb5},
    {"Po", 197, 0xab5c00}, {"At", 202, 0x754f45}, {"Rn", 220, 0x428296}, {"Fr", 348, 0x420066},
    {"Ra", 283, 0x007d00}, {"Ac", 200, 0x70abfa}, {"Th", 200, 0x00baff}, {"Pa", 200, 0x00a1ff},
    {"U", 186, 0x008fff},  {"Np", 200, 0x0080ff}, {"Pu", 200, 0x006bff}, {"Am", 200, 0x545cf2},
    {"Cm", 200, 0x785ce3}, {"Bk", 200, 0x8a4fe3}, {"Cf", 200, 0xa136d4}, {"Es", 200, 0xb31fd4},
    {"Fm", 200, 0xb31fba}, {"Md", 200, 0xb30da6}, {"No", 200, 0xbd0d87}, {"Lr", 200, 0xc70066}};

static const double picometres_per_angstrom = 100;

uint8_t element_find(text_span symbol) {
    if (span_is(symbol, "D") || span_is(symbol, "T"))
        symbol.start = "H";
    for (int number = 1; number < ELEMENT_COUNT; number++)
        if (span_is(symbol, elements[number].symbol))
            return (uint8_t)number;
    return 0;
}

static photic_status fill_spheres(const molecule *molecule, shape *spheres, photic_error *error) {
    size_t count = molecule->count;
    bool failed = false;
    spheres->count = (uint32_t)count;
    spheres->positions = mesh_allocate_if(true, count, 3 * sizeof(double), &failed);
    spheres->radii = mesh_allocate_if(true, count, sizeof(double), &failed);
    spheres->faces = mesh_allocate_if(molecule->items[count - 1].number != count - 1, count,
                                      sizeof(uint32_t), &failed);
    float *srgb = mesh_allocate_if(true, count, 3 * sizeof(float), &failed);
    for (size_t i = 0; !failed && i < count; i++) {
        const atom *atom = &molecule->items[i];
        memcpy(spheres->positions + 3 * i, atom->position, sizeof atom->position);
        spheres->radii[i] = elements[atom->element].picometres / picometres_per_angstrom;
        for (size_t channel = 0; channel < 3; channel++)
            srgb[3 * i + channel] = (uint8_t)(elements[atom->element].srgb >> (16 - 8 * channel));
        if (spheres->faces)
            spheres->faces[i] = atom->number;
    }
    photic_status status =
        failed ? FAIL_MEMORY(error)
               : mesh_convert_colors(srgb, count, UINT8_MAX, &spheres->colors, error);
    free(srgb);
    return status;
}

photic_status molecule_add(const molecule *molecule, const model_source *source,
                           photic_scene *scene, photic_error *error) {
    if (molecule->count == 0)
        return FAIL_INPUT(error, "%s: has no atoms", source->path);
    TRY(mesh_check_count(source->path, molecule->count, error));
    size_t unknown = 0;
    for (size_t i = 0; i < molecule->count; i++)
        unknown += molecule->items[i].element == 0;
    if (unknown)
        notify(source->notices, "%s: atoms of an unknown element are drawn pink (%zu of %zu)",
               source->path, unknown, molecule->count);
    shape spheres = {0};
    photic_status status = fill_spheres(molecule, &spheres, error);
    if (status == PHOTIC_OK)
        return mesh_add_spheres(&spheres, source, scene, error);
    shape_release(&spheres);
    return status;
}
