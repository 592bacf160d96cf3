/* The scene that a renderer holds: taking it, and following its edits. */
#include "base/clock.h"
#include "checkpoint/fingerprint.h"
#include "scene/access.h"
#include "schedule/remote.h"
#include "schedule/renderer.h"

#include <stdatomic.h>

void renderer_drop_scene(photic_renderer *renderer) {
    for (size_t i = 0; i < renderer->member_count; i++) {
        member *member = &renderer->members[i];
        async_unit_join(&member->async);
        worker_drop_scene(&member->worker);
        member->pace = (pace){0};
        /* A device that could not take this scene may take the next. */
        member->failed = member->failed && !member->worker.device;
    }
    for (size_t layout = 0; layout < COUNT_OF(renderer->flat); layout++) {
        if (renderer->flat[layout])
            flat_scene_destroy(renderer->flat[layout]);
        renderer->flat[layout] = NULL;
    }
    renderer->revision = 0;
}

static flat_scene **flat_for(photic_renderer *renderer, const worker *worker) {
    return &renderer->flat[layout_for_device(renderer->options.layout, &worker->info)];
}

static photic_status build_trees(photic_renderer *renderer, photic_error *error) {
    for (size_t layout = 0; layout < COUNT_OF(renderer->flat); layout++)
        if (renderer->flat[layout])
            TRY(flat_scene_update(renderer->flat[layout], error));
    for (size_t i = 0; i < renderer->member_count; i++) {
        worker *worker = &renderer->members[i].worker;
        flat_scene **flat = flat_for(renderer, worker);
        if (worker->reference)
            TRY(reference_update(worker->reference, error));
        else if (worker->kind == WORKER_REFERENCE)
            TRY(reference_create(renderer->scene, &worker->reference, error));
        else if (worker->kind == WORKER_DEVICE && !*flat)
            TRY(flat_scene_create(renderer->scene, (photic_layout)(flat - renderer->flat),
                                  renderer->expected_rays, flat, error));
    }
    return PHOTIC_OK;
}

static photic_status upload(photic_renderer *renderer, photic_error *error) {
    for (size_t i = 0; i < renderer->member_count; i++) {
        member *member = &renderer->members[i];
        worker *worker = &member->worker;
        if (!worker->device || member->failed)
            continue;
        flat_scene_suit(*flat_for(renderer, worker), worker->info.memory);
        photic_error cause;
        photic_status status =
            renderer->revision
                ? launcher_update_scene(worker->launcher, &cause)
                : launcher_set_scene(worker->launcher, *flat_for(renderer, worker), &cause);
        if (status == PHOTIC_OK)
            continue;
        launcher_drop_scene(worker->launcher);
        TRY(renderer_lose(renderer, member, status, &cause, error));
    }
    for (size_t layout = 0; layout < COUNT_OF(renderer->flat); layout++)
        if (renderer->flat[layout])
            flat_scene_forget_changes(renderer->flat[layout]);
    return PHOTIC_OK;
}

static photic_status meet_remotes(photic_renderer *renderer, photic_error *error) {
    if (renderer->options.link_count == 0)
        return PHOTIC_OK;
    uint64_t fingerprint;
    TRY(fingerprint_scene(renderer->scene, &fingerprint, error));
    for (size_t i = 0; i < renderer->member_count; i++)
        if (renderer->members[i].worker.kind == WORKER_REMOTE)
            TRY(remote_meet(&renderer->members[i].worker, fingerprint, error));
    return PHOTIC_OK;
}

void renderer_join_units(photic_renderer *renderer) {
    for (size_t i = 0; i < renderer->member_count; i++)
        async_unit_join(&renderer->members[i].async);
}

static photic_status make_and_send(photic_renderer *renderer, photic_error *error) {
    TRY(startup_await_choice(renderer, error));
    renderer_join_units(renderer);
    renderer->has_worlds = false;
    double start = clock_seconds();
    TRY(build_trees(renderer, error));
    renderer->build_seconds += clock_seconds() - start;
    TRY(startup_finish(renderer, error));
    start = clock_seconds();
    TRY(upload(renderer, error));
    renderer->upload_seconds += clock_seconds() - start;
    return renderer->revision ? PHOTIC_OK : meet_remotes(renderer, error);
}

/* After a failure the members hold nothing, and the next call starts from the beginning. */
photic_status renderer_catch_up(photic_renderer *renderer, photic_error *error) {
    photic_status status = make_and_send(renderer, error);
    if (status == PHOTIC_OK) {
        renderer->revision = renderer->scene->revision;
    } else {
        startup_finish(renderer, NULL);
        renderer_drop_scene(renderer);
    }
    return status;
}

photic_status renderer_claim(photic_renderer *renderer, photic_error *error) {
    if (!renderer)
        return FAIL_INPUT(error, "the renderer is NULL");
    if (renderer_is_stranded(renderer))
        return FAIL_FORKED(error);
    if (atomic_exchange(&renderer->is_claimed, true))
        return FAIL_INPUT(error, "the renderer is in use: it takes one call at a time");
    return PHOTIC_OK;
}

photic_status renderer_unclaim(photic_renderer *renderer, photic_status status) {
    atomic_store(&renderer->is_claimed, false);
    return status;
}

static photic_status set_scene(photic_renderer *renderer, const photic_scene *scene,
                               double expected_rays, photic_error *error) {
    if (renderer->scene && renderer->options.link_count > 0)
        return FAIL_INPUT(error, "a renderer with links cannot change its scene");
    if (renderer->scene)
        renderer_drop_scene(renderer);
    renderer->swaps += scene != renderer->scene;
    renderer->scene = scene;
    renderer->expected_rays = expected_rays;
    photic_status status = renderer_catch_up(renderer, error);
    if (status != PHOTIC_OK)
        renderer->scene = NULL;
    return status;
}

photic_status photic_renderer_set_scene(photic_renderer *renderer, const photic_scene *scene,
                                        double expected_rays, photic_error *error) {
    if (!renderer || !scene)
        return FAIL_INPUT(error, "setting a scene needs a renderer and a scene");
    if (!(expected_rays >= 0))
        return FAIL_INPUT(error, "the expected number of rays must be 0 or more");
    TRY(renderer_claim(renderer, error));
    return renderer_unclaim(
        renderer, READING(scene, error, set_scene(renderer, scene, expected_rays, error)));
}

static photic_status begin_reading(photic_renderer *renderer, photic_error *error) {
    const photic_scene *scene = renderer->scene;
    if (!scene)
        return FAIL_INPUT(error, "the renderer has no scene: call photic_renderer_set_scene first");
    TRY(scene_begin_reading(scene, error));
    bool is_edited = renderer->revision != scene->revision;
    if (!is_edited && !renderer->has_worlds)
        return PHOTIC_OK;
    photic_status status =
        is_edited && renderer->options.link_count > 0
            ? FAIL_INPUT(error, "the scene has been edited, which other processes cannot follow")
            : renderer_catch_up(renderer, error);
    return status == PHOTIC_OK ? status : scene_end_reading(scene, status);
}

photic_status renderer_enter(photic_renderer *renderer, photic_error *error) {
    TRY(renderer_claim(renderer, error));
    photic_status status = begin_reading(renderer, error);
    return status == PHOTIC_OK ? status : renderer_unclaim(renderer, status);
}

photic_status renderer_leave(photic_renderer *renderer, photic_status status) {
    return renderer_unclaim(renderer, scene_end_reading(renderer->scene, status));
}

photic_status photic_renderer_update(photic_renderer *renderer, photic_error *error) {
    TRY(renderer_enter(renderer, error));
    return renderer_leave(renderer, PHOTIC_OK);
}
