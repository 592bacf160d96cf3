/* The Protein Data Bank's format, version 3.3. Columns count from 0 here. */
#include "load/common/molecule.h"

enum {
    NAME_COLUMN = 12,
    LOCATION_COLUMN = 16,
    RESIDUE_NAME_COLUMN = 17,
    RESIDUE_COLUMN = 21, /* chain, number and insertion code */
    RESIDUE_WIDTH = 6,
    X_COLUMN = 30,
    COORDINATE_WIDTH = 8,
    COORDINATES_END = X_COLUMN + 3 * COORDINATE_WIDTH,
    ELEMENT_COLUMN = 76
};

typedef struct pdb_reader {
    text_file text;
    molecule atoms;
    uint32_t atoms_seen;
    size_t previous_length; /* of the last atom's line */
    /* The last atom with alternate locations that was kept. */
    const char *chosen_location;
    bool needs_end, ended;
} pdb_reader;

/* Without its blanks. */
static text_span field(text_span line, size_t column, size_t width) {
    size_t end = MIN(column + width, line.length);
    column = MIN(column, end);
    while (column < end && is_space(line.start[column]))
        column++;
    while (column < end && is_space(line.start[end - 1]))
        end--;
    return (text_span){line.start + column, end - column};
}

static bool starts_with(text_span line, const char *word) {
    return line.length >= strlen(word) && span_is((text_span){line.start, strlen(word)}, word);
}

/* Older files and simulation programs give only a name. Its first two columns should hold the
 * symbol, flush right, but names such as HG11 and CA often start in the first. */
static uint8_t element_from_name(text_span line) {
    text_span name = field(line, NAME_COLUMN, 4), residue = field(line, RESIDUE_NAME_COLUMN, 3);
    while (name.length && !is_letter(*name.start))
        name.start++, name.length--;
    if (!name.length)
        return 0;
    bool two_letters = name.length >= 2 && is_letter(name.start[1]);
    bool ion = two_letters && residue.length >= 2 && memcmp(residue.start, name.start, 2) == 0 &&
               name.length == residue.length;
    bool flush_left = name.start == line.start + NAME_COLUMN && name.length < 4;
    uint8_t element = element_find((text_span){name.start, 1});
    if (two_letters && (ion || !element || (flush_left && starts_with(line, "HETATM")))) {
        uint8_t longer = element_find((text_span){name.start, 2});
        element = longer ? longer : element;
    }
    return element;
}

/* Of the alternate locations in a residue, the first is drawn. */
static bool is_chosen_location(pdb_reader *reader, const char *line) {
    if (line[LOCATION_COLUMN] == ' ')
        return true;
    const char *chosen = reader->chosen_location;
    if (chosen && memcmp(chosen + RESIDUE_COLUMN, line + RESIDUE_COLUMN, RESIDUE_WIDTH) == 0)
        return chosen[LOCATION_COLUMN] == line[LOCATION_COLUMN];
    reader->chosen_location = line;
    return true;
}

static photic_status read_atom(pdb_reader *reader, text_span line, photic_error *error) {
    const text_file *text = &reader->text;
    bool last = text->unterminated && span_end(line) + 1 == text->end;
    if (line.length < COORDINATES_END || (last && line.length + 2 < reader->previous_length))
        return FAIL_LINE(text, line.start, error, "the atom's line stops short, at column %zu",
                         line.length);
    reader->previous_length = line.length;
    atom atom = {.number = reader->atoms_seen++};
    for (size_t axis = 0; axis < 3; axis++) {
        /* Wide numbers touch, so each is copied out of its columns. */
        size_t column = X_COLUMN + axis * COORDINATE_WIDTH;
        text_span number = field(line, column, COORDINATE_WIDTH);
        char digits[COORDINATE_WIDTH + FILE_PADDING] = {0};
        memcpy(digits, number.start, number.length);
        const char *end = number_scan(digits, true, &atom.position[axis]);
        if (!end || *end || !isfinite(atom.position[axis]))
            return FAIL_LINE(text, line.start, error,
                             "expected a coordinate in columns %zu to %zu, found '%s'", column + 1,
                             column + COORDINATE_WIDTH, digits);
    }
    atom.element = element_find(field(line, ELEMENT_COLUMN, 2));
    if (!atom.element)
        atom.element = element_from_name(line);
    if (is_chosen_location(reader, line.start) && !ARRAY_PUSH(reader->atoms, atom))
        return FAIL_MEMORY(error);
    return PHOTIC_OK;
}

static photic_status read_lines(pdb_reader *reader, const model_source *source,
                                photic_error *error) {
    const text_file *text = &reader->text;
    bool has_header = false;
    for (const char *at = text->start, *next; at < text->end; at = next) {
        next = text_next_line(at, text->end);
        text_span line = {at, (size_t)(next - at) - 1};
        while (line.length && is_space(span_end(line)[-1]))
            line.length--;
        if (starts_with(line, "ATOM") || starts_with(line, "HETATM")) {
            if (reader->ended) {
                notify(source->notices, "%s:%zu: only the first of several models is drawn",
                       source->path, text_line_number(text, at));
                break;
            }
            TRY(read_atom(reader, line, error));
        } else if (starts_with(line, "END") && !starts_with(line, "ENDROOT") &&
                   !starts_with(line, "ENDBRANCH")) {
            reader->ended = reader->atoms.count > 0;
        } else {
            /* Files from the archive always close, and so does a model. Hand-made ones may not. */
            has_header |= starts_with(line, "HEADER");
            reader->needs_end |=
                starts_with(line, "MODEL") || (has_header && starts_with(line, "SEQRES"));
        }
    }
    if (reader->needs_end && !reader->ended)
        return FAIL_LINE(text, text->end, error, "the file stops without END or ENDMDL");
    return PHOTIC_OK;
}

photic_status pdb_read(model_source *source, photic_scene *scene, photic_error *error) {
    pdb_reader reader = {0};
    TRY(text_prepare(source->path, &source->file, 0, &reader.text, error));
    photic_status status = read_lines(&reader, source, error);
    if (status == PHOTIC_OK)
        status = molecule_add(&reader.atoms, source, scene, error);
    free(reader.atoms.items);
    return status;
}
