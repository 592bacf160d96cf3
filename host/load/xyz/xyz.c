/* Point clouds as rows of text, in two parallel passes over chunks of lines: count, then read. */
#include "load/xyz/xyz.h"

typedef struct xyz_chunk {
    size_t first_row, row_count;
    size_t promised; /* by the lines that start a further scan with its count */
    text_fault fault;
} xyz_chunk;

typedef struct xyz_reader {
    text_file text;
    xyz_layout layout;
    mesh mesh;
    float *srgb;
} xyz_reader;

static bool is_row(const xyz_layout *layout, const char *line, size_t *promised) {
    int64_t count;
    if (layout->count_line && xyz_is_count(line, &count)) {
        *promised += MIN((size_t)count, MESH_LIMIT);
        return false;
    }
    return !xyz_is_empty(line);
}

static xyz_chunk count_chunk(const xyz_layout *layout, const char *at, const char *end) {
    xyz_chunk chunk = {0};
    for (; at < end; at = text_next_line(at, end))
        chunk.row_count += is_row(layout, at, &chunk.promised);
    return chunk;
}

static text_fault read_chunk(const xyz_reader *reader, size_t row, const char *at,
                             const char *end) {
    const xyz_layout *layout = &reader->layout;
    uint64_t needed = layout->needed, words;
    int wanted = MAX(layout->column_count, 1 + MAX(layout->radius, layout->value));
    for (size_t promised = 0; at < end; at = text_next_line(at, end)) {
        if (!is_row(layout, at, &promised))
            continue;
        const char *line = at;
        double values[XYZ_COLUMNS];
        int count = xyz_read_row(&at, layout->separator, wanted, values, &words);
        if (count < layout->column_count || (words & needed)) {
            int column = words & needed ? __builtin_ctzll(words & needed) : count;
            return (text_fault){xyz_find_field(line, layout->separator, column), "a number"};
        }
        for (size_t i = 0; i < 3; i++) {
            reader->mesh.positions[3 * row + i] = values[layout->position[i]];
            if (reader->srgb)
                reader->srgb[3 * row + i] = (float)values[layout->color[i]];
        }
        if (reader->mesh.radii)
            reader->mesh.radii[row] = layout->radius < count ? values[layout->radius] : NAN;
        if (reader->mesh.values)
            reader->mesh.values[row] = layout->value < count ? values[layout->value] : NAN;
        row++;
    }
    return (text_fault){0};
}

static photic_status count_rows(xyz_reader *reader, const char *const *starts, xyz_chunk *chunks,
                                photic_error *error) {
    const text_file *text = &reader->text;
    const xyz_layout *layout = &reader->layout;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_bytes(text->end - text->start))
    for (int i = 0; i < TEXT_CHUNKS; i++)
        chunks[i] = count_chunk(layout, starts[i], starts[i + 1]);
    size_t rows = 0, promised = 0;
    for (int i = 0; i < TEXT_CHUNKS; i++) {
        chunks[i].first_row = rows;
        rows += chunks[i].row_count;
        promised += chunks[i].promised;
    }
    if (layout->count_line && !is_row(layout, layout->count_line, &promised) && promised != rows)
        return FAIL_LINE(text, text->end, error,
                         "the file ends after %zu points, but it counts %zu", rows, promised);
    reader->mesh.position_count = rows;
    return mesh_check_count(text->path, rows, error);
}

static photic_status read_cloud(xyz_reader *reader, const model_source *source,
                                photic_error *error) {
    const text_file *text = &reader->text;
    mesh *mesh = &reader->mesh;
    const char *starts[TEXT_CHUNKS + 1];
    xyz_chunk chunks[TEXT_CHUNKS];
    TRY(xyz_layout_find(text, source, &reader->layout, error));
    text_split(text, reader->layout.first_row, starts);
    TRY(count_rows(reader, starts, chunks, error));
    bool failed = false;
    size_t count = mesh->position_count;
    mesh->positions = mesh_allocate_if(true, count, 3 * sizeof(double), &failed);
    reader->srgb =
        mesh_allocate_if(reader->layout.color[0] >= 0, count, 3 * sizeof(float), &failed);
    mesh->radii = mesh_allocate_if(reader->layout.radius >= 0, count, sizeof(double), &failed);
    mesh->values = mesh_allocate_if(reader->layout.value >= 0, count, sizeof(double), &failed);
    if (failed)
        return FAIL_MEMORY(error);
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_bytes(text->end - text->start))
    for (int i = 0; i < TEXT_CHUNKS; i++)
        chunks[i].fault = read_chunk(reader, chunks[i].first_row, starts[i], starts[i + 1]);
    for (int i = 0; i < TEXT_CHUNKS; i++)
        if (chunks[i].fault.at)
            return FAIL_EXPECTED(text, chunks[i].fault.at, chunks[i].fault.expected, error);
    return reader->srgb ? mesh_convert_colors(reader->srgb, count, 0, &mesh->colors, error)
                        : PHOTIC_OK;
}

photic_status xyz_read(model_source *source, photic_scene *scene, photic_error *error) {
    xyz_reader reader = {0};
    TRY(text_prepare(source->path, &source->file, 0, &reader.text, error));
    if (xyz_is_molecule(&reader.text))
        return xyz_molecule_read(&reader.text, source, scene, error);
    photic_status status = read_cloud(&reader, source, error);
    free(reader.srgb);
    if (status == PHOTIC_OK)
        status = mesh_add_points(&reader.mesh, source, scene, error);
    mesh_release(&reader.mesh);
    return status;
}
