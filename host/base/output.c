#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40,
    PERMISSION_BITS = 0777,
    NEW_FILE_MODE = 0666
};

/* Where the bytes for a path go. */
typedef struct destination {
    bool exists;
    struct stat status;
    int standard_stream; /* the descriptor that already has this file open, or -1 */
} destination;

static photic_status fail_to_write(const char *path, int cause, photic_error *error) {
    bool is_system = cause == ENOSPC || cause == EDQUOT || cause == EIO || cause == ENOMEM ||
                     cause == EMFILE || cause == ENFILE || cause == EFBIG || cause == EPIPE;
    photic_status status = is_system ? PHOTIC_ERROR_SYSTEM : PHOTIC_ERROR_INPUT;
    return FAIL(error, status, "%s: cannot write: %s", path,
                cause == ENOENT ? "its folder does not exist" : strerror(cause));
}

/* This and the other functions here that return an int give an errno value, or 0. */
static int inspect(const char *path, destination *found) {
    *found = (destination){.standard_stream = -1};
    if (stat(path, &found->status) != 0)
        return errno == ENOENT && path[path_folder_length(path)] ? 0 : errno;
    found->exists = true;
    if (S_ISDIR(found->status.st_mode))
        return EISDIR;
    for (int descriptor = STDERR_FILENO; descriptor >= STDOUT_FILENO; descriptor--) {
        struct stat stream;
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == found->status.st_dev &&
            stream.st_ino == found->status.st_ino)
            found->standard_stream = descriptor;
    }
    /* A rename would go through even where the owner has made the file read-only. */
    return found->standard_stream >= 0 || access(path, W_OK) == 0 ? 0 : errno;
}

static bool is_replaceable(const destination *found) {
    return !found->exists || (S_ISREG(found->status.st_mode) && found->standard_stream < 0);
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static int follow_links(const char *path, char resolved[PATH_MAX]) {
    if (snprintf(resolved, PATH_MAX, "%s", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (int links = 0; links < MAX_LINKS; links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(resolved, target, sizeof target);
        if (length <= 0)
            return 0;
        size_t kept = target[0] == '/' ? 0 : path_folder_length(resolved);
        if (kept + (size_t)length >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(resolved + kept, target, (size_t)length);
        resolved[kept + (size_t)length] = '\0';
    }
    return ELOOP;
}

/* Where the system allows, the file has no name until it is complete, so that a killed process
 * leaves nothing behind. Unlike mkstemp, both ways respect the umask. */
static int create_temporary(output_file *output, int *descriptor) {
    size_t kept = path_folder_length(output->path);
    size_t room = sizeof ".photic-0123456789abcdef.tmp";
    char *name = memory_allocate(kept + room, 1);
    if (!name)
        return ENOMEM;
    output->temporary_path = memcpy(name, output->path, kept);
    memcpy(name + kept, ".", sizeof ".");
    bool can_name_later = access("/proc/self/fd", X_OK) == 0;
    *descriptor = can_name_later ? open(name, O_WRONLY | O_TMPFILE | O_CLOEXEC, NEW_FILE_MODE) : -1;

    uint64_t owner = hash_mix((uint64_t)getpid() << 48 ^ (uintptr_t)output);
    uint64_t unique = hash_mix(owner + (uint64_t)(clock_seconds() * 1e9));
    snprintf(name + kept, room, ".photic-%016" PRIx64 ".tmp", unique);
    if (*descriptor < 0) {
        *descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
        output->is_named = *descriptor >= 0;
    }
    return *descriptor < 0 ? errno : 0;
}

static int name_temporary(output_file *output) {
    if (!output->temporary_path || output->is_named)
        return 0;
    char link[sizeof "/proc/self/fd/2147483647"];
    snprintf(link, sizeof link, "/proc/self/fd/%u", (unsigned)fileno(output->stream));
    output->is_named =
        linkat(AT_FDCWD, link, AT_FDCWD, output->temporary_path, AT_SYMLINK_FOLLOW) == 0;
    return output->is_named ? 0 : errno;
}

static int open_descriptor(output_file *output, const destination *found, int *descriptor) {
    if (is_replaceable(found)) {
        int cause = create_temporary(output, descriptor);
        /* Some file systems have no permissions to keep, so a failure here is not an error. */
        if (!cause && found->exists)
            fchmod(*descriptor, found->status.st_mode & PERMISSION_BITS);
        return cause;
    }
    *descriptor = found->standard_stream >= 0 ? fcntl(found->standard_stream, F_DUPFD_CLOEXEC, 0)
                                              : open(output->path, O_WRONLY | O_CLOEXEC);
    return *descriptor < 0 ? errno : 0;
}

static int open_stream(output_file *output, const char *path, const destination *found) {
    char resolved[PATH_MAX];
    if (is_replaceable(found)) {
        int cause = follow_links(path, resolved);
        if (cause)
            return cause;
        path = resolved;
    }
    output->path = text_duplicate(path);
    if (!output->path)
        return ENOMEM;
    int descriptor = -1;
    int cause = open_descriptor(output, found, &descriptor);
    if (cause)
        return cause;
    output->stream = fdopen(descriptor, "wb");
    if (output->stream)
        return 0;
    close(descriptor);
    return ENOMEM;
}

photic_status output_open(output_file *output, const char *path, photic_error *error) {
    *output = (output_file){0};
    destination found;
    int cause = inspect(path, &found);
    if (!cause)
        cause = open_stream(output, path, &found);
    if (!cause)
        return PHOTIC_OK;
    output_discard(output);
    return fail_to_write(path, cause, error);
}

photic_status output_check(const char *path, photic_error *error) {
    destination found;
    /* Opening a named pipe just to try it would hand its reader an empty file. */
    if (inspect(path, &found) == 0 && !is_replaceable(&found))
        return PHOTIC_OK;
    output_file output;
    TRY(output_open(&output, path, error));
    int cause = name_temporary(&output);
    output_discard(&output);
    return cause ? fail_to_write(path, cause, error) : PHOTIC_OK;
}

/* A process cannot end while it waits for the disk, so a large file goes there piece by piece. */
static int flush_to_disk(int descriptor) {
    const off_t piece = 16 << 20;
    off_t size = lseek(descriptor, 0, SEEK_CUR);
    for (off_t start = 0; start + piece < size; start += piece) {
        sync_file_range(descriptor, start + piece, piece, SYNC_FILE_RANGE_WRITE);
        /* The system reports a failed write only once. */
        if (sync_file_range(descriptor, start, piece, SYNC_FILE_RANGE_WRITE_AND_WAIT) != 0 &&
            (errno == EIO || errno == ENOSPC || errno == EDQUOT))
            return errno;
    }
    return fsync(descriptor) != 0 ? errno : 0;
}

static int close_stream(output_file *output, bool durable) {
    int cause = 0;
    /* A write that failed earlier has left its cause in errno. */
    if (fflush(output->stream) != 0 || ferror(output->stream))
        cause = errno ? errno : EIO;
    if (!cause && durable && output->temporary_path)
        cause = flush_to_disk(fileno(output->stream));
    if (!cause)
        cause = name_temporary(output);
    if (fclose(output->stream) != 0 && !cause)
        cause = errno;
    output->stream = NULL;
    return cause;
}

/* Makes the rename itself survive a power cut, on the file systems that can. */
static void flush_folder(char *path) {
    path[path_folder_length(path)] = '\0';
    int descriptor = open(*path ? path : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

static int move_into_place(output_file *output, bool durable) {
    if (rename(output->temporary_path, output->path) != 0)
        return errno;
    if (durable)
        flush_folder(output->temporary_path);
    output->is_named = false;
    return 0;
}

photic_status output_commit(output_file *output, bool durable, photic_error *error) {
    photic_status status = PHOTIC_OK;
    int cause = close_stream(output, durable);
    if (cause)
        status =
            FAIL(error, PHOTIC_ERROR_SYSTEM, "%s: cannot write: %s", output->path, strerror(cause));
    else if (output->temporary_path && (cause = move_into_place(output, durable)) != 0)
        status = fail_to_write(output->path, cause, error);
    output_discard(output);
    return status;
}

void output_discard(output_file *output) {
    if (output->stream)
        fclose(output->stream);
    if (output->is_named)
        unlink(output->temporary_path);
    free(output->temporary_path);
    free(output->path);
    *output = (output_file){0};
}
