/* From a point of the picture to a ray. */
#include "base/sample.cl"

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
    rays r = {add_rows(vec_load(v->origin[0]), v->origin + 1, point),
              add_rows(vec_load(v->direction[0]), v->direction + 1, point)};
    if (random && (v->flags & VIEW_LENS)) {
        duo lens = disc_point(fractions(draw_2d(random, 0, FOR_LENS)));
        r.origin = add_rows(r.origin, v->origin + 3, lens);
        r.direction = add_rows(r.direction, v->direction + 3, lens);
    }
    r.direction = vec_unit(r.direction);
    return r;
}

/* How far a camera ray has come from the eye when it starts. */
INLINE real distance_skipped(view v, vec direction) {
    return v->skipped / vec_dot(direction, vec_load(v->forward));
}
