#include "scene/material.h"

#include "scene/check.h"

#include <string.h>

#define DEFAULT_IOR 1.5F
/* What a surface of that index reflects when seen head on. */
#define DEFAULT_REFLECTANCE 0.04

#define RANGE_SHARE 0, 1
#define RANGE_AMOUNT 0, LIMIT_MAGNITUDE
#define RANGE_SIGNED -LIMIT_MAGNITUDE, LIMIT_MAGNITUDE /* NOLINT(bugprone-macro-parentheses) */
#define RANGE_INDEX 1e-4, 1e4
#define RANGE_DENSER 1, 1e4
#define RANGE_NANOMETRES 0, 1e6
#define RANGE_ALPHA_MODE PHOTIC_OPAQUE, PHOTIC_BLEND

#define FIELD(kind, name, key, types, initial, range, hashed)                                      \
    {HOLDS_##kind,   offsetof(photic_material, name), key, TYPES_##types, initial, RANGE_##range,  \
     HASHED_##hashed},
const material_field material_fields[] = {MATERIAL_FIELDS(FIELD){0}};

enum {
    SRGB = 4
};
#define MAP(name, key, types, channel)                                                             \
    [PHOTIC_MAP_##name] = {key, TYPES_##types, (channel) % SRGB, (channel) == SRGB},
const material_map material_maps[PHOTIC_MAP_COUNT] = {MATERIAL_MAPS(MAP)};

const char *material_key(const photic_material *material, const char *key) {
    static const char *const in_phong[][2] = {{"base_color", "diffuse"},
                                              {"base_color_texture", "diffuse_texture"},
                                              {"specular_color_texture", "specular_texture"}};
    for (size_t i = 0; material->type == PHOTIC_MATERIAL_PHONG && i < COUNT_OF(in_phong); i++)
        if (strcmp(key, in_phong[i][0]) == 0)
            return in_phong[i][1];
    return key;
}

size_t material_values(const photic_material *material, const material_field *field,
                       double values[3]) {
    const void *place = (const char *)material + field->offset;
    size_t count = field->kind == HOLDS_COLOR ? 3 : 1;
    for (size_t i = 0; i < count; i++)
        values[i] = field->kind == HOLDS_FLAG   ? *(const bool *)place
                    : field->kind == HOLDS_MODE ? *(const photic_alpha_mode *)place
                                                : (double)((const float *)place)[i];
    return count;
}

/* Gives their defaults to the fields and maps that no type among `kept` has. */
static void reset(photic_material *material, unsigned kept) {
    for (const material_field *field = material_fields; field->key; field++) {
        void *place = (char *)material + field->offset;
        if (field->types & kept)
            continue;
        if (field->kind == HOLDS_FLAG)
            *(bool *)place = field->initial != 0;
        else if (field->kind == HOLDS_MODE)
            *(photic_alpha_mode *)place = (photic_alpha_mode)field->initial;
        else
            for (int i = 0; i < (field->kind == HOLDS_COLOR ? 3 : 1); i++)
                ((float *)place)[i] = (float)field->initial;
    }
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
        if (!(material_maps[map].types & kept))
            material->maps[map] = (photic_texture){.image = -1,
                                                   .channel = material_maps[map].channel,
                                                   .transform = {1, 0, 0, 0, 1, 0}};
}

photic_material photic_material_defaults(photic_material_type type) {
    photic_material material = {.type = type};
    reset(&material, 0);
    for (int i = 0; type == PHOTIC_MATERIAL_PHONG && i < 3; i++)
        material.color[i] = material.ambient[i] = 0.8F;
    return material;
}

static photic_status texture_check(const photic_texture *texture, size_t image_count,
                                   photic_error *error) {
    if (texture->image == -1)
        return PHOTIC_OK;
    TRY(check_index("image", (uint32_t)texture->image, image_count, error));
    TRY(check_range("uv_set", texture->uv_set, 0, 1, error));
    TRY(check_range("channel", texture->channel, 0, 3, error));
    for (size_t axis = 0; axis < COUNT_OF(texture->wrap); axis++)
        TRY(check_index("wrap mode", texture->wrap[axis], PHOTIC_MIRROR + 1, error));
    for (size_t entry = 0; entry < COUNT_OF(texture->transform); entry++)
        TRY(check_number("a texture's transform", texture->transform[entry], error));
    return PHOTIC_OK;
}

photic_status material_check(const photic_material *material, size_t image_count,
                             photic_error *error) {
    TRY(check_index("material type", material->type, PHOTIC_MATERIAL_UNLIT + 1, error));
    for (const material_field *field = material_fields; field->key; field++) {
        const char *key = material_key(material, field->key);
        double values[3];
        for (size_t i = 0, count = material_values(material, field, values); i < count; i++)
            TRY(field->low == 0 && field->high == LIMIT_MAGNITUDE
                    ? check_amount(key, values[i], error)
                    : check_range(key, values[i], field->low, field->high, error));
    }
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
        TRY(texture_check(&material->maps[map], image_count, error));
    return PHOTIC_OK;
}

static vec3 at_most_white(vec3 color) {
    return vec3_min(color, (vec3){1, 1, 1});
}

/* Makes the coat reflect `reflectance` head on. A faint coat fades at grazing angles too, so that
 * no coat at all is exactly Lambertian. */
static void set_coat(photic_material *pbr, vec3 reflectance) {
    double weight = fmin(1, vec3_largest(reflectance) / DEFAULT_REFLECTANCE);
    pbr->ior = DEFAULT_IOR;
    pbr->specular_weight = (float)weight;
    if (weight > 0)
        vec3_store_floats(vec3_scale(reflectance, 1 / (DEFAULT_REFLECTANCE * weight)),
                          pbr->specular_color);
}

photic_material material_as_pbr(const photic_material *material) {
    if (material->type != PHOTIC_MATERIAL_PHONG)
        return *material;
    photic_material pbr = *material;
    pbr.type = PHOTIC_MATERIAL_PBR;
    reset(&pbr, TYPES_PHONG);
    pbr.roughness = 0;

    vec3 body = vec3_from_floats(material->color);
    vec3 clear = vec3_from_floats(material->transmission);
    vec3 coat = at_most_white(vec3_from_floats(material->reflection));
    if (vec3_largest(clear) > 0) {
        double through = vec3_largest(clear);
        pbr.transmission_weight = (float)(through / (through + vec3_largest(body)));
        pbr.specular_weight = 1;
        body = vec3_add(body, clear);
    } else {
        if (vec3_largest(coat) == 0) {
            /* The GGX lobe of the highlight's width (Walter et al., 2007) and about its peak. */
            double shininess = material->shininess;
            pbr.roughness = (float)pow(2 / (shininess + 2), 0.25);
            coat = vec3_scale(at_most_white(vec3_from_floats(material->specular)),
                              8 / (shininess + 8));
        }
        set_coat(&pbr, coat);
    }
    /* The body gets only the light that the coat lets by, where phong adds the two. */
    double let_by = fmax(1 - vec3_largest(coat), DEFAULT_REFLECTANCE);
    vec3_store_floats(at_most_white(vec3_scale(body, 1 / let_by)), pbr.color);
    return pbr;
}
