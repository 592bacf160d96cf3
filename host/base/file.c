#include "base/file.h"

#include "base/memory.h"
#include "base/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHANGED_SIZE = -1 /* beside the values of errno */
};

/* Gives 0, CHANGED_SIZE or an errno value. */
static int read_range(int descriptor, char *bytes, size_t start, size_t end) {
    while (start < end) {
        ssize_t got = pread(descriptor, bytes + start, end - start, (off_t)start);
        if (got > 0)
            start += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return got ? errno : CHANGED_SIZE;
    }
    return 0;
}

/* Copying a binary model takes as long as parsing it, so threads take a huge page each. A mapping
 * would need no copy, but it kills the process when another program shortens the file. */
static int read_pages(int descriptor, char *bytes, size_t size) {
    int cause = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_brief_work(size > HUGE_PAGE))
    for (size_t start = 0; start < size; start += HUGE_PAGE) {
        int failure = read_range(descriptor, bytes, start, MIN(start + HUGE_PAGE, size));
        if (failure) {
#pragma omp atomic write
            cause = failure;
        }
    }
    return cause;
}

static photic_status read_open_file(int descriptor, const char *path, file_data *file,
                                    photic_error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL_INPUT(error, "%s: not a regular file", path);
    size_t size = (size_t)status.st_size;
    char *bytes = memory_allocate_roomy(size + FILE_PADDING, 1);
    if (!bytes)
        return FAIL_MEMORY(error);
    int cause = read_pages(descriptor, bytes, size);
    /* The first part of a text model that is still being written could pass for a whole one. */
    if (!cause && fstat(descriptor, &status) == 0 && (size_t)status.st_size != size)
        cause = CHANGED_SIZE;
    if (cause) {
        free(bytes);
        return FAIL(error, PHOTIC_ERROR_SYSTEM, "%s: cannot read: %s", path,
                    cause == CHANGED_SIZE ? "its size changed meanwhile" : strerror(cause));
    }
    memset(bytes + size, 0, FILE_PADDING);
    *file = (file_data){bytes, size};
    return PHOTIC_OK;
}

photic_status file_read(const char *path, file_data *file, photic_error *error) {
    *file = (file_data){0};
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL_INPUT(error, "%s: cannot open: %s", path, strerror(errno));
    photic_status status = read_open_file(descriptor, path, file, error);
    close(descriptor);
    return status;
}

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

size_t path_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

size_t byte_order_mark_length(const char *bytes, size_t size) {
    static const char mark[] = "\xEF\xBB\xBF";
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}
