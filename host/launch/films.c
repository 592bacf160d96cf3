/* Units of one view: in a film that stays on the device, or in host memory that is lent to it. */
#include "launch/kept.h"
#include "launch/planes.h"

struct device_film {
    launcher *launcher;
    space space; /* of its positions, which may outlast the scene */
    device_buffer *planes[PLANE_COUNT];
};

#define FOR_EACH_PLANE(plane, band, set)                                                           \
    for (int(plane) = 0; (plane) < PLANE_COUNT; (plane)++)                                         \
        if ((set) >> (plane)&1 && (band)->planes[plane])

/* A refusal is no error: other programs may hold the memory, and the host has room. */
static photic_status allocate_planes(device_film *film, const band *pixels, uint32_t planes) {
    FOR_EACH_PLANE (plane, pixels, planes)
        TRY(device_buffer_claim(film->launcher->device,
                                band_pixels(pixels) * device_pixel_bytes(plane),
                                &film->planes[plane], NULL));
    return PHOTIC_OK;
}

photic_status device_film_create(launcher *launcher, const band *pixels, device_film **created,
                                 photic_error *error) {
    *created = NULL;
    uint32_t planes = band_planes(pixels) & ~PLANES_BYTES;
    if (device_describe(launcher->device)->is_cpu ||
        band_pixels(pixels) * device_planes_bytes(planes) > launcher->wave_limit)
        return PHOTIC_OK;
    device_film *film = *created = memory_allocate_zeroed(1, sizeof *film);
    if (!film)
        return FAIL_MEMORY(error);
    film->launcher = launcher;
    film->space = launcher->scene.flat->space;
    if (allocate_planes(film, pixels, planes) != PHOTIC_OK) {
        device_film_destroy(film);
        *created = NULL;
    }
    return PHOTIC_OK;
}

void device_film_destroy(device_film *film) {
    for (int plane = 0; film && plane < PLANE_COUNT; plane++)
        device_buffer_destroy(film->planes[plane]);
    free(film);
}

/* The most whole bands whose pixels a queue may hold. */
static uint32_t fitting_rows(const launcher *launcher, const band *rows) {
    size_t count = launcher->transfer_limit / device_planes_bytes(band_planes(rows)) / rows->width;
    return (uint32_t)MAX(MIN(count, UINT16_MAX + 1) / BAND_ALIGNMENT, 1) * BAND_ALIGNMENT;
}

static band rows_from(const band *whole, uint32_t done, uint32_t most) {
    return band_part(whole, whole->first_row + done, MIN(most, whole->row_count - done),
                     PLANES_ALL);
}

/* Reads from buffers that start at `top_row`, and waits. */
static photic_status read_planes(launcher *launcher, space space, device_buffer *const *buffers,
                                 uint32_t top_row, const band *to, uint32_t planes,
                                 photic_error *error) {
    size_t first = (size_t)(to->first_row - top_row) * to->width;
    FOR_EACH_PLANE (plane, to, planes)
        TRY(device_read(launcher->device, 0, buffers[plane], first * device_pixel_bytes(plane),
                        to->planes[plane], band_pixels(to) * device_pixel_bytes(plane), error));
    TRY(device_finish(launcher->device, 0, error));
    FOR_EACH_PLANE (plane, to, planes)
        pixels_from_device(space, plane, to->planes[plane], to->planes[plane], band_pixels(to));
    return PHOTIC_OK;
}

photic_status device_film_fetch(device_film *film, const band *to, uint32_t planes,
                                photic_error *error) {
    photic_status status =
        read_planes(film->launcher, film->space, film->planes, 0, to, planes, error);
    return launcher_settle(film->launcher, status, error);
}

photic_status device_film_send(device_film *film, const band *from, uint32_t planes,
                               photic_error *error) {
    photic_status status = PHOTIC_OK;
    FOR_EACH_PLANE (plane, from, status == PHOTIC_OK ? planes : 0)
        status = device_write(film->launcher->device, 0, film->planes[plane], 0,
                              from->planes[plane], band_plane_bytes(from, plane), error);
    return launcher_settle(film->launcher, status, error);
}

static photic_status develop_rows(device_film *film, const photic_settings *settings,
                                  uint32_t samples, const band *to, kept_place kept,
                                  photic_error *error) {
    launcher *launcher = film->launcher;
    uint32_t planes = band_planes(to) & (PLANES_COLOR | PLANES_BYTES);
    if (planes & PLANES_BYTES)
        TRY(upload_tone(launcher, 0, settings, error));
    for (uint32_t done = 0, most = planes ? fitting_rows(launcher, to) : 0;
         planes && done < to->row_count; done += most) {
        band part = rows_from(to, done, most);
        device_buffer *buffers[PLANE_COUNT] = {0};
        FOR_EACH_PLANE (plane, &part, planes) {
            scratch *room = &launcher->queues[0].planes[plane];
            TRY(scratch_reserve(launcher->device, room, band_plane_bytes(&part, plane), error));
            buffers[plane] = room->buffer;
        }
        development what = {film->planes[PLANE_COLOR],    part.first_row * part.width,
                            (uint32_t)band_pixels(&part), samples,
                            buffers[PLANE_COLOR],         buffers[PLANE_BYTES]};
        TRY(launch_develop(launcher, 0, &what, error));
        if (kept.colors)
            TRY(kept_store(launcher, 0, kept, what.first, what.means, what.count, error));
        TRY(read_planes(launcher, film->space, buffers, part.first_row, &part,
                        kept.colors ? planes & ~PLANES_COLOR : planes, error));
    }
    return read_planes(launcher, film->space, film->planes, 0, to, PLANES_PASSES, error);
}

photic_status device_film_develop(device_film *film, const photic_settings *settings,
                                  uint32_t samples, const band *to, kept_place kept,
                                  photic_error *error) {
    return launcher_settle(film->launcher, develop_rows(film, settings, samples, to, kept, error),
                           error);
}

static photic_status render_in_host_memory(launcher *launcher, const stage *stage,
                                           const work_unit *unit, photic_error *error) {
    uint32_t planes = unit->sample_count ? PLANES_SUMS | PLANES_PASSES : PLANES_PASSES;
    uint32_t most = fitting_rows(launcher, &unit->band);
    for (uint32_t done = 0; done < unit->band.row_count; done += most) {
        work_unit part = *unit;
        part.band = rows_from(&unit->band, done, most);
        target lent = {.stages = stage, .view_count = 1, .top_row = part.band.first_row};
        FOR_EACH_PLANE (plane, &part.band, planes) {
            scratch *room = &launcher->queues[0].planes[plane];
            bool is_input = plane < PLANE_FIRST_PASS && unit->first_sample > 0;
            TRY(scratch_lend(launcher->device, 0, room, part.band.planes[plane],
                             band_pixels(&part.band) * device_pixel_bytes(plane), is_input, error));
            lent.planes[plane] = room->buffer;
        }
        TRY(launch_unit(launcher, &lent, &part, error));
        TRY(read_planes(launcher, launcher->scene.flat->space, lent.planes, lent.top_row,
                        &part.band, planes, error));
    }
    return PHOTIC_OK;
}

photic_status launcher_render(launcher *launcher, const stage *stage, const work_unit *unit,
                              device_film *film, photic_error *error) {
    if (!film)
        return launcher_settle(launcher, render_in_host_memory(launcher, stage, unit, error),
                               error);
    target resident = {.stages = stage, .view_count = 1};
    FOR_EACH_PLANE (plane, &unit->band, PLANES_ALL)
        resident.planes[plane] = film->planes[plane];
    return launcher_settle(launcher, launch_unit(launcher, &resident, unit, error), error);
}
