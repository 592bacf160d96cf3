#include "load/common/vertices.h"

#include <string.h>

photic_status vertices_set_colors(shape *shape, const float *rgba, photic_error *error) {
    size_t count = (size_t)shape->vertex_count * 4;
    shape->colors = memory_allocate(count, sizeof *shape->colors);
    if (!shape->colors)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        shape->colors[i] = (uint16_t)(rgba[i] > 0 ? MIN(rgba[i], 1) * UINT16_MAX + 0.5F : 0);
    return PHOTIC_OK;
}

void vertices_tidy(shape *shape) {
    size_t count = shape->vertex_count;
    for (size_t i = 0; shape->tangents && i < count; i++) {
        float *tangent = shape->tangents + 4 * i;
        vec3 direction = vec3_from_floats(tangent);
        vec3_store_floats(vec3_is_finite(direction) ? vec3_normalize(direction) : (vec3){0, 0, 0},
                          tangent);
        tangent[3] = tangent[3] < 0 ? -1 : 1;
    }
    for (int set = 0; set < 2; set++)
        for (size_t i = 0; shape->uvs[set] && i < 2 * count; i++)
            if (!isfinite(shape->uvs[set][i]))
                shape->uvs[set][i] = 0;
}

void vertex_transform(shape *shape, size_t vertex, const transform *by) {
    transform inverse;
    vec3_store(transform_point(by, shape_position(shape, vertex)), shape->positions + 3 * vertex);
    if (shape->normals && transform_invert(by, &inverse)) {
        float *normal = shape->normals + 3 * vertex;
        vec3_store_floats(vec3_normalize(transform_normal(&inverse, vec3_from_floats(normal))),
                          normal);
    }
    if (shape->tangents) {
        float *tangent = shape->tangents + 4 * vertex;
        vec3_store_floats(vec3_normalize(transform_vector(by, vec3_from_floats(tangent))), tangent);
    }
}

/* Replaces an array by the items at `sources`. A failure sets `failed`. */
static void *gather(void *items, size_t size, const uint32_t *sources, size_t count, bool *failed) {
    char *gathered = items ? memory_allocate(count, size) : NULL;
    *failed |= items && !gathered;
    for (size_t i = 0; gathered && i < count; i++)
        memcpy(gathered + i * size, (char *)items + sources[i] * size, size);
    free(items);
    return gathered;
}

bool vertices_gather(shape *shape, const uint32_t *sources, uint32_t count) {
    bool failed = false;
    shape->vertex_count = count;
    shape->positions = gather(shape->positions, 3 * sizeof(double), sources, count, &failed);
    shape->normals = gather(shape->normals, 3 * sizeof(float), sources, count, &failed);
    shape->tangents = gather(shape->tangents, 4 * sizeof(float), sources, count, &failed);
    shape->colors = gather(shape->colors, 4 * sizeof(uint16_t), sources, count, &failed);
    for (size_t set = 0; set < COUNT_OF(shape->uvs); set++)
        shape->uvs[set] = gather(shape->uvs[set], 2 * sizeof(float), sources, count, &failed);
    return !failed;
}
