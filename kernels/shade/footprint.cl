/* How much of a surface's texture coordinates one sample stands for. */
#include "geometry/locate.cl"
#include "geometry/texture.cl"

/* The footprint is a disc across the ray, cast along the ray onto the surface (Igehy, 1999). This
 * makes a gradient, in any plane through the point, into one over that disc. */
INLINE vec across_ray(vec gradient, vec front, vec direction) {
    return vec_add_scaled(gradient, front,
                          -vec_dot(gradient, direction) / vec_dot(front, direction));
}

INLINE vec spread_of(vec u, vec v, real width) {
    return vec_scale(vec_of(vec_dot(u, u), vec_dot(u, v), vec_dot(v, v)), square(width));
}

INLINE vec solid_spread(const scene *s, const place *at, primitive_rows own, vec front,
                        vec direction, real width) {
#define RADIUS_IF(name, kind, numbers, at) on_kind(at, kind) ? own.rows[(numbers) / 3].x:
    real radius = FOR_EACH_SOLID(RADIUS_IF, at)(real)(1.0f);
    vec n = solid_own_normal(s, at);
    real ring2 = at_least(n.x * n.x + n.z * n.z, 1e-12f), scale = M_1_PI_F / radius;
    vec u = vec_scale(vec_of(n.z, 0.0f, -n.x), 0.5f * scale / ring2);
    vec v = vec_of(0.0f, scale * rsqrt(ring2), 0.0f);
    truth is_moved = has(at->flags, PART_TURNED | PART_INSTANCED);
    if (some(is_moved)) {
        frame rows = placement_of(s, at, is_moved, TO_LOCAL).rows;
        u = vec_pick(is_moved, from_frame(rows, u), u);
        v = vec_pick(is_moved, from_frame(rows, v), v);
    }
    return spread_of(across_ray(u, front, direction), across_ray(v, front, direction), width);
}

/* From here on, the maps are filtered over `width`. */
INLINE void set_footprint(const scene *s, const place *at, const corners *c, primitive_rows own,
                          const location *found, vec direction, real width, material_ref *f) {
    vec ab = vec_sub(found->corners.b, found->corners.a),
        ac = vec_sub(found->corners.c, found->corners.a);
    /* The gradients over the disc of the last two corners' weights, times `volume`. */
    vec toward_b = vec_cross(direction, ac), toward_c = vec_cross(ab, direction);
    real volume = vec_dot(ab, toward_b), inverse = 1.0f / volume;
#pragma unroll
    for (int set = 0; set < 2; set++) {
        f->spreads[set] = vec_all(0.0f);
        truth lanes = (f->map_mask != 0) & (c->uvs[set] != NONE);
        if (!some(lanes))
            continue;
        duo p = f->uv.edges[set][0], q = f->uv.edges[set][1];
        vec u = vec_scale(vec_blend(toward_b, p.x, toward_c, q.x), inverse);
        vec v = vec_scale(vec_blend(toward_b, p.y, toward_c, q.y), inverse);
        f->spreads[set] = vec_or_zero(lanes, spread_of(u, v, width));
    }
    if (some(on_solid(at))) {
        vec spread = solid_spread(s, at, own, found->front, direction, width);
#pragma unroll
        for (int set = 0; set < 2; set++)
            f->spreads[set] = vec_pick(on_solid(at), spread, f->spreads[set]);
    }
#pragma unroll
    for (int set = 0; set < 2; set++) {
        vec spread = f->spreads[set];
        f->areas[set] = at_least(spread.x * spread.z - square(spread.y),
                                 square((spread.x + spread.z) * (1.0f / MOST_STRETCH)));
    }
    f->is_filtered = true;
}

/* How much of their footprints lace covers. Mipmaps have been cut off texel by texel already. */
SHARED real filtered_coverage(const scene *s, truth lanes, const place *at, const corners *c,
                              const material_ref *f) {
    real alpha = MATERIAL_REAL(s, f, alpha), cutoff = MATERIAL_REAL(s, f, alpha_cutoff);
    if (some(c->colors != NONE)) {
        tuple color;
        interpolate_colors(s, c, &color);
        alpha *= color.w;
    }
    truth blends = has(at->flags, PART_BLENDS);
    real coverage = blends ? alpha : or_zero(alpha >= cutoff, 1.0f);
#pragma unroll 1
    for (uint i = 0; i < 2; i++) {
        uint map = i ? MAP_ALPHA : MAP_COLOR;
        truth counts = lanes & has_map(f, map) & !has(f->flags, i * MATERIAL_ALIGNS_ALPHA);
        if (!some(counts))
            continue;
        probe_line line = aim_at_map(s, f, map, true);
        line.level = index_if(counts, line.level); /* the others may have no mipmaps */
        real sum = 0.0f;
#pragma unroll 1
        for (uint tap = 0; some(tap < line.taps); tap++) {
            texels t;
            square_of_four four = tap_map(s, f, map, tap_point(&line, tap), line.level, &t);
            real first = texel_cover(s, f, map, line.level, &four, &t, 0), cover = first;
#pragma unroll
            for (int k = 1; k < 4; k++)
                cover += (texel_cover(s, f, map, line.level, &four, &t, k) - first) * t.weight[k];
            cover = (blends | (line.level > 0)) ? cover : or_zero(alpha * cover >= cutoff, 1.0f);
            sum += or_zero(tap < line.taps, cover);
        }
        coverage = counts ? coverage * sum / to_real(line.taps) : coverage;
    }
    return saturate(coverage);
}
