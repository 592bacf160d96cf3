#include "scene/lens.h"

#include <string.h>

enum {
    NEWTON_STEPS = 40,
    BISECTIONS = 24
};

/* Radii over the focal length. A rectilinear lens is 89.4 degrees off its axis at the widest. */
#define WIDEST 100.0
#define CLOSE_ENOUGH 1e-10

/* How fast the distorted radius grows with the true one. */
static double radial_growth(const double k[4], double radius) {
    double s = radius * radius;
    return 1 + s * (3 * k[0] + s * (5 * k[1] + s * (7 * k[2] + s * 9 * k[3])));
}

static double find_fold(const double k[4], double widest) {
    double low = 0, high = 0.125;
    while (low < widest && radial_growth(k, high) > 0)
        low = high, high = MIN(1.125 * high, widest);
    for (int i = 0; i < BISECTIONS && low < high; i++) {
        double middle = (low + high) / 2;
        *(radial_growth(k, middle) > 0 ? &low : &high) = middle;
    }
    return low;
}

void lens_resolve(const photic_camera *camera, camera_frame *frame) {
    const double *d = camera->distortion;
    bool is_fisheye = camera->lens == PHOTIC_FISHEYE;
    frame->lens = camera->lens;
    frame->is_distorted = camera_is_distorted(camera);
    frame->fold = is_fisheye ? M_PI : INFINITY;
    if (!frame->is_distorted)
        return;
    memcpy(frame->radial, is_fisheye ? d : (double[]){d[0], d[1], d[4], 0}, sizeof frame->radial);
    if (!is_fisheye)
        memcpy(frame->tangential, d + 2, sizeof frame->tangential);
    frame->fold = find_fold(frame->radial, is_fisheye ? M_PI : WIDEST);
}

/* Points of the plane are vectors with no z. `slopes` are dx/dx, dx/dy = dy/dx, and dy/dy. */
static vec3 distort(const camera_frame *frame, vec3 at, double slopes[3]) {
    const double *k = frame->radial, *p = frame->tangential;
    double x = at.x, y = at.y, s = x * x + y * y;
    double gain = 1 + s * (k[0] + s * (k[1] + s * (k[2] + s * k[3])));
    double change = 2 * (k[0] + s * (2 * k[1] + s * (3 * k[2] + s * 4 * k[3])));
    slopes[0] = gain + x * x * change + 2 * p[0] * y + 6 * p[1] * x;
    slopes[1] = x * y * change + 2 * p[0] * x + 2 * p[1] * y;
    slopes[2] = gain + y * y * change + 6 * p[0] * y + 2 * p[1] * x;
    return (vec3){x * gain + 2 * p[0] * x * y + p[1] * (s + 2 * x * x),
                  y * gain + p[0] * (s + 2 * y * y) + 2 * p[1] * x * y, 0};
}

static vec3 no_longer_than(vec3 v, double most) {
    double length = vec3_length(v);
    return length > most ? vec3_scale(v, most / length) : v;
}

/* Newton's method. Short steps that stay inside the fold keep it from the false images beyond. */
static bool undistort(const camera_frame *frame, vec3 seen, vec3 *at) {
    *at = no_longer_than(seen, 0.7 * frame->fold);
    for (int i = 0; i < NEWTON_STEPS; i++) {
        double m[3], radius = vec3_length(*at);
        vec3 miss = vec3_sub(seen, distort(frame, *at, m));
        if (vec3_length(miss) <= CLOSE_ENOUGH)
            return true;
        vec3 step = {m[2] * miss.x - m[1] * miss.y, m[0] * miss.y - m[1] * miss.x, 0};
        step = no_longer_than(vec3_scale(step, 1 / (m[0] * m[2] - m[1] * m[1])), radius / 2);
        *at = no_longer_than(vec3_add(*at, step), (radius + 3 * frame->fold) / 4);
    }
    return false;
}

bool lens_bearing(const camera_frame *frame, double x, double y, vec3 *bearing) {
    vec3 at = {(x - frame->cx) / frame->fx, (y - frame->cy) / frame->fy, 0};
    bool has_image = !frame->is_distorted || undistort(frame, at, &at);
    if (frame->lens == PHOTIC_EQUIRECTANGULAR) {
        *bearing = (vec3){cos(at.y) * sin(at.x), sin(at.y), cos(at.y) * cos(at.x)};
        return true;
    }
    *bearing = (vec3){at.x, at.y, 1};
    if (frame->lens == PHOTIC_RECTILINEAR)
        return has_image;
    double angle = vec3_length(at);
    *bearing = vec3_add_scaled((vec3){0, 0, cos(angle)}, vec3_normalize(at), sin(angle));
    return has_image && angle <= M_PI;
}

bool camera_ray(const camera_frame *frame, double x, double y, vec3 *origin, vec3 *direction) {
    vec3 bearing;
    bool has_image = lens_bearing(frame, x, y, &bearing);
    vec3 shift = vec3_add_scaled(vec3_scale(frame->right, bearing.x), frame->down, bearing.y);
    *origin = frame->orthographic ? vec3_add(frame->eye, shift) : frame->eye;
    *direction = frame->orthographic
                     ? frame->forward
                     : vec3_normalize(vec3_add_scaled(shift, frame->forward, bearing.z));
    return has_image;
}

bool camera_project(const camera_frame *frame, vec3 point, camera_spot *spot) {
    vec3 arm = vec3_sub(point, frame->eye);
    vec3 at = {vec3_dot(arm, frame->right), vec3_dot(arm, frame->down), 0};
    double depth = vec3_dot(arm, frame->forward), slopes[3];
    bool is_flat = frame->lens == PHOTIC_RECTILINEAR;
    double scale = frame->orthographic ? 1 : 1 / (is_flat ? depth : vec3_length(arm));
    if (frame->lens == PHOTIC_EQUIRECTANGULAR)
        at = (vec3){atan2(at.x, depth), atan2(at.y, hypot(at.x, depth)), 0};
    else if (frame->lens == PHOTIC_FISHEYE)
        at = vec3_scale(vec3_normalize(at), atan2(vec3_length(at), depth));
    else
        at = vec3_scale(at, scale);
    vec3 seen = distort(frame, at, slopes);
    *spot = (camera_spot){frame->cx + frame->fx * seen.x, frame->cy + frame->fy * seen.y,
                          frame->orthographic ? frame->forward : vec3_normalize(arm),
                          frame->fx * frame->fy * scale * scale};
    return (depth > 0 || !is_flat) && vec3_length(at) <= frame->fold;
}
