/* What the device's side of a picture promises in both layouts: clean shadows, the same bits
 * however the work is cut, and little memory. */
#include "device/opencl.h"
#include "launch/launcher.h"
#include "support/pictures.h"
#include "support/solids.h"

#include <string.h>

static const photic_layout LAYOUTS[] = {PHOTIC_LAYOUT_CPU, PHOTIC_LAYOUT_GPU};

enum {
    SIDE = 32
};

/* Looks straight down at (x, 0), with x to the right and z down the picture. */
static photic_camera camera_above(double x, double y, double height) {
    return (photic_camera){{x, y, 0}, {x, 0, 0}, {0, 0, -1}, PHOTIC_ORTHOGRAPHIC, .height = height};
}

static photic_picture render_from(photic_renderer *renderer, photic_camera camera) {
    photic_settings settings = photic_settings_defaults();
    settings.width = settings.height = SIDE;
    settings.integrator = PHOTIC_PHONG;
    settings.samples = 1;
    photic_picture picture;
    assert_ok(photic_render(renderer, &camera, &settings, 0, &picture, &test_error));
    return picture;
}

/* A ball of diameter 1 stands on the floor. Beside it, a sheet lies a thousandth above the floor.
 */
static photic_renderer *use_huge_floor(void) {
    return use_text(
        "'lights': [{'type': 'directional', 'direction': [1,-1,0]}],"
        "'materials': {'m': {'diffuse': 1}}, 'objects': [{'type': 'mesh', 'material': 'm',"
        "'vertices': [[-4e5,0,7e5], [6e5,0,7e5], [6e5,0,-3e5], [-4e5,0,-3e5]],"
        "'faces': [[0,1,2,3]]}, {'type': 'mesh', 'material': 'm', 'faces': [[0,1,2,3]],"
        "'vertices': [[2,1e-3,1], [3,1e-3,1], [3,1e-3,-1], [2,1e-3,-1]]},"
        "{'type': 'sphere', 'center': [0,0.5,0], 'radius': 0.5, 'material': 'm'}]");
}

TEST(a_tiny_model_on_a_huge_floor_has_no_acne) {
    photic_picture picture = render_from(use_huge_floor(), camera_above(0, 2, 3));
    for (uint32_t row = 0; row < SIDE; row++)
        for (uint32_t column = 0; column < SIDE; column++) {
            double x = 3 * ((column + 0.5) / SIDE - 0.5), z = 3 * ((row + 0.5) / SIDE - 0.5);
            double rise2 = 0.25 - x * x - z * z;
            bool is_shaded = (x - 0.5) * (x - 0.5) / 2 + z * z < 0.25;
            double cosine = rise2 > 0 ? fmax(2 * (sqrt(rise2) - x), 0) : is_shaded ? 0 : 1;
            assert_near(picture_pixel(&picture, column, row).x, M_SQRT1_2 * cosine, 1e-4);
        }
    photic_picture_free(&picture);
}

TEST(a_tiny_model_on_a_huge_floor_keeps_its_contact_shadow) {
    /* The sheet's edge is in the middle, and its shadow is a quarter of the picture wide. */
    photic_picture picture = render_from(use_huge_floor(), camera_above(3, 2, 4e-3));
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        bool is_shaded = i % SIDE >= SIDE / 2 && i % SIDE < 3 * SIDE / 4;
        assert_near(picture_pixel(&picture, i % SIDE, i / SIDE).x, is_shaded ? 0 : M_SQRT1_2, 1e-4);
    }
    photic_picture_free(&picture);
}

/* How often the leaves of a scene of triangles hold those of `part`. */
static size_t count_references(const photic_scene *scene, photic_layout layout, uint32_t part) {
    flat_scene *flat;
    assert_ok(flat_scene_create(scene, layout, 0, &flat, &test_error));
    const flat_buffer *leaves = &flat->buffers[BUFFER_LEAVES];
    const struct {
        float numbers[MOST_NUMBERS][BVH_LEAF_SIZE];
        block_ids ids;
    } *blocks = leaves->bytes;
    const record_row *rows = (const record_row *)++blocks; /* past the empty leaf */
    size_t size = leaves->size - sizeof *blocks, count = 0;
    if (layout == PHOTIC_LAYOUT_CPU)
        for (size_t i = 0; i < size / sizeof *blocks * BVH_LEAF_SIZE; i++)
            count += blocks[i / BVH_LEAF_SIZE].ids.part[i % BVH_LEAF_SIZE] == part;
    else
        for (size_t i = 1; i < size / sizeof *rows; i += kind_rows(KIND_TRIANGLE))
            count += (rows[i].id & ~LAST_RECORD) == part;
    flat_scene_destroy(flat);
    return count;
}

static uint32_t add_phong(photic_scene *scene, vec3 diffuse, vec3 transmission) {
    photic_material material = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    vec3_store_floats(diffuse, material.color);
    vec3_store_floats((vec3){0, 0, 0}, material.ambient);
    vec3_store_floats(transmission, material.transmission);
    uint32_t index;
    assert_ok(photic_scene_add_material(scene, &material, &index, &test_error));
    return index;
}

TEST(a_pane_in_many_leaves_casts_an_even_shadow) {
    solid pane = {0}, ground = {0}, fins = {0};
    solid_add_grid(&pane, (vec3){-2, 1, -2}, (vec3){0, 2, 4}, (vec3){4, 2, 0}, 1);
    solid_add_grid(&ground, (vec3){-2, 0, -2}, (vec3){0, 0, 4}, (vec3){4, 0, 0}, 1);
    /* These make the pane worth splitting. They stand edge-on to the light, between pixels. */
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        vec3 p = vec3_add(random_point(&seed, 2), (vec3){0, 3, 0});
        p.x = round(8 * p.x) / 8;
        solid_add_triangle(&fins, p, vec3_add(p, (vec3){0, 0.05, 0}),
                           vec3_add(p, (vec3){0, 0, 0.05}));
    }
    world world = world_create();
    uint32_t glass = add_phong(world.scene, (vec3){0, 0, 0}, (vec3){0.9, 0.5, 0.2});
    uint32_t white = add_phong(world.scene, (vec3){1, 1, 1}, (vec3){0, 0, 0});
    world_place(&world, world_add(&world, pane), glass, transform_identity());
    world_place(&world, world_add(&world, ground), white, transform_identity());
    world_place(&world, world_add(&world, fins), white, transform_identity());
    world_release(&world);
    photic_light sun = photic_light_defaults(PHOTIC_LIGHT_DIRECTIONAL);
    assert_ok(photic_scene_add_light(world.scene, &sun, &test_error));
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++)
        assert_in_range(count_references(world.scene, LAYOUTS[i], 0), 20, SIZE_MAX);
    photic_picture picture = render_from(use_scene(world.scene), camera_above(0, 0.5, 4));
    for (uint32_t i = 0; i < SIDE * SIDE; i++)
        assert_color(picture_pixel(&picture, i % SIDE, i / SIDE), 1e-5, 0.9, 0.5, 0.2);
    photic_picture_free(&picture);
}

/* ---- Launches ---- */

/* Tiles hang over the right and the lower edge. */
enum {
    WIDTH = 43,
    HEIGHT = 29,
    SAMPLES = 7
};

typedef struct sums {
    float color[HEIGHT][WIDTH][4], guides[HEIGHT][WIDTH][6];
    photic_ray_counts rays;
} sums;

typedef struct cutting {
    uint32_t rows, samples; /* of a unit */
    double budget;          /* of a launch */
    size_t transfer_limit;
} cutting;

static void render_in_cuts(launcher *launcher, const stage *stage, cutting cut, sums *out) {
    memset(out, 0xFF, sizeof *out);
    out->rays = (photic_ray_counts){0};
    launcher->transfer_limit = cut.transfer_limit;
    for (uint32_t sample = 0; sample < SAMPLES; sample += cut.samples)
        for (uint32_t row = 0; row < HEIGHT; row += cut.rows) {
            band rows = {WIDTH, row, MIN(cut.rows, HEIGHT - row),
                         .planes = {out->color[row], out->guides[row]}};
            work_unit unit = {rows, sample, MIN(cut.samples, SAMPLES - sample), cut.budget, 0};
            assert_ok(launcher_render(launcher, stage, &unit, NULL, &test_error));
        }
    assert_ok(launcher_count_rays(launcher, &out->rays, &test_error));
}

/* The two forms add the same light, but a compiler may fuse their operations differently. */
static void assert_one_kernel_agrees(launcher *launcher, const stage *stage, cutting whole,
                                     const sums *of_waves) {
    static sums own;
    launcher->prefers_one_kernel = true;
    render_in_cuts(launcher, stage, whole, &own);
    launcher->prefers_one_kernel = false;
    size_t unlike = 0;
    for (size_t y = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++) {
            for (size_t k = 0; k < 6; k++)
                assert_near(own.guides[y][x][k], of_waves->guides[y][x][k], 1e-3);
            for (size_t k = 0; k < 4; k++)
                unlike += !(fabsf(own.color[y][x][k] - of_waves->color[y][x][k]) <=
                            1e-3F * own.color[y][x][k]);
        }
    assert_in_range(unlike, 0, WIDTH * HEIGHT / 100);
    assert_near((double)own.rays.secondary / (double)of_waves->rays.secondary, 1, 0.005);
    assert_near((double)own.rays.shadow / (double)of_waves->rays.shadow, 1, 0.005);
}

static void assert_cuts_change_nothing(launcher *launcher, const photic_scene *scene) {
    const cutting whole = {HEIGHT, SAMPLES, 1e9, 1 << 20};
    const cutting cuts[] = {{HEIGHT, SAMPLES, 1e9, 1},
                            {BAND_ALIGNMENT, 1, 100, 1 << 20},
                            {2 * BAND_ALIGNMENT, 3, 1e9, 1 << 20}};
    photic_settings settings = photic_scene_settings(scene);
    settings.width = WIDTH, settings.height = HEIGHT, settings.samples = SAMPLES;
    settings.floor = true;
    settings.clamp = 2;
    photic_camera camera;
    assert_ok(photic_scene_camera(scene, &settings, 0, &camera, &test_error));
    for (settings.integrator = 0; settings.integrator <= PHOTIC_PATH; settings.integrator++) {
        stage stage;
        assert_ok(stage_prepare(scene, &camera, &settings, &stage, &test_error));
        static sums expected, actual;
        render_in_cuts(launcher, &stage, whole, &expected);
        assert_true(expected.rays.secondary > 0 && expected.rays.shadow > 0);
        assert_near(expected.color[HEIGHT - 1][WIDTH - 1][3], SAMPLES, 0);
        if (settings.integrator == PHOTIC_PATH)
            assert_one_kernel_agrees(launcher, &stage, whole, &expected);
        for (size_t i = 0; i < COUNT_OF(cuts); i++) {
            render_in_cuts(launcher, &stage, cuts[i], &actual);
            assert_memory_equal(&actual, &expected, sizeof expected);
        }
        /* From launches of a few tiles, through those of a few samples, to one for everything. */
        for (uint32_t budget = 1; budget < 1 << 17; budget *= 3) {
            cutting cut = whole;
            cut.budget = budget;
            render_in_cuts(launcher, &stage, cut, &actual);
            assert_memory_equal(&actual, &expected, sizeof expected);
        }
    }
}

TEST(launches_and_bands_change_no_bit) {
    photic_scene *scene;
    device *device;
    assert_ok(photic_scene_load_builtin("verify/path", NULL, &scene, &test_error));
    assert_ok(device_open(0, &(photic_notices){0}, &device, &test_error));
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++) {
        flat_scene *flat;
        launcher *launcher;
        assert_ok(flat_scene_create(scene, LAYOUTS[i], 0, &flat, &test_error));
        assert_ok(launcher_create(device, &launcher, &test_error));
        assert_ok(launcher_set_scene(launcher, flat, &test_error));
        assert_cuts_change_nothing(launcher, scene);
        launcher_destroy(launcher);
        flat_scene_destroy(flat);
    }
    device_close(device);
    photic_scene_destroy(scene);
}

/* A veil before half of the view delays guides. The ball lets few rays in, and keeps those for many
 * bounces, so that later samples end first. */
TEST(late_guides_and_long_paths_are_summed_in_order) {
    photic_scene *scene = scene_of_text(
        "'render': {'integrator': 'path', 'max_depth': 400}, 'background': 1, 'lights': [],"
        "'camera': {'eye': [0,0,4], 'target': [0,0,0], 'fov': 30},"
        "'materials': {'veil': {'hide_back': true},"
        "'trap': {'diffuse': 1, 'alpha': 0.99, 'alpha_mode': 'blend'}},"
        "'objects': [{'type': 'sphere', 'center': [0,0,0], 'radius': 1, 'material': 'trap'},"
        "{'type': 'mesh', 'material': 'veil', 'faces': [[0,1,2]],"
        "'vertices': [[-2,-2,2], [-2,2,2], [2,2,2]]}]");
    photic_settings settings = photic_scene_settings(scene);
    settings.width = WIDTH, settings.height = HEIGHT, settings.samples = SAMPLES;
    photic_camera camera;
    stage stage;
    device *device;
    flat_scene *flat;
    launcher *launcher;
    assert_ok(photic_scene_camera(scene, &settings, 0, &camera, &test_error));
    assert_ok(stage_prepare(scene, &camera, &settings, &stage, &test_error));
    assert_ok(device_open(0, &(photic_notices){0}, &device, &test_error));
    assert_ok(flat_scene_create(scene, PHOTIC_LAYOUT_CPU, 0, &flat, &test_error));
    assert_true(flat->features & FEATURE_VEILS);
    assert_ok(launcher_create(device, &launcher, &test_error));
    assert_ok(launcher_set_scene(launcher, flat, &test_error));
    static sums together, apart;
    render_in_cuts(launcher, &stage, (cutting){HEIGHT, SAMPLES, 1e9, 1 << 20}, &together);
    render_in_cuts(launcher, &stage, (cutting){BAND_ALIGNMENT, 1, 1e9, 1 << 20}, &apart);
    assert_memory_equal(&together, &apart, sizeof apart);
    /* The ball's normal faces the camera on either side of the veil's edge. */
    for (size_t x = WIDTH / 2 - 3; x <= WIDTH / 2 + 3; x++)
        assert_near(together.guides[HEIGHT / 2][x][5], SAMPLES, 0.25 * SAMPLES);
    launcher_destroy(launcher);
    flat_scene_destroy(flat);
    device_close(device);
    photic_scene_destroy(scene);
}

/* ---- Memory ---- */

enum {
    RING = 80,
    VERTICES = RING * RING,
    TRIANGLES = 2 * VERTICES
};

/* A bumpy ring with normals and shared vertices, like a scan. */
static photic_scene *scanned_ring(void) {
    static double positions[VERTICES][3];
    static float normals[VERTICES][3];
    static uint32_t indices[VERTICES][6];
    uint64_t seed = 2;
    for (uint32_t i = 0; i < VERTICES; i++) {
        uint32_t row = i / RING, column = i % RING;
        double around = 2 * M_PI * row / RING, over = 2 * M_PI * column / RING;
        vec3 normal = {cos(around) * cos(over), sin(over), sin(around) * cos(over)};
        vec3 point = vec3_add_scaled((vec3){cos(around), 0, sin(around)}, normal, 0.6);
        vec3_store(vec3_add(point, random_point(&seed, 0.01)), positions[i]);
        vec3_store_floats(normal, normals[i]);
        uint32_t next = row * RING + (column + 1) % RING;
        uint32_t beyond = (next + RING) % VERTICES;
        memcpy(indices[i], (uint32_t[]){i, next, beyond, i, beyond, (i + RING) % VERTICES},
               sizeof indices[i]);
    }
    photic_mesh mesh = {VERTICES, TRIANGLES, positions[0], indices[0], .normals = normals[0]};
    photic_scene *scene;
    assert_ok(photic_scene_create(&scene, &test_error));
    assert_ok(photic_scene_add_mesh(scene, &mesh, NULL, &test_error));
    assert_ok(photic_scene_add_instance(scene, 0, 0, NULL, NULL, &test_error));
    return scene;
}

TEST(a_triangle_takes_at_most_130_bytes) {
    photic_scene *scene = scanned_ring();
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++) {
        photic_memory quick;
        assert_ok(photic_scene_memory(scene, LAYOUTS[i], &quick, &test_error));
        flat_scene *best;
        assert_ok(flat_scene_create(scene, LAYOUTS[i], 0, &best, &test_error));
        assert_in_range(quick.total, sizeof(float[9]) * TRIANGLES, 130 * TRIANGLES);
        assert_in_range(flat_scene_measure(best).total, 1, 130 * TRIANGLES);
        flat_scene_destroy(best);
    }
    photic_scene_destroy(scene);
}

TEST(a_scene_that_cannot_fit_says_what_it_needs) {
    photic_scene *scene;
    device *device;
    flat_scene *flat;
    launcher *launcher;
    assert_ok(photic_scene_load_builtin("cornell", NULL, &scene, &test_error));
    assert_ok(device_open(0, &(photic_notices){0}, &device, &test_error));
    assert_ok(flat_scene_create(scene, PHOTIC_LAYOUT_CPU, 0, &flat, &test_error));
    assert_ok(launcher_create(device, &launcher, &test_error));
    device->found.info.max_allocation = 64;
    assert_fails(launcher_set_scene(launcher, flat, &test_error), PHOTIC_ERROR_DEVICE,
                 "MiB in one buffer, and ");
    device->found.info.memory = 64;
    assert_fails(launcher_set_scene(launcher, flat, &test_error), PHOTIC_ERROR_DEVICE,
                 " has 0 MiB");
    launcher_destroy(launcher);
    flat_scene_destroy(flat);
    device_close(device);
    photic_scene_destroy(scene);
}

TEST(a_crowded_device_does_without_nodes_of_four) {
    photic_scene *scene = scanned_ring();
    flat_scene *flat;
    assert_ok(flat_scene_create(scene, PHOTIC_LAYOUT_GPU4, 0, &flat, &test_error));
    uint64_t bare = flat_scene_measure(flat).total, whole = flat_scene_device_bytes(flat);
    assert_true(whole > bare);
    flat_scene_suit(flat, 2 * whole);
    assert_int_equal(program_walk_width(flat, PROGRAM_TRACE), 4);
    flat_scene_suit(flat, whole);
    assert_int_equal(program_walk_width(flat, PROGRAM_TRACE), 2);
    assert_int_equal(flat_scene_device_bytes(flat), bare);
    flat_scene_destroy(flat);
    photic_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest shadows[] = {
        cmocka_unit_test(a_tiny_model_on_a_huge_floor_has_no_acne),
        cmocka_unit_test(a_tiny_model_on_a_huge_floor_keeps_its_contact_shadow),
        cmocka_unit_test(a_pane_in_many_leaves_casts_an_even_shadow),
    };
    const struct CMUnitTest both[] = {
        cmocka_unit_test(launches_and_bands_change_no_bit),
        cmocka_unit_test(late_guides_and_long_paths_are_summed_in_order),
        cmocka_unit_test(a_triangle_takes_at_most_130_bytes),
        cmocka_unit_test(a_crowded_device_does_without_nodes_of_four),
        cmocka_unit_test(a_scene_that_cannot_fit_says_what_it_needs),
    };
    return cmocka_run_group_tests_name("cpu layout", shadows, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu layout", shadows, on_gpu_layout, close_renderer) +
           cmocka_run_group_tests_name("both layouts", both, NULL, NULL);
}
