#include "reference/blur.h"

#include "base/hash.h"

/* Trials take turns at errors of 16, 4, 1, 1/4 and 1/16 times a float's rounding. */
static const double LARGEST_ERROR = 0x1p-20;
enum {
    ERROR_SIZES = 5
};

ref_blur ref_blur_of(const ref_world *world, ref_ray ray, uint32_t trial) {
    if (trial == 0)
        return (ref_blur){0};
    /* A device's coordinates count from the middle of the scene. */
    box3 bounds = world->scene->bounds;
    double reach =
        box3_diagonal(bounds) / 2 + vec3_length(vec3_sub(ray.origin, box3_center(bounds)));
    double error = ldexp(LARGEST_ERROR, -2 * (int)(trial % ERROR_SIZES));
    vec3 line[2] = {ray.origin, ray.direction};
    return (ref_blur){hash_bytes(trial, line, sizeof line), error,
                      isfinite(reach) ? error * reach : 0};
}

vec3 ref_blur_noise(const ref_blur *blur, uint64_t name, double size) {
    double noise[3];
    uint64_t bits = blur->key + hash_mix(name);
    for (int i = 0; i < 3; i++) {
        bits = hash_mix(bits);
        noise[i] = size * ((double)(bits >> 11) * 0x1p-52 - 1);
    }
    return vec3_from(noise);
}

ref_ray ref_blur_origin(const ref_world *world, ref_ray ray, uint32_t trial) {
    ref_blur blur = ref_blur_of(world, ray, trial);
    ray.origin = vec3_add(ray.origin, ref_blur_noise(&blur, 0, blur.distance));
    return ray;
}
