#include "schedule/remote.h"

#include "scene/posing.h"

#include <string.h>

photic_status link_check(const photic_link *link, photic_error *error) {
    if (!link || !link->send || !link->receive)
        return FAIL_INPUT(error, "a link needs a function to send and one to receive");
    return PHOTIC_OK;
}

static photic_status link_move(const photic_link *link, direction direction, const void *bytes,
                               size_t size, photic_error *error) {
    return direction == SEND ? link->send(link->user, bytes, size, error)
                             : link->receive(link->user, (void *)bytes, size, error);
}

photic_status link_move_poses(const photic_link *link, direction direction, const photic_job *job,
                              photic_error *error) {
    size_t views = job->view_count, posed = job->posed_count;
    TRY(link_move(link, direction, job->posed_objects, posed * sizeof(uint32_t), error));
    TRY(link_move(link, direction, job->poses, views * posed * sizeof(double[16]), error));
    return job->times ? link_move(link, direction, job->times, views * sizeof(double), error)
                      : PHOTIC_OK;
}

photic_status link_move_planes(const photic_link *link, direction direction, const band *band,
                               uint32_t planes, photic_error *error) {
    for (int plane = 0; plane < PLANE_COUNT; plane++) {
        void *bytes = band->planes[plane];
        size_t size = band_plane_bytes(band, plane);
        if (bytes && planes >> plane & 1)
            TRY(link_move(link, direction, bytes, size, error));
    }
    return PHOTIC_OK;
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
                       .next_camera = view->stage.next_camera,
                       .settings = view->settings,
                       .first_row = unit->band.first_row,
                       .row_count = unit->band.row_count,
                       .first_sample = unit->first_sample,
                       .sample_count = unit->sample_count,
                       .planes = band_planes(&unit->band),
                       .brief_work = unit->brief_work,
                       .time = view->stage.scene->has_time ? view->stage.scene->time : NAN};
    const posing *posing = view->stage.posing;
    if (posing) {
        request.posing = posing->serial, request.view = view->stage.view;
        request.view_count = posing->job->view_count,
        request.posed_count = posing->job->posed_count;
        request.has_times = posing->job->times != NULL;
    }
    TRY(link->send(link->user, &request, sizeof request, error));
    uint8_t lacks_poses = false;
    if (posing)
        TRY(link->receive(link->user, &lacks_poses, sizeof lacks_poses, error));
    if (lacks_poses)
        TRY(link_move_poses(link, SEND, posing->job, error));
    TRY(link_move_planes(link, SEND, &unit->band, input_planes(unit), error));
    TRY(link->receive(link->user, cost, sizeof *cost, error));
    return link_move_planes(link, RECEIVE, &unit->band, PLANES_ALL, error);
}
