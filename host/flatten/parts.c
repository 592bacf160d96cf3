/* The records of the instances' parts and placements. */
#include "flatten/flat_scene.h"
#include "scene/lace.h"
#include "scene/veil.h"

bool keeps_directions(const transform *t) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            if (t->m[row][column] != (row == column ? t->m[0][0] : 0))
                return false;
    return t->m[0][0] > 0;
}

static uint32_t part_features(uint32_t flags) {
    return (flags & SOLID_BITS) | (flags & PART_HIDES_BACK ? FEATURE_HIDDEN_BACKS : 0) |
           (flags & PART_CUT_OUT ? FEATURE_CUT_OUTS : 0) |
           (flags & PART_BLENDS ? FEATURE_BLENDING : 0) |
           (flags & PART_TRANSMITS ? FEATURE_GLASS : 0) | (flags & PART_VEIL ? FEATURE_VEILS : 0) |
           (flags & PART_LACE ? FEATURE_LACE : 0) |
           (flags & PART_INSTANCED ? FEATURE_INSTANCES : 0);
}

/* What takes a look at a shape to find, and is remembered for its next instance. */
typedef struct shape_look {
    bool is_known;
    uint32_t material, flags;
} shape_look;

static uint32_t look_flags(const photic_scene *scene, const part_record *part, shape_look *looks) {
    const photic_material *material = &scene->materials.items[part->material];
    const shape *shape = &scene->shapes.items[part->shape];
    shape_look *look = &looks[part->shape];
    if (!look->is_known || look->material != part->material)
        *look =
            (shape_look){true, part->material,
                         (material_may_veil(material) && shape_is_hollow(shape) ? PART_VEIL : 0) |
                             (shape_is_lace(scene, shape, material) ? PART_LACE : 0)};
    return look->flags;
}

static void write_parts(flat_scene *flat, const instance *instance, const planned_instance *planned,
                        shape_look *looks) {
    const photic_scene *scene = flat->scene;
    uint32_t flags = planned->is_loose || !keeps_directions(&instance->to_world) ? PART_TURNED : 0;
    if (planned->prototype)
        flags |= planned->is_posed ? PART_INSTANCED | PART_POSED : PART_INSTANCED;
    else if (transform_determinant(&instance->to_world) < 0)
        flags |= PART_MIRRORED;
    for (uint32_t i = 0; i < instance->run_length; i++) {
        const shape *shape = &scene->shapes.items[instance->first_shape + i];
        uint32_t material = instance_material(instance, shape);
        part_record *part = flat_part(flat, planned->first_part + i);
        *part = (part_record){
            .flags = flags | material_part_flags(&scene->materials.items[material], shape),
            .shape = instance->first_shape + i,
            .material = material,
            .object = instance->object,
            .placement = planned->placement,
            .emitter = NONE,
            .node = instance_node(scene, instance, shape)};
        part->flags |= look_flags(scene, part, looks);
        flat->features |=
            part_features(part->flags) | material_features(&scene->materials.items[material]);
    }
}

photic_status flatten_parts(flat_scene *flat, photic_error *error) {
    const scene_plan *plan = &flat->plan;
    /* Idle lanes read the first record, which may belong to an instance that has gone. */
    TRY(flat_allocate(flat, BUFFER_PARTS, plan->part_count, sizeof(part_record), error));
    if (plan->part_count)
        *flat_part(flat, 0) = (part_record){0};
    shape_look *looks = memory_allocate_zeroed(flat->scene->shapes.count + 1, sizeof *looks);
    if (!looks)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < plan->instances.count; i++)
        write_parts(flat, &flat->scene->instances.items[i], &plan->instances.items[i], looks);
    free(looks);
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

transform prototype_to_device(const flat_scene *flat, const prototype *prototype,
                              const transform *to_world) {
    transform result;
    double unit = 1 / prototype->space.scale;
    for (int row = 0; row < 3; row++) {
        vec3 entries = vec3_scale(vec3_from(to_world->m[row]), flat->space.scale);
        vec3_store(vec3_scale(entries, unit), result.m[row]);
        result.m[row][3] =
            vec3_dot(entries, prototype->space.center) +
            (to_world->m[row][3] - vec3_at(flat->space.center, row)) * flat->space.scale;
    }
    return result;
}

bool write_placement(const flat_scene *flat, const planned_instance *planned,
                     const transform *to_world, placement_record *record) {
    const prototype *prototype = planned->prototype;
    transform forward =
        prototype ? prototype_to_device(flat, prototype, to_world) : directions_of(to_world);
    transform backward;
    if (!transform_invert(&forward, &backward))
        return false;
    *record = (placement_record){.root = prototype ? prototype->tree.root : CHILD_EMPTY,
                                 .first_part = planned->first_part};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++) {
            record->to_world[row][column] = (float)forward.m[row][column];
            record->to_local[row][column] = (float)backward.m[row][column];
        }
    return true;
}

photic_status flatten_placements(flat_scene *flat, photic_error *error) {
    const scene_plan *plan = &flat->plan;
    TRY(flat_allocate(flat, BUFFER_PLACEMENTS, plan->placement_count, sizeof(placement_record),
                      error));
    if (plan->placement_count)
        *flat_placement(flat, 0) = (placement_record){0};
    for (size_t i = 0; i < plan->instances.count; i++) {
        const instance *instance = &flat->scene->instances.items[i];
        const planned_instance *planned = &plan->instances.items[i];
        if (instance->shape_count &&
            (planned->prototype || !keeps_directions(&instance->to_world)) &&
            !write_placement(flat, planned, &instance->to_world,
                             flat_placement(flat, planned->placement)))
            return FAIL_TOO_SMALL(error);
    }
    return PHOTIC_OK;
}
