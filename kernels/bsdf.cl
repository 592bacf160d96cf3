/* How a surface scatters light under `path`. docs/shading.md defines the model. */
#include "microfacet.cl"
#include "surface.cl"

/* The lobes' weights for one view. The metal and the coat are both linear in Schlick's term, so
 * they make one reflecting lobe. */
typedef struct bsdf {
    float3 normal, diffuse;
    frame frame; /* about the bent normal */
    float3 view; /* in that frame */
    float3 head_on, grazing, thin, tint;
    float solid, alpha, eta;
    /* The chance of sampling each lobe. A material's glass is either thin or solid. */
    float diffuse_chance, reflect_chance, glass_chance;
} bsdf;

INLINE float2 table_albedo(const __global float2 *tables, uint table, float cosine,
                           float roughness) {
    float2 position = (float2)(sqrt(cosine), roughness) * (ALBEDO_SIDE - 1);
    int column = min((int)position.x, ALBEDO_SIDE - 2), row = min((int)position.y, ALBEDO_SIDE - 2);
    texel_span x = {column, column + 1, position.x - column}, y = {row, row + 1, position.y - row};
#define CELL(column, row) tables[table * ALBEDO_CELLS + (row)*ALBEDO_SIDE + (column)]
    return BILINEAR(x, y, CELL);
#undef CELL
}

INLINE float mean3(float3 v) {
    return (v.x + v.y + v.z) * (1.0f / 3.0f);
}

/* `view` and the normals are in the world. `eta` is 0 for a thin wall. */
INLINE void prepare_lobes(const __global float2 *tables, uint glass_table, pbr p, float3 view,
                          float3 bent, float eta, bool is_leaving, bsdf *b) {
    b->frame = frame_about(bent);
    b->view = into_frame(b->frame, view);
    b->view.z = lesser(greater(b->view.z, 1e-5f), 1.0f);
    float roughness = saturate(p.roughness);
    float clear = (1.0f - p.metallic) * p.transmission;
    float solid = eta > 0.0f ? clear : 0.0f;
    b->alpha = roughness * roughness;
    b->eta = eta;
    bool is_smooth = b->alpha < SMOOTH_ALPHA;
    float2 albedo = is_smooth ? (float2)(1.0f, schlick_weight(b->view.z))
                              : table_albedo(tables, 0, b->view.z, roughness);
    float lost = 1.0f / albedo.x - 1.0f;
    float3 coat_boost = 1.0f + p.f0 * lost;
    float under = saturate(1.0f - largest((p.f0 * albedo.x + (p.f90 - p.f0) * albedo.y) * coat_boost));
    float3 coat = (1.0f - p.metallic - solid) * coat_boost;
    float3 metal = p.metallic * (1.0f + p.color * lost);
    b->head_on = coat * p.f0 + metal * p.color;
    b->grazing = coat * p.f90 + metal;
    b->diffuse = (1.0f - p.metallic - clear) * under * p.color;
    b->thin = (clear - solid) * under / albedo.x * p.color;
    b->tint = p.color;
    b->solid = solid;
    if (solid > 0.0f && !is_smooth && fabs(eta - 1.0f) > 0.001f) {
        float2 glass = table_albedo(tables, glass_table, b->view.z, roughness);
        b->solid /= is_leaving ? glass.y : glass.x;
    }
    float diffuse = greater(mean3(b->diffuse), 0.0f);
    float reflect = mean3(b->head_on * (albedo.x - albedo.y) + b->grazing * albedo.y);
    float glass = solid + mean3(b->thin) * albedo.x;
    float scale = 1.0f / greater(diffuse + reflect + glass, 1e-30f);
    b->diffuse_chance = diffuse * scale;
    b->reflect_chance = reflect * scale;
    b->glass_chance = glass * scale;
}

INLINE void bsdf_at(const scene *s, const __global float2 *tables, const surface *at, float3 view,
                    bsdf *b) {
    const __global material_record *m = at->material;
    b->normal = at->normal;
    if (m->specular_weight + m->metallic + m->transmission_weight == 0.0f) {
        b->diffuse = surface_color(at);
        b->diffuse_chance = 1.0f;
        b->reflect_chance = b->glass_chance = 0.0f;
        return;
    }
    float eta = m->flags & MATERIAL_THIN ? 0.0f : at->is_back ? 1.0f / m->ior : m->ior;
    prepare_lobes(tables, m->albedo_table, pbr_at(s, at), view, bent_normal(at, view), eta,
                  at->is_back, b);
}

INLINE bool has_rough_lobes(const bsdf *b) {
    return b->reflect_chance + b->glass_chance > 0.0f && b->alpha >= SMOOTH_ALPHA;
}

/* Glass that hardly bends light sends it straight on, however rough it is. */
INLINE bool has_rough_glass(const bsdf *b) {
    return b->glass_chance > 0.0f && b->alpha >= SMOOTH_ALPHA && fabs(b->eta - 1.0f) > 0.001f;
}

/* Whether light from `direction` comes through the surface. */
INLINE bool comes_through(const bsdf *b, float3 direction) {
    return has_rough_glass(b) && dot3(direction, b->frame.z) < 0.0f;
}

/* The functions below give the BSDF times the cosine in xyz, and the sampling density in w. */

INLINE float4 rough_reflection(const bsdf *b, float3 light) {
    float3 facet = unit(b->view + light);
    float cosine = dot3(b->view, facet);
    float3 color = b->head_on + (b->grazing - b->head_on) * schlick_weight(cosine);
    float chance = b->reflect_chance;
    if (has_rough_glass(b) && b->eta > 0.0f) {
        float reflected = fresnel(cosine, b->eta);
        color += b->solid * reflected;
        chance += b->glass_chance * reflected;
    }
    return (float4)(color * unshadowed(b->view.z, light.z, b->alpha), chance) *
           (0.25f * visible_density(b->view, facet, b->alpha));
}

INLINE float4 rough_transmission(const bsdf *b, float3 light) {
    float escaping = unshadowed(b->view.z, light.z, b->alpha);
    if (b->eta == 0.0f) {
        float3 facet = unit(b->view + (float3)(light.xy, -light.z));
        return (float4)(b->thin * escaping, b->glass_chance) *
               (0.25f * visible_density(b->view, facet, b->alpha));
    }
    float3 facet = unit(b->view + b->eta * light);
    facet = facet.z < 0.0f ? -facet : facet;
    float before = dot3(b->view, facet), beyond = -dot3(light, facet);
    if (!(before > 0.0f && beyond > 0.0f))
        return 0.0f;
    float density = (1.0f - fresnel(before, b->eta)) * visible_density(b->view, facet, b->alpha) *
                    before * beyond / square(before / b->eta - beyond);
    return (float4)(b->solid * escaping * b->tint, b->glass_chance) * density;
}

SHARED float4 rough_response(const bsdf *b, float3 direction) {
    float3 light = into_frame(b->frame, direction);
    if (light.z > 0.0f)
        return rough_reflection(b, light);
    return light.z < 0.0f && has_rough_glass(b) ? rough_transmission(b, light) : (float4)(0.0f);
}

/* Perfectly smooth lobes are left out: only sampling finds them. */
INLINE float4 bsdf_response(const bsdf *b, float3 direction) {
    float4 response = (float4)(b->diffuse, b->diffuse_chance) *
                      (greater(dot3(b->normal, direction), 0.0f) * M_1_PI_F);
    return has_rough_lobes(b) ? response + rough_response(b, direction) : response;
}

typedef struct bounce {
    float3 direction, weight;
    float density; /* 0 for a smooth lobe */
    bool goes_through;
} bounce;

/* Samples the reflecting lobe or the glass, with `choice` uniform within that lobe's chance. The
 * weight is that of a smooth lobe, or 0 where a facet sends light to the wrong side. */
SHARED bounce sample_facets(const bsdf *b, float choice, float2 u) {
    bool is_glass = choice >= b->reflect_chance && b->glass_chance > 0.0f;
    bool is_rough = is_glass ? has_rough_glass(b) : has_rough_lobes(b);
    float3 facet = is_rough ? sample_facet(b->view, b->alpha, u) : (float3)(0.0f, 0.0f, 1.0f);
    float cosine = dot3(b->view, facet);
    bounce next = {mirror(b->view, facet), (float3)(0.0f), is_rough, false};
    if (!is_glass) {
        next.weight = (b->head_on + (b->grazing - b->head_on) * schlick_weight(cosine)) /
                      b->reflect_chance;
    } else if (b->eta == 0.0f) {
        next.direction.z = -next.direction.z;
        next.weight = b->thin / b->glass_chance;
        next.goes_through = true;
    } else {
        next.weight = b->solid / b->glass_chance;
        if (choice - b->reflect_chance >= fresnel(cosine, b->eta) * b->glass_chance &&
            refracted_cosine2(cosine, b->eta) > 0.0f) {
            next.direction = refract(b->view, facet, b->eta);
            next.weight *= b->tint;
            next.goes_through = true;
        }
    }
    if ((next.direction.z < 0.0f) != next.goes_through)
        next.weight = 0.0f, next.density = 0.0f;
    next.direction = unit(from_frame(b->frame, next.direction));
    return next;
}

INLINE bounce sample_bsdf(const bsdf *b, float choice, float2 u) {
    float facet_chance = b->reflect_chance + b->glass_chance;
    bounce next;
    if (choice < facet_chance) {
        next = sample_facets(b, choice, u);
        if (next.density == 0.0f)
            return next;
    } else {
        next.direction = cosine_direction(b->normal, u);
    }
    float4 response = bsdf_response(b, next.direction);
    next.density = response.w;
    next.weight = response.w > 0.0f ? response.xyz / response.w : (float3)(0.0f);
    next.goes_through = comes_through(b, next.direction);
    return next;
}
