/* One box round an animation would frame it loosely from any side but its own. So each sampled pose
 * is cut by a grid, and leaves the tight box of each cell. */
#include "scene/animation.h"

#include "scene/reach.h"

enum {
    GRID = 8,
    FEWEST_SAMPLES = 16,
    MOST_SAMPLES = 256,
    SAMPLED_VERTICES = 1 << 20, /* over all samples, if that allows more than the fewest */
    EXACT_VERTICES = 1 << 22    /* in one pose; past them each shape's box stands in for it */
};

typedef struct grid {
    vec3 low, cells_per_unit;
    box3 cells[GRID * GRID * GRID];
} grid;

static int cell_along(double place) {
    return place > 0 ? (int)MIN(place, GRID - 1) : 0;
}

static void grid_add(grid *grid, vec3 center, vec3 extent) {
    vec3 place = vec3_mul(vec3_sub(center, grid->low), grid->cells_per_unit);
    box3 *cell = &grid->cells[(cell_along(place.x) * GRID + cell_along(place.y)) * GRID +
                              cell_along(place.z)];
    *cell = box3_join(*cell, (box3){vec3_sub(center, extent), vec3_add(center, extent)});
}

static void grid_add_shape(grid *grid, const shape *shape, const transform *to_world, bool exact) {
    vec3 ball = {vec3_length(vec3_from(to_world->m[0])), vec3_length(vec3_from(to_world->m[1])),
                 vec3_length(vec3_from(to_world->m[2]))};
    for (size_t i = 0; exact && i < shape->vertex_count; i++)
        grid_add(grid, transform_point(to_world, shape_position(shape, i)),
                 vec3_scale(ball, shape_radius_at(shape, i)));
    for (int corner = 0; !exact && corner < 8; corner++)
        grid_add(grid, transform_point(to_world, box3_corner(shape->bounds, corner)),
                 (vec3){0, 0, 0});
}

/* False when memory runs out. */
static bool sweep_pose(photic_scene *scene, bool exact) {
    scene_animation *animation = scene->animation;
    const instance *first = scene->instances.items, *end = first + scene->instances.count;
    box3 whole = box3_empty();
    for (const instance *at = first; at < end; at++)
        if (at->shape_count && animation_moves(animation, at->object))
            whole = box3_join(whole, transform_box(&at->to_world, run_bounds(scene, at->first_shape,
                                                                             at->shape_count)));
    vec3 size = vec3_sub(whole.high, whole.low);
    grid grid = {.low = whole.low, .cells_per_unit = {GRID / size.x, GRID / size.y, GRID / size.z}};
    for (size_t i = 0; i < COUNT_OF(grid.cells); i++)
        grid.cells[i] = box3_empty();
    for (const instance *at = first; at < end; at++)
        for (uint32_t k = 0; k < at->shape_count && animation_moves(animation, at->object); k++)
            grid_add_shape(&grid, &scene->shapes.items[at->first_shape + k], &at->to_world, exact);
    for (size_t i = 0; i < COUNT_OF(grid.cells); i++)
        if (vec3_is_finite(grid.cells[i].low) && !ARRAY_PUSH(animation->swept, grid.cells[i]))
            return false;
    return true;
}

static uint64_t count_moving_vertices(const photic_scene *scene) {
    uint64_t count = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *at = &scene->instances.items[i];
        for (uint32_t k = 0; k < at->run_length && animation_moves(scene->animation, at->object);
             k++)
            count += scene->shapes.items[at->first_shape + k].vertex_count;
    }
    return count;
}

static void hold_bounds(photic_scene *scene) {
    const scene_animation *animation = scene->animation;
    box3 bounds = box3_empty();
    uint64_t visited = 0;
    for (size_t i = 0; i < animation->swept.count; i++)
        bounds = box3_join(bounds, animation->swept.items[i]);
    for (size_t i = 0; i < scene->instances.count; i++)
        if (!animation_moves(animation, scene->instances.items[i].object))
            bounds = instance_bounds(scene, &scene->instances.items[i], bounds, &visited);
    scene->bounds = vec3_is_finite(bounds.low) ? bounds : (box3){0};
    scene->bounds_are_held = true;
}

photic_status scene_animate(photic_scene *scene, const scene_animation *animation,
                            const double *keys, size_t key_count, photic_error *error) {
    scene->animation = memory_duplicate(animation, 1, sizeof *animation);
    if (!scene->animation) {
        animation->destroy(animation->player);
        return FAIL_MEMORY(error);
    }
    uint64_t vertices = count_moving_vertices(scene);
    size_t samples = MAX(MIN(SAMPLED_VERTICES / (vertices + 1), MOST_SAMPLES), FEWEST_SAMPLES);
    /* Keys hold the jumps and the turning points, and even steps the arcs between them. */
    size_t at_keys = MIN(key_count, samples / 2), steps = samples - at_keys - 1;
    for (size_t i = 0; i < samples; i++) {
        double time = i < at_keys ? keys[i * key_count / at_keys]
                                  : animation->duration * (double)(i - at_keys) / (double)steps;
        TRY(animation->pose(animation->player, time, error));
        if (!sweep_pose(scene, vertices <= EXACT_VERTICES))
            return FAIL_MEMORY(error);
    }
    hold_bounds(scene);
    return animation->pose(animation->player, 0, error);
}
