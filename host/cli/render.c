/* photic render */
#include "interrupt.h"
#include "writer.h"

#include <inttypes.h>
#include <sys/stat.h>

/* What is left of a time limit that loading has used up: each pixel still gets one sample. */
static const double SHORTEST_TIME_LIMIT = 1e-6;

typedef struct render_run {
    const options *given;
    output_plan plan;
    writer writer;
    progress_bar bar;
    uint32_t wanted_samples, fewest_samples;
    uint32_t finished_views;
    /* The first view that an interrupt cut short. */
    bool has_partial, kept_existing;
    uint32_t partial_samples;
    file_path partial_path; /* empty if only the checkpoint has it */
} render_run;

static bool on_progress(void *user, double share) {
    render_run *run = user;
    progress_bar_update(&run->bar, share);
    return !interrupt_requested();
}

static bool holds_data(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

/* A file that exists may be a finished picture, so an unfinished one goes beside it. With a
 * checkpoint there is no need even for that. */
static photic_status save_partial(render_run *run, uint32_t view, const photic_picture *picture,
                                  photic_error *error) {
    for (size_t file = 0; file <= run->plan.pass_files.count; file++) {
        file_path path = output_path(&run->plan, view, file);
        bool exists = holds_data(path.text);
        if (exists)
            path = run->given->checkpoint ? (file_path){""} : path_with_word(path.text, "partial");
        if (*path.text)
            RETURN_IF_FAILED(output_save(&run->plan, picture, file, path.text, error));
        if (!run->has_partial) {
            run->has_partial = true;
            run->kept_existing = exists;
            run->partial_samples = picture->samples;
            run->partial_path = path;
        }
    }
    return PHOTIC_OK;
}

static photic_status on_picture(void *user, uint32_t view, photic_picture *picture,
                                photic_error *error) {
    render_run *run = user;
    if (interrupt_requested() && picture->samples < run->wanted_samples) {
        photic_status status = save_partial(run, view, picture, error);
        photic_picture_free(picture);
        return status;
    }
    if (picture->samples < run->fewest_samples)
        run->fewest_samples = picture->samples;
    run->finished_views++;
    return writer_add(&run->writer, view, picture, error);
}

static photic_status explain_interrupt(const render_run *run, photic_error *error) {
    char *text = NULL;
    size_t size;
    FILE *line = open_memstream(&text, &size);
    if (!line)
        return OUT_OF_MEMORY(error);
    if (run->plan.setup->view_count > 1)
        fprintf(line, " after %" PRIu32 " of %" PRIu32 " views", run->finished_views,
                run->plan.setup->view_count);
    if (*run->partial_path.text)
        fprintf(line, "; the partial picture %s has %" PRIu32 " of %" PRIu32 " samples%s",
                run->partial_path.text, run->partial_samples, run->wanted_samples,
                run->partial_samples ? "" : " in some rows");
    if (run->kept_existing)
        fputs("; the existing picture was kept", line);
    if (run->given->checkpoint)
        fprintf(line, "; the same command continues from %s", run->given->checkpoint);
    fclose(line);
    set_error(error, PHOTIC_CANCELLED, "interrupted%s", text ? text : "");
    free(text);
    return PHOTIC_CANCELLED;
}

static void print_summary(const invocation *call, const render_run *run) {
    const scene_setup *setup = run->plan.setup;
    photic_stats stats = photic_renderer_stats(setup->renderer);
    char views[sizeof(file_path) + 32] = "", samples[64], speed[32] = "";
    if (setup->view_count > 1)
        snprintf(views, sizeof views, " to %s (%" PRIu32 " views)",
                 output_path(&run->plan, setup->view_count - 1, 0).text, setup->view_count);
    if (run->fewest_samples < run->wanted_samples)
        snprintf(samples, sizeof samples, "%" PRIu32 " of %" PRIu32 " samples at the time limit",
                 run->fewest_samples, run->wanted_samples);
    else
        snprintf(samples, sizeof samples, "%" PRIu32 " sample%s", run->fewest_samples,
                 run->fewest_samples == 1 ? "" : "s");
    double rays = (double)(stats.rays.camera + stats.rays.secondary + stats.rays.shadow);
    if (rays > 0 && stats.render_seconds > 0)
        snprintf(speed, sizeof speed, ", %.1f Mrays/s", rays / stats.render_seconds / 1e6);
    print_message("wrote %s%s: %" PRIu32 "x%" PRIu32 ", %s, %s%s on %s",
                  output_path(&run->plan, 0, 0).text, views, setup->settings.width,
                  setup->settings.height, samples,
                  format_seconds(seconds_now() - call->start_time).text, speed, stats.device);
}

static double time_left(const invocation *call) {
    if (call->options.time_limit == 0)
        return 0;
    double left = call->options.time_limit - (seconds_now() - call->start_time);
    return left > SHORTEST_TIME_LIMIT ? left : SHORTEST_TIME_LIMIT;
}

static photic_status render_views(const invocation *call, scene_setup *setup, render_run *run,
                                  photic_job *job, photic_error *error) {
    job->time_limit = time_left(call);
    run->bar = progress_bar_start(call->options.quiet);
    interrupt_set_response(INTERRUPT_RECORD);
    writer_start(&run->writer, &run->plan);
    photic_status status = photic_render_job(setup->renderer, job, error);
    photic_status written = writer_finish(&run->writer, error);
    progress_bar_clear(&run->bar);
    setup->write_seconds = run->writer.seconds;
    RETURN_IF_FAILED(written);
    if (status != PHOTIC_OK && status != PHOTIC_CANCELLED)
        return status;
    RETURN_IF_FAILED(write_cameras(&call->options, &run->plan, error));
    RETURN_IF_FAILED(setup_write_stats(call, setup, error));
    if (interrupt_requested())
        return explain_interrupt(run, error);
    if (!call->options.quiet)
        print_summary(call, run);
    return PHOTIC_OK;
}

static photic_status render(const invocation *call, scene_setup *setup, photic_error *error) {
    RETURN_IF_FAILED(setup_start_devices(call, setup, error));
    RETURN_IF_FAILED(setup_load(call, setup, error));
    RETURN_IF_FAILED(setup_place_cameras(call, setup, error));
    render_run run = {.given = &call->options,
                      .wanted_samples = photic_settings_samples(&setup->settings),
                      .fewest_samples = UINT32_MAX};
    if (!call->cluster.leader)
        RETURN_IF_FAILED(output_plan_create(&call->options, setup, &run.plan, error));
    photic_job job = {.cameras = setup->cameras,
                      .view_count = setup->view_count,
                      .settings = setup->settings,
                      .deliver = on_picture,
                      .user = &run,
                      .passes = run.plan.passes,
                      .progress = {on_progress, &run},
                      .checkpoint = call->options.checkpoint,
                      .checkpoint_interval = call->options.checkpoint_interval};
    RETURN_IF_FAILED(photic_renderer_set_scene(setup->renderer, setup->scene,
                                               photic_job_rays(setup->scene, &job), error));
    if (call->cluster.leader)
        return photic_renderer_serve(setup->renderer, call->cluster.leader, error);
    return render_views(call, setup, &run, &job, error);
}

photic_status run_render(invocation *call, photic_error *error) {
    scene_setup setup = {0};
    photic_status status = render(call, &setup, error);
    setup_close(&setup);
    return status;
}
