#include "ray_scenes.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const ray_scene scenes[] = {
    {"sibenik", "sibenik.ply", {-15, -10, 0}, {0, -10, 0}, 60, {-4, -6, 1}, false},
    {"conference",
     "conference.ply",
     {1450, 450, -700},
     {200, 150, -150},
     55,
     {600, 500, -200},
     false},
    {"sponza", "sponza.ply", {-12, 3, 0.5}, {0, 4.5, 0}, 60, {-2, 9, 0}, false},
    {"heads", "igea.ply", {60, 20, 220}, {0, -40, 0}, 55, {-200, 300, 400}, true}};

enum {
    CROWD_WIDTH = 5,
    CROWD_HEIGHT = 2,
    CROWD_DEPTH = 3,
    CROWD_SCALE = 1000
};

const ray_scene *ray_scene_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        if (strcmp(scenes[i].name, name) == 0)
            return &scenes[i];
    return NULL;
}

static vec3 place_in_crowd(vec3 point, size_t copy) {
    size_t row = copy / CROWD_WIDTH % CROWD_HEIGHT;
    size_t layer = copy / CROWD_WIDTH / CROWD_HEIGHT;
    vec3 place = {72 * ((double)(copy % CROWD_WIDTH) - 2), 100 * ((double)row - 1),
                  100 * ((double)layer - 2)};
    return vec3_add_scaled(place, point, CROWD_SCALE);
}

photic_status ray_scene_load(const ray_scene *chosen, const char *data, triangles *mesh,
                             photic_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/meshes/%s", data, chosen->file);
    photic_scene *scene;
    TRY(photic_scene_load(path, NULL, &scene, error));
    const shape *model = &scene->shapes.items[0];
    size_t copies = chosen->is_crowd ? CROWD_WIDTH * CROWD_HEIGHT * CROWD_DEPTH : 1;
    mesh->vertex_count = copies * model->vertex_count;
    mesh->count = copies * model->count;
    mesh->vertices = memory_allocate_zeroed(3 * mesh->vertex_count + 1, sizeof *mesh->vertices);
    mesh->indices = memory_allocate(3 * mesh->count, sizeof *mesh->indices);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        vec3 point = shape_position(model, i % model->vertex_count);
        vec3_store_floats(chosen->is_crowd ? place_in_crowd(point, i / model->vertex_count) : point,
                          mesh->vertices + 3 * i);
    }
    size_t corners = 3 * (size_t)model->count;
    for (size_t i = 0; i < 3 * mesh->count; i++)
        mesh->indices[i] = model->indices[i % corners] + i / corners * model->vertex_count;
    photic_scene_destroy(scene);
    return PHOTIC_OK;
}

photic_layout layout_named(const char *name) {
    static const char *const names[] = {"auto", "gpu", "cpu", "gpu4"};
    photic_layout layout = PHOTIC_LAYOUT_GPU4;
    while (layout != PHOTIC_LAYOUT_AUTO && strcmp(name, names[layout]) != 0)
        layout--;
    return layout;
}
