/* The rays that photic and Embree both trace, and the comparison of their hits. */
#ifndef PHOTIC_BENCH_RAY_SETS_H
#define PHOTIC_BENCH_RAY_SETS_H

#include "embree.h"

typedef struct ray_set {
    photic_ray *rays;
    photic_hit *expected; /* Embree's */
    size_t count;
} ray_set;

/* A scene of white triangles under one light that does not fall off. */
photic_status scene_from_triangles(const triangles *mesh, vec3 light, photic_scene **scene,
                                   photic_error *error);

/* Sets all of the view but its light. */
photic_status lit_view_prepare(const photic_scene *scene, const photic_camera *camera,
                               const photic_settings *settings, lit_view *view,
                               photic_error *error);

/* One ray through each pixel's centre, in tiles of 8 by 4. */
ray_set primary_rays(const embree *peer, const lit_view *view);
/* A cosine-weighted bounce from each primary hit, then another from each of those hits. */
ray_set diffuse_rays(const embree *peer, const lit_view *view, const ray_set *primary);
void ray_set_release(ray_set *set);

/* The hits whose distance is not Embree's, within a ten-thousandth plus the view's offset. */
size_t count_disagreements(const ray_set *set, const lit_view *view, const photic_hit *hits);

#endif
