#include "base/file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static photic_status read_open_file(int descriptor, const char *path, file_data *file,
                                    photic_error *error) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return FAIL_INPUT(error, "%s: not a regular file", path);
    size_t size = (size_t)status.st_size;
    char *bytes = memory_allocate(size + FILE_PADDING, 1);
    if (!bytes)
        return FAIL_MEMORY(error);
    for (size_t done = 0; done < size;) {
        ssize_t got = read(descriptor, bytes + done, size - done);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0) {
            const char *cause = got ? strerror(errno) : "it shrank while being read";
            free(bytes);
            return FAIL(error, PHOTIC_ERROR_SYSTEM, "%s: cannot read: %s", path, cause);
        }
        done += (size_t)got;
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
