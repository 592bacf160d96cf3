/* From a point of the world to the picture: the inverse of camera.cl. */
#include "base/frames.cl"
#include "layout.h"

INLINE real row_times(const __global float *row, vec point) {
    return vec_dot(vec_load(row), point) + row[3];
}

/* Sets the point's place in pixels from the picture's centre, and says whether it has one. */
INLINE truth project(const __global projection_record *lens, vec point, duo *place) {
    real x = row_times(lens->rows[0], point), y = row_times(lens->rows[1], point);
    real z = row_times(lens->rows[2], point), across = sqrt(x * x + y * y);
    truth has_place = z > 0.0f;
    real scale = lens->flags & PROJECTION_ORTHOGRAPHIC ? (real)(1.0f) : 1.0f / z;
    if (HAS(WARP) && (lens->flags & (VIEW_FISHEYE | VIEW_EQUIRECTANGULAR))) {
        has_place = all_if(true);
        scale = or_zero(across > 0.0f, M_PI_F * turn_angle(across, z) / across);
    }
    if (HAS(WARP) && (lens->flags & VIEW_EQUIRECTANGULAR)) {
        y = turn_angle(y, sqrt(x * x + z * z));
        x = turn_angle(x, z);
        scale = M_PI_F;
    }
    x *= scale, y *= scale;
    if (HAS(WARP) && (lens->flags & VIEW_WARPED)) {
        const __global float *k = lens->warp.radial, *p = lens->warp.tangential;
        real r2 = x * x + y * y, mixed = 2.0f * x * y;
        real gain = 1.0f + r2 * (k[0] + r2 * (k[1] + r2 * (k[2] + r2 * k[3])));
        has_place &= sqrt(r2) <= lens->warp.fold;
        x = x * gain + p[0] * mixed + p[1] * (r2 + 2.0f * x * x);
        y = y * gain + p[1] * mixed + p[0] * (r2 + 2.0f * y * y);
    }
    *place = duo_of(x / lens->warp.scale[0] + lens->warp.center[0],
                    y / lens->warp.scale[1] + lens->warp.center[1]);
    return has_place;
}

/* Where a point goes from one view to the next, in pixels: NaN if it has no place there. */
INLINE duo flow_between(const __global view_record *v, vec now, vec next) {
    duo from, to;
    project(&v->lenses[0], now, &from);
    truth has_place = project(&v->lenses[1], next, &to);
    real x = to.x - from.x, width = v->width;
    if (HAS(WARP) && (v->lenses[1].flags & VIEW_EQUIRECTANGULAR)) /* the shorter way round */
        x -= width * floor(x / width + 0.5f);
    return duo_of(has_place ? x : (real)(NAN), has_place ? to.y - from.y : (real)(NAN));
}
