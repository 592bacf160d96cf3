/* The pictures that a checkpoint holds, with no scene and no device. */
#include "checkpoint/record.h"
#include "film/denoise.h"
#include "film/edges.h"
#include "film/picture.h"
#include "scene/check.h"

typedef struct darkroom {
    FILE *stream;
    checkpoint_header header;
    view view; /* only its settings */
    denoiser *denoiser;
    bool draws_edges;
} darkroom;

static photic_status darkroom_open(darkroom *room, const char *path, photic_error *error) {
    TRY(record_file_open(path, &room->stream, error));
    TRY(header_read(room->stream, &room->header, error));
    photic_settings settings = photic_settings_defaults();
    settings.width = room->header.width;
    settings.height = room->header.height;
    settings.exposure = room->header.exposure;
    settings.tonemap = (photic_tonemap)room->header.tonemap;
    settings.transparent = room->header.transparent;
    room->view.settings = room->view.stage.settings = settings;
    return settings_check(&settings, error);
}

static void darkroom_close(darkroom *room) {
    if (room->stream)
        fclose(room->stream);
    denoiser_destroy(room->denoiser);
}

/* Release the film even after a failure. */
static photic_status read_film(darkroom *room, uint32_t view, film *film, photic_error *error) {
    uint32_t planes = room->header.has_guides ? PLANES_SUMS : PLANES_COLOR;
    TRY(film_init(film, &room->view, planes, NULL, error));
    return record_read(room->stream, &room->header, view, film, error);
}

static bool shows_through(const film *film) {
    for (uint32_t i = 0; i < film->band_count; i++) {
        band rows = band_run(&film->pixels, i, 1, PLANES_COLOR);
        const float *sums = rows.planes[PLANE_COLOR], samples = (float)film->progress[i].samples;
        for (size_t pixel = 0; samples > 0 && pixel < band_pixels(&rows); pixel++)
            if (sums[COLOR_CHANNELS * pixel + 3] < 0.999F * samples)
                return true;
    }
    return false;
}

/* Version 1 does not say, but an opaque render has no other alpha than 1. */
static bool is_transparent(darkroom *room) {
    bool found = room->header.transparent, readable = room->header.version == 1;
    for (uint32_t view = 0; readable && !found && view < room->header.record_count; view++) {
        film film;
        readable = read_film(room, view, &film, NULL) == PHOTIC_OK;
        found = readable && shows_through(&film);
        film_release(&film);
    }
    return found;
}

photic_status photic_checkpoint_describe(const char *path, photic_settings *settings,
                                         uint32_t *view_count, photic_error *error) {
    REQUIRE(path && settings && view_count, error);
    darkroom room = {0};
    photic_status status = darkroom_open(&room, path, error);
    if (status == PHOTIC_OK) {
        *settings = room.view.settings;
        settings->transparent = is_transparent(&room);
        *view_count = room.header.view_count;
    }
    darkroom_close(&room);
    return record_name_file(path, status, error);
}

/* The picture has no colour if the view has no samples. */
static photic_status develop_view(darkroom *room, uint32_t view, photic_picture *picture,
                                  photic_error *error) {
    film film;
    photic_status status = read_film(room, view, &film, error);
    if (status == PHOTIC_OK && film_take_survey(&film).most > 0) {
        photic_settings settings = room->view.settings;
        settings.transparent |= shows_through(&film);
        film_develop(&film, &film.pixels);
        if (room->denoiser)
            status = denoise(room->denoiser, &film.pixels, &settings, NULL, error);
        if (status == PHOTIC_OK && room->draws_edges && !film.lines)
            status = FAIL_INPUT(error, "holds no edges, which are found in the scene; run its "
                                       "render again with --edges, which keeps the samples");
        if (status == PHOTIC_OK && room->draws_edges)
            lines_draw(film.lines, &film.pixels);
        if (status == PHOTIC_OK)
            *picture =
                picture_from_band(&film.pixels, PLANES_COLOR, film_take_survey(&film).fewest);
    }
    film_release(&film);
    return status;
}

photic_status photic_checkpoint_develop(const char *path, const photic_settings *settings,
                                        photic_deliver *deliver, void *user, photic_error *error) {
    REQUIRE(path && settings && deliver, error);
    darkroom room = {.draws_edges = settings->edges};
    photic_status status = record_name_file(path, darkroom_open(&room, path, error), error);
    if (status == PHOTIC_OK && settings->denoise)
        status = denoiser_create(&room.denoiser, error);
    for (uint32_t view = 0; status == PHOTIC_OK && view < room.header.record_count; view++) {
        photic_picture picture = {0};
        status = record_name_file(path, develop_view(&room, view, &picture, error), error);
        if (picture.color)
            status = deliver(user, view, &picture, error);
    }
    darkroom_close(&room);
    return status;
}
