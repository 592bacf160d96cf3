/* The inside of a launcher. */
#ifndef PHOTIC_LAUNCH_LAUNCHER_H
#define PHOTIC_LAUNCH_LAUNCHER_H

#include "launch/launch.h"
#include "launch/learn/memory.h"
#include "launch/resident.h"
#include "launch/scratch.h"
#include "work.h"

/* A small buffer that is written only when its content changes. */
typedef struct upload {
    scratch on_device;
    ARRAY(char) sent, next;
} upload;

/* The buffers of a wave of paths, in the order of the kernels' WAVE_PARAMETERS. */
typedef enum wave_buffer {
    WAVE_STEPS,
    WAVE_RAYS,
    WAVE_PATHS,
    WAVE_HITS,
    WAVE_SHADOWS,
    WAVE_AT_STAKE,
    WAVE_LAYERED,
    WAVE_COLORS,
    WAVE_GUIDES,
    WAVE_BUFFERS
} wave_buffer;

/* What belongs to each of the device's queues, so that neither waits for the other. */
typedef struct queue_state {
    device_buffer *counters;
    photic_ray_counts counted; /* what they held when last read */
    bool has_news;
    upload views, tone;
    scratch planes[PLANE_COUNT], wave[WAVE_BUFFERS];
    scratch staging; /* pinned */
} queue_state;

struct launcher {
    device *device;
    program_list programs;
    resident_scene scene;
    learned_views learned;
    queue_state queues[DEVICE_QUEUES];
    uint64_t scene_size;
    size_t transfer_limit; /* the most bytes of pixels or rays that a queue may hold */
    size_t wave_limit;     /* the same of paths */
    size_t most_paths;     /* in a wave: lowered once the device has refused the memory */
    bool prefers_one_kernel;
    uint64_t camera_rays; /* since the rays were last counted */
};

/* Views of one size, and where their pixels lie on the device: see launch_record. */
typedef struct target {
    int queue;
    const stage *stages;
    uint32_t view_count;
    device_buffer *planes[PLANE_COUNT]; /* NULL for those that are not to be rendered */
    uint32_t top_row;
    device_buffer *learned; /* launch_unit sets it */
} target;

/* The program of that kind for the scene, and for views that need `view_features`. */
photic_status launcher_program(launcher *launcher, program_kind kind, uint32_t view_features,
                               device_program **program, photic_error *error);

/* Queues a kernel. Its arguments are the scene's and the counters, and then those of `launch`. */
photic_status launcher_run(launcher *launcher, int queue, program_kind kind, device_launch launch,
                           photic_error *error);

/* The same for a kernel with a work-item for each of its `items`, or with fewer that take
 * one after another. */
photic_status launcher_run_items(launcher *launcher, int queue, program_kind kind,
                                 device_launch launch, photic_error *error);

static inline uint32_t tile_count(uint32_t width, uint32_t rows) {
    return (width + TILE_WIDTH - 1) / TILE_WIDTH * ((rows + TILE_HEIGHT - 1) / TILE_HEIGHT);
}

/* The fewest work-items that keep a GPU busy. */
size_t launcher_full_load(const launcher *launcher);

/* The same if they take more work as they finish: about as many as it can hold at once. */
static inline size_t launcher_resident_load(const launcher *launcher) {
    return launcher_full_load(launcher) / 4;
}

/* Sends `next` to the device, unless it is there. The queue must be idle. */
photic_status upload_send(device *device, int queue, upload *upload, photic_error *error);

/* Flattens the views of the scene that it has, and sends them in that way. */
photic_status upload_views(launcher *launcher, int queue, const stage *stages, size_t count,
                           upload *views, photic_error *error);
void upload_release(upload *upload);

/* Queues a unit's samples and passes for each of the target's views. */
photic_status launch_unit(launcher *launcher, const target *target, const work_unit *unit,
                          photic_error *error);

#endif
