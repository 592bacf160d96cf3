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

photic_status film_init(film *film, const view *view, uint32_t planes, const band *lent,
                        photic_error *error) {
    const photic_settings *settings = &view->stage.settings;
    *film = (struct film){
        .view = *view,
        .pixels = lent ? *lent : (band){.width = settings->width, .row_count = settings->height},
        .band_count = bands_in_rows(settings->height),
        .goal = settings->samples,
        .deadline = INFINITY};
    TRY(band_allocate(&film->pixels, planes, error));
    film->progress = memory_allocate(film->band_count, sizeof *film->progress);
    if (!film->progress) {
        film_release(film);
        return FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < film->band_count; i++)
        film->progress[i] = (band_progress){.lacks_passes = (planes & PLANES_PASSES) != 0};
    return PHOTIC_OK;
}

void film_release(film *film) {
    band_release(&film->pixels, PLANES_ALL);
    free(film->progress);
    free(film->lines);
    film->progress = NULL;
    film->lines = NULL;
}

band band_run(const band *picture, uint32_t first, uint32_t count, uint32_t planes) {
    uint32_t first_row = first * BAND_ALIGNMENT;
    uint32_t rows = MIN(count * BAND_ALIGNMENT, picture->row_count - first_row);
    return band_part(picture, first_row, rows, planes);
}

film_survey film_take_survey(const film *film) {
    film_survey survey = {.fewest = UINT32_MAX, .complete = true};
    double pixels = (double)film->pixels.width * film->pixels.row_count / film->band_count;
    for (uint32_t i = 0; i < film->band_count; i++) {
        const band_progress *progress = &film->progress[i];
        uint32_t done = MIN(progress->samples, film->goal);
        survey.fewest = MIN(survey.fewest, progress->samples);
        survey.most = MAX(survey.most, progress->samples);
        survey.done += pixels * done;
        if (!progress->busy)
            survey.unclaimed += pixels * (film->goal - done);
        survey.complete = survey.complete && !progress->busy && band_is_complete(film, progress);
    }
    return survey;
}

uint32_t film_count_alike(const film *film, const band_progress *first) {
    const band_progress *end = first + 1;
    while (end < film->progress + film->band_count && !end->busy &&
           end->samples == first->samples && end->lacks_passes == first->lacks_passes)
        end++;
    return (uint32_t)(end - first);
}
