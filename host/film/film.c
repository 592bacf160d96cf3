#include "film/film.h"

photic_status view_prepare(const photic_scene *scene, const photic_camera *camera,
                           const photic_settings *settings, view *view, photic_error *error) {
    if (!camera || !settings)
        return FAIL_INPUT(error, "a picture needs a camera and settings");
    view->camera = *camera;
    view->settings = *settings;
    return stage_prepare(scene, camera, settings, &view->stage, error);
}

photic_status film_planes(uint32_t passes, bool guides, uint32_t *planes, photic_error *error) {
    if (passes >> PHOTIC_PASS_COUNT)
        return FAIL_INPUT(error, "the set of passes 0x%x names one that does not exist", passes);
    *planes = passes << PLANE_FIRST_PASS | (guides ? PLANES_SUMS : PLANES_COLOR);
    return PHOTIC_OK;
}

photic_status film_init(film *film, const view *view, uint32_t planes, photic_error *error) {
    const photic_settings *settings = &view->stage.settings;
    *film = (struct film){.view = *view,
                          .pixels = {.width = settings->width, .row_count = settings->height},
                          .stripe_count = stripes_in_rows(settings->height),
                          .goal = settings->samples,
                          .deadline = INFINITY};
    TRY(band_allocate(&film->pixels, planes, error));
    film->stripes = memory_allocate(film->stripe_count, sizeof *film->stripes);
    if (!film->stripes) {
        film_release(film);
        return FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < film->stripe_count; i++)
        film->stripes[i] = (stripe){.lacks_passes = (planes & PLANES_PASSES) != 0};
    return PHOTIC_OK;
}

void film_release(film *film) {
    band_release(&film->pixels);
    free(film->stripes);
    film->stripes = NULL;
}

band stripes_band(const band *picture, uint32_t first, uint32_t count, uint32_t planes) {
    uint32_t first_row = first * BAND_ALIGNMENT;
    uint32_t rows = MIN(count * BAND_ALIGNMENT, picture->row_count - first_row);
    return band_part(picture, first_row, rows, planes);
}

film_survey film_take_survey(const film *film) {
    film_survey survey = {.fewest = UINT32_MAX, .complete = true};
    double stripe_pixels = (double)film->pixels.width * film->pixels.row_count / film->stripe_count;
    for (uint32_t i = 0; i < film->stripe_count; i++) {
        const stripe *stripe = &film->stripes[i];
        uint32_t done = MIN(stripe->samples, film->goal);
        survey.fewest = MIN(survey.fewest, stripe->samples);
        survey.most = MAX(survey.most, stripe->samples);
        survey.done += stripe_pixels * done;
        if (!stripe->busy)
            survey.unclaimed += stripe_pixels * (film->goal - done);
        survey.complete = survey.complete && !stripe->busy && stripe_is_complete(film, stripe);
    }
    return survey;
}
