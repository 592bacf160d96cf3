/* The parts of the MTL reader: what a file says, and what we make of it. */
#ifndef PHOTIC_LOAD_OBJ_MTL_H
#define PHOTIC_LOAD_OBJ_MTL_H

#include "load/common/image_use.h"
#include "load/common/text.h"
#include "scene/scene.h"

typedef enum mtl_key {
    MTL_KA,
    MTL_KD,
    MTL_KS,
    MTL_KE,
    MTL_TF,
    MTL_NS, /* from here on, one number */
    MTL_NI,
    MTL_D,
    MTL_TR,
    MTL_ILLUM,
    MTL_PR,
    MTL_PM,
    MTL_ANISOR,
    MTL_KEYS
} mtl_key;

typedef enum mtl_map_key {
    MTL_MAP_KD,
    MTL_MAP_KS,
    MTL_MAP_KE,
    MTL_MAP_D,
    MTL_MAP_PR,
    MTL_MAP_PM,
    MTL_MAP_NORMAL,
    MTL_MAP_BUMP, /* heights or normals */
    MTL_MAPS
} mtl_map_key;

typedef struct mtl_map {
    text_span file; /* empty: none */
    vec3 scale, offset;
    double bump_scale;
    bool clamp;
    char channel;  /* -imfchan's letter, or 0 */
    int32_t image; /* set by the caller: in the scene, or -1 */
} mtl_map;

typedef struct mtl_definition {
    text_span name;
    const char *path; /* of its library */
    uint32_t given;   /* a bit for each key */
    vec3 values[MTL_KEYS];
    mtl_map maps[MTL_MAPS];
} mtl_definition;

typedef ARRAY(mtl_definition) mtl_definitions;

/* Appends the file's definitions, which point into it. */
photic_status mtl_parse(const char *path, file_data *file, mtl_definitions *definitions,
                        photic_error *error);

/* Whether nothing of a surface would show: it has no opacity, and is no glass. */
bool mtl_is_invisible(const mtl_definition *definition);

/* `images` has an entry for each image that the maps name. */
photic_status mtl_make_material(const mtl_definition *definition, image_use *images,
                                photic_scene *scene, photic_material *material,
                                photic_error *error);

#endif
