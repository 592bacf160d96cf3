/* Trees of primitives that coincide, and of long thin ones that cross. */
#include "flatten/flat_scene.h"
#include "support/pictures.h"
#include "support/solids.h"

enum {
    MANY = 5000
};

static size_t leaf_bytes(const photic_scene *scene, double expected_rays) {
    flat_scene *flat;
    assert_ok(flat_scene_create(scene, PHOTIC_LAYOUT_GPU, expected_rays, &flat, &test_error));
    size_t size = flat->buffers[BUFFER_LEAVES].size + flat->buffers[BUFFER_NODES].size;
    flat_scene_destroy(flat);
    return size;
}

static photic_hit hit_from_above(photic_renderer *renderer) {
    photic_ray ray = {{0.3F, 0.2F, 5}, {0, 0, -1}, 0, INFINITY};
    photic_hit hit;
    assert_ok(photic_trace(renderer, &ray, 1, &hit, &test_error));
    return hit;
}

static solid stack_of(int kind, int count) {
    solid stack = {0};
    for (int i = 0; i < count; i++)
        if (kind == 0)
            solid_add_grid(&stack, (vec3){0, 0, 0}, (vec3){1, 0, 0}, (vec3){0, 1, 0}, 1);
        else if (kind == 1)
            solid_add_sphere(&stack, (vec3){0, 0, 0}, 1);
        else
            solid_add_capsule(&stack, (vec3){0, 0, 0}, (vec3){1, 1, 0}, 0.5);
    return stack;
}

/* `copies` objects of one shape, which is a stack of `count`. */
static photic_scene *scene_of(int kind, int count, int copies) {
    world world = world_create();
    uint32_t shape = world_add(&world, stack_of(kind, count));
    for (int i = 0; i < copies; i++)
        assert_ok(photic_scene_add_instance(world.scene, shape, 0, NULL, NULL, &test_error));
    world_release(&world);
    return world.scene;
}

TEST(coincident_things_take_the_room_of_one_and_the_first_is_hit) {
    const int sizes[][2] = {{MANY, 1}, {1, MANY}, {8, MANY}};
    for (int kind = 0; kind < 3; kind++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            photic_scene *scene = scene_of(kind, sizes[i][0], sizes[i][1]);
            assert_in_range(leaf_bytes(scene, 0), 0, 512);
            assert_in_range(leaf_bytes(scene, 1), 0, 512);
            photic_hit hit = hit_from_above(use_scene(scene));
            assert_int_equal(hit.object, 0);
            assert_int_equal(hit.primitive, 0);
        }
}

TEST(a_repeat_shows_once_the_first_has_gone_or_has_holes) {
    photic_material holes = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    holes.alpha_mode = PHOTIC_MASK;
    holes.alpha = 0;
    for (int count = 1; count <= 8; count *= 8) {
        photic_scene *scene = scene_of(1, count, 20);
        photic_renderer *renderer = use_scene(scene);
        uint32_t material;
        assert_ok(photic_scene_add_material(scene, &holes, &material, &test_error));
        assert_int_equal(hit_from_above(renderer).object, 0);
        assert_ok(photic_scene_set_object_material(scene, 0, material, &test_error));
        assert_int_equal(hit_from_above(renderer).object, 1);
        assert_ok(photic_scene_set_visible(scene, 1, false, &test_error));
        assert_int_equal(hit_from_above(renderer).object, 2);
    }
}

TEST(particles_leave_a_crowd_one_by_one) {
    double centers[MANY][3] = {0};
    photic_scene *scene = scene_of(1, MANY, 1);
    photic_renderer *renderer = use_scene(scene);
    photic_geometry moved = {.vertex_count = MANY, .positions = {centers}};
    for (int particle = 7; particle < 10; particle++) {
        centers[particle][2] = 0.3 * particle;
        assert_ok(photic_scene_set_vertices(scene, 0, &moved, &test_error));
        assert_int_equal(hit_from_above(renderer).primitive, particle);
        assert_in_range(leaf_bytes(scene, 0), 0, 1024);
    }
}

/* The sum of the leaves' areas tells how many a ray through the unit cube meets. */
TEST(long_diagonal_capsules_leave_a_ray_few_to_test) {
    uint64_t seed = 1;
    solid lines = {0};
    for (int i = 0; i < 1000; i++) {
        vec3 start = random_point(&seed, 0.5);
        solid_add_capsule(&lines, start, random_point(&seed, 0.5), 1e-4);
    }
    world world = world_create();
    uint32_t shape = world_add(&world, lines);
    leaf_shape placed = {&world.scene->shapes.items[shape], transform_identity(), .part = 0};
    tree tree;
    assert_ok(tree_create(&tree, &pair_layout, &placed, 1, 0, false, &test_error));
    assert_ok(tree_build(&tree, BVH_QUICK, &test_error));
    double whole = 0, tests = 0;
    for (uint32_t i = 0; i < tree.input.count; i++)
        whole += bounds_area(tree_primitive_box(&tree, i));
    for (const bvh_node *node = tree.built.nodes; node < tree.built.nodes + tree.built.node_count;
         node++)
        tests += node->is_leaf ? node->count * bounds_area(bounds_from_box(&node->box)) : 0;
    assert_true(tests < whole / 3);
    tree_release(&tree);
    world_release(&world);
    photic_scene_destroy(world.scene);
}

TEST(only_detail_that_stands_alone_on_a_vast_ground_costs_anchors) {
    for (int has_others = 0; has_others < 2; has_others++) {
        uint64_t seed = 1;
        solid balls = {0}, ground = {0};
        for (int i = 0; i < 100; i++)
            solid_add_sphere(&balls, random_point(&seed, has_others && i % 2 ? 5e5 : 3),
                             has_others && i % 2 ? 300 : 1);
        solid_add_sphere(&ground, (vec3){0, -1e6, 0}, 1e6);
        world world = world_create();
        world_place(&world, world_add(&world, balls), 0, transform_identity());
        world_place(&world, world_add(&world, ground), 0, transform_identity());
        world_release(&world);
        flat_scene *flat;
        assert_ok(flat_scene_create(world.scene, PHOTIC_LAYOUT_CPU, 1, &flat, &test_error));
        assert_int_equal(flat->features & FEATURE_ANCHORS, has_others ? 0 : FEATURE_ANCHORS);
        flat_scene_destroy(flat);
        photic_scene_destroy(world.scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coincident_things_take_the_room_of_one_and_the_first_is_hit),
        cmocka_unit_test(a_repeat_shows_once_the_first_has_gone_or_has_holes),
        cmocka_unit_test(only_detail_that_stands_alone_on_a_vast_ground_costs_anchors),
        cmocka_unit_test(particles_leave_a_crowd_one_by_one),
        cmocka_unit_test(long_diagonal_capsules_leave_a_ray_few_to_test),
    };
    return cmocka_run_group_tests_name("reference", tests, on_reference, close_renderer) +
           cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer);
}
