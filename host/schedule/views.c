#include "schedule/views.h"

#include "film/picture.h"
#include "scene/check.h"

static vec3 downward(const photic_job *job) {
    return vec3_scale(vec3_normalize(vec3_from(job->settings.up)), -1);
}

photic_status views_prepare(const job_views *views, uint32_t index, view *view,
                            photic_error *error) {
    const photic_job *job = views->job;
    const posing *posing = views->window.posing;
    const photic_scene *scene = views->renderer->scene;
    stage *stage = &view->stage;
    TRY(view_prepare(posing ? &posing->shown : scene, &job->cameras[index], &job->settings, view,
                     error));
    if (index + 1 < job->view_count && job->passes & PHOTIC_PASS_BIT(PHOTIC_PASS_FLOW))
        TRY(camera_resolve(&job->cameras[index + 1], &job->settings, &stage->next_camera, error));
    if (!posing)
        return PHOTIC_OK;
    stage->posing = posing;
    stage->view = index;
    /* Devices know a sky that they hold by its address. */
    if (stage->sky == &posing->shown.sky)
        stage->sky = &scene->sky;
    if (job->settings.floor)
        stage->floor_height = -posing_reach(posing, index, downward(job), views->fixed_depth);
    return PHOTIC_OK;
}

static photic_status open_frames(job_views *views, photic_error *error) {
    const photic_job *job = views->job;
    if (job->posed_count)
        return FAIL_INPUT(error, "a job's views may have their own poses or times, but not both");
    for (uint32_t i = 0; i < job->view_count; i++)
        TRY(check_number("the time", job->times[i], error));
    views->window.end = 0;
    if (job->passes & PHOTIC_PASS_BIT(PHOTIC_PASS_FLOW))
        views->passes |= FRAME_FLOW_PASSES;
    return frame_set_time(views->renderer, job->times[0], error);
}

/* The window becomes the views in a row that have one time. */
static photic_status reach_frame(job_views *views, photic_error *error) {
    const photic_job *job = views->job;
    photic_renderer *renderer = views->renderer;
    view_window *window = &views->window;
    double time = job->times[window->first];
    for (window->end = window->first;
         window->end < job->view_count && job->times[window->end] == time;)
        window->end++;
    if (window->end < job->view_count && job->passes & PHOTIC_PASS_BIT(PHOTIC_PASS_FLOW)) {
        TRY(frame_set_time(renderer, job->times[window->end], error));
        TRY(motion_capture(&views->motion, renderer->scene, error));
    }
    if (renderer->scene->time != time)
        TRY(frame_set_time(renderer, time, error));
    return renderer_catch_up(renderer, error);
}

photic_status views_open(job_views *views, photic_renderer *renderer, const photic_job *job,
                         photic_error *error) {
    *views = (job_views){renderer, job, .window.end = job->view_count, .passes = job->passes};
    if (job->times)
        TRY(open_frames(views, error));
    for (uint32_t i = 0; i < job->view_count; i++) {
        view view;
        photic_status status =
            renderer_prepare_view(renderer, &job->cameras[i], &job->settings, &view, error);
        if (status != PHOTIC_OK && i > 0)
            error_prefix(error, "view %u", i);
        TRY(status);
    }
    if (job->posed_count == 0)
        return PHOTIC_OK;
    if (renderer->options.link_count > 0)
        return FAIL_INPUT(error, "a renderer with links cannot give views their own poses");
    TRY(posing_create(&views->posing, renderer->scene, job, error));
    if (views->posing.posed.count)
        views->window = (view_window){.posing = &views->posing};
    if (job->settings.floor)
        views->fixed_depth = posing_fixed_reach(&views->posing, downward(job));
    return PHOTIC_OK;
}

photic_status views_reach(job_views *views, uint32_t first, photic_error *error) {
    view_window *window = &views->window;
    if (first < window->end)
        return PHOTIC_OK;
    photic_renderer *renderer = views->renderer;
    window->first = first;
    if (views->job->times)
        return reach_frame(views, error);
    window->end = first + MIN(flat_window_views(window->posing), views->job->view_count - first);
    for (size_t layout = 0; layout < COUNT_OF(renderer->flat); layout++)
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
    /* No scene has this revision, so the next call makes the members leave the views' worlds. */
    if (views->window.posing && views->renderer->revision)
        views->renderer->revision = UINT64_MAX;
    posing_release(&views->posing);
}
