#include "launch/learn/tables.h"

#include "flatten/choice.h"

#include <string.h>

/* Shadow rays are left out at random where direct light is below this share of the rest. */
static const double FAINT_SHARE = 0.6, FEWEST_SHADOWS = 0.25;
/* Bounds how much brighter or darker than the picture roulette takes a zone to be. */
static const double MOST_CONTRAST = 64;

/* Glints add a fifth to a sample's time, and take away about half of the glare. */
static const double LEAST_GLARE = 0.8;
/* Of a pilot's shadow rays, before anything is known of them. */
static const double SHARE_FOR_NEW_GLINTS = 1.0 / 3;

enum {
    ROW_WORDS = 16 /* of the widest row of lanes */
};

typedef struct policy {
    /* The shares of the chances that owe nothing to the lessons of the zone. */
    double even_bins, even_spots, even_sources, near_sources;
    bool saves_rays;
} policy;

static const policy FOR_PICTURES = {0.25, 0.02, 0.1, 0.2, true};
static const policy FOR_PILOTS = {0.4, 0.15, 0.4, 0.3, false};

static void write_bounces(const study *study, const tally *own, const zone_light *light,
                          const policy *policy, uint32_t *zone) {
    double sectors[SECTORS], aims[1 + MOST_BEACONS], even = policy->even_bins;
    double scale = light->bounced > 0 ? (1 - even) / light->bounced : 0;
    for (uint32_t sector = 0; sector < SECTORS; sector++) {
        double rings[RINGS];
        for (uint32_t ring = 0; ring < RINGS; ring++)
            rings[ring] = even + scale * own[sector * RINGS + ring].squares;
        sectors[sector] = indexed_choice_fill(zone + ZONE_RINGS(sector), rings, RINGS);
    }
    aims[0] = indexed_choice_fill(zone + ZONE_SECTORS, sectors, SECTORS) / BINS;
    for (uint32_t i = 0; i < study->spots.count; i++)
        aims[1 + i] = policy->even_spots / study->spots.count + scale * own[BINS + i].squares;
    indexed_choice_fill(zone + ZONE_AIMS, aims, 1 + study->spots.count);
}

/* Adds that share of the emitters' chances to their weights, mostly to the nearest. A lamp in or
 * beside a zone lights a small part of it brightly, which its few lessons often miss. */
static void favour_near_lamps(const source_list *sources, box3 zone, double share,
                              double *weights) {
    double nearness[EMITTER_SOURCES], total = 0, chance = 0;
    for (uint32_t i = 0; i < sources->emitters; i++) {
        vec3 apart = vec3_sub(box3_center(sources->boxes[i]), box3_center(zone));
        double reach = (box3_diagonal(sources->boxes[i]) + box3_diagonal(zone)) / 2;
        double square = MAX(vec3_dot(apart, apart), reach * reach);
        total += nearness[i] = sources->chances[i] / (square * square);
        chance += sources->chances[i];
    }
    for (uint32_t i = 0; i < sources->emitters && total > 0 && isfinite(total); i++)
        weights[i] += share * chance * (nearness[i] / total);
}

static void write_sources(const study *study, const tally *own, const zone_light *light,
                          const policy *policy, bool adds_glints, uint32_t *table) {
    const source_list *sources = study->sources;
    uint32_t count = sources->count + study->openings.count;
    double even = policy->even_sources, weights[MOST_SOURCES + MOST_BEACONS + 1] = {0};
    double total = 0, shining = 0;
    for (uint32_t i = 0; i < sources->count; i++)
        shining += sources->chances[i] > 0;
    double scale = light->direct > 0 ? (1 - even - policy->near_sources) / light->direct : 0;
    for (uint32_t i = 0; i < count; i++) {
        double usual = i >= sources->count       ? 1.0 / study->openings.count
                       : sources->chances[i] > 0 ? sources->chances[i] + 1 / shining
                                                 : 0;
        weights[i] = usual > 0 ? even * usual / 2 + scale * own[i].squares : 0;
    }
    if (light->lessons)
        favour_near_lamps(sources, light->box, policy->near_sources, weights);
    for (uint32_t i = 0; i < count; i++)
        total += weights[i];
    if (adds_glints) {
        double *place = weights + sources->count;
        memmove(place + 1, place, study->openings.count * sizeof *place);
        total += *place = total > 0 ? total / (1 / SHARE_FOR_NEW_GLINTS - 1) : 1;
        count++;
    }
    double asked =
        policy->saves_rays && light->onward > 0 ? light->direct / (FAINT_SHARE * light->onward) : 1;
    weights[count] = total * (1 / fmin(fmax(asked, FEWEST_SHADOWS), 1) - 1);
    indexed_choice_fill(table, weights, count + 1);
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

/* Gives beacons their place in the tables, from `*end` on. */
static beacon_set place_beacons(const beacon_list *beacons, uint32_t *end) {
    beacon_set set = {(*end + 3) / 4 * 4, beacons->count};
    *end = set.offset + set.count * (uint32_t)(sizeof(beacon_record) / sizeof(uint32_t));
    return set;
}

/* Pilots try glints once they may repay it, and pictures have them once a pilot has. */
static glint_set plan_glints(const study *study, const policy *policy, glint_plan *plan) {
    const source_list *sources = study->sources;
    bool begins = plan->lines && policy == &FOR_PILOTS && study->glare > LEAST_GLARE;
    glint_set set = {.source = MIN(sources->glints, begins ? sources->count : NONE)};
    vec3_store_floats(study->glaring.low, set.low);
    vec3_store_floats(vec3_sub(study->glaring.high, study->glaring.low), set.size);
    plan->lines = set.source == NONE ? 0 : plan->lines;
    plan->brightness = (float)study->brightness;
    return set;
}

static photic_status write_tables(const study *study, const policy *policy, learned_tables *tables,
                                  photic_error *error) {
    const zoning *zones = &study->zones;
    learned_record head = zones->head;
    head.glints = plan_glints(study, policy, &tables->glints);
    bool adds_glints = head.glints.source != study->sources->glints;
    head.sources = study->sources->count + adds_glints + study->openings.count + 1;
    head.zones = (uint32_t)((sizeof head + zones->voxels * sizeof *zones->grid) / sizeof(uint32_t));
    head.spots = place_beacons(&study->spots, &head.zones);
    head.openings = place_beacons(&study->openings, &head.zones);
    head.zone_words = ZONE_SOURCES(&head) + indexed_choice_words(head.sources);
    size_t count = head.zones + (size_t)zones->zone_count * head.zone_words + SPARE_WORDS;
    count = head.glints.offset = (uint32_t)(count + ROW_WORDS - 1) / ROW_WORDS * ROW_WORDS;
    uint32_t *words = memory_allocate_aligned(count, sizeof *words);
    if (!words)
        return FAIL_MEMORY(error);
    tables->memory = (memory_block){words, count * sizeof *words};
    memset(words, 0, tables->memory.size);
    memcpy(words, &head, sizeof head);
    memcpy((char *)words + sizeof head, zones->grid, zones->voxels * sizeof *zones->grid);
    memcpy(words + head.spots.offset, study->spots.records,
           head.spots.count * sizeof(beacon_record));
    memcpy(words + head.openings.offset, study->openings.records,
           head.openings.count * sizeof(beacon_record));
    for (uint32_t i = 0; i < zones->zone_count; i++) {
        uint32_t *zone = words + head.zones + (size_t)i * head.zone_words;
        const tally *own = zone_tallies(study, i);
        const zone_light *light = &study->lights[i];
        write_worths(study, light, policy, zone);
        write_bounces(study, own, light, policy, zone);
        write_sources(study, own + study->first_source, light, policy, adds_glints,
                      zone + ZONE_SOURCES(&head));
    }
    return PHOTIC_OK;
}

photic_status learn_tables(lesson_list *lessons, const source_list *sources,
                           learned_tables *for_pictures, learned_tables *for_pilots,
                           photic_error *error) {
    study study;
    photic_status status = study_lessons(lessons, sources, &study, error);
    if (status == PHOTIC_OK)
        status = write_tables(&study, &FOR_PICTURES, for_pictures, error);
    if (status == PHOTIC_OK)
        status = write_tables(&study, &FOR_PILOTS, for_pilots, error);
    study_release(&study);
    return status;
}
