/* Bundles a piece from the bottom up. Its primitives are sorted along the curve. That row is cut
 * into leaves, and the row of leaves into nodes, each time where the boxes' total area is least. */
#include "base/hash.h"
#include "bvh/curve.h"
#include "bvh/pieces.h"

enum {
    PLACE_SHIFT = 32,
    DIGIT_BITS = 8,
    DIGITS = CURVE_BITS / DIGIT_BITS,
    CROWD = 16, /* more than this in one cell of the curve stay loose */
    AREA_SAMPLES = 1024,
    ROOM = LARGEST_PIECE + BVH_MAX_WIDTH
};

/* What each leaf or node costs beyond its area, as a share of a typical full one's area. */
static const float leaf_price = 0.7F, node_price = 0.4F;
/* A primitive of this many times the mean area stays loose. Few can, and rays meet them most. */
static const float least_loose_area = 8;

/* A place on the curve, above an index. */
typedef uint64_t sort_key;

typedef struct link {
    uint32_t first;
    uint16_t count, is_leaf;
} link;

/* Subtrees in the order of the curve. */
typedef struct row {
    bounds boxes[ROOM];
    link links[ROOM];
    uint32_t count;
} row;

typedef struct workbench {
    uint32_t primitives[ROOM], loose[ROOM];
    bounds boxes[ROOM];
    int32_t places[ROOM];
    sort_key keys[2][ROOM], leaf_keys[ROOM];
    row rows[2];
    int64_t totals[ROOM];
    uint8_t lengths[ROOM];
    union {
        int4 fours[2 * ROOM];
        int32_t each[8 * ROOM];
    } costs;
} workbench;

/* A radix sort, with an odd number of passes. It spoils `keys`. */
static void sort_keys(sort_key *keys, uint32_t count, sort_key *sorted) {
    uint16_t places[DIGITS][1 << DIGIT_BITS] = {0};
    for (uint32_t i = 0; i < count; i++) {
#pragma GCC unroll 3
        for (int digit = 0; digit < DIGITS; digit++)
            places[digit][(uint8_t)(keys[i] >> (PLACE_SHIFT + digit * DIGIT_BITS))]++;
    }
#pragma GCC unroll 3
    for (int digit = 0; digit < DIGITS; digit++) {
        uint16_t *next = places[digit];
        for (uint32_t value = 0, sum = 0; value < 1 << DIGIT_BITS; value++) {
            uint32_t own = next[value];
            next[value] = (uint16_t)sum;
            sum += own;
        }
        const sort_key *from = digit % 2 ? sorted : keys;
        sort_key *to = digit % 2 ? keys : sorted;
        for (uint32_t i = 0; i < count; i++)
            to[next[(uint8_t)(from[i] >> (PLACE_SHIFT + digit * DIGIT_BITS))]++] = from[i];
    }
}

static inline bounds join_run(const bounds *boxes, uint32_t count, const uint32_t most) {
    bounds box = boxes[0];
#pragma GCC unroll 8
    for (uint32_t i = 1; i < most; i++)
        box = bounds_join(box, boxes[MIN(i, count - 1)]);
    return box;
}

/* The geometric mean, roughly: a float's bits grow as its logarithm does. */
static float typical_area(const bounds *boxes, uint32_t count, uint32_t most) {
    int64_t sum = 0, samples = 0;
    for (uint32_t i = 0; i < count; i += most + count / 32, samples++)
        sum += ((int4)float4_all(fabsf(bounds_area(join_run(boxes + i, most, most)))))[0];
    return ((float4)(int4){(int32_t)(sum / MAX(samples, 1))})[0];
}

/* Finds by dynamic programming the length of the run that starts at each box, for runs of up to
 * `most`. There is room for more boxes after the last. */
static inline __attribute__((always_inline)) void
cut_row(workbench *bench, bounds *boxes, uint32_t count, const uint32_t most, float price) {
    const float steps = 256, dearest = 1 << 24, least_area = 1e-30F;
    const size_t fours = (most + 3) / 4;
    for (uint32_t i = 0; i < BVH_MAX_WIDTH; i++) {
        boxes[count + i] = boxes[count - 1];
        bench->totals[count + i] = i ? INT64_MAX / 2 : 0;
    }
    float4 scale = float4_all(steps / fmaxf(typical_area(boxes, count, most), least_area));
    for (uint32_t i = 0; i < count; i++) {
        bounds runs[4] = {[3] = boxes[i]};
#pragma GCC unroll 2
        for (int four = 0; four < (int)fours; four++) {
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++)
                runs[k] = bounds_join(runs[(k + 3) % 4], boxes[i + (uint32_t)(4 * four + k)]);
            float4 cost = float4_min(bounds_four_areas(runs) * scale, float4_all(dearest));
            /* The low bits say which length it was. */
            bench->costs.fours[i * fours + (size_t)four] =
                __builtin_convertvector(cost + price * steps, int4) * BVH_MAX_WIDTH +
                ((int4){0, 1, 2, 3} + 4 * four);
        }
    }
    int64_t after = 0;
    for (size_t i = count; i-- > 0;) {
        const int32_t *costs = bench->costs.each + 4 * fours * i;
        int64_t least = INT64_MAX;
#pragma GCC unroll 8
        for (size_t k = most; k-- > 1;)
            least = MIN(least, costs[k] + bench->totals[i + 1 + k]);
        least = MIN(least, costs[0] + after);
        bench->lengths[i] = (uint8_t)((least & (BVH_MAX_WIDTH - 1)) + 1);
        bench->totals[i] = after = least & -BVH_MAX_WIDTH;
    }
}

typedef struct bundler {
    const bvh_input *input;
    bvh *tree;
    workbench *bench;
    float largest_area;
    uint32_t placed; /* the next of the tree's primitives */
    uint32_t loose_count;
} bundler;

/* Sorts into `keys[1]` those of some primitives that suit a cluster, and returns their count. */
static uint32_t sort_primitives(bundler *work, uint32_t first, uint32_t end) {
    workbench *bench = work->bench;
    const float largest_area = work->largest_area;
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++)
        if (bounds_area(bench->boxes[i]) <= largest_area)
            bench->keys[0][count++] = (sort_key)bench->places[i] << PLACE_SHIFT | i;
        else
            bench->loose[work->loose_count++] = bench->primitives[i];
    sort_key *keys = bench->keys[1];
    sort_keys(bench->keys[0], count, keys);
    /* The curve does not tell a crowd in one cell apart, which may also hold repeats. */
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count;) {
        sort_key place = keys[i] >> PLACE_SHIFT;
        if (i + CROWD >= count || keys[i + CROWD] >> PLACE_SHIFT != place)
            keys[kept++] = keys[i++];
        else
            while (i < count && keys[i] >> PLACE_SHIFT == place)
                bench->loose[work->loose_count++] = bench->primitives[(uint32_t)keys[i++]];
    }
    return kept;
}

static void add_leaves(bundler *work, uint32_t count, bool is_solitary, row *leaves) {
    workbench *bench = work->bench;
    const sort_key *keys = bench->keys[1];
    bounds *boxes = bench->rows[1].boxes;
    uint32_t placed = work->placed, *primitives = work->tree->primitives + placed;
    for (uint32_t i = 0; i < count; i++) {
        boxes[i] = bench->boxes[(uint32_t)keys[i]];
        primitives[i] = bench->primitives[(uint32_t)keys[i]];
    }
    if (is_solitary)
        memset(bench->lengths, 1, count);
    else
        cut_row(bench, boxes, count, BVH_LEAF_SIZE, leaf_price);
    uint32_t made = leaves->count;
    for (uint32_t i = 0, length; i < count; i += length, made++) {
        length = bench->lengths[i];
        bounds box = join_run(boxes + i, length, BVH_LEAF_SIZE);
        float padding = BVH_BOX_PADDING * bounds_largest_coordinate(box);
        leaves->boxes[made] = (bounds){box.low - padding, box.high + padding};
        leaves->links[made] = (link){placed + i, (uint16_t)length, true};
        bench->leaf_keys[made] = keys[i] >> PLACE_SHIFT << PLACE_SHIFT | made;
    }
    leaves->count = made;
    work->placed += count;
}

/* Each group has leaves of its own, which then mingle. Returns the row of them. */
static row *make_leaves(bundler *work, uint32_t count) {
    workbench *bench = work->bench;
    row *leaves = &bench->rows[0], *mingled = &bench->rows[1];
    leaves->count = 0;
    uint32_t groups = 0;
    for (uint32_t first = 0, end = 0; first < count; first = end, groups++) {
        const bvh_group *group =
            &work->input->groups[bvh_tag(work->input, bench->primitives[first])];
        end = bench->primitives[count - 1] < group->end ? count : first;
        while (end < count && bench->primitives[end] < group->end)
            end++;
        uint32_t sorted = sort_primitives(work, first, end);
        if (sorted > 0)
            add_leaves(work, sorted, group->is_solitary, leaves);
    }
    if (groups == 1)
        return leaves;
    sort_keys(bench->leaf_keys, leaves->count, bench->keys[1]);
    mingled->count = leaves->count;
    for (uint32_t i = 0; i < leaves->count; i++) {
        mingled->boxes[i] = leaves->boxes[(uint32_t)bench->keys[1][i]];
        mingled->links[i] = leaves->links[(uint32_t)bench->keys[1][i]];
    }
    return mingled;
}

static inline bvh_node node_in(const row *subtrees, uint32_t index) {
    link own = subtrees->links[index];
    return (bvh_node){bounds_to_box(subtrees->boxes[index]), own.first, own.count, own.is_leaf};
}

/* A run of one stays as it is. */
static inline __attribute__((always_inline)) void add_level(const bundler *work, row *subtrees,
                                                            const uint32_t width) {
    const uint8_t *lengths = work->bench->lengths;
    uint32_t count = subtrees->count, children = count;
    cut_row(work->bench, subtrees->boxes, count, width, node_price);
    for (uint32_t i = 0; i < count; i += lengths[i])
        children -= lengths[i] == 1;
    uint32_t next = claim(&work->tree->node_count, children), made = 0;
    bvh_node *nodes = work->tree->nodes;
    for (uint32_t i = 0, length; i < count; i += length, made++) {
        length = lengths[i];
        link own = length == 1 ? subtrees->links[i] : (link){next, (uint16_t)length, false};
        for (uint32_t k = 0; length > 1 && k < length; k++)
            nodes[next++] = node_in(subtrees, i + k);
        subtrees->boxes[made] = join_run(subtrees->boxes + i, length, width);
        subtrees->links[made] = own;
    }
    subtrees->count = made;
}

static bool bundle(const bvh_input *input, bvh *tree, float largest_area, workbench *bench,
                   piece *part) {
    part->loose_count = part->count;
    if (part->count > LARGEST_PIECE)
        return true;
    memcpy(bench->primitives, tree->primitives + part->first, part->count * sizeof(uint32_t));
    input->boxes_of(input->user, bench->primitives, part->count, bench->boxes);
    memset(bench->boxes + part->count, 0, 3 * sizeof *bench->boxes);
    curve_places(curve_through(centers_of(bench->boxes, part->count)), bench->boxes, part->count,
                 bench->places);
    bundler work = {input, tree, bench, largest_area, .placed = part->first};
    row *subtrees = make_leaves(&work, part->count);
    memcpy(tree->primitives + work.placed, bench->loose, work.loose_count * sizeof(uint32_t));
    part->loose_count = work.loose_count;
    for (uint32_t level = 0; level < cluster_height(input->width) && subtrees->count > 1; level++)
        if (input->width == 2)
            add_level(&work, subtrees, 2);
        else
            add_level(&work, subtrees, BVH_MAX_WIDTH);
    part->clusters = memory_allocate(subtrees->count, sizeof *part->clusters);
    part->cluster_count = part->clusters ? subtrees->count : 0;
    for (uint32_t i = 0; i < part->cluster_count; i++)
        part->clusters[i] = node_in(subtrees, i);
    return part->clusters;
}

static float mean_area(const bvh_input *input) {
    double sum = 0;
    for (uint32_t i = 0; i < AREA_SAMPLES; i++)
        sum += bounds_area(bvh_box_of(input, (uint32_t)(hash_mix(i) % input->count)));
    return (float)(sum / AREA_SAMPLES);
}

bool bundle_pieces(const bvh_input *input, bvh *tree, piece_list *pieces) {
    float largest_area = least_loose_area * mean_area(input);
    bool has_memory = true;
#pragma omp parallel num_threads(threads_for_brief_work(pieces->count > 4)) reduction(& : has_memory)
    {
        workbench *bench = memory_allocate(1, sizeof *bench);
#pragma omp for schedule(dynamic, 2)
        for (size_t i = 0; i < pieces->count; i++)
            has_memory &= bench && bundle(input, tree, largest_area, bench, &pieces->items[i]);
        free(bench);
    }
    return has_memory;
}
