#include "support/story.h"

#include <string.h>

uint32_t story_pick(story *story, uint32_t count) {
    return (uint32_t)(test_random(&story->seed) * count);
}

void story_crumple(story *story, form *form, double amount) {
    for (int i = 0; i < VERTICES; i++) {
        int row = i / SIDE;
        form->points[i] = vec3_add((vec3){0.3 * (i % SIDE) - 0.75, 0.3 * row - 0.75, 0},
                                   random_point(&story->seed, amount));
    }
}

photic_geometry form_geometry(const form *form) {
    static uint32_t indices[TRIANGLES][3];
    static float radii[VERTICES], colors[VERTICES][3];
    for (uint32_t i = 0; i < TRIANGLES; i++) {
        uint32_t corner = i / 2 + i / 2 / (SIDE - 1);
        memcpy(indices[i],
               (uint32_t[]){corner + i % 2 * (SIDE + 1), corner + (i % 2 ? SIDE : 1),
                            corner + (i % 2 ? 1 : SIDE)},
               sizeof indices[i]);
    }
    for (int i = 0; i < VERTICES; i++)
        radii[i] = 0.1F, colors[i][i % 3] = 1;
    return (photic_geometry){
        .kind = form->is_spheres ? PHOTIC_SPHERES : PHOTIC_TRIANGLES,
        .count = form->is_spheres ? VERTICES : TRIANGLES,
        .vertex_count = VERTICES,
        .positions = {.data = form->points},
        .indices = {.data = indices, .type = PHOTIC_UINT32},
        .radii = {.data = form->is_spheres ? radii : NULL, .type = PHOTIC_FLOAT32},
        .colors = {.data = form->has_colors ? colors : NULL, .type = PHOTIC_FLOAT32}};
}

static void choose_pose(story *story, thing *thing) {
    vec3 scale = {story_pick(story, 4) ? 1 : -1.5, 1, 1};
    transform pose = random_transform(&story->seed, scale,
                                      vec3_add(story->place, random_point(&story->seed, 2)));
    memcpy(thing->pose, pose.m, sizeof pose.m);
    thing->pose[15] = 1;
}

static void choose_material(story *story, photic_material *material) {
    *material = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    material->color[story_pick(story, 3)] = (float)test_random(&story->seed);
    material->emission[0] = (float)(story_pick(story, 3) == 0);
    material->maps[PHOTIC_MAP_COLOR].image = story_pick(story, 2) ? 0 : -1;
}

static void add_form(photic_scene *scene, form *form) {
    photic_geometry geometry = form_geometry(form);
    assert_ok(photic_scene_add_shape(scene, &geometry, &form->shape, &test_error));
}

static void add_thing(story *story, thing *thing) {
    assert_ok(photic_scene_add_instance(story->scene, story->forms[thing->form].shape,
                                        1 + thing->material, thing->pose, &thing->object,
                                        &test_error));
}

void story_build(story *story) {
    assert_ok(photic_scene_create(&story->scene, &test_error));
    assert_ok(photic_scene_add_image(story->scene, 1, 1, story->texel, NULL, &test_error));
    for (int i = 0; i < MATERIALS; i++)
        assert_ok(photic_scene_add_material(story->scene, &story->materials[i], NULL, &test_error));
    for (int i = 0; i < FORMS; i++)
        add_form(story->scene, &story->forms[i]);
    for (int i = 0; i < THINGS; i++)
        if (story->things[i].exists && !story->things[i].is_hidden)
            add_thing(story, &story->things[i]);
}

static void invent_thing(story *story, thing *thing) {
    *thing = (struct thing){true, .form = story_pick(story, FORMS),
                            .material = story_pick(story, MATERIALS)};
    choose_pose(story, thing);
}

void story_begin(story *story, uint64_t seed, int things) {
    *story = (struct story){.seed = seed, .texel = {255, 128, 64, 255}};
    for (int i = 0; i < FORMS; i++) {
        story->forms[i].is_spheres = i == 0;
        story_crumple(story, &story->forms[i], 0.1);
    }
    for (int i = 0; i < MATERIALS; i++)
        choose_material(story, &story->materials[i]);
    for (int i = 0; i < things; i++)
        invent_thing(story, &story->things[i]);
    story_build(story);
    /* What is unused or hidden gives the scene its features at once, which saves compiling. */
    photic_material mapped = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    mapped.maps[PHOTIC_MAP_COLOR].image = 0;
    uint32_t unseen;
    assert_ok(photic_scene_add_material(story->scene, &mapped, NULL, &test_error));
    assert_ok(photic_scene_add_instance(story->scene, 0, 0, NULL, &unseen, &test_error));
    assert_ok(photic_scene_set_visible(story->scene, unseen, false, &test_error));
}

static void remove_thing(story *story, thing *thing) {
    assert_ok(photic_scene_remove_object(story->scene, thing->object, &test_error));
    thing->exists = false;
}

static void replace_form(story *story, uint32_t index) {
    for (int i = 0; i < THINGS; i++)
        if (story->things[i].exists && story->things[i].form == index)
            remove_thing(story, &story->things[i]);
    form *form = &story->forms[index];
    assert_ok(photic_scene_release_shape(story->scene, form->shape, &test_error));
    *form =
        (struct form){.is_spheres = story_pick(story, 3) == 0, .has_colors = story_pick(story, 2)};
    story_crumple(story, form, 0.1);
    add_form(story->scene, form);
}

void story_deform(story *story, form *form) {
    story_crumple(story, form, story_pick(story, 3) ? 0.1 : 1);
    form->has_colors |= story_pick(story, 4) == 0;
    photic_geometry geometry = form_geometry(form);
    assert_ok(photic_scene_set_vertices(story->scene, form->shape, &geometry, &test_error));
}

void story_move(story *story, thing *thing) {
    choose_pose(story, thing);
    assert_ok(photic_scene_set_pose(story->scene, thing->object, thing->pose, &test_error));
}

static void edit_thing(story *story, thing *thing) {
    uint32_t choice = story_pick(story, 6);
    if (!thing->exists) {
        invent_thing(story, thing);
        add_thing(story, thing);
    } else if (choice == 0) {
        remove_thing(story, thing);
    } else if (choice == 1) {
        thing->is_hidden = !thing->is_hidden;
        assert_ok(
            photic_scene_set_visible(story->scene, thing->object, !thing->is_hidden, &test_error));
    } else if (choice == 2) {
        thing->material = story_pick(story, MATERIALS);
        assert_ok(photic_scene_set_object_material(story->scene, thing->object, 1 + thing->material,
                                                   &test_error));
    } else {
        story_move(story, thing);
    }
}

void story_edit(story *story) {
    uint32_t choice = story_pick(story, 40), material = story_pick(story, MATERIALS);
    if (choice == 0) {
        story->place = random_point(&story->seed, 1e6);
        for (int i = 0; i < THINGS; i++)
            if (story->things[i].exists)
                story_move(story, &story->things[i]);
    } else if (choice < 3) {
        replace_form(story, story_pick(story, FORMS));
    } else if (choice < 5) {
        story->texel[story_pick(story, 3)] = (uint8_t)story_pick(story, 256);
        assert_ok(photic_scene_set_image(story->scene, 0, 1, 1, story->texel, &test_error));
    } else if (choice < 8) {
        choose_material(story, &story->materials[material]);
        assert_ok(photic_scene_set_material(story->scene, 1 + material, &story->materials[material],
                                            &test_error));
    } else if (choice < 16) {
        story_deform(story, &story->forms[story_pick(story, FORMS)]);
    } else {
        edit_thing(story, &story->things[story_pick(story, THINGS)]);
    }
}
