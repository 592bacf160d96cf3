#include "studio/patch.h"

#include "base/hash.h"
#include "scene/crossing.h"

bool placed_next(const photic_scene *scene, placed_shape *at) {
    while (!at->instance || at->next_shape == at->instance->shape_count) {
        if (at->next_instance >= scene->instances.count)
            return false;
        at->instance = &scene->instances.items[at->next_instance];
        at->next_instance += 1 + at->skip;
        at->next_shape = 0;
    }
    at->shape = &scene->shapes.items[at->instance->first_shape + at->next_shape++];
    at->material = &scene->materials.items[instance_material(at->instance, at->shape)];
    return true;
}

patch patch_at(const placed_shape *at, uint32_t primitive) {
    const transform *to_world = &at->instance->to_world;
    double volume = transform_determinant(to_world);
    patch result = {.is_solid = at->shape->kind != SHAPE_TRIANGLES, .material = at->material};
    vec3 *p = result.corners;
    int corners = shape_corners(at->shape);
    for (int i = 0; i < corners; i++) {
        p[i] = transform_point(to_world, shape_corner(at->shape, primitive, i));
        result.center = vec3_add_scaled(result.center, p[i], 1.0 / corners);
    }
    for (int i = corners; i < 3; i++)
        p[i] = result.center;
    if (result.is_solid) {
        double scale = cbrt(fabs(volume));
        result.radius = at->shape->radii[primitive] * scale;
        result.area = exact_kind_of(at->shape)->area(at->shape, primitive) * scale * scale / 4;
        return result;
    }
    result.front =
        vec3_scale(vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0])), copysign(0.5, volume));
    result.area = vec3_length(result.front);
    return result;
}

box3 patch_box(const patch *patch) {
    vec3 radius = {patch->radius, patch->radius, patch->radius};
    box3 box = box3_empty();
    for (int i = 0; i < 3; i++)
        box = box3_grow(box, patch->corners[i]);
    return (box3){vec3_sub(box.low, radius), vec3_add(box.high, radius)};
}

/* The strides are odd, so as not to keep step with things that come in pairs. */
patch_walk patch_walk_over(const photic_scene *scene, patch_effort effort) {
    size_t instance_stride = scene->instances.count / effort | 1;
    return (patch_walk){.scene = scene,
                        .at.skip = instance_stride - 1,
                        .stride = kinds_total(scene->placed) / instance_stride / effort | 1};
}

patch_walk patch_walk_through(const photic_scene *scene, patch_effort effort, patch_filter filter) {
    patch_walk walk = patch_walk_over(scene, effort);
    walk.filter = filter;
    return walk;
}

static bool step(patch_walk *walk) {
    if (!walk->at.shape || walk->next >= walk->at.shape->count) {
        if (!placed_next(walk->scene, &walk->at))
            return false;
        walk->next = 0;
    }
    uint64_t run = MIN(walk->stride, walk->at.shape->count - walk->next);
    /* At random, or every instance of a shape would give the same primitive. */
    uint64_t pick = run > 1 ? hash_mix(walk->at.next_instance << 32 | walk->next) % run : 0;
    walk->patch = patch_at(&walk->at, (uint32_t)(walk->next + pick));
    walk->count = (double)(run * (1 + walk->at.skip));
    walk->next += run;
    return true;
}

bool patch_next(patch_walk *walk) {
    while (step(walk))
        if (!walk->filter.keeps || walk->filter.keeps(walk->filter.user, &walk->patch))
            return true;
    return false;
}
