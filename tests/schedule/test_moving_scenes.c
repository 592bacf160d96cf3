/* A renderer follows the edits of its scene. What it then finds is compared with what the reference
 * finds in the same scene built afresh, from a description that the test keeps. */
#include "flatten/flat_scene.h"
#include "scene/access.h"
#include "schedule/renderer.h"
#include "support/solids.h"

#include <malloc.h>
#include <pthread.h>
#include <string.h>

enum {
    SIDE = 6, /* of a sheet, in vertices */
    VERTICES = SIDE * SIDE,
    TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1),
    FORMS = 5,
    THINGS = 24,
    MATERIALS = 3,
    RAYS = 600,
    PICTURE_SIDE = 24
};

static const photic_renderer_options WAYS[] = {{.layout = PHOTIC_LAYOUT_CPU},
                                               {.layout = PHOTIC_LAYOUT_GPU},
                                               {.layout = PHOTIC_LAYOUT_GPU4},
                                               {.device = "reference"}};
static photic_renderer *renderers[COUNT_OF(WAYS)], *judge;

/* A crumpled sheet, or a sphere at each of its vertices. */
typedef struct form {
    bool is_spheres, has_colors;
    vec3 points[VERTICES];
    uint32_t shape;
} form;

typedef struct thing {
    bool exists, is_hidden;
    uint32_t form, material, object;
    double pose[16];
} thing;

typedef struct story {
    uint64_t seed;
    vec3 place; /* of the whole scene */
    photic_scene *scene;
    form forms[FORMS];
    thing things[THINGS];
    photic_material materials[MATERIALS];
    uint8_t texel[4];
} story;

static uint32_t pick(story *story, uint32_t count) {
    return (uint32_t)(test_random(&story->seed) * count);
}

static void crumple(story *story, form *form, double amount) {
    for (int i = 0; i < VERTICES; i++) {
        int row = i / SIDE;
        form->points[i] = vec3_add((vec3){0.3 * (i % SIDE) - 0.75, 0.3 * row - 0.75, 0},
                                   random_point(&story->seed, amount));
    }
}

static photic_geometry geometry_of(const form *form) {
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
    vec3 scale = {pick(story, 4) ? 1 : -1.5, 1, 1};
    transform pose = random_transform(&story->seed, scale,
                                      vec3_add(story->place, random_point(&story->seed, 2)));
    memcpy(thing->pose, pose.m, sizeof pose.m);
    thing->pose[15] = 1;
}

static void choose_material(story *story, photic_material *material) {
    *material = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    material->color[pick(story, 3)] = (float)test_random(&story->seed);
    material->emission[0] = (float)(pick(story, 3) == 0);
    material->maps[PHOTIC_MAP_COLOR].image = pick(story, 2) ? 0 : -1;
}

static void add_form(photic_scene *scene, form *form) {
    photic_geometry geometry = geometry_of(form);
    assert_ok(photic_scene_add_shape(scene, &geometry, &form->shape, &test_error));
}

static void add_thing(story *story, thing *thing) {
    assert_ok(photic_scene_add_instance(story->scene, story->forms[thing->form].shape,
                                        1 + thing->material, thing->pose, &thing->object,
                                        &test_error));
}

/* Gives the story a new scene, and new ids with it. */
static void build(story *story) {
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
    *thing = (struct thing){true, .form = pick(story, FORMS), .material = pick(story, MATERIALS)};
    choose_pose(story, thing);
}

static void begin(story *story, uint64_t seed, int things) {
    *story = (struct story){.seed = seed, .texel = {255, 128, 64, 255}};
    for (int i = 0; i < FORMS; i++) {
        story->forms[i].is_spheres = i == 0;
        crumple(story, &story->forms[i], 0.1);
    }
    for (int i = 0; i < MATERIALS; i++)
        choose_material(story, &story->materials[i]);
    for (int i = 0; i < things; i++)
        invent_thing(story, &story->things[i]);
    build(story);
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
    *form = (struct form){.is_spheres = pick(story, 3) == 0, .has_colors = pick(story, 2)};
    crumple(story, form, 0.1);
    add_form(story->scene, form);
}

static void deform(story *story, form *form) {
    crumple(story, form, pick(story, 3) ? 0.1 : 1);
    form->has_colors |= pick(story, 4) == 0;
    photic_geometry geometry = geometry_of(form);
    assert_ok(photic_scene_set_vertices(story->scene, form->shape, &geometry, &test_error));
}

static void move_thing(story *story, thing *thing) {
    choose_pose(story, thing);
    assert_ok(photic_scene_set_pose(story->scene, thing->object, thing->pose, &test_error));
}

static void edit_thing(story *story, thing *thing) {
    uint32_t choice = pick(story, 6);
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
        thing->material = pick(story, MATERIALS);
        assert_ok(photic_scene_set_object_material(story->scene, thing->object, 1 + thing->material,
                                                   &test_error));
    } else {
        move_thing(story, thing);
    }
}

static void edit(story *story) {
    uint32_t choice = pick(story, 40), material = pick(story, MATERIALS);
    if (choice == 0) {
        story->place = random_point(&story->seed, 1e6);
        for (int i = 0; i < THINGS; i++)
            if (story->things[i].exists)
                move_thing(story, &story->things[i]);
    } else if (choice < 3) {
        replace_form(story, pick(story, FORMS));
    } else if (choice < 5) {
        story->texel[pick(story, 3)] = (uint8_t)pick(story, 256);
        assert_ok(photic_scene_set_image(story->scene, 0, 1, 1, story->texel, &test_error));
    } else if (choice < 8) {
        choose_material(story, &story->materials[material]);
        assert_ok(photic_scene_set_material(story->scene, 1 + material, &story->materials[material],
                                            &test_error));
    } else if (choice < 16) {
        deform(story, &story->forms[pick(story, FORMS)]);
    } else {
        edit_thing(story, &story->things[pick(story, THINGS)]);
    }
}

static int thing_of(const story *story, int32_t object) {
    for (int i = 0; i < THINGS; i++)
        if (story->things[i].exists && !story->things[i].is_hidden &&
            (int32_t)story->things[i].object == object)
            return i;
    assert_int_equal(object, -1);
    return -1;
}

typedef struct findings {
    photic_hit hits[RAYS];
    photic_picture picture;
} findings;

static void look(photic_renderer *renderer, vec3 place, findings *found) {
    static photic_ray64 rays[RAYS];
    uint64_t seed = 1;
    for (int i = 0; i < RAYS; i++) {
        vec3 from = random_point(&seed, 4);
        rays[i].t_max = INFINITY;
        vec3_store(vec3_add(place, from), rays[i].origin);
        vec3_store(vec3_normalize(vec3_sub(random_point(&seed, 2), from)), rays[i].direction);
    }
    assert_ok(photic_trace64(renderer, rays, RAYS, found->hits, &test_error));
    photic_camera camera = photic_camera_defaults();
    vec3_store(vec3_add(place, (vec3){1, 2, 7}), camera.eye);
    vec3_store(place, camera.target);
    photic_settings settings = photic_settings_defaults();
    settings.width = settings.height = PICTURE_SIDE;
    settings.samples = 1;
    uint32_t passes = PHOTIC_PASS_BIT(PHOTIC_PASS_OBJECT) | PHOTIC_PASS_BIT(PHOTIC_PASS_ALBEDO) |
                      PHOTIC_PASS_BIT(PHOTIC_PASS_DEPTH);
    assert_ok(photic_render(renderer, &camera, &settings, passes, &found->picture, &test_error));
}

static bool is_close(const float *a, const float *b, int count, double tolerance) {
    for (int i = 0; i < count; i++)
        if (a[i] != b[i] && !(fabsf(a[i] - b[i]) <= tolerance))
            return false;
    return true;
}

static int count_differences(const story *edited, const findings *a, const story *fresh,
                             const findings *b) {
    int count = 0;
    for (int i = 0; i < RAYS; i++) {
        const photic_hit *x = &a->hits[i], *y = &b->hits[i];
        count += thing_of(edited, x->object) != thing_of(fresh, y->object) ||
                 x->primitive != y->primitive || !is_close(&x->t, &y->t, 1, 1e-3) ||
                 !is_close(x->normal, y->normal, 3, 1e-2);
    }
    void *const *x = a->picture.passes, *const *y = b->picture.passes;
    for (size_t i = 0; i < (size_t)PICTURE_SIDE * PICTURE_SIDE; i++)
        count += thing_of(edited, ((int32_t *)x[PHOTIC_PASS_OBJECT])[i]) !=
                     thing_of(fresh, ((int32_t *)y[PHOTIC_PASS_OBJECT])[i]) ||
                 !is_close((float *)x[PHOTIC_PASS_DEPTH] + i, (float *)y[PHOTIC_PASS_DEPTH] + i, 1,
                           1e-3) ||
                 !is_close((float *)x[PHOTIC_PASS_ALBEDO] + 3 * i,
                           (float *)y[PHOTIC_PASS_ALBEDO] + 3 * i, 3, 1e-2);
    return count;
}

static void give_scene(const photic_scene *scene) {
    for (size_t way = 0; way < COUNT_OF(WAYS); way++)
        assert_ok(photic_renderer_set_scene(renderers[way], scene, 0, &test_error));
}

/* Each renderer skips some rounds, and so meets the edits in bundles of its own. */
static void play(uint64_t seed, int things, int rounds) {
    static story edited, fresh;
    static findings expected, found;
    begin(&edited, seed, things);
    give_scene(edited.scene);
    for (int round = 0; round < rounds; round++) {
        for (uint32_t count = 1 + pick(&edited, 2); count > 0; count--)
            edit(&edited);
        fresh = edited;
        build(&fresh);
        assert_ok(photic_renderer_set_scene(judge, fresh.scene, 0, &test_error));
        look(judge, fresh.place, &expected);
        for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
            if (pick(&edited, 4) == 0)
                continue;
            look(renderers[way], edited.place, &found);
            /* A float's ray may graze an edge or a sphere otherwise. */
            int differences = count_differences(&edited, &found, &fresh, &expected);
            if (differences > (WAYS[way].device ? 0 : 1))
                fail_msg("seed %d, round %d, way %zu: %d differ", (int)seed, round, way,
                         differences);
            photic_picture_free(&found.picture);
        }
        photic_picture_free(&expected.picture);
        photic_scene_destroy(fresh.scene);
    }
    photic_scene_destroy(edited.scene);
}

TEST(any_sequence_of_edits_gives_the_scene_built_afresh) {
    for (uint64_t seed = 0; seed < 12; seed++)
        play(seed, (int[]){0, 4, THINGS - 4}[seed % 3], seed < 3 ? 100 : 20);
}

static vec3 mean_color(photic_renderer *renderer) {
    photic_camera camera = {.eye = {0, 0, 7}, .up = {0, 1, 0}, .fov = 45};
    photic_settings settings = photic_settings_defaults();
    settings.width = settings.height = PICTURE_SIDE;
    settings.integrator = PHOTIC_PATH;
    photic_picture picture;
    assert_ok(photic_render(renderer, &camera, &settings, 0, &picture, &test_error));
    vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < (size_t)PICTURE_SIDE * PICTURE_SIDE; i++)
        sum = vec3_add(sum, vec3_from_floats(picture.color + 4 * i));
    photic_picture_free(&picture);
    return vec3_scale(sum, 1.0 / (PICTURE_SIDE * PICTURE_SIDE));
}

TEST(lamps_lights_and_the_sky_follow_edits) {
    static story story;
    begin(&story, 5, THINGS);
    assert_ok(photic_renderer_set_scene(renderers[0], story.scene, 0, &test_error));
    assert_ok(
        photic_renderer_set_scene(renderers[COUNT_OF(WAYS) - 1], story.scene, 0, &test_error));
    for (int round = 0; round < 8; round++) {
        photic_light sun = photic_light_defaults(PHOTIC_LIGHT_DIRECTIONAL);
        assert_ok(photic_scene_set_lights(story.scene, &sun, round % 2, &test_error));
        const float sky[] = {0.01F, 0.1F * (float)round, 0, 0.02F, 0, 0.05F};
        assert_ok(photic_scene_set_sky(story.scene, 2, 1, sky, 1, 0, &test_error));
        for (int i = 0; i < 4; i++)
            move_thing(&story, &story.things[pick(&story, THINGS)]);
        deform(&story, &story.forms[round % FORMS]);
        if (round % 3 == 0) {
            photic_material lamp = story.materials[0];
            lamp.emission[round / 3] = 4;
            assert_ok(photic_scene_set_material(story.scene, 1, &lamp, &test_error));
        }
        assert_ok(photic_renderer_set_scene(judge, story.scene, 0, &test_error));
        vec3 expected = mean_color(judge);
        assert_near(vec3_length(vec3_sub(mean_color(renderers[0]), expected)), 0,
                    0.03 * vec3_length(expected));
        assert_near(vec3_length(vec3_sub(mean_color(renderers[COUNT_OF(WAYS) - 1]), expected)), 0,
                    0);
    }
    photic_scene_destroy(story.scene);
}

static size_t bytes_to_send(const flat_scene *flat, scene_buffer buffer) {
    const flat_buffer *own = &flat->buffers[buffer];
    size_t bytes = own->has_moved ? own->capacity : 0;
    for (size_t i = 0; i < own->change_count; i++)
        bytes += own->changes[i].end - own->changes[i].start;
    return bytes;
}

TEST(only_what_changed_is_made_again) {
    static story story;
    begin(&story, 1, THINGS);
    form *cloth = &story.forms[1];
    assert_ok(photic_scene_set_object_material(story.scene, story.things->object, 0, &test_error));
    move_thing(&story, story.things);
    deform(&story, cloth);
    flat_scene *flat;
    assert_ok(flat_scene_create(story.scene, PHOTIC_LAYOUT_GPU, 0, &flat, &test_error));
    move_thing(&story, story.things);
    assert_ok(flat_scene_update(flat, &test_error));
    assert_int_equal(bytes_to_send(flat, BUFFER_PLACEMENTS), sizeof(placement_record));
    for (int buffer = BUFFER_LEAVES; buffer < SCENE_BUFFERS; buffer++)
        assert_true(buffer == BUFFER_PLACEMENTS || bytes_to_send(flat, buffer) == 0);

    const planted_tree *tree = &flat->shapes.items[cloth->shape].prototypes->tree;
    for (int step = 0; step < 3; step++) {
        crumple(&story, cloth, step < 2 ? 0.01 : 1);
        photic_geometry geometry = geometry_of(cloth);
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

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

TEST(memory_stays_flat_over_10000_frames) {
    static story story;
    begin(&story, 2, THINGS);
    assert_ok(photic_renderer_set_scene(renderers[0], story.scene, 0, &test_error));
    size_t early = 0, early_flat = 0;
    for (int frame = 0; frame < 10000; frame++) {
        edit(&story);
        photic_hit hit;
        assert_ok(photic_trace(renderers[0], &(photic_ray){.direction = {1}, .t_max = 9}, 1, &hit,
                               &test_error));
        if (frame == 1000) {
            early = bytes_in_use();
            early_flat = flat_scene_measure(renderers[0]->flat[PHOTIC_LAYOUT_CPU]).total;
        }
    }
    assert_in_range(bytes_in_use(), 0, early + (128 << 10));
    assert_in_range(flat_scene_measure(renderers[0]->flat[PHOTIC_LAYOUT_CPU]).total, 0,
                    2 * early_flat);
    photic_scene_destroy(story.scene);
}

static void *break_the_rules(void *user) {
    story *story = user;
    photic_hit hit;
    assert_fails(photic_scene_set_visible(story->scene, 0, false, &test_error), PHOTIC_ERROR_INPUT,
                 "while a render or a query is reading it");
    assert_fails(photic_trace(judge, &(photic_ray){0}, 1, &hit, &test_error), PHOTIC_ERROR_INPUT,
                 "one call at a time");
    assert_fails(photic_renderer_set_scene(judge, story->scene, 0, &test_error), PHOTIC_ERROR_INPUT,
                 "one call at a time");
    assert_ok(photic_trace(renderers[0], &(photic_ray){0}, 1, &hit, &test_error));
    return NULL;
}

static photic_status meddle(void *user, uint32_t view, photic_picture *picture,
                            photic_error *error) {
    (void)view, (void)error;
    photic_picture_free(picture);
    break_the_rules(user);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, break_the_rules, user), 0);
    pthread_join(thread, NULL);
    return PHOTIC_OK;
}

TEST(breaking_the_rules_for_threads_is_an_error) {
    static story story;
    begin(&story, 3, 4);
    assert_ok(photic_renderer_set_scene(judge, story.scene, 0, &test_error));
    assert_ok(photic_renderer_set_scene(renderers[0], story.scene, 0, &test_error));
    photic_camera camera = {.eye = {0, 0, 7}, .up = {0, 1, 0}, .fov = 45};
    photic_job job = {&camera, 1, photic_settings_defaults(), meddle, .user = &story};
    job.settings.width = job.settings.height = 8;
    assert_ok(photic_render_job(judge, &job, &test_error));

    assert_ok(scene_begin_edit(story.scene, &test_error));
    assert_fails(photic_render_job(judge, &job, &test_error), PHOTIC_ERROR_INPUT, "is editing");
    scene_end_edit(story.scene, PHOTIC_OK);

    photic_film *film;
    assert_ok(photic_film_create(judge, &camera, &job.settings, 0, &film, &test_error));
    assert_ok(photic_film_add_samples(film, 1, NULL, &test_error));
    move_thing(&story, story.things);
    assert_fails(photic_film_add_samples(film, 1, NULL, &test_error), PHOTIC_ERROR_INPUT,
                 "has changed");
    photic_film_destroy(film);
    photic_scene_destroy(story.scene);
}

static int open_renderers(void **state) {
    (void)state;
    for (size_t way = 0; way < COUNT_OF(WAYS); way++)
        assert_ok(photic_renderer_create(&WAYS[way], &renderers[way], &test_error));
    return photic_renderer_create(&WAYS[COUNT_OF(WAYS) - 1], &judge, &test_error);
}

static int close_renderers(void **state) {
    (void)state;
    for (size_t way = 0; way < COUNT_OF(WAYS); way++)
        photic_renderer_destroy(renderers[way]);
    photic_renderer_destroy(judge);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_sequence_of_edits_gives_the_scene_built_afresh),
        cmocka_unit_test(lamps_lights_and_the_sky_follow_edits),
        cmocka_unit_test(only_what_changed_is_made_again),
        cmocka_unit_test(memory_stays_flat_over_10000_frames),
        cmocka_unit_test(breaking_the_rules_for_threads_is_an_error),
    };
    return cmocka_run_group_tests(tests, open_renderers, close_renderers);
}
