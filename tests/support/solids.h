/* Shapes made in code, and what a ray hits among them when each primitive is tried in doubles. */
#ifndef PHOTIC_TESTS_SOLIDS_H
#define PHOTIC_TESTS_SOLIDS_H

#include "base/memory.h"
#include "base/vector.h"
#include "support/testing.h"

/* Capsules if it has ends, or else spheres if it has radii, or else triangles of three points. */
typedef struct solid {
    ARRAY(vec3) points, ends;
    ARRAY(double) radii;
} solid;

void solid_add_triangle(solid *solid, vec3 a, vec3 b, vec3 c);
void solid_add_sphere(solid *solid, vec3 center, double radius);
void solid_add_capsule(solid *solid, vec3 start, vec3 end, double radius);
/* `side` by `side` cells of two triangles, which face along `across` x `along`. */
void solid_add_grid(solid *solid, vec3 corner, vec3 across, vec3 along, int side);

enum {
    MOST_SOLIDS = 32
};

/* A scene, beside a copy of what went into it. */
typedef struct world {
    photic_scene *scene;
    solid solids[MOST_SOLIDS];
    struct {
        uint32_t shape;
        transform to_local;
    } objects[MOST_SOLIDS];
    uint32_t object_count;
} world;

world world_create(void);
/* Frees the copy, and leaves the scene to the caller. */
void world_release(world *world);
/* Takes over the solid, and gives its shape's index. */
uint32_t world_add(world *world, solid solid);
void world_place(world *world, uint32_t shape, uint32_t material, transform to_world);

typedef struct true_hit {
    double t, slack; /* floats may be off by `slack` */
    int32_t object, primitive;
    vec3 normal;
    bool is_close_call; /* rounding may rightly give another answer */
} true_hit;

/* For worlds a few units across, with primitives no smaller than a hundredth. */
true_hit world_trace(const world *world, const photic_ray *ray);

/* Uniform in a cube from -size to size. */
vec3 random_point(uint64_t *seed, double size);
/* Turns at random, after scaling by `scale`, and then moves to `place`. */
transform random_transform(uint64_t *seed, vec3 scale, vec3 place);

#endif
