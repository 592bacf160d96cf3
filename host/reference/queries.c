/* Queries of rays and points. */
#include "reference/blur.h"
#include "reference/nearest.h"
#include "reference/state.h"
#include "scene/arrays.h"

static reference_finding query(const ref_world *world, ref_ray ray, ref_search search,
                               uint32_t trial) {
    ref_hit hit = {0};
    if (ray.t_min < 0)
        ray.t_min = 0;
    if (vec3_is_finite(ray.origin) && vec3_is_finite(ray.direction) &&
        vec3_length(ray.direction) > 0 && ray.t_min < ray.t_max)
        hit = ref_intersect(world, ref_blur_origin(world, ray, trial), search, trial);
    reference_finding finding = ref_finding_of(world, &hit);
    if (!hit.placement)
        return finding;
    vec3_store(ref_front_normal(&hit), finding.passes[PHOTIC_PASS_NORMAL]);
    if (!hit.placement->shape->radii)
        finding.barycentrics[0] = hit.weights.y, finding.barycentrics[1] = hit.weights.z;
    return finding;
}

reference_finding reference_query(const reference *reference, const photic_ray64 *ray,
                                  bool skip_hidden_backs, uint32_t trial) {
    ref_ray own = {vec3_from(ray->origin), vec3_from(ray->direction), ray->t_min, ray->t_max};
    return query(&reference->world, own, skip_hidden_backs ? FIND_FROM_CAMERA : FIND_NEAREST,
                 trial);
}

static vec3 point_in(const photic_array *array, size_t index) {
    double numbers[3];
    array_read(array, index, 1, 3, numbers);
    return vec3_from(numbers);
}

static void answer_ray(const reference *reference, const photic_ray_query *arrays, size_t index) {
    double range[2] = {0, INFINITY};
    if (arrays->ranges.data)
        array_read(&arrays->ranges, index, 1, 2, range);
    ref_ray ray = {point_in(&arrays->origins, index), point_in(&arrays->directions, index),
                   range[0], range[1]};
    ref_search search = arrays->hits ? FIND_NEAREST : FIND_ANY;
    reference_finding found =
        query(&reference->world, ray, arrays->skip_hidden_backs ? FIND_FROM_CAMERA : search, 0);
    if (arrays->blocked)
        arrays->blocked[index] = found.material >= 0;
    for (size_t i = 0; arrays->barycentrics && i < 2; i++)
        arrays->barycentrics[2 * index + i] = (float)found.barycentrics[i];
    if (!arrays->hits)
        return;
    photic_hit *hit = &arrays->hits[index];
    hit->t = (float)found.passes[PHOTIC_PASS_DISTANCE][0];
    hit->object = (int32_t)found.passes[PHOTIC_PASS_OBJECT][0];
    hit->primitive = (int32_t)found.passes[PHOTIC_PASS_PRIMITIVE][0];
    vec3_store_floats(vec3_from(found.passes[PHOTIC_PASS_NORMAL]), hit->normal);
}

photic_nearest reference_nearest(const reference *reference, vec3 point, double reach,
                                 int32_t object, int32_t face) {
    ref_nearest found = ref_find_nearest(&reference->world, point, reach, object, face);
    if (!found.placement)
        return (photic_nearest){{NAN, NAN, NAN}, INFINITY, -1, -1};
    return (photic_nearest){{found.point.x, found.point.y, found.point.z},
                            found.distance,
                            (int32_t)found.placement->instance->object,
                            (int32_t)shape_face(found.placement->shape, found.primitive)};
}

bool reference_is_inside(const reference *reference, vec3 point) {
    return ref_is_inside(&reference->world, point);
}

static void answer_point(const reference *reference, const query_batch *batch, size_t index) {
    vec3 point = point_in(&batch->arrays.origins, index);
    photic_nearest *found = &batch->nearest[index];
    *found = reference_nearest(reference, point, batch->reach, -1, -1);
    if (batch->wants_signs && found->distance > 0 && reference_is_inside(reference, point))
        found->distance = -found->distance;
}

photic_status reference_answer(reference *reference, const query_batch *batch,
                               photic_error *error) {
    (void)error;
#pragma omp parallel for schedule(dynamic, 64)
    for (size_t i = 0; i < batch->arrays.count; i++)
        if (batch->nearest)
            answer_point(reference, batch, i);
        else
            answer_ray(reference, &batch->arrays, i);
    return PHOTIC_OK;
}
