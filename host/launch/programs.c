#include "launch/programs.h"

#include <stdio.h>
#include <string.h>

extern const embedded_file kernel_files[];

static const struct {
    const char *file, *purpose;
} SOURCES[PROGRAM_KINDS] = {
    [PROGRAM_PHONG] = {"entry/phong.cl", "phong and ao"},
    [PROGRAM_PATH] = {"entry/path.cl", "path"},
    [PROGRAM_WAVES] = {"entry/waves.cl", "path"},
    [PROGRAM_GLINTS] = {"entry/glints.cl", "glint"},
    [PROGRAM_DEVELOP] = {"entry/develop.cl", "tone map"},
    [PROGRAM_PASSES] = {"entry/passes.cl", "pass"},
    [PROGRAM_POINTS] = {"entry/points.cl", "point query"},
    [PROGRAM_TRACE] = {"entry/trace.cl", "ray query"},
    [PROGRAM_ALBEDO] = {"entry/albedo.cl", "material"},
    [PROGRAM_QUADS] = {"entry/quads.cl", "tree"},
};

/* A GPU pays in registers for all code that a kernel holds. A CPU pays little for code that it
 * skips, and much for each compile, so there features come in a few bundles. */
static uint32_t features_to_compile(const device *device, program_kind kind, uint32_t features) {
    if (kind != PROGRAM_PHONG)
        features &= ~(FEATURE_LACE | FEATURE_FROST);
    /* Rays go through the holes of lace as through hidden backs. */
    if (features & FEATURE_LACE)
        features |= FEATURE_BLENDING | FEATURE_VEILS;
    if (!device_describe(device)->is_cpu)
        return features;
    uint32_t textured = FEATURE_MAPS | FEATURE_HIDDEN_BACKS | FEATURE_CUT_OUTS | FEATURE_BLENDING;
    /* Only `phong` is quick enough to gain by leaving these out. */
    uint32_t shiny = KIND_BIT(KIND_SPHERE) | FEATURE_GLASS | FEATURE_MIRRORS;
    return features | FEATURE_FLOOR | (kind != PROGRAM_PHONG || features & shiny ? shiny : 0) |
           (features & textured ? textured : 0) |
           (features & FEATURE_INSTANCES ? FEATURE_POSES : 0);
}

static void write_flags(const device *device, const flat_scene *flat, uint32_t view_features,
                        built_program *wanted) {
    if (wanted->kind > PROGRAM_TRACE)
        snprintf(wanted->flags, sizeof wanted->flags, "-DGROUPED=%d",
                 device_describe(device)->is_cpu);
    else
        snprintf(wanted->flags, sizeof wanted->flags, "-DTREE_WIDTH=%u -DGROUPED=%d -DFEATURES=%uU",
                 program_walk_width(flat, wanted->kind), groups_rays(device, flat),
                 features_to_compile(device, wanted->kind, flat->features | view_features));
    /* The kernels take as many lanes as the processor has, unless a test asks otherwise. */
    const char *lanes = getenv("PHOTIC_CPU_LANES");
    size_t length = strlen(wanted->flags);
    if (lanes && (strcmp(lanes, "8") == 0 || strcmp(lanes, "16") == 0))
        snprintf(wanted->flags + length, sizeof wanted->flags - length, " -DCPU_LANES=%s", lanes);
    /* For the benchmark, which measures what filtering costs. */
    length = strlen(wanted->flags);
    if (getenv("PHOTIC_UNFILTERED"))
        snprintf(wanted->flags + length, sizeof wanted->flags - length, " -DUNFILTERED");
}

photic_status programs_find(program_list *programs, device *device, const flat_scene *flat,
                            program_kind kind, uint32_t view_features, device_program **program,
                            photic_error *error) {
    built_program wanted = {.kind = kind};
    write_flags(device, flat, view_features, &wanted);
    for (size_t i = 0; i < programs->count; i++) {
        *program = programs->items[i].program;
        if (programs->items[i].kind == kind && strcmp(programs->items[i].flags, wanted.flags) == 0)
            return PHOTIC_OK;
    }
    if (!ARRAY_RESERVE(*programs, programs->count + 1))
        return FAIL_MEMORY(error);
    TRY(device_program_create(device, kernel_files, SOURCES[kind].file, wanted.flags,
                              SOURCES[kind].purpose, &wanted.program, error));
    programs->items[programs->count++] = wanted;
    *program = wanted.program;
    return PHOTIC_OK;
}

void programs_release(program_list *programs) {
    for (size_t i = 0; i < programs->count; i++)
        device_program_destroy(programs->items[i].program);
    free(programs->items);
}
