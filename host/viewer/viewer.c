/* photic view: a window to orbit the scene in. */
#include "viewer.h"

#include "cli/file_guard.h"
#include "cli/outputs.h"

#ifdef PHOTIC_SDL2_LIBRARY

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    REFINED_SAMPLES = 1024, /* under ao and path, unless --samples or the scene says otherwise */
    POLL_MICROSECONDS = 8000
};

typedef struct viewer {
    const invocation *call;
    scene_setup setup;
    window *window;
    painter *painter;
    shot shot;
    frame shown;
    char title[512];
    bool needs_drawing, wants_saving, quitting;
} viewer;

static void set_integrator(viewer *viewer, photic_integrator integrator) {
    const options *given = &viewer->call->options;
    const photic_settings *first = &viewer->setup.settings;
    photic_settings *settings = &viewer->shot.settings;
    settings->integrator = integrator;
    settings->samples = integrator == first->integrator ? first->samples : 0;
    settings->samples = photic_settings_samples(settings);
    if (option_given(given, &given->settings.samples))
        settings->samples = given->settings.samples;
    else if (integrator != PHOTIC_PHONG && settings->samples < REFINED_SAMPLES)
        settings->samples = REFINED_SAMPLES;
    viewer->shot.number++;
}

static void reset_camera(viewer *viewer) {
    photic_camera *camera = &viewer->shot.camera;
    *camera = viewer->setup.cameras[0];
    /* Previews and a resized window have other sizes than the one that the intrinsics are for. */
    if (!camera->intrinsics_size[0]) {
        camera->intrinsics_size[0] = viewer->setup.settings.width;
        camera->intrinsics_size[1] = viewer->setup.settings.height;
    }
    viewer->shot.number++;
}

static void press(viewer *viewer, char key) {
    shot *shot = &viewer->shot;
    photic_camera framed = shot->camera;
    if (key >= '1' && key <= '3' && key - '1' != (int)shot->settings.integrator) {
        set_integrator(viewer, (photic_integrator)(key - '1'));
    } else if (key == 'r') {
        reset_camera(viewer);
    } else if (key == 'f' && photic_scene_frame(viewer->setup.scene, &shot->settings, false,
                                                &framed, NULL) == PHOTIC_OK) {
        shot->camera = framed;
        shot->number++;
    } else if (key == 'e') {
        shot->settings.edges = !shot->settings.edges;
        shot->number++;
    } else if (key == 'c') {
        shot_print(shot);
    } else if (key == 's') {
        viewer->wants_saving = true;
    }
}

static void resize(shot *shot, uint32_t width, uint32_t height) {
    if (!width || !height || (width == shot->settings.width && height == shot->settings.height))
        return;
    shot->settings.width = width;
    shot->settings.height = height;
    shot->number++;
}

static void act(viewer *viewer, const action *action) {
    if (action->kind == ACTION_ORBIT)
        shot_orbit(&viewer->shot, action->x, action->y);
    else if (action->kind == ACTION_PAN)
        shot_pan(&viewer->shot, action->x, action->y);
    else if (action->kind == ACTION_ZOOM)
        shot_zoom(&viewer->shot, action->y);
    else if (action->kind == ACTION_RESIZE)
        resize(&viewer->shot, (uint32_t)action->x, (uint32_t)action->y);
    else if (action->kind == ACTION_KEY)
        press(viewer, action->key);
    viewer->needs_drawing |= action->kind == ACTION_REDRAW || action->kind == ACTION_RESIZE;
    viewer->quitting |= action->kind == ACTION_QUIT;
}

/* Creates the first of NAME.png, NAME.2.png ... that does not exist. Creating it is what keeps two
 * viewers from choosing the same name. */
static photic_status claim_path(const options *given, file_path *path, photic_error *error) {
    const file_path first = picture_path(given);
    *path = first;
    for (unsigned number = 2;; number++) {
        int descriptor = open(path->text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor >= 0) {
            close(descriptor);
            return PHOTIC_OK;
        }
        if (errno != EEXIST)
            return REFUSE(error, "%s: cannot write: %s", path->text, strerror(errno));
        char word[16];
        snprintf(word, sizeof word, "%u", number);
        *path = path_with_word(first.text, word);
    }
}

/* A failure is only reported, so that the user keeps the view and can try again. */
static void save(const viewer *viewer) {
    const frame *frame = &viewer->shown;
    photic_error error = {0};
    file_path path;
    if (claim_path(&viewer->call->options, &path, &error) == PHOTIC_OK) {
        if (photic_picture_save(&frame->picture, &frame->shot.settings, path.text, &error) !=
            PHOTIC_OK)
            unlink(path.text);
        else if (!viewer->call->options.quiet)
            print_message("saved %s", path.text);
    }
    report_error(&error);
}

static bool shows_the_shot(const viewer *viewer) {
    return viewer->shown.shot.number == viewer->shot.number && !viewer->shown.is_preview;
}

static void update_title(viewer *viewer) {
    static const char *const integrators[] = {"phong", "ao", "path"};
    const char *scene = viewer->call->options.operands[0];
    const photic_settings *settings = &viewer->shot.settings;
    char title[sizeof viewer->title];
    snprintf(title, sizeof title, "%.400s - %s, %u of %u samples - photic",
             scene ? file_name_of(scene) : "cornell", integrators[settings->integrator],
             shows_the_shot(viewer) ? viewer->shown.picture.samples : 0, settings->samples);
    if (strcmp(title, viewer->title) != 0)
        window_set_title(viewer->window, title);
    memcpy(viewer->title, title, sizeof title);
}

static photic_status show_news(viewer *viewer, photic_error *error) {
    frame fresh;
    RETURN_IF_FAILED(painter_collect(viewer->painter, &fresh, error));
    if (fresh.rgba) {
        frame_release(&viewer->shown);
        viewer->shown = fresh;
    }
    if (viewer->shown.rgba && (fresh.rgba || viewer->needs_drawing))
        window_draw(viewer->window, &viewer->shown);
    viewer->needs_drawing = false;
    update_title(viewer);
    if (viewer->wants_saving && shows_the_shot(viewer)) {
        save(viewer);
        viewer->wants_saving = false;
    }
    return PHOTIC_OK;
}

/* Quitting waits for a picture that was asked for. */
static photic_status run_window(viewer *viewer, photic_error *error) {
    while (!viewer->quitting || viewer->wants_saving) {
        usleep(POLL_MICROSECONDS);
        for (action action; window_next_action(viewer->window, &action);)
            act(viewer, &action);
        painter_request(viewer->painter, &viewer->shot);
        RETURN_IF_FAILED(show_news(viewer, error));
    }
    return PHOTIC_OK;
}

static photic_status view(viewer *viewer, photic_error *error) {
    const invocation *call = viewer->call;
    scene_setup *setup = &viewer->setup;
    RETURN_IF_FAILED(setup_start_devices(call, setup, error));
    RETURN_IF_FAILED(setup_load(call, setup, error));
    RETURN_IF_FAILED(setup_place_cameras(call, setup, error));
    if (call->options.output)
        RETURN_IF_FAILED(photic_picture_check(&setup->settings, call->options.output, error));
    RETURN_IF_FAILED(
        window_create(setup->settings.width, setup->settings.height, &viewer->window, error));
    viewer->shot.settings = setup->settings;
    viewer->shot.settings.denoise = false;
    reset_camera(viewer);
    set_integrator(viewer, setup->settings.integrator);
    /* A tree as good as one picture repays gets the first frame up soon. */
    photic_job job = {.cameras = setup->cameras, .view_count = 1, .settings = setup->settings};
    RETURN_IF_FAILED(photic_renderer_set_scene(setup->renderer, setup->scene,
                                               photic_job_rays(setup->scene, &job), error));
    if (!call->options.quiet)
        print_message("drag: orbit, right drag: pan, wheel: zoom, 1 2 3: phong ao path, "
                      "E: edges, F: frame, R: reset, S: save, C: print the camera, Q: quit");
    RETURN_IF_FAILED(painter_create(setup->renderer, &viewer->painter, error));
    return run_window(viewer, error);
}

photic_status run_view(invocation *call, photic_error *error) {
    viewer viewer = {.call = call};
    photic_status status = view(&viewer, error);
    painter_destroy(viewer.painter);
    window_destroy(viewer.window);
    frame_release(&viewer.shown);
    setup_close(&viewer.setup);
    return status;
}

#else

photic_status run_view(invocation *call, photic_error *error) {
    (void)call;
    return REFUSE(error, "the viewer needs SDL2, which this photic was built without; install "
                         "libsdl2-dev and build again");
}

#endif
