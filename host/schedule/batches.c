/* While the device works on one batch, the one before it is copied out and delivered. */
#include "schedule/batches.h"

#include "base/clock.h"
#include "film/picture.h"
#include "flatten/view.h"
#include "launch/kept.h"
#include "schedule/schedule.h"

typedef struct pipeline {
    photic_renderer *renderer;
    member *member;
    const photic_job *job;
    const job_views *views;
    const photic_settings *settings;
    uint32_t wanted;
    uint32_t capacity; /* of a batch, in views */
    stage *stages;
    band *pictures;
    uint32_t started, delivered;    /* views of the job */
    uint32_t queued[DEVICE_QUEUES]; /* views */
    double last_finish;
} pipeline;

static double view_work(const pipeline *line) {
    return (double)line->settings->width * line->settings->height * line->settings->samples;
}

static double unit_budget(const pipeline *line) {
    return pace_budget(&line->member->pace, line->settings->integrator, &line->member->worker);
}

static kept_place kept_from(const pipeline *line, uint32_t view) {
    return (kept_place){kept_room(line->views->kept, view) ? line->views->kept : NULL, view};
}

static uint32_t fetched_planes(const pipeline *line, uint32_t view) {
    return kept_from(line, view).colors ? line->wanted & ~PLANES_COLOR : line->wanted;
}

/* A batch's floats all stay on the device, or all leave it. */
static uint32_t affordable_views(const pipeline *line) {
    uint32_t left = line->views->window.end - line->started;
    uint32_t room = kept_room(line->views->kept, line->started);
    return (uint32_t)fmin(unit_budget(line) / view_work(line),
                          MIN(line->capacity, room ? MIN(room, left) : left));
}

static photic_status start_batch(pipeline *line, int queue, photic_error *error) {
    uint32_t count = affordable_views(line);
    if (count == 0)
        return PHOTIC_OK;
    for (uint32_t i = 0; i < count; i++) {
        view view;
        TRY(views_prepare(line->views, line->started + i, &view, error));
        line->stages[i] = view.stage;
        /* A launch has one sky. And a program with more features may round a view differently. */
        if (line->stages[i].sky != line->stages[0].sky ||
            view_features(&line->stages[i]) != view_features(&line->stages[0]))
            count = i;
    }
    launcher *launcher = line->member->worker.launcher;
    double start = clock_seconds();
    TRY(launcher_compile(launcher, line->stages, line->wanted | PLANES_BYTES, error));
    double compiled = clock_seconds();
    view_batch batch = {line->stages, count, fetched_planes(line, line->started), unit_budget(line),
                        kept_from(line, line->started)};
    TRY(launcher_start_batch(launcher, queue, &batch, error));
    line->member->compile_seconds += compiled - start;
    line->member->render_seconds += clock_seconds() - compiled;
    line->last_finish += compiled - start;
    line->started += line->queued[queue] = count;
    return PHOTIC_OK;
}

static photic_status fetch_batch(pipeline *line, int queue, uint32_t count, photic_error *error) {
    uint32_t planes = fetched_planes(line, line->delivered);
    for (uint32_t i = 0; i < count; i++) {
        line->pictures[i] =
            band_from_buffers(&line->job->buffers, line->settings, line->delivered + i, planes);
        TRY(band_allocate(&line->pictures[i], planes, error));
    }
    double start = clock_seconds();
    TRY(launcher_finish_batch(line->member->worker.launcher, queue, line->pictures, count, error));
    double now = clock_seconds();
    line->member->render_seconds += now - start;
    /* The time between batches includes delivering, which has to be brief too. */
    pace_record(&line->member->pace, line->settings->integrator, count * view_work(line),
                now - line->last_finish);
    line->last_finish = now;
    line->renderer->work += (uint64_t)(count * view_work(line));
    return PHOTIC_OK;
}

static photic_status deliver_batch(pipeline *line, int queue, photic_error *error) {
    uint32_t count = line->queued[queue];
    line->queued[queue] = 0;
    photic_status status = count ? fetch_batch(line, queue, count, error) : PHOTIC_OK;
    for (uint32_t i = 0; i < count; i++) {
        if (status == PHOTIC_OK) {
            kept_place kept = kept_from(line, line->delivered);
            if (kept.colors)
                kept_confirm(kept);
            photic_picture picture =
                picture_from_band(&line->pictures[i], line->wanted, line->settings->samples);
            status = views_deliver(line->views, line->delivered++, &picture, error);
        }
        band_release(&line->pictures[i], PLANES_ALL);
    }
    return status;
}

/* After a cancel, what is under way is still delivered. */
static photic_status run(pipeline *line, photic_error *error) {
    const photic_job *job = line->job;
    photic_status going = PHOTIC_OK;
    int queue = 0;
    do {
        if (going == PHOTIC_OK && line->started < job->view_count)
            going =
                progress_report(&job->progress, (double)line->delivered / job->view_count, NULL);
        if (going == PHOTIC_OK)
            TRY(start_batch(line, queue, error));
        queue = (queue + 1) % DEVICE_QUEUES;
        TRY(deliver_batch(line, queue, error));
    } while (line->delivered < line->started);
    return going == PHOTIC_OK ? going : FAIL_CANCELLED(error);
}

photic_status batches_render(const job_views *views, const photic_settings *settings,
                             uint32_t wanted, uint32_t *next, photic_error *error) {
    photic_renderer *renderer = views->renderer;
    const photic_job *job = views->job;
    launcher *lone = renderer_lone_launcher(renderer);
    /* Each of these needs a view's sums on their own. */
    bool needs_films =
        job->checkpoint || job->time_limit > 0 || settings->denoise || settings->edges;
    if (!lone || needs_films || job->view_count == 1)
        return PHOTIC_OK;
    pipeline line = {
        renderer,
        renderer->members,
        job,
        views,
        settings,
        wanted,
        .capacity = launcher_batch_capacity(
            lone, settings, views->kept ? (wanted & ~PLANES_COLOR) | PLANES_BYTES : wanted),
        .started = *next,
        .delivered = *next,
        .last_finish = clock_seconds()};
    line.capacity = MIN(line.capacity, views->window.end - *next);
    if (affordable_views(&line) == 0)
        return PHOTIC_OK;
    line.stages = memory_allocate(line.capacity, sizeof *line.stages);
    line.pictures = memory_allocate_zeroed(line.capacity, sizeof *line.pictures);
    photic_status status = line.stages && line.pictures ? run(&line, error) : FAIL_MEMORY(error);
    free(line.stages);
    free(line.pictures);
    *next = line.delivered;
    return launcher_settle(lone, status, error);
}
