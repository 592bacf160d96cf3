/* The hits that rounding could spoil: on seams, between ties, and from far away. */
#include "support/ray_queries.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_ray_escapes_a_closed_mesh),
        cmocka_unit_test(no_ray_from_far_away_slips_through_a_seam),
        cmocka_unit_test(ties_go_to_the_front_then_the_lower_object_and_face_in_any_tree),
        cmocka_unit_test(a_sphere_keeps_its_outline_from_a_million_radii),
    };
    return RUN_IN_EVERY_LAYOUT(tests);
}
