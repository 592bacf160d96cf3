/* Reads the formats that have no reader of our own, through Assimp. */
#include "load/assimp/reader.h"

#include "load/common/placement.h"

#include <string.h>

static photic_status measure(assimp_reader *reader) {
    box3 bounds = box3_empty();
    for (uint32_t i = 0; i < reader->imported.summary->placements; i++) {
        const imported_placement *node = &reader->imported.placements[i];
        for (size_t k = 0; k < node->header->meshes; k++) {
            if (node->meshes[k] >= reader->imported.summary->meshes)
                return FAIL_INPUT(reader->error, "node \"%s\" uses a mesh that is missing",
                                  node->name);
            box3 own = reader->shapes[node->meshes[k]].bounds;
            if (vec3_is_finite(own.low))
                bounds = box3_join(bounds, transform_box(&node->header->to_world, own));
        }
    }
    reader->model_size = isfinite(box3_diagonal(bounds)) ? box3_diagonal(bounds) : 0;
    return PHOTIC_OK;
}

static photic_status place_solids(assimp_reader *reader, uint32_t mesh, instance placed) {
    assimp_shapes *shapes = &reader->shapes[mesh];
    if (!shapes->solid_count)
        return PHOTIC_OK;
    transform scaling = placement_scaling(&placed.to_world);
    if (shapes->solids == ASSIMP_NO_SHAPE ||
        (!scalings_match(&shapes->scaling, &scaling) &&
         placement_has_room(reader->scene, shapes->solid_count, reader->answer_bytes))) {
        shapes->scaling = scaling;
        TRY(assimp_add_solids(reader, &reader->imported.meshes[mesh], shapes));
    }
    placed.to_world = placement_after(&placed.to_world, &shapes->scaling);
    placed.first_shape = shapes->solids;
    placed.shape_count = 1;
    return scene_add_instance(reader->scene, &placed, reader->error);
}

/* Neighbouring shapes make one instance. */
static photic_status add_placement(assimp_reader *reader, const imported_placement *node) {
    instance placed = {.to_world = node->header->to_world, .material = -1};
    if (!placement_make_invertible(&placed.to_world))
        return PHOTIC_OK;
    TRY(scene_add_object(reader->scene, node->name, &placed.object, reader->error));
    for (size_t i = 0; i < node->header->meshes; i++) {
        TRY(place_solids(reader, node->meshes[i], placed));
        uint32_t shape = reader->shapes[node->meshes[i]].triangles;
        if (shape == ASSIMP_NO_SHAPE)
            continue;
        if (placed.shape_count && shape != placed.first_shape + placed.shape_count) {
            TRY(scene_add_instance(reader->scene, &placed, reader->error));
            placed.shape_count = 0;
        }
        if (!placed.shape_count++)
            placed.first_shape = shape;
    }
    return placed.shape_count ? scene_add_instance(reader->scene, &placed, reader->error)
                              : PHOTIC_OK;
}

/* Assimp turns most formats so that y is up. It leaves FBX, which states its axis, and Blender's
 * files and those for 3D printing, where z is up. */
static void set_up_axis(assimp_reader *reader) {
    const assimp_summary *summary = reader->imported.summary;
    const char *path = reader->source->path;
    bool z_is_up = path_has_extension(path, ".blend") || path_has_extension(path, ".amf");
    int32_t axis = summary->up_axis >= 0 ? summary->up_axis : z_is_up ? 2 : 1;
    for (int i = 0; i < 3 && axis < 3; i++)
        reader->scene->settings.up[i] = i != axis ? 0 : summary->up_sign < 0 ? -1 : 1;
}

static photic_status convert(assimp_reader *reader) {
    const imported_model *imported = &reader->imported;
    const assimp_summary *summary = imported->summary;
    if (imported->complaint[0])
        notify(reader->source->notices, "%s: Assimp says: %s", reader->source->path,
               imported->complaint);
    TRY(assimp_add_materials(reader));
    reader->shapes = memory_allocate(summary->meshes, sizeof *reader->shapes);
    if (!reader->shapes)
        return FAIL_MEMORY(reader->error);
    for (uint32_t i = 0; i < summary->meshes; i++)
        TRY(assimp_add_mesh(reader, &imported->meshes[i], &reader->shapes[i]));
    TRY(measure(reader));
    for (uint32_t i = 0; i < summary->placements; i++)
        TRY(add_placement(reader, &imported->placements[i]));
    set_up_axis(reader);
    /* Assimp passes these on in each format's own axes and units, which differ between versions. */
    if (summary->cameras)
        omissions_add(&reader->left_out, "cameras");
    if (summary->lights)
        omissions_add(&reader->left_out, "lights");
    if (summary->animations)
        omissions_add(&reader->left_out, "animations");
    omissions_report(&reader->left_out, reader->source);
    return PHOTIC_OK;
}

photic_status assimp_read_answer(model_source *source, const file_data *answer, photic_scene *scene,
                                 photic_error *error) {
    assimp_reader reader = {
        .source = source, .scene = scene, .error = error, .answer_bytes = answer->size};
    photic_status status = imported_parse(answer, &reader.imported, error);
    if (status == PHOTIC_OK)
        status = convert(&reader);
    imported_release(&reader.imported);
    free(reader.shapes);
    return status;
}

photic_status assimp_read(model_source *source, photic_scene *scene, photic_error *error) {
    file_data answer = {0};
    char *missing;
    photic_status status = assimp_import(source, scene, &answer, &missing, error);
    if (status == PHOTIC_OK)
        status = assimp_read_answer(source, &answer, scene, error);
    /* Assimp also tries the names of files that need not exist, which lie beside the model. */
    const char *hint = source->trusted ? "" : ALLOW_HINT;
    if (missing && status == PHOTIC_OK && (strpbrk(missing, "/\\") || !scene->instances.count))
        notify(source->notices, "%s: %s: no such file%s", source->path, missing, hint);
    if (missing && status == PHOTIC_ERROR_INPUT)
        error_prefix(error, "%s: no such file%s", missing, hint);
    if (status != PHOTIC_OK)
        error_prefix(error, "%s", source->path);
    free(missing);
    free(answer.bytes);
    return status;
}
