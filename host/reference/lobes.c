/* From a surface's material to the weights of its lobes. */
#include "reference/scatter.h"

/* A solid whose ior is this close to its surroundings' counts as smooth. */
static const double CLEAR_IOR = 0.001;
/* The most by which a film dims one channel of its base for what it reflects in another. */
static const double FILM_LOSS = 0.04;

static vec3 boost(vec3 f0, ref_albedo albedo) {
    return vec3_add_scaled(ref_grey(1), f0, 1 / albedo.a - 1);
}

/* The share of light that lobe(f0, f90) reflects. */
static vec3 lobe_albedo(vec3 f0, vec3 f90, ref_albedo albedo) {
    return vec3_mul(vec3_add_scaled(vec3_scale(f90, albedo.b), f0, albedo.a - albedo.b),
                    boost(f0, albedo));
}

/* Adds lobe(f0, f90), and gives its albedo. */
static vec3 add_gloss(ref_bsdf *bsdf, double weight, vec3 f0, vec3 f90, ref_albedo albedo) {
    vec3 gain = vec3_scale(boost(f0, albedo), weight), reflected = lobe_albedo(f0, f90, albedo);
    bsdf->gloss_head_on = vec3_add(bsdf->gloss_head_on, vec3_mul(gain, f0));
    bsdf->gloss_grazing = vec3_add(bsdf->gloss_grazing, vec3_mul(gain, f90));
    bsdf->chance[LOBE_GLOSS] += weight * vec3_largest(reflected);
    return reflected;
}

static vec3 film_surplus(const ref_surface *surface, vec3 reflected) {
    vec3 lost = vec3_sub(ref_grey(vec3_largest(reflected) - FILM_LOSS), reflected);
    return vec3_scale(vec3_max(lost, ref_grey(0)), surface->iridescence);
}

static ref_facets facets_of(vec3 normal, double roughness, vec3 grain, double anisotropy) {
    double alpha = roughness * roughness, along = alpha + (1 - alpha) * anisotropy * anisotropy;
    if (along < SMOOTH_ALPHA)
        return (ref_facets){.normal = normal};
    grain = vec3_normalize(vec3_add_scaled(grain, normal, -vec3_dot(grain, normal)));
    return (ref_facets){normal, grain, along, fmax(alpha, SMOOTH_ALPHA)};
}

static double cosine_to(const ref_surface *surface, vec3 normal) {
    return ref_clamp(vec3_dot(normal, surface->view), 1e-9, 1);
}

static ref_albedo albedo_of(const ref_albedo_table *albedos, ref_facets facets, double roughness,
                            double cosine) {
    return facets.along == 0 ? (ref_albedo){1, ref_schlick(cosine), 1, 1, 0}
                             : ref_albedo_at(albedos, roughness, cosine);
}

/* Gives the share of light that gets under the clearcoat and the sheen. */
static double add_layers(ref_bsdf *bsdf, const ref_albedo_table *albedos) {
    const ref_surface *surface = bsdf->surface;
    if (surface->clearcoat > 0) {
        vec3 normal = surface->clearcoat_bent, f0 = ref_grey(CLEARCOAT_F0);
        bsdf->clearcoat_facets = facets_of(normal, surface->clearcoat_roughness, (vec3){0}, 0);
        ref_albedo albedo = albedo_of(albedos, bsdf->clearcoat_facets, surface->clearcoat_roughness,
                                      cosine_to(surface, normal));
        bsdf->clearcoat = surface->clearcoat * boost(f0, albedo).x;
        bsdf->chance[LOBE_CLEARCOAT] = surface->clearcoat * lobe_albedo(f0, ref_grey(1), albedo).x;
    }
    double left = 1 - bsdf->chance[LOBE_CLEARCOAT];
    if (vec3_largest(surface->sheen) > 0) {
        double albedo =
            ref_albedo_at(albedos, ref_sheen_row(surface->sheen_roughness), bsdf->cosine).sheen;
        bsdf->sheen = vec3_scale(surface->sheen, left / fmax(albedo, 1));
        bsdf->chance[LOBE_SHEEN] = vec3_largest(bsdf->sheen) * albedo;
    }
    return fmax(left - bsdf->chance[LOBE_SHEEN], 0);
}

static void add_solid(ref_bsdf *bsdf, double solid, ref_albedo albedo) {
    const ref_surface *surface = bsdf->surface;
    vec3 film = surface->dielectric_film;
    vec3 reflected = add_gloss(bsdf, solid * surface->iridescence, film, film, albedo);
    double left = 1 - surface->iridescence * vec3_largest(reflected);
    double gain = solid / (!bsdf->rough_solid ? 1
                           : surface->front   ? albedo.outside
                                              : albedo.inside);
    bsdf->solid = gain * left;
    bsdf->tint = vec3_scale(
        vec3_mul(surface->color, vec3_add(ref_grey(left), film_surplus(surface, reflected))), gain);
    bsdf->chance[LOBE_SOLID] = solid;
}

static void add_base(ref_bsdf *bsdf, const ref_albedo_table *albedos, double left) {
    const ref_surface *surface = bsdf->surface;
    double dielectric = left * (1 - surface->metallic), clear = dielectric * surface->transmission;
    double thin = surface->material->thin_walled ? clear : 0, solid = clear - thin;
    bsdf->facets = facets_of(surface->bent, albedos ? surface->roughness : 0, surface->grain,
                             surface->anisotropy);
    bsdf->rough_solid = solid > 0 && bsdf->facets.along > 0 && fabs(bsdf->ior - 1) >= CLEAR_IOR;
    bool is_tabled = bsdf->facets.along == 0 ||
                     (surface->anisotropy == 0 &&
                      !(bsdf->rough_solid && (surface->iridescence > 0 || surface->is_nested)));
    ref_albedo albedo =
        is_tabled
            ? albedo_of(albedos, bsdf->facets, surface->roughness, bsdf->cosine)
            : ref_albedo_for(bsdf->facets, surface->view, bsdf->ior, 1 - surface->iridescence);

    add_gloss(bsdf, left * surface->metallic,
              ref_with_film(surface, surface->color, surface->metal_film),
              ref_with_film(surface, ref_grey(1), surface->metal_film), albedo);
    vec3 coat = add_gloss(
        bsdf, dielectric - solid, ref_with_film(surface, surface->f0, surface->dielectric_film),
        ref_with_film(surface, ref_grey(surface->specular), surface->dielectric_film), albedo);
    vec3 under = vec3_add(ref_grey(fmax(1 - vec3_largest(coat), 0)), film_surplus(surface, coat));
    vec3 body = vec3_scale(under, dielectric - clear);
    bsdf->diffuse = vec3_scale(vec3_mul(surface->color, body), 1 - surface->translucency);
    bsdf->translucent =
        vec3_scale(vec3_mul(surface->translucent_color, body), surface->translucency);
    bsdf->thin = vec3_scale(vec3_mul(surface->color, under), thin / albedo.a);
    add_solid(bsdf, solid, albedo);
}

ref_bsdf ref_bsdf_of(const ref_surface *surface, const ref_albedo_table *albedos) {
    ref_bsdf bsdf = {.surface = surface,
                     .normal = surface->translucency > 0 ? surface->bent : surface->normal,
                     .cosine = cosine_to(surface, surface->bent),
                     .ior = surface->ior};
    add_base(&bsdf, albedos, add_layers(&bsdf, albedos));
    bsdf.chance[LOBE_DIFFUSE] = vec3_largest(bsdf.diffuse);
    bsdf.chance[LOBE_TRANSLUCENT] = vec3_largest(bsdf.translucent);
    bsdf.chance[LOBE_THIN] = vec3_largest(bsdf.thin);
    double total = 0;
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        total += bsdf.chance[lobe];
    for (int lobe = 0; total > 0 && lobe < LOBE_COUNT; lobe++)
        bsdf.chance[lobe] /= total;
    return bsdf;
}
