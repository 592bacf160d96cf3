/* Where a scene's detail lies, which is where floats should be finest. */
#ifndef PHOTIC_SCENE_DETAIL_H
#define PHOTIC_SCENE_DETAIL_H

#include "scene/scene.h"

enum {
    MOST_SAMPLES = 255
};

static inline double power_of_two_above(double x) {
    int exponent;
    frexp(x, &exponent);
    return ldexp(1, exponent);
}

/* A cluster of small primitives on or among vast ones. */
typedef struct scene_detail {
    vec3 center;
    double spread; /* of the cluster; 0 if the scene has none */
    double grain;  /* the mean size of its primitives */
} scene_detail;

/* Rounding in a primitive this many times as large as another comes to 1/64 of that one. */
#define VAST_RATIO 16384.0
/* The least ratio of the scene's size to the cluster's. */
#define CLUSTER_RATIO 64.0

scene_detail detail_of(const photic_scene *scene, double scene_size);

/* Whether that detail stands beside a large shape that is not level or upright. */
bool detail_meets_vast_shape(const photic_scene *scene);

/* The spread of the middle half of some points, and a round point near their median. It sorts the
 * coordinates. `size_of_one` is the spread of points that coincide. */
scene_detail middle_of(double samples[3][MOST_SAMPLES], size_t count, double size_of_one);

#endif
