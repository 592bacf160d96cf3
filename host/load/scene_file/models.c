/* Model files inside a scene file. Each is read once into a scene of its own, which hands its
 * shapes, materials and images to the main scene, and is then placed any number of times. */
#include "load/common/model.h"
#include "load/scene_file/reader.h"
#include "scene/animation.h"
#include "scene/fittings.h"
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
    snprintf(key->text, sizeof key->text, "%c%a %d %d %d %a %a %a %zu %.1024s %s", kind,
             options->radius, depiction->style, depiction->hide, depiction->assembly,
             depiction->smooth, depiction->color_range[0], depiction->color_range[1],
             strlen(color_by), color_by, name);
    return key->text;
}

static bool recall_model(const scene_reader *reader, const char *key, uint32_t *index) {
    int64_t number = name_table_find(&reader->model_indices, (text_span){key, strlen(key)}, 0);
    if (number >= 0)
        *index = reader->model_indices.names.items[number].value;
    return number >= 0;
}

static photic_status remember_model(scene_reader *reader, const char *key, uint32_t index,
                                    photic_error *error) {
    char *copy = text_duplicate(key);
    uint32_t number;
    photic_status status = copy ? name_table_add(&reader->model_indices,
                                                 (text_span){copy, strlen(copy)}, 0, &number, error)
                                : FAIL_MEMORY(error);
    if (status == PHOTIC_OK)
        reader->model_indices.names.items[number].value = index;
    else
        free(copy);
    return status;
}

static photic_status store_model(scene_reader *reader, const char *path,
                                 const photic_load_options *options, uint32_t *index,
                                 photic_error *error) {
    char real_path[PATH_MAX];
    model_key key;
    make_key(&key, 'p', options, realpath(path, real_path) ? real_path : path);
    if (recall_model(reader, key.text, index))
        return PHOTIC_OK;
    if (!ARRAY_PUSH(reader->models, (stored_model){0}))
        return FAIL_MEMORY(error);
    photic_scene **model = &reader->models.items[reader->models.count - 1].rest;
    TRY(photic_scene_create(model, error));
    TRY(model_load(path, options, *model, error));
    if (scene_is_animated(*model))
        reader->models.items[reader->models.count - 1].animation = (*model)->animations.items[0];
    TRY(scene_merge(reader->scene, *model, MERGE_SHARED, error));
    for (; (*model)->embedded_jpegs.count; (*model)->embedded_jpegs.count--)
        if (!ARRAY_PUSH(reader->scene->embedded_jpegs,
                        (*model)->embedded_jpegs.items[(*model)->embedded_jpegs.count - 1]))
            return FAIL_MEMORY(error);
    *index = (uint32_t)reader->models.count - 1;
    return remember_model(reader, key.text, *index, error);
}

static photic_status find_model(scene_reader *reader, json_item file,
                                const photic_load_options *options, stored_model *model) {
    const char *name = item_string(file, NULL, "");
    if (path_has_extension(name, ".json"))
        return ITEM_FAIL(file, "\"%s\" is a scene file, and only a model file can go here", name);
    model_key key;
    uint32_t index = 0;
    if (!recall_model(reader, make_key(&key, 'n', options, name), &index)) {
        char *path = NULL;
        TRY(find_named_file(reader, file, &path));
        photic_status status = store_model(reader, path, options, &index, file.document->error);
        free(path);
        TRY(item_locate(file, status));
        TRY(remember_model(reader, key.text, index, file.document->error));
    }
    *model = reader->models.items[index];
    return PHOTIC_OK;
}

static photic_status place_fittings(scene_reader *reader, stored_model model,
                                    const transform *to_world, photic_error *error) {
    const photic_scene *own = model.rest;
    fitting placed = {*to_world, reader->scene->lights.count,
                      reader->wants_model_lights ? own->lights.count : 0,
                      reader->wants_model_camera && own->cameras.count};
    if (model.animation && !ARRAY_PUSH(model.animation->fittings, placed))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < placed.light_count; i++) {
        photic_light light = light_carried(own->lights.items[i], to_world);
        TRY(photic_scene_add_light(reader->scene, &light, error));
    }
    if (!placed.has_camera)
        return PHOTIC_OK;
    reader->wants_model_camera = false;
    photic_camera camera = camera_carried(own->cameras.items[0], to_world);
    return scene_add_camera(reader->scene, &camera, error);
}

photic_status place_model(scene_reader *reader, json_item object,
                          const photic_load_options *options, const instance *placement) {
    stored_model model = {0};
    TRY(find_model(reader, item_member(object, "file"), options, &model));
    for (size_t i = 0; i < model.rest->instances.count; i++) {
        instance placed = model.rest->instances.items[i];
        TRY(instance_carry(&placed, &placement->to_world, object.document->error));
        placed.object = placement->object;
        if (placement->material >= 0)
            placed.material = placement->material;
        TRY(item_locate(object,
                        scene_add_instance(reader->scene, &placed, object.document->error)));
    }
    return item_locate(object,
                       place_fittings(reader, model, &placement->to_world, object.document->error));
}
