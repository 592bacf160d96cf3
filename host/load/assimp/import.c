/* Runs Assimp with our own file access. So the files that a model names are found as for any other
 * format, only regular files are opened, and each counts as an input of the scene. */
#include "load/assimp/reader.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <string.h>

enum {
    COMPLAINT_BYTES = 512
};

typedef struct file_access {
    assimp_reader *reader;
    photic_status status; /* of the first failure that was not the input's fault */
} file_access;

typedef struct open_file {
    struct aiFile handle; /* first, so that the two pointers convert */
    file_data data;
    size_t position;
    bool owns_data;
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

static photic_status read_other_file(assimp_reader *reader, const char *name, file_data *data) {
    char *path;
    /* Assimp puts the model's folder before most names, and so does path_find. */
    size_t folder = path_folder_length(reader->source->path);
    name += strncmp(name, reader->source->path, folder) == 0 ? folder : 0;
    TRY(path_find(reader->source, reader->source->path, name, &path, reader->error));
    if (!path)
        return PHOTIC_ERROR_INPUT;
    photic_status status = scene_add_input_file(reader->scene, path, reader->error);
    if (status == PHOTIC_OK)
        status = file_read(path, data, reader->error);
    free(path);
    return status;
}

static struct aiFile *open_for_reading(struct aiFileIO *io, const char *name, const char *mode) {
    file_access *access = (file_access *)(void *)io->UserData;
    assimp_reader *reader = access->reader;
    if (mode[0] != 'r' || access->status != PHOTIC_OK)
        return NULL;
    open_file file = {.handle = {.ReadProc = read_items,
                                 .TellProc = tell_position,
                                 .FileSizeProc = tell_size,
                                 .SeekProc = seek},
                      .data = reader->source->file,
                      .owns_data = strcmp(name, reader->source->path) != 0};
    photic_status status = file.owns_data ? read_other_file(reader, name, &file.data) : PHOTIC_OK;
    if (status != PHOTIC_OK) {
        access->status = status == PHOTIC_ERROR_INPUT ? PHOTIC_OK : status;
        return NULL;
    }
    open_file *opened = memory_duplicate(&file, 1, sizeof file);
    if (opened)
        return &opened->handle;
    if (file.owns_data)
        free(file.data.bytes);
    access->status = FAIL_MEMORY(reader->error);
    return NULL;
}

static void close_file(struct aiFileIO *io, struct aiFile *handle) {
    (void)io;
    open_file *file = (open_file *)handle;
    if (file && file->owns_data)
        free(file->data.bytes);
    free(file);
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

static void import_file(file_access *access, char complaint[COMPLAINT_BYTES]) {
    assimp_reader *reader = access->reader;
    const assimp_api *api = &reader->api;
    struct aiFileIO io = {open_for_reading, close_file, (aiUserData)access};
    struct aiLogStream log = {record_error, complaint};
    struct aiPropertyStore *properties = api->aiCreatePropertyStore();
    /* Otherwise a file without geometry gets a made-up mesh of its nodes. */
    api->aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
#ifdef AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION
    api->aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_FBX_IGNORE_UP_DIRECTION, 1);
#endif
    api->aiAttachLogStream(&log);
    reader->imported = api->aiImportFileExWithProperties(
        reader->source->path, aiProcess_GenUVCoords | aiProcess_TransformUVCoords, &io, properties);
    api->aiDetachLogStream(&log);
    api->aiReleasePropertyStore(properties);
    if (!reader->imported)
        snprintf(complaint, COMPLAINT_BYTES, "%s", api->aiGetErrorString());
}

/* Assimp allocates whatever an OFF header asks for. Its counts are the file's first numbers. */
static photic_status check_off_header(const model_source *source, photic_error *error) {
    enum {
        HEADER_WORDS = 3 /* "OFF", vertices, faces */
    };
    static const char blanks[] = " \t\r\n";
    const char *at = source->file.bytes;
    for (int word = 0; word < HEADER_WORDS; word++) {
        for (at += strspn(at, blanks); *at == '#'; at += strspn(at, blanks))
            at += strcspn(at, "\r\n");
        size_t length = strcspn(at, blanks), letters = strcspn(at, "0123456789");
        unsigned long long count = letters < length ? strtoull(at + letters, NULL, 10) : 0;
        if (count > source->file.size)
            return FAIL_INPUT(error, "its header promises %llu elements in %zu bytes", count,
                              source->file.size);
        at += length;
    }
    return PHOTIC_OK;
}

photic_status assimp_import(assimp_reader *reader) {
    if (path_has_extension(reader->source->path, ".off"))
        TRY(check_off_header(reader->source, reader->error));
    file_access access = {.reader = reader};
    char complaint[COMPLAINT_BYTES] = "";
#pragma omp critical(photic_assimp)
    import_file(&access, complaint);
    TRY(access.status);
    /* Assimp only logs that an OFF file is cut short or has a wrong index, and makes up the rest.
     * In other formats, it logs as errors things that leave the model whole. */
    bool made_up = strncmp(complaint, "OFF:", strlen("OFF:")) == 0;
    if (!reader->imported || !reader->imported->mRootNode || made_up)
        return FAIL_INPUT(reader->error, "Assimp cannot read it: %s", complaint);
    if (complaint[0])
        notify(reader->source->notices, "%s: Assimp says: %s", reader->source->path, complaint);
    return PHOTIC_OK;
}

#endif
