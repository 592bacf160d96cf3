#include "support/pictures.h"

#include <stdio.h>

static photic_renderer *renderer;
static photic_scene *scene_in_use;
static photic_picture last_picture;

static int open_renderer(const char *device, photic_layout layout) {
    photic_renderer_options options = {.device = device, .layout = layout};
    return (int)photic_renderer_create(&options, &renderer, &test_error);
}

int on_reference(void **state) {
    (void)state;
    return open_renderer("reference", PHOTIC_LAYOUT_AUTO);
}

/* Unlike "auto", device 0 never falls back on the reference. */
int on_cpu_layout(void **state) {
    (void)state;
    return open_renderer("0", PHOTIC_LAYOUT_CPU);
}

int on_gpu_layout(void **state) {
    (void)state;
    return open_renderer("0", PHOTIC_LAYOUT_GPU);
}

int on_gpu4_layout(void **state) {
    (void)state;
    return open_renderer("0", PHOTIC_LAYOUT_GPU4);
}

int close_renderer(void **state) {
    (void)state;
    photic_renderer_destroy(renderer);
    photic_scene_destroy(scene_in_use);
    photic_picture_free(&last_picture);
    scene_in_use = NULL;
    return 0;
}

photic_renderer *use_scene(photic_scene *scene) {
    assert_ok(photic_renderer_set_scene(renderer, scene, 0, &test_error));
    photic_scene_destroy(scene_in_use);
    scene_in_use = scene;
    return renderer;
}

photic_scene *scene_of_text(const char *format, ...) {
    char text[8192] = "{";
    va_list arguments;
    va_start(arguments, format);
    size_t length = 1 + (size_t)vsnprintf(text + 1, sizeof text - 1, format, arguments);
    va_end(arguments);
    assert_true(length < sizeof text);
    text[length++] = '}';
    for (size_t i = 0; i < length; i++)
        if (text[i] == '\'')
            text[i] = '"';
    photic_scene *scene;
    assert_ok(
        photic_scene_load(scratch_write("text.json", text, length), NULL, &scene, &test_error));
    return scene;
}

const photic_picture *render_view(const photic_settings *given, uint32_t passes) {
    photic_settings settings = given ? *given : photic_scene_settings(scene_in_use);
    photic_camera camera;
    assert_ok(photic_scene_camera(scene_in_use, &settings, 0, &camera, &test_error));
    photic_picture_free(&last_picture);
    assert_ok(photic_render(renderer, &camera, &settings, passes, &last_picture, &test_error));
    return &last_picture;
}

vec3 picture_pixel(const photic_picture *picture, uint32_t x, uint32_t y) {
    return vec3_from_floats(picture->color + 4 * ((size_t)y * picture->width + x));
}

vec3 picture_block(const photic_picture *picture, uint32_t blocks, uint32_t x, uint32_t y) {
    uint32_t width = picture->width / blocks, height = picture->height / blocks;
    vec3 sum = {0};
    for (uint32_t i = 0; i < width * height; i++)
        sum = vec3_add(sum, picture_pixel(picture, x * width + i % width, y * height + i / width));
    return vec3_scale(sum, 1.0 / (width * height));
}

void check_color_near(vec3 actual, vec3 expected, double share, const char *file, int line) {
    for (int c = 0; c < 3; c++)
        check_near(vec3_at(actual, c), vec3_at(expected, c), share * vec3_at(expected, c) + 1e-7,
                   file, line);
}
