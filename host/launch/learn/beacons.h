/* Finds the beacons of learned.h: where the rays that brought much light meet. */
#ifndef PHOTIC_LAUNCH_LEARN_BEACONS_H
#define PHOTIC_LAUNCH_LEARN_BEACONS_H

#include "base/vector.h"
#include "launch/learn/lessons.h"

enum {
    MOST_BEACONS = 24
};

typedef struct beacon_list {
    uint32_t count;
    beacon_record records[MOST_BEACONS];
    float shares[MOST_BEACONS], rest; /* of the light; the second is what none explains */
} beacon_list;

/* What beacons are fitted to. */
typedef struct sightings {
    const lesson *lessons;
    const float *cares; /* how much each lesson's light shows in the picture */
    const glimpse_list *glimpses;
    box3 room; /* the sky is first taken to shine in through its sides */
} sightings;

photic_status beacons_fit(const sightings *seen, uint32_t most, beacon_list *beacons,
                          photic_error *error);

/* Adds one whose directions are spread over nearly the whole sphere. */
void beacons_add_vast(beacon_list *beacons);

/* How a glimpse's light is shared out. `squares` are what it adds to the mean square that each
 * beacon would give if it were always chosen. */
typedef void beacon_visitor(void *context, const glimpse *glimpse, const float *squares,
                            float rest);

void beacons_share_out(const beacon_list *beacons, const sightings *seen, beacon_visitor *visit,
                       void *context);

#endif
