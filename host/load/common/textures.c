#include "load/common/textures.h"

#include "base/hash.h"
#include "base/threads.h"
#include "load/common/model.h"

#include <sys/stat.h>

typedef struct decoded_texture {
    byte_image image;
    photic_status status;
    photic_error error;
} decoded_texture;

static bool same_request(const texture_request *a, const texture_request *b) {
    if (a->key != b->key || !a->bytes != !b->bytes || !a->path != !b->path)
        return false;
    if (a->bytes)
        return memcmp(a->bytes, b->bytes, a->size) == 0;
    return a->path ? a->device == b->device : strcmp(a->name, b->name) == 0;
}

/* Takes over the request's path. */
static photic_status add_request(texture_set *set, texture_request request, const char *name,
                                 int32_t *ticket, photic_error *error) {
    request.name = text_duplicate(name);
    size_t index = 0;
    while (request.name && index < set->count && !same_request(&set->items[index], &request))
        index++;
    *ticket = (int32_t)index;
    bool known = request.name && index < set->count;
    if (!known && request.name && ARRAY_PUSH(*set, request))
        return PHOTIC_OK;
    free(request.name);
    free(request.path);
    return known ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status textures_request_file(texture_set *set, const char *referrer, const char *name,
                                    int32_t *ticket, photic_error *error) {
    texture_request request = {.image = -1};
    TRY(path_find(referrer, name, &request.path, error));
    struct stat status;
    if (request.path && stat(request.path, &status) == 0) {
        request.device = status.st_dev;
        request.key = status.st_ino;
    } else {
        request.key = hash_bytes(0, name, strlen(name));
    }
    return add_request(set, request, name, ticket, error);
}

photic_status textures_request_bytes(texture_set *set, const void *bytes, size_t size,
                                     const char *name, int32_t *ticket, photic_error *error) {
    texture_request request = {.bytes = size ? bytes : "", .size = size, .key = size, .image = -1};
    return add_request(set, request, name, ticket, error);
}

static photic_status decode(const texture_request *request, byte_image *image,
                            photic_error *error) {
    if (request->bytes)
        return byte_image_decode(request->bytes, request->size, request->name, image, error);
    if (!request->path)
        return FAIL_INPUT(error, "%s: no such file", request->name);
    file_data file;
    TRY(file_read(request->path, &file, error));
    photic_status status = byte_image_decode(file.bytes, file.size, request->name, image, error);
    free(file.bytes);
    return status;
}

static photic_status add_decoded(texture_request *request, decoded_texture *decoded,
                                 const char *referrer, const photic_notices *notices,
                                 photic_scene *scene, photic_error *error) {
    if (request->path)
        TRY(scene_add_input_file(scene, request->path, error));
    if (decoded->status == PHOTIC_ERROR_INPUT) {
        notify(notices, "%s: a texture is left out: %s", referrer, decoded->error.message);
        return PHOTIC_OK;
    }
    if (decoded->status != PHOTIC_OK)
        return FAIL(error, decoded->status, "%s", decoded->error.message);
    byte_image image = decoded->image;
    decoded->image.pixels = NULL;
    uint32_t index;
    photic_status status = scene_add_image(scene, &image, request->name, &index, error);
    if (status != PHOTIC_OK) {
        error_prefix(error, "%s: %s", referrer, request->name);
        return status;
    }
    request->image = (int32_t)index;
    return PHOTIC_OK;
}

photic_status textures_load(texture_set *set, const char *referrer, const photic_notices *notices,
                            photic_scene *scene, photic_error *error) {
    decoded_texture *decoded = memory_allocate_zeroed(set->count, sizeof *decoded);
    if (!decoded)
        return FAIL_MEMORY(error);
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_brief_work(set->count > 1))
    for (size_t i = 0; i < set->count; i++)
        decoded[i].status = decode(&set->items[i], &decoded[i].image, &decoded[i].error);
    photic_status status = PHOTIC_OK;
    for (size_t i = 0; i < set->count; i++) {
        if (status == PHOTIC_OK)
            status = add_decoded(&set->items[i], &decoded[i], referrer, notices, scene, error);
        if (decoded[i].status == PHOTIC_OK)
            free(decoded[i].image.pixels);
    }
    free(decoded);
    return status;
}

void textures_resolve(const texture_set *set, photic_material *material) {
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
        if (material->maps[map].image >= 0)
            material->maps[map].image = set->items[material->maps[map].image].image;
}

void textures_release(texture_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        free(set->items[i].name);
        free(set->items[i].path);
    }
    free(set->items);
    *set = (texture_set){0};
}
