/* A picture's planes as a device holds them. */
#ifndef PHOTIC_LAUNCH_PLANES_H
#define PHOTIC_LAUNCH_PLANES_H

#include "launch/launcher.h"

/* As plane_pixel_bytes, but that positions are floats in device space. */
size_t device_pixel_bytes(int plane);
size_t device_planes_bytes(uint32_t planes);

/* Turns a device's pixels into the host's, at the same address or another. */
void pixels_from_device(space space, int plane, const void *from, void *to, size_t count);

/* Pixels of a plane of sums, and where their means and bytes go: either may be NULL. */
typedef struct development {
    device_buffer *sums;
    uint32_t first, count, samples;
    device_buffer *means, *bytes;
} development;

/* Before a queue develops anything, and while it is idle. */
photic_status upload_tone(launcher *launcher, int queue, const photic_settings *settings,
                          photic_error *error);
photic_status launch_develop(launcher *launcher, int queue, const development *what,
                             photic_error *error);

#endif
