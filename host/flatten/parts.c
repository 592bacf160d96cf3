/* The records of the instances' parts and placements. */
#include "base/hash.h"
#include "flatten/flat_scene.h"
#include "scene/lace.h"
#include "scene/veil.h"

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

/* Of all that an instance's tables as an emitter are made from. */
typedef struct glow_hashes {
    uint64_t *materials; /* each 0 until it is known */
    uint64_t parts;
} glow_hashes;

/* A glowing part keeps its place in those tables, which last while the hash is the same. */
static void note_glow(const flat_scene *flat, const instance *instance, uint32_t index,
                      part_record *part, glow_hashes *glow) {
    const photic_scene *scene = flat->scene;
    const photic_material *material = &scene->materials.items[part->material];
    int32_t image = material->maps[PHOTIC_MAP_EMISSION].image;
    uint64_t *own = &glow->materials[part->material];
    if (!*own)
        *own = hash_bytes(image < 0 ? 0 : scene->image_revisions.items[image], material,
                          sizeof *material);
    uint64_t facts[] = {index, *own, instance->added};
    glow->parts = hash_bytes(hash_bytes(glow->parts, facts, sizeof facts), part, sizeof *part);
    part->emitter = flat_part(flat, index)->emitter;
    part->patches = flat_part(flat, index)->patches;
}

static void write_parts(flat_scene *flat, const instance *instance, const planned_instance *planned,
                        shape_look *looks, glow_hashes *glow) {
    const photic_scene *scene = flat->scene;
    uint32_t flags = planned->is_loose || !keeps_directions(&instance->to_world) ? PART_TURNED : 0;
    if (planned->prototype)
        flags |= planned->is_posed ? PART_INSTANCED | PART_POSED : PART_INSTANCED;
    else if (transform_determinant(&instance->to_world) < 0)
        flags |= PART_MIRRORED;
    for (uint32_t i = 0; i < instance->run_length; i++) {
        const shape *shape = &scene->shapes.items[instance->first_shape + i];
        uint32_t material = instance_material(instance, shape);
        uint32_t index = planned->first_part + i;
        part_record part = {.flags = flags |
                                     material_part_flags(&scene->materials.items[material], shape),
                            .shape = instance->first_shape + i,
                            .material = material,
                            .object = instance->object,
                            .placement = planned->placement,
                            .emitter = NONE,
                            .node = instance_node(scene, instance, shape)};
        part.flags |= look_flags(scene, &part, looks) |
                      (flat->shapes.items[part.shape].wanted_tangents ? PART_CORNER_TANGENTS : 0);
        flat->features |=
            part_features(part.flags) | material_features(&scene->materials.items[material]);
        if (instance->shape_count && flat_material_glows(flat, material))
            note_glow(flat, instance, index, &part, glow);
        buffer_put(&flat->buffers[BUFFER_PARTS], index * sizeof part, &part, sizeof part);
    }
}

photic_status flatten_parts(flat_scene *flat, flat_update *update, photic_error *error) {
    const photic_scene *scene = flat->scene;
    const scene_plan *plan = &flat->plan;
    flat_buffer *buffer = &flat->buffers[BUFFER_PARTS];
    TRY(buffer_resize(buffer, plan->part_count * sizeof(part_record), error));
    shape_look *looks = memory_allocate_zeroed(scene->shapes.count + 1, sizeof *looks);
    glow_hashes glow = {.materials =
                            memory_allocate_zeroed(scene->materials.count, sizeof(uint64_t))};
    bool has_room = looks && glow.materials;
    index_set changed = changed_instances(flat, update);
    for (size_t n = 0; has_room && n < changed.count; n++) {
        planned_instance *planned = &plan->instances.items[index_at(changed, n)];
        glow.parts = 0;
        write_parts(flat, &scene->instances.items[index_at(changed, n)], planned, looks, &glow);
        update->emitters |= glow.parts != planned->glow;
        planned->glow = glow.parts;
    }
    free(looks);
    free(glow.materials);
    /* Idle lanes read the first record, which may belong to an instance that has gone. */
    size_t first = 0;
    while (first < scene->instances.count && scene->instances.items[first].run_length == 0)
        first++;
    if (plan->part_count &&
        (first == scene->instances.count || plan->instances.items[first].first_part))
        buffer_put(buffer, 0, &(part_record){0}, sizeof(part_record));
    update->emitters |= update->still;
    return has_room ? PHOTIC_OK : FAIL_MEMORY(error);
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

photic_status flatten_placements(flat_scene *flat, const flat_update *update, photic_error *error) {
    const scene_plan *plan = &flat->plan;
    flat_buffer *buffer = &flat->buffers[BUFFER_PLACEMENTS];
    placement_record record;
    TRY(buffer_resize(buffer, plan->placement_count * sizeof record, error));
    for (size_t i = 0; i < (update->still ? plan->instances.count : plan->loose.count); i++) {
        size_t index = update->still ? i : plan->loose.items[i];
        const instance *instance = &flat->scene->instances.items[index];
        const planned_instance *planned = &plan->instances.items[index];
        if (!instance->shape_count ||
            (!planned->prototype && keeps_directions(&instance->to_world)))
            continue;
        if (!write_placement(flat, planned, &instance->to_world, &record))
            return FAIL_TOO_SMALL(error);
        buffer_put(buffer, planned->placement * sizeof record, &record, sizeof record);
    }
    return PHOTIC_OK;
}
