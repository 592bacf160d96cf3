#include "schedule/views.h"

#include "film/picture.h"
#include "scene/check.h"

static vec3 downward(const photic_job *job) {
    return vec3_scale(vec3_normalize(vec3_from(job->settings.up)), -1);
}

photic_status views_prepare_as(const job_views *views, uint32_t index, const photic_camera *camera,
                               const photic_settings *settings, view *view, photic_error *error) {
    const posing *posing = views->window.posing;
    const photic_scene *scene = views->renderer->scene;
    stage *stage = &view->stage;
    TRY(view_prepare(posing ? &posing->shown : scene, camera, settings, view, error));
    if (!posing)
        return PHOTIC_OK;
    stage->posing = posing;
    stage->view = index;
    /* Devices know a sky that they hold by its address. */
    if (stage->sky == &posing->shown.sky)
        stage->sky = &scene->sky;
    if (views->job->settings.floor)
        stage->floor_height =
            -posing_reach(posing, index, downward(views->job), views->fixed_depth);
    return PHOTIC_OK;
}

photic_status views_prepare(const job_views *views, uint32_t index, view *view,
                            photic_error *error) {
    const photic_job *job = views->job;
    TRY(views_prepare_as(views, index, &job->cameras[index], &job->settings, view, error));
    if (index + 1 < job->view_count && job->passes & PHOTIC_PASS_BIT(PHOTIC_PASS_FLOW))
        TRY(camera_resolve(&job->cameras[index + 1], &job->settings, &view->stage.next_camera,
                           error));
    return PHOTIC_OK;
}

static photic_status open_frames(job_views *views, photic_error *error) {
    const photic_job *job = views->job;
    for (uint32_t i = 0; i < job->view_count; i++)
        TRY(check_number("the time", job->times[i], error));
    views->window.end = 0;
    if (job->passes & PHOTIC_PASS_BIT(PHOTIC_PASS_FLOW))
        views->passes |= FRAME_FLOW_PASSES;
    return frame_set_time(views->renderer, job->times[0], error);
}

static photic_status open_poses(job_views *views, photic_error *error) {
    const photic_job *job = views->job;
    TRY(posing_create(&views->posing, views->renderer->scene, job, error));
    views->posing.serial = ++views->renderer->posed_jobs;
    /* What is hidden now may show at another time. */
    if (views->posing.posed.count || job->times) {
        views->window = (view_window){.posing = &views->posing};
        views->window_views = flat_window_views(&views->posing);
    }
    if (job->settings.floor)
        views->fixed_depth = posing_fixed_reach(&views->posing, downward(job));
    return PHOTIC_OK;
}

photic_status views_open(job_views *views, photic_renderer *renderer, const photic_job *job,
                         photic_error *error) {
    *views = (job_views){renderer, job, .window.end = job->view_count,
                         .window_views = job->view_count, .passes = job->passes};
    if (job->times)
        TRY(open_frames(views, error));
    for (uint32_t i = 0; job->cameras && i < job->view_count; i++) {
        view view;
        photic_status status =
            renderer_prepare_view(renderer, &job->cameras[i], &job->settings, &view, error);
        if (status != PHOTIC_OK && i > 0)
            error_prefix(error, "view %u", i);
        TRY(status);
    }
    return job->posed_count ? open_poses(views, error) : PHOTIC_OK;
}

/* Narrows the window to the views in a row that have this one's time, and sets that. */
static photic_status reach_frame(job_views *views, uint32_t index, photic_error *error) {
    const photic_job *job = views->job;
    photic_renderer *renderer = views->renderer;
    view_window *window = &views->window;
    double time = job->times[index];
    uint32_t first = index, end = index;
    while (first > window->first && job->times[first - 1] == time)
        first--;
    while (end < window->end && job->times[end] == time)
        end++;
    window->first = first, window->end = end;
    if (end < job->view_count && job->passes & PHOTIC_PASS_BIT(PHOTIC_PASS_FLOW)) {
        TRY(frame_set_time(renderer, job->times[end], error));
        TRY(motion_capture(&views->motion, renderer->scene, error));
    }
    if (renderer->scene->time != time)
        TRY(frame_set_time(renderer, time, error));
    return window->posing ? posing_follow_time(&views->posing, error) : PHOTIC_OK;
}

photic_status views_reach(job_views *views, uint32_t index, photic_error *error) {
    view_window *window = &views->window;
    if (index >= window->first && index < window->end)
        return PHOTIC_OK;
    photic_renderer *renderer = views->renderer;
    renderer_join_units(renderer);
    window->first = index - index % views->window_views;
    window->end = window->first + MIN(views->window_views, views->job->view_count - window->first);
    if (views->job->times)
        TRY(reach_frame(views, index, error));
    for (size_t layout = 0; window->posing && layout < COUNT_OF(renderer->flat); layout++)
        if (renderer->flat[layout])
            flat_scene_plan_worlds(renderer->flat[layout], window);
    return renderer_catch_up(renderer, error);
}

photic_status views_deliver(const job_views *views, uint32_t index, photic_picture *picture,
                            photic_error *error) {
    const photic_job *job = views->job;
    photic_status status = PHOTIC_OK;
    if (views->motion.pieces.count && index + 1 == views->window.end &&
        index + 1 < job->view_count) {
        view view;
        status = views_prepare(views, index, &view, error);
        if (status == PHOTIC_OK)
            frame_follow_motion(&views->motion, &view.stage, picture);
    }
    picture_drop_passes(picture, views->passes & ~job->passes);
    if (status == PHOTIC_OK && job->deliver)
        return job->deliver(job->user, index, picture, error);
    photic_picture_free(picture);
    return status;
}

void views_close(job_views *views) {
    motion_release(&views->motion);
    if (views->window.posing) {
        renderer_join_units(views->renderer);
        views->renderer->has_worlds = true;
    }
    posing_release(&views->posing);
}
