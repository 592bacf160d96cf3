#include "launch/learn/scout.h"

#include <math.h>

/* A path in a room meets 3 to 6 surfaces, or 2 if they are dark. */
static const double ENCLOSED_LENGTH = 1.75;
/* A fifth of the bounces leave a box with an open side. A third or more leave a low street, a
 * molecule or a studio, whose light is easy to find. */
static const double MOST_ESCAPING = 0.25;
static const double MANY = 8;

static bool is_enclosed(const lesson_list *lessons) {
    double paths = 0, bounces = 0, escapes = 0;
    for (size_t i = 0; i < lessons->all.count; i++) {
        const lesson *own = &lessons->all.items[i];
        paths += own->is_first;
        bounces += own->bin != UNTRIED;
        escapes += own->bin != UNTRIED && isinf(own->length);
    }
    return (double)lessons->all.count > ENCLOSED_LENGTH * paths &&
           escapes <= MOST_ESCAPING * bounces;
}

typedef struct spread {
    double count, sum, squares;
} spread;

static void add(spread *spread, double value) {
    spread->count++, spread->sum += value, spread->squares += value * value;
}

/* How many equal values would have the same sum and squares. */
static double effective_count(spread spread) {
    return spread.squares > 0 ? spread.sum * spread.sum / spread.squares : 0;
}

/* Many lamps outshine the sky, and a few of their shadow rays bring most of the light. */
static bool has_local_lamps(const lesson_list *lessons, const source_list *sources) {
    spread powers = {0}, from_lamps = {0}, from_sky = {0};
    for (uint32_t i = 0; i < sources->emitters; i++)
        add(&powers, sources->chances[i]);
    for (size_t i = 0; i < lessons->all.count; i++) {
        const lesson *own = &lessons->all.items[i];
        if (own->source != UNTRIED)
            add(own->source < sources->emitters ? &from_lamps : &from_sky, own->offer);
    }
    return effective_count(powers) > MANY && from_lamps.sum > 4 * from_sky.sum &&
           effective_count(from_lamps) < from_lamps.count / MANY;
}

bool lessons_repay(const lesson_list *lessons, const source_list *sources) {
    return is_enclosed(lessons) || has_local_lamps(lessons, sources);
}
