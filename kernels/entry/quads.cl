/* Makes the twin of each node of two children. Every twin depends on a few nodes near its own, so
 * all are made at once, and those that no walk will reach are made too. */
#include "base/math.cl"
#include "layout.h"

typedef struct child_box {
    float3 low, high;
    uint word;
} child_box;

INLINE child_box child_of(const __global pair_node *node, int i) {
    child_box child = {(float3)(node->xy[i][0], node->xy[i][2], node->z[i][0]),
                       (float3)(node->xy[i][1], node->xy[i][3], node->z[i][1]), node->children[i]};
    return child;
}

/* Opens the largest child that is a node, until there are four. Gives how many there are. */
INLINE int gather_children(const __global pair_node *pairs, uint node_count, uint index,
                           child_box children[4]) {
    children[0] = child_of(pairs + index, 0), children[1] = child_of(pairs + index, 1);
    for (int count = 2; count < 4; count++) {
        int largest = -1;
        float most = -1.0f;
        for (int i = 0; i < count; i++) {
            float3 size = children[i].high - children[i].low;
            float area = size.x * (size.y + size.z) + size.y * size.z;
            if (children[i].word < node_count && area > most)
                largest = i, most = area;
        }
        if (largest < 0)
            return count;
        const __global pair_node *opened = pairs + children[largest].word;
        children[largest] = child_of(opened, 0), children[count] = child_of(opened, 1);
    }
    return 4;
}

INLINE uint3 byte_of(float3 steps) {
    return convert_uint3(fmin(fmax(steps, 0.0f), 255.0f));
}

__kernel void make_quads(const __global pair_node *restrict pairs, uint node_count,
                         __global uint4 *restrict quads) {
    uint index = (uint)get_global_id(0);
    if (index >= node_count)
        return;
    child_box children[4];
    int count = gather_children(pairs, node_count, index, children);
    float3 low = children[0].low, high = children[0].high;
    for (int i = 1; i < count; i++)
        low = fmin(low, children[i].low), high = fmax(high, children[i].high);
    /* The walk and the lines below each round the origin and the scale, which moves a plane by less
     * than `padding` and 1/32 of a step. The grid reaches far enough to leave that margin. */
    float3 padding = 4.0f * ROUNDING * fmax(-low, high);
    float3 step = fmax((high - low + 4.0f * padding) * (1.0f / 254), 0x1p-60f);
    float3 scale = QUAD_STEPS * step, origin = low - (2.0f * padding + 0.125f * step) - scale;
    float3 margin = padding / step + 1.0f / 32;
    /* A missing child's box is inside out. */
    uint3 lows = 0xFFFFFFFFU, highs = 0;
    uint words[4] = {CHILD_EMPTY, CHILD_EMPTY, CHILD_EMPTY, CHILD_EMPTY};
    for (int i = 0; i < count; i++) {
        lows ^= (0xFF ^ byte_of(floor((children[i].low - origin - scale) / step - margin)))
                << 8 * i;
        highs |= byte_of(ceil((children[i].high - origin - scale) / step + margin)) << 8 * i;
        words[i] = children[i].word;
    }
    __global uint4 *quad = quads + 4 * (size_t)index;
    quad[0] = (uint4)(as_uint3(origin), as_uint(scale.x));
    quad[1] = (uint4)(as_uint2(scale.yz), lows.x, highs.x);
    quad[2] = (uint4)(lows.y, highs.y, lows.z, highs.z);
    quad[3] = vload4(0, words);
}
