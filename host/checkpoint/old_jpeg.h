/* Version 1 has the fingerprint of JPEG pictures as stb_image decodes them. That rounds differently
 * from libjpeg, which is all that sets the two apart. */
#ifndef PHOTIC_CHECKPOINT_OLD_JPEG_H
#define PHOTIC_CHECKPOINT_OLD_JPEG_H

#include "scene/scene.h"

typedef photic_status jpeg_visitor(void *user, const byte_image *now, const byte_image *old,
                                   photic_error *error);

/* Decodes each JPEG that the scene was loaded from in both ways. */
photic_status old_jpegs_visit(const photic_scene *scene, jpeg_visitor *visit, void *user,
                              photic_error *error);

#endif
