/* A model as the helper program gives it. Every array lies within the answer and every text ends
 * there, but the values are unchecked. */
#ifndef PHOTIC_LOAD_ASSIMP_IMPORTED_H
#define PHOTIC_LOAD_ASSIMP_IMPORTED_H

#include "base/file.h"
#include "helper/assimp.h"

/* An optional array may be NULL. */
typedef struct imported_mesh {
    const assimp_mesh *header;
    const float *positions, *normals, *colors, *uvs[2];
    const uint32_t *face_sizes, *corners;
} imported_mesh;

typedef struct imported_texture {
    const assimp_texture *header;
    const char *name;
    const uint8_t *bytes;
} imported_texture;

typedef struct imported_material {
    const assimp_material *header;
    const char *name, *textures[MAP_KIND_COUNT];
} imported_material;

typedef struct imported_placement {
    const assimp_placement *header;
    const char *name;
    const uint32_t *meshes;
} imported_placement;

typedef struct imported_model {
    const assimp_summary *summary;
    const char *complaint;
    imported_texture *textures;
    imported_material *materials;
    imported_mesh *meshes;
    imported_placement *placements;
} imported_model;

/* The model points into `answer`. Release it even after a failure. */
photic_status imported_parse(const file_data *answer, imported_model *model, photic_error *error);
void imported_release(imported_model *model);

#endif
