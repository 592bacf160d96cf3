#include "reference/nearest.h"

static vec3 nearest_on_segment(vec3 a, vec3 b, vec3 point) {
    vec3 span = vec3_sub(b, a);
    double along = vec3_dot(vec3_sub(point, a), span) / vec3_dot(span, span);
    return vec3_add_scaled(a, span, fmin(fmax(along, 0), 1));
}

static double distance_between(vec3 a, vec3 b) {
    return vec3_length(vec3_sub(a, b));
}

static vec3 nearest_on_triangle(const vec3 corners[3], vec3 point) {
    vec3 normal = vec3_normalize(
        vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    vec3 best = corners[0];
    bool is_over = true;
    for (int i = 0; i < 3; i++) {
        vec3 from = corners[i], to = corners[(i + 1) % 3];
        is_over &= vec3_dot(vec3_cross(vec3_sub(to, from), vec3_sub(point, from)), normal) > 0;
        vec3 on_edge = nearest_on_segment(from, to, point);
        if (distance_between(on_edge, point) < distance_between(best, point))
            best = on_edge;
    }
    return is_over ? vec3_add_scaled(point, normal, vec3_dot(vec3_sub(corners[0], point), normal))
                   : best;
}

/* The principal radii of the unit sphere under a transform, by Jacobi's rotations. */
static void principal_radii(const transform *t, vec3 radii[3]) {
    for (int i = 0; i < 3; i++)
        radii[i] = transform_column(t, i);
    for (int turn = 0; turn < 24; turn++) {
        vec3 a = radii[turn % 3], b = radii[(turn + 1) % 3];
        double angle = atan(2 * vec3_dot(a, b) / (vec3_dot(a, a) - vec3_dot(b, b))) / 2;
        if (isnan(angle))
            continue;
        radii[turn % 3] = vec3_add_scaled(vec3_scale(a, cos(angle)), b, sin(angle));
        radii[(turn + 1) % 3] = vec3_add_scaled(vec3_scale(b, cos(angle)), a, -sin(angle));
    }
}

/* About the origin. The point lies off the nearest one along its normal, by a Lagrange multiplier
 * that bisection finds. `is_far_side` asks instead for the nearest across the thinnest way, whose
 * multiplier lies beyond that pole, before the sum turns toward the next. */
static vec3 nearest_on_ellipsoid(const transform *t, double radius, vec3 point, bool is_far_side) {
    vec3 axes[3], nearest = {0, 0, 0};
    principal_radii(t, axes);
    double sizes[3], places[3], least = INFINITY;
    for (int i = 0; i < 3; i++) {
        sizes[i] = radius * vec3_length(axes[i]);
        axes[i] = vec3_normalize(axes[i]);
        places[i] = vec3_dot(point, axes[i]);
        places[i] = copysign(fmax(fabs(places[i]), 1e-14 * sizes[i]), places[i]);
        least = fmin(least, sizes[i]);
    }
    double second = fmax(fmin(sizes[0], sizes[1]), fmin(fmax(sizes[0], sizes[1]), sizes[2]));
    double low = -60, high = is_far_side ? log2(second * second / (least * least) - 1) : 200;
    for (int step = 0; step < 64; step++) {
        double middle = (low + high) / 2, sum = 0, rise = 0;
        nearest = (vec3){0, 0, 0};
        for (int i = 0; i < 3; i++) {
            double divisor = (sizes[i] - least) * (sizes[i] + least) +
                             (is_far_side ? -least : least) * least * exp2(middle);
            double share = sizes[i] * places[i] / divisor;
            nearest = vec3_add_scaled(nearest, axes[i], sizes[i] * share);
            sum += share * share;
            rise += share * share / divisor;
        }
        *(sum > 1 && !(is_far_side && rise > 0) ? &low : &high) = middle;
    }
    return nearest;
}

/* Of the capsule from the origin to `span`, both before the transform. */
static vec3 nearest_on_stretched_capsule(const ref_placement *placement, vec3 span, double radius,
                                         vec3 point) {
    const transform *t = &placement->instance->to_world;
    vec3 whole = transform_vector(t, span), axis = vec3_normalize(whole);
    vec3 along = vec3_normalize(span), best = {INFINITY, 0, 0};
    /* The ellipsoid that touches the tube all round, in a plane across it. */
    transform tube = *t;
    double length = 0;
    for (int k = 0; k < 3; k++)
        length += vec3_length(transform_column(t, k));
    for (int k = 0; k < 3; k++) {
        vec3 column = transform_column(t, k);
        column = vec3_add_scaled(column, axis, length * vec3_at(along, k) - vec3_dot(column, axis));
        tube.m[0][k] = column.x, tube.m[1][k] = column.y, tube.m[2][k] = column.z;
    }
    vec3 across = vec3_add_scaled(point, axis, -vec3_dot(point, axis));
    vec3 offsets[] = {nearest_on_ellipsoid(&tube, radius, across, false),
                      nearest_on_ellipsoid(t, radius, point, false),
                      nearest_on_ellipsoid(t, radius, point, true),
                      nearest_on_ellipsoid(t, radius, vec3_sub(point, whole), false),
                      nearest_on_ellipsoid(t, radius, vec3_sub(point, whole), true)};
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        vec3 normal = transform_vector(&placement->to_object, offsets[i]);
        if (i == 0)
            normal = vec3_add_scaled(normal, along, -vec3_dot(normal, along));
        if (!vec3_is_finite(normal) || vec3_length(normal) == 0)
            continue;
        vec3 start = transform_vector(t, vec3_scale(vec3_normalize(normal), radius));
        vec3 end = vec3_add(start, whole);
        vec3 found = i == 0                       ? nearest_on_segment(start, end, point)
                     : vec3_dot(normal, span) > 0 ? end
                                                  : start;
        if (distance_between(found, point) < distance_between(best, point))
            best = found;
    }
    return best;
}

static vec3 nearest_on_primitive(const ref_placement *placement, uint32_t primitive, vec3 point) {
    const shape *shape = placement->shape;
    const transform *to_world = &placement->instance->to_world;
    vec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = transform_point(
            to_world, shape_corner(shape, primitive, MIN(i, shape_corners(shape) - 1)));
    if (!shape->radii)
        return nearest_on_triangle(corners, point);
    double radius = shape->radii[primitive];
    if (transform_stretch(to_world) > 1e-12) {
        vec3 from = vec3_sub(point, corners[0]);
        if (shape_corners(shape) == 1)
            return vec3_add(corners[0], nearest_on_ellipsoid(to_world, radius, from, false));
        vec3 own = vec3_sub(shape_corner(shape, primitive, 1), shape_corner(shape, primitive, 0));
        return vec3_add(corners[0], nearest_on_stretched_capsule(placement, own, radius, from));
    }
    radius *= vec3_length(transform_column(to_world, 0));
    vec3 core = nearest_on_segment(corners[0], corners[1], point), way = vec3_sub(point, core);
    vec3 span = vec3_sub(corners[1], corners[0]);
    if (vec3_length(way) <= 1e-9 * radius)
        way =
            vec3_length(span) > 0
                ? vec3_cross(span, fabs(span.x) < fabs(span.y) ? (vec3){1, 0, 0} : (vec3){0, 1, 0})
                : (vec3){1, 0, 0};
    return vec3_add_scaled(core, vec3_normalize(way), radius);
}

typedef struct search {
    const ref_world *world;
    vec3 point;
    int32_t object, face;
    const ref_placement *placement; /* the one being searched */
    ref_nearest best;
} search;

static void visit_primitive(void *user, uint32_t primitive) {
    search *search = user;
    if (search->object >= 0 &&
        (int32_t)shape_face(search->placement->shape, primitive) != search->face)
        return;
    vec3 found = nearest_on_primitive(search->placement, primitive, search->point);
    double distance = distance_between(found, search->point);
    if (distance < search->best.distance)
        search->best = (ref_nearest){search->placement, primitive, found, distance};
}

static void visit_placement(void *user, uint32_t index) {
    search *search = user;
    const ref_placement *placement = search->placement = &search->world->placements[index];
    if (search->object < 0 || search->object == (int32_t)placement->instance->object)
        ref_tree_gather(placement->tree, &placement->instance->to_world, search->point,
                        &search->best.distance, visit_primitive, search);
}

ref_nearest ref_find_nearest(const ref_world *world, vec3 point, double reach, int32_t object,
                             int32_t face) {
    search search = {world, point, object, face, .best = {.distance = reach}};
    transform in_place = transform_identity();
    if (vec3_is_finite(point))
        ref_tree_gather(&world->placement_tree, &in_place, point, &search.best.distance,
                        visit_placement, &search);
    return search.best;
}
