/* The rows of material_table.h as data. */
#ifndef PHOTIC_SCENE_MATERIAL_H
#define PHOTIC_SCENE_MATERIAL_H

#include "material_table.h"
#include "scene/scene.h"

typedef enum material_types {
    TYPES_PHONG = 1 << PHOTIC_MATERIAL_PHONG,
    TYPES_PBR = 1 << PHOTIC_MATERIAL_PBR,
    TYPES_LIT = TYPES_PHONG | TYPES_PBR,
    TYPES_ANY = TYPES_LIT | 1 << PHOTIC_MATERIAL_UNLIT
} material_types;

typedef struct material_field {
    enum {
        HOLDS_NUMBER,
        HOLDS_COLOR,
        HOLDS_FLAG,
        HOLDS_MODE
    } kind;
    size_t offset;
    const char *key;
    material_types types;
    double initial, low, high;
    /* A new field is hashed only if it is set, so that older checkpoints keep their fingerprints.
     */
    enum {
        HASHED_ALWAYS,
        HASHED_BY_TYPE,
        HASHED_WITH_MAPS,
        HASHED_IF_SET
    } hashed;
} material_field;

typedef struct material_map {
    const char *key;
    material_types types;
    uint32_t channel;
    bool is_srgb;
} material_map;

#define NUMBER_FIELD(kind, name, key, types, initial, range, hashed) MATERIAL_FIELD_##name,
enum {
    MATERIAL_FIELDS(NUMBER_FIELD) MATERIAL_FIELD_COUNT
};

/* It ends with a row that has no key. */
extern const material_field material_fields[];
extern const material_map material_maps[PHOTIC_MAP_COUNT];

static inline bool material_is(const photic_material *material, material_types types) {
    return types >> material->type & 1;
}

static inline bool material_is_glass(const photic_material *material) {
    return material->type == PHOTIC_MATERIAL_PHONG
               ? vec3_largest(vec3_from_floats(material->transmission)) > 0
               : material->type == PHOTIC_MATERIAL_PBR && material->transmission_weight > 0;
}

static inline bool material_is_solid_glass(const photic_material *material) {
    return material_is_glass(material) &&
           !(material->type == PHOTIC_MATERIAL_PBR && material->thin_walled);
}

static inline bool material_is_rough_glass(const photic_material *material) {
    return material->type == PHOTIC_MATERIAL_PBR && material_is_glass(material) &&
           material->roughness > 0;
}

/* Whether a pbr material's coat can reflect enough, head on, to pass for a metal. */
static inline bool material_has_bright_coat(const photic_material *material) {
    double amplitude = (material->ior - 1.0) / (material->ior + 1.0);
    return material->type == PHOTIC_MATERIAL_PBR &&
           amplitude * amplitude * material->specular_weight *
                   vec3_largest(vec3_from_floats(material->specular_color)) >
               0.2;
}

static inline bool material_needs_tangents(const photic_material *material) {
    return material->maps[PHOTIC_MAP_NORMAL].image >= 0 ||
           (material->type == PHOTIC_MATERIAL_PBR &&
            (material->maps[PHOTIC_MAP_CLEARCOAT_NORMAL].image >= 0 || material->anisotropy > 0));
}

/* The name that a row's key has in a material of this type. */
const char *material_key(const photic_material *material, const char *key);

/* Sets the field's one or three numbers, and gives their count. */
size_t material_values(const photic_material *material, const material_field *field,
                       double values[3]);

#endif
