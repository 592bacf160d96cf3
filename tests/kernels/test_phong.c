/* Pictures under `phong` and `ao` whose values are known, on the reference and in both layouts. */
#include "support/pictures.h"

#include <stdio.h>

#define EXACT 1e-4
#define ONE_RAY "'render': {'size': [1,1], 'samples': 1},"
#define ABOVE LOOK_FROM("0,1,0")
#define SLANTED LOOK_FROM("-1,1,0")
#define SUN "'lights': [{'type': 'directional', 'direction': [0,-1,0], 'color': 1}],"
#define UNLIT "'lights': [], 'background': 0,"
#define AO(keys) "'render': {'size': [8,8], 'samples': 512, 'integrator': 'ao', " keys "},"

static const photic_picture *founding_picture(const char *name, uint32_t passes) {
    photic_scene *scene;
    assert_ok(photic_scene_load_builtin(name, NULL, &scene, &test_error));
    use_scene(scene);
    const photic_picture *picture = render_view(NULL, passes);
    photic_settings settings = photic_scene_settings(scene);
    const char *path = scratch_path("founding.png");
    assert_ok(photic_picture_save(picture, &settings, path, &test_error));
    char expected[1024];
    snprintf(expected, sizeof expected, PHOTIC_SOURCE_DIR "/tests/data/%s.expected.png", name);
    photic_difference difference;
    assert_ok(photic_compare(path, expected, NULL, 1.5 / 255, NULL, &difference, &test_error));
    assert_in_range(difference.outliers, 0, picture->width * picture->height / 1000);
    return picture;
}

TEST(cornell_box_is_the_expected_picture) {
    const photic_picture *picture = founding_picture("cornell", 0);
    assert_color(picture_pixel(picture, 315, 225), EXACT, 0.16967, 0.60420, 0.14754);
    assert_color(picture_pixel(picture, 207, 140), EXACT, 0.47757, 0.30703, 0.44343);
}

TEST(sphere_is_the_expected_picture) {
    const photic_picture *picture = founding_picture("sphere", PHOTIC_PASS_BIT(PHOTIC_PASS_DEPTH));
    assert_near(((float *)picture->passes[PHOTIC_PASS_DEPTH])[240 * 640 + 320], 160, 1e-3);
}

TEST(ray_meets_a_sphere) {
    photic_renderer *renderer =
        use_text("'objects': [{'type': 'sphere', 'center': [0,0,100], 'radius': 10}]");
    photic_ray ray = {{0, 0, 0}, {0, 0, 1}, 0, INFINITY};
    photic_hit hit;
    assert_ok(photic_trace(renderer, &ray, 1, &hit, &test_error));
    assert_near(hit.t, 90, 1e-5);
    assert_near(hit.normal[2], -1, 1e-6);
}

TEST(passes_of_a_sphere) {
    use_text(ONE_RAY "'camera': {'eye': [3,0,10], 'target': [3,0,0]},"
                     "'materials': {'m': {'diffuse': [0.1,0.2,0.3]}},"
                     "'objects': [" BALL("0,0,-20", "1", "m") "," BALL("0,0,0", "5", "m") "]");
    void *const *passes = render_view(NULL, PHOTIC_PASS_BIT(PHOTIC_PASS_COUNT) - 1)->passes;
    assert_near(*(float *)passes[PHOTIC_PASS_DEPTH], 6, EXACT);
    assert_near(*(float *)passes[PHOTIC_PASS_DISTANCE], 6, EXACT);
    assert_color(vec3_from(passes[PHOTIC_PASS_POSITION]), EXACT, 3, 0, 4);
    assert_color(vec3_from_floats(passes[PHOTIC_PASS_NORMAL]), EXACT, 0.6, 0, 0.8);
    assert_color(vec3_from_floats(passes[PHOTIC_PASS_ALBEDO]), EXACT, 0.1, 0.2, 0.3);
    assert_near(*(float *)passes[PHOTIC_PASS_UV], 0.5 + atan2(3, 4) / (2 * M_PI), EXACT);
    assert_int_equal(*(int32_t *)passes[PHOTIC_PASS_OBJECT], 1);
    assert_int_equal(*(int32_t *)passes[PHOTIC_PASS_PRIMITIVE], 0);
}

/* A light 5 away, with N.L = 0.8, over a surface of diffuse 0.5 and ambient 0.25. */
static vec3 lit_by(const char *keys) {
    return color_of(ONE_RAY ABOVE "'lights': [{'position': [3,4,0], 'color': 10, %s}],"
                                  "'materials': {'m': {'diffuse': 0.5, 'ambient': 0.25}},"
                                  "'objects': [" FACING_UP("0", "m") "]",
                    keys);
}

TEST(lights_fall_off) {
    assert_grey(lit_by("'type': 'point'"), EXACT, 4.0 / 25);
    assert_grey(lit_by("'type': 'point', 'falloff': 'none'"), EXACT, 4);
    assert_grey(lit_by("'type': 'point', 'falloff': 'none', 'ambient': 0.5"), EXACT, 4 + 1.25);
    assert_grey(lit_by("'type': 'point', 'falloff': {'scale': 6, 'offset': 5, 'max': 1}"), EXACT,
                0.8);
    assert_grey(lit_by("'type': 'point', 'falloff': {'scale': 6, 'offset': 5, 'max': 0.1}"), EXACT,
                0.4);
}

TEST(beams_and_spots_narrow_the_light) {
    assert_grey(lit_by("'type': 'point', 'beam': {'direction': [0,-1,0], 'bias': -0.3}"), EXACT,
                0.08);
    assert_grey(lit_by("'type': 'spot', 'direction': [0,-2,0], 'inner': 40, 'outer': 50"), EXACT,
                0.16);
    assert_grey(lit_by("'type': 'spot', 'direction': [0,-2,0], 'inner': 20, 'outer': 30"), EXACT,
                0);
    assert_grey(lit_by("'type': 'spot', 'direction': [0,-2,0], 'inner': 0, 'outer': 60"), EXACT,
                0.16 * 0.6 * 0.6);
}

static vec3 highlight(double shininess, const char *shadows, const char *direction) {
    return color_of(ABOVE "'render': {'size': [1,1], 'samples': 1, 'shadows': %s},"
                          "'lights': [{'type': 'directional', 'direction': [%s], 'color': 2}],"
                          "'materials': {'m': {'diffuse': 0, 'specular': 0.25, 'shininess': %g}},"
                          "'objects': [" FACING_UP("0", "m") "]",
                    shadows, direction, shininess);
}

TEST(highlights_follow_the_half_vector) {
    assert_grey(highlight(20, "true", "1,-1,0"), EXACT, 0.5 * pow(cos(M_PI / 8), 20));
    assert_grey(highlight(2, "true", "1,1,0"), EXACT, 0);
    assert_grey(highlight(2, "false", "1,1,0"), EXACT, 0.5 * pow(cos(3 * M_PI / 8), 2));
    assert_grey(highlight(0, "false", "0,1,0"), EXACT, 0.5);
}

TEST(mirrors_repeat_to_the_greatest_depth) {
    for (int depth = 1; depth <= 7; depth += 3)
        assert_grey(color_of(ABOVE UNLIT
                             "'render': {'size': [1,1], 'samples': 1, 'max_depth': %d},"
                             "'materials': {'m': {'emission': 1, 'reflection': 0.5}},"
                             "'objects': [" FACING_UP("0", "m") "," FACING_DOWN("2", "m") "]",
                             depth),
                    EXACT, 2 - pow(0.5, depth - 1));
}

/* Its brightness is x / 2, from x = 0 to 2, one unit under the origin. */
#define RULER                                                                                      \
    "{'type': 'mesh', 'material': 'ruler', 'faces': [[0,1,2,3]],"                                  \
    "'vertices': [[0,-1,1], [2,-1,1], [2,-1,-2], [0,-1,-2]],"                                      \
    "'colors': [[0,0,0], [1,1,1], [1,1,1], [0,0,0]]}"

static vec3 seen_through(const char *surface, double ior) {
    return color_of(ONE_RAY SLANTED "'lights': [], 'background': 2, 'materials': {"
                                    "'ruler': {'type': 'unlit', 'base_color': 1},"
                                    "'m': {'transmission': 0.5, 'reflection': 0.1, 'ior': %g}},"
                                    "'objects': [%s," RULER "]",
                    ior, surface);
}

TEST(refraction_follows_snell) {
    assert_grey(seen_through(FACING_UP("0", "m"), 1.5), EXACT,
                0.2 + tan(asin(M_SQRT1_2 / 1.5)) / 4);
    assert_grey(seen_through(FACING_DOWN("0", "m"), 1.2), EXACT,
                0.2 + tan(asin(M_SQRT1_2 * 1.2)) / 4);
}

TEST(total_internal_reflection_joins_the_mirror_ray) {
    assert_grey(seen_through(FACING_DOWN("0", "m"), 1.5), EXACT, (0.5 + 0.1) * 2);
}

static vec3 shadow_of(const char *material, const char *object) {
    return color_of(ONE_RAY SLANTED SUN "'materials': {'white': {'diffuse': 1}, 'm': {%s}},"
                                        "'objects': [" FACING_UP("0", "white") ", %s]",
                    material, object);
}

TEST(shadows_are_tinted_once_a_crossing) {
    const char *glass = "'transmission': [0.9, 0.5, 0.1]";
    assert_grey(shadow_of("", BALL("0,3,0", "1", "m")), EXACT, 0);
    assert_color(shadow_of(glass, FACING_UP("3", "m")), EXACT, 0.9, 0.5, 0.1);
    assert_color(shadow_of(glass, BALL("0,3,0", "1", "m")), EXACT, 0.81, 0.25, 0.01);
    /* The shadow ray goes through two corners, where four faces meet. */
    assert_color(
        shadow_of(glass, "{" OCTAHEDRON ", 'material': 'm', 'transform': {'translate': [0,3,0]}}"),
        EXACT, 0.81, 0.25, 0.01);
}

TEST(shadows_honour_alpha) {
    assert_grey(shadow_of("'alpha': 0.3", FACING_UP("3", "m")), EXACT, 0.7);
    assert_grey(shadow_of("'alpha': 0.3, 'alpha_cutoff': 0.4", FACING_UP("3", "m")), EXACT, 1);
    assert_grey(shadow_of("'alpha': 0.5, 'alpha_cutoff': 0.4", FACING_UP("3", "m")), EXACT, 0);
}

static vec3 first_of(const char *red, const char *objects) {
    return color_of(ONE_RAY SLANTED UNLIT "'materials': {'red': {'emission': [1,0,0] %s},"
                                          "'blue': {'emission': [0,0,1]}}, 'objects': [%s]",
                    red, objects);
}

TEST(ties_go_to_the_front_and_then_the_first) {
    assert_color(first_of("", FACING_UP("0", "red") "," FACING_UP("0", "blue")), EXACT, 1, 0, 0);
    assert_color(first_of("", FACING_UP("0", "blue") "," FACING_UP("0", "red")), EXACT, 0, 0, 1);
    assert_color(first_of("", FACING_DOWN("0", "red") "," FACING_UP("0", "blue")), EXACT, 0, 0, 1);
}

TEST(backs_and_blending) {
    const char *both = FACING_DOWN("0", "red") "," FACING_UP("-1", "blue");
    assert_color(first_of("", both), EXACT, 1, 0, 0);
    assert_color(first_of(", 'one_sided': true", both), EXACT, 0, 0, 0);
    assert_color(first_of(", 'hide_back': true", both), EXACT, 0, 0, 1);
    assert_color(first_of(", 'alpha': 0.25", both), EXACT, 0.25, 0, 0.75);
}

TEST(samples_cover_the_pixel_evenly) {
    assert_grey(color_of(UNLIT "'render': {'size': [1,1], 'samples': 4},"
                               "'camera': {'eye': [20.25,1,0], 'target': [20.25,0,0],"
                               "'up': [0,0,-1], 'height': 1}, 'materials': {'m': {'emission': 1}},"
                               "'objects': [" FACING_UP("0", "m") "]"),
                EXACT, 0.25);
}

/* Halfway to the sharp plane, an edge cuts the lens's disc at half its radius. */
TEST(a_lens_blurs_an_edge) {
    assert_grey(color_of(UNLIT
                         "'render': {'size': [2,2], 'samples': 4096},"
                         "'camera': {'eye': [20.25,1,0], 'target': [20.25,0,0], 'up': [0,0,-1],"
                         "'fov': 0.01, 'aperture': 1, 'focus': 2},"
                         "'materials': {'m': {'emission': 1}},"
                         "'objects': [" FACING_UP("0", "m") "]"),
                0.05, 1.0 / 3 - sqrt(3) / (4 * M_PI));
}

static vec3 openness(double distance, const char *object) {
    return color_of(
        SLANTED UNLIT AO(
            "'ao_distance': %g") "'ambient': 1,"
                                 "'materials': {'m': {'diffuse': 1}}, 'objects': [" FACING_UP(
                                     "0", "m") ", %s]",
        distance, object);
}

TEST(ambient_occlusion_is_the_open_share) {
    assert_grey(openness(10, BALL("0,4,0", "2", "m")), 0.01, 1 - 0.25);
    assert_grey(openness(2.5, FACING_UP("2", "m")), 0.015, 0.64);
    assert_grey(openness(1.9, FACING_UP("2", "m")), EXACT, 1);
}

/* The origin lies on the floor, 5 from the centre of a ball of radius 3, and in its shadow. */
static const float *floor_pixel(const char *keys) {
    use_text(SLANTED "'render': {'size': [1,1], 'floor': true, %s},"
                     "'lights': [{'type': 'directional', 'direction': [-4,-3,0], 'color': 1}],"
                     "'ambient': 0.4, 'background': 0.5, 'materials': {'m': {}},"
                     "'objects': [" BALL("4,3,0", "3", "m") "]",
             keys);
    return render_view(NULL, 0)->color;
}

TEST(the_floor_shows_only_shadows) {
    assert_near(floor_pixel("'shadows': true")[0], 0.5 * 0.4, EXACT);
    assert_near(floor_pixel("'shadows': false")[0], 0.5, EXACT);
    const float *pixel = floor_pixel("'transparent': true");
    assert_near(pixel[0], 0, EXACT);
    assert_near(pixel[3], 0.6, EXACT);
    pixel =
        floor_pixel("'transparent': true, 'integrator': 'ao', 'ao_distance': 9, 'samples': 16384");
    assert_near(pixel[3], 0.6 + 0.4 * 0.6 * 0.6 * 0.6, 0.005);
}

enum {
    SPECKS = 100,
    SPECKS_WIDTH = 250,
    SPECKS_HEIGHT = 125
};

/* Triangles of under a pixel, most with a tile to themselves. */
static const photic_picture *specks(const char *lens, bool has_floor) {
    static char vertices[SPECKS * 96], faces[SPECKS * 24];
    char *vertex = vertices, *face = faces;
    uint64_t seed = 5;
    for (int i = 0; i < SPECKS; i++) {
        double x = 4 * test_random(&seed) - 2, y = 2 * test_random(&seed) - 1;
        vertex += sprintf(vertex, ",[%.4f,%.4f,0],[%.4f,%.4f,0],[%.4f,%.4f,0]", x, y, x + 0.015, y,
                          x, y + 0.015);
        face += sprintf(face, ",[%d,%d,%d]", 3 * i, 3 * i + 1, 3 * i + 2);
    }
    use_text(
        "'render': {'size': [%d,%d], 'samples': 16, 'floor': %s}, 'lights': [],"
        "'background': 0.25, 'ambient': 1, 'camera': {'eye': [0.1,0.2,5], 'target': [0,0,0], %s},"
        "'objects': [{'type': 'mesh', 'vertices': [%s], 'faces': [%s]}]",
        SPECKS_WIDTH, SPECKS_HEIGHT, has_floor ? "true" : "false", lens, vertices + 1, faces + 1);
    return render_view(NULL, 0);
}

/* A floor without lights shows nothing, but with one every tile is traced. */
TEST(empty_tiles_hide_no_speck) {
    static float traced[SPECKS_WIDTH * SPECKS_HEIGHT * 4];
    const char *lenses[] = {"'fov': 24", "'height': 2.1"};
    for (size_t i = 0; i < COUNT_OF(lenses); i++) {
        memcpy(traced, specks(lenses[i], true)->color, sizeof traced);
        const float *color = specks(lenses[i], false)->color;
        size_t covered = 0;
        for (size_t k = 0; k < COUNT_OF(traced); k++) {
            assert_near(color[k], traced[k], 1e-6);
            covered += k % 4 == 0 && color[k] > 0.26F;
        }
        assert_in_range(covered, SPECKS, 4 * SPECKS);
    }
}

enum {
    ROOM_SIDE = 96
};

/* A room with shadows, a mirror, glass and smooth normals, scaled and then moved. */
static const photic_picture *room(double s, vec3 at) {
    char place[128];
    snprintf(place, sizeof place, "'transform': {'scale': %g, 'translate': [%.17g, %.17g, %.17g]}",
             s, at.x, at.y, at.z);
    use_text(
        "'render': {'size': [%d,%d], 'samples': 1}, 'background': 0.2, 'ambient': 0.1,"
        "'camera': {'eye': [%.17g, %.17g, %.17g], 'target': [%.17g, %.17g, %.17g]},"
        "'lights': [{'type': 'point', 'position': [%.17g, %.17g, %.17g], 'color': %g}],"
        "'materials': {'shiny': {'diffuse': [0.5,0.2,0.1], 'specular': 0.5, 'reflection': 0.3},"
        "'glass': {'diffuse': 0, 'transmission': 0.9}}, 'objects': ["
        "{'type': 'mesh', 'vertices': [[-4,-1,4], [4,-1.1,4], [4,-1.2,-3], [-4,-1.1,-3],"
        "[4,3,-3.3], [-4,3,-3.3]], 'faces': [[0,1,2,3], [3,2,4,5]], %s},"
        "{" SMOOTH_OCTAHEDRON ", 'material': 'shiny', %s},"
        "{'type': 'sphere', 'center': [-1.7,-0.3,1], 'radius': 0.7, 'material': 'shiny', %s},"
        "{'type': 'sphere', 'center': [1.5,-0.4,1.5], 'radius': 0.6, 'material': 'glass', %s}]",
        ROOM_SIDE, ROOM_SIDE, at.x + s, at.y + 2 * s, at.z + 7 * s, at.x, at.y, at.z, at.x + 3 * s,
        at.y + 4 * s, at.z + 3 * s, 20 * s * s, place, place, place, place);
    return render_view(NULL, 0);
}

static void assert_same_room(double scale, vec3 shift) {
    static float plain[ROOM_SIDE * ROOM_SIDE * 4];
    memcpy(plain, room(1, (vec3){0})->color, sizeof plain);
    const photic_picture *moved = room(scale, shift);
    size_t different = 0;
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        different += fabsf(plain[i] - moved->color[i]) > 0.002F;
    assert_in_range(different, 0, COUNT_OF(plain) / 2000);
    assert_true(picture_block(moved, 1, 0, 0).x > 0.2);
}

TEST(scale_and_place_do_not_change_the_picture) {
    assert_same_room(1e-5, (vec3){0});
    assert_same_room(1e5, (vec3){0});
    assert_same_room(1, (vec3){512345.6, 321.9, 5412345.7});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cornell_box_is_the_expected_picture),
        cmocka_unit_test(sphere_is_the_expected_picture),
        cmocka_unit_test(ray_meets_a_sphere),
        cmocka_unit_test(passes_of_a_sphere),
        cmocka_unit_test(lights_fall_off),
        cmocka_unit_test(beams_and_spots_narrow_the_light),
        cmocka_unit_test(highlights_follow_the_half_vector),
        cmocka_unit_test(mirrors_repeat_to_the_greatest_depth),
        cmocka_unit_test(refraction_follows_snell),
        cmocka_unit_test(total_internal_reflection_joins_the_mirror_ray),
        cmocka_unit_test(shadows_are_tinted_once_a_crossing),
        cmocka_unit_test(shadows_honour_alpha),
        cmocka_unit_test(ties_go_to_the_front_and_then_the_first),
        cmocka_unit_test(backs_and_blending),
        cmocka_unit_test(samples_cover_the_pixel_evenly),
        cmocka_unit_test(a_lens_blurs_an_edge),
        cmocka_unit_test(ambient_occlusion_is_the_open_share),
        cmocka_unit_test(the_floor_shows_only_shadows),
        cmocka_unit_test(empty_tiles_hide_no_speck),
        cmocka_unit_test(scale_and_place_do_not_change_the_picture),
    };
    return cmocka_run_group_tests_name("reference", tests, on_reference, close_renderer) +
           cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer);
}
