#include "load/common/lines.h"

#include "base/hash.h"

/* Of the model's diagonal: a line is then a pixel wide in a thumbnail of 256. */
#define RADIUS_SHARE 0.002
/* Of the diagonal's square. More would close the gaps of a dense wire frame. */
#define MOST_INK 0.2
/* Of the lines' whole length, so that a short one far from the model stays a speck. */
#define MOST_WIDTH 0.1

/* A line that lies on another adds no ink. Negative when memory runs out. */
static double distinct_length(const shape *lines) {
    size_t slots = 2 * (size_t)lines->count;
    uint64_t *seen = memory_allocate_zeroed(slots, sizeof *seen);
    double length = seen ? 0 : -1;
    for (size_t i = 0; seen && i < lines->count; i++) {
        vec3 start = shape_corner(lines, i, 0), end = shape_corner(lines, i, 1);
        uint64_t key =
            hash_mix(hash_bytes(0, &start, sizeof start) + hash_bytes(0, &end, sizeof end)) | 1;
        size_t slot = (key >> 1) % slots;
        while (seen[slot] && seen[slot] != key)
            slot = (slot + 1) % slots;
        length += seen[slot] ? 0 : vec3_length(vec3_sub(end, start));
        seen[slot] = key;
    }
    free(seen);
    return length;
}

/* Negative when memory runs out. */
static double choose_radius(const shape *lines, double size) {
    box3 bounds = box3_empty();
    double length = 0;
    for (size_t i = 0; i < lines->count; i++) {
        vec3 start = shape_corner(lines, i, 0), end = shape_corner(lines, i, 1);
        bounds = box3_grow(box3_grow(bounds, start), end);
        length += vec3_length(vec3_sub(end, start));
    }
    size = fmax(size, box3_diagonal(bounds));
    if (2 * RADIUS_SHARE * length > MOST_INK * size && (length = distinct_length(lines)) < 0)
        return -1;
    double radius = size > 0 ? size * fmin(RADIUS_SHARE, MOST_INK * size / (2 * length)) : 1;
    return length > 0 ? fmin(radius, MOST_WIDTH * length / 2) : radius;
}

photic_status lines_set_radii(shape *lines, double radius, double model_size, photic_error *error) {
    radius = radius > 0 ? radius : choose_radius(lines, model_size);
    lines->radii = radius < 0 ? NULL : memory_allocate(lines->count, sizeof *lines->radii);
    if (!lines->radii)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < lines->count; i++)
        lines->radii[i] = radius;
    return PHOTIC_OK;
}
