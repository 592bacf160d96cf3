#include "schedule/serve.h"

#include "checkpoint/fingerprint.h"
#include "schedule/frames.h"
#include "schedule/remote.h"

static photic_status serve_unit(const photic_link *link, const worker *worker, const view *view,
                                work_unit *unit, photic_error *error) {
    TRY(link_move_planes(link, RECEIVE, &unit->band, input_planes(unit), error));
    unit_cost cost;
    TRY(worker_render(worker, view, unit, NULL, &cost, error));
    TRY(link->send(link->user, &cost, sizeof cost, error));
    return link_move_planes(link, SEND, &unit->band, PLANES_ALL, error);
}

static photic_status serve_request(const photic_link *link, photic_renderer *renderer,
                                   photic_error *error) {
    const photic_scene *scene = renderer->scene;
    request request;
    TRY(link->receive(link->user, &request, sizeof request, error));
    if (!isnan(request.time) && !(scene->has_time && scene->time == request.time)) {
        TRY(frame_set_time(renderer, request.time, error));
        TRY(renderer_catch_up(renderer, error));
    }
    view view;
    TRY(view_prepare(scene, &request.camera, &request.settings, &view, error));
    view.stage.next_camera = request.next_camera;
    work_unit unit = {.band = {.width = request.settings.width,
                               .first_row = request.first_row,
                               .row_count = request.row_count},
                      .first_sample = request.first_sample,
                      .sample_count = request.sample_count,
                      .brief_work = request.brief_work};
    TRY(band_allocate(&unit.band, request.planes, error));
    photic_status status =
        serve_unit(link, &renderer_local_member(renderer)->worker, &view, &unit, error);
    band_release(&unit.band, PLANES_ALL);
    return status;
}

photic_status serve_link(const photic_link *link, photic_renderer *renderer, photic_error *error) {
    greeting greeting = {.version = PHOTIC_VERSION,
                         .device = renderer_local_member(renderer)->worker.info};
    TRY(fingerprint_scene(renderer->scene, &greeting.fingerprint, error));
    TRY(link->send(link->user, &greeting, sizeof greeting, error));
    for (;;)
        TRY(serve_request(link, renderer, error));
}
