/* The atoms of a PDBx/mmCIF file, and the bonds that it states. */
#include "load/cif/cif.h"

#include "base/hash.h"

/* The first five name an atom in both tables. */
typedef enum atom_field {
    FIELD_PART,
    FIELD_RESIDUE_NUMBER,
    FIELD_INSERTION,
    FIELD_RESIDUE,
    FIELD_NAME,
    FIELD_LOCATION,
    FIELD_CHAIN,
    FIELD_ELEMENT,
    FIELD_MODEL,
    FIELD_X,
    FIELD_VALUE = FIELD_X + 3,
    ATOM_FIELDS
} atom_field;

typedef struct cif_reader {
    const model_source *source;
    text_file text;
    cif_table table;
    molecule molecule;
    cif_assembly_tables assembly;
    const char *component; /* where a ligand's table of atoms starts, or NULL */
    bool from_archive;
} cif_reader;

static uint64_t atom_key(const text_span *values, const size_t *columns) {
    uint64_t key = 0;
    for (int field = 0; field < FIELD_LOCATION; field++)
        key = hash_bytes(key, values[columns[field]].start, values[columns[field]].length);
    return key;
}

static char location_of(text_span value) {
    return (char)(value.length ? *value.start : 0);
}

static photic_status find_atom_columns(cif_reader *reader, size_t *columns, photic_error *error) {
    static const char *const names[FIELD_VALUE] = {"label_asym_id auth_asym_id",
                                                   "auth_seq_id label_seq_id",
                                                   "pdbx_PDB_ins_code",
                                                   "label_comp_id auth_comp_id",
                                                   "label_atom_id auth_atom_id",
                                                   "label_alt_id",
                                                   "auth_asym_id label_asym_id",
                                                   "type_symbol",
                                                   "pdbx_PDB_model_num",
                                                   "Cartn_x",
                                                   "Cartn_y",
                                                   "Cartn_z"};
    const cif_table *table = &reader->table;
    for (int field = 0; field < FIELD_VALUE; field++)
        if ((columns[field] = cif_column(table, names[field])) == table->names.count &&
            field >= FIELD_X)
            return FAIL_LINE(&reader->text, table->category.start, error,
                             "the atoms lack %s. " OTHER_CHEMICAL_FORMATS, names[field]);
    const char *wanted = color_map_column(reader->source);
    if (!wanted)
        return PHOTIC_OK;
    reader->molecule.has_values = true;
    columns[FIELD_VALUE] =
        cif_column(table, span_is(span_of(wanted), "bfactor") ? "B_iso_or_equiv" : wanted);
    if (columns[FIELD_VALUE] == table->names.count)
        return FAIL_INPUT(error,
                          "%s: has no '%s' to colour by; try element, chain, bfactor or a column "
                          "of _atom_site",
                          reader->source->path, wanted);
    return PHOTIC_OK;
}

static photic_status read_atom(cif_reader *reader, const size_t *columns, photic_error *error) {
    const text_span *values = reader->table.values.items;
    atom atom = {.element = element_find(values[columns[FIELD_ELEMENT]]),
                 .location = location_of(values[columns[FIELD_LOCATION]])};
    for (int axis = 0; axis < 3; axis++)
        TRY(cif_number(&reader->table, columns[FIELD_X + axis], &atom.position[axis], error));
    double value;
    if (reader->molecule.has_values)
        atom.value =
            span_number(values[columns[FIELD_VALUE]], &value) ? mesh_coordinate(value) : NAN;
    if (reader->molecule.wants_bonds)
        atom.key = atom_key(values, columns);
    atom_names names = {.name = values[columns[FIELD_NAME]],
                        .residue = values[columns[FIELD_RESIDUE]],
                        .chain = values[columns[FIELD_CHAIN]],
                        .part = values[columns[FIELD_PART]],
                        .residue_number = values[columns[FIELD_RESIDUE_NUMBER]],
                        .insertion = values[columns[FIELD_INSERTION]]};
    return molecule_add_atom(&reader->molecule, atom, &names, error);
}

/* The format has no mark at its end, but the archive closes each table with a comment. */
static void report_cut(const cif_reader *reader) {
    const cif_table *table = &reader->table;
    const char *before = table->category.start, *last = reader->text.end;
    while (last > reader->text.start && is_space(last[-1]))
        last--;
    size_t reach = MIN((size_t)(before - reader->text.start), strlen("# \r\nloop_\r\n"));
    if (reader->from_archive && table->at == reader->text.end && last[-1] != '#' &&
        memchr(before - reach, '#', reach))
        notify(reader->source->notices, "%s:%zu: the file seems cut short, so atoms may be missing",
               reader->source->path, text_line_number(&reader->text, last));
}

static photic_status read_atoms(cif_reader *reader, photic_error *error) {
    cif_table *table = &reader->table;
    size_t columns[ATOM_FIELDS];
    TRY(find_atom_columns(reader, columns, error));
    text_span first_model = {0};
    const char *other_model = NULL;
    while (cif_next_row(table)) {
        text_span model = table->values.items[columns[FIELD_MODEL]];
        first_model = first_model.start ? first_model : model;
        if (span_equals(model, first_model)) {
            TRY(read_atom(reader, columns, error));
        } else if (!other_model) {
            /* Rows that have slipped look like another model. */
            double number;
            TRY(cif_number(table, columns[FIELD_MODEL], &number, error));
            other_model = model.start;
        }
    }
    TRY(cif_finish_table(table, error));
    report_cut(reader);
    if (other_model)
        notify(reader->source->notices, "%s:%zu: only the first of several models is drawn",
               reader->source->path, text_line_number(&reader->text, other_model));
    return PHOTIC_OK;
}

/* The archive writes a place that it lacks as ? or as the origin. */
static photic_status count_places(cif_reader *reader, const char *const axes[3], size_t *count,
                                  photic_error *error) {
    cif_table *table = &reader->table;
    TRY(cif_table_at(table, reader->component, error));
    size_t columns[3];
    for (int axis = 0; axis < 3; axis++)
        columns[axis] = cif_column(table, axes[axis]);
    bool has_origin = false;
    for (*count = 0; cif_next_row(table);) {
        double place[3];
        bool is_given = true;
        for (int axis = 0; axis < 3; axis++)
            is_given = is_given && span_number(table->values.items[columns[axis]], &place[axis]);
        bool is_origin = is_given && vec3_length(vec3_from(place)) == 0;
        *count += is_given && !(is_origin && has_origin);
        has_origin |= is_origin;
    }
    return PHOTIC_OK;
}

/* The file of one ligand, from the archive's dictionary. Its ideal coordinates serve unless the
 * observed ones place more atoms. */
static photic_status read_component(cif_reader *reader, photic_error *error) {
    static const char *const choices[][3] = {
        {"pdbx_model_Cartn_x_ideal", "pdbx_model_Cartn_y_ideal", "pdbx_model_Cartn_z_ideal"},
        {"model_Cartn_x x", "model_Cartn_y y", "model_Cartn_z z"}};
    size_t ideal, observed, columns[ATOM_FIELDS];
    TRY(count_places(reader, choices[0], &ideal, error));
    TRY(count_places(reader, choices[1], &observed, error));
    cif_table *table = &reader->table;
    TRY(cif_table_at(table, reader->component, error));
    for (int field = 0; field < ATOM_FIELDS; field++)
        columns[field] = table->names.count;
    columns[FIELD_RESIDUE] = cif_column(table, "comp_id");
    columns[FIELD_NAME] = cif_column(table, "atom_id");
    columns[FIELD_ELEMENT] = cif_column(table, "type_symbol");
    for (int axis = 0; axis < 3; axis++)
        columns[FIELD_X + axis] = cif_column(table, choices[observed > ideal][axis]);
    while (cif_next_row(table))
        if (table->values.items[columns[FIELD_X]].length)
            TRY(read_atom(reader, columns, error));
    return PHOTIC_OK;
}

/* Covalent bonds, disulphide bridges and those to metals, within one copy of the molecule. */
static photic_status read_links(cif_reader *reader, photic_error *error) {
    static const char *const names[2][FIELD_LOCATION + 2] = {
        {"ptnr1_label_asym_id", "ptnr1_auth_seq_id ptnr1_label_seq_id", "pdbx_ptnr1_PDB_ins_code",
         "ptnr1_label_comp_id", "ptnr1_label_atom_id", "pdbx_ptnr1_label_alt_id", "ptnr1_symmetry"},
        {"ptnr2_label_asym_id", "ptnr2_auth_seq_id ptnr2_label_seq_id", "pdbx_ptnr2_PDB_ins_code",
         "ptnr2_label_comp_id", "ptnr2_label_atom_id", "pdbx_ptnr2_label_alt_id",
         "ptnr2_symmetry"}};
    const int symmetry = FIELD_LOCATION + 1;
    cif_table *table = &reader->table;
    size_t type = cif_column(table, "conn_type_id"), columns[2][COUNT_OF(*names)];
    for (int end = 0; end < 2; end++)
        for (size_t field = 0; field < COUNT_OF(*names); field++)
            columns[end][field] = cif_column(table, names[end][field]);
    while (cif_next_row(table)) {
        const text_span *values = table->values.items;
        atom_link link;
        for (int end = 0; end < 2; end++) {
            link.keys[end] = atom_key(values, columns[end]);
            link.locations[end] = location_of(values[columns[end][FIELD_LOCATION]]);
        }
        bool is_bond = span_starts_with(values[type], "covale") ||
                       span_find_listed(values[type], "disulf metalc") >= 0;
        if (is_bond && span_equals(values[columns[0][symmetry]], values[columns[1][symmetry]]) &&
            !ARRAY_PUSH(reader->molecule.links, link))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

/* Of several blocks, the first with atoms is read. */
static photic_status read_tables(cif_reader *reader, photic_error *error) {
    cif_table *table = &reader->table;
    *table = (cif_table){.text = &reader->text, .at = reader->text.start};
    for (;;) {
        TRY(cif_next_table(table, error));
        if (!table->names.count || (table->starts_block && reader->molecule.atoms.count))
            return PHOTIC_OK;
        reader->from_archive |= span_is(table->category, "_audit_conform");
        if (span_is(table->category, "_atom_site"))
            TRY(read_atoms(reader, error));
        else if (span_is(table->category, "_chem_comp_atom") && !reader->component)
            reader->component = table->start;
        else if (span_is(table->category, "_struct_conn"))
            TRY(read_links(reader, error));
        else if (span_is(table->category, "_pdbx_struct_assembly_gen"))
            reader->assembly.groups = table->start;
        else if (span_is(table->category, "_pdbx_struct_oper_list"))
            reader->assembly.operators = table->start;
    }
}

static photic_status read_file(cif_reader *reader, model_source *source, photic_scene *scene,
                               photic_error *error) {
    TRY(text_prepare(source->path, &source->file, 0, &reader->text, error));
    TRY(read_tables(reader, error));
    if (!reader->molecule.atoms.count && reader->component)
        TRY(read_component(reader, error));
    if (!reader->molecule.atoms.count)
        return FAIL_LINE(&reader->text, reader->text.end, error,
                         "the file ends without mmCIF's _atom_site table. " OTHER_CHEMICAL_FORMATS);
    photic_status status =
        cif_assembly_read(&reader->text, reader->assembly, &reader->molecule, error);
    /* A fault in an assembly that nobody asked for costs nothing. */
    if (status == PHOTIC_ERROR_INPUT && !source->depiction.assembly)
        assembly_release(&reader->molecule);
    else
        TRY(status);
    return molecule_draw(&reader->molecule, source, scene, error);
}

photic_status cif_read(model_source *source, photic_scene *scene, photic_error *error) {
    cif_reader reader = {.source = source,
                         .molecule.wants_bonds = source->depiction.style == PHOTIC_STYLE_STICKS};
    photic_status status = read_file(&reader, source, scene, error);
    cif_table_release(&reader.table);
    molecule_release(&reader.molecule);
    return status;
}
