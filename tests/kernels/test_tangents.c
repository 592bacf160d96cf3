/* A mesh from arrays gets MikkTSpace's tangents, on the reference and in both layouts. */
#include "scene/scene.h"
#include "support/pictures.h"

/* Two triangles meet at the origin, with 90 and 45 degrees. In the first u runs along x, and in the
 * second along the diagonal. */
static const double CORNERS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 1, 0};
static const float NORMALS[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
static const float UVS[] = {0, 0, 1, 0, 0, 1, -1, 2};

/* The map tilts the normal half way to the tangent. */
static void assert_tangent(vec3 expected) {
    photic_settings settings = photic_settings_defaults();
    settings.width = settings.height = 1;
    const photic_picture *picture = render_view(&settings, PHOTIC_PASS_BIT(PHOTIC_PASS_NORMAL));
    vec3 normal = vec3_from_floats(picture->passes[PHOTIC_PASS_NORMAL]);
    expected = vec3_normalize(vec3_add(vec3_normalize(expected), (vec3){0, 0, 1}));
    assert_near(vec3_length(vec3_sub(normal, expected)), 0, 0.01);
}

static void follow_edits(double mirror) {
    photic_scene *scene;
    uint32_t shape, index;
    photic_material material = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    photic_mesh mesh = {4,         2, CORNERS, (uint32_t[]){0, 1, 2, 3, 0, 2}, .normals = NORMALS,
                        .uvs = UVS};
    const double pose[] = {mirror, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    photic_camera camera = {.eye = {-1e-3 * mirror, 2e-3, 3},
                            .target = {-1e-3 * mirror, 2e-3, 0},
                            .up = {0, 1, 0},
                            .projection = PHOTIC_ORTHOGRAPHIC,
                            .height = 1};
    assert_ok(photic_scene_create(&scene, &test_error));
    assert_ok(
        photic_scene_add_image(scene, 1, 1, (uint8_t[]){255, 128, 255, 255}, NULL, &test_error));
    assert_ok(photic_scene_add_material(scene, &material, &index, &test_error));
    assert_ok(photic_scene_add_mesh(scene, &mesh, &shape, &test_error));
    assert_ok(photic_scene_add_instance(scene, shape, index, pose, NULL, &test_error));
    assert_ok(scene_add_camera(scene, &camera, &test_error));
    assert_ok(photic_renderer_update(use_scene(scene), &test_error));

    material.maps[PHOTIC_MAP_NORMAL].image = 0;
    assert_ok(photic_scene_set_material(scene, index, &material, &test_error));
    assert_tangent((vec3){mirror * (2 + M_SQRT1_2), M_SQRT1_2, 0});

    const float along_y[] = {0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1};
    photic_geometry edit = {.vertex_count = 4,
                            .tangents = {.data = along_y, .type = PHOTIC_FLOAT32}};
    assert_ok(photic_scene_set_vertices(scene, shape, &edit, &test_error));
    assert_tangent((vec3){0, 1, 0});

    /* New positions drop those. Here u runs along x in both triangles. */
    edit = (photic_geometry){
        .vertex_count = 4, .positions = {.data = (double[]){0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 2, 0}}};
    assert_ok(photic_scene_set_vertices(scene, shape, &edit, &test_error));
    assert_tangent((vec3){mirror, 0, 0});
}

TEST(tangents_follow_the_material_and_the_vertices) {
    follow_edits(1);
    follow_edits(-1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tangents_follow_the_material_and_the_vertices)};
    return cmocka_run_group_tests_name("reference", tests, on_reference, close_renderer) +
           cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer);
}
