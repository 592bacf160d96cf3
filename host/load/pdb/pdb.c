/* The records of a PDB or PQR file. */
#include "load/pdb/pdb.h"

#include "base/hash.h"

typedef struct pdb_reader {
    const model_source *source;
    text_file text;
    molecule molecule;
    bool is_pqr;
    bool models_are_copies; /* as in the archive's assemblies, NAME.pdb1 and so on */
    int colored_value;      /* an index into an atom's values, or -1 */
    size_t previous_length; /* of the last atom's line */
    bool has_header, needs_end, ended, dropped_models;

    int biomolecule; /* how many have started */
    transform placement;
    int operator_rows;
} pdb_reader;

static uint64_t serial_key(text_span serial) {
    return hash_bytes(0, serial.start, serial.length);
}

static photic_status read_atom(pdb_reader *reader, text_span line, photic_error *error) {
    const text_file *text = &reader->text;
    pdb_atom read = {.names.hetero = span_starts_with(line, "HETATM")};
    bool by_words = reader->is_pqr && pdb_atom_from_words(line, &read);
    bool last = text->unterminated && span_end(line) + 1 == text->end;
    if (!by_words && last && line.length + 2 < reader->previous_length)
        return FAIL_LINE(text, line.start, error, "the atom's line stops short, at column %zu",
                         line.length);
    if (!by_words)
        TRY(pdb_atom_from_columns(text, line, &read, error));
    reader->previous_length = line.length;
    double value;
    if (reader->colored_value >= 0)
        read.atom.value =
            span_number(read.values[reader->colored_value], &value) ? mesh_coordinate(value) : NAN;
    if (reader->molecule.wants_bonds)
        read.atom.key = serial_key(read.serial);
    return molecule_add_atom(&reader->molecule, read.atom, &read.names, error);
}

/* An atom and up to four that it is bonded to. Later fields once held hydrogen bonds. */
static photic_status read_links(pdb_reader *reader, text_span line, photic_error *error) {
    uint64_t first = serial_key(pdb_field(line, SERIAL_COLUMN, SERIAL_WIDTH));
    for (size_t i = 1; i <= 4; i++) {
        text_span other = pdb_field(line, SERIAL_COLUMN + i * SERIAL_WIDTH, SERIAL_WIDTH);
        if (other.length &&
            !ARRAY_PUSH(reader->molecule.links, (atom_link){.keys = {first, serial_key(other)}}))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

/* BIOMTn, the operator's number, and row n of its matrix. */
static photic_status read_operator_row(pdb_reader *reader, const char *at, photic_error *error) {
    int row = reader->operator_rows++ % 3;
    if (*at++ != '1' + row || !reader->molecule.assembly.count)
        return FAIL_INPUT(error, "expected a list of chains, then BIOMT1, BIOMT2 and BIOMT3");
    double serial, *numbers = reader->placement.m[row];
    for (int i = -1; i < 4; i++)
        if (!(at = number_scan(text_skip_blanks(at), false, i < 0 ? &serial : numbers + i)))
            return FAIL_INPUT(error, "expected the operator's number and a row of its matrix");
    return row == 2 ? assembly_add_copy(&reader->molecule, &reader->placement, error) : PHOTIC_OK;
}

static photic_status read_assembly(pdb_reader *reader, text_span line, photic_error *error) {
    text_span rest = pdb_field(line, strlen("REMARK 350"), line.length);
    reader->biomolecule += span_starts_with(rest, "BIOMOLECULE");
    if (reader->biomolecule > 1)
        return PHOTIC_OK;
    if (span_starts_with(rest, "BIOMT"))
        return read_operator_row(reader, rest.start + strlen("BIOMT"), error);
    const char *colon = memchr(rest.start, ':', rest.length);
    if (colon && span_starts_with(rest, "APPLY THE FOLLOWING"))
        TRY(assembly_start_group(&reader->molecule, error));
    else if (!colon || !span_starts_with(rest, "AND CHAINS") || !reader->molecule.assembly.count)
        return PHOTIC_OK;
    return assembly_add_parts(&reader->molecule,
                              (text_span){colon + 1, (size_t)(span_end(rest) - colon) - 1}, error);
}

static photic_status read_line(pdb_reader *reader, text_span line, photic_error *error) {
    const model_source *source = reader->source;
    if (span_starts_with(line, "ATOM") || span_starts_with(line, "HETATM")) {
        if (reader->ended && !reader->models_are_copies) {
            if (!reader->dropped_models)
                notify(source->notices, "%s:%zu: only the first of several models is drawn",
                       source->path, text_line_number(&reader->text, line.start));
            reader->dropped_models = true;
            return PHOTIC_OK;
        }
        reader->ended = false;
        return read_atom(reader, line, error);
    }
    if (span_starts_with(line, "CONECT"))
        return read_links(reader, line, error);
    if (span_starts_with(line, "REMARK 350") && !reader->models_are_copies) {
        photic_status status = read_assembly(reader, line, error);
        if (status == PHOTIC_ERROR_INPUT)
            text_locate(&reader->text, line.start, error);
        if (status != PHOTIC_ERROR_INPUT || source->depiction.assembly)
            return status;
        assembly_release(&reader->molecule);
        reader->biomolecule = 2;
    } else if (span_starts_with(line, "END") && !span_starts_with(line, "ENDROOT") &&
               !span_starts_with(line, "ENDBRANCH")) {
        reader->ended = reader->molecule.atoms.count > 0;
    } else {
        /* Files from the archive always close, and so does a model. Hand-made ones may not. */
        reader->has_header |= span_starts_with(line, "HEADER");
        reader->needs_end |= span_starts_with(line, "MODEL") ||
                             (reader->has_header && span_starts_with(line, "SEQRES"));
    }
    return PHOTIC_OK;
}

static photic_status choose_value(pdb_reader *reader, photic_error *error) {
    const char *column = color_map_column(reader->source);
    const char *names = reader->is_pqr ? "charge radius" : "occupancy bfactor";
    reader->molecule.has_values = column;
    reader->colored_value = column ? span_find_listed(span_of(column), names) : -1;
    if (column && reader->colored_value < 0)
        return FAIL_INPUT(error, "%s: has no '%s' to colour by, but has: element chain %s",
                          reader->source->path, column, names);
    return PHOTIC_OK;
}

static photic_status read_lines(pdb_reader *reader, photic_error *error) {
    const text_file *text = &reader->text;
    TRY(choose_value(reader, error));
    TRY(molecule_reserve(&reader->molecule, reader->source->file.size / SHORT_ATOM_LINE, error));
    for (const char *at = text->start, *next; at < text->end; at = next) {
        next = text_next_line(at, text->end);
        text_span line = {at, (size_t)(next - at) - 1};
        while (line.length && is_space(span_end(line)[-1]))
            line.length--;
        TRY(read_line(reader, line, error));
    }
    if (reader->needs_end && !reader->ended)
        return FAIL_LINE(text, text->end, error, "the file stops without END or ENDMDL");
    return PHOTIC_OK;
}

photic_status pdb_read(model_source *source, photic_scene *scene, photic_error *error) {
    text_span extension = model_extension(source->path);
    pdb_reader reader = {.source = source,
                         .molecule.wants_bonds = source->depiction.style == PHOTIC_STYLE_STICKS,
                         .is_pqr = span_is(extension, ".pqr"),
                         .models_are_copies =
                             extension.length && is_digit(span_end(extension)[-1])};
    /* Such a file is the assembly. */
    source->depiction.assembly &= !reader.models_are_copies;
    TRY(text_prepare(source->path, &source->file, 0, &reader.text, error));
    photic_status status = read_lines(&reader, error);
    if (status == PHOTIC_OK)
        status = molecule_draw(&reader.molecule, source, scene, error);
    molecule_release(&reader.molecule);
    return status;
}
