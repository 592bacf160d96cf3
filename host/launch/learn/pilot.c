#include "launch/learn/pilot.h"

#include "flatten/choice.h"
#include "flatten/view.h"
#include "launch/learn/glints.h"
#include "launch/learn/scout.h"
#include "launch/learn/tables.h"

#include <string.h>

enum {
    PILOT_PIXELS = 1 << 13,
    SCOUT_PIXELS = 1 << 9, /* of the first look, which tells whether to learn at all */
    CPU_SAMPLES_A_LAUNCH = 2,
    GPU_SAMPLES_A_LAUNCH = 8,
    SAMPLES_AN_EDITION = 4096 /* of the glints, so that their own noise falls too */
};

static const struct {
    uint32_t samples; /* of each of the pilot's pixels */
    uint32_t glints;  /* for the picture; the pilot has half as many */
} SYLLABUS[COURSES] = {{1, 0}, {2, 0}, {4, 1 << 11}, {16, 1 << 13}, {40, 1 << 14}};

bool pilot_is_needed(const launcher *launcher, const photic_settings *settings) {
    return timetable_of(device_describe(launcher->device), settings).starts[0] < settings->samples;
}

/* The same view in fewer pixels, with random numbers of its own. */
static stage pilot_stage(const stage *view, uint32_t pixels, uint32_t course) {
    stage pilot = *view;
    photic_settings *settings = &pilot.settings;
    double rows = round(sqrt((double)pixels * settings->height / settings->width));
    settings->height = (uint32_t)fmin(fmax(rows, 1), pixels);
    settings->width = pixels / settings->height;
    double across = (double)settings->width / view->settings.width;
    double down = (double)settings->height / view->settings.height;
    pilot.camera.fx *= across, pilot.camera.cx *= across;
    pilot.camera.fy *= down, pilot.camera.cy *= down;
    settings->seed += 0x9E3779B9U * (course + 1);
    return pilot;
}

static source_list list_sources(const resident_scene *scene, const learned_view *learned) {
    const view_record *view = learned->key.bytes;
    source_list list = {.glints = NONE, .boxes = scene->flat->source_boxes};
    double sky_chance = (double)view->sky_share / SKY_SHARES;
    if (view->emitters != NONE) {
        const uint32_t *table =
            (uint32_t *)scene->flat->buffers[BUFFER_EMITTERS].bytes + view->emitters;
        for (uint32_t i = 0; i < table[0]; i++)
            list.chances[list.count++] = (1 - sky_chance) * choice_chance(table, i);
    }
    list.emitters = list.count;
    list.has_sky = HAS_SKY(view);
    for (uint32_t i = 0; view->sky_share && i < SKY_SOURCES; i++)
        list.chances[list.count++] =
            sky_chance * choice_chance((uint32_t *)scene->sky.memory.bytes + view->sky_tables, i);
    if (learned->for_pilots.glints.lines)
        list.chances[list.glints = list.count++] = 1;
    return list;
}

/* Pilot paths, and what they need. */
typedef struct flight {
    launcher *launcher;
    int queue;
    device_program *program;
    device_buffer *tables;
    launch_record launch;
    size_t pixels;
    upload view;
    scratch sums, trails, visits;
    uint32_t *own_trails;
    visit_record *own_visits;
    lesson_list *lessons;
} flight;

static photic_status fly_once(flight *flight, photic_error *error) {
    launcher *launcher = flight->launcher;
    size_t paths = flight->pixels * flight->launch.sample_count;
    device_argument arguments[] = {{flight->view.on_device.buffer, 0},
                                   {launcher->scene.sky_buffer, 0},
                                   {&flight->launch, sizeof flight->launch},
                                   {flight->sums.buffer, 0},
                                   {NULL, 0},
                                   {launcher->scene.albedo_tables, 0},
                                   {flight->tables, 0},
                                   {flight->trails.buffer, 0},
                                   {flight->visits.buffer, 0}};
    device_launch launch = {flight->program, "render_path", arguments, COUNT_OF(arguments),
                            .items = (size_t)flight->launch.tile_count * TILE_PIXELS};
    TRY(device_clear(launcher->device, flight->queue, flight->trails.buffer, sizeof(uint32_t),
                     error));
    TRY(launcher_run_items(launcher, flight->queue, PROGRAM_PATH, launch, error));
    const uint32_t *trails = flight->own_trails;
    TRY(scratch_fetch(launcher->device, flight->queue, &flight->trails, flight->own_trails,
                      (1 + paths) * sizeof *trails, error));
    /* A device that skips its kernels, to time the host alone, leaves no trails. */
    if (trails[0] == 0)
        return PHOTIC_OK;
    TRY(scratch_fetch(launcher->device, flight->queue, &flight->visits, flight->own_visits,
                      trails[0] * sizeof(visit_record), error));
    return lessons_add(flight->lessons, flight->own_visits, trails[0], trails + 1, paths, error);
}

static photic_status fly(flight *flight, const stage *pilot, uint32_t samples,
                         photic_error *error) {
    launcher *launcher = flight->launcher;
    device *device = launcher->device;
    uint32_t width = pilot->settings.width, height = pilot->settings.height;
    uint32_t at_once =
        MIN(device_describe(device)->is_cpu ? CPU_SAMPLES_A_LAUNCH : GPU_SAMPLES_A_LAUNCH, samples);
    flight->pixels = (size_t)width * height;
    size_t paths = flight->pixels * at_once;
    flight->own_trails = memory_allocate_aligned(1 + paths, sizeof(uint32_t));
    flight->own_visits = memory_allocate_aligned(paths * MOST_VISITS, sizeof(visit_record));
    if (!flight->own_trails || !flight->own_visits ||
        !ARRAY_RESERVE(flight->lessons->all, 5 * flight->pixels * samples))
        return FAIL_MEMORY(error);
    TRY(launcher_program(launcher, PROGRAM_PATH, view_features(pilot), &flight->program, error));
    TRY(upload_views(launcher, flight->queue, pilot, 1, &flight->view, error));
    TRY(scratch_reserve(device, &flight->sums, flight->pixels * sizeof(float[4]), error));
    TRY(scratch_lend(device, flight->queue, &flight->trails, flight->own_trails,
                     (1 + paths) * sizeof(uint32_t), false, error));
    TRY(scratch_lend(device, flight->queue, &flight->visits, flight->own_visits,
                     paths * MOST_VISITS * sizeof(visit_record), false, error));
    for (uint32_t done = 0; done < samples; done += at_once) {
        flight->launch = (launch_record){.row_count = height,
                                         .tile_count = tile_count(width, height),
                                         .first_sample = done,
                                         .sample_count = MIN(at_once, samples - done)};
        TRY(fly_once(flight, error));
    }
    return PHOTIC_OK;
}

/* Replaces a view's tables for pilots, and for the pictures of that course. */
static photic_status make_tables(launcher *launcher, lesson_list *lessons, learned_view *learned,
                                 photic_error *error) {
    learned_tables *for_pictures = &learned->for_pictures[learned->courses];
    source_list sources = list_sources(&launcher->scene, learned);
    glint_plan tried = learned->for_pilots.glints;
    learned_tables_release(for_pictures);
    learned_tables_release(&learned->for_pilots);
    for_pictures->glints = glints_plan(SYLLABUS[learned->courses].glints, &tried);
    if (learned->courses + 1 < COURSES)
        learned->for_pilots.glints = glints_plan(SYLLABUS[learned->courses + 1].glints / 2, &tried);
    TRY(learn_tables(lessons, &sources, for_pictures, &learned->for_pilots, error));
    TRY(learned_tables_send(launcher->device, for_pictures, error));
    return learned_tables_send(launcher->device, &learned->for_pilots, error);
}

static photic_status gather(launcher *launcher, const target *target, const learned_view *learned,
                            uint32_t pixels, uint32_t samples, lesson_list *lessons,
                            photic_error *error) {
    flight flight = {launcher, target->queue, .tables = learned->for_pilots.buffer,
                     .lessons = lessons};
    stage pilot = pilot_stage(target->stages, pixels, learned->courses);
    photic_status status = fly(&flight, &pilot, samples, error);
    scratch_release(&flight.sums);
    scratch_release(&flight.trails);
    scratch_release(&flight.visits);
    upload_release(&flight.view);
    free(flight.own_trails);
    free(flight.own_visits);
    return status;
}

static photic_status take_course(launcher *launcher, const target *target, learned_view *learned,
                                 lesson_list *lessons, photic_error *error) {
    source_list sources = list_sources(&launcher->scene, learned);
    lessons->all.count = lessons->of_sky.count = 0;
    lessons->emitter_sources = sources.emitters, lessons->glint_source = sources.glints;
    if (learned->courses == 0) {
        TRY(make_tables(launcher, lessons, learned, error));
        TRY(gather(launcher, target, learned, SCOUT_PIXELS, 1, lessons, error));
        learned->needs_none = !lessons_repay(lessons, &sources);
        if (learned->needs_none)
            return PHOTIC_OK;
    }
    TRY(glints_provide(launcher, target, 1, &learned->for_pilots, error));
    TRY(gather(launcher, target, learned, PILOT_PIXELS, SYLLABUS[learned->courses].samples, lessons,
               error));
    TRY(make_tables(launcher, lessons, learned, error));
    learned->courses++;
    return PHOTIC_OK;
}

/* Gives the tables that follow so many courses, or NULL if the view needs none. */
static photic_status tables_after(launcher *launcher, const target *target, uint32_t courses,
                                  uint32_t edition, const learned_tables **found,
                                  photic_error *error) {
    const upload *view = &launcher->queues[target->queue].views;
    TRY(learned_recall(&launcher->learned, (memory_block){view->sent.items, view->sent.count},
                       target->stages->sky, error));
    learned_view *learned = launcher->learned.views;
    photic_status status = PHOTIC_OK;
    lesson_list lessons = {0};
    while (status == PHOTIC_OK && learned->courses < courses && !learned->needs_none)
        status = take_course(launcher, target, learned, &lessons, error);
    lessons_release(&lessons);
    learned_tables *tables = learned->needs_none ? NULL : &learned->for_pictures[courses - 1];
    if (status == PHOTIC_OK && tables)
        status = glints_provide(launcher, target, edition, tables, error);
    if (status != PHOTIC_OK)
        learned_forget(&launcher->learned);
    else
        *found = tables;
    return status;
}

photic_status pilot_prepare_run(launcher *launcher, target *target, bool is_first, work_unit *run,
                                photic_error *error) {
    timetable timetable =
        timetable_of(device_describe(launcher->device), &target->stages->settings);
    uint32_t first = run->first_sample, end = first + run->sample_count;
    if (is_first)
        first -= samples_retaken(&timetable, first, end);
    uint32_t courses = courses_serving(&timetable, first, end);
    uint32_t next = courses < COURSES ? timetable.starts[courses] : UINT32_MAX;
    uint32_t edition = first / SAMPLES_AN_EDITION + 1;
    target->learned = NULL;
    if (courses > 0) {
        const learned_tables *tables;
        TRY(tables_after(launcher, target, courses, edition, &tables, error));
        if (!tables)
            return PHOTIC_OK;
        target->learned = tables->buffer;
        if (tables->glints.lines)
            next = MIN(next, edition * SAMPLES_AN_EDITION);
    }
    run->first_sample = first;
    run->sample_count = MIN(next, end) - run->first_sample;
    return PHOTIC_OK;
}
