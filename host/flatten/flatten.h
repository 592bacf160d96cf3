/* A scene as a device's arrays. */
#ifndef PHOTIC_FLATTEN_FLATTEN_H
#define PHOTIC_FLATTEN_FLATTEN_H

#include "scene/posing.h"
#include "studio/stage.h"

/* A scene flattened for one layout, with its trees. Several devices may share it. */
typedef struct flat_scene flat_scene;

/* The layout that `wanted` means on this device: never PHOTIC_LAYOUT_AUTO. */
photic_layout layout_for_device(photic_layout wanted, const photic_device_info *device);

/* `expected_rays` sets how hard the builder tries; 0 asks for the best tree. */
photic_status flat_scene_create(const photic_scene *scene, photic_layout layout,
                                double expected_rays, flat_scene **created, photic_error *error);
void flat_scene_destroy(flat_scene *flat);

/* Follows the scene's edits. No device may be at work on it. After a failure, only destroy it. */
photic_status flat_scene_update(flat_scene *flat, photic_error *error);
/* Has the next update make a world for each of these views. The one after it drops them. */
void flat_scene_plan_worlds(flat_scene *flat, const view_window *window);
/* How many to make at a time. */
uint32_t flat_window_views(const posing *posing);
/* From now on its trees hold what one object repeats of another, which no ray needs, but without
 * which that object is open. True if this takes an update. */
bool flat_scene_keep_objects_whole(flat_scene *flat);
/* Once every device has been sent them. */
void flat_scene_forget_changes(flat_scene *flat);

typedef struct flat_scene_size {
    uint64_t geometry; /* bytes of trees, primitives and vertex attributes */
    uint64_t total;    /* with materials, textures and emitters */
} flat_scene_size;

flat_scene_size flat_scene_measure(const flat_scene *flat);

/* With the second nodes that a device makes for PHOTIC_LAYOUT_GPU4. */
uint64_t flat_scene_device_bytes(const flat_scene *flat);
/* Does without those where they would crowd a device of that much memory. */
void flat_scene_suit(flat_scene *flat, uint64_t memory);

#endif
