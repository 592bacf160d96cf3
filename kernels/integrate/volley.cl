/* A volley is one sample of each of a patch's pixels. Its paths end in any order, and among those
 * of later volleys. Their colours wait here, so that each pixel's samples are summed in order. */
#include "integrate/sums.cl"

/* The most that a work-item has under way. */
#define VOLLEYS (GROUPED ? 32 : 1)

typedef struct volley {
    patch patch;
    uint sample, unfinished;
    tuple colors[ROWS];
} volley;

typedef struct volleys {
    volley ring[VOLLEYS];
    uint begun, summed; /* so far */
    uint item, sample;  /* of the next one, counting from the launch's first sample */
    tuple totals[ROWS]; /* of the oldest one's patch */
} volleys;

/* False if there is none, or no room for it. Unless `only` is NULL, it must be of that view. */
INLINE bool begin_volley(view views, launch_record launch, __global counter_record *counters,
                         view only, volleys *all) {
    if (all->sample == launch.sample_count)
        all->item = take_item(counters, false), all->sample = 0;
    if (all->item >= patch_count(launch) || all->begun - all->summed == VOLLEYS)
        return false;
    volley *next = &all->ring[all->begun % VOLLEYS];
    next->patch = patch_for(views, launch, all->item);
    /* Only a lone pixel's patch can be empty, and its work-item takes no other. */
    if (!next->patch.lanes || (only && next->patch.view != only))
        return false;
    next->sample = launch.first_sample + all->sample++;
    all->begun++;
    return true;
}

INLINE volley *latest_volley(volleys *all) {
    return &all->ring[(all->begun - 1) % VOLLEYS];
}

/* Where the colours of a row of the latest volley belong. */
INLINE whole volley_slots(const volleys *all, uint row) {
    return (all->begun - 1) % VOLLEYS * LANES + ROW_WIDTH * row + LANE_NUMBERS;
}

INLINE void finish_in_slots(truth lanes, const whole *slots, const tuple *color, volleys *all) {
    FOR_EACH_TRUE (i, lanes) {
        uint slot = LANE(const uint, *slots, i);
        volley *own = &all->ring[slot / LANES];
        copy_lane(color, i, &own->colors[slot % LANES / ROW_WIDTH], slot % ROW_WIDTH,
                  sizeof *color);
        own->unfinished--;
    }
}

INLINE void sum_volleys(launch_record launch, __global float *sums, volleys *all) {
    for (; all->summed != all->begun; all->summed++) {
        const volley *oldest = &all->ring[all->summed % VOLLEYS];
        if (oldest->unfinished)
            return;
        if (oldest->sample == launch.first_sample)
            load_sums(sums, oldest->patch, launch, all->totals);
        FOR_EACH_ROW (row, oldest->patch.lanes)
            add_sample(all_if(true), oldest->colors[row], oldest->sample, &all->totals[row]);
        if (oldest->sample + 1 == launch.first_sample + launch.sample_count)
            store_sums(sums, oldest->patch, all->totals);
    }
}
