#include "reference/scatter.h"

/* A solid whose ior is this close to 1 counts as smooth. */
static const double CLEAR_IOR = 0.001;

static vec3 boost(vec3 f0, ref_albedo albedo) {
    return vec3_add_scaled(ref_grey(1), f0, 1 / albedo.a - 1);
}

/* The share of light that lobe(f0, f90) reflects. */
static vec3 lobe_albedo(vec3 f0, double f90, ref_albedo albedo) {
    return vec3_mul(vec3_add_scaled(ref_grey(f90 * albedo.b), f0, albedo.a - albedo.b),
                    boost(f0, albedo));
}

static void add_gloss(ref_bsdf *bsdf, double weight, vec3 f0, double f90, ref_albedo albedo) {
    vec3 gain = vec3_scale(boost(f0, albedo), weight);
    bsdf->gloss_head_on = vec3_add(bsdf->gloss_head_on, vec3_mul(gain, f0));
    bsdf->gloss_grazing = vec3_add_scaled(bsdf->gloss_grazing, gain, f90);
    bsdf->chance[LOBE_GLOSS] += weight * vec3_largest(lobe_albedo(f0, f90, albedo));
}

ref_bsdf ref_bsdf_of(const ref_surface *surface, const ref_albedo_table *albedos) {
    double dielectric = 1 - surface->metallic, clear = dielectric * surface->transmission;
    double thin = surface->material->thin_walled ? clear : 0, solid = clear - thin;
    ref_bsdf bsdf = {.surface = surface,
                     .alpha = surface->roughness * surface->roughness,
                     .cosine = ref_clamp(vec3_dot(surface->bent, surface->view), 1e-9, 1),
                     .ior = ref_relative_ior(surface)};
    if (!albedos || bsdf.alpha < SMOOTH_ALPHA)
        bsdf.alpha = 0;
    bsdf.rough_solid =
        solid > 0 && bsdf.alpha > 0 && fabs(surface->material->ior - 1.0) >= CLEAR_IOR;
    ref_albedo albedo = bsdf.alpha == 0 ? (ref_albedo){1, ref_schlick(bsdf.cosine), 1, 1}
                                        : ref_albedo_at(albedos, surface->roughness, bsdf.cosine);

    add_gloss(&bsdf, surface->metallic, surface->color, 1, albedo);
    add_gloss(&bsdf, dielectric - solid, surface->f0, surface->specular, albedo);
    double under = fmax(1 - vec3_largest(lobe_albedo(surface->f0, surface->specular, albedo)), 0);
    bsdf.diffuse = vec3_scale(surface->color, (dielectric - clear) * under);
    bsdf.thin = vec3_scale(surface->color, thin * under / albedo.a);
    bsdf.solid = solid / (!bsdf.rough_solid ? 1 : surface->front ? albedo.outside : albedo.inside);

    bsdf.chance[LOBE_DIFFUSE] = vec3_largest(bsdf.diffuse);
    bsdf.chance[LOBE_THIN] = vec3_largest(bsdf.thin);
    bsdf.chance[LOBE_SOLID] = solid;
    double total = 0;
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        total += bsdf.chance[lobe];
    for (int lobe = 0; total > 0 && lobe < LOBE_COUNT; lobe++)
        bsdf.chance[lobe] /= total;
    return bsdf;
}

static vec3 gloss_color(const ref_bsdf *bsdf, double facet_cosine) {
    return vec3_add_scaled(bsdf->gloss_head_on, vec3_sub(bsdf->gloss_grazing, bsdf->gloss_head_on),
                           ref_schlick(facet_cosine));
}

/* Adds a rough lobe, which draws the direction with `density` once it has been chosen. */
static void add_rough(ref_scatter *sum, const ref_bsdf *bsdf, ref_lobe lobe, vec3 color,
                      double density) {
    double height = fabs(vec3_dot(bsdf->surface->bent, sum->direction));
    sum->value = vec3_add_scaled(sum->value, color,
                                 density * ref_facet_lit(bsdf->cosine, height, bsdf->alpha));
    sum->density += bsdf->chance[lobe] * density;
}

/* The density of `direction` among views mirrored in visible microfacets. */
static double mirrored_density(const ref_bsdf *bsdf, vec3 direction, double *facet_cosine) {
    vec3 view = bsdf->surface->view, facet = vec3_normalize(vec3_add(view, direction));
    double density = ref_facet_density(bsdf->surface->bent, view, facet, bsdf->alpha);
    *facet_cosine = vec3_dot(view, facet);
    return density > 0 ? density / (4 * *facet_cosine) : 0;
}

static vec3 flip(vec3 direction, vec3 normal) {
    return vec3_add_scaled(direction, normal, -2 * vec3_dot(direction, normal));
}

static void add_rough_reflection(ref_scatter *sum, const ref_bsdf *bsdf) {
    double cosine, density = mirrored_density(bsdf, sum->direction, &cosine);
    add_rough(sum, bsdf, LOBE_GLOSS, gloss_color(bsdf, cosine), density);
    if (bsdf->rough_solid && density > 0)
        add_rough(sum, bsdf, LOBE_SOLID, ref_grey(bsdf->solid),
                  density * ref_fresnel(cosine, bsdf->ior));
}

/* Walter, Marschner, Li and Torrance, 2007, for the solid. */
static void add_rough_transmission(ref_scatter *sum, const ref_bsdf *bsdf) {
    const ref_surface *surface = bsdf->surface;
    double cosine;
    add_rough(sum, bsdf, LOBE_THIN, bsdf->thin,
              mirrored_density(bsdf, flip(sum->direction, surface->bent), &cosine));
    vec3 half = vec3_add_scaled(surface->view, sum->direction, bsdf->ior);
    vec3 facet = vec3_normalize(vec3_scale(half, vec3_dot(half, surface->bent)));
    double beyond = -vec3_dot(sum->direction, facet);
    double density = ref_facet_density(surface->bent, surface->view, facet, bsdf->alpha);
    if (!bsdf->rough_solid || beyond <= 0 || density == 0)
        return;
    density *= bsdf->ior * bsdf->ior * beyond / vec3_dot(half, half);
    add_rough(sum, bsdf, LOBE_SOLID, vec3_scale(surface->color, bsdf->solid),
              density * (1 - ref_fresnel(vec3_dot(surface->view, facet), bsdf->ior)));
}

ref_scatter ref_bsdf_evaluate(const ref_bsdf *bsdf, vec3 direction, bool transmitted) {
    ref_scatter sum = {.direction = direction, .transmitted = transmitted};
    double height = vec3_dot(bsdf->surface->bent, direction);
    if (!transmitted) {
        double density = fmax(vec3_dot(bsdf->surface->normal, direction), 0) / M_PI;
        sum.value = vec3_scale(bsdf->diffuse, density);
        sum.density = bsdf->chance[LOBE_DIFFUSE] * density;
    }
    if (bsdf->alpha > 0 && !transmitted && height > 0)
        add_rough_reflection(&sum, bsdf);
    if (bsdf->alpha > 0 && transmitted && height < 0 && bsdf->surface->transmission > 0)
        add_rough_transmission(&sum, bsdf);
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

ref_scatter ref_bsdf_sample(const ref_bsdf *bsdf, ref_tracer *tracer) {
    const ref_surface *surface = bsdf->surface;
    ref_lobe lobe = choose_lobe(bsdf, ref_random(tracer));
    if (lobe == LOBE_COUNT)
        return (ref_scatter){0};
    if (lobe == LOBE_DIFFUSE)
        return weigh(bsdf, ref_cosine_direction(tracer, surface->normal), false);

    double u = ref_random(tracer), v = ref_random(tracer);
    bool rough = lobe == LOBE_SOLID ? bsdf->rough_solid : bsdf->alpha > 0;
    vec3 facet =
        rough ? ref_facet_sample(surface->bent, surface->view, bsdf->alpha, u, v) : surface->bent;
    vec3 direction = ref_mirror(surface->view, facet), color = gloss_color(bsdf, bsdf->cosine);
    bool transmitted = lobe == LOBE_THIN;
    if (lobe == LOBE_THIN) {
        direction = flip(direction, surface->bent);
        color = bsdf->thin;
    } else if (lobe == LOBE_SOLID) {
        transmitted =
            ref_random(tracer) >= ref_fresnel(vec3_dot(surface->view, facet), bsdf->ior) &&
            ref_refract(surface->view, facet, bsdf->ior, &direction);
        color = vec3_scale(transmitted ? surface->color : ref_grey(1), bsdf->solid);
    }
    if (!rough)
        return (ref_scatter){direction, transmitted, vec3_scale(color, 1 / bsdf->chance[lobe]),
                             INFINITY};
    bool wrong_side = (vec3_dot(direction, surface->bent) < 0) != transmitted;
    return wrong_side ? (ref_scatter){0} : weigh(bsdf, direction, transmitted);
}
