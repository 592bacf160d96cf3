#include "scene/crossing.h"

/* The corners are projected along the line. Triangles that share an edge then compute the same
 * two products for it, so no ray passes between them (Woop, Benthin and Wald, 2013). */
static int cross(const shape *shape, uint32_t triangle, const shape_line *line, crossing found[2]) {
    vec3 corners[3];
    double x[3], y[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = vec3_sub(shape_corner(shape, triangle, i), line->origin);
        x[i] = vec3_dot(corners[i], line->across[0]);
        y[i] = vec3_dot(corners[i], line->across[1]);
    }
    vec3 edges = {x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]};
    int negative = (edges.x < 0) + (edges.y < 0) + (edges.z < 0);
    int positive = (edges.x > 0) + (edges.y > 0) + (edges.z > 0);
    if (negative && positive)
        return 0;
    double sum = edges.x + edges.y + edges.z;
    vec3 area = shape_area_vector(shape, triangle);
    double approach = vec3_dot(area, line->direction);
    if (sum == 0 || approach == 0)
        return 0;
    *found = (crossing){vec3_dot(area, corners[0]) / approach, approach < 0,
                        vec3_scale(edges, 1 / sum), vec3_normalize(area)};
    return 1;
}

static double area(const shape *shape, uint32_t triangle) {
    return vec3_length(shape_area_vector(shape, triangle)) / 2;
}

static crossing sample(const shape *shape, uint32_t triangle, double u, double v) {
    return (crossing){.weights = {1 - sqrt(u), sqrt(u) * v, sqrt(u) * (1 - v)},
                      .normal = vec3_normalize(shape_area_vector(shape, triangle))};
}

const exact_kind exact_triangle = {cross, area, sample};
