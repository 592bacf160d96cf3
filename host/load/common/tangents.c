/* Tangents as normal maps are baked with: Mikkelsen, "Simulation of Wrinkled Surfaces Revisited",
 * 2008. The corners with one position, normal, texture coordinate and handedness share the mean of
 * their triangles' directions of u, weighted by angle, all in the plane of that normal. */
#include "base/hash.h"
#include "load/common/model.h"
#include "load/common/vertices.h"
#include "scene/material.h"

typedef struct tangent_maker {
    shape *shape;
    const float *uvs;
    uint32_t *welded;  /* for each vertex, the first that is the same */
    vec3 *sums;        /* two for each of those: right-handed, then left-handed */
    uint32_t *numbers; /* likewise: its new number plus 1 */
    uint32_t *sources; /* of the new vertices */
    uint8_t *hands;    /* of each triangle: 1 for left */
} tangent_maker;

typedef struct vertex_key {
    uint64_t bits[8];
} vertex_key;

static vertex_key key_of(const tangent_maker *maker, size_t vertex) {
    const double *p = maker->shape->positions + 3 * vertex;
    const float *n = maker->shape->normals + 3 * vertex, *uv = maker->uvs + 2 * vertex;
    double numbers[8] = {p[0], p[1], p[2], n[0], n[1], n[2], uv[0], uv[1]};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] += 0; /* which makes the two zeros one */
    vertex_key key;
    memcpy(&key, numbers, sizeof key);
    return key;
}

/* `numbers` serves as the hash table, and is left zeroed. */
static void weld(const tangent_maker *maker) {
    size_t size = 2 * (size_t)maker->shape->vertex_count;
    uint32_t *slots = maker->numbers;
    for (uint32_t vertex = 0; vertex < maker->shape->vertex_count; vertex++) {
        vertex_key key = key_of(maker, vertex);
        size_t slot = hash_bytes(0, &key, sizeof key) % size;
        while (slots[slot] &&
               memcmp(key_of(maker, slots[slot] - 1).bits, key.bits, sizeof key) != 0)
            slot = (slot + 1) % size;
        if (!slots[slot])
            slots[slot] = vertex + 1;
        maker->welded[vertex] = slots[slot] - 1;
    }
    memset(slots, 0, size * sizeof *slots);
}

static vec3 flattened(vec3 vector, vec3 normal) {
    return vec3_normalize(vec3_add_scaled(vector, normal, -vec3_dot(vector, normal)));
}

static void add_triangle(const tangent_maker *maker, size_t triangle) {
    const shape *shape = maker->shape;
    const uint32_t *vertices = shape->indices + 3 * triangle;
    vec3 corners[3], steps[3];
    for (int i = 0; i < 3; i++) {
        const float *uv = maker->uvs + 2 * (size_t)vertices[i],
                    *first = maker->uvs + 2 * (size_t)vertices[0];
        corners[i] = shape_position(shape, vertices[i]);
        steps[i] = (vec3){(double)uv[0] - first[0], (double)uv[1] - first[1], 0};
    }
    double area = vec3_cross(steps[1], steps[2]).z;
    vec3 along = vec3_add_scaled(vec3_scale(vec3_sub(corners[1], corners[0]), steps[2].y * area),
                                 vec3_sub(corners[2], corners[0]), -steps[1].y * area);
    maker->hands[triangle] = area < 0;
    for (int i = 0; i < 3; i++) {
        vec3 normal = vec3_from_floats(shape->normals + 3 * (size_t)vertices[i]);
        vec3 next = flattened(vec3_sub(corners[(i + 1) % 3], corners[i]), normal);
        vec3 last = flattened(vec3_sub(corners[(i + 2) % 3], corners[i]), normal);
        vec3 *sum = &maker->sums[2 * (size_t)maker->welded[vertices[i]] + (area < 0)];
        *sum = vec3_add_scaled(*sum, flattened(along, normal),
                               acos(fmin(fmax(vec3_dot(next, last), -1), 1)));
    }
}

/* A vertex on the seam of a mirrored map becomes two. */
static bool remake_vertices(const tangent_maker *maker) {
    shape *shape = maker->shape;
    float *tangents = memory_allocate(shape->vertex_count, 2 * sizeof(float[4]));
    if (!tangents)
        return false;
    uint32_t count = 0;
    for (size_t corner = 0; corner < 3 * (size_t)shape->count; corner++) {
        size_t vertex = shape->indices[corner], hand = maker->hands[corner / 3];
        uint32_t *number = &maker->numbers[2 * vertex + hand];
        if (!*number) {
            vec3_store_floats(vec3_normalize(maker->sums[2 * (size_t)maker->welded[vertex] + hand]),
                              tangents + 4 * (size_t)count);
            tangents[4 * (size_t)count + 3] = hand ? -1 : 1;
            maker->sources[count] = (uint32_t)vertex;
            *number = ++count;
        }
        shape->indices[corner] = *number - 1;
    }
    bool done = vertices_gather(shape, maker->sources, count);
    shape->tangents = memory_duplicate(tangents, count, sizeof(float[4]));
    free(tangents);
    return done && shape->tangents;
}

static photic_status make_tangents(shape *shape, const float *uvs, photic_error *error) {
    size_t count = shape->vertex_count;
    tangent_maker maker = {shape,
                           uvs,
                           memory_allocate(count, sizeof *maker.welded),
                           memory_allocate_zeroed(2 * count, sizeof *maker.sums),
                           memory_allocate_zeroed(2 * count, sizeof *maker.numbers),
                           memory_allocate(2 * count, sizeof *maker.sources),
                           memory_allocate(shape->count, sizeof *maker.hands)};
    bool done = maker.welded && maker.sums && maker.numbers && maker.sources && maker.hands;
    if (done) {
        weld(&maker);
        for (size_t triangle = 0; triangle < shape->count; triangle++)
            add_triangle(&maker, triangle);
        done = remake_vertices(&maker);
    }
    free(maker.welded);
    free(maker.sums);
    free(maker.numbers);
    free(maker.sources);
    free(maker.hands);
    return done ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status model_add_tangents(photic_scene *scene, photic_error *error) {
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i];
        for (uint32_t k = 0; k < placed->run_length; k++) {
            shape *shape = &scene->shapes.items[placed->first_shape + k];
            const photic_material *material =
                &scene->materials.items[instance_material(placed, shape)];
            const photic_texture *bumps = &material->maps[PHOTIC_MAP_NORMAL];
            const float *uvs = shape->uvs[bumps->image >= 0 ? bumps->uv_set : 0];
            if (shape->normals && uvs && !shape->tangents && material_needs_tangents(material))
                TRY(make_tangents(shape, uvs, error));
        }
    }
    return PHOTIC_OK;
}
