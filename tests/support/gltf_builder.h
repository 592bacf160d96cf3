/* Builds a glTF file step by step, and reads it back. One file is under construction at a time. */
#ifndef PHOTIC_TESTS_GLTF_BUILDER_H
#define PHOTIC_TESTS_GLTF_BUILDER_H

#include "load/gltf/gltf.h"
#include "support/testing.h"

#define PRIMITIVE "meshes/0/primitives/0/"
#define ATTRIBUTE PRIMITIVE "attributes/"

/* The notices of the last reading, a line each. */
extern char gltf_notices[2048];

/* Starts a file whose one node shows the triangle (0,0,0), (1,0,0), (0,1,0). */
void gltf_begin(void);
/* Puts JSON, written with single quotes, at a path such as "nodes/0/name". NULL removes the key. */
void gltf_set(const char *path, const char *json);
/* Each adds bytes to the file's one buffer, and puts the new entry's index at `path`. */
void gltf_set_view(const char *path, const void *bytes, size_t size);
void gltf_set_accessor(const char *path, gltf_component component, const char *type, size_t count,
                       const void *bytes, size_t size);
#define SET_ELEMENTS(path, component, c_type, type, count, ...)                                    \
    gltf_set_accessor(path, component, type, count, (c_type[]){__VA_ARGS__},                       \
                      sizeof((c_type[]){__VA_ARGS__}))
#define SET_FLOATS(path, type, count, ...)                                                         \
    SET_ELEMENTS(path, GLTF_FLOAT, float, type, count, __VA_ARGS__)
#define SET_BYTES(path, type, count, ...)                                                          \
    SET_ELEMENTS(path, GLTF_UINT8, uint8_t, type, count, __VA_ARGS__)
#define SET_SHORTS(path, type, count, ...)                                                         \
    SET_ELEMENTS(path, GLTF_UINT16, uint16_t, type, count, __VA_ARGS__)

/* The file as GLB, and its buffer alone. They are valid until the next change. */
file_data gltf_as_glb(void);
file_data gltf_buffer(void);

/* Runs a reader on bytes that stand for the scratch file `name`. The scene lasts until the next. */
photic_status read_model_bytes(model_reader *reader, const char *name, const void *bytes,
                               size_t size, photic_scene **scene);
photic_status gltf_try(void);
const photic_scene *gltf_load(void);

/* A PNG of one pixel: red 255, green 128, blue 0, alpha 51. */
#define ONE_PIXEL_PNG_BASE64                                                                       \
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAA"                                             \
    "DUlEQVR4nGP438BgDAAFtAGz8u4iEgAAAABJRU5ErkJggg=="

#define assert_vec3(actual, ...) check_vec3(actual, (vec3){__VA_ARGS__}, __FILE__, __LINE__)
void check_vec3(vec3 actual, vec3 expected, const char *file, int line);
/* A corner of a triangle of an instance's first shape, in the world. */
vec3 world_corner(const photic_scene *scene, size_t instance_index, size_t corner);
const photic_material *first_material(const photic_scene *scene);

#endif
