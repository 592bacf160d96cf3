#include "studio/body.h"

#include "scene/animation.h"
#include "scene/camera.h"
#include "scene/reach.h"
#include "studio/ground.h"

/* Room for the faces of a model that have passed for its dome's or its ground's. */
#define MODEL_MARGIN 1.1

/* Of the scene as it stands, which an animation's bounds go beyond. */
static box3 bounds_now(const photic_scene *scene) {
    box3 bounds = box3_empty();
    uint64_t visited = 0;
    for (size_t i = 0; scene_is_animated(scene) && i < scene->instances.count; i++)
        bounds = instance_bounds(scene, &scene->instances.items[i], bounds, &visited);
    return vec3_is_finite(bounds.low) ? bounds : scene->bounds;
}

body body_outline(const photic_scene *scene, bool seeks_model) {
    box3 now = bounds_now(scene);
    body found = {scene, scene->bounds, .core = core_of_scene(scene, now)};
    if (!seeks_model)
        return found;
    found.dome = dome_find(scene, &found.core, now);
    found.model = found.dome.content;
    found.is_set_apart = found.dome.kind == DOME_NONE
                             ? ground_find_model(scene, &found.core, &found.model)
                             : found.dome.kind == DOME_ROUND_MODEL;
    if (found.is_set_apart) {
        found.core = core_round(box3_center(found.model), found.model);
        found.core.half_side *= MODEL_MARGIN;
        found.core.strays = 1;
    }
    return found;
}

/* Whoever has placed a camera has seen to it that the model shows. */
static body find_cube(const photic_scene *scene) {
    bool is_placed = false;
    for (size_t i = 0; i < scene->cameras.count; i++)
        is_placed |= point_is_given(scene->cameras.items[i].eye);
    return body_outline(scene, !is_placed);
}

static bool holds_point(const void *user, vec3 point) {
    const core *core = user;
    return core_remoteness(core, point) <= core->half_side;
}

photic_status body_follow_animation(photic_scene *scene, photic_error *error) {
    if (!scene_is_animated(scene))
        return PHOTIC_OK;
    scene_measure(scene);
    core cube = find_cube(scene).core;
    return cube.strays ? animation_sweep_core(scene->animations.items[0], holds_point, &cube, error)
                       : PHOTIC_OK;
}

body body_find(const photic_scene *scene) {
    body found = find_cube(scene);
    if (!found.core.strays)
        return found;
    double reaches[2][3];
    for (int side = 0; side < 6; side++) {
        double sign = side % 2 ? 1 : -1;
        vec3 along = vec3_scale((vec3){side / 2 == 0, side / 2 == 1, side / 2 == 2}, sign);
        reaches[side % 2][side / 2] = sign * body_reach(&found, (vec3){0, 0, 0}, along);
    }
    found.bounds = (box3){vec3_from(reaches[0]), vec3_from(reaches[1])};
    return found;
}

/* The larger of `known` and the reach of the shape's vertices that are in the body. */
static double reach_of_part(const body *body, const placed_shape *at, vec3 direction,
                            double known) {
    const transform *to_world = &at->instance->to_world;
    vec3 local = transform_normal(to_world, direction);
    double offset = vec3_dot(transform_column(to_world, 3), direction), length = vec3_length(local);
    double scale = cbrt(fabs(transform_determinant(to_world)));
    for (size_t vertex = 0; vertex < at->shape->vertex_count; vertex++) {
        vec3 point = shape_position(at->shape, vertex);
        double radius = shape_radius_at(at->shape, vertex);
        double reach = offset + vec3_dot(point, local) + radius * length;
        if (reach > known && radius * scale <= body->core.half_side &&
            holds_point(&body->core, transform_point(to_world, point)))
            known = reach;
    }
    return known;
}

double body_reach(const body *body, vec3 origin, vec3 direction) {
    if (!body->core.strays)
        return scene_reach(body->scene, origin, direction);
    double reach = -INFINITY;
    uint64_t visited = 0;
    const photic_scene *scene = body->scene;
    for (size_t i = 0; scene_is_animated(scene) && i < scene->instances.count; i++)
        if (scene->instances.items[i].animation)
            reach =
                instance_core_reach(scene, &scene->instances.items[i], direction, reach, &visited);
    for (placed_shape at = {0}; placed_next(scene, &at);) {
        if (at.instance->animation)
            continue;
        box3 box = transform_box(&at.instance->to_world, at.shape->bounds);
        instance alone = *at.instance;
        alone.first_shape += at.next_shape - 1;
        alone.shape_count = 1;
        reach = holds_point(&body->core, box.low) && holds_point(&body->core, box.high)
                    ? instance_reach(scene, &alone, direction, reach, &visited)
                    : reach_of_part(body, &at, direction, reach);
    }
    return reach - vec3_dot(origin, direction);
}

photic_camera body_aim(const body *body, const photic_camera *camera) {
    photic_camera aimed = *camera;
    if (!point_is_given(camera->target))
        vec3_store(box3_center(body->bounds), aimed.target);
    return aimed;
}

size_t body_aim_probes(const body *body, bool is_sight, probe_ray *rays) {
    const photic_scene *scene = body->scene;
    size_t count = 0;
    for (int side = 0; side < SIDES; side++, count += VIEW_RAYS)
        probe_aim_from_side(body->bounds, side, is_sight, rays + count);
    if (scene->cameras.count == 0 || !point_is_given(scene->cameras.items[0].eye))
        return count;
    photic_camera camera = body_aim(body, &scene->cameras.items[0]);
    camera_frame frame;
    if (camera_resolve(&camera, &scene->settings, &frame, NULL) != PHOTIC_OK)
        return count;
    probe_aim_from_camera(&frame, &scene->settings, is_sight, rays + count);
    return count + VIEW_RAYS;
}
