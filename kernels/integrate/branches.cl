/* The mirror and glass rays of a phong sample that are yet to be followed. */
#include "shade/history.cl"
#include "traverse/group.cl"

#define LEAST_WEIGHT 0x1p-12f

/* From this surface on, glass forks no lighter ray than the first, and ends below the second. */
#define DEEP_SURFACE 5
#define LEAST_DEEP_FORK 0x1p-6f
#define LEAST_DEEP_WEIGHT 0x1p-8f

/* Going on with the lightest branch at least halves the weight, unless a material gives out more
 * light than it takes in, so few branches ever wait. */
#define MOST_WAITING 20

/* Rays, and their weights in their pixels. */
typedef struct branch {
    rays rays[ROWS];
    vec weight[ROWS];
    whole history[ROWS];
    real heaviest;
    lane_set lanes;
    uint depth; /* surfaces before them: 0 while they are camera rays */
} branch;

/* What a surface sends on. */
enum {
    MIRRORED,
    REFRACTED,
    BLENDED,
    OFFSHOOTS
};

/* A stack of branches. They stay in place, and only their order changes. */
typedef struct branches {
    branch pool[MOST_WAITING + OFFSHOOTS];
    uchar order[MOST_WAITING + OFFSHOOTS];
} branches;

INLINE void add_to_branch(branch *b, uint row, truth lanes, vec origin, vec direction, vec weight,
                          whole history) {
    real size = or_zero(lanes, vec_largest(weight));
    b->rays[row].origin = origin, b->rays[row].direction = direction;
    b->weight[row] = weight;
    if (HAS_HISTORY)
        b->history[row] = history;
    b->heaviest = at_least(size, b->heaviest);
    b->lanes |= row_bits(size >= LEAST_WEIGHT, row);
}

INLINE float heaviest_of(const branch *b) {
    float size = 0.0f;
    FOR_EACH_TRUE (i, all_if(true))
        size = greater(size, LANE(const float, b->heaviest, i));
    return size;
}

/* Stacks the offshoots that have rays, which lie just above `waiting`, with the lightest on top. */
INLINE uint keep_offshoots(branches *stack, uint waiting) {
    uint bottom = waiting;
    for (uint i = bottom; i < bottom + OFFSHOOTS && waiting < MOST_WAITING; i++) {
        uchar kept = stack->order[i];
        if (!stack->pool[kept].lanes)
            continue;
        stack->order[i] = stack->order[waiting];
        uint place = waiting++;
        for (; place > bottom &&
               heaviest_of(&stack->pool[stack->order[place - 1]]) < heaviest_of(&stack->pool[kept]);
             place--)
            stack->order[place] = stack->order[place - 1];
        stack->order[place] = kept;
    }
    return waiting;
}
