/* EXT_meshopt_compression, through meshoptimizer in the helper program. */
#include "helper/geometry.h"
#include "load/gltf/gltf.h"

enum {
    MAX_STRIDE = 256,
    MAX_EXPANSION = 64 /* at best, two bits stand for sixteen bytes */
};

/* The library asserts these rules instead of returning an error. */
static bool is_consistent(const meshopt_request *request) {
    size_t stride = request->stride;
    if (request->mode != MESHOPT_ATTRIBUTES)
        return (stride == 2 || stride == 4) && request->filter == MESHOPT_NO_FILTER &&
               (request->mode == MESHOPT_INDICES || request->count % 3 == 0);
    if (request->filter == MESHOPT_OCTAHEDRAL)
        return stride == 4 || stride == 8;
    if (request->filter == MESHOPT_QUATERNION)
        return stride == 8;
    return stride > 0 && stride <= MAX_STRIDE && stride % 4 == 0;
}

static photic_status decode(helper *helper, const meshopt_request *request, gltf_bytes stream,
                            void *out, photic_error *error) {
    TRY(helper_start(helper, SERVICE_MESHOPT, error));
    helper_allow(helper, request->count * request->stride);
    TRY(helper_send(helper, request, sizeof *request, error));
    TRY(helper_send(helper, stream.data, stream.size, error));
    return helper_receive(helper, out, request->count * request->stride, error);
}

photic_status gltf_meshopt_expand(gltf_reader *reader, json_item view, json_item compression,
                                  gltf_bytes *bytes) {
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
#ifndef PHOTIC_MESHOPT_LIBRARY
    json_item fallback = item_follow(view, "buffer", "buffers");
    if (item_has(fallback, "uri") || (fallback.json && fallback.index == 0))
        return gltf_buffer_range(reader, view, bytes);
#endif
    item_require(compression, "mode");
    item_require(compression, "count");
    meshopt_request request = {.count = item_size(compression, "count", 0),
                               .stride = item_size(compression, "byteStride", 0),
                               .mode = (meshopt_mode)item_choice(compression, "mode", modes),
                               .filter =
                                   (meshopt_filter)item_choice(compression, "filter", filters)};
    gltf_bytes stream;
    TRY(gltf_buffer_range(reader, compression, &stream));
    if (!is_consistent(&request))
        return ITEM_FAIL(view, "its compression's mode, filter, stride and count do not agree");
    size_t size = request.count * request.stride;
    if (size > stream.size * MAX_EXPANSION)
        return ITEM_FAIL(view, "%zu compressed bytes cannot hold %zu", stream.size, size);
    uint8_t *out = gltf_keep(reader, memory_allocate(size, 1));
    if (!out)
        return FAIL_MEMORY(reader->error);
    TRY(item_locate(view, decode(&reader->meshopt, &request, stream, out, reader->error)));
    reader->data_bytes += size;
    *bytes = (gltf_bytes){out, size};
    return PHOTIC_OK;
}
