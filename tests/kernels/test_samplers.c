/* Chi-square tests that tie each of the kernels' samplers to its density, with rows of eight lanes
 * and of one. Every seed is fixed. */
#include "base/file.h"
#include "flatten/choice.h"
#include "flatten/view.h"
#include "launch/resident.h"
#include "support/chi_square.h"
#include "support/solids.h"

#include "samplers.cl"

#include <string.h>

extern const embedded_file kernel_files[];

static const float ROUGHNESSES[] = {0.35F, 0.6F, 1};
static const double VIEW_DEGREES[] = {0, 50, 82};

enum {
    COATED,
    METAL,
    SOLID_GLASS,
    THIN_GLASS,
    EVERY_LOBE,
    CLEARCOATED,
    VELVET,
    FILMED_GLASS,
    BRUSHED_METAL,
    BRUSHED_GLASS,
    LEAF,
    EVERY_LAYER,
    FINISHES
};

static struct {
    photic_scene *scene;
    uint32_t materials[FINISHES][COUNT_OF(ROUGHNESSES)], rougher_metal;
    device *device;
    flat_scene *flat;
    resident_scene resident;
    program_list programs;
    device_program *probes;
    view_record *view;
    device_buffer *view_buffer, *table; /* the second replaces the sky, unless it is NULL */
    size_t row_lanes;
} bench;

static probe_item drawn[DRAWS], again[DRAWS], grid[GRID_POINTS];

/* ---- The scene ---- */

static uint32_t add_finish(int finish, float roughness) {
    photic_material material = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    vec3_store_floats((vec3){0.9, 0.5, 0.2}, material.color);
    material.roughness = roughness;
    material.metallic = (float)(finish == METAL || finish == BRUSHED_METAL);
    material.transmission_weight = (float)(finish == SOLID_GLASS || finish == THIN_GLASS ||
                                           finish == FILMED_GLASS || finish == BRUSHED_GLASS);
    bool has_all = finish == EVERY_LAYER;
    if (finish == EVERY_LOBE || has_all)
        material.metallic = 0.3F, material.transmission_weight = 0.5F;
    material.clearcoat = (float)(finish == CLEARCOATED || has_all);
    material.clearcoat_roughness = material.sheen_roughness = 1.35F - roughness;
    if (finish == VELVET || has_all)
        vec3_store_floats((vec3){0.3, 0.6, 1}, material.sheen_color);
    material.iridescence = finish == FILMED_GLASS || has_all ? 0.8F : 0;
    material.iridescence_ior = 2;
    material.anisotropy = finish == BRUSHED_METAL || finish == BRUSHED_GLASS || has_all ? 0.7F : 0;
    material.diffuse_transmission = finish == LEAF || has_all ? 0.6F : 0;
    material.thin_walled = finish == THIN_GLASS;
    uint32_t index;
    assert_ok(photic_scene_add_material(bench.scene, &material, &index, &test_error));
    return index;
}

static uint32_t add_glow(vec3 emission) {
    photic_material material = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    vec3_store_floats(emission, material.emission);
    uint32_t index;
    assert_ok(photic_scene_add_material(bench.scene, &material, &index, &test_error));
    return index;
}

/* Unequal triangles in the plane z = 0. */
static solid fan(void) {
    const vec3 rim[] = {{1, 0, 0}, {0.8, 0.5, 0}, {-0.6, 0.8, 0}, {-0.5, -0.8, 0}};
    solid fan = {0};
    for (size_t i = 0; i + 1 < COUNT_OF(rim); i++)
        solid_add_triangle(&fan, (vec3){0.1, -0.2, 0}, rim[i], rim[i + 1]);
    return fan;
}

/* One on each side of the origin, so that none hides another from there. */
static void add_emitters(world *world) {
    uint32_t dim = add_glow((vec3){1, 0.8, 0.6}), bright = add_glow((vec3){2, 3, 4});
    world_place(world, world_add(world, fan()), bright,
                (transform){{{1, 0, 0, 0}, {0, -1, 0, 0}, {0.3, 0, 1, 1.6}}});
    uint32_t shared = world_add(world, fan());
    world_place(world, shared, bright,
                (transform){{{1.2, 0.3, 0, 0}, {0, 0.7, 0, 0}, {0, 0.2, 2, -1.8}}});
    world_place(world, shared, dim, (transform){{{1, 0, 0, 0}, {0, 0, 1, -1.5}, {0, 1, 0, 0}}});
    solid pair = {0}, ball = {0};
    solid_add_sphere(&pair, (vec3){2, 0.5, 0}, 0.7);
    solid_add_sphere(&pair, (vec3){2, -0.8, 0.1}, 0.4);
    world_place(world, world_add(world, pair), dim, transform_identity());
    solid_add_sphere(&ball, (vec3){0, 0, 0}, 1);
    uint32_t round = world_add(world, ball);
    uint64_t seed = 1;
    world_place(world, round, dim, random_transform(&seed, (vec3){1, 0.4, 0.7}, (vec3){-2, 0, 0}));
    world_place(world, round, dim, random_transform(&seed, (vec3){-0.5, 1, 0.6}, (vec3){0, 2, 0}));
}

static void build_scene(void) {
    world world = world_create();
    bench.scene = world.scene;
    for (int finish = 0; finish < FINISHES; finish++)
        for (size_t i = 0; i < COUNT_OF(ROUGHNESSES); i++)
            bench.materials[finish][i] = add_finish(finish, ROUGHNESSES[i]);
    bench.rougher_metal = add_finish(METAL, 1.05F * ROUGHNESSES[0]);
    add_emitters(&world);
    add_uneven_sky(bench.scene);
    world_release(&world);
}

/* ---- The device ---- */

static void build_probes(bool is_wide, device_program **program) {
    file_data text;
    assert_ok(file_read(PHOTIC_SOURCE_DIR "/tests/kernels/samplers.cl", &text, &test_error));
    embedded_file files[128] = {{"samplers.cl", text.bytes, text.size}};
    for (size_t i = 0; kernel_files[i].name; i++) {
        assert_true(i + 2 < COUNT_OF(files));
        files[i + 1] = kernel_files[i];
    }
    char flags[128];
    snprintf(flags, sizeof flags, "-DTREE_WIDTH=%d -DGROUPED=%d -DCPU_LANES=8 -DFEATURES=%u",
             is_wide ? 8 : 2, is_wide, bench.flat->features);
    assert_ok(device_program_create(bench.device, files, files[0].name, flags, "sampler", program,
                                    &test_error));
    free(text.bytes);
}

static int open_bench(photic_layout layout) {
    build_scene();
    assert_ok(device_open(0, &(photic_notices){0}, &bench.device, &test_error));
    assert_ok(flat_scene_create(bench.scene, layout, 0, &bench.flat, &test_error));
    assert_ok(resident_upload(&bench.resident, bench.device, bench.flat, &test_error));
    build_probes(layout == PHOTIC_LAYOUT_CPU, &bench.probes);
    bench.row_lanes = layout == PHOTIC_LAYOUT_CPU ? 8 : 1;
    photic_settings settings = photic_settings_defaults();
    settings.integrator = PHOTIC_PATH;
    photic_camera camera = {.eye = {0, 0, 9}, .up = {0, 1, 0}, .fov = 40};
    stage stage;
    assert_ok(stage_prepare(bench.scene, &camera, &settings, &stage, &test_error));
    assert_ok(resident_prepare_albedo(&bench.resident, bench.device, &bench.programs, &test_error));
    assert_ok(resident_prepare_sky(&bench.resident, bench.device, &stage, &test_error));
    bench.view = memory_allocate_aligned(views_bytes(&stage, 1), 1);
    views_flatten(bench.flat, &stage, 1, &bench.resident.sky, bench.view);
    assert_ok(device_buffer_create(bench.device, bench.view, views_bytes(&stage, 1),
                                   &bench.view_buffer, &test_error));
    return 0;
}

static int with_eight_lanes(void **state) {
    (void)state;
    return open_bench(PHOTIC_LAYOUT_CPU);
}

static int with_one_lane(void **state) {
    (void)state;
    return open_bench(PHOTIC_LAYOUT_GPU);
}

static int close_bench(void **state) {
    (void)state;
    device_buffer_destroy(bench.view_buffer);
    free(bench.view);
    device_program_destroy(bench.probes);
    programs_release(&bench.programs);
    resident_release(&bench.resident);
    flat_scene_destroy(bench.flat);
    device_close(bench.device);
    photic_scene_destroy(bench.scene);
    memset(&bench, 0, sizeof bench);
    return 0;
}

/* It draws when `items` is `drawn`, and otherwise evaluates. */
static void run(probe probe, probe_item *items, size_t count) {
    const resident_scene *scene = &bench.resident;
    device_buffer *buffer;
    size_t size = count * sizeof *items;
    assert_ok(device_buffer_create(bench.device, items, size, &buffer, &test_error));
    uint32_t draws = items == drawn;
    device_argument arguments[] = {[SCENE_BUFFERS] = {bench.view_buffer, 0},
                                   {bench.table ? bench.table : scene->sky_buffer, 0},
                                   {scene->albedo_tables, 0},
                                   {&probe, sizeof probe},
                                   {&draws, sizeof draws},
                                   {buffer, 0}};
    for (int i = 0; i < SCENE_BUFFERS; i++)
        arguments[i].pointer = scene->buffers[i];
    device_launch launch = {
        bench.probes, "run_probe", arguments, COUNT_OF(arguments), count / bench.row_lanes, 1};
    assert_ok(device_run(bench.device, 0, &launch, &test_error));
    assert_ok(device_read(bench.device, 0, buffer, 0, items, size, &test_error));
    assert_ok(device_finish(bench.device, 0, &test_error));
    device_buffer_destroy(buffer);
}

/* ---- Fitting draws to densities ---- */

/* Integrates the density over each bin, and gives the integral of the value. */
static vec3 integrate(probe probe, histogram *h) {
    const grid_cell *cells = grid_cells();
    for (int i = 0; i < GRID_POINTS; i++)
        vec3_store_floats(cells[i].direction, grid[i].direction);
    run(probe, grid, GRID_POINTS);
    vec3 total = {0, 0, 0};
    for (int i = 0; i < GRID_POINTS; i++) {
        h->expected[cells[i].bin] += DRAWS * cells[i].area * grid[i].density;
        total = vec3_add_scaled(total, vec3_from_floats(grid[i].value), cells[i].area);
    }
    return total;
}

/* A draw with no density is lost: its facet sent it to the wrong side. */
static void draw_directions(probe probe, histogram *h) {
    run(probe, drawn, DRAWS);
    for (int i = 0; i < DRAWS; i++) {
        vec3 direction = vec3_from_floats(drawn[i].direction);
        assert_near(vec3_length(direction), 1, 1e-5);
        h->observed[bin_of_direction(direction)] += drawn[i].density > 0;
    }
}

static void assert_weights_estimate(vec3 integral) {
    for (int channel = 0; channel < 3; channel++) {
        double mean = 0, mean_square = 0, expected = vec3_at(integral, channel);
        for (int i = 0; i < DRAWS; i++) {
            double weight = drawn[i].value[channel];
            mean += weight / DRAWS, mean_square += weight * weight / DRAWS;
        }
        double deviation = sqrt(fabs(mean_square - mean * mean) / DRAWS);
        /* The grid's own error is the second term. */
        assert_near(mean, expected, SURPRISE_LIMIT * deviation + 2e-3 * expected);
    }
}

/* Multiple importance sampling needs both ways to a direction to agree on its density. */
static void assert_densities_agree(probe probe) {
    memcpy(again, drawn, sizeof drawn);
    run(probe, again, DRAWS);
    int on_an_edge = 0;
    for (int i = 0; i < DRAWS; i++)
        on_an_edge +=
            drawn[i].density > 0 && !(fabs(again[i].density / drawn[i].density - 1) < 1e-3);
    assert_in_range(on_an_edge, 0, DRAWS / 1000);
}

static void assert_sampler_fits(probe probe) {
    histogram h = {0};
    vec3 integral = integrate(probe, &h);
    draw_directions(probe, &h);
    if (!(surprise(&h) < SURPRISE_LIMIT))
        fail_msg("material %u, vector %g,%g,%g: %.1f standard deviations off", probe.material,
                 probe.vector[0], probe.vector[1], probe.vector[2], surprise(&h));
    assert_weights_estimate(integral);
    assert_densities_agree(probe);
}

static probe probe_with(unsigned kind, vec3 vector) {
    probe probe = {kind, .seed = kind};
    vec3_store_floats(vector, probe.vector);
    return probe;
}

/* ---- Directions ---- */

TEST(cosine_directions_fit_their_density) {
    const vec3 normals[] = {{0, 1, 0}, {0, 0, -1}, {0.48, -0.6, 0.64}};
    for (size_t i = 0; i < COUNT_OF(normals); i++)
        assert_sampler_fits(probe_with(PROBE_COSINE, normals[i]));
}

static probe bsdf_probe(uint32_t material, double view_degrees, bool is_back) {
    double angle = radians(view_degrees);
    probe probe = probe_with(PROBE_BSDF, (vec3){0.8 * sin(angle), cos(angle), -0.6 * sin(angle)});
    probe.material = material, probe.is_back = is_back;
    probe.seed = 100 * material + (unsigned)view_degrees;
    return probe;
}

static void assert_finish_fits(int finish, bool is_back) {
    for (size_t i = 0; i < COUNT_OF(ROUGHNESSES); i++)
        for (size_t k = 0; k < COUNT_OF(VIEW_DEGREES); k++)
            assert_sampler_fits(bsdf_probe(bench.materials[finish][i], VIEW_DEGREES[k], is_back));
}

TEST(coated_paint_fits_its_density) {
    assert_finish_fits(COATED, false);
}

TEST(metal_fits_its_density) {
    assert_finish_fits(METAL, false);
}

TEST(solid_glass_fits_its_density_entering_and_leaving) {
    assert_finish_fits(SOLID_GLASS, false);
    assert_finish_fits(SOLID_GLASS, true);
}

TEST(thin_glass_fits_its_density) {
    assert_finish_fits(THIN_GLASS, false);
}

TEST(a_mix_of_every_lobe_fits_its_density) {
    for (int is_back = 0; is_back < 2; is_back++)
        assert_sampler_fits(bsdf_probe(bench.materials[EVERY_LOBE][1], 50, is_back));
}

TEST(each_layer_fits_its_density) {
    for (int finish = CLEARCOATED; finish < FINISHES; finish++)
        for (size_t i = 0; i < COUNT_OF(ROUGHNESSES); i++)
            assert_sampler_fits(bsdf_probe(bench.materials[finish][i],
                                           VIEW_DEGREES[(i + (size_t)finish) % 3], i == 1));
}

TEST(a_density_five_percent_too_rough_is_rejected) {
    histogram h = {0};
    draw_directions(bsdf_probe(bench.materials[METAL][0], 50, false), &h);
    integrate(bsdf_probe(bench.rougher_metal, 50, false), &h);
    assert_true(surprise(&h) > SURPRISE_LIMIT);
}

TEST(the_sky_fits_its_density) {
    assert_sampler_fits(probe_with(PROBE_SKY, (vec3){0, 0, 0}));
}

TEST(triangles_spheres_and_ellipsoids_fit_their_density) {
    assert_true(bench.flat->features & FEATURE_INSTANCES);
    const vec3 points[] = {{0, 0, 0}, {-0.15, 0.1, 0.1}};
    for (size_t i = 0; i < COUNT_OF(points); i++)
        assert_sampler_fits(probe_with(PROBE_EMITTERS, space_point(bench.flat->space, points[i])));
}

static void drop_table(void) {
    device_buffer_destroy(bench.table);
    bench.table = NULL;
}

TEST(beacons_fit_their_density_from_afar_and_from_within) {
    /* As beacon_record, less its scale. */
    float beacons[][12] = {{2, 0, 0, 0, 1, 1, 1},
                           {0, 2, 1, 0, 0.8F, 3, 1.5F, 0, 0.5F, -0.4F, 1},
                           {-1, -1, 0, 0, 2, 0.6F, 1, 0, -1, 0.3F, 0},
                           {0, 0, -3, 0, 1, 0.5F, 0.2F, 0, 0, 0.2F, 0.1F},
                           {0.1F, 0, 0, 0, 0.3F, 0.2F, 0.4F}};
    const double weights[] = {3, 2, 1, 2, 1};
    _Alignas(128) uint32_t words[FIRST_BEACON + sizeof beacons / sizeof(float)] = {0};
    indexed_choice_fill(words, weights, COUNT_OF(weights));
    for (float(*own)[12] = beacons; own < beacons + COUNT_OF(beacons); own++)
        (*own)[3] = (*own)[4] * (*own)[5] * (*own)[6] * (float)(4 / M_PI);
    memcpy(words + FIRST_BEACON, beacons, sizeof beacons);
    assert_ok(device_buffer_create(bench.device, words, sizeof words, &bench.table, &test_error));
    assert_sampler_fits(probe_with(PROBE_BEACONS, (vec3){0, 0, 0}));
    assert_sampler_fits(probe_with(PROBE_BEACONS, (vec3){1.7, 0.4, -0.2}));
    drop_table();
}

/* ---- Tables and points ---- */

static void assert_search_fits(unsigned kind, const double *weights, uint32_t count) {
    uint32_t words[3 * BIN_SIDE + SPARE_WORDS] = {0};
    double total = indexed_choice_fill(words, weights, count);
    assert_ok(device_buffer_create(bench.device, words, sizeof words, &bench.table, &test_error));
    run(probe_with(kind, (vec3){0, 0, 0}), drawn, DRAWS);
    drop_table();
    histogram h = {0};
    for (uint32_t i = 0; i < count * BIN_SIDE; i++)
        h.expected[i] = DRAWS * weights[i / BIN_SIDE] / total / BIN_SIDE;
    for (int i = 0; i < DRAWS; i++) {
        uint32_t index = (uint32_t)drawn[i].direction[0];
        double leftover = drawn[i].direction[1];
        assert_true(index < count && weights[index] > 0 && leftover >= 0 && leftover < 1);
        assert_near(drawn[i].direction[2], weights[index] / total, 1e-7);
        assert_near(drawn[i].density, weights[index] / total, 1e-7);
        h.observed[index * BIN_SIDE + (uint32_t)(leftover * BIN_SIDE)]++;
    }
    assert_true(surprise(&h) < SURPRISE_LIMIT);
}

static void assert_choices_fit(const double *weights, uint32_t count) {
    assert_search_fits(PROBE_CHOICE, weights, count);
    assert_search_fits(PROBE_INDEXED_CHOICE, weights, count);
}

TEST(choices_follow_their_weights_and_leave_a_uniform_number) {
    const double weights[] = {0, 3, 1, 0, 0, 7, 0.5, 2, 2, 1e-3, 9, 4, 0, 1, 0, 0, 5, 2, 0};
    assert_choices_fit(weights, COUNT_OF(weights));
    assert_choices_fit(weights + 1, 1);
    assert_choices_fit(weights + 1, 2);
    assert_choices_fit(weights + 1, 4);
    assert_choices_fit(weights + 1, 8);
    assert_choices_fit(weights + 1, 16);
}

static void assert_pairs_are_uniform(int first, int second) {
    histogram h = {0};
    for (int i = 0; i < BINS; i++)
        h.expected[i] = (double)DRAWS / BINS;
    for (int i = 0; i < DRAWS; i++)
        h.observed[bin_at(drawn[i].direction[first], drawn[i].direction[second])]++;
    assert_true(surprise(&h) < SURPRISE_LIMIT);
}

/* The first 2^bits points put one in each cell of every grid of 2^k by 2^(bits - k). */
static void assert_points_are_stratified(int bits) {
    for (int k = 0; k <= bits; k++) {
        bool is_taken[DRAWS] = {0};
        for (int i = 0; i < 1 << bits; i++) {
            int cell = (int)(drawn[i].direction[0] * (1 << k)) << (bits - k) |
                       (int)(drawn[i].direction[1] * (1 << (bits - k)));
            assert_false(is_taken[cell]);
            is_taken[cell] = true;
        }
    }
}

TEST(points_are_uniform_over_pixels_and_stratified_within_one) {
    for (unsigned i = 0; i < 6; i++) {
        probe probe = {PROBE_PIXELS, .seed = i % 2, .step = i * i, .purpose = i};
        run(probe, drawn, DRAWS);
        assert_pairs_are_uniform(0, 1);
        assert_pairs_are_uniform(0, 2);
        probe.kind = PROBE_SAMPLES;
        run(probe, drawn, DRAWS);
        assert_pairs_are_uniform(0, 2);
        for (int bits = 0; 1 << bits <= DRAWS; bits++)
            assert_points_are_stratified(bits);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cosine_directions_fit_their_density),
        cmocka_unit_test(coated_paint_fits_its_density),
        cmocka_unit_test(metal_fits_its_density),
        cmocka_unit_test(solid_glass_fits_its_density_entering_and_leaving),
        cmocka_unit_test(thin_glass_fits_its_density),
        cmocka_unit_test(a_mix_of_every_lobe_fits_its_density),
        cmocka_unit_test(each_layer_fits_its_density),
        cmocka_unit_test(a_density_five_percent_too_rough_is_rejected),
        cmocka_unit_test(the_sky_fits_its_density),
        cmocka_unit_test(triangles_spheres_and_ellipsoids_fit_their_density),
        cmocka_unit_test(beacons_fit_their_density_from_afar_and_from_within),
        cmocka_unit_test(choices_follow_their_weights_and_leave_a_uniform_number),
        cmocka_unit_test(points_are_uniform_over_pixels_and_stratified_within_one),
    };
    return cmocka_run_group_tests_name("eight lanes", tests, with_eight_lanes, close_bench) +
           cmocka_run_group_tests_name("one lane", tests, with_one_lane, close_bench);
}
