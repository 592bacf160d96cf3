/* Assimp's materials and textures. */
#include "load/assimp/reader.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include <assimp/material.h>
#include <float.h>
#include <string.h>
#include <strings.h>

typedef struct material_reader {
    assimp_reader *reader;
    const struct aiMaterial *from;
    texture_set textures;
    ARRAY(uint8_t *) encoded; /* raw embedded textures, made into files */
} material_reader;

/* Fills `values`, which holds the fallback. The three arguments of a key come from one macro. */
static bool read_floats(const material_reader *in, const char *key, unsigned type, unsigned index,
                        unsigned count, float *values) {
    ai_real found[4] = {0}; /* Assimp may fill as many as a colour has */
    unsigned found_count = count;
    if (in->reader->api.aiGetMaterialFloatArray(in->from, key, type, index, found, &found_count) !=
            aiReturn_SUCCESS ||
        found_count < count)
        return false;
    for (unsigned i = 0; i < count; i++)
        values[i] = found[i] > 0 ? (float)MIN(found[i], FLT_MAX) : 0;
    return true;
}

static float read_share(const material_reader *in, const char *key, unsigned type, unsigned index,
                        float fallback) {
    read_floats(in, key, type, index, 1, &fallback);
    return MIN(fallback, 1);
}

static const char *base_name(const char *path) {
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    return path;
}

/* A material names an embedded texture as "*index" or by the file that it came from. */
static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *name) {
    if (name[0] == '*') {
        unsigned long index = strtoul(name + 1, NULL, 10);
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    }
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (strcmp(scene->mTextures[i]->mFilename.data, name) == 0)
            return scene->mTextures[i];
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (strcasecmp(base_name(scene->mTextures[i]->mFilename.data), base_name(name)) == 0)
            return scene->mTextures[i];
    return NULL;
}

/* Raw texels are BGRA from the top row down, which with a header is a TGA file. */
static photic_status request_texels(material_reader *in, const struct aiTexture *texture,
                                    const char *name, int32_t *ticket) {
    enum {
        TRUE_COLOR = 2,
        BITS = 32,
        TOP_DOWN_WITH_ALPHA = 0x28
    };
    unsigned width = texture->mWidth, height = texture->mHeight;
    if (width > UINT16_MAX || height > UINT16_MAX)
        return FAIL_INPUT(in->reader->error, "texture %s is %ux%u, too large", name, width, height);
    const uint8_t header[] = {[2] = TRUE_COLOR,   [12] = (uint8_t)width,  (uint8_t)(width >> 8),
                              (uint8_t)height,    (uint8_t)(height >> 8), BITS,
                              TOP_DOWN_WITH_ALPHA};
    size_t size = (size_t)width * height * sizeof *texture->pcData;
    uint8_t *file = memory_allocate(sizeof header + size, 1);
    if (!file || !ARRAY_PUSH(in->encoded, file)) {
        free(file);
        return FAIL_MEMORY(in->reader->error);
    }
    memcpy(mempcpy(file, header, sizeof header), texture->pcData, size);
    return textures_request_bytes(&in->textures, file, sizeof header + size, name, ticket,
                                  in->reader->error);
}

static photic_wrap wrap_of(enum aiTextureMapMode mode) {
    if (mode == aiTextureMapMode_Mirror)
        return PHOTIC_MIRROR;
    return mode == aiTextureMapMode_Wrap ? PHOTIC_REPEAT : PHOTIC_CLAMP;
}

static photic_status read_map(material_reader *in, enum aiTextureType type, photic_texture *map) {
    assimp_reader *reader = in->reader;
    struct aiString name;
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    if (map->image >= 0 ||
        reader->api.aiGetMaterialTexture(in->from, type, 0, &name, NULL, &uv_set, NULL, NULL, modes,
                                         NULL) != aiReturn_SUCCESS ||
        !name.length || name.data[0] == '$' /* Assimp's stand-in for a texture */)
        return PHOTIC_OK;
    map->uv_set = uv_set == 1;
    map->wrap[0] = wrap_of(modes[0]);
    map->wrap[1] = wrap_of(modes[1]);
    const struct aiTexture *embedded = find_embedded(reader->imported, name.data);
    if (!embedded || !embedded->pcData)
        return textures_request_file(&in->textures, reader->source, reader->source->path, name.data,
                                     &map->image, reader->error);
    if (embedded->mHeight)
        return request_texels(in, embedded, name.data, &map->image);
    return textures_request_bytes(&in->textures, embedded->pcData, embedded->mWidth, name.data,
                                  &map->image, reader->error);
}

static photic_status read_maps(material_reader *in, photic_material *material) {
    static const struct {
        enum aiTextureType type;
        photic_map map;
    } maps[] = {{aiTextureType_BASE_COLOR, PHOTIC_MAP_COLOR},
                {aiTextureType_DIFFUSE, PHOTIC_MAP_COLOR},
                {aiTextureType_EMISSION_COLOR, PHOTIC_MAP_EMISSION},
                {aiTextureType_EMISSIVE, PHOTIC_MAP_EMISSION},
                {aiTextureType_SPECULAR, PHOTIC_MAP_SPECULAR_COLOR},
                {aiTextureType_NORMALS, PHOTIC_MAP_NORMAL},
                {aiTextureType_NORMAL_CAMERA, PHOTIC_MAP_NORMAL},
                {aiTextureType_OPACITY, PHOTIC_MAP_ALPHA},
                {aiTextureType_METALNESS, PHOTIC_MAP_METALLIC},
                {aiTextureType_DIFFUSE_ROUGHNESS, PHOTIC_MAP_ROUGHNESS},
                {aiTextureType_AMBIENT_OCCLUSION, PHOTIC_MAP_OCCLUSION}};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        TRY(read_map(in, maps[i].type, &material->maps[maps[i].map]));
    return PHOTIC_OK;
}

static void read_phong(const material_reader *in, photic_material *material) {
    float strength = read_share(in, AI_MATKEY_SHININESS_STRENGTH, 1), shininess = 0;
    read_floats(in, AI_MATKEY_COLOR_DIFFUSE, 3, material->color);
    /* An exponent of 0 is how these formats say that there is no highlight. */
    if (read_floats(in, AI_MATKEY_SHININESS, 1, &shininess) && shininess > 0) {
        material->shininess = shininess;
        read_floats(in, AI_MATKEY_COLOR_SPECULAR, 3, material->specular);
    }
    for (int i = 0; i < 3; i++)
        material->specular[i] = MIN(material->specular[i], 1) * strength;
}

static photic_status read_material(material_reader *in, photic_material *material) {
    float unused[3];
    bool pbr = read_floats(in, AI_MATKEY_METALLIC_FACTOR, 1, unused) ||
               read_floats(in, AI_MATKEY_BASE_COLOR, 3, unused);
    *material = photic_material_defaults(pbr ? PHOTIC_MATERIAL_PBR : PHOTIC_MATERIAL_PHONG);
    read_phong(in, material);
    read_floats(in, AI_MATKEY_BASE_COLOR, 3, material->color);
    read_floats(in, AI_MATKEY_COLOR_EMISSIVE, 3, material->emission);
    material->metallic = read_share(in, AI_MATKEY_METALLIC_FACTOR, material->metallic);
    material->roughness = read_share(in, AI_MATKEY_ROUGHNESS_FACTOR, material->roughness);
    /* Exporters disagree on whether 0 is clear or opaque, and nobody saves an invisible model. */
    float opacity = read_share(in, AI_MATKEY_OPACITY, 1);
    material->alpha = opacity > 0 ? opacity : 1;
    /* 3MF alone defines its colours as sRGB. */
    for (int i = 0; i < 3 && path_has_extension(in->reader->source->path, ".3mf"); i++)
        material->color[i] = (float)srgb_to_linear(material->color[i]);
    return read_maps(in, material);
}

static bool has_alpha(const byte_image *image) {
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        if (image->pixels[4 * i + 3] != UINT8_MAX)
            return true;
    return false;
}

/* In these formats a map stands in place of its value, where ours multiplies it. */
static void apply_maps(const photic_scene *scene, bool has_vertex_colors,
                       photic_material *material) {
    photic_texture *maps = material->maps, *alpha = &maps[PHOTIC_MAP_ALPHA];
    bool painted = has_vertex_colors || maps[PHOTIC_MAP_COLOR].image >= 0;
    for (int i = 0; i < 3; i++) {
        material->color[i] = material->ambient[i] = painted ? 1 : MIN(material->color[i], 1);
        if (maps[PHOTIC_MAP_EMISSION].image >= 0)
            material->emission[i] = MAX(material->emission[i], 1);
    }
    if (maps[PHOTIC_MAP_METALLIC].image >= 0)
        material->metallic = 1;
    if (maps[PHOTIC_MAP_ROUGHNESS].image >= 0)
        material->roughness = 1;
    if (alpha->image >= 0 || material->alpha < 1)
        material->alpha_mode = PHOTIC_BLEND;
    if (alpha->image == maps[PHOTIC_MAP_COLOR].image)
        alpha->image = -1; /* the colour map's alpha already counts */
    else if (alpha->image >= 0)
        alpha->channel = has_alpha(&scene->images.items[alpha->image]) ? 3 : 0;
}

typedef struct pending_material {
    photic_material material;
    bool has_vertex_colors;
} pending_material;

static photic_status add_all(material_reader *in, pending_material *pending) {
    assimp_reader *reader = in->reader;
    const struct aiScene *imported = reader->imported;
    for (unsigned i = 0; i < imported->mNumMeshes; i++) {
        const struct aiMesh *mesh = imported->mMeshes[i];
        if (mesh && mesh->mColors[0] && mesh->mMaterialIndex < imported->mNumMaterials)
            pending[mesh->mMaterialIndex].has_vertex_colors = true;
    }
    for (unsigned i = 0; i < imported->mNumMaterials; i++) {
        in->from = imported->mMaterials[i];
        TRY(read_material(in, &pending[i].material));
    }
    TRY(textures_load(&in->textures, reader->source, reader->scene, reader->error));
    reader->first_material = (uint32_t)reader->scene->materials.count;
    for (unsigned i = 0; i < imported->mNumMaterials; i++) {
        struct aiString name = {0};
        reader->api.aiGetMaterialString(imported->mMaterials[i], AI_MATKEY_NAME, &name);
        textures_resolve(&in->textures, &pending[i].material);
        apply_maps(reader->scene, pending[i].has_vertex_colors, &pending[i].material);
        TRY(scene_add_material(reader->scene, &pending[i].material, name.data, NULL,
                               reader->error));
    }
    return PHOTIC_OK;
}

photic_status assimp_add_materials(assimp_reader *reader) {
    material_reader in = {.reader = reader};
    pending_material *pending =
        memory_allocate_zeroed(reader->imported->mNumMaterials, sizeof *pending);
    photic_status status = pending ? add_all(&in, pending) : FAIL_MEMORY(reader->error);
    free(pending);
    textures_release(&in.textures);
    for (size_t i = 0; i < in.encoded.count; i++)
        free(in.encoded.items[i]);
    free(in.encoded.items);
    return status;
}

#endif
