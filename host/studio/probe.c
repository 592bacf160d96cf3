#include "studio/probe.h"

/* Neighbours in a file mostly lie together, so one ball round this many turns most rays away. */
enum {
    BATCH = 32
};

patch patch_at(const photic_scene *scene, const instance *instance, const shape *shape,
               uint32_t primitive) {
    const transform *to_world = &instance->to_world;
    patch result = {.is_sphere = shape->kind == SHAPE_SPHERES,
                    .material = &scene->materials.items[instance_material(instance, shape)]};
    if (result.is_sphere) {
        result.center = transform_point(to_world, shape_position(shape, primitive));
        result.radius = shape->radii[primitive] * cbrt(fabs(transform_determinant(to_world)));
        return result;
    }
    for (size_t i = 0; i < 3; i++) {
        uint32_t vertex = shape->indices[(size_t)3 * primitive + i];
        result.corners[i] = transform_point(to_world, shape_position(shape, vertex));
        result.center = vec3_add_scaled(result.center, result.corners[i], 1.0 / 3);
    }
    for (size_t i = 0; i < 3; i++) {
        vec3 arm = vec3_sub(result.corners[i], result.center);
        result.radius = MAX(result.radius, vec3_dot(arm, arm));
    }
    result.radius = sqrt(result.radius);
    return result;
}

/* The square of half the chord that the ray's line cuts from a ball; negative when it misses. */
static double half_chord_squared(const probe_ray *ray, vec3 center, double radius) {
    vec3 aside = vec3_cross(vec3_sub(center, ray->origin), ray->direction);
    return radius * radius - vec3_dot(aside, aside);
}

static void meet(probe_ray *ray, const patch *patch) {
    double chord = half_chord_squared(ray, patch->center, patch->radius);
    if (chord < 0)
        return;
    vec3 to_center = vec3_sub(patch->center, ray->origin);
    vec3 normal;
    double distance;
    if (patch->is_sphere) {
        double middle = vec3_dot(to_center, ray->direction);
        distance = middle > sqrt(chord) ? middle - sqrt(chord) : middle + sqrt(chord);
        normal = vec3_add_scaled(to_center, ray->direction, -distance);
    } else {
        normal = patch_area(patch);
        distance = vec3_dot(to_center, normal) / vec3_dot(ray->direction, normal);
    }
    if (!(distance > 0 && distance < ray->length))
        return;
    vec3 point = vec3_add_scaled(ray->origin, ray->direction, distance);
    for (int i = 0; i < 3 && !patch->is_sphere; i++) {
        vec3 edge = vec3_sub(patch->corners[(i + 1) % 3], patch->corners[i]);
        if (vec3_dot(vec3_cross(edge, vec3_sub(point, patch->corners[i])), normal) < 0)
            return;
    }
    ray->length = distance;
    ray->normal = vec3_scale(vec3_normalize(normal), vec3_dot(normal, ray->direction) > 0 ? -1 : 1);
    ray->material = patch->material;
}

static void meet_batch(probe_ray *rays, size_t ray_count, const patch *patches, size_t count) {
    double radius = 0;
    vec3 center = patches[count / 2].center;
    for (size_t i = 0; i < count; i++)
        radius = fmax(radius, vec3_length(vec3_sub(patches[i].center, center)) + patches[i].radius);
    for (probe_ray *ray = rays; ray < rays + ray_count; ray++)
        if (half_chord_squared(ray, center, radius) >= 0)
            for (size_t i = 0; i < count; i++)
                meet(ray, &patches[i]);
}

static bool is_glass(const photic_material *material) {
    return material->type == PHOTIC_MATERIAL_PHONG
               ? luminance(vec3_from_floats(material->transmission)) > 0.5
               : material->transmission_weight > 0.5;
}

void probe_trace(const photic_scene *scene, probe_ray *rays, size_t count) {
    patch batch[BATCH];
    size_t filled = 0;
    for (size_t i = 0; count && i < scene->instances.count; i++) {
        const instance *instance = &scene->instances.items[i];
        for (uint32_t s = 0; s < instance->shape_count; s++) {
            const shape *shape = &scene->shapes.items[instance->first_shape + s];
            if (is_glass(&scene->materials.items[instance_material(instance, shape)]))
                continue;
            for (uint32_t primitive = 0; primitive < shape->count; primitive++) {
                batch[filled++] = patch_at(scene, instance, shape, primitive);
                if (filled == BATCH) {
                    meet_batch(rays, count, batch, filled);
                    filled = 0;
                }
            }
        }
    }
    if (filled)
        meet_batch(rays, count, batch, filled);
}
