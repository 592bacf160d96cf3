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
    uint32_t prototype, material, offset;
    double weight;
} shape_table;

typedef struct emitter_list {
    flat_scene *flat;
    ARRAY(uint32_t) parts;
    ARRAY(double) powers, weights;
    shape_table *tables; /* the latest for each shape; an offset of 0 is none */
} emitter_list;

/* A rough mean of the emission map over a triangle. It only steers sampling, so the nearest texel
 * of a repeating image will do, and it is never quite 0. */
static double map_brightness(const flat_scene *flat, const photic_texture *map, const shape *shape,
                             size_t triangle) {
    if (map->image < 0 || !shape->uvs[map->uv_set])
        return 1;
    const byte_image *image = &flat->scene->images.items[map->image];
    const float *linear = flat->buffers[BUFFER_WORDS].bytes;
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

static photic_status add_table(emitter_list *list, const leaf_shape *placed, shape_table *table,
                               photic_error *error) {
    flat_scene *flat = list->flat;
    const photic_texture *map =
        &flat->scene->materials.items[table->material].maps[PHOTIC_MAP_EMISSION];
    uint32_t count = placed->shape->count;
    size_t stride = kind_numbers(placed->shape->kind);
    if (!ARRAY_RESERVE(list->weights, count))
        return FAIL_MEMORY(error);
    TRY(flat_add_words(flat, choice_words(count) + stride * count, &table->offset, error));
    uint32_t *words = flat_words(flat, table->offset);
    for (size_t i = 0; i < count; i++) {
        float primitive[MOST_NUMBERS];
        list->weights.items[i] =
            write_primitive(placed, i, primitive) * map_brightness(flat, map, placed->shape, i);
        memcpy(words + choice_words(count) + stride * i, primitive, stride * sizeof(float));
    }
    table->weight = choice_fill(words, list->weights.items, count);
    return PHOTIC_OK;
}

/* `area_scale` takes areas in the leaves to device space. */
static photic_status add_if_glowing(emitter_list *list, const leaf_shape *placed, uint32_t index,
                                    uint32_t prototype, double area_scale, photic_error *error) {
    flat_scene *flat = list->flat;
    part_record *part = (part_record *)flat->buffers[BUFFER_PARTS].bytes + index;
    const material_record *material =
        (material_record *)flat->buffers[BUFFER_MATERIALS].bytes + 2 * (size_t)part->material;
    if (!(material->flags & MATERIAL_GLOWS))
        return PHOTIC_OK;
    shape_table *table = &list->tables[part->shape];
    if (!table->offset || prototype == NONE || table->prototype != prototype ||
        table->material != part->material) {
        *table = (shape_table){.prototype = prototype, .material = part->material};
        TRY(add_table(list, placed, table, error));
    }
    part->emitter = table->offset;
    double power = table->weight * area_scale * luminance(vec3_from_floats(material->emission));
    if (!ARRAY_PUSH(list->parts, index) || !ARRAY_PUSH(list->powers, power))
        return FAIL_MEMORY(error);
    return PHOTIC_OK;
}

static photic_status list_emitters(emitter_list *list, const scene_plan *plan,
                                   photic_error *error) {
    flat_scene *flat = list->flat;
    for (size_t i = 0; i < plan->copies.count; i++) {
        const leaf_shape *placed = &plan->copies.items[i];
        TRY(add_if_glowing(list, placed, placed->part, NONE, 1, error));
    }
    const placement_record *placements = flat->buffers[BUFFER_PLACEMENTS].bytes;
    for (size_t i = 0; i < plan->uses.count; i++) {
        const prototype_use *use = &plan->uses.items[i];
        const prototype *prototype = &plan->prototypes.items[use->prototype];
        double area_scale = pow(fabs(transform_determinant(&use->to_world)), 2.0 / 3);
        for (uint32_t k = 0; k < prototype->shape_count; k++) {
            leaf_shape placed = prototype_shape(flat->scene, prototype, k);
            TRY(add_if_glowing(list, &placed, placements[use->placement].first_part + k,
                               use->prototype, area_scale, error));
        }
    }
    uint32_t count = (uint32_t)list->parts.count;
    if (count == 0)
        return PHOTIC_OK;
    TRY(flat_add_words(flat, choice_words(count) + count, &flat->emitters, error));
    uint32_t *table = flat_words(flat, flat->emitters);
    flat->emitted_power = choice_fill(table, list->powers.items, count);
    part_record *parts = flat->buffers[BUFFER_PARTS].bytes;
    for (uint32_t i = 0; i < count; i++) {
        table[choice_words(count) + i] = list->parts.items[i];
        parts[list->parts.items[i]].emitter_chance =
            (float)(table[i + 2] - table[i + 1]) / CHOICE_TOTAL;
    }
    return PHOTIC_OK;
}

photic_status flatten_emitters(flat_scene *flat, const scene_plan *plan, photic_error *error) {
    flat->emitters = NONE;
    emitter_list list = {
        .flat = flat,
        .tables = memory_allocate_zeroed(flat->scene->shapes.count, sizeof(shape_table))};
    photic_status status = list.tables ? list_emitters(&list, plan, error) : FAIL_MEMORY(error);
    free(list.tables);
    free(list.parts.items);
    free(list.powers.items);
    free(list.weights.items);
    return status;
}
