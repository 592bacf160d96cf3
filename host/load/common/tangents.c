/* Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008. Vertices with one position, normal
 * and texture coordinate are one. Round it, triangles of one handedness that are joined by edges
 * make a fan. A fan's tangent is the mean of their directions of u, weighted by angle, all in the
 * plane of that normal. */
#include "load/common/tangents.h"

#include "base/hash.h"
#include "load/common/model.h"
#include "load/common/vertices.h"
#include "load/common/welder.h"
#include "scene/material.h"

#define NOWHERE UINT32_MAX

typedef struct fan_finder {
    shape *mesh;
    const float *uvs;
    tangent_plan *plan;
    uint32_t *slots;  /* a hash table of twice as many as there are corners */
    uint32_t *welded; /* for each vertex, a number that it shares with its equals */
    uint32_t *across; /* for each corner's edge to the next, the corner where it starts back */
    uint32_t *copies; /* for each of the file's vertices, what it is in the last fan that had it */
    int8_t *hands;    /* of each triangle; 0 if it has no area in the map, until a fan takes it */
    bool *is_taken;   /* of each corner */
    uint32_t count;   /* of the vertices so far */
} fan_finder;

static bool weld(const fan_finder *finder) {
    welder vertices;
    bool done = welder_init(&vertices, finder->count, 8);
    for (size_t vertex = 0; done && vertex < finder->count; vertex++) {
        const double *p = finder->mesh->positions + 3 * vertex;
        const float *n = finder->mesh->normals + 3 * vertex, *uv = finder->uvs + 2 * vertex;
        const double row[] = {p[0], p[1], p[2], n[0], n[1], n[2], uv[0], uv[1]};
        finder->welded[vertex] = welder_number(&vertices, row, COUNT_OF(row));
    }
    welder_release(&vertices);
    return done;
}

static uint32_t corner_after(uint32_t corner, uint32_t steps) {
    return corner - corner % 3 + (corner + steps) % 3;
}

/* From a corner to the next, or else back. */
static uint64_t edge_of(const fan_finder *finder, uint32_t corner, bool is_back) {
    const uint32_t *indices = finder->mesh->indices;
    uint64_t from = finder->welded[indices[corner]];
    uint64_t to = finder->welded[indices[corner_after(corner, 1)]];
    return is_back ? to << 32 | from : from << 32 | to;
}

/* Where the edge is in the table, or would be. */
static uint32_t *slot_of(const fan_finder *finder, uint64_t edge) {
    size_t size = 6 * (size_t)finder->mesh->count, slot = hash_mix(edge) % size;
    while (finder->slots[slot] != NOWHERE && edge_of(finder, finder->slots[slot], false) != edge)
        slot = (slot + 1) % size;
    return &finder->slots[slot];
}

static bool is_collapsed(const shape *mesh, size_t triangle) {
    bool found = false;
    for (int i = 0; i < 3; i++)
        found |= vec3_length(vec3_sub(shape_corner(mesh, triangle, i),
                                      shape_corner(mesh, triangle, (i + 1) % 3))) == 0;
    return found;
}

static void pair_edges(const fan_finder *finder) {
    uint32_t corners = 3 * finder->mesh->count, *across = finder->across;
    memset(finder->slots, 0xFF, 2 * (size_t)corners * sizeof *finder->slots);
    memset(across, 0xFF, corners * sizeof *across);
    for (uint32_t corner = 0; corner < corners; corner++) {
        if (is_collapsed(finder->mesh, corner / 3))
            continue;
        uint32_t other = *slot_of(finder, edge_of(finder, corner, true));
        if (other != NOWHERE && across[other] == NOWHERE) {
            across[other] = corner, across[corner] = other;
            continue;
        }
        uint32_t *slot = slot_of(finder, edge_of(finder, corner, false));
        if (*slot == NOWHERE || across[*slot] != NOWHERE)
            *slot = corner;
    }
}

/* Sets the direction in which u grows, and gives the handedness, or 0 if it has neither. */
static int triangle_frame(const shape *mesh, const float *uvs, size_t triangle, vec3 *along) {
    const uint32_t *vertices = mesh->indices + 3 * triangle;
    const float *first = uvs + 2 * (size_t)vertices[0];
    vec3 edges[2], steps[2];
    for (int i = 0; i < 2; i++) {
        const float *uv = uvs + 2 * (size_t)vertices[i + 1];
        edges[i] = vec3_sub(shape_corner(mesh, triangle, i + 1), shape_corner(mesh, triangle, 0));
        steps[i] = (vec3){(double)uv[0] - first[0], (double)uv[1] - first[1], 0};
    }
    double area = vec3_cross(steps[0], steps[1]).z;
    *along = vec3_add_scaled(vec3_scale(edges[0], steps[1].y * area), edges[1], -steps[0].y * area);
    return is_collapsed(mesh, triangle) ? 0 : (area > 0) - (area < 0);
}

/* Gives a corner its vertex in the fan of `leader`, which is NOWHERE for the fan's first. */
static uint32_t take_corner(fan_finder *finder, uint32_t corner, uint32_t leader) {
    uint32_t *index = &finder->mesh->indices[corner], *copy = &finder->copies[*index];
    if (*copy == NOWHERE || finder->plan->leaders[*copy] != leader) {
        *copy = *copy == NOWHERE ? *index : finder->count++;
        finder->plan->sources[*copy] = *index;
        finder->plan->leaders[*copy] = leader == NOWHERE ? *copy : leader;
    }
    finder->is_taken[corner] = true;
    return *index = *copy;
}

static void take_fan(fan_finder *finder, uint32_t first) {
    uint32_t leader = take_corner(finder, first, NOWHERE);
    int8_t hand = finder->hands[first / 3];
    for (uint32_t way = 0; way < 2; way++)
        for (uint32_t corner = first;;) {
            corner = finder->across[corner_after(corner, 2 * way)];
            if (corner == NOWHERE)
                break;
            corner = corner_after(corner, 1 - way);
            if (finder->is_taken[corner] || finder->hands[corner / 3] == -hand)
                break;
            finder->hands[corner / 3] = hand;
            take_corner(finder, corner, leader);
        }
}

static void find_fans(fan_finder *finder) {
    const shape *mesh = finder->mesh;
    pair_edges(finder);
    for (uint32_t vertex = 0; vertex < finder->count; vertex++) {
        finder->plan->sources[vertex] = finder->plan->leaders[vertex] = vertex;
        finder->copies[vertex] = NOWHERE;
    }
    uint32_t *is_mapped = finder->slots;
    for (size_t triangle = 0; triangle < mesh->count; triangle++) {
        vec3 along;
        finder->hands[triangle] = (int8_t)triangle_frame(mesh, finder->uvs, triangle, &along);
        is_mapped[triangle] = finder->hands[triangle] != 0;
    }
    for (uint32_t corner = 0; corner < 3 * mesh->count; corner++)
        if (is_mapped[corner / 3] && !finder->is_taken[corner])
            take_fan(finder, corner);
}

static vec3 flattened(vec3 vector, vec3 normal) {
    return vec3_normalize(vec3_add_scaled(vector, normal, -vec3_dot(vector, normal)));
}

static void add_triangle(shape *mesh, const float *uvs, const uint32_t *leaders, size_t triangle) {
    vec3 along;
    int hand = triangle_frame(mesh, uvs, triangle, &along);
    for (int i = 0; hand && i < 3; i++) {
        size_t vertex = mesh->indices[3 * triangle + i];
        vec3 normal = vec3_from_floats(mesh->normals + 3 * vertex);
        vec3 corner = shape_position(mesh, vertex), edges[2];
        for (int k = 0; k < 2; k++)
            edges[k] =
                flattened(vec3_sub(shape_corner(mesh, triangle, (i + 1 + k) % 3), corner), normal);
        float angle = acosf((float)MIN(MAX(vec3_dot(edges[0], edges[1]), -1), 1));
        float *sum = mesh->tangents + 4 * (size_t)leaders[vertex];
        vec3_store_floats(vec3_add_scaled(vec3_from_floats(sum), flattened(along, normal), angle),
                          sum);
        sum[3] = (float)hand;
    }
}

photic_status tangents_follow(shape *mesh, const float *uvs, const uint32_t *leaders,
                              photic_error *error) {
    mesh->tangents = memory_allocate_zeroed(mesh->vertex_count, sizeof(float[4]));
    if (!mesh->tangents)
        return FAIL_MEMORY(error);
    for (size_t triangle = 0; triangle < mesh->count; triangle++)
        add_triangle(mesh, uvs, leaders, triangle);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        memmove(mesh->tangents + 4 * vertex, mesh->tangents + 4 * (size_t)leaders[vertex],
                sizeof(float[4]));
    vertices_tidy(&(shape){.vertex_count = mesh->vertex_count, .tangents = mesh->tangents});
    return PHOTIC_OK;
}

const float *tangents_wanted(const shape *mesh, const photic_material *material) {
    const photic_texture *bumps = &material->maps[PHOTIC_MAP_NORMAL];
    bool is_wanted = mesh->normals && !mesh->tangents && material_needs_tangents(material);
    return is_wanted ? mesh->uvs[bumps->image >= 0 ? bumps->uv_set : 0] : NULL;
}

photic_status tangents_make(shape *mesh, const float *uvs, tangent_plan *plan,
                            photic_error *error) {
    size_t count = mesh->vertex_count, corners = 3 * (size_t)mesh->count;
    mesh->was_given_no_tangents = true;
    *plan = (tangent_plan){memory_allocate(count + corners, sizeof *plan->sources),
                           memory_allocate(count + corners, sizeof *plan->leaders)};
    fan_finder finder = {mesh,
                         uvs,
                         plan,
                         memory_allocate(2 * corners, sizeof *finder.slots),
                         memory_allocate(count, sizeof *finder.welded),
                         memory_allocate(corners, sizeof *finder.across),
                         memory_allocate(count, sizeof *finder.copies),
                         memory_allocate(mesh->count, sizeof *finder.hands),
                         memory_allocate_zeroed(corners, sizeof *finder.is_taken),
                         mesh->vertex_count};
    bool done = plan->sources && plan->leaders && finder.slots && finder.welded && finder.across &&
                finder.copies && finder.hands && finder.is_taken && weld(&finder);
    if (done)
        find_fans(&finder);
    free(finder.slots);
    free(finder.welded);
    free(finder.across);
    free(finder.copies);
    free(finder.hands);
    free(finder.is_taken);
    int set = uvs == mesh->uvs[1];
    if (!done || (finder.count > count && !vertices_gather(mesh, plan->sources, finder.count)))
        return FAIL_MEMORY(error);
    return tangents_follow(mesh, mesh->uvs[set], plan->leaders, error);
}

photic_status model_add_tangents(photic_scene *scene, photic_error *error) {
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i];
        for (uint32_t k = 0; k < placed->run_length; k++) {
            shape *mesh = &scene->shapes.items[placed->first_shape + k];
            const float *uvs =
                tangents_wanted(mesh, &scene->materials.items[instance_material(placed, mesh)]);
            tangent_plan plan = {0};
            photic_status status = uvs ? tangents_make(mesh, uvs, &plan, error) : PHOTIC_OK;
            free(plan.sources);
            free(plan.leaders);
            TRY(status);
        }
    }
    return PHOTIC_OK;
}
