#include "reference/scatter.h"

static vec3 gloss_color(const ref_bsdf *bsdf, double facet_cosine) {
    return vec3_add_scaled(bsdf->gloss_head_on, vec3_sub(bsdf->gloss_grazing, bsdf->gloss_head_on),
                           ref_schlick(facet_cosine));
}

static vec3 clearcoat_color(const ref_bsdf *bsdf, double facet_cosine) {
    return ref_grey(bsdf->clearcoat *
                    (CLEARCOAT_F0 + (1 - CLEARCOAT_F0) * ref_schlick(facet_cosine)));
}

static double solid_fresnel(const ref_bsdf *bsdf, double facet_cosine) {
    return ref_fresnel(facet_cosine, bsdf->ior, 1 - bsdf->surface->iridescence);
}

static ref_facets facets_for(const ref_bsdf *bsdf, ref_lobe lobe) {
    return lobe == LOBE_CLEARCOAT ? bsdf->clearcoat_facets : bsdf->facets;
}

/* Adds a lobe, which draws the direction with `density` once it has been chosen. */
static void add_lobe(ref_scatter *sum, const ref_bsdf *bsdf, ref_lobe lobe, vec3 color,
                     double value, double density) {
    sum->value = vec3_add_scaled(sum->value, color, value);
    sum->density += bsdf->chance[lobe] * density;
}

static void add_rough(ref_scatter *sum, const ref_bsdf *bsdf, ref_lobe lobe, vec3 color,
                      double density) {
    double lit = ref_facet_lit(facets_for(bsdf, lobe), bsdf->surface->view, sum->direction);
    add_lobe(sum, bsdf, lobe, color, density * lit, density);
}

static void add_diffuse(ref_scatter *sum, const ref_bsdf *bsdf, ref_lobe lobe, vec3 color,
                        double cosine) {
    add_lobe(sum, bsdf, lobe, color, fmax(cosine, 0) / M_PI, fmax(cosine, 0) / M_PI);
}

/* The density of `direction` among views mirrored in visible microfacets. */
static double mirrored_density(const ref_bsdf *bsdf, ref_facets facets, vec3 direction,
                               double *facet_cosine) {
    vec3 view = bsdf->surface->view, facet = vec3_normalize(vec3_add(view, direction));
    double density = ref_facet_density(facets, view, facet);
    *facet_cosine = vec3_dot(view, facet);
    return density > 0 ? density / (4 * *facet_cosine) : 0;
}

static vec3 flip(vec3 direction, vec3 normal) {
    return vec3_add_scaled(direction, normal, -2 * vec3_dot(direction, normal));
}

static bool is_rough_toward(ref_facets facets, vec3 direction) {
    return facets.along > 0 && vec3_dot(facets.normal, direction) > 0;
}

static void add_reflection(ref_scatter *sum, const ref_bsdf *bsdf) {
    const ref_surface *surface = bsdf->surface;
    add_diffuse(sum, bsdf, LOBE_DIFFUSE, bsdf->diffuse, vec3_dot(bsdf->normal, sum->direction));
    double cosine;
    if (is_rough_toward(bsdf->facets, sum->direction)) {
        double density = mirrored_density(bsdf, bsdf->facets, sum->direction, &cosine);
        add_rough(sum, bsdf, LOBE_GLOSS, gloss_color(bsdf, cosine), density);
        if (bsdf->rough_solid && density > 0)
            add_rough(sum, bsdf, LOBE_SOLID, ref_grey(bsdf->solid),
                      density * solid_fresnel(bsdf, cosine));
    }
    if (is_rough_toward(bsdf->clearcoat_facets, sum->direction)) {
        double density = mirrored_density(bsdf, bsdf->clearcoat_facets, sum->direction, &cosine);
        add_rough(sum, bsdf, LOBE_CLEARCOAT, clearcoat_color(bsdf, cosine), density);
    }
    if (bsdf->chance[LOBE_SHEEN] > 0 && vec3_dot(surface->bent, sum->direction) > 0)
        add_lobe(sum, bsdf, LOBE_SHEEN, bsdf->sheen,
                 ref_sheen(surface->bent, surface->view, sum->direction, surface->sheen_roughness),
                 1 / (2 * M_PI));
}

/* Walter, Marschner, Li and Torrance, 2007, for the solid. */
static void add_transmission(ref_scatter *sum, const ref_bsdf *bsdf) {
    const ref_surface *surface = bsdf->surface;
    add_diffuse(sum, bsdf, LOBE_TRANSLUCENT, bsdf->translucent,
                -vec3_dot(surface->bent, sum->direction));
    vec3 flipped = flip(sum->direction, surface->bent);
    if (surface->transmission == 0 || !is_rough_toward(bsdf->facets, flipped))
        return;
    double cosine;
    add_rough(sum, bsdf, LOBE_THIN, bsdf->thin,
              mirrored_density(bsdf, bsdf->facets, flipped, &cosine));
    vec3 half = vec3_add_scaled(surface->view, sum->direction, bsdf->ior);
    vec3 facet = vec3_normalize(vec3_scale(half, vec3_dot(half, surface->bent)));
    double beyond = -vec3_dot(sum->direction, facet);
    double density = ref_facet_density(bsdf->facets, surface->view, facet);
    if (!bsdf->rough_solid || beyond <= 0 || density == 0)
        return;
    density *= bsdf->ior * bsdf->ior * beyond / vec3_dot(half, half);
    add_rough(sum, bsdf, LOBE_SOLID, bsdf->tint,
              density * (1 - solid_fresnel(bsdf, vec3_dot(surface->view, facet))));
}

ref_scatter ref_bsdf_evaluate(const ref_bsdf *bsdf, vec3 direction, bool transmitted) {
    ref_scatter sum = {.direction = direction, .transmitted = transmitted};
    (transmitted ? add_transmission : add_reflection)(&sum, bsdf);
    return sum;
}

/* LOBE_COUNT for a black surface. */
static ref_lobe choose_lobe(const ref_bsdf *bsdf, double random) {
    ref_lobe lobe = 0;
    for (; lobe < LOBE_COUNT && random >= bsdf->chance[lobe]; lobe++)
        random -= bsdf->chance[lobe];
    return lobe;
}

static ref_scatter weigh(const ref_bsdf *bsdf, vec3 direction, bool transmitted) {
    ref_scatter sample = ref_bsdf_evaluate(bsdf, direction, transmitted);
    sample.value = vec3_scale(sample.value, sample.density > 0 ? 1 / sample.density : 0);
    return sample;
}

static ref_scatter sample_facets(const ref_bsdf *bsdf, ref_lobe lobe, ref_tracer *tracer) {
    vec3 view = bsdf->surface->view;
    ref_facets facets = facets_for(bsdf, lobe);
    double u = ref_random(tracer), v = ref_random(tracer);
    bool rough = lobe == LOBE_SOLID ? bsdf->rough_solid : facets.along > 0;
    vec3 facet = rough ? ref_facet_sample(facets, view, u, v) : facets.normal;
    vec3 direction = ref_mirror(view, facet), color = gloss_color(bsdf, bsdf->cosine);
    bool transmitted = lobe == LOBE_THIN;
    if (lobe == LOBE_THIN) {
        direction = flip(direction, facets.normal);
        color = bsdf->thin;
    } else if (lobe == LOBE_SOLID) {
        transmitted = ref_random(tracer) >= solid_fresnel(bsdf, vec3_dot(view, facet)) &&
                      ref_refract(view, facet, bsdf->ior, &direction);
        color = transmitted ? bsdf->tint : ref_grey(bsdf->solid);
    } else if (lobe == LOBE_CLEARCOAT) {
        color = clearcoat_color(bsdf, vec3_dot(view, facet));
    }
    if (!rough)
        return (ref_scatter){direction, transmitted, vec3_scale(color, 1 / bsdf->chance[lobe]),
                             INFINITY};
    bool wrong_side = (vec3_dot(direction, facets.normal) < 0) != transmitted;
    return wrong_side ? (ref_scatter){0} : weigh(bsdf, direction, transmitted);
}

ref_scatter ref_bsdf_sample(const ref_bsdf *bsdf, ref_tracer *tracer) {
    vec3 bent = bsdf->surface->bent;
    ref_lobe lobe = choose_lobe(bsdf, ref_random(tracer));
    if (lobe == LOBE_COUNT)
        return (ref_scatter){0};
    if (lobe == LOBE_DIFFUSE)
        return weigh(bsdf, ref_cosine_direction(tracer, bsdf->normal), false);
    if (lobe == LOBE_TRANSLUCENT)
        return weigh(bsdf, ref_cosine_direction(tracer, vec3_scale(bent, -1)), true);
    if (lobe != LOBE_SHEEN)
        return sample_facets(bsdf, lobe, tracer);
    double height = ref_random(tracer);
    return weigh(bsdf, ref_at_height(bent, height, ref_random(tracer)), false);
}
