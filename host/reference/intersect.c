/* The search for a ray's hit, and the rules for which hits count. */
#include "reference/blur.h"
#include "reference/surface.h"
#include "scene/material.h"

typedef struct search {
    const ref_world *world;
    ref_search kind;
    ref_ray ray; /* t_max falls as hits are found */
    ref_blur blur;
    ref_hit best;
    ref_hit solids[2];              /* the nearest back and front of solid glass */
    const ref_placement *placement; /* the one being searched */
    ref_ray local;                  /* the ray in its coordinates */
    shape_line line;
} search;

static bool beats(const ref_hit *hit, const ref_hit *best) {
    if (!best->placement)
        return true;
    if (fabs(hit->t - best->t) > SAME_DISTANCE * fabs(best->t))
        return hit->t < best->t;
    if (hit->front != best->front)
        return hit->front;
    if (hit->placement != best->placement)
        return hit->placement < best->placement;
    return hit->primitive < best->primitive;
}

bool ref_lets_no_light_through(const ref_placement *placement) {
    const photic_material *material = placement->material;
    return material->alpha_mode != PHOTIC_BLEND && !material_is_glass(material) &&
           !placement->is_veil;
}

/* Shifts each surface on its own, so that close ones may change places. No gap opens between
 * them, and none that lies behind the ray comes before it: leaks and acne are never explained. */
static void blur_hit(const search *search, ref_hit *hit) {
    uint64_t placement = (uint64_t)(hit->placement - search->world->placements);
    hit->drift = ref_blur_noise(&search->blur, (placement + 1) << 32 | hit->primitive,
                                search->blur.distance);
    vec3 normal = ref_front_normal(hit);
    double shift = vec3_dot(hit->drift, normal) / vec3_dot(search->ray.direction, normal);
    hit->t += ref_clamp(shift, -hit->t / 2, hit->t / 2);
}

static void offer(search *search, ref_hit hit) {
    const photic_material *material = hit.placement->material;
    if (search->blur.distance > 0 && hit.t > 0)
        blur_hit(search, &hit);
    if (!(hit.t > search->ray.t_min && hit.t < search->ray.t_max))
        return;
    if (search->kind == FIND_FROM_CAMERA && material->hide_back && !hit.front)
        return;
    bool seeks_blocker = search->kind == FIND_BLOCKER || search->kind == FIND_BLOCKER_WITH_LACE;
    bool has_holes = !hit.placement->is_lace ||
                     (search->kind != FIND_WITH_LACE && search->kind != FIND_BLOCKER_WITH_LACE);
    bool final = search->kind == FIND_ANY ||
                 (seeks_blocker && has_holes && ref_lets_no_light_through(hit.placement));
    bool is_solid = material_is_solid_glass(material), wins = final || beats(&hit, &search->best);
    if (!(wins || is_solid) || (has_holes && ref_alpha(search->world, &hit) == 0))
        return;
    if (is_solid && beats(&hit, &search->solids[hit.front]))
        search->solids[hit.front] = hit;
    if (!wins)
        return;
    search->best = hit;
    double tie = is_solid ? SAME_FACE : SAME_DISTANCE;
    double reach = final ? -INFINITY : nextafter(hit.t + tie * fabs(hit.t), INFINITY);
    search->ray.t_max = search->local.t_max = fmin(search->ray.t_max, reach);
}

static void visit_primitive(void *user, uint32_t primitive) {
    search *search = user;
    crossing found[2];
    int count = shape_crossings(search->placement->shape, primitive, &search->line, found);
    for (const crossing *at = found; at < found + count; at++)
        offer(search, (ref_hit){search->placement, primitive, at->t, at->front,
                                .weights = at->weights, .normal = at->normal});
}

static void visit_placement(void *user, uint32_t index) {
    search *search = user;
    const ref_placement *placement = search->placement = &search->world->placements[index];
    ref_ray ray = search->ray;
    search->line = shape_line_from(&placement->to_object, ray.origin, ray.direction);
    search->local = (ref_ray){search->line.origin, search->line.direction, ray.t_min, ray.t_max};
    ref_tree_walk(placement->tree, &search->local, visit_primitive, search);
}

static bool finds_shared_face(const search *search) {
    const ref_hit *back = &search->solids[0], *front = &search->solids[1];
    if (!back->placement || !front->placement ||
        !material_is_solid_glass(search->best.placement->material))
        return false;
    double tie = back->placement == front->placement ? SAME_DISTANCE : SAME_FACE;
    return fabs(front->t - back->t) <= tie * fabs(front->t);
}

ref_hit ref_intersect(const ref_world *world, ref_ray ray, ref_search kind, uint32_t trial) {
    search search = {
        .world = world, .kind = kind, .ray = ray, .blur = ref_blur_of(world, ray, trial)};
    if (trial)
        search.ray.direction =
            vec3_add_scaled(ray.direction, ref_blur_noise(&search.blur, 1, search.blur.angle),
                            vec3_length(ray.direction));
    ref_tree_walk(&world->placement_tree, &search.ray, visit_placement, &search);
    search.solids[1].is_shared = true;
    return finds_shared_face(&search) ? search.solids[1] : search.best;
}
