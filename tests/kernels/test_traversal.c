/* What random rays hit, against brute force. */
#include "support/ray_queries.h"

enum {
    RANDOM_RAYS = 48 * BUNDLE - 9
};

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_and_spheres_agree_with_brute_force),
        cmocka_unit_test(instances_and_ellipsoids_agree_with_brute_force),
        cmocka_unit_test(capsules_agree_with_brute_force),
        cmocka_unit_test(none_or_few_primitives_agree_with_brute_force),
        cmocka_unit_test(equal_centroids_agree_with_brute_force),
        cmocka_unit_test(faces_without_area_hide_nothing_and_keep_their_numbers),
    };
    return RUN_IN_EVERY_LAYOUT(tests);
}
