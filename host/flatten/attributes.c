/* The shapes' records, and their arrays other than positions. */
#include "flatten/flat_scene.h"
#include "scene/tangents.h"
#include "scene/veil.h"

#include <string.h>

enum {
    ARRAYS = 7,
    TANGENTS = 3,      /* their place among them */
    LASTING_ARRAYS = 2 /* the first ones, which new vertices leave as they are */
};

typedef struct attribute_array {
    const void *items; /* or NULL */
    size_t words;
    size_t field; /* of its offset in a shape_record */
} attribute_array;

/* Gives the words that they take in all. Tangents that are to be made have room, but no items. */
static size_t list_arrays(const shape *shape, bool makes_tangents, attribute_array arrays[ARRAYS]) {
    size_t vertices = shape->vertex_count, count = shape->count, words = 0;
    const attribute_array all[ARRAYS] = {
        /* The leaves hold the positions, so only other attributes need indices. */
        {shape_has_attributes(shape) ? shape->indices : NULL, 3 * count,
         offsetof(shape_record, indices)},
        {shape->faces, count, offsetof(shape_record, faces)},
        {shape->normals, 3 * vertices, offsetof(shape_record, normals)},
        {shape->tangents, makes_tangents ? 12 * count : 4 * vertices,
         offsetof(shape_record, tangents)},
        {shape->uvs[0], 2 * vertices, offsetof(shape_record, uvs[0])},
        {shape->uvs[1], 2 * vertices, offsetof(shape_record, uvs[1])},
        {shape->colors, 2 * vertices, offsetof(shape_record, colors)}};
    for (int i = 0; i < ARRAYS; i++) {
        arrays[i] = all[i];
        words += all[i].items || (i == TANGENTS && makes_tangents) ? all[i].words : 0;
    }
    return words ? words + SPARE_WORDS : 0;
}

/* With `is_in_place` the shape's block holds an earlier form of it, and only what differs is sent.
 * Says whether that includes texture coordinates. */
static bool write_arrays(flat_scene *flat, uint32_t index, const attribute_array *arrays,
                         bool is_in_place) {
    flat_buffer *buffer = &flat->buffers[BUFFER_ATTRIBUTES];
    byte_range block = flat->shapes.items[index].attributes;
    const shape *shape = &flat->scene->shapes.items[index];
    shape_record record = {.first_face = shape->first_face};
    bool has_new_uvs = false;
    for (int i = 0; i < ARRAYS; i++) {
        uint32_t offset = arrays[i].items ? (uint32_t)(block.start / sizeof offset) : NONE;
        memcpy((char *)&record + arrays[i].field, &offset, sizeof offset);
        if (!arrays[i].items)
            continue;
        size_t size = arrays[i].words * sizeof offset;
        void *place = buffer_at(buffer, block.start);
        if (!is_in_place || (i >= LASTING_ARRAYS && memcmp(place, arrays[i].items, size) != 0)) {
            memcpy(place, arrays[i].items, size);
            buffer_touch(buffer, (byte_range){block.start, block.start + size});
            has_new_uvs |= arrays[i].items == shape->uvs[0];
        }
        block.start += size;
    }
    memset(buffer_at(buffer, block.start), 0, block.end - block.start);
    ((shape_record *)flat->buffers[BUFFER_SHAPES].bytes)[index] = record;
    flat_touch(flat, BUFFER_SHAPES, index, 1, sizeof record);
    return has_new_uvs;
}

static photic_status write_shape(flat_scene *flat, uint32_t index, uint8_t wanted_tangents,
                                 flat_update *update, photic_error *error) {
    const shape *shape = &flat->scene->shapes.items[index];
    flat_shape *own = &flat->shapes.items[index];
    flat_buffer *buffer = &flat->buffers[BUFFER_ATTRIBUTES];
    attribute_array arrays[ARRAYS];
    size_t size = list_arrays(shape, wanted_tangents, arrays) * sizeof(uint32_t);
    bool is_known = own->added == shape->added;
    bool is_in_place = is_known && own->has_attributes == shape_has_attributes(shape) &&
                       size == own->attributes.end - own->attributes.start;
    bool is_hollow = shape_is_hollow(shape);
    update->parts |=
        is_known && (own->has_attributes != shape_has_attributes(shape) ||
                     own->is_hollow != is_hollow || own->wanted_tangents != wanted_tangents);
    if (!is_in_place) {
        TRY(buffer_give_back(buffer, &own->attributes, error));
        TRY(buffer_take(buffer, size, &own->attributes, error));
    }
    if (buffer->size / sizeof(uint32_t) >= NONE)
        return FAIL_INPUT(error, "the scene's vertex attributes exceed 16 GiB");
    own->added = shape->added;
    own->has_attributes = shape_has_attributes(shape);
    own->is_hollow = is_hollow;
    own->wanted_tangents = wanted_tangents;
    float *made = NULL;
    if (wanted_tangents &&
        !(arrays[TANGENTS].items = made = tangents_make(shape, wanted_tangents - 1)))
        return FAIL_MEMORY(error);
    /* They decide whether it is lace. */
    bool has_new_uvs = write_arrays(flat, index, arrays, is_in_place);
    free(made);
    update->parts |= is_known && has_new_uvs;
    return PHOTIC_OK;
}

static photic_status forget_shape(flat_scene *flat, flat_shape *own, photic_error *error) {
    while (own->prototypes) {
        prototype *first = own->prototypes;
        TRY(planted_remove(&first->tree, flat_ground(flat), error));
        own->prototypes = first->next;
        free(first);
    }
    own->added = 0;
    return buffer_give_back(&flat->buffers[BUFFER_ATTRIBUTES], &own->attributes, error);
}

/* Forgets the shapes that have gone, which none has if the changes are listed, and makes room. */
static photic_status follow_shapes(flat_scene *flat, index_set changed, const uint8_t *wanted,
                                   photic_error *error) {
    const shape *shapes = flat->scene->shapes.items;
    size_t count = flat->scene->shapes.count, words = SPARE_WORDS;
    for (size_t i = 0; !changed.items && i < flat->shapes.count; i++)
        if (i >= count || flat->shapes.items[i].added != shapes[i].added)
            TRY(forget_shape(flat, &flat->shapes.items[i], error));
    if (!ARRAY_RESERVE(flat->shapes, count))
        return FAIL_MEMORY(error);
    for (size_t n = 0; n < changed.count; n++) {
        uint32_t i = index_at(changed, n);
        attribute_array arrays[ARRAYS];
        words += list_arrays(&shapes[i], wanted && wanted[i], arrays);
        if (i >= flat->shapes.count)
            flat->shapes.items[i] = (flat_shape){0};
    }
    flat->shapes.count = count;
    flat_buffer *records = &flat->buffers[BUFFER_SHAPES];
    TRY(buffer_reserve(records, count * sizeof(shape_record), error));
    records->size = count * sizeof(shape_record);
    return flat_start_words(flat, BUFFER_ATTRIBUTES, words, SPARE_WORDS, error);
}

static uint8_t tangents_made(const flat_scene *flat, uint32_t index) {
    const flat_shape *own = index < flat->shapes.count ? &flat->shapes.items[index] : NULL;
    return own && own->added == flat->scene->shapes.items[index].added ? own->wanted_tangents : 0;
}

/* Those that nothing needs any more may stay. */
static bool needs_other_tangents(const flat_scene *flat, index_set changed) {
    const photic_scene *scene = flat->scene;
    for (size_t n = 0; n < changed.count; n++) {
        const instance *placed = &scene->instances.items[index_at(changed, n)];
        for (uint32_t k = placed->first_shape; k < placed->first_shape + placed->run_length; k++) {
            const shape *shape = &scene->shapes.items[k];
            uint8_t wanted = tangents_wanted_by(scene, placed, shape);
            if ((wanted || shape->tangents) && wanted != tangents_made(flat, k))
                return true;
        }
    }
    return false;
}

photic_status flatten_attributes(flat_scene *flat, flat_update *update, photic_error *error) {
    uint8_t *wanted = NULL;
    if (needs_other_tangents(flat, changed_instances(flat, update))) {
        if (!(wanted = tangents_wanted(flat->scene)))
            return FAIL_MEMORY(error);
        update->changes.is_known = false; /* other instances may share those shapes */
    }
    index_set changed =
        changes_among(&update->changes, &update->changes.shapes, flat->scene->shapes.count);
    photic_status status = flat_is_behind(flat, ASPECT_SHAPES)
                               ? follow_shapes(flat, changed, wanted, error)
                               : PHOTIC_OK;
    for (size_t n = 0; status == PHOTIC_OK && n < changed.count; n++) {
        uint32_t i = index_at(changed, n);
        const shape *shape = &flat->scene->shapes.items[i];
        uint8_t made = tangents_made(flat, i), own = wanted ? wanted[i] : made;
        if (MAX(shape->added, shape->edited) > flat->revision || own != made)
            status = write_shape(flat, i, own, update, error);
    }
    free(wanted);
    return status;
}
