/* A few hundred rays through a scene that has no tree yet. They decide on default views and
 * lighting, and never reach a picture. */
#ifndef PHOTIC_STUDIO_PROBE_H
#define PHOTIC_STUDIO_PROBE_H

#include "scene/lens.h"
#include "studio/patch.h"

/* The share of its length by which a ray stops short of a surface. */
#define PROBE_MARGIN 1e-6

enum {
    MOST_PROBE_RAYS = 256,
    SIDES = 6,
    PROBE_VIEWS = SIDES + 1,
    MOST_PROBED = 1 << 22, /* primitives; in a larger scene, hundreds of rays take too long */
    GRID = 5,              /* rays along each side of a view */
    VIEW_RAYS = GRID * GRID
};

typedef struct probe_ray {
    vec3 origin, direction;          /* of unit length */
    double length;                   /* shortened to the nearest hit */
    vec3 normal;                     /* there, facing the ray */
    const photic_material *material; /* NULL for a miss */
    bool is_back;                    /* of the hit */
    bool slipped;                    /* through a surface, in release 0.1.0 */
    bool is_leaky;                   /* it still does */
    bool is_sight;                   /* it goes through hidden backs, as a camera's ray does */
    double entry;                    /* to the first of those that is before the hit, or 0 */
} probe_ray;

static inline vec3 probe_point(const probe_ray *ray, double distance) {
    return vec3_add_scaled(ray->origin, ray->direction, distance);
}

/* +z, -z, +y, -y, +x, -x */
vec3 side_direction(int side);

probe_ray probe_through(const camera_frame *frame, double x, double y, bool is_sight);

/* These fill VIEW_RAYS rays. */
void probe_aim_from_side(box3 bounds, int side, bool is_sight, probe_ray *rays);
void probe_aim_from_camera(const camera_frame *frame, const photic_settings *settings,
                           bool is_sight, probe_ray *rays);

/* One pass over the placed primitives. Glass lets the rays through unless `stop_at_glass`. */
void probe_trace(const photic_scene *scene, bool stop_at_glass, probe_ray *rays, size_t count);

#endif
