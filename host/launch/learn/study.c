/* A choice adds the least noise when its chance is the root of the mean square of what it gives.
 * Zones have few lessons for each choice, so each leans on the region that it was cut from. */
#include "launch/learn/study.h"

#include <string.h>

/* What a region is worth to a part of it, in tries of each choice. All lessons try each beacon. */
static const double TRUST_IN_BINS = 8, TRUST_IN_SOURCES = 4;
static const double TRUST_IN_SPOTS = 60, TRUST_IN_OPENINGS = 20;
/* The same for how bright it is, in tries of any. */
static const double TRUST_IN_BRIGHTNESS = 8;
/* Light that is seen in one bin is seen in the next from elsewhere in the zone. */
static const double SHARED_WITH_NEIGHBOURS = 0.4;
/* Spots are for what a bounce finds beyond this many times its zone's mean. */
static const double BRIGHT = 3;
/* The most that one lesson adds to the glare, and the share that may lie past a side of its box. */
static const double MOST_GLARE = 0.05, STRAY_GLARE = 0.003;

enum {
    SLICES = 64,
    MOST_SPOTS = MOST_BEACONS,
    MOST_OPENINGS = 8
};

/* A study in progress. */
typedef struct desk {
    study *study;
    lesson *lessons;
    size_t count;
    float *incoming; /* what each lesson's bounce found, less what spots take */
    float *cares;
    glimpse_list bright;
} desk;

static zone_light *light_at(const desk *desk, size_t lesson) {
    return &desk->study->lights[desk->study->zones.homes[lesson]];
}

static tally *tallies_at(const desk *desk, size_t lesson) {
    return zone_tallies(desk->study, desk->study->zones.homes[lesson]);
}

static void measure_zones(const desk *desk) {
    for (size_t i = 0; i < desk->count; i++) {
        const lesson *own = &desk->lessons[i];
        zone_light *light = light_at(desk, i);
        vec3 at = vec3_from_floats(own->position);
        light->box = box3_grow(light->lessons ? light->box : box3_empty(), at);
        light->lessons++, light->firsts += own->is_first;
        light->glow += own->lit + own->onward, light->onward += own->onward;
    }
    zone_light *lights = desk->study->lights, *end = lights + desk->study->zones.zone_count;
    for (zone_light *light = lights; light < end; light++)
        light->glow /= fmax(light->lessons, 1), light->onward /= fmax(light->lessons, 1);
    /* A bounce is credited with the mean of what came onward in the zone that it met, which is far
     * less noisy than what its own path went on to find. */
    for (size_t i = 0; i < desk->count; i++) {
        const lesson *own = &desk->lessons[i];
        double next = own->carried > 0 ? own[-1].lit + light_at(desk, i - 1)->onward : 0;
        desk->incoming[i] = (float)MIN(own->met + own->carried * next, 1e30);
        if (own->bin != UNTRIED && own->guided > 0) {
            light_at(desk, i)->bounces++;
            light_at(desk, i)->incoming += (double)desk->incoming[i] * own->cosine / own->guided;
        }
    }
    for (zone_light *light = lights; light < end; light++)
        light->incoming /= fmax(light->bounces, 1);
}

/* Noise shows less in a bright pixel. */
static void weigh_lessons(const desk *desk) {
    double logs = 0, firsts = 0, pixel = 1;
    for (uint32_t i = 0; i < desk->study->zones.zone_count; i++) {
        const zone_light *light = &desk->study->lights[i];
        if (light->glow > 0)
            logs += light->firsts * log(light->glow), firsts += light->firsts;
    }
    double usual = firsts ? exp(logs / firsts) : 1;
    for (size_t i = desk->count; i-- > 0;) {
        pixel = desk->lessons[i].is_first ? usual + light_at(desk, i)->glow : pixel;
        desk->cares[i] = (float)MIN(desk->lessons[i].weight / pixel, 1e30);
    }
}

static double glare_at(const desk *desk, size_t lesson, double paths) {
    double shown = (double)desk->cares[lesson] * desk->lessons[lesson].glare;
    return MIN(shown * shown / paths, MOST_GLARE);
}

/* The box is of whole slices of the room, with one to spare on each side. */
static void measure_glare(const desk *desk, box3 room) {
    study *study = desk->study;
    double paths = 0, sums[3][SLICES] = {0}, low[3], high[3], thickness[3];
    for (uint32_t i = 0; i < study->zones.zone_count; i++)
        paths += study->lights[i].firsts;
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = vec3_at(room.low, axis);
        thickness[axis] =
            fmax(vec3_at(room.high, axis) - low[axis], box3_diagonal(room) / SLICES) / SLICES;
    }
    for (size_t i = 0; i < desk->count; i++) {
        double glare = glare_at(desk, i, paths);
        study->glare += glare;
        for (int axis = 0; glare > 0 && axis < 3; axis++) {
            double slice = (desk->lessons[i].position[axis] - low[axis]) / thickness[axis];
            sums[axis][(int)fmin(fmax(slice, 0), SLICES - 1)] += glare;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        int first = 0, last = SLICES - 1;
        for (double left = STRAY_GLARE * study->glare;
             first < last && (left -= sums[axis][first]) > 0;)
            first++;
        for (double left = STRAY_GLARE * study->glare;
             first < last && (left -= sums[axis][last]) > 0;)
            last--;
        high[axis] = low[axis] + (last + 2) * thickness[axis];
        low[axis] += (first - 1) * thickness[axis];
    }
    study->glaring = (box3){vec3_from(low), vec3_from(high)};
}

static bool list_bright(desk *desk) {
    for (uint32_t i = 0; i < desk->count; i++) {
        const lesson *own = &desk->lessons[i];
        float excess = desk->incoming[i] - (float)(BRIGHT * light_at(desk, i)->incoming);
        if (own->bin == UNTRIED || !(excess > 0 && own->guided > 0 && own->cosine > 0))
            continue;
        glimpse seen = {i, .length = own->length, .light = excess * own->cosine / own->guided,
                        .density = own->guided, .rival = own->cosine};
        memcpy(seen.direction, own->direction, sizeof seen.direction);
        if (!ARRAY_PUSH(desk->bright, seen))
            return false;
    }
    return true;
}

static void add_squares(tally *tallies, const float *squares, uint32_t count) {
    for (uint32_t k = 0; k < count; k++)
        tallies[k].squares += squares[k] < 1e30F ? squares[k] : 0;
}

static void credit_spots(void *context, const glimpse *seen, const float *squares, float rest) {
    const desk *desk = context;
    add_squares(tallies_at(desk, seen->lesson) + BINS, squares, desk->study->spots.count);
    float excess = seen->light * seen->density / desk->lessons[seen->lesson].cosine;
    desk->incoming[seen->lesson] -= rest < 1 ? excess * (1 - rest) : 0;
}

static void credit_openings(void *context, const glimpse *seen, const float *squares, float rest) {
    const desk *desk = context;
    add_squares(tallies_at(desk, seen->lesson) + desk->study->first_opening, squares,
                desk->study->openings.count);
    desk->lessons[seen->lesson].offer *= rest < 1 ? rest : 1;
}

static void count_try(tally *tally, double light) {
    tally->tries++, tally->squares += light * light;
}

static void count_tries(const desk *desk) {
    const study *study = desk->study;
    for (size_t i = 0; i < desk->count; i++) {
        const lesson *own = &desk->lessons[i];
        if (own->source < study->sources->count)
            count_try(&tallies_at(desk, i)[study->first_source + own->source], own->offer);
        if (own->bin < BINS)
            count_try(&tallies_at(desk, i)[own->bin], desk->incoming[i]);
    }
    for (uint32_t zone = 0; zone < study->zones.zone_count; zone++) {
        tally *own = zone_tallies(study, zone);
        for (uint32_t k = BINS; k < study->first_source; k++)
            own[k].tries = study->lights[zone].bounces;
        for (uint32_t k = study->first_opening; k < study->choices; k++)
            own[k].tries = study->lights[zone].lessons;
    }
}

/* How bright a region is beside its parent. */
static double brightness_beside(const tally *own, const tally *parent, uint32_t count) {
    double found = 0, expected = 0, tries = 0;
    for (uint32_t i = 0; i < count; i++) {
        found += own[i].squares, tries += own[i].tries;
        expected += own[i].tries * parent[i].squares;
    }
    return expected > 0
               ? (tries * found / expected + TRUST_IN_BRIGHTNESS) / (tries + TRUST_IN_BRIGHTNESS)
               : 1;
}

/* Takes the parent's mean squares of some choices as `trust` more tries. Beacons are met too seldom
 * to tell how bright a region is. */
static void lean_on(tally *own, const tally *parent, uint32_t first, uint32_t end, double trust,
                    bool scales) {
    double scale =
        parent && scales ? brightness_beside(own + first, parent + first, end - first) : 1;
    for (uint32_t i = first; i < end; i++)
        own[i].squares =
            parent ? (own[i].squares + trust * scale * parent[i].squares) / (own[i].tries + trust)
                   : own[i].squares / fmax(own[i].tries, 1);
}

static void blur(tally *bins) {
    double sharp[BINS];
    for (int i = 0; i < BINS; i++)
        sharp[i] = bins[i].squares;
    for (int i = 0; i < BINS; i++) {
        double around = sharp[(i + RINGS) % BINS] + sharp[(i + BINS - RINGS) % BINS] +
                        sharp[i - (i % RINGS > 0)] + sharp[i + (i % RINGS < RINGS - 1)];
        bins[i].squares += SHARED_WITH_NEIGHBOURS * (around / 4 - sharp[i]);
    }
}

static double sum_of_roots(tally *tallies, uint32_t count) {
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += tallies[i].squares = sqrt(tallies[i].squares);
    return sum;
}

static tally *tallies_of(const study *study, uint32_t region) {
    return region == NONE ? NULL : study->tallies + (size_t)region * study->choices;
}

static void estimate(study *study) {
    const region *regions = study->zones.regions.items;
    uint32_t count = (uint32_t)study->zones.regions.count;
    for (uint32_t i = count; i-- > 0;) {
        tally *own = tallies_of(study, i), *sum = tallies_of(study, regions[i].parent);
        for (uint32_t k = 0; sum && k < study->choices; k++)
            sum[k].tries += own[k].tries, sum[k].squares += own[k].squares;
    }
    double logs = 0, firsts = 0;
    for (uint32_t i = 0; i < count; i++) {
        tally *own = tallies_of(study, i), *parent = tallies_of(study, regions[i].parent);
        lean_on(own, parent, 0, BINS, TRUST_IN_BINS, true);
        lean_on(own, parent, BINS, study->first_source, TRUST_IN_SPOTS, false);
        lean_on(own, parent, study->first_source, study->first_opening, TRUST_IN_SOURCES, true);
        lean_on(own, parent, study->first_opening, study->choices, TRUST_IN_OPENINGS, false);
        if (regions[i].zone == NONE)
            continue;
        zone_light *light = &study->lights[regions[i].zone];
        blur(own);
        light->by_bins = sum_of_roots(own, BINS) / BINS;
        light->bounced = light->by_bins + sum_of_roots(own + BINS, study->spots.count);
        light->direct =
            sum_of_roots(own + study->first_source, study->choices - study->first_source);
        if (light->bounced > 0)
            logs += light->firsts * log(light->bounced), firsts += light->firsts;
    }
    study->brightness = firsts ? exp(logs / firsts) : 0;
}

static box3 room_of(const learned_record *grid) {
    double high[3];
    for (int axis = 0; axis < 3; axis++)
        high[axis] = grid->low[axis] +
                     (grid->scale[axis] > 0 ? grid->size[axis] / (double)grid->scale[axis] : 0);
    return (box3){vec3_from_floats(grid->low), vec3_from(high)};
}

static photic_status work_at(desk *desk, const glimpse_list *of_sky, photic_error *error) {
    study *study = desk->study;
    const zoning *zones = &study->zones;
    if (!study->regions || !study->lights || !desk->incoming || !desk->cares)
        return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < zones->regions.count; i++)
        if (zones->regions.items[i].zone != NONE)
            study->regions[zones->regions.items[i].zone] = i;
    measure_zones(desk);
    weigh_lessons(desk);
    measure_glare(desk, room_of(&zones->head));
    if (!list_bright(desk))
        return FAIL_MEMORY(error);
    sightings bounces = {desk->lessons, desk->cares, &desk->bright, room_of(&zones->head)};
    sightings shadows = {desk->lessons, desk->cares, of_sky, bounces.room};
    TRY(beacons_fit(&bounces, MOST_SPOTS, &study->spots, error));
    TRY(beacons_fit(&shadows, MOST_OPENINGS, &study->openings, error));
    /* A plain sky has no tiles, by which a pilot could find its openings. */
    if (study->sources->has_sky &&
        MIN(study->sources->count, study->sources->glints) == study->sources->emitters)
        beacons_add_vast(&study->openings);
    study->first_source = BINS + study->spots.count;
    study->first_opening = study->first_source + study->sources->count;
    study->choices = study->first_opening + study->openings.count;
    study->tallies =
        memory_allocate_zeroed(zones->regions.count * study->choices, sizeof *study->tallies);
    if (!study->tallies)
        return FAIL_MEMORY(error);
    beacons_share_out(&study->spots, &bounces, credit_spots, desk);
    beacons_share_out(&study->openings, &shadows, credit_openings, desk);
    count_tries(desk);
    estimate(study);
    return PHOTIC_OK;
}

photic_status study_lessons(lesson_list *lessons, const source_list *sources, study *study,
                            photic_error *error) {
    *study = (struct study){.sources = sources};
    TRY(zoning_create(lessons, &study->zones, error));
    study->regions = memory_allocate_zeroed(study->zones.zone_count, sizeof *study->regions);
    study->lights = memory_allocate_zeroed(study->zones.zone_count, sizeof *study->lights);
    desk desk = {study, lessons->all.items, lessons->all.count,
                 .incoming = memory_allocate(lessons->all.count + 1, sizeof(float)),
                 .cares = memory_allocate(lessons->all.count + 1, sizeof(float))};
    photic_status status = work_at(&desk, &lessons->of_sky, error);
    free(desk.incoming);
    free(desk.cares);
    free(desk.bright.items);
    return status;
}

void study_release(study *study) {
    zoning_release(&study->zones);
    free(study->tallies);
    free(study->regions);
    free(study->lights);
}
