/* The leading end of a link, and what both ends say. The serving end greets once; after that, each
 * request is followed by its sums so far, and each reply by its planes. Before the sums of a posed
 * view, the serving end says whether it lacks the job's poses. Structs travel as they lie in
 * memory. */
#ifndef PHOTIC_SCHEDULE_REMOTE_H
#define PHOTIC_SCHEDULE_REMOTE_H

#include "schedule/worker.h"

typedef struct greeting {
    char version[16];
    uint64_t fingerprint;
    photic_device_info device;
} greeting;

typedef struct request {
    photic_camera camera;
    camera_frame next_camera;
    photic_settings settings;
    uint32_t first_row, row_count, first_sample, sample_count, planes;
    double brief_work;
    double time;     /* of the scene's animation, or NaN if none has been set */
    uint64_t posing; /* its serial number, or 0 */
    uint32_t view, view_count, posed_count, has_times;
} request;

photic_status link_check(const photic_link *link, photic_error *error);

typedef enum direction {
    SEND,
    RECEIVE
} direction;

/* Moves those of `planes` that the band has. */
photic_status link_move_planes(const photic_link *link, direction direction, const band *band,
                               uint32_t planes, photic_error *error);

/* Moves a job's posed objects, their poses, and any times. */
photic_status link_move_poses(const photic_link *link, direction direction, const photic_job *job,
                              photic_error *error);

static inline uint32_t input_planes(const work_unit *unit) {
    return unit->first_sample ? PLANES_SUMS : 0;
}

/* Waits until the other end is ready, learns its device, and checks that it has the same scene. */
photic_status remote_meet(worker *worker, uint64_t fingerprint, photic_error *error);
photic_status remote_render(const photic_link *link, const view *view, const work_unit *unit,
                            unit_cost *cost, photic_error *error);

#endif
