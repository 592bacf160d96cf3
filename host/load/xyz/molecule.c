/* The chemists' XYZ: a count, a title, then an element and a position on each line. In its
 * extended form the title names the columns. Tinker's has the title beside the count, and a number,
 * a name, a position, a type and the bonded atoms on each line. */
#include "load/common/molecule/molecule.h"
#include "load/xyz/xyz.h"

/* "C", "CL", "Ca2+", "H12" or an atomic number. */
static uint8_t element_of(text_span label) {
    int64_t number;
    if (integer_scan(label.start, &number) == span_end(label))
        return number > 0 && number < ELEMENT_COUNT ? (uint8_t)number : 0;
    size_t letters = 0;
    while (letters < label.length && is_letter(label.start[letters]))
        letters++;
    uint8_t element = element_find((text_span){label.start, letters});
    return element || letters < 2 ? element : element_find((text_span){label.start, 1});
}

static bool is_atom(const char *at, text_span *label) {
    double position[3];
    *label = text_word(&at);
    return label->length && text_position(&at, position);
}

static const char *line_after(const text_file *text, const char *at) {
    return at < text->end ? text_next_line(at, text->end) : at;
}

/* The first atom's line, or the end. The title may be empty or missing. */
static const char *find_atoms(const text_file *text, int64_t *count) {
    const char *at = text_next_word(text->start, text->end);
    *count = -1;
    if (at == text->end || !xyz_is_count(at, count)) {
        *count = -1;
        return at;
    }
    at = line_after(text, at);
    text_span label;
    bool untitled = at < text->end && is_atom(at, &label) && element_find(label);
    return text_next_word(untitled ? at : line_after(text, at), text->end);
}

static bool is_tinker_atom(const char *at) {
    int64_t number;
    double position[3];
    if (!(at = integer_scan(text_skip_blanks(at), &number)) || !is_blank(*at))
        return false;
    text_span name = text_word(&at);
    return is_letter(*name.start) && element_of(name) && text_position(&at, position) &&
           (at = integer_scan(text_skip_blanks(at), &number)) && is_word_end(*at);
}

/* The first atom's line, or NULL unless the file is Tinker's. A periodic box may come before it. */
static const char *find_tinker_atoms(const text_file *text, int64_t *count) {
    const char *at = text_next_word(text->start, text->end);
    const char *after = at < text->end ? integer_scan(at, count) : NULL;
    if (!after || !is_word_end(*after) || *count <= 0 || is_tinker_atom(at))
        return NULL;
    at = line_after(text, at);
    const char *box = at;
    double sides[3];
    if (at < text->end && text_position(&box, sides))
        at = line_after(text, at);
    return at < text->end && is_tinker_atom(at) ? at : NULL;
}

/* False unless the file is extended XYZ with a position. */
static bool find_properties(const text_file *text, column_names *names, int position[3]) {
    const char *at = text_next_word(text->start, text->end);
    int64_t count;
    return at < text->end && xyz_is_count(at, &count) && (at = line_after(text, at)) < text->end &&
           names_from_properties(at, names) && names_find_position(names, position);
}

#define ELEMENT_NAMES "species element elements symbol symbols numbers z"

bool xyz_is_molecule(const text_file *text) {
    column_names names;
    int columns[3];
    if (find_properties(text, &names, columns))
        return names_find(&names, ELEMENT_NAMES) >= 0;
    int64_t count;
    if (find_tinker_atoms(text, &count))
        return true;
    const char *at = find_atoms(text, &count);
    text_span label;
    if (at == text->end || !is_atom(at, &label))
        return false;
    if (count < 0)
        return element_find(label) != 0;
    if (is_letter(*label.start))
        return !span_is(label, "nan");
    /* Atomic numbers look like a first coordinate, but a point file has no title here. */
    const char *title = line_after(text, text_next_word(text->start, text->end));
    double position[3];
    return element_of(label) && !text_position(&title, position) &&
           !span_is(model_extension(text->path), ".pts");
}

typedef struct atom_columns {
    int element, position[3], radius, value; /* -1 for none */
    int last;
    bool has_names; /* of a protein's atoms, in place of symbols */
} atom_columns;

/* Simulation tools write those, and then CA is no calcium and HG no mercury. */
static bool is_protein_name(text_span label) {
    return label.length >= 2 &&
           span_find_listed((text_span){label.start, 2}, "CB CG CZ OG OD OE NZ SD HA HB") >= 0;
}

static uint8_t element_beside_protein(text_span label) {
    bool is_ion = span_find_listed(label, "NA NA+ SOD POT CAL CLA") >= 0;
    return element_from_name(label, span_of(is_ion ? "ION" : ""), false);
}

/* Whether a serial number, or the nuclear charge as GAMESS writes it, follows each symbol. */
static bool has_number_before_position(const text_file *text, const char *at) {
    bool rises = true, is_charge = true, is_measured = false;
    double last = -INFINITY, number, position[3];
    int rows = 0;
    for (; at < text->end && (rises || is_charge); rows++) {
        const char *field = at;
        text_span label = text_word(&field);
        if (!text_number(&field, &number) || !text_position(&field, position))
            break;
        rises &= number > last && number == floor(number);
        last = number;
        is_charge &= number > 0 && number == element_of(label);
        is_measured |= position[0] != floor(position[0]) || position[1] != floor(position[1]);
        at = text_next_word(line_after(text, at), text->end);
    }
    return is_charge ? rows >= 2 : rises && is_measured && rows >= 3;
}

static photic_status find_columns(const text_file *text, const char *atoms,
                                  const model_source *source, atom_columns *columns,
                                  photic_error *error) {
    column_names names;
    if (find_properties(text, &names, columns->position)) {
        columns->element = names_find(&names, ELEMENT_NAMES);
        columns->radius = names_find(&names, "radius radii");
    } else {
        names.count = 0;
        if (columns->element == 0 && has_number_before_position(text, atoms)) {
            for (int axis = 0; axis < 3; axis++)
                columns->position[axis]++;
            notify(source->notices,
                   "%s: column 2 looks like an id, so columns 3 to 5 are taken for the position",
                   source->path);
        }
    }
    if (!color_map_column(source))
        return PHOTIC_OK;
    return names_find_colored(&names, source, columns->position,
                              names.count ? names.count : XYZ_COLUMNS, &columns->value, error);
}

static photic_status read_atom(const text_file *text, const char **at, atom_columns *columns,
                               atom *atom, photic_error *error) {
    const int *axes = columns->position;
    for (int column = 0; column <= columns->last; column++) {
        int axis = column == axes[0] ? 0 : column == axes[1] ? 1 : column == axes[2] ? 2 : -1;
        const char *start = *at;
        double value = NAN;
        if (column == columns->element) {
            text_span label = span_unquoted(text_word(at));
            columns->has_names |= !element_find(label) && is_protein_name(label);
            atom->element = columns->has_names ? element_beside_protein(label) : element_of(label);
        } else if (!text_number(at, &value)) {
            text_word(at);
        }
        if (axis >= 0 && !isfinite(atom->position[axis] = value))
            return FAIL_EXPECTED(text, start, "an atom's coordinate", error);
        if (column == columns->radius)
            atom->radius = mesh_coordinate(value);
        if (column == columns->value)
            atom->value = isfinite(value) ? mesh_coordinate(value) : NAN;
    }
    return PHOTIC_OK;
}

/* Force fields name atoms as in CA or HG, so only one without bonds may be that metal. */
static photic_status read_tinker_bonds(const char *line, const model_source *source, atom *atom,
                                       molecule *molecule, photic_error *error) {
    int64_t number = 0;
    integer_scan(text_word(&line).start, &number);
    text_span name = text_word(&line);
    for (int column = 0; column < 4; column++) /* the position and the type */
        text_word(&line);
    atom->key = (uint64_t)number;
    bool is_bonded = false;
    for (; integer_scan(text_word(&line).start, &number); is_bonded = true) {
        atom_link link = {.keys = {atom->key, (uint64_t)number}};
        if (source->depiction.style == PHOTIC_STYLE_STICKS && !ARRAY_PUSH(molecule->links, link))
            return FAIL_MEMORY(error);
    }
    atom->element = element_from_name(name, span_of(is_bonded ? "" : "ION"), false);
    return PHOTIC_OK;
}

static photic_status read_atoms(const text_file *text, const model_source *source,
                                molecule *molecule, photic_error *error) {
    int64_t count, next_count;
    const char *tinker = find_tinker_atoms(text, &count);
    const char *at = tinker ? tinker : find_atoms(text, &count);
    int first = tinker != NULL;
    atom_columns columns = {tinker ? -1 : 0, {first + 1, first + 2, first + 3}, -1, -1, 0, false};
    TRY(find_columns(text, at, source, &columns, error));
    molecule->has_values = columns.value >= 0;
    columns.last = MAX(columns.element, MAX(columns.radius, columns.value));
    for (int axis = 0; axis < 3; axis++)
        columns.last = MAX(columns.last, columns.position[axis]);
    size_t most = (size_t)(text->end - at) / strlen("H 0 0 0\n");
    TRY(molecule_reserve(molecule, MIN((size_t)MAX(count, 0), most), error));
    for (const char *start = at; at < text->end && (int64_t)molecule->atoms.count != count;) {
        atom atom = {.number = molecule->atoms_seen++};
        bool had_names = columns.has_names;
        if (tinker)
            TRY(read_tinker_bonds(at, source, &atom, molecule, error));
        TRY(read_atom(text, &at, &columns, &atom, error));
        if (!ARRAY_PUSH(molecule->atoms, atom))
            return FAIL_MEMORY(error);
        at = text_next_word(line_after(text, at), text->end);
        /* The first sure name changes what those before it mean. */
        if (columns.has_names && !had_names)
            at = start, molecule->atoms.count = molecule->atoms_seen = 0;
    }
    if ((int64_t)molecule->atoms.count < count)
        return FAIL_LINE(text, at, error, "the file ends after %zu of its %lld atoms",
                         molecule->atoms.count, (long long)count);
    text_span label;
    if (at < text->end && (tinker ? is_tinker_atom(at) : is_atom(at, &label) && element_of(label)))
        return FAIL_LINE(text, at, error, "there are more atoms than the %lld that the file counts",
                         (long long)count);
    if (at < text->end && (tinker ? is_digit(*at) : xyz_is_count(at, &next_count)))
        notify(source->notices, "%s:%zu: only the first of several frames is drawn", source->path,
               text_line_number(text, at));
    return PHOTIC_OK;
}

photic_status xyz_molecule_read(const text_file *text, model_source *source, photic_scene *scene,
                                photic_error *error) {
    molecule molecule = {0};
    photic_status status = read_atoms(text, source, &molecule, error);
    if (status == PHOTIC_OK)
        status = molecule_draw(&molecule, source, scene, error);
    molecule_release(&molecule);
    return status;
}
