/* Loading small models from text, and looking at what came of them. */
#ifndef PHOTIC_TESTS_MODELS_H
#define PHOTIC_TESTS_MODELS_H

#include "scene/scene.h"
#include "support/testing.h"

/* The last model that was loaded, and its notices, each ended by a line feed. */
extern photic_scene *test_model;
extern char test_notices[4096];

/* How the next models are loaded. */
extern photic_depiction test_depiction;

photic_status load_model_file(const char *path, double radius);
photic_status load_model(const char *name, const char *text);

/* A cmocka group teardown. */
int release_test_model(void **state);

static inline const shape *test_shape(size_t index) {
    assert_in_range(index, 0, test_model->shapes.count - 1);
    return &test_model->shapes.items[index];
}

static inline const photic_material *test_material(size_t shape_index) {
    return &test_model->materials.items[test_shape(shape_index)->material];
}

/* Over all triangles. The volume is negative when they wind clockwise. */
void measure_test_model(double *area, double *volume);

#define assert_vec3(actual, x_, y_, z_, tolerance)                                                 \
    do {                                                                                           \
        vec3 actual_ = (actual);                                                                   \
        assert_near(actual_.x, x_, tolerance);                                                     \
        assert_near(actual_.y, y_, tolerance);                                                     \
        assert_near(actual_.z, z_, tolerance);                                                     \
    } while (0)
#define assert_floats(actual, x, y, z) assert_vec3(vec3_from_floats(actual), x, y, z, 1e-5)

/* A vertex's colour as sRGB from 0 to 255. */
vec3 vertex_srgb(const shape *shape, size_t vertex);

/* There was exactly one notice, and `text` is in it. */
#define assert_one_notice(text)                                                                    \
    do {                                                                                           \
        assert_non_null(strstr(test_notices, text));                                               \
        assert_string_equal(strchr(test_notices, '\n'), "\n");                                     \
    } while (0)

#endif
