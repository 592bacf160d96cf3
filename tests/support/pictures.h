/* Runs the same tests of pictures on the reference and on the OpenCL device. */
#ifndef PHOTIC_TESTS_PICTURES_H
#define PHOTIC_TESTS_PICTURES_H

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "support/testing.h"

/* Group set-ups for cmocka, and the tear-down of each. */
int on_reference(void **state);
int on_cpu_layout(void **state);
int on_gpu_layout(void **state);
int on_gpu4_layout(void **state);
int close_renderer(void **state);

/* Puts a scene on the group's renderer, which keeps it until the next one. */
photic_renderer *use_scene(photic_scene *scene);

/* From the keys of a scene file, written with ' for ". */
photic_scene *scene_of_text(const char *format, ...) PRINTF_LIKE(1);
#define use_text(...) use_scene(scene_of_text(__VA_ARGS__))

/* Renders the scene in use, with its own settings for NULL. The picture lasts until the next. */
const photic_picture *render_view(const photic_settings *given, uint32_t passes);

vec3 picture_pixel(const photic_picture *picture, uint32_t x, uint32_t y);
/* The mean of block (x, y), with `blocks` of them along each side. */
vec3 picture_block(const photic_picture *picture, uint32_t blocks, uint32_t x, uint32_t y);

/* The mean colour of the picture of some scene text. */
#define color_of(...) (use_text(__VA_ARGS__), picture_block(render_view(NULL, 0), 1, 0, 0))

/* Each channel is within `share` of what is expected, which comes last. */
#define assert_color(actual, share, ...)                                                           \
    check_color_near(actual, (vec3){__VA_ARGS__}, share, __FILE__, __LINE__)
#define assert_grey(actual, share, expected)                                                       \
    assert_color(actual, share, expected, expected, expected)
void check_color_near(vec3 actual, vec3 expected, double share, const char *file, int line);

/* Pieces of scene text. The camera sees one point: the origin. */
#define LOOK_FROM(eye)                                                                             \
    "'camera': {'eye': [" eye "], 'target': [0,0,0], 'up': [0,1,-0.1], 'height': 1e-4},"
#define LEVEL(y, faces, material)                                                                  \
    "{'type': 'mesh', 'material': '" material "', 'faces': [[" faces "]], 'vertices': "            \
    "[[-20," y ",23], [20," y ",23], [20," y ",-20], [-20," y ",-20]]}"
#define FACING_UP(y, material) LEVEL(y, "0,1,2,3", material)
#define FACING_DOWN(y, material) LEVEL(y, "3,2,1,0", material)
#define BALL(center, radius, material)                                                             \
    "{'type': 'sphere', 'center': [" center "], 'radius': " radius ", 'material': '" material "'}"
#define OCTAHEDRON                                                                                 \
    "'type': 'mesh', 'vertices': [[1,0,0], [-1,0,0], [0,1,0], [0,-1,0], [0,0,1], [0,0,-1]],"       \
    "'faces': [[0,2,4], [2,1,4], [1,3,4], [3,0,4], [2,0,5], [1,2,5], [3,1,5], [0,3,5]]"
#define SMOOTH_OCTAHEDRON                                                                          \
    OCTAHEDRON ", 'normals': [[1,0,0], [-1,0,0], [0,1,0], [0,-1,0], [0,0,1], [0,0,-1]]"

#endif
