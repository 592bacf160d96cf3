/* Chooses the origin and the unit in which geometry is rounded to floats. */
#include "flatten/space.h"

#include "base/hash.h"
#include "scene/crossing.h"

enum {
    MOST_SAMPLES = 255
};

static double power_of_two_above(double x) {
    int exponent;
    frexp(x, &exponent);
    return ldexp(1, exponent);
}

static instance member(const instance *instances, size_t index) {
    return instances ? instances[index]
                     : (instance){transform_identity(), (uint32_t)index, .shape_count = 1};
}

/* The spread of the middle half of some points, and a round point near their median. */
static scene_detail middle_of(double samples[3][MOST_SAMPLES], size_t count, double size_of_one) {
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
        LEAST_SHARE = 16
    };
    box3 drawn[DRAWS];
    size_t count = 0, taken = 0;
    for (uint64_t draw = 1; scene->instances.count && draw <= DRAWS; draw++) {
        uint64_t dice = hash_mix(draw);
        const instance *placed =
            &scene->instances.items[draw * scene->instances.count / (DRAWS + 1)];
        if (placed->shape_count == 0)
            continue;
        const shape *shape =
            &scene->shapes.items[placed->first_shape + (dice >> 32) % placed->shape_count];
        drawn[count++] = transform_box(&placed->to_world,
                                       shape_primitive_box(shape, (uint32_t)dice % shape->count));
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
    return detail.spread * CLUSTER_RATIO < scene_size ? detail : (scene_detail){0};
}

/* Floats are finest near the origin, so that goes where most vertices are: at the median of a
 * sample, which a far outlier does not move. Where a huge floor does, it goes to the detail. */
space space_for(const photic_scene *scene, const instance *instances, size_t first, size_t count) {
    box3 bounds = box3_empty();
    double total = 0;
    for (size_t i = first; i < first + count; i++) {
        instance item = member(instances, i);
        for (uint32_t k = 0; k < item.shape_count; k++) {
            const shape *shape = &scene->shapes.items[item.first_shape + k];
            bounds = box3_join(bounds, transform_box(&item.to_world, shape->bounds));
            total += shape->vertex_count;
        }
    }
    double samples[3][MOST_SAMPLES];
    size_t taken = 0;
    double step = fmax(total / MOST_SAMPLES, 1);
    double next = 0;
    for (size_t i = first; i < first + count; i++) {
        instance item = member(instances, i);
        for (uint32_t k = 0; k < item.shape_count; k++) {
            const shape *shape = &scene->shapes.items[item.first_shape + k];
            for (; next < shape->vertex_count && taken < MOST_SAMPLES; taken++) {
                vec3 point = transform_point(&item.to_world, shape_position(shape, (size_t)next));
                for (int axis = 0; axis < 3; axis++)
                    samples[axis][taken] = vec3_at(point, axis);
                next += step;
            }
            next -= shape->vertex_count;
        }
    }
    double size = taken ? vec3_largest(vec3_sub(bounds.high, bounds.low)) : 0;
    if (!(size > 0))
        return (space){{0, 0, 0}, 1};
    scene_detail most = middle_of(samples, taken, size);
    scene_detail detail =
        instances && most.spread * CLUSTER_RATIO > size ? detail_of(scene, size) : most;
    return (space){detail.spread > 0 ? detail.center : most.center, 1 / power_of_two_above(size)};
}

transform space_transform(space space) {
    transform result = {0};
    for (int axis = 0; axis < 3; axis++) {
        result.m[axis][axis] = space.scale;
        result.m[axis][3] = -vec3_at(space.center, axis) * space.scale;
    }
    return result;
}
