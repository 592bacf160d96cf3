/* From a hit to the point that is shaded, and from there to the next ray's origin. */
#include "base/sample.cl"
#include "shade/footprint.cl"
#include "traverse/traverse.cl"

typedef struct surface {
    truth live, is_back;
    vec position;
    vec geometric, normal; /* of unit length, on the side that the ray came from */
    vec lift;              /* from the flat triangle up to the curve that its normals imply */
    vec tint, color;       /* of the colour map and the vertices; that times the material's */
    real alpha;            /* 1 unless the material blends */
    real error;            /* bounds how far rounding puts `position` off the surface */
    material_ref material;
    whole part_flags; /* only in a scene with veils */
    truth is_shared;  /* the front of a solid, where another ends; only in a scene with glass */
    /* reach_surface sets these, in a scene with glass. */
    real eta;
    whole media_beyond;
    truth is_nested; /* a solid that borders on another */
    /* Each of these is set only in a scene with a layer that needs it. */
    real facing; /* |N.V| */
    vec clearcoat_normal;
    vec grain; /* the direction in which highlights stretch */
    real anisotropy;
} surface;

/* Hanika, "Hacking the Shadow Terminator", 2021. */
INLINE vec lift_toward(vec corner, vec normal, const surface *at) {
    real height = vec_dot(vec_sub(corner, at->position), normal);
    return vec_scale(normal, or_zero(height * vec_dot(normal, at->geometric) > 0.0f, height));
}

INLINE void smooth_normals(const scene *s, const place *where, const corners *c, triangle t,
                           surface *at) {
    truth lanes = c->normals != NONE, is_turned = lanes & has(where->flags, PART_TURNED);
    vec normals[3] = {attribute(s, c->normals, c->a, 3).xyz, attribute(s, c->normals, c->b, 3).xyz,
                      attribute(s, c->normals, c->c, 3).xyz};
    if (some(is_turned)) {
        frame rows = placement_of(s, where, is_turned, TO_LOCAL).rows;
#pragma unroll
        for (int k = 0; k < 3; k++)
            normals[k] = vec_pick(
                is_turned, vec_unit_or(from_frame(rows, normals[k]), vec_all(0.0f)), normals[k]);
    }
    vec blend = interpolate(c, normals[0], normals[1], normals[2]);
    real side = minus_if(vec_dot(blend, at->geometric) < 0.0f);
    at->normal = vec_unit_or(vec_or_zero(lanes, vec_scale(blend, side)), at->geometric);
    at->lift = vec_or_zero(lanes, interpolate(c, lift_toward(t.a, normals[0], at),
                                              lift_toward(t.b, normals[1], at),
                                              lift_toward(t.c, normals[2], at)));
}

/* The directions in which u and v grow over a triangle, at any length, as x and y. */
INLINE frame derived_tangents(const scene *s, const corners *c, const material_ref *f, triangle t) {
    truth is_second = has_map(f, MAP_NORMAL) &
                      (READ_WHOLE(map_records(s), map_index(f, MAP_NORMAL), uv_set) != 0);
    whole uvs = is_second ? c->uvs[1] : c->uvs[0];
    vec first = attribute(s, uvs, c->a, 2).xyz;
    vec p = vec_sub(attribute(s, uvs, c->b, 2).xyz, first);
    vec q = vec_sub(attribute(s, uvs, c->c, 2).xyz, first);
    real area = DIFFERENCE_OF_PRODUCTS(p.x, q.y, p.y, q.x);
    real turn = or_zero((uvs != NONE) & (area != 0.0f), minus_if(area < 0.0f));
    vec ab = vec_scale(vec_sub(t.b, t.a), turn), ac = vec_scale(vec_sub(t.c, t.a), turn);
    frame along = {vec_blend(ab, q.y, ac, -p.y), vec_blend(ac, p.x, ab, -q.x)};
    return along;
}

INLINE corners tangent_corners(const place *where, corners c) {
    truth lanes = has(where->flags, PART_CORNER_TANGENTS);
    whole first = 3 * where->primitive, swap = index_if(has(where->flags, PART_MIRRORED), 1);
    c.a = lanes ? first : c.a, c.b = lanes ? first + 1 + swap : c.b;
    c.c = lanes ? first + 2 - swap : c.c;
    return c;
}

/* The frame of the maps in `lanes`, about the front's normal `n`. */
INLINE frame tangent_frame(const scene *s, const place *where, const corners *c,
                           const material_ref *f, truth lanes, triangle t, vec n) {
    truth is_solid = on_solid(where), is_given = is_solid | (c->tangents != NONE);
    frame along = {vec_all(0.0f), vec_all(0.0f), n};
    real handedness = 1.0f;
    if (some(lanes & !is_given)) {
        frame derived = derived_tangents(s, c, f, t);
        along.x = derived.x;
        handedness = minus_if(vec_dot(vec_cross(n, derived.x), derived.y) < 0.0f);
    }
    if (some(lanes & is_given)) {
        corners own = tangent_corners(where, *c);
        vec tangent = interpolate_array(s, &own, c->tangents, 4);
        if (some(is_solid)) {
            vec normal = solid_own_normal(s, where);
            tangent = vec_pick(is_solid, vec_of(normal.z, 0.0f, -normal.x), tangent);
        }
        truth is_turned = has(where->flags, PART_TURNED);
        truth is_left = (c->tangents != NONE) & (attribute(s, c->tangents, own.a, 4).w < 0.0f);
        if (some(is_turned)) {
            frame m = placement_of(s, where, is_turned, TO_WORLD).rows;
            tangent = vec_pick(is_turned, into_frame(m, tangent), tangent);
            is_left ^= is_turned & (vec_dot(m.x, vec_cross(m.y, m.z)) < 0.0f);
        }
        along.x = vec_pick(is_given, tangent, along.x);
        handedness = is_given ? minus_if(is_left) : handedness;
    }
    along.x = vec_unit_or(vec_add_scaled(along.x, n, -vec_dot(n, along.x)), vec_all(0.0f));
    along.y = vec_scale(vec_cross(n, along.x), handedness);
    return along;
}

/* The normal on the ray's side after a map, in a frame about the front's. */
INLINE vec mapped_normal(const scene *s, const surface *at, uint map, real strength, frame along) {
    real side = minus_if(at->is_back);
    vec texel = map_values(s, &at->material, map);
    texel = vec_of((2.0f * texel.x - 1.0f) * strength, (2.0f * texel.y - 1.0f) * strength,
                   2.0f * texel.z - 1.0f);
    vec mapped = vec_unit_or(from_frame(along, texel), along.z);
    return vec_scale(vec_pick(has_map(&at->material, map), mapped, along.z), side);
}

INLINE void set_grain(const scene *s, truth lanes, frame along, surface *at) {
    const material_ref *f = &at->material;
    vec texel = vec_of(1.0f, 0.5f, 1.0f);
    if (HAS(MAPS) && some(has_map(f, MAP_ANISOTROPY)))
        texel = vec_pick(has_map(f, MAP_ANISOTROPY), map_values(s, f, MAP_ANISOTROPY), texel);
    real x = 2.0f * texel.x - 1.0f, y = 2.0f * texel.y - 1.0f;
    real turns = MATERIAL_REAL(s, f, anisotropy_rotation) * (0.5f * M_1_PI_F) + 0.5f;
    duo turn = circle_point(turns - floor(turns));
    at->grain =
        vec_unit_or(vec_blend(along.x, turn.x * x - turn.y * y, along.y, turn.y * x + turn.x * y),
                    vec_all(0.0f));
    at->anisotropy = or_zero(lanes & (vec_dot(at->grain, at->grain) > 0.0f),
                             MATERIAL_REAL(s, f, anisotropy) * texel.z);
}

/* Everything that needs the tangent frame. */
INLINE void apply_tangents(const scene *s, const place *where, const corners *c, triangle t,
                           surface *at) {
    const material_ref *f = &at->material;
    truth is_brushed = has(f->flags, HAS(ANISOTROPY) ? MATERIAL_ANISOTROPIC : 0);
    truth has_bumpy_coat = all_if(HAS(CLEARCOAT)) & has_map(f, MAP_CLEARCOAT_NORMAL);
    truth lanes = has_map(f, MAP_NORMAL) | has_bumpy_coat | is_brushed;
    if (HAS(CLEARCOAT))
        at->clearcoat_normal = at->normal;
    if (HAS(ANISOTROPY))
        at->anisotropy = 0.0f;
    if (!some(lanes))
        return;
    frame along =
        tangent_frame(s, where, c, f, lanes, t, vec_scale(at->normal, minus_if(at->is_back)));
    if (some(has_map(f, MAP_NORMAL)))
        at->normal = mapped_normal(s, at, MAP_NORMAL, MATERIAL_REAL(s, f, normal_scale), along);
    if (some(has_bumpy_coat))
        at->clearcoat_normal = mapped_normal(s, at, MAP_CLEARCOAT_NORMAL,
                                             MATERIAL_REAL(s, f, clearcoat_normal_scale), along);
    if (some(is_brushed))
        set_grain(s, is_brushed, along, at);
}

/* On a triangle far larger than the ray is long, the ray gives the better position. */
INLINE vec best_position(const group *g, uint row, const place *where, const location *found) {
    triangle t = found->corners;
    real length = IN_ROW(const real, g->t, row);
    real size = vec_largest(vec_add(vec_abs(vec_sub(t.b, t.a)), vec_abs(vec_sub(t.c, t.a))));
    vec reached = row_reached(g, row);
    reached = vec_add_scaled(reached, found->front,
                             vec_dot(found->front, vec_sub(found->position, reached)));
    return vec_pick((size > 64.0f * length) & !on_solid(where), reached, found->position);
}

/* The first part of surface_at, which color_surface completes. */
SHARED void uncolored_surface_at(const scene *s, const group *g, lane_set lanes, uint row,
                                 bool for_path, const real *footprint, surface *at) {
    place where = row_place(s, g, lanes, row);
    real side = minus_if(where.is_back);
    primitive_rows own = row_primitives(s, g, row, &where);
    location found = locate(s, &where, own, vec_scale(row_vec(g->direction, row), -side));
    at->live = where.live, at->is_back = where.is_back;
    at->position = best_position(g, row, &where, &found);
    at->error = found.error;
    if (HAS(VEILS))
        at->part_flags = where.flags;
    if (HAS(GLASS))
        at->is_shared = where.live & has(IN_ROW(const whole, g->primitive, row), HIT_SHARED);
    settle_on_anchors(s, &where, row_reached(g, row), &at->position, &at->error);
    /* At a joint of a chain, the capsule that wins a tie may lie this far inside the next. */
    if (HAS_KIND(KIND_CAPSULE))
        at->error +=
            or_zero(on_kind(&where, KIND_CAPSULE), 1.5f * TIE * IN_ROW(const real, g->t, row));
    at->geometric = vec_scale(found.front, side), at->normal = vec_scale(found.front, side);
    at->lift = vec_all(0.0f);
    corners c = corners_at(s, &where);
    if (some(c.normals != NONE))
        smooth_normals(s, &where, &c, found.corners, at);
    material_ref *f = &at->material;
    material_at(s, &where, &c, for_path, f);
    at->alpha = 1.0f;
    truth is_lace = has(where.flags, LACE_PARTS), blends = has(where.flags, PART_BLENDS);
    blends = footprint ? blends & !is_lace : blends | is_lace;
    if (HAS(BLENDING) && some(blends))
        at->alpha = blends ? coverage_at(s, &where, &c, f) : at->alpha;
    if (FILTERS_MAPS && footprint && some(f->map_mask != 0))
        set_footprint(s, &where, &c, own, &found, row_vec(g->direction, row), *footprint, f);
    if (HAS(LACE) && footprint && some(is_lace))
        at->alpha = is_lace ? filtered_coverage(s, is_lace, &where, &c, f) : at->alpha;
    apply_tangents(s, &where, &c, found.corners, at);
    tuple painted = {vec_all(1.0f)};
    if (some(c.colors != NONE))
        interpolate_colors(s, &c, &painted);
    at->tint = vec_of(painted.xyz.x, painted.xyz.y, painted.xyz.z);
    if (HAS(SHEEN) | HAS(IRIDESCENCE))
        at->facing = saturate(fabs(vec_dot(at->normal, row_vec(g->direction, row))));
}

/* Last, since its taps need the registers that the corners held. */
INLINE void color_surface(const scene *s, surface *at) {
    at->tint = vec_mul(map_color(s, &at->material, MAP_COLOR), at->tint);
    at->color = vec_mul(at->tint, MATERIAL_VEC(s, &at->material, color));
}

/* The surfaces that the rays of `lanes` in one row hit. Unless `footprint` is NULL, maps are
 * filtered over that width. Alpha is only on lace, since the walk has already found other holes. */
INLINE void surface_at(const scene *s, const group *g, lane_set lanes, uint row, bool for_path,
                       const real *footprint, surface *at) {
    uncolored_surface_at(s, g, lanes, row, for_path, footprint, at);
    color_surface(s, at);
}

/* `normal`, bent in `lanes` until the mirror image of `to_viewer` clears the real surface. */
INLINE vec bend_about(truth lanes, vec geometric, vec normal, vec to_viewer) {
    vec mirrored = mirror(to_viewer, normal);
    real shortfall = 0.01f - vec_dot(mirrored, geometric);
    truth bends =
        lanes & (shortfall > 0.0f) & (vec_largest(vec_abs(vec_sub(normal, geometric))) > 0.0f);
    if (!some(bends))
        return normal;
    mirrored = vec_unit_or(vec_add_scaled(mirrored, geometric, shortfall), geometric);
    return vec_pick(bends, vec_unit_or(vec_add(to_viewer, mirrored), geometric), normal);
}

INLINE vec bend_normal(const surface *at, vec normal, vec to_viewer) {
    return bend_about(at->live, at->geometric, normal, to_viewer);
}

INLINE vec bent_normal(const surface *at, vec to_viewer) {
    return bend_normal(at, at->normal, to_viewer);
}

INLINE vec origin_before(const surface *at) {
    return vec_add_scaled(at->position, at->geometric, at->error);
}

INLINE vec origin_beyond(const surface *at) {
    return vec_add_scaled(at->position, at->geometric, -at->error);
}

/* For a ray that gathers light on the near side. Grazing ones start from the lifted surface. */
INLINE vec origin_toward(const surface *at, vec direction) {
    return vec_add_scaled(origin_before(at), at->lift,
                          saturate(1.0f - 10.0f * vec_dot(direction, at->geometric)));
}
