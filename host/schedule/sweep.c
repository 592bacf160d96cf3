#include "schedule/sweep.h"

/* A unit moves its sums to the device and back whatever its depth. So even where one sweep takes
 * many units, it may add this share of the samples so far, up to this many. */
#define DEEPENING 0.125
#define DEEP_ENOUGH 64

/* The idle, incomplete stripe with the fewest samples, or with the most. */
static stripe *find_stripe(const film *film, bool most) {
    stripe *best = NULL;
    for (uint32_t i = 0; i < film->stripe_count; i++) {
        stripe *stripe = &film->stripes[i];
        if (stripe->busy || stripe_is_complete(film, stripe))
            continue;
        if (!best || (most ? stripe->samples > best->samples : stripe->samples < best->samples))
            best = stripe;
    }
    return best;
}

/* The size of the nearly equal pieces, each of about `wanted`, that `whole` falls into. */
static uint32_t piece_size(uint32_t whole, double wanted) {
    double pieces = fmax(1, round(whole / fmax(1, wanted)));
    return (uint32_t)ceil(whole / pieces);
}

/* The samples that a stripe lacks of the sweep's level. If none, the next sweep starts. */
static uint32_t depth_to_level(film *film, const stripe *lowest, const budget *budget) {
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

static uint32_t count_alike(const film *film, const stripe *first) {
    const stripe *end = first;
    while (end < film->stripes + film->stripe_count && !end->busy &&
           end->samples == first->samples && end->lacks_passes == first->lacks_passes)
        end++;
    return (uint32_t)(end - first);
}

bool sweep_claim(film *film, const budget *budget, task *task) {
    stripe *first = find_stripe(film, false);
    if (!first)
        return false;
    uint32_t depth = depth_to_level(film, first, budget);
    double affordable = budget->own / ((double)film->pixels.width * BAND_ALIGNMENT);
    if (budget->is_slow && depth > affordable) {
        /* On the lowest stripe it would fall ever further behind, so it works ahead instead. */
        first = find_stripe(film, true);
        depth = film->goal - MIN(first->samples, film->goal);
    }
    uint32_t count = piece_size(count_alike(film, first), affordable / MAX(depth, 1));
    depth = piece_size(depth, affordable);

    for (uint32_t i = 0; i < count; i++)
        first[i].busy = true;
    uint32_t planes = first->lacks_passes ? PLANES_ALL : PLANES_SUMS;
    *task = (struct task){
        .band = stripes_band(&film->pixels, (uint32_t)(first - film->stripes), count, planes),
        .first_sample = first->samples,
        .sample_count = depth};
    return true;
}

void sweep_settle(film *film, const task *task, task_outcome outcome) {
    stripe *stripes = film->stripes + task->band.first_row / BAND_ALIGNMENT;
    for (uint32_t i = 0; i < stripes_in_rows(task->band.row_count); i++) {
        stripes[i].busy = false;
        if (outcome == TASK_DONE)
            stripes[i] = (stripe){.samples = task->first_sample + task->sample_count};
        if (outcome == TASK_SPOILED)
            stripes[i].samples = 0;
    }
    if (outcome == TASK_SPOILED && task->first_sample > 0)
        film->spoiled = true;
}
