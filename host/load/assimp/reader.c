/* Reads the formats that have no reader of our own, through Assimp. */
#include "load/assimp/reader.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include "load/common/placement.h"

#include <string.h>

/* Neighbouring shapes make one instance. */
static photic_status place_meshes(assimp_reader *reader, const struct aiNode *node,
                                  instance *placed) {
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        if (node->mMeshes[i] >= reader->imported->mNumMeshes)
            return FAIL_INPUT(reader->error, "node \"%s\" uses a mesh that is missing",
                              node->mName.data);
        uint32_t shape = reader->shapes[node->mMeshes[i]];
        if (shape == ASSIMP_NO_SHAPE)
            continue;
        if (placed->shape_count && shape != placed->first_shape + placed->shape_count) {
            TRY(scene_add_instance(reader->scene, placed, reader->error));
            placed->shape_count = 0;
        }
        if (!placed->shape_count++)
            placed->first_shape = shape;
    }
    return placed->shape_count ? scene_add_instance(reader->scene, placed, reader->error)
                               : PHOTIC_OK;
}

/* It recurses no deeper than Assimp did to build the tree. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static photic_status add_node(assimp_reader *reader, const struct aiNode *node,
                              const transform *parent) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    transform local = {
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
    transform to_world = transform_compose(parent, &local);
    instance placed = {.to_world = to_world, .material = -1};
    if (node->mNumMeshes && placement_make_invertible(&placed.to_world)) {
        TRY(scene_add_object(reader->scene, node->mName.data, &placed.object, reader->error));
        TRY(place_meshes(reader, node, &placed));
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (node->mChildren[i])
            TRY(add_node(reader, node->mChildren[i], &to_world));
    return PHOTIC_OK;
}

static int32_t metadata_integer(const struct aiMetadata *metadata, const char *key,
                                int32_t fallback) {
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++)
        if (metadata->mValues[i].mType == AI_INT32 && strcmp(metadata->mKeys[i].data, key) == 0)
            return *(const int32_t *)metadata->mValues[i].mData;
    return fallback;
}

/* Assimp turns most formats so that y is up. It leaves FBX, which states its axis, and Blender's
 * files and those for 3D printing, where z is up. */
static void set_up_axis(assimp_reader *reader) {
    const struct aiMetadata *metadata = reader->imported->mMetaData;
    const char *path = reader->source->path;
    bool z_is_up = path_has_extension(path, ".blend") || path_has_extension(path, ".3mf") ||
                   path_has_extension(path, ".amf");
    int32_t axis = metadata_integer(metadata, "UpAxis", z_is_up ? 2 : 1);
    int sign = metadata_integer(metadata, "UpAxisSign", 1) < 0 ? -1 : 1;
    for (int i = 0; i < 3 && axis >= 0 && axis < 3; i++)
        reader->scene->settings.up[i] = i == axis ? sign : 0;
}

static photic_status convert(assimp_reader *reader) {
    TRY(assimp_api_load(&reader->api, reader->error));
    TRY(assimp_import(reader));
    const struct aiScene *imported = reader->imported;
    TRY(assimp_add_materials(reader));
    reader->shapes = memory_allocate(imported->mNumMeshes, sizeof *reader->shapes);
    if (!reader->shapes)
        return FAIL_MEMORY(reader->error);
    for (unsigned i = 0; i < imported->mNumMeshes; i++)
        TRY(assimp_add_mesh(reader, imported->mMeshes[i], &reader->shapes[i]));
    transform identity = transform_identity();
    TRY(add_node(reader, imported->mRootNode, &identity));
    set_up_axis(reader);
    /* Assimp passes these on in each format's own axes and units, which differ between versions. */
    if (imported->mNumCameras)
        omissions_add(&reader->left_out, "cameras");
    if (imported->mNumLights)
        omissions_add(&reader->left_out, "lights");
    if (imported->mNumAnimations)
        omissions_add(&reader->left_out, "animations");
    omissions_report(&reader->left_out, reader->source);
    return PHOTIC_OK;
}

photic_status assimp_read(model_source *source, photic_scene *scene, photic_error *error) {
    assimp_reader reader = {.source = source, .scene = scene, .error = error};
    photic_status status = convert(&reader);
    if (status != PHOTIC_OK)
        error_prefix(error, "%s", source->path);
    if (reader.imported)
        reader.api.aiReleaseImport(reader.imported);
    free(reader.shapes);
    return status;
}

#else

photic_status assimp_read(model_source *source, photic_scene *scene, photic_error *error) {
    (void)scene;
    return FAIL_INPUT(error, "%s: this format " ASSIMP_ABSENT, source->path);
}

#endif
