/* One view that the caller refines step by step. */
#include "schedule/films.h"
#include "schedule/schedule.h"

struct photic_film {
    photic_renderer *renderer;
    film film;
};

photic_status photic_film_create(photic_renderer *renderer, const photic_camera *camera,
                                 const photic_settings *settings, uint32_t passes,
                                 photic_film **film, photic_error *error) {
    if (!film)
        return FAIL_INPUT(error, "there is nowhere to put the film");
    *film = NULL;
    view view;
    uint32_t planes;
    TRY(renderer_prepare_view(renderer, camera, settings, &view, error));
    TRY(film_planes(passes, settings->denoise, &planes, error));
    photic_film *created = memory_allocate(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY(error);
    created->renderer = renderer;
    photic_status status = film_init(&created->film, &view, planes, NULL, error);
    if (status == PHOTIC_OK)
        status = film_place(renderer, &created->film, error);
    if (status == PHOTIC_OK)
        *film = created;
    else
        photic_film_destroy(created);
    return status;
}

static photic_status reach_goal(photic_renderer *renderer, film *film,
                                const photic_progress *progress, photic_error *error) {
    workload workload = {.films = &film, .film_count = 1};
    film_survey survey = film_take_survey(film);
    double start = survey.done;
    double lacking = fmax(survey.unclaimed, 1);
    while (!survey.complete) {
        TRY(schedule_turn(renderer, &workload, error));
        survey = film_take_survey(film);
        TRY(progress_report(progress, survey.complete ? 1 : (survey.done - start) / lacking,
                            error));
    }
    return PHOTIC_OK;
}

photic_status photic_film_add_samples(photic_film *film, uint32_t count,
                                      const photic_progress *progress, photic_error *error) {
    if (!film)
        return FAIL_INPUT(error, "the film is NULL");
    const stage *stage = &film->film.view.stage;
    if (stage->scene != film->renderer->scene)
        return FAIL_INPUT(error, "the film's renderer has changed its scene");
    if (count == 0)
        return PHOTIC_OK;
    uint32_t samples = film_take_survey(&film->film).fewest;
    film->film.goal = samples + MIN(count, stage->settings.samples - samples);
    photic_status status = reach_goal(film->renderer, &film->film, progress, error);
    schedule_stop(film->renderer);
    return status;
}

photic_status photic_film_picture(photic_film *film, photic_picture *picture, photic_error *error) {
    if (!film || !picture)
        return FAIL_INPUT(error, "a film and a place for its picture are needed");
    *picture = (photic_picture){0};
    band means = film->film.pixels;
    TRY(band_allocate(&means, band_planes(&means), error));
    photic_status status = film_to_picture(film->renderer, &film->film, &means,
                                           PLANES_COLOR | PLANES_PASSES, picture, error);
    band_release(&means, PLANES_ALL);
    if (status != PHOTIC_OK)
        photic_picture_free(picture);
    return status;
}

void photic_film_destroy(photic_film *film) {
    if (film)
        film_close(&film->film);
    free(film);
}
