/* Times photic_trace and Embree in turn on generated capsules or instances. Its output is that of
 * bench_rays. */
#include "base/clock.h"
#include "ray_scenes.h"
#include "ray_sets.h"
#include "support/solids.h"

#include <stdio.h>
#include <unistd.h>

enum {
    REPEATS = 5,
    SETTLE_MICROSECONDS = 15000,
    INSTANCES = 10000
};

static photic_error failure;

static void check(photic_status status) {
    if (status != PHOTIC_OK) {
        fprintf(stderr, "bench_shape_rays: %s\n", failure.message);
        exit(EXIT_FAILURE);
    }
}

/* Chains of capsules that wander through a cube from -1 to 1. */
static const struct chains {
    const char *name;
    int count, links;
    double length, radius, bend;
} CHAINS[] = {{"bonds", 1000000, 100, 0.008, 0.0012, 1.5},
              {"fibres", 200000, 100, 0.02, 0.0005, 0.1},
              {"lines", 10000, 1, 1, 0.0005, 0}};

static embree *add_chains(photic_scene *scene, const struct chains *chains) {
    uint64_t seed = 1;
    solid all = {0};
    vec3 point = {0}, heading = {0};
    for (int i = 0; i < chains->count; i++) {
        if (i % chains->links == 0)
            point = random_point(&seed, 1), heading = random_point(&seed, 1);
        heading = vec3_normalize(vec3_add(heading, random_point(&seed, chains->bend)));
        vec3 next = vec3_add_scaled(point, heading, chains->length);
        solid_add_capsule(&all, point, next, chains->radius);
        point = next;
    }
    photic_capsules capsules = {all.radii.count, (double *)all.points.items,
                                (double *)all.ends.items, all.radii.items, NULL};
    uint32_t shape;
    check(photic_scene_add_capsules(scene, &capsules, &shape, &failure));
    check(photic_scene_add_instance(scene, shape, 0, NULL, NULL, &failure));
    return embree_create_capsules(&capsules);
}

/* A scanned model, turned at random, `size` across. */
static embree *add_instances(photic_scene *scene, double size) {
    static transform poses[INSTANCES];
    static triangles mesh;
    const char *data = getenv("PHOTIC_DATA");
    check(ray_scene_load(&(ray_scene){.file = "stanford-bunny.obj"}, data ? data : ".", &mesh,
                         &failure));
    photic_geometry geometry = {.count = mesh.count,
                                .vertex_count = mesh.vertex_count,
                                .positions = {mesh.vertices, PHOTIC_FLOAT32},
                                .indices = {mesh.indices, PHOTIC_UINT32}};
    uint32_t shape;
    check(photic_scene_add_shape(scene, &geometry, &shape, &failure));
    double scale = size / box3_diagonal(scene->shapes.items[shape].bounds), unused;
    uint64_t seed = 1;
    for (size_t i = 0; i < INSTANCES; i++) {
        vec3 place = random_point(&seed, 1);
        poses[i] = random_transform(&seed, (vec3){scale, scale, scale}, place);
        double matrix[16] = {[15] = 1};
        memcpy(matrix, poses[i].m, sizeof poses[i].m);
        check(photic_scene_add_instance(scene, shape, 0, matrix, NULL, &failure));
    }
    embree *peer = embree_create(&mesh, true, &unused);
    embree_repeat(peer, poses, INSTANCES);
    return peer;
}

static embree *fill_scene(photic_scene *scene, const char *name) {
    for (size_t i = 0; i < COUNT_OF(CHAINS); i++)
        if (strcmp(name, CHAINS[i].name) == 0)
            return add_chains(scene, &CHAINS[i]);
    bool is_heap = strcmp(name, "heap") == 0;
    return is_heap || strcmp(name, "swarm") == 0 ? add_instances(scene, is_heap ? 0.25 : 0.08)
                                                 : NULL;
}

static void time_set(photic_renderer *renderer, const embree *peer, const lit_view *view,
                     const ray_set *set, const char *name) {
    photic_hit *hits = memory_allocate_aligned(set->count, sizeof *hits);
    double seconds[2][REPEATS + 1];
    for (int turn = 0; turn < 2 * (REPEATS + 1); turn++) {
        usleep(SETTLE_MICROSECONDS);
        double start = clock_seconds();
        if (turn % 2)
            embree_trace(peer, set->rays, set->count, set->expected);
        else
            check(photic_trace(renderer, set->rays, set->count, hits, &failure));
        seconds[turn % 2][turn / 2] = clock_seconds() - start;
    }
    printf("api %s", name);
    for (int side = 0; side < 2; side++) {
        qsort(seconds[side] + 1, REPEATS, sizeof(double), compare_doubles);
        printf("\t%.2f", 1e-6 * (double)set->count / seconds[side][(REPEATS + 1) / 2]);
    }
    printf("\ndiffering per million %s\t%.1f\n", name,
           1e6 * (double)count_disagreements(set, view, hits) / (double)set->count);
    free(hits);
}

int main(int count, char **arguments) {
    photic_scene *scene;
    check(photic_scene_create(&scene, &failure));
    embree *peer = count == 4 ? fill_scene(scene, arguments[3]) : NULL;
    if (!peer)
        check(FAIL_INPUT(&failure,
                         "give DEVICE_NUMBER auto|gpu|cpu|gpu4 bonds|fibres|lines|swarm|heap"));
    photic_prepare_drivers();
    photic_renderer_options options = {.device = arguments[1],
                                       .layout = layout_named(arguments[2])};
    photic_renderer *renderer;
    check(photic_renderer_create(&options, &renderer, &failure));
    check(photic_renderer_set_scene(renderer, scene, 0, &failure));
    photic_settings settings = photic_scene_settings(scene);
    settings.width = 960, settings.height = 540;
    photic_camera camera = photic_camera_defaults();
    vec3_store((vec3){1.1, 0.8, 2.6}, camera.eye);
    vec3_store((vec3){0, 0, 0}, camera.target);
    camera.fov = 35;
    lit_view view;
    check(lit_view_prepare(scene, &camera, &settings, &view, &failure));
    ray_set primary = primary_rays(peer, &view), diffuse = diffuse_rays(peer, &view, &primary);
    printf("# beside Embree %s\n", embree_version());
    time_set(renderer, peer, &view, &primary, "primary");
    time_set(renderer, peer, &view, &diffuse, "diffuse");
    photic_renderer_destroy(renderer);
    return EXIT_SUCCESS;
}
