/* Cuts long diagonal primitives into slices before the build (after Ernst and Greiner, "Early Split
 * Clipping for Bounding Volume Hierarchies", 2007). A thin one in n slices has boxes of 1/n the
 * area in all, so slices are best shared out by the root of that area. */
#include "bvh/builder.h"

enum {
    MOST_SLICES = 64,     /* across all such primitives, or of any one */
    FREE_SLICES = 1 << 20 /* may be added, or a quarter as many as there are primitives */
};

static const bvh_group *group_of(const bvh_input *input, uint32_t primitive) {
    return &input->groups[bvh_tag(input, primitive)];
}

/* The first primitive from `first` on that slices would serve, or the count. */
static uint32_t next_thin(const bvh_input *input, uint32_t first) {
    while (first < input->count) {
        const bvh_group *group = group_of(input, first);
        if (group->useful_slices && group->useful_slices(input->user, first) > 1)
            break;
        first = group->useful_slices ? first + 1 : group->end;
    }
    return first;
}

static uint32_t slice_count(const bvh_input *input, uint32_t primitive, float cell) {
    uint32_t useful =
        MIN(group_of(input, primitive)->useful_slices(input->user, primitive), MOST_SLICES);
    float wanted = sqrtf(bounds_area(input->box_of(input->user, primitive))) / cell;
    return wanted >= 2 ? (uint32_t)fminf(wanted, (float)useful) : 1;
}

slicing plan_slicing(const bvh_input *input) {
    bounds whole = bounds_empty();
    double roots = 0;
    for (uint32_t primitive = next_thin(input, 0); primitive < input->count;
         primitive = next_thin(input, primitive + 1)) {
        bounds box = input->box_of(input->user, primitive);
        whole = bounds_join(whole, box);
        roots += sqrtf(bounds_area(box));
    }
    if (!(roots > 0))
        return (slicing){0};
    slicing plan = {fmaxf((float)(roots / MAX(FREE_SLICES, input->count / 4)),
                          sqrtf(bounds_area(whole)) / MOST_SLICES),
                    0};
    for (uint32_t primitive = next_thin(input, 0); primitive < input->count;
         primitive = next_thin(input, primitive + 1))
        plan.added += slice_count(input, primitive, plan.cell) - 1;
    return plan;
}

void slice_span(const bvh_input *input, slicing plan, span *all) {
    if (plan.added == 0)
        return;
    for (uint32_t primitive = next_thin(input, 0); primitive < input->count;
         primitive = next_thin(input, primitive + 1)) {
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
