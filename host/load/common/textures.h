/* Collects a file's textures, so that each is decoded once and all are decoded in parallel.
 *
 * Put each request's ticket in the `image` field of a material's map. After textures_load,
 * textures_resolve turns the tickets into image indices and the material can join the scene. */
#ifndef PHOTIC_LOAD_COMMON_TEXTURES_H
#define PHOTIC_LOAD_COMMON_TEXTURES_H

#include "load/common/model.h"
#include "load/common/name_table.h"

typedef struct texture_request {
    char *name;        /* as its file spells it */
    char *path;        /* NULL for bytes in memory and for a missing file */
    const void *bytes; /* NULL for a file */
    size_t size;
    uint64_t *inode;                  /* a file's device and inode */
    bool holds_colors, holds_numbers; /* as far as its uses were noted */
    int32_t image;                    /* after textures_load: its index in the scene, or -1 */
} texture_request;

/* Empty when zeroed. A ticket is an index into it. */
typedef struct texture_set {
    texture_request *items;
    size_t count, capacity;
    name_table known; /* the requests by their inodes, bytes or missing names */
} texture_set;

/* Asks for the file that `name` means inside the file `referrer`, as path_find_picture does. */
photic_status textures_request_file(texture_set *set, const model_source *source,
                                    const char *referrer, const char *name, int32_t *ticket,
                                    photic_error *error);

/* Asks for an encoded image in memory, which must stay until textures_load returns. */
photic_status textures_request_bytes(texture_set *set, const void *bytes, size_t size,
                                     const char *name, int32_t *ticket, photic_error *error);

/* Says that a request serves as this map. A picture of linear floats is taken for colours unless
 * all its noted maps hold other numbers. */
void textures_note_use(texture_set *set, int32_t ticket, photic_map map);

/* Adds the images and their files to the scene. One that is missing or cannot be decoded is left
 * out with a warning, which starts with `referrer`. */
photic_status textures_load(texture_set *set, const model_source *source, photic_scene *scene,
                            photic_error *error);

/* Replaces each ticket in the material's maps with its image, or with -1. */
void textures_resolve(const texture_set *set, photic_material *material);

void textures_release(texture_set *set);

#endif
