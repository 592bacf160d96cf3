/* A scene on one device. */
#ifndef PHOTIC_LAUNCH_RESIDENT_H
#define PHOTIC_LAUNCH_RESIDENT_H

#include "flatten/sky.h"
#include "launch/programs.h"

enum {
    GPU_GROUP_SIZE = 64,
    MIB = 1 << 20
};

typedef struct resident_scene {
    const flat_scene *flat; /* NULL when there is none */
    device_buffer *buffers[SCENE_BUFFERS];
    device_buffer *albedo_tables, *sky_buffer;
    flat_sky sky;
    uint64_t sky_revision;
    void *albedo_iors; /* those that the tables were made for */
    size_t albedo_count;
    device_buffer *quads; /* as large as the nodes */
    bool quads_are_fresh; /* cleared by whoever changes the nodes */
} resident_scene;

/* Uploads the scene, or says what it needs and what there is. Release it even after a failure. */
photic_status resident_upload(resident_scene *resident, device *device, const flat_scene *flat,
                              photic_error *error);
/* Sends what has changed in the flat scene. */
photic_status resident_update(resident_scene *resident, device *device, photic_error *error);
void resident_release(resident_scene *resident);

/* What only some pictures need is made when first asked for. */
photic_status resident_prepare_sky(resident_scene *resident, device *device, const stage *stage,
                                   photic_error *error);
photic_status resident_prepare_albedo(resident_scene *resident, device *device,
                                      program_list *programs, photic_error *error);
/* The nodes that a program of that kind walks. */
photic_status resident_prepare_nodes(resident_scene *resident, device *device,
                                     program_list *programs, program_kind kind,
                                     device_buffer **nodes, photic_error *error);

#endif
