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

#define LACE_TAPS 8
/* Its footprint is this much wider, so that every tap of alpha is among the colour's texels. */
#define LACE_BLUR 2.5f

/* The mean over a spiral of points in the footprint. Each is cut out or not by itself, which
 * mipmaps could not do. */
INLINE real filtered_coverage(const scene *s, const place *at, const corners *c,
                              const material_ref *f) {
    material_ref tap = *f;
    tap.is_filtered = false;
    vec roots[2];
#pragma unroll
    for (int set = 0; set < 2; set++) {
        real u = sqrt(f->spreads[set].x), slope = or_zero(u > 0.0f, f->spreads[set].y / u);
        roots[set] = vec_of(u, slope, sqrt(at_least(f->spreads[set].z - square(slope), 0.0f)));
    }
    real sum = 0.0f;
    float x = 1.0f, y = 0.0f;
#pragma unroll 1
    for (int i = 0; i < LACE_TAPS; i++) {
        float radius = 0.35f * sqrt((i + 0.5f) * (1.0f / LACE_TAPS));
#pragma unroll
        for (int set = 0; set < 2; set++)
            tap.uv.sets[set] =
                duo_of(f->uv.sets[set].x + radius * x * roots[set].x,
                       f->uv.sets[set].y + radius * (x * roots[set].y + y * roots[set].z));
        sum += coverage_at(s, at, c, &tap);
        float turned = -0.73736888f * x - 0.67549029f * y; /* by the golden angle */
        y = 0.67549029f * x - 0.73736888f * y, x = turned;
    }
    return sum * (1.0f / LACE_TAPS);
}
