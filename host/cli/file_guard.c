#include "file_guard.h"

#include "report.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

/* A file that exists is known by its inode, and one that does not by its folder's and its name, so
 * that no link or other spelling of a path hides a clash. */
struct guarded_file {
    char *path;
    dev_t device;
    ino_t inode;
    bool exists, is_output;
};

const char *file_name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *extension_of(const char *path) {
    const char *dot = strrchr(file_name_of(path), '.');
    return dot ? dot : path + strlen(path);
}

static bool is_file_path(const char *path) {
    return path && strcmp(path, "-") != 0;
}

photic_status check_report_path(const char *path, photic_error *error) {
    return is_file_path(path) ? photic_file_check(path, error) : PHOTIC_OK;
}

/* False where nothing could be lost: for a device, a pipe or a missing folder. */
static bool identify(const char *path, guarded_file *file) {
    struct stat status;
    file->exists = stat(path, &status) == 0;
    if (!file->exists) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s.", (int)(file_name_of(path) - path), path);
        if (stat(folder, &status) != 0)
            return false;
    }
    file->device = status.st_dev;
    file->inode = status.st_ino;
    return !file->exists || S_ISREG(status.st_mode);
}

static void add(file_guard *guard, const char *path, bool is_output) {
    guarded_file file = {.is_output = is_output};
    if (!path || !identify(path, &file))
        return;
    if (guard->count == guard->capacity) {
        size_t capacity = 2 * guard->capacity + 16;
        guarded_file *files = reallocarray(guard->files, capacity, sizeof *files);
        guard->files = files ? files : guard->files;
        guard->capacity = files ? capacity : guard->capacity;
    }
    file.path = guard->count < guard->capacity ? strdup(path) : NULL;
    if (file.path)
        guard->files[guard->count++] = file;
    else
        guard->out_of_memory = true;
}

void file_guard_read(file_guard *guard, const char *path) {
    add(guard, path, false);
}

void file_guard_read_scene(file_guard *guard, const photic_scene *scene) {
    const char *path;
    for (size_t i = 0; (path = photic_scene_name(scene, PHOTIC_NAME_INPUT_FILE, i)); i++)
        file_guard_read(guard, path);
}

void file_guard_write(file_guard *guard, const char *path) {
    if (is_file_path(path))
        add(guard, path, true);
}

static int compare_identities(const guarded_file *a, const guarded_file *b) {
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return a->exists ? 0 : strcmp(file_name_of(a->path), file_name_of(b->path));
}

/* Within one file, inputs come first. */
static int compare_files(const void *first, const void *second) {
    const guarded_file *a = first, *b = second;
    int order = compare_identities(a, b);
    return order ? order : a->is_output - b->is_output;
}

static photic_status find_clash(file_guard *guard, photic_error *error) {
    if (guard->count > 1)
        qsort(guard->files, guard->count, sizeof *guard->files, compare_files);
    for (size_t i = 1; i < guard->count; i++) {
        const guarded_file *earlier = &guard->files[i - 1], *file = &guard->files[i];
        if (file->is_output && compare_identities(earlier, file) == 0)
            return REFUSE(error, "%s: %s", file->path,
                          earlier->is_output ? "two outputs would go to this one file"
                                             : "this output is also an input; choose another name");
    }
    return PHOTIC_OK;
}

photic_status file_guard_finish(file_guard *guard, photic_error *error) {
    photic_status status = guard->out_of_memory ? OUT_OF_MEMORY(error) : find_clash(guard, error);
    for (size_t i = 0; i < guard->count; i++)
        free(guard->files[i].path);
    free(guard->files);
    *guard = (file_guard){0};
    return status;
}
