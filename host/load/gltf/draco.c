/* KHR_draco_mesh_compression, through Draco in the helper program. The stream's own counts replace
 * the accessors', which exporters leave as they were before Draco merged vertices. */
#include "helper/geometry.h"
#include "load/gltf/gltf.h"

enum {
    /* The helper may work as if on a file of this share of the expanded data... */
    EXPANDED_PER_BYTE = 4,
    /* ...but no accessor's claim earns more than this many times the stream. */
    MAX_CREDIT = 16384
};

typedef struct draco_primitive {
    json_item item;
    gltf_bytes stream;
    ARRAY(draco_attribute) attributes;
    ARRAY(uint32_t) accessors; /* of each attribute */
    uint64_t expanded_bytes;   /* as the accessors claim */
} draco_primitive;

static photic_status describe(json_item owner, const char *key, draco_primitive *draco,
                              gltf_accessor *accessor, uint32_t *index) {
    json_item entry = item_follow(owner, key, "accessors");
    TRY(owner.document->status);
    TRY(gltf_accessor_describe(entry, accessor));
    *index = entry.index;
    draco->expanded_bytes += (uint64_t)accessor->count * accessor->components * sizeof(float);
    return PHOTIC_OK;
}

static photic_status list_attributes(gltf_reader *reader, json_item ids, draco_primitive *draco) {
    json_item attributes = item_child(draco->item, "attributes");
    for (size_t i = 0; i < json_member_count(ids.json); i++) {
        const char *name = item_member_at(ids, i).key;
        if (name[0] == '_' || !item_has(attributes, name))
            continue;
        draco_attribute wanted = {.id = (uint32_t)item_whole(ids, name, 0, UINT32_MAX, 0)};
        gltf_accessor accessor;
        uint32_t index;
        TRY(describe(attributes, name, draco, &accessor, &index));
        wanted.components = accessor.components;
        wanted.range = accessor.normalized ? gltf_component_range(accessor.type) : 1;
        if (!ARRAY_PUSH(draco->attributes, wanted) || !ARRAY_PUSH(draco->accessors, index))
            return FAIL_MEMORY(reader->error);
    }
    return PHOTIC_OK;
}

/* Gives an accessor, whose other fields are set, its data. */
static photic_status receive_elements(gltf_reader *reader, gltf_accessor elements, uint32_t index) {
    file_data data;
    TRY(helper_receive_any(&reader->draco, &data, reader->error));
    if (!(elements.data = gltf_keep(reader, data.bytes)))
        return FAIL_MEMORY(reader->error);
    elements.stride = elements.components * sizeof(float);
    if (!elements.count || data.size != elements.count * elements.stride)
        return FAIL_INPUT(reader->error, "its Draco data holds nothing for accessors[%u]", index);
    reader->data_bytes += data.size;
    reader->accessors[index] = elements;
    return PHOTIC_OK;
}

/* `indices` is the accessor of the triangles, or NULL for points. */
static photic_status decode(gltf_reader *reader, const draco_primitive *draco,
                            const uint32_t *indices) {
    helper *helper = &reader->draco;
    photic_error *error = reader->error;
    TRY(helper_start(helper, SERVICE_DRACO, error));
    helper_allow(helper, draco->stream.size + MIN(draco->expanded_bytes / EXPANDED_PER_BYTE,
                                                  draco->stream.size * MAX_CREDIT));
    TRY(helper_send(helper, draco->stream.data, draco->stream.size, error));
    TRY(helper_send(helper, draco->attributes.items,
                    draco->attributes.count * sizeof(draco_attribute), error));
    draco_counts counts;
    TRY(helper_receive(helper, &counts, sizeof counts, error));
    if (!indices && counts.triangles)
        return FAIL_INPUT(error, "its Draco data has triangles, but it has no \"indices\"");
    gltf_accessor elements = {.count = 3 * counts.triangles, .components = 1, .type = GLTF_UINT32};
    TRY(indices ? receive_elements(reader, elements, *indices)
                : helper_receive(helper, NULL, 0, error));
    for (size_t i = 0; i < draco->attributes.count; i++) {
        elements = (gltf_accessor){.count = counts.vertices,
                                   .components = draco->attributes.items[i].components,
                                   .type = GLTF_FLOAT};
        TRY(receive_elements(reader, elements, draco->accessors.items[i]));
    }
    return PHOTIC_OK;
}

static photic_status expand(gltf_reader *reader, json_item compression, draco_primitive *draco) {
    json_item ids = item_child(compression, "attributes");
    item_require(ids, "POSITION");
    TRY(gltf_view(reader, compression, &draco->stream));
    TRY(list_attributes(reader, ids, draco));
    uint32_t indices;
    bool has_indices = item_has(draco->item, "indices");
    if (has_indices)
        TRY(describe(draco->item, "indices", draco, &(gltf_accessor){0}, &indices));
    return item_locate(draco->item, decode(reader, draco, has_indices ? &indices : NULL));
}

photic_status gltf_draco_expand(gltf_reader *reader, json_item primitive, json_item compression) {
#ifndef PHOTIC_DRACO_SHIM
    json_item fallback = item_follow(item_child(primitive, "attributes"), "POSITION", "accessors");
    if (item_has(fallback, "bufferView"))
        return reader->document.status;
#endif
    draco_primitive draco = {.item = primitive};
    photic_status status = expand(reader, compression, &draco);
    free(draco.attributes.items);
    free(draco.accessors.items);
    return status;
}
