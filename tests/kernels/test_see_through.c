/* What cameras and lights see through glass and hidden backs, on the reference and in both layouts.
 */
#include "support/pictures.h"

#include <stdio.h>

#define EXACT 1e-3
#define RENDER(keys) "'render': {'size': [4,4], 'samples': 256, 'integrator': '%s'" keys "},"
#define GLASS "'type': 'pbr', 'transmission': 1, 'roughness': 0"
/* With a veil, a ball and glass in every scene, each test uses the same programs. */
#define MATERIALS(more)                                                                            \
    "'materials': {'grey': {'diffuse': 0.5}, 'veil': {'diffuse': [1,0,0], 'hide_back': true},"     \
    "'lamp': {'diffuse': 0, 'emission': 1}, 'glass': {" GLASS "}" more "},"
#define OBJECTS(more)                                                                              \
    "'objects': [{'type': 'mesh', 'material': 'veil', 'faces': [[0,1,2]], 'vertices': "            \
    "[[30,0,0], [30,1e-3,0], [30,0,1e-3]]}," BALL("0,0,30", "1e-3", "glass") "," more "]"
#define SUN                                                                                        \
    "'ambient': 0, 'background': 0, 'lights': [{'type': 'directional', 'direction': [0,-1,0], "    \
    "'color': 1}],"

static const char *const INTEGRATORS[] = {"phong", "path"};

static double mean_alpha(const photic_picture *picture) {
    double sum = 0;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        sum += picture->color[4 * i + 3];
    return sum / (picture->width * picture->height);
}

/* A sheet seen from above, whose mirror image is black. */
static void look_through(const char *integrator, const char *keys, bool is_transparent) {
    use_text(RENDER(", 'transparent': %s") LOOK_FROM(
                 "0,1,0") "'lights': [], 'background': 0," MATERIALS(", 'm': {" GLASS ", %s}")
                 OBJECTS(FACING_UP("0", "m")),
             integrator, is_transparent ? "true" : "false", keys);
}

TEST(glass_has_alpha_and_keeps_its_tint_over_white) {
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++) {
        look_through(INTEGRATORS[i], "'thin_walled': true", true);
        assert_near(mean_alpha(render_view(NULL, 0)), 0.04, 0.005);
        look_through(INTEGRATORS[i], "'base_color': [1,0.5,0.25]", true);
        const photic_picture *picture = render_view(NULL, 0);
        double clear = 1 - mean_alpha(picture);
        assert_near(clear, 0.96 * 0.25, 0.005);
        assert_color(vec3_add(picture_block(picture, 1, 0, 0), (vec3){clear, clear, clear}), 0.01,
                     0.96, 0.48, 0.24);
    }
}

TEST(glass_shows_the_backdrop_and_reflects_the_sky) {
    const char *keys[] = {"'thin_walled': true, 'roughness': 0", "'roughness': 0",
                          "'thin_walled': true, 'roughness': 0.4, 'specular': 0"};
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS) * COUNT_OF(keys); i++) {
        vec3 seen = color_of(
            RENDER("") LOOK_FROM("0,1,0") "'lights': [], 'ambient': 0, 'background': [1,0,0], "
                                          "'backdrop': [0,0.5,0]," MATERIALS(
                                              ", 'm': {'type': 'pbr', 'transmission': 1, %s}")
                                              OBJECTS(FACING_UP("0", "m")),
            INTEGRATORS[i % 2], keys[i / 2]);
        double mirrored = i / 2 == 2 ? 0 : 0.04;
        assert_near(seen.x, mirrored, 0.004);
        assert_near(seen.y, 0.5 * (1 - mirrored), 0.006);
    }
}

/* A lamp lies 1 below the glass, and begins a little to one side. Three tenths of GGX's facets are
 * steep enough to show it. */
TEST(rough_glass_blurs_an_edge) {
    const char *keys[] = {"'thin_walled': true, 'roughness': 0.35", "'roughness': 0.6"};
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS) * COUNT_OF(keys); i++)
        assert_grey(
            color_of(RENDER("") LOOK_FROM("0,1,0") "'lights': [], 'background': 0," MATERIALS(
                         ", 'm': {'type': 'pbr', 'transmission': 1, %s}")
                         OBJECTS(FACING_UP(
                             "0", "m") ", {'type': 'mesh', 'material': 'lamp', 'faces': [[0,1,2]], "
                                       "'vertices': [[0,-1,20], [20,-1,0], [0,-1,-20]], "
                                       "'transform': {'translate': [%g,0,0]}}"),
                     INTEGRATORS[i % 2], keys[i / 2], i / 2 ? 0.05 : 0.1),
            0.1, 0.3 * 0.96);
}

TEST(a_light_fades_out_at_its_range) {
    for (int range = 1; range <= 4; range *= 2)
        assert_grey(color_of(RENDER("") LOOK_FROM(
                                 "1,1,0") "'ambient': 0, 'background': 0,"
                                          "'lights': [{'type': 'point', 'position': [0,1.5,0], "
                                          "'color': 2.25, 'range': %d}]," MATERIALS("")
                                              OBJECTS(FACING_UP("0", "grey")),
                             INTEGRATORS[range == 2], range),
                    EXACT, 0.5 * fmax(1 - pow(1.5 / range, 4), 0));
}

/* The camera is under the glass. */
static vec3 floor_under(const char *integrator, const char *light, const char *keys,
                        const char *render) {
    return color_of(
        RENDER("%s") LOOK_FROM("-1,0.5,0") "%s" MATERIALS(", 'm': {" GLASS ", %s}")
            OBJECTS(FACING_UP("0", "grey") "," FACING_DOWN("1", "m") "," FACING_UP("1.5", "m")),
        integrator, render, light, keys);
}

TEST(the_sun_shines_through_panes_and_slabs) {
    const char *direct = ", 'max_depth': 1";
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++) {
        assert_color(floor_under(INTEGRATORS[i], SUN,
                                 "'thin_walled': true, 'base_color': [1,0.5,1]", direct),
                     EXACT, 0.5 * 0.96 * 0.96, 0.5 * 0.48 * 0.48, 0.5 * 0.96 * 0.96);
        assert_color(floor_under(INTEGRATORS[i], SUN, "'absorption': [0,2,0]", direct), EXACT,
                     0.5 * 0.96 * 0.96, 0.5 * 0.96 * 0.96 * exp(-1), 0.5 * 0.96 * 0.96);
    }
}

/* Shadow rays and paths both find the lamp, at the last depth too. A coat of 0 reflects nothing. */
TEST(a_lamp_behind_glass_counts_once) {
    const char *keys[] = {"'thin_walled': true", "'thin_walled': true", "'ior': 1"};
    const int depths[] = {2, 9, 9};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        assert_grey(color_of(RENDER(", 'max_depth': %d")
                                 LOOK_FROM("-3,1,0") "'lights': [], 'background': 0," MATERIALS(
                                     ", 'm': {" GLASS ", 'specular': 0, 'base_color': 0.5, %s}")
                                     OBJECTS(FACING_UP("0", "grey") "," FACING_UP(
                                         "1.1", "m") "," BALL("0,4,0", "2.8", "lamp")),
                             "path", depths[i], keys[i]),
                    0.03, 0.5 * 0.5 * 0.49);
}

/* A slanted ray through level layers, down to a glowing floor whose red grows with x. Where it
 * lands says how it bent. */
static double landing(const char *integrator, const char *layers) {
    vec3 color = color_of(RENDER("") LOOK_FROM("-1,1,0") "'lights': [], 'background': 0," MATERIALS(
                              ", 'water': {" GLASS ", 'ior': 1.25}, 'ruler': {'type': 'unlit'}")
                              OBJECTS("{'type': 'mesh', 'material': 'ruler', 'faces': [[0,1,2,3]], "
                                      "'vertices': [[0,-4,9], [5,-4,9], [5,-4,-8], [0,-4,-8]],"
                                      "'colors': [[0,1,0], [1,1,0], [1,1,0], [0,1,0]]}, %s"),
                          integrator, layers);
    return 5 * color.x / color.y;
}

static double slope_in(double ior) {
    return tan(asin(M_SQRT1_2 / ior));
}

TEST(light_bends_by_the_indices_on_both_sides) {
    const char *nested = FACING_UP("0", "glass") "," FACING_UP("-1", "water") "," FACING_DOWN(
        "-2", "water") "," FACING_DOWN("-3", "glass");
    const char *overlapping = FACING_UP("0", "glass") "," FACING_UP("-1", "water") "," FACING_DOWN(
        "-2", "glass") "," FACING_DOWN("-3", "water");
    const char *touching = FACING_UP("0", "glass") "," FACING_DOWN("-1", "glass") "," FACING_UP(
        "-1", "water") "," FACING_DOWN("-2",
                                       "water") "," FACING_UP("-2",
                                                              "glass") "," FACING_DOWN("-3",
                                                                                       "glass");
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++) {
        double tolerance = i ? 0.03 : 0.015; /* for what is mirrored inside */
        assert_near(landing(INTEGRATORS[i], nested), 2 * slope_in(1.5) + slope_in(1.25) + 1,
                    tolerance);
        assert_near(landing(INTEGRATORS[i], overlapping), slope_in(1.5) + 2 * slope_in(1.25) + 1,
                    tolerance);
        assert_near(landing(INTEGRATORS[i], touching), 2 * slope_in(1.5) + slope_in(1.25) + 1,
                    tolerance);
    }
}

/* In through a vessel's wall and out through the liquid's surface, and the other way round. The
 * faces that they share may lie a little apart, as rounding leaves them. */
TEST(a_liquid_that_shares_faces_with_its_vessel_is_left_for_the_air) {
    static const char *const solids[] = {"glass", "water", "glass"};
    static const double gaps[] = {0, 5e-5, -5e-5};
    for (size_t i = 0; i < 2 * COUNT_OF(gaps) * COUNT_OF(INTEGRATORS); i++) {
        const char *upper = solids[i % 2], *lower = solids[i % 2 + 1];
        double height = gaps[i / 2 % COUNT_OF(gaps)] - 1;
        char layers[1024];
        snprintf(layers, sizeof layers,
                 FACING_UP("0", "%s") "," FACING_DOWN("-1", "%s") "," FACING_UP(
                     "%.6f", "%s") "," FACING_DOWN("-2", "%s"),
                 upper, upper, lower, height, height, height, height, lower);
        assert_near(landing(INTEGRATORS[i / (2 * COUNT_OF(gaps))], layers),
                    slope_in(1.5) + slope_in(1.25) + 2, 0.03);
    }
}

TEST(a_marble_in_the_water_in_a_glass_is_left_for_the_water) {
    const char *layers = FACING_UP("0", "glass") "," FACING_UP("-0.5", "water") "," FACING_UP(
        "-1", "glass") "," FACING_DOWN("-1.5",
                                       "glass") "," FACING_DOWN("-3",
                                                                "water") "," FACING_DOWN("-3.5",
                                                                                         "glass");
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++)
        assert_near(landing(INTEGRATORS[i], layers), 1.5 * slope_in(1.5) + 2 * slope_in(1.25) + 0.5,
                    0.03);
}

TEST(a_solid_tints_what_lies_inside_it) {
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++)
        assert_color(color_of(RENDER("")
                                  LOOK_FROM("0,1,0") "'lights': [], 'background': 0," MATERIALS(
                                      ", 'm': {" GLASS ", 'ior': 1, 'absorption': [0,0.5,1]}")
                                      OBJECTS(FACING_UP("0", "m") "," FACING_UP("-2", "lamp")),
                              INTEGRATORS[i]),
                     EXACT, 1, exp(-1), exp(-2));
}

static vec3 lamp_behind_nine_slabs(const char *integrator, double ior) {
    char slabs[4096] = "";
    for (int i = 0, used = 0; i < 9; i++)
        used += snprintf(slabs + used, sizeof slabs - (size_t)used,
                         FACING_UP("%d", "m") "," FACING_DOWN("%d", "m") ",", -2 * i, -2 * i,
                         -2 * i, -2 * i, -2 * i - 1, -2 * i - 1, -2 * i - 1, -2 * i - 1);
    return color_of(RENDER("") LOOK_FROM("0,1,0") "'lights': [], 'background': 0," MATERIALS(
                        ", 'm': {" GLASS ", 'ior': %g}") OBJECTS("%s" FACING_UP("-19", "lamp")),
                    integrator, ior, slabs);
}

TEST(nine_slabs_are_not_too_deep_by_default) {
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++)
        assert_grey(lamp_behind_nine_slabs(INTEGRATORS[i], 1), EXACT, 1);
}

/* Each face reflects 1/121, which only the first four send back. */
TEST(deep_glass_keeps_the_light_of_its_faint_reflections) {
    assert_grey(lamp_behind_nine_slabs("phong", 1.2), EXACT, pow(1 - 1.0 / 121, 4));
}

TEST(a_hidden_back_neither_shades_nor_tints_what_is_seen_through_it) {
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++) {
        const char *objects = FACING_UP("0", "grey") "," FACING_DOWN("1", "veil");
        assert_grey(color_of(RENDER("") LOOK_FROM("1,3,0") SUN MATERIALS("") OBJECTS("%s"),
                             INTEGRATORS[i], objects),
                    EXACT, 0.5);
        /* From under it, it is a ceiling. */
        assert_true(color_of(RENDER("") LOOK_FROM("1,0.5,0") SUN MATERIALS("") OBJECTS("%s"),
                             INTEGRATORS[i], objects)
                        .y == 0);
        /* A solid's far side is turned away too, and still casts its shadow. */
        assert_true(
            color_of(RENDER(", 'max_depth': 1") LOOK_FROM("4,3,0") SUN MATERIALS("")
                         OBJECTS("%s, {" OCTAHEDRON ", 'material': 'veil', 'transform': {'scale': "
                                 "0.2, 'translate': [0.05,0.6,0]}}"),
                     INTEGRATORS[i], objects)
                .y == 0);
    }
}

/* The sky reaches the floor through a slab, which reflects 16.4% of it at its two faces. */
TEST(clear_glass_casts_a_light_shadow_on_the_floor) {
    assert_grey(color_of(RENDER(", 'floor': true, 'up': [0,1,0]")
                             LOOK_FROM("-1,0.5,0") "'lights': [], 'background': 1," MATERIALS("")
                                 OBJECTS(FACING_DOWN("1", "glass") "," FACING_UP("1.1", "glass")),
                         "path"),
                0.01, 0.836);
}

TEST(the_floors_shadow_ends_before_the_frame_of_a_transparent_picture) {
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++) {
        use_text("'render': {'size': [40,30], 'samples': 4, 'integrator': '%s', 'floor': true, "
                 "'up': [0,1,0], "
                 "'transparent': true},"
                 "'camera': {'eye': [5,2,5], 'target': [5,0,5], 'up': [0,0,1], 'fov': 30}," SUN
                     MATERIALS("") OBJECTS(FACING_UP("3", "grey") "," BALL("-9,9,-9", "9", "grey")),
                 INTEGRATORS[i]);
        const photic_picture *picture = render_view(NULL, 0);
        for (size_t x = 0; x < 40; x++)
            assert_true(picture->color[4 * x + 3] == 0 &&
                        picture->color[4 * (29 * 40UL + x) + 3] == 0);
        assert_true(picture->color[4 * (15 * 40UL) + 3] == 0);
        assert_near(picture->color[4 * (15 * 40 + 3) + 3], 1, EXACT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(glass_has_alpha_and_keeps_its_tint_over_white),
        cmocka_unit_test(glass_shows_the_backdrop_and_reflects_the_sky),
        cmocka_unit_test(rough_glass_blurs_an_edge),
        cmocka_unit_test(a_light_fades_out_at_its_range),
        cmocka_unit_test(the_sun_shines_through_panes_and_slabs),
        cmocka_unit_test(a_lamp_behind_glass_counts_once),
        cmocka_unit_test(light_bends_by_the_indices_on_both_sides),
        cmocka_unit_test(a_liquid_that_shares_faces_with_its_vessel_is_left_for_the_air),
        cmocka_unit_test(a_marble_in_the_water_in_a_glass_is_left_for_the_water),
        cmocka_unit_test(a_solid_tints_what_lies_inside_it),
        cmocka_unit_test(nine_slabs_are_not_too_deep_by_default),
        cmocka_unit_test(deep_glass_keeps_the_light_of_its_faint_reflections),
        cmocka_unit_test(a_hidden_back_neither_shades_nor_tints_what_is_seen_through_it),
        cmocka_unit_test(clear_glass_casts_a_light_shadow_on_the_floor),
        cmocka_unit_test(the_floors_shadow_ends_before_the_frame_of_a_transparent_picture),
    };
    return cmocka_run_group_tests_name("reference", tests, on_reference, close_renderer) +
           cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer);
}
