#include "scene/crossing.h"

shape_line shape_line_from(const transform *to_object, vec3 origin, vec3 direction) {
    vec3 d = transform_vector(to_object, direction);
    vec3 across = fabs(d.x) > fabs(d.z) ? (vec3){-d.y, d.x, 0} : (vec3){0, -d.z, d.y};
    return (shape_line){transform_point(to_object, origin), d, {across, vec3_cross(d, across)}};
}

/* The corners are projected along the line. Triangles that share an edge then compute the same
 * two products for it, so no ray passes between them (Woop, Benthin and Wald, 2013). */
static int cross_triangle(const shape *shape, uint32_t triangle, const shape_line *line,
                          crossing *found) {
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

/* Works from the line's closest point to the centre, which stays exact from far away. */
static int cross_sphere(const shape *shape, uint32_t sphere, const shape_line *line,
                        crossing found[2]) {
    vec3 direction = line->direction;
    vec3 origin = vec3_sub(line->origin, shape_position(shape, sphere));
    double length_squared = vec3_dot(direction, direction), radius = shape->radii[sphere];
    double middle = -vec3_dot(origin, direction) / length_squared;
    vec3 closest = vec3_add_scaled(origin, direction, middle);
    double inside = radius * radius - vec3_dot(closest, closest);
    for (int i = 0; inside > 0 && i < 2; i++) {
        double step = (2 * i - 1) * sqrt(inside / length_squared);
        found[i] = (crossing){middle + step, i == 0,
                              .normal = vec3_normalize(vec3_add_scaled(closest, direction, step))};
    }
    return inside > 0 ? 2 : 0;
}

int shape_crossings(const shape *shape, uint32_t primitive, const shape_line *line,
                    crossing found[2]) {
    return shape->kind == SHAPE_SPHERES ? cross_sphere(shape, primitive, line, found)
                                        : cross_triangle(shape, primitive, line, found);
}

box3 shape_primitive_box(const shape *shape, size_t primitive) {
    if (shape->kind == SHAPE_SPHERES) {
        vec3 center = shape_position(shape, primitive), ones = {1, 1, 1};
        return (box3){vec3_add_scaled(center, ones, -shape->radii[primitive]),
                      vec3_add_scaled(center, ones, shape->radii[primitive])};
    }
    box3 box = box3_empty();
    for (int corner = 0; corner < 3; corner++)
        box = box3_grow(box, shape_corner(shape, primitive, corner));
    return box;
}
