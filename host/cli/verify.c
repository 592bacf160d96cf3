/* photic verify */
#include "setup.h"

#include <inttypes.h>
#include <string.h>

typedef struct tally {
    uint32_t passed, failed;
} tally;

static bool show_progress(void *bar, double done) {
    progress_bar_update(bar, done);
    return true;
}

static void print_check(const char *name, const photic_check *check, const char *items,
                        const char *excuse) {
    if (check->compared == 0)
        return;
    printf("  %-8s %" PRIu64 " %s, ", name, check->compared, items);
    if (check->wrong)
        printf("%" PRIu64 "%s wrong: %s\n", check->wrong,
               check->wrong == PHOTIC_MOST_FAULTS ? " or more" : "", check->fault);
    else
        printf("none wrong, %" PRIu64 " %s\n", check->excused, excuse);
}

static void print_verdict(const char *name, const scene_setup *setup, uint32_t view,
                          const photic_verdict *verdict) {
    const char *rounding = "off by rounding", *noise = "too noisy to be sure of";
    printf("%s %s", verdict->passed ? "pass" : "FAIL", name);
    if (setup->view_count > 1)
        printf(", view %" PRIu32, view);
    putchar('\n');
    print_check("direct", &verdict->direct, "regions", noise);
    if (verdict->statistical)
        print_check("colour", &verdict->color, "regions", noise);
    else
        print_check("colour", &verdict->color, "pixels", rounding);
    print_check("passes", &verdict->passes, "pixels", rounding);
    print_check("queries", &verdict->queries, "rays", rounding);
    print_check("points", &verdict->points, "points", rounding);
    fflush(stdout);
}

/* The device draws the setup's scene, and the reference draws `truth`. */
static photic_status verify_views(const invocation *call, scene_setup *setup,
                                  const photic_scene *truth, const char *name, tally *views,
                                  photic_error *error) {
    RETURN_IF_FAILED(setup_place_cameras(call, setup, error));
    /* This gives the very tree that `photic render` would use. */
    photic_job job = {
        .cameras = setup->cameras, .view_count = setup->view_count, .settings = setup->settings};
    RETURN_IF_FAILED(photic_renderer_set_scene(setup->renderer, setup->scene,
                                               photic_job_rays(setup->scene, &job), error));
    for (uint32_t view = 0; view < setup->view_count; view++) {
        progress_bar bar = progress_bar_start(call->options.quiet);
        photic_verdict verdict;
        photic_status status =
            photic_verify(setup->renderer, truth, &setup->cameras[view], &setup->settings,
                          &(photic_progress){show_progress, &bar}, &verdict, error);
        progress_bar_clear(&bar);
        RETURN_IF_FAILED(status);
        views->passed += verdict.passed;
        views->failed += !verdict.passed;
        if (!verdict.passed || !call->options.quiet)
            print_verdict(name, setup, view, &verdict);
    }
    return PHOTIC_OK;
}

static photic_status verify_file(const invocation *call, scene_setup *setup, tally *views,
                                 photic_error *error) {
    RETURN_IF_FAILED(setup_load(call, setup, error));
    invocation other = *call;
    other.options.operands[0] = call->options.against;
    scene_setup truth = {0};
    photic_status status = call->options.against ? setup_load(&other, &truth, error) : PHOTIC_OK;
    if (status == PHOTIC_OK)
        status = verify_views(call, setup, truth.scene ? truth.scene : setup->scene,
                              call->options.operands[0], views, error);
    setup_close(&truth);
    return status;
}

static photic_status verify_builtin(const invocation *call, scene_setup *setup, size_t index,
                                    tally *views, photic_error *error) {
    /* The renderer holds on to the previous scene until it has the next. */
    photic_scene *previous = setup->scene;
    free(setup->cameras);
    setup->cameras = NULL;
    setup->scene = NULL;
    photic_status status = photic_verify_scene_load(index, &setup->scene, error);
    if (status == PHOTIC_OK) {
        const options *given = &call->options;
        setup->settings = photic_scene_settings(setup->scene);
        options_override(given, &given->settings, sizeof given->settings, &setup->settings);
        status =
            verify_views(call, setup, setup->scene, photic_verify_scene_name(index), views, error);
    }
    if (status != PHOTIC_OK)
        setup_close(setup);
    photic_scene_destroy(previous);
    return status;
}

static photic_status check_options(const options *given, photic_error *error) {
    if (!given->operands[0] && (given->against || given->environment || given->radius > 0 ||
                                option_given(given, given->background)))
        return REFUSE(error, "--against, --background, --environment and --radius need a SCENE");
    if (given->device && strcmp(given->device, "reference") == 0)
        return given->against ? PHOTIC_OK
                              : REFUSE(error, "the reference cannot verify itself; choose an "
                                              "OpenCL device, or another scene with --against");
    /* A renderer with no device would fall back on the reference, which always agrees. */
    size_t count;
    RETURN_IF_FAILED(photic_devices(NULL, 0, &count, error));
    if (count > 0)
        return PHOTIC_OK;
    set_error(error, PHOTIC_ERROR_DEVICE, "there is no OpenCL device to verify: %s",
              photic_device_advice(NULL, 0));
    return PHOTIC_ERROR_DEVICE;
}

static photic_status verify(invocation *call, scene_setup *setup, photic_error *error) {
    RETURN_IF_FAILED(check_options(&call->options, error));
    RETURN_IF_FAILED(setup_start_devices(call, setup, error));
    tally views = {0};
    if (call->options.operands[0])
        RETURN_IF_FAILED(verify_file(call, setup, &views, error));
    else
        for (size_t index = 0; photic_verify_scene_name(index); index++)
            RETURN_IF_FAILED(verify_builtin(call, setup, index, &views, error));
    call->mismatch = views.failed > 0;
    if (call->mismatch || !call->options.quiet)
        print_message("%s: %" PRIu32 " of %" PRIu32 " agree with the reference, %s on %s",
                      call->mismatch ? "FAILED" : "passed", views.passed,
                      views.passed + views.failed,
                      format_seconds(seconds_now() - call->start_time).text,
                      photic_renderer_stats(setup->renderer).device);
    return PHOTIC_OK;
}

photic_status run_verify(invocation *call, photic_error *error) {
    scene_setup setup = {0};
    photic_status status = verify(call, &setup, error);
    setup_close(&setup);
    return status;
}
