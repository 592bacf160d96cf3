/* Builds one tree for each shape, and one over their placements. */
#include "reference/world.h"

#include "scene/lace.h"
#include "scene/tangents.h"
#include "scene/veil.h"

#include "scene/identity.h"

static box3 primitive_box(const void *items, size_t index) {
    return shape_primitive_box(items, index);
}

static box3 placement_box(const void *world, size_t index) {
    const ref_placement *placement = &((const ref_world *)world)->placements[index];
    vec3 pad = {placement->rounding, placement->rounding, placement->rounding};
    return (box3){vec3_sub(placement->bounds.low, pad), vec3_add(placement->bounds.high, pad)};
}

static uint64_t identity_in_shape(const void *items, size_t index) {
    return primitive_identity(items, index);
}

/* An object of several shapes would be open without one that another object has too. */
static uint64_t placement_identity(const void *world, size_t index) {
    const ref_placement *placement = &((const ref_world *)world)->placements[index];
    const instance *placed = placement->instance;
    const scene_object *object = &((const ref_world *)world)->scene->objects.items[placed->object];
    bool is_all = placed->shape_count == 1 && object->end_instance - object->first_instance == 1;
    return placed_identity(placement->tree->identity + (is_all ? 0 : hash_mix(placed->object + 1)),
                           &placed->to_world, instance_material(placed, placement->shape));
}

static ref_placement place(const ref_world *world, const instance *instance, size_t shape_index) {
    const shape *shape = &world->scene->shapes.items[shape_index];
    ref_placement placement = {
        .instance = instance,
        .shape = shape,
        .tree = &world->shape_trees.items[shape_index],
        .corner_tangents = world->corner_tangents.items[shape_index],
        .material = &world->scene->materials.items[instance_material(instance, shape)],
        .bounds = transform_box(&instance->to_world, shape->bounds)};
    transform_invert(&instance->to_world, &placement.to_object);
    placement.is_veil = material_may_veil(placement.material) && shape_is_hollow(shape);
    placement.is_lace = shape_is_lace(world->scene, shape, placement.material);
    placement.size = box3_diagonal(placement.bounds);
    placement.rounding = 0x1p-48 * (vec3_length(box3_center(placement.bounds)) + placement.size +
                                    vec3_length(transform_column(&instance->to_world, 3)));
    return placement;
}

static photic_status build_shape_trees(ref_world *world, photic_error *error) {
    const photic_scene *scene = world->scene;
    while (world->shape_trees.count > scene->shapes.count)
        ref_tree_release(&world->shape_trees.items[--world->shape_trees.count]);
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const shape *shape = &scene->shapes.items[i];
        if (i == world->shape_trees.count && !ARRAY_PUSH(world->shape_trees, (ref_tree){0}))
            return FAIL_MEMORY(error);
        if (shape->count && MAX(shape->added, shape->edited) <= world->revision)
            continue;
        ref_tree *tree = &world->shape_trees.items[i];
        ref_tree_release(tree);
        TRY(ref_tree_build(tree, shape, shape->count, primitive_box, identity_in_shape, error));
    }
    world->revision = scene->revision;
    return PHOTIC_OK;
}

static void release_placements(ref_world *world) {
    ref_tree_release(&world->placement_tree);
    free(world->placements);
    world->placements = NULL;
    world->placement_count = 0;
}

const uint32_t *ref_mipmaps_of(const ref_world *world, mipmap_source source) {
    for (size_t i = 0; i < world->mipmaps.count; i++)
        if (mipmap_sources_equal(world->mipmaps.items[i].source, source))
            return world->mipmaps.items[i].words;
    return NULL;
}

static void release_mipmaps(ref_world *world) {
    while (world->mipmaps.count)
        free(world->mipmaps.items[--world->mipmaps.count].words);
}

static photic_status build_mipmaps(ref_world *world, photic_error *error) {
    const photic_scene *scene = world->scene;
    release_mipmaps(world);
    for (size_t i = 0; i < scene->materials.count * PHOTIC_MAP_COUNT; i++) {
        const photic_material *material = &scene->materials.items[i / PHOTIC_MAP_COUNT];
        if (!map_needs_mipmaps(scene, material, i % PHOTIC_MAP_COUNT))
            continue;
        mipmap_source source = mipmap_source_of(scene, material, i % PHOTIC_MAP_COUNT);
        if (ref_mipmaps_of(world, source))
            continue;
        ref_mipmaps own = {source, memory_allocate(mipmap_words(&scene->images.items[source.image]),
                                                   sizeof *own.words)};
        if (!own.words || !ARRAY_PUSH(world->mipmaps, own)) {
            free(own.words);
            return FAIL_MEMORY(error);
        }
        mipmap_build(scene, source, own.words);
    }
    return PHOTIC_OK;
}

static void release_tangents(ref_world *world) {
    while (world->corner_tangents.count)
        free(world->corner_tangents.items[--world->corner_tangents.count]);
}

static photic_status make_tangents(ref_world *world, photic_error *error) {
    const photic_scene *scene = world->scene;
    release_tangents(world);
    uint8_t *wanted = tangents_wanted(scene);
    bool done = wanted && ARRAY_RESERVE(world->corner_tangents, scene->shapes.count + 1);
    for (size_t i = 0; done && i < scene->shapes.count; i++) {
        float *own = wanted[i] ? tangents_make(&scene->shapes.items[i], wanted[i] - 1) : NULL;
        world->corner_tangents.items[world->corner_tangents.count++] = own;
        done = own || !wanted[i];
    }
    free(wanted);
    return done ? PHOTIC_OK : FAIL_MEMORY(error);
}

/* `posing` may be NULL. */
static photic_status place_all(ref_world *world, const posing *posing, photic_error *error) {
    const photic_scene *scene = world->scene;
    release_placements(world);
    size_t count = 0;
    for (size_t i = 0; i < scene->instances.count; i++)
        count += scene->instances.items[i].shape_count;
    if (count > UINT32_MAX)
        return FAIL_INPUT(error, "the reference cannot place %zu shapes", count);
    world->placements = memory_allocate(count, sizeof *world->placements);
    if (!world->placements)
        return FAIL_MEMORY(error);
    for (size_t i = 0, next = 0; i < scene->instances.count; i++) {
        bool is_posed =
            posing && next < posing->posed.count && posing->posed.items[next].index == i;
        const instance *instance =
            is_posed ? &world->posed.items[2 * next++] : &scene->instances.items[i];
        for (size_t j = 0; j < instance->shape_count; j++) {
            ref_placement *placement = &world->placements[world->placement_count++];
            *placement = place(world, instance, instance->first_shape + j);
            if (is_posed && world->posed_view < posing->job->view_count)
                placement->next_to_world = &instance[1].to_world;
        }
    }
    return ref_tree_build(&world->placement_tree, world, count, placement_box, placement_identity,
                          error);
}

photic_status ref_world_update(ref_world *world, photic_error *error) {
    world->posed_view = 0;
    TRY(build_mipmaps(world, error));
    TRY(make_tangents(world, error));
    TRY(build_shape_trees(world, error));
    return place_all(world, NULL, error);
}

photic_status ref_world_pose(ref_world *world, const posing *posing, uint32_t view,
                             photic_error *error) {
    if (!ARRAY_RESERVE(world->posed, 2 * posing->posed.count))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < 2 * posing->posed.count; i++) {
        world->posed.items[i] = *posing->posed.items[i / 2].member.instance;
        world->posed.items[i].to_world =
            posing_transform(posing, i % 2 ? posing_next_view(posing, view) : view, i / 2);
    }
    world->posed_view = view + 1;
    return place_all(world, posing, error);
}

photic_status ref_world_build(ref_world *world, const photic_scene *scene, photic_error *error) {
    *world = (ref_world){.scene = scene};
    for (size_t byte = 0; byte < COUNT_OF(world->linear); byte++)
        world->linear[byte] = srgb_to_linear((double)byte / 255);
    return ref_world_update(world, error);
}

void ref_world_release(ref_world *world) {
    for (size_t i = 0; i < world->shape_trees.count; i++)
        ref_tree_release(&world->shape_trees.items[i]);
    free(world->shape_trees.items);
    release_mipmaps(world);
    free(world->mipmaps.items);
    release_tangents(world);
    free(world->corner_tangents.items);
    free(world->posed.items);
    release_placements(world);
}
