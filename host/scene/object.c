#include "scene/object.h"

#include "scene/access.h"
#include "scene/check.h"
#include "scene/store.h"

#include <string.h>

photic_status scene_add_object(photic_scene *scene, const char *name, uint32_t *index,
                               photic_error *error) {
    uint32_t id;
    TRY(slots_find(&scene->object_slots, "objects", 1, LIMIT_INSTANCES, &id, error));
    if (!ARRAY_RESERVE(scene->objects, (size_t)id + 1))
        return FAIL_MEMORY(error);
    TRY(names_set(&scene->object_names, id, name, error));
    scene->objects.items[id] = (scene_object){0};
    scene->objects.count = slots_fill(&scene->object_slots, id);
    scene->is_lone_model = false;
    if (index)
        *index = id;
    return PHOTIC_OK;
}

transform object_pose(const photic_scene *scene, uint32_t object) {
    const scene_object *own = &scene->objects.items[object];
    if (own->is_plain)
        return scene->instances.items[own->first_instance].to_world;
    return own->frames ? own->frames[0] : transform_identity();
}

transform member_under(const photic_scene *scene, object_member member, const transform *pose) {
    const scene_object *own = &scene->objects.items[member.object];
    if (own->is_plain)
        return *pose;
    return transform_compose(pose, own->frames ? &own->frames[1 + member.number]
                                               : &member.instance->to_world);
}

photic_status object_check_pose(const photic_scene *scene, uint32_t object, const double *rows,
                                transform *pose, photic_error *error) {
    TRY(slot_check(&scene->object_slots, "object", object, error));
    TRY(transform_from_rows(rows, pose, error));
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m)) {
        transform to_world = member_under(scene, m, pose);
        TRY(placing_check(scene, m.instance, &to_world, error));
    }
    return scene->objects.items[object].is_plain ? PHOTIC_OK : transform_check(pose, error);
}

/* Until an object is posed, its instances' own transforms say all there is to know. */
static photic_status keep_frames(photic_scene *scene, uint32_t object, photic_error *error) {
    scene_object *own = &scene->objects.items[object];
    if (own->is_plain || own->frames)
        return PHOTIC_OK;
    size_t count = 1;
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m))
        count++;
    transform *frame = own->frames = memory_allocate(count, sizeof *own->frames);
    if (!frame)
        return FAIL_MEMORY(error);
    *frame = transform_identity();
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m))
        *++frame = m.instance->to_world;
    return PHOTIC_OK;
}

static uint64_t touch_object(photic_scene *scene, scene_aspect aspect, uint32_t object) {
    const scene_object *own = &scene->objects.items[object];
    return scene_touch_range(scene, aspect, own->first_instance, own->end_instance);
}

static photic_status set_pose(photic_scene *scene, uint32_t object, const double *rows,
                              photic_error *error) {
    transform pose;
    TRY(object_check_pose(scene, object, rows, &pose, error));
    TRY(keep_frames(scene, object, error));
    uint64_t revision = touch_object(scene, ASPECT_POSES, object);
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m)) {
        instance *moved = m.instance;
        transform to_world = member_under(scene, m, &pose);
        instance_move(scene, moved, &to_world);
        moved->edited = revision;
    }
    if (scene->objects.items[object].frames)
        scene->objects.items[object].frames[0] = pose;
    scene->bounds_are_stale = true;
    return PHOTIC_OK;
}

photic_status photic_scene_set_pose(photic_scene *scene, uint32_t object, const double *pose,
                                    photic_error *error) {
    REQUIRE(scene && pose, error);
    return EDITING(scene, error, set_pose(scene, object, pose, error));
}

static photic_status set_visible(photic_scene *scene, uint32_t object, bool visible,
                                 photic_error *error) {
    TRY(slot_check(&scene->object_slots, "object", object, error));
    if (scene->objects.items[object].is_hidden != visible)
        return PHOTIC_OK;
    scene->objects.items[object].is_hidden = !visible;
    uint64_t revision = touch_object(scene, ASPECT_INSTANCES, object);
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m)) {
        instance *member = m.instance;
        instance_show(scene, member, visible);
        member->edited = revision;
    }
    scene->bounds_are_stale = true;
    return PHOTIC_OK;
}

photic_status photic_scene_set_visible(photic_scene *scene, uint32_t object, bool visible,
                                       photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error, set_visible(scene, object, visible, error));
}

static photic_status set_material(photic_scene *scene, uint32_t object, int32_t material,
                                  photic_error *error) {
    TRY(slot_check(&scene->object_slots, "object", object, error));
    TRY(slot_check(&scene->material_slots, "material", (uint32_t)material, error));
    size_t litter = 0;
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m)) {
        litter += material_weight(scene, m.instance->material);
        m.instance->material = material;
    }
    touch_object(scene, ASPECT_INSTANCES, object);
    scene_litter(scene, litter);
    return PHOTIC_OK;
}

photic_status photic_scene_set_object_material(photic_scene *scene, uint32_t object,
                                               uint32_t material, photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error, set_material(scene, object, (int32_t)material, error));
}

/* Its instances stay in the list, empty and ownerless, until the scene is tidied. */
static photic_status remove_object(photic_scene *scene, uint32_t object, photic_error *error) {
    TRY(slot_check(&scene->object_slots, "object", object, error));
    size_t litter = 0;
    bool was_animated = false;
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m)) {
        instance *member = m.instance;
        instance_show(scene, member, false);
        litter += instance_weight(scene, member);
        was_animated |= member->animation != NULL;
        member->animation = NULL;
        member->run_length = 0;
        member->object = UINT32_MAX;
    }
    touch_object(scene, ASPECT_INSTANCES, object);
    free(scene->objects.items[object].frames);
    scene->objects.items[object] = (scene_object){0};
    scene->objects.count = slots_vacate(&scene->object_slots, object);
    names_clear(&scene->object_names, object, scene->objects.count);
    scene->bounds_are_stale = true;
    if (was_animated)
        scene_tidy(scene);
    else
        scene_litter(scene, litter);
    return PHOTIC_OK;
}

photic_status photic_scene_remove_object(photic_scene *scene, uint32_t object,
                                         photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error, remove_object(scene, object, error));
}

photic_status scene_add_posed_object(photic_scene *scene, const char *name, const instance *members,
                                     size_t count, const double *rows, uint32_t *object,
                                     photic_error *error) {
    transform identity = transform_identity(), pose = identity;
    if (rows)
        TRY(transform_from_rows(rows, &pose, error));
    TRY(transform_check(&pose, error));
    scene_object own = {.is_plain = count == 1 && !members->animation &&
                                    transform_equals(&members->to_world, &identity),
                        .was_added = true};
    for (size_t i = 0; i < count; i++) {
        instance placed = members[i];
        placed.to_world = transform_compose(&pose, &placed.to_world);
        TRY(instance_check(scene, &placed, error));
    }
    TRY(instances_reserve(scene, count, error));
    if (!own.is_plain && !(own.frames = memory_allocate(1 + count, sizeof *own.frames)))
        return FAIL_MEMORY(error);
    uint32_t id;
    photic_status status = scene_add_object(scene, name, &id, error);
    if (status != PHOTIC_OK) {
        free(own.frames);
        return status;
    }
    scene->objects.items[id] = own;
    for (size_t i = 0; own.frames && i <= count; i++)
        own.frames[i] = i ? members[i - 1].to_world : pose;
    for (size_t i = 0; i < count; i++) {
        instance placed = members[i];
        placed.to_world = own.is_plain ? pose : transform_compose(&pose, &placed.to_world);
        placed.object = id;
        instance_append(scene, &placed);
    }
    if (object)
        *object = id;
    return PHOTIC_OK;
}

static photic_status add_instance(photic_scene *scene, uint32_t shape, uint32_t material,
                                  const double *matrix, uint32_t *object, photic_error *error) {
    TRY(slot_check(&scene->material_slots, "material", material, error));
    instance placed = {.to_world = transform_identity(),
                       .first_shape = shape,
                       .shape_count = 1,
                       .material = (int32_t)material};
    return scene_add_posed_object(scene, NULL, &placed, 1, matrix, object, error);
}

photic_status photic_scene_add_instance(photic_scene *scene, uint32_t shape, uint32_t material,
                                        const double *matrix, uint32_t *object,
                                        photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error, add_instance(scene, shape, material, matrix, object, error));
}

static photic_status copy_object(photic_scene *scene, uint32_t original, const double *pose,
                                 uint32_t *object, photic_error *error) {
    TRY(slot_check(&scene->object_slots, "object", original, error));
    const scene_object *own = &scene->objects.items[original];
    instance *members = memory_allocate(own->end_instance - own->first_instance, sizeof *members);
    if (!members)
        return FAIL_MEMORY(error);
    transform at_rest = transform_identity();
    uint32_t count = 0;
    for (object_member m = member_first(scene, original); m.instance; m = member_next(scene, m)) {
        members[count] = *m.instance;
        members[count].shape_count = members[count].run_length;
        members[count].to_world = member_under(scene, m, &at_rest);
        count++;
    }
    photic_status status = scene_add_posed_object(scene, scene->object_names.items[original],
                                                  members, count, pose, object, error);
    free(members);
    return status;
}

photic_status photic_scene_copy_object(photic_scene *scene, uint32_t original, const double *pose,
                                       uint32_t *object, photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error, copy_object(scene, original, pose, object, error));
}
