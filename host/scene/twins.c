#include "scene/twins.h"

#include "base/hash.h"
#include "base/threads.h"
#include "scene/object.h"

#include <string.h>

enum {
    PARALLEL_TRIANGLES = 1 << 14
};

static uint64_t hash_point(vec3 point) {
    double numbers[3] = {point.x + 0.0, point.y + 0.0, point.z + 0.0}; /* without negative zeros */
    uint64_t words[3];
    memcpy(words, numbers, sizeof words);
    return hash_mix(hash_mix(hash_mix(words[0]) + words[1]) + words[2]);
}

/* Changes sign with its direction. */
static uint64_t hash_edge(uint64_t from, uint64_t to) {
    return (to - from) * (hash_mix(from + to) | 1);
}

/* Of the face whose triangles begin at `first`. Its diagonals cancel, since a polygon and its
 * reverse are seldom cut alike. */
static uint64_t hash_outline(const shape *mesh, uint32_t first) {
    uint64_t sum = 0;
    for (uint32_t i = first; i < mesh->count && shape_face(mesh, i) == shape_face(mesh, first);
         i++) {
        uint64_t a = hash_point(shape_corner(mesh, i, 0)), b = hash_point(shape_corner(mesh, i, 1)),
                 c = hash_point(shape_corner(mesh, i, 2));
        sum += hash_edge(a, b) + hash_edge(b, c) + hash_edge(c, a);
    }
    return sum;
}

/* Each face adds a hash that changes sign when it is reversed. It is mixed once more, or the edges
 * of any closed mesh would cancel. */
static uint64_t sum_windings(const shape *mesh) {
    uint64_t sum = 0;
#pragma omp parallel for schedule(guided) reduction(+ : sum) num_threads(threads_for_brief_work(mesh->count >= PARALLEL_TRIANGLES))
    for (uint32_t i = 0; i < mesh->count; i++) {
        if (i > 0 && shape_face(mesh, i) == shape_face(mesh, i - 1))
            continue;
        uint64_t outline = hash_outline(mesh, i);
        sum += outline * (hash_mix(outline * outline) | 1);
    }
    return sum;
}

static bool is_twinned(const photic_scene *scene, uint32_t object) {
    uint64_t sum = 0;
    bool has_unequal = false;
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m)) {
        uint64_t own = 0;
        for (uint32_t k = 0; k < m.instance->run_length; k++) {
            own += scene->shapes.items[m.instance->first_shape + k].winding_sum;
            has_unequal |= own != 0;
        }
        sum += own * (hash_bytes(0, &m.instance->to_world, sizeof(transform)) | 1);
    }
    return has_unequal && sum == 0;
}

static void find_anew(photic_scene *scene) {
    scene->has_twins = false;
    for (size_t i = 0; i < scene->shapes.count; i++) {
        shape *mesh = &scene->shapes.items[i];
        if (mesh->indices && MAX(mesh->added, mesh->edited) > scene->twins_found)
            mesh->winding_sum = sum_windings(mesh);
        scene->has_twins |= shape_is_twinned(mesh);
    }
    for (uint32_t i = 0; i < scene->objects.count; i++)
        scene->has_twins |= scene->objects.items[i].is_twinned = is_twinned(scene, i);
    scene->twins_found = scene->revision;
}

/* Readers may come together, and the first does the work. */
void scene_find_twins(const photic_scene *scene) {
    threads_lock(&scene->memo->lock);
    if (MAX(scene->revisions[ASPECT_INSTANCES], scene->revisions[ASPECT_VERTICES]) >
        scene->twins_found)
        find_anew((photic_scene *)scene);
    threads_unlock(&scene->memo->lock);
}
