/* A radius for the spheres of a point cloud, from the distance between neighbouring points.
 *
 * A few probes stand for the cloud. Their neighbours in a small sample bound how far to look, and
 * one pass over all points through a hashed grid of that size then finds the true ones. */
#include "base/hash.h"
#include "load/common/crowd.h"
#include "load/common/model.h"

enum {
    PROBES = 64, /* one bit each in a grid cell */
    NEIGHBOURS = 4,
    SAMPLE = 4096,
    GRID_CELLS = 4096,
    TYPICAL_PROBE = PROBES * 2 / 3 /* by rank of spacing */
};

/* Spheres on a square grid close its holes from 0.71 of the spacing. */
static const double radius_per_spacing = 0.75;
/* As shares of the cloud's size: a few points stay dots, and a sparse scan stays visible. */
static const double largest_share = 0.02, smallest_share = 1.0 / 4000;

typedef struct probe {
    vec3 position;
    double nearest[NEIGHBOURS]; /* squared distances, rising */
} probe;

static void probe_reset(probe *probe, double limit) {
    for (int i = 0; i < NEIGHBOURS; i++)
        probe->nearest[i] = limit * limit;
}

static void probe_visit(probe *probe, vec3 point) {
    vec3 offset = vec3_sub(point, probe->position);
    double squared = vec3_dot(offset, offset);
    int slot = NEIGHBOURS - 1;
    if (!(squared > 0 && squared < probe->nearest[slot]))
        return;
    for (; slot > 0 && probe->nearest[slot - 1] > squared; slot--)
        probe->nearest[slot] = probe->nearest[slot - 1];
    probe->nearest[slot] = squared;
}

static double typical_spacing(const probe probes[PROBES]) {
    double spacing = INFINITY;
    for (int i = 0; i < PROBES; i++) {
        double squared = probes[i].nearest[NEIGHBOURS - 1];
        int within = 0;
        for (int other = 0; other < PROBES; other++)
            within += probes[other].nearest[NEIGHBOURS - 1] <= squared;
        if (within >= TYPICAL_PROBE)
            spacing = fmin(spacing, sqrt(squared));
    }
    return spacing;
}

static size_t grid_cell(vec3 point, double cells_per_unit) {
    /* Adding this leaves the nearest whole number in the low bits, and cannot overflow. */
    const double rounder = 0x1.8p52;
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++) {
        double rounded = vec3_at(point, axis) * cells_per_unit + rounder;
        uint64_t bits;
        memcpy(&bits, &rounded, sizeof bits);
        key = key * 1000003 + bits;
    }
    return hash_mix(key) % GRID_CELLS;
}

static void visit_all_points(const shape *points, probe probes[PROBES], double reach) {
    uint64_t grid[GRID_CELLS] = {0};
    double cells_per_unit = 0.5 / reach;
    for (int i = 0; i < PROBES; i++) {
        vec3 half = {reach, reach, reach};
        box3 around = {vec3_sub(probes[i].position, half), vec3_add(probes[i].position, half)};
        for (int corner = 0; corner < 8; corner++)
            grid[grid_cell(box3_corner(around, corner), cells_per_unit)] |= UINT64_C(1) << i;
        probe_reset(&probes[i], reach);
    }
    for (size_t i = 0; i < points->count; i++) {
        vec3 point = shape_position(points, i);
        for (uint64_t near = grid[grid_cell(point, cells_per_unit)]; near; near &= near - 1)
            probe_visit(&probes[__builtin_ctzll(near)], point);
    }
}

static double suitable_radius(const shape *points) {
    probe probes[PROBES];
    box3 bounds = box3_empty();
    crowd crowd = crowd_find(points->positions, points->count);
    for (int i = 0; i < PROBES; i++) {
        probes[i].position = crowd_sample(points->positions, points->count, (uint64_t)i, PROBES);
        bounds = crowd_grow(&crowd, bounds, probes[i].position);
        probe_reset(&probes[i], INFINITY);
    }
    for (size_t i = 0; i < MIN(points->count, SAMPLE); i++) {
        vec3 point = points->count > SAMPLE
                         ? crowd_sample(points->positions, points->count, i, SAMPLE)
                         : shape_position(points, i);
        for (int p = 0; p < PROBES; p++)
            probe_visit(&probes[p], point);
    }
    double spacing = typical_spacing(probes);
    if (points->count > SAMPLE && isfinite(spacing)) {
        visit_all_points(points, probes, spacing);
        spacing = typical_spacing(probes);
    }
    double size = box3_diagonal(bounds);
    if (size == 0)
        size = isfinite(spacing) ? spacing : 1 / largest_share;
    return fmax(fmin(radius_per_spacing * spacing, largest_share * size), smallest_share * size);
}

photic_status points_set_radii(shape *points, double radius, photic_error *error) {
    free(points->radii);
    points->radii = memory_allocate(points->count, sizeof *points->radii);
    if (!points->radii)
        return FAIL_MEMORY(error);
    if (radius == 0 && points->count)
        radius = suitable_radius(points);
    for (size_t i = 0; i < points->count; i++)
        points->radii[i] = radius;
    return PHOTIC_OK;
}
