#include "scene/reach.h"

#include "scene/animation.h"

/* Exact answers may cost this many vertices, and a few passes over what the scene stores. */
enum {
    FREE_VERTICES = 1 << 22,
    VERTICES_PER_PRIMITIVE = 18
};

static double box_reach(box3 box, vec3 direction) {
    vec3 far = vec3_max(vec3_mul(box.low, direction), vec3_mul(box.high, direction));
    return far.x + far.y + far.z;
}

static double shape_reach(const shape *shape, vec3 direction) {
    double reach = -INFINITY;
    double length = vec3_length(direction);
    for (size_t vertex = 0; vertex < shape->vertex_count; vertex++) {
        double along = vec3_dot(shape_position(shape, vertex), direction);
        reach = MAX(reach, along + shape_radius_at(shape, vertex) * length);
    }
    return reach;
}

static bool is_along_axis(vec3 v) {
    return (v.x != 0) + (v.y != 0) + (v.z != 0) <= 1;
}

double instance_reach(const photic_scene *scene, const instance *instance, vec3 direction,
                      double known, uint64_t *visited) {
    uint64_t budget = FREE_VERTICES + VERTICES_PER_PRIMITIVE * kinds_total(scene->stored);
    /* transform_normal applies the transpose, which is what carries a direction backward. */
    vec3 local = transform_normal(&instance->to_world, direction);
    double offset = vec3_dot(transform_column(&instance->to_world, 3), direction);
    for (uint32_t i = 0; i < instance->shape_count; i++) {
        const shape *shape = &scene->shapes.items[instance->first_shape + i];
        double reach = offset + box_reach(shape->bounds, local);
        if (reach > known && !is_along_axis(local) && *visited < budget) {
            reach = offset + shape_reach(shape, local);
            *visited += shape->vertex_count;
        }
        known = MAX(known, reach);
    }
    return known;
}

bool instance_is_reshaped(const photic_scene *scene, const instance *instance) {
    const scene_animation *animation = instance->animation;
    return run_edited(scene, instance->first_shape, instance->run_length) >
           (instance_track(instance)->deforms ? animation->played : animation->joined);
}

/* As instance_reach, through all of its animation. `pose` replaces its object's, unless NULL. */
static double reach_in_time(const photic_scene *scene, const instance *instance,
                            const transform *pose, bool of_core, vec3 direction, double known,
                            uint64_t *visited) {
    const track *track = instance_track(instance);
    if (!track || !track->swept.count)
        return instance_reach(scene, instance, direction, known, visited);
    if (instance_is_reshaped(scene, instance))
        known = instance_reach(scene, instance, direction, known, visited);
    const scene_object *object = &scene->objects.items[instance->object];
    const mount *mount = instance_mount(instance);
    if (object->is_hidden || !mount->leads)
        return known;
    pose = pose ? pose : object->frames;
    transform to_world = pose ? transform_compose(pose, &mount->outer) : mount->outer;
    vec3 local = transform_normal(&to_world, direction);
    double offset = vec3_dot(transform_column(&to_world, 3), direction);
    double farthest = offset + box_reach(track->whole, local);
    if (farthest <= known || (!of_core && is_along_axis(local)))
        return MAX(known, farthest);
    const box_list *boxes = of_core ? &track->core : &track->swept;
    for (size_t i = 0; i < boxes->count; i++)
        known = fmax(known, offset + box_reach(boxes->items[i], local));
    return known;
}

double instance_posed_reach(const photic_scene *scene, const instance *instance,
                            const transform *pose, vec3 direction, double known,
                            uint64_t *visited) {
    return reach_in_time(scene, instance, pose, false, direction, known, visited);
}

static double swept_reach(const photic_scene *scene, const instance *instance, vec3 direction,
                          double known, uint64_t *visited) {
    return reach_in_time(scene, instance, NULL, false, direction, known, visited);
}

double instance_core_reach(const photic_scene *scene, const instance *instance, vec3 direction,
                           double known, uint64_t *visited) {
    return reach_in_time(scene, instance, NULL, instance->animation->has_core, direction, known,
                         visited);
}

static inline box3 bounds_by(__typeof__(instance_reach) reach, const photic_scene *scene,
                             const instance *instance, box3 known, uint64_t *visited) {
    double low[3];
    double high[3];
    for (int axis = 0; axis < 3; axis++) {
        vec3 along = {axis == 0, axis == 1, axis == 2};
        high[axis] = reach(scene, instance, along, vec3_at(known.high, axis), visited);
        /* Subtracting from 0 never gives a negative zero. */
        low[axis] =
            0 - reach(scene, instance, vec3_scale(along, -1), -vec3_at(known.low, axis), visited);
    }
    return (box3){vec3_from(low), vec3_from(high)};
}

box3 instance_bounds(const photic_scene *scene, const instance *instance, box3 known,
                     uint64_t *visited) {
    return bounds_by(instance_reach, scene, instance, known, visited);
}

box3 instance_room(const photic_scene *scene, const instance *instance, box3 known,
                   uint64_t *visited) {
    return instance->animation ? bounds_by(swept_reach, scene, instance, known, visited)
                               : instance_bounds(scene, instance, known, visited);
}

double scene_reach(const photic_scene *scene, vec3 origin, vec3 direction) {
    double reach = -INFINITY;
    uint64_t visited = 0;
    if (is_along_axis(direction) || !scene->bounds_hold_anything)
        return box_reach(scene->bounds, direction) - vec3_dot(origin, direction);
    for (size_t i = 0; i < scene->instances.count; i++)
        reach = swept_reach(scene, &scene->instances.items[i], direction, reach, &visited);
    return reach - vec3_dot(origin, direction);
}
