#include "base/memory.h"
#include "image/encode.h"

#include <inttypes.h>

photic_status pfm_encode(const raster *values, FILE *stream, photic_error *error) {
    size_t channels = values->channels == 1 ? 1 : 3;
    float *row = memory_allocate_zeroed(values->width, channels * sizeof(float));
    if (!row)
        return FAIL_MEMORY(error);
    fprintf(stream, "%s\n%" PRIu32 " %" PRIu32 "\n%s\n", channels == 1 ? "Pf" : "PF", values->width,
            values->height, HOST_IS_LITTLE_ENDIAN ? "-1.0" : "1.0");
    for (size_t y = values->height; y-- > 0;) {
        for (size_t c = 0; c < MIN(channels, values->channels); c++)
            for (size_t x = 0; x < values->width; x++)
                row[x * channels + c] = (float)raster_sample(values, y * values->width + x, c);
        fwrite(row, channels * sizeof(float), values->width, stream);
    }
    free(row);
    return PHOTIC_OK;
}
