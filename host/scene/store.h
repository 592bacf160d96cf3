/* What the files of this folder share to keep the scene's lists. */
#ifndef PHOTIC_SCENE_STORE_H
#define PHOTIC_SCENE_STORE_H

#include "scene/scene.h"

/* Names a vacant slot, or the one after the last. An empty name is stored as NULL. */
photic_status names_set(name_list *names, uint32_t index, const char *name, photic_error *error);
/* Forgets one name, and cuts the list to `count`. */
void names_clear(name_list *names, uint32_t index, size_t count);

/* That the scene may store `count` more primitives, in a shape of `vertex_count` vertices. */
photic_status shape_size_check(const photic_scene *scene, size_t count, size_t vertex_count,
                               photic_error *error);
/* `values` may be NULL, and has `width` numbers a vertex. */
photic_status check_finite(const char *name, const float *values, size_t vertex_count, size_t width,
                           photic_error *error);
/* Checks a shape's vertices, and sets its bounds. */
photic_status shape_finish_vertices(shape *shape, photic_error *error);
void shape_normalize_normals(shape *mesh);
/* As photic_scene_set_vertices, within an edit. */
photic_status scene_set_vertices(photic_scene *scene, uint32_t index, const photic_geometry *given,
                                 photic_error *error);
/* Makes room for `count` shapes in a row. */
photic_status shapes_reserve(photic_scene *scene, size_t count, uint32_t *first,
                             photic_error *error);
/* Takes over a shape that is checked already, into a reserved slot. */
void shape_store(photic_scene *scene, shape *shape, uint32_t index);

/* As scene_add_image, but the pixels are not freed, only lost. */
photic_status image_store(photic_scene *scene, const byte_image *image, const char *name,
                          uint32_t *index, photic_error *error);

static inline void object_extend(scene_object *object, uint32_t instance) {
    if (object->end_instance == 0)
        object->first_instance = instance;
    object->end_instance = instance + 1;
}

photic_status transform_check(const transform *t, photic_error *error);
photic_status placed_box_check(const transform *to_world, box3 box, photic_error *error);
/* That `to_world` is sound, and keeps the instance's shapes within the limits. */
photic_status placing_check(const photic_scene *scene, const instance *instance,
                            const transform *to_world, photic_error *error);
/* All but its object. */
photic_status instance_check(const photic_scene *scene, const instance *instance,
                             photic_error *error);
photic_status instances_reserve(photic_scene *scene, size_t count, photic_error *error);
/* Adds an instance that is checked, in reserved room. */
void instance_append(photic_scene *scene, const instance *instance);
/* To a transform that is checked. */
void instance_move(photic_scene *scene, instance *instance, const transform *to_world);
/* Grows the scene's bounds round one. */
void scene_hold(photic_scene *scene, uint32_t instance);
/* One that its animation has shrunk to nothing stays hidden. */
void instance_show(photic_scene *scene, instance *instance, bool visible);

/* Frees what is released and unused, and closes the gaps among the instances. */
void scene_tidy(photic_scene *scene);
/* Notes that things of this weight may have fallen out of use, and tidies once that is worth a pass
 * over the scene. An item weighs 1, and so does each of its primitives and texels. */
void scene_litter(photic_scene *scene, size_t weight);
/* These count what is released only. `material` may be -1. */
size_t material_weight(const photic_scene *scene, int32_t material);
size_t maps_weight(const photic_scene *scene, const photic_material *material);
size_t instance_weight(const photic_scene *scene, const instance *instance);

#endif
