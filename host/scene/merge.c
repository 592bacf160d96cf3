#include "scene/merge.h"

#include "scene/access.h"
#include "scene/animation.h"
#include "scene/check.h"
#include "scene/object.h"
#include "scene/reach.h"
#include "scene/store.h"
#include "scene/texels.h"

typedef struct merger {
    photic_scene *scene, *model;
    slot_state state;             /* of all that arrives */
    uint32_t *images, *materials; /* the scene's index for each of the model's */
} merger;

static photic_status move_surfaces(const merger *merger, size_t first_material,
                                   photic_error *error) {
    photic_scene *scene = merger->scene, *model = merger->model;
    TRY(texels_reserve(scene, model->texels ? model->texels->used - TEXELS_LEAD : 0, error));
    for (size_t i = 0; i < model->images.count; i++) {
        TRY(image_store(scene, &model->images.items[i], model->image_names.items[i],
                        &merger->images[i], error));
        scene->image_slots.states.items[merger->images[i]] = merger->state;
    }
    for (size_t i = first_material; i < model->materials.count; i++) {
        photic_material *material = &model->materials.items[i];
        for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
            if (material->maps[map].image >= 0)
                material->maps[map].image = (int32_t)merger->images[material->maps[map].image];
        TRY(scene_add_material(scene, material, model->material_names.items[i],
                               &merger->materials[i], error));
        scene->material_slots.states.items[merger->materials[i]] = merger->state;
    }
    return PHOTIC_OK;
}

static bool continues(const photic_scene *model, const instance *last, const instance *next) {
    return !last->animation && !next->animation &&
           transform_equals(&last->to_world, &next->to_world) && last->material == next->material &&
           last->first_shape + last->shape_count == next->first_shape &&
           instance_node(model, last, &model->shapes.items[next->first_shape]) == next->node;
}

/* The model's nodes will all have one object id, so those that lie together can share one tree. */
static void join_instances(photic_scene *model) {
    instance *instances = model->instances.items;
    for (size_t i = model->instances.count; i-- > 0;) {
        instances[i].node = instances[i].object;
        if (instances[i].animation)
            instances[i].shape_count = instances[i].run_length;
        for (uint32_t k = 0; k < instances[i].shape_count; k++)
            model->shapes.items[instances[i].first_shape + k].node = instances[i].object;
    }
    size_t count = 0;
    for (size_t i = 0; i < model->instances.count; i++)
        if (count && continues(model, &instances[count - 1], &instances[i]))
            instances[count - 1].shape_count += instances[i].shape_count;
        else if (instances[i].shape_count)
            instances[count++] = instances[i];
    model->instances.count = count;
}

static void move_animations(photic_scene *scene, photic_scene *model, uint32_t first_shape) {
    for (size_t i = 0; i < model->animations.count; i++) {
        scene_animation *animation = model->animations.items[i];
        animation->scene = scene;
        animation->first_shape += first_shape;
        animation->joined = animation->played = scene->revision;
        animation->fittings.count = 0;
        scene->animations.items[scene->animations.count++] = animation;
    }
    model->animations.count = 0;
}

static photic_status move_geometry(const merger *merger, photic_error *error) {
    photic_scene *scene = merger->scene, *model = merger->model;
    size_t primitives = 0;
    for (size_t i = 0; i < model->shapes.count; i++)
        primitives += model->shapes.items[i].count;
    TRY(shape_size_check(scene, MAX(primitives, 1), 0, error));
    if (!ARRAY_RESERVE(scene->animations, scene->animations.count + model->animations.count))
        return FAIL_MEMORY(error);
    uint32_t first;
    TRY(shapes_reserve(scene, model->shapes.count, &first, error));
    join_instances(model);
    for (uint32_t i = 0; i < model->shapes.count; i++) {
        shape *shape = &model->shapes.items[i];
        shape->material = merger->materials[shape->material];
        bool deforms = shape->edited && scene_is_animated(model);
        shape_store(scene, shape, first + i);
        /* So that its tree is made for refits from the start. */
        if (deforms)
            scene->shapes.items[first + i].edited =
                scene_touch_item(scene, ASPECT_VERTICES, first + i);
        scene->shape_slots.states.items[first + i] = merger->state;
    }
    for (size_t i = 0; i < model->instances.count; i++) {
        instance *placed = &model->instances.items[i];
        placed->first_shape += first;
        if (placed->material >= 0)
            placed->material = (int32_t)merger->materials[placed->material];
    }
    move_animations(scene, model, first);
    return PHOTIC_OK;
}

photic_status scene_merge(photic_scene *scene, photic_scene *model, merge_terms terms,
                          photic_error *error) {
    uint32_t *indices =
        memory_allocate_zeroed(model->images.count + model->materials.count, sizeof *indices);
    if (!indices)
        return FAIL_MEMORY(error);
    merger merger = {scene, model, terms == MERGE_OWNED ? SLOT_RELEASED : SLOT_HELD, indices,
                     indices + model->images.count};
    photic_status status = move_surfaces(&merger, terms == MERGE_SHARED, error);
    if (status == PHOTIC_OK)
        status = move_geometry(&merger, error);
    free(indices);
    for (size_t i = 0; status == PHOTIC_OK && i < model->input_files.count; i++)
        status = (terms == MERGE_OWNED ? scene_note_input_file : scene_add_input_file)(
            scene, model->input_files.items[i], error);
    return status;
}

/* Centres the model as it stands now, and makes its longest side 1. */
static photic_status normalize_model(photic_scene *model, photic_error *error) {
    scene_measure(model);
    box3 bounds =
        scene_is_animated(model) && scene_shows_anything(model) ? box3_empty() : model->bounds;
    uint64_t visited = 0;
    for (size_t i = 0; scene_is_animated(model) && i < model->instances.count; i++)
        bounds = instance_bounds(model, &model->instances.items[i], bounds, &visited);
    double side = vec3_largest(vec3_sub(bounds.high, bounds.low));
    double scale = side > 0 ? 1 / side : 1;
    vec3 center = box3_center(bounds);
    transform fit = {0};
    for (int axis = 0; axis < 3; axis++) {
        fit.m[axis][axis] = scale;
        fit.m[axis][3] = -vec3_at(center, axis) * scale;
    }
    for (size_t i = 0; i < model->instances.count; i++)
        TRY(instance_carry(&model->instances.items[i], &fit, error));
    return PHOTIC_OK;
}

photic_status scene_adopt(photic_scene *scene, photic_scene *model, const char *name,
                          const double *pose, bool normalize, uint32_t *object,
                          photic_error *error) {
    if (normalize)
        TRY(normalize_model(model, error));
    name_list *files = &scene->input_files;
    size_t file_count = files->count;
    photic_status status = scene_merge(scene, model, MERGE_OWNED, error);
    if (status == PHOTIC_OK)
        status = scene_add_posed_object(scene, name, model->instances.items, model->instances.count,
                                        pose, object, error);
    if (status == PHOTIC_OK)
        return PHOTIC_OK;
    scene_tidy(scene);
    while (files->count > file_count)
        names_clear(files, (uint32_t)files->count - 1, files->count - 1);
    return status;
}
