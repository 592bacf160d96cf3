/* A unit's samples and passes, cut into launches that are short and fill the device. */
#include "flatten/view.h"
#include "launch/learn/pilot.h"
#include "launch/waves.h"

/* Launches aim at half of the 50 ms that a desktop can spare, as some cost more than others. */
#define LAUNCHES_A_UNIT 8

static program_kind color_program(const launcher *launcher, const stage *stage) {
    if (stage->settings.integrator != PHOTIC_PATH)
        return PROGRAM_PHONG;
    bool is_one_kernel =
        launcher->prefers_one_kernel || groups_rays(launcher->device, launcher->scene.flat);
    return is_one_kernel ? PROGRAM_PATH : PROGRAM_WAVES;
}

photic_status launcher_compile(launcher *launcher, const stage *stage, uint32_t planes,
                               photic_error *error) {
    device_program *program;
    uint32_t features = view_features(stage);
    if (planes & PLANES_PASSES)
        TRY(launcher_program(launcher, PROGRAM_PASSES, features, &program, error));
    if (planes & PLANES_BYTES)
        TRY(launcher_program(launcher, PROGRAM_DEVELOP, 0, &program, error));
    TRY(launcher_program(launcher, color_program(launcher, stage), features, &program, error));
    TRY(resident_prepare_sky(&launcher->scene, launcher->device, stage, error));
    if (stage->settings.integrator != PHOTIC_PATH)
        return PHOTIC_OK;
    if (pilot_is_needed(launcher, &stage->settings))
        TRY(launcher_program(launcher, PROGRAM_PATH, features, &program, error));
    return resident_prepare_albedo(&launcher->scene, launcher->device, &launcher->programs, error);
}

static photic_status launch_tiles(launcher *launcher, const target *target, program_kind kind,
                                  device_program *program, const launch_record *record,
                                  photic_error *error) {
    device_argument arguments[3 + PHOTIC_PASS_COUNT] = {
        {launcher->queues[target->queue].views.on_device.buffer, 0},
        {launcher->scene.sky_buffer, 0},
        {record, sizeof *record}};
    size_t count = 3;
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if ((kind == PROGRAM_PASSES ? PLANES_PASSES : PLANES_SUMS) >> plane & 1)
            arguments[count++] = (device_argument){target->planes[plane], 0};
    if (kind == PROGRAM_PATH || kind == PROGRAM_WAVES) {
        arguments[count++] = (device_argument){launcher->scene.albedo_tables, 0};
        arguments[count++] = (device_argument){target->learned, 0};
    }
    /* A pilot's trails and visits stay NULL. */
    count += kind == PROGRAM_PATH ? 2 : 0;
    static const char *const kernels[PROGRAM_KINDS] = {[PROGRAM_PHONG] = "render_phong",
                                                       [PROGRAM_PATH] = "render_path",
                                                       [PROGRAM_PASSES] = "render_passes"};
    device_launch launch = {program, kernels[kind], arguments, count,
                            .items = (size_t)record->tile_count * TILE_PIXELS};
    return kind == PROGRAM_WAVES ? launch_wave(launcher, target, record, launch, error)
                                 : launcher_run_items(launcher, target->queue, kind, launch, error);
}

/* How a unit is cut: into launches of this many tiles and samples, or what is left. */
typedef struct launch_size {
    uint32_t tiles, samples;
} launch_size;

/* The size of the equal pieces of at most `most` that `whole` falls into. */
static uint32_t even_share(uint32_t whole, double most) {
    return (uint32_t)ceil(whole / ceil(whole / fmax(floor(fmin(most, whole)), 1)));
}

/* A pixel's samples share their part of the scene, so a launch has as many as it can. One kernel
 * takes them in turn, and needs enough pixels to fill the device. A wave has them side by side, and
 * needs only enough to add them up. */
static launch_size size_launches(const launcher *launcher, program_kind kind, double brief_work,
                                 size_t wave_paths, launch_size whole) {
    if (groups_rays(launcher->device, launcher->scene.flat))
        return whole;
    double load = (double)launcher_full_load(launcher) / TILE_PIXELS;
    /* A wave is many launches already. */
    double budget = kind == PROGRAM_WAVES ? fmin(brief_work, (double)wave_paths) / TILE_PIXELS
                                          : brief_work / LAUNCHES_A_UNIT / TILE_PIXELS;
    double fewest_tiles =
        fmin(whole.tiles, kind == PROGRAM_WAVES ? fmin(load / 32, budget) : 2 * load);
    uint32_t samples = even_share(whole.samples, budget / fewest_tiles);
    return (launch_size){even_share(whole.tiles, fmax(budget / samples, fewest_tiles / 32)),
                         samples};
}

static photic_status launch_samples(launcher *launcher, const target *target, program_kind kind,
                                    const work_unit *unit, photic_error *error) {
    device_program *program;
    TRY(launcher_program(launcher, kind, view_features(target->stages), &program, error));
    size_t wave_paths = 0;
    if (kind == PROGRAM_WAVES)
        TRY(wave_reserve(launcher, target, &wave_paths, error));
    const band *rows = &unit->band;
    uint32_t tiles = tile_count(rows->width, rows->row_count) * target->view_count;
    launch_size size = size_launches(launcher, kind, unit->brief_work, wave_paths,
                                     (launch_size){tiles, unit->sample_count});
    launch_record launch = {.top_row = target->top_row, rows->first_row, rows->row_count};
    for (uint32_t done = 0; done < unit->sample_count; done += size.samples)
        for (launch.first_tile = 0; launch.first_tile < tiles; launch.first_tile += size.tiles) {
            launch.tile_count = MIN(size.tiles, tiles - launch.first_tile);
            launch.first_sample = unit->first_sample + done;
            launch.sample_count = MIN(size.samples, unit->sample_count - done);
            TRY(launch_tiles(launcher, target, kind, program, &launch, error));
        }
    launcher->camera_rays += (uint64_t)unit_work(unit) * target->view_count;
    return PHOTIC_OK;
}

/* Cuts the unit where its samples get new tables. */
static photic_status launch_colors(launcher *launcher, target target, const work_unit *unit,
                                   photic_error *error) {
    uint32_t end = unit->first_sample + unit->sample_count;
    work_unit run = *unit;
    for (bool is_first = true; run.first_sample < end; is_first = false) {
        run.sample_count = end - run.first_sample;
        launcher->queues[target.queue].has_news = true;
        TRY(pilot_prepare_run(launcher, &target, is_first, &run, error));
        TRY(launch_samples(launcher, &target, color_program(launcher, target.stages), &run, error));
        run.first_sample += run.sample_count;
    }
    return PHOTIC_OK;
}

photic_status launch_unit(launcher *launcher, const target *target, const work_unit *unit,
                          photic_error *error) {
    TRY(launcher_compile(launcher, target->stages, 0, error));
    TRY(upload_views(launcher, target->queue, target->stages, target->view_count,
                     &launcher->queues[target->queue].views, error));
    TRY(launch_colors(launcher, *target, unit, error));
    work_unit once = *unit;
    once.first_sample = 0;
    once.sample_count = 1;
    for (int plane = PLANE_FIRST_PASS; plane < PLANE_COUNT; plane++)
        if (target->planes[plane])
            return launch_samples(launcher, target, PROGRAM_PASSES, &once, error);
    return PHOTIC_OK;
}
