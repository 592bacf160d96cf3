/* Chooses the origin and the unit in which geometry is rounded to floats. */
#include "flatten/space.h"

static instance member(const instance *instances, size_t index) {
    return instances ? instances[index]
                     : (instance){transform_identity(), (uint32_t)index, .shape_count = 1};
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

bool keeps_directions(const transform *t) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            if (t->m[row][column] != (row == column ? t->m[0][0] : 0))
                return false;
    return t->m[0][0] > 0;
}

void leaf_vertices(const leaf_shape *placed, size_t first, size_t end, float (*rows)[3]) {
    const transform *t = &placed->to_leaves;
    /* Without a turn, four vertices are twelve numbers that each go their own way. */
    if (keeps_directions(t)) {
        double scale = t->m[0][0], shifts[12];
        for (int k = 0; k < 12; k++)
            shifts[k] = t->m[k % 3][3];
        const double *from = placed->shape->positions + 3 * first;
        for (float *to = (float *)(rows + first); first + 4 <= end;
             first += 4, from += 12, to += 12)
            for (int k = 0; k < 12; k++)
                to[k] = (float)(from[k] * scale + shifts[k]);
    }
    for (; first < end; first++)
        leaf_vertex(placed, first, rows[first]);
}
