/* Placing shapes in the world. */
#include "scene/check.h"
#include "scene/reach.h"

#include <string.h>

photic_status transform_from_rows(const double rows[16], transform *result, photic_error *error) {
    if (rows[12] != 0 || rows[13] != 0 || rows[14] != 0 || rows[15] != 1)
        return FAIL_INPUT(error, "a matrix is given by rows, so it must end in 0, 0, 0, 1");
    memcpy(result->m, rows, sizeof result->m);
    return PHOTIC_OK;
}

static photic_status instance_check(const photic_scene *scene, const instance *instance,
                                    photic_error *error) {
    if (instance->shape_count == 0)
        return FAIL_INPUT(error, "an instance needs at least one shape");
    TRY(check_index("shape", (size_t)instance->first_shape + instance->shape_count - 1,
                    scene->shapes.count, error));
    if (instance->material != -1)
        TRY(check_index("material", (uint32_t)instance->material, scene->materials.count, error));
    TRY(check_index("object", instance->object, scene->object_names.count, error));
    for (int column = 0; column < 4; column++)
        TRY(check_point("an entry of the transform", transform_column(&instance->to_world, column),
                        error));
    transform inverse;
    if (!transform_invert(&instance->to_world, &inverse))
        return FAIL_INPUT(error, "the transform has no inverse: it flattens the object");
    return check_count("instances", scene->instances.count + 1, LIMIT_INSTANCES, error);
}

/* The scene's bounds once it holds `instance` too. */
static box3 bounds_with(photic_scene *scene, const instance *instance) {
    box3 bounds = scene->instances.count ? scene->bounds : box3_empty();
    double low[3];
    double high[3];
    for (int axis = 0; axis < 3; axis++) {
        vec3 along = {axis == 0, axis == 1, axis == 2};
        high[axis] = instance_reach(scene, instance, along, vec3_at(bounds.high, axis),
                                    &scene->vertices_measured);
        /* Subtracting from 0 never gives a negative zero. */
        low[axis] = 0 - instance_reach(scene, instance, vec3_scale(along, -1),
                                       -vec3_at(bounds.low, axis), &scene->vertices_measured);
    }
    return (box3){vec3_from(low), vec3_from(high)};
}

photic_status scene_add_instance(photic_scene *scene, const instance *instance,
                                 photic_error *error) {
    struct instance placed = *instance;
    TRY(instance_check(scene, &placed, error));
    box3 bounds = bounds_with(scene, &placed);
    TRY(check_point("a transformed coordinate", bounds.low, error));
    TRY(check_point("a transformed coordinate", bounds.high, error));
    if (!ARRAY_PUSH(scene->instances, placed))
        return FAIL_MEMORY(error);
    scene->bounds = bounds;
    for (uint32_t i = 0; i < placed.shape_count; i++) {
        const shape *shape = &scene->shapes.items[placed.first_shape + i];
        scene->placed[shape->kind] += shape->count;
    }
    return PHOTIC_OK;
}

photic_status photic_scene_add_instance(photic_scene *scene, uint32_t shape, uint32_t material,
                                        const double *matrix, uint32_t *object,
                                        photic_error *error) {
    REQUIRE(scene, error);
    TRY(check_index("material", material, scene->materials.count, error));
    instance placed = {.to_world = transform_identity(),
                       .first_shape = shape,
                       .shape_count = 1,
                       .material = (int32_t)material};
    if (matrix)
        TRY(transform_from_rows(matrix, &placed.to_world, error));
    TRY(scene_add_object(scene, NULL, &placed.object, error));
    photic_status status = scene_add_instance(scene, &placed, error);
    if (status != PHOTIC_OK)
        scene->object_names.count--;
    else if (object)
        *object = placed.object;
    return status;
}
