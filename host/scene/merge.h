/* Moving a model, which was read into a scene of its own, into another scene. */
#ifndef PHOTIC_SCENE_MERGE_H
#define PHOTIC_SCENE_MERGE_H

#include "scene/scene.h"

typedef enum merge_terms {
    MERGE_SHARED, /* the model's material 0 becomes the scene's, and its content stays for good */
    MERGE_OWNED   /* it keeps its own material 0, and its content is released */
} merge_terms;

/* Takes the model's shapes, materials, images and animations. Its instances are left to it, with
 * indices into `scene`, and with their objects' ids as their nodes. It may then only be destroyed.
 */
photic_status scene_merge(photic_scene *scene, photic_scene *model, merge_terms terms,
                          photic_error *error);

/* Merges the model and places it as one object. A failure leaves `scene` as it was. */
photic_status scene_adopt(photic_scene *scene, photic_scene *model, const char *name,
                          const double *pose, bool normalize, uint32_t *object,
                          photic_error *error);

#endif
