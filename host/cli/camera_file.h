/* The file of --cameras. */
#ifndef PHOTIC_CLI_CAMERA_FILE_H
#define PHOTIC_CLI_CAMERA_FILE_H

#include "outputs.h"

/* Says before rendering whether the file can hold the views. */
photic_status check_cameras(const options *given, const scene_setup *setup, photic_error *error);
photic_status write_cameras(const options *given, const output_plan *plan, photic_error *error);

#endif
