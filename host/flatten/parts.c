/* Decides which instances share a tree and which are copied into the world's, and writes the
 * records of their parts and placements. */
#include "flatten/flat_scene.h"

/* A copy of this many primitives is no bigger than a placement, and is quicker to trace. */
enum {
    ALWAYS_COPIED = 2
};

/* The instances of one run of shapes. Runs that start at the same shape form a list. */
typedef struct run {
    uint32_t shape_count, uses, prototype, next;
} run;

typedef struct part_writer {
    flat_scene *flat;
    scene_plan *plan;
    run *runs; /* one for each shape, then the rest of the lists */
    uint32_t run_count, part_count, placement_count;
} part_writer;

static run *run_of(part_writer *writer, const instance *instance) {
    run *found = &writer->runs[instance->first_shape];
    while (found->shape_count && found->shape_count != instance->shape_count) {
        if (!found->next)
            found->next = writer->run_count++;
        found = &writer->runs[found->next];
    }
    if (!found->shape_count)
        *found = (run){.shape_count = instance->shape_count, .prototype = NONE};
    return found;
}

static bool keeps_solids_round(const transform *t) {
    double scale2 = vec3_dot(transform_column(t, 0), transform_column(t, 0));
    for (int i = 0; i < 3; i++)
        for (int k = i; k < 3; k++) {
            double product = vec3_dot(transform_column(t, i), transform_column(t, k));
            if (fabs(product - (i == k ? scale2 : 0)) > 1e-7 * scale2)
                return false;
        }
    return true;
}

static bool keeps_directions(const transform *t) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            if (t->m[row][column] != (row == column ? t->m[0][0] : 0))
                return false;
    return t->m[0][0] > 0;
}

static bool needs_own_tree(const photic_scene *scene, const instance *instance, uint32_t uses) {
    uint64_t primitives = 0;
    for (uint32_t i = 0; i < instance->shape_count; i++) {
        const shape *shape = &scene->shapes.items[instance->first_shape + i];
        if (shape->radii && !keeps_solids_round(&instance->to_world))
            return true;
        primitives += shape->count;
    }
    return uses > 1 && primitives > ALWAYS_COPIED;
}

static photic_status add_placement(part_writer *writer, const transform *to_world,
                                   photic_error *error) {
    transform to_local;
    if (!transform_invert(to_world, &to_local))
        return FAIL_INPUT(error, "an object is too small to place in a scene of this size");
    placement_record record = {.first_part = writer->part_count};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            record.to_world[row][column] = (float)to_world->m[row][column];
            record.to_local[row][column] = (float)to_local.m[row][column];
        }
    placement_record *placements = writer->flat->buffers[BUFFER_PLACEMENTS].bytes;
    placements[writer->placement_count++] = record;
    return PHOTIC_OK;
}

/* Only directions go through a copy's placement, so it is kept at a size that floats can hold. */
static transform directions_of(const transform *t) {
    double scale = 1 / cbrt(fabs(transform_determinant(t)));
    transform result = {0};
    for (int row = 0; row < 3; row++)
        vec3_store(vec3_scale(vec3_from(t->m[row]), scale), result.m[row]);
    return result;
}

static photic_status add_use(part_writer *writer, const instance *instance, run *run,
                             const transform *to_device, photic_error *error) {
    scene_plan *plan = writer->plan;
    if (run->prototype == NONE) {
        run->prototype = (uint32_t)plan->prototypes.count;
        space own =
            space_for(writer->flat->scene, NULL, instance->first_shape, instance->shape_count);
        if (!ARRAY_PUSH(plan->prototypes,
                        (prototype){instance->first_shape, instance->shape_count, own}))
            return FAIL_MEMORY(error);
    }
    space own = plan->prototypes.items[run->prototype].space;
    transform from_own =
        space_transform((space){vec3_scale(own.center, -own.scale), 1 / own.scale});
    prototype_use use = {run->prototype, writer->placement_count,
                         transform_compose(to_device, &from_own)};
    if (!ARRAY_PUSH(plan->uses, use))
        return FAIL_MEMORY(error);
    writer->flat->features |= FEATURE_INSTANCES;
    return add_placement(writer, &use.to_world, error);
}

static uint32_t part_features(uint32_t flags) {
    return (flags & SOLID_BITS) | (flags & PART_HIDES_BACK ? FEATURE_HIDDEN_BACKS : 0) |
           (flags & PART_CUT_OUT ? FEATURE_CUT_OUTS : 0) |
           (flags & PART_BLENDS ? FEATURE_BLENDING : 0) |
           (flags & PART_TRANSMITS ? FEATURE_GLASS : 0);
}

static photic_status add_instance(part_writer *writer, const instance *instance,
                                  photic_error *error) {
    flat_scene *flat = writer->flat;
    const photic_scene *scene = flat->scene;
    transform into_space = space_transform(flat->space);
    transform to_device = transform_compose(&into_space, &instance->to_world);
    run *run = run_of(writer, instance);
    uint32_t placement = writer->placement_count;
    uint32_t flags = keeps_directions(&instance->to_world) ? 0 : PART_TURNED;
    if (transform_determinant(&instance->to_world) < 0)
        flags |= PART_MIRRORED;
    if (needs_own_tree(scene, instance, run->uses)) {
        flags |= PART_INSTANCED;
        TRY(add_use(writer, instance, run, &to_device, error));
    } else if (flags & PART_TURNED) {
        transform directions = directions_of(&instance->to_world);
        TRY(add_placement(writer, &directions, error));
    }
    part_record *parts = flat->buffers[BUFFER_PARTS].bytes;
    for (uint32_t i = instance->first_shape; i < instance->first_shape + instance->shape_count;
         i++) {
        const shape *shape = &scene->shapes.items[i];
        uint32_t material = instance_material(instance, shape);
        uint32_t own = material_part_flags(&scene->materials.items[material], shape);
        if (!(flags & PART_INSTANCED) &&
            !ARRAY_PUSH(writer->plan->copies, (leaf_shape){shape, to_device, writer->part_count}))
            return FAIL_MEMORY(error);
        parts[writer->part_count++] = (part_record){.flags = flags | own,
                                                    .shape = i,
                                                    .material = material,
                                                    .object = instance->object,
                                                    .placement = placement,
                                                    .emitter = NONE};
        flat->features |= part_features(own);
    }
    return PHOTIC_OK;
}

photic_status flatten_parts(flat_scene *flat, scene_plan *plan, photic_error *error) {
    const photic_scene *scene = flat->scene;
    const instance *instances = scene->instances.items;
    size_t count = scene->instances.count;
    size_t parts = 0;
    for (size_t i = 0; i < count; i++)
        parts += instances[i].shape_count;
    if (parts > CHILD_INDEX)
        return FAIL_INPUT(error, "the scene places %zu shapes; the limit is %u", parts,
                          CHILD_INDEX);
    TRY(flat_allocate(flat, BUFFER_PARTS, parts, sizeof(part_record), error));
    TRY(flat_allocate(flat, BUFFER_PLACEMENTS, count, sizeof(placement_record), error));
    part_writer writer = {.flat = flat,
                          .plan = plan,
                          .runs = memory_allocate_zeroed(scene->shapes.count + count, sizeof(run)),
                          .run_count = (uint32_t)scene->shapes.count};
    if (!writer.runs)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        run_of(&writer, &instances[i])->uses++;
    photic_status status = PHOTIC_OK;
    for (size_t i = 0; i < count && status == PHOTIC_OK; i++)
        status = add_instance(&writer, &instances[i], error);
    flat->buffers[BUFFER_PLACEMENTS].size = writer.placement_count * sizeof(placement_record);
    free(writer.runs);
    return status;
}
