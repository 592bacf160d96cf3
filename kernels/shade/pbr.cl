/* A material's values at a surface. */
#include "shade/film.cl"
#include "shade/history.cl"

/* What a clearcoat, whose index is 1.5, reflects head on. */
#define CLEARCOAT_F0 0.04f

INLINE real clearcoat_of(const scene *s, const material_ref *f) {
    return or_zero(has(f->flags, MATERIAL_CLEARCOAT),
                   MATERIAL_REAL(s, f, clearcoat) * map_value(s, f, MAP_CLEARCOAT));
}

INLINE truth glows(const material_ref *f, truth is_back) {
    return has(f->flags, MATERIAL_GLOWS) & !(is_back & has(f->flags, MATERIAL_ONE_SIDED));
}

INLINE vec emission_of(const scene *s, const material_ref *f, truth is_back) {
    vec light = vec_mul(MATERIAL_VEC(s, f, emission), map_color(s, f, MAP_EMISSION));
    if (HAS(CLEARCOAT) && some(has(f->flags, MATERIAL_CLEARCOAT)))
        light = vec_scale(light, 1.0f - CLEARCOAT_F0 * clearcoat_of(s, f));
    return vec_or_zero(glows(f, is_back), light);
}

INLINE real ior_at(const scene *s, const surface *at) {
    return MATERIAL_REAL(s, &at->material, ior);
}

/* The index beyond the surface over the index before it. */
INLINE real eta_at(const scene *s, const surface *at) {
    if (HAS(GLASS))
        return at->eta;
    real ior = ior_at(s, at);
    return at->is_back ? 1.0f / ior : ior;
}

typedef struct pbr {
    vec color, f0; /* f0 and f90: how the coat reflects head-on and at a grazing angle */
    real f90, metallic, roughness, transmission;
    /* A layer's first value is 0 where it is absent, and its others then mean nothing. */
    real clearcoat, clearcoat_roughness;
    vec sheen;
    real sheen_roughness;
    real translucency;
    vec translucent_color;
    real iridescence;
    vec dielectric_film, metal_film; /* what the film reflects over each */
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

INLINE void read_film(const scene *s, const surface *at, pbr *p) {
    const material_ref *f = &at->material;
    real least = MATERIAL_REAL(s, f, iridescence_thickness_min);
    real thickness = least + (MATERIAL_REAL(s, f, iridescence_thickness) - least) *
                                 map_value(s, f, MAP_IRIDESCENCE_THICKNESS);
    truth is_inside = at->is_back & (p->transmission > 0.0f) & !has(f->flags, MATERIAL_THIN);
    truth lanes = has(f->flags, MATERIAL_IRIDESCENT) & (thickness > 0.0f) & !is_inside;
    p->iridescence =
        or_zero(lanes, MATERIAL_REAL(s, f, iridescence) * map_value(s, f, MAP_IRIDESCENCE));
    film own = film_of(MATERIAL_REAL(s, f, iridescence_ior), thickness, at->facing);
    /* In turn, or a GPU would hold the workings of both. */
#pragma unroll 1
    for (int i = 0; i < 2; i++) {
        vec base = i ? p->color : p->f0;
        p->dielectric_film = p->metal_film;
        film_reflectance(&own, &base, &p->metal_film);
    }
}

INLINE void read_layers(const scene *s, const surface *at, pbr *p) {
    const material_ref *f = &at->material;
    if (HAS(CLEARCOAT) && some(has(f->flags, MATERIAL_CLEARCOAT))) {
        p->clearcoat = clearcoat_of(s, f);
        p->clearcoat_roughness =
            MATERIAL_REAL(s, f, clearcoat_roughness) * map_value(s, f, MAP_CLEARCOAT_ROUGHNESS);
    }
    if (HAS(SHEEN) && some(has(f->flags, MATERIAL_SHEEN))) {
        p->sheen =
            vec_or_zero(has(f->flags, MATERIAL_SHEEN),
                        vec_mul(MATERIAL_VEC(s, f, sheen_color), map_color(s, f, MAP_SHEEN_COLOR)));
        p->sheen_roughness =
            MATERIAL_REAL(s, f, sheen_roughness) * map_value(s, f, MAP_SHEEN_ROUGHNESS);
    }
    if (HAS(TRANSLUCENCY) && some(has(f->flags, MATERIAL_TRANSLUCENT))) {
        p->translucency = or_zero(has(f->flags, MATERIAL_TRANSLUCENT),
                                  MATERIAL_REAL(s, f, diffuse_transmission) *
                                      map_value(s, f, MAP_DIFFUSE_TRANSMISSION));
        p->translucent_color = vec_mul(MATERIAL_VEC(s, f, diffuse_transmission_color),
                                       map_color(s, f, MAP_DIFFUSE_TRANSMISSION_COLOR));
    }
    if (HAS(IRIDESCENCE) && some(has(f->flags, MATERIAL_IRIDESCENT)))
        read_film(s, at, p);
}

/* `plain`, as far as the film leaves it so, and else what the film reflects. */
INLINE vec with_film(const pbr *p, vec plain, vec filmed) {
    return HAS(IRIDESCENCE) ? vec_blend(plain, 1.0f - p->iridescence, filmed, p->iridescence)
                            : plain;
}

INLINE pbr pbr_at(const scene *s, const surface *at) {
    const material_ref *f = &at->material;
    vec specular_color = MATERIAL_VEC(s, f, specular_color);
    real specular_weight = MATERIAL_REAL(s, f, specular_weight), ior = ior_at(s, at);
    if (HAS(GLASS))
        ior = at->is_nested ? at->eta : ior;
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
    read_layers(s, at, &values);
    return values;
}

/* The denoiser's guide: the colour of all that a surface sends on, be it as a mirror or as glass.
 */
INLINE vec guide_color(const scene *s, const surface *at) {
    const material_ref *f = &at->material;
    vec color = at->color;
    if (HAS(MIRRORS) && some(has(f->flags, MATERIAL_SENDS_RAYS)))
        color = vec_add(color, vec_or_zero(has(f->flags, MATERIAL_SENDS_RAYS),
                                           vec_add(MATERIAL_VEC(s, f, reflection),
                                                   MATERIAL_VEC(s, f, transmission))));
    if (HAS(MIRRORS) && some(has(f->flags, MATERIAL_BRIGHT_COAT))) {
        real ior = ior_at(s, at);
        vec coat = vec_mul(MATERIAL_VEC(s, f, specular_color), map_color(s, f, MAP_SPECULAR_COLOR));
        color = vec_add_scaled(
            color, coat,
            or_zero(has(f->flags, MATERIAL_BRIGHT_COAT), square((ior - 1.0f) / (ior + 1.0f))));
    }
    return color;
}
