#include "load/common/fans.h"

#include "load/common/text.h"
#include "load/common/welder.h"

enum {
    CHUNKS = 64,
    /* The faces that are tried across one edge. It keeps a heap of them from quadratic time. */
    NEIGHBOURS = 12
};

typedef struct fan_finder {
    size_t corner_count, vertex_count;
    welder points;
    uint32_t *corner_points;
    uint32_t *starts, *corners; /* the corners at each point, in order */
    double least_cosine;
} fan_finder;

/* A corner of a triangle, among the others at its point. */
typedef struct wedge {
    uint32_t corner, next_point, previous_point;
    uint32_t parent; /* in a forest of the fans, whose roots have the first corners */
    vec3 normal, sum;
} wedge;

static bool weld(fan_finder *finder, shape *const *meshes, size_t count) {
    uint32_t *vertex_points = memory_allocate(finder->vertex_count, sizeof *vertex_points);
    uint32_t *next = finder->corner_points = memory_allocate(finder->corner_count, sizeof *next);
    bool done = vertex_points && next && welder_init(&finder->points, finder->vertex_count, 3);
    for (size_t i = 0; done && i < count; i++) {
        const shape *mesh = meshes[i];
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            vertex_points[vertex] = welder_number(&finder->points, mesh->positions + 3 * vertex, 3);
        for (size_t corner = 0; corner < 3 * (size_t)mesh->count; corner++)
            *next++ = vertex_points[mesh->indices[corner]];
    }
    free(vertex_points);
    return done;
}

static vec3 point_at(const fan_finder *finder, size_t point) {
    return vec3_from(finder->points.rows + 3 * point);
}

static bool sort_corners(fan_finder *finder) {
    finder->starts = memory_allocate_zeroed((size_t)finder->points.count + 1, sizeof(uint32_t));
    finder->corners = memory_allocate(finder->corner_count, sizeof(uint32_t));
    if (!finder->starts || !finder->corners)
        return false;
    for (size_t corner = 0; corner < finder->corner_count; corner++)
        finder->starts[finder->corner_points[corner]]++;
    for (size_t point = 0; point < finder->points.count; point++)
        finder->starts[point + 1] += finder->starts[point];
    for (size_t corner = finder->corner_count; corner--;)
        finder->corners[--finder->starts[finder->corner_points[corner]]] = (uint32_t)corner;
    return true;
}

static wedge wedge_at(const fan_finder *finder, uint32_t corner, vec3 point) {
    const uint32_t *triangle = finder->corner_points + (corner - corner % 3);
    wedge made = {corner, triangle[(corner + 1) % 3], .previous_point = triangle[(corner + 2) % 3]};
    vec3 ahead = vec3_sub(point_at(finder, made.next_point), point);
    vec3 back = vec3_sub(point_at(finder, made.previous_point), point);
    vec3 area = vec3_cross(ahead, back);
    double size = vec3_length(area);
    if (size > 0) {
        made.normal = vec3_scale(area, 1 / size);
        made.sum = vec3_scale(area, atan2f(1, (float)(vec3_dot(ahead, back) / size)));
    }
    return made;
}

static int compare_previous_points(const void *first, const void *second) {
    const wedge *a = first, *b = second;
    if (a->previous_point != b->previous_point)
        return a->previous_point < b->previous_point ? -1 : 1;
    return (a->corner > b->corner) - (a->corner < b->corner);
}

/* Where to start looking for those that come from `point`. Only long lists are sorted. */
static size_t first_candidate(const wedge *wedges, size_t count, uint32_t point) {
    size_t low = 0;
    for (size_t high = count > NEIGHBOURS ? count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (wedges[middle].previous_point < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static wedge *find_root(wedge *wedges, size_t at) {
    while (wedges[at].parent != at)
        at = wedges[at].parent = wedges[wedges[at].parent].parent;
    return &wedges[at];
}

static void join(wedge *wedges, size_t one, size_t other) {
    wedge *a = find_root(wedges, one), *b = find_root(wedges, other);
    wedge *root = a->corner < b->corner ? a : b, *rest = root == a ? b : a;
    if (root == rest)
        return;
    root->sum = vec3_add(root->sum, rest->sum);
    rest->parent = root->parent;
}

static bool has_area(const wedge *wedge) {
    return vec3_dot(wedge->normal, wedge->normal) > 0;
}

static void find_fans_at(const fan_finder *finder, size_t point, wedge *wedges, const fans *fans) {
    size_t count = finder->starts[point + 1] - finder->starts[point];
    for (size_t i = 0; i < count; i++)
        wedges[i] =
            wedge_at(finder, finder->corners[finder->starts[point] + i], point_at(finder, point));
    if (count > NEIGHBOURS)
        qsort(wedges, count, sizeof *wedges, compare_previous_points);
    for (size_t i = 0; i < count; i++)
        wedges[i].parent = (uint32_t)i;
    for (size_t i = 0; i < count; i++) {
        size_t first = first_candidate(wedges, count, wedges[i].next_point);
        for (size_t k = first; k < MIN(first + NEIGHBOURS, count); k++)
            if (wedges[k].previous_point == wedges[i].next_point && has_area(&wedges[i]) &&
                has_area(&wedges[k]) &&
                vec3_dot(wedges[i].normal, wedges[k].normal) > finder->least_cosine)
                join(wedges, i, k);
    }
    for (size_t i = 0; i < count; i++) {
        const wedge *root = find_root(wedges, i);
        fans->leaders[wedges[i].corner] = root->corner;
        if (root == &wedges[i])
            vec3_store_floats(vec3_normalize(root->sum), fans->normals + 3 * (size_t)root->corner);
    }
}

static bool find_all_fans(const fan_finder *finder, fans *fans) {
    fans->leaders = memory_allocate(finder->corner_count, sizeof *fans->leaders);
    fans->normals = memory_allocate(finder->corner_count, 3 * sizeof *fans->normals);
    if (!fans->leaders || !fans->normals)
        return false;
    bool done = true;
    size_t count = finder->points.count;
#pragma omp parallel for schedule(dynamic) reduction(& : done) num_threads(threads_for_bytes(finder->corner_count * sizeof(vec3)))
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        ARRAY(wedge) wedges = {0};
        for (size_t point = count * chunk / CHUNKS; done && point < count * (chunk + 1) / CHUNKS;
             point++)
            if ((done = ARRAY_RESERVE(wedges, (size_t)finder->starts[point + 1] -
                                                  finder->starts[point] + 1)))
                find_fans_at(finder, point, wedges.items, fans);
        free(wedges.items);
    }
    return done;
}

bool fans_find(shape *const *meshes, size_t count, double degrees, fans *fans) {
    /* An edge of just that angle stays sharp, however it was rounded. */
    fan_finder finder = {.least_cosine = cos(radians(degrees * (1 - 1e-4)))};
    for (size_t i = 0; i < count; i++) {
        finder.corner_count += 3 * (size_t)meshes[i]->count;
        finder.vertex_count += meshes[i]->vertex_count;
    }
    bool done =
        weld(&finder, meshes, count) && sort_corners(&finder) && find_all_fans(&finder, fans);
    welder_release(&finder.points);
    free(finder.corner_points);
    free(finder.starts);
    free(finder.corners);
    return done;
}

void fans_release(fans *fans) {
    free(fans->leaders);
    free(fans->normals);
}
