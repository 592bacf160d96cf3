/* Buffer views, and accessors: the typed elements in them. */
#include "load/gltf/gltf.h"

#include <endian.h>
#include <string.h>

/* An accessor without a view costs its file nothing, so its count is held to this or to the number
 * of bytes in the file, whichever is more. */
enum {
    FREE_ELEMENTS = 1 << 16
};

/* 0 for a type that glTF does not have. */
static size_t component_bytes(uint64_t type) {
    switch (type) {
    case GLTF_INT8:
    case GLTF_UINT8:
        return 1;
    case GLTF_INT16:
    case GLTF_UINT16:
        return 2;
    case GLTF_UINT32:
    case GLTF_FLOAT:
        return 4;
    default:
        return 0;
    }
}

bool gltf_is_unsigned(gltf_component type) {
    return type == GLTF_UINT8 || type == GLTF_UINT16 || type == GLTF_UINT32;
}

float gltf_component_range(gltf_component type) {
    switch (type) {
    case GLTF_INT8:
        return INT8_MAX;
    case GLTF_UINT8:
        return UINT8_MAX;
    case GLTF_INT16:
        return INT16_MAX;
    case GLTF_UINT16:
        return UINT16_MAX;
    default:
        return 1; /* glTF normalises no other type */
    }
}

static inline uint32_t read_unsigned(const uint8_t *data, size_t index, size_t bytes) {
    uint32_t word = 0;
    memcpy(&word, data + index * bytes, bytes);
    return le32toh(word);
}

static inline float read_component(const uint8_t *data, size_t index, gltf_component type) {
    switch (type) {
    case GLTF_INT8:
        return (int8_t)data[index];
    case GLTF_UINT8:
        return data[index];
    case GLTF_INT16:
        return (int16_t)read_unsigned(data, index, 2);
    case GLTF_UINT16:
        return (float)read_unsigned(data, index, 2);
    case GLTF_UINT32:
        return (float)read_unsigned(data, index, 4);
    default: {
        uint32_t bits = read_unsigned(data, index, 4);
        float value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    }
}

void gltf_accessor_element(const gltf_accessor *accessor, size_t element, float *values) {
    const uint8_t *data = accessor->data + element * accessor->stride;
    float range = accessor->normalized ? gltf_component_range(accessor->type) : 1;
    for (uint32_t i = 0; i < accessor->components; i++) {
        float value = read_component(data, i, accessor->type);
        values[i] = accessor->normalized ? MAX(value / range, -1) : value;
    }
}

void gltf_accessor_floats(const gltf_accessor *accessor, const gltf_selection *selection,
                          uint32_t width, float *values) {
    for (size_t i = 0; i < selection->count; i++, values += width) {
        size_t element = selection->vertices ? selection->vertices[i] : i;
        const uint8_t *data = accessor->data + element * accessor->stride;
        if (accessor->type != GLTF_FLOAT)
            gltf_accessor_element(accessor, element, values);
        else
            for (uint32_t k = 0; k < accessor->components; k++)
                values[k] = read_component(data, k, GLTF_FLOAT);
    }
}

static inline uint32_t read_integer(const gltf_accessor *accessor, size_t element) {
    const uint8_t *data = accessor->data + element * accessor->stride;
    if (accessor->type == GLTF_UINT32)
        return read_unsigned(data, 0, 4);
    return accessor->type == GLTF_UINT16 ? read_unsigned(data, 0, 2) : *data;
}

void gltf_accessor_integers(const gltf_accessor *accessor, uint32_t *values) {
    const gltf_accessor local = *accessor;
    for (size_t i = 0; i < local.count; i++)
        values[i] = read_integer(&local, i);
}

photic_status gltf_view(gltf_reader *reader, json_item item, gltf_bytes *bytes) {
    item_require(item, "bufferView");
    json_item entry = item_follow(item, "bufferView", "bufferViews");
    json_item compression = item_extension(entry, "EXT_meshopt_compression");
    TRY(reader->document.status);
    gltf_bytes *view = &reader->views[entry.index];
    if (!view->data)
        TRY(compression.json ? gltf_meshopt_expand(reader, entry, compression, view)
                             : gltf_buffer_range(reader, entry, view));
    *bytes = *view;
    return PHOTIC_OK;
}

static photic_status read_component_type(json_item item, gltf_component *type) {
    item_require(item, "componentType");
    uint64_t code = item_size(item, "componentType", 0);
    if (!component_bytes(code))
        return ITEM_FAIL(item, "\"componentType\" cannot be %zu", (size_t)code);
    *type = (gltf_component)code;
    return PHOTIC_OK;
}

photic_status gltf_accessor_describe(json_item item, gltf_accessor *accessor) {
    /* Nothing that is drawn takes MAT2 or MAT3. */
    static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
    static const uint32_t components[] = {1, 2, 3, 4, 16};
    *accessor = (gltf_accessor){0};
    item_require(item, "type");
    item_require(item, "count");
    TRY(read_component_type(item, &accessor->type));
    size_t count = item_size(item, "count", 0);
    if (count >= GLTF_NONE)
        return ITEM_FAIL(item, "a count of %zu is more than 32-bit indices can reach", count);
    accessor->count = (uint32_t)count;
    accessor->components = components[item_choice(item, "type", types)];
    accessor->normalized = item_flag(item, "normalized", false) && accessor->type != GLTF_FLOAT;
    accessor->stride = accessor->components * component_bytes(accessor->type);
    return item.document->status;
}

/* Points a tightly packed accessor at the data that `item` gives by view and offset. */
static photic_status attach_view(gltf_reader *reader, json_item item, gltf_accessor *accessor) {
    enum {
        MAX_STRIDE = 256
    };
    gltf_bytes view;
    TRY(gltf_view(reader, item, &view));
    size_t offset = item_size(item, "byteOffset", 0), element = accessor->stride;
    size_t stride = item_size(item_follow(item, "bufferView", "bufferViews"), "byteStride", 0);
    TRY(reader->document.status);
    stride = stride ? stride : element;
    if (stride < element || stride > MAX_STRIDE)
        return ITEM_FAIL(item, "its elements of %zu bytes cannot have a stride of %zu", element,
                         stride);
    size_t end = offset + (accessor->count ? (accessor->count - 1) * stride + element : 0);
    if (end > view.size)
        return ITEM_FAIL(item, "its %u elements end at byte %zu of a view of %zu bytes",
                         accessor->count, end, view.size);
    accessor->data = view.data + offset;
    accessor->stride = stride;
    return PHOTIC_OK;
}

/* `dense` describes `data`, which is tightly packed. */
static photic_status apply_sparse(gltf_reader *reader, json_item sparse, const gltf_accessor *dense,
                                  uint8_t *data) {
    item_require(sparse, "count");
    size_t count = item_size(sparse, "count", 0);
    if (count > dense->count)
        return ITEM_FAIL(sparse, "it replaces %zu of its %u elements", count, dense->count);
    gltf_accessor indices = {.count = (uint32_t)count, .components = 1}, values = *dense;
    values.count = indices.count;
    TRY(read_component_type(item_child(sparse, "indices"), &indices.type));
    if (!gltf_is_unsigned(indices.type))
        return ITEM_FAIL(sparse, "its sparse indices must be unsigned integers");
    indices.stride = component_bytes(indices.type);
    TRY(attach_view(reader, item_child(sparse, "indices"), &indices));
    TRY(attach_view(reader, item_child(sparse, "values"), &values));
    for (size_t i = 0; i < count; i++) {
        uint32_t index = read_integer(&indices, i);
        if (index >= dense->count)
            return ITEM_FAIL(sparse, "sparse index %u is outside its %u elements", index,
                             dense->count);
        memcpy(data + index * dense->stride, values.data + i * values.stride, dense->stride);
    }
    return PHOTIC_OK;
}

static photic_status read_accessor(gltf_reader *reader, json_item item, gltf_accessor *accessor) {
    gltf_accessor dense;
    TRY(gltf_accessor_describe(item, &dense));
    gltf_accessor stored = dense;
    if (item_has(item, "bufferView"))
        TRY(attach_view(reader, item, &stored));
    else if (dense.count > MAX(reader->data_bytes, FREE_ELEMENTS))
        return ITEM_FAIL(item, "it claims %u elements without data for them", dense.count);
    json_item sparse = item_child(item, "sparse");
    if (stored.data && !sparse.json) {
        *accessor = stored;
        return reader->document.status;
    }
    uint8_t *data = gltf_keep(reader, memory_allocate_zeroed(dense.count, dense.stride));
    if (!data)
        return FAIL_MEMORY(reader->error);
    for (size_t i = 0; stored.data && i < dense.count; i++)
        memcpy(data + i * dense.stride, stored.data + i * stored.stride, dense.stride);
    if (sparse.json)
        TRY(apply_sparse(reader, sparse, &dense, data));
    *accessor = dense;
    accessor->data = data;
    return reader->document.status;
}

photic_status gltf_accessor_open(gltf_reader *reader, json_item item, const char *key,
                                 uint32_t fewest, uint32_t most, const gltf_accessor **accessor) {
    *accessor = NULL;
    json_item entry = item_follow(item, key, "accessors");
    if (!entry.json)
        return reader->document.status;
    gltf_accessor *opened = &reader->accessors[entry.index];
    if (!opened->data)
        TRY(read_accessor(reader, entry, opened));
    if (opened->components < fewest || opened->components > most)
        return ITEM_FAIL(item, "\"%s\" cannot be accessors[%u], whose elements have %u components",
                         key, entry.index, opened->components);
    *accessor = opened;
    return PHOTIC_OK;
}

photic_status gltf_attribute_open(gltf_reader *reader, json_item attributes, const char *name,
                                  uint32_t fewest, uint32_t most, const gltf_selection *selection,
                                  const gltf_accessor **accessor) {
    TRY(gltf_accessor_open(reader, attributes, name, fewest, most, accessor));
    if (*accessor && (*accessor)->count != selection->total)
        return ITEM_FAIL(attributes, "\"%s\" has %u elements for %u vertices", name,
                         (*accessor)->count, selection->total);
    return PHOTIC_OK;
}
