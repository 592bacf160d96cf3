#include "scene/lace.h"

enum {
    LEAST_RIMS = 48, /* that a line across the shape crosses */
    STEPS = 512,
    VERTICES = 64 /* that are read for the extent of the texture coordinates */
};

static box3 mapped_extent(const shape *shape, const float *uvs) {
    if (shape->kind != SHAPE_TRIANGLES)
        return (box3){{0, 0, 0}, {1, 1, 0}};
    box3 extent = box3_empty();
    for (size_t i = 0; i < shape->vertex_count; i += shape->vertex_count / VERTICES | 1) {
        vec3 uv = uvs ? (vec3){uvs[2 * i], uvs[2 * i + 1], 0} : (vec3){0, 0, 0};
        extent = box3_join(extent, (box3){uv, uv});
    }
    return extent;
}

/* A mirrored image has as many rims as a repeated one. */
static size_t texel_along(double place, uint32_t size, photic_wrap wrap) {
    place = wrap == PHOTIC_CLAMP ? place : place - floor(place);
    return place > 0 ? (size_t)MIN(place * size, size - 1) : 0;
}

static bool has_many_rims(const byte_image *image, const photic_texture *map, uint32_t channel,
                          double cutoff, vec3 from, vec3 to) {
    int rims = 0;
    bool was_clear = false;
    for (int step = 0; step < STEPS && rims < LEAST_RIMS; step++) {
        /* Uneven steps cannot keep time with a pattern. */
        double turn = step * step * M_SQRT2, share = (step + turn - floor(turn)) / STEPS;
        vec3 uv = vec3_add_scaled(from, vec3_sub(to, from), share);
        uv.z = 1;
        double u = vec3_dot(vec3_from_floats(map->transform), uv);
        double v = vec3_dot(vec3_from_floats(map->transform + 3), uv);
        size_t texel = texel_along(1 - v, image->height, map->wrap[1]) * image->width +
                       texel_along(u, image->width, map->wrap[0]);
        bool is_clear = image->pixels[4 * texel + channel] < cutoff * UINT8_MAX;
        rims += step > 0 && is_clear != was_clear;
        was_clear = is_clear;
    }
    return rims == LEAST_RIMS;
}

/* Two slanted lines, since one might run along the threads. */
static bool cuts_many_holes(const photic_scene *scene, const shape *shape,
                            const photic_texture *map, uint32_t channel, double cutoff) {
    if (map->image < 0)
        return false;
    const byte_image *image = &scene->images.items[map->image];
    box3 extent = mapped_extent(shape, shape->uvs[map->uv_set]);
    vec3 low = extent.low, high = extent.high, size = vec3_sub(high, low);
    return has_many_rims(image, map, channel, cutoff, low,
                         (vec3){high.x, low.y + 0.73 * size.y, 0}) ||
           has_many_rims(image, map, channel, cutoff, (vec3){high.x, low.y, 0},
                         (vec3){high.x - 0.73 * size.x, high.y, 0});
}

bool shape_is_lace(const photic_scene *scene, const shape *shape, const photic_material *material) {
    if (material->alpha_mode == PHOTIC_OPAQUE || material->alpha == 0)
        return false;
    double cutoff =
        material->alpha_mode == PHOTIC_MASK ? material->alpha_cutoff / material->alpha : 0.5;
    const photic_texture *alpha = &material->maps[PHOTIC_MAP_ALPHA];
    return cuts_many_holes(scene, shape, &material->maps[PHOTIC_MAP_COLOR], 3, cutoff) ||
           cuts_many_holes(scene, shape, alpha, alpha->channel, cutoff);
}
