#include "flatten/sky.h"

#include "flatten/choice.h"

#include <string.h>

enum {
    MOST_COLUMNS = 1024,
    MOST_ROWS = 512
};

/* BSDF sampling finds the sky's even glow well, so this much of the mean is taken off before
 * sampling by brightness (Karlík et al., "MIS Compensation", 2019). */
static const double GLOW_LEFT_TO_BSDF = 0.75;
static const double LEAST_SHARE_KEPT = 0.05;

static vec3 texel(const float_image *picture, size_t x, size_t y) {
    return vec3_from_floats(picture->pixels + 3 * (y * picture->width + x));
}

/* The mean over a texel of the bilinear filter, along one axis. */
static double spread(double before, double at, double after) {
    return 0.75 * at + 0.125 * (before + after);
}

static double column_brightness(const float_image *picture, size_t x, size_t y) {
    return spread(luminance(texel(picture, x, y ? y - 1 : 0)), luminance(texel(picture, x, y)),
                  luminance(texel(picture, x, MIN(y + 1, picture->height - 1))));
}

/* Sums each cell's brightness, and the sky's means. */
static void measure(flat_sky *sky, double *brightness) {
    const float_image *picture = sky->picture;
    size_t width = picture->width;
    double texels_a_cell = (double)width * picture->height / sky->cells[0] / sky->cells[1];
    for (size_t y = 0; y < picture->height; y++) {
        double *cells = brightness + y * sky->cells[1] / picture->height * sky->cells[0];
        vec3 sum = {0, 0, 0};
        double before = column_brightness(picture, width - 1, y);
        double at = column_brightness(picture, 0, y);
        for (uint32_t x = 0; x < width; x++) {
            double after = column_brightness(picture, x + 1 < width ? x + 1 : 0, y);
            cells[x * sky->cells[0] / picture->width] += spread(before, at, after) / texels_a_cell;
            sum = vec3_add(sum, texel(picture, x, y));
            before = at, at = after;
        }
        double top = cos(M_PI * (double)y / picture->height);
        double bottom = cos(M_PI * (double)(y + 1) / picture->height);
        sky->mean = vec3_add_scaled(sky->mean, sum, (top - bottom) / 2 / (double)width);
        top = fmax(top, 0), bottom = fmax(bottom, 0);
        sky->from_above =
            vec3_add_scaled(sky->from_above, sum, (top * top - bottom * bottom) / (double)width);
    }
}

static photic_status fill_tables(flat_sky *sky, uint32_t *tables, photic_error *error) {
    uint32_t columns = sky->cells[0];
    uint32_t rows = sky->cells[1];
    double *brightness = memory_allocate_zeroed((size_t)columns * rows, sizeof *brightness);
    if (!brightness)
        return FAIL_MEMORY(error);
    measure(sky, brightness);
    double glow = GLOW_LEFT_TO_BSDF * luminance(sky->mean);
    double row_weights[MOST_ROWS];
    for (size_t y = 0; y < rows; y++) {
        double *row = brightness + y * columns;
        for (size_t x = 0; x < columns; x++)
            row[x] = MAX(row[x] - glow, LEAST_SHARE_KEPT * row[x]);
        row_weights[y] =
            choice_fill(tables + choice_words(rows) + y * choice_words(columns), row, columns) *
            sin(M_PI * ((double)y + 0.5) / rows);
    }
    choice_fill(tables, row_weights, rows);
    free(brightness);
    return PHOTIC_OK;
}

photic_status flat_sky_create(const float_image *picture, bool for_sampling, flat_sky *sky,
                              photic_error *error) {
    *sky = (flat_sky){0};
    size_t floats = 3 * (size_t)picture->width * picture->height;
    size_t words = floats + SPARE_WORDS;
    if (for_sampling) {
        sky->cells[0] = MIN(picture->width, MOST_COLUMNS);
        sky->cells[1] = MIN(picture->height, MOST_ROWS);
        sky->tables = (uint32_t)floats;
        words += choice_words(sky->cells[1]) + sky->cells[1] * choice_words(sky->cells[0]);
    }
    if (words > UINT32_MAX)
        return FAIL_INPUT(error, "the sky picture exceeds 16 GiB");
    uint32_t *memory = memory_allocate_aligned(words, sizeof *memory);
    if (!memory)
        return FAIL_MEMORY(error);
    memcpy(memory, picture->pixels, floats * sizeof(float));
    memset(memory + words - SPARE_WORDS, 0, SPARE_WORDS * sizeof *memory);
    sky->picture = picture;
    sky->memory = (memory_block){memory, words * sizeof *memory};
    return for_sampling ? fill_tables(sky, memory + floats, error) : PHOTIC_OK;
}
