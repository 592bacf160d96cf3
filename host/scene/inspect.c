/* Reading a scene's content back. */
#include "scene/access.h"
#include "scene/check.h"
#include "scene/object.h"
#include "scene/reach.h"

#include <string.h>

static void store_rows(const transform *t, double rows[16]) {
    memcpy(rows, t->m, sizeof t->m);
    memcpy(rows + 12, (const double[]){0, 0, 0, 1}, 4 * sizeof *rows);
}

static photic_status describe_object(const photic_scene *scene, uint32_t object,
                                     photic_object_info *info, photic_error *error) {
    TRY(slot_check(&scene->object_slots, "object", object, error));
    *info = (photic_object_info){.visible = !scene->objects.items[object].is_hidden};
    transform pose = object_pose(scene, object);
    store_rows(&pose, info->pose);
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m))
        info->piece_count += m.instance->run_length;
    return PHOTIC_OK;
}

photic_status photic_scene_object(const photic_scene *scene, uint32_t object,
                                  photic_object_info *info, photic_error *error) {
    REQUIRE(scene && info, error);
    return READING(scene, error, describe_object(scene, object, info, error));
}

static photic_status measure_object(const photic_scene *scene, uint32_t object, double bounds[2][3],
                                    photic_error *error) {
    TRY(slot_check(&scene->object_slots, "object", object, error));
    box3 box = box3_empty();
    uint64_t visited = 0;
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m)) {
        instance shown = *m.instance;
        shown.shape_count = shown.run_length;
        box = instance_bounds(scene, &shown, box, &visited);
    }
    box = vec3_is_finite(box.low) ? box : (box3){0};
    vec3_store(box.low, bounds[0]);
    vec3_store(box.high, bounds[1]);
    return PHOTIC_OK;
}

photic_status photic_scene_object_bounds(const photic_scene *scene, uint32_t object,
                                         double bounds[2][3], photic_error *error) {
    REQUIRE(scene && bounds, error);
    return READING(scene, error, measure_object(scene, object, bounds, error));
}

static photic_status list_pieces(const photic_scene *scene, uint32_t object, photic_piece *pieces,
                                 size_t capacity, photic_error *error) {
    TRY(slot_check(&scene->object_slots, "object", object, error));
    transform at_rest = transform_identity();
    size_t count = 0;
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m)) {
        const instance *placed = m.instance;
        transform to_object = member_under(scene, m, &at_rest);
        for (uint32_t k = 0; k < placed->run_length && count < capacity; k++, count++) {
            const shape *shape = &scene->shapes.items[placed->first_shape + k];
            pieces[count] = (photic_piece){.shape = placed->first_shape + k,
                                           .material = instance_material(placed, shape),
                                           .part = instance_node(scene, placed, shape),
                                           .faces = shape->faces,
                                           .first_face = shape->first_face};
            store_rows(&to_object, pieces[count].to_object);
        }
    }
    return PHOTIC_OK;
}

photic_status photic_scene_pieces(const photic_scene *scene, uint32_t object, photic_piece *pieces,
                                  size_t capacity, photic_error *error) {
    REQUIRE(scene && (pieces || capacity == 0), error);
    return READING(scene, error, list_pieces(scene, object, pieces, capacity, error));
}

photic_geometry shape_as_geometry(const shape *shape) {
    return (photic_geometry){
        .kind = (photic_shape_kind)shape->kind,
        .count = shape->count,
        .vertex_count = shape->vertex_count,
        .positions = {.data = shape->positions},
        .indices = {.data = shape->indices, .type = PHOTIC_UINT32},
        .radii = {.data = shape->radii},
        .normals = {.data = shape->normals, .type = PHOTIC_FLOAT32},
        .tangents = {.data = shape->tangents, .type = PHOTIC_FLOAT32},
        .uvs = {.data = shape->uvs[0], .type = PHOTIC_FLOAT32},
        .colors = {.data = shape->colors, .type = PHOTIC_UINT16, .stride = 4 * sizeof(uint16_t)}};
}

static photic_status lend_shape(const photic_scene *scene, uint32_t index,
                                photic_geometry *geometry, photic_error *error) {
    TRY(slot_check(&scene->shape_slots, "shape", index, error));
    *geometry = shape_as_geometry(&scene->shapes.items[index]);
    return PHOTIC_OK;
}

photic_status photic_scene_shape(const photic_scene *scene, uint32_t shape,
                                 photic_geometry *geometry, photic_error *error) {
    REQUIRE(scene && geometry, error);
    return READING(scene, error, lend_shape(scene, shape, geometry, error));
}

photic_status photic_scene_material(const photic_scene *scene, uint32_t index,
                                    photic_material *material, photic_error *error) {
    REQUIRE(scene && material, error);
    TRY(scene_begin_reading(scene, error));
    photic_status status = slot_check(&scene->material_slots, "material", index, error);
    if (status == PHOTIC_OK)
        *material = scene->materials.items[index];
    return scene_end_reading(scene, status);
}

photic_status photic_scene_image(const photic_scene *scene, uint32_t image, uint32_t size[2],
                                 const uint8_t **rgba, photic_error *error) {
    REQUIRE(scene && size && rgba, error);
    TRY(scene_begin_reading(scene, error));
    photic_status status = slot_check(&scene->image_slots, "image", image, error);
    if (status == PHOTIC_OK) {
        size[0] = scene->images.items[image].width;
        size[1] = scene->images.items[image].height;
        *rgba = scene->images.items[image].pixels;
    }
    return scene_end_reading(scene, status);
}

photic_status photic_scene_light(const photic_scene *scene, uint32_t index, photic_light *light,
                                 photic_error *error) {
    REQUIRE(scene && light, error);
    TRY(scene_begin_reading(scene, error));
    photic_status status = check_index("light", index, scene->lights.count, error);
    if (status == PHOTIC_OK)
        *light = scene->lights.items[index];
    return scene_end_reading(scene, status);
}
