/* The programs of one device. Each is built when first needed, and outlives the scenes. */
#ifndef PHOTIC_LAUNCH_PROGRAMS_H
#define PHOTIC_LAUNCH_PROGRAMS_H

#include "device/device.h"
#include "flatten/flat_scene.h"
#include "flatten/layouts.h"

typedef enum program_kind {
    PROGRAM_PHONG,
    PROGRAM_PATH,
    PROGRAM_WAVES,
    PROGRAM_GLINTS,
    PROGRAM_PASSES,
    PROGRAM_POINTS,
    PROGRAM_TRACE, /* the last that walks the scene */
    PROGRAM_DEVELOP,
    PROGRAM_ALBEDO,
    PROGRAM_QUADS,
    PROGRAM_KINDS
} program_kind;

typedef struct built_program {
    program_kind kind;
    char flags[128];
    device_program *program;
} built_program;

typedef ARRAY(built_program) program_list;

/* Whether a work-item traces a tile's worth of rays at a time. GPUs lack the private memory. */
static inline bool groups_rays(const device *device, const flat_scene *flat) {
    return flat->layout == PHOTIC_LAYOUT_CPU && device_describe(device)->is_cpu;
}

static inline uint32_t program_walk_width(const flat_scene *flat, program_kind kind) {
    return layout_walk_width(flat->layout, kind == PROGRAM_PATH || kind == PROGRAM_WAVES ||
                                               kind == PROGRAM_TRACE);
}

/* Whether its kernels that only trace take ray after ray from a counter: see traverse/stream.cl. */
static inline bool program_refills(const flat_scene *flat, program_kind kind) {
    return (kind == PROGRAM_TRACE || kind == PROGRAM_WAVES) && program_walk_width(flat, kind) == 4;
}

/* The program of that kind for a scene, and for views that need `view_features`. */
photic_status programs_find(program_list *programs, device *device, const flat_scene *flat,
                            program_kind kind, uint32_t view_features, device_program **program,
                            photic_error *error);
void programs_release(program_list *programs);

#endif
