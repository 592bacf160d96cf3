/* Closest points, signed distances, and rays from arrays, against answers in closed form. */
#include "support/solids.h"

#include <string.h>

enum {
    GRID = 13,
    POINTS = GRID * GRID * GRID
};

static const photic_renderer_options WAYS[] = {
    {.layout = PHOTIC_LAYOUT_CPU}, {.layout = PHOTIC_LAYOUT_GPU}, {.device = "reference"}};
static photic_renderer *renderers[COUNT_OF(WAYS)];
static photic_scene *scene;
static vec3 points[POINTS];
static photic_nearest found[POINTS];

static const transform IN_PLACE = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

/* An object that has been posed is an instance on the device. Another is a copy. */
static uint32_t place(uint32_t shape, uint32_t material, transform to_world, bool as_instance) {
    double rows[16] = {[15] = 1};
    memcpy(rows, to_world.m, sizeof to_world.m);
    uint32_t object;
    assert_ok(photic_scene_add_instance(scene, shape, material, rows, &object, &test_error));
    if (as_instance)
        assert_ok(photic_scene_set_pose(scene, object, rows, &test_error));
    return object;
}

static uint32_t add_triangles(solid *mesh) {
    uint32_t *indices = memory_allocate(mesh->points.count, sizeof *indices), shape;
    for (uint32_t i = 0; i < mesh->points.count; i++)
        indices[i] = i;
    photic_mesh given = {mesh->points.count, mesh->points.count / 3, &mesh->points.items->x,
                         .indices = indices};
    assert_ok(photic_scene_add_mesh(scene, &given, &shape, &test_error));
    free(indices);
    free(mesh->points.items);
    return shape;
}

/* From -1 to 1 about `center`, with edges at every half. */
static void add_cube(solid *mesh, vec3 center) {
    const vec3 axes[] = {{0.5, 0, 0}, {0, 0.5, 0}, {0, 0, 0.5}, {0.5, 0, 0}, {0, 0.5, 0}};
    vec3 low = vec3_sub(center, (vec3){1, 1, 1});
    for (int i = 0; i < 3; i++) {
        solid_add_grid(mesh, low, axes[i + 2], axes[i + 1], 4);
        solid_add_grid(mesh, vec3_add_scaled(low, axes[i], 4), axes[i + 1], axes[i + 2], 4);
    }
}

static uint32_t cube_shape(void) {
    solid mesh = {0};
    add_cube(&mesh, (vec3){0, 0, 0});
    return add_triangles(&mesh);
}

static double box_distance(vec3 p, vec3 half) {
    vec3 beyond = vec3_sub(vec3_max(p, vec3_scale(p, -1)), half);
    return vec3_length(vec3_max(beyond, (vec3){0, 0, 0})) + fmin(vec3_largest(beyond), 0);
}

static void fill_grid(double spacing, const transform *to_world) {
    for (int i = 0; i < POINTS; i++) {
        int cell[3] = {i % GRID - GRID / 2, i / GRID % GRID - GRID / 2, i / GRID / GRID - GRID / 2};
        points[i] =
            transform_point(to_world, vec3_scale((vec3){cell[0], cell[1], cell[2]}, spacing));
    }
}

static void measure(size_t way, double reach) {
    assert_ok(photic_renderer_set_scene(renderers[way], scene, 0, &test_error));
    assert_ok(photic_signed_distances(renderers[way], &(photic_array){.data = points}, POINTS,
                                      reach, found, &test_error));
}

static void new_scene(void) {
    photic_scene_destroy(scene);
    assert_ok(photic_scene_create(&scene, &test_error));
}

/* The scene is a box with these half sides, turned and moved by `frame`. */
static void expect_box(vec3 half, const transform *frame) {
    transform inward;
    assert_true(transform_invert(frame, &inward));
    for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
        measure(way, INFINITY);
        for (int i = 0; i < POINTS; i++) {
            double truth = box_distance(transform_point(&inward, points[i]), half);
            vec3 point = vec3_from(found[i].point);
            assert_near(found[i].distance, truth, 1e-5);
            assert_near(box_distance(transform_point(&inward, point), half), 0, 1e-5);
            assert_near(vec3_length(vec3_sub(point, points[i])), fabs(truth), 1e-5);
        }
    }
}

TEST(a_grid_that_lines_up_with_edges_and_corners_gets_the_right_signs) {
    for (int as_instance = 0; as_instance < 2; as_instance++) {
        new_scene();
        place(cube_shape(), 0, IN_PLACE, as_instance);
        for (int i = 0; i < 2; i++) {
            fill_grid(i ? 0.25 : 0.2501, &IN_PLACE);
            expect_box((vec3){1, 1, 1}, &IN_PLACE);
        }
    }
}

TEST(distances_are_the_worlds_under_any_pose_and_far_from_the_origin) {
    uint64_t seed = 7;
    for (int as_instance = 0; as_instance < 2; as_instance++) {
        new_scene();
        transform frame = random_transform(&seed, (vec3){1, 1, 1}, (vec3){5e5, -300, 4e6});
        transform stretch = {{{-0.25, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1.5, 0}}};
        place(cube_shape(), 0, transform_compose(&frame, &stretch), as_instance);
        fill_grid(0.3, &frame);
        expect_box((vec3){0.25, 1, 1.5}, &frame);
    }
}

TEST(the_sign_does_not_depend_on_how_faces_turn_or_repeat) {
    new_scene();
    solid mesh = {0};
    add_cube(&mesh, (vec3){0, 0, 0});
    uint64_t seed = 1;
    for (vec3 *corner = mesh.points.items; corner < mesh.points.items + mesh.points.count;
         corner += 3)
        if (test_random(&seed) < 0.5) {
            vec3 first = corner[0];
            corner[0] = corner[1], corner[1] = first;
        }
    for (size_t i = 0, count = mesh.points.count; i < count; i += 6)
        solid_add_triangle(&mesh, mesh.points.items[i], mesh.points.items[i + 1],
                           mesh.points.items[i + 2]);
    place(add_triangles(&mesh), 0, IN_PLACE, false);
    fill_grid(0.25, &IN_PLACE);
    expect_box((vec3){1, 1, 1}, &IN_PLACE);
}

static void add_reverses(solid *mesh, const solid *from, size_t count) {
    for (size_t i = 0; i < count; i += 3)
        solid_add_triangle(mesh, from->points.items[i + 1], from->points.items[i],
                           from->points.items[i + 2]);
}

TEST(a_mesh_with_each_face_in_both_windings_has_an_inside) {
    for (int as_instance = 0; as_instance < 2; as_instance++) {
        new_scene();
        solid mesh = {0};
        add_cube(&mesh, (vec3){0, 0, 0});
        add_reverses(&mesh, &mesh, mesh.points.count);
        place(add_triangles(&mesh), 0, IN_PLACE, as_instance);
        fill_grid(0.25, &IN_PLACE);
        expect_box((vec3){1, 1, 1}, &IN_PLACE);
    }
}

/* Its diagonal starts at corner `first`. */
static void add_square(solid *mesh, const vec3 corners[4], int first, bool is_reversed) {
    for (int half = 0; half < 2; half++)
        solid_add_triangle(mesh, corners[first], corners[(first + 1 + half + is_reversed) % 4],
                           corners[(first + 2 + half - is_reversed) % 4]);
}

/* Each face comes again with this chance: as it is, reversed, or cut along the other diagonal. */
static void add_voxel(solid *mesh, vec3 center, double half, double chance, uint64_t *seed) {
    const vec3 axes[] = {{half, 0, 0}, {0, half, 0}, {0, 0, half}, {half, 0, 0}, {0, half, 0}};
    for (int face = 0; face < 6; face++) {
        double sign = face % 2 ? 1 : -1;
        vec3 corners[4], middle = vec3_add_scaled(center, axes[face / 2], sign);
        for (int k = 0; k < 4; k++)
            corners[k] =
                vec3_add_scaled(vec3_add_scaled(middle, axes[face / 2 + 1], k % 3 ? sign : -sign),
                                axes[face / 2 + 2], k / 2 ? 1 : -1);
        bool is_doubled = test_random(seed) < chance, repeat_leads = test_random(seed) < 0.5;
        for (int copy = 0; copy < 2; copy++)
            if (copy == repeat_leads)
                add_square(mesh, corners, 0, false);
            else if (is_doubled)
                add_square(mesh, corners, test_random(seed) < 0.5, test_random(seed) < 0.7);
    }
}

static void expect_signs(double (*distance)(vec3)) {
    for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
        measure(way, INFINITY);
        for (int i = 0; i < POINTS; i++)
            if (fabs(found[i].distance) > 1e-4)
                assert_int_equal(found[i].distance < 0, distance(points[i]) < 0);
    }
}

static double to_two_cubes(vec3 point) {
    return fmin(box_distance(point, (vec3){1, 1, 1}),
                box_distance(vec3_sub(point, (vec3){0.5, 0.5, 0.5}), (vec3){1, 1, 1}));
}

TEST(any_share_of_the_faces_may_be_doubled_in_any_way) {
    uint64_t seed = 5;
    for (int round = 0; round < 12; round++) {
        new_scene();
        solid mesh = {0};
        bool overlaps = round >= 9;
        add_voxel(&mesh, (vec3){0, 0, 0}, 1, overlaps ? 0.4 : (round + 4) / 12.0, &seed);
        if (overlaps)
            add_voxel(&mesh, (vec3){0.5, 0.5, 0.5}, 1, 0.4, &seed);
        place(add_triangles(&mesh), 0, IN_PLACE, round % 2);
        fill_grid(round % 3 ? 0.25 : 0.29, &IN_PLACE);
        if (overlaps)
            expect_signs(to_two_cubes);
        else
            expect_box((vec3){1, 1, 1}, &IN_PLACE);
    }
}

static double to_hollow_block(vec3 point) {
    return fmax(box_distance(point, (vec3){1.25, 1.25, 1.25}),
                -box_distance(point, (vec3){0.25, 0.25, 0.25}));
}

TEST(cubes_that_share_walls_are_one_solid_round_their_cavity) {
    uint64_t seed = 6;
    for (int round = 0; round < 3; round++) {
        new_scene();
        solid mesh = {0};
        /* A doubled face of the cavity would be a wall of a cube that fills it. */
        for (int i = 0; i < 125; i++) {
            int cell[3] = {i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2};
            int steps = abs(cell[0]) + abs(cell[1]) + abs(cell[2]);
            if (steps)
                add_voxel(&mesh, vec3_scale((vec3){cell[0], cell[1], cell[2]}, 0.5), 0.25,
                          round == 2  ? 1
                          : steps > 1 ? 0.5 * round
                                      : 0,
                          &seed);
        }
        place(add_triangles(&mesh), 0, IN_PLACE, round % 2);
        fill_grid(0.23, &IN_PLACE);
        expect_signs(to_hollow_block);
    }
}

TEST(polygons_and_their_reverses_may_be_cut_along_other_diagonals) {
    const char *text =
        "v -1 -1 -1\nv -1 -1 1\nv -1 1 -1\nv -1 1 1\nv 1 -1 -1\nv 1 -1 1\nv 1 1 -1\nv 1 1 1\n"
        "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"
        "f 3 4 2 1\nf 6 8 7 5\ng other\nf 2 6 5 1\nf 7 8 4 3\nf 5 7 3 1\n";
    new_scene();
    assert_ok(photic_scene_add_model(scene, scratch_text("both.obj", text), NULL, NULL, false, NULL,
                                     &test_error));
    fill_grid(0.25, &IN_PLACE);
    expect_box((vec3){1, 1, 1}, &IN_PLACE);
}

TEST(overlaps_are_inside_and_a_floor_encloses_nothing) {
    const vec3 other = {0.5, 0.5, 0.25}, one = {1, 1, 1};
    for (int as_one_mesh = 0; as_one_mesh < 2; as_one_mesh++) {
        new_scene();
        solid mesh = {0}, floor = {0};
        add_cube(&mesh, other);
        if (as_one_mesh)
            add_cube(&mesh, (vec3){0, 0, 0});
        else
            place(cube_shape(), 0, IN_PLACE, true);
        place(add_triangles(&mesh), 0, IN_PLACE, false);
        solid_add_grid(&floor, (vec3){-9, -1.3, -9}, (vec3){0, 0, 18}, (vec3){18, 0, 0}, 1);
        place(add_triangles(&floor), 0, IN_PLACE, false);
        fill_grid(0.3, &IN_PLACE);
        for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
            measure(way, 0.25);
            for (int i = 0; i < POINTS; i++) {
                double truth = fmin(box_distance(points[i], one),
                                    box_distance(vec3_sub(points[i], other), one));
                if (fabs(truth) > 1e-4 && fabs(found[i].distance) > 1e-4)
                    assert_int_equal(found[i].distance < 0, truth < 0);
                assert_int_equal(isinf(found[i].distance) != 0, found[i].object == -1);
                assert_true(isinf(found[i].distance) || fabs(found[i].distance) < 0.25);
            }
        }
    }
}

/* Long slanted triangles, which the builder cuts, in a mesh that no line leaves at once. */
TEST(a_triangle_in_several_leaves_counts_once) {
    new_scene();
    solid mesh = {0};
    const vec3 tips[] = {{-1.7, -1.6, -1.5}, {1.7, 1.6, 1.5}}, x = {0.6, -0.6, 0},
               y = {0.4, 0.4, -0.8};
    enum {
        SIDES = 200
    };
    for (int i = 0; i < SIDES; i++) {
        vec3 rim[2];
        for (int k = 0; k < 2; k++) {
            double angle = 2 * M_PI * ((i + k) % SIDES) / SIDES;
            rim[k] = vec3_add_scaled(vec3_scale(x, cos(angle)), y, sin(angle));
        }
        solid_add_triangle(&mesh, tips[0], rim[1], rim[0]);
        solid_add_triangle(&mesh, tips[1], rim[0], rim[1]);
    }
    place(add_triangles(&mesh), 0, IN_PLACE, false);
    fill_grid(0.17, &IN_PLACE);
    static photic_nearest truth[POINTS];
    measure(COUNT_OF(WAYS) - 1, INFINITY);
    memcpy(truth, found, sizeof truth);
    assert_true(truth[POINTS / 2].distance < -0.5);
    for (size_t way = 0; way + 1 < COUNT_OF(WAYS); way++) {
        measure(way, INFINITY);
        for (int i = 0; i < POINTS; i++)
            assert_near(found[i].distance, truth[i].distance, 1e-5);
    }
}

static uint32_t add_solid(photic_shape_kind kind, const double *positions, double radius) {
    photic_geometry solid = {kind, 1, .positions = {.data = positions},
                             .radii = {.data = &radius, .repeats = true}};
    uint32_t shape;
    assert_ok(photic_scene_add_shape(scene, &solid, &shape, &test_error));
    return shape;
}

static double capsule_distance(vec3 p, double half_length) {
    p.x -= fmin(fmax(p.x, -half_length), half_length);
    return vec3_length(p) - 0.5;
}

TEST(spheres_and_capsules_are_exact_even_from_their_cores) {
    for (int is_capsule = 0; is_capsule < 2; is_capsule++) {
        new_scene();
        double end = 0.5 * is_capsule;
        transform doubled = {{{2, 0, 0, 0}, {0, 0, -2, 0}, {0, 2, 0, 0}}};
        place(add_solid(is_capsule ? PHOTIC_CAPSULES : PHOTIC_SPHERES,
                        (double[]){-end, 0, 0, end, 0, 0}, 0.25),
              0, doubled, true);
        fill_grid(0.3, &IN_PLACE);
        for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
            measure(way, INFINITY);
            for (int i = 0; i < POINTS; i++) {
                assert_near(found[i].distance, capsule_distance(points[i], 2 * end), 1e-5);
                assert_near(capsule_distance(vec3_from(found[i].point), 2 * end), 0, 1e-5);
            }
        }
    }
}

/* The point of the surface toward `point`, for a radius of 1 about a core along x. */
static vec3 onto_capsule(vec3 point, double half_length) {
    vec3 core = {fmin(fmax(point.x, -half_length), half_length), 0, 0};
    return vec3_add(core, vec3_normalize(vec3_sub(point, core)));
}

TEST(no_point_of_a_stretched_solid_is_nearer_than_the_one_found) {
    const transform shapes[] = {{{{1.5, 0, 0, 0}, {0, 0.4, 0, 0}, {0, 0, 0.4, 0}}},
                                {{{1, 0.7, 0, 0}, {0, 0.5, 0.2, 0}, {0.3, 0, -1.2, 0}}},
                                {{{0.5, 1.2, 0, 0}, {0.3, -0.2, 0.1, 0}, {0, 0.3, 1.4, 0}}}};
    for (size_t turn = 0; turn < 2 * COUNT_OF(shapes); turn++) {
        new_scene();
        size_t form = turn / 2;
        double end = turn % 2 ? 0.5 : 0;
        place(add_solid(turn % 2 ? PHOTIC_CAPSULES : PHOTIC_SPHERES,
                        (double[]){-end, 0, 0, end, 0, 0}, 1),
              0, shapes[form], false);
        transform inward;
        assert_true(transform_invert(&shapes[form], &inward));
        fill_grid(0.25, &IN_PLACE);
        for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
            measure(way, INFINITY);
            uint64_t seed = 3;
            for (int i = 0; i < POINTS; i++) {
                vec3 own = transform_point(&inward, vec3_from(found[i].point));
                double side = capsule_distance(transform_point(&inward, points[i]), end) - 0.5;
                assert_near(capsule_distance(own, end), 0.5, 1e-5);
                assert_true(side * found[i].distance > -1e-9);
                for (int k = 0; k < 60; k++) {
                    vec3 other =
                        onto_capsule(vec3_add(own, random_point(&seed, k % 2 ? 3 : 0.05)), end);
                    assert_true(vec3_length(vec3_sub(transform_point(&shapes[form], other),
                                                     points[i])) > fabs(found[i].distance) - 1e-5);
                }
            }
        }
    }
}

TEST(an_empty_scene_or_a_bad_point_has_nothing_near) {
    for (int is_empty = 0; is_empty < 2; is_empty++) {
        new_scene();
        if (!is_empty)
            place(cube_shape(), 0, IN_PLACE, false);
        points[0] = (vec3){is_empty ? 0 : NAN, 0, 0};
        points[1] = (vec3){0, INFINITY, 0};
        for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
            measure(way, INFINITY);
            for (int i = 0; i < 2; i++)
                assert_true(found[i].object == -1 && found[i].distance == INFINITY &&
                            isnan(found[i].point[0]));
        }
    }
}

TEST(rays_from_arrays_give_barycentrics_and_may_skip_hidden_backs) {
    new_scene();
    photic_material shell = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    shell.hide_back = true;
    assert_ok(photic_scene_add_material(scene, &shell, NULL, &test_error));
    /* The first shows its back to the rays, and the second, which is mirrored, its front. */
    for (int i = 0; i < 2; i++) {
        solid mesh = {0};
        solid_add_triangle(&mesh, (vec3){0, 0, 1}, (vec3){1, 0, 1}, (vec3){0, 2, 1});
        place(add_triangles(&mesh), 1,
              (transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1 - 2 * i, 3 * i}}}, false);
    }
    const float origins[2][4] = {{0.25F, 1, 0}, {5, 5, 0}};
    photic_hit hits[2];
    float weights[4];
    uint8_t blocked[2];
    photic_ray_query query = {2,
                              {origins, PHOTIC_FLOAT32, .stride = sizeof *origins},
                              {(int32_t[]){0, 0, 2}, PHOTIC_INT32, .repeats = true},
                              .hits = hits,
                              .barycentrics = weights,
                              .blocked = blocked};
    for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
        assert_ok(photic_renderer_set_scene(renderers[way], scene, 0, &test_error));
        for (int skips = 0; skips < 2; skips++) {
            query.skip_hidden_backs = skips;
            assert_ok(photic_cast_rays(renderers[way], &query, &test_error));
            assert_int_equal(hits[0].object, skips);
            assert_near(hits[0].t, 0.5 + 0.5 * skips, 1e-6);
            for (int i = 0; i < 4; i++)
                assert_near(weights[i], ((double[]){0.25, 0.5, 0, 0})[i], 1e-6);
            assert_memory_equal(blocked, ((uint8_t[]){1, 0}), 2);
        }
    }
}

static int open_renderers(void **state) {
    (void)state;
    for (size_t way = 0; way < COUNT_OF(WAYS); way++)
        assert_ok(photic_renderer_create(&WAYS[way], &renderers[way], &test_error));
    return 0;
}

static int close_renderers(void **state) {
    (void)state;
    for (size_t way = 0; way < COUNT_OF(WAYS); way++)
        photic_renderer_destroy(renderers[way]);
    photic_scene_destroy(scene);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_that_lines_up_with_edges_and_corners_gets_the_right_signs),
        cmocka_unit_test(distances_are_the_worlds_under_any_pose_and_far_from_the_origin),
        cmocka_unit_test(the_sign_does_not_depend_on_how_faces_turn_or_repeat),
        cmocka_unit_test(a_mesh_with_each_face_in_both_windings_has_an_inside),
        cmocka_unit_test(any_share_of_the_faces_may_be_doubled_in_any_way),
        cmocka_unit_test(cubes_that_share_walls_are_one_solid_round_their_cavity),
        cmocka_unit_test(polygons_and_their_reverses_may_be_cut_along_other_diagonals),
        cmocka_unit_test(overlaps_are_inside_and_a_floor_encloses_nothing),
        cmocka_unit_test(a_triangle_in_several_leaves_counts_once),
        cmocka_unit_test(spheres_and_capsules_are_exact_even_from_their_cores),
        cmocka_unit_test(no_point_of_a_stretched_solid_is_nearer_than_the_one_found),
        cmocka_unit_test(an_empty_scene_or_a_bad_point_has_nothing_near),
        cmocka_unit_test(rays_from_arrays_give_barycentrics_and_may_skip_hidden_backs),
    };
    return cmocka_run_group_tests(tests, open_renderers, close_renderers);
}
