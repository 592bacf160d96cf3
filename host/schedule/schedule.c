#include "schedule/schedule.h"

#include "base/clock.h"
#include "schedule/sweep.h"

/* Units shrink toward the end of the work or of the time, down to this share of a full one. */
#define SMALLEST_SHARE (1.0 / 16)
/* A worker is slow beside one that is this many times as fast. */
#define FAR_FASTER 4

static photic_integrator integrator_of(const workload *workload) {
    return workload->films[0]->view.settings.integrator;
}

static double full_budget(const member *member, const workload *workload) {
    return pace_budget(&member->pace, integrator_of(workload), &member->worker);
}

static budget budget_for(const photic_renderer *renderer, const member *taker,
                         const workload *workload) {
    budget budget = {.own = full_budget(taker, workload)};
    for (size_t i = 0; i < renderer->member_count; i++) {
        if (renderer->members[i].failed)
            continue;
        double other = full_budget(&renderer->members[i], workload);
        budget.total += other;
        budget.is_slow = budget.is_slow || other > FAR_FASTER * budget.own;
    }
    double share = fmin(1, (workload->films[0]->deadline - clock_seconds()) / UNIT_SECONDS);
    if (renderer->member_count > 1) {
        /* Taking only its part of what is left lets all the workers finish together. */
        double left = workload->later_work;
        for (size_t i = 0; i < workload->film_count; i++)
            left += film_take_survey(workload->films[i]).unclaimed;
        share = fmin(share, left / budget.total);
    }
    share = fmax(share, SMALLEST_SHARE);
    budget.own *= share;
    budget.total *= share;
    return budget;
}

/* The film that the task belongs to, or NULL when there is no work to be had. */
static film *claim(const photic_renderer *renderer, const member *taker, const workload *workload,
                   task *task) {
    budget budget = budget_for(renderer, taker, workload);
    for (size_t i = 0; i < workload->film_count; i++)
        if (sweep_claim(workload->films[i], &budget, task))
            return workload->films[i];
    return NULL;
}

static void record(member *member, const view *view, const task *task) {
    pace_record(&member->pace, view->settings.integrator, task);
    member->compile_seconds += task->compile_seconds;
    member->render_seconds += task->render_seconds;
}

static void count_result(photic_renderer *renderer, const task *task) {
    renderer->work += (uint64_t)task_work(task);
    renderer->rays.camera += task->rays.camera;
    renderer->rays.secondary += task->rays.secondary;
    renderer->rays.shadow += task->rays.shadow;
}

/* A lone worker needs no thread and no copy. */
static photic_status turn_alone(photic_renderer *renderer, const workload *workload,
                                photic_error *error) {
    member *member = &renderer->members[0];
    task task;
    film *film = claim(renderer, member, workload, &task);
    if (!film)
        return PHOTIC_OK;
    photic_status status = worker_render(&member->worker, &film->view, &task, error);
    sweep_settle(film, &task, status == PHOTIC_OK ? TASK_DONE : TASK_SPOILED);
    TRY(status);
    record(member, &film->view, &task);
    count_result(renderer, &task);
    return PHOTIC_OK;
}

/* An errand that has already taken far longer than `taker` would need for all of it. */
static errand *find_overdue(photic_renderer *renderer, const member *taker,
                            const workload *workload) {
    if (!pace_is_known(&taker->pace, integrator_of(workload)))
        return NULL;
    double now = clock_seconds();
    for (size_t i = 0; i < renderer->member_count; i++) {
        errand *errand = &renderer->members[i].errand;
        if (!errand->film || errand->is_second_try)
            continue;
        double needed = task_work(&errand->claim) * taker->pace.seconds / taker->pace.work;
        if (now - errand->start > 2 * UNIT_SECONDS + FAR_FASTER * needed)
            return errand;
    }
    return NULL;
}

static photic_status employ(photic_renderer *renderer, member *taker, const workload *workload,
                            photic_error *error) {
    errand *overdue = find_overdue(renderer, taker, workload);
    task task;
    film *film = NULL;
    if (overdue) {
        /* The rows stay busy, and only change hands. */
        task = overdue->claim;
        film = overdue->film;
        overdue->film = NULL;
    } else {
        film = claim(renderer, taker, workload, &task);
    }
    if (!film)
        return PHOTIC_OK;
    TRY(errand_start(&taker->errand, &taker->worker, film, &task, &renderer->bell, error));
    taker->errand.is_second_try = overdue != NULL;
    return PHOTIC_OK;
}

/* The fastest choose first, so that the last units go to them. */
static photic_status employ_idle(photic_renderer *renderer, const workload *workload,
                                 photic_error *error) {
    for (;;) {
        member *fastest = NULL;
        for (size_t i = 0; i < renderer->member_count; i++) {
            member *member = &renderer->members[i];
            if (!member->failed && !member->errand.thread.running &&
                (!fastest || full_budget(member, workload) > full_budget(fastest, workload)))
                fastest = member;
        }
        if (!fastest)
            return PHOTIC_OK;
        TRY(employ(renderer, fastest, workload, error));
        if (!fastest->errand.thread.running)
            return PHOTIC_OK;
    }
}

static photic_status collect(photic_renderer *renderer, member *member, photic_error *error) {
    errand *errand = &member->errand;
    if (!errand->thread.running || !atomic_load(&errand->finished))
        return PHOTIC_OK;
    bool wanted = errand->film != NULL;
    errand_join(errand);
    if (errand->status != PHOTIC_OK)
        return renderer_lose(renderer, member, errand->status, &errand->error, error);
    record(member, &errand->view, &errand->task);
    if (wanted)
        count_result(renderer, &errand->task);
    return PHOTIC_OK;
}

photic_status schedule_turn(photic_renderer *renderer, const workload *workload,
                            photic_error *error) {
    if (renderer->member_count == 1)
        return turn_alone(renderer, workload, error);
    TRY(employ_idle(renderer, workload, error));
    errand_listen(&renderer->bell, UNIT_SECONDS / 2);
    for (size_t i = 0; i < renderer->member_count; i++)
        TRY(collect(renderer, &renderer->members[i], error));
    /* They work on while the caller saves or delivers. */
    return employ_idle(renderer, workload, error);
}

void schedule_stop(photic_renderer *renderer) {
    for (size_t i = 0; i < renderer->member_count; i++)
        errand_abandon(&renderer->members[i].errand);
}

photic_status progress_report(const photic_progress *progress, double done, photic_error *error) {
    if (progress && progress->function && !progress->function(progress->user, fmin(done, 1)))
        return FAIL(error, PHOTIC_CANCELLED, "the render was cancelled");
    return PHOTIC_OK;
}
