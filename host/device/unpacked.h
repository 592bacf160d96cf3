/* The files that PoCL unpacks into our cache, or compiles there. It trusts whatever it finds, and
 * crashes on a file that is cut short, but it makes a missing one again. */
#ifndef PHOTIC_DEVICE_UNPACKED_H
#define PHOTIC_DEVICE_UNPACKED_H

#include "base/file.h"

/* Removes the damaged files of the program that `binary` holds, or with NULL those of all programs.
 */
void unpacked_remove_damaged(const file_data *binary);

#endif
