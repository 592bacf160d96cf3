/* OpenEXR files: scanlines or tiles, of any pixel type. The picture is the display window. */
#include "base/memory.h"
#include "helper/helper.h"
#include "image/decode.h"
#include "image/exr_layer.h"
#include "image/primaries.h"
#include "image/raster.h"

#define IMATH_HALF_NO_LOOKUP_TABLE
#include <half.h>
#include <string.h>

typedef struct exr_reader {
    exr_context_t context;
    exr_layer layer;
    exr_attr_box2i_t data, display;
    int64_t data_width, data_height;
    bool is_tiled, needs_helper;
    uint32_t chunk_width, chunk_height;
    bool has_other_primaries;
    transform to_srgb;
    stored_image *image;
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

/* The C core of OpenEXR 3.1 lacks DWA, and gives wrong values for B44 beside other types than half.
 * The C++ library reads both. */
static photic_status choose_decoder(exr_reader *reader, photic_error *error) {
    exr_compression_t compression;
    TRY(check(exr_get_compression(reader->context, reader->layer.part, &compression), error));
    bool is_b44 = compression == EXR_COMPRESSION_B44 || compression == EXR_COMPRESSION_B44A;
    reader->needs_helper =
        compression == EXR_COMPRESSION_DWAA || compression == EXR_COMPRESSION_DWAB;
    const exr_attr_chlist_t *list = reader->layer.channels;
    for (int i = 0; i < list->num_channels; i++) {
        if (list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1)
            return FAIL_INPUT(error, "EXR files with subsampled channels are not supported");
        reader->needs_helper |= is_b44 && list->entries[i].pixel_type != EXR_PIXEL_HALF;
    }
    return PHOTIC_OK;
}

static photic_status read_layout(exr_reader *reader, photic_error *error) {
    exr_const_context_t file = reader->context;
    int part = reader->layer.part;
    exr_storage_t storage;
    TRY(check(exr_get_storage(file, part, &storage), error));
    TRY(check(exr_get_data_window(file, part, &reader->data), error));
    TRY(check(exr_get_display_window(file, part, &reader->display), error));
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return FAIL_INPUT(error, "deep EXR files are not supported");
    reader->data_width = (int64_t)reader->data.max.x - reader->data.min.x + 1;
    reader->data_height = (int64_t)reader->data.max.y - reader->data.min.y + 1;
    TRY(image_check_size(reader->data_width, reader->data_height, error));
    reader->is_tiled = storage == EXR_STORAGE_TILED;
    int32_t width = MAX_READ_SIDE, height = 0;
    TRY(check(reader->is_tiled ? exr_get_tile_sizes(file, part, 0, 0, &width, &height)
                               : exr_get_scanlines_per_chunk(file, part, &height),
              error));
    if (width < 1 || height < 1)
        return check(EXR_ERR_INVALID_ATTR, error);
    reader->chunk_width = (uint32_t)width;
    reader->chunk_height = (uint32_t)height;
    return PHOTIC_OK;
}

/* A map of normals or other numbers has no primaries, whatever its file says. */
static void read_primaries(exr_reader *reader) {
    exr_attr_chromaticities_t c;
    if (reader->image->form == FORM_NUMBERS ||
        exr_attr_get_chromaticities(reader->context, reader->layer.part, "chromaticities", &c))
        return;
    chromaticities from = {
        {{c.red_x, c.red_y}, {c.green_x, c.green_y}, {c.blue_x, c.blue_y}, {c.white_x, c.white_y}}};
    reader->has_other_primaries = primaries_to_srgb(&from, &reader->to_srgb);
}

/* Shows what lies in the display window of `count` pixels from (x, y) of the data window. */
static void show(const exr_reader *reader, int64_t x, int64_t y, int64_t count, float *rgba) {
    stored_image *image = reader->image;
    x += (int64_t)reader->data.min.x - reader->display.min.x;
    y += (int64_t)reader->data.min.y - reader->display.min.y;
    int64_t first = MAX(x, 0), end = MIN(x + count, (int64_t)image->width);
    if (y < 0 || y >= image->height || first >= end)
        return;
    if (reader->has_other_primaries)
        primaries_convert(&reader->to_srgb, rgba, (size_t)count);
    stored_image_put(image, (size_t)y, (size_t)first, (size_t)(end - first),
                     rgba + 4 * (first - x));
}

static void fill(float *rgba, size_t count, float alpha) {
    for (size_t i = 0; i < 4 * count; i++)
        rgba[i] = i % 4 == 3 ? alpha : 0;
}

/* The file's samples are little-endian. */
static float sample_value(const uint8_t *bytes, exr_pixel_type_t type) {
    if (type == EXR_PIXEL_HALF)
        return imath_half_to_float((uint16_t)(bytes[0] | bytes[1] << 8));
    return (float)sample_read(bytes, type == EXR_PIXEL_FLOAT ? SAMPLE_FLOAT : SAMPLE_INT32,
                              !HOST_IS_LITTLE_ENDIAN);
}

/* In place of the library's own routines, which in version 3.1 scramble four half channels and
 * crash when one is left out. (x, y) is the chunk's first pixel. */
static exr_result_t unpack(const exr_reader *reader, const exr_decode_pipeline_t *pipeline,
                           int64_t x, int64_t y) {
    const uint8_t *row = pipeline->unpacked_buffer;
    size_t width = (size_t)pipeline->chunk.width;
    float *rgba = memory_allocate(width, rgba_size(DEPTH_FLOATS));
    if (!rgba)
        return EXR_ERR_OUT_OF_MEMORY;
    for (int line = 0; line < pipeline->chunk.height; line++) {
        fill(rgba, width, 1);
        for (int index = 0; index < pipeline->channel_count; index++) {
            const exr_coding_channel_info_t *channel = &pipeline->channels[index];
            size_t size = (size_t)channel->bytes_per_element;
            for (size_t c = 0; c < 4; c++)
                for (size_t i = 0; reader->layer.sources[c] == index && i < width; i++)
                    rgba[4 * i + c] = sample_value(row + i * size, channel->data_type);
            row += width * size;
        }
        show(reader, x, y + line, (int64_t)width, rgba);
    }
    free(rgba);
    return EXR_ERR_SUCCESS;
}

static exr_result_t read_chunk(const exr_reader *reader, uint32_t column, uint32_t row) {
    exr_const_context_t file = reader->context;
    int part = reader->layer.part;
    int64_t x = (int64_t)column * reader->chunk_width, y = (int64_t)row * reader->chunk_height;
    exr_chunk_info_t chunk;
    exr_result_t result =
        reader->is_tiled
            ? exr_read_tile_chunk_info(file, part, (int)column, (int)row, 0, 0, &chunk)
            : exr_read_scanline_chunk_info(file, part, reader->data.min.y + (int)y, &chunk);
    if (result != EXR_ERR_SUCCESS)
        return result;
    bool is_raw = chunk.compression == EXR_COMPRESSION_NONE;
    if (chunk.width != MIN(reader->chunk_width, reader->data_width - x) ||
        chunk.height != MIN(reader->chunk_height, reader->data_height - y) ||
        (is_raw && chunk.packed_size != chunk.unpacked_size))
        return EXR_ERR_BAD_CHUNK_LEADER;
    exr_decode_pipeline_t pipeline = EXR_DECODE_PIPELINE_INITIALIZER;
    result = exr_decoding_initialize(file, part, &chunk, &pipeline);
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_choose_default_routines(file, part, &pipeline);
    pipeline.unpack_and_convert_fn = NULL;
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_run(file, part, &pipeline);
    if (result == EXR_ERR_SUCCESS)
        result = unpack(reader, &pipeline, x, y);
    exr_decoding_destroy(file, &pipeline);
    return result;
}

static exr_result_t read_chunks(const exr_reader *reader) {
    uint32_t columns = (uint32_t)(reader->data_width - 1) / reader->chunk_width + 1;
    uint32_t rows = (uint32_t)(reader->data_height - 1) / reader->chunk_height + 1;
    exr_result_t failure = EXR_ERR_SUCCESS;
#pragma omp parallel for schedule(dynamic) reduction(max                                           \
                                                     : failure)                                    \
    num_threads(threads_for_pixels((size_t)(reader->data_width * reader->data_height)))
    for (uint32_t i = 0; i < columns * rows; i++)
        if (failure <= EXR_ERR_SUCCESS)
            failure = read_chunk(reader, i % columns, i / columns);
    return failure;
}

static photic_status read_through(helper *helper, const exr_reader *reader, const file_data *file,
                                  float *row, photic_error *error) {
    const exr_layer *layer = &reader->layer;
    exr_request request = {.part = layer->part};
    for (int c = 0; c < 4; c++)
        if (layer->sources[c] >= 0)
            snprintf(request.channels[c], EXR_NAME_BYTES, "%s",
                     layer->channels->entries[layer->sources[c]].name.str);
    size_t width = (size_t)reader->data_width;
    TRY(helper_start(helper, SERVICE_EXR, error));
    helper_allow(helper, file->size + width * (size_t)reader->data_height / PIXELS_PER_BYTE);
    TRY(helper_send(helper, &request, sizeof request, error));
    TRY(helper_send(helper, file->bytes, file->size, error));
    for (int64_t y = 0; y < reader->data_height; y++) {
        TRY(helper_receive(helper, row, width * rgba_size(DEPTH_FLOATS), error));
        show(reader, 0, y, reader->data_width, row);
    }
    return PHOTIC_OK;
}

/* Where the display window has no data it is black, and clear if the picture has alpha. */
static photic_status read_pixels(const exr_reader *reader, const file_data *file,
                                 photic_error *error) {
    stored_image *image = reader->image;
    float *row = memory_allocate((size_t)MAX(image->width, reader->data_width), 4 * sizeof *row);
    if (!row)
        return FAIL_MEMORY(error);
    fill(row, image->width, reader->layer.sources[3] < 0);
    if (memcmp(&reader->data, &reader->display, sizeof reader->data) != 0)
        for (size_t y = 0; y < image->height; y++)
            stored_image_put(image, y, 0, image->width, row);
    helper helper = {0};
    photic_status status = reader->needs_helper ? read_through(&helper, reader, file, row, error)
                                                : check(read_chunks(reader), error);
    helper_stop(&helper);
    free(row);
    return status;
}

static photic_status read_picture(exr_reader *reader, const file_data *file, photic_error *error) {
    if (!exr_choose_layer(reader->context, &reader->layer))
        return FAIL_INPUT(error, "the EXR file has no R, G and B channels");
    TRY(read_layout(reader, error));
    TRY(choose_decoder(reader, error));
    read_primaries(reader);
    const exr_attr_box2i_t *window = &reader->display;
    image_layout layout = {(int64_t)window->max.x - window->min.x + 1,
                           (int64_t)window->max.y - window->min.y + 1, DEPTH_FLOATS, 0};
    TRY(stored_image_begin(reader->image, layout, error));
    return reader->image->pixels ? read_pixels(reader, file, error) : PHOTIC_OK;
}

photic_status exr_decode(const file_data *file, stored_image *image, photic_error *error) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = exr_stay_silent;
    setup.user_data = (void *)file;
    setup.read_fn = read_bytes;
    setup.size_fn = file_size;
    exr_reader reader = {.image = image};
    TRY(check(exr_start_read(&reader.context, "picture", &setup), error));
    photic_status status = read_picture(&reader, file, error);
    exr_finish(&reader.context);
    return status;
}
