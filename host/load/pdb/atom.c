/* One line of ATOM or HETATM. */
#include "load/pdb/pdb.h"

enum {
    NAME_COLUMN = 12,
    LOCATION_COLUMN = 16,
    RESIDUE_NAME_COLUMN = 17,
    CHAIN_COLUMN = 21,
    RESIDUE_COLUMN = 22, /* its number and insertion code */
    X_COLUMN = 30,
    COORDINATE_WIDTH = 8,
    DECIMALS = 3,
    COORDINATES_END = X_COLUMN + 3 * COORDINATE_WIDTH,
    VALUE_WIDTH = 6,
    SEGMENT_COLUMN = 72,
    ELEMENT_COLUMN = 76,
    PQR_WORDS = 16
};

/* A number too long for its columns pushes the rest of the line to the right. Each coordinate is
 * then found by its three decimals. */
static bool find_pushed_coordinates(text_span line, size_t start, text_span numbers[3]) {
    const char *at = line.start + start, *end = span_end(line);
    const char *point = at < end ? memchr(at, '.', (size_t)(end - at)) : NULL;
    for (at = point; at && at > line.start + start && !is_space(at[-1]) && *at != '-';)
        at--;
    for (int axis = 0; at && axis < 3; axis++) {
        numbers[axis].start = at = text_skip_blanks(at);
        for (at += *at == '-'; is_digit(*at);)
            at++;
        if (*at != '.' || strspn(at + 1, "0123456789") < DECIMALS)
            return false;
        at += 1 + DECIMALS;
        numbers[axis].length = (size_t)(at - numbers[axis].start);
    }
    return at;
}

/* Gives how far the coordinates' end is pushed. `pushed` is that of their start, at the least. */
static size_t find_coordinates(text_span line, size_t pushed, text_span numbers[3]) {
    bool in_place = true;
    for (size_t axis = 1; axis <= 3; axis++)
        in_place &= line.start[X_COLUMN + axis * COORDINATE_WIDTH - DECIMALS - 1] == '.';
    if (!in_place && find_pushed_coordinates(line, X_COLUMN + pushed, numbers) &&
        span_end(numbers[2]) > line.start + COORDINATES_END)
        return (size_t)(span_end(numbers[2]) - line.start) - COORDINATES_END;
    for (size_t axis = 0; axis < 3; axis++)
        numbers[axis] = pdb_field(line, X_COLUMN + axis * COORDINATE_WIDTH, COORDINATE_WIDTH);
    return 0;
}

/* Only one that touches the next needs copying out. */
static bool read_coordinate(text_span text, double *value) {
    return (number_scan(text.start, true, value) == span_end(text) && isfinite(*value)) ||
           span_number(text, value);
}

photic_status pdb_atom_from_columns(const text_file *text, text_span line, pdb_atom *atom,
                                    photic_error *error) {
    if (line.length < COORDINATES_END)
        return FAIL_LINE(text, line.start, error, "the atom's line stops short, at column %zu",
                         line.length);
    size_t early = 0; /* how far the serial number pushes */
    while (early < 4 && is_digit(line.start[SERIAL_COLUMN + SERIAL_WIDTH + early]))
        early++;
    text_span numbers[3];
    size_t late = find_coordinates(line, early, numbers);
    early = MIN(early, late);
    for (size_t axis = 0; axis < 3; axis++)
        if (!read_coordinate(numbers[axis], &atom->atom.position[axis]))
            return FAIL_LINE(text, line.start, error,
                             "expected a coordinate in columns %zu to %zu, found '%.*s'",
                             X_COLUMN + axis * COORDINATE_WIDTH + 1,
                             X_COLUMN + (axis + 1) * COORDINATE_WIDTH, SPAN_QUOTED(numbers[axis]));
    const char *front = line.start + early;
    atom->serial = pdb_field(line, SERIAL_COLUMN, SERIAL_WIDTH + early);
    atom->atom.location = (char)(is_space(front[LOCATION_COLUMN]) ? 0 : front[LOCATION_COLUMN]);
    atom->atom.element = element_find(pdb_field(line, ELEMENT_COLUMN + late, 2));
    for (size_t i = 0; i < 2; i++)
        atom->values[i] = pdb_field(line, COORDINATES_END + late + i * VALUE_WIDTH, VALUE_WIDTH);
    atom_names *names = &atom->names;
    names->name = pdb_field(line, NAME_COLUMN + early, 4);
    names->indented = is_space(front[NAME_COLUMN]);
    names->flush_left = is_letter(front[NAME_COLUMN]);
    names->residue = pdb_field(line, RESIDUE_NAME_COLUMN + early, 4);
    names->residue_number = pdb_field(line, RESIDUE_COLUMN + early, X_COLUMN - RESIDUE_COLUMN);
    names->part = pdb_field(line, CHAIN_COLUMN + early, 1);
    /* CHARMM tells chains apart by their segment. */
    names->chain = names->part.length ? names->part : pdb_field(line, SEGMENT_COLUMN + late, 4);
    return PHOTIC_OK;
}

/* Words also part where a long number touches the record's name, or a negative one the last. */
static size_t split_words(text_span line, text_span *words) {
    size_t count = 0;
    for (const char *at = line.start; count < PQR_WORDS && *(at = text_skip_blanks(at)) != '\n';) {
        const char *start = at;
        bool has_point = false;
        do
            has_point |= *at++ == '.';
        while (!is_space(*at) && (count || !is_digit(*at)) &&
               !(*at == '-' && has_point && is_digit(at[-1])));
        words[count++] = (text_span){start, (size_t)(at - start)};
    }
    return count;
}

/* The record, serial number, name, residue, perhaps a chain, residue number, x, y, z, charge and
 * radius. Some writers add a segment and an element. */
bool pdb_atom_from_words(text_span line, pdb_atom *atom) {
    text_span words[PQR_WORDS];
    size_t count = split_words(line, words), end = count;
    double numbers[5];
    while (end > 10 && is_letter(*words[end - 1].start))
        end--;
    if (end < 10 || end > 11)
        return false;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (!span_number(words[end - 5 + i], &numbers[i]))
            return false;
    memcpy(atom->atom.position, numbers, sizeof atom->atom.position);
    atom->atom.element = end < count ? element_find(words[count - 1]) : 0;
    atom->serial = words[1];
    atom->values[0] = words[end - 2];
    atom->values[1] = words[end - 1];
    atom_names *names = &atom->names;
    names->name = words[2];
    names->residue = words[3];
    names->residue_number = words[end - 6];
    /* A residue number of four digits touches its chain. */
    names->chain = names->part =
        end == 11 ? words[4] : (text_span){words[4].start, is_letter(*words[4].start)};
    return true;
}
