/* What rays hit, in every layout. Each 32 rays of a query travel together on a CPU: as a packet
 * when they run alike, and otherwise interleaved. */
#include "support/pictures.h"
#include "support/solids.h"

enum {
    BUNDLE = 32,
    RANDOM_RAYS = 48 * BUNDLE - 9,
    MOST_RAYS = 1 << 15
};

static photic_ray rays[MOST_RAYS];
static photic_hit hits[MOST_RAYS];
static uint8_t blocked[MOST_RAYS];

/* Rays to expect, for the quickest tree and for the best. */
static const double EFFORTS[] = {1, 0};

static photic_ray ray_along(vec3 origin, vec3 direction, double t_max) {
    photic_ray ray = {.t_max = (float)t_max};
    vec3_store_floats(origin, ray.origin);
    vec3_store_floats(direction, ray.direction);
    return ray;
}

static void trace(photic_renderer *renderer, size_t count) {
    assert_in_range(count, 1, MOST_RAYS);
    assert_ok(photic_trace(renderer, rays, count, hits, &test_error));
    assert_ok(photic_trace_any(renderer, rays, count, blocked, &test_error));
}

/* ---- Against brute force ---- */

enum {
    SCATTERED,
    SCATTERED_WITHIN_LIMITS,
    FROM_ONE_POINT,
    TOWARD_ONE_POINT,
    PARALLEL,
    ALONG_AN_AXIS,
    BUNDLE_KINDS
};

static void make_bundle(uint64_t *seed, int kind, photic_ray *bundle) {
    vec3 start = random_point(seed, 2.5), heading = vec3_sub(random_point(seed, 0.7), start);
    if (kind == ALONG_AN_AXIS) {
        transform axes = transform_identity();
        heading = transform_column(&axes, (int)(3 * test_random(seed)));
        heading = vec3_scale(heading, test_random(seed) < 0.5 ? -3 : 3);
        start = vec3_sub(random_point(seed, 0.7), heading);
    }
    for (int i = 0; i < BUNDLE; i++) {
        vec3 origin = start, direction, nudge = random_point(seed, 0.1);
        if (kind <= SCATTERED_WITHIN_LIMITS) {
            origin = random_point(seed, 2);
            direction = vec3_sub(random_point(seed, 1), origin);
        } else if (kind == FROM_ONE_POINT) {
            direction = vec3_add(heading, nudge);
        } else {
            origin = vec3_add(start, nudge);
            direction = kind == TOWARD_ONE_POINT ? vec3_sub(heading, nudge) : heading;
        }
        bundle[i] = ray_along(origin, direction, i % 3 ? INFINITY : 2 * test_random(seed));
        if (kind == SCATTERED_WITHIN_LIMITS)
            bundle[i].t_min = (float)test_random(seed);
    }
}

static void assert_hit(size_t i, const true_hit *truth) {
    if (hits[i].object != truth->object || hits[i].primitive != truth->primitive)
        fail_msg("ray %zu hit object %d, primitive %d at %g; expected %d, %d at %g", i,
                 hits[i].object, hits[i].primitive, hits[i].t, truth->object, truth->primitive,
                 truth->t);
    assert_int_equal(blocked[i], truth->object >= 0);
    if (truth->object < 0)
        assert_true(hits[i].t == INFINITY);
    else
        assert_near(hits[i].t, truth->t, truth->slack);
    assert_near(vec3_length(vec3_sub(vec3_from_floats(hits[i].normal), truth->normal)), 0, 5e-3);
}

/* Uses up the world. At least `least_hits` of the random rays must hit it. */
static void assert_brute_force_agrees(world *world, uint64_t *seed, size_t least_hits) {
    static true_hit truths[RANDOM_RAYS];
    size_t hit_count = 0, close_calls = 0;
    for (int i = 0; i < RANDOM_RAYS; i++) {
        if (i % BUNDLE == 0)
            make_bundle(seed, i / BUNDLE % BUNDLE_KINDS, rays + i);
        truths[i] = world_trace(world, &rays[i]);
        hit_count += truths[i].object >= 0;
        close_calls += truths[i].is_close_call;
    }
    world_release(world);
    assert_in_range(hit_count, least_hits, RANDOM_RAYS);
    assert_in_range(close_calls, 0, RANDOM_RAYS / 50);
    photic_renderer *renderer = use_scene(world->scene);
    for (size_t effort = 0; effort < COUNT_OF(EFFORTS); effort++) {
        assert_ok(photic_renderer_set_scene(renderer, world->scene, EFFORTS[effort], &test_error));
        trace(renderer, RANDOM_RAYS);
        for (size_t i = 0; i < RANDOM_RAYS; i++)
            if (!truths[i].is_close_call)
                assert_hit(i, &truths[i]);
    }
}

/* The first of each ten is large, which invites spatial splits. Centroids lie within `spread`. */
static solid random_triangles(uint64_t *seed, int count, double spread) {
    solid solid = {0};
    for (int i = 0; i < count; i++) {
        double size = i % 10 ? 0.2 : 1;
        vec3 center = random_point(seed, spread);
        vec3 a = random_point(seed, size), b = random_point(seed, size);
        solid_add_triangle(&solid, vec3_add(center, a), vec3_add(center, b),
                           vec3_sub(center, vec3_add(a, b)));
    }
    return solid;
}

static solid random_spheres(uint64_t *seed, int count, double spread) {
    solid solid = {0};
    for (int i = 0; i < count; i++) {
        vec3 center = random_point(seed, spread);
        solid_add_sphere(&solid, center, (i % 10 ? 0.05 : 0.4) * (1 + test_random(seed)));
    }
    return solid;
}

static void place_once(world *world, solid solid) {
    world_place(world, world_add(world, solid), 0, transform_identity());
}

static void place_at_random(world *world, uint32_t shape, vec3 scale, uint64_t *seed) {
    vec3 place = random_point(seed, 1);
    world_place(world, shape, 0, random_transform(seed, scale, place));
}

TEST(triangles_and_spheres_agree_with_brute_force) {
    for (uint64_t round = 1; round <= 3; round++) {
        uint64_t seed = round;
        world world = world_create();
        place_once(&world, random_triangles(&seed, 70 * (int)round, 1));
        place_once(&world, random_spheres(&seed, 20 * (int)round, 1));
        /* Shapes that are placed once are copied into the world's tree, mirrored or not. */
        vec3 stretch = {0.5, round == 2 ? 1.2 : -1.2, 0.8}, mirror = {-0.7, 0.7, 0.7};
        place_at_random(&world, world_add(&world, random_triangles(&seed, 40, 1)), stretch, &seed);
        place_at_random(&world, world_add(&world, random_spheres(&seed, 9, 1)), mirror, &seed);
        assert_brute_force_agrees(&world, &seed, RANDOM_RAYS / 2);
    }
}

TEST(instances_and_ellipsoids_agree_with_brute_force) {
    const vec3 scales[] = {{0.6, 0.6, 0.6}, {-0.5, 0.5, 0.5}, {0.3, 0.9, 0.5}, {0.8, 0.4, -0.6}};
    for (uint64_t round = 0; round < 3; round++) {
        uint64_t seed = 10 + round;
        world world = world_create();
        uint32_t shapes[3];
        shapes[0] = world_add(&world, random_triangles(&seed, 50, 1));
        shapes[1] = world_add(&world, random_spheres(&seed, 15, 1));
        shapes[2] = world_add(&world, random_spheres(&seed, 1, 1));
        for (size_t i = 0; i < COUNT_OF(shapes) * COUNT_OF(scales); i++)
            place_at_random(&world, shapes[i % 3], scales[i % 4], &seed);
        if (round > 0)
            place_once(&world, random_triangles(&seed, 30, 1));
        assert_brute_force_agrees(&world, &seed, RANDOM_RAYS / 3);
    }
}

/* Short ones, long thin ones, some along an axis and some of no length. */
static solid random_capsules(uint64_t *seed, int count) {
    solid solid = {0};
    for (int i = 0; i < count; i++) {
        vec3 start = random_point(seed, 1), span = random_point(seed, i % 4 ? 0.3 : 2);
        span = i % 7 == 1 ? (vec3){0, 0, span.z} : vec3_scale(span, i % 7 != 2);
        solid_add_capsule(&solid, start, vec3_add(start, span),
                          (i % 4 ? 0.08 : 0.02) * (1 + test_random(seed)));
    }
    return solid;
}

TEST(capsules_agree_with_brute_force) {
    for (uint64_t round = 0; round < 2; round++) {
        uint64_t seed = 70 + round;
        world world = world_create();
        place_once(&world, random_capsules(&seed, 60));
        place_once(&world, random_spheres(&seed, 5, 1));
        place_once(&world, random_triangles(&seed, 5, 1));
        uint32_t shape = world_add(&world, random_capsules(&seed, 12));
        place_at_random(&world, shape, (vec3){-0.7, 0.7, 0.7}, &seed);
        if (round > 0)
            place_at_random(&world, shape, (vec3){0.5, 0.9, 0.7}, &seed);
        assert_brute_force_agrees(&world, &seed, RANDOM_RAYS / 2);
    }
}

TEST(none_or_few_primitives_agree_with_brute_force) {
    uint64_t seed = 20;
    world world = world_create();
    assert_brute_force_agrees(&world, &seed, 0);
    const int counts[] = {1, 2, 5, 9};
    for (size_t i = 0; i < 2 * COUNT_OF(counts); i++) {
        world = world_create();
        place_once(&world, (i % 2 ? random_spheres : random_triangles)(&seed, counts[i / 2], 0.3));
        assert_brute_force_agrees(&world, &seed, 10);
    }
    world = world_create();
    place_at_random(&world, world_add(&world, random_spheres(&seed, 1, 0)), (vec3){2, 1, 1}, &seed);
    assert_brute_force_agrees(&world, &seed, 10);
}

TEST(equal_centroids_agree_with_brute_force) {
    uint64_t seed = 30;
    for (int kind = 0; kind < 2; kind++) {
        world world = world_create();
        place_once(&world, (kind ? random_spheres : random_triangles)(&seed, 100, 0));
        assert_brute_force_agrees(&world, &seed, RANDOM_RAYS / 5);
    }
}

TEST(faces_without_area_hide_nothing_and_keep_their_numbers) {
    uint64_t seed = 40;
    solid faces = {0};
    for (int i = 0; i < 20; i++) {
        vec3 a = random_point(&seed, 1), b = random_point(&seed, 1);
        solid_add_triangle(&faces, a, a, a);
        solid_add_triangle(&faces, a, b, b);
        solid_add_triangle(&faces, a, vec3_scale(a, 0.5), vec3_scale(a, -1));
        solid_add_triangle(&faces, a, b, random_point(&seed, 1));
    }
    world world = world_create();
    place_once(&world, faces);
    assert_brute_force_agrees(&world, &seed, RANDOM_RAYS / 4);
}

/* ---- Closed meshes ---- */

enum {
    HALF = 3 /* of the cube's side */
};

/* A cube whose vertices are all the whole points of its faces. */
static solid grid_cube(void) {
    solid cube = {0};
    transform axes = transform_identity();
    for (int face = 0; face < 6; face++) {
        double side = face < 3 ? 1 : -1;
        solid_add_grid(&cube, vec3_scale((vec3){-HALF, -HALF, -HALF}, side),
                       vec3_scale(transform_column(&axes, face % 3), side),
                       vec3_scale(transform_column(&axes, (face + 1) % 3), side), 2 * HALF);
    }
    return cube;
}

/* Vertices, and the middles of edges, some of them twice. */
static vec3 seam_point(const solid *mesh, size_t index) {
    const vec3 *corners = mesh->points.items + index / 4 * 3;
    return vec3_scale(vec3_add(corners[index % 4 % 3], corners[(index + 1) % 4 % 3]), 0.5);
}

static photic_ray ray_to_seam(const transform *t, vec3 origin, vec3 target) {
    return ray_along(transform_point(t, origin), transform_vector(t, vec3_sub(target, origin)), 2);
}

/* Rays that meet the mesh's seams at t = 1: from two points inside, and if it is the cube, along
 * each axis and diagonal. */
static size_t aim_at_seams(const solid *mesh, const transform *to_world, bool is_cube) {
    size_t count = 0, seams = mesh->points.count / 3 * 4;
    for (size_t i = 0; i < 2 * seams; i++) {
        vec3 origin = i < seams ? (vec3){0, 0, 0} : (vec3){0.25, -0.5, 0.125};
        rays[count++] = ray_to_seam(to_world, origin, seam_point(mesh, i % seams));
    }
    for (int way = 0; is_cube && way < 27; way++) {
        int x = way % 3 - 1, y = way / 3 % 3 - 1, z = way / 9 - 1;
        for (size_t i = 0; i < seams; i++) {
            vec3 target = seam_point(mesh, i);
            vec3 origin = vec3_add_scaled(target, (vec3){x, y, z}, 1 + (double)(i % 3));
            if (vec3_largest(vec3_max(origin, vec3_scale(origin, -1))) < HALF)
                rays[count++] = ray_to_seam(to_world, origin, target);
        }
    }
    return count;
}

static void assert_watertight(const transform *places, int place_count, bool is_cube) {
    solid mesh = grid_cube();
    for (size_t i = 0; !is_cube && i < mesh.points.count; i++) {
        vec3 p = mesh.points.items[i];
        mesh.points.items[i] = vec3_scale(vec3_normalize(p), 3 + 0.1 * sin(p.x + 2 * p.y - p.z));
    }
    world world = world_create();
    uint32_t shape = world_add(&world, mesh);
    for (int i = 0; i < place_count; i++)
        world_place(&world, shape, 0, places[i]);
    photic_renderer *renderer = use_scene(world.scene);
    for (int object = 0; object < place_count; object++) {
        size_t count = aim_at_seams(&mesh, &places[object], is_cube);
        trace(renderer, count);
        for (size_t i = 0; i < count; i++) {
            if (hits[i].object != object || !blocked[i])
                fail_msg("ray %zu escaped from object %d", i, object);
            assert_near(hits[i].t, 1, 1e-4);
        }
    }
    world_release(&world);
}

TEST(no_ray_escapes_a_closed_mesh) {
    uint64_t seed = 50;
    const transform places[] = {transform_identity(),
                                {{{0, 1, 0, 16}, {1, 0, 0, 0}, {0, 0, 2, 0}}},
                                random_transform(&seed, (vec3){1.1, -0.7, 1.3}, (vec3){0, 13, 0})};
    for (int is_cube = 0; is_cube < 2; is_cube++) {
        for (size_t i = 0; i < COUNT_OF(places); i++)
            assert_watertight(&places[i], 1, is_cube);
        assert_watertight(places, COUNT_OF(places), is_cube);
    }
}

/* Rounding here grows with the ray's origin, beyond what the builder pads for. A packet's bounds
 * are tightest when its rays are all the same. */
TEST(no_ray_from_far_away_slips_through_a_seam) {
    solid sheet = {0};
    solid_add_grid(&sheet, (vec3){-8, -8, 0}, (vec3){1, 0, 0}, (vec3){0, 1, 0}, 16);
    world world = world_create();
    place_once(&world, sheet);
    world_release(&world);
    photic_renderer *renderer = use_scene(world.scene);
    uint64_t seed = 60;
    for (int copies = 1; copies <= BUNDLE; copies *= BUNDLE) {
        for (int i = 0; i < MOST_RAYS; i += copies) {
            vec3 origin = random_point(&seed, 1e4), near = random_point(&seed, 7);
            origin.z += copysign(2e3, origin.z);
            vec3 vertex = {round(near.x), round(near.y), 0};
            for (int k = 0; k < copies; k++)
                rays[i + k] = ray_along(origin, vec3_sub(vertex, origin), INFINITY);
        }
        trace(renderer, MOST_RAYS);
        for (int i = 0; i < MOST_RAYS; i++)
            if (hits[i].object != 0 || !blocked[i])
                fail_msg("ray %d slipped through, in groups of %d", i, copies);
    }
}

/* ---- Ties ---- */

/* A square of side 8 with every face twice. */
static solid level_sheet(int side, double height, bool faces_up) {
    solid sheet = {0};
    vec3 x = {8.0 / side, 0, 0}, z = {0, 0, 8.0 / side};
    for (int copy = 0; copy < 2; copy++)
        solid_add_grid(&sheet, (vec3){0, height, 0}, faces_up ? z : x, faces_up ? x : z, side);
    return sheet;
}

/* The first face of a level sheet that holds the point, edges included. */
static int first_face_at(const solid *sheet, vec3 point) {
    for (int face = 0;; face++) {
        const vec3 *corners = sheet->points.items + 3 * face;
        double low = 0, high = 0;
        for (int k = 0; k < 3; k++) {
            double side =
                vec3_cross(vec3_sub(corners[k], point), vec3_sub(corners[(k + 1) % 3], point)).y;
            low = fmin(low, side), high = fmax(high, side);
        }
        if (low == 0 || high == 0)
            return face;
    }
}

/* Object 0 is the first to face down and object 1 the first to face up. */
static void assert_ties_are_settled(photic_renderer *renderer, const world *world) {
    enum {
        SIDE = 31,
        POINTS = SIDE * SIDE
    };
    for (int round = 0; round < 4; round++) {
        int winner = round % 2;
        vec3 targets[POINTS];
        for (int i = 0; i < POINTS; i++) {
            div_t cell = div(i, SIDE);
            targets[i] = (vec3){0.25 * (cell.rem + 1), 0, 0.25 * (cell.quot + 1)};
            double slant = round < 2 ? 0 : i % 5 - 2;
            vec3 direction = {slant, winner ? -4 : 4, slant / 2};
            rays[i] = ray_along(vec3_sub(targets[i], direction), direction, INFINITY);
        }
        trace(renderer, POINTS);
        for (int i = 0; i < POINTS; i++) {
            assert_int_equal(hits[i].object, winner);
            assert_int_equal(hits[i].primitive, first_face_at(&world->solids[winner], targets[i]));
        }
    }
}

TEST(ties_go_to_the_front_then_the_lower_object_and_face_in_any_tree) {
    /* A quarter of the share of the distance, 4, within which hits are tied. */
    const double nearly = 0x1p-20;
    for (int is_instanced = 0; is_instanced < 2; is_instanced++) {
        world world = world_create();
        place_once(&world, level_sheet(4, 0, false));
        place_once(&world, level_sheet(8, 0, true));
        place_once(&world, level_sheet(1, nearly, true));
        place_once(&world, level_sheet(16, 0, true));
        place_once(&world, level_sheet(2, -nearly, false));
        if (is_instanced)
            world_place(&world, 1, 0, transform_identity());
        photic_renderer *renderer = use_scene(world.scene);
        for (size_t i = 0; i < COUNT_OF(EFFORTS); i++) {
            assert_ok(photic_renderer_set_scene(renderer, world.scene, EFFORTS[i], &test_error));
            assert_ties_are_settled(renderer, &world);
        }
        world_release(&world);
    }
}

/* ---- Far spheres ---- */

/* Rays from the origin pass the centre at 0, then `inside`, then 2 - `inside` radii. */
static void assert_sphere_is_round(vec3 center, double radius, double inside) {
    photic_renderer *renderer =
        use_text("'objects': [{'type': 'sphere', 'center': [%.17g,%.17g,%.17g], 'radius': %g}]",
                 center.x, center.y, center.z, radius);
    vec3 across = vec3_normalize(vec3_cross(center, (vec3){0, 1, 0}));
    vec3 up = vec3_normalize(vec3_cross(center, across));
    for (int i = 0; i < 2 * BUNDLE; i++) {
        double reach = radius * (i == 0 ? 0 : i % 2 ? inside : 2 - inside);
        vec3 target = vec3_add_scaled(center, across, reach * cos(i));
        rays[i] = ray_along((vec3){0, 0, 0},
                            vec3_normalize(vec3_add_scaled(target, up, reach * sin(i))), INFINITY);
    }
    trace(renderer, 2 * BUNDLE);
    double distance = vec3_length(center);
    /* Two units in the last place for rounding, and the two more that OpenCL allows a division. */
    assert_near(hits[0].t, distance - radius, (2 + 2) * 0x1p-23 * distance);
    for (int i = 1; i < 2 * BUNDLE; i++) {
        assert_int_equal(hits[i].object, i % 2 ? 0 : -1);
        assert_int_equal(blocked[i], i % 2);
    }
}

TEST(a_sphere_keeps_its_outline_from_a_million_radii) {
    assert_sphere_is_round((vec3){0, 0, 100}, 10, 0.99);
    assert_sphere_is_round((vec3){0, 0, 1e6}, 1, 0.999);
    /* Off the axes, a direction in floats is itself only good to a tenth of a radius. */
    assert_sphere_is_round((vec3){480e3, 600e3, -640e3}, 1, 0.8);
}

/* The width that this processor does not take by itself. */
static int on_other_lanes(void **state) {
#ifdef __x86_64__
    setenv("PHOTIC_CPU_LANES", __builtin_cpu_supports("avx512f") ? "8" : "16", 1);
#endif
    return on_cpu_layout(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_and_spheres_agree_with_brute_force),
        cmocka_unit_test(instances_and_ellipsoids_agree_with_brute_force),
        cmocka_unit_test(capsules_agree_with_brute_force),
        cmocka_unit_test(none_or_few_primitives_agree_with_brute_force),
        cmocka_unit_test(equal_centroids_agree_with_brute_force),
        cmocka_unit_test(faces_without_area_hide_nothing_and_keep_their_numbers),
        cmocka_unit_test(no_ray_escapes_a_closed_mesh),
        cmocka_unit_test(no_ray_from_far_away_slips_through_a_seam),
        cmocka_unit_test(ties_go_to_the_front_then_the_lower_object_and_face_in_any_tree),
        cmocka_unit_test(a_sphere_keeps_its_outline_from_a_million_radii),
    };
    int failed = cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) +
                 cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer) +
                 cmocka_run_group_tests_name("gpu4 layout", tests, on_gpu4_layout, close_renderer);
    return failed +
           cmocka_run_group_tests_name("other lanes", tests, on_other_lanes, close_renderer);
}
