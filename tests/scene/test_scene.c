/* Building scenes through the API, cameras, framing and the default lighting. */
#include "scene/lens.h"
#include "studio/stage.h"
#include "support/testing.h"

#include <string.h>

#define assert_refused(call, text) assert_fails(call, PHOTIC_ERROR_INPUT, text)

static const uint32_t QUAD[] = {0, 1, 2, 0, 2, 3};

static photic_scene *empty_scene(void) {
    photic_scene *scene;
    assert_ok(photic_scene_create(&scene, &test_error));
    return scene;
}

static void add_ball(photic_scene *scene, vec3 center, double radius, uint32_t material) {
    double position[3];
    vec3_store(center, position);
    photic_spheres ball = {.count = 1, .centers = position, .radii = &radius};
    uint32_t shape;
    assert_ok(photic_scene_add_spheres(scene, &ball, &shape, &test_error));
    assert_ok(photic_scene_add_instance(scene, shape, material, NULL, NULL, &test_error));
}

static void add_quad(photic_scene *scene, vec3 center, vec3 u, vec3 v, uint32_t material) {
    double corners[12];
    for (size_t i = 0; i < 4; i++)
        vec3_store(vec3_add_scaled(vec3_add_scaled(center, u, i % 3 ? 1 : -1), v, i / 2 ? 1 : -1),
                   corners + 3 * i);
    photic_mesh mesh = {
        .vertex_count = 4, .triangle_count = 2, .positions = corners, .indices = QUAD};
    uint32_t shape;
    assert_ok(photic_scene_add_mesh(scene, &mesh, &shape, &test_error));
    assert_ok(photic_scene_add_instance(scene, shape, material, NULL, NULL, &test_error));
}

static uint32_t add_glow(photic_scene *scene, float radiance) {
    photic_material glow = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    glow.emission[0] = glow.emission[1] = glow.emission[2] = radiance;
    uint32_t index;
    assert_ok(photic_scene_add_material(scene, &glow, &index, &test_error));
    return index;
}

static stage default_stage(const photic_scene *scene, photic_integrator integrator) {
    photic_settings settings = photic_scene_settings(scene);
    settings.integrator = integrator;
    photic_camera camera;
    stage result;
    assert_ok(photic_scene_camera(scene, &settings, 0, &camera, &test_error));
    assert_ok(stage_prepare(scene, &camera, &settings, &result, &test_error));
    return result;
}

/* The part of the picture that the scene's vertices cover, with both sides running from -1 to 1. */
static box3 coverage(const photic_scene *scene, const photic_camera *camera,
                     const photic_settings *settings) {
    photic_view_matrices view;
    assert_ok(photic_camera_matrices(camera, settings, &view, &test_error));
    transform to_camera;
    memcpy(to_camera.m, view.world_to_camera, sizeof to_camera.m);
    box3 covered = box3_empty();
    for (size_t s = 0; s < scene->shapes.count; s++)
        for (size_t i = 0; i < scene->shapes.items[s].vertex_count; i++) {
            vec3 p = transform_point(&to_camera, shape_position(&scene->shapes.items[s], i));
            assert_true(p.z > 0);
            double depth = camera->projection == PHOTIC_ORTHOGRAPHIC ? 1 : p.z;
            double x = view.intrinsics[0][0] * p.x / depth + view.intrinsics[0][2] + 0.5;
            double y = view.intrinsics[1][1] * p.y / depth + view.intrinsics[1][2] + 0.5;
            covered = box3_grow(
                covered, (vec3){2 * x / settings->width - 1, 2 * y / settings->height - 1, 0});
        }
    return covered;
}

static photic_scene *random_cards(uint64_t seed, vec3 center, vec3 size) {
    photic_scene *scene = empty_scene();
    for (int card = 0; card < 4; card++) {
        vec3 v[3];
        for (int i = 0; i < 3; i++) {
            v[i].x = size.x * (test_random(&seed) - 0.5);
            v[i].y = size.y * (test_random(&seed) - 0.5);
            v[i].z = size.z * (test_random(&seed) - 0.5);
        }
        add_quad(scene, vec3_add(center, v[0]), v[1], v[2], 0);
    }
    return scene;
}

TEST(focal_lengths_follow_the_projection) {
    photic_settings settings = photic_settings_defaults();
    settings.width = 640, settings.height = 480;
    photic_camera camera = photic_camera_defaults();
    camera.projection = PHOTIC_FOV_X, camera.fov = 30;
    camera_frame frame;
    assert_ok(camera_resolve(&camera, &settings, &frame, &test_error));
    assert_near(frame.fx, 1194.256, 1e-3);
    assert_true(frame.right.x == 1 && frame.down.y == -1 && frame.forward.z == -1);
    camera.projection = PHOTIC_FOV_Y;
    assert_ok(camera_resolve(&camera, &settings, &frame, &test_error));
    assert_near(frame.fy, 1194.256 * 480 / 640, 1e-3);

    /* Doubling the size keeps the picture's edge, at -0.5, where it is. */
    camera.projection = PHOTIC_INTRINSICS;
    memcpy(camera.intrinsics, (double[]){500, 400, 150, 100}, sizeof camera.intrinsics);
    camera.intrinsics_size[0] = 320, camera.intrinsics_size[1] = 240;
    photic_view_matrices view;
    assert_ok(photic_camera_matrices(&camera, &settings, &view, &test_error));
    const double expected[3][3] = {{1000, 0, 300.5}, {0, 800, 200.5}, {0, 0, 1}};
    assert_memory_equal(view.intrinsics, expected, sizeof expected);
    assert_near(view.world_to_camera[2][3], 1, 0);
    assert_near(view.camera_to_world[2][3], 1, 0);
    assert_near(view.camera_to_world[1][1], -1, 0);
}

TEST(a_point_projects_back_onto_its_pixel_through_any_lens) {
    const double pose[16] = {0, 0, 2, 5, 2, 0, 0, 6, 0, 2, 0, 7, 0, 0, 0, 1};
    photic_settings settings = photic_settings_defaults();
    photic_camera camera = photic_camera_defaults();
    assert_ok(photic_camera_set_pose(&camera, pose, &test_error));
    assert_true(camera.eye[2] == 7 && camera.target[0] == 6 && camera.up[2] == -1);
    assert_ok(photic_camera_set_intrinsics(&camera, (double[]){400, 0, 500, 0, 420, 390, 0, 0, 1},
                                           &test_error));
    for (camera.lens = 0; camera.lens <= PHOTIC_EQUIRECTANGULAR; camera.lens++) {
        for (int i = 0; i < 4; i++)
            camera.distortion[i] = camera.lens == PHOTIC_EQUIRECTANGULAR ? 0 : pow(0.1, i + 1);
        camera_frame frame;
        assert_ok(camera_resolve(&camera, &settings, &frame, &test_error));
        vec3 origin, direction;
        camera_spot spot;
        assert_true(camera_ray(&frame, 10, 700, &origin, &direction));
        assert_true(camera_project(&frame, vec3_add_scaled(origin, direction, 3), &spot));
        assert_near(hypot(spot.x - 10, spot.y - 700), 0, 1e-6);
    }
}

TEST(framing_is_tight_and_centred_for_any_shape_scale_and_aspect) {
    const vec3 shapes[] = {{1, 1, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 0}, {9, 1, 1}, {1, 9, 1}};
    const double scales[] = {1e-6, 1, 1e6};
    const uint32_t widths[] = {100, 400, 2000};
    for (uint64_t i = 0; i < 54; i++) {
        double scale = scales[i / 6 % 3];
        photic_scene *scene =
            random_cards(i, (vec3){1e5 * scale, 0, 0}, vec3_scale(shapes[i % 6], scale));
        photic_settings settings = photic_settings_defaults();
        settings.width = widths[i / 18], settings.height = 300;
        photic_camera camera;
        assert_ok(photic_scene_camera(scene, &settings, 0, &camera, &test_error));
        for (int orthographic = 0; orthographic < 2; orthographic++) {
            box3 covered = coverage(scene, &camera, &settings);
            assert_near(vec3_largest(covered.high), 0.88, 1e-6);
            assert_near(vec3_length(box3_center(covered)), 0, 0.02);
            camera.projection = PHOTIC_ORTHOGRAPHIC;
            assert_ok(photic_scene_frame(scene, &settings, false, &camera, &test_error));
        }
        photic_scene_destroy(scene);
    }
}

TEST(a_turntable_keeps_the_model_in_frame) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        photic_scene *scene = random_cards(seed, (vec3){5, 6, 7}, (vec3){seed % 4 + 0.2, 1, 0.5});
        photic_settings settings = photic_settings_defaults();
        vec3_store((vec3){0, (double)(seed % 2), 1}, settings.up);
        photic_camera first;
        assert_ok(photic_scene_camera(scene, &settings, 0, &first, &test_error));
        assert_ok(photic_scene_frame(scene, &settings, true, &first, &test_error));
        box3 covered = box3_empty();
        for (int degrees = 0; degrees < 360; degrees += 7) {
            photic_camera camera = first;
            assert_ok(photic_camera_orbit(&camera, &settings, degrees, &test_error));
            covered = box3_join(covered, coverage(scene, &camera, &settings));
        }
        assert_near(vec3_largest(vec3_max(covered.high, vec3_scale(covered.low, -1))), 0.9, 0.04);
        photic_scene_destroy(scene);
    }
    photic_camera camera = photic_camera_defaults();
    photic_settings settings = photic_settings_defaults();
    assert_ok(photic_camera_orbit(&camera, &settings, 90, &test_error));
    assert_near(camera.eye[0], 1, 1e-12);
}

TEST(bounds_are_exact_and_ignore_unused_vertices) {
    photic_scene *scene = empty_scene();
    const double corners[] = {1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0, 99, 99, 99};
    photic_mesh mesh = {
        .vertex_count = 5, .triangle_count = 2, .positions = corners, .indices = QUAD};
    const double turn[] = {1, -1, 0, 10, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    uint32_t object;
    assert_ok(photic_scene_add_mesh(scene, &mesh, NULL, &test_error));
    assert_ok(photic_scene_add_instance(scene, 0, 0, turn, &object, &test_error));
    assert_ok(photic_scene_add_instance(scene, 0, 0, turn, &object, &test_error));
    photic_scene_info info;
    assert_ok(photic_scene_describe(scene, &info, &test_error));
    assert_true(object == 1 && info.triangles == 4 && info.stored_triangles == 2);
    assert_true(info.bounds[0][0] == 9 && info.bounds[1][0] == 11 && info.bounds[1][2] == 0);

    photic_spheres ball = {.count = 1, .centers = (double[]){0, 0, 0}, .radii = (double[]){2}};
    assert_ok(photic_scene_add_spheres(scene, &ball, NULL, &test_error));
    assert_ok(photic_scene_add_instance(scene, 1, 0, turn, NULL, &test_error));
    assert_near(scene->bounds.high.x, 10 + 2 * M_SQRT2, 1e-12);

    vec3_store((vec3){0, 3, 4}, scene->settings.up);
    scene->settings.floor = true;
    assert_near(default_stage(scene, PHOTIC_PHONG).floor_height, -2 * sqrt(0.72 + 0.64), 1e-12);
    photic_scene_destroy(scene);
}

TEST(defaults_depend_on_the_integrator) {
    photic_scene *scene = empty_scene();
    assert_true(vec3_is_finite(default_stage(scene, PHOTIC_AO).camera.eye));
    add_ball(scene, (vec3){0, 0, 0}, 5, 0);
    stage phong = default_stage(scene, PHOTIC_PHONG);
    stage ao = default_stage(scene, PHOTIC_AO);
    stage path = default_stage(scene, PHOTIC_PATH);
    assert_true(phong.settings.samples == 4 && phong.settings.max_depth == 5);
    assert_true(ao.settings.samples == 64 && ao.settings.max_depth == 5);
    assert_true(path.settings.samples == 64 && path.settings.max_depth == 16);
    assert_near(ao.settings.ao_distance, 2 * sqrt(3), 1e-12);
    assert_true(phong.rig_count && phong.has_backdrop && ao.ambient.x > phong.ambient.x);
    assert_true(!path.rig_count && path.sky && path.has_backdrop);
    assert_near(vec3_dot(path.sky_axes[0], path.camera.right), 1, 1e-12);

    /* The plain grey is pale, so it stands against a dark backdrop until most of it is not. */
    assert_true(luminance(phong.backdrop) < 0.2);
    photic_material dark = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    dark.color[1] = 0;
    assert_ok(photic_scene_add_material(scene, &dark, NULL, &test_error));
    add_ball(scene, (vec3){9, 0, 0}, 5, 1);
    assert_true(luminance(default_stage(scene, PHOTIC_PHONG).backdrop) > 0.8);

    /* A colour lights the scene alone, unless it is too dark to. */
    assert_ok(photic_scene_set_background(scene, (float[]){1, 1, 1}, &test_error));
    path = default_stage(scene, PHOTIC_PATH);
    assert_true(!path.sky && !path.has_backdrop && path.sky_color.x == 1);
    assert_ok(photic_scene_set_background(scene, (float[]){0, 0, 0}, &test_error));
    path = default_stage(scene, PHOTIC_PATH);
    assert_true(path.sky && path.has_backdrop && path.backdrop.x == 0);
    assert_null(default_stage(scene, PHOTIC_PHONG).sky);

    photic_light light = photic_light_defaults(PHOTIC_LIGHT_POINT);
    assert_ok(photic_scene_add_light(scene, &light, &test_error));
    phong = default_stage(scene, PHOTIC_PHONG);
    assert_true(!phong.rig_count && phong.ambient.x == 0);
    assert_true(default_stage(scene, PHOTIC_AO).ambient.x > 0);
    assert_null(default_stage(scene, PHOTIC_PATH).sky);
    photic_scene_destroy(scene);
}

/* A cube of side 2 with a lamp under its ceiling, open toward -x unless `closed`. */
static photic_scene *room(bool closed) {
    photic_scene *scene = empty_scene();
    const vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int wall = closed ? 0 : 1; wall < 6; wall++)
        add_quad(scene, vec3_scale(axes[wall / 2], wall % 2 ? 1 : -1), axes[(wall / 2 + 1) % 3],
                 axes[(wall / 2 + 2) % 3], 0);
    add_quad(scene, (vec3){0, 0.99, 0}, (vec3){0.2, 0, 0}, (vec3){0, 0, 0.2}, add_glow(scene, 15));
    return scene;
}

TEST(a_room_is_lit_by_its_lamp_and_seen_through_its_open_side) {
    photic_scene *scene = room(false);
    stage path = default_stage(scene, PHOTIC_PATH);
    assert_true(!path.sky && luminance(path.sky_color) == 0);
    assert_near(path.camera.forward.x, 1, 1e-9);
    stage phong = default_stage(scene, PHOTIC_PHONG);
    assert_int_equal(phong.rig[0].type, PHOTIC_LIGHT_POINT);
    assert_near(vec3_length(vec3_sub(vec3_from(phong.rig[0].position), (vec3){0, 0.9, 0})), 0, 0.2);
    photic_scene_destroy(scene);
}

TEST(lamps_that_light_nothing_in_view_leave_the_sky_on) {
    photic_scene *scene = empty_scene();
    add_ball(scene, (vec3){0, 0, 0}, 1, 0);
    add_ball(scene, (vec3){0, 1, 0}, 0.05, add_glow(scene, 1000));
    assert_non_null(default_stage(scene, PHOTIC_PATH).sky);
    photic_scene_destroy(scene);

    scene = room(true);
    stage path = default_stage(scene, PHOTIC_PATH);
    assert_non_null(path.sky);
    photic_camera inside = photic_camera_defaults();
    inside.eye[2] = 0.5;
    photic_settings settings = path.settings;
    assert_ok(stage_prepare(scene, &inside, &settings, &path, &test_error));
    assert_true(!path.sky && !path.rig_count);
    photic_scene_destroy(scene);

    /* With no lamp at all, the inside gets a light of its own. */
    scene = empty_scene();
    add_ball(scene, (vec3){0, 0, 0}, 1, 0);
    assert_ok(stage_prepare(scene, &inside, &settings, &path, &test_error));
    assert_true(path.rig_count > 0);
    photic_scene_destroy(scene);
}

static photic_material converted(float diffuse, float specular, float reflection, float clear) {
    photic_material phong = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    for (int channel = 0; channel < 3; channel++) {
        phong.color[channel] = diffuse;
        phong.specular[channel] = specular;
        phong.reflection[channel] = reflection;
        phong.transmission[channel] = clear;
    }
    return material_as_pbr(&phong);
}

static double head_on_reflectance(const photic_material *pbr) {
    return pow((pbr->ior - 1) / (pbr->ior + 1), 2) * pbr->specular_color[0] * pbr->specular_weight;
}

TEST(phong_materials_map_onto_pbr) {
    photic_material matte = converted(0.7F, 0, 0, 0);
    assert_true(matte.type == PHOTIC_MATERIAL_PBR && matte.color[1] == 0.7F);
    assert_true(matte.specular_weight == 0 && matte.metallic == 0 &&
                matte.transmission_weight == 0);
    photic_material mirror = converted(0.1F, 1, 0.6F, 0);
    assert_near(mirror.roughness, 0, 0);
    assert_near(head_on_reflectance(&mirror), 0.6, 1e-6);
    assert_near(mirror.color[0] * (1 - 0.6), 0.1, 1e-6);
    photic_material glossy = converted(0.5F, 0.5F, 0, 0);
    assert_near(pow(glossy.roughness, 4), 2.0 / 34, 1e-6);
    assert_near(head_on_reflectance(&glossy), 0.1, 1e-6);
    photic_material glass = converted(0, 1, 0.1F, 0.9F);
    assert_true(glass.transmission_weight == 1 && glass.roughness == 0);
    assert_near(glass.color[2], 1, 1e-6);
    photic_material excessive = converted(3, 3, 3, 0);
    assert_true(excessive.color[0] <= 1 && head_on_reflectance(&excessive) <= 1 + 1e-6);
}

TEST(bad_shapes_and_indices_are_refused_and_leave_no_trace) {
    photic_scene *scene = empty_scene();
    double corners[12] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, NAN};
    photic_mesh mesh = {
        .vertex_count = 3, .triangle_count = 2, .positions = corners, .indices = QUAD};
    assert_refused(photic_scene_add_mesh(scene, &mesh, NULL, &test_error), "triangle 1: vertex 3");
    mesh.vertex_count = 4;
    assert_refused(photic_scene_add_mesh(scene, &mesh, NULL, &test_error), "vertex 3: a coord");
    corners[11] = 0;
    mesh.uvs = (float[8]){[5] = INFINITY};
    assert_refused(photic_scene_add_mesh(scene, &mesh, NULL, &test_error), "vertex 2: its texture");
    mesh.triangle_count = SIZE_MAX;
    assert_refused(photic_scene_add_mesh(scene, &mesh, NULL, &test_error), "limit is 536870911");
    photic_spheres balls = {.count = 2, .centers = corners, .radii = (double[]){1, -1}};
    assert_refused(photic_scene_add_spheres(scene, &balls, NULL, &test_error), "sphere 1: radius");
    assert_refused(photic_scene_add_image(scene, 1 << 20, 1, (uint8_t[4]){0}, NULL, &test_error),
                   "width");
    photic_material material = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    material.maps[PHOTIC_MAP_NORMAL].image = 0;
    assert_refused(photic_scene_add_material(scene, &material, NULL, &test_error), "image 0");
    assert_refused(photic_scene_add_instance(scene, 0, 0, NULL, NULL, &test_error), "shape 0");
    add_ball(scene, (vec3){0, 0, 0}, 1, 0);
    assert_refused(photic_scene_add_instance(scene, 0, UINT32_MAX, NULL, NULL, &test_error),
                   "material 4294967295");
    assert_refused(
        photic_scene_add_instance(scene, 0, 0, (double[16]){[15] = 1}, NULL, &test_error),
        "no inverse");
    photic_scene_info info;
    assert_ok(photic_scene_describe(scene, &info, &test_error));
    assert_true(info.objects == 1 && info.materials == 1 && info.stored_triangles == 0);
    photic_camera camera;
    assert_refused(photic_scene_camera(scene, &scene->settings, 1, &camera, &test_error), "view 1");
    assert_string_equal(photic_scene_name(scene, PHOTIC_NAME_OBJECT, 0), "");
    assert_null(photic_scene_name(scene, PHOTIC_NAME_OBJECT, 1));
    assert_null(photic_scene_name(scene, (photic_name_kind)99, 0));
    photic_scene_destroy(scene);
}

TEST(null_pointers_are_refused) {
    photic_scene *scene = empty_scene();
    photic_error *error = &test_error;
    const photic_status statuses[] = {
        photic_scene_create(NULL, NULL),
        photic_scene_load("a.json", NULL, NULL, error),
        photic_scene_load_builtin("sphere", NULL, NULL, error),
        photic_scene_add_image(scene, 1, 1, NULL, NULL, error),
        photic_scene_add_material(scene, NULL, NULL, error),
        photic_scene_add_mesh(scene, &(photic_mesh){.triangle_count = 1}, NULL, error),
        photic_scene_add_spheres(scene, &(photic_spheres){.count = 1}, NULL, error),
        photic_scene_add_instance(NULL, 0, 0, NULL, NULL, error),
        photic_scene_add_light(scene, NULL, error),
        photic_scene_set_background(scene, NULL, error),
        photic_scene_set_ambient(scene, NULL, error),
        photic_scene_set_environment(scene, NULL, 1, 0, error),
        photic_scene_describe(scene, NULL, error),
        photic_scene_camera(scene, NULL, 0, NULL, error),
        photic_scene_frame(scene, NULL, false, NULL, error),
        photic_camera_orbit(NULL, NULL, 1, error),
        photic_camera_matrices(NULL, NULL, NULL, error),
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        assert_int_equal(statuses[i], PHOTIC_ERROR_INPUT);
    assert_null(photic_scene_name(NULL, PHOTIC_NAME_OBJECT, 0));
    assert_int_equal(photic_scene_settings(NULL).width, 1024);
    photic_scene_destroy(scene);
    photic_scene_destroy(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(focal_lengths_follow_the_projection),
        cmocka_unit_test(a_point_projects_back_onto_its_pixel_through_any_lens),
        cmocka_unit_test(framing_is_tight_and_centred_for_any_shape_scale_and_aspect),
        cmocka_unit_test(a_turntable_keeps_the_model_in_frame),
        cmocka_unit_test(bounds_are_exact_and_ignore_unused_vertices),
        cmocka_unit_test(defaults_depend_on_the_integrator),
        cmocka_unit_test(a_room_is_lit_by_its_lamp_and_seen_through_its_open_side),
        cmocka_unit_test(lamps_that_light_nothing_in_view_leave_the_sky_on),
        cmocka_unit_test(phong_materials_map_onto_pbr),
        cmocka_unit_test(bad_shapes_and_indices_are_refused_and_leave_no_trace),
        cmocka_unit_test(null_pointers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
