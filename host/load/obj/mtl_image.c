/* MTL does not say what kind of image a map is, so the texels have to. */
#include "load/obj/mtl.h"

enum {
    NEARLY_CLEAR = 32,
    NEARLY_SOLID = 224,
    /* A flat normal map is (128, 128, 255). */
    NORMAL_LEAST_BLUE = 170,
    NORMAL_CENTRE = 128,
    NORMAL_MOST_TILT = 40
};

/* From black to white, as a share of the image's width. */
static const double height_range = 0.005;

void mtl_image_examine(const byte_image *image, mtl_image *facts) {
    size_t count = (size_t)image->width * image->height;
    size_t histogram[4][UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < 4 * count; i += 4)
        for (size_t channel = 0; channel < 4; channel++)
            histogram[channel][image->pixels[i + channel]]++;
    double means[4] = {0};
    for (int channel = 0; channel < 4; channel++) {
        size_t clear = 0, solid = 0;
        for (int level = 0; level <= UINT8_MAX; level++) {
            means[channel] += level * (double)histogram[channel][level] / (double)count;
            clear += level < NEARLY_CLEAR ? histogram[channel][level] : 0;
            solid += level >= NEARLY_SOLID ? histogram[channel][level] : 0;
        }
        /* A cut-out is solid but for its soft edge. */
        facts->modes[channel] = count - clear - solid > solid ? PHOTIC_BLEND
                                : clear || solid < count      ? PHOTIC_MASK
                                                              : PHOTIC_OPAQUE;
    }
    facts->has_alpha = histogram[3][UINT8_MAX] < count && histogram[3][0] < count;
    facts->holds_normals = means[2] > NORMAL_LEAST_BLUE &&
                           fabs(means[0] - NORMAL_CENTRE) < NORMAL_MOST_TILT &&
                           fabs(means[1] - NORMAL_CENTRE) < NORMAL_MOST_TILT &&
                           means[2] - fmax(means[0], means[1]) > NORMAL_MOST_TILT;
    facts->examined = true;
}

/* The image repeats. */
static double height_at(const byte_image *image, size_t x, size_t y) {
    const uint8_t *texel =
        image->pixels + 4 * (y % image->height * image->width + x % image->width);
    return (texel[0] + texel[1] + texel[2]) / (3.0 * UINT8_MAX);
}

photic_status mtl_image_add_normals(photic_scene *scene, int32_t heights, int32_t *normals,
                                    photic_error *error) {
    const byte_image *from = &scene->images.items[heights];
    size_t width = from->width, height = from->height;
    byte_image image = {from->width, from->height, memory_allocate(width * height, 4)};
    if (!image.pixels)
        return FAIL_MEMORY(error);
    double slope_scale = height_range * (double)width / 2;
#pragma omp parallel for schedule(guided) num_threads(threads_for_bytes(4 * width * height))
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            double rightward = height_at(from, x + 1, y) - height_at(from, x + width - 1, y);
            double upward = height_at(from, x, y + height - 1) - height_at(from, x, y + 1);
            vec3 normal =
                vec3_normalize((vec3){-rightward * slope_scale, -upward * slope_scale, 1});
            uint8_t *texel = image.pixels + 4 * (y * width + x);
            for (int axis = 0; axis < 3; axis++)
                texel[axis] = (uint8_t)(NORMAL_CENTRE + vec3_at(normal, axis) * UINT8_MAX / 2);
            texel[3] = UINT8_MAX;
        }
    uint32_t index;
    TRY(scene_add_image(scene, &image, "normals from a height map", &index, error));
    *normals = (int32_t)index;
    return PHOTIC_OK;
}
