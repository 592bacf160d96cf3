/* photic_trace agrees with Embree on over a million camera and bounce rays. */
#include "ray_sets.h"
#include "support/testing.h"

enum {
    RINGS = 60,
    CLUTTER = 1500
};

/* A lumpy ball, seen from inside, around loose triangles of all sizes. */
static triangles generate_cave(void) {
    const size_t grid = (size_t)(RINGS + 1) * (RINGS + 1);
    triangles mesh = {.vertex_count = grid + 3 * CLUTTER, .count = 2 * RINGS * RINGS + CLUTTER};
    mesh.vertices = memory_allocate_zeroed(3 * mesh.vertex_count + 1, sizeof *mesh.vertices);
    mesh.indices = memory_allocate(3 * mesh.count, sizeof *mesh.indices);
    uint32_t *index = mesh.indices;
    for (uint32_t i = 0; i < grid; i++) {
        uint32_t ring = i / (RINGS + 1);
        uint32_t step = i % (RINGS + 1);
        double down = M_PI * ring / RINGS;
        double around = 2 * M_PI * (step % RINGS) / RINGS;
        vec3 direction = {sin(down) * cos(around), cos(down), sin(down) * sin(around)};
        double radius = 10 + sin(9 * direction.x) * cos(7 * direction.y);
        vec3_store_floats(vec3_scale(direction, radius), mesh.vertices + 3 * i);
        const uint32_t corners[] = {0, 1, RINGS + 1, 1, RINGS + 2, RINGS + 1};
        for (size_t k = 0; k < COUNT_OF(corners) && ring < RINGS && step < RINGS; k++)
            *index++ = i + corners[k];
    }
    uint64_t seed = 1;
    for (uint32_t first = grid; first < mesh.vertex_count; first += 3) {
        double size = 0.1 + 5 * pow(test_random(&seed), 20);
        for (uint32_t axis = 0; axis < 3; axis++) {
            double center = 10 * test_random(&seed) - 5;
            for (uint32_t corner = 0; corner < 3; corner++)
                mesh.vertices[3 * (first + corner) + axis] = center + size * test_random(&seed);
            *index++ = first + axis;
        }
    }
    return mesh;
}

static void check_hits(photic_renderer *renderer, const ray_set *set, const lit_view *view) {
    photic_hit *hits = memory_allocate(set->count, sizeof *hits);
    assert_ok(photic_trace(renderer, set->rays, set->count, hits, &test_error));
    size_t other_faces = 0;
    for (size_t i = 0; i < set->count; i++) {
        vec3 expected = vec3_normalize(vec3_from_floats(set->expected[i].normal));
        other_faces += hits[i].primitive != set->expected[i].primitive ||
                       vec3_dot(vec3_from_floats(hits[i].normal), expected) < 0.999;
    }
    /* A ray within rounding of an edge may go either way. */
    size_t allowed = set->count / 20000;
    assert_in_range(count_disagreements(set, view, hits), 0, allowed);
    assert_in_range(other_faces, 0, allowed);
    free(hits);
}

TEST(a_million_rays_agree_on_both_layouts) {
    triangles mesh = generate_cave();
    lit_view view = {0};
    photic_scene *scene;
    assert_ok(scene_from_triangles(&mesh, view.light, &scene, &test_error));
    photic_camera camera = photic_camera_defaults();
    vec3_store((vec3){1, 2, 8}, camera.eye);
    vec3_store((vec3){0, 0, 0}, camera.target);
    photic_settings settings = photic_settings_defaults();
    settings.width = 640;
    settings.height = 528;
    assert_ok(lit_view_prepare(scene, &camera, &settings, &view, &test_error));

    double seconds;
    embree *peer = embree_create(&mesh, QUALITY_MEDIUM, &seconds);
    ray_set primary = primary_rays(peer, &view);
    ray_set diffuse = diffuse_rays(peer, &view, &primary);
    assert_true(primary.count + diffuse.count > 1000000);
    for (photic_layout layout = PHOTIC_LAYOUT_GPU; layout <= PHOTIC_LAYOUT_GPU4; layout++) {
        photic_renderer_options options = {.layout = layout};
        photic_renderer *renderer;
        assert_ok(photic_renderer_create(&options, &renderer, &test_error));
        assert_ok(photic_renderer_set_scene(renderer, scene, 0, &test_error));
        check_hits(renderer, &primary, &view);
        check_hits(renderer, &diffuse, &view);
        photic_renderer_destroy(renderer);
    }
    ray_set_release(&primary);
    ray_set_release(&diffuse);
    embree_destroy(peer);
    photic_scene_destroy(scene);
    free(mesh.vertices);
    free(mesh.indices);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_million_rays_agree_on_both_layouts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
