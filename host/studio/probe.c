#include "studio/probe.h"

#include "scene/crossing.h"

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
    for (int i = 0; i < 3; i++) {
        result.corners[i] = transform_point(to_world, shape_corner(shape, primitive, i));
        result.center = vec3_add_scaled(result.center, result.corners[i], 1.0 / 3);
    }
    return result;
}

/* Whether the line meets the ball round a box. */
static bool passes_near(vec3 origin, vec3 direction, box3 box) {
    vec3 aside = vec3_cross(vec3_sub(box3_center(box), origin), direction);
    vec3 size = vec3_sub(box.high, box.low);
    return 4 * vec3_dot(aside, aside) <= vec3_dot(size, size) * vec3_dot(direction, direction);
}

static void offer(probe_ray *ray, const crossing *found, const photic_material *material,
                  const transform *to_object) {
    if (!(found->t > 0 && found->t < ray->length))
        return;
    ray->length = found->t;
    ray->normal = vec3_scale(vec3_normalize(transform_normal(to_object, found->normal)),
                             found->front ? 1 : -1);
    ray->material = material;
}

static void probe_shape(const shape *shape, const photic_material *material,
                        const transform *to_world, probe_ray *rays, size_t count) {
    probe_ray *near[MOST_PROBE_RAYS];
    shape_line lines[MOST_PROBE_RAYS];
    size_t near_count = 0;
    box3 bounds = transform_box(to_world, shape->bounds);
    for (probe_ray *ray = rays; ray < rays + count; ray++)
        if (passes_near(ray->origin, ray->direction, bounds))
            near[near_count++] = ray;
    transform to_object;
    if (near_count == 0 || !transform_invert(to_world, &to_object))
        return;
    for (size_t i = 0; i < near_count; i++)
        lines[i] = shape_line_from(&to_object, near[i]->origin, near[i]->direction);
    for (uint32_t first = 0; first < shape->count; first += BATCH) {
        uint32_t size = MIN(BATCH, shape->count - first);
        box3 boxes[BATCH], all = box3_empty();
        for (uint32_t at = 0; at < size; at++)
            all = box3_join(all, boxes[at] = shape_primitive_box(shape, first + at));
        for (size_t i = 0; i < near_count; i++) {
            const shape_line *line = &lines[i];
            if (!passes_near(line->origin, line->direction, all))
                continue;
            for (uint32_t at = 0; at < size; at++) {
                crossing found[2];
                int crossed = passes_near(line->origin, line->direction, boxes[at])
                                  ? shape_crossings(shape, first + at, line, found)
                                  : 0;
                for (int k = 0; k < crossed; k++)
                    offer(near[i], &found[k], material, &to_object);
            }
        }
    }
}

static bool is_glass(const photic_material *material) {
    return material->type == PHOTIC_MATERIAL_PHONG
               ? luminance(vec3_from_floats(material->transmission)) > 0.5
               : material->transmission_weight > 0.5;
}

void probe_trace(const photic_scene *scene, probe_ray *rays, size_t count) {
    for (size_t i = 0; count && i < scene->instances.count; i++) {
        const instance *instance = &scene->instances.items[i];
        for (uint32_t s = 0; s < instance->shape_count; s++) {
            const shape *shape = &scene->shapes.items[instance->first_shape + s];
            const photic_material *material =
                &scene->materials.items[instance_material(instance, shape)];
            if (!is_glass(material))
                probe_shape(shape, material, &instance->to_world, rays, count);
        }
    }
}
