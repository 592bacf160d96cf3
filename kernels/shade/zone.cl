/* Sampling by what pilot paths have learned of each zone of the scene: see learned.h. */
#include "shade/beacon.cl"

typedef const __global uint *learned;

INLINE const __global learned_record *head_of(learned tables) {
    return (const __global learned_record *)tables;
}

/* Twice the axis that a normal is nearest to, and 1 more if it points down that. */
INLINE whole facing_of(vec normal) {
    vec size = vec_abs(normal);
    truth is_x = size.x >= at_least(size.y, size.z), is_y = size.y >= size.z;
    real along = is_x ? normal.x : is_y ? normal.y : normal.z;
    return index_if(!is_x, is_y ? (whole)(2) : (whole)(4)) + index_if(along < 0.0f, 1);
}

INLINE whole voxel_along(learned tables, int axis, real coordinate) {
    const __global learned_record *head = head_of(tables);
    real place = (coordinate - head->low[axis]) * head->scale[axis];
    return to_whole(at_most(at_least(place, 0.0f), (float)(head->size[axis] - 1)));
}

/* Any point has one, in idle lanes too. */
INLINE whole zone_at(learned tables, vec position, vec normal) {
    const __global uint *size = head_of(tables)->size;
    whole index = facing_of(normal) * size[2] + voxel_along(tables, 2, position.z);
    index = index * size[1] + voxel_along(tables, 1, position.y);
    index = index * size[0] + voxel_along(tables, 0, position.x);
    return word_at(tables + sizeof(learned_record) / 4, index / 2) >> index % 2 * 16 & 0xFFFF;
}

INLINE whole zone_offset(learned tables, whole zone) {
    return head_of(tables)->zones + zone * head_of(tables)->zone_words;
}

INLINE real zone_number(learned tables, whole zone, uint word) {
    return as_real(word_at(tables, zone_offset(tables, zone) + word));
}

/* Unlike frame_about, it turns little among normals of one facing. */
INLINE frame bin_frame(vec normal) {
    whole axis = facing_of(normal) / 2;
    vec across = vec_pick(
        axis == 0, vec_of(-normal.z, 0.0f, normal.x),
        vec_pick(axis == 1, vec_of(normal.y, -normal.x, 0.0f), vec_of(0.0f, normal.z, -normal.y)));
    across = vec_unit(across);
    frame f = {across,
               vec_of(normal.y * across.z - normal.z * across.y,
                      normal.z * across.x - normal.x * across.z,
                      normal.x * across.y - normal.y * across.x),
               normal};
    return f;
}

/* A direction for a diffuse bounce. Sets the bin that gave it, or BINS for a spot. */
INLINE vec guided_direction(learned tables, whole zone, const vec *from, vec normal,
                            sample_2d point, whole *bin) {
    whole offset = zone_offset(tables, zone), ticket = ticket_from(point.x);
    beacon_set spots = head_of(tables)->spots;
    choice aim = {(whole)(0)};
    if (spots.count) {
        aim = choose_indexed(tables, offset + ZONE_AIMS, 1 + spots.count, ticket, 0.5f);
        ticket = ticket_after(aim.leftover, point.y);
    }
    truth at_spot = aim.index > 0;
    vec direction = normal;
    *bin = BINS;
    if (some(at_spot)) {
        duo u = duo_of(aim.leftover, fraction(point.y));
        aim_at_beacon(tables, spots, index_if(at_spot, aim.index - 1), from, &u, &direction);
    }
    if (!some(!at_spot))
        return direction;
    choice sector =
        choose_indexed(tables, offset + ZONE_SECTORS, SECTORS, ticket_from(point.y), 0.5f);
    choice ring = choose_indexed(tables, offset + ZONE_RINGS(sector.index), RINGS, ticket, 0.5f);
    *bin = at_spot ? *bin : sector.index * RINGS + ring.index;
    duo u = duo_of(at_most((to_real(ring.index) + ring.leftover) * (1.0f / RINGS), 1.0f - ROUNDING),
                   (to_real(sector.index) + sector.leftover) * (1.0f / SECTORS));
    duo across = disc_point(u);
    return vec_pick(at_spot, direction,
                    from_frame(bin_frame(normal), vec_of(across.x, across.y, sqrt(1.0f - u.x))));
}

/* The density with which guided_direction gives a direction. */
INLINE real guided_density(learned tables, whole zone, const vec *from, vec normal, vec direction) {
    whole offset = zone_offset(tables, zone);
    vec own = into_frame(bin_frame(normal), direction);
    whole sector = cell_at(0.5f + 0.5f * turn_angle(own.y, own.x), SECTORS);
    whole ring = cell_at(1.0f - own.z * own.z, RINGS);
    real by_bins = BINS * M_1_PI_F * at_least(own.z, 0.0f) *
                   choice_chance(tables, offset + ZONE_SECTORS, sector) *
                   choice_chance(tables, offset + ZONE_RINGS(sector), ring);
    beacon_set spots = head_of(tables)->spots;
    if (!spots.count)
        return by_bins;
    real by_spots;
    beacons_density(tables, spots, offset + ZONE_AIMS + 2, from, &direction, &by_spots);
    return by_spots + by_bins * choice_chance(tables, offset + ZONE_AIMS, 0);
}
