/* Rays against triangles and spheres, each in its shape's own coordinates. */
#include "reference/blur.h"
#include "reference/surface.h"

typedef struct search {
    const ref_world *world;
    ref_search kind;
    ref_ray ray; /* t_max falls as hits are found */
    ref_blur blur;
    ref_hit best;
    const ref_placement *placement; /* the one being searched */
    ref_ray local;                  /* the ray in its coordinates */
    vec3 across[2];                 /* perpendicular to the local ray */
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

bool ref_lets_no_light_through(const photic_material *material) {
    if (material->alpha_mode == PHOTIC_BLEND)
        return false;
    if (material->type == PHOTIC_MATERIAL_PHONG)
        return vec3_largest(vec3_from_floats(material->transmission)) == 0;
    return material->transmission_weight == 0;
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
    bool final = search->kind == FIND_ANY ||
                 (search->kind == FIND_BLOCKER && ref_lets_no_light_through(material));
    if (!(final || beats(&hit, &search->best)) || ref_alpha(search->world, &hit) == 0)
        return;
    search->best = hit;
    double reach = final ? -INFINITY : nextafter(hit.t + SAME_DISTANCE * fabs(hit.t), INFINITY);
    search->ray.t_max = search->local.t_max = fmin(search->ray.t_max, reach);
}

/* The corners are projected along the ray. Triangles that share an edge then compute the same
 * two products for it, so no ray passes between them (Woop, Benthin and Wald, 2013). */
static void visit_triangle(void *user, uint32_t triangle) {
    search *search = user;
    const shape *shape = search->placement->shape;
    vec3 corners[3], direction = search->local.direction;
    double x[3], y[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = vec3_sub(ref_corner(shape, triangle, i), search->local.origin);
        x[i] = vec3_dot(corners[i], search->across[0]);
        y[i] = vec3_dot(corners[i], search->across[1]);
    }
    vec3 edges = {x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]};
    int negative = (edges.x < 0) + (edges.y < 0) + (edges.z < 0);
    int positive = (edges.x > 0) + (edges.y > 0) + (edges.z > 0);
    if (negative && positive)
        return;
    double sum = edges.x + edges.y + edges.z;
    vec3 area = ref_area_vector(shape, triangle);
    double approach = vec3_dot(area, direction);
    if (sum == 0 || approach == 0)
        return;
    offer(search, (ref_hit){.placement = search->placement,
                            .primitive = triangle,
                            .t = vec3_dot(area, corners[0]) / approach,
                            .front = approach < 0,
                            .weights = vec3_scale(edges, 1 / sum),
                            .normal = vec3_normalize(area)});
}

/* Works from the ray's closest point to the centre, which stays exact from far away. */
static void visit_sphere(void *user, uint32_t sphere) {
    search *search = user;
    const shape *shape = search->placement->shape;
    vec3 direction = search->local.direction;
    vec3 origin = vec3_sub(search->local.origin, shape_position(shape, sphere));
    double length_squared = vec3_dot(direction, direction), radius = shape->radii[sphere];
    double middle = -vec3_dot(origin, direction) / length_squared;
    vec3 closest = vec3_add_scaled(origin, direction, middle);
    double inside = radius * radius - vec3_dot(closest, closest);
    for (int side = -1; inside > 0 && side <= 1; side += 2) {
        double step = side * sqrt(inside / length_squared);
        vec3 normal = vec3_normalize(vec3_add_scaled(closest, direction, step));
        offer(search, (ref_hit){.placement = search->placement,
                                .primitive = sphere,
                                .t = middle + step,
                                .front = side < 0,
                                .normal = normal});
    }
}

static void visit_placement(void *user, uint32_t index) {
    search *search = user;
    const ref_placement *placement = search->placement = &search->world->placements[index];
    vec3 d = transform_vector(&placement->to_object, search->ray.direction);
    search->local = search->ray;
    search->local.origin = transform_point(&placement->to_object, search->ray.origin);
    search->local.direction = d;
    search->across[0] = fabs(d.x) > fabs(d.z) ? (vec3){-d.y, d.x, 0} : (vec3){0, -d.z, d.y};
    search->across[1] = vec3_cross(d, search->across[0]);
    ref_tree_walk(placement->tree, &search->local,
                  placement->shape->kind == SHAPE_SPHERES ? visit_sphere : visit_triangle, search);
}

ref_hit ref_intersect(const ref_world *world, ref_ray ray, ref_search kind, uint32_t trial) {
    search search = {
        .world = world, .kind = kind, .ray = ray, .blur = ref_blur_of(world, ray, trial)};
    if (trial)
        search.ray.direction =
            vec3_add_scaled(ray.direction, ref_blur_noise(&search.blur, 1, search.blur.angle),
                            vec3_length(ray.direction));
    ref_tree_walk(&world->placement_tree, &search.ray, visit_placement, &search);
    return search.best;
}
