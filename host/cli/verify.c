/* photic verify */
#include "session.h"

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

static void print_verdict(const char *name, const session *work, uint32_t view,
                          const photic_verdict *verdict) {
    const char *rounding = "off by rounding", *noise = "too noisy to be sure of";
    printf("%s %s", verdict->passed ? "pass" : "FAIL", name);
    if (work->view_count > 1)
        printf(", view %" PRIu32, view);
    putchar('\n');
    print_check("direct", &verdict->direct, "regions", noise);
    if (verdict->statistical)
        print_check("colour", &verdict->color, "regions", noise);
    else
        print_check("colour", &verdict->color, "pixels", rounding);
    print_check("passes", &verdict->passes, "pixels", rounding);
    print_check("queries", &verdict->queries, "rays", rounding);
    fflush(stdout);
}

/* The device draws the session's scene, and the reference draws `truth`. */
static photic_status verify_views(const invocation *call, session *work, const photic_scene *truth,
                                  const char *name, tally *views, photic_error *error) {
    RETURN_IF_FAILED(session_place_cameras(call, work, error));
    /* This gives the very tree that `photic render` would use. */
    photic_job job = {
        .cameras = work->cameras, .view_count = work->view_count, .settings = work->settings};
    RETURN_IF_FAILED(photic_renderer_set_scene(work->renderer, work->scene,
                                               photic_job_rays(work->scene, &job), error));
    for (uint32_t view = 0; view < work->view_count; view++) {
        progress_bar bar = progress_bar_start(call->options.quiet);
        photic_verdict verdict;
        photic_status status =
            photic_verify(work->renderer, truth, &work->cameras[view], &work->settings,
                          &(photic_progress){show_progress, &bar}, &verdict, error);
        progress_bar_clear(&bar);
        RETURN_IF_FAILED(status);
        views->passed += verdict.passed;
        views->failed += !verdict.passed;
        if (!verdict.passed || !call->options.quiet)
            print_verdict(name, work, view, &verdict);
    }
    return PHOTIC_OK;
}

static photic_status verify_file(const invocation *call, session *work, tally *views,
                                 photic_error *error) {
    RETURN_IF_FAILED(session_load(call, work, error));
    invocation other = *call;
    other.options.operands[0] = call->options.against;
    session truth = {0};
    photic_status status = call->options.against ? session_load(&other, &truth, error) : PHOTIC_OK;
    if (status == PHOTIC_OK)
        status = verify_views(call, work, truth.scene ? truth.scene : work->scene,
                              call->options.operands[0], views, error);
    session_close(&truth);
    return status;
}

static photic_status verify_builtin(const invocation *call, session *work, size_t index,
                                    tally *views, photic_error *error) {
    /* The renderer holds on to the previous scene until it has the next. */
    photic_scene *previous = work->scene;
    free(work->cameras);
    work->cameras = NULL;
    work->scene = NULL;
    photic_status status = photic_verify_scene_load(index, &work->scene, error);
    if (status == PHOTIC_OK) {
        const options *given = &call->options;
        work->settings = photic_scene_settings(work->scene);
        options_override(given, &given->settings, sizeof given->settings, &work->settings);
        status =
            verify_views(call, work, work->scene, photic_verify_scene_name(index), views, error);
    }
    if (status != PHOTIC_OK)
        session_close(work);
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

static photic_status verify(invocation *call, session *work, photic_error *error) {
    RETURN_IF_FAILED(check_options(&call->options, error));
    RETURN_IF_FAILED(session_start_devices(call, work, error));
    tally views = {0};
    if (call->options.operands[0])
        RETURN_IF_FAILED(verify_file(call, work, &views, error));
    else
        for (size_t index = 0; photic_verify_scene_name(index); index++)
            RETURN_IF_FAILED(verify_builtin(call, work, index, &views, error));
    call->mismatch = views.failed > 0;
    if (call->mismatch || !call->options.quiet)
        print_message("%s: %" PRIu32 " of %" PRIu32 " agree with the reference, %s on %s",
                      call->mismatch ? "FAILED" : "passed", views.passed,
                      views.passed + views.failed,
                      format_seconds(seconds_now() - call->start_time).text,
                      photic_renderer_stats(work->renderer).device);
    return PHOTIC_OK;
}

photic_status run_verify(invocation *call, photic_error *error) {
    session work = {0};
    photic_status status = verify(call, &work, error);
    session_close(&work);
    return status;
}
