/* Portable float maps: "PF" or "Pf", the size, a scale whose sign gives the byte order, and then
 * the rows from the bottom up. */
#include "base/memory.h"
#include "image/decode.h"
#include "image/raster.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_HEADER = 256
};

static const char BLANKS[] = " \t\r\n";

typedef struct pfm_header {
    int64_t width, height;
    size_t channels, size;
    bool little_endian;
} pfm_header;

static photic_status parse_header(const char *text, pfm_header *header, photic_error *error) {
    char *cursor;
    header->channels = text[1] == 'F' ? 3 : 1;
    header->width = strtoll(text + 2, &cursor, 10);
    header->height = strtoll(cursor, &cursor, 10);
    cursor += strspn(cursor, BLANKS);
    header->little_endian = *cursor == '-';
    size_t scale_length = strspn(cursor, "+-.0123456789eE");
    cursor += scale_length;
    if (scale_length == 0 || !*cursor || !strchr(BLANKS, *cursor))
        return FAIL_INPUT(error, "byte %td: damaged PFM header", cursor - text);
    header->size = (size_t)(cursor - text) + (strncmp(cursor, "\r\n", 2) == 0 ? 2 : 1);
    return image_check_size(header->width, header->height, error);
}

photic_status pfm_decode(const file_data *file, stored_image *image, photic_error *error) {
    pfm_header header;
    char text[MAX_HEADER] = "";
    memcpy(text, file->bytes, MIN(file->size, sizeof text - 1));
    TRY(parse_header(text, &header, error));
    size_t pixel_bytes = header.channels * sizeof(float);
    size_t needed = header.size + (size_t)(header.width * header.height) * pixel_bytes;
    if (file->size < needed)
        return FAIL_INPUT(error, "the file ends at byte %zu of %zu", file->size, needed);
    image_layout layout = {header.width, header.height, DEPTH_FLOATS, ORDER_FROM_BOTTOM};
    TRY(stored_image_begin(image, layout, error));
    const char *source = file->bytes + header.size;
    for (size_t line = 0; image->pixels && line < image->height; line++)
        for (size_t x = 0; x < image->width; x++, source += pixel_bytes) {
            float rgba[4] = {[3] = 1};
            for (size_t c = 0; c < 3; c++)
                rgba[c] =
                    (float)sample_read(source + c % header.channels * sizeof(float), SAMPLE_FLOAT,
                                       header.little_endian != HOST_IS_LITTLE_ENDIAN);
            stored_image_put(image, line, x, 1, rgba);
        }
    return PHOTIC_OK;
}
