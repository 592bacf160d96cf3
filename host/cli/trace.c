/* photic trace */
#include "file_guard.h"
#include "interrupt.h"
#include "setup.h"

#include <strings.h>

static photic_status check_files(const options *given, const scene_setup *setup,
                                 photic_error *error) {
    file_guard guard = {0};
    file_guard_read_scene(&guard, setup->scene);
    file_guard_read(&guard, given->rays);
    file_guard_write(&guard, given->output);
    file_guard_write(&guard, given->stats);
    RETURN_IF_FAILED(file_guard_finish(&guard, error));
    RETURN_IF_FAILED(photic_file_check(given->output, error));
    return check_report_path(given->stats, error);
}

static photic_status cast(photic_renderer *renderer, const photic_rays *rays, bool any,
                          void *answers, photic_error *error) {
    if (rays->rays64)
        return any ? photic_trace_any64(renderer, rays->rays64, rays->count, answers, error)
                   : photic_trace64(renderer, rays->rays64, rays->count, answers, error);
    return any ? photic_trace_any(renderer, rays->rays, rays->count, answers, error)
               : photic_trace(renderer, rays->rays, rays->count, answers, error);
}

static size_t count_hits(const void *answers, size_t count, bool any) {
    size_t hits = 0;
    for (size_t i = 0; i < count; i++)
        hits += any ? ((const uint8_t *)answers)[i] : ((const photic_hit *)answers)[i].object >= 0;
    return hits;
}

static photic_status answer(const invocation *call, scene_setup *setup, const photic_rays *rays,
                            void *answers, photic_error *error) {
    const options *given = &call->options;
    RETURN_IF_FAILED(cast(setup->renderer, rays, given->any, answers, error));
    interrupt_set_response(INTERRUPT_RECORD); /* so that no half-written file is left */
    double start = seconds_now();
    RETURN_IF_FAILED(given->any
                         ? photic_blocked_save_shaped(answers, &rays->shape, given->output, error)
                         : photic_hits_save_shaped(answers, &rays->shape, given->output, error));
    setup->write_seconds = seconds_now() - start;
    if (!given->quiet)
        print_message("wrote %s: %zu of %zu rays hit, %s on %s", given->output,
                      count_hits(answers, rays->count, given->any), rays->count,
                      format_seconds(seconds_now() - call->start_time).text,
                      photic_renderer_stats(setup->renderer).device);
    return setup_write_stats(call, setup, error);
}

static photic_status trace(const invocation *call, scene_setup *setup, photic_rays *rays,
                           photic_error *error) {
    const options *given = &call->options;
    if (!given->rays || !given->output)
        return REFUSE(error, "missing %s; usage: photic trace %s", given->rays ? "-o" : "--rays",
                      COMMANDS[COMMAND_TRACE].usage);
    const char *extension = extension_of(given->output);
    if (*extension && strcasecmp(extension, ".npy") != 0)
        return REFUSE(error, "%s: hits are written as .npy", given->output);
    RETURN_IF_FAILED(setup_start_devices(call, setup, error));
    RETURN_IF_FAILED(photic_rays_load(given->rays, rays, error));
    RETURN_IF_FAILED(setup_load(call, setup, error));
    RETURN_IF_FAILED(check_files(given, setup, error));
    size_t room = rays->count ? rays->count : 1;
    RETURN_IF_FAILED(photic_renderer_set_scene(setup->renderer, setup->scene, (double)room, error));
    void *answers = calloc(room, given->any ? sizeof(uint8_t) : sizeof(photic_hit));
    if (!answers)
        return OUT_OF_MEMORY(error);
    photic_status status = answer(call, setup, rays, answers, error);
    free(answers);
    return status;
}

photic_status run_trace(invocation *call, photic_error *error) {
    scene_setup setup = {0};
    photic_rays rays = {0};
    photic_status status = trace(call, &setup, &rays, error);
    free(rays.rays);
    free(rays.rays64);
    setup_close(&setup);
    return status;
}
