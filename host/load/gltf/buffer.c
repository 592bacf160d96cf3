/* Buffers, and ranges of them. */
#include "load/gltf/gltf.h"

static photic_status read_buffer(gltf_reader *reader, json_item item, gltf_bytes *buffer) {
    item_require(item, "byteLength");
    size_t length = item_size(item, "byteLength", 0);
    TRY(reader->document.status);
    gltf_bytes bytes = reader->binary_chunk;
    if (item_has(item, "uri"))
        TRY(gltf_uri_read(reader, item, &bytes));
    else if (item.index != 0 || !bytes.data)
        return ITEM_FAIL(item, "it has no \"uri\" and is not a GLB file's binary chunk");
    if (bytes.size < length)
        return ITEM_FAIL(item, "its data ends at byte %zu, but \"byteLength\" promises %zu",
                         bytes.size, length);
    *buffer = (gltf_bytes){bytes.data, length};
    return PHOTIC_OK;
}

photic_status gltf_buffer_range(gltf_reader *reader, json_item item, gltf_bytes *bytes) {
    item_require(item, "buffer");
    item_require(item, "byteLength");
    json_item entry = item_follow(item, "buffer", "buffers");
    size_t offset = item_size(item, "byteOffset", 0), length = item_size(item, "byteLength", 0);
    TRY(reader->document.status);
    gltf_bytes *buffer = &reader->buffers[entry.index];
    if (!buffer->data)
        TRY(read_buffer(reader, entry, buffer));
    if (offset + length > buffer->size)
        return ITEM_FAIL(item, "it ends at byte %zu of a buffer of %zu bytes", offset + length,
                         buffer->size);
    *bytes = (gltf_bytes){buffer->data + offset, length};
    return PHOTIC_OK;
}
