#include "reference/microfacet.h"

/* Smith's function, for a direction with this cosine to the normal. */
static double lambda(double cosine, double alpha) {
    return (sqrt(1 + alpha * alpha * (1 / (cosine * cosine) - 1)) - 1) / 2;
}

double ref_facet_density(vec3 normal, vec3 view, vec3 facet, double alpha) {
    double cosine = vec3_dot(normal, facet), view_cosine = vec3_dot(normal, view);
    if (cosine <= 0 || vec3_dot(view, facet) <= 0)
        return 0;
    double spread = 1 + (alpha * alpha - 1) * cosine * cosine;
    double distribution = alpha * alpha / (M_PI * spread * spread);
    return distribution * vec3_dot(view, facet) / (view_cosine * (1 + lambda(view_cosine, alpha)));
}

/* Scales the part of a vector that lies in the surface. */
static vec3 stretch(vec3 vector, vec3 normal, double alpha) {
    return vec3_normalize(
        vec3_add_scaled(vec3_scale(vector, alpha), normal, (1 - alpha) * vec3_dot(vector, normal)));
}

/* Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps", 2023. */
vec3 ref_facet_sample(vec3 normal, vec3 view, double alpha, double u, double v) {
    view = stretch(view, normal, alpha);
    double z = 1 - u * (1 + vec3_dot(view, normal));
    double ring = sqrt(fmax(1 - z * z, 0)), angle = 2 * M_PI * v;
    vec3 cap = ref_from_frame(normal, (vec3){ring * cos(angle), ring * sin(angle), z});
    return stretch(vec3_add(cap, view), normal, alpha);
}

double ref_facet_lit(double view_cosine, double light_cosine, double alpha) {
    double visible = 1 + lambda(view_cosine, alpha);
    return light_cosine > 0 ? visible / (visible + lambda(light_cosine, alpha)) : 0;
}

double ref_fresnel(double cosine, double ior) {
    double squared = 1 - (1 - cosine * cosine) / (ior * ior);
    if (squared <= 0)
        return 1;
    double beyond = sqrt(squared);
    double across = (cosine - ior * beyond) / (cosine + ior * beyond);
    double along = (ior * cosine - beyond) / (ior * cosine + beyond);
    return (across * across + along * along) / 2;
}

static double solid_share(vec3 view, vec3 facet, double alpha, double ior, double reflected) {
    double fresnel = ref_fresnel(vec3_dot(view, facet), ior);
    vec3 refracted;
    if (!ref_refract(view, facet, ior, &refracted))
        return reflected;
    return fresnel * reflected + (1 - fresnel) * ref_facet_lit(view.z, -refracted.z, alpha);
}

/* A Fibonacci lattice over the visible normals. Its points crowd toward the steep ones, which are
 * rare and yet cause all the loss. */
static ref_albedo integrate(double alpha, double cosine, double ior) {
    const int points = 987, stride = 610;
    vec3 view = {sqrt(1 - cosine * cosine), 0, cosine};
    ref_albedo sum = {0};
    for (int i = 0; i < points; i++) {
        double step = (i + 0.5) / points, weight = 2 * step / points;
        vec3 facet = ref_facet_sample((vec3){0, 0, 1}, view, alpha, 1 - step * step,
                                      (i * stride % points + 0.5) / points);
        double reflected = ref_facet_lit(cosine, ref_mirror(view, facet).z, alpha);
        sum.a += weight * reflected;
        sum.b += weight * reflected * ref_schlick(vec3_dot(view, facet));
        sum.outside += weight * solid_share(view, facet, alpha, ior, reflected);
        sum.inside += weight * solid_share(view, facet, alpha, 1 / ior, reflected);
    }
    return sum;
}

/* The step at or below a value from 0 to 1. There is always one more above it. */
static int step_below(double value) {
    return (int)ref_clamp(value * ALBEDO_STEPS, 0, ALBEDO_STEPS - 1);
}

void ref_albedo_prepare(ref_albedo_table *table, double lowest, double highest) {
    const double least_cosine = 1e-5;
    for (int row = step_below(lowest); row <= step_below(highest) + 1; row++) {
        if (table->known[row])
            continue;
        double alpha = fmax(pow((double)row / ALBEDO_STEPS, 2), SMOOTH_ALPHA);
#pragma omp parallel for
        for (int column = 0; column <= ALBEDO_STEPS; column++) {
            double cosine = fmax(pow((double)column / ALBEDO_STEPS, 2), least_cosine);
            table->rows[row][column] = integrate(alpha, cosine, table->ior);
        }
        table->known[row] = true;
    }
}

ref_albedo ref_albedo_at(const ref_albedo_table *table, double roughness, double cosine) {
    double root = sqrt(cosine);
    ref_albedo sum = {0};
    for (int corner = 0; corner < 4; corner++) {
        int row = step_below(roughness) + corner / 2, column = step_below(root) + corner % 2;
        double weight =
            (1 - fabs(roughness * ALBEDO_STEPS - row)) * (1 - fabs(root * ALBEDO_STEPS - column));
        const ref_albedo *node = &table->rows[row][column];
        sum.a += weight * node->a;
        sum.b += weight * node->b;
        sum.outside += weight * node->outside;
        sum.inside += weight * node->inside;
    }
    return sum;
}
