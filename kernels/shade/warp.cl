/* Lenses whose rays are not affine in the picture point: distorted, fisheye and equirectangular. */
#include "base/row.cl"

#define NEWTON_STEPS 24
/* Of the distorted radius: some ten times what rounding leaves. */
#define CLOSE_ENOUGH 2e-6f

typedef const __global warp_record *warp;

INLINE real duo_length(duo d) {
    return sqrt(d.x * d.x + d.y * d.y);
}

INLINE duo no_longer_than(duo d, real most) {
    real length = duo_length(d), scale = length > most ? most / length : (real)(1.0f);
    return duo_of(d.x * scale, d.y * scale);
}

/* Inverts OpenCV's formula by Newton's method, and gives the lanes that have a solution within the
 * fold. A lane rests once it is done, so its bits do not depend on its neighbours. */
INLINE truth undistort(warp w, duo *point) {
    const __global float *k = w->radial, *p = w->tangential;
    duo seen = *point, at = no_longer_than(seen, 0.7f * w->fold);
    real enough = CLOSE_ENOUGH * duo_length(seen);
    truth open = all_if(true);
    for (uint i = 0; i < NEWTON_STEPS && some(open); i++) {
        real s = at.x * at.x + at.y * at.y, radius = sqrt(s);
        /* Both kinds together scale the point by `gain`, and then shift it by s (p2, p1). */
        real gain = 1.0f + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3]))) +
                    2.0f * (p[1] * at.x + p[0] * at.y);
        real rise = 2.0f * k[0] + s * (4.0f * k[1] + s * (6.0f * k[2] + s * 8.0f * k[3]));
        duo miss = duo_of(seen.x - at.x * gain - p[1] * s, seen.y - at.y * gain - p[0] * s);
        real xx = gain + at.x * (at.x * rise + 4.0f * p[1]);
        real yy = gain + at.y * (at.y * rise + 4.0f * p[0]);
        real xy = at.x * (at.y * rise + 2.0f * p[0]) + 2.0f * p[1] * at.y;
        real inverse = 1.0f / (xx * yy - xy * xy);
        duo step = no_longer_than(
            duo_of((yy * miss.x - xy * miss.y) * inverse, (xx * miss.y - xy * miss.x) * inverse),
            0.5f * radius);
        duo next =
            no_longer_than(duo_of(at.x + step.x, at.y + step.y), 0.25f * radius + 0.75f * w->fold);
        at = duo_of(open ? next.x : at.x, open ? next.y : at.y);
        open &= !(duo_length(miss) <= enough);
    }
    *point = at;
    return !open;
}

/* Sets what a point sees along the camera's right, down and forward, from its pixels beside the
 * picture's centre. Gives the lanes in which the lens forms an image. */
INLINE truth warp_point(warp w, uint flags, duo pixels, vec *bearing) {
    duo at =
        duo_of((pixels.x - w->center[0]) * w->scale[0], (pixels.y - w->center[1]) * w->scale[1]);
    truth has_image = all_if(true);
    if (flags & VIEW_DISTORTED)
        has_image = undistort(w, &at);
    *bearing = vec_of(at.x, at.y, 1.0f);
    if (flags & VIEW_FISHEYE) {
        real angle = duo_length(at), turns = angle * M_1_PI_F;
        real scale = or_zero(angle > 0.0f, sinpi(turns) / angle);
        *bearing = vec_of(at.x * scale, at.y * scale, cospi(turns));
        has_image &= turns <= 1.0f;
    } else if (flags & VIEW_EQUIRECTANGULAR) {
        duo turns = duo_of(at.x * M_1_PI_F, at.y * M_1_PI_F);
        real level = cospi(turns.y);
        *bearing = vec_of(level * sinpi(turns.x), sinpi(turns.y), level * cospi(turns.x));
    }
    return has_image;
}
