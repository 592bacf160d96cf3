/* From a hit to the point that is shaded, and from there to the next ray's origin. */
#include "texture.cl"

typedef struct surface {
    float3 position;
    float3 geometric, normal; /* of unit length, on the side that the ray came from */
    float3 lift;              /* from the flat triangle up to the curve that its normals imply */
    float4 tint;              /* see tint_at; alpha is 1 unless the material blends */
    float4 coordinates;       /* only where the material has maps */
    float error;              /* bounds how far rounding puts `position` off the surface */
    bool is_back;
    const __global material_record *material;
} surface;

INLINE triangle place_triangle(const scene *s, const __global part_record *part, triangle t) {
    if (is_instanced(part)) {
        matrix m = s->placements[part->placement].to_world;
        t.a = transform_point(m, t.a), t.b = transform_point(m, t.b);
        t.c = transform_point(m, t.c);
    }
    return t;
}

/* On the counter-clockwise side, and twice as long as the area. */
INLINE float3 area_normal(triangle t) {
    float3 p = t.b - t.a, q = t.c - t.a;
    return DIFFERENCE_OF_PRODUCTS(p.yzx, q.zxy, p.zxy, q.yzx);
}

/* The unit normal on the front of the hit primitive. */
INLINE float3 front_normal(const scene *s, const hit *h, float3 direction) {
    const __global part_record *part = part_of(s, h);
    float3 normal =
        is_sphere(part) ? (float3)(h->u, h->v, h->w) : area_normal(leaf_triangle(s, h->slot));
    if (is_instanced(part))
        normal = transform_normal(s->placements[part->placement].to_local, normal);
    normal = unit_or(normal, (float3)(0.0f));
    return largest(fabs(normal)) > 0.0f ? normal : unit(h->part & HIT_BACK ? direction : -direction);
}

/* Rounding on the way into an instance's space and back, in world units. */
INLINE float instance_error(const __global placement_record *placement, float3 local_size) {
    matrix m = placement->to_world;
    float3 size = (float3)(dot3(fabs(load3(m[0])), local_size) + fabs(m[0][3]),
                           dot3(fabs(load3(m[1])), local_size) + fabs(m[1][3]),
                           dot3(fabs(load3(m[2])), local_size) + fabs(m[2][3]));
    return 12.0f * ROUNDING * largest(size);
}

INLINE void locate_on_sphere(const scene *s, const __global part_record *part, float3 center,
                             float radius, float3 own_normal, surface *at) {
    at->position = center + radius * own_normal;
    at->error = ROUNDING * (4.0f * dot3(fabs(center), fabs(own_normal)) + 12.0f * radius);
    if (is_instanced(part)) {
        const __global placement_record *placement = s->placements + part->placement;
        at->position = transform_point(placement->to_world, at->position);
        at->error = instance_error(placement, fabs(center) + 2.0f * radius);
    }
}

/* `own` is as in the leaves, and `t` in the world. */
INLINE void locate_on_triangle(const scene *s, const __global part_record *part, triangle own,
                               triangle t, float2 weights, surface *at) {
    float3 p = t.b - t.a, q = t.c - t.a;
    /* A little inward, so that a point on an edge is not inside the wall that meets it there. */
    weights = weights * (1.0f - 24.0f * ROUNDING) + 8.0f * ROUNDING;
    at->position = t.a + (weights.x * p + weights.y * q);
    at->error = ROUNDING * dot3(fabs(at->geometric),
                                4.0f * fabs(at->position) + 8.0f * (fabs(p) + fabs(q)));
    /* Never 0, or a ray from the plane y = 0 would start on it. */
    at->error += 0x1p-40f * largest(fabs(p) + fabs(q));
    if (is_instanced(part))
        at->error += instance_error(s->placements + part->placement,
                                    greater3(greater3(fabs(own.a), fabs(own.b)), fabs(own.c)));
}

INLINE float3 world_normal(const scene *s, const __global part_record *part, float3 own) {
    if (!(part->flags & PART_TURNED))
        return own;
    return unit_or(transform_normal(s->placements[part->placement].to_local, own), (float3)(0.0f));
}

/* Hanika, "Hacking the Shadow Terminator", 2021. */
INLINE float3 lift_to_corner(float3 to_corner, float3 normal) {
    return greater(dot3(to_corner, normal), 0.0f) * normal;
}

INLINE void smooth_normal(const scene *s, const __global part_record *part, triangle t,
                          corners corner, surface *at) {
    const __global float *normals = floats_at(s, s->shapes[part->shape].normals);
    float3 a = world_normal(s, part, load3(normals + 3 * corner.vertices.x));
    float3 b = world_normal(s, part, load3(normals + 3 * corner.vertices.y));
    float3 c = world_normal(s, part, load3(normals + 3 * corner.vertices.z));
    float3 weights = corner.weights;
    float3 blend = a * weights.x + b * weights.y + c * weights.z;
    float side = dot3(blend, at->geometric) < 0.0f ? -1.0f : 1.0f;
    at->normal = unit_or(side * blend, at->geometric);
    at->lift = weights.x * lift_to_corner(t.a - at->position, side * a) +
               weights.y * lift_to_corner(t.b - at->position, side * b) +
               weights.z * lift_to_corner(t.c - at->position, side * c);
}

/* Sets the directions in which u and v grow, at any length. `normal` is on the front. */
INLINE void tangents_at(const scene *s, const hit *h, triangle t, corners corner, uint uv_set,
                        float3 normal, float3 *along_u, float3 *along_v) {
    const __global part_record *part = part_of(s, h);
    const __global shape_record *shape = s->shapes + part->shape;
    float handedness = part->flags & PART_MIRRORED ? -1.0f : 1.0f;
    *along_u = *along_v = 0.0f;
    if (is_sphere(part)) {
        float3 own = sphere_own_normal(s, h);
        *along_u = (float3)(own.z, 0.0f, -own.x);
    } else if (shape->tangents != NONE) {
#define TANGENT(vertex) vload4(vertex, floats_at(s, shape->tangents))
        *along_u = INTERPOLATE(corner, TANGENT).xyz;
        handedness *= TANGENT(corner.vertices.x).w;
#undef TANGENT
    } else {
        if (shape->uvs[uv_set] != NONE) {
            const __global float *uvs = floats_at(s, shape->uvs[uv_set]);
            float2 first = vload2(corner.vertices.x, uvs);
            float2 p = vload2(corner.vertices.y, uvs) - first;
            float2 q = vload2(corner.vertices.z, uvs) - first;
            float turn = sign(DIFFERENCE_OF_PRODUCTS(p.x, q.y, p.y, q.x));
            *along_u = ((t.b - t.a) * q.y - (t.c - t.a) * p.y) * turn;
            *along_v = ((t.c - t.a) * p.x - (t.b - t.a) * q.x) * turn;
        }
        return;
    }
    if (part->flags & PART_TURNED)
        *along_u = transform_vector(s->placements[part->placement].to_world, *along_u);
    *along_v = cross3(normal, *along_u) * handedness;
}

SHARED float3 mapped_normal(const scene *s, const hit *h, triangle t, corners corner,
                            const surface *at) {
    float side = at->is_back ? -1.0f : 1.0f;
    float3 n = side * at->normal, along_u, along_v;
    tangents_at(s, h, t, corner, map_of(s, at->material, MAP_NORMAL)->uv_set, n, &along_u, &along_v);
    frame f = {unit_or(along_u - n * dot3(n, along_u), (float3)(0.0f)), (float3)(0.0f), n};
    f.y = cross3(n, f.x);
    if (dot3(f.y, along_v) < 0.0f)
        f.y = -f.y;
    float3 texel = 2.0f * sample_map(s, at->material, MAP_NORMAL, at->coordinates).xyz - 1.0f;
    texel.xy *= at->material->normal_scale;
    return side * unit_or(from_frame(f, texel), n);
}

/* `for_path` picks the material as `path` renders it. */
INLINE void surface_at(const scene *s, const ray *r, const hit *h, bool for_path, surface *at) {
    const __global part_record *part = part_of(s, h);
    at->material = s->materials + 2 * part->material + for_path;
    at->is_back = h->part & HIT_BACK;
    float3 front = front_normal(s, h, r->direction);
    at->normal = at->geometric = at->is_back ? -front : front;
    at->lift = 0.0f;
    corners corner = corners_at(s, h);
    triangle t = {0};
    if (is_sphere(part)) {
        float3 own = is_instanced(part) ? unit_or((float3)(h->u, h->v, h->w), front) : front;
        locate_on_sphere(s, part, leaf_vector(s, h->slot, 0), leaf_radius(s, h->slot), own, at);
    } else {
        triangle own = leaf_triangle(s, h->slot);
        t = place_triangle(s, part, own);
        locate_on_triangle(s, part, own, t, (float2)(h->u, h->v), at);
        /* On a triangle far larger than the ray is long, the ray gives the better position. */
        if (largest(fabs(t.b - t.a) + fabs(t.c - t.a)) > 64.0f * h->t) {
            float3 reached = r->origin + h->t * r->direction;
            at->position = reached - front * dot3(front, reached - at->position);
        }
        if (s->shapes[part->shape].normals != NONE)
            smooth_normal(s, part, t, corner, at);
    }
    at->coordinates = 0.0f;
    if (HAS_TEXTURES && at->material->map_mask)
        at->coordinates = coordinates_at(s, h, corner);
    at->tint = tint_at(s, part, at->material, corner, at->coordinates);
    at->tint.w = HAS_TEXTURES && (part->flags & PART_BLENDS) ? saturate(at->tint.w) : 1.0f;
    if (has_map(at->material, MAP_NORMAL))
        at->normal = mapped_normal(s, h, t, corner, at);
}

INLINE float3 surface_color(const surface *at) {
    return load3(at->material->color) * at->tint.xyz;
}

INLINE float3 emission_of(const scene *s, const __global material_record *material, bool is_back,
                          float4 coordinates) {
    if (!(material->flags & MATERIAL_GLOWS) || (is_back && (material->flags & MATERIAL_ONE_SIDED)))
        return 0.0f;
    return load3(material->emission) * map_color(s, material, MAP_EMISSION, coordinates);
}

/* What is left of light that crossed `distance` of a solid to reach its back. */
INLINE float3 absorption_at(const surface *at, float distance) {
    if (!at->is_back || !(at->material->flags & MATERIAL_ABSORBS))
        return 1.0f;
    return native_exp(-distance * load3(at->material->absorption));
}

/* The shading normal, bent until the mirror image of `view` clears the real surface. */
INLINE float3 bent_normal(const surface *at, float3 view) {
    float3 mirrored = mirror(view, at->normal);
    float shortfall = 0.01f - dot3(mirrored, at->geometric);
    if (shortfall <= 0.0f || all(at->normal == at->geometric))
        return at->normal;
    mirrored = unit_or(mirrored + shortfall * at->geometric, at->geometric);
    return unit_or(view + mirrored, at->geometric);
}

INLINE float3 origin_before(const surface *at) {
    return at->position + at->error * at->geometric;
}

INLINE float3 origin_beyond(const surface *at) {
    return at->position - at->error * at->geometric;
}

/* For a ray that gathers light on the near side. Grazing ones start from the lifted surface. */
INLINE float3 origin_toward(const surface *at, float3 direction) {
    return origin_before(at) + at->lift * saturate(1.0f - 10.0f * dot3(direction, at->geometric));
}

/* A pbr material's values at a point. */
typedef struct pbr {
    float3 color, f0; /* f0 and f90: how the coat reflects head-on and at a grazing angle */
    float f90, metallic, roughness, transmission;
} pbr;

INLINE pbr pbr_at(const scene *s, const surface *at) {
    const __global material_record *m = at->material;
    float4 uv = at->coordinates;
    float3 f0 = square((m->ior - 1.0f) / (m->ior + 1.0f)) * load3(m->specular_color) *
                map_color(s, m, MAP_SPECULAR_COLOR, uv);
    float f90 = m->specular_weight * map_value(s, m, MAP_SPECULAR_WEIGHT, uv);
    pbr values = {surface_color(at),
                  LESSER(f0, (float3)(1.0f)) * f90,
                  f90,
                  m->metallic * map_value(s, m, MAP_METALLIC, uv),
                  m->roughness * map_value(s, m, MAP_ROUGHNESS, uv),
                  m->transmission_weight * map_value(s, m, MAP_TRANSMISSION_WEIGHT, uv)};
    return values;
}
