/* Chi-square tests that tie each of the reference's samplers to its density. Seeds are fixed. */
#include "reference/path.h"
#include "reference/scatter.h"
#include "support/chi_square.h"

/* Lamps on four sides of the origin, so that none hides another from there. */
static const char scene_text[] =
    "{\"materials\": {\"dim\": {\"emission\": [1, 0.8, 0.6]}, \"bright\": {\"emission\": [2,3,4]}},"
    "\"objects\": ["
    "{\"type\": \"mesh\", \"material\": \"bright\", \"faces\": [[0,1,2], [0,2,3]],"
    " \"vertices\": [[0.1,-0.2,0], [1,0,0], [0.8,0.5,0], [-0.6,0.8,0]],"
    " \"transform\": {\"scale\": [1.2, -0.7, 2], \"rotate\": [20,0,10], \"translate\": [0,0,1.6]}},"
    "{\"type\": \"sphere\", \"material\": \"dim\", \"center\": [2, 0.5, 0], \"radius\": 0.7},"
    "{\"type\": \"sphere\", \"material\": \"bright\", \"center\": [0, 0, -2], \"radius\": 0.5},"
    "{\"type\": \"sphere\", \"material\": \"dim\", \"center\": [0, 0, 0], \"radius\": 1,"
    " \"transform\": {\"scale\": [1, 0.4, 0.7], \"rotate\": [10,40,70], \"translate\": "
    "[-2,0,0]}}]}";

static struct {
    photic_scene *scene;
    ref_world world;
    stage stage;
    ref_path_tables tables;
    ref_albedo_table albedos;
} bench;

typedef struct sampler {
    /* False for a draw that is lost. */
    bool (*draw)(const void *context, ref_tracer *tracer, vec3 *direction);
    double (*density)(const void *context, vec3 direction);
} sampler;

static double misfit(sampler sampler, const void *drawn, const void *expected) {
    histogram h = {0};
    const grid_cell *cells = grid_cells();
    for (int i = 0; i < GRID_POINTS; i++)
        h.expected[cells[i].bin] +=
            DRAWS * cells[i].area * sampler.density(expected, cells[i].direction);
    ref_tracer tracer = {.world = &bench.world, .stage = &bench.stage};
    for (int i = 0; i < DRAWS; i++) {
        vec3 direction;
        if (sampler.draw(drawn, &tracer, &direction))
            h.observed[bin_of_direction(direction)]++;
    }
    return surprise(&h);
}

/* ---- Materials ---- */

static bool draw_scatter(const void *bsdf, ref_tracer *tracer, vec3 *direction) {
    ref_scatter sample = ref_bsdf_sample(bsdf, tracer);
    *direction = sample.direction;
    return sample.density > 0;
}

static double scatter_density(const void *bsdf, vec3 direction) {
    return ref_bsdf_evaluate(bsdf, direction, direction.y < 0).density;
}

typedef struct finish {
    double metallic, specular, transmission, clearcoat, sheen, film, anisotropy, translucency;
    bool is_thin, is_back;
} finish;

/* The density is that of a surface `roughening` times as rough as the one that draws. */
static double finish_misfit(finish finish, double roughness, double degrees, double roughening) {
    photic_material material = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    material.thin_walled = finish.is_thin;
    double angle = radians(degrees), f0 = 0.04 * finish.specular;
    ref_surface surface = {.material = &material,
                           .front = !finish.is_back,
                           .ior = finish.is_back ? 1 / 1.5 : 1.5,
                           .view = {0.8 * sin(angle), cos(angle), -0.6 * sin(angle)},
                           .normal = {0, 1, 0},
                           .bent = {0, 1, 0},
                           .color = {0.9, 0.5, 0.2},
                           .metallic = finish.metallic,
                           .roughness = roughness,
                           .specular = finish.specular,
                           .transmission = finish.transmission,
                           .f0 = {f0, f0, f0},
                           .clearcoat = finish.clearcoat,
                           .clearcoat_roughness = roughness,
                           .clearcoat_bent = {0, 1, 0},
                           .sheen = ref_grey(finish.sheen),
                           .sheen_roughness = 0.5,
                           .iridescence = finish.film,
                           .dielectric_film = {0.1, 0.3, 0.2},
                           .anisotropy = finish.anisotropy,
                           .grain = {0.28, 0, 0.96},
                           .translucency = finish.translucency,
                           .translucent_color = ref_grey(1)};
    ref_surface other = surface;
    other.roughness *= roughening;
    bench.albedos.ior = material.ior;
    bench.albedos.has_sheen = true;
    ref_albedo_prepare(&bench.albedos, surface.roughness, other.roughness);
    ref_albedo_prepare(&bench.albedos, ref_sheen_row(0.5), ref_sheen_row(0.5));
    ref_bsdf drawn = ref_bsdf_of(&surface, &bench.albedos);
    ref_bsdf expected = ref_bsdf_of(&other, &bench.albedos);
    return misfit((sampler){draw_scatter, scatter_density}, &drawn, &expected);
}

TEST(every_finish_fits_its_density) {
    const finish finishes[] = {{.specular = 0},
                               {.specular = 1},
                               {.metallic = 1},
                               {.specular = 1, .transmission = 1},
                               {.specular = 1, .transmission = 1, .is_back = true},
                               {.specular = 1, .transmission = 1, .is_thin = true},
                               {.metallic = 0.3, .specular = 1, .transmission = 0.5},
                               {.clearcoat = 1},
                               {.sheen = 1},
                               {.transmission = 1, .film = 0.8},
                               {.metallic = 1, .anisotropy = 0.7},
                               {.transmission = 1, .anisotropy = 0.7},
                               {.specular = 1, .translucency = 0.6}};
    const double views[][2] = {{0.35, 50}, {0.6, 82}, {1, 0}}; /* roughness, and degrees */
    for (size_t i = 0; i < COUNT_OF(finishes); i++)
        for (size_t k = 0; k < COUNT_OF(views); k++) {
            double off = finish_misfit(finishes[i], views[k][0], views[k][1], 1);
            if (!(off < SURPRISE_LIMIT))
                fail_msg("finish %zu, view %zu: %.1f standard deviations off", i, k, off);
        }
}

TEST(a_density_five_percent_too_rough_is_rejected) {
    assert_true(finish_misfit((finish){.metallic = 1}, 0.35, 50, 1.05) > SURPRISE_LIMIT);
}

/* ---- Lights ---- */

static bool draw_sky(const void *table, ref_tracer *tracer, vec3 *direction) {
    *direction = ref_sky_sample(table, tracer);
    return true;
}

static double sky_density(const void *table, vec3 direction) {
    return ref_sky_density(table, &bench.stage, direction);
}

TEST(the_sky_fits_its_density) {
    const ref_sky_table *sky = &bench.tables.sky;
    assert_true(misfit((sampler){draw_sky, sky_density}, sky, sky) < SURPRISE_LIMIT);
}

/* Misses a sphere's rim, where the density grows without bound and the grid cannot integrate it. */
static ref_hit look_toward(vec3 direction) {
    ref_ray ray = {.direction = direction, .t_max = INFINITY};
    ref_hit hit = ref_intersect(&bench.world, ray, FIND_NEAREST, 0);
    bool is_rim = hit.placement && fabs(vec3_dot(ref_front_normal(&hit), direction)) < 0.4;
    return is_rim ? (ref_hit){0} : hit;
}

/* A point on the far side of a sphere is lost. */
static bool draw_lamp(const void *lamps, ref_tracer *tracer, vec3 *direction) {
    ref_hit hit = ref_lamps_sample(lamps, tracer);
    vec3 point = ref_position(&hit);
    *direction = vec3_normalize(point);
    return fabs(look_toward(*direction).t - vec3_length(point)) < 1e-6;
}

static double lamp_density(const void *lamps, vec3 direction) {
    ref_hit hit = look_toward(direction);
    return hit.placement ? ref_lamps_density(lamps, &bench.world, &hit, direction, hit.t) : 0;
}

TEST(triangles_spheres_and_ellipsoids_fit_their_density) {
    const ref_lamps *lamps = &bench.tables.lamps;
    assert_true(misfit((sampler){draw_lamp, lamp_density}, lamps, lamps) < SURPRISE_LIMIT);
}

static int open_bench(void **state) {
    (void)state;
    const char *path = scratch_text("lamps.json", scene_text);
    assert_ok(photic_scene_load(path, NULL, &bench.scene, &test_error));
    add_uneven_sky(bench.scene);
    photic_settings settings = photic_settings_defaults();
    settings.integrator = PHOTIC_PATH;
    photic_camera camera = {.eye = {0, 0, 9}, .up = {0, 1, 0}, .fov = 40};
    assert_ok(stage_prepare(bench.scene, &camera, &settings, &bench.stage, &test_error));
    assert_ok(ref_world_build(&bench.world, bench.scene, &test_error));
    assert_ok(ref_path_prepare(&bench.tables, &bench.world, &bench.stage, &test_error));
    return 0;
}

static int close_bench(void **state) {
    (void)state;
    ref_path_release(&bench.tables, &bench.world);
    ref_world_release(&bench.world);
    photic_scene_destroy(bench.scene);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_finish_fits_its_density),
        cmocka_unit_test(a_density_five_percent_too_rough_is_rejected),
        cmocka_unit_test(the_sky_fits_its_density),
        cmocka_unit_test(triangles_spheres_and_ellipsoids_fit_their_density)};
    return cmocka_run_group_tests(tests, open_bench, close_bench);
}
