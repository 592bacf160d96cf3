#include "launch/learn/lessons.h"

#include <math.h>

/* An offer is weighed against the BSDF as if its source had this chance. With the true chance, a
 * source that is seldom chosen would seem to give nothing, and stay so. */
static const float LIKELY_CHANCE = 0.0625f;

/* Overflow and NaN teach nothing. Squares of what is left fit in a double many times over. */
static float sane(float light) {
    return light > 0 && light < 1e30f ? light : 0;
}

static bool teaches(const visit_record *visit) {
    return visit->facing != NONE && (visit->source != NONE || visit->bin != NONE);
}

static void add_path(lesson_list *lessons, const visit_record *visits, uint32_t last) {
    /* Of the path after the surface at hand: all its light, and that before its next lesson. */
    float later = 0, met = 0, next_weight = 0;
    size_t before = lessons->count;
    for (uint32_t index = last; index != NONE; index = visits[index].previous) {
        const visit_record *visit = visits + index;
        if (teaches(visit)) {
            float scale = 1 / visit->weights[0], rival = visit->rival / LIKELY_CHANCE;
            float glint = visit->lit * fminf(sane(visit->gloss), 1);
            bool went_on = visit->weights[1] > 0 && visit->bin != NONE;
            lessons->items[lessons->count++] =
                (lesson){{visit->position[0], visit->position[1], visit->position[2]},
                         (uint8_t)visit->facing,
                         (uint8_t)MIN(visit->source, UNTRIED),
                         went_on ? (uint8_t)visit->bin : UNTRIED,
                         .offer = sane(visit->offer / (1 + rival * rival)),
                         .glint = sane(glint * scale),
                         .glow = sane((visit->lit - glint + later) * scale),
                         .onward = sane(later * scale),
                         .met = sane(met / visit->weights[1]),
                         .carried = sane(next_weight / visit->weights[1])};
            met = 0, next_weight = visit->weights[0];
        } else {
            met += visit->lit;
        }
        met += visit->found;
        later += visit->found + visit->lit;
    }
    if (lessons->count > before)
        lessons->items[lessons->count - 1].is_first = true;
}

photic_status lessons_add(lesson_list *lessons, const visit_record *visits, size_t visit_count,
                          const uint32_t *trails, size_t path_count, photic_error *error) {
    if (!ARRAY_RESERVE(*lessons, lessons->count + visit_count))
        return FAIL_MEMORY(error);
    for (size_t path = 0; path < path_count; path++)
        add_path(lessons, visits, trails[path]);
    return PHOTIC_OK;
}
