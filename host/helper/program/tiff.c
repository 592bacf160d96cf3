/* The first picture of a TIFF file. Grey and RGB keep their depth and their alpha. The other kinds
 * go through libtiff's conversion to premultiplied bytes. */
#include "helper/image.h"
#include "helper/program/program.h"

#ifdef PHOTIC_TIFF_LIBRARY

#include <math.h>
#include <tiffio.h>

typedef struct tiff_api {
    LIBRARY_FUNCTION(TIFFClientOpen);
    LIBRARY_FUNCTION(TIFFGetFieldDefaulted);
    LIBRARY_FUNCTION(TIFFIsTiled);
    LIBRARY_FUNCTION(TIFFReadEncodedStrip);
    LIBRARY_FUNCTION(TIFFComputeStrip);
    LIBRARY_FUNCTION(TIFFReadScanline);
    LIBRARY_FUNCTION(TIFFReadTile);
    LIBRARY_FUNCTION(TIFFRGBAImageBegin);
    LIBRARY_FUNCTION(TIFFRGBAImageGet);
    LIBRARY_FUNCTION(TIFFSetErrorHandler);
} tiff_api;

typedef struct tiff_reader {
    tiff_api api;
    TIFF *file;
    uint32_t width, height;
    uint16_t bits, format, samples, photometric, planar, orientation;
    uint32_t colors; /* samples: 1 or 3 */
    bool has_alpha, is_premultiplied;
    uint32_t block_width, block_height; /* of what is read at once */
    sample_depth depth;
} tiff_reader;

/* libtiff's handler is global, and gets no pointer of ours. */
static char complaint[256];

static void record_error(const char *module, const char *format, va_list arguments) {
    (void)module;
    vsnprintf(complaint, sizeof complaint, format, arguments);
}

#define FAIL_TIFF(error) FAIL_INPUT(error, "cannot decode the TIFF file: %s", complaint)

static tmsize_t read_bytes(thandle_t stream, void *bytes, tmsize_t size) {
    return (tmsize_t)fread(bytes, 1, (size_t)size, stream);
}

static toff_t seek(thandle_t stream, toff_t offset, int origin) {
    return fseeko(stream, (off_t)offset, origin) == 0 ? (toff_t)ftello(stream) : (toff_t)-1;
}

static toff_t file_size(thandle_t stream) {
    toff_t position = seek(stream, 0, SEEK_CUR), size = seek(stream, 0, SEEK_END);
    seek(stream, position, SEEK_SET);
    return size;
}

static void read_fields(tiff_reader *in) {
    __typeof__(TIFFGetFieldDefaulted) *get = in->api.TIFFGetFieldDefaulted;
    uint16_t extra_count = 0, *extras = NULL;
    get(in->file, TIFFTAG_IMAGEWIDTH, &in->width);
    get(in->file, TIFFTAG_IMAGELENGTH, &in->height);
    get(in->file, TIFFTAG_BITSPERSAMPLE, &in->bits);
    get(in->file, TIFFTAG_SAMPLEFORMAT, &in->format);
    get(in->file, TIFFTAG_SAMPLESPERPIXEL, &in->samples);
    get(in->file, TIFFTAG_PLANARCONFIG, &in->planar);
    get(in->file, TIFFTAG_ORIENTATION, &in->orientation);
    get(in->file, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    if (!get(in->file, TIFFTAG_PHOTOMETRIC, &in->photometric))
        in->photometric = in->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB;
    in->colors = in->photometric == PHOTOMETRIC_RGB ? 3 : 1;
    in->has_alpha = in->samples > in->colors;
    in->is_premultiplied = extra_count && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    in->block_width = in->width;
    get(in->file, TIFFTAG_TILEWIDTH, &in->block_width);
    if (!get(in->file, TIFFTAG_TILELENGTH, &in->block_height))
        get(in->file, TIFFTAG_ROWSPERSTRIP, &in->block_height);
}

static bool has_plain_samples(const tiff_reader *in) {
    bool is_float = in->format == SAMPLEFORMAT_IEEEFP;
    return in->photometric <= PHOTOMETRIC_RGB && in->samples >= in->colors &&
           (in->bits == 16 || in->bits == 32 || in->bits == (is_float ? 64 : 8));
}

static double from_half(uint16_t half) {
    int exponent = half >> 10 & 31, fraction = half & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                                 : ldexp(fraction + (exponent ? 1024 : 0), MAX(exponent, 1) - 25);
    return half >> 15 ? -size : size;
}

/* Integers as shares of their range. */
static double sample_at(const tiff_reader *in, const void *samples, size_t i) {
    if (in->format == SAMPLEFORMAT_IEEEFP)
        return in->bits == 16   ? from_half(((const uint16_t *)samples)[i])
               : in->bits == 32 ? ((const float *)samples)[i]
                                : ((const double *)samples)[i];
    uint32_t level = in->bits == 8    ? ((const uint8_t *)samples)[i]
                     : in->bits == 16 ? ((const uint16_t *)samples)[i]
                                      : ((const uint32_t *)samples)[i];
    level ^= in->format == SAMPLEFORMAT_INT ? 1U << (in->bits - 1) : 0;
    return level / (double)(UINT32_MAX >> (32 - in->bits));
}

static void store_pixel(const tiff_reader *in, double rgba[4], void *line, size_t x) {
    if (in->is_premultiplied != (in->depth == DEPTH_FLOATS) && rgba[3] != 1)
        for (int c = 0; c < 3; c++)
            rgba[c] *= !in->is_premultiplied ? rgba[3] : rgba[3] > 0 ? 1 / rgba[3] : 0;
    for (size_t c = 0; c < 4; c++)
        if (in->depth == DEPTH_FLOATS)
            ((float *)line)[4 * x + c] = (float)rgba[c];
        else if (in->depth == DEPTH_WORDS)
            ((uint16_t *)line)[4 * x + c] = (uint16_t)(MIN(rgba[c], 1) * UINT16_MAX + 0.5);
        else
            ((uint8_t *)line)[4 * x + c] = (uint8_t)(MIN(rgba[c], 1) * UINT8_MAX + 0.5);
}

/* The blocks that lie side by side, each with its planes one after the other. */
typedef struct block_row {
    char *bytes;
    size_t blocks, planes;
    size_t samples, block_bytes; /* of a pixel and of a block, in one plane */
} block_row;

static bool read_blocks(const tiff_reader *in, const block_row *row, uint32_t y) {
    const tiff_api *api = &in->api;
    for (size_t i = 0; i < row->blocks * row->planes; i++) {
        void *block = row->bytes + i * row->block_bytes;
        uint16_t plane = (uint16_t)(i % row->planes);
        uint32_t x = (uint32_t)(i / row->planes * in->block_width);
        tmsize_t result =
            api->TIFFIsTiled(in->file) ? api->TIFFReadTile(in->file, block, x, y, 0, plane)
            : row->planes == 1
                ? api->TIFFReadScanline(in->file, block, y, 0)
                : api->TIFFReadEncodedStrip(in->file, api->TIFFComputeStrip(in->file, y, plane),
                                            block, (tmsize_t)row->block_bytes);
        if (result < 0)
            return false;
    }
    return true;
}

static void convert_line(const tiff_reader *in, const block_row *row, size_t y, void *line) {
    size_t plane_step = row->planes > 1 ? row->block_bytes / (in->bits / 8) : 1;
    for (size_t first = 0; first < in->width; first += in->block_width) {
        const char *block = row->bytes + first / in->block_width * row->planes * row->block_bytes;
        for (size_t x = 0; x < MIN(in->block_width, in->width - first); x++) {
            size_t at = (y * in->block_width + x) * row->samples;
            double rgba[4] = {0};
            for (size_t c = 0; c < 3; c++) {
                rgba[c] = c < in->colors ? sample_at(in, block, at + c * plane_step) : rgba[0];
                if (c == 0 && in->photometric == PHOTOMETRIC_MINISWHITE)
                    rgba[c] = 1 - rgba[c];
            }
            rgba[3] = in->has_alpha ? sample_at(in, block, at + in->colors * plane_step) : 1;
            store_pixel(in, rgba, line, first + x);
        }
    }
}

static photic_status send_plain(tiff_reader *in, void *line, photic_error *error) {
    bool is_planar = in->planar == PLANARCONFIG_SEPARATE;
    block_row row = {.blocks = (in->width - 1) / in->block_width + 1,
                     .planes = is_planar ? in->colors + in->has_alpha : 1,
                     .samples = is_planar ? 1 : in->samples};
    if (!in->api.TIFFIsTiled(in->file))
        in->block_height = row.planes > 1 ? MIN(in->block_height, in->height) : 1;
    if (__builtin_mul_overflow((size_t)in->block_width * in->block_height,
                               row.samples * in->bits / 8, &row.block_bytes))
        run_out_of_memory();
    row.bytes = allocate(row.blocks * row.planes, row.block_bytes);
    for (uint32_t y = 0; y < in->height; y++) {
        if (y % in->block_height == 0 && !read_blocks(in, &row, y))
            return FAIL_TIFF(error);
        convert_line(in, &row, y % in->block_height, line);
        answer(line, in->width * rgba_size(in->depth));
    }
    return PHOTIC_OK;
}

static photic_status send_converted(tiff_reader *in, void *line, photic_error *error) {
    char reason[1024];
    TIFFRGBAImage image;
    if (!in->api.TIFFRGBAImageBegin(&image, in->file, 1, reason))
        return FAIL_INPUT(error, "cannot decode the TIFF file: %s", reason);
    image.req_orientation = image.orientation;
    in->is_premultiplied = true;
    uint32_t rows = MIN(in->block_height, in->height);
    uint32_t *pixels = allocate((size_t)in->width * rows, sizeof *pixels);
    for (uint32_t y = 0; y < in->height; y++) {
        image.row_offset = (int)y;
        if (y % rows == 0 &&
            !in->api.TIFFRGBAImageGet(&image, pixels, in->width, MIN(rows, in->height - y)))
            return FAIL_TIFF(error);
        for (size_t x = 0; x < in->width; x++) {
            double rgba[4];
            for (int c = 0; c < 4; c++)
                rgba[c] = (pixels[(size_t)(y % rows) * in->width + x] >> 8 * c & 0xFF) / 255.0;
            store_pixel(in, rgba, line, x);
        }
        answer(line, in->width * rgba_size(in->depth));
    }
    return PHOTIC_OK;
}

static uint32_t order_of(uint16_t orientation) {
    static const uint32_t corners[] = {0, ORDER_FROM_RIGHT, ORDER_FROM_RIGHT | ORDER_FROM_BOTTOM,
                                       ORDER_FROM_BOTTOM};
    return corners[(orientation - 1U) % 4] |
           (orientation >= ORIENTATION_LEFTTOP ? ORDER_COLUMNS : 0);
}

photic_status serve_tiff(photic_error *error) {
    tiff_reader in = {0};
    tiff_api *api = &in.api;
    const library_symbol symbols[] = {
        LIBRARY_SYMBOL(api, TIFFClientOpen),   LIBRARY_SYMBOL(api, TIFFGetFieldDefaulted),
        LIBRARY_SYMBOL(api, TIFFIsTiled),      LIBRARY_SYMBOL(api, TIFFReadEncodedStrip),
        LIBRARY_SYMBOL(api, TIFFComputeStrip), LIBRARY_SYMBOL(api, TIFFReadScanline),
        LIBRARY_SYMBOL(api, TIFFReadTile),     LIBRARY_SYMBOL(api, TIFFRGBAImageBegin),
        LIBRARY_SYMBOL(api, TIFFRGBAImageGet), LIBRARY_SYMBOL(api, TIFFSetErrorHandler)};
    TRY(load_reader(PHOTIC_TIFF_LIBRARY, symbols, COUNT_OF(symbols), error));
    api->TIFFSetErrorHandler(record_error);
    file_data file = receive_any();
    FILE *stream = fmemopen(file.bytes, file.size, "rb");
    if (!stream)
        run_out_of_memory();
    in.file = api->TIFFClientOpen("picture", "r", stream, read_bytes, read_bytes, seek,
                                  (TIFFCloseProc)fclose, file_size, NULL, NULL);
    if (!in.file)
        return FAIL_TIFF(error);
    read_fields(&in);
    bool is_plain = has_plain_samples(&in);
    in.depth = !is_plain || in.bits == 8          ? DEPTH_BYTES
               : in.format == SAMPLEFORMAT_IEEEFP ? DEPTH_FLOATS
                                                  : DEPTH_WORDS;
    image_layout layout = {in.width, in.height, in.depth, order_of(in.orientation)};
    answer(&layout, sizeof layout);
    receive(NULL, 0);
    void *line = allocate(in.width, rgba_size(in.depth));
    return is_plain ? send_plain(&in, line, error) : send_converted(&in, line, error);
}

#else

photic_status serve_tiff(photic_error *error) {
    return FAIL_ABSENT(error, "TIFF", "libtiff", "libtiff-dev");
}

#endif
