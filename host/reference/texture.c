#include "reference/texture.h"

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

ref_rgba ref_texture(const ref_world *world, const photic_texture *texture, vec3 uv, bool srgb) {
    const byte_image *image = &world->scene->images.items[texture->image];
    uv.z = 1;
    double x = vec3_dot(vec3_from_floats(texture->transform), uv) * image->width;
    double y = (1 - vec3_dot(vec3_from_floats(texture->transform + 3), uv)) * image->height;
    if (texture->nearest)
        x = floor(x) + 0.5, y = floor(y) + 0.5;
    double sum[4] = {0};
    for (int i = 0; i < 4; i++) {
        tap tap = bilinear_tap(i, x, y, image->width, image->height, texture->wrap);
        const uint8_t *bytes = image->pixels + 4 * tap.texel;
        for (int c = 0; c < 4; c++)
            sum[c] += tap.weight * (srgb && c < 3 ? world->linear[bytes[c]] : bytes[c] / 255.0);
    }
    return (ref_rgba){vec3_from(sum), sum[3]};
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
