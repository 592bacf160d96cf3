/* PLY, the Stanford polygon format (Turk, 1994). */
#include "load/ply/ply.h"

#include "load/common/color_map.h"
#include "load/common/textures.h"

/* Text with a record on each line is quicker to cut up, and its faults have a clear place. The
 * format allows any line breaks, so a file that fails gets a second reading. */
static photic_status read_records(const ply_header *header, ply_content *content,
                                  photic_error *error) {
    if (header->binary)
        return ply_records_read(header, PLY_BINARY, content, error);
    photic_error by_line;
    photic_status status = ply_records_read(header, PLY_LINES, content, &by_line);
    if (status == PHOTIC_ERROR_INPUT) {
        ply_content_release(content);
        status = ply_records_read(header, PLY_FREE_TEXT, content, NULL);
    }
    if (status == PHOTIC_ERROR_INPUT)
        return FAIL_INPUT(error, "%s", by_line.message);
    return status == PHOTIC_OK ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status convert_colors(const ply_header *header, ply_content *content,
                                    photic_error *error) {
    const ply_element *owner = content->mesh.corners[MESH_COLOR] ? header->faces : header->vertices;
    TRY(mesh_convert_colors(content->srgb, owner->count, owner->full_color, &content->mesh.colors,
                            error));
    free(content->srgb);
    content->srgb = NULL;
    return PHOTIC_OK;
}

/* Gives each of the header's textures a material, or 0 when its file is missing. */
static photic_status add_textures(const ply_header *header, const model_source *source,
                                  texture_set *set, uint32_t *materials, photic_scene *scene,
                                  photic_error *error) {
    for (size_t i = 0; i < header->textures.count; i++) {
        char *name = span_duplicate(header->textures.items[i]);
        int32_t ticket = 0;
        photic_status status =
            name ? textures_request_file(set, source, source->path, name, &ticket, error)
                 : FAIL_MEMORY(error);
        free(name);
        TRY(status);
        materials[i] = (uint32_t)ticket;
    }
    TRY(textures_load(set, source, scene, error));
    for (size_t i = 0; i < header->textures.count; i++) {
        int32_t image = set->items[materials[i]].image;
        materials[i] = 0;
        if (image >= 0)
            TRY(mesh_add_white_material(scene, image, &materials[i], error));
    }
    return PHOTIC_OK;
}

static photic_status add_runs(ply_content *content, const uint32_t *materials, size_t count,
                              photic_scene *scene, photic_error *error) {
    mesh *mesh = &content->mesh;
    mesh_run run = {0};
    uint32_t untextured = 0;
    TRY(scene_add_object(scene, NULL, &run.object, error));
    if (scene->images.count) {
        /* Scanners write the same colours both ways, and the texture is the finer. */
        free(mesh->colors);
        mesh->colors = NULL;
    } else if (mesh->colors) {
        TRY(mesh_add_white_material(scene, -1, &untextured, error));
    }
    for (uint32_t face = 0; face < (content->face_textures ? mesh->face_count : 1); face++) {
        uint32_t texture = content->face_textures ? content->face_textures[face] : 0;
        uint32_t material = texture < count && materials[texture] ? materials[texture] : untextured;
        if (face && material == run.material)
            continue;
        run.first_face = face;
        run.material = material;
        if (!ARRAY_PUSH(mesh->runs, run))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

static photic_status add_materials(const ply_header *header, ply_content *content,
                                   const model_source *source, photic_scene *scene,
                                   photic_error *error) {
    size_t count = content->mesh.uvs && !content->mesh.values ? header->textures.count : 0;
    uint32_t *materials = memory_allocate(count, sizeof *materials);
    if (!materials)
        return FAIL_MEMORY(error);
    texture_set set = {0};
    photic_status status =
        count ? add_textures(header, source, &set, materials, scene, error) : PHOTIC_OK;
    if (status == PHOTIC_OK)
        status = add_runs(content, materials, count, scene, error);
    textures_release(&set);
    free(materials);
    return status;
}

static photic_status add_edges(const ply_header *header, ply_content *content,
                               const model_source *source, photic_scene *scene,
                               photic_error *error) {
    mesh *mesh = &content->mesh;
    uint32_t material = 0;
    if (content->edge_srgb)
        TRY(mesh_convert_colors(content->edge_srgb, header->edges->count, header->edges->full_color,
                                &mesh->line_colors, error));
    if (mesh->line_colors || (mesh->colors && !mesh->corners[MESH_COLOR]))
        TRY(mesh_add_white_material(scene, -1, &material, error));
    for (size_t i = 0; i < mesh->line_count; i++)
        mesh->lines[i].material = material;
    return mesh_add_lines(mesh, source, scene, error);
}

/* The others are not drawn, so they do not count towards the range. */
static photic_status color_used_vertices(mesh *mesh, model_source *source, photic_error *error) {
    bool *used = memory_allocate_zeroed(mesh->position_count, sizeof *used);
    if (!used)
        return FAIL_MEMORY(error);
    for (size_t face = 0; face < mesh->face_count; face++) {
        size_t start = mesh_face_start(mesh, face), end = mesh_face_start(mesh, face + 1);
        for (size_t corner = start; end - start >= 3 && corner < end; corner++)
            used[mesh->corners[MESH_POSITION][corner]] = true;
    }
    for (size_t i = 0; i < 2 * mesh->line_count; i++)
        used[mesh->lines[i / 2].ends[i % 2]] = true;
    photic_status status =
        color_map_apply(mesh->values, used, mesh->position_count, source, &mesh->colors, error);
    free(used);
    return status;
}

static photic_status read_file(model_source *source, ply_header *header, ply_content *content,
                               photic_scene *scene, photic_error *error) {
    TRY(ply_header_read(source, header, error));
    TRY(read_records(header, content, error));
    if (content->srgb)
        TRY(convert_colors(header, content, error));
    if (content->mesh.face_count + content->mesh.line_count == 0)
        return mesh_add_points(&content->mesh, source, scene, error);
    if (content->mesh.values)
        TRY(color_used_vertices(&content->mesh, source, error));
    TRY(add_materials(header, content, source, scene, error));
    if (content->mesh.line_count)
        TRY(add_edges(header, content, source, scene, error));
    return content->mesh.face_count ? mesh_add_faces(&content->mesh, source, scene, error)
                                    : PHOTIC_OK;
}

photic_status ply_read(model_source *source, photic_scene *scene, photic_error *error) {
    ply_header header = {0};
    ply_content content = {0};
    photic_status status = read_file(source, &header, &content, scene, error);
    ply_content_release(&content);
    ply_header_release(&header);
    return status;
}
