/* Where a place lies in the world, and how far rounding may have put it off its surface. */
#include "geometry/kinds.cl"

typedef struct location {
    vec position, front; /* the unit normal on the counter-clockwise or outer side */
    real error;
    triangle corners; /* of a triangle, in the world */
} location;

/* The front's direction in the world, at any length. */
INLINE vec front_direction(const scene *s, const place *at, primitive_rows own) {
    vec normal = vec_pick(on_solid(at), at->uvw, area_normal(triangle_of(own)));
    truth is_moved = on_instance(at);
    if (HAS(INSTANCES) && some(is_moved))
        normal = vec_pick(is_moved,
                          from_frame(placement_of(s, at, is_moved, TO_LOCAL).rows, normal), normal);
    return normal;
}

/* Takes the lanes that are on instances from their own space to the world. */
INLINE void leave_instances(const scene *s, const place *at, vec extent, location *found) {
    truth lanes = on_instance(at);
    affine m = placement_of(s, at, lanes, TO_WORLD);
    affine sizes = {{vec_abs(m.rows.x), vec_abs(m.rows.y), vec_abs(m.rows.z)}, vec_abs(m.shift)};
    real error = 16.0f * ROUNDING * vec_largest(move_point(sizes, extent));
    triangle own = found->corners;
    found->error = lanes ? error : found->error;
    found->position = vec_pick(lanes, move_point(m, found->position), found->position);
    found->corners.a = vec_pick(lanes, move_point(m, own.a), own.a);
    found->corners.b = vec_pick(lanes, move_point(m, own.b), own.b);
    found->corners.c = vec_pick(lanes, move_point(m, own.c), own.c);
}

/* `fallback` is the front of a primitive too thin to have one. */
INLINE location locate(const scene *s, const place *at, primitive_rows own, vec fallback) {
    vec front = vec_unit_or(front_direction(s, at, own), fallback);
    spot own_spot = locate_primitive(at, own, front);
    location found = {own_spot.position, front, own_spot.error, triangle_of(own)};
    if (HAS(INSTANCES) && some(on_instance(at)))
        leave_instances(s, at, own_spot.extent, &found);
    return found;
}
