/* How a surface looks under `phong` and `ao`. docs/shading.md gives the look of pbr materials. */
#include "shade/pbr.cl"

typedef struct phong {
    vec ambient, diffuse, specular, reflection, transmission;
    real shininess;
    /* Each of these is set only in a scene with its layer. */
    vec translucent, clearcoat;
    real clearcoat_shininess, grain_shininess;
    real roughness; /* only in a scene with rough glass */
} phong;

INLINE real shininess_of(real roughness) {
    return at_least(at_most(2.0f / square(square(roughness)) - 2.0f, 1000.0f), 2.0f);
}

/* What keeps a dielectric's highlight about as bright in all, however sharp it is. */
INLINE real dielectric_gloss_of(real shininess) {
    return at_most(1.0f + shininess / 8.0f, 20.0f);
}

/* A fit to the albedo of the sheen's lobe. */
INLINE real sheen_share(real roughness, real cosine) {
    roughness = at_least(roughness, LEAST_SHEEN_ROUGHNESS);
    return 0.14f * square(roughness) +
           (1.0f - 0.55f * roughness) * raise(1.0f - cosine, 1.0f + 0.5f / roughness);
}

INLINE void take_pbr_look(truth lanes, const surface *at, pbr p, phong *terms) {
    real polish = at_least(1.0f - 2.5f * p.roughness, 0.0f), shininess = shininess_of(p.roughness);
    real dielectric = 1.0f - p.metallic, clear = dielectric * p.transmission;
    real sharpness = shininess;
    if (HAS(ANISOTROPY)) {
        real alpha = square(p.roughness),
             along = sqrt(alpha + (1.0f - alpha) * square(at->anisotropy));
        terms->grain_shininess = shininess_of(along);
        polish = at_least(1.0f - 2.5f * along, 0.0f);
        sharpness = sqrt(shininess * terms->grain_shininess);
    }
    real dielectric_gloss = dielectric_gloss_of(sharpness);
    real metal_gloss = at_most(0.3f + sharpness / 64.0f, 1.5f), metal_body = 1.0f - 0.75f * polish;
    vec f0 = with_film(&p, p.f0, p.dielectric_film), metal = with_film(&p, p.color, p.metal_film);
    vec diffuse = vec_scale(p.color, dielectric - clear + p.metallic * 0.6f * metal_body);
    vec specular = vec_blend(f0, dielectric * dielectric_gloss, metal, p.metallic * metal_gloss);
    vec reflection = vec_blend(metal, polish * 0.75f * p.metallic, f0, polish * clear);
    vec transmission = vec_mul(vec_scale(p.color, clear), vec_sub(vec_all(1.0f), f0));
    vec translucent = vec_all(0.0f);
    /* A coat that reflects as much as a metal is drawn as one, and so is a film. */
    real brightness = saturate(5.0f * vec_largest(p.f0) - 1.0f);
    real metal_share = HAS(IRIDESCENCE) ? at_least(brightness, p.iridescence) : brightness;
    truth is_special = lanes & ((metal_share > 0.0f) | (p.translucency > 0.0f));
    if ((HAS(MIRRORS) | HAS(TRANSLUCENCY)) && some(is_special)) {
        real opaque = dielectric - clear, body = opaque * (1.0f - metal_share * vec_largest(f0));
        vec shine = vec_scale(f0, opaque * metal_share);
        vec own = vec_add_scaled(vec_scale(p.color, body * (1.0f - p.translucency)),
                                 vec_add_scaled(shine, metal, p.metallic), 0.6f * metal_body);
        diffuse = vec_pick(is_special, own, diffuse);
        translucent = vec_scale(p.translucent_color, body * p.translucency);
        specular =
            vec_add_scaled(specular, f0, opaque * brightness * (metal_gloss - dielectric_gloss));
        reflection = vec_add_scaled(reflection, shine, polish * 0.75f);
    }
    if (HAS(CLEARCOAT) | HAS(SHEEN)) {
        real uncoated = 1.0f - CLEARCOAT_F0 * p.clearcoat;
        vec sheen = HAS(SHEEN)
                        ? vec_scale(p.sheen, uncoated * sheen_share(p.sheen_roughness, at->facing))
                        : vec_all(0.0f);
        real left = uncoated - vec_largest(sheen);
        diffuse = vec_add_scaled(sheen, diffuse, left);
        translucent = vec_scale(translucent, left), specular = vec_scale(specular, left);
        reflection = vec_scale(reflection, left), transmission = vec_scale(transmission, left);
    }
    terms->ambient = vec_pick(lanes, vec_add(diffuse, translucent), terms->ambient);
    terms->diffuse = vec_pick(lanes, diffuse, terms->diffuse);
    terms->specular = vec_pick(lanes, specular, terms->specular);
    terms->reflection = vec_pick(lanes, reflection, terms->reflection);
    terms->transmission = vec_pick(lanes, transmission, terms->transmission);
    if (HAS(TRANSLUCENCY))
        terms->translucent = vec_or_zero(lanes, translucent);
    if (HAS(CLEARCOAT)) {
        terms->clearcoat_shininess = shininess_of(p.clearcoat_roughness);
        terms->clearcoat =
            vec_all(p.clearcoat * CLEARCOAT_F0 * dielectric_gloss_of(terms->clearcoat_shininess));
    }
    if (HAS(FROST))
        terms->roughness = or_zero(lanes, p.roughness);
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
    if (HAS(TRANSLUCENCY) | HAS(CLEARCOAT))
        terms->translucent = terms->clearcoat = vec_all(0.0f);
    if (HAS(FROST))
        terms->roughness = 0.0f;
    if (some(has(f->flags, MATERIAL_SENDS_RAYS))) {
        terms->reflection = MATERIAL_VEC(s, f, reflection);
        terms->transmission = MATERIAL_VEC(s, f, transmission);
    }
    if (some(has(f->flags, MATERIAL_PBR)))
        take_pbr_look(has(f->flags, MATERIAL_PBR), at, pbr_at(s, at), terms);
    if (HAS(MAPS) && some(has_map(f, MAP_OCCLUSION)))
        terms->ambient =
            vec_scale(terms->ambient, 1.0f + MATERIAL_REAL(s, f, occlusion_strength) *
                                                 (map_value(s, f, MAP_OCCLUSION) - 1.0f));
}

/* Multiplies the terms by their ray's weight in its pixel. */
INLINE void weigh_terms(vec weight, phong *terms) {
    terms->ambient = vec_mul(weight, terms->ambient);
    terms->diffuse = vec_mul(weight, terms->diffuse);
    terms->specular = vec_mul(weight, terms->specular);
    if (HAS(TRANSLUCENCY))
        terms->translucent = vec_mul(weight, terms->translucent);
    if (HAS(CLEARCOAT))
        terms->clearcoat = vec_mul(weight, terms->clearcoat);
}

/* Ashikhmin and Shirley's exponent (2000), where there is a grain. */
INLINE real shininess_toward(const phong *terms, const surface *at, vec halfway) {
    if (!HAS(ANISOTROPY) || !some(at->anisotropy > 0.0f))
        return terms->shininess;
    vec flat = vec_add_scaled(halfway, at->normal, -vec_dot(halfway, at->normal));
    real along = saturate(square(vec_dot(flat, at->grain)) / vec_dot(flat, flat));
    return terms->shininess +
           or_zero(at->anisotropy > 0.0f, (terms->grain_shininess - terms->shininess) * along);
}

/* Adds the highlights of `lanes` to a response. */
INLINE vec add_highlights(const phong *terms, const surface *at, truth lanes, vec to_viewer,
                          vec to_light, vec response) {
    if (some(lanes & (vec_largest(terms->specular) > 0.0f))) {
        vec halfway = vec_unit(vec_add(to_light, to_viewer));
        real shininess = shininess_toward(terms, at, halfway);
        real closeness = saturate(vec_dot(at->normal, halfway));
        response = vec_add_scaled(response, terms->specular,
                                  shininess == 0.0f ? (real)(1.0f) : raise(closeness, shininess));
    }
    truth is_coated = HAS(CLEARCOAT) ? vec_largest(terms->clearcoat) > 0.0f : all_if(false);
    if (some(lanes & is_coated)) {
        real closeness =
            saturate(vec_dot(at->clearcoat_normal, vec_unit(vec_add(to_light, to_viewer))));
        response = vec_add_scaled(response, terms->clearcoat,
                                  or_zero(is_coated, raise(closeness, terms->clearcoat_shininess)));
    }
    return response;
}
