/* The chemists' XYZ: a count, a title, then an element and a position on each line. */
#include "load/common/molecule.h"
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

bool xyz_is_molecule(const text_file *text) {
    int64_t count;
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
           !path_has_extension(text->path, ".pts");
}

static photic_status read_atoms(const text_file *text, const model_source *source, molecule *atoms,
                                photic_error *error) {
    int64_t count, next_count;
    const char *at = find_atoms(text, &count);
    for (; at < text->end && (int64_t)atoms->count != count;
         at = text_next_word(line_after(text, at), text->end)) {
        atom atom = {.element = element_of(text_word(&at)), .number = (uint32_t)atoms->count};
        if (!text_position(&at, atom.position))
            return FAIL_EXPECTED(text, at, "an atom's coordinate", error);
        if (!ARRAY_PUSH(*atoms, atom))
            return FAIL_MEMORY(error);
    }
    if ((int64_t)atoms->count < count)
        return FAIL_LINE(text, at, error, "the file ends after %zu of its %lld atoms", atoms->count,
                         (long long)count);
    text_span label;
    if (at < text->end && is_atom(at, &label) && element_of(label))
        return FAIL_LINE(text, at, error, "there are more atoms than the %lld that the file counts",
                         (long long)count);
    if (at < text->end && xyz_is_count(at, &next_count))
        notify(source->notices, "%s:%zu: only the first of several frames is drawn", source->path,
               text_line_number(text, at));
    return PHOTIC_OK;
}

photic_status xyz_molecule_read(const text_file *text, const model_source *source,
                                photic_scene *scene, photic_error *error) {
    molecule atoms = {0};
    photic_status status = read_atoms(text, source, &atoms, error);
    if (status == PHOTIC_OK)
        status = molecule_add(&atoms, source, scene, error);
    free(atoms.items);
    return status;
}
