/* The files that PoCL unpacks into our cache, or compiles there. It trusts whatever it finds, and
 * crashes on a file that is cut short, but it makes a missing one again. */
#ifndef PHOTIC_DEVICE_UNPACKED_H
#define PHOTIC_DEVICE_UNPACKED_H

#include "base/file.h"

/* Removes the damaged files of the program that `binary` holds, and marks its others as used. With
 * NULL it removes those of all programs. */
void unpacked_remove_damaged(const file_data *binary);

/* PoCL packs a binary from those files. If they were deleted meanwhile, loading it would abort. */
bool unpacked_lacks_files(const void *binary, size_t size);

#endif
