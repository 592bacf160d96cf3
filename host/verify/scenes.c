/* The built-in scenes of `photic verify`. They start from scenes/verify/, and gain here what a
 * built-in scene file cannot hold: textures, a sky picture, tangents and instances. */
#include "scene/scene.h"

#include <string.h>

enum {
    IMAGE_WIDTH = 12,
    IMAGE_HEIGHT = 7,
    SKY_WIDTH = 32,
    SKY_HEIGHT = 16,
    NOISY_WIDTH = 36,
    NOISY_HEIGHT = 24
};

typedef enum verify_image {
    COLORS,
    NORMALS
} verify_image;

#define PLAIN .transform = {1, 0, 0, 0, 1, 0}
#define TURNED .transform = {1.2F, -0.5F, 0.1F, 0.4F, 0.9F, -0.2F}

static const struct {
    const char *material;
    photic_map map;
    photic_texture texture;
} MAPS[] = {
    {"tiles", PHOTIC_MAP_COLOR, {COLORS, .wrap = {PHOTIC_REPEAT, PHOTIC_MIRROR}, TURNED}},
    {"tiles", PHOTIC_MAP_SPECULAR_COLOR, {COLORS, .nearest = true, PLAIN}},
    {"bumps", PHOTIC_MAP_NORMAL, {NORMALS, PLAIN}},
    {"bumps", PHOTIC_MAP_METALLIC, {COLORS, .channel = 2, PLAIN}},
    {"bumps", PHOTIC_MAP_ROUGHNESS, {COLORS, .channel = 1, TURNED}},
    {"bumps", PHOTIC_MAP_OCCLUSION, {COLORS, .uv_set = 1, PLAIN}},
    {"globe", PHOTIC_MAP_COLOR, {COLORS, PLAIN}},
    {"globe", PHOTIC_MAP_NORMAL, {NORMALS, PLAIN}},
    {"globe", PHOTIC_MAP_SPECULAR_WEIGHT, {COLORS, .channel = 3, PLAIN}},
    {"globe", PHOTIC_MAP_SPECULAR_COLOR, {COLORS, TURNED}},
    {"ripples", PHOTIC_MAP_NORMAL, {NORMALS, TURNED}},
    {"leaves", PHOTIC_MAP_COLOR, {COLORS, PLAIN}},
    {"veil", PHOTIC_MAP_ALPHA, {COLORS, .channel = 1, PLAIN}},
    {"screen", PHOTIC_MAP_EMISSION, {COLORS, PLAIN}},
    {"pane", PHOTIC_MAP_TRANSMISSION_WEIGHT, {COLORS, PLAIN}},
    {"poster",
     PHOTIC_MAP_COLOR,
     {COLORS, .wrap = {PHOTIC_CLAMP, PHOTIC_CLAMP}, .nearest = true, PLAIN}},
    {"paint", PHOTIC_MAP_CLEARCOAT, {COLORS, PLAIN}},
    {"paint", PHOTIC_MAP_CLEARCOAT_ROUGHNESS, {COLORS, .channel = 1, TURNED}},
    {"paint", PHOTIC_MAP_CLEARCOAT_NORMAL, {NORMALS, PLAIN}},
    {"velvet", PHOTIC_MAP_SHEEN_COLOR, {COLORS, PLAIN}},
    {"velvet", PHOTIC_MAP_SHEEN_ROUGHNESS, {COLORS, .channel = 3, PLAIN}},
    {"beetle", PHOTIC_MAP_IRIDESCENCE, {COLORS, TURNED}},
    {"beetle", PHOTIC_MAP_IRIDESCENCE_THICKNESS, {COLORS, .channel = 1, PLAIN}},
    {"satin", PHOTIC_MAP_ANISOTROPY, {NORMALS, PLAIN}},
    {"leaf", PHOTIC_MAP_DIFFUSE_TRANSMISSION, {COLORS, .channel = 3, PLAIN}},
    {"leaf", PHOTIC_MAP_DIFFUSE_TRANSMISSION_COLOR, {COLORS, TURNED}},
};

/* Copies of the first object, one of them mirrored. */
static const struct {
    const char *material;
    transform to_world;
} COPIES[] = {
    {"bumps", {{{-1, 0, 0.2, -1.1}, {0, 1.3, 0, 0.05}, {0.1, 0, 1, 1.6}}}},
    {"veil", {{{1.1, 0, 0, 0.1}, {0, 1, 0, 0.3}, {0, 0.2, 1.2, 1.5}}}},
    {"screen", {{{0.4, 0, 0, 1.1}, {0.1, 1.5, 0, 0.1}, {0, 0, 0.7, 1.7}}}},
};

/* The default material if there is none of that name. */
static uint32_t find_material(const photic_scene *scene, const char *name) {
    for (uint32_t i = 0; i < scene->materials.count; i++)
        if (strcmp(photic_scene_name(scene, PHOTIC_NAME_MATERIAL, i), name) == 0)
            return i;
    return 0;
}

static photic_status add_image(photic_scene *scene, verify_image kind, photic_error *error) {
    uint8_t pixels[IMAGE_HEIGHT][IMAGE_WIDTH][4];
    for (int y = 0; y < IMAGE_HEIGHT; y++)
        for (int x = 0; x < IMAGE_WIDTH; x++)
            for (int c = 0; c < 4; c++) {
                double wave = sin(x * (0.7 + 0.3 * c) + y * (1.3 - 0.5 * c) + c);
                double middle = kind == COLORS ? 155 : 128;
                pixels[y][x][c] = kind == NORMALS && c == 2 ? 240 : (uint8_t)(middle + 100 * wave);
            }
    return photic_scene_add_image(scene, IMAGE_WIDTH, IMAGE_HEIGHT, &pixels[0][0][0], NULL, error);
}

/* The first shape has four corners. */
static photic_status add_vertex_data(shape *shape, photic_error *error) {
    static const float tangents[] = {1, 0, 0.2F, -1, 1, 0.1F, 0, -1, 1, 0, 0, -1, 1, -0.2F, 0, -1};
    static const float uvs[] = {0.2F, 0.9F, 0.3F, 0.1F, 0.8F, 0, 1, 1};
    shape->tangents = memory_duplicate(tangents, COUNT_OF(tangents), sizeof *tangents);
    shape->uvs[1] = memory_duplicate(uvs, COUNT_OF(uvs), sizeof *uvs);
    shape->colors[3] = UINT16_MAX / 2; /* the first corner's alpha */
    return shape->tangents && shape->uvs[1] ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status add_maps(photic_scene *scene, photic_error *error) {
    TRY(add_image(scene, COLORS, error));
    TRY(add_image(scene, NORMALS, error));
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        uint32_t material = find_material(scene, MAPS[i].material);
        if (material)
            scene->materials.items[material].maps[MAPS[i].map] = MAPS[i].texture;
    }
    return PHOTIC_OK;
}

static photic_status add_copies(photic_scene *scene, photic_error *error) {
    TRY(add_vertex_data(&scene->shapes.items[0], error));
    for (size_t i = 0; i < COUNT_OF(COPIES); i++) {
        instance copy = scene->instances.items[0];
        copy.to_world = COPIES[i].to_world;
        copy.material = (int32_t)find_material(scene, COPIES[i].material);
        TRY(scene_add_object(scene, "copy", &copy.object, error));
        TRY(scene_add_instance(scene, &copy, error));
    }
    return PHOTIC_OK;
}

/* An uneven sky with a sun in one texel. */
static photic_status add_sky(photic_scene *scene, photic_error *error) {
    float pixels[SKY_HEIGHT][SKY_WIDTH][3];
    for (int y = 0; y < SKY_HEIGHT; y++)
        for (int x = 0; x < SKY_WIDTH; x++)
            for (int c = 0; c < 3; c++)
                pixels[y][x][c] = x == 5 && y == 4 ? 5 : 0.6F + 0.3F * (float)sin(0.4 * x + y + c);
    float *copy = memory_duplicate(pixels, 1, sizeof pixels);
    if (!copy)
        return FAIL_MEMORY(error);
    scene->sky = (float_image){SKY_WIDTH, SKY_HEIGHT, copy};
    scene->sky_strength = 0.8;
    scene->sky_rotation = 25;
    return PHOTIC_OK;
}

static void move_far_away(photic_scene *scene) {
    const vec3 shift = {500000, 300, 4500000};
    for (size_t i = 0; i < scene->instances.count; i++)
        for (int axis = 0; axis < 3; axis++)
            scene->instances.items[i].to_world.m[axis][3] += vec3_at(shift, axis);
    scene->bounds = (box3){vec3_add(scene->bounds.low, shift), vec3_add(scene->bounds.high, shift)};
    photic_camera *camera = &scene->cameras.items[0];
    for (int axis = 0; axis < 3; axis++) {
        camera->eye[axis] += vec3_at(shift, axis);
        camera->target[axis] += vec3_at(shift, axis);
        for (size_t i = 0; i < scene->lights.count; i++)
            scene->lights.items[i].position[axis] += vec3_at(shift, axis);
    }
}

enum {
    TEXTURES = 1,
    MAPS_ONLY = 1 << 15,
    SKY = 2,
    FLOOR = 4,
    TRANSPARENT = 8,
    ORTHOGRAPHIC = 16,
    LENS = 32,
    FAR_AWAY = 64,
    DISTORTED = 1 << 12,
    FISHEYE = 1 << 13,
    EQUIRECTANGULAR = 1 << 14,
    NO_SHADOWS = 128
};

static const struct {
    const char *name, *file;
    photic_integrator integrator;
    unsigned features;
} CASES[] = {
    {"phong", "verify/phong", PHOTIC_PHONG, 0},
    {"phong, orthographic, no shadows", "verify/phong", PHOTIC_PHONG, ORTHOGRAPHIC | NO_SHADOWS},
    {"phong, depth of field", "verify/phong", PHOTIC_PHONG, LENS},
    {"phong, distortion", "verify/phong", PHOTIC_PHONG, DISTORTED},
    {"phong, fisheye", "verify/phong", PHOTIC_PHONG, FISHEYE | DISTORTED | FLOOR},
    {"phong, equirectangular", "verify/phong", PHOTIC_PHONG, EQUIRECTANGULAR},
    {"phong, textures and instances", "verify/textures", PHOTIC_PHONG, TEXTURES | SKY | FLOOR},
    {"phong, survey coordinates", "verify/textures", PHOTIC_PHONG,
     TEXTURES | FAR_AWAY | TRANSPARENT},
    {"ao", "verify/phong", PHOTIC_AO, FLOOR},
    {"path", "verify/path", PHOTIC_PATH, 0},
    {"path, textures and instances", "verify/textures", PHOTIC_PATH, TEXTURES | SKY | FLOOR | LENS},
    {"phong, layers", "verify/layers", PHOTIC_PHONG, MAPS_ONLY},
    {"path, layers", "verify/layers", PHOTIC_PATH, MAPS_ONLY | SKY},
};

static photic_status add_features(photic_scene *scene, photic_integrator integrator,
                                  unsigned features, photic_error *error) {
    photic_settings *settings = &scene->settings;
    settings->integrator = integrator;
    settings->floor = features & FLOOR;
    settings->transparent = features & TRANSPARENT;
    settings->shadows = !(features & NO_SHADOWS);
    if (integrator != PHOTIC_PHONG || features & LENS) {
        settings->width = NOISY_WIDTH;
        settings->height = NOISY_HEIGHT;
    }
    photic_camera *camera = &scene->cameras.items[0];
    if (features & ORTHOGRAPHIC) {
        camera->projection = PHOTIC_ORTHOGRAPHIC;
        camera->height = 5;
    }
    if (features & DISTORTED)
        memcpy(camera->distortion, (double[5]){-0.1, 0.02, 0.004, -0.001},
               sizeof camera->distortion);
    if (features & (FISHEYE | EQUIRECTANGULAR)) {
        camera->lens = features & FISHEYE ? PHOTIC_FISHEYE : PHOTIC_EQUIRECTANGULAR;
        camera->fov = 170; /* the corners are beyond the fisheye's image */
        for (int axis = 0; axis < 3; axis++)
            camera->eye[axis] = 0.3 * camera->eye[axis] + 0.7 * camera->target[axis];
    }
    if (features & LENS) {
        camera->aperture = 0.3;
        camera->focus = 6;
    }
    if (features & (TEXTURES | MAPS_ONLY))
        TRY(add_maps(scene, error));
    if (features & TEXTURES)
        TRY(add_copies(scene, error));
    if (features & FAR_AWAY)
        move_far_away(scene);
    return features & SKY ? add_sky(scene, error) : PHOTIC_OK;
}

const char *photic_verify_scene_name(size_t index) {
    return index < COUNT_OF(CASES) ? CASES[index].name : NULL;
}

photic_status photic_verify_scene_load(size_t index, photic_scene **scene, photic_error *error) {
    if (index >= COUNT_OF(CASES))
        return FAIL_INPUT(error, "there is no verification scene %zu", index);
    TRY(photic_scene_load_builtin(CASES[index].file, NULL, scene, error));
    photic_status status =
        add_features(*scene, CASES[index].integrator, CASES[index].features, error);
    if (status != PHOTIC_OK) {
        photic_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}
