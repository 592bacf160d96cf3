/* Objects: the instances that share an id, and move, hide and go as one. */
#ifndef PHOTIC_SCENE_OBJECT_H
#define PHOTIC_SCENE_OBJECT_H

#include "scene/scene.h"

/* A place in the walk over one object's instances, which ends when `instance` is NULL. */
typedef struct object_member {
    instance *instance;
    uint32_t object, number;
} object_member;

static inline object_member member_from(const photic_scene *scene, uint32_t object, uint32_t number,
                                        size_t index) {
    for (; index < scene->objects.items[object].end_instance; index++)
        if (scene->instances.items[index].object == object)
            return (object_member){&scene->instances.items[index], object, number};
    return (object_member){NULL, object, number};
}

static inline object_member member_first(const photic_scene *scene, uint32_t object) {
    return member_from(scene, object, 0, scene->objects.items[object].first_instance);
}

static inline object_member member_next(const photic_scene *scene, object_member member) {
    return member_from(scene, member.object, member.number + 1,
                       (size_t)(member.instance - scene->instances.items) + 1);
}

transform object_pose(const photic_scene *scene, uint32_t object);
/* The member's transform if its object had this pose. */
transform member_under(const photic_scene *scene, object_member member, const transform *pose);
/* Reads a pose of 16 numbers by rows, and checks that the object can take it. */
photic_status object_check_pose(const photic_scene *scene, uint32_t object, const double *rows,
                                transform *pose, photic_error *error);

/* Adds an object of `count` instances, whose transforms lead to the object's own coordinates.
 * `rows` is its pose, or NULL for none. A failure adds nothing. */
photic_status scene_add_posed_object(photic_scene *scene, const char *name, const instance *members,
                                     size_t count, const double *rows, uint32_t *object,
                                     photic_error *error);

#endif
