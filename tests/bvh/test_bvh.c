/* The tree builder keeps the promises of bvh.h on ordinary and awkward inputs. */
#include "base/memory.h"
#include "base/vector.h"
#include "bvh/pieces.h"
#include "flatten/kinds.h"
#include "support/testing.h"

#include <omp.h>

/* Gives the corners of triangle `i`. */
typedef void shape(uint32_t i, uint64_t *seed, vec3 corners[3]);

static vec3 random_point(uint64_t *seed, double reach) {
    double x = test_random(seed);
    double y = test_random(seed);
    double z = test_random(seed);
    return vec3_scale((vec3){2 * x - 1, 2 * y - 1, 2 * z - 1}, reach);
}

static void triangle_at(vec3 center, double size, uint64_t *seed, vec3 corners[3]) {
    for (int corner = 0; corner < 3; corner++)
        corners[corner] = vec3_add(center, random_point(seed, size));
}

static void scattered(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    triangle_at(random_point(seed, 1), i % 100 ? 0.02 : 0.5, seed, corners);
}

static void terrain(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    (void)seed;
    const uint32_t side = 64;
    for (uint32_t corner = 0; corner < 3; corner++) {
        uint32_t column = i / 2 % side + (corner + i % 2) % 2;
        uint32_t row = i / 2 / side + (corner + i % 2) / 2;
        double x = column / (double)side;
        double z = row / (double)side;
        corners[corner] = (vec3){x, 0.1 * sin(9 * x) * cos(7 * z), z};
    }
}

static void long_and_thin(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    (void)i;
    triangle_at(random_point(seed, 1), 1e-3, seed, corners);
    corners[2] = vec3_add(corners[2], (vec3){0.5, 0.5, 0.5});
}

static void nested(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    (void)seed;
    double size = pow(0.98, i);
    corners[0] = (vec3){size, size, size};
    corners[1] = (vec3){-size, -size, size};
    corners[2] = (vec3){size, -size, -size};
}

static void identical(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    (void)i;
    nested(0, seed, corners);
}

static void points(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    triangle_at((vec3){i % 2 ? 0 : test_random(seed), 0, 0}, 0, seed, corners);
}

/* Each is so much smaller than the last that the heuristic splits off one at a time. */
static void exponential(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    double size = pow(0.4, i % 100) * 1e18;
    vec3 center = {i % 3 == 0 ? size : 0, i % 3 == 1 ? size : 0, i % 3 == 2 ? size : 0};
    triangle_at(center, 0.3 * size, seed, corners);
}

static void tiny_on_floor(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    triangle_at(random_point(seed, 1e-4), 1e-6, seed, corners);
    for (uint32_t corner = 0; corner < 3 && i < 2; corner++)
        corners[corner] = (vec3){(corner + i) % 2 ? 1 : -1, -1e-4, (corner + i) / 2 ? 1 : -1};
}

static void far_stray(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    triangle_at(random_point(seed, i % 50 ? 1 : 1e4), 0.02, seed, corners);
}

static void boxes_of(const void *list, const uint32_t *primitives, uint32_t count, bounds *boxes) {
    for (uint32_t i = 0; i < count; i++)
        boxes[i] = corners_box(list, primitives[i], 3);
}

/* Triangles that may be cut, others that stay whole, and others that each need a leaf. */
static bvh_input generate(shape *make, uint32_t cut, uint32_t whole, uint32_t solitary) {
    uint32_t count = cut + whole + solitary;
    primitive_list *list = memory_allocate(1, sizeof *list);
    list->rows = memory_allocate_zeroed(3 * (size_t)count + 1, sizeof *list->rows);
    list->indices = memory_allocate(count, sizeof *list->indices);
    uint64_t seed = 1;
    vec3 corners[3];
    for (uint32_t i = 0; i < 3 * count; i++) {
        if (i % 3 == 0)
            make(i / 3, &seed, corners);
        vec3_store_floats(corners[i % 3], list->rows[i]);
        list->indices[i / 3][i % 3] = i;
    }
    return (bvh_input){.user = list,
                       .boxes_of = boxes_of,
                       .count = count,
                       .groups = {{cut, .split = triangle_kind.split},
                                  {.end = cut + whole},
                                  {count, .is_solitary = true}}};
}

static void release_input(bvh_input *input) {
    primitive_list *list = (primitive_list *)input->user;
    free(list->rows);
    free(list->indices);
    free(list);
}

typedef struct census {
    uint32_t inner_nodes, leaves, references, depth;
    double cost; /* the tests that a ray through the root expects, times the root's area */
    uint64_t hash;
} census;

static double box_area(const bvh_box *box) {
    vec3 size = vec3_sub(vec3_from_floats(box->high), vec3_from_floats(box->low));
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static bool box_holds(const bvh_box *box, vec3 point) {
    return vec3_largest(vec3_sub(vec3_from_floats(box->low), point)) <= 0 &&
           vec3_largest(vec3_sub(point, vec3_from_floats(box->high))) <= 0;
}

static void survey_leaf(const bvh_input *input, const bvh *tree, const bvh_node *leaf,
                        census *sum) {
    const uint32_t *primitives = tree->primitives + leaf->first;
    assert_in_range(leaf->count, 1, bvh_tag(input, primitives[0]) == 2 ? 1 : BVH_LEAF_SIZE);
    for (int i = 0; i < leaf->count; i++) {
        assert_true(primitives[i] < input->count);
        assert_int_equal(bvh_tag(input, primitives[i]), bvh_tag(input, primitives[0]));
        sum->hash = hash_mix(sum->hash + primitives[i]);
    }
    sum->leaves++;
    sum->references += leaf->count;
}

static void survey(const bvh_input *input, const bvh *tree, const bvh_node *node, uint32_t depth,
                   census *sum) {
    sum->depth = MAX(sum->depth, depth);
    sum->hash = hash_mix(sum->hash + node->count);
    sum->cost += box_area(&node->box) * (node->is_leaf && input->width == 2 ? node->count : 1);
    if (node->is_leaf) {
        survey_leaf(input, tree, node, sum);
        return;
    }
    sum->inner_nodes++;
    assert_in_range(node->count, 2, input->width);
    assert_in_range(node->first, 1, tree->node_count - node->count);
    for (int i = 0; i < node->count; i++) {
        const bvh_node *child = &tree->nodes[node->first + i];
        assert_true(box_holds(&node->box, vec3_from_floats(child->box.low)));
        assert_true(box_holds(&node->box, vec3_from_floats(child->box.high)));
        survey(input, tree, child, depth + 1, sum);
    }
}

static bool leads_to(const bvh *tree, const bvh_node *node, vec3 point, uint32_t primitive) {
    if (!box_holds(&node->box, point))
        return false;
    for (uint32_t i = node->first; i < node->first + node->count; i++)
        if (node->is_leaf ? tree->primitives[i] == primitive
                          : leads_to(tree, &tree->nodes[i], point, primitive))
            return true;
    return false;
}

/* Points on the primitive's edges, where boxes are tightest, moved by the whole padding. */
static void check_coverage(const bvh_input *input, const bvh *tree, uint32_t primitive) {
    vec3 corners[3];
    box3 box = box3_empty();
    for (int i = 0; i < 3; i++) {
        corners[i] = vec3_from_floats(primitive_row(input->user, primitive, i));
        box = box3_grow(box, corners[i]);
    }
    double padding = BVH_PADDING * vec3_largest(vec3_max(box.high, vec3_scale(box.low, -1)));
    box3 moves = {{-padding, -padding, -padding}, {padding, padding, padding}};
    uint64_t seed = primitive;
    for (int i = 0; i < 6; i++) {
        vec3 edge = vec3_sub(corners[(i + 1) % 3], corners[i % 3]);
        vec3 point = vec3_add_scaled(corners[i % 3], edge, i < 3 ? 0 : test_random(&seed));
        point = vec3_add(point, box3_corner(moves, (int)(8 * test_random(&seed))));
        assert_true(leads_to(tree, tree->nodes, point, primitive));
    }
}

static census build_and_check(bvh_input input, uint32_t width, bvh_effort effort, uint32_t stride) {
    input.width = width;
    input.effort = effort;
    bvh tree;
    assert_ok(bvh_build(&input, &tree, &test_error));
    census sum = {0};
    survey(&input, &tree, tree.nodes, 0, &sum);
    uint32_t count = input.count;
    assert_int_equal(sum.inner_nodes + sum.leaves, tree.node_count);
    assert_in_range(sum.depth, 0, width == 2 ? BVH_MAX_DEPTH : BVH_MAX_WIDE_DEPTH);
    uint32_t added = effort == BVH_THOROUGH ? count / (width == 2 ? 4 : 2) : 0;
    added += input.groups[0].useful_slices ? 63 * count : 0;
    assert_in_range(sum.references, count, count + added);
    for (uint32_t primitive = 0; primitive < count; primitive += stride)
        check_coverage(&input, &tree, primitive);
    bvh_release(&tree);
    return sum;
}

static void check_every_build(shape *make, uint32_t triangles, uint32_t spheres,
                              uint32_t instances) {
    bvh_input input = generate(make, triangles, spheres, instances);
    for (bvh_effort effort = BVH_QUICK; effort <= BVH_THOROUGH; effort++) {
        build_and_check(input, 2, effort, 1);
        build_and_check(input, BVH_MAX_WIDTH, effort, 1);
    }
    release_input(&input);
}

TEST(few_primitives_of_every_mix) {
    for (uint32_t mix = 1; mix < 6 * 6 * 3; mix++)
        check_every_build(scattered, mix % 6, mix / 6 % 6, mix / 36);
}

TEST(awkward_inputs_keep_every_promise) {
    shape *shapes[] = {scattered, long_and_thin, points, exponential, tiny_on_floor};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        check_every_build(shapes[i], 1000, 0, 0);
        check_every_build(shapes[i], 300, 200, 100);
    }
    check_every_build(exponential, 0, 0, 100);
    check_every_build(identical, 200, 50, 50);
    check_every_build(nested, 200, 200, 0);
}

/* Large enough to be dealt into pieces, and for a crowded piece to be dealt again. */
TEST(clusters_keep_every_promise) {
    shape *shapes[] = {scattered, long_and_thin, points, exponential, tiny_on_floor, far_stray};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        bvh_input input = generate(shapes[i], 14000, 5000, 1000);
        build_and_check(input, 2, BVH_QUICK, 97);
        build_and_check(input, BVH_MAX_WIDTH, BVH_QUICK, 97);
        release_input(&input);
    }
}

/* The heuristic would make a chain of these. */
static void shells(uint32_t i, uint64_t *seed, vec3 corners[3]) {
    if (i < 60)
        nested(30 * i, seed, corners);
    else
        triangle_at(random_point(seed, 1e-17), 1e-18, seed, corners);
}

TEST(an_upper_tree_leaves_room_for_its_clusters) {
    bvh_input input = generate(shells, 0, 0, 4000);
    input.effort = BVH_MEDIUM;
    for (input.width = 2; input.width <= BVH_MAX_WIDTH; input.width *= 4) {
        bvh tree;
        assert_true(build_from_top(&input, (slicing){0}, cluster_height(input.width), &tree));
        census sum = {0};
        survey(&input, &tree, tree.nodes, cluster_height(input.width), &sum);
        assert_in_range(sum.depth, 0, input.width == 2 ? BVH_MAX_DEPTH : BVH_MAX_WIDE_DEPTH);
        bvh_release(&tree);
    }
    release_input(&input);
}

TEST(clusters_cost_rays_little) {
    shape *shapes[] = {terrain, tiny_on_floor, far_stray};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        bvh_input input = generate(shapes[i], 20000, 0, 0);
        census medium = build_and_check(input, BVH_MAX_WIDTH, BVH_MEDIUM, 1000);
        census quick = build_and_check(input, BVH_MAX_WIDTH, BVH_QUICK, 1000);
        assert_true(quick.cost < 1.4 * medium.cost);
        assert_true(quick.leaves < 1.2 * medium.leaves);
        release_input(&input);
    }
}

static uint64_t parity(const void *user, uint32_t primitive) {
    (void)user;
    return primitive % 2;
}

TEST(a_quick_build_keeps_the_first_of_repeats) {
    for (uint32_t count = 2000; count <= 20000; count *= 10) {
        bvh_input input = generate(identical, count, 0, 0);
        input.identity_of = parity;
        input.width = BVH_MAX_WIDTH;
        bvh tree;
        assert_ok(bvh_build(&input, &tree, &test_error));
        census sum = {0};
        survey(&input, &tree, tree.nodes, 0, &sum);
        assert_int_equal(sum.references, 2);
        assert_true(tree.lacks_repeats);
        check_coverage(&input, &tree, 0);
        check_coverage(&input, &tree, 1);
        bvh_release(&tree);
        release_input(&input);
    }
}

TEST(threads_do_not_change_the_tree) {
    bvh_input input = generate(scattered, 36000, 4000, 100);
    int threads = omp_get_max_threads();
    for (bvh_effort effort = BVH_QUICK; effort <= BVH_THOROUGH; effort++) {
        uint32_t width = effort == BVH_MEDIUM ? 2 : BVH_MAX_WIDTH;
        omp_set_num_threads(1);
        census alone = build_and_check(input, width, effort, 1000);
        omp_set_num_threads(5);
        census together = build_and_check(input, width, effort, 7);
        assert_int_equal(alone.hash, together.hash);
        assert_true(alone.cost == together.cost);
    }
    omp_set_num_threads(threads);
    release_input(&input);
}

TEST(spatial_splits_lower_the_cost_of_uneven_triangles) {
    bvh_input input = generate(scattered, 4000, 0, 0);
    double medium = build_and_check(input, 2, BVH_MEDIUM, 100).cost;
    assert_true(build_and_check(input, 2, BVH_THOROUGH, 100).cost < 0.95 * medium);
    release_input(&input);
}

TEST(slices_part_a_haystack_and_leave_plain_meshes_whole) {
    bvh_input input = generate(long_and_thin, 9000, 0, 0);
    double whole = build_and_check(input, BVH_MAX_WIDTH, BVH_QUICK, 1000).cost;
    input.groups[0].useful_slices = triangle_kind.useful_slices;
    assert_true(build_and_check(input, BVH_MAX_WIDTH, BVH_QUICK, 100).cost < 0.5 * whole);
    release_input(&input);
    input = generate(terrain, 9000, 0, 0);
    input.groups[0].useful_slices = triangle_kind.useful_slices;
    assert_int_equal(build_and_check(input, BVH_MAX_WIDTH, BVH_QUICK, 100).references, 9000);
    release_input(&input);
}

/* Binning by centres cannot tell the floor from the model that stands at its centre. */
TEST(a_huge_floor_does_not_swell_the_nodes_of_a_tiny_model) {
    bvh_input input = generate(tiny_on_floor, 4000, 0, 0);
    const double floor_area = 4;
    const double least_cost = 3 * floor_area; /* the root, and the floor's two triangles */
    assert_true(build_and_check(input, 2, BVH_MEDIUM, 100).cost < 1.01 * least_cost);
    release_input(&input);
}

TEST(nodes_and_leaves_are_well_filled) {
    bvh_input input = generate(terrain, 7001, 0, 0);
    for (bvh_effort effort = BVH_QUICK; effort <= BVH_THOROUGH; effort++) {
        census wide = build_and_check(input, BVH_MAX_WIDTH, effort, 10);
        assert_true(wide.references > 3.2 * wide.leaves);
        assert_true(wide.leaves > 4 * wide.inner_nodes);
        census binary = build_and_check(input, 2, effort, 10);
        assert_true(binary.inner_nodes < 0.7 * input.count);
    }
    release_input(&input);
}

TEST(groups_that_mingle_still_fill_their_leaves) {
    bvh_input input = generate(scattered, 3000, 3000, 0);
    for (bvh_effort effort = BVH_QUICK; effort <= BVH_MEDIUM; effort++) {
        census wide = build_and_check(input, BVH_MAX_WIDTH, effort, 10);
        assert_true(wide.references > 2.5 * wide.leaves);
    }
    release_input(&input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_primitives_of_every_mix),
        cmocka_unit_test(awkward_inputs_keep_every_promise),
        cmocka_unit_test(clusters_keep_every_promise),
        cmocka_unit_test(an_upper_tree_leaves_room_for_its_clusters),
        cmocka_unit_test(clusters_cost_rays_little),
        cmocka_unit_test(a_quick_build_keeps_the_first_of_repeats),
        cmocka_unit_test(threads_do_not_change_the_tree),
        cmocka_unit_test(spatial_splits_lower_the_cost_of_uneven_triangles),
        cmocka_unit_test(slices_part_a_haystack_and_leave_plain_meshes_whole),
        cmocka_unit_test(a_huge_floor_does_not_swell_the_nodes_of_a_tiny_model),
        cmocka_unit_test(nodes_and_leaves_are_well_filled),
        cmocka_unit_test(groups_that_mingle_still_fill_their_leaves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
