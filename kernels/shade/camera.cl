/* From a point of the picture to a ray. */
#include "base/sample.cl"
#include "shade/warp.cl"

typedef const __global view_record *view;

typedef struct rays {
    vec origin, direction;
} rays;

INLINE vec add_rows(vec start, matrix rows, duo point) {
    return vec_add(start, vec_blend(vec_load(rows[0]), point.x, vec_load(rows[1]), point.y));
}

/* `offset` is within the pixel's square. Without `random`, rays leave the lens's centre. */
INLINE rays camera_rays(view v, whole x, whole y, duo offset, const sampler *random) {
    duo point =
        duo_of(to_real(x) - 0.5f * v->width + offset.x, to_real(y) - 0.5f * v->height + offset.y);
    vec ahead = vec_load(v->direction[0]);
    truth has_image = all_if(true);
    if (HAS(WARP) && (v->flags & VIEW_WARPED)) {
        vec bearing;
        has_image = warp_point(&v->warp, v->flags, point, &bearing);
        point = duo_of(bearing.x, bearing.y);
        ahead = vec_scale(ahead, bearing.z);
    }
    rays r = {add_rows(vec_load(v->origin[0]), v->origin + 1, point),
              add_rows(ahead, v->direction + 1, point)};
    if (random && (v->flags & VIEW_LENS)) {
        duo lens = disc_point(fractions(draw_2d(random, 0, FOR_LENS)));
        r.origin = add_rows(r.origin, v->origin + 3, lens);
        r.direction = add_rows(r.direction, v->direction + 3, lens);
    }
    r.direction = vec_unit(r.direction);
    if (HAS(WARP) && some(!has_image)) {
        vec back = vec_negate(vec_load(v->forward));
        r.origin = vec_pick(has_image, r.origin,
                            vec_add_scaled(vec_load(v->origin[0]), back, v->warp.beyond));
        r.direction = vec_pick(has_image, r.direction, back);
    }
    return r;
}

/* How far a camera ray has come from the eye when it starts. */
INLINE real distance_skipped(view v, vec direction) {
    if (HAS(WARP) && v->skipped == 0.0f) /* a ray may be at right angles to the axis */
        return 0.0f;
    return v->skipped / vec_dot(direction, vec_load(v->forward));
}

/* The width that a sample stands for, `distance` along a ray from `origin`. Of several in a pixel,
 * each four take widths an octave apart in all, which blends the levels of mipmaps. */
INLINE real sample_width(view v, uint sample, vec origin, real distance) {
    const __global float *step = v->eye[3] > 0.0f ? v->direction[1] : v->origin[1];
    float pixel = v->flags & (HAS(WARP) ? VIEW_WARPED : 0)
                      ? v->warp.scale[0]
                      : sqrt(step[0] * step[0] + step[1] * step[1] + step[2] * step[2]);
    float share = (sample & 1 ? 0.34896247f : 0.24675373f) * (sample & 2 ? 1.18920712f : 1.0f);
    vec from_eye = vec_sub(origin, vec_load(v->eye));
    distance = v->eye[3] > 0.0f ? distance + sqrt(vec_dot(from_eye, from_eye)) : (real)(1.0f);
    return distance * (v->flags & VIEW_CENTERED ? 0.9f * pixel : share * pixel);
}
