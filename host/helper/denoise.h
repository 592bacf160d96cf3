/* The messages of SERVICE_DENOISE, which sends an empty one when it is ready. */
#ifndef PHOTIC_HELPER_DENOISE_H
#define PHOTIC_HELPER_DENOISE_H

#include <stdint.h>

/* Then the colours, then the guides if they have channels: albedo and normal. The answer is the
 * colours, with their first three channels filtered. Any number of requests may follow. */
typedef struct denoise_request {
    uint32_t width, height;
    uint32_t color_channels, guide_channels; /* floats a pixel */
} denoise_request;

#endif
