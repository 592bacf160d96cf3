/* A few hundred rough rays through a scene that has no tree yet. They decide default lighting only
 * and never reach a picture. */
#ifndef PHOTIC_STUDIO_PROBE_H
#define PHOTIC_STUDIO_PROBE_H

#include "scene/scene.h"

/* A triangle or a sphere in the world. An ellipsoid counts as the sphere of its volume. */
typedef struct patch {
    bool is_sphere;
    vec3 center;
    double radius; /* of a sphere */
    vec3 corners[3];
    const photic_material *material;
} patch;

patch patch_at(const photic_scene *scene, const instance *instance, const shape *shape,
               uint32_t primitive);

/* A triangle's normal times its area. */
static inline vec3 patch_area(const patch *triangle) {
    const vec3 *p = triangle->corners;
    return vec3_scale(vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0])), 0.5);
}

enum {
    MOST_PROBE_RAYS = 256
};

typedef struct probe_ray {
    vec3 origin, direction;          /* of unit length */
    double length;                   /* shortened to the nearest hit */
    vec3 normal;                     /* there, facing the ray */
    const photic_material *material; /* NULL for a miss */
} probe_ray;

/* One pass over every placed primitive. Glass lets the rays through. */
void probe_trace(const photic_scene *scene, probe_ray *rays, size_t count);

#endif
