/* The four public scenes on which ray rates are measured. */
#ifndef PHOTIC_BENCH_RAY_SCENES_H
#define PHOTIC_BENCH_RAY_SCENES_H

#include "embree.h"

typedef struct ray_scene {
    const char *name, *file;
    vec3 eye, target;
    double fov;
    vec3 light;
    bool is_crowd; /* the model, enlarged, stands 30 times in one mesh */
} ray_scene;

/* NULL for an unknown name. */
const ray_scene *ray_scene_find(const char *name);
/* `data` is the folder of public scenes. The caller frees the mesh's arrays. */
photic_status ray_scene_load(const ray_scene *chosen, const char *data, triangles *mesh,
                             photic_error *error);

/* PHOTIC_LAYOUT_AUTO for any name but those of --layout. */
photic_layout layout_named(const char *name);

#endif
