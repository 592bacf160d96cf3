/* Cuts long diagonal primitives into slices before the build (after Ernst and Greiner, "Early Split
 * Clipping for Bounding Volume Hierarchies", 2007). A thin one in n slices has boxes of 1/n the
 * area in all, so slices are best shared out by the root of that area. */
#include "bvh/builder.h"

enum {
    MOST_SLICES = 64,      /* across all such primitives, or of any one */
    FREE_SLICES = 1 << 20, /* may be added, or a quarter as many as there are primitives */
    SAMPLE_SIZE = 4096
};

/* Slices stop once a ray through them all would meet about this many of their boxes. */
static const double least_overlap = 4;

static const bvh_group *group_of(const bvh_input *input, uint32_t primitive) {
    return &input->groups[bvh_tag(input, primitive)];
}

/* The first primitive from `first` on, in steps of `stride`, that slices would serve. It is past
 * the last if there is none. */
static uint32_t next_thin(const bvh_input *input, uint32_t first, uint32_t stride) {
    while (first < input->count) {
        const bvh_group *group = group_of(input, first);
        if (group->useful_slices && group->useful_slices(input->user, first) > 1)
            break;
        first = group->useful_slices ? first + stride : group->end;
    }
    return first;
}

#define FOR_EACH_THIN(primitive, input, stride)                                                    \
    for (uint32_t primitive = next_thin(input, 0, stride); (primitive) < (input)->count;           \
         (primitive) = next_thin(input, (primitive) + (stride), stride))

static uint32_t slice_count(const bvh_input *input, uint32_t primitive, float cell) {
    uint32_t useful =
        MIN(group_of(input, primitive)->useful_slices(input->user, primitive), MOST_SLICES);
    float wanted = sqrtf(bounds_area(bvh_box_of(input, primitive))) / cell;
    return wanted >= 2 ? (uint32_t)fminf(wanted, (float)useful) : 1;
}

static slicing plan_from_every(const bvh_input *input, uint32_t stride) {
    bounds whole = bounds_empty();
    double roots = 0;
    FOR_EACH_THIN (primitive, input, stride) {
        bounds box = bvh_box_of(input, primitive);
        whole = bounds_join(whole, box);
        roots += (double)stride * sqrtf(bounds_area(box));
    }
    if (!(roots > 0))
        return (slicing){0};
    double affordable = roots / MAX(FREE_SLICES, input->count / 4);
    double needed = least_overlap * bounds_area(whole) / roots;
    slicing plan = {fmaxf((float)fmax(affordable, needed), sqrtf(bounds_area(whole)) / MOST_SLICES),
                    0};
    FOR_EACH_THIN (primitive, input, stride)
        plan.added += slice_count(input, primitive, plan.cell) - 1;
    return plan;
}

/* Most meshes need no slices, which a sample shows. */
slicing plan_slicing(const bvh_input *input) {
    uint32_t stride = input->count / SAMPLE_SIZE | 1;
    slicing plan = plan_from_every(input, stride);
    return plan.added > 0 && stride > 1 ? plan_from_every(input, 1) : plan;
}

void slice_span(const bvh_input *input, slicing plan, span *all) {
    if (plan.added == 0)
        return;
    FOR_EACH_THIN (primitive, input, 1) {
        uint32_t count = slice_count(input, primitive, plan.cell);
        if (count == 1)
            continue;
        reference whole = all->items[primitive];
        int axis = bounds_longest_axis(whole);
        float planes[MOST_SLICES], step = (whole.high[axis] - whole.low[axis]) / (float)count;
        for (uint32_t i = 1; i < count; i++)
            planes[i - 1] = whole.low[axis] + (float)i * step;
        bounds slices[MOST_SLICES];
        group_of(input, primitive)
            ->split(input->user, primitive, whole, axis, planes, (int)count - 1, slices);
        for (uint32_t i = 0; i < count; i++)
            all->items[i ? all->count++ : primitive] =
                reference_make(slices[i], primitive, whole.high[3]);
    }
}
