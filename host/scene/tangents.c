/* Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008. Vertices with one position, normal
 * and texture coordinate are one. Round it, triangles of one handedness that are joined by edges
 * make a fan. A fan's tangent is the mean of their directions of u, weighted by angle, all in the
 * plane of that normal. */
#include "scene/tangents.h"

#include "scene/fans.h"
#include "scene/material.h"

#include <string.h>

static vec3 flattened(vec3 vector, vec3 normal) {
    return vec3_normalize(vec3_add_scaled(vector, normal, -vec3_dot(vector, normal)));
}

/* A triangle with no area in the map has no hand, and takes its neighbour's tangent. */
static wedge mapped_wedge(const double *point, const double *next, const double *previous) {
    vec3 ahead = vec3_sub(vec3_from(next), vec3_from(point)), normal = vec3_from(point + 3);
    vec3 back = vec3_sub(vec3_from(previous), vec3_from(point)), far = vec3_sub(ahead, back);
    if (vec3_dot(ahead, ahead) == 0 || vec3_dot(back, back) == 0 || vec3_dot(far, far) == 0)
        return (wedge){0};
    double rise = next[7] - point[7], other_rise = previous[7] - point[7];
    double area = (next[6] - point[6]) * other_rise - rise * (previous[6] - point[6]);
    int hand = (area > 0) - (area < 0);
    vec3 along = vec3_add_scaled(vec3_scale(ahead, other_rise * hand), back, -rise * hand);
    double cosine = vec3_dot(flattened(ahead, normal), flattened(back, normal));
    return (wedge){{0, 0, 1}, /* so that no edge is too sharp */
                   vec3_scale(flattened(along, normal), acosf((float)MIN(MAX(cosine, -1), 1))),
                   hand};
}

float *tangents_make(const shape *mesh, int uv_set) {
    fans fans = {0};
    float *tangents = NULL;
    if (fans_find(&mesh, 1, &(fan_rule){uv_set, 0, mapped_wedge}, &fans))
        tangents = fans.directions, fans.directions = NULL;
    for (size_t corner = 0; tangents && corner < 3 * (size_t)mesh->count; corner++)
        memmove(tangents + 4 * corner, tangents + 4 * (size_t)fans.leaders[corner],
                sizeof(float[4]));
    fans_release(&fans);
    return tangents;
}

uint8_t tangents_wanted_by(const photic_scene *scene, const instance *placed, const shape *mesh) {
    const photic_material *material = &scene->materials.items[instance_material(placed, mesh)];
    if (!mesh->normals || mesh->tangents || !material_needs_tangents(material))
        return 0;
    const photic_texture *bumps = &material->maps[PHOTIC_MAP_NORMAL];
    uint32_t set = bumps->image >= 0 ? bumps->uv_set : 0;
    return mesh->uvs[set] ? (uint8_t)(1 + set) : 0;
}

uint8_t *tangents_wanted(const photic_scene *scene) {
    uint8_t *wanted = memory_allocate_zeroed(scene->shapes.count + 1, 1);
    for (size_t i = 0; wanted && i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i];
        for (size_t k = placed->first_shape; k < placed->first_shape + placed->run_length; k++)
            if (!wanted[k])
                wanted[k] = tangents_wanted_by(scene, placed, &scene->shapes.items[k]);
    }
    return wanted;
}
