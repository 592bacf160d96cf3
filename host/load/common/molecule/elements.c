#include "load/common/molecule/elements.h"

/* The colours are Jmol's. The van der Waals radii are Bondi's (1964), with those of Mantina et al.
 * (2009) for the rest of the main groups and 200 pm for all others. The covalent radii are those of
 * Cordero et al. (2008), and 170 pm beyond curium. */
const element_facts ELEMENTS[ELEMENT_COUNT] = {
    {"", 200, 0, 0xff1493},     {"H", 120, 31, 0xffffff},   {"He", 140, 28, 0xd9ffff},
    {"Li", 182, 128, 0xcc80ff}, {"Be", 153, 96, 0xc2ff00},  {"B", 192, 84, 0xffb5b5},
    {"C", 170, 76, 0x909090},   {"N", 155, 71, 0x3050f8},   {"O", 152, 66, 0xff0d0d},
    {"F", 147, 57, 0x90e050},   {"Ne", 154, 58, 0xb3e3f5},  {"Na", 227, 166, 0xab5cf2},
    {"Mg", 173, 141, 0x8aff00}, {"Al", 184, 121, 0xbfa6a6}, {"Si", 210, 111, 0xf0c8a0},
    {"P", 180, 107, 0xff8000},  {"S", 180, 105, 0xffff30},  {"Cl", 175, 102, 0x1ff01f},
    {"Ar", 188, 106, 0x80d1e3}, {"K", 275, 203, 0x8f40d4},  {"Ca", 231, 176, 0x3dff00},
    {"Sc", 200, 170, 0xe6e6e6}, {"Ti", 200, 160, 0xbfc2c7}, {"V", 200, 153, 0xa6a6ab},
    {"Cr", 200, 139, 0x8a99c7}, {"Mn", 200, 139, 0x9c7ac7}, {"Fe", 200, 132, 0xe06633},
    {"Co", 200, 126, 0xf090a0}, {"Ni", 163, 124, 0x50d050}, {"Cu", 140, 132, 0xc88033},
    {"Zn", 139, 122, 0x7d80b0}, {"Ga", 187, 122, 0xc28f8f}, {"Ge", 211, 120, 0x668f8f},
    {"As", 185, 119, 0xbd80e3}, {"Se", 190, 120, 0xffa100}, {"Br", 185, 120, 0xa62929},
    {"Kr", 202, 116, 0x5cb8d1}, {"Rb", 303, 220, 0x702eb0}, {"Sr", 249, 195, 0x00ff00},
    {"Y", 200, 190, 0x94ffff},  {"Zr", 200, 175, 0x94e0e0}, {"Nb", 200, 164, 0x73c2c9},
    {"Mo", 200, 154, 0x54b5b5}, {"Tc", 200, 147, 0x3b9e9e}, {"Ru", 200, 146, 0x248f8f},
    {"Rh", 200, 142, 0x0a7d8c}, {"Pd", 163, 139, 0x006985}, {"Ag", 172, 145, 0xc0c0c0},
    {"Cd", 158, 144, 0xffd98f}, {"In", 193, 142, 0xa67573}, {"Sn", 217, 139, 0x668080},
    {"Sb", 206, 139, 0x9e63b5}, {"Te", 206, 138, 0xd47a00}, {"I", 198, 139, 0x940094},
    {"Xe", 216, 140, 0x429eb0}, {"Cs", 343, 244, 0x57178f}, {"Ba", 268, 215, 0x00c900},
    {"La", 200, 207, 0x70d4ff}, {"Ce", 200, 204, 0xffffc7}, {"Pr", 200, 203, 0xd9ffc7},
    {"Nd", 200, 201, 0xc7ffc7}, {"Pm", 200, 199, 0xa3ffc7}, {"Sm", 200, 198, 0x8fffc7},
    {"Eu", 200, 198, 0x61ffc7}, {"Gd", 200, 196, 0x45ffc7}, {"Tb", 200, 194, 0x30ffc7},
    {"Dy", 200, 192, 0x1fffc7}, {"Ho", 200, 192, 0x00ff9c}, {"Er", 200, 189, 0x00e675},
    {"Tm", 200, 190, 0x00d452}, {"Yb", 200, 187, 0x00bf38}, {"Lu", 200, 187, 0x00ab24},
    {"Hf", 200, 175, 0x4dc2ff}, {"Ta", 200, 170, 0x4da6ff}, {"W", 200, 162, 0x2194d6},
    {"Re", 200, 151, 0x267dab}, {"Os", 200, 144, 0x266696}, {"Ir", 200, 141, 0x175487},
    {"Pt", 175, 136, 0xd0d0e0}, {"Au", 166, 136, 0xffd123}, {"Hg", 155, 132, 0xb8b8d0},
    {"Tl", 196, 145, 0xa6544d}, {"Pb", 202, 146, 0x575961}, {"Bi", 207, 148, 0x9e4fb5},
    {"Po", 197, 140, 0xab5c00}, {"At", 202, 150, 0x754f45}, {"Rn", 220, 150, 0x428296},
    {"Fr", 348, 260, 0x420066}, {"Ra", 283, 221, 0x007d00}, {"Ac", 200, 215, 0x70abfa},
    {"Th", 200, 206, 0x00baff}, {"Pa", 200, 200, 0x00a1ff}, {"U", 186, 196, 0x008fff},
    {"Np", 200, 190, 0x0080ff}, {"Pu", 200, 187, 0x006bff}, {"Am", 200, 180, 0x545cf2},
    {"Cm", 200, 169, 0x785ce3}, {"Bk", 200, 170, 0x8a4fe3}, {"Cf", 200, 170, 0xa136d4},
    {"Es", 200, 170, 0xb31fd4}, {"Fm", 200, 170, 0xb31fba}, {"Md", 200, 170, 0xb30da6},
    {"No", 200, 170, 0xbd0d87}, {"Lr", 200, 170, 0xc70066}};

uint8_t element_find(text_span symbol) {
    if (symbol.length == 0 || symbol.length > 2)
        return 0;
    char first = ascii_lower(symbol.start[0]);
    char second = (char)(symbol.length == 2 ? ascii_lower(symbol.start[1]) : 0);
    if (!second && (first == 'd' || first == 't'))
        return HYDROGEN;
    for (int number = 1; number < ELEMENT_COUNT; number++)
        if (ascii_lower(ELEMENTS[number].symbol[0]) == first &&
            ELEMENTS[number].symbol[1] == second)
            return (uint8_t)number;
    return 0;
}

/* Whether `word` is among the blank-separated words of `list`, in any letter case. */
static bool is_listed(text_span word, const char *list) {
    return span_find_listed(word, list) >= 0;
}

/* The first run of letters. */
static text_span letters_of(text_span name) {
    while (name.length && !is_letter(*name.start))
        name.start++, name.length--;
    size_t length = 0;
    while (length < name.length && is_letter(name.start[length]))
        length++;
    return (text_span){name.start, length};
}

/* The element of an ion, by its name in the archive, Amber, GROMACS or CHARMM. */
static uint8_t ion_element(text_span letters) {
    static const char *const symbols[] = {"Li", "Na", "K", "Rb", "Cs", "Ca", "Ba", "Cd", "Cl", "I"};
    int charmm = span_find_listed(letters, "LIT SOD POT RUB CES CAL BAR CAD CLA IOD");
    return element_find(charmm < 0 ? letters
                                   : (text_span){symbols[charmm], strlen(symbols[charmm])});
}

uint8_t element_from_name(text_span name, text_span residue, bool symbol_first) {
    static const char amino_acids[] = "ALA ARG ASN ASP CYS CYX GLN GLU GLY HIS HID HIE HIP HSD HSE "
                                      "HSP ILE LEU LYS MET PHE PRO SER THR TRP TYR VAL";
    text_span letters = letters_of(name), kind = letters_of(residue);
    if (!letters.length)
        return 0;
    uint8_t one = element_find((text_span){letters.start, 1});
    if (letters.length == 1 ||
        is_listed((text_span){residue.start, MIN(residue.length, 3)}, amino_acids))
        return one;
    uint8_t ion = ion_element(letters), two = element_find((text_span){letters.start, 2});
    if (ion && (ion == ion_element(kind) || is_listed(kind, "ION IONS")))
        return ion;
    bool cased = letters.start[0] < 'a' && letters.start[1] >= 'a';
    /* Hydrogens' names are long and spill to the left, so only HG itself is mercury. */
    bool placed = symbol_first && (one != HYDROGEN || name.length == 2);
    /* Few would name a carbon, boron, fluorine, sulphur, nitrogen or phosphorus so. */
    bool likely = is_listed(letters, "CL BR FE SE SI CU NI PT") ||
                  (is_listed((text_span){letters.start, 2}, "CL BR") && !is_listed(letters, "CLP"));
    return two && (!one || cased || placed || likely) ? two : one;
}
