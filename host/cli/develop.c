/* photic develop */
#include "file_guard.h"
#include "outputs.h"

#include <inttypes.h>

typedef struct develop_run {
    const char *checkpoint;
    output_plan plan;
    uint32_t written, fewest_samples;
    file_path first, last;
} develop_run;

static photic_status save_view(void *user, uint32_t view, photic_picture *picture,
                               photic_error *error) {
    develop_run *run = user;
    run->last = output_path(&run->plan, view, 0);
    if (run->written++ == 0)
        run->first = run->last;
    if (picture->samples < run->fewest_samples)
        run->fewest_samples = picture->samples;
    file_guard guard = {0};
    file_guard_read(&guard, run->checkpoint);
    file_guard_write(&guard, run->last.text);
    photic_status status = file_guard_finish(&guard, error);
    if (status == PHOTIC_OK)
        status = output_save(&run->plan, picture, 0, run->last.text, error);
    photic_picture_free(picture);
    return status;
}

photic_status run_develop(invocation *call, photic_error *error) {
    const options *given = &call->options;
    scene_setup setup = {0};
    develop_run run = {.checkpoint = given->operands[0],
                       .plan = {.setup = &setup,
                                .picture = picture_path(given),
                                .is_pattern = given->output != NULL},
                       .fewest_samples = UINT32_MAX};
    RETURN_IF_FAILED(
        photic_checkpoint_describe(run.checkpoint, &setup.settings, &setup.view_count, error));
    options_override(given, &given->settings, sizeof given->settings, &setup.settings);
    RETURN_IF_FAILED(
        photic_picture_check(&setup.settings, output_path(&run.plan, 0, 0).text, error));
    RETURN_IF_FAILED(
        photic_checkpoint_develop(run.checkpoint, &setup.settings, save_view, &run, error));
    if (run.written == 0)
        return REFUSE(error, "%s: the checkpoint holds no samples yet", run.checkpoint);
    char views[sizeof(file_path) + 64] = "";
    if (setup.view_count > 1)
        snprintf(views, sizeof views, " to %s (%" PRIu32 " of %" PRIu32 " views)", run.last.text,
                 run.written, setup.view_count);
    if (!given->quiet)
        print_message("wrote %s%s: %" PRIu32 "x%" PRIu32 ", %" PRIu32 " sample%s%s", run.first.text,
                      views, setup.settings.width, setup.settings.height, run.fewest_samples,
                      run.fewest_samples == 1 ? "" : "s",
                      run.fewest_samples ? "" : " in some rows");
    return PHOTIC_OK;
}
