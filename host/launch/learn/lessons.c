#include "launch/learn/lessons.h"

#include <math.h>
#include <string.h>

enum {
    PATHS_AT_ONCE = 64
};

/* An offer is weighed against the BSDF as if its source had this chance. With the true chance, a
 * source that is seldom chosen would seem to give nothing, and stay so. */
static const float LIKELY_CHANCE = 0.0625f;

/* Overflow and NaN teach nothing. Squares of what is left fit in a double many times over. */
static float sane(float light) {
    return light > 0 && light < 1e30f ? light : 0;
}

static bool teaches(const visit_record *visit) {
    return visit->facing != NONE &&
           (visit->source != NONE || visit->bin != NONE || visit->glare > 0);
}

/* The density that a source's direction has, without an opening's help. */
static float likely_density(const visit_record *visit) {
    return LIKELY_CHANCE * visit->within;
}

static lesson lesson_of(const visit_record *visit) {
    float rival = visit->rival / likely_density(visit);
    bool went_on = visit->weights[1] > 0 && visit->bin != NONE;
    lesson own = {.facing = (uint8_t)visit->facing,
                  .source = (uint8_t)MIN(visit->source, UNTRIED),
                  .bin = went_on ? (uint8_t)visit->bin : UNTRIED,
                  .weight = sane(visit->weights[0]),
                  .offer = sane(visit->offer / visit->within / (1 + rival * rival)),
                  .lit = sane(visit->lit / visit->weights[0]),
                  .cosine = sane(visit->cosine),
                  .guided = sane(visit->guided),
                  .glare = sane(visit->glare)};
    memcpy(own.position, visit->position, sizeof own.position);
    memcpy(own.direction, visit->onward, sizeof own.direction);
    return own;
}

static void add_sky_glimpse(lesson_list *lessons, const visit_record *visit) {
    glimpse own = {.lesson = (uint32_t)lessons->all.count,
                   .length = INFINITY,
                   .light = sane(visit->offer / visit->density),
                   .density = sane(visit->density),
                   .rival = sane(likely_density(visit) + visit->rival)};
    memcpy(own.direction, visit->toward, sizeof own.direction);
    if (own.light > 0 && own.rival > 0)
        lessons->of_sky.items[lessons->of_sky.count++] = own;
}

static void add_path(lesson_list *lessons, const visit_record *visits, uint32_t last) {
    /* Of the path after the surface at hand: all its light, and that before its next lesson. */
    float later = 0, met = 0, next_weight = 0, length = 0;
    size_t before = lessons->all.count;
    for (uint32_t index = last; index != NONE; index = visits[index].previous) {
        const visit_record *visit = visits + index;
        if (teaches(visit)) {
            if (visit->source != NONE && visit->source != lessons->glint_source &&
                visit->source >= lessons->emitter_sources)
                add_sky_glimpse(lessons, visit);
            lesson *own = &lessons->all.items[lessons->all.count++];
            *own = lesson_of(visit);
            own->onward = sane(later / visit->weights[0]);
            own->met = sane(met / visit->weights[1]);
            own->carried = sane(next_weight / visit->weights[1]);
            own->length = length;
            met = length = 0, next_weight = visit->weights[0];
        } else {
            met += visit->lit;
        }
        length = visit->length + (visit->found > met ? 0 : length);
        met += visit->found;
        later += visit->found + visit->lit;
    }
    if (lessons->all.count > before)
        lessons->all.items[lessons->all.count - 1].is_first = true;
}

/* A path's visits lie apart, where other processors wrote them. Following several paths at once
 * overlaps the waits for memory. */
static void fetch_paths(const visit_record *visits, const uint32_t *trails, size_t count) {
    uint32_t places[PATHS_AT_ONCE];
    memcpy(places, trails, count * sizeof *places);
    for (size_t left = count; left; count = left) {
        left = 0;
        for (size_t i = 0; i < count; i++) {
            __builtin_prefetch(&visits[places[i]].guided);
            places[left] = visits[places[i]].previous;
            left += places[left] != NONE;
        }
    }
}

photic_status lessons_add(lesson_list *lessons, const visit_record *visits, size_t visit_count,
                          const uint32_t *trails, size_t path_count, photic_error *error) {
    if (!ARRAY_RESERVE(lessons->all, lessons->all.count + visit_count) ||
        !ARRAY_RESERVE(lessons->of_sky, lessons->of_sky.count + visit_count))
        return FAIL_MEMORY(error);
    for (size_t path = 0; path < path_count; path++) {
        if (path % PATHS_AT_ONCE == 0)
            fetch_paths(visits, trails + path, MIN(path_count - path, PATHS_AT_ONCE));
        add_path(lessons, visits, trails[path]);
    }
    return PHOTIC_OK;
}

void lessons_release(lesson_list *lessons) {
    free(lessons->all.items);
    free(lessons->of_sky.items);
}
