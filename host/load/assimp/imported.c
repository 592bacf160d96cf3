#include "load/assimp/imported.h"

#include "base/memory.h"

typedef struct cursor {
    const char *at;
    size_t left;
    bool failed; /* after which every item is NULL */
} cursor;

static const void *take(cursor *in, uint64_t count, size_t size) {
    in->failed |= count > in->left / size;
    if (in->failed)
        return NULL;
    size_t padded = (count * size + ASSIMP_ALIGNMENT - 1) / ASSIMP_ALIGNMENT * ASSIMP_ALIGNMENT;
    const void *item = in->at;
    padded = MIN(padded, in->left);
    in->at += padded;
    in->left -= padded;
    return item;
}

static const char *take_text(cursor *in) {
    const uint32_t *size = take(in, 1, sizeof *size);
    const char *text = size ? take(in, *size, 1) : NULL;
    in->failed |= !text || !*size || text[*size - 1] != 0;
    return text;
}

static void take_texture(cursor *in, imported_texture *texture) {
    const assimp_texture *header = texture->header = take(in, 1, sizeof *header);
    texture->name = take_text(in);
    if (header)
        texture->bytes =
            take(in, (uint64_t)header->width * MAX(header->height, 1), header->height ? 4 : 1);
}

static void take_material(cursor *in, imported_material *material) {
    material->header = take(in, 1, sizeof *material->header);
    material->name = take_text(in);
    for (int i = 0; i < MAP_KIND_COUNT; i++)
        material->textures[i] = take_text(in);
}

static const float *take_optional(cursor *in, const assimp_mesh *mesh, uint32_t flag,
                                  size_t width) {
    return mesh->flags & flag ? take(in, mesh->vertices, width * sizeof(float)) : NULL;
}

static void take_mesh(cursor *in, imported_mesh *mesh) {
    const assimp_mesh *header = mesh->header = take(in, 1, sizeof *header);
    if (!header)
        return;
    mesh->positions = take(in, header->vertices, 3 * sizeof(float));
    mesh->normals = take_optional(in, header, MESH_NORMALS, 3);
    mesh->colors = take_optional(in, header, MESH_COLORS, 4);
    mesh->uvs[0] = take_optional(in, header, MESH_FIRST_UVS, 2);
    mesh->uvs[1] = take_optional(in, header, MESH_SECOND_UVS, 2);
    mesh->face_sizes = take(in, header->faces, sizeof(uint32_t));
    mesh->corners = take(in, header->corners, sizeof(uint32_t));
    uint64_t corners = 0;
    for (uint32_t i = 0; mesh->face_sizes && i < header->faces; i++)
        corners += mesh->face_sizes[i];
    in->failed |= corners != header->corners;
}

static void take_placement(cursor *in, imported_placement *placement) {
    placement->header = take(in, 1, sizeof *placement->header);
    placement->name = take_text(in);
    if (placement->header)
        placement->meshes = take(in, placement->header->meshes, sizeof(uint32_t));
}

static bool could_hold(const cursor *in, const assimp_summary *summary) {
    return summary->textures * sizeof(assimp_texture) +
               summary->materials * sizeof(assimp_material) +
               summary->meshes * sizeof(assimp_mesh) +
               summary->placements * sizeof(assimp_placement) <=
           in->left;
}

photic_status imported_parse(const file_data *answer, imported_model *model, photic_error *error) {
    static const char damaged[] = "Assimp gave a damaged model";
    cursor in = {answer->bytes, answer->size, false};
    const assimp_summary *summary = take(&in, 1, sizeof *summary);
    *model = (imported_model){.summary = summary, .complaint = take_text(&in)};
    if (!summary || !could_hold(&in, summary))
        return FAIL_INPUT(error, damaged);
    model->textures = memory_allocate(summary->textures, sizeof *model->textures);
    model->materials = memory_allocate(summary->materials, sizeof *model->materials);
    model->meshes = memory_allocate(summary->meshes, sizeof *model->meshes);
    model->placements = memory_allocate(summary->placements, sizeof *model->placements);
    if (!model->textures || !model->materials || !model->meshes || !model->placements)
        return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < summary->textures; i++)
        take_texture(&in, &model->textures[i]);
    for (uint32_t i = 0; i < summary->materials; i++)
        take_material(&in, &model->materials[i]);
    for (uint32_t i = 0; i < summary->meshes; i++)
        take_mesh(&in, &model->meshes[i]);
    for (uint32_t i = 0; i < summary->placements; i++)
        take_placement(&in, &model->placements[i]);
    return in.failed ? FAIL_INPUT(error, damaged) : PHOTIC_OK;
}

void imported_release(imported_model *model) {
    free(model->textures);
    free(model->materials);
    free(model->meshes);
    free(model->placements);
}
