/* PNG, through libpng, which unlike stb needs no second copy of the picture. */
#include "base/memory.h"
#include "image/decode.h"
#include "image/raster.h"

#include <png.h>

typedef struct png_reader {
    file_data rest;
    photic_error failure;
    uint8_t *line;
} png_reader;

static void read_bytes(png_structp png, png_bytep out, size_t size) {
    file_data *rest = &((png_reader *)png_get_io_ptr(png))->rest;
    if (size > rest->size)
        png_error(png, "the file ends early");
    memcpy(out, rest->bytes, size);
    *rest = (file_data){rest->bytes + size, rest->size - size};
}

static void fail(png_structp png, png_const_charp message) {
    png_reader *reader = png_get_error_ptr(png);
    error_format(&reader->failure, PHOTIC_ERROR_INPUT, "cannot decode the picture: %s", message);
    png_longjmp(png, 1);
}

static void stay_silent(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

/* Viewers show a file whose checksums are wrong, and leave gamma and profiles to the user. */
static void read_header(png_structp png, png_infop info, png_reader *reader) {
    png_set_read_fn(png, reader, read_bytes);
    png_set_user_limits(png, INT32_MAX, INT32_MAX);
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    if (HOST_IS_LITTLE_ENDIAN)
        png_set_swap(png);
}

/* An interlaced file holds seven small pictures, whose pixels lie spread over the whole. */
static void read_passes(png_structp png, uint8_t *line, stored_image *image) {
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++) {
        size_t columns = PNG_PASS_COLS(image->width, pass);
        for (size_t row = 0; columns && row < PNG_PASS_ROWS(image->height, pass); row++) {
            png_read_row(png, line, NULL);
            for (size_t x = 0; x < columns; x++)
                stored_image_put(image, PNG_ROW_FROM_PASS_ROW(row, pass),
                                 PNG_COL_FROM_PASS_COL(x, pass), 1,
                                 line + x * rgba_size(image->depth));
        }
    }
}

static photic_status read_picture(png_structp png, png_infop info, png_reader *reader,
                                  stored_image *image, photic_error *error) {
    if (setjmp(png_jmpbuf(png)))
        return FAIL_INPUT(error, "%s", reader->failure.message);
    read_header(png, info, reader);
    image_layout layout = {png_get_image_width(png, info), png_get_image_height(png, info),
                           png_get_bit_depth(png, info) > 8 ? DEPTH_WORDS : DEPTH_BYTES, 0};
    TRY(stored_image_begin(image, layout, error));
    if (!image->pixels)
        return PHOTIC_OK;
    if (!(reader->line = memory_allocate(image->width, rgba_size(image->depth))))
        return FAIL_MEMORY(error);
    png_read_update_info(png, info);
    bool is_interlaced = png_get_interlace_type(png, info) != PNG_INTERLACE_NONE;
    if (is_interlaced)
        read_passes(png, reader->line, image);
    for (size_t y = 0; !is_interlaced && y < image->height; y++) {
        png_read_row(png, reader->line, NULL);
        stored_image_put(image, y, 0, image->width, reader->line);
    }
    png_read_end(png, NULL);
    return PHOTIC_OK;
}

photic_status png_decode(const file_data *file, stored_image *image, photic_error *error) {
    png_reader reader = {.rest = *file};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, fail, stay_silent);
    png_infop info = png_create_info_struct(png);
    photic_status status =
        info ? read_picture(png, info, &reader, image, error) : FAIL_MEMORY(error);
    png_destroy_read_struct(&png, &info, NULL);
    free(reader.line);
    return status;
}
