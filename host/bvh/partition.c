/* Measuring spans, and reordering them into a left and a right part. */
#include "bvh/builder.h"

static inline void measure_serially(span *part) {
    bounds box = bounds_empty();
    bounds centers = bounds_empty();
    for (const reference *item = part->items, *end = item + part->count; item < end; item++) {
        box = bounds_join(box, *item);
        centers = bounds_grow(centers, reference_center(item));
    }
    part->box = box;
    part->centers = centers;
}

static void measure_in_chunks(span *all, uint32_t chunks) {
    span parts[MAX_CHUNKS];
#pragma omp taskloop grainsize(1) shared(parts)
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        parts[chunk] = chunk_of(all, chunk, chunks);
        measure_serially(&parts[chunk]);
    }
    all->box = all->centers = bounds_empty();
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        all->box = bounds_join(all->box, parts[chunk].box);
        all->centers = bounds_join(all->centers, parts[chunk].centers);
    }
}

void span_measure(const builder *build, span *all) {
    uint32_t chunks = chunk_count(build, all);
    if (chunks > 1)
        measure_in_chunks(all, chunks);
    else
        measure_serially(all);
}

/* Lomuto's scheme, with a batch's comparisons made beforehand and kept as bits. */
static uint32_t partition_serially(const span *part, int axis, float threshold) {
    reference *boundary = part->items;
    for (uint32_t first = 0, total = part->count; first < total; first += BATCH_SIZE) {
        reference *items = part->items + first;
        uint32_t count = MIN(BATCH_SIZE, total - first);
        uint64_t lefts = 0;
        for (uint32_t i = count; i-- > 0;)
            lefts = 2 * lefts + (items[i].low[axis] + items[i].high[axis] < threshold);
        for (; lefts != 0; lefts &= lefts - 1) {
            reference *item = &items[__builtin_ctzll(lefts)];
            reference moved = *item;
            *item = *boundary;
            *boundary++ = moved;
        }
    }
    return (uint32_t)(boundary - part->items);
}

static void swap_runs(reference *a, reference *b, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        reference moved = a[i];
        a[i] = b[i];
        b[i] = moved;
    }
}

/* Each chunk is partitioned alone. Then the right parts of the first chunks change places with the
 * left parts of the last ones. */
static uint32_t partition_in_chunks(const span *all, uint32_t chunks, int axis, float threshold) {
    uint32_t middles[MAX_CHUNKS];
#pragma omp taskloop grainsize(1) shared(middles)
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        span part = chunk_of(all, chunk, chunks);
        middles[chunk] =
            chunk_start(all, chunk, chunks) + partition_serially(&part, axis, threshold);
    }
    uint32_t front = 0;
    uint32_t back = chunks - 1;
#pragma omp taskgroup
    while (front < back) {
        uint32_t rights = chunk_start(all, front + 1, chunks) - middles[front];
        uint32_t lefts = middles[back] - chunk_start(all, back, chunks);
        uint32_t count = MIN(rights, lefts);
        reference *a = all->items + middles[front];
        reference *b = all->items + middles[back] - count;
#pragma omp task if (count > 0)
        swap_runs(a, b, count);
        middles[front] += count;
        middles[back] -= count;
        if (count == rights)
            front++;
        else
            back--;
    }
    return middles[front];
}

uint32_t partition_by_center(const builder *build, const span *all, int axis, float threshold) {
    uint32_t chunks = chunk_count(build, all);
    return chunks > 1 ? partition_in_chunks(all, chunks, axis, threshold)
                      : partition_serially(all, axis, threshold);
}

/* Orders by centre, and references with one centre by size, so that nested ones nest. */
static int compare_references(const void *first, const void *second, void *axis) {
    const reference *a = first;
    const reference *b = second;
    float order = (reference_center(a) - reference_center(b))[*(const int *)axis];
    if (order == 0)
        order = bounds_area(*a) - bounds_area(*b);
    if (order == 0)
        return (int)reference_primitive(a) - (int)reference_primitive(b);
    return order < 0 ? -1 : 1;
}

uint32_t partition_in_half(const span *all) {
    int axis = bounds_longest_axis(all->centers);
    qsort_r(all->items, all->count, sizeof *all->items, compare_references, &axis);
    return all->count / 2;
}

uint32_t partition_by_group(const bvh_input *input, const span *all) {
    const bvh_group *group = reference_group(input, all->items);
    uint32_t left = 1;
    for (uint32_t i = 1; i < all->count; i++)
        if (reference_group(input, &all->items[i]) == group)
            swap_runs(&all->items[i], &all->items[left++], 1);
    return left;
}
