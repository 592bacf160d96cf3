#include "schedule/sweep.h"

#include "launch/learn/timetable.h"

/* A unit reads and writes its sums whatever its depth, and over the bus if its film is shared. So
 * even where one sweep takes many units, it may add this share of the samples so far, up to this
 * many. */
#define DEEPENING 0.125
#define DEEP_ENOUGH 64
/* A look takes at most one part in this many of the leap's samples. */
#define LOOK_SHARE 16

/* The idle, incomplete band with the fewest samples, or with the most. */
static band_progress *find_band(const film *film, bool most) {
    band_progress *best = NULL;
    for (uint32_t i = 0; i < film->band_count; i++) {
        band_progress *progress = &film->progress[i];
        if (progress->busy || band_is_complete(film, progress))
            continue;
        if (!best || (most ? progress->samples > best->samples : progress->samples < best->samples))
            best = progress;
    }
    return best;
}

/* The size of the nearly equal pieces, each of about `wanted`, that `whole` falls into. */
static uint32_t piece_size(uint32_t whole, double wanted) {
    double pieces = fmax(1, round(whole / fmax(1, wanted)));
    return (uint32_t)ceil(whole / pieces);
}

/* The samples that a band lacks of the sweep's level. If none, the next sweep starts. */
static uint32_t depth_to_level(film *film, const band_progress *lowest, const budget *budget) {
    uint32_t samples = lowest->samples;
    if (samples >= film->goal)
        return 0;
    if (film->level <= samples) {
        double pixels = (double)film->pixels.width * film->pixels.row_count;
        double depth = fmax(budget->total / pixels, fmin(samples * DEEPENING, DEEP_ENOUGH));
        film->level = samples + piece_size(film->goal - samples, depth);
    }
    return MIN(film->level, film->goal) - samples;
}

/* The start of the course that a band with so many samples leaps past, or 0. */
static uint32_t course_to_leap(const film *film, const budget *budget, const timetable *timetable,
                               uint32_t samples) {
    double reach = budget->longest_leap / ((double)film->pixels.width * film->pixels.row_count);
    uint32_t course = last_early_course(timetable, (uint32_t)fmin(film->goal, fmax(reach, 0)));
    return course >= samples ? course : 0;
}

bool sweep_claim(film *film, const budget *budget, work_unit *unit) {
    band_progress *first = find_band(film, false);
    if (!first)
        return false;
    uint32_t depth = depth_to_level(film, first, budget);
    double affordable = budget->own / ((double)film->pixels.width * BAND_ALIGNMENT);
    if (budget->is_slow && depth > affordable) {
        /* On the lowest band it would fall ever further behind, so it works ahead instead. */
        first = find_band(film, true);
        depth = film->goal - MIN(first->samples, film->goal);
    }
    uint32_t samples = first->samples;
    timetable timetable = timetable_of(&budget->device, &film->view.stage.settings);
    uint32_t course = course_to_leap(film, budget, &timetable, samples), usual = depth;
    if (course && samples == 0 && budget->device.is_gpu)
        depth = MIN(depth, MAX(course / LOOK_SHARE, 1));
    else if (course)
        depth = MAX(depth, course + 1 - samples);
    /* A leap never makes the first whole picture take more units. */
    uint32_t taken =
        samples ? depth + samples_retaken(&timetable, samples, samples + depth) : MIN(depth, usual);
    uint32_t count = piece_size(film_count_alike(film, first), affordable / MAX(taken, 1));
    depth = course ? depth : piece_size(depth, affordable);

    for (uint32_t i = 0; i < count; i++)
        first[i].busy = true;
    uint32_t planes = first->lacks_passes ? PLANES_SUMS | PLANES_PASSES : PLANES_SUMS;
    *unit = (work_unit){
        .band = band_run(&film->pixels, (uint32_t)(first - film->progress), count, planes),
        .first_sample = samples,
        .sample_count = depth,
        .retaken = samples_retaken(&timetable, samples, samples + depth)};
    return true;
}

void sweep_settle(film *film, const work_unit *unit, unit_outcome outcome) {
    band_progress *progress = film->progress + unit->band.first_row / BAND_ALIGNMENT;
    for (uint32_t i = 0; i < bands_in_rows(unit->band.row_count); i++) {
        progress[i].busy = false;
        if (outcome == UNIT_DONE)
            progress[i] = (band_progress){.samples = unit->first_sample + unit->sample_count};
        if (outcome == UNIT_SPOILED)
            progress[i].samples = 0;
    }
    if (outcome == UNIT_SPOILED && unit->first_sample > 0)
        film->spoiled = true;
}
