/* A job from start to end: its views are opened, rendered, saved and delivered in order. */
#include "base/clock.h"
#include "launch/kept.h"
#include "scene/access.h"
#include "schedule/batches.h"
#include "schedule/films.h"
#include "schedule/outline.h"
#include "schedule/saver.h"

#include <string.h>

/* Several workers keep a few views open each, while these fit in this much memory. */
#define VIEWS_PER_WORKER 2
#define OPEN_VIEW_BYTES ((size_t)1 << 30)

/* What a sample costs, for choosing the tree's effort. */
#define RAYS_PER_PHONG_SAMPLE 3
#define RAYS_PER_PATH_SAMPLE 6

typedef struct job_run {
    photic_renderer *renderer;
    const photic_job *job;
    job_views views;
    double start;
    photic_settings settings; /* resolved */
    uint32_t wanted, planes;  /* of a picture, and of a film */
    double view_work;         /* samples over all the pixels of one view */

    workload open;
    size_t most_open;
    uint32_t first_open; /* the views before it are delivered */

    saver saver;
} job_run;

static photic_status check_job(const photic_job *job, photic_error *error) {
    if (!job || !job->cameras || job->view_count == 0)
        return FAIL_INPUT(error, "a job needs at least one camera");
    if ((unsigned)job->color_form > PHOTIC_COLOR_BOTH)
        return FAIL_INPUT(error, "there is no colour form %d", (int)job->color_form);
    if (!(job->time_limit >= 0) || !(job->checkpoint_interval >= 0))
        return FAIL_INPUT(error, "the time limit and the checkpoint interval must be 0 or more");
    return PHOTIC_OK;
}

static photic_status choose_planes(job_run *run, bool guides, photic_error *error) {
    static const uint32_t forms[] = {[PHOTIC_COLOR_FLOATS] = PLANES_COLOR,
                                     [PHOTIC_COLOR_BYTES] = PLANES_BYTES,
                                     [PHOTIC_COLOR_BOTH] = PLANES_COLOR | PLANES_BYTES};
    const photic_job *job = run->job;
    TRY(film_planes(run->views.passes, guides, &run->planes, error));
    run->wanted = (run->planes & PLANES_PASSES) | forms[job->color_form];
    run->planes |= run->wanted;
    uint32_t asked = job->passes << PLANE_FIRST_PASS | forms[job->color_form];
    if (!job->deliver &&
        band_from_buffers(&job->buffers, &run->settings, 0, asked).borrowed != asked)
        return FAIL_INPUT(
            error, "a job needs a function to deliver to, or a buffer for all that it asks for");
    return PHOTIC_OK;
}

/* The denoiser and the outlines work on the host, so their floats have to come anyway. */
static photic_status prepare_keeping(job_run *run, photic_error *error) {
    const photic_job *job = run->job;
    launcher *lone = renderer_lone_launcher(run->renderer);
    if (!job->kept_colors)
        return PHOTIC_OK;
    if (!(run->wanted & PLANES_COLOR) || !job->buffers.color)
        return FAIL_INPUT(error, "a job that keeps its colours must ask for floats, in a buffer");
    if (lone && !run->settings.denoise && !run->settings.edges)
        TRY(kept_create(lone, &run->settings, job->view_count, job->kept_colors, error));
    run->views.kept = *job->kept_colors;
    return PHOTIC_OK;
}

static photic_status begin(job_run *run, photic_error *error) {
    const photic_job *job = run->job;
    view view;
    TRY(check_job(job, error));
    TRY(views_open(&run->views, run->renderer, job, error));
    TRY(views_prepare(&run->views, job->view_count - 1, &view, error));
    const photic_settings *settings = &view.stage.settings;
    run->settings = *settings;
    bool guides;
    TRY(saver_open(&run->saver, &view.stage, &guides, error));
    TRY(choose_planes(run, guides, error));
    TRY(prepare_keeping(run, error));

    size_t view_bytes =
        band_bytes(&(band){.width = settings->width, .row_count = settings->height}, run->planes);
    size_t workers = run->renderer->member_count;
    size_t fitting = MAX(OPEN_VIEW_BYTES / view_bytes, 1);
    run->most_open = workers == 1 ? 1 : MIN(VIEWS_PER_WORKER * workers, fitting);
    run->view_work = (double)settings->width * settings->height * settings->samples;
    run->open.films = memory_allocate(run->most_open, sizeof(film *));
    return run->open.films ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status prepare_film(job_run *run, uint32_t index, film *film, photic_error *error) {
    const photic_job *job = run->job;
    view view;
    TRY(views_prepare(&run->views, index, &view, error));
    band lent = band_from_buffers(&job->buffers, &run->settings, index, run->wanted);
    TRY(film_init(film, &view, run->planes, &lent, error));
    if (job->time_limit > 0)
        film->deadline = run->start + job->time_limit * (index + 1) / job->view_count;
    if (job->checkpoint)
        TRY(checkpoint_load(&run->saver.checkpoint, index, film, error));
    film_survey survey = film_take_survey(film);
    if (index == 0 && survey.most > 0)
        notify(&run->renderer->options.notices, "continuing from %s, at %u of %u samples%s",
               job->checkpoint, survey.fewest, film->goal,
               job->view_count > 1 ? " in the first view" : "");
    return film_place(run->renderer, film, error);
}

static void destroy_film(film *film) {
    film_close(film);
    free(film);
}

static double share_done(const job_run *run) {
    double views = run->first_open;
    for (size_t i = 0; i < run->open.film_count; i++) {
        film_survey survey = film_take_survey(run->open.films[i]);
        views += survey.complete ? 1 : survey.done / run->view_work;
    }
    double limit = run->job->time_limit;
    return fmax(views / run->job->view_count,
                limit > 0 ? (clock_seconds() - run->start) / limit : 0);
}

static bool goes_on(void *argument, double unused) {
    (void)unused;
    const job_run *run = argument;
    return progress_report(&run->job->progress, share_done(run), NULL) == PHOTIC_OK;
}

/* New lines are worth a save, even if no samples follow. */
static photic_status find_lines(job_run *run, film *film, photic_error *error) {
    const uint8_t *before = film->lines;
    TRY(outline_find(run->renderer, film, &(photic_progress){goes_on, run}, error));
    if (film->lines != before)
        run->saver.saved_work = UINT64_MAX;
    return PHOTIC_OK;
}

static photic_status open_views(job_run *run, photic_error *error) {
    workload *open = &run->open;
    uint32_t next = run->first_open + (uint32_t)open->film_count;
    for (; open->film_count < run->most_open && next < run->views.window.end; next++) {
        film *film = memory_allocate_zeroed(1, sizeof *film);
        if (!film)
            return FAIL_MEMORY(error);
        photic_status status = prepare_film(run, next, film, error);
        if (status != PHOTIC_OK) {
            destroy_film(film);
            return status;
        }
        open->films[open->film_count++] = film;
        TRY(find_lines(run, film, error));
    }
    open->later_work = run->view_work * (run->job->view_count - next);
    return PHOTIC_OK;
}

static photic_status deliver_first(job_run *run, photic_error *error) {
    workload *open = &run->open;
    film *film = open->films[0];
    open->film_count--;
    memmove(open->films, open->films + 1, open->film_count * sizeof(struct film *));
    uint32_t view = run->first_open++;
    photic_picture picture;
    photic_error failure;
    photic_status status = film_to_picture(run->renderer, film, &film->pixels, run->wanted,
                                           (kept_place){run->views.kept, view},
                                           &(photic_progress){goes_on, run}, &picture, &failure);
    destroy_film(film);
    if (picture.width == 0)
        return FAIL(error, status, "%s", failure.message);
    TRY(views_deliver(&run->views, view, &picture, error));
    if (status != PHOTIC_OK)
        return FAIL(error, status, "the picture is kept, but not denoised: %s", failure.message);
    return PHOTIC_OK;
}

/* Developing overwrites the sums, so the checkpoint takes them first. */
static photic_status finish_first(job_run *run, photic_error *error) {
    if (run->first_open + 1 == run->job->view_count)
        saver_save(&run->saver, run->first_open, &run->open);
    else
        saver_retire(&run->saver, run->first_open, run->open.films[0]);
    return deliver_first(run, error);
}

static photic_status render_views(job_run *run, photic_error *error) {
    const photic_job *job = run->job;
    while (run->first_open < job->view_count) {
        TRY(views_reach(&run->views, run->first_open, error));
        if (run->open.film_count == 0)
            TRY(batches_render(&run->views, &run->settings, run->wanted, &run->first_open, error));
        if (run->first_open == run->views.window.end)
            continue;
        TRY(open_views(run, error));
        film *first = run->open.films[0];
        if (clock_seconds() >= first->deadline)
            first->goal = 1;
        TRY(progress_report(&job->progress, share_done(run), error));
        saver_save_when_due(&run->saver, run->first_open, &run->open);
        if (!film_take_survey(first).complete)
            TRY(schedule_turn(run->renderer, &run->open, error));
        if (film_take_survey(first).complete)
            TRY(finish_first(run, error));
    }
    /* It is too late to cancel. */
    progress_report(&job->progress, 1, NULL);
    return PHOTIC_OK;
}

/* Keeps what can be kept of a job that has ended with `status`. */
static photic_status conclude(job_run *run, photic_status status, photic_error *error) {
    schedule_stop(run->renderer);
    workload *open = &run->open;
    /* Whoever cancels may not wait long, and a busy disk can take seconds over a few bytes. */
    run->saver.checkpoint.is_hurried = status == PHOTIC_CANCELLED;
    bool spoiled = open->film_count > 0 && open->films[0]->spoiled;
    if (status != PHOTIC_OK && !spoiled && run->first_open < run->job->view_count)
        saver_save(&run->saver, run->first_open, open);
    while (status == PHOTIC_CANCELLED && open->film_count > 0 &&
           film_take_survey(open->films[0]).most > 0) {
        photic_status delivered = deliver_first(run, error);
        status = delivered == PHOTIC_OK ? status : delivered;
    }
    if (status == PHOTIC_OK || status == PHOTIC_CANCELLED)
        TRY(saver_verdict(&run->saver, error));
    return status;
}

photic_status photic_render_job(photic_renderer *renderer, const photic_job *job,
                                photic_error *error) {
    job_run run = {
        .renderer = renderer, .job = job, .start = clock_seconds(), .saver = {renderer, job}};
    /* The callback is promised an error to fill. */
    photic_error unseen;
    error = error ? error : &unseen;
    if (job && job->kept_colors)
        *job->kept_colors = NULL;
    TRY(renderer_enter(renderer, error));
    photic_status status = begin(&run, error);
    if (status == PHOTIC_OK)
        status = conclude(&run, render_views(&run, error), error);
    for (size_t i = 0; i < run.open.film_count; i++)
        destroy_film(run.open.films[i]);
    free(run.open.films);
    saver_close(&run.saver);
    renderer_trim(renderer);
    views_close(&run.views);
    return renderer_leave(renderer, status);
}

static photic_status keep_picture(void *user, uint32_t view, photic_picture *picture,
                                  photic_error *error) {
    (void)view, (void)error;
    *(photic_picture *)user = *picture;
    return PHOTIC_OK;
}

photic_status photic_render(photic_renderer *renderer, const photic_camera *camera,
                            const photic_settings *settings, uint32_t passes,
                            photic_picture *picture, photic_error *error) {
    if (picture)
        *picture = (photic_picture){0};
    if (!camera || !settings || !picture)
        return FAIL_INPUT(error, "rendering needs a camera, settings and a place for the picture");
    photic_job job = {.cameras = camera,
                      .view_count = 1,
                      .settings = *settings,
                      .deliver = keep_picture,
                      .user = picture,
                      .passes = passes};
    photic_status status = photic_render_job(renderer, &job, error);
    if (status != PHOTIC_OK)
        photic_picture_free(picture);
    return status;
}

double photic_job_rays(const photic_scene *scene, const photic_job *job) {
    view view;
    /* A checkpoint may be extended to any length later, and must then meet the same tree. */
    if (!scene || !job || job->checkpoint || job->view_count == 0 ||
        READING(scene, NULL, view_prepare(scene, job->cameras, &job->settings, &view, NULL)) !=
            PHOTIC_OK)
        return 0;
    const photic_settings *settings = &view.stage.settings;
    double rays =
        settings->integrator == PHOTIC_PATH ? RAYS_PER_PATH_SAMPLE : RAYS_PER_PHONG_SAMPLE;
    return rays * settings->width * settings->height * settings->samples * job->view_count;
}
