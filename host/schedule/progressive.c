/* One view that the caller refines step by step. */
#include "schedule/films.h"
#include "schedule/outline.h"
#include "schedule/schedule.h"

struct photic_film {
    photic_renderer *renderer;
    uint64_t swaps, revision; /* the renderer's, when it had the scene that this shows */
    film film;
};

static photic_status create(photic_renderer *renderer, const photic_camera *camera,
                            const photic_settings *settings, uint32_t passes, photic_film **film,
                            photic_error *error) {
    view view;
    uint32_t planes;
    TRY(renderer_prepare_view(renderer, camera, settings, &view, error));
    TRY(film_planes(passes, settings->denoise, &planes, error));
    photic_film *created = memory_allocate(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY(error);
    created->renderer = renderer;
    created->swaps = renderer->swaps;
    created->revision = renderer->revision;
    photic_status status = film_init(&created->film, &view, planes, NULL, error);
    if (status == PHOTIC_OK)
        status = film_place(renderer, &created->film, error);
    if (status == PHOTIC_OK)
        *film = created;
    else
        photic_film_destroy(created);
    return status;
}

photic_status photic_film_create(photic_renderer *renderer, const photic_camera *camera,
                                 const photic_settings *settings, uint32_t passes,
                                 photic_film **film, photic_error *error) {
    if (!film)
        return FAIL_INPUT(error, "there is nowhere to put the film");
    *film = NULL;
    TRY(renderer_enter(renderer, error));
    return renderer_leave(renderer, create(renderer, camera, settings, passes, film, error));
}

static photic_status check_current(const photic_film *film, photic_error *error) {
    if (film->swaps != film->renderer->swaps || film->revision != film->renderer->revision)
        return FAIL_INPUT(error, "the film's renderer has changed its scene, or that was edited");
    return PHOTIC_OK;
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

static photic_status add_samples(photic_film *film, uint32_t count, const photic_progress *progress,
                                 photic_error *error) {
    const stage *stage = &film->film.view.stage;
    TRY(check_current(film, error));
    if (count == 0)
        return PHOTIC_OK;
    TRY(outline_find(film->renderer, &film->film, progress, error));
    uint32_t samples = film_take_survey(&film->film).fewest;
    film->film.goal = samples + MIN(count, stage->settings.samples - samples);
    photic_status status = reach_goal(film->renderer, &film->film, progress, error);
    schedule_stop(film->renderer);
    return status;
}

photic_status photic_film_add_samples(photic_film *film, uint32_t count,
                                      const photic_progress *progress, photic_error *error) {
    if (!film)
        return FAIL_INPUT(error, "the film is NULL");
    TRY(renderer_enter(film->renderer, error));
    return renderer_leave(film->renderer, add_samples(film, count, progress, error));
}

static photic_status copy_picture(photic_film *film, photic_picture *picture, photic_error *error) {
    band means = film->film.pixels;
    TRY(band_allocate(&means, band_planes(&means), error));
    photic_status status =
        film_to_picture(film->renderer, &film->film, &means, PLANES_COLOR | PLANES_PASSES,
                        (kept_place){0}, NULL, picture, error);
    band_release(&means, PLANES_ALL);
    if (status != PHOTIC_OK)
        photic_picture_free(picture);
    return status;
}

photic_status photic_film_picture(photic_film *film, photic_picture *picture, photic_error *error) {
    if (!film || !picture)
        return FAIL_INPUT(error, "a film and a place for its picture are needed");
    *picture = (photic_picture){0};
    TRY(renderer_claim(film->renderer, error));
    return renderer_unclaim(film->renderer, copy_picture(film, picture, error));
}

void photic_film_destroy(photic_film *film) {
    if (film && !renderer_is_stranded(film->renderer))
        film_close(&film->film);
    free(film);
}
