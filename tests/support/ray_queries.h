/* Ray queries in every layout. Each 32 rays of a query travel together on a CPU: as a packet when
 * they run alike, and otherwise interleaved. */
#ifndef PHOTIC_TESTS_RAY_QUERIES_H
#define PHOTIC_TESTS_RAY_QUERIES_H

#include "support/pictures.h"
#include "support/solids.h"

enum {
    BUNDLE = 32,
    MOST_RAYS = 1 << 15
};

static photic_ray rays[MOST_RAYS];
static photic_hit hits[MOST_RAYS];
static uint8_t blocked[MOST_RAYS];

/* Rays to expect, for the quickest tree and for the best. */
static const double EFFORTS[] = {1, 0};

static inline photic_ray ray_along(vec3 origin, vec3 direction, double t_max) {
    photic_ray ray = {.t_max = (float)t_max};
    vec3_store_floats(origin, ray.origin);
    vec3_store_floats(direction, ray.direction);
    return ray;
}

static inline void trace(photic_renderer *renderer, size_t count) {
    assert_in_range(count, 1, MOST_RAYS);
    assert_ok(photic_trace(renderer, rays, count, hits, &test_error));
    assert_ok(photic_trace_any(renderer, rays, count, blocked, &test_error));
}

static inline void place_once(world *world, solid solid) {
    world_place(world, world_add(world, solid), 0, transform_identity());
}

/* The width that this processor does not take by itself. */
static inline int on_other_lanes(void **state) {
#ifdef __x86_64__
    setenv("PHOTIC_CPU_LANES", __builtin_cpu_supports("avx512f") ? "8" : "16", 1);
#endif
    return on_cpu_layout(state);
}

#define RUN_IN_EVERY_LAYOUT(tests)                                                                 \
    (cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) ||            \
     cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer) ||            \
     cmocka_run_group_tests_name("gpu4 layout", tests, on_gpu4_layout, close_renderer) ||          \
     cmocka_run_group_tests_name("other lanes", tests, on_other_lanes, close_renderer))

#endif
