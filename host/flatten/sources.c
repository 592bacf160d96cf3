/* Clusters the patches of the glowing parts into sources of light. This is all that a lamp's move
 * makes anew. */
#include "flatten/choice.h"
#include "flatten/cluster.h"
#include "flatten/flat_scene.h"

#include <string.h>

size_t emitter_source_words(size_t patches) {
    return indexed_choice_words(EMITTER_SOURCES) + EMITTER_SOURCES * (1 + choice_words(0)) +
           2 * patches + SPARE_WORDS;
}

static cluster_point place_patch(const flat_scene *flat, uint32_t index) {
    const flat_patch *patch = &flat->patches.items[index];
    const part_record *part = flat_part(flat, patch->part);
    transform to_device = transform_identity();
    for (int row = 0; part->flags & PART_INSTANCED && row < 3; row++)
        for (int column = 0; column < 4; column++)
            to_device.m[row][column] = flat_placement(flat, part->placement)->to_world[row][column];
    double area_scale = pow(fabs(transform_determinant(&to_device)), 2.0 / 3);
    cluster_point point = {.id = index, .weight = patch->power * area_scale};
    vec3_store_floats(transform_point(&to_device, patch->center), point.position);
    return point;
}

static void write_sources(flat_scene *flat, cluster_point *points, double *weights) {
    uint32_t count = (uint32_t)flat->patches.count;
    for (uint32_t i = 0; i < count; i++)
        points[i] = place_patch(flat, i);
    cluster clusters[EMITTER_SOURCES];
    double powers[EMITTER_SOURCES];
    uint32_t sources = cluster_points(points, count, EMITTER_SOURCES, clusters);
    uint32_t *words = flat->buffers[BUFFER_EMITTERS].bytes, *top = words + flat->emitters;
    uint32_t first_patch = flat->emitters - count * PATCH_WORDS;
    memset(top, 0, emitter_source_words(count) * sizeof *top);
    uint32_t *table = top + indexed_choice_words(sources) + sources;
    for (uint32_t source = 0; source < sources; source++) {
        const cluster_point *own = points + clusters[source].first;
        uint32_t members = clusters[source].count;
        for (uint32_t i = 0; i < members; i++)
            weights[i] = own[i].weight;
        powers[source] = choice_fill(table, weights, members);
        flat->source_boxes[source] = clusters[source].box;
        top[indexed_choice_words(sources) + source] = (uint32_t)(table - words);
        for (uint32_t i = 0; i < members; i++) {
            const flat_patch *patch = &flat->patches.items[own[i].id];
            patch_record record = {patch->part, patch->table, source, choice_chance(table, i)};
            uint32_t offset = table[choice_words(members) + i] =
                first_patch + own[i].id * PATCH_WORDS;
            memcpy(words + offset, &record, sizeof record);
        }
        table += choice_words(members) + members;
    }
    flat->emitted_power = indexed_choice_fill(top, powers, sources);
    flat_touch(flat, BUFFER_EMITTERS, first_patch,
               (size_t)count * PATCH_WORDS + emitter_source_words(count), sizeof *words);
}

photic_status flatten_sources(flat_scene *flat, photic_error *error) {
    if (flat->emitters == NONE)
        return PHOTIC_OK;
    cluster_point *points = memory_allocate(flat->patches.count, sizeof *points);
    double *weights = memory_allocate(flat->patches.count, sizeof *weights);
    photic_status status = points && weights ? PHOTIC_OK : FAIL_MEMORY(error);
    if (points && weights)
        write_sources(flat, points, weights);
    free(points);
    free(weights);
    return status;
}
