/* KHR_draco_mesh_compression. Draco has no C interface, but Assimp contains it. To keep the rest of
 * the file with our own reader, Assimp sees only a tiny GLB that holds one primitive's stream and
 * presents the wanted attribute as a float colour, which it hands back untouched. */
#include "load/assimp/api.h"
#include "load/gltf/gltf.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include <endian.h>
#include <string.h>

enum {
    BATCH = AI_MAX_NUMBER_OF_COLOR_SETS,
    MAX_TEXT = 4096,
    MAX_EXPANSION = 1 << 12 /* vertices or indices from one byte; far above what Draco reaches */
};

typedef struct attribute {
    gltf_accessor description;
    uint32_t accessor;
    size_t id; /* within the stream */
} attribute;

typedef struct draco_reader {
    gltf_reader *reader;
    assimp_api api;
    json_item primitive;
    gltf_bytes stream;
    attribute indices, position, others[BATCH];
    int other_count;
} draco_reader;

#define APPEND(text, length, ...)                                                                  \
    ((length) += snprintf((text) + (length), MAX_TEXT - (length), __VA_ARGS__))

/* Assimp before 5.3 loses 32-bit Draco indices, so they are asked for only when needed. */
static bool needs_wide_indices(const draco_reader *draco) {
    return draco->position.description.count > UINT16_MAX + 1;
}

/* Returns the length, which is a multiple of 4. */
static int write_json(const draco_reader *draco, char text[MAX_TEXT]) {
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4"};
    int length = 0;
    APPEND(text, length,
           "{\"asset\":{\"version\":\"2.0\"},\"extensionsUsed\":[\"KHR_draco_mesh_compression\"],"
           "\"scene\":0,\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],"
           "\"buffers\":[{\"byteLength\":%zu}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":%zu}],"
           "\"accessors\":[{\"componentType\":%d,\"type\":\"SCALAR\",\"count\":%u}",
           draco->stream.size, draco->stream.size,
           needs_wide_indices(draco) ? GLTF_UINT32 : GLTF_UINT16, draco->indices.description.count);
    for (int i = -1; i < draco->other_count; i++) {
        const gltf_accessor *wanted = &(i < 0 ? &draco->position : &draco->others[i])->description;
        APPEND(text, length, ",{\"componentType\":%d,\"type\":\"%s\",\"count\":%u}", GLTF_FLOAT,
               types[wanted->components], wanted->count);
    }
    APPEND(text, length,
           "],\"meshes\":[{\"primitives\":[{\"indices\":0,\"attributes\":{\"POSITION\":1");
    for (int i = 0; i < draco->other_count; i++)
        APPEND(text, length, ",\"COLOR_%d\":%d", i, i + 2);
    APPEND(text, length,
           "},\"extensions\":{\"KHR_draco_mesh_compression\":{\"bufferView\":0,"
           "\"attributes\":{\"POSITION\":%zu",
           draco->position.id);
    for (int i = 0; i < draco->other_count; i++)
        APPEND(text, length, ",\"COLOR_%d\":%zu", i, draco->others[i].id);
    APPEND(text, length, "}}}}]}]}   ");
    return length / 4 * 4;
}

static char *put_words(char *out, size_t first, size_t second) {
    uint32_t words[2] = {htole32((uint32_t)first), htole32((uint32_t)second)};
    return mempcpy(out, words, sizeof words);
}

static photic_status import(const draco_reader *draco, const struct aiScene **scene) {
    enum {
        HEADERS = 28
    };
    char text[MAX_TEXT];
    size_t length = (size_t)write_json(draco, text), padded = (draco->stream.size + 3) / 4 * 4;
    size_t size = HEADERS + length + padded;
    char *file = memory_allocate_zeroed(size, 1);
    if (!file)
        return FAIL_MEMORY(draco->reader->error);
    put_words(file, GLB_MAGIC, 2);
    put_words(file + 4, 2, size);
    char *out = mempcpy(put_words(file + 12, length, GLB_JSON_CHUNK), text, length);
    memcpy(put_words(out, padded, GLB_BINARY_CHUNK), draco->stream.data, draco->stream.size);
    const char *hint =
        needs_wide_indices(draco) ? " (over 65536 vertices need Assimp 5.3 or later)" : "";
#pragma omp critical(photic_assimp)
    {
        *scene = draco->api.aiImportFileFromMemory(file, (unsigned)size, 0, "glb");
        if (!*scene)
            item_report(draco->primitive, "Assimp cannot decode its Draco data%s: %s", hint,
                        draco->api.aiGetErrorString());
    }
    free(file);
    return *scene ? PHOTIC_OK : PHOTIC_ERROR_INPUT;
}

static photic_status store_floats(gltf_reader *reader, const attribute *wanted, const void *values,
                                  uint32_t count, size_t width) {
    gltf_accessor accessor = wanted->description;
    accessor.count = count;
    float *data = gltf_keep(reader, memory_duplicate(values, accessor.count, width * sizeof *data));
    if (!data)
        return FAIL_MEMORY(reader->error);
    /* Draco scales integers to [0, 1] only if the encoder marked them in the stream too. */
    bool unscaled = false;
    for (size_t i = 0; accessor.normalized && i < accessor.count * width; i++)
        unscaled |= i % width < accessor.components && fabsf(data[i]) > 1.5F;
    for (size_t i = 0; unscaled && i < accessor.count * width; i++)
        data[i] /= gltf_component_range(accessor.type);
    reader->data_bytes += accessor.count * width * sizeof *data;
    reader->accessors[wanted->accessor] = (gltf_accessor){.data = (uint8_t *)data,
                                                          .stride = width * sizeof *data,
                                                          .count = accessor.count,
                                                          .components = accessor.components,
                                                          .type = GLTF_FLOAT};
    return PHOTIC_OK;
}

static photic_status store_indices(draco_reader *draco, const struct aiMesh *mesh) {
    gltf_reader *reader = draco->reader;
    uint32_t *data = gltf_keep(reader, memory_allocate(mesh->mNumFaces, 3 * sizeof *data));
    if (!data)
        return FAIL_MEMORY(reader->error);
    for (size_t i = 0; i < mesh->mNumFaces; i++) {
        if (mesh->mFaces[i].mNumIndices != 3)
            return ITEM_FAIL(draco->primitive, "its Draco data does not match its accessors");
        memcpy(data + 3 * i, mesh->mFaces[i].mIndices, 3 * sizeof *data);
    }
    reader->accessors[draco->indices.accessor] = (gltf_accessor){.data = (uint8_t *)data,
                                                                 .stride = sizeof *data,
                                                                 .count = 3 * mesh->mNumFaces,
                                                                 .components = 1,
                                                                 .type = GLTF_UINT32};
    return PHOTIC_OK;
}

static photic_status store_all(draco_reader *draco, const struct aiScene *scene) {
    const struct aiMesh *mesh = scene->mNumMeshes == 1 ? scene->mMeshes[0] : NULL;
    bool whole = mesh && mesh->mVertices && mesh->mFaces &&

                 mesh->mNumFaces == draco->indices.description.count / 3;
    for (int i = 0; whole && i < draco->other_count; i++)
        whole = mesh->mColors[i] &&
                draco->others[i].description.count == draco->position.description.count;
    if (!whole)
        return ITEM_FAIL(draco->primitive, "its Draco data does not match its accessors");
    TRY(store_indices(draco, mesh));
    TRY(store_floats(draco->reader, &draco->position, mesh->mVertices, mesh->mNumVertices, 3));
    for (int i = 0; i < draco->other_count; i++)
        TRY(store_floats(draco->reader, &draco->others[i], mesh->mColors[i], mesh->mNumVertices,
                         4));
    return PHOTIC_OK;
}

static photic_status decode_batch(draco_reader *draco) {
    const struct aiScene *scene;
    TRY(import(draco, &scene));
    photic_status status = store_all(draco, scene);
    draco->api.aiReleaseImport(scene);
    draco->other_count = 0;
    return status;
}

/* `ids` lists the stream's attributes. The accessor must have from `fewest` to `most` components.
 */
static photic_status describe(const draco_reader *draco, json_item owner, json_item ids,
                              const char *name, uint32_t fewest, uint32_t most, attribute *wanted) {
    item_require(owner, name);
    json_item entry = item_follow(owner, name, "accessors");
    wanted->accessor = entry.index;
    wanted->id = item_size(ids, name, 0);
    TRY(owner.document->status);
    TRY(gltf_accessor_describe(entry, &wanted->description));
    uint32_t count = wanted->description.count, components = wanted->description.components;
    if (components < fewest || components > most || !count ||
        count / MAX_EXPANSION > draco->stream.size)
        return ITEM_FAIL(owner, "its Draco data cannot hold accessors[%u]", entry.index);
    return PHOTIC_OK;
}

photic_status gltf_draco_expand(gltf_reader *reader, json_item primitive, json_item compression) {
    draco_reader draco = {.reader = reader, .primitive = primitive};
    json_item attributes = item_child(primitive, "attributes");
    json_item ids = item_child(compression, "attributes");
    item_require(ids, "POSITION");
    TRY(gltf_view(reader, compression, &draco.stream));
    TRY(describe(&draco, primitive, ids, "indices", 1, 1, &draco.indices));
    TRY(describe(&draco, attributes, ids, "POSITION", 3, 3, &draco.position));
    TRY(assimp_api_load(&draco.api, reader->error));
    const char *name;
    json_t *id;
    json_object_foreach ((json_t *)ids.json, name, id) {
        if (strcmp(name, "POSITION") == 0 || name[0] == '_' || !item_has(attributes, name))
            continue;
        if (draco.other_count == BATCH)
            TRY(decode_batch(&draco));
        TRY(describe(&draco, attributes, ids, name, 1, 4, &draco.others[draco.other_count++]));
    }
    return decode_batch(&draco);
}

#else

photic_status gltf_draco_expand(gltf_reader *reader, json_item primitive, json_item compression) {
    (void)compression;
    json_item fallback = item_follow(item_child(primitive, "attributes"), "POSITION", "accessors");
    if (item_has(fallback, "bufferView"))
        return reader->document.status;
    return ITEM_FAIL(primitive, "KHR_draco_mesh_compression " ASSIMP_ABSENT);
}

#endif
