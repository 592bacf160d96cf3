#include "scene/crossing.h"

shape_line shape_line_from(const transform *to_object, vec3 origin, vec3 direction) {
    vec3 d = transform_vector(to_object, direction);
    vec3 across = fabs(d.x) > fabs(d.z) ? (vec3){-d.y, d.x, 0} : (vec3){0, -d.z, d.y};
    return (shape_line){transform_point(to_object, origin), d, {across, vec3_cross(d, across)}};
}

box3 shape_primitive_box(const shape *shape, size_t primitive) {
    if (shape->indices) {
        const uint32_t *corners = shape->indices + 3 * primitive;
        vec3 a = shape_position(shape, corners[0]), b = shape_position(shape, corners[1]),
             c = shape_position(shape, corners[2]);
        return (box3){vec3_min(vec3_min(a, b), c), vec3_max(vec3_max(a, b), c)};
    }
    box3 box = box3_empty();
    for (int corner = 0; corner < shape_corners(shape); corner++)
        box = box3_grow(box, shape_corner(shape, primitive, corner));
    double radius = shape->radii[primitive];
    vec3 reach = {radius, radius, radius};
    return (box3){vec3_sub(box.low, reach), vec3_add(box.high, reach)};
}
