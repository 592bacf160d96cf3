/* The clearcoat and the sheen, which lie over a material's other lobes, and the diffuse lobe on its
 * far side. Directions are in the frame of the bent normal. */
#include "shade/albedo.cl"
#include "shade/pbr.cl"

#define HAS_LAYERS (HAS(CLEARCOAT) | HAS(SHEEN) | HAS(TRANSLUCENCY))

/* Each counts only where its chance of being sampled is above 0. */
typedef struct layers {
    vec clearcoat_normal;
    real clearcoat, clearcoat_alpha, clearcoat_chance;
    vec sheen;
    real sheen_sharpness, sheen_chance;
    vec translucent;
    real translucent_chance;
} layers;

INLINE void set_no_layers(layers *l) {
    if (HAS_LAYERS)
        l->clearcoat_chance = l->sheen_chance = l->translucent_chance = 0.0f;
}

INLINE truth has_clearcoat(const layers *l) {
    return HAS(CLEARCOAT) ? l->clearcoat_chance > 0.0f : all_if(false);
}

INLINE truth has_rough_clearcoat(const layers *l) {
    return has_clearcoat(l) & (l->clearcoat_alpha >= SMOOTH_ALPHA);
}

INLINE truth has_sheen(const layers *l) {
    return HAS(SHEEN) ? l->sheen_chance > 0.0f : all_if(false);
}

INLINE truth is_translucent(const layers *l) {
    return HAS(TRANSLUCENCY) ? l->translucent_chance > 0.0f : all_if(false);
}

INLINE truth has_rough_layer(const layers *l) {
    return has_rough_clearcoat(l) | has_sheen(l) | is_translucent(l);
}

INLINE real layers_chance(const layers *l) {
    return HAS_LAYERS ? l->clearcoat_chance + l->sheen_chance + l->translucent_chance
                      : (real)(0.0f);
}

INLINE vec above_horizon(vec direction) {
    return vec_of(direction.x, direction.y, at_most(at_least(direction.z, 1e-5f), 1.0f));
}

INLINE real clearcoat_fresnel(real schlick_term) {
    return CLEARCOAT_F0 + (1.0f - CLEARCOAT_F0) * schlick_term;
}

/* Sets the clearcoat, given its normal, and the sheen, with their albedos for chances. Gives the
 * share of light that gets under them. */
INLINE real prepare_layers(const __global float2 *tables, const pbr *p, vec to_viewer, layers *l) {
    real left = 1.0f;
    if (HAS(CLEARCOAT) && some(p->clearcoat > 0.0f)) {
        l->clearcoat_alpha = square(p->clearcoat_roughness);
        real cosine = saturate(vec_dot(to_viewer, l->clearcoat_normal));
        duo albedo =
            facet_albedo(tables, (p->clearcoat > 0.0f) & (l->clearcoat_alpha >= SMOOTH_ALPHA),
                         cosine, p->clearcoat_roughness);
        l->clearcoat = p->clearcoat * (1.0f + CLEARCOAT_F0 * (1.0f / albedo.x - 1.0f));
        l->clearcoat_chance = or_zero(
            p->clearcoat > 0.0f, l->clearcoat * (CLEARCOAT_F0 * (albedo.x - albedo.y) + albedo.y));
        left = saturate(1.0f - l->clearcoat_chance);
    }
    if (HAS(SHEEN) && some(vec_largest(p->sheen) > 0.0f)) {
        real row = (p->sheen_roughness - LEAST_SHEEN_ROUGHNESS) / (1.0f - LEAST_SHEEN_ROUGHNESS);
        real albedo = table_albedo(tables, SHEEN_TABLE, to_viewer.z, sqrt(saturate(row))).x;
        l->sheen = vec_scale(p->sheen, left / at_least(albedo, 1.0f));
        l->sheen_sharpness = sheen_sharpness(p->sheen_roughness);
        l->sheen_chance = or_zero(vec_largest(p->sheen) > 0.0f, vec_largest(l->sheen) * albedo);
        left = saturate(left - l->sheen_chance);
    }
    return left;
}

/* A response is the BSDF times the cosine in xyz, and the sampling density in w. */
INLINE void add_response(truth lanes, vec value, real density, tuple *response) {
    response->xyz = vec_add(response->xyz, vec_or_zero(lanes, value));
    response->w += or_zero(lanes, density);
}

SHARED void add_layers_response(const layers *l, const vec *to_viewer, const vec *to_light,
                                truth is_beyond, tuple *response) {
    if (some(has_rough_clearcoat(l))) {
        frame own = frame_about(l->clearcoat_normal);
        vec viewer = above_horizon(into_frame(own, *to_viewer)), light = into_frame(own, *to_light);
        vec facet = vec_unit(vec_add(viewer, light));
        duo alpha = duo_of(l->clearcoat_alpha, l->clearcoat_alpha);
        real density = 0.25f * visible_density(viewer, facet, alpha);
        real value = l->clearcoat * clearcoat_fresnel(schlick_weight(vec_dot(viewer, facet))) *
                     unshadowed(viewer, light, alpha) * density;
        add_response(has_rough_clearcoat(l) & (light.z > 0.0f) & !is_beyond, vec_all(value),
                     l->clearcoat_chance * density, response);
    }
    if (some(has_sheen(l)))
        add_response(has_sheen(l) & (to_light->z > 0.0f),
                     vec_scale(l->sheen, sheen_lobe(*to_viewer, *to_light, l->sheen_sharpness)),
                     l->sheen_chance * (0.5f * M_1_PI_F), response);
    if (some(is_translucent(l))) {
        real cosine = -to_light->z * M_1_PI_F;
        add_response(is_translucent(l) & is_beyond, vec_scale(l->translucent, cosine),
                     l->translucent_chance * cosine, response);
    }
}

/* A direction from the layers, where `choice` is uniform within their chance. */
typedef struct layer_sample {
    vec direction;
    truth by_clearcoat, strays;
    real weight; /* for a smooth clearcoat */
} layer_sample;

INLINE layer_sample sample_layers(const layers *l, vec to_viewer, real choice, duo u) {
    truth by_sheen = has_sheen(l) & (choice < l->clearcoat_chance + l->sheen_chance);
    layer_sample drawn = {sphere_point(by_sheen ? 1.0f - u.x : -sqrt(1.0f - u.x), u.y),
                          has_clearcoat(l) & (choice < l->clearcoat_chance), all_if(false),
                          (real)(0.0f)};
    if (some(drawn.by_clearcoat)) {
        frame own = frame_about(l->clearcoat_normal);
        vec viewer = above_horizon(into_frame(own, to_viewer));
        vec facet =
            vec_pick(has_rough_clearcoat(l),
                     sample_facet(viewer, duo_of(l->clearcoat_alpha, l->clearcoat_alpha), u),
                     vec_of(0.0f, 0.0f, 1.0f));
        vec mirrored = mirror(viewer, facet);
        drawn.direction = vec_pick(drawn.by_clearcoat, from_frame(own, mirrored), drawn.direction);
        drawn.strays = drawn.by_clearcoat & (mirrored.z <= 0.0f);
        drawn.weight =
            l->clearcoat * clearcoat_fresnel(schlick_weight(viewer.z)) / l->clearcoat_chance;
    }
    return drawn;
}
