/* The colours of a thin film in air. Belcour and Barla, "A Practical Extension to Microfacet Theory
 * for the Modeling of Varying Iridescence", 2017, simplified as KHR_materials_iridescence does. */
#include "shade/microfacet.cl"

/* One Gaussian of the eye's response, in Fourier space, at a path difference in nanometres. */
INLINE real fringe(real path, float height, float frequency, float decay) {
    real turns = path * frequency;
    return -height * circle_point(turns - floor(turns)).x * exp(-decay * path * path);
}

INLINE vec fringes_in_xyz(real path) {
    return vec_of(fringe(path, 0.84659f, 1.6810e-3f, 1.70855e-7f) +
                      fringe(path, 0.15387f, 2.2399e-3f, 1.78766e-7f),
                  fringe(path, 1.00022f, 1.7953e-3f, 3.67331e-7f),
                  fringe(path, 1.00112f, 2.2084e-3f, 2.61035e-7f));
}

INLINE vec rgb_from_xyz(vec xyz) {
    frame rows = {vec_of(3.2404542f, -1.5371385f, -0.4985314f),
                  vec_of(-0.9692660f, 1.8760108f, 0.0415560f),
                  vec_of(0.0556434f, -0.2040259f, 1.0572252f)};
    return into_frame(rows, xyz);
}

/* What does not depend on the material under the film. */
typedef struct film {
    real ior, top; /* `top` is the share that its upper face reflects */
    real inner_weight;
    vec fringes[2];
} film;

INLINE real schlick(real amplitude, real weight) {
    return square(amplitude) + (1.0f - square(amplitude)) * weight;
}

INLINE film film_of(real ior, real thickness, real cosine) {
    real inner = sqrt(at_least(refracted_cosine2(cosine, ior), 0.0f));
    film f = {ior, schlick((ior - 1.0f) / (ior + 1.0f), schlick_weight(cosine)),
              schlick_weight(inner)};
    for (int order = 1; order <= 2; order++)
        f.fringes[order - 1] = fringes_in_xyz(2.0f * order * ior * thickness * inner);
    return f;
}

/* The index of a material that reflects `f0` head on. */
INLINE real ior_from(real f0) {
    real root = sqrt(at_most(f0, 0.9999f));
    return (1.0f + root) / (1.0f - root);
}

INLINE real film_channel(const film *f, real ior, real first, real second) {
    real bottom = schlick((ior - f->ior) / (ior + f->ior), f->inner_weight), let_in = 1.0f - f->top;
    real both = at_most(at_least(f->top * bottom, 1e-5f), 0.9999f);
    real returned = square(let_in) * bottom / (1.0f - both);
    return saturate(f->top + returned +
                    2.0f * (returned - let_in) * (sqrt(both) * first + both * second));
}

/* The share of light that the film reflects, over a material that reflects `f0` head on. */
SHARED void film_reflectance(const film *f, const vec *f0, vec *reflected) {
    vec ior = vec_of(ior_from(f0->x), ior_from(f0->y), ior_from(f0->z));
    /* A wave turns over where it is reflected from a denser medium. */
    vec signs =
        vec_of(minus_if(ior.x >= f->ior), minus_if(ior.y >= f->ior), minus_if(ior.z >= f->ior));
    vec first = rgb_from_xyz(vec_mul(f->fringes[0], signs)), second = rgb_from_xyz(f->fringes[1]);
    *reflected =
        vec_of(film_channel(f, ior.x, first.x, second.x), film_channel(f, ior.y, first.y, second.y),
               film_channel(f, ior.z, first.z, second.z));
}
