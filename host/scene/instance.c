/* Placing shapes in the world. */
#include "scene/access.h"
#include "scene/animation.h"
#include "scene/check.h"
#include "scene/reach.h"
#include "scene/store.h"

#include <string.h>

photic_status transform_from_rows(const double rows[16], transform *result, photic_error *error) {
    if (rows[12] != 0 || rows[13] != 0 || rows[14] != 0 || rows[15] != 1)
        return FAIL_INPUT(error, "a matrix is given by rows, so it must end in 0, 0, 0, 1");
    memcpy(result->m, rows, sizeof result->m);
    return PHOTIC_OK;
}

photic_status transform_check(const transform *t, photic_error *error) {
    for (int column = 0; column < 4; column++)
        if (!point_is_usable(transform_column(t, column)))
            return check_point("an entry of the transform", transform_column(t, column), error);
    transform inverse;
    if (!transform_invert(t, &inverse))
        return FAIL_INPUT(error, "the transform has no inverse: it flattens the object");
    return PHOTIC_OK;
}

photic_status placed_box_check(const transform *to_world, box3 box, photic_error *error) {
    box3 placed = transform_box(to_world, box);
    if (point_is_usable(placed.low) && point_is_usable(placed.high))
        return PHOTIC_OK;
    TRY(check_point("a transformed coordinate", placed.low, error));
    return check_point("a transformed coordinate", placed.high, error);
}

photic_status placing_check(const photic_scene *scene, const instance *instance,
                            const transform *to_world, photic_error *error) {
    TRY(transform_check(to_world, error));
    return placed_box_check(to_world,
                            run_bounds(scene, instance->first_shape, instance->run_length), error);
}

photic_status instance_check(const photic_scene *scene, const instance *instance,
                             photic_error *error) {
    if (instance->shape_count == 0)
        return FAIL_INPUT(error, "an instance needs at least one shape");
    for (size_t i = instance->shape_count; i-- > 0;)
        TRY(slot_check(&scene->shape_slots, "shape", instance->first_shape + i, error));
    if (instance->material != -1)
        TRY(slot_check(&scene->material_slots, "material", (uint32_t)instance->material, error));
    struct instance whole = *instance;
    whole.run_length = whole.shape_count;
    return placing_check(scene, &whole, &whole.to_world, error);
}

void instance_move(photic_scene *scene, instance *instance, const transform *to_world) {
    instance->to_world = *to_world;
    double largest = scene->largest_entry;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            largest = MAX(largest, fabs(to_world->m[row][column]));
    scene->largest_entry = largest;
}

void instance_show(photic_scene *scene, instance *instance, bool visible) {
    visible &= !instance->animation || !instance_track(instance)->is_collapsed;
    if (visible == (instance->shape_count > 0))
        return;
    instance->shape_count = visible ? instance->run_length : 0;
    for (uint32_t i = 0; i < instance->run_length; i++) {
        const shape *shape = &scene->shapes.items[instance->first_shape + i];
        scene->placed[shape->kind] += visible ? shape->count : 0 - (uint64_t)shape->count;
    }
}

photic_status instances_reserve(photic_scene *scene, size_t count, photic_error *error) {
    TRY(check_count("instances", scene->instances.count + count, LIMIT_INSTANCES, error));
    return ARRAY_RESERVE(scene->instances, scene->instances.count + count) ? PHOTIC_OK
                                                                           : FAIL_MEMORY(error);
}

void instance_append(photic_scene *scene, const instance *instance) {
    object_extend(&scene->objects.items[instance->object], (uint32_t)scene->instances.count);
    struct instance *added = &scene->instances.items[scene->instances.count++];
    *added = *instance;
    added->run_length = instance->shape_count;
    added->shape_count = 0;
    instance_move(scene, added, &instance->to_world);
    added->added = scene_touch_item(scene, ASPECT_INSTANCES, scene->instances.count - 1);
    added->edited = 0;
    /* So that it gets a tree of its own from the start. */
    if (instance->animation && instance_track(instance)->moves)
        added->edited = added->added;
    instance_show(scene, added, true);
    if (!scene->bounds_are_stale)
        scene_hold(scene, (uint32_t)scene->instances.count - 1);
}

photic_status scene_add_instance(photic_scene *scene, const instance *instance,
                                 photic_error *error) {
    /* A copy, since `instance` may lie in the array that is about to move. */
    struct instance placed = *instance;
    TRY(instance_check(scene, &placed, error));
    TRY(slot_check(&scene->object_slots, "object", placed.object, error));
    TRY(instances_reserve(scene, 1, error));
    instance_append(scene, &placed);
    return PHOTIC_OK;
}
