#include "film/band.h"

#include <string.h>

size_t plane_pixel_bytes(int plane) {
    static const size_t bytes[PLANE_FIRST_PASS] = {sizeof(float[COLOR_CHANNELS]),
                                                   sizeof(float[GUIDE_CHANNELS]), COLOR_CHANNELS};
    return plane < PLANE_FIRST_PASS ? bytes[plane]
                                    : pass_pixel_bytes((photic_pass)(plane - PLANE_FIRST_PASS));
}

uint32_t band_planes(const band *band) {
    uint32_t planes = 0;
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if (band->planes[plane])
            planes |= 1U << plane;
    return planes;
}

size_t band_plane_bytes(const band *band, int plane) {
    return band_pixels(band) * plane_pixel_bytes(plane);
}

size_t band_bytes(const band *band, uint32_t planes) {
    size_t bytes = 0;
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if (planes >> plane & 1)
            bytes += band_plane_bytes(band, plane);
    return bytes;
}

photic_status band_allocate(band *band, uint32_t planes, photic_error *error) {
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if (!(band->borrowed >> plane & 1))
            band->planes[plane] = planes >> plane & 1
                                      ? memory_allocate_aligned(band_plane_bytes(band, plane), 1)
                                      : NULL;
    if (band_planes(band) == planes)
        return PHOTIC_OK;
    band_release(band, PLANES_ALL);
    return FAIL(error, PHOTIC_ERROR_SYSTEM, "out of memory: %ux%u pixels need %zu MiB", band->width,
                band->row_count, (band_bytes(band, planes) >> 20) + 1);
}

void band_release(band *band, uint32_t planes) {
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        if ((planes & ~band->borrowed) >> plane & 1)
            free(band->planes[plane]);
        if (planes >> plane & 1)
            band->planes[plane] = NULL;
    }
}

band band_part(const band *whole, uint32_t first_row, uint32_t row_count, uint32_t planes) {
    band part = {.width = whole->width, .first_row = first_row, .row_count = row_count};
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if (planes >> plane & 1 && whole->planes[plane])
            part.planes[plane] =
                (char *)whole->planes[plane] +
                (size_t)(first_row - whole->first_row) * whole->width * plane_pixel_bytes(plane);
    return part;
}

void band_copy(const band *target, const band *source, uint32_t planes) {
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if (planes >> plane & 1 && source->planes[plane])
            memcpy(target->planes[plane], source->planes[plane], band_plane_bytes(source, plane));
}

void band_clear(const band *band, uint32_t planes) {
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if (planes >> plane & 1 && band->planes[plane])
            memset(band->planes[plane], 0, band_plane_bytes(band, plane));
}
