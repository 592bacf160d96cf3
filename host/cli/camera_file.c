#include "camera_file.h"

#include "file_guard.h"

#include <math.h>
#include <string.h>

static bool wants_nerf(const options *given) {
    return given->cameras && strncmp(file_name_of(given->cameras), "transforms", 10) == 0;
}

photic_status check_cameras(const options *given, const scene_setup *setup, photic_error *error) {
    for (uint32_t view = 0; wants_nerf(given) && view < setup->view_count; view++)
        if (setup->cameras[view].projection == PHOTIC_ORTHOGRAPHIC)
            return REFUSE(error,
                          "%s: NeRF's format has no orthographic view; choose a name "
                          "that does not start with \"transforms\"",
                          given->cameras);
    return check_report_path(given->cameras, error);
}

/* Takes over both, and gives NULL if either is NULL or memory runs out. */
static json_t *json_join(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static json_t *describe_view(const output_plan *plan, uint32_t view) {
    static const char *const lenses[] = {"perspective", "fisheye", "equirectangular"};
    const photic_camera *camera = &plan->setup->cameras[view];
    const photic_settings *settings = &plan->setup->settings;
    photic_view_matrices matrices;
    if (photic_camera_matrices(camera, settings, &matrices, NULL) != PHOTIC_OK)
        return NULL;
    // clang-format off
    json_t *entry = json_pack("{s:o, s:i, s:i, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
        "file", json_name(output_path(plan, view, 0).text),
        "width", (int)settings->width,
        "height", (int)settings->height,
        "projection", camera->projection == PHOTIC_ORTHOGRAPHIC ? "orthographic"
                                                                : lenses[camera->lens],
        "eye", json_numbers(camera->eye, 3),
        "target", json_numbers(camera->target, 3),
        "up", json_numbers(camera->up, 3),
        "intrinsics", json_matrix((const double *)matrices.intrinsics, 3, 3),
        "distortion", json_numbers(camera->distortion, camera->lens == PHOTIC_FISHEYE ? 4 : 5),
        "world_to_camera", json_matrix((const double *)matrices.world_to_camera, 4, 4),
        "camera_to_world", json_matrix((const double *)matrices.camera_to_world, 4, 4));
    // clang-format on
    if (camera->aperture > 0)
        entry = json_join(entry, json_pack("{s:f}", "aperture", camera->aperture));
    if (camera->aperture > 0 && camera->focus > 0)
        entry = json_join(entry, json_pack("{s:f}", "focus", camera->focus));
    if (camera->near > 0)
        entry = json_join(entry, json_pack("{s:f}", "near", camera->near));
    return entry;
}

/* As nerfstudio and Instant NGP read it: the first pixel's centre is 0.5, 0.5. */
static json_t *nerf_lens(const photic_camera *camera, const photic_settings *settings,
                         const photic_view_matrices *matrices) {
    static const char *const models[] = {"OPENCV", "OPENCV_FISHEYE", "EQUIRECTANGULAR"};
    const double(*k)[3] = matrices->intrinsics, *d = camera->distortion;
    bool is_flat = camera->lens == PHOTIC_RECTILINEAR, is_fisheye = camera->lens == PHOTIC_FISHEYE;
    double unit = is_flat || is_fisheye ? 1 : M_PI, across = settings->width / k[0][0];
    // clang-format off
    json_t *lens = json_pack("{s:s, s:f, s:i, s:i, s:f, s:f, s:f, s:f, s:f, s:f}",
        "camera_model", models[camera->lens],
        "camera_angle_x", is_flat ? 2 * atan(across / 2) : across,
        "w", (int)settings->width, "h", (int)settings->height,
        "fl_x", unit * k[0][0], "fl_y", unit * k[1][1],
        "cx", k[0][2] + 0.5, "cy", k[1][2] + 0.5,
        "k1", d[0], "k2", d[1]);
    return json_join(lens, is_fisheye
        ? json_pack("{s:f, s:f, s:b}", "k3", d[2], "k4", d[3], "is_fisheye", true)
        : json_pack("{s:f, s:f, s:f}", "p1", d[2], "p2", d[3], "k3", d[4]));
    // clang-format on
}

/* The real path of a file's folder, with a final slash. */
static file_path real_folder(const char *path) {
    file_path folder, real = {""};
    snprintf(folder.text, sizeof folder.text, "%.*s.", (int)(file_name_of(path) - path), path);
    size_t length = realpath(folder.text, real.text) ? strlen(real.text) : 0;
    if (length != 1)
        memcpy(real.text + length, "/", 2);
    return real;
}

/* The way to `path` from the folder of the file `from`. */
static json_t *relative_name(const char *path, const char *from) {
    file_path start = real_folder(from), end = real_folder(path), way = {""};
    size_t shared = 0;
    for (size_t i = 0; start.text[i] && start.text[i] == end.text[i]; i++)
        shared = start.text[i] == '/' ? i + 1 : shared;
    for (const char *c = start.text + shared; *c; c++)
        path_append(&way, "%s", *c == '/' ? "../" : "");
    path_append(&way, "%s%s", end.text + shared, file_name_of(path));
    return json_name(way.text);
}

/* A lens that all frames share stands once, at the top, which is where the first NeRF reads it. */
static json_t *describe_for_nerf(const options *given, const output_plan *plan) {
    const scene_setup *setup = plan->setup;
    json_t *frames = json_array(), *lenses = json_array();
    bool share_lens = true;
    for (uint32_t view = 0; view < setup->view_count; view++) {
        photic_view_matrices matrices = {0};
        (void)photic_camera_matrices(&setup->cameras[view], &setup->settings, &matrices, NULL);
        for (int row = 0; row < 3; row++) /* to OpenGL's axes */
            for (int column = 1; column < 3; column++)
                matrices.camera_to_world[row][column] = 0 - matrices.camera_to_world[row][column];
        frames = json_push(frames,
                           json_pack("{s:o, s:o}", "file_path",
                                     relative_name(output_path(plan, view, 0).text, given->cameras),
                                     "transform_matrix",
                                     json_matrix((const double *)matrices.camera_to_world, 4, 4)));
        lenses = json_push(lenses, nerf_lens(&setup->cameras[view], &setup->settings, &matrices));
        share_lens &= json_equal(json_array_get(lenses, view), json_array_get(lenses, 0));
    }
    bool failed = false;
    for (uint32_t view = 0; !share_lens && view < setup->view_count; view++)
        failed |= json_object_update(json_array_get(frames, view), json_array_get(lenses, view));
    json_t *first = json_array_get(lenses, 0);
    json_t *top = failed ? NULL
                  : share_lens
                      ? json_copy(first)
                      : json_pack("{s:O}", "camera_model", json_object_get(first, "camera_model"));
    json_decref(lenses);
    return json_join(top, json_pack("{s:o}", "frames", frames));
}

photic_status write_cameras(const options *given, const output_plan *plan, photic_error *error) {
    if (!given->cameras)
        return PHOTIC_OK;
    json_t *views = json_array();
    for (uint32_t view = 0; view < plan->setup->view_count; view++)
        views = json_push(views, describe_view(plan, view));
    json_t *file = json_pack("{s:o}", "views", views);
    if (wants_nerf(given))
        file = json_join(describe_for_nerf(given, plan), file);
    return json_write(file, EXACT_DIGITS, given->cameras, error);
}
