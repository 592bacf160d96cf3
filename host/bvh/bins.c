#include "bvh/bins.h"

#include <pthread.h>

static void clear_bins(bins *filled, int count) {
    for (int bin = 0; bin < count; bin++) {
        filled->boxes[bin][0] = filled->boxes[bin][1] = filled->boxes[bin][2] = bounds_empty();
        filled->entries[bin].all = filled->exits[bin].all = (int4){0};
    }
}

static inline void join_each_axis(bounds sum[3], const bounds more[3]) {
    sum[0] = bounds_join(sum[0], more[0]);
    sum[1] = bounds_join(sum[1], more[1]);
    sum[2] = bounds_join(sum[2], more[2]);
}

static void add_chunk(const builder *build, const span *part, const grid *slices, bin_filler *fill,
                      bins *filled, pthread_mutex_t *lock) {
    bins own;
    clear_bins(&own, slices->count);
    fill(build, part, slices, &own);
    pthread_mutex_lock(lock);
    for (int bin = 0; bin < slices->count; bin++) {
        join_each_axis(filled->boxes[bin], own.boxes[bin]);
        filled->entries[bin].all += own.entries[bin].all;
        filled->exits[bin].all += own.exits[bin].all;
    }
    pthread_mutex_unlock(lock);
}

static void fill_in_chunks(const builder *build, const span *all, const grid *slices,
                           bin_filler *fill, bins *filled) {
    uint32_t chunks = chunk_count(build, all);
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
#pragma omp taskloop grainsize(1) shared(lock)
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        span part = chunk_of(all, chunk, chunks);
        add_chunk(build, &part, slices, fill, filled, &lock);
    }
}

void bins_fill(const builder *build, const span *all, const grid *slices, bin_filler *fill,
               bins *filled) {
    clear_bins(filled, slices->count);
    if (chunk_count(build, all) > 1)
        fill_in_chunks(build, all, slices, fill, filled);
    else
        fill(build, all, slices, filled);
}

/* An empty side's cost is infinity times zero, which is never less than another cost. */
static inline float4 side_costs(const bounds boxes[3], int4 counts, int leaf_shift) {
    int4 tests = (counts + ((1 << leaf_shift) - 1)) >> leaf_shift;
    return bounds_areas(boxes) * __builtin_convertvector(tests, float4);
}

split bins_best_split(const builder *build, const span *all, const grid *slices, const bins *filled,
                      bool spatial) {
    float4 right_costs[MAX_BINS];
    int4 right_counts[MAX_BINS];
    bounds boxes[3] = {bounds_empty(), bounds_empty(), bounds_empty()};
    int4 counts = {0};
    for (int bin = slices->count - 1; bin > 0; bin--) {
        join_each_axis(boxes, filled->boxes[bin]);
        counts += spatial ? filled->exits[bin].all : filled->entries[bin].all;
        right_counts[bin] = counts;
        right_costs[bin] = side_costs(boxes, counts, build->leaf_shift);
    }

    boxes[0] = boxes[1] = boxes[2] = bounds_empty();
    counts = (int4){0};
    int32_t room = (int32_t)(all->count + all->spare);
    float4 best_costs = float4_all(INFINITY);
    int4 best_bins = {0};
    for (int bin = 1; bin < slices->count; bin++) {
        join_each_axis(boxes, filled->boxes[bin - 1]);
        counts += filled->entries[bin - 1].all;
        float4 costs = side_costs(boxes, counts, build->leaf_shift) + right_costs[bin];
        int4 better = (costs < best_costs) & (counts + right_counts[bin] <= room);
        best_costs = float4_select(better, costs, best_costs);
        best_bins = (better & bin) | (~better & best_bins);
    }
    int axis = best_costs[1] < best_costs[0];
    axis = best_costs[2] < best_costs[axis] ? 2 : axis;
    return (split){best_costs[axis], axis, best_bins[axis], *slices};
}

split_sides bins_sides(const bins *filled, const split *chosen, bool spatial) {
    split_sides sides = {{bounds_empty(), bounds_empty()}, {0, 0}};
    for (int bin = 0; bin < chosen->slices.count; bin++) {
        int side = bin >= chosen->bin;
        int4 counts = side && spatial ? filled->exits[bin].all : filled->entries[bin].all;
        sides.boxes[side] = bounds_join(sides.boxes[side], filled->boxes[bin][chosen->axis]);
        sides.counts[side] += (uint32_t)counts[chosen->axis];
    }
    return sides;
}

/* Finding a batch's bins before touching any keeps loads from waiting for the addresses of earlier
 * stores, on processors that do not guess them. */
static void fill_by_center(const builder *build, const span *part, const grid *slices,
                           bins *filled) {
    (void)build;
    const grid own = *slices;
    for (uint32_t first = 0, total = part->count; first < total; first += BATCH_SIZE) {
        const reference *items = part->items + first;
        uint32_t count = MIN(BATCH_SIZE, total - first);
        lanes places[BATCH_SIZE];
        for (uint32_t i = 0; i < count; i++)
            places[i].all = grid_bins(&own, reference_center(&items[i]));
        for (uint32_t i = 0; i < count; i++) {
            const reference box = items[i];
            size_t x = (uint32_t)places[i].axis[0];
            size_t y = (uint32_t)places[i].axis[1];
            size_t z = (uint32_t)places[i].axis[2];
            filled->boxes[x][0] = bounds_join(filled->boxes[x][0], box);
            filled->boxes[y][1] = bounds_join(filled->boxes[y][1], box);
            filled->boxes[z][2] = bounds_join(filled->boxes[z][2], box);
            filled->entries[x].axis[0]++;
            filled->entries[y].axis[1]++;
            filled->entries[z].axis[2]++;
        }
    }
}

split find_object_split(const builder *build, const span *all, int bin_count, bins *filled) {
    grid slices = grid_over(all->centers, bin_count);
    bins_fill(build, all, &slices, fill_by_center, filled);
    return bins_best_split(build, all, &slices, filled, false);
}
