/* EXT_meshopt_compression, through the meshoptimizer library. */
#include "load/gltf/gltf.h"

#ifdef PHOTIC_MESHOPT_LIBRARY

#include "base/library.h"

#include <meshoptimizer.h>

enum {
    MAX_STRIDE = 256,
    MAX_EXPANSION = 64 /* at best, two bits stand for sixteen bytes */
};

typedef enum stream_mode {
    MODE_ATTRIBUTES,
    MODE_TRIANGLES,
    MODE_INDICES
} stream_mode;

typedef enum stream_filter {
    FILTER_NONE,
    FILTER_OCTAHEDRAL,
    FILTER_QUATERNION,
    FILTER_EXPONENTIAL
} stream_filter;

typedef struct stream {
    gltf_bytes bytes;
    size_t count, stride;
    stream_mode mode;
    stream_filter filter;
} stream;

/* The library asserts these rules instead of returning an error. */
static bool is_consistent(const stream *stream) {
    size_t stride = stream->stride;
    if (stream->mode != MODE_ATTRIBUTES)
        return (stride == 2 || stride == 4) && stream->filter == FILTER_NONE &&
               (stream->mode == MODE_INDICES || stream->count % 3 == 0);
    if (stream->filter == FILTER_OCTAHEDRAL)
        return stride == 4 || stride == 8;
    if (stream->filter == FILTER_QUATERNION)
        return stride == 8;
    return stride > 0 && stride <= MAX_STRIDE && stride % 4 == 0;
}

static photic_status decode(const stream *stream, json_item view, void *out, photic_error *error) {
    static const char *const decoders[] = {
        "meshopt_decodeVertexBuffer", "meshopt_decodeIndexBuffer", "meshopt_decodeIndexSequence"};
    static const char *const filters[] = {NULL, "meshopt_decodeFilterOct",
                                          "meshopt_decodeFilterQuat", "meshopt_decodeFilterExp"};
    __typeof__(meshopt_decodeVertexBuffer) *decoder;
    __typeof__(meshopt_decodeFilterOct) *filter = NULL;
    library_symbol symbols[] = {{decoders[stream->mode], &decoder},
                                {filters[stream->filter], &filter}};
    TRY(library_load(PHOTIC_MESHOPT_LIBRARY, symbols, stream->filter == FILTER_NONE ? 1 : 2,
                     error));
    if (decoder(out, stream->count, stream->stride, stream->bytes.data, stream->bytes.size) != 0)
        return ITEM_FAIL(view, "its compressed data is damaged");
    if (filter)
        filter(out, stream->count, stream->stride);
    return PHOTIC_OK;
}

photic_status gltf_meshopt_expand(gltf_reader *reader, json_item view, json_item compression,
                                  gltf_bytes *bytes) {
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    item_require(compression, "mode");
    item_require(compression, "count");
    stream stream = {.count = item_size(compression, "count", 0),
                     .stride = item_size(compression, "byteStride", 0),
                     .mode = (stream_mode)item_choice(compression, "mode", modes),
                     .filter = (stream_filter)item_choice(compression, "filter", filters)};
    TRY(gltf_buffer_range(reader, compression, &stream.bytes));
    if (!is_consistent(&stream))
        return ITEM_FAIL(view, "its compression's mode, filter, stride and count do not agree");
    size_t size = stream.count * stream.stride;
    if (size > stream.bytes.size * MAX_EXPANSION)
        return ITEM_FAIL(view, "%zu compressed bytes cannot hold %zu", stream.bytes.size, size);
    uint8_t *out = gltf_keep(reader, memory_allocate(size, 1));
    if (!out)
        return FAIL_MEMORY(reader->error);
    TRY(decode(&stream, view, out, reader->error));
    reader->data_bytes += size;
    *bytes = (gltf_bytes){out, size};
    return PHOTIC_OK;
}

#else

photic_status gltf_meshopt_expand(gltf_reader *reader, json_item view, json_item compression,
                                  gltf_bytes *bytes) {
    (void)compression;
    json_item fallback = item_follow(view, "buffer", "buffers");
    if (item_has(fallback, "uri") || (fallback.json && fallback.index == 0))
        return gltf_buffer_range(reader, view, bytes);
    return ITEM_FAIL(view, "EXT_meshopt_compression needs meshoptimizer, which this photic was "
                           "built without; install libmeshoptimizer-dev and build again");
}

#endif
