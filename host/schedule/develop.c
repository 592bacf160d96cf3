#include "schedule/develop.h"

#include "base/clock.h"
#include "schedule/renderer.h"

#include <float.h>
#include <string.h>

/* Below this many pixels, waking threads costs more than it saves. */
#define PARALLEL_PIXELS 4e6

static void average(float *means, const float *sums, size_t count, float samples) {
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float mean = sums[i] / samples;
        float magnitude = fabsf(mean);
        float overflow = magnitude > FLT_MAX ? copysignf(FLT_MAX, mean) : 0; /* 0 for a NaN */
        means[i] = magnitude <= FLT_MAX ? mean : overflow;
    }
}

static void develop_stripe(const film *film, uint32_t index, const band *picture) {
    const stripe *stripe = &film->stripes[index];
    band from = stripes_band(&film->pixels, index, 1, PLANES_ALL);
    band to = stripes_band(picture, index, 1, PLANES_ALL);
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        if (!to.planes[plane])
            continue;
        size_t bytes = band_plane_bytes(&to, plane);
        bool is_pass = plane >= PLANE_FIRST_PASS;
        if (is_pass ? stripe->lacks_passes : stripe->samples == 0)
            memset(to.planes[plane], 0, bytes);
        else if (!is_pass)
            average(to.planes[plane], from.planes[plane], bytes / sizeof(float),
                    (float)stripe->samples);
        else if (to.planes[plane] != from.planes[plane])
            memcpy(to.planes[plane], from.planes[plane], bytes);
    }
}

/* Fills `pixels`, and moves all but its guides to the picture, even if the denoiser fails. */
static photic_status develop(photic_renderer *renderer, const film *film, band *pixels,
                             photic_picture *picture, photic_error *error) {
#pragma omp parallel for if ((double)pixels->width * pixels->row_count > PARALLEL_PIXELS)
    for (uint32_t i = 0; i < film->stripe_count; i++)
        develop_stripe(film, i, pixels);
    photic_status status = PHOTIC_OK;
    if (film->view.settings.denoise) {
        double start = clock_seconds();
        status = denoise(renderer->denoiser, pixels, &film->view.settings, error);
        renderer->denoise_seconds += clock_seconds() - start;
    }
    *picture = (photic_picture){.width = pixels->width,
                                .height = pixels->row_count,
                                .samples = film_take_survey(film).fewest,
                                .color = pixels->planes[PLANE_COLOR]};
    pixels->planes[PLANE_COLOR] = NULL;
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++) {
        picture->passes[pass] = pixels->planes[PLANE_FIRST_PASS + pass];
        pixels->planes[PLANE_FIRST_PASS + pass] = NULL;
    }
    return status;
}

photic_status develop_copy(photic_renderer *renderer, const film *film, photic_picture *picture,
                           photic_error *error) {
    band pixels = film->pixels;
    TRY(band_allocate(&pixels, band_planes(&film->pixels), error));
    photic_status status = develop(renderer, film, &pixels, picture, error);
    band_release(&pixels);
    if (status != PHOTIC_OK)
        photic_picture_free(picture);
    return status;
}

photic_status develop_in_place(photic_renderer *renderer, film *film, photic_picture *picture,
                               photic_error *error) {
    return develop(renderer, film, &film->pixels, picture, error);
}

void photic_picture_free(photic_picture *picture) {
    if (!picture)
        return;
    free(picture->color);
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++)
        free(picture->passes[pass]);
    *picture = (photic_picture){0};
}
