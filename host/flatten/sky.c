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
/* A tile is sampled evenly if its brightest cell is within this factor of its darkest. */
static const double EVEN_CONTRAST = 2;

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

/* Along one axis, the first of the texels that a cell overlaps, and the end of them. */
static size_t first_texel(size_t cell, size_t cells, size_t texels) {
    return cell * texels / cells;
}

static size_t texels_end(size_t cell, size_t cells, size_t texels) {
    return ((cell + 1) * texels + cells - 1) / cells;
}

/* Sets the brightness of a row's texels, and adds the row to the sky's means. */
static void measure_row(flat_sky *sky, size_t y, double *row) {
    const float_image *picture = sky->picture;
    size_t width = picture->width;
    vec3 sum = {0, 0, 0};
    double before = column_brightness(picture, width - 1, y);
    double at = column_brightness(picture, 0, y);
    for (size_t x = 0; x < width; x++) {
        double after = column_brightness(picture, x + 1 < width ? x + 1 : 0, y);
        row[x] = spread(before, at, after);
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

/* Gives each cell the mean brightness of the texels that it overlaps. */
static void measure(flat_sky *sky, size_t columns, size_t rows, double *brightness, double *row) {
    size_t width = sky->picture->width, height = sky->picture->height, measured = 0;
    for (size_t down = 0; down < rows; down++) {
        size_t top = first_texel(down, rows, height), bottom = texels_end(down, rows, height);
        for (size_t y = top; y < bottom; y++) {
            if (y == measured)
                measure_row(sky, measured++, row);
            for (size_t across = 0; across < columns; across++) {
                size_t left = first_texel(across, columns, width);
                size_t right = texels_end(across, columns, width);
                double sum = 0;
                for (size_t x = left; x < right; x++)
                    sum += row[x];
                brightness[down * columns + across] +=
                    sum / (double)((right - left) * (bottom - top));
            }
        }
    }
}

static size_t tile_words(const flat_sky *sky) {
    return indexed_choice_words(sky->cells[1]) +
           sky->cells[1] * indexed_choice_words(sky->cells[0]);
}

/* Writes the tables of a tile whose rows of cells lie `stride` apart. Gives its weight. */
static double fill_tile(const flat_sky *sky, size_t tile, const double *cells, size_t stride,
                        uint32_t *tables) {
    uint32_t columns = sky->cells[0], rows = sky->cells[1];
    double row_weights[MOST_ROWS / SKY_ROWS];
    for (size_t i = 0; i < rows; i++) {
        uint32_t *table = tables + indexed_choice_words(rows) + i * indexed_choice_words(columns);
        size_t y = tile / SKY_COLUMNS * rows + i;
        row_weights[i] = indexed_choice_fill(table, cells + i * stride, columns) *
                         sin(M_PI * ((double)y + 0.5) / (rows * SKY_ROWS));
    }
    return indexed_choice_fill(tables, row_weights, rows);
}

/* Leaves only what is worth sampling, and tells whether the tile was about evenly bright. */
static bool trim_tile(const flat_sky *sky, double *cells, size_t stride) {
    double glow = GLOW_LEFT_TO_BSDF * luminance(sky->mean), least = INFINITY, most = 0;
    for (size_t y = 0; y < sky->cells[1]; y++)
        for (double *cell = cells + y * stride; cell < cells + y * stride + sky->cells[0]; cell++) {
            least = fmin(least, *cell), most = fmax(most, *cell);
            *cell = MAX(*cell - glow, LEAST_SHARE_KEPT * *cell);
        }
    return most <= EVEN_CONTRAST * least;
}

/* A row's even tiles share their tables, which then stay in a processor's cache. */
static void fill_tiles(const flat_sky *sky, double *brightness, uint32_t *words) {
    size_t stride = (size_t)sky->cells[0] * SKY_COLUMNS;
    uint32_t *offsets = words + sky->tables + indexed_choice_words(SKY_SOURCES), even = NONE;
    double weights[SKY_SOURCES], ones[MOST_COLUMNS / SKY_COLUMNS];
    for (size_t i = 0; i < COUNT_OF(ones); i++)
        ones[i] = 1;
    for (size_t tile = 0; tile < SKY_SOURCES; tile++) {
        double *cells = brightness + tile / SKY_COLUMNS * sky->cells[1] * stride +
                        tile % SKY_COLUMNS * sky->cells[0];
        bool is_even = trim_tile(sky, cells, stride);
        offsets[tile] = (uint32_t)(offsets + SKY_SOURCES + tile * tile_words(sky) - words);
        weights[tile] = fill_tile(sky, tile, cells, stride, words + offsets[tile]);
        even = tile % SKY_COLUMNS ? even : NONE;
        if (is_even && even == NONE)
            fill_tile(sky, tile, ones, 0, words + (even = offsets[tile]));
        offsets[tile] = is_even ? even : offsets[tile];
    }
    indexed_choice_fill(words + sky->tables, weights, SKY_SOURCES);
}

static photic_status fill_tables(flat_sky *sky, photic_error *error) {
    size_t columns = (size_t)sky->cells[0] * SKY_COLUMNS, rows = (size_t)sky->cells[1] * SKY_ROWS;
    double *brightness =
        memory_allocate_zeroed(columns * rows + sky->picture->width, sizeof *brightness);
    if (!brightness)
        return FAIL_MEMORY(error);
    measure(sky, columns, rows, brightness, brightness + columns * rows);
    fill_tiles(sky, brightness, sky->memory.bytes);
    free(brightness);
    return PHOTIC_OK;
}

photic_status flat_sky_create(const float_image *picture, bool for_sampling, flat_sky *sky,
                              photic_error *error) {
    *sky = (flat_sky){0};
    size_t floats = 3 * (size_t)picture->width * picture->height;
    size_t words = floats + SPARE_WORDS;
    if (for_sampling) {
        sky->cells[0] = (MIN(picture->width, MOST_COLUMNS) - 1) / SKY_COLUMNS + 1;
        sky->cells[1] = (MIN(picture->height, MOST_ROWS) - 1) / SKY_ROWS + 1;
        sky->tables = (uint32_t)floats;
        words += indexed_choice_words(SKY_SOURCES) + SKY_SOURCES * (1 + tile_words(sky));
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
    return for_sampling ? fill_tables(sky, error) : PHOTIC_OK;
}
