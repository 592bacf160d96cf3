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
    double units_left = (workload->films[0]->deadline - clock_seconds()) / UNIT_SECONDS;
    budget.device = taker->worker.info;
    budget.longest_leap = units_left * budget.total / 2;
    double share = fmin(1, units_left);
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

/* The film that the unit belongs to, or NULL when there is no work to be had. */
static film *claim(const photic_renderer *renderer, const member *taker, const workload *workload,
                   work_unit *unit) {
    budget budget = budget_for(renderer, taker, workload);
    for (size_t i = 0; i < workload->film_count; i++)
        if (sweep_claim(workload->films[i], &budget, unit)) {
            unit->brief_work = full_budget(taker, workload);
            return workload->films[i];
        }
    return NULL;
}

static void record(member *member, const view *view, const work_unit *unit, const unit_cost *cost) {
    /* Only the worker knows whether it took samples again. */
    if (unit->retaken < unit->sample_count)
        pace_record(&member->pace, view->settings.integrator, unit_work(unit),
                    cost->render_seconds);
    member->compile_seconds += cost->compile_seconds;
    member->render_seconds += cost->render_seconds;
}

void schedule_count_rays(photic_renderer *renderer, photic_ray_counts rays) {
    renderer->rays.camera += rays.camera;
    renderer->rays.secondary += rays.secondary;
    renderer->rays.shadow += rays.shadow;
}

static void count_result(photic_renderer *renderer, const work_unit *unit, const unit_cost *cost) {
    renderer->work += (uint64_t)unit_work(unit);
    schedule_count_rays(renderer, cost->rays);
}

/* A lone worker needs no thread and no copy. */
static photic_status turn_alone(photic_renderer *renderer, const workload *workload,
                                photic_error *error) {
    member *member = &renderer->members[0];
    work_unit unit;
    film *film = claim(renderer, member, workload, &unit);
    if (!film)
        return PHOTIC_OK;
    unit_cost cost;
    photic_status status =
        worker_render(&member->worker, &film->view, &unit, film->on_device, &cost, error);
    sweep_settle(film, &unit, status == PHOTIC_OK ? UNIT_DONE : UNIT_SPOILED);
    TRY(status);
    record(member, &film->view, &unit, &cost);
    count_result(renderer, &unit, &cost);
    return PHOTIC_OK;
}

/* A unit that has already taken far longer than `taker` would need for all of it. */
static async_unit *find_overdue(photic_renderer *renderer, const member *taker,
                                const workload *workload) {
    if (!pace_is_known(&taker->pace, integrator_of(workload)))
        return NULL;
    double now = clock_seconds();
    for (size_t i = 0; i < renderer->member_count; i++) {
        async_unit *async = &renderer->members[i].async;
        if (!async->film || async->is_second_try)
            continue;
        work_unit most = async->claim;
        most.sample_count += most.retaken;
        double needed = unit_work(&most) * taker->pace.seconds / taker->pace.work;
        if (now - async->start > 2 * UNIT_SECONDS + FAR_FASTER * needed)
            return async;
    }
    return NULL;
}

static photic_status employ(photic_renderer *renderer, member *taker, const workload *workload,
                            photic_error *error) {
    async_unit *overdue = find_overdue(renderer, taker, workload);
    work_unit unit;
    film *film = NULL;
    if (overdue) {
        /* The rows stay busy, and only change hands. */
        unit = overdue->claim;
        film = overdue->film;
        overdue->film = NULL;
    } else {
        film = claim(renderer, taker, workload, &unit);
    }
    if (!film)
        return PHOTIC_OK;
    TRY(async_unit_start(&taker->async, &taker->worker, film, &unit, &renderer->finished_units,
                         error));
    taker->async.is_second_try = overdue != NULL;
    return PHOTIC_OK;
}

/* The fastest choose first, so that the last units go to them. */
static photic_status employ_idle(photic_renderer *renderer, const workload *workload,
                                 photic_error *error) {
    for (;;) {
        member *fastest = NULL;
        for (size_t i = 0; i < renderer->member_count; i++) {
            member *member = &renderer->members[i];
            if (!member->failed && !member->async.thread.running &&
                (!fastest || full_budget(member, workload) > full_budget(fastest, workload)))
                fastest = member;
        }
        if (!fastest)
            return PHOTIC_OK;
        TRY(employ(renderer, fastest, workload, error));
        if (!fastest->async.thread.running)
            return PHOTIC_OK;
    }
}

static photic_status collect(photic_renderer *renderer, member *member, photic_error *error) {
    async_unit *async = &member->async;
    if (!async->thread.running || !atomic_load(&async->finished))
        return PHOTIC_OK;
    bool wanted = async->film != NULL;
    async_unit_join(async);
    if (async->status != PHOTIC_OK)
        return renderer_lose(renderer, member, async->status, &async->error, error);
    record(member, &async->view, &async->unit, &async->cost);
    if (wanted)
        count_result(renderer, &async->unit, &async->cost);
    return PHOTIC_OK;
}

photic_status schedule_turn(photic_renderer *renderer, const workload *workload,
                            photic_error *error) {
    if (renderer->member_count == 1)
        return turn_alone(renderer, workload, error);
    TRY(employ_idle(renderer, workload, error));
    async_unit_await(&renderer->finished_units, UNIT_SECONDS / 2);
    for (size_t i = 0; i < renderer->member_count; i++)
        TRY(collect(renderer, &renderer->members[i], error));
    /* They work on while the caller saves or delivers. */
    return employ_idle(renderer, workload, error);
}

void schedule_stop(photic_renderer *renderer) {
    for (size_t i = 0; i < renderer->member_count; i++)
        async_unit_abandon(&renderer->members[i].async);
    launcher *lone = renderer_lone_launcher(renderer);
    if (lone)
        launcher_count_rays(lone, &renderer->rays, NULL);
}

photic_status progress_report(const photic_progress *progress, double done, photic_error *error) {
    if (progress && progress->function && !progress->function(progress->user, fmin(done, 1)))
        return FAIL_CANCELLED(error);
    return PHOTIC_OK;
}
