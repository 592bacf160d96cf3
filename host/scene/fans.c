#include "scene/fans.h"

#include "base/threads.h"
#include "base/welder.h"

enum {
    CHUNKS = 64,
    PARALLEL_CORNERS = 1 << 15,
    /* The faces that are tried across one edge. It keeps a heap of them from quadratic time. */
    NEIGHBOURS = 12
};

typedef struct fan_finder {
    fan_rule rule;
    size_t corner_count, vertex_count;
    welder points;
    uint32_t *corner_points;
    uint32_t *starts, *corners; /* the corners at each point, in order */
} fan_finder;

/* A wedge among the others at its point. */
typedef struct member {
    uint32_t corner, next_point, previous_point;
    uint32_t parent; /* in a forest of the fans, whose roots have the first corners */
    wedge own;       /* a root's share and hand are its whole fan's */
} member;

static size_t point_width(const fan_finder *finder) {
    return finder->rule.uv_set < 0 ? 3 : 8;
}

static uint32_t point_of(fan_finder *finder, const shape *mesh, size_t vertex) {
    const double *p = mesh->positions + 3 * vertex;
    if (finder->rule.uv_set < 0)
        return welder_number(&finder->points, p, 3);
    const float *n = mesh->normals + 3 * vertex, *uv = mesh->uvs[finder->rule.uv_set] + 2 * vertex;
    const double row[] = {p[0], p[1], p[2], n[0], n[1], n[2], uv[0], uv[1]};
    return welder_number(&finder->points, row, COUNT_OF(row));
}

static bool weld(fan_finder *finder, const shape *const *meshes, size_t count) {
    uint32_t *vertex_points = memory_allocate(finder->vertex_count, sizeof *vertex_points);
    uint32_t *next = finder->corner_points = memory_allocate(finder->corner_count, sizeof *next);
    bool done = vertex_points && next &&
                welder_init(&finder->points, finder->vertex_count, point_width(finder));
    for (size_t i = 0; done && i < count; i++) {
        const shape *mesh = meshes[i];
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            vertex_points[vertex] = point_of(finder, mesh, vertex);
        for (size_t corner = 0; corner < 3 * (size_t)mesh->count; corner++)
            *next++ = vertex_points[mesh->indices[corner]];
    }
    free(vertex_points);
    return done;
}

static const double *point_at(const fan_finder *finder, size_t point) {
    return finder->points.rows + point_width(finder) * point;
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

static member member_at(const fan_finder *finder, uint32_t corner, size_t point) {
    const uint32_t *triangle = finder->corner_points + (corner - corner % 3);
    uint32_t next = triangle[(corner + 1) % 3], previous = triangle[(corner + 2) % 3];
    return (member){corner, next, previous,
                    .own = finder->rule.wedge_at(point_at(finder, point), point_at(finder, next),
                                                 point_at(finder, previous))};
}

static int compare_previous_points(const void *first, const void *second) {
    const member *a = first, *b = second;
    if (a->previous_point != b->previous_point)
        return a->previous_point < b->previous_point ? -1 : 1;
    return (a->corner > b->corner) - (a->corner < b->corner);
}

/* Where to start looking for those that come from `point`. Only long lists are sorted. */
static size_t first_candidate(const member *members, size_t count, uint32_t point) {
    size_t low = 0;
    for (size_t high = count > NEIGHBOURS ? count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (members[middle].previous_point < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static member *find_root(member *members, size_t at) {
    while (members[at].parent != at)
        at = members[at].parent = members[members[at].parent].parent;
    return &members[at];
}

static void join(member *members, size_t one, size_t other) {
    member *a = find_root(members, one), *b = find_root(members, other);
    member *root = a->corner < b->corner ? a : b, *rest = root == a ? b : a;
    if (root == rest || a->own.hand * b->own.hand < 0)
        return;
    root->own.share = vec3_add(root->own.share, rest->own.share);
    root->own.hand |= rest->own.hand;
    rest->parent = root->parent;
}

static bool are_flat_enough(const fan_finder *finder, vec3 a, vec3 b) {
    return vec3_dot(a, a) > 0 && vec3_dot(b, b) > 0 && vec3_dot(a, b) > finder->rule.least_cosine;
}

static size_t direction_width(const fan_finder *finder) {
    return finder->rule.uv_set < 0 ? 3 : 4;
}

static void find_fans_at(const fan_finder *finder, size_t point, member *members,
                         const fans *fans) {
    size_t count = finder->starts[point + 1] - finder->starts[point];
    for (size_t i = 0; i < count; i++)
        members[i] = member_at(finder, finder->corners[finder->starts[point] + i], point);
    if (count > NEIGHBOURS)
        qsort(members, count, sizeof *members, compare_previous_points);
    for (size_t i = 0; i < count; i++)
        members[i].parent = (uint32_t)i;
    for (size_t i = 0; i < count; i++) {
        size_t first = first_candidate(members, count, members[i].next_point);
        for (size_t k = first; k < MIN(first + NEIGHBOURS, count); k++)
            if (members[k].previous_point == members[i].next_point &&
                are_flat_enough(finder, members[i].own.normal, members[k].own.normal))
                join(members, i, k);
    }
    for (size_t i = 0; i < count; i++) {
        const member *root = find_root(members, i);
        fans->leaders[members[i].corner] = root->corner;
        if (root != &members[i])
            continue;
        float *direction = fans->directions + direction_width(finder) * root->corner;
        vec3_store_floats(vec3_normalize(root->own.share), direction);
        if (finder->rule.uv_set >= 0)
            direction[3] = root->own.hand < 0 ? -1 : 1;
    }
}

static bool find_all_fans(const fan_finder *finder, fans *fans) {
    fans->leaders = memory_allocate(finder->corner_count, sizeof *fans->leaders);
    fans->directions =
        memory_allocate(finder->corner_count, direction_width(finder) * sizeof *fans->directions);
    if (!fans->leaders || !fans->directions)
        return false;
    bool done = true;
    size_t count = finder->points.count;
#pragma omp parallel for schedule(dynamic) reduction(& : done) num_threads(threads_for_brief_work(finder->corner_count > PARALLEL_CORNERS))
    for (size_t chunk = 0; chunk < CHUNKS; chunk++) {
        ARRAY(member) members = {0};
        for (size_t point = count * chunk / CHUNKS; done && point < count * (chunk + 1) / CHUNKS;
             point++)
            if ((done = ARRAY_RESERVE(members, (size_t)finder->starts[point + 1] -
                                                   finder->starts[point] + 1)))
                find_fans_at(finder, point, members.items, fans);
        free(members.items);
    }
    return done;
}

bool fans_find(const shape *const *meshes, size_t count, const fan_rule *rule, fans *fans) {
    fan_finder finder = {.rule = *rule};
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
    free(fans->directions);
}
