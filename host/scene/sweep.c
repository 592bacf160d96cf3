/* The room that an animation takes. One box round it would frame it loosely from any side but its
 * own. So each sampled pose of a track is cut by a grid, and leaves the tight box of each cell. */
#include "scene/animation.h"
#include "scene/object.h"
#include "scene/reach.h"

enum {
    FINEST_GRID = 8,
    FEWEST_SAMPLES = 16,
    MOST_SAMPLES = 256,
    /* Over all samples, if these allow more than the fewest. */
    SAMPLED_VERTICES = 1 << 20,
    SAMPLED_CELLS = 1 << 17,
    EXACT_VERTICES = 1 << 22 /* in one pose; past them each shape's box stands in for it */
};

typedef struct grid {
    int side;
    bool is_exact;
    const bool *kept; /* for each vertex that is yet to come in this pose, or NULL for all */
    vec3 low, cells_per_unit;
    box3 cells[FINEST_GRID * FINEST_GRID * FINEST_GRID];
} grid;

static void grid_add(grid *grid, vec3 center, vec3 extent) {
    vec3 place = vec3_mul(vec3_sub(center, grid->low), grid->cells_per_unit);
    int index = 0;
    for (int axis = 0; axis < 3; axis++) {
        double along = vec3_at(place, axis);
        index = index * grid->side + (along > 0 ? (int)MIN(along, grid->side - 1) : 0);
    }
    box3 *cell = &grid->cells[index];
    *cell = box3_join(*cell, (box3){vec3_sub(center, extent), vec3_add(center, extent)});
}

static void grid_add_shape(grid *grid, const shape *shape, const transform *to_world) {
    vec3 ball = {vec3_length(vec3_from(to_world->m[0])), vec3_length(vec3_from(to_world->m[1])),
                 vec3_length(vec3_from(to_world->m[2]))};
    for (size_t i = 0; grid->is_exact && i < shape->vertex_count; i++)
        if (!grid->kept || grid->kept[i])
            grid_add(grid, transform_point(to_world, shape_position(shape, i)),
                     vec3_scale(ball, shape_radius_at(shape, i)));
    for (int corner = 0; !grid->is_exact && corner < 8; corner++)
        grid_add(grid, transform_point(to_world, box3_corner(shape->bounds, corner)),
                 (vec3){0, 0, 0});
}

/* False when memory runs out. */
static bool sweep_pose(const photic_scene *scene, uint32_t object, track *track, grid *grid) {
    box3 whole = box3_empty();
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m))
        whole = box3_join(
            whole, transform_box(&m.instance->to_world, run_bounds(scene, m.instance->first_shape,
                                                                   m.instance->run_length)));
    vec3 size = vec3_sub(whole.high, whole.low);
    grid->low = whole.low;
    grid->cells_per_unit = (vec3){grid->side / size.x, grid->side / size.y, grid->side / size.z};
    box3 *end = grid->cells + (ptrdiff_t)grid->side * grid->side * grid->side;
    for (box3 *cell = grid->cells; cell < end; cell++)
        *cell = box3_empty();
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m))
        for (uint32_t k = 0; k < m.instance->run_length; k++) {
            const shape *shape = &scene->shapes.items[m.instance->first_shape + k];
            if (k < m.instance->shape_count)
                grid_add_shape(grid, shape, &m.instance->to_world);
            grid->kept = grid->kept ? grid->kept + shape->vertex_count : NULL;
        }
    box_list *boxes = grid->kept ? &track->core : &track->swept;
    for (const box3 *cell = grid->cells; cell < end; cell++) {
        if (vec3_is_finite(cell->low) && !ARRAY_PUSH(*boxes, *cell))
            return false;
        track->whole = box3_join(track->whole, *cell);
    }
    return true;
}

static bool is_swept(const track *track) {
    return track->moves || track->deforms;
}

static uint64_t count_vertices(const photic_scene *scene, uint64_t *tracks) {
    uint64_t vertices = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *at = &scene->instances.items[i];
        *tracks += at->animation && instance_mount(at)->leads;
        for (uint32_t k = 0; at->animation && k < at->run_length; k++)
            vertices += scene->shapes.items[at->first_shape + k].vertex_count;
    }
    return vertices;
}

static photic_status choose_samples(scene_animation *animation, const double *keys,
                                    size_t key_count, photic_error *error) {
    uint64_t tracks = 0, vertices = count_vertices(animation->scene, &tracks);
    size_t samples = MIN(SAMPLED_VERTICES / (vertices + 1), SAMPLED_CELLS / (tracks + 1));
    samples = MAX(MIN(samples, MOST_SAMPLES), FEWEST_SAMPLES);
    /* Keys hold the jumps and the turning points, and even steps the arcs between them. */
    size_t at_keys = MIN(key_count, samples / 2), steps = samples - at_keys - 1;
    for (size_t i = 0; i < samples; i++) {
        double time = i < at_keys ? keys[i * key_count / at_keys]
                                  : animation->duration * (double)(i - at_keys) / (double)steps;
        if (!ARRAY_PUSH(animation->samples, time))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

static photic_status sweep(scene_animation *animation, const bool *kept, photic_error *error) {
    photic_scene *scene = animation->scene;
    uint64_t tracks = 0, vertices = count_vertices(scene, &tracks);
    double side = cbrt((double)SAMPLED_CELLS / (double)(animation->samples.count * MAX(tracks, 1)));
    grid grid = {.side = (int)fmin(fmax(round(side), 1), FINEST_GRID),
                 .is_exact = vertices <= EXACT_VERTICES};
    for (size_t i = 0; i < animation->samples.count; i++) {
        TRY(scene_play(scene, animation->samples.items[i], error));
        grid.kept = kept;
        for (uint32_t object = 0; object < animation->track_count; object++) {
            track *track = &animation->tracks[object];
            if (is_swept(track) && !sweep_pose(scene, object, track, &grid))
                return FAIL_MEMORY(error);
        }
    }
    return PHOTIC_OK;
}

photic_status animation_start(scene_animation *animation, const double *keys, size_t key_count,
                              photic_error *error) {
    photic_scene *scene = animation->scene;
    for (size_t i = 0; i < scene->lights.count; i++)
        if (!ARRAY_PUSH(animation->lights, scene->lights.items[i]))
            return FAIL_MEMORY(error);
    animation->has_camera = scene->cameras.count > 0;
    if (animation->has_camera)
        animation->camera = scene->cameras.items[0];
    TRY(choose_samples(animation, keys, key_count, error));
    TRY(sweep(animation, NULL, error));
    scene->bounds_are_stale = true, scene->measured = 0;
    scene_measure(scene);
    animation->bounds = scene->bounds;
    fitting own = {transform_identity(), 0, scene->lights.count, animation->has_camera};
    return ARRAY_PUSH(animation->fittings, own) ? scene_play(scene, 0, error) : FAIL_MEMORY(error);
}

/* In the order of sweep_pose. What is not shown yet is kept. */
static bool *test_vertices(const photic_scene *scene, uint32_t object, point_test *keeps,
                           const void *user, bool *kept) {
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m))
        for (uint32_t k = 0; k < m.instance->run_length; k++) {
            const shape *shape = &scene->shapes.items[m.instance->first_shape + k];
            for (size_t i = 0; i < shape->vertex_count; i++)
                *kept++ =
                    k >= m.instance->shape_count ||
                    keeps(user, transform_point(&m.instance->to_world, shape_position(shape, i)));
        }
    return kept;
}

photic_status animation_sweep_core(scene_animation *animation, point_test *keeps, const void *user,
                                   photic_error *error) {
    photic_scene *scene = animation->scene;
    uint64_t vertices = count_vertices(scene, &(uint64_t){0});
    if (vertices > EXACT_VERTICES)
        return PHOTIC_OK;
    bool *kept = memory_allocate(vertices, sizeof *kept), *next = kept;
    if (!kept)
        return FAIL_MEMORY(error);
    for (uint32_t object = 0; object < animation->track_count; object++)
        if (is_swept(&animation->tracks[object]))
            next = test_vertices(scene, object, keeps, user, next);
    photic_status status = sweep(animation, kept, error);
    free(kept);
    TRY(status);
    animation->has_core = true;
    return scene_play(scene, 0, error);
}
