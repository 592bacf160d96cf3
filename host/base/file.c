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

photic_status input_open(input_file *input, const char *path, photic_error *error) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL_INPUT(error, "%s: cannot open: %s", path, strerror(errno));
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(descriptor);
        return FAIL_INPUT(error, "%s: not a regular file", path);
    }
    *input = (input_file){path, (size_t)status.st_size, descriptor, 0};
    return PHOTIC_OK;
}

bool input_read(input_file *input, size_t start, size_t end, char *bytes) {
    while (start < end) {
        ssize_t got = pread(input->descriptor, bytes, end - start, (off_t)start);
        if (got > 0) {
            start += (size_t)got;
            bytes += got;
        } else if (got == 0 || errno != EINTR) {
            __atomic_store_n(&input->failure, got ? errno : CHANGED_SIZE, __ATOMIC_RELAXED);
            return false;
        }
    }
    return true;
}

photic_status input_close(input_file *input, photic_error *error) {
    /* The first part of a text model that is still being written could pass for a whole one. */
    struct stat status;
    if (fstat(input->descriptor, &status) == 0 && (size_t)status.st_size != input->size)
        input->failure = CHANGED_SIZE;
    close(input->descriptor);
    if (!input->failure)
        return PHOTIC_OK;
    return FAIL(error, PHOTIC_ERROR_SYSTEM, "%s: cannot read: %s", input->path,
                input->failure == CHANGED_SIZE ? "its size changed meanwhile"
                                               : strerror(input->failure));
}

/* Copying a binary model takes as long as parsing it, so threads take a huge page each. A mapping
 * would need no copy, but it kills the process when another program shortens the file. */
static void read_pages(input_file *input, char *bytes) {
    size_t size = input->size;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_brief_work(size > HUGE_PAGE))
    for (size_t start = 0; start < size; start += HUGE_PAGE)
        input_read(input, start, MIN(start + HUGE_PAGE, size), bytes + start);
    memset(bytes + size, 0, FILE_PADDING);
}

photic_status file_read(const char *path, file_data *file, photic_error *error) {
    *file = (file_data){0};
    input_file input;
    TRY(input_open(&input, path, error));
    char *bytes = memory_allocate_roomy(input.size + FILE_PADDING, 1);
    if (bytes)
        read_pages(&input, bytes);
    photic_status status = input_close(&input, error);
    if (status != PHOTIC_OK || !bytes) {
        free(bytes);
        return status != PHOTIC_OK ? status : FAIL_MEMORY(error);
    }
    *file = (file_data){bytes, input.size};
    return PHOTIC_OK;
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
