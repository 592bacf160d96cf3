/* A file as one object of a scene. */
#include "scene/access.h"
#include "scene/merge.h"

#include <string.h>

photic_status photic_scene_add_model(photic_scene *scene, const char *path,
                                     const photic_load_options *options, const double *pose,
                                     bool normalize, uint32_t *object, photic_error *error) {
    REQUIRE(scene && path, error);
    photic_scene *model;
    TRY(photic_scene_load(path, options, &model, error));
    const char *slash = strrchr(path, '/');
    photic_status status = EDITING(
        scene, error,
        scene_adopt(scene, model, slash ? slash + 1 : path, pose, normalize, object, error));
    photic_scene_destroy(model);
    return status;
}
