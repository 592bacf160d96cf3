#include "reference/microfacet.h"

/* Scales the parts of a vector that lie in the surface, along the grain and across it. */
static vec3 stretch(ref_facets facets, vec3 vector, double along, double across) {
    vec3 scaled = vec3_add_scaled(vec3_scale(vector, across), facets.normal,
                                  (1 - across) * vec3_dot(vector, facets.normal));
    return vec3_add_scaled(scaled, facets.grain, (along - across) * vec3_dot(vector, facets.grain));
}

/* Smith's function. */
static double lambda(ref_facets facets, vec3 direction) {
    double cosine = fmax(fabs(vec3_dot(facets.normal, direction)), 1e-9);
    return (vec3_length(stretch(facets, direction, facets.along, facets.across)) / cosine - 1) / 2;
}

double ref_facet_density(ref_facets facets, vec3 view, vec3 facet) {
    if (vec3_dot(facets.normal, facet) <= 0 || vec3_dot(view, facet) <= 0)
        return 0;
    vec3 round = stretch(facets, facet, 1 / facets.along, 1 / facets.across);
    double spread = vec3_dot(round, round);
    double distribution = 1 / (M_PI * facets.along * facets.across * spread * spread);
    return distribution * vec3_dot(view, facet) /
           (vec3_dot(facets.normal, view) * (1 + lambda(facets, view)));
}

/* Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps", 2023. */
vec3 ref_facet_sample(ref_facets facets, vec3 view, double u, double v) {
    view = vec3_normalize(stretch(facets, view, facets.along, facets.across));
    double z = 1 - u * (1 + vec3_dot(view, facets.normal));
    vec3 cap = ref_at_height(facets.normal, z, v);
    return vec3_normalize(stretch(facets, vec3_add(cap, view), facets.along, facets.across));
}

double ref_facet_lit(ref_facets facets, vec3 view, vec3 light) {
    double visible = 1 + lambda(facets, view);
    return visible / (visible + lambda(facets, light));
}

double ref_fresnel(double cosine, double ior, double bare) {
    double squared = 1 - (1 - cosine * cosine) / (ior * ior);
    if (squared <= 0)
        return 1;
    double beyond = sqrt(squared);
    double across = (cosine - ior * beyond) / (cosine + ior * beyond);
    double along = (ior * cosine - beyond) / (ior * cosine + beyond);
    return bare * (across * across + along * along) / 2;
}

/* Conty and Kulla's distribution (2017), with Ashikhmin and Premoze's visibility (2007). */
double ref_sheen(vec3 normal, vec3 view, vec3 light, double roughness) {
    double alpha = pow(fmax(roughness, LEAST_SHEEN_ROUGHNESS), 2);
    double seen = fmax(vec3_dot(normal, view), 0), lit = vec3_dot(normal, light);
    double sine = vec3_length(vec3_cross(normal, vec3_normalize(vec3_add(view, light))));
    double distribution = (2 + 1 / alpha) * pow(sine, 1 / alpha) / (2 * M_PI);
    return lit > 0 ? distribution * lit / (4 * (seen + lit - seen * lit)) : 0;
}

double ref_sheen_row(double roughness) {
    return sqrt(fmax(roughness - LEAST_SHEEN_ROUGHNESS, 0) / (1 - LEAST_SHEEN_ROUGHNESS));
}

static double solid_share(ref_facets facets, vec3 view, vec3 facet, double ior, double bare,
                          double reflected) {
    double fresnel = ref_fresnel(vec3_dot(view, facet), ior, bare);
    vec3 refracted;
    if (!ref_refract(view, facet, ior, &refracted))
        return reflected;
    bool gets_through = vec3_dot(refracted, facets.normal) < 0;
    return fresnel * reflected +
           (gets_through ? (1 - fresnel) * ref_facet_lit(facets, view, refracted) : 0);
}

/* Two Fibonacci numbers in a row. */
typedef struct lattice {
    int stride, points;
} lattice;

/* Point `i` has its two coordinates in x and y, and its weight in z. They crowd toward x = 0. */
static vec3 lattice_point(lattice lattice, int i) {
    double step = (i + 0.5) / lattice.points;
    return (vec3){step * step, (i * lattice.stride % lattice.points + 0.5) / lattice.points,
                  2 * step / lattice.points};
}

/* The lattice crowds toward the steep facets, which are rare and yet cause all the loss. */
static ref_albedo integrate(lattice lattice, ref_facets facets, vec3 view, const double iors[2],
                            double bare) {
    ref_albedo sum = {0};
    for (int i = 0; i < lattice.points; i++) {
        vec3 point = lattice_point(lattice, i);
        vec3 facet = ref_facet_sample(facets, view, 1 - point.x, point.y),
             light = ref_mirror(view, facet);
        double reflected =
            vec3_dot(light, facets.normal) > 0 ? ref_facet_lit(facets, view, light) : 0;
        sum.a += point.z * reflected;
        sum.b += point.z * reflected * ref_schlick(vec3_dot(view, facet));
        sum.outside += point.z * solid_share(facets, view, facet, iors[0], bare, reflected);
        if (iors[1] != iors[0])
            sum.inside += point.z * solid_share(facets, view, facet, iors[1], bare, reflected);
    }
    sum.inside = iors[1] != iors[0] ? sum.inside : sum.outside;
    return sum;
}

ref_albedo ref_albedo_for(ref_facets facets, vec3 view, double ior, double bare) {
    return integrate((lattice){89, 144}, facets, view, (double[]){ior, ior}, bare);
}

static ref_albedo integrate_cell(const ref_albedo_table *table, double row, double cosine) {
    const lattice fine = {610, 987};
    double alpha = fmax(row * row, SMOOTH_ALPHA);
    vec3 normal = {0, 0, 1}, view = {sqrt(1 - cosine * cosine), 0, cosine};
    ref_albedo sum = integrate(fine, (ref_facets){normal, {0, 0, 0}, alpha, alpha}, view,
                               (double[]){table->ior, 1.0 / table->ior}, 1);
    double roughness = LEAST_SHEEN_ROUGHNESS + (1 - LEAST_SHEEN_ROUGHNESS) * row * row;
    for (int i = 0; table->has_sheen && i < fine.points; i++) {
        vec3 point = lattice_point(fine, i);
        sum.sheen += 2 * M_PI * point.z *
                     ref_sheen(normal, view, ref_at_height(normal, point.x, point.y), roughness);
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
#pragma omp parallel for
        for (int column = 0; column <= ALBEDO_STEPS; column++) {
            double cosine = fmax(pow((double)column / ALBEDO_STEPS, 2), least_cosine);
            table->rows[row][column] = integrate_cell(table, (double)row / ALBEDO_STEPS, cosine);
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
        sum.sheen += weight * node->sheen;
    }
    return sum;
}
