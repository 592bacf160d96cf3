/* Runs Assimp. It reads every file through the library, which decides what a model may read. */
#include "helper/program/assimp.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include <assimp/cfileio.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

enum {
    COMPLAINT_BYTES = 512
};

/* Assimp opens a file several times, so each is kept. The first is the model. */
typedef struct known_file {
    char *name;
    file_data data; /* no bytes: it is missing */
} known_file;

typedef ARRAY(known_file) file_list;

typedef struct open_file {
    struct aiFile handle; /* first, so that the two pointers convert */
    file_data data;
    size_t position;
} open_file;

static size_t read_items(struct aiFile *handle, char *out, size_t size, size_t count) {
    open_file *file = (open_file *)handle;
    count = size ? MIN(count, (file->data.size - file->position) / size) : 0;
    if (count)
        memcpy(out, file->data.bytes + file->position, count * size);
    file->position += count * size;
    return count;
}

static size_t tell_position(struct aiFile *handle) {
    return ((open_file *)handle)->position;
}

static size_t tell_size(struct aiFile *handle) {
    return ((open_file *)handle)->data.size;
}

/* A step backward arrives as a huge offset that wraps around. */
static enum aiReturn seek(struct aiFile *handle, size_t offset, enum aiOrigin origin) {
    open_file *file = (open_file *)handle;
    if (origin != aiOrigin_SET)
        offset += origin == aiOrigin_CUR ? file->position : file->data.size;
    if (offset > file->data.size)
        return aiReturn_FAILURE;
    file->position = offset;
    return aiReturn_SUCCESS;
}

static file_data fetch(file_list *files, const char *name) {
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i].name, name) == 0)
            return files->items[i].data;
    answer(name, strlen(name));
    uint8_t exists;
    receive(&exists, sizeof exists);
    known_file file = {text_duplicate(name), exists ? receive_any() : (file_data){0}};
    if (!file.name || !ARRAY_PUSH(*files, file))
        run_out_of_memory();
    return file.data;
}

static struct aiFile *open_for_reading(struct aiFileIO *io, const char *name, const char *mode) {
    if (mode[0] != 'r' || !name[0])
        return NULL;
    file_data data = fetch((file_list *)(void *)io->UserData, name);
    if (!data.bytes)
        return NULL;
    open_file *file = allocate(1, sizeof *file);
    *file = (open_file){.handle = {.ReadProc = read_items,
                                   .TellProc = tell_position,
                                   .FileSizeProc = tell_size,
                                   .SeekProc = seek},
                        .data = data};
    return &file->handle;
}

static void close_file(struct aiFileIO *io, struct aiFile *handle) {
    (void)io;
    free(handle);
}

/* Assimp logs these as errors, though nothing that we draw is lost. */
static bool is_harmless(const char *line) {
    return strstr(line, "no material assigned") || strstr(line, "binormal layer") ||
           strstr(line, "animation track");
}

/* Keeps the first error. Lines look like "Error, T0: text\n". */
static void record_error(const char *line, char *complaint) {
    const char *text = strstr(line, ": ");
    if (!complaint[0] && text && strncmp(line, "Error", strlen("Error")) == 0 && !is_harmless(line))
        snprintf(complaint, COMPLAINT_BYTES, "%.*s", (int)strcspn(text + 2, "\n"), text + 2);
}

static photic_status import(const assimp_api *api, file_list *files, photic_error *error) {
    char complaint[COMPLAINT_BYTES] = "";
    struct aiFileIO io = {open_for_reading, close_file, (aiUserData)files};
    struct aiPropertyStore *properties = api->aiCreatePropertyStore();
    /* Otherwise a file without geometry gets a made-up mesh of its nodes. */
    api->aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    api->aiAttachLogStream(&(struct aiLogStream){record_error, complaint});
    const struct aiScene *scene = api->aiImportFileExWithProperties(
        files->items[0].name, aiProcess_GenUVCoords | aiProcess_TransformUVCoords, &io, properties);
    if (!scene && strstr(api->aiGetErrorString(), "bad_alloc"))
        run_out_of_memory();
    if (!scene || !scene->mRootNode)
        return FAIL_INPUT(error, "Assimp cannot read it: %s",
                          scene ? complaint : api->aiGetErrorString());
    answer(NULL, 0);
    return answer_with_model(api, scene, complaint, error);
}

photic_status serve_assimp(photic_error *error) {
    assimp_api api;
    const library_symbol symbols[] = {LIBRARY_SYMBOL(&api, aiAttachLogStream),
                                      LIBRARY_SYMBOL(&api, aiCreatePropertyStore),
                                      LIBRARY_SYMBOL(&api, aiGetErrorString),
                                      LIBRARY_SYMBOL(&api, aiGetMaterialFloatArray),
                                      LIBRARY_SYMBOL(&api, aiGetMaterialString),
                                      LIBRARY_SYMBOL(&api, aiGetMaterialTexture),
                                      LIBRARY_SYMBOL(&api, aiImportFileExWithProperties),
                                      LIBRARY_SYMBOL(&api, aiSetImportPropertyInteger)};
    photic_status status = load_reader(PHOTIC_ASSIMP_LIBRARY, symbols, COUNT_OF(symbols), error);
    if (status != PHOTIC_OK) {
        error_prefix(error, "this file needs the Assimp library");
        return status;
    }
    known_file model = {.name = receive_any().bytes};
    model.data = receive_any();
    fbx_expose_visibility(&model.data);
    file_list files = {0};
    if (!ARRAY_PUSH(files, model))
        run_out_of_memory();
    status = import(&api, &files, error);
    free(files.items);
    return status;
}

#else

photic_status serve_assimp(photic_error *error) {
    return FAIL_ABSENT(error, "this format", "Assimp", "libassimp-dev");
}

#endif
