/* Chooses the decoder for a file. */
#ifndef PHOTIC_IMAGE_READ_H
#define PHOTIC_IMAGE_READ_H

#include "image/stored.h"

/* Reads any format, which it tells by the content. */
photic_status stored_image_read(const char *path, stored_image *image, photic_error *error);

#endif
