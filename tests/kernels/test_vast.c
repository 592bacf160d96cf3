/* A ball on a ground a million times its size has the reference's picture, in every layout. */
#include "support/pictures.h"

enum {
    SIDE = 48,
    PIXELS = SIDE * SIDE
};

/* Each passes through the origin, or nearly, and none has coordinates that floats can hold. */
#define TILTED "'transform': {'rotate': [7, 20, 11]}"
#define QUAD                                                                                       \
    "'type': 'mesh', 'faces': [[0,1,2,3]], 'vertices': [[-1e6,0,-1e6], [-1e6,0,1e6], "             \
    "[1e6,0,1e6], [1e6,0,-1e6]],"
static const char *const GROUNDS[] = {
    "{'type': 'sphere', 'center': [1234.5,-1000000.3,777], 'radius': 1000001.35}",
    "{" QUAD TILTED "}",
    "{'type': 'sphere', 'center': [0,-1e6,0], 'radius': 1e6, 'transform': {'scale': [2,1.1,1]}}",
    "{'type': 'capsule', 'start': [-3e6,-1000000.01,0], 'end': [1e6,-1000000.01,0], 'radius': "
    "1e6," TILTED "}",
    /* Inside a sphere. */
    "{'type': 'sphere', 'center': [0,999999.99,0], 'radius': 1e6}"};

static void draw(size_t ground, float *pixels) {
    use_text("'camera': {'eye': [0,1.2,3], 'target': [0,0.2,0], 'fov': 30}, 'ambient': 0.2,"
             "'render': {'size': [%d,%d], 'samples': 1},"
             "'lights': [{'type': 'point', 'position': [-2,3,0.5], 'color': 10}],"
             "'objects': [{'type': 'sphere', 'center': [0,0.5,0], 'radius': 0.5}, %s]",
             SIDE, SIDE, GROUNDS[ground]);
    const photic_picture *picture = render_view(NULL, 0);
    for (uint32_t i = 0; i < PIXELS; i++)
        pixels[i] = (float)picture_pixel(picture, i % SIDE, i / SIDE).x;
}

static float expected[COUNT_OF(GROUNDS)][PIXELS];

TEST(the_reference_shows_a_shadow) {
    for (size_t ground = 0; ground < COUNT_OF(GROUNDS); ground++) {
        draw(ground, expected[ground]);
        const float *row = expected[ground] + SIDE * 30;
        assert_true(row[SIDE - 8] < 0.5 * row[4]);
    }
}

TEST(the_device_shows_the_same) {
    for (size_t ground = 0; ground < COUNT_OF(GROUNDS); ground++) {
        float pixels[PIXELS];
        draw(ground, pixels);
        int differing = 0;
        for (int i = 0; i < PIXELS; i++)
            differing += !(fabsf(pixels[i] - expected[ground][i]) < 1e-3F);
        if (differing > 2)
            fail_msg("%d pixels differ on ground %zu", differing, ground);
    }
}

int main(void) {
    const struct CMUnitTest first[] = {cmocka_unit_test(the_reference_shows_a_shadow)};
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_device_shows_the_same)};
    return cmocka_run_group_tests_name("reference", first, on_reference, close_renderer) +
           cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer);
}
