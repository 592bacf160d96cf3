#include "studio/tether.h"

#include "scene/animation.h"
#include "scene/store.h"
#include "studio/body.h"

/* In sizes of the model. A number below this is also taken to be meant. */
#define TETHER 1e9

/* Gives how many vertices it has moved. */
static size_t draw_in(const placed_shape *at, const core *core) {
    const transform *to_world = &at->instance->to_world;
    transform to_object;
    if (!transform_invert(to_world, &to_object))
        return 0;
    size_t moved = 0;
    for (size_t vertex = 0; vertex < at->shape->vertex_count; vertex++) {
        vec3 own = shape_position(at->shape, vertex), point = transform_point(to_world, own);
        double share = TETHER * core->half_side / core_remoteness(core, point);
        if (share > 0.5 || vec3_length(own) < TETHER)
            continue;
        point = vec3_add_scaled(core->middle, vec3_sub(point, core->middle), share);
        vec3_store(transform_point(&to_object, point), at->shape->positions + 3 * vertex);
        moved++;
    }
    return moved;
}

photic_status tether_strays(photic_scene *scene, const char *path, const photic_notices *notices,
                            photic_error *error) {
    scene_measure(scene);
    if (box3_diagonal(scene->bounds) < TETHER || scene_is_animated(scene))
        return PHOTIC_OK;
    core core = body_outline(scene, false).core;
    size_t total = 0;
    for (placed_shape at = {0}; core.strays && placed_next(scene, &at);) {
        size_t moved = draw_in(&at, &core);
        photic_geometry kept = {.vertex_count = at.shape->vertex_count};
        if (moved) /* which measures it again */
            TRY(scene_set_vertices(scene, (uint32_t)(at.shape - scene->shapes.items), &kept,
                                   error));
        total += moved;
    }
    if (total)
        notify(notices, "%s: vertices over a billion times its size away are moved nearer (%zu)",
               path, total);
    return PHOTIC_OK;
}
