#include "scene/skin/seams.h"

#include "scene/object.h"
#include "scene/reach.h"
#include "scene/skin/sets.h"
#include "scene/skin/weld.h"

/* Meshes in a row that their file has placed alike. */
typedef struct mesh_run {
    transform frame;
    ARRAY(const shape *) meshes;
    ARRAY(uint32_t) objects; /* of each */
} mesh_run;

static bool may_have_seams(const photic_scene *scene, const instance *placed) {
    return placed->shape_count && !placed->animation &&
           !scene->objects.items[placed->object].was_added;
}

uint64_t seams_key(const photic_scene *scene) {
    uint64_t key = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i];
        if (may_have_seams(scene, placed))
            key = hash_mix(hash_mix(key + placed->added) +
                           run_edited(scene, placed->first_shape, placed->shape_count));
    }
    return key;
}

static void join_at_seams(const mesh_run *run, const welded_mesh *welded, uint32_t *face_objects,
                          uint32_t *wholes) {
    for (size_t i = 0, face = 0; i < run->meshes.count; i++)
        for (uint32_t k = 0; k < run->meshes.items[i]->count; k++)
            face_objects[face++] = run->objects.items[i];
    size_t count;
    for (edge_use *uses = welded->uses; (count = uses_of_edge(welded, uses)); uses += count)
        if (count == 2)
            unite(wholes, face_objects[uses[0].side / 2], face_objects[uses[1].side / 2]);
}

static photic_status end_run(mesh_run *run, uint32_t *wholes, photic_error *error) {
    size_t count = run->meshes.count;
    photic_status status = PHOTIC_OK;
    if (count && run->objects.items[0] != run->objects.items[count - 1]) {
        welded_mesh welded;
        status = weld_meshes(run->meshes.items, count, &welded, error);
        uint32_t *face_objects = memory_allocate(welded.face_count, sizeof *face_objects);
        if (status == PHOTIC_OK && face_objects)
            join_at_seams(run, &welded, face_objects, wholes);
        else if (status == PHOTIC_OK)
            status = FAIL_MEMORY(error);
        free(face_objects);
        welded_release(&welded);
    }
    run->meshes.count = run->objects.count = 0;
    return status;
}

static photic_status add_member(const photic_scene *scene, object_member member, mesh_run *run,
                                uint32_t *wholes, photic_error *error) {
    transform at_rest = transform_identity(), frame = member_under(scene, member, &at_rest);
    if (!transform_equals(&frame, &run->frame))
        TRY(end_run(run, wholes, error));
    run->frame = frame;
    for (uint32_t k = 0; k < member.instance->shape_count; k++) {
        const shape *own = &scene->shapes.items[member.instance->first_shape + k];
        if (own->indices &&
            !(ARRAY_PUSH(run->meshes, own) && ARRAY_PUSH(run->objects, member.object)))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

static photic_status join_all(const photic_scene *scene, mesh_run *run, uint32_t *wholes,
                              photic_error *error) {
    for (uint32_t i = 0; i < scene->objects.count; i++)
        for (object_member m = member_first(scene, i); m.instance; m = member_next(scene, m))
            if (may_have_seams(scene, m.instance))
                TRY(add_member(scene, m, run, wholes, error));
    return end_run(run, wholes, error);
}

photic_status seams_join(const photic_scene *scene, uint32_t *wholes, photic_error *error) {
    part_all(wholes, scene->objects.count);
    mesh_run run = {0};
    photic_status status = join_all(scene, &run, wholes, error);
    free(run.meshes.items);
    free(run.objects.items);
    for (uint32_t i = 0; i < scene->objects.count; i++)
        wholes[i] = set_of(wholes, i);
    return status;
}
