/* The messages of SERVICE_ASSIMP.
 *
 * The library sends the model's path, then its bytes. For each other file that Assimp asks for, the
 * helper sends its name, and gets a uint8_t that says whether it exists and if so its bytes. An
 * empty name ends that, and the imported model follows as one message of items:
 *
 *     assimp_summary, text: Assimp's first complaint
 *     textures:   assimp_texture, text: its file's name, bytes
 *     materials:  assimp_material, text: its name, text: the texture of each assimp_map_kind
 *     meshes:     assimp_mesh, 3 floats a vertex, its optional arrays in the order of their flags,
 *                 uint32_t: corners of each face, uint32_t: vertex of each corner
 *     placements: assimp_placement, text: the node's name, uint32_t: its meshes
 *
 * A text is a uint32_t size and then that many bytes, the last a zero. Each item starts at a
 * multiple of ASSIMP_ALIGNMENT. */
#ifndef PHOTIC_HELPER_ASSIMP_H
#define PHOTIC_HELPER_ASSIMP_H

#include "base/vector.h"

#include <stdint.h>

enum {
    ASSIMP_ALIGNMENT = 8
};

typedef struct assimp_summary {
    uint32_t textures, materials, meshes, placements;
    uint32_t cameras, lights, animations;
    int32_t up_axis, up_sign; /* the axis is -1 unless the file states one */
} assimp_summary;

/* A file of `width` bytes if `height` is 0. Otherwise BGRA texels from the top row down. */
typedef struct assimp_texture {
    uint32_t width, height;
} assimp_texture;

typedef enum assimp_value_kind {
    VALUE_DIFFUSE,
    VALUE_SPECULAR,
    VALUE_BASE_COLOR,
    VALUE_EMISSIVE,
    VALUE_SHININESS,
    VALUE_SHININESS_STRENGTH,
    VALUE_METALLIC,
    VALUE_ROUGHNESS,
    VALUE_OPACITY,
    VALUE_COUNT
} assimp_value_kind;

/* Of two that serve the same end, the first wins. */
typedef enum assimp_map_kind {
    MAP_BASE_COLOR,
    MAP_DIFFUSE,
    MAP_EMISSION_COLOR,
    MAP_EMISSIVE,
    MAP_SPECULAR,
    MAP_NORMALS,
    MAP_NORMAL_CAMERA,
    MAP_OPACITY,
    MAP_METALNESS,
    MAP_ROUGHNESS,
    MAP_OCCLUSION,
    MAP_KIND_COUNT
} assimp_map_kind;

typedef struct assimp_material {
    struct {
        uint32_t count; /* 0 if the material lacks it */
        float numbers[3];
    } values[VALUE_COUNT];
    struct {
        uint32_t uv_set;
        uint32_t wrap[2]; /* photic_wrap */
    } maps[MAP_KIND_COUNT];
} assimp_material;

enum {
    MESH_NORMALS = 1 << 0,    /* 3 floats a vertex */
    MESH_COLORS = 1 << 1,     /* 4 */
    MESH_FIRST_UVS = 1 << 2,  /* 2 */
    MESH_SECOND_UVS = 1 << 3, /* 2 */
    MESH_ONLY_POINTS = 1 << 4
};

typedef struct assimp_mesh {
    uint64_t corners;
    uint32_t vertices, faces, material, flags;
} assimp_mesh;

/* A node that is shown and has meshes. */
typedef struct assimp_placement {
    transform to_world;
    uint64_t meshes;
} assimp_placement;

#endif
