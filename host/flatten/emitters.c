/* Cuts glowing parts into patches, with the tables by which `path` picks their primitives. */
#include "flatten/choice.h"
#include "flatten/cluster.h"
#include "flatten/flat_scene.h"
#include "flatten/kinds.h"

#include <string.h>

enum {
    MAP_PROBES = 8,                       /* points a triangle at which its emission map is read */
    ENOUGH_PATCHES = 16 * EMITTER_SOURCES /* in a scene */
};

/* A shape's tables. Instances with the same tree and material share them. */
typedef struct shape_table {
    const prototype *prototype;
    uint32_t material, offset;
    uint32_t first_patch, patch_count; /* those of the first such instance */
} shape_table;

typedef struct emitter_list {
    flat_scene *flat;
    uint32_t most_patches; /* of a part */
    ARRAY(cluster_point) points;
    ARRAY(double) weights;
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

static cluster_point write_point(const flat_scene *flat, const leaf_shape *placed, uint32_t index,
                                 uint32_t *record) {
    const photic_texture *map =
        &flat->scene->materials.items[placed->material].maps[PHOTIC_MAP_EMISSION];
    float numbers[MOST_NUMBERS];
    cluster_point point = {.id = index,
                           .weight = write_primitive(placed, index, numbers) *
                                     map_brightness(flat, map, placed->shape, index)};
    memcpy(record + LISTING_WORDS, numbers, kind_numbers(placed->shape->kind) * sizeof(float));
    int corners = shape_corners(placed->shape);
    for (int i = 0; i < 3 * corners; i++)
        point.position[i % 3] += numbers[i] / (float)corners;
    return point;
}

static photic_status add_tables(emitter_list *list, const leaf_shape *placed, uint32_t part,
                                shape_table *table, photic_error *error) {
    flat_scene *flat = list->flat;
    uint32_t count = placed->shape->count, *records, *words;
    size_t stride = LISTING_WORDS + kind_numbers(placed->shape->kind);
    if (!ARRAY_RESERVE(list->weights, count) || !ARRAY_RESERVE(list->points, count))
        return FAIL_MEMORY(error);
    uint32_t most = MIN(list->most_patches, count);
    TRY(add_words(flat, (stride + 2) * count + most * choice_words(0), &table->offset, &records,
                  error));
    for (uint32_t i = 0; i < count; i++)
        list->points.items[i] = write_point(flat, placed, i, records + stride * i);
    cluster patches[EMITTER_SOURCES];
    table->first_patch = (uint32_t)flat->patches.count;
    table->patch_count = cluster_points(list->points.items, count, most, patches);
    const material_record *materials = flat->buffers[BUFFER_MATERIALS].bytes;
    double radiance = luminance(vec3_from_floats(materials[2 * (size_t)table->material].emission));
    words = records + stride * count;
    for (uint32_t patch = 0; patch < table->patch_count; patch++) {
        const cluster_point *own = list->points.items + patches[patch].first;
        uint32_t members = patches[patch].count;
        for (uint32_t i = 0; i < members; i++)
            list->weights.items[i] = own[i].weight;
        double power = radiance * choice_fill(words, list->weights.items, members);
        for (uint32_t i = 0; i < members; i++) {
            listing_record listing = {patch * PATCH_WORDS, choice_chance(words, i)};
            memcpy(records + stride * own[i].id, &listing, sizeof listing);
            words[choice_words(members) + i] = own[i].id;
        }
        flat_patch made = {part, table->offset + (uint32_t)(words - records), power,
                           box3_center(patches[patch].box)};
        if (!ARRAY_PUSH(flat->patches, made))
            return FAIL_MEMORY(error);
        words += choice_words(members) + members;
    }
    memset(words, 0, (most - table->patch_count) * choice_words(0) * sizeof *words);
    return PHOTIC_OK;
}

static photic_status add_part(emitter_list *list, const leaf_shape *placed, uint32_t index,
                              const prototype *prototype, photic_error *error) {
    flat_scene *flat = list->flat;
    part_record *part = flat_part(flat, index);
    shape_table *table = &list->tables[part->shape];
    bool shares = prototype && table->prototype == prototype && table->material == part->material;
    if (!shares) {
        *table = (shape_table){.prototype = prototype, .material = part->material};
        leaf_shape own = *placed;
        own.material = part->material;
        TRY(add_tables(list, &own, index, table, error));
    }
    for (uint32_t i = 0; shares && i < table->patch_count; i++) {
        flat_patch patch = flat->patches.items[table->first_patch + i];
        patch.part = index;
        if (!ARRAY_PUSH(flat->patches, patch))
            return FAIL_MEMORY(error);
    }
    part->emitter = table->offset;
    return PHOTIC_OK;
}

static bool glows(const flat_scene *flat, uint32_t part) {
    return flat_material_glows(flat, flat_part(flat, part)->material);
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
        TRY(add_part(list, &placed, part, prototype, error));
    }
    return PHOTIC_OK;
}

static uint32_t glowing_parts(const flat_scene *flat, size_t instance) {
    uint32_t count = 0;
    for (uint32_t k = 0; k < flat->scene->instances.items[instance].shape_count; k++)
        count += glows(flat, flat->plan.instances.items[instance].first_part + k);
    return count;
}

static photic_status list_emitters(emitter_list *list, photic_error *error) {
    flat_scene *flat = list->flat;
    size_t parts = 0;
    for (size_t i = 0; i < flat->plan.instances.count; i++)
        parts += glowing_parts(flat, i);
    if (parts == 0)
        return PHOTIC_OK;
    list->most_patches = (uint32_t)MAX(MIN(ENOUGH_PATCHES / parts, EMITTER_SOURCES), 1);
    for (int instanced = 0; instanced < 2; instanced++)
        for (size_t i = 0; i < flat->plan.instances.count; i++)
            if ((flat->plan.instances.items[i].prototype != NULL) == instanced)
                TRY(add_instance(list, i, error));
    size_t count = flat->patches.count;
    uint32_t first, *words;
    TRY(add_words(flat, count * PATCH_WORDS + emitter_source_words(count), &first, &words, error));
    flat->emitters = first + (uint32_t)count * PATCH_WORDS;
    for (uint32_t i = (uint32_t)count; i-- > 0;) {
        flat_part(flat, flat->patches.items[i].part)->patches = first + i * PATCH_WORDS;
        flat_touch(flat, BUFFER_PARTS, flat->patches.items[i].part, 1, sizeof(part_record));
    }
    return flatten_sources(flat, error);
}

photic_status flatten_emitters(flat_scene *flat, photic_error *error) {
    flat->emitters = NONE;
    flat->patches.count = 0;
    TRY(flat_allocate(flat, BUFFER_EMITTERS, 0, 0, error));
    emitter_list list = {
        .flat = flat,
        .tables = memory_allocate_zeroed(flat->scene->shapes.count, sizeof(shape_table))};
    photic_status status = list.tables ? list_emitters(&list, error) : FAIL_MEMORY(error);
    free(list.tables);
    free(list.points.items);
    free(list.weights.items);
    return status;
}

void note_moved_emitter(const flat_scene *flat, uint32_t instance, flat_update *update) {
    if (flat->emitters == NONE || !glowing_parts(flat, instance))
        return;
    update->sources = true;
    update->emitters |= flat->plan.instances.items[instance].prototype->changed > flat->revision;
}
