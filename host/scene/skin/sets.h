/* Disjoint sets of numbers, held as each one's parent. A set is known by its lowest member. */
#ifndef PHOTIC_SCENE_SKIN_SETS_H
#define PHOTIC_SCENE_SKIN_SETS_H

#include "base/memory.h"

static inline uint32_t set_of(uint32_t *parents, uint32_t member) {
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static inline void unite(uint32_t *parents, uint32_t a, uint32_t b) {
    a = set_of(parents, a), b = set_of(parents, b);
    parents[MAX(a, b)] = MIN(a, b);
}

static inline void part_all(uint32_t *parents, size_t count) {
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
}

#endif
