#include "scene/skin/weld.h"

#include "base/threads.h"

enum {
    FEW_USES = 24,
    PARALLEL_USES = 1 << 16
};

static void number_corners(const shape *const *meshes, size_t count, uint32_t *numbers,
                           welded_mesh *welded) {
    uint32_t *corner = *welded->corners;
    for (size_t i = 0; i < count; i++) {
        for (size_t vertex = 0; vertex < meshes[i]->vertex_count; vertex++)
            numbers[vertex] = welder_number(&welded->points, meshes[i]->positions + 3 * vertex, 3);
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

static void list_uses(welded_mesh *welded) {
    /* The welder has no more use for its table. */
    uint32_t point_count = welded->points.count;
    uint32_t *ends = memset(welded->points.slots, 0, point_count * sizeof *ends);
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
    size_t faces = 0, vertices = 0, most_vertices = 0;
    for (size_t i = 0; i < count; i++) {
        faces += meshes[i]->count, vertices += meshes[i]->vertex_count;
        most_vertices = MAX(most_vertices, meshes[i]->vertex_count);
    }
    *welded = (welded_mesh){.face_count = (uint32_t)faces};
    if (MAX(3 * faces, vertices) >= UINT32_MAX)
        return FAIL_INPUT(error, "an object has too many triangles to tell what is inside it");
    uint32_t *numbers = memory_allocate(most_vertices, sizeof *numbers);
    welded->corners = memory_allocate(faces, sizeof *welded->corners);
    welded->uses = memory_allocate(3 * faces, sizeof *welded->uses);
    bool has_room =
        welder_init(&welded->points, vertices, 3) && numbers && welded->corners && welded->uses;
    if (has_room) {
        number_corners(meshes, count, numbers, welded);
        list_uses(welded);
    }
    free(numbers);
    return has_room ? PHOTIC_OK : FAIL_MEMORY(error);
}

void welded_release(welded_mesh *welded) {
    welder_release(&welded->points);
    free(welded->corners);
    free(welded->uses);
}
