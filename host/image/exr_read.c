/* The first part of an OpenEXR file: scanlines or tiles, of any pixel type. */
#include "base/memory.h"
#include "image/decode.h"
#include "image/exr.h"
#include "image/raster.h"

#define IMATH_HALF_NO_LOOKUP_TABLE
#include <half.h>
#include <string.h>

typedef struct exr_reader {
    exr_context_t context;
    exr_attr_box2i_t window;
    exr_compression_t compression;
    bool is_tiled;
    uint32_t chunk_width, chunk_height;
    int sources[4]; /* the file's channel for R, G, B and A, or -1 */
} exr_reader;

static int64_t read_bytes(exr_const_context_t context, void *user, void *buffer, uint64_t size,
                          uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    const file_data *file = user;
    if (offset >= file->size)
        return 0;
    size = MIN(size, file->size - offset);
    memcpy(buffer, file->bytes + offset, size);
    return (int64_t)size;
}

static int64_t file_size(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((const file_data *)user)->size;
}

static photic_status check(exr_result_t result, photic_error *error) {
    if (result == EXR_ERR_SUCCESS)
        return PHOTIC_OK;
    if (result == EXR_ERR_OUT_OF_MEMORY)
        return FAIL_MEMORY(error);
    return FAIL_INPUT(error, "damaged EXR file: %s", exr_get_default_error_message(result));
}

/* The channel called `name`, or else the first layer's, as in "beauty.R". */
static int find_channel(const exr_attr_chlist_t *list, const char *name, bool in_layers) {
    for (int i = 0; i < list->num_channels; i++) {
        const char *full = list->entries[i].name.str;
        const char *dot = strrchr(full, '.');
        if (strcmp(in_layers && dot ? dot + 1 : full, name) == 0)
            return i;
    }
    return -1;
}

static photic_status check_channels(const exr_attr_chlist_t *list, exr_compression_t compression,
                                    photic_error *error) {
    bool is_b44 = compression == EXR_COMPRESSION_B44 || compression == EXR_COMPRESSION_B44A;
    for (int i = 0; i < list->num_channels; i++) {
        if (list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1)
            return FAIL_INPUT(error, "EXR files with subsampled channels are not supported");
        /* OpenEXR 3.1 gives wrong values for these. */
        if (is_b44 && list->entries[i].pixel_type != EXR_PIXEL_HALF)
            return FAIL_INPUT(error, "B44 compression is supported for half floats only");
    }
    return PHOTIC_OK;
}

static photic_status choose_channels(exr_reader *reader, photic_error *error) {
    static const char *const names[] = {"R", "G", "B", "A"};
    const exr_attr_chlist_t *list;
    TRY(check(exr_get_channels(reader->context, 0, &list), error));
    TRY(check_channels(list, reader->compression, error));
    int *sources = reader->sources;
    int luminance = find_channel(list, "Y", false);
    bool in_layers = luminance < 0 && find_channel(list, "R", false) < 0;
    for (int c = 0; c < 4; c++)
        sources[c] = find_channel(list, names[c], in_layers);
    if (sources[0] >= 0 && sources[1] >= 0 && sources[2] >= 0)
        return PHOTIC_OK;
    if (list->num_channels == 1 || (luminance >= 0 && list->num_channels == 2 && sources[3] >= 0)) {
        sources[0] = sources[1] = sources[2] = MAX(luminance, 0);
        sources[3] = list->num_channels == 1 ? -1 : sources[3];
        return PHOTIC_OK;
    }
    if (list->num_channels < 1 || list->num_channels > 3)
        return FAIL_INPUT(error, "the EXR file has no R, G and B channels");
    for (int c = 0; c < 4; c++)
        sources[c] = c < list->num_channels ? c : -1;
    return PHOTIC_OK;
}

static photic_status read_layout(exr_reader *reader, photic_error *error) {
    exr_storage_t storage;
    TRY(check(exr_get_storage(reader->context, 0, &storage), error));
    TRY(check(exr_get_compression(reader->context, 0, &reader->compression), error));
    TRY(check(exr_get_data_window(reader->context, 0, &reader->window), error));
    exr_compression_t compression = reader->compression;
    if (compression == EXR_COMPRESSION_DWAA || compression == EXR_COMPRESSION_DWAB)
        return FAIL_INPUT(error, "%s compression is not supported: save the EXR with ZIP or PIZ",
                          compression == EXR_COMPRESSION_DWAA ? "DWAA" : "DWAB");
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return FAIL_INPUT(error, "deep EXR files are not supported");
    reader->is_tiled = storage == EXR_STORAGE_TILED;
    int32_t width = MAX_READ_SIDE, height = 0;
    TRY(check(reader->is_tiled ? exr_get_tile_sizes(reader->context, 0, 0, 0, &width, &height)
                               : exr_get_scanlines_per_chunk(reader->context, 0, &height),
              error));
    if (width < 1 || height < 1)
        return check(EXR_ERR_INVALID_ATTR, error);
    reader->chunk_width = (uint32_t)width;
    reader->chunk_height = (uint32_t)height;
    return PHOTIC_OK;
}

/* The file's samples are little-endian. */
static float sample_value(const uint8_t *bytes, exr_pixel_type_t type) {
    if (type == EXR_PIXEL_HALF)
        return imath_half_to_float((uint16_t)(bytes[0] | bytes[1] << 8));
    return (float)sample_read(bytes, type == EXR_PIXEL_FLOAT ? SAMPLE_FLOAT : SAMPLE_INT32,
                              !HOST_IS_LITTLE_ENDIAN);
}

/* In place of the library's own routines, which in version 3.1 scramble four half channels and
 * crash when one is left out. `corner` is the chunk's first pixel. */
static void unpack(const exr_reader *reader, const exr_decode_pipeline_t *pipeline, float *corner,
                   size_t image_width) {
    const uint8_t *row = pipeline->unpacked_buffer;
    size_t width = (size_t)pipeline->chunk.width;
    for (int y = 0; y < pipeline->chunk.height; y++, corner += 4 * image_width)
        for (int index = 0; index < pipeline->channel_count; index++) {
            const exr_coding_channel_info_t *channel = &pipeline->channels[index];
            size_t size = (size_t)channel->bytes_per_element;
            for (size_t c = 0; c < 4; c++)
                for (size_t x = 0; reader->sources[c] == index && x < width; x++)
                    corner[4 * x + c] = sample_value(row + x * size, channel->data_type);
            row += width * size;
        }
}

static exr_result_t read_chunk(const exr_reader *reader, uint32_t column, uint32_t row,
                               stored_image *image) {
    size_t x = (size_t)column * reader->chunk_width, y = (size_t)row * reader->chunk_height;
    exr_chunk_info_t chunk;
    exr_result_t result =
        reader->is_tiled
            ? exr_read_tile_chunk_info(reader->context, 0, (int)column, (int)row, 0, 0, &chunk)
            : exr_read_scanline_chunk_info(reader->context, 0, reader->window.min.y + (int)y,
                                           &chunk);
    if (result != EXR_ERR_SUCCESS)
        return result;
    bool is_raw = chunk.compression == EXR_COMPRESSION_NONE;
    if ((size_t)chunk.width > image->width - x || (size_t)chunk.height > image->height - y ||
        (is_raw && chunk.packed_size != chunk.unpacked_size))
        return EXR_ERR_BAD_CHUNK_LEADER;
    exr_decode_pipeline_t pipeline = EXR_DECODE_PIPELINE_INITIALIZER;
    result = exr_decoding_initialize(reader->context, 0, &chunk, &pipeline);
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_choose_default_routines(reader->context, 0, &pipeline);
    pipeline.unpack_and_convert_fn = NULL;
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_run(reader->context, 0, &pipeline);
    if (result == EXR_ERR_SUCCESS)
        unpack(reader, &pipeline, image->pixels + 4 * (y * image->width + x), image->width);
    exr_decoding_destroy(reader->context, &pipeline);
    return result;
}

static exr_result_t read_chunks(const exr_reader *reader, stored_image *image) {
    uint32_t columns = (image->width - 1) / reader->chunk_width + 1;
    uint32_t rows = (image->height - 1) / reader->chunk_height + 1;
    exr_result_t failure = EXR_ERR_SUCCESS;
#pragma omp parallel for schedule(dynamic) reduction(max                                           \
                                                     : failure)                                    \
    num_threads(threads_for_pixels((size_t)image->width * image->height))
    for (uint32_t i = 0; i < columns * rows; i++)
        if (failure <= EXR_ERR_SUCCESS)
            failure = read_chunk(reader, i % columns, i / columns, image);
    return failure;
}

static photic_status read_part(exr_reader *reader, stored_image *image, photic_error *error) {
    TRY(read_layout(reader, error));
    TRY(choose_channels(reader, error));
    const exr_attr_box2i_t *window = &reader->window;
    TRY(stored_image_create((int64_t)window->max.x - window->min.x + 1,
                            (int64_t)window->max.y - window->min.y + 1, image, error));
    return check(read_chunks(reader, image), error);
}

photic_status exr_decode(const file_data *file, stored_image *image, photic_error *error) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = exr_stay_silent;
    setup.user_data = (void *)file;
    setup.read_fn = read_bytes;
    setup.size_fn = file_size;
    exr_reader reader = {0};
    TRY(check(exr_start_read(&reader.context, "picture", &setup), error));
    photic_status status = read_part(&reader, image, error);
    exr_finish(&reader.context);
    return status;
}
