/* The tables with which `path` picks glowing parts and their primitives by power. */
#include "flatten/choice.h"
#include "flatten/flat_scene.h"
#include "flatten/kinds.h"

#include <string.h>

enum {
    MAP_PROBES = 8 /* points a triangle at which its emission map is read */
};

/* A shape's table. Instances with the same tree and material share it. */
typedef struct shape_table {
    const prototype *prototype;
    uint32_t material, offset;
    double weight;
} shape_table;

typedef struct emitter_list {
    flat_scene *flat;
    ARRAY(uint32_t) parts;
    ARRAY(double) powers, weights;
    shape_table *tables; /* the latest for each shape */
} emitter_list;

/* A rough mean of the emission map over a triangle. It only steers sampling, so the nearest texel
 * of a repeating image will do, and it is never quite 0. */
static double map_brightness(const flat_scene *flat, const photic_texture *map, const shape *shape,
                             size_t triangle) {
    if (map->image < 0 || !shape->uvs[map->uv_set])
        return 1;
    const byte_image *image = &flat->scene->images.items[map->image];
    const float *linear = flat->buffers[BUFFER_TEXELS].bytes;
    const float *t = map->transform;
    double sum = 0;
    for (int probe = 0; probe < MAP_PROBES; probe++) {
        double root = sqrt((probe + 0.5) / MAP_PROBES);
        double across = fmod(0.5 + 0.618034 * probe, 1);
        double weights[3] = {1 - root, root * across, root * (1 - across)};
        double u = t[2];
        double v = t[5];
        for (size_t k = 0; k < 3; k++) {
            const float *uv =
                shape->uvs[map->uv_set] + 2 * (size_t)shape->indices[3 * triangle + k];
            u += weights[k] * ((double)t[0] * uv[0] + (double)t[1] * uv[1]);
            v += weights[k] * ((double)t[3] * uv[0] + (double)t[4] * uv[1]);
        }
        size_t x = (size_t)((u - floor(u)) * image->width) % image->width;
        size_t y = (size_t)((ceil(v) - v) * image->height) % image->height;
        const uint8_t *texel = image->pixels + 4 * (y * image->width + x);
        sum += luminance((vec3){linear[texel[0]], linear[texel[1]], linear[texel[2]]});
    }
    return sum / MAP_PROBES + 1e-3;
}

/* Writes a primitive as the leaves hold it, and gives its area. */
static double write_primitive(const leaf_shape *placed, size_t index, float *out) {
    const shape *shape = placed->shape;
    float *row = out;
    for (int k = 0; k < shape_corners(shape); k++, row += 3)
        leaf_vertex(placed, shape_vertex_at(shape, index, leaf_corner(placed, k)), row);
    if (shape->radii)
        *row = leaf_radius(placed, index);
    return kind_at(shape->kind)->area(out);
}

/* The pointer lasts until the next call. */
static photic_status add_words(flat_scene *flat, size_t count, uint32_t *offset, uint32_t **words,
                               photic_error *error) {
    flat_buffer *buffer = &flat->buffers[BUFFER_EMITTERS];
    if (count >= NONE - buffer->size / sizeof **words)
        return FAIL_INPUT(error, "the tables of the scene's emitters exceed 16 GiB");
    byte_range range;
    TRY(buffer_take(buffer, count * sizeof **words, &range, error));
    *offset = (uint32_t)(range.start / sizeof **words);
    *words = buffer_at(buffer, range.start);
    return PHOTIC_OK;
}

static photic_status add_table(emitter_list *list, const leaf_shape *placed, shape_table *table,
                               photic_error *error) {
    flat_scene *flat = list->flat;
    const photic_texture *map =
        &flat->scene->materials.items[table->material].maps[PHOTIC_MAP_EMISSION];
    uint32_t count = placed->shape->count;
    size_t stride = kind_numbers(placed->shape->kind);
    if (!ARRAY_RESERVE(list->weights, count))
        return FAIL_MEMORY(error);
    uint32_t *words;
    TRY(add_words(flat, choice_words(count) + stride * count, &table->offset, &words, error));
    for (size_t i = 0; i < count; i++) {
        float primitive[MOST_NUMBERS];
        list->weights.items[i] =
            write_primitive(placed, i, primitive) * map_brightness(flat, map, placed->shape, i);
        memcpy(words + choice_words(count) + stride * i, primitive, stride * sizeof(float));
    }
    table->weight = choice_fill(words, list->weights.items, count);
    return PHOTIC_OK;
}

/* `scale` takes areas in the leaves to device space. */
static photic_status add_part(emitter_list *list, const leaf_shape *placed, uint32_t index,
                              const prototype *prototype, double scale, photic_error *error) {
    flat_scene *flat = list->flat;
    part_record *part = flat_part(flat, index);
    const material_record *material =
        (material_record *)flat->buffers[BUFFER_MATERIALS].bytes + 2 * (size_t)part->material;
    shape_table *table = &list->tables[part->shape];
    if (!prototype || table->prototype != prototype || table->material != part->material) {
        *table = (shape_table){.prototype = prototype, .material = part->material};
        TRY(add_table(list, placed, table, error));
    }
    part->emitter = table->offset;
    double power = table->weight * scale * luminance(vec3_from_floats(material->emission));
    if (!ARRAY_PUSH(list->parts, index) || !ARRAY_PUSH(list->powers, power))
        return FAIL_MEMORY(error);
    return PHOTIC_OK;
}

static double area_scale(const transform *to_device) {
    return pow(fabs(transform_determinant(to_device)), 2.0 / 3);
}

static bool glows(const flat_scene *flat, uint32_t part) {
    const material_record *materials = flat->buffers[BUFFER_MATERIALS].bytes;
    return materials[2 * (size_t)flat_part(flat, part)->material].flags & MATERIAL_GLOWS;
}

static photic_status add_instance(emitter_list *list, size_t index, photic_error *error) {
    const flat_scene *flat = list->flat;
    const instance *instance = &flat->scene->instances.items[index];
    const planned_instance *planned = &flat->plan.instances.items[index];
    const prototype *prototype = planned->prototype;
    for (uint32_t k = 0; k < instance->shape_count; k++) {
        uint32_t part = planned->first_part + k;
        if (!glows(flat, part))
            continue;
        leaf_shape placed =
            prototype ? prototype_shape(flat->scene, prototype, k) : copied_shape(flat, index, k);
        transform to_device = prototype ? prototype_to_device(flat, prototype, &instance->to_world)
                                        : transform_identity();
        TRY(add_part(list, &placed, part, prototype, area_scale(&to_device), error));
    }
    return PHOTIC_OK;
}

static photic_status list_emitters(emitter_list *list, photic_error *error) {
    flat_scene *flat = list->flat;
    for (int instanced = 0; instanced < 2; instanced++)
        for (size_t i = 0; i < flat->plan.instances.count; i++)
            if ((flat->plan.instances.items[i].prototype != NULL) == instanced)
                TRY(add_instance(list, i, error));
    uint32_t count = (uint32_t)list->parts.count, *table;
    if (count == 0)
        return PHOTIC_OK;
    TRY(add_words(flat, choice_words(count) + count + SPARE_WORDS, &flat->emitters, &table, error));
    flat->emitted_power = choice_fill(table, list->powers.items, count);
    for (uint32_t i = 0; i < count; i++) {
        table[choice_words(count) + i] = list->parts.items[i];
        flat_part(flat, list->parts.items[i])->emitter_chance =
            (float)(table[i + 2] - table[i + 1]) / CHOICE_TOTAL;
        flat_touch(flat, BUFFER_PARTS, list->parts.items[i], 1, sizeof(part_record));
    }
    memset(table + choice_words(count) + count, 0, SPARE_WORDS * sizeof *table);
    return PHOTIC_OK;
}

photic_status flatten_emitters(flat_scene *flat, photic_error *error) {
    flat->emitters = NONE;
    TRY(flat_allocate(flat, BUFFER_EMITTERS, 0, 0, error));
    emitter_list list = {
        .flat = flat,
        .tables = memory_allocate_zeroed(flat->scene->shapes.count, sizeof(shape_table))};
    photic_status status = list.tables ? list_emitters(&list, error) : FAIL_MEMORY(error);
    free(list.tables);
    free(list.parts.items);
    free(list.powers.items);
    free(list.weights.items);
    return status;
}

bool emitter_has_changed(const flat_scene *flat, uint32_t instance) {
    const planned_instance *planned = &flat->plan.instances.items[instance];
    bool is_lamp = false;
    for (uint32_t k = 0; flat->emitters != NONE && k < planned->prototype->shape_count; k++)
        is_lamp |= glows(flat, planned->first_part + k);
    if (!is_lamp || planned->prototype->changed > flat->revision)
        return is_lamp;
    transform before, now = prototype_to_device(flat, planned->prototype,
                                                &flat->scene->instances.items[instance].to_world);
    for (int row = 0; row < 3; row++)
        vec3_store(vec3_from_floats(flat_placement(flat, planned->placement)->to_world[row]),
                   before.m[row]);
    return fabs(area_scale(&now) / area_scale(&before) - 1) > 1e-5;
}
