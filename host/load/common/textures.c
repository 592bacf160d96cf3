#include "load/common/textures.h"

#include "base/threads.h"
#include "scene/check.h"
#include "scene/material.h"
#include "scene/texels.h"

#include <sys/stat.h>

enum {
    MOST_WARNINGS = 10
};

typedef struct decoded_texture {
    byte_image image;
    photic_status status;
    photic_error error;
} decoded_texture;

static void request_release(texture_request *request) {
    free(request->name);
    free(request->path);
    free(request->inode);
}

/* Takes over the request. */
static photic_status add_request(texture_set *set, texture_request request, int32_t *ticket,
                                 photic_error *error) {
    if (!request.name || (request.path && !request.inode) || !ARRAY_RESERVE(*set, set->count + 1)) {
        request_release(&request);
        return FAIL_MEMORY(error);
    }
    const text_span identities[] = {{request.name, strlen(request.name)},
                                    {request.bytes, request.size},
                                    {(const char *)request.inode, 2 * sizeof *request.inode}};
    uint32_t kind = request.inode ? 2 : request.bytes != NULL, number = 0;
    photic_status status = name_table_add(&set->known, identities[kind], kind, &number, error);
    *ticket = (int32_t)number;
    if (status == PHOTIC_OK && number == set->count)
        set->items[set->count++] = request;
    else
        request_release(&request);
    return status;
}

photic_status textures_request_file(texture_set *set, const model_source *source,
                                    const char *referrer, const char *name, int32_t *ticket,
                                    photic_error *error) {
    texture_request request = {.image = -1};
    TRY(path_find_picture(source, referrer, name, &request.path, error));
    struct stat status = {0};
    if (request.path) {
        stat(request.path, &status); /* if it has just gone, reading it will say so */
        request.inode =
            memory_duplicate((uint64_t[]){status.st_dev, status.st_ino}, 2, sizeof *request.inode);
    }
    request.name = text_duplicate(name);
    return add_request(set, request, ticket, error);
}

photic_status textures_request_bytes(texture_set *set, const void *bytes, size_t size,
                                     const char *name, int32_t *ticket, photic_error *error) {
    texture_request request = {
        .bytes = size ? bytes : "", .size = size, .name = text_duplicate(name), .image = -1};
    return add_request(set, request, ticket, error);
}

static bool holds_colors(photic_map map) {
    return map == PHOTIC_MAP_EMISSION || strstr(material_maps[map].key, "color");
}

void textures_note_use(texture_set *set, int32_t ticket, photic_map map) {
    bool is_color = holds_colors(map);
    if (ticket >= 0)
        *(is_color ? &set->items[ticket].holds_colors : &set->items[ticket].holds_numbers) = true;
}

static photic_status decode(const texture_request *request, bool trusted, byte_image *image,
                            photic_error *error) {
    bool is_color = request->holds_colors || !request->holds_numbers;
    if (request->bytes)
        return byte_image_decode(request->bytes, request->size, request->name, is_color, image,
                                 error);
    if (!request->path)
        return FAIL_INPUT(error, "%s: no such file%s", request->name, trusted ? "" : ALLOW_HINT);
    return byte_image_read(request->path, request->name, is_color, image, error);
}

photic_status photic_scene_load_image(photic_scene *scene, const char *path, photic_map use,
                                      uint32_t *image, photic_error *error) {
    REQUIRE(scene && path, error);
    TRY(check_index("map", use, PHOTIC_MAP_COUNT, error));
    texture_request request = {
        .name = (char *)path, .path = (char *)path, .holds_numbers = !holds_colors(use)};
    byte_image decoded;
    TRY(decode(&request, true, &decoded, error));
    photic_status status =
        photic_scene_add_image(scene, decoded.width, decoded.height, decoded.pixels, image, error);
    free(decoded.pixels);
    return status;
}

static photic_status keep_if_jpeg(const texture_request *request, photic_scene *scene,
                                  photic_error *error) {
    if (request->size < 2 || memcmp(request->bytes, JPEG_SIGNATURE, 2) != 0)
        return PHOTIC_OK;
    file_data copy = {memory_duplicate(request->bytes, request->size, 1), request->size};
    if (copy.bytes && ARRAY_PUSH(scene->embedded_jpegs, copy))
        return PHOTIC_OK;
    free(copy.bytes);
    return FAIL_MEMORY(error);
}

static photic_status add_decoded(texture_request *request, decoded_texture *decoded,
                                 const model_source *source, size_t *left_out, photic_scene *scene,
                                 photic_error *error) {
    if (request->path)
        TRY(scene_add_input_file(scene, request->path, error));
    if (decoded->status == PHOTIC_ERROR_INPUT) {
        if (++*left_out <= MOST_WARNINGS)
            notify(source->notices, "%s: a texture is left out: %s", source->path,
                   decoded->error.message);
        return PHOTIC_OK;
    }
    if (decoded->status != PHOTIC_OK)
        return FAIL(error, decoded->status, "%s", decoded->error.message);
    byte_image image = decoded->image;
    decoded->image.pixels = NULL;
    uint32_t index;
    photic_status status = scene_add_image(scene, &image, request->name, &index, error);
    if (status != PHOTIC_OK) {
        error_prefix(error, "%s: %s", source->path, request->name);
        return status;
    }
    request->image = (int32_t)index;
    return keep_if_jpeg(request, scene, error);
}

/* A file that cannot be read has no size, and gets its warning when it is decoded. */
static photic_status measure(const texture_request *request, uint64_t *texels,
                             photic_error *error) {
    file_data file = {0};
    if (request->path && file_read(request->path, &file, error) == PHOTIC_ERROR_SYSTEM)
        return PHOTIC_ERROR_SYSTEM;
    const void *bytes = request->bytes ? request->bytes : file.bytes;
    uint32_t width = 0, height = 0;
    photic_status status = bytes ? byte_image_measure(bytes, request->size + file.size,
                                                      request->name, &width, &height, error)
                                 : PHOTIC_ERROR_INPUT;
    free(file.bytes);
    if (status != PHOTIC_OK)
        return status == PHOTIC_ERROR_INPUT ? PHOTIC_OK : status;
    *texels += (uint64_t)width * height;
    status = check_range("a texture's side", MAX(width, height), 0, LIMIT_TEXTURE_SIDE, error);
    if (status != PHOTIC_OK)
        error_prefix(error, "%s", request->name);
    return status;
}

/* A small file can hold a vast picture, so all sizes are read before any is decoded. */
static photic_status check_totals(const texture_set *set, photic_error *error) {
    uint64_t texels = 0, count = 0;
    for (size_t i = 0; i < set->count; i++) {
        TRY(measure(&set->items[i], &texels, error));
        count += set->items[i].bytes || set->items[i].path;
    }
    if (TEXELS_LEAD + texels > UINT32_MAX)
        return FAIL_INPUT(error, "its textures would take %.1f GiB, and the limit is 16",
                          (double)texels * 4 / (1 << 30));
    return check_count("textures", count, LIMIT_TEXTURES, error);
}

photic_status textures_load(texture_set *set, const model_source *source, photic_scene *scene,
                            photic_error *error) {
    photic_status status = check_totals(set, error);
    if (status != PHOTIC_OK) {
        error_prefix(error, "%s", source->path);
        return status;
    }
    decoded_texture *decoded = memory_allocate_zeroed(set->count, sizeof *decoded);
    if (!decoded)
        return FAIL_MEMORY(error);
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_brief_work(set->count > 1))
    for (size_t i = 0; i < set->count; i++)
        decoded[i].status =
            decode(&set->items[i], source->trusted, &decoded[i].image, &decoded[i].error);
    size_t texels = 0, left_out = 0;
    for (size_t i = 0; i < set->count; i++)
        texels += texel_count(&decoded[i].image);
    status = texels_reserve(scene, texels, error);
    for (size_t i = 0; i < set->count; i++) {
        if (status == PHOTIC_OK)
            status = add_decoded(&set->items[i], &decoded[i], source, &left_out, scene, error);
        if (decoded[i].status == PHOTIC_OK)
            free(decoded[i].image.pixels);
    }
    free(decoded);
    if (left_out > MOST_WARNINGS)
        notify(source->notices, "%s: %zu more textures are left out", source->path,
               left_out - MOST_WARNINGS);
    return status;
}

void textures_resolve(const texture_set *set, photic_material *material) {
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
        if (material->maps[map].image >= 0)
            material->maps[map].image = set->items[material->maps[map].image].image;
}

void textures_release(texture_set *set) {
    for (size_t i = 0; i < set->count; i++)
        request_release(&set->items[i]);
    name_table_release(&set->known);
    free(set->items);
    *set = (texture_set){0};
}
