/* One world a view, and the passes `flow` and `part`. */
#include "flatten/flatten.h"
#include "schedule/views.h"
#include "support/solids.h"

#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SIDE = 32,
    PIXELS = SIDE * SIDE,
    VIEWS = 6,
    POSED = 3,
    LABELS = 1 << PHOTIC_PASS_POSITION | 1 << PHOTIC_PASS_NORMAL | 1 << PHOTIC_PASS_OBJECT |
             1 << PHOTIC_PASS_PART | 1 << PHOTIC_PASS_FLOW
};

static const char WEDGE[] = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nv 0 0 1\n"
                            "g base\nf 1 3 2\ng sides\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";

static const photic_renderer_options WAYS[] = {
    {.layout = PHOTIC_LAYOUT_CPU}, {.layout = PHOTIC_LAYOUT_GPU4}, {.device = "reference"}};
static photic_renderer *renderers[COUNT_OF(WAYS)];

typedef struct shoot {
    photic_scene *scene;
    uint32_t objects[POSED];
    double poses[VIEWS][POSED][16];
    photic_camera cameras[VIEWS];
    photic_job job;
    photic_picture pictures[VIEWS];
} shoot;

static photic_status keep(void *user, uint32_t view, photic_picture *picture, photic_error *error) {
    (void)error;
    photic_picture *kept = &((shoot *)user)->pictures[view % VIEWS];
    photic_picture_free(kept);
    *kept = *picture;
    return PHOTIC_OK;
}

static void store_pose(transform pose, double rows[16]) {
    memcpy(rows, pose.m, sizeof pose.m);
    memcpy(rows + 12, (double[]){0, 0, 0, 1}, sizeof(double[4]));
}

/* A wall that never moves, a ball that was moved once, and, posed, two models and a lamp. */
static void open_shoot(shoot *s, vec3 place) {
    *s = (shoot){.job = {s->cameras, VIEWS, photic_settings_defaults(), keep, s, LABELS,
                         .posed_objects = s->objects, .posed_count = POSED, .poses = **s->poses}};
    s->job.settings.width = s->job.settings.height = SIDE;
    s->job.settings.samples = 1;
    assert_ok(photic_scene_create(&s->scene, &test_error));
    photic_material lamp = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    lamp.emission[0] = lamp.emission[1] = 3;
    assert_ok(photic_scene_add_material(s->scene, &lamp, NULL, &test_error));
    photic_light sun = photic_light_defaults(PHOTIC_LIGHT_DIRECTIONAL);
    sun.direction[2] = -2;
    assert_ok(photic_scene_add_light(s->scene, &sun, &test_error));
    photic_mesh wall = {3, 1, (double[]){-4, -3, -3, 4, -3, -3, 0, 4, -3},
                        .indices = (uint32_t[]){0, 1, 2}};
    photic_spheres ball = {1, (double[3]){0}, .radii = (double[]){0.5}};
    assert_ok(photic_scene_add_mesh(s->scene, &wall, NULL, &test_error));
    assert_ok(photic_scene_add_spheres(s->scene, &ball, NULL, &test_error));
    double there[16];
    store_pose((transform){{{1, 0, 0, place.x}, {0, 1, 0, place.y}, {0, 0, 1, place.z}}}, there);
    for (uint32_t shape = 0; shape < 2; shape++)
        assert_ok(photic_scene_add_instance(s->scene, shape, 0, there, NULL, &test_error));
    assert_ok(photic_scene_set_pose(s->scene, 1, there, &test_error));
    assert_ok(photic_scene_add_instance(s->scene, 1, 1, NULL, &s->objects[2], &test_error));
    assert_ok(photic_scene_add_model(s->scene, scratch_text("wedge.obj", WEDGE), NULL, NULL, true,
                                     &s->objects[0], &test_error));
    assert_ok(photic_scene_copy_object(s->scene, s->objects[0], NULL, &s->objects[1], &test_error));
    uint64_t seed = 4;
    for (int view = 0; view < VIEWS; view++) {
        s->cameras[view] = photic_camera_defaults();
        vec3_store(vec3_add(place, (vec3){0.3 * view, 0.5, 7}), s->cameras[view].eye);
        vec3_store(place, s->cameras[view].target);
        for (int i = 0; i < POSED; i++)
            store_pose(random_transform(&seed, (vec3){view % 2 ? 2 : -2, 2, 1.5},
                                        vec3_add(place, random_point(&seed, 1.8))),
                       s->poses[view][i]);
    }
}

static void close_shoot(shoot *s) {
    for (int view = 0; view < VIEWS; view++)
        photic_picture_free(&s->pictures[view]);
    photic_scene_destroy(s->scene);
}

static void run(shoot *s, size_t way) {
    assert_ok(photic_renderer_set_scene(renderers[way], s->scene, 0, &test_error));
    assert_ok(photic_render_job(renderers[way], &s->job, &test_error));
}

static int32_t id_at(const photic_picture *picture, photic_pass pass, size_t pixel) {
    return ((const int32_t *)picture->passes[pass])[pixel];
}

static vec3 vector_at(const photic_picture *picture, photic_pass pass, size_t pixel) {
    return pass == PHOTIC_PASS_POSITION
               ? vec3_from((const double *)picture->passes[pass] + 3 * pixel)
               : vec3_from_floats((const float *)picture->passes[pass] + 3 * pixel);
}

/* Rounding may change a pixel or two, and under `path` the lamps' chances change the noise. */
static void assert_alike(const photic_picture *a, const photic_picture *b, bool is_noisy) {
    int differing = 0;
    double sums[2] = {0, 0};
    for (size_t i = 0; i < PIXELS; i++) {
        bool differs = id_at(a, PHOTIC_PASS_OBJECT, i) != id_at(b, PHOTIC_PASS_OBJECT, i) ||
                       id_at(a, PHOTIC_PASS_PART, i) != id_at(b, PHOTIC_PASS_PART, i) ||
                       (!is_noisy && fabsf(a->color[4 * i] - b->color[4 * i]) > 2e-3);
        for (photic_pass pass = PHOTIC_PASS_POSITION; pass <= PHOTIC_PASS_NORMAL; pass++)
            differs |= vec3_length(vec3_sub(vector_at(a, pass, i), vector_at(b, pass, i))) > 2e-3;
        differing += differs;
        sums[0] += a->color[4 * i], sums[1] += b->color[4 * i];
    }
    assert_in_range(differing, 0, 2);
    assert_near(sums[0], sums[1], 0.01 * sums[1]);
}

static void compare_with_edits(shoot *s, size_t way) {
    run(s, way);
    for (int view = 0; view < VIEWS; view++) {
        for (int i = 0; i < POSED; i++)
            assert_ok(
                photic_scene_set_pose(s->scene, s->objects[i], s->poses[view][i], &test_error));
        photic_picture alone;
        assert_ok(photic_render(renderers[way], &s->cameras[view], &s->job.settings, LABELS, &alone,
                                &test_error));
        assert_alike(&s->pictures[view], &alone, s->job.settings.integrator == PHOTIC_PATH);
        photic_picture_free(&alone);
    }
}

TEST(a_posed_view_is_the_scene_edited_to_its_poses) {
    static shoot s;
    for (size_t way = 0; way < COUNT_OF(WAYS); way++)
        for (int trial = 0; trial < 4; trial++) {
            open_shoot(&s, trial == 1 ? (vec3){4e5, 10, -3e6} : (vec3){0, 0, 0});
            s.job.time_limit = trial == 2 ? 1000 : 0; /* so that each view has a film */
            s.job.settings.floor = trial == 2;
            if (trial == 3)
                s.job.settings.integrator = PHOTIC_PATH, s.job.settings.samples = 16;
            compare_with_edits(&s, way);
            close_shoot(&s);
        }
}

/* A ball on the diagonal of each, between two that give them all one box. */
TEST(posed_objects_with_the_same_box_are_all_seen) {
    for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
        shoot s;
        open_shoot(&s, (vec3){0, 0, 0});
        for (int i = 0; i < 6; i++) {
            double along = 0.5 * i - 1.25, rows[16];
            photic_spheres balls = {3, (double[]){-2, -2, 1, along, along, 1, 2, 2, 1},
                                    .radii = (double[]){0.25, 0.25, 0.25}};
            uint32_t shape, object;
            store_pose(transform_identity(), rows);
            assert_ok(photic_scene_add_spheres(s.scene, &balls, &shape, &test_error));
            assert_ok(photic_scene_add_instance(s.scene, shape, 0, NULL, &object, &test_error));
            assert_ok(photic_scene_set_pose(s.scene, object, rows, &test_error));
        }
        compare_with_edits(&s, way);
        close_shoot(&s);
    }
}

TEST(the_scene_keeps_its_own_poses) {
    static shoot s;
    for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
        open_shoot(&s, (vec3){50, 0, 0});
        run(&s, way);
        photic_camera home = {.eye = {0, 0, 9}, .up = {0, 1, 0}, .fov = 5};
        photic_picture picture;
        assert_ok(
            photic_render(renderers[way], &home, &s.job.settings, LABELS, &picture, &test_error));
        assert_int_equal(id_at(&picture, PHOTIC_PASS_OBJECT, PIXELS / 2 + SIDE / 4), s.objects[2]);
        photic_picture_free(&picture);
        close_shoot(&s);
    }
}

TEST(poses_for_a_scene_that_was_rendered_still_leave_it_as_it_was) {
    static shoot s;
    for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
        open_shoot(&s, (vec3){0, 0, 0});
        /* The wall is the only one of its shape, so it has had no tree of its own. */
        s.objects[2] = 0;
        photic_picture before, after;
        assert_ok(photic_renderer_set_scene(renderers[way], s.scene, 0, &test_error));
        assert_ok(photic_render(renderers[way], s.cameras, &s.job.settings, LABELS, &before,
                                &test_error));
        assert_ok(photic_render_job(renderers[way], &s.job, &test_error));
        assert_ok(
            photic_render(renderers[way], s.cameras, &s.job.settings, LABELS, &after, &test_error));
        assert_alike(&after, &before, false);
        photic_picture_free(&before), photic_picture_free(&after);
        close_shoot(&s);
    }
}

/* Carries each pixel's point along with its object, and projects it by the next view's matrices. */
static void check_flow(const shoot *s, int view, int *parts_seen) {
    const photic_picture *picture = &s->pictures[view];
    int next = MIN(view + 1, VIEWS - 1);
    photic_view_matrices camera;
    assert_ok(photic_camera_matrices(&s->cameras[next], &s->job.settings, &camera, &test_error));
    transform to_camera, before, after, undo;
    memcpy(to_camera.m, camera.world_to_camera, sizeof to_camera.m);
    for (size_t i = 0; i < PIXELS; i++) {
        int32_t object = id_at(picture, PHOTIC_PASS_OBJECT, i);
        vec3 point = vector_at(picture, PHOTIC_PASS_POSITION, i);
        for (int k = 0; k < POSED; k++) {
            memcpy(before.m, s->poses[view][k], sizeof before.m);
            memcpy(after.m, s->poses[next][k], sizeof after.m);
            if (object == (int32_t)s->objects[k] && transform_invert(&before, &undo))
                point = transform_point(&after, transform_point(&undo, point));
        }
        point = transform_point(&to_camera, point);
        point = s->cameras[next].projection == PHOTIC_ORTHOGRAPHIC ? (vec3){point.x, point.y, 1}
                                                                   : vec3_scale(point, 1 / point.z);
        const float *flow = (const float *)picture->passes[PHOTIC_PASS_FLOW] + 2 * i;
        size_t pixel[2] = {i % SIDE, i / SIDE};
        for (int axis = 0; axis < 2; axis++)
            assert_near(flow[axis],
                        object < 0 ? 0
                                   : vec3_dot(vec3_from(camera.intrinsics[axis]), point) -
                                         (double)pixel[axis],
                        1e-3);
        int32_t part = id_at(picture, PHOTIC_PASS_PART, i);
        assert_in_range(part + 1, object >= 0,
                        object < 0 ? 0 : 1 + (object >= (int32_t)s->objects[0]));
        *parts_seen |= 1 << (part + 1);
    }
}

TEST(flow_follows_objects_and_the_camera_and_parts_are_a_models_groups) {
    static shoot s;
    for (size_t way = 0; way < COUNT_OF(WAYS); way++) {
        open_shoot(&s, (vec3){0, 0, 0});
        s.cameras[3].projection = PHOTIC_ORTHOGRAPHIC, s.cameras[3].height = 6;
        run(&s, way);
        int parts_seen = 0;
        for (int view = 0; view < VIEWS; view++)
            check_flow(&s, view, &parts_seen);
        assert_int_equal(parts_seen, 7);
        close_shoot(&s);
    }
}

TEST(flow_through_every_lens_is_the_references) {
    static shoot s[2];
    for (int side = 0; side < 2; side++) {
        open_shoot(&s[side], (vec3){0, 0, 0});
        photic_camera *cameras = s[side].cameras;
        memcpy(cameras[1].distortion, (double[]){-0.2, 0.05, 0.01, -0.02}, sizeof(double[4]));
        cameras[2].lens = PHOTIC_FISHEYE, cameras[2].fov = 120;
        cameras[3].lens = cameras[4].lens = PHOTIC_EQUIRECTANGULAR;
        cameras[3].eye[2] = cameras[4].eye[2] = 2;
        cameras[5].target[2] = 20; /* which has everything behind it */
        run(&s[side], side ? COUNT_OF(WAYS) - 1 : 0);
    }
    int differing = 0, lost = 0;
    for (int view = 0; view < VIEWS; view++)
        for (size_t i = 0; i < 2 * (size_t)PIXELS; i++) {
            float a = ((float *)s[0].pictures[view].passes[PHOTIC_PASS_FLOW])[i];
            float b = ((float *)s[1].pictures[view].passes[PHOTIC_PASS_FLOW])[i];
            differing += isnan(b) ? !isnan(a) : !(fabsf(a - b) < 2e-3);
            lost += isnan(b) != 0;
        }
    assert_in_range(differing, 0, 2);
    assert_true(lost > 0);
    close_shoot(&s[0]), close_shoot(&s[1]);
}

TEST(views_go_on_past_the_worlds_that_are_made_at_a_time) {
    static shoot s;
    open_shoot(&s, (vec3){0, 0, 0});
    /* Hidden objects count toward a window's size, and cost nothing else. */
    for (uint32_t i = 0, object; i < 100000; i++) {
        assert_ok(photic_scene_add_instance(s.scene, 1, 0, NULL, &object, &test_error));
        assert_ok(photic_scene_set_visible(s.scene, object, false, &test_error));
    }
    assert_in_range(flat_window_views(&(posing){.scene = s.scene}), 2, VIEWS / 2);
    for (int has_films = 0; has_films < 2; has_films++) {
        s.job.time_limit = 1000 * has_films;
        run(&s, 0);
        for (int view = 0, parts_seen = 0; view < VIEWS; view++)
            check_flow(&s, view, &parts_seen);
    }
    close_shoot(&s);
}

static photic_status move_all(int end, bool sends, char *bytes, size_t size, photic_error *error) {
    while (size > 0) {
        ssize_t moved = sends ? send(end, bytes, size, MSG_NOSIGNAL) : recv(end, bytes, size, 0);
        if (moved <= 0)
            return FAIL_INPUT(error, "the link has closed");
        bytes += moved, size -= (size_t)moved;
    }
    return PHOTIC_OK;
}

static photic_status send_all(void *user, const void *bytes, size_t size, photic_error *error) {
    return move_all(*(int *)user, true, (char *)bytes, size, error);
}

static photic_status receive_all(void *user, void *bytes, size_t size, photic_error *error) {
    return move_all(*(int *)user, false, bytes, size, error);
}

static void *serve(void *end) {
    photic_renderer_serve(renderers[2], &(photic_link){send_all, receive_all, end}, NULL);
    return NULL;
}

static void expect_served(worker *remote, const job_views *views, uint32_t index,
                          const photic_picture *truth) {
    view view;
    assert_ok(views_prepare(views, index, &view, &test_error));
    work_unit unit = {.band = {.width = SIDE, .row_count = SIDE}, .sample_count = 1};
    assert_ok(band_allocate(&unit.band, PLANES_COLOR | LABELS << PLANE_FIRST_PASS, &test_error));
    assert_ok(worker_render(remote, &view, &unit, NULL, &(unit_cost){0}, &test_error));
    assert_memory_equal(unit.band.planes[PLANE_FIRST_PASS + PHOTIC_PASS_OBJECT],
                        truth->passes[PHOTIC_PASS_OBJECT], PIXELS * sizeof(int32_t));
    assert_memory_equal(unit.band.planes[PLANE_FIRST_PASS + PHOTIC_PASS_FLOW],
                        truth->passes[PHOTIC_PASS_FLOW], PIXELS * sizeof(float[2]));
    band_release(&unit.band, PLANES_ALL);
}

TEST(another_process_takes_posed_views_in_any_order_and_unposed_ones_after) {
    static shoot alone, led, served;
    open_shoot(&alone, (vec3){0, 0, 0}), open_shoot(&led, (vec3){0, 0, 0}),
        open_shoot(&served, (vec3){0, 0, 0});
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    assert_ok(photic_renderer_set_scene(renderers[2], served.scene, 0, &test_error));
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, serve, ends + 1), 0);
    photic_link link = {send_all, receive_all, ends};
    photic_renderer_options options = {.device = "reference"};
    photic_renderer *lone, *leader;
    assert_ok(photic_renderer_create(&options, &lone, &test_error));
    options.links = &link, options.link_count = 1;
    assert_ok(photic_renderer_create(&options, &leader, &test_error));
    assert_ok(photic_renderer_set_scene(lone, alone.scene, 0, &test_error));
    assert_ok(photic_renderer_set_scene(leader, led.scene, 0, &test_error));
    for (int round = 0; round < 3; round++) {
        alone.poses[2][0][3] = led.poses[2][0][3] = round;
        alone.job.posed_count = led.job.posed_count = round < 2 ? POSED : 0;
        assert_ok(photic_render_job(lone, &alone.job, &test_error));
        assert_ok(photic_render_job(leader, &led.job, &test_error));
        for (int view = 0; view < VIEWS; view++)
            assert_memory_equal(led.pictures[view].color, alone.pictures[view].color,
                                PIXELS * sizeof(float[4]));
        /* Who took which of those was up to timing. */
        job_views views;
        renderer_join_units(leader);
        assert_ok(views_open(&views, leader, &led.job, &test_error));
        for (uint32_t view = VIEWS; view-- > 0;)
            expect_served(&leader->members[1].worker, &views, view, &alone.pictures[view]);
        views_close(&views);
    }
    photic_renderer_destroy(leader), photic_renderer_destroy(lone);
    close(ends[0]);
    pthread_join(thread, NULL);
    close(ends[1]);
    close_shoot(&alone), close_shoot(&led), close_shoot(&served);
}

TEST(bad_poses_are_refused_and_a_checkpoint_knows_its_own) {
    static shoot s;
    open_shoot(&s, (vec3){0, 0, 0});
    s.job.checkpoint = scratch_path("posed.checkpoint");
    run(&s, 0);
    s.poses[4][1][3] += 1;
    assert_fails(photic_render_job(renderers[0], &s.job, &test_error), PHOTIC_ERROR_INPUT,
                 "checkpoint");
    s.job.checkpoint = NULL;
    s.poses[4][1][0] = NAN;
    assert_fails(photic_render_job(renderers[0], &s.job, &test_error), PHOTIC_ERROR_INPUT,
                 "view 4, object 4: ");
    s.objects[1] = s.objects[0];
    assert_fails(photic_render_job(renderers[0], &s.job, &test_error), PHOTIC_ERROR_INPUT,
                 "posed twice");
    s.objects[1] = 99;
    assert_fails(photic_render_job(renderers[0], &s.job, &test_error), PHOTIC_ERROR_INPUT,
                 "object 99");
    close_shoot(&s);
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
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_posed_view_is_the_scene_edited_to_its_poses),
        cmocka_unit_test(posed_objects_with_the_same_box_are_all_seen),
        cmocka_unit_test(the_scene_keeps_its_own_poses),
        cmocka_unit_test(poses_for_a_scene_that_was_rendered_still_leave_it_as_it_was),
        cmocka_unit_test(flow_follows_objects_and_the_camera_and_parts_are_a_models_groups),
        cmocka_unit_test(flow_through_every_lens_is_the_references),
        cmocka_unit_test(views_go_on_past_the_worlds_that_are_made_at_a_time),
        cmocka_unit_test(another_process_takes_posed_views_in_any_order_and_unposed_ones_after),
        cmocka_unit_test(bad_poses_are_refused_and_a_checkpoint_knows_its_own),
    };
    return cmocka_run_group_tests(tests, open_renderers, close_renderers);
}
