/* The steps that take one scene to its files. */
#ifndef PHOTIC_CLI_RENDER_H
#define PHOTIC_CLI_RENDER_H

#include "writer.h"

/* Zero all but the first two fields. */
typedef struct render_run {
    const invocation *call;
    scene_setup *setup;
    output_plan plan;
    photic_job job;
    writer writer;
    progress_bar bar;
    photic_stats stats; /* the renderer's, when it had drawn this scene */
    uint32_t wanted_samples, fewest_samples;
    uint32_t finished_views;
    bool cancelled; /* the job has been told to stop */
    /* The first view that an interrupt cut short. */
    bool has_partial, kept_existing;
    uint32_t partial_samples;
    file_path partial_path; /* empty if only the checkpoint has it */
} render_run;

/* Loads the scene and checks the outputs. */
photic_status render_prepare(render_run *run, photic_error *error);
/* Only these two use the setup's renderer and scene. Interrupts must be recorded from the second
 * until render_finish returns. */
photic_status render_upload(render_run *run, photic_error *error);
photic_status render_draw(render_run *run, photic_error *error);
/* Must follow render_draw, whose status is `drawn`. Waits for the files, and says how it went. */
photic_status render_finish(render_run *run, photic_status drawn, photic_error *error);

#endif
