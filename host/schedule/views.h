/* A job's views: their cameras, and the world that each has. */
#ifndef PHOTIC_SCHEDULE_VIEWS_H
#define PHOTIC_SCHEDULE_VIEWS_H

#include "scene/posing.h"
#include "schedule/frames.h"

typedef struct job_views {
    photic_renderer *renderer;
    const photic_job *job;
    posing posing;
    view_window window; /* the views that the renderer is ready for; no posing if none is needed */
    uint32_t window_views;    /* the most that it holds */
    photic_kept_colors *kept; /* the job's, or NULL */
    double fixed_depth;       /* with a floor: how far down what is not posed reaches */
    uint32_t passes;          /* the job's, and those that its flow needs */
    motion motion;            /* from the window's time to the next, if the job has flow */
} job_views;

/* Checks every view that has a camera. Close them even after a failure, and do not move the struct
 * meanwhile. */
photic_status views_open(job_views *views, photic_renderer *renderer, const photic_job *job,
                         photic_error *error);
void views_close(job_views *views);

/* Moves the window, if the view is outside it. No view may then be under way. */
photic_status views_reach(job_views *views, uint32_t index, photic_error *error);

photic_status views_prepare(const job_views *views, uint32_t index, view *view,
                            photic_error *error);

/* The same with another camera and settings. */
photic_status views_prepare_as(const job_views *views, uint32_t index, const photic_camera *camera,
                               const photic_settings *settings, view *view, photic_error *error);

/* Completes a picture of the window, and hands it to the job's caller. */
photic_status views_deliver(const job_views *views, uint32_t index, photic_picture *picture,
                            photic_error *error);

#endif
