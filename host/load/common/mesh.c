#include "load/common/mesh.h"

enum {
    /* A multiple of 255, so that 8-bit colours fall on the steps of the table. */
    COLOR_STEPS = 255 * 8
};

void *mesh_allocate_if(bool wanted, size_t count, size_t size, bool *failed) {
    if (!wanted)
        return NULL;
    void *block = memory_allocate_roomy(count, size);
    *failed |= !block;
    return block;
}

int mesh_compare_places(const void *first, const void *second) {
    const uint32_t *a = first, *b = second;
    int key = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[key] > b[key]) - (a[key] < b[key]);
}

photic_status mesh_check_count(const char *path, size_t count, photic_error *error) {
    if (count > MESH_LIMIT)
        return FAIL_INPUT(error, "%s: has more than %zu vertices, faces or corners", path,
                          MESH_LIMIT);
    return PHOTIC_OK;
}

photic_status mesh_add_object(photic_scene *scene, text_span name, uint32_t *index,
                              photic_error *error) {
    char *copy = name.length ? span_duplicate(name) : NULL;
    if (name.length && !copy)
        return FAIL_MEMORY(error);
    photic_status status = scene_add_object(scene, copy, index, error);
    free(copy);
    return status;
}

photic_status mesh_start_object(mesh *mesh, size_t first_face, text_span name, photic_scene *scene,
                                photic_error *error) {
    mesh_run run = {.first_face = (uint32_t)first_face};
    TRY(mesh_add_object(scene, name, &run.object, error));
    return ARRAY_PUSH(mesh->runs, run) ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status mesh_add_white_material(photic_scene *scene, int32_t image, uint32_t *index,
                                      photic_error *error) {
    photic_material material = scene->materials.items[0];
    for (int channel = 0; channel < 3; channel++)
        material.color[channel] = material.ambient[channel] = 1;
    material.maps[PHOTIC_MAP_COLOR].image = image;
    return scene_add_material(scene, &material, image < 0 ? "vertex colours" : "texture", index,
                              error);
}

static float likely_full_scale(const float *values, size_t count) {
    float largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = values[i] > largest ? values[i] : largest;
    /* Reconstruction programs overshoot 1 a little. */
    return largest < 2 ? 1 : largest <= 256 ? UINT8_MAX : UINT16_MAX;
}

photic_status mesh_convert_colors(const float *srgb, size_t count, float full, uint16_t **colors,
                                  photic_error *error) {
    uint16_t *out = *colors = memory_allocate(count, 4 * sizeof *out);
    if (!out)
        return FAIL_MEMORY(error);
    float linear[COLOR_STEPS + 2];
    for (int step = 0; step < COLOR_STEPS + 2; step++)
        linear[step] = (float)(srgb_to_linear((double)step / COLOR_STEPS) * UINT16_MAX + 0.5);
    float scale = COLOR_STEPS / (full > 0 ? full : likely_full_scale(srgb, 3 * count));
#pragma omp parallel for schedule(guided) num_threads(threads_for_bytes(count * sizeof *out))
    for (size_t i = 0; i < count; i++) {
        for (size_t channel = 0; channel < 3; channel++) {
            float place = srgb[3 * i + channel] * scale;
            place = place < COLOR_STEPS ? MAX(place, 0) : COLOR_STEPS;
            int step = (int)place;
            out[4 * i + channel] = (uint16_t)(linear[step] + (linear[step + 1] - linear[step]) *
                                                                 (place - (float)step));
        }
        out[4 * i + 3] = UINT16_MAX;
    }
    return PHOTIC_OK;
}

void mesh_release(mesh *mesh) {
    free(mesh->positions);
    free(mesh->uvs);
    free(mesh->normals);
    free(mesh->colors);
    free(mesh->radii);
    free(mesh->values);
    for (int attribute = 0; attribute < MESH_ATTRIBUTES; attribute++)
        free(mesh->corners[attribute]);
    free(mesh->face_starts);
    free(mesh->runs.items);
    free(mesh->lines);
    free(mesh->line_colors);
    free(mesh->line_radii);
    *mesh = (struct mesh){0};
}
