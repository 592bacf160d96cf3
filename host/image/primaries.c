#include "image/primaries.h"

static const chromaticities SRGB = {{{0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06}, {0.3127, 0.3290}}};
/* From XYZ to the cone responses of the Bradford transform. */
static const transform BRADFORD = {
    {{0.8951, 0.2664, -0.1614, 0}, {-0.7502, 1.7135, 0.0367, 0}, {0.0389, -0.0685, 1.0296, 0}}};
/* Files round their chromaticities to three or four digits. */
static const double ROUNDING = 1e-3;

static bool are_alike(const chromaticities *a, const chromaticities *b) {
    for (int i = 0; i < 8; i++)
        if (!(fabs(a->xy[i / 2][i % 2] - b->xy[i / 2][i % 2]) < ROUNDING))
            return false;
    return true;
}

static vec3 xyz_of(const double xy[2]) {
    return (vec3){xy[0], xy[1], 1 - xy[0] - xy[1]};
}

static vec3 white_of(const chromaticities *space) {
    return vec3_scale(xyz_of(space->xy[3]), 1 / space->xy[3][1]);
}

/* Each primary is as strong as it must be for the three to add up to white. */
static bool rgb_to_xyz(const chromaticities *space, transform *matrix) {
    *matrix = (transform){0};
    for (int i = 0; i < 9; i++)
        matrix->m[i % 3][i / 3] = vec3_at(xyz_of(space->xy[i / 3]), i % 3);
    transform inverse;
    if (!(space->xy[3][1] > 0) || !transform_invert(matrix, &inverse))
        return false;
    vec3 strengths = transform_point(&inverse, white_of(space));
    for (int i = 0; i < 9; i++)
        matrix->m[i % 3][i / 3] *= vec3_at(strengths, i / 3);
    return true;
}

static transform white_to_srgb(const chromaticities *from) {
    vec3 source = transform_point(&BRADFORD, white_of(from));
    vec3 target = transform_point(&BRADFORD, white_of(&SRGB));
    transform scaled = BRADFORD, back;
    for (int i = 0; i < 9; i++)
        scaled.m[i / 3][i % 3] *= vec3_at(target, i / 3) / vec3_at(source, i / 3);
    transform_invert(&BRADFORD, &back);
    return transform_compose(&back, &scaled);
}

bool primaries_to_srgb(const chromaticities *from, transform *matrix) {
    transform to_xyz, srgb_to_xyz, xyz_to_srgb;
    if (are_alike(from, &SRGB) || !rgb_to_xyz(from, &to_xyz))
        return false;
    /* XYZ has no white of its own to adapt. */
    transform adapt =
        are_alike(from, &XYZ_CHROMATICITIES) ? transform_identity() : white_to_srgb(from);
    to_xyz = transform_compose(&adapt, &to_xyz);
    rgb_to_xyz(&SRGB, &srgb_to_xyz);
    transform_invert(&srgb_to_xyz, &xyz_to_srgb);
    *matrix = transform_compose(&xyz_to_srgb, &to_xyz);
    return isfinite(transform_determinant(matrix));
}

void primaries_convert(const transform *matrix, float *rgba, size_t count) {
    for (size_t i = 0; i < count; i++, rgba += 4)
        vec3_store_floats(transform_point(matrix, vec3_from_floats(rgba)), rgba);
}
