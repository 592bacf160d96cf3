/* Older formats do not say what kind of image a map is, so the texels have to. */
#ifndef PHOTIC_LOAD_COMMON_IMAGE_USE_H
#define PHOTIC_LOAD_COMMON_IMAGE_USE_H

#include "scene/scene.h"

enum {
    ALPHA_CHANNEL = 3
};

/* What an image's texels say about its use. Unknown when zeroed. */
typedef struct image_use {
    bool examined;
    bool has_alpha, holds_normals;
    photic_alpha_mode modes[4]; /* the one that suits each channel as an opacity */
    const char *path;           /* set by the caller, if the image is a file */
    int32_t normals;            /* the normal map made from its heights, or 0 */
    double normals_scale;       /* by which the heights were multiplied for that */
} image_use;

/* `uses` has an entry for each of the scene's images, and keeps what was found. */
const image_use *image_examine(const photic_scene *scene, image_use *uses, int32_t image);

/* Makes the material's normal map, which is a map of heights, into that of the surface with those
 * heights. Its normal_scale multiplies them. */
photic_status image_heights_to_normals(photic_scene *scene, image_use *uses,
                                       photic_material *material, photic_error *error);

#endif
