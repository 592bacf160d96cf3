/* Glowing triangles and spheres as lights. A part is picked by its power, then a primitive. */
#include "light.cl"
#include "surface.cl"

INLINE const __global float *emitter_shape(const scene *s, const __global part_record *part,
                                           uint primitive) {
    return (const __global float *)choice_end(s->words + part->emitter) +
           (size_t)primitive * (is_sphere(part) ? 4 : 9);
}

INLINE triangle emitter_triangle(const __global float *corners) {
    triangle t = {load3(corners), load3(corners + 3), load3(corners + 6)};
    return t;
}

/* A sphere as seen from a point, in the space where it is round. */
typedef struct sphere_view {
    float3 to_center;
    float sine2; /* of the cone's half angle */
    float cap;   /* 1 - its cosine, or 0 from inside, where the sphere is not sampled */
} sphere_view;

INLINE sphere_view view_sphere(const scene *s, const __global part_record *part,
                               const __global float *sphere, float3 from) {
    if (is_instanced(part))
        from = transform_point(s->placements[part->placement].to_local, from);
    sphere_view seen = {load3(sphere) - from};
    seen.sine2 = square(sphere[3]) / dot3(seen.to_center, seen.to_center);
    seen.cap = seen.sine2 < 0.9999f ? seen.sine2 / (1.0f + sqrt(1.0f - seen.sine2)) : 0.0f;
    return seen;
}

/* Per solid angle, for the point at `offset` from `from` on a given primitive. */
INLINE float primitive_density(const scene *s, const __global part_record *part, uint primitive,
                               float3 from, float3 direction, float distance) {
    const __global float *shape = emitter_shape(s, part, primitive);
    float chance = part->emitter_chance * choice_chance(s->words + part->emitter, primitive);
    if (!is_sphere(part)) {
        float3 normal = area_normal(place_triangle(s, part, emitter_triangle(shape)));
        return chance * 2.0f * square(distance) / greater(fabs(dot3(normal, direction)), 1e-30f);
    }
    float cap = view_sphere(s, part, shape, from).cap;
    float density = cap > 0.0f ? chance / (2.0f * M_PI_F * cap) : 0.0f;
    if (is_instanced(part)) {
        /* A linear map M changes solid angles by |det M| / |M direction|^3. */
        matrix m = s->placements[part->placement].to_local;
        float3 moved = transform_vector(m, direction);
        float scale = rsqrt(dot3(moved, moved));
        density *= fabs(dot3(load3(m[0]) * scale, cross3(load3(m[1]) * scale, load3(m[2]) * scale)));
    }
    return density;
}

/* The density with which sample_emitter, from the ray's origin, gives this hit. */
INLINE float emitter_density(const scene *s, const ray *r, const hit *h) {
    const __global part_record *part = part_of(s, h);
    if (part->emitter == NONE)
        return 0.0f;
    return primitive_density(s, part, h->primitive, r->origin, r->direction, h->t);
}

/* The unit normal where a uniform direction within the cone first meets the sphere. */
INLINE float3 sample_sphere(sphere_view seen, float2 u) {
    float drop = u.x * seen.cap, sine2 = drop * (2.0f - drop);
    float inverse_sine = rsqrt(seen.sine2);
    float cosine = saturate(sine2 * inverse_sine +
                            (1.0f - drop) * sqrt(saturate(1.0f - sine2 / seen.sine2)));
    float3 normal = (float3)(sqrt(1.0f - cosine * cosine) * circle_point(u.y), cosine);
    return from_frame(frame_about(-unit(seen.to_center)), normal);
}

/* Gives the radiance from a point just off an emitter, and sets its density per solid angle.
 * `ticket` picks the part, `bits` the point, and `spare` is one more uniform number. */
SHARED arrival sample_emitter(const scene *s, uint emitters, float3 from, uint ticket, uint2 bits,
                              float spare, float *density) {
    const __global uint *table = s->words + emitters;
    float unused = 0.0f;
    hit h = {.part = choice_end(table)[choose(table, ticket, &unused)]};
    const __global part_record *part = part_of(s, &h);
    h.primitive = choose(s->words + part->emitter, ticket_from(bits.x), &spare);
    float2 u = (float2)(spare, FRACTION(float, bits.y));
    const __global float *shape = emitter_shape(s, part, h.primitive);
    surface at;
    bool is_back = false;
    if (is_sphere(part)) {
        float3 own = sample_sphere(view_sphere(s, part, shape, from), u);
        h.u = own.x, h.v = own.y, h.w = own.z;
        at.geometric = is_instanced(part) ? world_normal(s, part, own) : own;
        locate_on_sphere(s, part, load3(shape), shape[3], own, &at);
    } else {
        triangle own = emitter_triangle(shape), t = place_triangle(s, part, own);
        float2 weights = triangle_point(u);
        h.u = weights.x, h.v = weights.y;
        at.geometric = unit_or(area_normal(t), (float3)(0.0f));
        locate_on_triangle(s, part, own, t, weights, &at);
        bool sees_clockwise = dot3(at.geometric, from - at.position) < 0.0f;
        at.geometric = sees_clockwise ? -at.geometric : at.geometric;
        is_back = sees_clockwise != (is_instanced(part) && (part->flags & PART_MIRRORED));
    }
    /* The shadow ray's own rounding grows with its length. */
    at.error += 8.0f * ROUNDING * largest(fabs(at.position - from));
    float3 offset = origin_before(&at) - from;
    arrival a = {.distance = sqrt(dot3(offset, offset))};
    a.direction = offset * (1.0f / a.distance);
    *density = primitive_density(s, part, h.primitive, from, a.direction, a.distance);

    const __global material_record *material = s->materials + 2 * part->material + 1;
    float4 coordinates = 0.0f;
    float alpha = 1.0f;
    if (HAS_TEXTURES && (material->map_mask || (part->flags & PART_CUT_OUT))) {
        corners corner = corners_at(s, &h);
        coordinates = coordinates_at(s, &h, corner);
        if (part->flags & PART_CUT_OUT) {
            alpha = tint_at(s, part, material, corner, coordinates).w;
            alpha = alpha < material->alpha_cutoff ? 0.0f : part->flags & PART_BLENDS ? alpha : 1.0f;
        }
    }
    a.strength = alpha * emission_of(s, material, is_back, coordinates);
    return a;
}

/* Whether light sampling could have given this hit. It never gives the inside of a sphere. */
INLINE bool is_sampled_emitter(const scene *s, const hit *h) {
    return !(is_sphere(part_of(s, h)) && (h->part & HIT_BACK));
}
