/* A material's values at a surface. docs/shading.md gives the look of pbr materials under phong. */
#include "shade/surface.cl"

INLINE truth glows(const material_ref *f, truth is_back) {
    return has(f->flags, MATERIAL_GLOWS) & !(is_back & has(f->flags, MATERIAL_ONE_SIDED));
}

INLINE vec emission_of(const scene *s, const material_ref *f, truth is_back) {
    vec light = vec_mul(MATERIAL_VEC(s, f, emission), map_color(s, f, MAP_EMISSION));
    return vec_or_zero(glows(f, is_back), light);
}

/* What is left of `light` that crossed `distance` of a solid to reach its back. */
INLINE vec absorb(const scene *s, const surface *at, real distance, vec light) {
    truth lanes = at->is_back & has(at->material.flags, MATERIAL_ABSORBS);
    if (!some(lanes))
        return light;
    vec depth = vec_scale(MATERIAL_VEC(s, &at->material, absorption), -distance);
    return vec_pick(lanes, vec_mul(light, vec_of(exp(depth.x), exp(depth.y), exp(depth.z))), light);
}

INLINE real ior_at(const scene *s, const surface *at) {
    return MATERIAL_REAL(s, &at->material, ior);
}

/* The index beyond the surface over the index before it. */
INLINE real eta_at(const scene *s, const surface *at) {
    real ior = ior_at(s, at);
    return at->is_back ? 1.0f / ior : ior;
}

typedef struct pbr {
    vec color, f0; /* f0 and f90: how the coat reflects head-on and at a grazing angle */
    real f90, metallic, roughness, transmission;
} pbr;

/* The metallic and the roughness map, which are mostly two channels of the same texels. */
INLINE duo facet_maps(const scene *s, const material_ref *f) {
    truth is_mapped = has_map(f, MAP_METALLIC) | has_map(f, MAP_ROUGHNESS);
    truth is_packed = has(f->flags, MATERIAL_PACKS_FACETS);
    if (!HAS(MAPS) || !some(is_mapped) || some(is_mapped ^ is_packed))
        return duo_of(map_value(s, f, MAP_METALLIC), map_value(s, f, MAP_ROUGHNESS));
    texels t;
    fetch_texels(s, f, MAP_ROUGHNESS, &t);
    return duo_of(is_packed ? filter_channel(&t, 2) : (real)(1.0f),
                  is_packed ? filter_channel(&t, 1) : (real)(1.0f));
}

INLINE pbr pbr_at(const scene *s, const surface *at) {
    const material_ref *f = &at->material;
    vec specular_color = MATERIAL_VEC(s, f, specular_color);
    real specular_weight = MATERIAL_REAL(s, f, specular_weight), ior = ior_at(s, at);
    real metallic = MATERIAL_REAL(s, f, metallic), roughness = MATERIAL_REAL(s, f, roughness);
    real transmission = MATERIAL_REAL(s, f, transmission_weight);
    real f90 = specular_weight * map_value(s, f, MAP_SPECULAR_WEIGHT);
    vec f0 = vec_scale(vec_mul(specular_color, map_color(s, f, MAP_SPECULAR_COLOR)),
                       square((ior - 1.0f) / (ior + 1.0f)));
    duo maps = facet_maps(s, f);
    pbr values = {at->color,
                  vec_scale(vec_at_most(f0, 1.0f), f90),
                  f90,
                  metallic * maps.x,
                  roughness * maps.y,
                  transmission * map_value(s, f, MAP_TRANSMISSION_WEIGHT)};
    return values;
}

typedef struct phong {
    vec ambient, diffuse, specular, reflection, transmission;
    real shininess;
} phong;

INLINE void take_pbr_look(truth lanes, pbr p, phong *terms) {
    real polish = at_least(1.0f - 2.5f * p.roughness, 0.0f);
    real dielectric = 1.0f - p.metallic, clear = dielectric * p.transmission;
    real shininess = at_least(at_most(2.0f / square(square(p.roughness)) - 2.0f, 1000.0f), 2.0f);
    vec diffuse =
        vec_scale(p.color, dielectric - clear + p.metallic * 0.6f * (1.0f - 0.75f * polish));
    vec specular = vec_blend(p.f0, dielectric * at_most(1.0f + shininess / 8.0f, 20.0f), p.color,
                             p.metallic * at_most(0.3f + shininess / 64.0f, 1.5f));
    vec reflection = vec_blend(p.color, polish * 0.75f * p.metallic, p.f0, polish * clear);
    vec transmission = vec_mul(vec_scale(p.color, clear), vec_sub(vec_all(1.0f), p.f0));
    terms->ambient = vec_pick(lanes, diffuse, terms->ambient);
    terms->diffuse = vec_pick(lanes, diffuse, terms->diffuse);
    terms->specular = vec_pick(lanes, specular, terms->specular);
    terms->reflection = vec_pick(lanes, reflection, terms->reflection);
    terms->transmission = vec_pick(lanes, transmission, terms->transmission);
    terms->shininess = lanes ? shininess : terms->shininess;
}

SHARED void phong_at(const scene *s, const surface *at, phong *terms) {
    const material_ref *f = &at->material;
    vec ambient = MATERIAL_VEC(s, f, ambient), specular = MATERIAL_VEC(s, f, specular);
    terms->shininess = MATERIAL_REAL(s, f, shininess);
    terms->ambient = vec_mul(ambient, at->tint);
    terms->diffuse = at->color;
    terms->specular = vec_mul(specular, map_color(s, f, MAP_SPECULAR_COLOR));
    terms->reflection = terms->transmission = vec_all(0.0f);
    if (some(has(f->flags, MATERIAL_SENDS_RAYS))) {
        terms->reflection = MATERIAL_VEC(s, f, reflection);
        terms->transmission = MATERIAL_VEC(s, f, transmission);
    }
    if (some(has(f->flags, MATERIAL_PBR)))
        take_pbr_look(has(f->flags, MATERIAL_PBR), pbr_at(s, at), terms);
    if (HAS(MAPS) && some(has_map(f, MAP_OCCLUSION)))
        terms->ambient =
            vec_scale(terms->ambient, 1.0f + MATERIAL_REAL(s, f, occlusion_strength) *
                                                 (map_value(s, f, MAP_OCCLUSION) - 1.0f));
}
