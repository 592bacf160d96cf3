/* Belcour and Barla (2017), with the simplifications of KHR_materials_iridescence. */
#include "reference/film.h"

#include "reference/microfacet.h"

/* The Fourier transforms of the eye's three responses, as Gaussians. Lengths are in metres. */
static const struct {
    int channel;
    double height, middle, variance;
} GAUSSIANS[] = {{0, 5.4856e-13, 1.6810e6, 4.3278e9},
                 {0, 9.7470e-14, 2.2399e6, 4.5282e9},
                 {1, 4.4201e-13, 1.7953e6, 9.3046e9},
                 {2, 5.2481e-13, 2.2084e6, 6.6121e9}};
static const double WHITE = 1.0685e-7;

static const vec3 FROM_XYZ[3] = {{3.2404542, -1.5371385, -0.4985314},
                                 {-0.9692660, 1.8760108, 0.0415560},
                                 {0.0556434, -0.2040259, 1.0572252}};

static vec3 sensitivity(double path, vec3 shift) {
    double xyz[3] = {0}, phase = 2 * M_PI * path * 1e-9;
    for (size_t i = 0; i < COUNT_OF(GAUSSIANS); i++) {
        double variance = GAUSSIANS[i].variance;
        xyz[GAUSSIANS[i].channel] +=
            GAUSSIANS[i].height / WHITE * sqrt(2 * M_PI * variance) *
            exp(-variance * phase * phase) *
            cos(GAUSSIANS[i].middle * phase + vec3_at(shift, GAUSSIANS[i].channel));
    }
    return vec3_from(xyz);
}

static double face_reflectance(double near, double far, double cosine) {
    double head_on = pow((far - near) / (far + near), 2);
    return head_on + (1 - head_on) * ref_schlick(cosine);
}

vec3 ref_film(double ior, double thickness, vec3 f0, double cosine) {
    double inner = sqrt(fmax(1 - (1 - cosine * cosine) / (ior * ior), 0));
    double top = face_reflectance(1, ior, cosine), bottom[3], shift[3], sum[3];
    for (int c = 0; c < 3; c++) {
        double root = sqrt(fmin(vec3_at(f0, c), 0.9999)), below = (1 + root) / (1 - root);
        bottom[c] = face_reflectance(ior, below, inner);
        shift[c] = below < ior ? 2 * M_PI : M_PI;
    }
    vec3 orders[2];
    for (int m = 1; m <= 2; m++)
        orders[m - 1] =
            sensitivity(m * 2 * ior * thickness * inner, vec3_scale(vec3_from(shift), m));
    for (int c = 0; c < 3; c++) {
        double round_trip = ref_clamp(top * bottom[c], 1e-5, 0.9999);
        double returned = (1 - top) * (1 - top) * bottom[c] / (1 - round_trip);
        sum[c] = top + returned;
        for (int m = 1; m <= 2; m++)
            sum[c] += 2 * (returned - (1 - top)) * pow(round_trip, m / 2.0) *
                      vec3_dot(FROM_XYZ[c], orders[m - 1]);
        sum[c] = ref_clamp(sum[c], 0, 1);
    }
    return vec3_from(sum);
}
