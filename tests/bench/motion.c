/* Times edits, point queries and posed views. Prints "measure<TAB>photic<TAB>peer" for each.
 *
 *     bench_motion DEVICE LAYOUT objects|crowd|instances|refit|views|points [SCENE] */
#include "embree_motion.h"
#include "ray_scenes.h"
#include "support/solids.h"
#include "timing.h"

#include <stdio.h>
#include <string.h>

enum {
    FRAMES = 41,
    POINTS = 200000
};

static photic_renderer *renderer;
static photic_scene *scene;

/* A ring with ripples that travel round it. */
static void ripple(triangles *mesh, size_t around, double time) {
    size_t across = mesh->vertex_count / around;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        size_t ring = i / across;
        double u = 2 * M_PI * (double)ring / (double)around;
        double v = 2 * M_PI * (double)(i % across) / (double)across;
        double thickness = 0.15 + 0.02 * sin(9 * u + time) * sin(5 * v);
        double radius = 0.33 + thickness * cos(v);
        vec3_store_floats((vec3){radius * cos(u), thickness * sin(v), radius * sin(u)},
                          mesh->vertices + 3 * i);
    }
}

static triangles make_ring(uint32_t around, uint32_t across) {
    size_t vertices = (size_t)around * across;
    triangles mesh = {memory_allocate_zeroed(3 * vertices + 1, sizeof(float)),
                      memory_allocate(6 * vertices, sizeof(uint32_t)), vertices, 2 * vertices};
    for (uint32_t i = 0; i < vertices; i++) {
        uint32_t beside = i - i % across + (i + 1) % across;
        uint32_t next = (i + across) % vertices, both = (beside + across) % vertices;
        memcpy(mesh.indices + 6 * (size_t)i, (uint32_t[]){i, beside, next, next, beside, both},
               sizeof(uint32_t[6]));
    }
    ripple(&mesh, around, 0);
    return mesh;
}

static photic_geometry geometry_of(const triangles *mesh) {
    return (photic_geometry){.count = mesh->count,
                             .vertex_count = mesh->vertex_count,
                             .positions = {mesh->vertices, .type = PHOTIC_FLOAT32},
                             .indices = {mesh->indices, .type = PHOTIC_UINT32}};
}

/* `count` objects of `shapes` copies of the mesh. */
static void populate(const triangles *mesh, uint32_t shapes, uint32_t count) {
    photic_geometry geometry = geometry_of(mesh);
    for (uint32_t i = 0; i < shapes; i++)
        check(photic_scene_add_shape(scene, &geometry, NULL, &failure));
    for (uint32_t i = 0; i < count; i++)
        check(photic_scene_add_instance(scene, i % shapes, 0, NULL, NULL, &failure));
}

/* Each object spins and flies straight, by `pace` of its own size a frame, in a box that wraps. */
static void fly(double (*poses)[16], size_t count, int frame, double pace) {
    uint64_t seed = 1;
    double half = cbrt((double)count);
    for (size_t i = 0; i < count; i++) {
        vec3 axis = vec3_normalize(random_point(&seed, 1));
        vec3 place = vec3_add_scaled(random_point(&seed, half), axis, pace * frame);
        transform pose = transform_rotation(axis, 0.1 * frame + (double)i);
        for (int k = 0; k < 3; k++)
            pose.m[k][3] = half * asin(sin(vec3_at(place, k) / half * M_PI_2)) / M_PI_2;
        memcpy(poses[i], pose.m, sizeof pose.m);
        memcpy(poses[i] + 12, (double[]){0, 0, 0, 1}, sizeof(double[4]));
    }
}

static double time_moves(const double (*poses)[16], uint32_t count) {
    double start = clock_seconds();
    for (uint32_t i = 0; i < count; i++)
        check(photic_scene_set_pose(scene, i, poses[i], &failure));
    check(photic_renderer_update(renderer, &failure));
    return clock_seconds() - start;
}

static void move_objects(triangles *mesh) {
    *mesh = make_ring(250, 50);
    populate(mesh, 20, 20);
    double poses[20][16], times[FRAMES];
    check(photic_renderer_set_scene(renderer, scene, 1, &failure));
    for (int frame = 0; frame < FRAMES; frame++) {
        fly(poses, 20, frame, 0.1);
        times[frame] = time_moves(poses, 20);
    }
    double start = clock_seconds();
    check(photic_renderer_set_scene(renderer, scene, 1, &failure));
    printf("move\t%g\t%g\n", 1e3 * median(times, FRAMES), 1e3 * (clock_seconds() - start));
}

/* Each frame moves, hides, repaints and adds one object among many that stand still. */
static void edit_crowd(triangles *mesh) {
    enum {
        COUNT = 100000
    };
    static double poses[COUNT][16];
    *mesh = make_ring(4, 3);
    populate(mesh, COUNT, 0);
    fly(poses, COUNT, 0, 0);
    for (uint32_t i = 0; i < COUNT; i++)
        check(photic_scene_add_instance(scene, i, 0, poses[i], NULL, &failure));
    check(photic_renderer_set_scene(renderer, scene, 1, &failure));
    photic_material paint = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    double times[FRAMES], start;
    for (uint32_t frame = 0, material; frame < FRAMES; frame++) {
        start = clock_seconds();
        check(photic_scene_set_pose(scene, 3 * frame, poses[frame], &failure));
        check(photic_scene_set_visible(scene, 3 * frame + 1, false, &failure));
        check(photic_scene_add_material(scene, &paint, &material, &failure));
        check(photic_scene_set_object_material(scene, 3 * frame + 2, material, &failure));
        check(photic_scene_add_instance(scene, frame, material, poses[frame + 1], NULL, &failure));
        check(photic_renderer_update(renderer, &failure));
        times[frame] = clock_seconds() - start;
    }
    start = clock_seconds();
    check(photic_renderer_set_scene(renderer, scene, 1, &failure));
    printf("edit\t%g\t%g\n", 1e3 * median(times, FRAMES), 1e3 * (clock_seconds() - start));
}

/* Means, so that the frames in which a tree is built again count. */
static void move_instances(triangles *mesh) {
    enum {
        COUNT = 10000
    };
    static double poses[COUNT][16];
    *mesh = make_ring(32, 16);
    populate(mesh, 1, COUNT);
    embree_motion *peer = embree_motion_create(mesh, MOTION_INSTANCES, COUNT);
    check(photic_renderer_set_scene(renderer, scene, 0, &failure));
    for (int leaps = 0; leaps < 2; leaps++) {
        double sums[2] = {0, 0};
        for (int side = 0; side < 2; side++)
            for (int frame = -3; frame < FRAMES; frame++) {
                fly(poses, COUNT, frame, leaps ? 17 : 0.1);
                double start = clock_seconds();
                if (side)
                    embree_motion_update(peer, poses);
                else
                    time_moves(poses, COUNT);
                sums[side] += frame < 0 ? 0 : 1e3 * (clock_seconds() - start) / FRAMES;
            }
        printf("%s\t%g\t%g\n", leaps ? "leap" : "glide", sums[0], sums[1]);
    }
    embree_motion_destroy(peer);
}

static void refit(triangles *mesh) {
    *mesh = make_ring(500, 100);
    populate(mesh, 1, 1);
    embree_motion *peer = embree_motion_create(mesh, MOTION_VERTICES, 0);
    check(photic_renderer_set_scene(renderer, scene, 0, &failure));
    photic_geometry geometry = geometry_of(mesh);
    double times[2][FRAMES];
    for (int side = 0; side < 2; side++)
        for (int frame = 0; frame < FRAMES; frame++) {
            ripple(mesh, 500, 0.2 * frame);
            double start = clock_seconds();
            if (side) {
                embree_motion_update(peer, NULL);
            } else {
                check(photic_scene_set_vertices(scene, 0, &geometry, &failure));
                check(photic_renderer_update(renderer, &failure));
            }
            times[side][frame] = 1e3 * (clock_seconds() - start);
        }
    printf("refit\t%g\t%g\n", median(times[0], FRAMES), median(times[1], FRAMES));
    embree_motion_destroy(peer);
}

/* Views of 20 objects over a ground. Standing still, they take each of five of the posed views'
 * worlds for a fifth of the views, so that both sides see as much. */
static void pose_views(triangles *mesh) {
    enum {
        VIEWS = 1000,
        STILL_VIEWS = VIEWS / 5,
        OBJECTS = 20,
        SIDE = 128
    };
    static double poses[VIEWS][OBJECTS][16];
    static photic_camera cameras[VIEWS];
    uint32_t objects[OBJECTS];
    *mesh = make_ring(100, 25);
    populate(mesh, OBJECTS, OBJECTS);
    const double ground[16] = {30, 0, 0, 0, 0, 1, 0, -3.5, 0, 0, 30, 0, 0, 0, 0, 1};
    check(photic_scene_add_instance(scene, 0, 0, ground, NULL, &failure));
    for (int view = 0; view < VIEWS; view++) {
        fly(poses[view], OBJECTS, view, 17);
        cameras[view] = (photic_camera){.eye = {5, 3, 6}, .up = {0, 1, 0}, .fov = 45};
        objects[view % OBJECTS] = view % OBJECTS;
    }
    photic_job job = {cameras,
                      .settings = photic_settings_defaults(),
                      .color_form = PHOTIC_COLOR_BYTES,
                      .buffers.rgba8 = memory_allocate_zeroed((size_t)VIEWS * SIDE * SIDE, 4),
                      .posed_objects = objects,
                      .poses = **poses};
    job.settings.width = job.settings.height = SIDE;
    job.settings.samples = 1;
    check(photic_renderer_set_scene(renderer, scene, 0, &failure));
    double rates[2][4];
    for (int repeat = 0; repeat < 4; repeat++)
        for (int is_still = 0; is_still < 2; is_still++) {
            job.posed_count = is_still ? 0 : OBJECTS;
            job.view_count = is_still ? STILL_VIEWS : VIEWS;
            double start = clock_seconds();
            for (uint32_t done = 0; done < VIEWS; done += job.view_count) {
                time_moves(poses[done], OBJECTS);
                check(photic_render_job(renderer, &job, &failure));
            }
            rates[is_still][repeat] = VIEWS / (clock_seconds() - start);
        }
    printf("views\t%g\t%g\n", median(rates[0] + 1, 3), median(rates[1] + 1, 3));
    free(job.buffers.rgba8);
}

/* Anywhere in the bounds, or within 1% of their size from a vertex. */
static void scatter(const triangles *mesh, bool is_near, float (*points)[3]) {
    photic_scene_info info;
    check(photic_scene_describe(scene, &info, &failure));
    box3 bounds = {vec3_from(info.bounds[0]), vec3_from(info.bounds[1])};
    uint64_t seed = 2;
    for (size_t i = 0; i < POINTS; i++) {
        size_t vertex = (size_t)(test_random(&seed) * (double)mesh->vertex_count);
        vec3 center = is_near ? vec3_from_floats(mesh->vertices + 3 * vertex) : box3_center(bounds);
        vec3 offset =
            vec3_mul(random_point(&seed, is_near ? 0.01 : 0.5), vec3_sub(bounds.high, bounds.low));
        vec3_store_floats(vec3_add(center, offset), points[i]);
    }
}

static void search_points(triangles *mesh, const char *name) {
    static float points[POINTS][3], distances[POINTS];
    static photic_nearest nearest[POINTS];
    if (name && ray_scene_find(name))
        check(ray_scene_load(ray_scene_find(name), getenv("PHOTIC_DATA"), mesh, &failure));
    else
        *mesh = make_ring(500, 100);
    populate(mesh, 1, 1);
    check(photic_renderer_set_scene(renderer, scene, 0, &failure));
    embree_motion *peer = embree_motion_create(mesh, MOTION_NONE, 0);
    photic_array given = {points, .type = PHOTIC_FLOAT32};
    for (int is_near = 0; is_near < 2; is_near++) {
        scatter(mesh, is_near, points);
        double rates[3][3], worst = 0;
        for (int repeat = 0; repeat < 3; repeat++)
            for (int way = 0; way < 3; way++) {
                double start = clock_seconds();
                if (way == 2)
                    embree_closest(peer, points, POINTS, distances);
                else
                    check((way ? photic_signed_distances : photic_closest_points)(
                        renderer, &given, POINTS, INFINITY, nearest, &failure));
                rates[way][repeat] = 1e-6 * POINTS / (clock_seconds() - start);
            }
        for (size_t i = 0; i < POINTS; i++)
            worst = fmax(worst, fabs(fabs(nearest[i].distance) - distances[i]));
        const char *where = is_near ? "near" : "anywhere";
        printf("closest %s\t%g\t%g\n", where, median(rates[0], 3), median(rates[2], 3));
        printf("signed %s\t%g\t%g\n", where, median(rates[1], 3), median(rates[2], 3));
        printf("difference %s\t%g\t0\n", where, worst);
    }
    embree_motion_destroy(peer);
}

int main(int argc, char **argv) {
    if (argc < 4)
        return fputs("usage: bench_motion DEVICE LAYOUT MEASURE [SCENE]\n", stderr), 2;
    static const char *const layouts[] = {"auto", "gpu", "cpu", "gpu4"};
    photic_renderer_options options = {.device = argv[1]};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        options.layout = strcmp(argv[2], layouts[i]) == 0 ? (photic_layout)i : options.layout;
    photic_prepare_drivers();
    check(photic_renderer_create(&options, &renderer, &failure));
    check(photic_scene_create(&scene, &failure));
    printf("Embree %s\n", embree_version());
    triangles mesh = {0};
    if (strcmp(argv[3], "objects") == 0)
        move_objects(&mesh);
    else if (strcmp(argv[3], "crowd") == 0)
        edit_crowd(&mesh);
    else if (strcmp(argv[3], "instances") == 0)
        move_instances(&mesh);
    else if (strcmp(argv[3], "refit") == 0)
        refit(&mesh);
    else if (strcmp(argv[3], "views") == 0)
        pose_views(&mesh);
    else
        search_points(&mesh, argv[4]);
    photic_renderer_destroy(renderer);
    photic_scene_destroy(scene);
    free(mesh.vertices);
    free(mesh.indices);
    return 0;
}
