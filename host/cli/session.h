/* From options to a renderer, a scene, settings and cameras: what the commands share. */
#ifndef PHOTIC_CLI_SESSION_H
#define PHOTIC_CLI_SESSION_H

#include "command.h"

typedef struct session {
    photic_renderer *renderer;
    photic_scene *scene;
    photic_settings settings;
    photic_camera *cameras;
    uint32_t view_count;
    double load_seconds, write_seconds;
} session;

/* Take the steps that a command needs, in this order, on a zeroed session. The devices start in the
 * background while the scene loads. Close the session after a failure too. */
photic_status session_start_devices(const invocation *call, session *work, photic_error *error);
/* Loads the first operand, or the built-in Cornell box, and lays the options over its settings. */
photic_status session_load(const invocation *call, session *work, photic_error *error);
photic_status session_place_cameras(const invocation *call, session *work, photic_error *error);
void session_close(session *work);

/* Writes the file of --stats, if that was given. */
photic_status session_write_stats(const invocation *call, const session *work, photic_error *error);

#endif
