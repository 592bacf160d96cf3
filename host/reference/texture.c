#include "reference/texture.h"

#include "reference/surface.h"
#include "scene/material.h"

static size_t wrap(double index, uint32_t size, photic_wrap mode) {
    double period = mode == PHOTIC_MIRROR ? 2.0 * size : size;
    if (mode != PHOTIC_CLAMP)
        index -= period * floor(index / period);
    if (mode == PHOTIC_MIRROR && index >= size)
        index = period - 1 - index;
    return index > 0 ? (size_t)MIN(index, size - 1) : 0;
}

typedef struct tap {
    size_t texel;
    double weight;
} tap;

/* Tap 0 to 3 of the bilinear filter at (x, y), which count texels from the top left corner. */
static tap bilinear_tap(int index, double x, double y, uint32_t width, uint32_t height,
                        const photic_wrap modes[2]) {
    double column = floor(x - 0.5) + (index & 1), row = floor(y - 0.5) + (index >> 1);
    return (tap){wrap(row, height, modes[1]) * width + wrap(column, width, modes[0]),
                 (1 - fabs(x - 0.5 - column)) * (1 - fabs(y - 0.5 - row))};
}

/* From texture coordinates to texels, without the shift. */
static vec3 in_texels(const photic_texture *texture, const byte_image *image, vec3 uv) {
    return (vec3){vec3_dot(vec3_from_floats(texture->transform), uv) * image->width,
                  -vec3_dot(vec3_from_floats(texture->transform + 3), uv) * image->height, 0};
}

typedef struct filter {
    uint32_t level;
    int taps;
    vec3 length; /* in texels of level 0 */
} filter;

enum {
    MOST_TAPS = 3,
    MOST_STRETCH = 4
};

static uint32_t level_for(double texels) {
    return (uint32_t)ref_clamp(round(log2(texels)), 0, MIPMAP_LEVELS - 1);
}

static filter color_filter(vec3 a, vec3 b) {
    double turn = atan2(2 * vec3_dot(a, b), vec3_dot(a, a) - vec3_dot(b, b)) / 2;
    vec3 long_axis = vec3_add_scaled(vec3_scale(a, cos(turn)), b, sin(turn));
    double major = vec3_length(long_axis);
    uint32_t level = level_for(fmax(fabs(vec3_cross(a, b).z) / major, major / MOST_STRETCH));
    double taps = round(major / exp2(level) * MOST_TAPS / MOST_STRETCH);
    return (filter){level, (int)ref_clamp(taps, 1, MOST_TAPS), long_axis};
}

static filter filter_for(const photic_texture *texture, const byte_image *image, const vec3 axes[2],
                         bool is_color) {
    if (vec3_length(axes[0]) + vec3_length(axes[1]) == 0)
        return (filter){.taps = 1};
    if (is_color)
        return color_filter(in_texels(texture, image, axes[0]), in_texels(texture, image, axes[1]));
    double area = fmax(fabs(vec3_cross(axes[0], axes[1]).z),
                       (vec3_dot(axes[0], axes[0]) + vec3_dot(axes[1], axes[1])) / MOST_STRETCH);
    vec3 unit = vec3_cross(in_texels(texture, image, (vec3){1, 0, 0}),
                           in_texels(texture, image, (vec3){0, 1, 0}));
    return (filter){.level = level_for(sqrt(area * fabs(unit.z))), .taps = 1};
}

/* The texels under a spot, four for each tap. */
typedef struct patch_of_texels {
    filter filter;
    struct {
        const uint8_t *bytes;
        double weight, cover;
    } texels[4 * MOST_TAPS];
} patch_of_texels;

static patch_of_texels texels_at(const ref_world *world, const photic_material *material,
                                 photic_map map, ref_spot spot) {
    const photic_texture *texture = &material->maps[map];
    const byte_image *full = &world->scene->images.items[texture->image];
    mipmap_source source = mipmap_source_of(world->scene, material, map);
    filter filter =
        filter_for(texture, full, spot.axes, map == PHOTIC_MAP_COLOR || map == PHOTIC_MAP_ALPHA);
    uint32_t width = mipmap_side(full->width, filter.level),
             height = mipmap_side(full->height, filter.level);
    const uint8_t *pixels = full->pixels, *cover = NULL;
    if (filter.level > 0) {
        const uint32_t *words = ref_mipmaps_of(world, source);
        pixels = (const uint8_t *)(words + words[filter.level]);
    } else if (source.alpha_image >= 0) {
        cover = world->scene->images.items[source.alpha_image].pixels + source.alpha_channel;
    }
    vec3 middle = in_texels(texture, full, (vec3){spot.uv.x, spot.uv.y, 1});
    patch_of_texels patch;
    patch.filter = filter;
    for (int i = 0; i < 4 * filter.taps; i++) {
        vec3 point = vec3_add_scaled(middle, filter.length, ((i >> 2) + 0.5) / filter.taps - 0.5);
        double x = point.x * ((double)width / full->width),
               y = (point.y + full->height) * ((double)height / full->height);
        if (texture->nearest && filter.level == 0)
            x = floor(x) + 0.5, y = floor(y) + 0.5;
        tap tap = bilinear_tap(i % 4, x, y, width, height, texture->wrap);
        const uint8_t *bytes = patch.texels[i].bytes = pixels + 4 * tap.texel;
        patch.texels[i].weight = tap.weight;
        patch.texels[i].cover = bytes[filter.level > 0 ? 3 : source.channel] / 255.0 *
                                (cover ? cover[4 * tap.texel] / 255.0 : 1);
    }
    return patch;
}

ref_rgba ref_texture(const ref_world *world, const photic_material *material, photic_map map,
                     ref_spot spot) {
    patch_of_texels patch = texels_at(world, material, map, spot);
    bool is_cut_out = map == PHOTIC_MAP_COLOR && material->alpha_mode != PHOTIC_OPAQUE;
    double sum[4] = {0}, total = 0;
    for (int i = 0; i < 4 * patch.filter.taps; i++) {
        const uint8_t *bytes = patch.texels[i].bytes;
        double weight = patch.texels[i].weight;
        sum[3] += weight * bytes[3] / 255.0 / patch.filter.taps;
        weight *= is_cut_out ? patch.texels[i].cover + 0x1p-12 : 1;
        total += weight;
        for (int c = 0; c < 3; c++)
            sum[c] +=
                weight * (material_maps[map].is_srgb ? world->linear[bytes[c]] : bytes[c] / 255.0);
    }
    return (ref_rgba){vec3_scale(vec3_from(sum), 1 / total), sum[3]};
}

double ref_cover(const ref_world *world, const photic_material *material, photic_map map,
                 ref_spot spot, double alpha) {
    patch_of_texels patch = texels_at(world, material, map, spot);
    bool cuts = material->alpha_mode == PHOTIC_MASK && patch.filter.level == 0;
    double sum = 0;
    for (int tap = 0; tap < patch.filter.taps; tap++) {
        double cover = 0;
        for (int i = 4 * tap; i < 4 * tap + 4; i++)
            cover += patch.texels[i].weight * patch.texels[i].cover;
        sum += cuts ? (float)(alpha * cover) >= material->alpha_cutoff : cover;
    }
    return sum / patch.filter.taps;
}

vec3 ref_sky_place(const stage *stage, vec3 direction) {
    double x = vec3_dot(direction, stage->sky_axes[0]), y = vec3_dot(direction, stage->sky_axes[1]),
           z = vec3_dot(direction, stage->sky_axes[2]);
    return (vec3){0.5 + atan2(x, -z) / (2 * M_PI), atan2(sqrt(x * x + z * z), y) / M_PI, 0};
}

vec3 ref_sky_direction(const stage *stage, double across, double down) {
    double azimuth = 2 * M_PI * (across - 0.5), ring = sin(M_PI * down);
    vec3 direction = vec3_scale(stage->sky_axes[1], cos(M_PI * down));
    direction = vec3_add_scaled(direction, stage->sky_axes[0], ring * sin(azimuth));
    return vec3_add_scaled(direction, stage->sky_axes[2], -ring * cos(azimuth));
}

vec3 ref_sky(const stage *stage, vec3 direction) {
    const float_image *sky = stage->sky;
    if (!sky)
        return stage->sky_color;
    vec3 place = ref_sky_place(stage, direction), sum = {0};
    for (int i = 0; i < 4; i++) {
        tap tap = bilinear_tap(i, place.x * sky->width, place.y * sky->height, sky->width,
                               sky->height, (photic_wrap[]){PHOTIC_REPEAT, PHOTIC_CLAMP});
        sum = vec3_add_scaled(sum, vec3_from_floats(sky->pixels + 3 * tap.texel), tap.weight);
    }
    return vec3_mul(sum, stage->sky_color);
}
