#include "checkpoint/fingerprint.h"

#include "base/hash.h"
#include "checkpoint/old_jpeg.h"
#include "scene/material.h"

/* Every argument goes in as a double, and `steady` keeps any float, flag or 32-bit integer whole.
 */
#define HASH_NUMBERS(hash, ...)                                                                    \
    hash_numbers(hash, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))
#define XYZ(v) (v)[0], (v)[1], (v)[2]

/* Framed cameras and turned objects come from sines and tangents, whose last bits differ between
 * C libraries and processors. So a number counts only to 40 bits, and zero has no sign. */
static uint64_t steady(double number) {
    const uint64_t dropped = (1 << 12) - 1;
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return number == 0 ? 0 : (bits + dropped / 2) & ~dropped;
}

static uint64_t hash_join(uint64_t hash, uint64_t part) {
    return hash_mix(hash * 5 + part + 1);
}

static uint64_t hash_numbers(uint64_t hash, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        hash = hash_join(hash, steady(numbers[i]));
    return hash;
}

static uint64_t hash_image(const byte_image *image) {
    uint64_t hash = HASH_NUMBERS(0, image->width, image->height);
    return hash_bytes(hash, image->pixels, (size_t)image->width * image->height * 4);
}

/* An absent array leaves a mark too, so that its neighbour cannot pass for it. */
static uint64_t hash_item(uint64_t hash, const void *items, size_t index, size_t size) {
    return items ? hash_bytes(hash, (const char *)items + index * size, size) : hash + 1;
}

static uint64_t hash_vertex(const shape *shape, size_t vertex) {
    uint64_t hash = hash_numbers(0, shape->positions + 3 * vertex, 3);
    hash = hash_item(hash, shape->normals, vertex, 3 * sizeof(float));
    hash = hash_item(hash, shape->tangents, vertex, 4 * sizeof(float));
    hash = hash_item(hash, shape->uvs[0], vertex, 2 * sizeof(float));
    hash = hash_item(hash, shape->uvs[1], vertex, 2 * sizeof(float));
    return hash_item(hash, shape->colors, vertex, 4 * sizeof(uint16_t));
}

/* A triangle counts by what is at its corners, however a reader has numbered and shared them. */
static photic_status hash_shape(const shape *shape, uint64_t *hash, photic_error *error) {
    *hash = shape->kind;
    if (shape->radii) {
        for (size_t i = 0; i < shape->vertex_count; i++)
            *hash = hash_join(hash_join(*hash, hash_vertex(shape, i)),
                              steady(shape_radius_at(shape, i)));
        return PHOTIC_OK;
    }
    uint64_t *vertices = memory_allocate(shape->vertex_count, sizeof *vertices);
    if (!vertices)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < shape->vertex_count; i++)
        vertices[i] = hash_vertex(shape, i);
    for (size_t i = 0; i < 3 * (size_t)shape->count; i++)
        *hash = hash_join(*hash, vertices[shape->indices[i]]);
    free(vertices);
    return PHOTIC_OK;
}

/* The fields that go with each map, or all the others. */
static uint64_t hash_fields(uint64_t hash, const photic_material *material, bool with_map) {
    for (const material_field *field = material_fields; field->key; field++) {
        double values[3];
        size_t count = material_values(material, field, values);
        bool counts = field->hashed == HASHED_ALWAYS || material_is(material, field->types);
        if (with_map ? field->hashed != HASHED_WITH_MAPS
                     : field->hashed == HASHED_WITH_MAPS || !counts)
            continue;
        if (field->hashed == HASHED_IF_SET) {
            size_t same = 0;
            while (same < count && values[same] == (float)field->initial)
                same++;
            if (same == count)
                continue;
            hash = hash_join(hash, (uint64_t)(field - material_fields));
        }
        hash = hash_numbers(hash, values, count);
    }
    return hash;
}

static uint64_t hash_material(const photic_material *m, const uint64_t *images) {
    uint64_t hash = hash_fields(HASH_NUMBERS(0, m->type), m, false);
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++) {
        const photic_texture *t = &m->maps[map];
        if (t->image < 0)
            continue;
        hash =
            HASH_NUMBERS(hash_join(hash, images[t->image]), map, t->uv_set, t->channel, t->wrap[0],
                         t->wrap[1], t->nearest, XYZ(t->transform), XYZ(t->transform + 3));
        hash = hash_fields(hash, m, true);
    }
    return hash;
}

static uint64_t hash_light(uint64_t hash, const photic_light *light) {
    hash = HASH_NUMBERS(hash, light->type, XYZ(light->position), XYZ(light->color), light->ambient,
                        light->falloff);
    if (light->type != PHOTIC_LIGHT_POINT)
        hash = HASH_NUMBERS(hash, XYZ(light->direction), light->inner, light->outer);
    if (light->falloff == PHOTIC_FALLOFF_CUSTOM)
        hash = HASH_NUMBERS(hash, light->falloff_scale, light->falloff_offset, light->falloff_max);
    if (light->range > 0)
        hash = HASH_NUMBERS(hash, light->range);
    if (light->has_beam)
        hash = HASH_NUMBERS(hash, XYZ(light->beam_direction), light->beam_bias);
    return hash;
}

static uint64_t hash_surroundings(const photic_scene *scene, const float_image *sky) {
    uint64_t hash =
        HASH_NUMBERS(0, scene->lights_given, scene->background_given, scene->ambient_given);
    if (scene->background_given)
        hash = HASH_NUMBERS(hash, XYZ(scene->background));
    if (scene->ambient_given)
        hash = HASH_NUMBERS(hash, XYZ(scene->ambient));
    if (sky->pixels) {
        hash = HASH_NUMBERS(hash, sky->width, scene->sky_strength, scene->sky_rotation);
        hash = hash_bytes(hash, sky->pixels, (size_t)sky->width * sky->height * 3 * sizeof(float));
    }
    for (size_t i = 0; i < scene->lights.count; i++)
        hash = hash_light(hash, &scene->lights.items[i]);
    return hash;
}

/* What a scene's pictures give to its fingerprint. */
typedef struct pictures {
    const photic_scene *scene;
    uint64_t *images; /* a hash of each, and then room for one of each material and each shape */
    float_image sky;
} pictures;

static bool is_sky(const byte_image *image, const float *linear, const float_image *sky) {
    bool same = sky->pixels && sky->width == image->width && sky->height == image->height;
    for (size_t i = 0; same && i < (size_t)3 * sky->width * sky->height; i++)
        same = sky->pixels[i] == linear[image->pixels[i + i / 3]];
    return same;
}

static photic_status put_old_jpeg(void *user, const byte_image *now, const byte_image *old,
                                  photic_error *error) {
    pictures *found = user;
    const photic_scene *scene = found->scene;
    uint64_t hash = hash_image(now), old_hash = hash_image(old);
    for (size_t i = 0; i < scene->images.count; i++)
        found->images[i] = found->images[i] == hash ? old_hash : found->images[i];
    float linear[UINT8_MAX + 1];
    for (int level = 0; level <= UINT8_MAX; level++)
        linear[level] = (float)srgb_to_linear(level / 255.0);
    if (found->sky.pixels != scene->sky.pixels || !is_sky(now, linear, &scene->sky))
        return PHOTIC_OK;
    size_t count = (size_t)3 * old->width * old->height;
    if (!(found->sky.pixels = memory_allocate(count, sizeof(float))))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        found->sky.pixels[i] = linear[old->pixels[i + i / 3]];
    return PHOTIC_OK;
}

static photic_status hash_scene(pictures *found, bool is_old, uint64_t *fingerprint,
                                photic_error *error) {
    const photic_scene *scene = found->scene;
    uint64_t *images = found->images, *materials = images + scene->images.count;
    uint64_t *shapes = materials + scene->materials.count;
    for (size_t i = 0; i < scene->images.count; i++)
        images[i] = hash_image(&scene->images.items[i]);
    if (is_old)
        TRY(old_jpegs_visit(scene, put_old_jpeg, found, error));
    for (size_t i = 0; i < scene->materials.count; i++)
        materials[i] = hash_material(&scene->materials.items[i], images);
    for (size_t i = 0; i < scene->shapes.count; i++)
        TRY(hash_shape(&scene->shapes.items[i], &shapes[i], error));

    uint64_t hash = hash_surroundings(scene, &found->sky);
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *instance = &scene->instances.items[i];
        uint64_t place = 0;
        for (int row = 0; row < 3; row++)
            place = hash_numbers(place, instance->to_world.m[row], 4);
        for (uint32_t k = 0; k < instance->shape_count; k++) {
            uint32_t shape = instance->first_shape + k;
            uint32_t material = instance_material(instance, &scene->shapes.items[shape]);
            hash = hash_join(hash_join(hash_join(hash, place), shapes[shape]), materials[material]);
        }
    }
    *fingerprint = hash;
    return PHOTIC_OK;
}

static photic_status take_fingerprint(const photic_scene *scene, bool is_old, uint64_t *fingerprint,
                                      photic_error *error) {
    uint64_t *parts = memory_allocate(
        scene->images.count + scene->materials.count + scene->shapes.count, sizeof *parts);
    pictures found = {scene, parts, scene->sky};
    photic_status status =
        parts ? hash_scene(&found, is_old, fingerprint, error) : FAIL_MEMORY(error);
    if (found.sky.pixels != scene->sky.pixels)
        free(found.sky.pixels);
    free(parts);
    return status;
}

photic_status fingerprint_scene(const photic_scene *scene, uint64_t *fingerprint,
                                photic_error *error) {
    return take_fingerprint(scene, false, fingerprint, error);
}

photic_status fingerprint_old_scene(const photic_scene *scene, uint64_t *fingerprint,
                                    photic_error *error) {
    return take_fingerprint(scene, true, fingerprint, error);
}

static uint64_t hash_camera(uint64_t hash, const photic_camera *c) {
    hash = HASH_NUMBERS(hash, XYZ(c->eye), XYZ(c->target), XYZ(c->up), c->projection, c->aperture,
                        c->aperture > 0 ? c->focus : 0);
    if (c->lens != PHOTIC_RECTILINEAR || camera_is_distorted(c))
        hash = hash_numbers(HASH_NUMBERS(hash, c->lens), c->distortion, COUNT_OF(c->distortion));
    if (c->near > 0)
        hash = HASH_NUMBERS(hash, c->near);
    if (c->projection == PHOTIC_INTRINSICS)
        return HASH_NUMBERS(hash, XYZ(c->intrinsics), c->intrinsics[3], c->intrinsics_size[0],
                            c->intrinsics_size[1]);
    return HASH_NUMBERS(hash, c->projection == PHOTIC_ORTHOGRAPHIC ? c->height : c->fov);
}

uint64_t fingerprint_views(const photic_camera *cameras, uint32_t count, const photic_settings *s) {
    bool is_path = s->integrator == PHOTIC_PATH;
    bool centres_only = s->integrator == PHOTIC_PHONG && s->samples == 1;
    uint64_t hash =
        HASH_NUMBERS(0, s->integrator, s->max_depth, s->seed, XYZ(s->up), s->transparent, s->floor,
                     centres_only, s->integrator == PHOTIC_AO ? s->ao_distance : 0,
                     is_path ? s->clamp : 0, !is_path && s->shadows);
    if (s->has_backdrop)
        hash = HASH_NUMBERS(hash, XYZ(s->backdrop));
    for (uint32_t i = 0; i < count; i++)
        hash = hash_camera(hash, &cameras[i]);
    return hash;
}

uint64_t fingerprint_poses(uint64_t views, const photic_job *job) {
    for (uint32_t i = 0; i < job->posed_count; i++)
        views = hash_join(views, job->posed_objects[i]);
    if (job->times)
        views = hash_numbers(views, job->times, job->view_count);
    if (job->times && job->posed_count == 0)
        return views;
    return hash_numbers(views, job->poses, (size_t)16 * job->posed_count * job->view_count);
}
