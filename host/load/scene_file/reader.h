/* What the parts of the scene file reader share. */
#ifndef PHOTIC_LOAD_SCENE_FILE_READER_H
#define PHOTIC_LOAD_SCENE_FILE_READER_H

#include "load/common/model.h"
#include "load/scene_file/fields.h"
#include "scene/scene.h"

/* A model file whose shapes have moved into the scene. Its instances, lights and camera remain. */
typedef struct stored_model {
    photic_scene *rest;
} stored_model;

typedef struct scene_reader {
    model_source source; /* of the scene file, without its bytes */
    const photic_load_options *options;
    photic_scene *scene;
    json_t *material_indices; /* by name */
    json_t *model_indices;    /* into `models`, by radius and name, and by radius and real path */
    ARRAY(stored_model) models;
    bool wants_model_lights, wants_model_camera;
} scene_reader;

/* Each takes the value of its key, which may be absent. */
photic_status read_camera(scene_reader *reader, json_item at);
photic_status read_materials(scene_reader *reader, json_item at);
photic_status read_light(scene_reader *reader, json_item at);
photic_status read_object(scene_reader *reader, json_item at);

/* Makes the shape of a `mesh` object. The caller releases it, even after a failure. */
photic_status read_mesh(json_item object, shape *mesh);

/* Places the object's model. `placement` has the transform, material and object. */
photic_status place_model(scene_reader *reader, json_item object, double radius,
                          const instance *placement);

/* The existing file that an item names, relative to the scene file. free() the path. */
photic_status find_named_file(const scene_reader *reader, json_item at, char **path);

#endif
