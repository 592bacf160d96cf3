/* How a surface scatters light under `path`. docs/shading.md defines the model. */
#include "shade/material.cl"
#include "shade/microfacet.cl"

/* The lobes' weights for one viewer. The metal and the coat are both linear in Schlick's term, so
 * they make one reflecting lobe. A material's glass is either thin or solid. */
typedef struct bsdf {
    vec normal, diffuse;
    real diffuse_chance, reflect_chance, glass_chance; /* of sampling each lobe */
    truth is_rough, has_rough_glass;
    /* The rest counts only where reflect_chance or glass_chance is above 0. */
    frame frame;   /* about the bent normal */
    vec to_viewer; /* in that frame */
    vec head_on, grazing, thin, tint;
    real solid, alpha, eta; /* eta is 0 for a thin wall */
} bsdf;

INLINE span table_span(real coordinate) {
    real position = saturate(coordinate) * (ALBEDO_SIDE - 1);
    whole first = min(to_whole(position), (whole)(ALBEDO_SIDE - 2));
    span between = {first, first + 1, position - to_real(first)};
    return between;
}

INLINE duo table_albedo(const __global float2 *tables, whole table, real cosine, real roughness) {
    square_of_four four = square_at(table_span(sqrt(cosine)), table_span(roughness), ALBEDO_SIDE);
    duo sum = duo_of(0.0f, 0.0f);
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
        tuple pair = gather4(tables, table * ALBEDO_CELLS + four.index[i], sizeof *tables);
        sum.x += pair.xyz.x * four.weight[i] + pair.xyz.z * four.weight[i + 1];
        sum.y += pair.xyz.y * four.weight[i] + pair.w * four.weight[i + 1];
    }
    return sum;
}

INLINE real vec_mean(vec v) {
    return vec_dot(v, vec_all(1.0f / 3.0f));
}

/* Fills in the lobes of `lanes`, given b's frame, viewer and eta. The others stay Lambertian. */
INLINE void prepare_lobes(const __global float2 *tables, whole glass_table, truth lanes, pbr p,
                          truth is_leaving, bsdf *b) {
    real clear = (1.0f - p.metallic) * p.transmission, solid = or_zero(b->eta > 0.0f, clear);
    b->alpha = square(saturate(p.roughness));
    b->is_rough = lanes & (b->alpha >= SMOOTH_ALPHA);
    /* Glass that hardly bends light sends it straight on, however rough it is. */
    b->has_rough_glass = b->is_rough & (clear > 0.0f) & (fabs(b->eta - 1.0f) > 0.001f);
    duo albedo = duo_of(1.0f, schlick_weight(b->to_viewer.z));
    if (some(b->is_rough)) {
        duo rough = table_albedo(tables, 0, b->to_viewer.z, p.roughness);
        albedo = duo_of(b->is_rough ? rough.x : albedo.x, b->is_rough ? rough.y : albedo.y);
    }
    real boost = 1.0f / albedo.x;
    vec coat_boost = vec_add_scaled(vec_all(1.0f), p.f0, boost - 1.0f);
    vec coat_albedo = vec_add_scaled(vec_all(p.f90 * albedo.y), p.f0, albedo.x - albedo.y);
    real under = saturate(1.0f - vec_largest(vec_mul(coat_albedo, coat_boost)));
    vec coat = vec_scale(coat_boost, 1.0f - p.metallic - solid);
    vec metal = vec_add_scaled(vec_all(p.metallic), p.color, p.metallic * (boost - 1.0f));
    b->head_on = vec_add(vec_mul(coat, p.f0), vec_mul(metal, p.color));
    b->grazing = vec_add_scaled(metal, coat, p.f90);
    b->diffuse = vec_scale(p.color, lanes ? (1.0f - p.metallic - clear) * under : (real)(1.0f));
    b->thin = vec_scale(p.color, (clear - solid) * under * boost);
    b->tint = p.color;
    b->solid = solid;
    truth is_frosted = b->has_rough_glass & (solid > 0.0f);
    if (some(is_frosted)) {
        duo glass =
            table_albedo(tables, index_if(is_frosted, glass_table), b->to_viewer.z, p.roughness);
        b->solid = is_frosted ? solid / (is_leaving ? glass.y : glass.x) : solid;
    }
    real diffuse = at_least(vec_mean(b->diffuse), 0.0f);
    real reflect = vec_mean(vec_blend(b->head_on, albedo.x - albedo.y, b->grazing, albedo.y));
    real glass = solid + vec_mean(b->thin) * albedo.x;
    real scale = 1.0f / at_least(diffuse + reflect + glass, 1e-30f);
    b->diffuse_chance = lanes ? diffuse * scale : b->diffuse_chance;
    b->reflect_chance = or_zero(lanes, reflect * scale);
    b->glass_chance = or_zero(lanes, glass * scale);
}

INLINE void set_lambertian(vec normal, vec color, bsdf *b) {
    b->normal = normal, b->diffuse = color;
    b->diffuse_chance = 1.0f, b->reflect_chance = b->glass_chance = 0.0f;
    b->is_rough = b->has_rough_glass = all_if(false);
}

INLINE void set_viewer(vec bent, vec to_viewer, bsdf *b) {
    b->frame = frame_about(bent);
    b->to_viewer = into_frame(b->frame, to_viewer);
    b->to_viewer.z = at_most(at_least(b->to_viewer.z, 1e-5f), 1.0f);
}

INLINE void bsdf_at(const scene *s, const __global float2 *tables, const surface *at, vec to_viewer,
                    bsdf *b) {
    set_lambertian(at->normal, at->color, b);
    truth lanes = has(at->material.flags, MATERIAL_HAS_FACETS);
    if (!some(lanes))
        return;
    set_viewer(bent_normal(at, to_viewer), to_viewer, b);
    b->eta = or_zero(!has(at->material.flags, MATERIAL_THIN), eta_at(s, at));
    prepare_lobes(tables, at->material.albedo_table, lanes, pbr_at(s, at), at->is_back, b);
}

/* Where a lobe is not perfectly smooth, so that it pays to sample the lights. */
INLINE truth takes_light(const bsdf *b) {
    return (b->diffuse_chance > 0.0f) | b->is_rough;
}

/* Where sample_bsdf needs its `choice`. */
INLINE truth chooses_lobe(const bsdf *b) {
    return b->reflect_chance + b->glass_chance > 0.0f;
}

/* Whether light from `direction` comes through the surface. */
INLINE truth comes_through(const bsdf *b, vec direction) {
    return some(b->has_rough_glass) ? b->has_rough_glass & (vec_dot(direction, b->frame.z) < 0.0f)
                                    : all_if(false);
}

INLINE vec reflect_color(const bsdf *b, real cosine) {
    return vec_add_scaled(b->head_on, vec_sub(b->grazing, b->head_on), schlick_weight(cosine));
}

/* A response is the BSDF times the cosine in xyz, and the sampling density in w. */

INLINE tuple solid_transmission(const bsdf *b, vec light, real escaping) {
    vec facet = vec_unit(vec_add_scaled(b->to_viewer, light, b->eta));
    facet = vec_scale(facet, minus_if(facet.z < 0.0f));
    real before = vec_dot(b->to_viewer, facet), beyond = -vec_dot(light, facet);
    real density = (1.0f - fresnel(before, b->eta)) *
                   visible_density(b->to_viewer, facet, b->alpha) * before * beyond /
                   square(before / b->eta - beyond);
    density = or_zero((before > 0.0f) & (beyond > 0.0f), density);
    return tuple_of(vec_scale(b->tint, b->solid * escaping * density), b->glass_chance * density);
}

/* A thin wall transmits as it reflects, mirrored in the surface. */
SHARED void add_rough_response(const bsdf *b, const vec *direction, tuple *response) {
    vec light = into_frame(b->frame, *direction);
    truth is_near = light.z > 0.0f, is_beyond = b->has_rough_glass & (light.z < 0.0f);
    truth is_solid = b->has_rough_glass & (b->eta > 0.0f);
    vec facet = vec_unit(vec_add(b->to_viewer, vec_of(light.x, light.y, fabs(light.z))));
    real cosine = vec_dot(b->to_viewer, facet),
         escaping = unshadowed(b->to_viewer.z, light.z, b->alpha);
    real reflected = some(is_solid) ? or_zero(is_solid, fresnel(cosine, b->eta)) : (real)(0.0f);
    vec color = vec_add(reflect_color(b, cosine), vec_all(b->solid * reflected));
    real chance = is_near ? b->reflect_chance + b->glass_chance * reflected : b->glass_chance;
    real density = 0.25f * visible_density(b->to_viewer, facet, b->alpha);
    tuple own = {vec_scale(vec_pick(is_near, color, b->thin), escaping * density),
                 chance * density};
    if (some(is_beyond & is_solid)) {
        tuple through = solid_transmission(b, light, escaping);
        own = tuple_of(vec_pick(is_beyond & is_solid, through.xyz, own.xyz),
                       is_beyond & is_solid ? through.w : own.w);
    }
    truth counts = b->is_rough & (is_near | is_beyond);
    response->xyz = vec_add(response->xyz, vec_or_zero(counts, own.xyz));
    response->w += or_zero(counts, own.w);
}

/* Perfectly smooth lobes are left out: only sampling finds them. */
INLINE tuple bsdf_response(const bsdf *b, vec direction) {
    real cosine = at_least(vec_dot(b->normal, direction), 0.0f) * M_1_PI_F;
    tuple response = {vec_scale(b->diffuse, cosine), b->diffuse_chance * cosine};
    if (some(b->is_rough))
        add_rough_response(b, &direction, &response);
    return response;
}

typedef struct bounce {
    vec direction, weight;
    real density; /* 0 for a smooth lobe */
    truth goes_through;
} bounce;

/* Samples the reflecting lobe or the glass in `lanes`, where `choice` is uniform within that
 * lobe's chance. Gives the lanes that are settled: those on a smooth lobe, and those whose facet
 * sent the light to the wrong side. */
INLINE truth sample_facets(const bsdf *b, truth lanes, real choice, duo u, bounce *next) {
    truth is_glass = lanes & (choice >= b->reflect_chance) & (b->glass_chance > 0.0f);
    truth is_rough = is_glass ? b->has_rough_glass : b->is_rough;
    vec facet = vec_of(0.0f, 0.0f, 1.0f);
    if (some(lanes & is_rough))
        facet = vec_pick(is_rough, sample_facet(b->to_viewer, b->alpha, u), facet);
    real cosine = vec_dot(b->to_viewer, facet);
    vec direction = mirror(b->to_viewer, facet), color = reflect_color(b, cosine);
    truth goes_through = all_if(false);
    if (some(is_glass)) {
        truth is_thin = is_glass & (b->eta == 0.0f);
        truth refracts = is_glass & (b->eta > 0.0f) & (refracted_cosine2(cosine, b->eta) > 0.0f) &
                         (choice - b->reflect_chance >= fresnel(cosine, b->eta) * b->glass_chance);
        direction.z = is_thin ? -direction.z : direction.z;
        direction = vec_pick(refracts, refract(b->to_viewer, facet, b->eta), direction);
        vec solid = vec_scale(vec_pick(refracts, b->tint, vec_all(1.0f)), b->solid);
        color = vec_pick(is_glass, vec_pick(is_thin, b->thin, solid), color);
        goes_through = is_thin | refracts;
    }
    truth strays = (direction.z < 0.0f) ^ goes_through;
    next->direction = vec_pick(lanes, vec_unit(from_frame(b->frame, direction)), next->direction);
    next->weight = vec_or_zero(
        !strays, vec_scale(color, 1.0f / (is_glass ? b->glass_chance : b->reflect_chance)));
    next->goes_through = goes_through;
    return lanes & (strays | !is_rough);
}

INLINE bounce sample_bsdf(const bsdf *b, real choice, duo u) {
    bounce next = {cosine_direction(b->normal, u), vec_all(0.0f), (real)(0.0f), all_if(false)};
    /* The chances come from a division, so they may add up to a little under 1. */
    real facets = b->reflect_chance + b->glass_chance;
    truth by_facets = or_zero(b->diffuse_chance > 0.0f, choice) < facets;
    truth is_settled = all_if(false);
    if (some(by_facets))
        is_settled = sample_facets(b, by_facets, choice, u, &next);
    tuple response = bsdf_response(b, next.direction);
    vec weight = vec_or_zero(response.w > 0.0f, vec_scale(response.xyz, 1.0f / response.w));
    next.weight = vec_pick(is_settled, next.weight, weight);
    next.density = or_zero(!is_settled, response.w);
    next.goes_through = is_settled ? next.goes_through : comes_through(b, next.direction);
    return next;
}
