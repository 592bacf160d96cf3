/* The rule of docs/queries.md for what is inside. */
#include "base/hash.h"
#include "reference/nearest.h"
#include "scene/skin/skins.h"

enum {
    RAYS = 6,
    NEEDED = 5
};

/* Each object's crossings count in units of a hash of its id, so those of two never cancel. */
typedef struct census {
    const ref_world *world;
    const ref_placement *placement; /* the one being searched */
    uint32_t roles;                 /* of its faces */
    ref_ray ray;
    shape_line line;
    uint64_t winding, parity;
    bool is_in_solid;
} census;

static void visit_primitive(void *user, uint32_t primitive) {
    census *census = user;
    const ref_placement *placement = census->placement;
    crossing found[2];
    int count = shape_crossings(placement->shape, primitive, &census->line, found);
    if (placement->shape->radii) {
        census->is_in_solid |= count == 2 && found[0].t < 0 && found[1].t > 0;
    } else if (count && found->t > 0) {
        const scene_skins *skins = census->world->scene->skins;
        uint64_t unit = hash_mix(skins_whole(skins, placement->instance->object) + 1) | 1;
        face_role role = skins_role(skins, census->roles, primitive);
        if (role == ROLE_AS_GIVEN || role == ROLE_REVERSED)
            census->winding += found->front == (role == ROLE_AS_GIVEN) ? 0 - unit : unit;
        if (role != ROLE_SKIPPED)
            census->parity ^= unit;
    }
}

static void visit_placement(void *user, uint32_t index) {
    census *census = user;
    census->placement = &census->world->placements[index];
    const photic_scene *scene = census->world->scene;
    const instance *placed = census->placement->instance;
    census->roles = skins_roles_of(scene->skins, (size_t)(placed - scene->instances.items),
                                   (uint32_t)(census->placement->shape - scene->shapes.items) -
                                       placed->first_shape);
    census->line =
        shape_line_from(&census->placement->to_object, census->ray.origin, census->ray.direction);
    ref_ray local = {census->line.origin, census->line.direction, 0, INFINITY};
    ref_tree_walk(census->placement->tree, &local, visit_primitive, census);
}

bool ref_is_inside(const ref_world *world, vec3 point) {
    if (!vec3_is_finite(point))
        return false;
    uint64_t windings[RAYS];
    int odd = 0;
    for (int i = 0; i < RAYS; i++) {
        /* Points on a grid line up with edges. A ray that is a hair off its axis passes them by. */
        double direction[3] = {0.7548776662e-7, 0.5698402910e-7, 0.3247179572e-7};
        direction[i / 2] = i % 2 ? -1 : 1;
        census census = {world, .ray = {point, vec3_from(direction), 0, INFINITY}};
        ref_tree_walk(&world->placement_tree, &census.ray, visit_placement, &census);
        if (census.is_in_solid)
            return true;
        windings[i] = census.winding;
        odd += census.parity != 0;
    }
    for (int i = 0; i < RAYS; i++) {
        int alike = 0;
        for (int k = 0; k < RAYS; k++)
            alike += windings[i] != 0 && windings[k] == windings[i];
        if (alike >= NEEDED)
            return true;
    }
    return odd >= NEEDED;
}
