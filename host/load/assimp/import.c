/* Assimp can open no file itself. So those that a model names are found as for any other format,
 * only regular files are opened, and each counts as an input of the scene. */
#include "helper/helper.h"
#include "load/assimp/reader.h"

enum {
    DENSE_WEIGHT = 5
};

typedef struct import {
    helper helper;
    model_source *source;
    photic_scene *scene;
    photic_error *error;
    char *missing;
} import;

/* Leaves `data` without bytes if there is no such file. */
static photic_status read_named_file(import *import, const char *name, file_data *data) {
    model_source *source = import->source;
    char *path;
    /* Assimp puts the model's folder before most names, and so does path_find. */
    size_t folder = path_folder_length(source->path);
    name += strncmp(name, source->path, folder) == 0 ? folder : 0;
    TRY(path_find(source, source->path, name, &path, import->error));
    if (!path && !import->missing && !(import->missing = text_duplicate(name)))
        return FAIL_MEMORY(import->error);
    if (!path)
        return PHOTIC_OK;
    photic_status status = scene_add_input_file(import->scene, path, import->error);
    if (status == PHOTIC_OK)
        status = file_read(path, data, import->error);
    free(path);
    return status == PHOTIC_ERROR_INPUT ? PHOTIC_OK : status;
}

/* Compressed, or like IFC a recipe for geometry. */
static bool is_dense(const file_data *file) {
    static const char *const signatures[] = {"PK", "\x1F\x8B", "\x28\xB5\x2F\xFD",
                                             "Kaydara FBX Binary", "ISO-10303"};
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (strncmp(file->bytes, signatures[i], strlen(signatures[i])) == 0)
            return true;
    return false;
}

static photic_status send_file(import *import, const file_data *file) {
    helper_allow(&import->helper, file->size * (is_dense(file) ? DENSE_WEIGHT : 1));
    return helper_send(&import->helper, file->bytes, file->size, import->error);
}

static photic_status serve_file(import *import, const char *name) {
    file_data file = {0};
    TRY(read_named_file(import, name, &file));
    uint8_t exists = file.bytes != NULL;
    photic_status status = helper_send(&import->helper, &exists, sizeof exists, import->error);
    if (status == PHOTIC_OK && exists)
        status = send_file(import, &file);
    free(file.bytes);
    return status;
}

static photic_status converse(import *import, file_data *answer) {
    helper *helper = &import->helper;
    const char *path = import->source->path;
    TRY(helper_start(helper, SERVICE_ASSIMP, import->error));
    TRY(helper_send(helper, path, strlen(path), import->error));
    TRY(send_file(import, &import->source->file));
    for (;;) {
        file_data name;
        TRY(helper_receive_any(helper, &name, import->error));
        photic_status status = name.size ? serve_file(import, name.bytes) : PHOTIC_OK;
        free(name.bytes);
        TRY(status);
        if (!name.size)
            return helper_receive_any(helper, answer, import->error);
    }
}

photic_status assimp_import(model_source *source, photic_scene *scene, file_data *answer,
                            char **missing, photic_error *error) {
import import = {.source = source, .scene = scene, .error = error };
    photic_status status = converse(&import, answer);
    helper_stop(&import.helper);
    *missing = import.missing;
    return status;
}
