/* stb_image before 2.28 writes past a Huffman table of more than 256 codes, so they are counted
 * before it sees the file. */
#ifndef PHOTIC_IMAGE_JPEG_TABLES_H
#define PHOTIC_IMAGE_JPEG_TABLES_H

#include "base/file.h"

/* True for a file that is no JPEG. */
bool jpeg_tables_fit(const file_data *file);

#endif
