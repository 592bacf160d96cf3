#include "scene/animation.h"

#include "scene/access.h"
#include "scene/fittings.h"
#include "scene/object.h"
#include "scene/reach.h"
#include "scene/store.h"

photic_status animation_create(photic_scene *scene, scene_animation **created,
                               photic_error *error) {
    scene_animation *animation = memory_allocate_zeroed(1, sizeof *animation);
    if (!animation || !ARRAY_PUSH(scene->animations, animation)) {
        free(animation);
        return FAIL_MEMORY(error);
    }
    animation->scene = scene;
    animation->tracks = memory_allocate_zeroed(scene->objects.count + 1, sizeof(track));
    if (!animation->tracks)
        return FAIL_MEMORY(error);
    animation->track_count = scene->objects.count;
    for (size_t i = 0; i < animation->track_count; i++)
        animation->tracks[i] = (track){transform_identity(), .whole = box3_empty()};
    *created = animation;
    return PHOTIC_OK;
}

void animation_destroy(scene_animation *animation) {
    if (animation->player)
        animation->destroy(animation->player);
    for (size_t i = 0; i < animation->track_count; i++) {
        free(animation->tracks[i].swept.items);
        free(animation->tracks[i].core.items);
    }
    free(animation->samples.items);
    free(animation->tracks);
    free(animation->lights.items);
    free(animation->mounts.items);
    free(animation->fittings.items);
    free(animation);
}

static photic_status add_mount(instance *instance, mount mount, photic_error *error) {
    if (!ARRAY_PUSH(instance->animation->mounts, mount))
        return FAIL_MEMORY(error);
    instance->mount = (uint32_t)instance->animation->mounts.count - 1;
    return PHOTIC_OK;
}

photic_status instance_carry(instance *instance, const transform *outer, photic_error *error) {
    instance->to_world = transform_compose(outer, &instance->to_world);
    if (!instance->animation)
        return PHOTIC_OK;
    mount carried = *instance_mount(instance);
    carried.outer = transform_compose(outer, &carried.outer);
    return add_mount(instance, carried, error);
}

static photic_status follow_track(photic_scene *scene, object_member member, photic_error *error) {
    instance *placed = member.instance;
    const track *track = instance_track(placed);
    scene_object *object = &scene->objects.items[member.object];
    if (!track || !track->moves)
        return PHOTIC_OK;
    if (!track->is_collapsed) {
        const mount *mount = instance_mount(placed);
        transform within = transform_compose(&track->place, &mount->inner);
        transform frame = transform_compose(&mount->outer, &within);
        transform to_world = object->frames ? transform_compose(object->frames, &frame) : frame;
        TRY(placing_check(scene, placed, &to_world, error));
        if (object->frames)
            object->frames[1 + member.number] = frame;
        instance_move(scene, placed, &to_world);
    }
    uint32_t shown = placed->shape_count;
    instance_show(scene, placed, !object->is_hidden);
    size_t index = (size_t)(placed - scene->instances.items);
    if (placed->shape_count != shown)
        scene_touch_item(scene, ASPECT_INSTANCES, index);
    placed->edited = scene_touch_item(scene, ASPECT_POSES, index);
    return PHOTIC_OK;
}

static photic_status follow_tracks(photic_scene *scene, photic_error *error) {
    for (uint32_t object = 0; object < scene->objects.count; object++)
        for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m))
            TRY(follow_track(scene, m, error));
    return PHOTIC_OK;
}

photic_status animation_mount(scene_animation *animation, photic_error *error) {
    photic_scene *scene = animation->scene;
    for (uint32_t object = 0; object < animation->track_count; object++)
        for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m)) {
            if (!animation->tracks[object].moves && !animation->tracks[object].deforms)
                break;
            m.instance->animation = animation;
            mount hung = {transform_identity(), m.instance->to_world, object, m.number == 0};
            TRY(add_mount(m.instance, hung, error));
        }
    animation->joined = scene->revision;
    scene->bounds_are_stale = true, scene->measured = 0;
    return follow_tracks(scene, error);
}

const shape *animation_shape(const scene_animation *animation, uint32_t index) {
    const photic_scene *scene = animation->scene;
    index += animation->first_shape;
    return slot_is_filled(&scene->shape_slots, index) &&
                   scene->shapes.items[index].added <= animation->joined
               ? &scene->shapes.items[index]
               : NULL;
}

photic_status animation_deform(scene_animation *animation, uint32_t index,
                               const photic_geometry *geometry, photic_error *error) {
    return scene_set_vertices(animation->scene, animation->first_shape + index, geometry, error);
}

static void move_fittings(const scene_animation *animation) {
    photic_scene *scene = animation->scene;
    for (size_t i = 0; i < animation->fittings.count; i++) {
        const fitting *at = &animation->fittings.items[i];
        if (at->has_camera && scene->cameras.count)
            scene->cameras.items[0] = camera_carried(animation->camera, &at->to_world);
        /* Lights that the user has put in their place stay. */
        if (!animation->moves_lights || scene->lights_given ||
            at->first_light + at->light_count > scene->lights.count)
            continue;
        for (size_t k = 0; k < at->light_count; k++)
            scene->lights.items[at->first_light + k] =
                light_carried(animation->lights.items[k], &at->to_world);
        scene_touch(scene, ASPECT_LIGHTS);
    }
}

/* With `seconds` NaN, each goes to the time that it had. */
static photic_status pose_all(photic_scene *scene, double seconds, photic_error *error) {
    for (size_t i = 0; i < scene->animations.count; i++) {
        scene_animation *animation = scene->animations.items[i];
        TRY(animation->pose(animation->player, isnan(seconds) ? animation->time : seconds, error));
        move_fittings(animation);
    }
    return follow_tracks(scene, error);
}

static bool shows_reshaped(const photic_scene *scene) {
    for (size_t i = 0; i < scene->instances.count; i++)
        if (scene->instances.items[i].animation &&
            instance_is_reshaped(scene, &scene->instances.items[i]))
            return true;
    return false;
}

photic_status scene_play(photic_scene *scene, double seconds, photic_error *error) {
    uint64_t arranged = scene->arranged;
    bool is_stale = scene->bounds_are_stale || shows_reshaped(scene);
    photic_status status = pose_all(scene, seconds, error);
    if (status != PHOTIC_OK)
        pose_all(scene, NAN, NULL);
    for (size_t i = 0; i < scene->animations.count; i++) {
        scene_animation *animation = scene->animations.items[i];
        animation->time = status == PHOTIC_OK ? seconds : animation->time;
        animation->played = scene->revision;
    }
    scene->arranged = arranged;
    scene->bounds_are_stale = is_stale;
    return status;
}
