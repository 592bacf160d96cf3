/* Normals for smoothing groups: at each position, the mean of the normals of the group's faces,
 * weighted by their angles there (Thürmer and Wüthrich, 1998). */
#include "load/common/mesh.h"

typedef struct smooth_run {
    uint32_t group;
    uint32_t first, end;
} smooth_run;

typedef struct smoother {
    mesh *mesh;
    /* Sums are numbered from 1 through all groups, so `latest` never needs clearing. */
    uint32_t *latest; /* the last sum started at each position */
    size_t first_of_group;
    ARRAY(vec3) sums;
} smoother;

static int compare_runs(const void *first, const void *second) {
    const smooth_run *a = first, *b = second;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static vec3 corner_position(const mesh *mesh, size_t corner) {
    return vec3_from(mesh->positions + 3 * (size_t)mesh->corners[MESH_POSITION][corner]);
}

static vec3 face_normal(const mesh *mesh, size_t start, size_t end) {
    vec3 origin = corner_position(mesh, start), normal = {0};
    for (size_t corner = start + 2; corner < end; corner++)
        normal = vec3_add(normal, vec3_cross(vec3_sub(corner_position(mesh, corner - 1), origin),
                                             vec3_sub(corner_position(mesh, corner), origin)));
    return vec3_normalize(normal);
}

static bool lacks_normal(const mesh *mesh, size_t corner) {
    uint32_t index = mesh->corners[MESH_NORMAL][corner];
    if (index == MESH_NO_VALUE)
        return true;
    const float *normal = mesh->normals + 3 * (size_t)index;
    return normal[0] == 0 && normal[1] == 0 && normal[2] == 0;
}

static double corner_angle(const mesh *mesh, size_t corner, size_t start, size_t end) {
    vec3 here = corner_position(mesh, corner);
    vec3 back = vec3_sub(corner_position(mesh, corner > start ? corner - 1 : end - 1), here);
    vec3 ahead = vec3_sub(corner_position(mesh, corner + 1 < end ? corner + 1 : start), here);
    double cosine = vec3_dot(back, ahead) / sqrt(vec3_dot(back, back) * vec3_dot(ahead, ahead));
    return fabs(cosine) <= 1 ? acosf((float)cosine) : 0;
}

static bool smooth_face(smoother *smoother, size_t face) {
    mesh *mesh = smoother->mesh;
    size_t start = mesh_face_start(mesh, face), end = mesh_face_start(mesh, face + 1);
    size_t corner = start;
    while (corner < end && !lacks_normal(mesh, corner))
        corner++;
    vec3 normal = corner < end ? face_normal(mesh, start, end) : (vec3){0};
    for (; corner < end; corner++) {
        if (!lacks_normal(mesh, corner))
            continue;
        uint32_t *latest = &smoother->latest[mesh->corners[MESH_POSITION][corner]];
        if (!smoother->sums.count || *latest <= smoother->first_of_group) {
            if (!ARRAY_PUSH(smoother->sums, (vec3){0}))
                return false;
            *latest = (uint32_t)smoother->sums.count;
        }
        vec3 *sum = &smoother->sums.items[*latest - 1];
        *sum = vec3_add_scaled(*sum, normal, corner_angle(mesh, corner, start, end));
        mesh->corners[MESH_NORMAL][corner] = (uint32_t)mesh->normal_count + *latest - 1;
    }
    return true;
}

static bool append_normals(const smoother *smoother) {
    mesh *mesh = smoother->mesh;
    size_t capacity = 0;
    if (!smoother->sums.count)
        return true;
    if (!memory_reserve(&mesh->normals, &capacity, mesh->normal_count + smoother->sums.count,
                        3 * sizeof *mesh->normals))
        return false;
    for (size_t i = 0; i < smoother->sums.count; i++)
        vec3_store_floats(smoother->sums.items[i], mesh->normals + 3 * mesh->normal_count++);
    return true;
}

static bool smooth_runs(smoother *smoother, smooth_run *runs, size_t count) {
    mesh *mesh = smoother->mesh;
    if (!mesh->corners[MESH_NORMAL]) {
        size_t corner_count = mesh_face_start(mesh, mesh->face_count);
        if (!(mesh->corners[MESH_NORMAL] = memory_allocate(corner_count, sizeof(uint32_t))))
            return false;
        for (size_t corner = 0; corner < corner_count; corner++)
            mesh->corners[MESH_NORMAL][corner] = MESH_NO_VALUE;
    }
    if (!(smoother->latest = memory_allocate_zeroed(mesh->position_count, sizeof(uint32_t))))
        return false;
    qsort(runs, count, sizeof *runs, compare_runs);
    for (size_t i = 0; i < count; i++) {
        if (i && runs[i].group != runs[i - 1].group)
            smoother->first_of_group = smoother->sums.count;
        for (size_t face = runs[i].first; face < runs[i].end; face++)
            if (!smooth_face(smoother, face))
                return false;
    }
    return append_normals(smoother);
}

photic_status mesh_smooth(mesh *mesh, photic_error *error) {
    smooth_run *runs = memory_allocate(mesh->runs.count, sizeof *runs);
    if (!runs)
        return FAIL_MEMORY(error);
    size_t count = 0;
    for (size_t i = 0; i < mesh->runs.count; i++) {
        mesh_run run = mesh->runs.items[i];
        if (run.smoothing_group)
            runs[count++] =
                (smooth_run){run.smoothing_group, run.first_face, (uint32_t)mesh_run_end(mesh, i)};
    }
    smoother smoother = {.mesh = mesh};
    bool done = count == 0 || smooth_runs(&smoother, runs, count);
    free(smoother.latest);
    free(smoother.sums.items);
    free(runs);
    return done ? PHOTIC_OK : FAIL_MEMORY(error);
}
