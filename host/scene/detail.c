#include "scene/detail.h"

#include "base/hash.h"
#include "scene/crossing.h"

scene_detail middle_of(double samples[3][MOST_SAMPLES], size_t count, double size_of_one) {
    double spread = 0;
    for (int axis = 0; axis < 3; axis++) {
        qsort(samples[axis], count, sizeof(double), compare_doubles);
        spread = fmax(spread, samples[axis][count * 3 / 4] - samples[axis][count / 4]);
    }
    spread = spread > 0 ? spread : size_of_one;
    double grid = power_of_two_above(spread);
    double center[3];
    for (int axis = 0; axis < 3; axis++)
        center[axis] = grid * trunc(samples[axis][count / 2] / grid);
    return (scene_detail){vec3_from(center), spread, 0};
}

/* Every instance has the same chance, so that one ball counts beside a ground of many triangles. */
scene_detail detail_of(const photic_scene *scene, double scene_size) {
    enum {
        DRAWS = MOST_SAMPLES / 2,
        LEAST_SHARE = 16,
        FINEST_GROUND = 512 /* triangles across */
    };
    box3 drawn[DRAWS];
    size_t count = 0, taken = 0;
    for (uint64_t draw = 1; scene->instances.count && draw <= DRAWS; draw++) {
        uint64_t bits = hash_mix(draw);
        const instance *placed =
            &scene->instances.items[draw * scene->instances.count / (DRAWS + 1)];
        if (placed->shape_count == 0)
            continue;
        const shape *shape =
            &scene->shapes.items[placed->first_shape + (bits >> 32) % placed->shape_count];
        drawn[count++] = transform_box(&placed->to_world,
                                       shape_primitive_box(shape, (uint32_t)bits % shape->count));
    }
    double largest_small = scene_size / VAST_RATIO, sizes = 0, samples[3][MOST_SAMPLES];
    for (size_t i = 0; i < 2 * count; i++) {
        double size = vec3_largest(vec3_sub(drawn[i / 2].high, drawn[i / 2].low));
        if (!(size > 0 && size < largest_small))
            continue;
        for (int axis = 0; axis < 3; axis++)
            samples[axis][taken] = vec3_at(i % 2 ? drawn[i / 2].high : drawn[i / 2].low, axis);
        sizes += size;
        taken++;
    }
    if (taken == 0 || taken * LEAST_SHARE < 2 * count)
        return (scene_detail){0};
    scene_detail detail = middle_of(samples, taken, 0);
    detail.grain = sizes / (double)taken;
    /* In a scene that has things everywhere, one knot of tiny triangles is not the detail. */
    size_t others = 0;
    for (size_t i = 0; i < count; i++)
        others += box3_diagonal(drawn[i]) < scene_size / FINEST_GROUND &&
                  vec3_length(vec3_sub(box3_center(drawn[i]), detail.center)) >
                      4 * scene_size / CLUSTER_RATIO;
    bool is_alone = detail.spread * CLUSTER_RATIO < scene_size && others <= taken / 8;
    return is_alone ? detail : (scene_detail){0};
}

bool detail_meets_vast_shape(const photic_scene *scene) {
    double spread = detail_of(scene, box3_diagonal(scene->bounds)).spread;
    for (size_t i = 0; spread > 0 && i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i];
        for (uint32_t k = 0; k < placed->shape_count; k++) {
            box3 box = transform_box(&placed->to_world,
                                     scene->shapes.items[placed->first_shape + k].bounds);
            vec3 size = vec3_sub(box.high, box.low);
            if (box3_diagonal(box) >= spread * CLUSTER_RATIO / 4 && size.x * size.y * size.z > 0)
                return true;
        }
    }
    return false;
}
