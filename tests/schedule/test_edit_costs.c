/* What edits cost: the bytes that are made again, and the memory that stays. */
#include "flatten/flat_scene.h"
#include "scene/reach.h"
#include "schedule/renderer.h"
#include "support/story.h"

#include <malloc.h>

static size_t bytes_to_send(const flat_scene *flat, scene_buffer buffer) {
    const flat_buffer *own = &flat->buffers[buffer];
    size_t bytes = own->has_moved ? own->capacity : 0;
    for (size_t i = 0; i < own->change_count; i++)
        bytes += own->changes[i].end - own->changes[i].start;
    return bytes;
}

TEST(only_what_changed_is_made_again) {
    static story story;
    story_begin(&story, 1, THINGS);
    form *cloth = &story.forms[1];
    assert_ok(photic_scene_set_object_material(story.scene, story.things->object, 0, &test_error));
    story_move(&story, story.things);
    story_deform(&story, cloth);
    flat_scene *flat;
    assert_ok(flat_scene_create(story.scene, PHOTIC_LAYOUT_GPU, 0, &flat, &test_error));
    story_move(&story, story.things);
    assert_ok(flat_scene_update(flat, &test_error));
    assert_int_equal(bytes_to_send(flat, BUFFER_PLACEMENTS), sizeof(placement_record));
    for (int buffer = BUFFER_LEAVES; buffer < SCENE_BUFFERS; buffer++)
        assert_true(buffer == BUFFER_PLACEMENTS || bytes_to_send(flat, buffer) == 0);

    const planted_tree *tree = &flat->shapes.items[cloth->shape].prototypes->tree;
    for (int step = 0; step < 3; step++) {
        story_crumple(&story, cloth, step < 2 ? 0.01 : 1);
        photic_geometry geometry = form_geometry(cloth);
        assert_ok(photic_scene_set_vertices(story.scene, cloth->shape, &geometry, &test_error));
        flat_scene_forget_changes(flat);
        assert_ok(flat_scene_update(flat, &test_error));
        assert_int_equal(tree->refits, step < 2 ? step + 1 : 0);
        if (step < 2)
            assert_int_equal(bytes_to_send(flat, BUFFER_LEAVES),
                             tree->leaves.end - tree->leaves.start);
    }
    flat_scene_destroy(flat);
    photic_scene_destroy(story.scene);
}

static void update_sending_little(flat_scene *flat) {
    flat_scene_forget_changes(flat);
    assert_ok(flat_scene_update(flat, &test_error));
    assert_int_equal(flat->plan.rebuilds, 0);
    assert_int_equal(bytes_to_send(flat, BUFFER_EMITTERS), 0);
    if (!flat->buffers[BUFFER_PARTS].has_moved)
        assert_in_range(bytes_to_send(flat, BUFFER_PARTS), 0, 2 * sizeof(part_record));
}

TEST(hiding_adding_and_first_edits_leave_the_rest_alone) {
    enum {
        CROWD = 2000
    };
    for (photic_layout layout = PHOTIC_LAYOUT_GPU; layout <= PHOTIC_LAYOUT_CPU; layout++) {
        photic_scene *scene;
        assert_ok(photic_scene_create(&scene, &test_error));
        photic_material lamp = photic_material_defaults(PHOTIC_MATERIAL_PBR);
        lamp.emission[0] = 1;
        uint32_t material, object;
        assert_ok(photic_scene_add_material(scene, &lamp, &material, &test_error));
        photic_spheres ball = {1, (double[]){0, 0, 0}, .radii = (double[]){0.4}};
        assert_ok(photic_scene_add_spheres(scene, &ball, NULL, &test_error));
        double pose[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
        for (int i = 0; i < CROWD; i++) {
            assert_ok(
                photic_scene_add_instance(scene, 0, i < 9 ? material : 0, pose, NULL, &test_error));
            pose[3]++;
        }
        flat_scene *flat;
        assert_ok(flat_scene_create(scene, layout, 0, &flat, &test_error));
        byte_range leaves = flat->still.leaves;
        assert_ok(photic_scene_set_pose(scene, 100, pose, &test_error));
        update_sending_little(flat);
        assert_ok(photic_scene_set_visible(scene, 200, false, &test_error));
        update_sending_little(flat);
        assert_in_range(bytes_to_send(flat, BUFFER_LEAVES), 0, 256);
        assert_ok(photic_scene_remove_object(scene, 300, &test_error));
        update_sending_little(flat);
        lamp.emission[0] = 0;
        assert_ok(photic_scene_add_material(scene, &lamp, &material, &test_error));
        assert_ok(photic_scene_add_instance(scene, 0, material, pose, &object, &test_error));
        update_sending_little(flat);
        for (int round = 0; round < 6; round++) {
            lamp.color[0] = 0.1F * (float)round, lamp.transmission_weight = round == 5;
            assert_ok(round < 4 ? photic_scene_add_material(scene, &lamp, NULL, &test_error)
                                : photic_scene_set_material(scene, material, &lamp, &test_error));
            update_sending_little(flat);
            if (round == 4)
                assert_int_equal(bytes_to_send(flat, BUFFER_MATERIALS),
                                 2 * sizeof(material_record));
        }
        assert_memory_equal(&leaves, &flat->still.leaves, sizeof leaves);
        assert_int_equal(flat->plan.pruned_primitives, 3);
        assert_ok(photic_scene_set_visible(scene, 0, false, &test_error));
        assert_ok(flat_scene_update(flat, &test_error));
        assert_int_equal(flat->patches.count, 8);
        flat_scene_destroy(flat);
        photic_scene_destroy(scene);
    }
}

static void expect_changes(const photic_scene *scene, uint64_t since, const uint32_t *instances,
                           size_t count) {
    change_lists changes;
    assert_ok(changes_list(scene, since, 2, &changes, &test_error));
    assert_int_equal(changes.is_known, instances != NULL);
    if (instances) {
        assert_int_equal(changes.instances.count, count);
        assert_memory_equal(changes.instances.items, instances, count * sizeof *instances);
    }
    changes_release(&changes);
}

TEST(an_update_looks_only_at_what_the_edits_touch_and_ids_stay) {
    photic_scene *scene;
    assert_ok(photic_scene_create(&scene, &test_error));
    photic_material paint = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    assert_ok(photic_scene_add_material(scene, &paint, NULL, &test_error));
    photic_geometry ball = {PHOTIC_SPHERES, 1, 1, .positions = {(double[3]){0}},
                            .radii = {(double[]){0.4}}};
    double pose[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    for (uint32_t i = 0; i < 1000; i++) {
        pose[3] = i;
        assert_ok(photic_scene_add_shape(scene, &ball, NULL, &test_error));
        assert_ok(photic_scene_add_instance(scene, i, i == 70, pose, NULL, &test_error));
    }
    uint64_t since = scene->revision;
    assert_ok(photic_scene_set_visible(scene, 90, false, &test_error));
    assert_ok(photic_scene_set_material(scene, 1, &paint, &test_error));
    assert_ok(photic_scene_set_vertices(scene, 80, &ball, &test_error));
    assert_ok(photic_scene_remove_object(scene, 60, &test_error));
    assert_ok(photic_scene_set_visible(scene, 90, true, &test_error));
    expect_changes(scene, since, (uint32_t[]){60, 70, 80, 90}, 4);
    /* So many that the scene closes the gaps in its lists. */
    for (uint32_t i = 100; i < 900; i++)
        assert_ok(photic_scene_remove_object(scene, i, &test_error));
    assert_true(scene->instances.count < 500);
    expect_changes(scene, since, NULL, 0);
    photic_renderer *renderer;
    assert_ok(photic_renderer_create(&(photic_renderer_options){.device = "reference"}, &renderer,
                                     &test_error));
    assert_ok(photic_renderer_set_scene(renderer, scene, 0, &test_error));
    for (int i = 900; i < 1000; i++) {
        photic_hit hit;
        photic_ray ray = {.origin = {(float)i, 2, 0}, .direction = {0, -1, 0}, .t_max = 9};
        assert_ok(photic_trace(renderer, &ray, 1, &hit, &test_error));
        assert_int_equal(hit.object, i);
    }
    photic_renderer_destroy(renderer);
    photic_scene_destroy(scene);
}

TEST(bounds_that_follow_edits_are_those_of_all_that_is_there) {
    static story story;
    story_begin(&story, 3, THINGS);
    for (int frame = 0; frame < 2000; frame++) {
        story_edit(&story);
        scene_measure(story.scene);
        box3 followed = story.scene->bounds, whole = box3_empty();
        for (size_t i = 0; i < story.scene->instances.count; i++)
            whole = instance_bounds(story.scene, &story.scene->instances.items[i], whole,
                                    &(uint64_t){0});
        whole = vec3_is_finite(whole.low) ? whole : (box3){0};
        assert_near(vec3_length(vec3_sub(followed.low, whole.low)), 0, 1e-9);
        assert_near(vec3_length(vec3_sub(followed.high, whole.high)), 0, 1e-9);
    }
    photic_scene_destroy(story.scene);
}

static uint32_t flags_after(flat_scene *flat, photic_scene *scene, photic_geometry geometry) {
    assert_ok(photic_scene_set_vertices(scene, 0, &geometry, &test_error));
    assert_ok(flat_scene_update(flat, &test_error));
    return flat_part(flat, 0)->flags & (PART_VEIL | PART_LACE);
}

TEST(new_vertices_decide_anew_what_is_a_veil_or_lace) {
    photic_scene *scene;
    assert_ok(photic_scene_create(&scene, &test_error));
    photic_material fence = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    uint32_t image, material;
    assert_ok(photic_scene_add_image(scene, 2, 1, (uint8_t[8]){[3] = 255}, &image, &test_error));
    fence.hide_back = true;
    fence.alpha_mode = PHOTIC_MASK;
    fence.maps[PHOTIC_MAP_COLOR].image = (int32_t)image;
    assert_ok(photic_scene_add_material(scene, &fence, &material, &test_error));
    double corners[] = {-1, -1, 0, 1, -1, 0, 0, 1, 0, 0, 0, 0};
    double uvs[] = {0, 0, 1, 0, 0, 1, 0.5, 0.5};
    photic_geometry tent = {.count = 3,
                            .vertex_count = 4,
                            .positions = {corners},
                            .uvs = {uvs},
                            .indices = {(uint32_t[]){0, 1, 3, 1, 2, 3, 2, 0, 3}, PHOTIC_UINT32}};
    assert_ok(photic_scene_add_shape(scene, &tent, NULL, &test_error));
    assert_ok(photic_scene_add_instance(scene, 0, material, NULL, NULL, &test_error));
    flat_scene *flat;
    assert_ok(flat_scene_create(scene, PHOTIC_LAYOUT_GPU, 0, &flat, &test_error));
    assert_int_equal(flags_after(flat, scene, tent), PART_VEIL);
    corners[11] = 1;
    assert_int_equal(flags_after(flat, scene, tent), 0);
    uvs[2] = 50;
    assert_int_equal(flags_after(flat, scene, tent), PART_LACE);
    flat_scene_destroy(flat);
    photic_scene_destroy(scene);
}

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST(memory_stays_flat_over_10000_frames) {
    static story story;
    story_begin(&story, 2, THINGS);
    photic_renderer *renderer;
    assert_ok(photic_renderer_create(&(photic_renderer_options){.layout = PHOTIC_LAYOUT_CPU},
                                     &renderer, &test_error));
    assert_ok(photic_renderer_set_scene(renderer, story.scene, 0, &test_error));
    size_t early = 0, early_flat = 0;
    for (int frame = 0; frame < 10000; frame++) {
        story_edit(&story);
        photic_hit hit;
        assert_ok(photic_trace(renderer, &(photic_ray){.direction = {1}, .t_max = 9}, 1, &hit,
                               &test_error));
        if (frame == 1000) {
            early = bytes_in_use();
            early_flat = flat_scene_measure(renderer->flat[PHOTIC_LAYOUT_CPU]).total;
        }
    }
    assert_in_range(bytes_in_use(), 0, early + (128 << 10));
    assert_in_range(flat_scene_measure(renderer->flat[PHOTIC_LAYOUT_CPU]).total, 0, 2 * early_flat);
    photic_renderer_destroy(renderer);
    photic_scene_destroy(story.scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_changed_is_made_again),
        cmocka_unit_test(hiding_adding_and_first_edits_leave_the_rest_alone),
        cmocka_unit_test(an_update_looks_only_at_what_the_edits_touch_and_ids_stay),
        cmocka_unit_test(bounds_that_follow_edits_are_those_of_all_that_is_there),
        cmocka_unit_test(new_vertices_decide_anew_what_is_a_veil_or_lace),
        cmocka_unit_test(memory_stays_flat_over_10000_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
