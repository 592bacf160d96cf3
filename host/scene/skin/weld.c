#include "scene/skin/weld.h"

#include "base/hash.h"
#include "base/threads.h"

enum {
    FEW_USES = 24,
    PARALLEL_USES = 1 << 16
};

static uint64_t hash_point(vec3 point) {
    double numbers[3] = {point.x + 0.0, point.y + 0.0, point.z + 0.0}; /* without negative zeros */
    uint64_t words[3];
    memcpy(words, numbers, sizeof words);
    return hash_mix(hash_mix(hash_mix(words[0]) + words[1]) + words[2]);
}

/* An open table of the points' numbers plus 1. */
typedef struct point_table {
    uint32_t *slots;
    size_t mask;
    uint32_t count;
} point_table;

static uint32_t number_point(point_table *table, vec3 *points, vec3 point) {
    size_t slot = hash_point(point) & table->mask;
    for (; table->slots[slot]; slot = (slot + 1) & table->mask) {
        vec3 other = points[table->slots[slot] - 1];
        if (other.x == point.x && other.y == point.y && other.z == point.z)
            return table->slots[slot] - 1;
    }
    points[table->count] = point;
    table->slots[slot] = ++table->count;
    return table->count - 1;
}

static void number_corners(const shape *const *meshes, size_t count, point_table *table,
                           uint32_t *numbers, welded_mesh *welded) {
    uint32_t *corner = *welded->corners;
    for (size_t i = 0; i < count; i++) {
        for (size_t vertex = 0; vertex < meshes[i]->vertex_count; vertex++)
            numbers[vertex] =
                number_point(table, welded->points, shape_position(meshes[i], vertex));
        for (size_t k = 0; k < 3 * (size_t)meshes[i]->count; k++)
            *corner++ = numbers[meshes[i]->indices[k]];
    }
}

static inline int compare_uses(const void *a, const void *b) {
    const edge_use *x = a, *y = b;
    uint64_t first = (uint64_t)x->near << 32 | x->far, second = (uint64_t)y->near << 32 | y->far;
    if (first == second)
        first = (uint64_t)x->third << 32 | x->side, second = (uint64_t)y->third << 32 | y->side;
    return (first > second) - (first < second);
}

void edge_uses_sort(edge_use *uses, size_t count) {
    if (count > FEW_USES) {
        qsort(uses, count, sizeof *uses, compare_uses);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        edge_use own = uses[i];
        size_t place = i;
        for (; place > 0 && compare_uses(&own, &uses[place - 1]) < 0; place--)
            uses[place] = uses[place - 1];
        uses[place] = own;
    }
}

/* With `uses` NULL it only counts, in `ends`, the uses of each vertex. */
static inline void deal_uses(const welded_mesh *welded, uint32_t *ends, edge_use *uses) {
    for (uint32_t face = 0; face < welded->face_count; face++) {
        const uint32_t *own = welded->corners[face];
        if (own[0] == own[1] || own[1] == own[2] || own[2] == own[0])
            continue;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            uint32_t from = own[k], to = own[(k + 1) % 3], place = ends[MIN(from, to)]++;
            if (uses)
                uses[place] = (edge_use){MIN(from, to), MAX(from, to), own[(k + 2) % 3],
                                         2 * face + (from > to)};
        }
    }
}

/* `ends` has a zero for each point. */
static void list_uses(welded_mesh *welded, uint32_t *ends, uint32_t point_count) {
    deal_uses(welded, ends, NULL);
    for (uint32_t i = 0; i < point_count; i++) {
        uint32_t own = ends[i];
        ends[i] = (uint32_t)welded->use_count;
        welded->use_count += own;
    }
    deal_uses(welded, ends, welded->uses);
#pragma omp parallel for schedule(dynamic, 4096)                                                   \
    num_threads(threads_for_brief_work(welded->use_count >= PARALLEL_USES))
    for (uint32_t i = 0; i < point_count; i++) {
        uint32_t start = i ? ends[i - 1] : 0;
        edge_uses_sort(welded->uses + start, ends[i] - start);
    }
}

photic_status weld_meshes(const shape *const *meshes, size_t count, welded_mesh *welded,
                          photic_error *error) {
    size_t faces = 0, vertices = 0, most_vertices = 0, slots = 1;
    for (size_t i = 0; i < count; i++) {
        faces += meshes[i]->count, vertices += meshes[i]->vertex_count;
        most_vertices = MAX(most_vertices, meshes[i]->vertex_count);
    }
    *welded = (welded_mesh){.face_count = (uint32_t)faces};
    if (MAX(3 * faces, vertices) >= UINT32_MAX)
        return FAIL_INPUT(error, "an object has too many triangles to tell what is inside it");
    while (slots < 2 * vertices)
        slots *= 2;
    point_table table = {memory_allocate_zeroed(slots, sizeof(uint32_t)), .mask = slots - 1};
    uint32_t *numbers = memory_allocate(most_vertices, sizeof *numbers);
    welded->points = memory_allocate(vertices, sizeof *welded->points);
    welded->corners = memory_allocate(faces, sizeof *welded->corners);
    welded->uses = memory_allocate(3 * faces, sizeof *welded->uses);
    bool has_room = table.slots && numbers && welded->points && welded->corners && welded->uses;
    if (has_room) {
        number_corners(meshes, count, &table, numbers, welded);
        list_uses(welded, memset(table.slots, 0, table.count * sizeof(uint32_t)), table.count);
    }
    free(table.slots);
    free(numbers);
    return has_room ? PHOTIC_OK : FAIL_MEMORY(error);
}

void welded_release(welded_mesh *welded) {
    free(welded->points);
    free(welded->corners);
    free(welded->uses);
}
