#include "film/picture.h"

#include "image/tonemap.h"

#include <string.h>

/* Below this many pixels, waking threads costs more than it saves. */
#define PIXELS_WORTH_THREADS 4e6

static void average(float *means, const float *sums, size_t count, float samples) {
    if (samples == 1 && means == sums)
        return; /* a sample is always finite */
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        means[i] = mean_of(sums[i], samples);
}

static void develop_band(const film *film, uint32_t index, const band *means) {
    const band_progress *progress = &film->progress[index];
    band from = band_run(&film->pixels, index, 1, PLANES_ALL);
    band to = band_run(means, index, 1, PLANES_ALL);
    for (int plane = 0; progress->samples && plane <= PLANE_GUIDES; plane++)
        if (to.planes[plane])
            average(to.planes[plane], from.planes[plane],
                    band_plane_bytes(&to, plane) / sizeof(float), (float)progress->samples);
    if (means != &film->pixels)
        band_copy(&to, &from, PLANES_PASSES);
    band_clear(&to, band_lacks(progress));
}

void film_develop(const film *film, const band *means) {
#pragma omp parallel for if ((double)band_pixels(means) > PIXELS_WORTH_THREADS)
    for (uint32_t i = 0; i < film->band_count; i++)
        develop_band(film, i, means);
}

void band_tone_map(const band *means, const photic_settings *settings) {
    byte_raster bytes = {means->width, means->row_count, COLOR_CHANNELS,
                         means->planes[PLANE_BYTES]};
    if (bytes.levels)
        tonemap(means->planes[PLANE_COLOR], settings, &bytes);
}

photic_picture picture_from_band(band *band, uint32_t planes, uint32_t samples) {
    band_release(band, ~planes | PLANES_GUIDES);
    photic_picture picture = {.width = band->width,
                              .height = band->row_count,
                              .samples = samples,
                              .color = band->planes[PLANE_COLOR],
                              .rgba8 = band->planes[PLANE_BYTES],
                              .borrowed = band->borrowed};
    memcpy(picture.passes, band->planes + PLANE_FIRST_PASS, sizeof picture.passes);
    memset(band->planes, 0, sizeof band->planes);
    return picture;
}

static band band_of(float *color, uint8_t *rgba8, void *const passes[PHOTIC_PASS_COUNT]) {
    band whole = {.planes = {[PLANE_COLOR] = color, [PLANE_BYTES] = rgba8}};
    memcpy(whole.planes + PLANE_FIRST_PASS, passes, PHOTIC_PASS_COUNT * sizeof *passes);
    return whole;
}

band band_from_buffers(const photic_buffers *buffers, const photic_settings *settings,
                       uint32_t view, uint32_t planes) {
    band lent = band_of(buffers->color, buffers->rgba8, buffers->passes);
    lent.width = settings->width;
    lent.row_count = settings->height;
    lent.borrowed = band_planes(&lent) & planes;
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        lent.planes[plane] = lent.borrowed >> plane & 1 ? (char *)lent.planes[plane] +
                                                              view * band_plane_bytes(&lent, plane)
                                                        : NULL;
    return lent;
}

void picture_drop_passes(photic_picture *picture, uint32_t passes) {
    band planes = band_of(NULL, NULL, picture->passes);
    planes.borrowed = picture->borrowed;
    band_release(&planes, passes << PLANE_FIRST_PASS);
    memcpy(picture->passes, planes.planes + PLANE_FIRST_PASS, sizeof picture->passes);
}

void photic_picture_free(photic_picture *picture) {
    if (!picture)
        return;
    band planes = band_of(picture->color, picture->rgba8, picture->passes);
    planes.borrowed = picture->borrowed;
    band_release(&planes, PLANES_ALL);
    *picture = (photic_picture){0};
}
