/* The neighbours of a point in a grid. */
#include "base/gather.cl"
#include "layout.h"

/* The two texels along one axis that a coordinate lies between, and the second one's weight. */
typedef struct span {
    whole first, second;
    real weight;
} span;

INLINE span span_at(real coordinate, whole size, whole wrap, truth is_nearest) {
    truth repeats = wrap == WRAP_REPEAT;
    coordinate = repeats ? coordinate - floor(coordinate) : coordinate;
    if (some(wrap == WRAP_MIRROR)) {
        real mirrored = 1.0f - fabs(coordinate - 2.0f * floor(0.5f * coordinate) - 1.0f);
        coordinate = wrap == WRAP_MIRROR ? mirrored : coordinate;
    }
    real position = saturate(coordinate) * to_real(size);
    whole next = to_whole(position + (is_nearest ? (real)(1.0f) : (real)(0.5f)));
    span between = {next == 0 ? index_if(repeats, size - 1) : min(next, size) - 1,
                    next >= size ? index_if(!repeats, size - 1) : next,
                    or_zero(!is_nearest, position + 0.5f - to_real(next))};
    return between;
}

/* Four neighbours in a grid, and their weights. */
typedef struct square_of_four {
    whole index[4];
    real weight[4];
} square_of_four;

INLINE square_of_four square_at(span x, span y, whole width) {
    square_of_four four = {{y.first * width + x.first, y.first * width + x.second,
                            y.second * width + x.first, y.second * width + x.second},
                           {(1.0f - x.weight) * (1.0f - y.weight), x.weight * (1.0f - y.weight),
                            (1.0f - x.weight) * y.weight, x.weight * y.weight}};
    return four;
}
