#include "schedule/films.h"

#include "base/clock.h"
#include "film/edges.h"
#include "launch/kept.h"

photic_status film_place(photic_renderer *renderer, film *film, photic_error *error) {
    launcher *lone = renderer_lone_launcher(renderer);
    if (lone)
        TRY(device_film_create(lone, &film->pixels, &film->on_device, error));
    if (!film->on_device || film_take_survey(film).most == 0)
        return PHOTIC_OK;
    return device_film_send(film->on_device, &film->pixels, PLANES_SUMS, error);
}

photic_status film_fetch_sums(film *film, photic_error *error) {
    return film->on_device ? device_film_fetch(film->on_device, &film->pixels, PLANES_SUMS, error)
                           : PHOTIC_OK;
}

void film_close(film *film) {
    device_film_destroy(film->on_device);
    film_release(film);
}

/* Each run of bands that have come equally far is one launch. */
static photic_status develop_on_device(const film *film, const band *means, uint32_t wanted,
                                       kept_place kept, photic_error *error) {
    for (uint32_t first = 0, count; first < film->band_count; first += count) {
        const band_progress *progress = &film->progress[first];
        count = film_count_alike(film, progress);
        band rows = band_run(means, first, count, wanted & ~band_lacks(progress));
        TRY(device_film_develop(film->on_device, &film->view.settings, progress->samples, &rows,
                                kept, error));
        rows = band_run(means, first, count, wanted);
        band_clear(&rows, band_lacks(progress));
    }
    return PHOTIC_OK;
}

photic_status film_to_picture(photic_renderer *renderer, film *film, band *means, uint32_t wanted,
                              kept_place kept, const photic_progress *progress,
                              photic_picture *picture, photic_error *error) {
    const photic_settings *settings = &film->view.settings;
    photic_status status = PHOTIC_OK;
    *picture = (photic_picture){0};
    if (film->on_device && !settings->denoise && !settings->edges) {
        if (!kept_room(kept.colors, kept.view) || film_take_survey(film).fewest == 0)
            kept.colors = NULL;
        TRY(develop_on_device(film, means, wanted, kept, error));
        if (kept.colors) {
            kept_confirm(kept);
            wanted &= ~PLANES_COLOR;
        }
    } else {
        if (film->on_device)
            TRY(device_film_fetch(film->on_device, &film->pixels, PLANES_SUMS | PLANES_PASSES,
                                  error));
        film_develop(film, means);
        if (settings->denoise) {
            double start = clock_seconds();
            status = denoise(renderer->denoiser, means, settings, progress, error);
            renderer->denoise_seconds += clock_seconds() - start;
        }
        if (settings->edges && film->lines)
            lines_draw(film->lines, means);
        band_tone_map(means, settings);
    }
    *picture = picture_from_band(means, wanted, film_take_survey(film).fewest);
    return status;
}
