/* Assimp's materials and textures. */
#include "load/assimp/reader.h"
#include "load/common/image_use.h"

#include <float.h>
#include <string.h>
#include <strings.h>

typedef struct material_reader {
    assimp_reader *reader;
    const imported_material *from;
    texture_set textures;
    image_use *images;
    ARRAY(uint8_t *) encoded; /* raw embedded textures, made into files */
} material_reader;

/* Fills `values`, which holds the fallback. */
static bool read_floats(const material_reader *in, assimp_value_kind kind, unsigned count,
                        float *values) {
    if (in->from->header->values[kind].count < count)
        return false;
    const float *found = in->from->header->values[kind].numbers;
    for (unsigned i = 0; i < count; i++)
        values[i] = found[i] > 0 ? MIN(found[i], FLT_MAX) : 0;
    return true;
}

static float read_share(const material_reader *in, assimp_value_kind kind, float fallback) {
    read_floats(in, kind, 1, &fallback);
    return MIN(fallback, 1);
}

static const char *base_name(const char *path) {
    for (const char *separator; (separator = strpbrk(path, "/\\"));)
        path = separator + 1;
    return path;
}

/* A material names an embedded texture as "*index" or by the file that it came from. */
static const imported_texture *find_embedded(const imported_model *model, const char *name) {
    uint32_t count = model->summary->textures;
    if (name[0] == '*') {
        unsigned long index = strtoul(name + 1, NULL, 10);
        return index < count ? &model->textures[index] : NULL;
    }
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(model->textures[i].name, name) == 0)
            return &model->textures[i];
    for (uint32_t i = 0; i < count; i++)
        if (strcasecmp(base_name(model->textures[i].name), base_name(name)) == 0)
            return &model->textures[i];
    return NULL;
}

/* Raw texels are BGRA from the top row down, which with a header is a TGA file. */
static photic_status request_texels(material_reader *in, const imported_texture *texture,
                                    const char *name, int32_t *ticket) {
    enum {
        TRUE_COLOR = 2,
        BITS = 32,
        TOP_DOWN_WITH_ALPHA = 0x28
    };
    unsigned width = texture->header->width, height = texture->header->height;
    if (width > UINT16_MAX || height > UINT16_MAX)
        return FAIL_INPUT(in->reader->error, "texture %s is %ux%u, too large", name, width, height);
    const uint8_t header[] = {[2] = TRUE_COLOR,   [12] = (uint8_t)width,  (uint8_t)(width >> 8),
                              (uint8_t)height,    (uint8_t)(height >> 8), BITS,
                              TOP_DOWN_WITH_ALPHA};
    size_t size = (size_t)width * height * 4;
    uint8_t *file = memory_allocate(sizeof header + size, 1);
    if (!file || !ARRAY_PUSH(in->encoded, file)) {
        free(file);
        return FAIL_MEMORY(in->reader->error);
    }
    memcpy(mempcpy(file, header, sizeof header), texture->bytes, size);
    return textures_request_bytes(&in->textures, file, sizeof header + size, name, ticket,
                                  in->reader->error);
}

static photic_status read_map(material_reader *in, assimp_map_kind kind, photic_texture *map) {
    assimp_reader *reader = in->reader;
    const char *name = in->from->textures[kind];
    if (map->image >= 0 || !name[0])
        return PHOTIC_OK;
    map->uv_set = in->from->header->maps[kind].uv_set == 1;
    for (int axis = 0; axis < 2; axis++)
        map->wrap[axis] = (photic_wrap)in->from->header->maps[kind].wrap[axis];
    const imported_texture *embedded = find_embedded(&reader->imported, name);
    if (!embedded || !embedded->header->width)
        return textures_request_file(&in->textures, reader->source, reader->source->path, name,
                                     &map->image, reader->error);
    if (embedded->header->height)
        return request_texels(in, embedded, name, &map->image);
    return textures_request_bytes(&in->textures, embedded->bytes, embedded->header->width, name,
                                  &map->image, reader->error);
}

static photic_status read_maps(material_reader *in, photic_material *material) {
    static const photic_map maps[MAP_KIND_COUNT] = {
        [MAP_BASE_COLOR] = PHOTIC_MAP_COLOR,        [MAP_DIFFUSE] = PHOTIC_MAP_COLOR,
        [MAP_EMISSION_COLOR] = PHOTIC_MAP_EMISSION, [MAP_EMISSIVE] = PHOTIC_MAP_EMISSION,
        [MAP_SPECULAR] = PHOTIC_MAP_SPECULAR_COLOR, [MAP_NORMALS] = PHOTIC_MAP_NORMAL,
        [MAP_NORMAL_CAMERA] = PHOTIC_MAP_NORMAL,    [MAP_OPACITY] = PHOTIC_MAP_ALPHA,
        [MAP_METALNESS] = PHOTIC_MAP_METALLIC,      [MAP_ROUGHNESS] = PHOTIC_MAP_ROUGHNESS,
        [MAP_OCCLUSION] = PHOTIC_MAP_OCCLUSION};
    for (int kind = 0; kind < MAP_KIND_COUNT; kind++) {
        TRY(read_map(in, kind, &material->maps[maps[kind]]));
        textures_note_use(&in->textures, material->maps[maps[kind]].image, maps[kind]);
    }
    return PHOTIC_OK;
}

static void read_phong(const material_reader *in, photic_material *material) {
    float strength = read_share(in, VALUE_SHININESS_STRENGTH, 1), shininess = 0;
    read_floats(in, VALUE_DIFFUSE, 3, material->color);
    /* An exponent of 0 is how these formats say that there is no highlight. */
    if (read_floats(in, VALUE_SHININESS, 1, &shininess) && shininess > 0) {
        material->shininess = shininess;
        read_floats(in, VALUE_SPECULAR, 3, material->specular);
    }
    for (int i = 0; i < 3; i++)
        material->specular[i] = MIN(material->specular[i], 1) * strength;
}

static photic_status read_material(material_reader *in, photic_material *material) {
    float unused[3];
    bool pbr =
        read_floats(in, VALUE_METALLIC, 1, unused) || read_floats(in, VALUE_BASE_COLOR, 3, unused);
    *material = photic_material_defaults(pbr ? PHOTIC_MATERIAL_PBR : PHOTIC_MATERIAL_PHONG);
    read_phong(in, material);
    read_floats(in, VALUE_BASE_COLOR, 3, material->color);
    read_floats(in, VALUE_EMISSIVE, 3, material->emission);
    material->metallic = read_share(in, VALUE_METALLIC, material->metallic);
    material->roughness = read_share(in, VALUE_ROUGHNESS, material->roughness);
    /* Exporters disagree on whether 0 is clear or opaque, and nobody saves an invisible model. */
    float opacity = read_share(in, VALUE_OPACITY, 1);
    material->alpha = opacity > 0 ? opacity : 1;
    return read_maps(in, material);
}

/* Where no map is named for opacity, a smooth alpha may hold anything, such as gloss. */
static bool is_cut_out(const material_reader *in, int32_t image) {
    const image_use *use = image < 0 ? NULL : image_examine(in->reader->scene, in->images, image);
    return use && use->has_alpha && use->modes[ALPHA_CHANNEL] == PHOTIC_MASK;
}

/* In these formats a map stands in place of its value, where ours multiplies it. */
static void apply_maps(const material_reader *in, bool has_vertex_colors,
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
    if (alpha->image >= 0 || material->alpha < 1 || is_cut_out(in, maps[PHOTIC_MAP_COLOR].image))
        material->alpha_mode = PHOTIC_BLEND;
    if (alpha->image == maps[PHOTIC_MAP_COLOR].image)
        alpha->image = -1; /* the colour map's alpha already counts */
    else if (alpha->image >= 0)
        alpha->channel = image_examine(in->reader->scene, in->images, alpha->image)->has_alpha
                             ? ALPHA_CHANNEL
                             : 0;
}

typedef struct pending_material {
    photic_material material;
    bool has_vertex_colors;
} pending_material;

static photic_status add_all(material_reader *in, pending_material *pending) {
    assimp_reader *reader = in->reader;
    const imported_model *imported = &reader->imported;
    uint32_t count = imported->summary->materials;
    for (uint32_t i = 0; i < imported->summary->meshes; i++) {
        const imported_mesh *mesh = &imported->meshes[i];
        if (mesh->colors && mesh->header->material < count)
            pending[mesh->header->material].has_vertex_colors = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        in->from = &imported->materials[i];
        TRY(read_material(in, &pending[i].material));
    }
    TRY(textures_load(&in->textures, reader->source, reader->scene, reader->error));
    in->images = memory_allocate_zeroed(reader->scene->images.count, sizeof *in->images);
    if (!in->images)
        return FAIL_MEMORY(reader->error);
    reader->first_material = (uint32_t)reader->scene->materials.count;
    for (uint32_t i = 0; i < count; i++) {
        textures_resolve(&in->textures, &pending[i].material);
        apply_maps(in, pending[i].has_vertex_colors, &pending[i].material);
        TRY(scene_add_material(reader->scene, &pending[i].material, imported->materials[i].name,
                               NULL, reader->error));
    }
    return PHOTIC_OK;
}

photic_status assimp_add_materials(assimp_reader *reader) {
    material_reader in = {.reader = reader};
    pending_material *pending =
        memory_allocate_zeroed(reader->imported.summary->materials, sizeof *pending);
    photic_status status = pending ? add_all(&in, pending) : FAIL_MEMORY(reader->error);
    free(pending);
    free(in.images);
    textures_release(&in.textures);
    for (size_t i = 0; i < in.encoded.count; i++)
        free(in.encoded.items[i]);
    free(in.encoded.items);
    return status;
}
