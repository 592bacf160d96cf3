/* A renderer follows the edits of its scene. What it then finds is compared with what the reference
 * finds in the same scene built afresh, from a description that the test keeps. */
#include "support/story.h"

enum {
    RAYS = 600,
    PICTURE_SIDE = 24
};

static const photic_renderer_options WAYS[] = {{.layout = PHOTIC_LAYOUT_CPU},
                                               {.layout = PHOTIC_LAYOUT_GPU},
                                               {.layout = PHOTIC_LAYOUT_GPU4},
                                               {.device = "reference"}};
static photic_renderer *renderers[COUNT_OF(WAYS)], *judge;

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
    story_begin(&edited, seed, things);
    give_scene(edited.scene);
    for (int round = 0; round < rounds; round++) {
        for (uint32_t count = 1 + story_pick(&edited, 2); count > 0; count--)
            story_edit(&edited);
        fresh = edited;
        story_build(&fresh);
        assert_ok(photic_renderer_set_scene(judge, fresh.scene, 0, &test_error));
        look(judge, fresh.place, &expected);
        for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
            if (story_pick(&edited, 4) == 0)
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
    story_begin(&story, 5, THINGS);
    assert_ok(photic_renderer_set_scene(renderers[0], story.scene, 0, &test_error));
    assert_ok(
        photic_renderer_set_scene(renderers[COUNT_OF(WAYS) - 1], story.scene, 0, &test_error));
    for (int round = 0; round < 8; round++) {
        photic_light sun = photic_light_defaults(PHOTIC_LIGHT_DIRECTIONAL);
        assert_ok(photic_scene_set_lights(story.scene, &sun, round % 2, &test_error));
        const float sky[] = {0.01F, 0.1F * (float)round, 0, 0.02F, 0, 0.05F};
        assert_ok(photic_scene_set_sky(story.scene, 2, 1, sky, 1, 0, &test_error));
        for (int i = 0; i < 4; i++)
            story_move(&story, &story.things[story_pick(&story, THINGS)]);
        story_deform(&story, &story.forms[round % FORMS]);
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
    };
    return cmocka_run_group_tests(tests, open_renderers, close_renderers);
}
