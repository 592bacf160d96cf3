/* Hashes that are equal only where a ray cannot hit one thing without hitting the other as well.
 * The first of such things wins every tie, so trees need not hold the rest. */
#ifndef PHOTIC_SCENE_IDENTITY_H
#define PHOTIC_SCENE_IDENTITY_H

#include "base/hash.h"
#include "scene/scene.h"

/* Of a primitive's corners and radius, and all at its corners that can cut holes in it. */
static inline uint64_t primitive_identity(const shape *shape, size_t primitive) {
    uint64_t hash = shape->radii ? hash_bytes(0, shape->radii + primitive, sizeof(double)) : 0;
    for (int corner = 0; corner < shape_corners(shape); corner++) {
        size_t vertex = shape_vertex_at(shape, primitive, corner);
        hash += shape->colors ? shape->colors[4 * vertex + 3] : UINT16_MAX;
        hash = hash_bytes(hash, shape->positions + 3 * vertex, 3 * sizeof(double));
        for (size_t set = 0; set < COUNT_OF(shape->uvs); set++)
            if (shape->uvs[set])
                hash = hash_bytes(hash + set, shape->uvs[set] + 2 * vertex, 2 * sizeof(float));
    }
    return hash;
}

/* Of something that is placed with a transform and a material. */
static inline uint64_t placed_identity(uint64_t own, const transform *to_world, int64_t material) {
    return hash_bytes(hash_mix(own) + (uint64_t)material, to_world, sizeof *to_world);
}

#endif
