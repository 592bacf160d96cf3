#include "schedule/saver.h"

#include "base/clock.h"
#include "schedule/films.h"

/* Saves come soon at first and then less often, and never take more than 1% of the time. */
#define SHORTEST_INTERVAL 0.5
#define LONGEST_INTERVAL 60.0
#define INTERVAL_PER_ELAPSED 0.25
#define INTERVAL_PER_COST 100
#define GUESSED_DISK_RATE 1e9 /* bytes a second */

photic_status saver_open(saver *saver, const stage *stage, bool *guides, photic_error *error) {
    const photic_job *job = saver->job;
    const photic_settings *settings = &stage->settings;
    *guides = settings->denoise;
    if (job->checkpoint) {
        TRY(checkpoint_open(&saver->checkpoint, job, stage, error));
        *guides = saver->checkpoint.header.has_guides;
        if (settings->denoise && !*guides)
            notify(&saver->renderer->options.notices,
                   "%s was begun without denoising, so the denoiser has no albedo or normals",
                   job->checkpoint);
    }
    /* Later, the scene would stand at another time than when it is continued. */
    if (!job->checkpoint && job->rescue && job->times)
        TRY(checkpoint_begin(&saver->checkpoint, job->rescue, job, stage, error));
    band whole = {.width = settings->width, .row_count = settings->height};
    saver->saved_work = saver->renderer->work;
    saver->start = saver->last_save = clock_seconds();
    saver->save_cost =
        (double)band_bytes(&whole, *guides ? PLANES_SUMS : PLANES_COLOR) / GUESSED_DISK_RATE;
    return PHOTIC_OK;
}

void saver_close(saver *saver) {
    checkpoint_close(&saver->checkpoint);
}

static photic_status write_views(saver *saver, uint32_t first_view, const workload *open,
                                 photic_error *error) {
    const photic_job *job = saver->job;
    if (!job->checkpoint && !job->times && !saver->has_rescued)
        TRY(checkpoint_begin(&saver->checkpoint, job->rescue, job, &open->films[0]->view.stage,
                             error));
    for (size_t i = 0; i < open->film_count; i++)
        TRY(film_fetch_sums(open->films[i], error));
    TRY(checkpoint_save(&saver->checkpoint, first_view, open->films, open->film_count, error));
    saver->has_rescued = !job->checkpoint;
    return PHOTIC_OK;
}

static void save(saver *saver, uint32_t first_view, const workload *open) {
    uint64_t work = saver->renderer->work;
    if (work == saver->saved_work)
        return;
    double start = clock_seconds();
    if (write_views(saver, first_view, open, &saver->failure) == PHOTIC_OK) {
        saver->failure.status = PHOTIC_OK;
        saver->saved_work = work;
    }
    saver->last_save = clock_seconds();
    saver->save_cost = saver->last_save - start;
}

void saver_save(saver *saver, uint32_t first_view, const workload *open) {
    if (saver->job->checkpoint)
        save(saver, first_view, open);
}

void saver_save_when_due(saver *saver, uint32_t first_view, const workload *open) {
    const photic_job *job = saver->job;
    double interval = job->checkpoint_interval;
    if (interval == 0) {
        interval = INTERVAL_PER_ELAPSED * (saver->last_save - saver->start);
        interval = fmin(fmax(interval, SHORTEST_INTERVAL), LONGEST_INTERVAL);
        interval = fmax(interval, INTERVAL_PER_COST * saver->save_cost);
    }
    if (!(job->checkpoint || job->rescue) || clock_seconds() < saver->last_save + interval)
        return;
    bool was_failing = saver->failure.status != PHOTIC_OK;
    save(saver, first_view, open);
    if (saver->failure.status != PHOTIC_OK && !was_failing)
        notify(&saver->renderer->options.notices, "%s; rendering goes on, and so do the attempts",
               saver->failure.message);
}

void saver_retire(saver *saver, uint32_t view, film *film) {
    if (!saver->job->checkpoint)
        return;
    bool was_failing = saver->checkpoint.retired_count < view;
    photic_error failure;
    photic_status status = film_fetch_sums(film, &failure);
    if (status == PHOTIC_OK)
        status = checkpoint_retire(&saver->checkpoint, view, film, &failure);
    if (status != PHOTIC_OK && !was_failing)
        notify(&saver->renderer->options.notices, "%s", failure.message);
}

photic_status saver_verdict(const saver *saver, photic_error *error) {
    const photic_error *failure = &saver->failure;
    if (failure->status == PHOTIC_OK || !saver->job->checkpoint)
        return PHOTIC_OK;
    return FAIL(error,
                failure->status == PHOTIC_ERROR_DEVICE ? PHOTIC_ERROR_DEVICE : PHOTIC_ERROR_SYSTEM,
                "the checkpoint was not saved: %s", failure->message);
}
