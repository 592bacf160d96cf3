#include "scene/crossing.h"

/* Works from the line's closest point to the centre, which stays exact from far away. */
static int cross(const shape *shape, uint32_t sphere, const shape_line *line, crossing found[2]) {
    vec3 direction = line->direction;
    vec3 origin = vec3_sub(line->origin, shape_position(shape, sphere));
    double length_squared = vec3_dot(direction, direction), radius = shape->radii[sphere];
    double middle = -vec3_dot(origin, direction) / length_squared;
    vec3 closest = vec3_add_scaled(origin, direction, middle);
    double inside = radius * radius - vec3_dot(closest, closest);
    for (int i = 0; inside > 0 && i < 2; i++) {
        double step = (2 * i - 1) * sqrt(inside / length_squared);
        found[i] = (crossing){middle + step,
                              i == 0,
                              {1, 0, 0},
                              vec3_normalize(vec3_add_scaled(closest, direction, step))};
    }
    return inside > 0 ? 2 : 0;
}

static double area(const shape *shape, uint32_t sphere) {
    return 4 * M_PI * shape->radii[sphere] * shape->radii[sphere];
}

static crossing sample(const shape *shape, uint32_t sphere, double u, double v) {
    (void)shape, (void)sphere;
    double ring = 2 * sqrt(u * (1 - u));
    return (crossing){.weights = {1, 0, 0},
                      .normal = {ring * cos(2 * M_PI * v), ring * sin(2 * M_PI * v), 1 - 2 * u}};
}

const exact_kind exact_sphere = {cross, area, sample};
