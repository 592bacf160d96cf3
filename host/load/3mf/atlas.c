/* Square cells whose sides are powers of two lie along a Z-order curve, the largest first, and so
 * leave no gaps. A triangle fills half of its cell, and one more texel continues its colours. */
#include "load/3mf/paint.h"

enum {
    LEAST_SIDE = 4,
    TEXEL_BUDGET = 1 << 23 /* for a whole document: two seconds of painting */
};

static uint64_t cell_side(int level) {
    return (uint64_t)LEAST_SIDE << level;
}

/* As fine as the finest texture along the triangle's longest edge. */
static int wanted_level(const layer_stack *stack, const photic_scene *scene) {
    double longest = 0;
    for (const layer *layer = stack->layers; layer < stack->layers + stack->count; layer++)
        for (int corner = 0; layer->texture && corner < 3; corner++) {
            const byte_image *image = &scene->images.items[layer->texture->map.image];
            const double *a = layer->values[corner], *b = layer->values[(corner + 1) % 3];
            double length =
                fmax(fabs(a[0] - b[0]) * image->width, fabs(a[1] - b[1]) * image->height);
            /* Single texels are meant to show, as sharp squares. */
            longest = fmax(longest, layer->texture->map.nearest ? 16 * length : length);
        }
    int level = 0;
    while (level + 1 < ATLAS_LEVELS && (double)cell_side(level) < longest)
        level++;
    return level;
}

void atlas_reserve(atlas *atlas, const layer_stack *stack, const photic_scene *scene) {
    atlas->cells[wanted_level(stack, scene)]++;
}

static uint64_t count_texels(const atlas *atlas) {
    uint64_t texels = 0;
    for (int level = 0; level < ATLAS_LEVELS; level++)
        texels += atlas->cells[level] * cell_side(level) * cell_side(level);
    return texels;
}

photic_status atlas_create(atlas *atlas, document *document, photic_error *error) {
    /* Half of what is left stays for later objects. */
    uint64_t room = (TEXEL_BUDGET - document->texels_baked) / 2;
    for (; count_texels(atlas) > room && atlas->levels_dropped < ATLAS_LEVELS;
         atlas->levels_dropped++)
        for (int level = 1; level < ATLAS_LEVELS; level++) {
            atlas->cells[level - 1] += atlas->cells[level];
            atlas->cells[level] = 0;
        }
    uint64_t texels = count_texels(atlas), start = 0;
    atlas->image = -1;
    if (texels == 0 || texels > room)
        return PHOTIC_OK;
    document->texels_baked += texels;
    for (int level = ATLAS_LEVELS - 1; level >= 0; level--) {
        uint64_t count = atlas->cells[level];
        atlas->cells[level] = start;
        start += count * cell_side(level) * cell_side(level);
    }
    byte_image image = {.width = LEAST_SIDE, .height = LEAST_SIDE};
    while ((uint64_t)image.width * image.height < texels)
        *(image.width == image.height ? &image.width : &image.height) *= 2;
    if (!(image.pixels = memory_allocate_zeroed((size_t)image.width * image.height, 4)))
        return FAIL_MEMORY(error);
    uint32_t index;
    TRY(scene_add_image(document->scene, &image, "blended layers", &index, error));
    atlas->image = (int32_t)index;
    return PHOTIC_OK;
}

static size_t even_bits(uint64_t code) {
    size_t value = 0;
    for (int bit = 0; code; bit++, code >>= 2)
        value |= (code & 1) << bit;
    return value;
}

void atlas_paint(atlas *atlas, const layer_stack *stack, photic_scene *scene, float uvs[6]) {
    const byte_image *image = &scene->images.items[atlas->image];
    int level = MAX(wanted_level(stack, scene) - atlas->levels_dropped, 0);
    size_t side = cell_side(level);
    size_t left = even_bits(atlas->cells[level]), top = even_bits(atlas->cells[level] >> 1);
    atlas->cells[level] += side * side;
    /* The corners lie on the centres of texels, so that filtering stays within the cell. */
    double leg = (double)side - 1;
    for (size_t corner = 0; corner < 3; corner++) {
        uvs[2 * corner] = (float)(((double)left + 0.5 + (corner == 1) * leg) / image->width);
        uvs[2 * corner + 1] =
            (float)(1 - ((double)top + 0.5 + (corner == 2) * leg) / image->height);
    }
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_brief_work(side > 32))
    for (size_t y = 0; y < side; y++)
        for (size_t x = 0; x < MIN(side, side + 1 - y); x++) {
            double weights[3] = {1 - (double)(x + y) / leg, (double)x / leg, (double)y / leg};
            double rgba[4];
            layers_blend(stack, scene, weights, rgba);
            uint8_t *texel = image->pixels + 4 * ((top + y) * image->width + left + x);
            for (int i = 0; i < 4; i++)
                texel[i] = (uint8_t)(UINT8_MAX * (i < 3 ? linear_to_srgb(rgba[i]) : rgba[i]) + 0.5);
        }
}
