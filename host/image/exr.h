/* What reading and writing OpenEXR files share. */
#ifndef PHOTIC_IMAGE_EXR_H
#define PHOTIC_IMAGE_EXR_H

#include <openexr.h>

/* Without a handler the library prints its errors. */
static inline void exr_stay_silent(exr_const_context_t context, exr_result_t code,
                                   const char *message) {
    (void)context, (void)code, (void)message;
}

#endif
