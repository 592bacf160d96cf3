/* One OpenCL device doing one unit of work at a time. */
#ifndef PHOTIC_LAUNCH_LAUNCH_H
#define PHOTIC_LAUNCH_LAUNCH_H

#include "device/device.h"
#include "studio/stage.h"

/* A scene flattened for one layout, with its trees. Several devices may share it. */
typedef struct flat_scene flat_scene;

/* The layout that `wanted` means on this device: never PHOTIC_LAYOUT_AUTO. */
photic_layout layout_for_device(photic_layout wanted, const photic_device_info *device);

/* `expected_rays` sets how hard the builder tries; 0 asks for the best tree. */
photic_status flat_scene_create(const photic_scene *scene, photic_layout layout,
                                double expected_rays, flat_scene **created, photic_error *error);
void flat_scene_destroy(flat_scene *flat);

typedef struct flat_scene_size {
    uint64_t geometry; /* bytes of trees, primitives and vertex attributes */
    uint64_t total;    /* with materials, textures and emitters */
} flat_scene_size;

flat_scene_size flat_scene_measure(const flat_scene *flat);

typedef struct device_renderer device_renderer;

/* Uploads the scene, or says what it needs and what there is. The device, the flat scene and the
 * scene must outlive the renderer. */
photic_status device_renderer_create(device *device, const flat_scene *flat,
                                     device_renderer **created, photic_error *error);
void device_renderer_destroy(device_renderer *renderer);

/* Builds the kernels that pictures of `stage` need, and with `passes` those for passes. The
 * functions below do this themselves; calling it first keeps it out of their time. */
photic_status device_renderer_compile(device_renderer *renderer, const stage *stage, bool passes,
                                      photic_error *error);

/* Does a unit of any size, in launches that are short and fit the device. Adds to `rays`. */
photic_status device_renderer_render(device_renderer *renderer, const stage *stage,
                                     const work_unit *unit, photic_ray_counts *rays,
                                     photic_error *error);

photic_status device_renderer_trace(device_renderer *renderer, const ray_batch *batch,
                                    photic_error *error);

/* For benchmarks: traces a batch of float rays in one launch, and times it without the copies. */
photic_status device_renderer_time_trace(device_renderer *renderer, const ray_batch *batch,
                                         double *seconds, photic_error *error);

#endif
