#include "scene/crossing.h"

typedef struct capsule {
    vec3 start, axis; /* of unit length; any, if the capsule is a sphere */
    double length, radius;
} capsule;

static capsule capsule_at(const shape *shape, uint32_t index) {
    vec3 start = shape_corner(shape, index, 0),
         span = vec3_sub(shape_corner(shape, index, 1), start);
    double length = vec3_length(span);
    return (capsule){start, length > 0 ? vec3_scale(span, 1 / length) : (vec3){0, 0, 1}, length,
                     shape->radii[index]};
}

/* `along` is the distance from the start of the nearest point of the axis. */
static crossing point_at(const capsule *own, double along, vec3 outward) {
    double share = own->length > 0 ? along / own->length : 0;
    return (crossing){.weights = {1 - share, share, 0}, .normal = vec3_normalize(outward)};
}

/* The t between which origin + t * direction is within `radius` of 0. False if it never is. */
static bool span_within(vec3 origin, vec3 direction, double radius, double span[2]) {
    double speed2 = vec3_dot(direction, direction);
    double middle = speed2 > 0 ? -vec3_dot(origin, direction) / speed2 : 0;
    vec3 closest = vec3_add_scaled(origin, direction, middle);
    double inside = radius * radius - vec3_dot(closest, closest);
    span[0] = middle - sqrt(inside / speed2), span[1] = middle + sqrt(inside / speed2);
    return inside > 0;
}

/* A capsule is convex, and the union of two balls and a cylinder. So a line is inside it from its
 * first entry into any of them to its last exit. */
static int cross(const shape *shape, uint32_t index, const shape_line *line, crossing found[2]) {
    capsule own = capsule_at(shape, index);
    vec3 direction = line->direction, origin = vec3_sub(line->origin, own.start);
    double skipped = -vec3_dot(origin, direction) / vec3_dot(direction, direction);
    origin = vec3_add_scaled(origin, direction, skipped);
    double height = vec3_dot(origin, own.axis), climb = vec3_dot(direction, own.axis);
    double span[2], whole[2] = {INFINITY, -INFINITY};
    if (!span_within(vec3_add_scaled(origin, own.axis, -height),
                     vec3_add_scaled(direction, own.axis, -climb), own.radius, span))
        return 0;
    for (int i = 0; i < 2; i++)
        if (height + span[i] * climb >= 0 && height + span[i] * climb <= own.length)
            whole[i] = span[i];
    for (int end = 0; end < 2; end++)
        if (span_within(vec3_add_scaled(origin, own.axis, -end * own.length), direction, own.radius,
                        span))
            whole[0] = fmin(whole[0], span[0]), whole[1] = fmax(whole[1], span[1]);
    if (!(whole[0] < whole[1]))
        return 0;
    for (int i = 0; i < 2; i++) {
        vec3 point = vec3_add_scaled(origin, direction, whole[i]);
        double along = fmin(fmax(vec3_dot(point, own.axis), 0), own.length);
        found[i] = point_at(&own, along, vec3_add_scaled(point, own.axis, -along));
        found[i].t = skipped + whole[i];
        found[i].front = i == 0;
    }
    return 2;
}

static double area(const shape *shape, uint32_t index) {
    capsule own = capsule_at(shape, index);
    return 2 * M_PI * own.radius * (own.length + 2 * own.radius);
}

/* Every slice across the axis has the same area, on the caps too. */
static crossing sample(const shape *shape, uint32_t index, double u, double v) {
    capsule own = capsule_at(shape, index);
    double height = u * (own.length + 2 * own.radius) - own.radius;
    double along = fmin(fmax(height, 0), own.length), rise = (height - along) / own.radius;
    vec3 x = vec3_normalize(
        vec3_cross(own.axis, fabs(own.axis.x) < 0.5 ? (vec3){1, 0, 0} : (vec3){0, 1, 0}));
    vec3 around = vec3_add_scaled(vec3_scale(x, cos(2 * M_PI * v)), vec3_cross(own.axis, x),
                                  sin(2 * M_PI * v));
    return point_at(
        &own, along,
        vec3_add_scaled(vec3_scale(own.axis, rise), around, sqrt(fmax(1 - rise * rise, 0))));
}

const exact_kind exact_capsule = {cross, area, sample};
