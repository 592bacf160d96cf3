/* From options to a renderer, a scene, settings and cameras: what the commands share. */
#ifndef PHOTIC_CLI_SETUP_H
#define PHOTIC_CLI_SETUP_H

#include "command.h"

typedef struct scene_setup {
    photic_renderer *renderer;
    photic_scene *scene;
    photic_settings settings;
    photic_camera *cameras;
    double *times; /* of each view under --fps, else NULL */
    uint32_t view_count;
    double load_seconds, write_seconds;
} scene_setup;

/* Take the steps that a command needs, in this order, on a zeroed setup. The devices start in the
 * background while the scene loads. Close the setup after a failure too. */
photic_status setup_start_devices(const invocation *call, scene_setup *setup, photic_error *error);
/* Loads the first operand, or the built-in Cornell box, and lays the options over its settings. */
photic_status setup_load(const invocation *call, scene_setup *setup, photic_error *error);
photic_status setup_place_cameras(const invocation *call, scene_setup *setup, photic_error *error);
void setup_close(scene_setup *setup);

/* Writes the file of --stats, if that was given. */
photic_status setup_write_stats(const invocation *call, const scene_setup *setup,
                                photic_error *error);

#endif
