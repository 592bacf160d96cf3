#include "scene/veil.h"

/* A wrong guess only changes which rays cross the shape's fronts, since its backs stop them all. So
 * the signed volume over a few of the triangles is enough. */
bool shape_is_hollow(const shape *shape) {
    const double least_thickness = 3e-3;
    const uint32_t samples = 32;
    if (shape->kind != SHAPE_TRIANGLES)
        return false;
    double volume = 0, area = 0;
    for (size_t i = 0; i < shape->count; i += shape->count / samples | 1) {
        vec3 normal = shape_area_vector(shape, i);
        volume += vec3_dot(normal, vec3_sub(shape_corner(shape, i, 0), box3_center(shape->bounds)));
        area += vec3_length(normal);
    }
    return volume < least_thickness * area * box3_diagonal(shape->bounds);
}
