/* Chooses the decoder for a file, by its content. */
#ifndef PHOTIC_IMAGE_READ_H
#define PHOTIC_IMAGE_READ_H

#include "image/stored.h"

/* After a failure the image has no pixels. `name` is for messages. */
photic_status stored_image_decode(const void *bytes, size_t size, const char *name,
                                  stored_form form, stored_image *image, photic_error *error);
photic_status stored_image_read(const char *path, stored_form form, stored_image *image,
                                photic_error *error);

#endif
