#include "load/common/image_use.h"

#include "base/threads.h"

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

static void examine(const byte_image *image, image_use *facts) {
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

const image_use *image_examine(const photic_scene *scene, image_use *uses, int32_t image) {
    if (!uses[image].examined)
        examine(&scene->images.items[image], &uses[image]);
    return &uses[image];
}

/* The image repeats. `fine` may be NULL. */
static double height_at(const byte_image *image, const float *fine, size_t x, size_t y) {
    size_t at = y % image->height * image->width + x % image->width;
    if (fine)
        return fine[at];
    const uint8_t *texel = image->pixels + 4 * at;
    return (texel[0] + texel[1] + texel[2]) / (3.0 * UINT8_MAX);
}

static photic_status add_normals(photic_scene *scene, const byte_image *from, const float *fine,
                                 image_use *use, photic_error *error) {
    size_t width = from->width, height = from->height;
    byte_image image = {from->width, from->height, memory_allocate(width * height, 4)};
    if (!image.pixels)
        return FAIL_MEMORY(error);
    double slope_scale = height_range * (double)width / 2 * use->normals_scale;
#pragma omp parallel for schedule(guided)                                                          \
    num_threads(threads_for_brief_work(4 * width * height > HUGE_PAGE))
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            double rightward =
                height_at(from, fine, x + 1, y) - height_at(from, fine, x + width - 1, y);
            double upward =
                height_at(from, fine, x, y + height - 1) - height_at(from, fine, x, y + 1);
            vec3 normal =
                vec3_normalize((vec3){-rightward * slope_scale, -upward * slope_scale, 1});
            normal = vec3_is_finite(normal) ? normal : (vec3){0, 0, 1};
            uint8_t *texel = image.pixels + 4 * (y * width + x);
            for (int axis = 0; axis < 3; axis++)
                texel[axis] = (uint8_t)(NORMAL_CENTRE + vec3_at(normal, axis) * UINT8_MAX / 2);
            texel[3] = UINT8_MAX;
        }
    uint32_t index;
    TRY(scene_add_image(scene, &image, "normals from a height map", &index, error));
    use->normals = (int32_t)index;
    return PHOTIC_OK;
}

/* The first material's scale goes into the map, since a byte cannot hold the gentle slopes that a
 * large scale is meant for. Other materials share that map. */
photic_status image_heights_to_normals(photic_scene *scene, image_use *uses,
                                       photic_material *material, photic_error *error) {
    photic_texture *map = &material->maps[PHOTIC_MAP_NORMAL];
    image_use *use = &uses[map->image];
    if (!use->normals) {
        const byte_image *heights = &scene->images.items[map->image];
        float *fine = NULL;
        if (use->path)
            TRY(fine_heights_read(use->path, &fine, heights->width, heights->height, error));
        use->normals_scale = material->normal_scale != 0 ? material->normal_scale : 1;
        photic_status status = add_normals(scene, heights, fine, use, error);
        free(fine);
        TRY(status);
    }
    map->image = use->normals;
    material->normal_scale = (float)(material->normal_scale / use->normals_scale);
    return PHOTIC_OK;
}
