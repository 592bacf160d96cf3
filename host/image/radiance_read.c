/* Radiance pictures (.hdr), after Greg Ward's "The RADIANCE File Formats": lines of text, an empty
 * one, the size, and then three mantissas and an exponent for each pixel. */
#include "base/memory.h"
#include "image/decode.h"
#include "image/primaries.h"

#include <locale.h>

enum {
    MAX_LINE = 256,
    EXPONENT_BIAS = 128 + 8,
    /* A line of these lengths may hold each of the four bytes as runs of its own. */
    SHORTEST_PACKED = 8,
    LONGEST_PACKED = 0x7FFF,
    RUN_MARK = 128
};

typedef struct radiance_reader {
    const uint8_t *at, *end;
    double gains[3]; /* by which the pixels have been multiplied */
    chromaticities primaries;
    bool is_xyz;
} radiance_reader;

/* Cuts a long line short. False at the file's end. */
static bool read_text_line(radiance_reader *reader, char line[MAX_LINE]) {
    const uint8_t *end = memchr(reader->at, '\n', (size_t)(reader->end - reader->at));
    if (!end)
        return false;
    size_t length = MIN((size_t)(end - reader->at), MAX_LINE - 1);
    memcpy(line, reader->at, length);
    line[length - (length && line[length - 1] == '\r')] = 0;
    reader->at = end + 1;
    return true;
}

/* Whether the line is `key` and then `count` numbers. */
static bool read_setting(const char *line, const char *key, size_t count, double *numbers,
                         locale_t plain) {
    if (strncmp(line, key, strlen(key)) != 0)
        return false;
    line += strlen(key);
    for (size_t i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtod_l(line, &end, plain);
        if (end == line || !isfinite(numbers[i]))
            return false;
        line = end;
    }
    return true;
}

/* Each program that scales the picture adds a line. */
static void read_settings(radiance_reader *reader, locale_t plain) {
    char line[MAX_LINE];
    while (read_text_line(reader, line) && line[0]) {
        double numbers[8];
        bool is_common = read_setting(line, "EXPOSURE=", 1, numbers, plain);
        if (is_common || read_setting(line, "COLORCORR=", 3, numbers, plain))
            for (int c = 0; c < 3; c++)
                reader->gains[c] *= numbers[is_common ? 0 : c] > 0 ? numbers[is_common ? 0 : c] : 1;
        if (read_setting(line, "PRIMARIES=", 8, numbers, plain))
            memcpy(reader->primaries.xy, numbers, sizeof numbers);
        if (strncmp(line, "FORMAT=", strlen("FORMAT=")) == 0)
            reader->is_xyz = strstr(line, "xyze") != NULL;
    }
}

/* "-Y 480 +X 640": the axis along which the lines follow each other comes first, and y is up. */
static photic_status read_size(radiance_reader *reader, image_layout *layout, photic_error *error) {
    char line[MAX_LINE], *at = line, axes[2];
    if (!read_text_line(reader, line))
        return FAIL_INPUT(error, ENDS_EARLY);
    *layout = (image_layout){.depth = DEPTH_FLOATS};
    for (int i = 0; i < 2; i++) {
        at += strspn(at, " \t");
        if ((at[0] != '+' && at[0] != '-') || (at[1] != 'X' && at[1] != 'Y') ||
            (i && at[1] == axes[0]))
            return FAIL_INPUT(error, "damaged Radiance header: \"%.40s\" is no size", line);
        axes[i] = at[1];
        if (axes[i] == 'X' ? at[0] == '-' : at[0] == '+')
            layout->order |= axes[i] == 'X' ? ORDER_FROM_RIGHT : ORDER_FROM_BOTTOM;
        *(i ? &layout->line_length : &layout->line_count) = strtoll(at + 2, &at, 10);
    }
    layout->order |= axes[0] == 'X' ? ORDER_COLUMNS : 0;
    return PHOTIC_OK;
}

static photic_status unpack_channel(radiance_reader *reader, uint8_t *channel, size_t length,
                                    photic_error *error) {
    for (size_t x = 0; x < length;) {
        if (reader->at == reader->end)
            return FAIL_INPUT(error, ENDS_EARLY);
        bool is_run = *reader->at > RUN_MARK;
        size_t count = *reader->at++ - (is_run ? RUN_MARK : 0), taken = is_run ? 1 : count;
        if (count == 0 || count > length - x)
            return FAIL_INPUT(error, "cannot decode the picture: a run does not fit its line");
        if (taken > (size_t)(reader->end - reader->at))
            return FAIL_INPUT(error, ENDS_EARLY);
        for (size_t i = 0; i < count; i++)
            channel[4 * x++] = reader->at[is_run ? 0 : i];
        reader->at += taken;
    }
    return PHOTIC_OK;
}

/* Mantissas of 1, 1, 1 repeat the last pixel, and several in a row are the digits of one count. */
static photic_status read_plain_line(radiance_reader *reader, uint8_t *rgbe, size_t length,
                                     photic_error *error) {
    for (size_t x = 0, shift = 0; x < length; reader->at += 4) {
        if (reader->end - reader->at < 4)
            return FAIL_INPUT(error, ENDS_EARLY);
        bool repeats = x > 0 && shift <= 8 && memcmp(reader->at, "\1\1\1", 3) == 0;
        size_t count = repeats ? (size_t)reader->at[3] << shift : 1;
        if (count > length - x)
            return FAIL_INPUT(error, "cannot decode the picture: a run does not fit its line");
        for (; count; count--, x++)
            memcpy(rgbe + 4 * x, repeats ? rgbe + 4 * (x - 1) : reader->at, 4);
        shift = repeats ? shift + 8 : 0;
    }
    return PHOTIC_OK;
}

static photic_status read_line(radiance_reader *reader, uint8_t *rgbe, size_t length,
                               photic_error *error) {
    const uint8_t mark[] = {2, 2, (uint8_t)(length >> 8), (uint8_t)length};
    if (length < SHORTEST_PACKED || length > LONGEST_PACKED || reader->end - reader->at < 4 ||
        memcmp(reader->at, mark, sizeof mark) != 0)
        return read_plain_line(reader, rgbe, length, error);
    reader->at += sizeof mark;
    for (int c = 0; c < 4; c++)
        TRY(unpack_channel(reader, rgbe + c, length, error));
    return PHOTIC_OK;
}

/* `rgba` has room for a line of floats, and after that for one of bytes. */
static photic_status read_lines(radiance_reader *reader, image_layout layout, float *rgba,
                                stored_image *image, photic_error *error) {
    size_t length = (size_t)layout.line_length;
    uint8_t *rgbe = (uint8_t *)(rgba + 4 * length);
    float scales[UINT8_MAX + 1][3] = {0};
    for (int exponent = 1; exponent <= UINT8_MAX; exponent++)
        for (int c = 0; c < 3; c++)
            scales[exponent][c] = (float)(ldexp(1, exponent - EXPONENT_BIAS) / reader->gains[c]);
    transform matrix;
    bool converts =
        primaries_to_srgb(reader->is_xyz ? &XYZ_CHROMATICITIES : &reader->primaries, &matrix);
    for (size_t line = 0; line < (size_t)layout.line_count; line++) {
        TRY(read_line(reader, rgbe, length, error));
        for (size_t i = 0; i < 4 * length; i += 4) {
            for (size_t c = 0; c < 3; c++)
                rgba[i + c] = (float)rgbe[i + c] * scales[rgbe[i + 3]][c];
            rgba[i + 3] = 1;
        }
        if (converts)
            primaries_convert(&matrix, rgba, length);
        stored_image_put(image, line, 0, length, rgba);
    }
    return PHOTIC_OK;
}

photic_status radiance_decode(const file_data *file, stored_image *image, photic_error *error) {
    const uint8_t *bytes = (const uint8_t *)file->bytes;
    radiance_reader reader = {.at = bytes, .end = bytes + file->size, .gains = {1, 1, 1}};
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return FAIL_MEMORY(error);
    read_settings(&reader, plain);
    freelocale(plain);
    image_layout layout;
    TRY(read_size(&reader, &layout, error));
    TRY(stored_image_begin(image, layout, error));
    if (!image->pixels)
        return PHOTIC_OK;
    float *rgba = memory_allocate((size_t)layout.line_length, rgba_size(DEPTH_FLOATS) + 4);
    photic_status status =
        rgba ? read_lines(&reader, layout, rgba, image, error) : FAIL_MEMORY(error);
    free(rgba);
    return status;
}
