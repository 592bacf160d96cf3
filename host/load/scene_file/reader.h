/* What the parts of the scene file reader share. */
#ifndef PHOTIC_LOAD_SCENE_FILE_READER_H
#define PHOTIC_LOAD_SCENE_FILE_READER_H

#include "load/common/model.h"
#include "load/common/name_table.h"
#include "load/scene_file/fields.h"
#include "scene/scene.h"

/* A model file whose shapes have moved into the scene. Its instances, lights and camera remain. */
typedef struct stored_model {
    photic_scene *rest;
    struct scene_animation *animation; /* now the scene's; or NULL */
} stored_model;

typedef struct scene_reader {
    model_source source; /* of the scene file, without its bytes */
    const photic_load_options *options;
    photic_scene *scene;
    name_table material_indices;
    /* Into `models`, by options and name, and by options and real path. It owns its names. */
    name_table model_indices;
    ARRAY(stored_model) models;
    bool wants_model_lights, wants_model_camera;
} scene_reader;

/* Each takes the value of its key, which may be absent. */
photic_status read_materials(scene_reader *reader, json_item at);
photic_status read_light(scene_reader *reader, json_item at);
photic_status read_object(scene_reader *reader, json_item at);

photic_status read_cameras(scene_reader *reader, json_item root);

/* A camera with no eye or target yet, whose intrinsics would be for that picture. */
photic_camera unplaced_camera(const photic_settings *settings);
/* Lays an object's keys over an unplaced camera, and leaves it unchecked. One that is posed by a
 * matrix is aimed into `bounds`. */
photic_status parse_camera(json_item at, box3 bounds, photic_camera *camera);
/* A square matrix, as a list of rows or as one list of numbers. */
void item_matrix(json_item at, size_t side, double *rows);
/* photic_camera_set_pose, with the target aimed into `bounds`. */
photic_status pose_camera(json_item at, const double rows[16], box3 bounds, photic_camera *camera);

/* Makes the shape of a `mesh` object. The caller releases it, even after a failure. */
photic_status read_mesh(json_item object, shape *mesh);

/* Places the object's model. `placement` has the transform, material and object. */
photic_status place_model(scene_reader *reader, json_item object,
                          const photic_load_options *options, const instance *placement);

/* The existing file that an item names, relative to the scene file. free() the path. */
static inline photic_status find_named_file(const scene_reader *reader, json_item at, char **path) {
    const char *name = item_string(at, NULL, "");
    TRY(item_locate(
        at, path_find(&reader->source, reader->source.path, name, path, at.document->error)));
    return *path ? PHOTIC_OK : ITEM_FAIL(at, "cannot find the file \"%s\"", name);
}

/* Entries that need no scene. Settings keep what is left out, and a map names an image's index. */
photic_status parse_settings(json_item at, photic_settings *settings);
photic_status parse_light(json_item at, photic_light *light);
photic_status parse_material(json_item at, photic_material *material);

#endif
