#include "reference/camera.h"

#include "scene/lens.h"

static const uint32_t HALF = 1U << 31, EIGHTH = 1U << 29;

static vec3 in_picture_plane(const camera_frame *camera, double right, double down) {
    return vec3_add_scaled(vec3_scale(camera->right, right), camera->down, down);
}

/* `lens` leads from the lens's centre to the point where the ray starts. */
static ref_ray ray_through(const stage *stage, double x, double y, vec3 lens) {
    const camera_frame *camera = &stage->camera;
    vec3 bearing;
    if (!lens_bearing(camera, x, y, &bearing)) {
        vec3 back = vec3_scale(camera->forward, -1);
        double beyond = lens_beyond(camera, stage->scene->bounds);
        return (ref_ray){vec3_add_scaled(camera->eye, back, beyond), back, 0, INFINITY};
    }
    vec3 shift = in_picture_plane(camera, bearing.x, bearing.y);
    vec3 origin = camera->orthographic ? vec3_add(camera->eye, shift) : camera->eye;
    vec3 direction =
        camera->orthographic ? camera->forward : vec3_add_scaled(shift, camera->forward, bearing.z);
    direction = vec3_add_scaled(direction, lens, -1 / camera->focus);
    return (ref_ray){vec3_add(origin, lens), vec3_normalize(direction),
                     camera->near * vec3_length(direction), INFINITY};
}

ref_ray ref_central_ray(const stage *stage, uint32_t x, uint32_t y) {
    return ray_through(stage, x + 0.5, y + 0.5, (vec3){0});
}

static void sobol_point(uint32_t index, uint32_t point[2]) {
    point[0] = point[1] = 0;
    for (uint32_t x = HALF, y = HALF; index; index >>= 1, x >>= 1, y ^= y >> 1)
        if (index & 1)
            point[0] ^= x, point[1] ^= y;
}

void ref_pattern_point(uint32_t sample, uint32_t point[2]) {
    sobol_point(sample, point);
    for (int i = 0; i < 2; i++)
        point[i] ^= (point[i] & HALF ? HALF - 1 : 0) ^ (i ? 3 * EIGHTH : EIGHTH);
}

ref_ray ref_sample_ray(ref_tracer *tracer, uint32_t x, uint32_t y, uint32_t sample) {
    const stage *stage = tracer->stage;
    uint64_t pixel = hash_mix(hash_mix(stage->settings.seed + 1ULL) + ((uint64_t)y << 32 | x));
    tracer->x = x, tracer->y = y, tracer->sample = sample;
    tracer->random = hash_mix(pixel + sample / STRATA);
    bool phong = stage->settings.integrator == PHOTIC_PHONG;
    if (phong && stage->settings.samples == 1)
        return ref_central_ray(stage, x, y);

    uint32_t point[2];
    if (phong) {
        ref_pattern_point(sample, point);
    } else {
        sobol_point(sample, point);
        point[0] ^= (uint32_t)pixel, point[1] ^= (uint32_t)(pixel >> 32);
    }
    double radius = stage->camera.aperture * sqrt(ref_random(tracer));
    double angle = 2 * M_PI * ref_random(tracer);
    vec3 lens = in_picture_plane(&stage->camera, radius * cos(angle), radius * sin(angle));
    return ray_through(stage, x + point[0] * 0x1p-32, y + point[1] * 0x1p-32, lens);
}
