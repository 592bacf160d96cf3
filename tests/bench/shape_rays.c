/* Times photic_trace and Embree in turn on generated capsules, instances or loose triangles. Its
 * output is that of bench_rays. */
#include "ray_scenes.h"
#include "ray_sets.h"
#include "support/solids.h"
#include "timing.h"

#include <stdio.h>

enum {
    REPEATS = 5,
    INSTANCES = 10000,
    LOOSE_TRIANGLES = 100000,
    HOLES_SIDE = 256
};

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
    embree *peer = embree_create(&mesh, QUALITY_HIGH, &unused);
    embree_repeat(peer, poses, INSTANCES);
    return peer;
}

/* Triangles strewn through the cube, with one side up to `length` along each axis and one `width`.
 */
static const triangles *strew_triangles(double length, double width) {
    static float vertices[9 * LOOSE_TRIANGLES + 1];
    static uint32_t indices[3 * LOOSE_TRIANGLES];
    static triangles mesh = {vertices, indices, COUNT_OF(indices), LOOSE_TRIANGLES};
    uint64_t seed = 1;
    vec3 first = {0};
    for (size_t i = 0; i < COUNT_OF(indices); i++) {
        vec3 step = random_point(&seed, i % 3 == 0 ? 0.8 : i % 3 == 1 ? width : length);
        first = i % 3 ? first : step;
        vec3_store_floats(i % 3 ? vec3_add(first, step) : first, vertices + 3 * i);
        indices[i] = (uint32_t)i;
    }
    return &mesh;
}

static void add_loose(photic_scene *scene, const triangles *mesh, size_t first, size_t count,
                      const float *uvs, uint32_t material) {
    photic_geometry geometry = {.count = count,
                                .vertex_count = 3 * count,
                                .positions = {mesh->vertices + 9 * first, PHOTIC_FLOAT32},
                                .indices = {mesh->indices, PHOTIC_UINT32},
                                .uvs = {uvs, PHOTIC_FLOAT32}};
    uint32_t shape;
    check(photic_scene_add_shape(scene, &geometry, &shape, &failure));
    check(photic_scene_add_instance(scene, shape, material, NULL, NULL, &failure));
}

static embree *add_haystack(photic_scene *scene) {
    const triangles *mesh = strew_triangles(0.4, 0.0024);
    add_loose(scene, mesh, 0, mesh->count, NULL, 0);
    double unused;
    return embree_create(mesh, QUALITY_HIGH, &unused);
}

/* Seconds to add the objects and to build their tree. */
static double set_up[2];

static embree *add_objects(photic_scene *scene) {
    const triangles *mesh = strew_triangles(0.03, 0.03);
    double start = start_clock();
    for (size_t i = 0; i < mesh->count; i++)
        add_loose(scene, mesh, i, 1, NULL, 0);
    set_up[0] = clock_seconds() - start;
    return embree_create_objects(mesh, &set_up[1]);
}

/* Leaves with round holes, which take half their area. */
static embree *add_foliage(photic_scene *scene) {
    static uint8_t rgba[HOLES_SIDE * HOLES_SIDE][4];
    static holes picture = {HOLES_SIDE, rgba[0]};
    for (size_t i = 0; i < COUNT_OF(rgba); i++)
        rgba[i][3] =
            hypot((double)(i % 64) - 31.5, (double)(i / HOLES_SIDE % 64) - 31.5) > 25.5 ? 255 : 0;
    photic_material leaf = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    uint32_t image, material;
    check(photic_scene_add_image(scene, HOLES_SIDE, HOLES_SIDE, rgba[0], &image, &failure));
    leaf.maps[PHOTIC_MAP_COLOR].image = (int32_t)image;
    leaf.alpha_mode = PHOTIC_MASK;
    check(photic_scene_add_material(scene, &leaf, &material, &failure));
    static float uvs[LOOSE_TRIANGLES][3][2];
    for (size_t i = 0; i < LOOSE_TRIANGLES; i++)
        uvs[i][1][0] = uvs[i][2][1] = 1;
    const triangles *mesh = strew_triangles(0.05, 0.05);
    add_loose(scene, mesh, 0, mesh->count, uvs[0][0], material);
    return embree_create_cut_outs(mesh, &picture);
}

static embree *fill_scene(photic_scene *scene, const char *name) {
    if (strcmp(name, "haystack") == 0)
        return add_haystack(scene);
    if (strcmp(name, "objects") == 0)
        return add_objects(scene);
    if (strcmp(name, "foliage") == 0)
        return add_foliage(scene);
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
    timings times;
    for (int round = 0; round <= REPEATS; round++) {
        double start = start_clock();
        check(photic_trace(renderer, set->rays, set->count, hits, &failure));
        times.own[round] = clock_seconds() - start;
        start = start_clock();
        embree_trace(peer, set->rays, set->count, set->expected);
        times.peer[round] = clock_seconds() - start;
    }
    print_rates("api", name, (double)set->count, &times, REPEATS);
    printf("differing per million %s\t%.1f\n", name,
           1e6 * (double)count_disagreements(set, view, hits) / (double)set->count);
    free(hits);
}

int main(int count, char **arguments) {
    photic_scene *scene;
    check(photic_scene_create(&scene, &failure));
    embree *peer = count == 4 ? fill_scene(scene, arguments[3]) : NULL;
    if (!peer)
        check(FAIL_INPUT(&failure,
                         "give DEVICE_NUMBER auto|gpu|cpu|gpu4 bonds|fibres|lines|swarm|heap|"
                         "haystack|objects|foliage"));
    photic_prepare_drivers();
    photic_renderer_options options = {.device = arguments[1],
                                       .layout = layout_named(arguments[2])};
    photic_renderer *renderer;
    check(photic_renderer_create(&options, &renderer, &failure));
    double start = start_clock();
    check(photic_renderer_set_scene(renderer, scene, 0, &failure));
    set_up[0] += clock_seconds() - start;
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
    if (set_up[1] > 0)
        printf("set-up seconds\t%.4f\t%.4f\n", set_up[0], set_up[1]);
    time_set(renderer, peer, &view, &primary, "primary");
    time_set(renderer, peer, &view, &diffuse, "diffuse");
    photic_renderer_destroy(renderer);
    return EXIT_SUCCESS;
}
