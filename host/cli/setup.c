#include "setup.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FRAMES = 1000000
};

photic_status setup_start_devices(const invocation *call, scene_setup *setup, photic_error *error) {
    photic_renderer_options wanted = {.device = call->options.device,
                                      .layout = call->options.layout,
                                      .notices = call->notices,
                                      .local_rank = call->cluster.local_rank,
                                      .links = call->cluster.links,
                                      .link_count = call->cluster.link_count};
    return photic_renderer_create(&wanted, &setup->renderer, error);
}

photic_status setup_load(const invocation *call, scene_setup *setup, photic_error *error) {
    const options *given = &call->options;
    double start = seconds_now();
    photic_load_options load = {.radius = given->radius,
                                .environment = given->environment,
                                .depiction = given->depiction,
                                .allowed_folders = given->allowed.items,
                                .allowed_folder_count = given->allowed.count,
                                .camera = given->chosen_camera,
                                .variant = given->variant,
                                .animate = option_given(given, &given->time),
                                .animation =
                                    given->animation || given->fps == 0 ? given->animation : "",
                                .time = given->time,
                                .notices = call->notices};
    const char *builtin = given->settings.integrator == PHOTIC_PATH ? "cornell-path" : "cornell";
    RETURN_IF_FAILED(given->operands[0]
                         ? photic_scene_load(given->operands[0], &load, &setup->scene, error)
                         : photic_scene_load_builtin(builtin, &load, &setup->scene, error));
    if (option_given(given, given->background)) {
        const double *rgb = given->background;
        float color[3] = {(float)rgb[0], (float)rgb[1], (float)rgb[2]};
        RETURN_IF_FAILED(photic_scene_set_background(setup->scene, color, error));
    }
    setup->settings = photic_scene_settings(setup->scene);
    options_override(given, &given->settings, sizeof given->settings, &setup->settings);
    setup->settings.has_backdrop |= option_given(given, given->settings.backdrop);
    setup->load_seconds = seconds_now() - start;
    return PHOTIC_OK;
}

/* Where the scene has no camera, whatever the options leave open still frames the model. */
static photic_status place_camera(const options *given, const scene_setup *setup, uint32_t view,
                                  bool is_automatic, photic_camera *camera, photic_error *error) {
    bool has_eye = option_given(given, given->camera.eye);
    RETURN_IF_FAILED(
        has_eye ? photic_scene_camera_from(setup->scene, &setup->settings, view, given->camera.eye,
                                           camera, error)
                : photic_scene_camera(setup->scene, &setup->settings, view, camera, error));
    if (option_given(given, given->settings.up))
        memcpy(camera->up, setup->settings.up, sizeof camera->up);
    bool has_lens =
        option_given(given, &given->camera.lens) &&
        (given->camera.lens != camera->lens || camera->projection == PHOTIC_ORTHOGRAPHIC);
    if (has_lens) {
        camera->lens = given->camera.lens;
        camera->projection = PHOTIC_FOV_Y;
        camera->fov = camera->lens == PHOTIC_FISHEYE ? 180 : photic_camera_defaults().fov;
    }
    bool has_height = option_given(given, &given->camera.height);
    if (has_lens || has_height)
        memset(camera->distortion, 0, sizeof camera->distortion);
    bool has_fov = option_given(given, &given->camera.fov);
    if (has_fov) {
        camera->projection = PHOTIC_FOV_Y;
        camera->fov = given->camera.fov;
    }
    if (is_automatic && !has_eye && (has_fov || has_lens || given->turntable > 1))
        RETURN_IF_FAILED(photic_scene_frame(setup->scene, &setup->settings, given->turntable > 1,
                                            camera, error));
    if (has_height) {
        camera->projection = PHOTIC_ORTHOGRAPHIC;
        camera->lens = PHOTIC_RECTILINEAR;
    }
    options_override(given, &given->camera, sizeof given->camera, camera);
    /* This reports a bad camera or setting before any time goes into the tree. */
    photic_view_matrices unused;
    return photic_camera_matrices(camera, &setup->settings, &unused, error);
}

/* A scene made for `path` may have no light but its glowing surfaces and its sky. */
static bool is_left_dark(const scene_setup *setup, const photic_scene_info *info) {
    return info->lists_lights && info->lights == 0 && setup->settings.integrator == PHOTIC_PHONG &&
           photic_scene_settings(setup->scene).integrator == PHOTIC_PATH;
}

/* Each frame has a view for each camera. The last is at the animation's end, even if a float has
 * rounded that down. */
static photic_status count_frames(const invocation *call, const photic_scene_info *info,
                                  uint32_t *count, photic_error *error) {
    static const double slack = 0.01;
    const options *given = &call->options;
    double frames =
        (floor(fmax(info->duration - given->time, 0) * given->fps + slack) + 1) * info->views;
    if (frames > MOST_FRAMES)
        return REFUSE(error, "%s: its %g seconds make more than %d frames", given->operands[0],
                      info->duration, MOST_FRAMES);
    *count = (uint32_t)frames;
    return PHOTIC_OK;
}

/* An automatic view is chosen at the animation's start, so that it is the same for any --time. */
static photic_status place_first_camera(const options *given, scene_setup *setup,
                                        const photic_scene_info *info, photic_error *error) {
    bool rewinds = info->is_animated && !info->has_camera && given->time > 0;
    if (rewinds)
        RETURN_IF_FAILED(photic_scene_set_time(setup->scene, 0, error));
    RETURN_IF_FAILED(place_camera(given, setup, 0, !info->has_camera, setup->cameras, error));
    return rewinds ? photic_scene_set_time(setup->scene, given->time, error) : PHOTIC_OK;
}

/* A turntable has its own length, and the animation repeats within it. */
static photic_status time_frames(const options *given, scene_setup *setup,
                                 const photic_scene_info *info, photic_error *error) {
    setup->times = calloc(setup->view_count, sizeof *setup->times);
    if (!setup->times)
        return OUT_OF_MEMORY(error);
    for (uint32_t view = 0; view < setup->view_count; view++) {
        uint32_t frame = given->turntable ? view : view / info->views;
        double time = given->time + frame / given->fps;
        bool repeats = given->turntable && info->duration > 0 && (float)time > info->duration;
        setup->times[view] = repeats ? fmod(time, info->duration) : time;
    }
    return PHOTIC_OK;
}

/* The automatic camera holds still, and a file's may move with its animation. */
static photic_status place_later_camera(const options *given, scene_setup *setup,
                                        const photic_scene_info *info, uint32_t view,
                                        photic_error *error) {
    photic_camera *camera = &setup->cameras[view];
    uint32_t own = given->turntable ? 0 : view % info->views;
    bool may_move = setup->times && info->has_camera && info->views == 1;
    if (may_move)
        RETURN_IF_FAILED(photic_scene_set_time(setup->scene, setup->times[view], error));
    *camera = setup->cameras[own];
    if (may_move || own == view)
        RETURN_IF_FAILED(place_camera(given, setup, own, !info->has_camera, camera, error));
    return given->turntable ? photic_camera_orbit(camera, &setup->settings,
                                                  360.0 * view / setup->view_count, error)
                            : PHOTIC_OK;
}

photic_status setup_place_cameras(const invocation *call, scene_setup *setup, photic_error *error) {
    const options *given = &call->options;
    photic_scene_info info;
    RETURN_IF_FAILED(photic_scene_describe(setup->scene, &info, error));
    if (!given->quiet && is_left_dark(setup, &info))
        print_message("%s: \"lights\" is empty, and under phong nothing else lights a surface; "
                      "remove that key, or try ao or path",
                      given->operands[0]);
    setup->view_count = given->turntable ? given->turntable : info.views;
    if (given->fps > 0 && !given->turntable)
        RETURN_IF_FAILED(count_frames(call, &info, &setup->view_count, error));
    setup->cameras = calloc(setup->view_count, sizeof *setup->cameras);
    if (!setup->cameras)
        return OUT_OF_MEMORY(error);
    RETURN_IF_FAILED(place_first_camera(given, setup, &info, error));
    if (given->fps > 0)
        RETURN_IF_FAILED(time_frames(given, setup, &info, error));
    for (uint32_t view = 1; view < setup->view_count; view++)
        RETURN_IF_FAILED(place_later_camera(given, setup, &info, view, error));
    if (given->fps > 0)
        RETURN_IF_FAILED(photic_scene_set_time(setup->scene, given->time, error));
    /* An animation may well begin with nothing in sight. */
    if (given->quiet || given->fps > 0)
        return PHOTIC_OK;
    bool framed = !info.has_camera && !option_given(given, given->camera.eye);
    return photic_scene_review(setup->scene, &setup->settings, setup->cameras, setup->view_count,
                               framed, &call->notices, error);
}

void setup_close(scene_setup *setup) {
    photic_renderer_destroy(setup->renderer);
    photic_scene_destroy(setup->scene);
    free(setup->cameras);
    free(setup->times);
    *setup = (scene_setup){0};
}

photic_status setup_write_stats(const invocation *call, const scene_setup *setup,
                                photic_error *error) {
    if (!call->options.stats)
        return PHOTIC_OK;
    photic_stats stats = photic_renderer_stats(setup->renderer);
    // clang-format off
    json_t *report = json_pack("{s:o, s:{s:I, s:I, s:I}, s:{s:f, s:f, s:f, s:f, s:f, s:f, s:f, s:f}}",
        "device", json_name(stats.device),
        "rays",
            "camera", (json_int_t)stats.rays.camera,
            "secondary", (json_int_t)stats.rays.secondary,
            "shadow", (json_int_t)stats.rays.shadow,
        "seconds",
            "load", setup->load_seconds,
            "build", stats.build_seconds,
            "compile", stats.compile_seconds,
            "upload", stats.upload_seconds,
            "render", stats.render_seconds,
            "denoise", stats.denoise_seconds,
            "write", setup->write_seconds,
            "total", seconds_now() - call->start_time);
    // clang-format on
    return json_write(report, ROUNDED_DIGITS, call->options.stats, error);
}
