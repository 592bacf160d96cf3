#include "schedule/remote.h"

#include "checkpoint/fingerprint.h"

#include <string.h>

typedef struct greeting {
    char version[16];
    uint64_t fingerprint;
    photic_device_info device;
} greeting;

typedef struct request {
    photic_camera camera;
    photic_settings settings;
    uint32_t first_row, row_count, first_sample, sample_count, planes;
    double brief_work;
} request;

typedef enum direction {
    SEND,
    RECEIVE
} direction;

static photic_status move_planes(const photic_link *link, direction direction, const band *band,
                                 uint32_t planes, photic_error *error) {
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        void *bytes = band->planes[plane];
        size_t size = band_plane_bytes(band, plane);
        if (bytes && planes >> plane & 1)
            TRY(direction == SEND ? link->send(link->user, bytes, size, error)
                                  : link->receive(link->user, bytes, size, error));
    }
    return PHOTIC_OK;
}

static uint32_t input_planes(const work_unit *unit) {
    return unit->first_sample ? PLANES_SUMS : 0;
}

photic_status remote_meet(worker *worker, uint64_t fingerprint, photic_error *error) {
    greeting greeting;
    TRY(worker->link.receive(worker->link.user, &greeting, sizeof greeting, error));
    if (strncmp(greeting.version, PHOTIC_VERSION, sizeof greeting.version) != 0)
        return FAIL_INPUT(error, "another process runs a different release of photic");
    if (greeting.fingerprint != fingerprint)
        return FAIL_INPUT(error, "another process loaded a different scene: "
                                 "every machine needs the same files");
    worker->info = greeting.device;
    worker->info.name[sizeof worker->info.name - 1] = '\0';
    return PHOTIC_OK;
}

photic_status remote_render(const photic_link *link, const view *view, const work_unit *unit,
                            unit_cost *cost, photic_error *error) {
    request request = {.camera = view->camera,
                       .settings = view->settings,
                       .first_row = unit->band.first_row,
                       .row_count = unit->band.row_count,
                       .first_sample = unit->first_sample,
                       .sample_count = unit->sample_count,
                       .planes = band_planes(&unit->band),
                       .brief_work = unit->brief_work};
    TRY(link->send(link->user, &request, sizeof request, error));
    TRY(move_planes(link, SEND, &unit->band, input_planes(unit), error));
    TRY(link->receive(link->user, cost, sizeof *cost, error));
    return move_planes(link, RECEIVE, &unit->band, PLANES_ALL, error);
}

static photic_status serve_unit(const photic_link *link, const worker *worker, const view *view,
                                work_unit *unit, photic_error *error) {
    TRY(move_planes(link, RECEIVE, &unit->band, input_planes(unit), error));
    unit_cost cost;
    TRY(worker_render(worker, view, unit, NULL, &cost, error));
    TRY(link->send(link->user, &cost, sizeof cost, error));
    return move_planes(link, SEND, &unit->band, PLANES_ALL, error);
}

static photic_status serve_request(const photic_link *link, const worker *worker,
                                   const photic_scene *scene, photic_error *error) {
    request request;
    TRY(link->receive(link->user, &request, sizeof request, error));
    view view;
    TRY(view_prepare(scene, &request.camera, &request.settings, &view, error));
    work_unit unit = {.band = {.width = request.settings.width,
                               .first_row = request.first_row,
                               .row_count = request.row_count},
                      .first_sample = request.first_sample,
                      .sample_count = request.sample_count,
                      .brief_work = request.brief_work};
    TRY(band_allocate(&unit.band, request.planes, error));
    photic_status status = serve_unit(link, worker, &view, &unit, error);
    band_release(&unit.band, PLANES_ALL);
    return status;
}

photic_status remote_serve(const photic_link *link, const worker *worker, const photic_scene *scene,
                           photic_error *error) {
    greeting greeting = {.version = PHOTIC_VERSION, .device = worker->info};
    TRY(fingerprint_scene(scene, &greeting.fingerprint, error));
    TRY(link->send(link->user, &greeting, sizeof greeting, error));
    for (;;)
        TRY(serve_request(link, worker, scene, error));
}
