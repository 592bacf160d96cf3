/* A choice adds the least noise when its chance is the root of the mean square of what it gives.
 * Zones have few lessons for each choice, so each leans on the region that it was cut from. */
#include "launch/learn/tables.h"

#include "flatten/choice.h"
#include "launch/learn/zones.h"

#include <string.h>

/* What a region is worth to a part of it, in tries of each choice. */
static const double TRUST_IN_BINS = 8, TRUST_IN_SOURCES = 4;
/* The same for how bright it is, in tries of any. */
static const double TRUST_IN_BRIGHTNESS = 8;
/* Light that is seen in one bin is seen in the next from elsewhere in the zone. */
static const double SHARED_WITH_NEIGHBOURS = 0.4;
/* Shadow rays are left out at random where direct light is below this share of the rest. */
static const double FAINT_SHARE = 0.3, FEWEST_SHADOWS = 0.25;
/* Bounds how much brighter or darker than the picture roulette takes a zone to be. */
static const double MOST_CONTRAST = 16;

/* The mean surfaces of a path in a room are 3 to 6, and in the open below 1.5. */
static const double ENCLOSED_LENGTH = 1.75;
static const double MANY_SOURCES = 8;

typedef struct policy {
    double even_bins, even_sources; /* the shares of the chances that owe nothing to the lessons */
    bool saves_rays;
} policy;

static const policy FOR_PICTURES = {0.25, 0.1, true}, FOR_PILOTS = {0.5, 0.4, false};

/* What one choice gave: first its tries and their sum of squares, and in the end the root of their
 * mean. */
typedef struct tally {
    double tries, squares;
} tally;

typedef struct zone_light {
    double lessons, glow, onward; /* sums, and then means */
    double firsts;
    double direct, bounced; /* the roots of mean squares, under the best choices */
} zone_light;

typedef struct study {
    const source_list *sources;
    zoning zones;
    uint32_t choices;   /* the bins, and then the sources */
    tally *tallies;     /* of each region */
    uint32_t *regions;  /* of each zone */
    zone_light *lights; /* the same */
    double brightness;  /* the geometric mean of `bounced` where paths begin */
} study;

static tally *tallies_of(const study *study, uint32_t region) {
    return study->tallies + (size_t)region * study->choices;
}

static void measure_zones(study *study, const lesson_list *lessons) {
    for (size_t i = 0; i < lessons->count; i++) {
        const lesson *own = &lessons->items[i];
        zone_light *light = &study->lights[study->zones.homes[i]];
        light->lessons++, light->firsts += own->is_first;
        light->glow += own->glow, light->onward += own->onward;
    }
    for (zone_light *light = study->lights; light < study->lights + study->zones.zone_count;
         light++)
        light->glow /= fmax(light->lessons, 1), light->onward /= fmax(light->lessons, 1);
}

static void count_try(tally *tally, double light) {
    tally->tries++, tally->squares += light * light;
}

/* A bounce is credited with the mean glow of the zone that it met, which is far less noisy than
 * what its own path went on to find. */
static void count_tries(study *study, const lesson_list *lessons) {
    const uint32_t *homes = study->zones.homes;
    for (size_t i = 0; i < lessons->count; i++) {
        const lesson *own = &lessons->items[i];
        tally *tallies = tallies_of(study, study->regions[homes[i]]);
        if (own->source != UNTRIED)
            count_try(&tallies[BINS + own->source], own->offer);
        double next = own->carried > 0 ? own[-1].glint + study->lights[homes[i - 1]].glow : 0;
        if (own->bin != UNTRIED)
            count_try(&tallies[own->bin], own->met + own->carried * next);
    }
}

/* Takes the parent's mean squares, scaled to this region's light, as `trust` more tries. */
static void lean_on(tally *own, const tally *parent, uint32_t count, double trust) {
    double found = 0, expected = 0, tries = 0;
    for (uint32_t i = 0; parent && i < count; i++) {
        found += own[i].squares, tries += own[i].tries;
        expected += own[i].tries * parent[i].squares;
    }
    double scale = expected > 0 ? (tries * found / expected + TRUST_IN_BRIGHTNESS) /
                                      (tries + TRUST_IN_BRIGHTNESS)
                                : 1;
    for (uint32_t i = 0; i < count; i++)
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

static void estimate(study *study) {
    const region *regions = study->zones.regions.items;
    uint32_t count = (uint32_t)study->zones.regions.count;
    for (uint32_t i = count; i-- > 0;)
        for (uint32_t k = 0; regions[i].parent != NONE && k < study->choices; k++) {
            tally *sum = tallies_of(study, regions[i].parent) + k;
            sum->tries += tallies_of(study, i)[k].tries;
            sum->squares += tallies_of(study, i)[k].squares;
        }
    double logs = 0, firsts = 0;
    for (uint32_t i = 0; i < count; i++) {
        tally *own = tallies_of(study, i);
        tally *parent = regions[i].parent == NONE ? NULL : tallies_of(study, regions[i].parent);
        lean_on(own, parent, BINS, TRUST_IN_BINS);
        lean_on(own + BINS, parent ? parent + BINS : NULL, study->sources->count, TRUST_IN_SOURCES);
        if (regions[i].zone == NONE)
            continue;
        zone_light *light = &study->lights[regions[i].zone];
        blur(own);
        light->bounced = sum_of_roots(own, BINS) / BINS;
        light->direct = sum_of_roots(own + BINS, study->sources->count);
        if (light->bounced > 0)
            logs += light->firsts * log(light->bounced), firsts += light->firsts;
    }
    study->brightness = firsts ? exp(logs / firsts) : 0;
}

static void write_bins(const tally *bins, const zone_light *light, double even, uint32_t *zone) {
    double sectors[SECTORS], scale = light->bounced > 0 ? (1 - even) / light->bounced : 0;
    for (uint32_t sector = 0; sector < SECTORS; sector++) {
        double rings[RINGS];
        for (uint32_t ring = 0; ring < RINGS; ring++)
            rings[ring] = even + scale * bins[sector * RINGS + ring].squares;
        sectors[sector] = indexed_choice_fill(zone + ZONE_RINGS(sector), rings, RINGS);
    }
    indexed_choice_fill(zone + ZONE_SECTORS, sectors, SECTORS);
}

static void write_sources(const source_list *sources, const tally *own, const zone_light *light,
                          const policy *policy, uint32_t *table) {
    double even = policy->even_sources, weights[MOST_SOURCES + 1], total = 0, shining = 0;
    for (uint32_t i = 0; i < sources->count; i++)
        shining += sources->chances[i] > 0;
    double scale = light->direct > 0 ? (1 - even) / light->direct : 0;
    for (uint32_t i = 0; i < sources->count; i++)
        total += weights[i] =
            sources->chances[i] > 0
                ? even * (sources->chances[i] + 1 / shining) / 2 + scale * own[i].squares
                : 0;
    double asked =
        policy->saves_rays && light->onward > 0 ? light->direct / (FAINT_SHARE * light->onward) : 1;
    weights[sources->count] = total * (1 / fmin(fmax(asked, FEWEST_SHADOWS), 1) - 1);
    indexed_choice_fill(table, weights, sources->count + 1);
}

/* Roulette spares the paths that may find much light (Vorba and Křivánek, 2016), and those of dark
 * pixels, whose noise shows more. */
static void write_worths(const study *study, const zone_light *light, const policy *policy,
                         uint32_t *zone) {
    double ratio = policy->saves_rays && study->brightness > 0 && light->bounced > 0
                       ? light->bounced / study->brightness
                       : 1;
    float worth = (float)fmin(fmax(ratio, 1 / MOST_CONTRAST), MOST_CONTRAST);
    float care = 1 / sqrtf(worth);
    memcpy(zone + ZONE_WORTH, &worth, sizeof worth);
    memcpy(zone + ZONE_CARE, &care, sizeof care);
}

static photic_status write_tables(const study *study, const policy *policy, memory_block *block,
                                  photic_error *error) {
    const zoning *zones = &study->zones;
    learned_record head = zones->head;
    head.sources = study->sources->count + 1;
    head.zones = (uint32_t)((sizeof head + zones->voxels * sizeof *zones->grid) / sizeof(uint32_t));
    head.zone_words = ZONE_SOURCES + (uint32_t)indexed_choice_words(head.sources);
    size_t count = head.zones + (size_t)zones->zone_count * head.zone_words + SPARE_WORDS;
    uint32_t *words = memory_allocate_aligned(count, sizeof *words);
    if (!words)
        return FAIL_MEMORY(error);
    *block = (memory_block){words, count * sizeof *words};
    memcpy(words, &head, sizeof head);
    memcpy((char *)words + sizeof head, zones->grid, zones->voxels * sizeof *zones->grid);
    memset(words + count - SPARE_WORDS, 0, SPARE_WORDS * sizeof *words);
    for (uint32_t i = 0; i < zones->zone_count; i++) {
        uint32_t *zone = words + head.zones + (size_t)i * head.zone_words;
        const tally *own = tallies_of(study, study->regions[i]);
        const zone_light *light = &study->lights[i];
        write_worths(study, light, policy, zone);
        write_bins(own, light, policy->even_bins, zone);
        write_sources(study->sources, own + BINS, light, policy, zone + ZONE_SOURCES);
    }
    return PHOTIC_OK;
}

static photic_status study_lessons(study *study, const lesson_list *lessons, photic_error *error) {
    zoning *zones = &study->zones;
    TRY(zoning_create(lessons, zones, error));
    study->tallies =
        memory_allocate_zeroed(zones->regions.count * study->choices, sizeof *study->tallies);
    study->regions = memory_allocate_zeroed(zones->zone_count, sizeof *study->regions);
    study->lights = memory_allocate_zeroed(zones->zone_count, sizeof *study->lights);
    if (!study->tallies || !study->regions || !study->lights)
        return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < zones->regions.count; i++)
        if (zones->regions.items[i].zone != NONE)
            study->regions[zones->regions.items[i].zone] = i;
    measure_zones(study, lessons);
    count_tries(study, lessons);
    estimate(study);
    return PHOTIC_OK;
}

bool lessons_repay(const lesson_list *lessons, const source_list *sources) {
    double paths = 0, from_emitters = 0, from_sky = 0, squares = 0, emitters = 0;
    for (const lesson *own = lessons->items; own < lessons->items + lessons->count; own++) {
        paths += own->is_first;
        from_emitters += own->source < sources->emitters ? own->offer : 0;
        from_sky += own->source < sources->emitters || own->source == UNTRIED ? 0 : own->offer;
    }
    for (uint32_t i = 0; i < sources->emitters; i++)
        emitters += sources->chances[i], squares += sources->chances[i] * sources->chances[i];
    return (double)lessons->count > ENCLOSED_LENGTH * paths ||
           (emitters * emitters > MANY_SOURCES * squares && from_emitters > 4 * from_sky);
}

photic_status learn_tables(const lesson_list *lessons, const source_list *sources,
                           memory_block *for_pictures, memory_block *for_pilots,
                           photic_error *error) {
    study study = {sources, .choices = BINS + sources->count};
    photic_status status = study_lessons(&study, lessons, error);
    if (status == PHOTIC_OK)
        status = write_tables(&study, &FOR_PICTURES, for_pictures, error);
    if (status == PHOTIC_OK)
        status = write_tables(&study, &FOR_PILOTS, for_pilots, error);
    zoning_release(&study.zones);
    free(study.tallies);
    free(study.regions);
    free(study.lights);
    return status;
}
