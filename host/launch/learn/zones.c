#include "launch/learn/zones.h"

#include <math.h>

enum {
    PROBES = 1024,
    STRAYS = PROBES / 128, /* on each side: a vast ground must not coarsen the grid */
    MOST_SIDE = 256,
    VOXELS_A_ZONE = 128,
    MOST_ZONES = 0xFFFF
};

typedef struct voxel_box {
    uint32_t low[4], end[4]; /* the last axis is the facing */
} voxel_box;

typedef struct cutter {
    zoning *zones;
    const uint32_t *sums; /* the lessons below each corner of the grid */
    uint32_t most;        /* in a zone */
} cutter;

static int compare_floats(const void *a, const void *b) {
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

/* Voxels are cubes, as nearly as the sides allow. */
static void lay_grid(const lesson_list *lessons, double voxels, learned_record *head) {
    double sides[3], longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        float probes[PROBES] = {0};
        for (size_t i = 0; lessons->all.count && i < PROBES; i++)
            probes[i] = lessons->all.items[i * lessons->all.count / PROBES].position[axis];
        qsort(probes, PROBES, sizeof *probes, compare_floats);
        head->low[axis] = probes[STRAYS];
        sides[axis] = (double)probes[PROBES - 1 - STRAYS] - probes[STRAYS];
        longest = fmax(longest, sides[axis]);
    }
    for (uint32_t along = MOST_SIDE;; along -= 1 + along / 16) {
        double count = 1;
        for (int axis = 0; axis < 3; axis++) {
            bool is_flat = !(sides[axis] > 1e-20 && isfinite(longest));
            head->size[axis] = is_flat ? 1 : (uint32_t)ceil(along * (sides[axis] / longest));
            head->scale[axis] = is_flat ? 0 : (float)(head->size[axis] / sides[axis]);
            count *= head->size[axis];
        }
        if (count <= voxels || along == 1)
            return;
    }
}

static size_t voxel_index(const learned_record *head, const uint32_t at[4]) {
    return (((size_t)at[3] * head->size[2] + at[2]) * head->size[1] + at[1]) * head->size[0] +
           at[0];
}

static uint32_t voxel_of(const learned_record *head, const lesson *lesson) {
    uint32_t at[4] = {[3] = lesson->facing};
    for (int axis = 0; axis < 3; axis++) {
        float place = (lesson->position[axis] - head->low[axis]) * head->scale[axis];
        at[axis] = place > 0 ? (uint32_t)MIN(place, (float)(head->size[axis] - 1)) : 0;
    }
    return (uint32_t)voxel_index(head, at);
}

/* Turns each voxel's count into that of the box from its facing's first voxel to it. */
static void accumulate(const zoning *zones, uint32_t *counts) {
    size_t stride = 1;
    for (int axis = 0; axis < 3; stride *= zones->head.size[axis++]) {
        size_t run = stride * zones->head.size[axis];
        for (size_t first = 0; first < zones->voxels; first += run)
            for (size_t i = first + stride; i < first + run; i++)
                counts[i] += counts[i - stride];
    }
}

static uint32_t count_in(const cutter *cutter, const voxel_box *box) {
    uint32_t count = 0;
    for (int corner = 0; corner < 8; corner++) {
        uint32_t at[4] = {[3] = box->low[3]}, sign = 1;
        for (int axis = 0; axis < 3; axis++) {
            bool is_low = corner >> axis & 1;
            at[axis] = (is_low ? box->low[axis] : box->end[axis]) - 1;
            sign = at[axis] == NONE ? 0 : is_low ? 0 - sign : sign;
        }
        count += sign ? sign * cutter->sums[voxel_index(&cutter->zones->head, at)] : 0;
    }
    return count;
}

/* The least box with the same lessons. */
static voxel_box tighten(const cutter *cutter, voxel_box box, uint32_t count) {
    for (int side = 0; side < 6; side++)
        for (voxel_box less = box; box.end[side / 2] - box.low[side / 2] > 1; box = less) {
            less.low[side / 2] += side % 2, less.end[side / 2] -= 1 - side % 2;
            if (count_in(cutter, &less) < count)
                break;
        }
    return box;
}

static void paint(zoning *zones, const voxel_box *box, uint32_t zone) {
    uint32_t at[4] = {box->low[0], [3] = box->low[3]};
    for (at[2] = box->low[2]; at[2] < box->end[2]; at[2]++)
        for (at[1] = box->low[1]; at[1] < box->end[1]; at[1]++) {
            uint16_t *row = zones->grid + voxel_index(&zones->head, at);
            for (uint32_t i = 0; i < box->end[0] - box->low[0]; i++)
                row[i] = (uint16_t)zone;
        }
}

/* Halves the longest side of what the lessons take up. False when memory runs out. */
static bool cut(const cutter *cutter, voxel_box box, uint32_t parent) {
    zoning *zones = cutter->zones;
    uint32_t count = count_in(cutter, &box), own = (uint32_t)zones->regions.count;
    voxel_box tight = count > cutter->most ? tighten(cutter, box, count) : box;
    int axis = 0;
    for (int k = 1; k < 3; k++)
        axis = tight.end[k] - tight.low[k] > tight.end[axis] - tight.low[axis] ? k : axis;
    /* The boxes that wait on the stack each need a zone too. */
    bool is_zone = count <= cutter->most || tight.end[axis] - tight.low[axis] == 1 ||
                   zones->zone_count + 64 > MOST_ZONES;
    if (!ARRAY_PUSH(zones->regions, (region){parent, is_zone ? zones->zone_count : NONE}))
        return false;
    if (is_zone) {
        paint(zones, &box, zones->zone_count++);
        return true;
    }
    voxel_box upper = box;
    box.end[axis] = upper.low[axis] = (tight.low[axis] + tight.end[axis]) / 2;
    return cut(cutter, box, own) && cut(cutter, upper, own);
}

static bool cut_facings(const lesson_list *lessons, uint32_t most, uint32_t *counts,
                        zoning *zones) {
    const uint32_t *size = zones->head.size;
    for (size_t i = 0; i < lessons->all.count; i++)
        counts[zones->homes[i] = voxel_of(&zones->head, &lessons->all.items[i])]++;
    accumulate(zones, counts);
    for (uint32_t facing = 0; facing < FACINGS; facing++)
        if (!cut(&(cutter){zones, counts, most},
                 (voxel_box){{0, 0, 0, facing}, {size[0], size[1], size[2], facing + 1}}, NONE))
            return false;
    for (size_t i = 0; i < lessons->all.count; i++)
        zones->homes[i] = zones->grid[zones->homes[i]];
    return true;
}

photic_status zoning_create(const lesson_list *lessons, zoning *zones, photic_error *error) {
    *zones = (zoning){0};
    /* More lessons go half to smaller zones, and half to knowing each better. */
    double most = fmax(sqrt(2 * (double)lessons->all.count), 1);
    lay_grid(lessons, VOXELS_A_ZONE * (double)lessons->all.count / most, &zones->head);
    const uint32_t *size = zones->head.size;
    zones->voxels = (size_t)FACINGS * size[0] * size[1] * size[2];
    zones->grid = memory_allocate(zones->voxels, sizeof *zones->grid);
    zones->homes = memory_allocate(lessons->all.count + 1, sizeof *zones->homes);
    uint32_t *counts = memory_allocate_zeroed(zones->voxels, sizeof *counts);
    bool is_done = zones->grid && zones->homes && counts &&
                   cut_facings(lessons, (uint32_t)most, counts, zones);
    free(counts);
    return is_done ? PHOTIC_OK : FAIL_MEMORY(error);
}

void zoning_release(zoning *zones) {
    free(zones->grid);
    free(zones->homes);
    free(zones->regions.items);
}
