/* Assimp can open no file itself. So those that a model names are found as for any other format,
 * only regular files are opened, and each counts as an input of the scene. */
#include "helper/helper.h"
#include "load/assimp/reader.h"

/* Leaves `data` without bytes if there is no such file. */
static photic_status read_named_file(model_source *source, photic_scene *scene, const char *name,
                                     file_data *data, photic_error *error) {
    char *path;
    /* Assimp puts the model's folder before most names, and so does path_find. */
    size_t folder = path_folder_length(source->path);
    name += strncmp(name, source->path, folder) == 0 ? folder : 0;
    TRY(path_find(source, source->path, name, &path, error));
    if (!path)
        return PHOTIC_OK;
    photic_status status = scene_add_input_file(scene, path, error);
    if (status == PHOTIC_OK)
        status = file_read(path, data, error);
    free(path);
    return status == PHOTIC_ERROR_INPUT ? PHOTIC_OK : status;
}

static photic_status send_file(helper *helper, const file_data *file, photic_error *error) {
    helper_allow(helper, file->size);
    return helper_send(helper, file->bytes, file->size, error);
}

static photic_status serve_file(helper *helper, model_source *source, photic_scene *scene,
                                const char *name, photic_error *error) {
    file_data file = {0};
    TRY(read_named_file(source, scene, name, &file, error));
    uint8_t exists = file.bytes != NULL;
    photic_status status = helper_send(helper, &exists, sizeof exists, error);
    if (status == PHOTIC_OK && exists)
        status = send_file(helper, &file, error);
    free(file.bytes);
    return status;
}

static photic_status converse(helper *helper, model_source *source, photic_scene *scene,
                              file_data *answer, photic_error *error) {
    TRY(helper_start(helper, SERVICE_ASSIMP, error));
    TRY(helper_send(helper, source->path, strlen(source->path), error));
    TRY(send_file(helper, &source->file, error));
    for (;;) {
        file_data name;
        TRY(helper_receive_any(helper, &name, error));
        photic_status status =
            name.size ? serve_file(helper, source, scene, name.bytes, error) : PHOTIC_OK;
        free(name.bytes);
        TRY(status);
        if (!name.size)
            return helper_receive_any(helper, answer, error);
    }
}

photic_status assimp_import(model_source *source, photic_scene *scene, file_data *answer,
                            photic_error *error) {
    helper helper = {0};
    photic_status status = converse(&helper, source, scene, answer, error);
    helper_stop(&helper);
    return status;
}
