/* What edits do to a scene, as read back through the public interface. */
#include "scene/scene.h"
#include "support/testing.h"

#include <string.h>

#define SHIFT(x, y, z) ((const double[]){1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1})
#define assert_refused(call, text) assert_fails(call, PHOTIC_ERROR_INPUT, text)

static const double CORNERS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0};
static const uint32_t SQUARE[] = {0, 1, 2, 2, 1, 3};
static const char TWO_GROUPS[] = "v 2 0 0\nv 6 0 0\nv 2 2 0\nv 2 0 1\n"
                                 "g first\nf 1 2 3\ng second\nf 1 2 4\n";

static photic_scene *scene;

static int set_up(void **state) {
    (void)state;
    return photic_scene_create(&scene, NULL);
}

static int tear_down(void **state) {
    (void)state;
    photic_scene_destroy(scene);
    return 0;
}

static uint32_t add_square(const float *normals) {
    uint32_t shape;
    photic_mesh mesh = {4, 2, CORNERS, SQUARE, .normals = normals};
    assert_ok(photic_scene_add_mesh(scene, &mesh, &shape, &test_error));
    return shape;
}

static uint32_t place(uint32_t shape, const double *pose) {
    uint32_t object;
    assert_ok(photic_scene_add_instance(scene, shape, 0, pose, &object, &test_error));
    return object;
}

static photic_scene_info described(void) {
    photic_scene_info info;
    assert_ok(photic_scene_describe(scene, &info, &test_error));
    return info;
}

static photic_geometry read_back(uint32_t shape) {
    photic_geometry geometry;
    assert_ok(photic_scene_shape(scene, shape, &geometry, &test_error));
    return geometry;
}

TEST(bounds_and_counts_follow_edits) {
    uint32_t square = add_square(NULL), near = place(square, NULL);
    uint32_t far = place(square, SHIFT(9, 0, 0));
    assert_ok(photic_scene_set_pose(scene, far, SHIFT(4, 0, 0), &test_error));
    assert_near(described().bounds[1][0], 5, 0);
    assert_ok(photic_scene_set_visible(scene, far, false, &test_error));
    assert_near(described().bounds[1][0], 1, 0);
    assert_int_equal(described().triangles, 2);
    assert_ok(photic_scene_remove_object(scene, near, &test_error));
    assert_near(described().bounds[1][0], 0, 0);
    assert_refused(photic_scene_set_visible(scene, near, true, &test_error), "has been removed");
    assert_ok(photic_scene_set_visible(scene, far, true, &test_error));
    assert_near(described().bounds[0][0], 4, 0);
    assert_int_equal(described().objects, 1);
    assert_int_equal(place(square, NULL), near);
}

TEST(arrays_come_in_any_type_and_stride) {
    /* Positions by columns, and triangles backward with a gap after each. */
    const float columns[] = {0, 1, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0};
    int64_t faces[] = {2, 1, 3, -7, 0, 1, 2, -7};
    const uint8_t colors[] = {255, 0, 51, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    photic_geometry given = {.count = 2,
                             .vertex_count = 4,
                             .positions = {columns, PHOTIC_FLOAT32, 4, .step = 16},
                             .indices = {faces + 4, PHOTIC_INT64, .stride = -32},
                             .colors = {colors, .type = PHOTIC_UINT8}};
    uint32_t shape;
    assert_ok(photic_scene_add_shape(scene, &given, &shape, &test_error));
    photic_geometry kept = read_back(shape);
    assert_memory_equal(kept.positions.data, CORNERS, sizeof CORNERS);
    assert_memory_equal(kept.indices.data, SQUARE, sizeof SQUARE);
    assert_memory_equal(kept.colors.data, ((uint16_t[]){65535, 0, 13107}), 6);
    assert_ok(photic_scene_add_shape(scene, &kept, &shape, &test_error));
    assert_memory_equal(read_back(shape).colors.data, kept.colors.data, 32);
    faces[0] = -1;
    assert_refused(photic_scene_add_shape(scene, &given, NULL, &test_error),
                   "row 1 of the indices");
    faces[0] = 1LL << 32;
    assert_refused(photic_scene_add_shape(scene, &given, NULL, &test_error), "4294967296 is out");
    given.indices.type = PHOTIC_FLOAT64;
    assert_refused(photic_scene_add_shape(scene, &given, NULL, &test_error), "whole numbers");
}

TEST(new_positions_bring_new_normals) {
    uint32_t shape = add_square((const float[]){0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1});
    const double upright[] = {0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1};
    photic_geometry moved = {.vertex_count = 4, .positions = {.data = upright}};
    assert_ok(photic_scene_set_vertices(scene, shape, &moved, &test_error));
    assert_memory_equal(read_back(shape).positions.data, upright, sizeof upright);
    for (size_t vertex = 0; vertex < 4; vertex++)
        assert_near(((const float *)read_back(shape).normals.data)[3 * vertex], 1, 0);
}

TEST(a_model_is_one_object) {
    uint32_t object, copy;
    place(add_square(NULL), NULL);
    assert_ok(photic_scene_add_model(scene, scratch_text("groups.obj", TWO_GROUPS), NULL,
                                     SHIFT(0, 10, 0), true, &object, &test_error));
    assert_string_equal(photic_scene_name(scene, PHOTIC_NAME_OBJECT, object), "groups.obj");
    double bounds[2][3];
    assert_ok(photic_scene_object_bounds(scene, object, bounds, &test_error));
    assert_memory_equal(bounds, ((double[]){-0.5, 9.75, -0.125, 0.5, 10.25, 0.125}), sizeof bounds);
    assert_ok(photic_scene_copy_object(scene, object, NULL, &copy, &test_error));
    assert_ok(photic_scene_remove_object(scene, object, &test_error));
    assert_ok(photic_scene_set_pose(scene, copy, SHIFT(3, 0, 0), &test_error));
    assert_near(described().bounds[1][0], 3.5, 0);
    photic_object_info info;
    photic_piece pieces[2];
    assert_ok(photic_scene_object(scene, copy, &info, &test_error));
    assert_int_equal(info.piece_count, 2);
    assert_memory_equal(info.pose, SHIFT(3, 0, 0), sizeof info.pose);
    assert_ok(photic_scene_pieces(scene, copy, pieces, 2, &test_error));
    assert_int_equal(pieces[1].part, 1);
    assert_near(pieces[1].to_object[0], 0.25, 0);
    assert_int_equal(read_back(pieces[1].shape).count, 1);
    assert_ok(photic_scene_remove_object(scene, copy, &test_error));
    assert_int_equal(described().stored_triangles, 2);
    assert_int_equal(described().materials, 1);
}

TEST(a_failed_edit_changes_nothing) {
    uint32_t shape = add_square(NULL);
    uint32_t object =
        place(shape, (const double[]){1e20, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
    photic_scene_info before = described();
    const double flat[16] = {[0] = 1, [5] = 1, [15] = 1};
    assert_refused(photic_scene_set_pose(scene, object, flat, &test_error), "no inverse");
    assert_refused(photic_scene_set_pose(scene, object, SHIFT(NAN, 0, 0), &test_error), "finite");
    assert_refused(photic_scene_add_model(scene, scratch_text("groups.obj", TWO_GROUPS), NULL, flat,
                                          false, NULL, &test_error),
                   "no inverse");
    double moved[12] = {[3] = 1e20};
    photic_geometry geometry = {.vertex_count = 4, .positions = {.data = moved}};
    assert_refused(photic_scene_set_vertices(scene, shape, &geometry, &test_error), "transformed");
    moved[7] = INFINITY;
    assert_refused(photic_scene_set_vertices(scene, shape, &geometry, &test_error), "vertex 2");
    geometry.vertex_count = 3;
    assert_refused(photic_scene_set_vertices(scene, shape, &geometry, &test_error), "4 vertices");
    photic_light lights[] = {photic_light_defaults(0), {.color = {-1}}};
    assert_refused(photic_scene_set_lights(scene, lights, 2, &test_error), "light 1: color");
    photic_scene_info after = described();
    assert_memory_equal(&before, &after, offsetof(photic_scene_info, has_camera));
    assert_memory_equal(before.bounds, after.bounds, sizeof after.bounds);
    assert_memory_equal(read_back(shape).positions.data, CORNERS, sizeof CORNERS);
    assert_null(photic_scene_name(scene, PHOTIC_NAME_INPUT_FILE, 0));
}

TEST(what_is_released_goes_with_its_last_user) {
    static const uint8_t pixels[4 * 4 * 4];
    uint32_t objects[3] = {0};
    for (int round = 0; round < 1000; round++) {
        uint32_t *object = &objects[round % 3], shape = add_square(NULL), image, index;
        if (round >= 3)
            assert_ok(photic_scene_remove_object(scene, *object, &test_error));
        assert_ok(photic_scene_add_image(scene, 4, 4, pixels, &image, &test_error));
        photic_material material = photic_material_defaults(PHOTIC_MATERIAL_PBR);
        material.maps[PHOTIC_MAP_COLOR].image = (int32_t)image;
        assert_ok(photic_scene_add_material(scene, &material, &index, &test_error));
        assert_ok(photic_scene_add_instance(scene, shape, index, NULL, object, &test_error));
        assert_ok(photic_scene_release_image(scene, image, &test_error));
        assert_ok(photic_scene_release_material(scene, index, &test_error));
        assert_ok(photic_scene_release_shape(scene, shape, &test_error));
        assert_int_equal(read_back(shape).count, 2);
    }
    assert_int_equal(described().textures, 3);
    assert_in_range(scene->shapes.count + scene->instances.count + scene->materials.count, 9, 12);
}

int main(void) {
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        CASE(bounds_and_counts_follow_edits),  CASE(arrays_come_in_any_type_and_stride),
        CASE(new_positions_bring_new_normals), CASE(a_model_is_one_object),
        CASE(a_failed_edit_changes_nothing),   CASE(what_is_released_goes_with_its_last_user),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
