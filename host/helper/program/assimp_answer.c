/* Writes what Assimp has imported as the items of helper/assimp.h. */
#include "helper/program/assimp.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include "helper/assimp.h"

#include <assimp/material.h>

typedef ARRAY(char) item_writer;

/* The room lasts until the next item. */
static void *add_item(item_writer *out, size_t size) {
    size_t padded = (size + ASSIMP_ALIGNMENT - 1) / ASSIMP_ALIGNMENT * ASSIMP_ALIGNMENT;
    if (!ARRAY_RESERVE(*out, out->count + padded + 1))
        run_out_of_memory();
    char *item = out->items + out->count;
    memset(item + size, 0, padded - size);
    out->count += padded;
    return item;
}

static void put(item_writer *out, const void *bytes, size_t size) {
    if (size)
        memcpy(add_item(out, size), bytes, size);
}

static void put_text(item_writer *out, const char *text) {
    uint32_t size = (uint32_t)strlen(text) + 1;
    put(out, &size, sizeof size);
    put(out, text, size);
}

static void put_texture(item_writer *out, const struct aiTexture *from) {
    assimp_texture texture = {from->pcData ? from->mWidth : 0, from->mHeight};
    put(out, &texture, sizeof texture);
    put_text(out, from->mFilename.data);
    put(out, from->pcData,
        texture.height ? sizeof *from->pcData * texture.width * texture.height : texture.width);
}

static photic_wrap wrap_of(enum aiTextureMapMode mode) {
    if (mode == aiTextureMapMode_Mirror)
        return PHOTIC_MIRROR;
    return mode == aiTextureMapMode_Wrap ? PHOTIC_REPEAT : PHOTIC_CLAMP;
}

static void read_values(const assimp_api *api, const struct aiMaterial *from,
                        assimp_material *material) {
    static const struct {
        const char *name;
        unsigned type, index, count;
    } keys[VALUE_COUNT] = {[VALUE_DIFFUSE] = {AI_MATKEY_COLOR_DIFFUSE, 3},
                           [VALUE_SPECULAR] = {AI_MATKEY_COLOR_SPECULAR, 3},
                           [VALUE_BASE_COLOR] = {AI_MATKEY_BASE_COLOR, 3},
                           [VALUE_EMISSIVE] = {AI_MATKEY_COLOR_EMISSIVE, 3},
                           [VALUE_SHININESS] = {AI_MATKEY_SHININESS, 1},
                           [VALUE_SHININESS_STRENGTH] = {AI_MATKEY_SHININESS_STRENGTH, 1},
                           [VALUE_METALLIC] = {AI_MATKEY_METALLIC_FACTOR, 1},
                           [VALUE_ROUGHNESS] = {AI_MATKEY_ROUGHNESS_FACTOR, 1},
                           [VALUE_OPACITY] = {AI_MATKEY_OPACITY, 1}};
    for (int i = 0; i < VALUE_COUNT; i++) {
        ai_real found[4] = {0}; /* Assimp may fill as many as a colour has */
        unsigned count = keys[i].count;
        if (api->aiGetMaterialFloatArray(from, keys[i].name, keys[i].type, keys[i].index, found,
                                         &count) == aiReturn_SUCCESS)
            material->values[i].count = count;
        for (int k = 0; k < 3; k++)
            material->values[i].numbers[k] = (float)found[k];
    }
}

static void put_material(item_writer *out, const assimp_api *api, const struct aiMaterial *from) {
    static const enum aiTextureType types[MAP_KIND_COUNT] = {
        [MAP_BASE_COLOR] = aiTextureType_BASE_COLOR,
        [MAP_DIFFUSE] = aiTextureType_DIFFUSE,
        [MAP_EMISSION_COLOR] = aiTextureType_EMISSION_COLOR,
        [MAP_EMISSIVE] = aiTextureType_EMISSIVE,
        [MAP_SPECULAR] = aiTextureType_SPECULAR,
        [MAP_NORMALS] = aiTextureType_NORMALS,
        [MAP_NORMAL_CAMERA] = aiTextureType_NORMAL_CAMERA,
        [MAP_OPACITY] = aiTextureType_OPACITY,
        [MAP_METALNESS] = aiTextureType_METALNESS,
        [MAP_ROUGHNESS] = aiTextureType_DIFFUSE_ROUGHNESS,
        [MAP_OCCLUSION] = aiTextureType_AMBIENT_OCCLUSION};
    assimp_material material = {0};
    struct aiString name = {0}, textures[MAP_KIND_COUNT] = {0};
    api->aiGetMaterialString(from, AI_MATKEY_NAME, &name);
    read_values(api, from, &material);
    for (int i = 0; i < MAP_KIND_COUNT; i++) {
        enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
        api->aiGetMaterialTexture(from, types[i], 0, &textures[i], NULL, &material.maps[i].uv_set,
                                  NULL, NULL, modes, NULL);
        for (int axis = 0; axis < 2; axis++)
            material.maps[i].wrap[axis] = wrap_of(modes[axis]);
    }
    put(out, &material, sizeof material);
    put_text(out, name.data);
    for (int i = 0; i < MAP_KIND_COUNT; i++) /* a $ starts Assimp's stand-in for a texture */
        put_text(out, textures[i].data[0] == '$' ? "" : textures[i].data);
}

/* The first `width` of each vector's `stride` numbers, if there are any. */
static void put_vectors(item_writer *out, const void *vectors, size_t count, size_t stride,
                        size_t width) {
    float *to = add_item(out, vectors ? count * width * sizeof *to : 0);
    for (size_t i = 0; vectors && i < count; i++)
        for (size_t k = 0; k < width; k++)
            *to++ = (float)((const ai_real *)vectors)[i * stride + k];
}

static photic_status put_mesh(item_writer *out, const struct aiMesh *from, photic_error *error) {
    assimp_mesh mesh = {0};
    if (!from || !from->mVertices || (from->mNumFaces && !from->mFaces)) {
        put(out, &mesh, sizeof mesh);
        return PHOTIC_OK;
    }
    mesh = (assimp_mesh){
        .vertices = from->mNumVertices, .faces = from->mNumFaces, .material = from->mMaterialIndex};
    mesh.flags = (from->mNormals ? MESH_NORMALS : 0) | (from->mColors[0] ? MESH_COLORS : 0) |
                 (from->mTextureCoords[0] ? MESH_FIRST_UVS : 0) |
                 (from->mTextureCoords[1] ? MESH_SECOND_UVS : 0) |
                 (from->mPrimitiveTypes == aiPrimitiveType_POINT ? MESH_ONLY_POINTS : 0);
    for (unsigned i = 0; i < mesh.faces; i++) {
        if (!from->mFaces[i].mNumIndices || !from->mFaces[i].mIndices)
            return FAIL_INPUT(error, "face %u of %u is missing", i, mesh.faces);
        mesh.corners += from->mFaces[i].mNumIndices;
    }
    put(out, &mesh, sizeof mesh);
    put_vectors(out, from->mVertices, mesh.vertices, 3, 3);
    put_vectors(out, from->mNormals, mesh.vertices, 3, 3);
    put_vectors(out, from->mColors[0], mesh.vertices, 4, 4);
    for (int set = 0; set < 2; set++)
        put_vectors(out, from->mTextureCoords[set], mesh.vertices, 3, 2);
    uint32_t *sizes = add_item(out, mesh.faces * sizeof *sizes);
    for (unsigned i = 0; i < mesh.faces; i++)
        sizes[i] = from->mFaces[i].mNumIndices;
    uint32_t *corner = add_item(out, mesh.corners * sizeof *corner);
    for (unsigned i = 0; i < mesh.faces; i++)
        for (unsigned k = 0; k < from->mFaces[i].mNumIndices; k++)
            *corner++ = from->mFaces[i].mIndices[k];
    return PHOTIC_OK;
}

static transform transform_of(const struct aiNode *node) {
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (transform){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

typedef struct node_walk {
    item_writer *out;
    bool obeys_visibility;
    uint32_t placements;
} node_walk;

/* It recurses no deeper than Assimp did to build the tree. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void put_node(node_walk *walk, const struct aiNode *node, const transform *to_world,
                     bool parent_is_hidden) {
    bool is_hidden = walk->obeys_visibility && fbx_is_hidden(node, parent_is_hidden);
    if (node->mNumMeshes && !is_hidden) {
        put(walk->out, &(assimp_placement){*to_world, node->mNumMeshes}, sizeof(assimp_placement));
        put_text(walk->out, node->mName.data);
        put(walk->out, node->mMeshes, node->mNumMeshes * sizeof(uint32_t));
        walk->placements++;
    }
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        if (!node->mChildren[i])
            continue;
        transform local = transform_of(node->mChildren[i]);
        transform child = transform_compose(to_world, &local);
        put_node(walk, node->mChildren[i], &child, is_hidden);
    }
}

/* An FBX file's root has no transform. Assimp 5.4 gives it one that turns the up axis to y and
 * changes the unit, and other versions do not, so it is left out. */
static uint32_t put_nodes(item_writer *out, const struct aiNode *root, bool is_fbx) {
    transform to_world = is_fbx ? transform_identity() : transform_of(root);
    node_walk walk = {out, is_fbx, 0};
    put_node(&walk, root, &to_world, false);
    /* A file of nothing but hidden nodes, such as one of collision shapes, shows them. */
    walk.obeys_visibility = false;
    if (!walk.placements)
        put_node(&walk, root, &to_world, false);
    return walk.placements;
}

photic_status answer_with_model(const assimp_api *api, const struct aiScene *scene,
                                const char *complaint, photic_error *error) {
    assimp_summary summary = {.textures = scene->mNumTextures,
                              .materials = scene->mNumMaterials,
                              .meshes = scene->mNumMeshes,
                              .cameras = scene->mNumCameras,
                              .lights = scene->mNumLights,
                              .animations = scene->mNumAnimations,
                              .up_axis = (int32_t)metadata_number(scene->mMetaData, "UpAxis", -1),
                              .up_sign =
                                  (int32_t)metadata_number(scene->mMetaData, "UpAxisSign", 1)};
    item_writer out = {0};
    put(&out, &summary, sizeof summary);
    put_text(&out, complaint);
    for (unsigned i = 0; i < summary.textures; i++)
        put_texture(&out, scene->mTextures[i]);
    for (unsigned i = 0; i < summary.materials; i++)
        put_material(&out, api, scene->mMaterials[i]);
    for (unsigned i = 0; i < summary.meshes; i++)
        TRY(put_mesh(&out, scene->mMeshes[i], error));
    summary.placements = put_nodes(&out, scene->mRootNode, summary.up_axis >= 0);
    memcpy(out.items, &summary, sizeof summary);
    answer(out.items, out.count);
    return PHOTIC_OK;
}

#endif
