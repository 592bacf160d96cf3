/* OpenEXR's core writes the header and the table of chunks. The ZIP chunks are made here, with
 * libdeflate and on every core, since the library compresses them one at a time with zlib. */
#include "base/memory.h"
#include "image/encode.h"
#include "image/exr.h"

#include <errno.h>
#include <libdeflate.h>

enum {
    ZIP_ROWS = 16,
    ZIP_LEVEL = 1,
    MAX_CHANNELS = 4 * (PHOTIC_PASS_COUNT + 1)
};

typedef struct exr_channel {
    const raster *layer;
    size_t index;
} exr_channel;

typedef struct exr_writer {
    exr_context_t context;
    FILE *stream;
    uint64_t position;
    int write_errno; /* errno belongs to whichever thread wrote */
    size_t width, height;
    exr_channel channels[MAX_CHANNELS]; /* sorted by name, as the format stores them */
    size_t channel_count;
} exr_writer;

/* One thread's room for a chunk. */
typedef struct chunk_buffers {
    struct libdeflate_compressor *compressor;
    uint8_t *raw, *shuffled, *compressed;
} chunk_buffers;

static int64_t write_bytes(exr_const_context_t context, void *user, const void *bytes,
                           uint64_t size, uint64_t offset, exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    exr_writer *writer = user;
    if ((offset != writer->position && fseeko(writer->stream, (off_t)offset, SEEK_SET) != 0) ||
        fwrite(bytes, 1, size, writer->stream) != size) {
        writer->write_errno = errno;
        return -1;
    }
    writer->position = offset + size;
    return (int64_t)size;
}

static const char *channel_name(const exr_channel *channel) {
    return channel->layer->names[channel->index];
}

static int compare_channels(const void *a, const void *b) {
    return strcmp(channel_name(a), channel_name(b));
}

static exr_result_t write_header(exr_writer *writer) {
    int part;
    exr_result_t result = exr_add_part(writer->context, NULL, EXR_STORAGE_SCANLINE, &part);
    if (result == EXR_ERR_SUCCESS)
        result = exr_initialize_required_attr_simple(writer->context, part, (int32_t)writer->width,
                                                     (int32_t)writer->height, EXR_COMPRESSION_ZIP);
    for (size_t i = 0; i < writer->channel_count && result == EXR_ERR_SUCCESS; i++) {
        const exr_channel *channel = &writer->channels[i];
        bool is_id = channel->layer->type == SAMPLE_INT32;
        result = exr_add_channel(writer->context, part, channel_name(channel),
                                 is_id ? EXR_PIXEL_UINT : EXR_PIXEL_FLOAT,
                                 EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1);
    }
    return result == EXR_ERR_SUCCESS ? exr_write_header(writer->context) : result;
}

static uint8_t *pack_row(const exr_channel *channel, size_t y, uint8_t *out) {
    raster layer = *channel->layer;
    for (size_t pixel = y * layer.width; pixel < (y + 1) * layer.width; pixel++) {
        uint32_t bits;
        if (layer.type == SAMPLE_DOUBLE)
            memcpy(&bits, &(float){(float)raster_sample(&layer, pixel, channel->index)}, 4);
        else
            memcpy(&bits, raster_address(&layer, pixel, channel->index), 4);
        bits = HOST_IS_LITTLE_ENDIAN ? bits : __builtin_bswap32(bits);
        memcpy(out, &bits, sizeof bits);
        out += sizeof bits;
    }
    return out;
}

/* The format's predictor: the even bytes and then the odd ones, each less the one before. */
static void shuffle(const uint8_t *restrict raw, size_t size, uint8_t *restrict out) {
    enum {
        BIAS = 128
    };
    size_t half = size / 2;
    out[0] = raw[0];
    out[half] = (uint8_t)(raw[1] - raw[size - 2] + BIAS);
#pragma omp simd
    for (size_t i = 1; i < half; i++) {
        out[i] = (uint8_t)(raw[2 * i] - raw[2 * i - 2] + BIAS);
        out[half + i] = (uint8_t)(raw[2 * i + 1] - raw[2 * i - 1] + BIAS);
    }
}

/* A chunk that does not shrink is stored raw. */
static const uint8_t *make_chunk(const exr_writer *writer, const chunk_buffers *buffers,
                                 size_t first_row, size_t *size) {
    uint8_t *end = buffers->raw;
    for (size_t y = first_row; y < MIN(first_row + ZIP_ROWS, writer->height); y++)
        for (size_t i = 0; i < writer->channel_count; i++)
            end = pack_row(&writer->channels[i], y, end);
    size_t raw_size = (size_t)(end - buffers->raw);
    shuffle(buffers->raw, raw_size, buffers->shuffled);
    size_t shrunk = libdeflate_zlib_compress(buffers->compressor, buffers->shuffled, raw_size,
                                             buffers->compressed, raw_size - 1);
    *size = shrunk ? shrunk : raw_size;
    return shrunk ? buffers->compressed : buffers->raw;
}

static exr_result_t write_chunks(exr_writer *writer) {
    size_t room = ZIP_ROWS * writer->width * writer->channel_count * sizeof(float);
    exr_result_t result = EXR_ERR_SUCCESS;
#pragma omp parallel num_threads(threads_for_pixels(writer->width * writer->height))
    {
        uint8_t *memory = memory_allocate(3, room);
        chunk_buffers buffers = {0};
        if (memory)
            buffers = (chunk_buffers){libdeflate_alloc_compressor(ZIP_LEVEL), memory, memory + room,
                                      memory + 2 * room};
#pragma omp for ordered schedule(dynamic)
        for (size_t y = 0; y < writer->height; y += ZIP_ROWS) {
            size_t size = 0;
            const uint8_t *chunk =
                buffers.compressor ? make_chunk(writer, &buffers, y, &size) : NULL;
#pragma omp ordered
            if (result == EXR_ERR_SUCCESS)
                result = chunk ? exr_write_scanline_chunk(writer->context, 0, (int)y, chunk, size)
                               : EXR_ERR_OUT_OF_MEMORY;
        }
        libdeflate_free_compressor(buffers.compressor);
        free(memory);
    }
    return result;
}

photic_status exr_encode(const raster *values, const photic_picture *layered, FILE *stream,
                         photic_error *error) {
    raster layers[1 + PHOTIC_PASS_COUNT] = {*values};
    size_t layer_count = 1;
    for (photic_pass pass = 0; layered && pass < PHOTIC_PASS_COUNT; pass++)
        if (layered->passes[pass])
            layers[layer_count++] = raster_of_pass(layered, pass);
    exr_writer writer = {.stream = stream, .width = layers->width, .height = layers->height};
    for (size_t layer = 0; layer < layer_count; layer++)
        for (size_t index = 0; index < layers[layer].channels; index++)
            writer.channels[writer.channel_count++] = (exr_channel){&layers[layer], index};
    qsort(writer.channels, writer.channel_count, sizeof *writer.channels, compare_channels);

    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = exr_stay_silent;
    setup.user_data = &writer;
    setup.write_fn = write_bytes;
    exr_result_t result =
        exr_start_write(&writer.context, "picture", EXR_WRITE_FILE_DIRECTLY, &setup);
    if (result == EXR_ERR_SUCCESS)
        result = write_header(&writer);
    if (result == EXR_ERR_SUCCESS)
        result = write_chunks(&writer);
    exr_finish(&writer.context);
    if (result == EXR_ERR_SUCCESS && !writer.write_errno)
        return PHOTIC_OK;
    if (result == EXR_ERR_OUT_OF_MEMORY)
        return FAIL_MEMORY(error);
    return FAIL(error, PHOTIC_ERROR_SYSTEM, "cannot write: %s",
                writer.write_errno ? strerror(writer.write_errno)
                                   : exr_get_default_error_message(result));
}
