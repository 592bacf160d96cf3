/* Evaluates and samples the lobes of a surface. */
#include "shade/lobes.cl"

/* Where a lobe is not perfectly smooth, so that it pays to sample the lights. */
INLINE truth takes_light(const bsdf *b) {
    return (b->diffuse_chance > 0.0f) | b->is_rough | has_rough_layer(&b->layers);
}

/* Where glass sends light straight on, as if it were a blended surface. */
INLINE truth is_pane(const bsdf *b) {
    return HAS(GLASS) ? (b->glass_chance > 0.0f) & (b->eta == 0.0f) & !b->has_rough_glass
                      : all_if(false);
}

/* Where sample_bsdf needs its `choice`. */
INLINE truth chooses_lobe(const bsdf *b) {
    return b->reflect_chance + b->glass_chance + layers_chance(&b->layers) > 0.0f;
}

/* Whether light from `direction` comes through the surface. */
INLINE truth comes_through(const bsdf *b, vec direction) {
    truth lanes = b->has_rough_glass | is_translucent(&b->layers);
    return some(lanes) ? lanes & (vec_dot(direction, b->frame.z) < 0.0f) : all_if(false);
}

INLINE vec reflect_color(const bsdf *b, real cosine) {
    return vec_add_scaled(b->head_on, vec_sub(b->grazing, b->head_on), schlick_weight(cosine));
}

INLINE tuple solid_transmission(const bsdf *b, vec light, real escaping) {
    vec facet = vec_unit(vec_add_scaled(b->to_viewer, light, b->eta));
    facet = vec_scale(facet, minus_if(facet.z < 0.0f));
    real before = vec_dot(b->to_viewer, facet), beyond = -vec_dot(light, facet);
    real density = (1.0f - bare_fresnel(before, b->eta, b->bare)) *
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
         escaping = unshadowed(b->to_viewer, light, b->alpha);
    real reflected =
        some(is_solid) ? or_zero(is_solid, bare_fresnel(cosine, b->eta, b->bare)) : (real)(0.0f);
    vec color = vec_add(reflect_color(b, cosine), vec_all(b->solid * reflected));
    real chance = is_near ? b->reflect_chance + b->glass_chance * reflected : b->glass_chance;
    real density = 0.25f * visible_density(b->to_viewer, facet, b->alpha);
    tuple own = {vec_scale(vec_pick(is_near, color, b->tint), escaping * density),
                 chance * density};
    if (some(is_beyond & is_solid)) {
        tuple through = solid_transmission(b, light, escaping);
        own = tuple_of(vec_pick(is_beyond & is_solid, through.xyz, own.xyz),
                       is_beyond & is_solid ? through.w : own.w);
    }
    add_response(b->is_rough & (is_near | is_beyond), own.xyz, own.w, response);
}

/* Perfectly smooth lobes are left out: only sampling finds them. */
INLINE tuple bsdf_response(const bsdf *b, vec direction) {
    real cosine = at_least(vec_dot(b->normal, direction), 0.0f) * M_1_PI_F;
    tuple response = {vec_scale(b->diffuse, cosine), b->diffuse_chance * cosine};
    if (some(b->is_rough))
        add_rough_response(b, &direction, &response);
    if (some(has_rough_layer(&b->layers))) {
        vec to_light = into_frame(b->frame, direction);
        add_layers_response(&b->layers, &b->to_viewer, &to_light, comes_through(b, direction),
                            &response);
    }
    return response;
}

typedef struct bounce {
    vec direction, weight;
    real density; /* 0 for a smooth lobe */
    truth goes_through, is_diffuse;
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
        truth refracts =
            is_glass & (b->eta > 0.0f) & (refracted_cosine2(cosine, b->eta) > 0.0f) &
            (choice - b->reflect_chance >= bare_fresnel(cosine, b->eta, b->bare) * b->glass_chance);
        direction.z = is_thin ? -direction.z : direction.z;
        direction = vec_pick(refracts, refract(b->to_viewer, facet, b->eta), direction);
        vec solid = vec_scale(vec_pick(refracts, b->tint, vec_all(1.0f)), b->solid);
        color = vec_pick(is_glass, vec_pick(is_thin, b->tint, solid), color);
        goes_through = is_thin | refracts;
    }
    truth strays = (direction.z < 0.0f) ^ goes_through;
    next->direction = vec_pick(lanes, vec_unit(from_frame(b->frame, direction)), next->direction);
    next->weight = vec_or_zero(
        !strays, vec_scale(color, 1.0f / (is_glass ? b->glass_chance : b->reflect_chance)));
    next->goes_through = goes_through;
    return lanes & (strays | !is_rough);
}

/* The same for the layers. */
INLINE truth sample_layer(const bsdf *b, truth lanes, real choice, duo u, bounce *next) {
    layer_sample drawn = sample_layers(&b->layers, b->to_viewer, choice, u);
    vec direction = vec_unit(from_frame(b->frame, drawn.direction));
    truth is_smooth = drawn.by_clearcoat & !has_rough_clearcoat(&b->layers);
    truth strays = drawn.strays | (drawn.by_clearcoat & !is_smooth & comes_through(b, direction));
    next->direction = vec_pick(lanes, direction, next->direction);
    next->weight = vec_pick(lanes, vec_all(or_zero(!strays, drawn.weight)), next->weight);
    next->goes_through &= !lanes;
    return lanes & (strays | is_smooth);
}

/* The diffuse lobe gives the direction `diffuse`. The density and the weight take that to be
 * distributed as the cosine is. */
INLINE bounce sample_bsdf(const bsdf *b, real choice, duo u, vec diffuse) {
    bounce next = {diffuse, vec_all(0.0f), (real)(0.0f), all_if(false)};
    real layered = layers_chance(&b->layers), facets = b->reflect_chance + b->glass_chance;
    truth by_layer = all_if(HAS_LAYERS) & (choice < layered), is_settled = all_if(false);
    /* The chances come from a division, so they may add up to a little under 1. */
    truth by_facets = !by_layer & (or_zero(b->diffuse_chance > 0.0f, choice - layered) < facets);
    next.is_diffuse = !(by_layer | by_facets);
    if (some(by_facets))
        is_settled = sample_facets(b, by_facets, choice - layered, u, &next);
    if (some(by_layer))
        is_settled |= sample_layer(b, by_layer, choice, u, &next);
    tuple response = bsdf_response(b, next.direction);
    vec weight = vec_or_zero(response.w > 0.0f, vec_scale(response.xyz, 1.0f / response.w));
    next.weight = vec_pick(is_settled, next.weight, weight);
    next.density = or_zero(!is_settled, response.w);
    next.goes_through = is_settled ? next.goes_through : comes_through(b, next.direction);
    return next;
}
