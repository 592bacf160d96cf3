/* The reader of JSON scene files. docs/scene-file.md describes the format. */
#ifndef PHOTIC_LOAD_SCENE_FILE_SCENE_FILE_H
#define PHOTIC_LOAD_SCENE_FILE_SCENE_FILE_H

#include "scene/scene.h"

/* Reads a scene file's text into an empty scene. On failure the caller destroys the scene. */
photic_status scene_file_read(const char *text, size_t size, const char *path,
                              const photic_load_options *options, photic_scene *scene,
                              photic_error *error);

#endif
