#include "studio/ground.h"

/* The ground's size over the model's. */
#define VAST 50
/* The cosine within which a triangle is level. */
#define LEVEL 0.9999
/* Of the square with the same diagonal, what a ground covers. Flat lettering covers less. */
#define LEAST_COVER 0.4

static vec3 up_of(const photic_scene *scene) {
    return vec3_normalize(vec3_from(scene->settings.up));
}

static bool may_be_ground(const patch *patch, const core *whole, vec3 up) {
    return patch->is_solid ? patch->radius > whole->half_side / 2
                           : fabs(vec3_dot(patch->front, up)) >= LEVEL * patch->area;
}

/* Gives up once that is too large. */
static bool bound_the_rest(patch_walk walk, const core *whole, box3 *rest) {
    vec3 up = up_of(walk.scene);
    *rest = box3_empty();
    while (patch_next(&walk))
        if (core_holds(whole, &walk.patch) && !may_be_ground(&walk.patch, whole, up) &&
            VAST * box3_diagonal(*rest = box3_join(*rest, patch_box(&walk.patch))) >
                2 * sqrt(3) * whole->half_side)
            return false;
    return true;
}

static bool stands_on_ground(patch_walk walk, const core *whole, box3 model) {
    vec3 up = up_of(walk.scene);
    double size = box3_diagonal(model), area = 0;
    core near = core_round(box3_center(model), model);
    near.half_side = size;
    near.strays = 1;
    box3 ground = box3_empty();
    const photic_material *material = NULL;
    while (patch_next(&walk)) {
        const patch *patch = &walk.patch;
        if (!core_holds(whole, patch) || core_holds(&near, patch))
            continue;
        double depth = vec3_dot(vec3_sub(near.middle, patch->center), up) - patch->radius;
        material = material ? material : patch->material;
        if (depth < 0 || depth > 2 * size || patch->material != material ||
            !placed_is_plain(&walk.at))
            return false;
        ground = box3_join(ground, patch_box(patch));
        area += patch->area * walk.count;
    }
    double across = box3_diagonal(ground);
    return material && across >= VAST * size && area > LEAST_COVER * across * across / 2;
}

bool ground_find_model(const photic_scene *scene, const core *whole, box3 *model) {
    patch_walk close_look = patch_walk_over(scene, PATCH_CLOSE_LOOK);
    return bound_the_rest(patch_walk_over(scene, PATCH_GLANCE), whole, model) &&
           bound_the_rest(close_look, whole, model) && vec3_is_finite(model->low) &&
           stands_on_ground(close_look, whole, *model);
}
