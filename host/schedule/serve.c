/* The end of a link that works for another process. */
#include "checkpoint/fingerprint.h"
#include "schedule/remote.h"
#include "schedule/views.h"

/* As much of the leader's job as its views' worlds need. */
typedef struct served_job {
    uint64_t posing; /* or 0 while the views are unposed */
    photic_job job;
    job_views views;
} served_job;

static void close_job(served_job *served) {
    views_close(&served->views);
    free((void *)served->job.posed_objects);
    free((void *)served->job.poses);
    free((void *)served->job.times);
    *served = (served_job){.views.renderer = served->views.renderer};
}

static photic_status open_job(const photic_link *link, const request *request, served_job *served,
                              photic_error *error) {
    size_t views = request->view_count;
    photic_job *job = &served->job;
    *job =
        (photic_job){.view_count = request->view_count,
                     .settings = request->settings,
                     .posed_objects = memory_allocate(request->posed_count, sizeof(uint32_t)),
                     .posed_count = request->posed_count,
                     .poses = memory_allocate(views * request->posed_count, sizeof(double[16])),
                     .times = request->has_times ? memory_allocate(views, sizeof(double)) : NULL};
    if (!job->posed_objects || !job->poses || (request->has_times && !job->times))
        return FAIL_MEMORY(error);
    TRY(link_move_poses(link, RECEIVE, job, error));
    TRY(views_open(&served->views, served->views.renderer, job, error));
    served->posing = request->posing;
    /* As at the leader, the defaults are chosen at the job's first time. */
    view first;
    return views_prepare_as(&served->views, 0, &request->camera, &request->settings, &first, error);
}

/* Gives the renderer the world that the request is for. */
static photic_status reach_world(const photic_link *link, const request *request,
                                 served_job *served, photic_error *error) {
    photic_renderer *renderer = served->views.renderer;
    const photic_scene *scene = renderer->scene;
    uint8_t is_new = request->posing != served->posing;
    if (is_new)
        close_job(served);
    if (!request->has_times && !isnan(request->time) &&
        !(scene->has_time && scene->time == request->time))
        TRY(frame_set_time(renderer, request->time, error));
    if (!request->posing)
        return is_new || renderer->revision != scene->revision ? renderer_catch_up(renderer, error)
                                                               : PHOTIC_OK;
    TRY(link->send(link->user, &is_new, sizeof is_new, error));
    if (is_new)
        TRY(open_job(link, request, served, error));
    return views_reach(&served->views, request->view, error);
}

static photic_status serve_unit(const photic_link *link, const worker *worker, const view *view,
                                work_unit *unit, photic_error *error) {
    TRY(link_move_planes(link, RECEIVE, &unit->band, input_planes(unit), error));
    unit_cost cost;
    TRY(worker_render(worker, view, unit, NULL, &cost, error));
    TRY(link->send(link->user, &cost, sizeof cost, error));
    return link_move_planes(link, SEND, &unit->band, PLANES_ALL, error);
}

static photic_status serve_request(const photic_link *link, served_job *served,
                                   photic_error *error) {
    request request;
    TRY(link->receive(link->user, &request, sizeof request, error));
    TRY(reach_world(link, &request, served, error));
    view view;
    TRY(views_prepare_as(&served->views, request.view, &request.camera, &request.settings, &view,
                         error));
    view.stage.next_camera = request.next_camera;
    work_unit unit = {.band = {.width = request.settings.width,
                               .first_row = request.first_row,
                               .row_count = request.row_count},
                      .first_sample = request.first_sample,
                      .sample_count = request.sample_count,
                      .brief_work = request.brief_work};
    TRY(band_allocate(&unit.band, request.planes, error));
    photic_status status = serve_unit(link, &renderer_local_member(served->views.renderer)->worker,
                                      &view, &unit, error);
    band_release(&unit.band, PLANES_ALL);
    return status;
}

/* Returns only on failure. */
static photic_status serve_link(const photic_link *link, photic_renderer *renderer,
                                photic_error *error) {
    greeting greeting = {.version = PHOTIC_VERSION,
                         .device = renderer_local_member(renderer)->worker.info};
    TRY(fingerprint_scene(renderer->scene, &greeting.fingerprint, error));
    TRY(link->send(link->user, &greeting, sizeof greeting, error));
    served_job served = {.views.renderer = renderer};
    photic_status status = PHOTIC_OK;
    while (status == PHOTIC_OK)
        status = serve_request(link, &served, error);
    close_job(&served);
    return status;
}

photic_status photic_renderer_serve(photic_renderer *renderer, const photic_link *link,
                                    photic_error *error) {
    TRY(link_check(link, error));
    TRY(renderer_enter(renderer, error));
    return renderer_leave(renderer, serve_link(link, renderer, error));
}
