/* A unit of a picture, cut into parts that fit the device and launches that are short. */
#include "base/clock.h"
#include "flatten/view.h"
#include "launch/launcher.h"

#include <string.h>

/* Rows of the picture whose memory is lent to the device at once. */
typedef struct strip {
    const stage *stage;
    uint32_t first_row, row_count;
    size_t first_pixel; /* within the unit */
} strip;

static size_t strip_pixels(const strip *strip) {
    return (size_t)strip->row_count * strip->stage->settings.width;
}

static photic_status upload_view(launcher *launcher, const stage *stage, photic_error *error) {
    TRY(resident_prepare_sky(&launcher->scene, launcher->device, stage, error));
    transfer_end(launcher->device, &launcher->view);
    size_t size = view_bytes(stage);
    if (!ARRAY_RESERVE(launcher->view_bytes, size))
        return FAIL_MEMORY(error);
    void *view = launcher->view_bytes.items;
    view_flatten(launcher->scene.flat, stage, stage->sky ? &launcher->scene.sky : NULL, view);
    return transfer_begin(launcher->device, 0, &launcher->view, view, size, true, error);
}

static photic_status launch_tiles(launcher *launcher, program_kind kind,
                                  const launch_record *launch, photic_ray_counts *rays,
                                  photic_error *error) {
    queue_state *queue = &launcher->queues[0];
    device_argument arguments[3 + PHOTIC_PASS_COUNT] = {transfer_argument(&launcher->view),
                                                        {launcher->scene.sky_buffer, 0},
                                                        {launch, sizeof *launch}};
    size_t count = 3;
    for (int i = 0; i < (kind == PROGRAM_PASSES ? PHOTIC_PASS_COUNT : 2); i++)
        arguments[count++] = transfer_argument(&queue->transfers[i]);
    if (kind == PROGRAM_PATH)
        arguments[count++] = (device_argument){launcher->scene.albedo_tables, 0};
    size_t lanes = (size_t)launch->tile_count * TILE_PIXELS;
    double start = clock_seconds();
    TRY(launcher_launch(launcher, 0, kind, lanes, arguments, count, error));
    TRY(device_read(launcher->device, 0, queue->counters, 0, launcher->counts,
                    sizeof launcher->counts, error));
    TRY(device_finish(launcher->device, 0, error));
    launch_budget_update(&launcher->budgets[kind], (double)lanes * launch->sample_count,
                         clock_seconds() - start);
    for (int i = 0; i < COUNTER_STRIPES; i++) {
        rays->secondary += launcher->counts[i].secondary;
        rays->shadow += launcher->counts[i].shadow;
    }
    return PHOTIC_OK;
}

/* A launch has as many samples as the budget allows on enough pixels to fill the device, since
 * samples of one pixel share their part of the scene. */
static photic_status launch_strip(launcher *launcher, program_kind kind, const strip *strip,
                                  uint32_t first_sample, uint32_t sample_count,
                                  photic_ray_counts *rays, photic_error *error) {
    uint32_t tiles = (strip->stage->settings.width + TILE_WIDTH - 1) / TILE_WIDTH *
                     ((strip->row_count + TILE_HEIGHT - 1) / TILE_HEIGHT);
    double least_tiles = fmin(tiles, (double)launcher_full_load(launcher) / TILE_PIXELS);
    const double *budget = &launcher->budgets[kind].budget;
    launch_record launch = {strip->first_row, strip->row_count, .first_sample = first_sample};
    for (uint32_t left = sample_count; left; left -= launch.sample_count) {
        /* The margin lets a costly region shrink the launch without starving the device. */
        launch.sample_count =
            (uint32_t)fmin(left, fmax(*budget / TILE_PIXELS / fmin(tiles, 4 * least_tiles), 1));
        for (launch.first_tile = 0; launch.first_tile < tiles;
             launch.first_tile += launch.tile_count) {
            double fitting = fmax(*budget / TILE_PIXELS / launch.sample_count, least_tiles / 16);
            launch.tile_count = (uint32_t)fmin(tiles - launch.first_tile, ceil(fitting));
            TRY(launch_tiles(launcher, kind, &launch, rays, error));
        }
        launch.first_sample += launch.sample_count;
    }
    rays->camera += strip_pixels(strip) * sample_count;
    for (int i = 0; i < PHOTIC_PASS_COUNT; i++)
        TRY(transfer_fetch(launcher->device, 0, &launcher->queues[0].transfers[i], error));
    return launcher_settle(launcher, PHOTIC_OK, error);
}

static photic_status lend(launcher *launcher, const strip *strip, int index, void *plane,
                          size_t pixel_bytes, bool is_input, photic_error *error) {
    void *memory = plane ? (char *)plane + strip->first_pixel * pixel_bytes : NULL;
    return transfer_begin(launcher->device, 0, &launcher->queues[0].transfers[index], memory,
                          strip_pixels(strip) * pixel_bytes, is_input, error);
}

static photic_status render_samples(launcher *launcher, const strip *strip, const work_unit *unit,
                                    photic_ray_counts *rays, photic_error *error) {
    bool is_begun = unit->first_sample > 0;
    TRY(lend(launcher, strip, 0, unit->color, COLOR_CHANNELS * sizeof(float), is_begun, error));
    TRY(lend(launcher, strip, 1, unit->guides, GUIDE_CHANNELS * sizeof(float), is_begun, error));
    program_kind kind =
        strip->stage->settings.integrator == PHOTIC_PATH ? PROGRAM_PATH : PROGRAM_PHONG;
    return launch_strip(launcher, kind, strip, unit->first_sample, unit->sample_count, rays, error);
}

/* The kernel leaves floats in the first half of the plane, so they are widened from the end. */
static void widen_positions(space space, double *plane, size_t pixels) {
    for (size_t i = pixels; i-- > 0;) {
        float own[3];
        memcpy(own, (const char *)plane + i * sizeof own, sizeof own);
        vec3 position = vec3_add_scaled(space.center, vec3_from_floats(own), 1 / space.scale);
        vec3_store(isnan(own[0]) ? (vec3){0, 0, 0} : position, plane + 3 * i);
    }
}

static photic_status render_passes(launcher *launcher, const strip *strip, const work_unit *unit,
                                   photic_ray_counts *rays, photic_error *error) {
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++)
        TRY(lend(launcher, strip, pass, unit->passes[pass], pass_pixel_bytes(pass), false, error));
    TRY(launch_strip(launcher, PROGRAM_PASSES, strip, 0, 1, rays, error));
    double *positions = unit->passes[PHOTIC_PASS_POSITION];
    if (positions)
        widen_positions(launcher->scene.flat->space, positions + 3 * strip->first_pixel,
                        strip_pixels(strip));
    return PHOTIC_OK;
}

static photic_status render_unit(launcher *launcher, const stage *stage, const work_unit *unit,
                                 photic_ray_counts *rays, photic_error *error) {
    size_t pass_bytes = 0;
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++)
        pass_bytes += unit->passes[pass] ? pass_pixel_bytes(pass) : 0;
    if (unit->sample_count)
        TRY(launcher_compile(launcher, stage, false, error));
    if (pass_bytes)
        TRY(launcher_build(launcher, PROGRAM_PASSES, error));
    TRY(upload_view(launcher, stage, error));
    size_t pixel_bytes =
        pass_bytes + sizeof(float) * (COLOR_CHANNELS + (unit->guides ? GUIDE_CHANNELS : 0));
    size_t rows = launcher->transfer_limit / pixel_bytes / stage->settings.width;
    rows = MAX(rows / BAND_ALIGNMENT, 1) * BAND_ALIGNMENT;
    for (size_t done = 0; done < unit->row_count; done += rows) {
        strip strip = {stage, unit->first_row + (uint32_t)done,
                       (uint32_t)MIN(rows, unit->row_count - done), done * stage->settings.width};
        if (unit->sample_count)
            TRY(render_samples(launcher, &strip, unit, rays, error));
        if (pass_bytes)
            TRY(render_passes(launcher, &strip, unit, rays, error));
    }
    return PHOTIC_OK;
}

photic_status launcher_render(launcher *launcher, const stage *stage, const work_unit *unit,
                              photic_ray_counts *rays, photic_error *error) {
    return launcher_settle(launcher, render_unit(launcher, stage, unit, rays, error), error);
}
