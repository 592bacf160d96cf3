/* Model files inside a scene file. Each is read once into a scene of its own, which hands its
 * shapes, materials and images to the main scene, and is then placed any number of times. */
#include "load/common/model.h"
#include "load/scene_file/reader.h"
#include "scene/merge.h"

#include <limits.h>
#include <string.h>

typedef struct model_key {
    char text[2 * PATH_MAX];
} model_key;

/* `kind` keeps names as written apart from real paths. */
static const char *make_key(model_key *key, char kind, const photic_load_options *options,
                            const char *name) {
    const photic_depiction *depiction = &options->depiction;
    const char *color_by = depiction->color_by ? depiction->color_by : "";
    snprintf(key->text, sizeof key->text, "%c%a %d %d %d %a %zu %.1024s %s", kind, options->radius,
             depiction->style, depiction->hide, depiction->assembly, depiction->smooth,
             strlen(color_by), color_by, name);
    return key->text;
}

/* Sets `index`, which stays owned by the reader's table. */
static photic_status store_model(scene_reader *reader, const char *path,
                                 const photic_load_options *options, json_t **index,
                                 photic_error *error) {
    char real_path[PATH_MAX];
    model_key key;
    make_key(&key, 'p', options, realpath(path, real_path) ? real_path : path);
    *index = json_object_get(reader->model_indices, key.text);
    if (*index)
        return PHOTIC_OK;
    if (!ARRAY_PUSH(reader->models, (stored_model){0}))
        return FAIL_MEMORY(error);
    photic_scene **model = &reader->models.items[reader->models.count - 1].rest;
    TRY(photic_scene_create(model, error));
    TRY(model_load(path, options, *model, error));
    TRY(scene_merge(reader->scene, *model, MERGE_SHARED, error));
    *index = json_integer((json_int_t)reader->models.count - 1);
    return json_object_set_new_nocheck(reader->model_indices, key.text, *index) == 0
               ? PHOTIC_OK
               : FAIL_MEMORY(error);
}

static photic_status find_model(scene_reader *reader, json_item file,
                                const photic_load_options *options, const photic_scene **model) {
    const char *name = item_string(file, NULL, "");
    if (path_has_extension(name, ".json"))
        return ITEM_FAIL(file, "\"%s\" is a scene file, and only a model file can go here", name);
    model_key key;
    json_t *index = json_object_get(reader->model_indices, make_key(&key, 'n', options, name));
    if (!index) {
        char *path = NULL;
        TRY(find_named_file(reader, file, &path));
        photic_status status = store_model(reader, path, options, &index, file.document->error);
        free(path);
        TRY(item_locate(file, status));
        if (json_object_set_nocheck(reader->model_indices, key.text, index) != 0)
            return FAIL_MEMORY(file.document->error);
    }
    *model = reader->models.items[json_integer_value(index)].rest;
    return PHOTIC_OK;
}

static void move_point(const transform *to_world, double point[3]) {
    vec3_store(transform_point(to_world, vec3_from(point)), point);
}

static void move_vector(const transform *to_world, double vector[3]) {
    vec3_store(transform_vector(to_world, vec3_from(vector)), vector);
}

/* Lights and lenses scale with the model, so that it looks the same at any size. */
static photic_status place_fittings(scene_reader *reader, const photic_scene *model,
                                    const transform *to_world, photic_error *error) {
    double scale = cbrt(fabs(transform_determinant(to_world)));
    for (size_t i = 0; reader->wants_model_lights && i < model->lights.count; i++) {
        photic_light light = model->lights.items[i];
        move_point(to_world, light.position);
        move_vector(to_world, light.direction);
        move_vector(to_world, light.beam_direction);
        light.falloff_offset *= scale * scale;
        if (light.falloff == PHOTIC_FALLOFF_CUSTOM)
            light.falloff_scale *= scale * scale;
        if (light.type != PHOTIC_LIGHT_DIRECTIONAL &&
            light.falloff == PHOTIC_FALLOFF_INVERSE_SQUARE)
            vec3_store(vec3_scale(vec3_from(light.color), scale * scale), light.color);
        TRY(photic_scene_add_light(reader->scene, &light, error));
    }
    if (!reader->wants_model_camera || model->cameras.count == 0)
        return PHOTIC_OK;
    reader->wants_model_camera = false;
    photic_camera camera = model->cameras.items[0];
    move_point(to_world, camera.eye);
    move_point(to_world, camera.target);
    move_vector(to_world, camera.up);
    camera.height *= scale;
    camera.aperture *= scale;
    camera.focus *= scale;
    return scene_add_camera(reader->scene, &camera, error);
}

photic_status place_model(scene_reader *reader, json_item object,
                          const photic_load_options *options, const instance *placement) {
    const photic_scene *model = NULL;
    TRY(find_model(reader, item_member(object, "file"), options, &model));
    for (size_t i = 0; i < model->instances.count; i++) {
        instance placed = model->instances.items[i];
        placed.to_world = transform_compose(&placement->to_world, &placed.to_world);
        placed.object = placement->object;
        if (placement->material >= 0)
            placed.material = placement->material;
        TRY(item_locate(object,
                        scene_add_instance(reader->scene, &placed, object.document->error)));
    }
    return item_locate(object,
                       place_fittings(reader, model, &placement->to_world, object.document->error));
}
