/* photic render */
#include "render.h"

#include "camera_file.h"
#include "interrupt.h"

#include <inttypes.h>
#include <sys/stat.h>

/* What is left of a time limit that loading has used up: each pixel still gets one sample. */
static const double SHORTEST_TIME_LIMIT = 1e-6;

static bool on_progress(void *user, double share) {
    render_run *run = user;
    progress_bar_update(&run->bar, share);
    run->cancelled = interrupt_requested();
    return !run->cancelled;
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
            path = run->call->options.checkpoint ? (file_path){""}
                                                 : path_with_word(path.text, "partial");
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
    if (run->cancelled && (picture->samples < run->wanted_samples || run->job.settings.denoise)) {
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
    if (run->setup->view_count > 1)
        fprintf(line, " after %" PRIu32 " of %" PRIu32 " views", run->finished_views,
                run->setup->view_count);
    if (*run->partial_path.text)
        fprintf(line, "; the partial picture %s has %" PRIu32 " of %" PRIu32 " samples%s",
                run->partial_path.text, run->partial_samples, run->wanted_samples,
                run->partial_samples == 0                     ? " in some rows"
                : run->partial_samples >= run->wanted_samples ? ", without denoising"
                                                              : "");
    if (run->kept_existing)
        fputs("; the existing picture was kept", line);
    if (run->call->options.checkpoint)
        fprintf(line, "; the same command continues from %s", run->call->options.checkpoint);
    fclose(line);
    set_error(error, PHOTIC_CANCELLED, "interrupted%s", text ? text : "");
    free(text);
    return PHOTIC_CANCELLED;
}

static void print_summary(const render_run *run) {
    const scene_setup *setup = run->setup;
    photic_stats stats = run->stats;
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
                  format_seconds(seconds_now() - run->call->start_time).text, speed, stats.device);
}

static double time_left(const invocation *call) {
    if (call->options.time_limit == 0)
        return 0;
    double left = call->options.time_limit - (seconds_now() - call->start_time);
    return left > SHORTEST_TIME_LIMIT ? left : SHORTEST_TIME_LIMIT;
}

photic_status render_prepare(render_run *run, photic_error *error) {
    const invocation *call = run->call;
    scene_setup *setup = run->setup;
    RETURN_IF_FAILED(setup_load(call, setup, error));
    RETURN_IF_FAILED(setup_place_cameras(call, setup, error));
    run->wanted_samples = photic_settings_samples(&setup->settings);
    run->fewest_samples = UINT32_MAX;
    if (!call->cluster.leader) {
        RETURN_IF_FAILED(output_plan_create(&call->options, setup, &run->plan, error));
        RETURN_IF_FAILED(check_cameras(&call->options, setup, error));
    }
    run->job = (photic_job){.cameras = setup->cameras,
                            .view_count = setup->view_count,
                            .times = setup->times,
                            .settings = setup->settings,
                            .deliver = on_picture,
                            .user = run,
                            .passes = run->plan.passes,
                            .color_form = photic_picture_form(run->plan.picture.text),
                            .progress = {on_progress, run},
                            .checkpoint = call->options.checkpoint,
                            .checkpoint_interval = call->options.checkpoint_interval,
                            .rescue = *run->plan.rescue.text ? run->plan.rescue.text : NULL};
    return PHOTIC_OK;
}

photic_status render_upload(render_run *run, photic_error *error) {
    const scene_setup *setup = run->setup;
    return photic_renderer_set_scene(setup->renderer, setup->scene,
                                     photic_job_rays(setup->scene, &run->job), error);
}

photic_status render_draw(render_run *run, photic_error *error) {
    const options *given = &run->call->options;
    run->job.time_limit = time_left(run->call);
    if (run->job.checkpoint || run->job.rescue)
        interrupt_note_fallback();
    run->bar = progress_bar_start(given->quiet);
    writer_start(&run->writer, &run->plan, run->setup->view_count > 1 || given->file_count > 1);
    photic_status status = photic_render_job(run->setup->renderer, &run->job, error);
    run->stats = photic_renderer_stats(run->setup->renderer);
    return status;
}

photic_status render_finish(render_run *run, photic_status drawn, photic_error *error) {
    const invocation *call = run->call;
    photic_status written = writer_finish(&run->writer, error);
    progress_bar_clear(&run->bar);
    run->setup->write_seconds = run->writer.seconds;
    RETURN_IF_FAILED(written);
    if (drawn != PHOTIC_OK && drawn != PHOTIC_CANCELLED)
        return drawn;
    if (run->job.rescue)
        remove(run->job.rescue);
    RETURN_IF_FAILED(write_cameras(&call->options, &run->plan, error));
    RETURN_IF_FAILED(setup_write_stats(call, run->setup, error));
    if (interrupt_requested() &&
        (!call->options.output_folder || run->finished_views < run->setup->view_count))
        return explain_interrupt(run, error);
    if (!call->options.quiet)
        print_summary(run);
    return PHOTIC_OK;
}

static photic_status render(const invocation *call, scene_setup *setup, photic_error *error) {
    render_run run = {.call = call, .setup = setup};
    RETURN_IF_FAILED(setup_start_devices(call, setup, error));
    RETURN_IF_FAILED(render_prepare(&run, error));
    RETURN_IF_FAILED(render_upload(&run, error));
    if (call->cluster.leader)
        return photic_renderer_serve(setup->renderer, call->cluster.leader, error);
    interrupt_set_response(INTERRUPT_RECORD);
    return render_finish(&run, render_draw(&run, error), error);
}

photic_status run_render(invocation *call, photic_error *error) {
    scene_setup setup = {0};
    photic_status status = render(call, &setup, error);
    setup_close(&setup);
    return status;
}
