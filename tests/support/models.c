#include "support/models.h"

#include <stdio.h>

photic_scene *test_model;
char test_notices[4096];
photic_depiction test_depiction;

static void keep_notice(void *user, const char *message) {
    (void)user;
    size_t used = strlen(test_notices);
    snprintf(test_notices + used, sizeof test_notices - used, "%s\n", message);
}

int release_test_model(void **state) {
    (void)state;
    photic_scene_destroy(test_model);
    test_model = NULL;
    return 0;
}

photic_status load_model_file(const char *path, double radius) {
    release_test_model(NULL);
    test_notices[0] = 0;
    const char *companions = PHOTIC_SOURCE_DIR "/tests/fuzz/companions";
    photic_load_options options = {.radius = radius,
                                   .allowed_folders = &companions,
                                   .allowed_folder_count = 1,
                                   .notices = {keep_notice, NULL},
                                   .depiction = test_depiction};
    return photic_scene_load(path, &options, &test_model, &test_error);
}

photic_status load_model(const char *name, const char *text) {
    return load_model_file(scratch_text(name, text), 0);
}

void measure_test_model(double *area, double *volume) {
    *area = *volume = 0;
    for (size_t i = 0; i < test_model->shapes.count; i++) {
        const shape *shape = test_shape(i);
        for (size_t first = 0; first < 3 * (size_t)shape->count; first += 3) {
            vec3 corners[3];
            for (size_t k = 0; k < 3; k++)
                corners[k] = vec3_sub(shape_position(shape, shape->indices[first + k]),
                                      test_model->bounds.low);
            vec3 normal =
                vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
            *area += vec3_length(normal) / 2;
            *volume += vec3_dot(normal, corners[0]) / 6;
        }
    }
}

vec3 vertex_srgb(const shape *shape, size_t vertex) {
    assert_non_null(shape->colors);
    double srgb[3];
    for (size_t i = 0; i < 3; i++)
        srgb[i] = UINT8_MAX * linear_to_srgb(shape->colors[4 * vertex + i] / (double)UINT16_MAX);
    return vec3_from(srgb);
}
