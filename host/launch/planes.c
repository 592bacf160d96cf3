#include "launch/planes.h"

#include "image/tonemap.h"

#include <string.h>

enum {
    PLANE_POSITION = PLANE_FIRST_PASS + PHOTIC_PASS_POSITION,
    DEVELOP_GROUP_SIZE = 256
};

size_t device_pixel_bytes(int plane) {
    return plane == PLANE_POSITION ? sizeof(float[3]) : plane_pixel_bytes(plane);
}

size_t device_planes_bytes(uint32_t planes) {
    size_t bytes = 0;
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        bytes += planes >> plane & 1 ? device_pixel_bytes(plane) : 0;
    return bytes;
}

/* From the end, since the floats may lie in the first half of the doubles. */
static void widen_positions(space space, const char *floats, double *doubles, size_t count) {
    for (size_t i = count; i-- > 0;) {
        float own[3];
        memcpy(own, floats + i * sizeof own, sizeof own);
        vec3 position = vec3_add_scaled(space.center, vec3_from_floats(own), 1 / space.scale);
        vec3_store(isnan(own[0]) ? (vec3){0, 0, 0} : position, doubles + 3 * i);
    }
}

void pixels_from_device(space space, int plane, const void *from, void *to, size_t count) {
    if (plane == PLANE_POSITION)
        widen_positions(space, from, to, count);
    else if (from != to)
        memcpy(to, from, count * plane_pixel_bytes(plane));
}

photic_status upload_tone(launcher *launcher, int queue, const photic_settings *settings,
                          photic_error *error) {
    upload *tone = &launcher->queues[queue].tone;
    if (!ARRAY_RESERVE(tone->next, sizeof(tone_record)))
        return FAIL_MEMORY(error);
    tone->next.count = sizeof(tone_record);
    tonemap_prepare(settings, (tone_record *)tone->next.items);
    return upload_send(launcher->device, queue, tone, error);
}

photic_status launch_develop(launcher *launcher, int queue, const development *what,
                             photic_error *error) {
    float samples = (float)what->samples;
    device_argument arguments[] = {{what->sums, 0},
                                   {&what->first, sizeof what->first},
                                   {&what->count, sizeof what->count},
                                   {&samples, sizeof samples},
                                   {launcher->queues[queue].tone.on_device.buffer, 0},
                                   {what->means, 0},
                                   {what->bytes, 0}};
    device_launch launch = {NULL,        "develop",         arguments, COUNT_OF(arguments),
                            what->count, DEVELOP_GROUP_SIZE};
    TRY(launcher_program(launcher, PROGRAM_DEVELOP, 0, &launch.program, error));
    return device_run(launcher->device, queue, &launch, error);
}
