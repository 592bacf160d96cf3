#include "load/mapped_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LEAST_MAPPED_BYTES = 1 << 20
};

static bool is_worth_mapping(const struct stat *status) {
    return S_ISREG(status->st_mode) && status->st_size >= LEAST_MAPPED_BYTES;
}

/* The file is laid over zeroed pages, which supply its padding. */
static bool map(int descriptor, size_t size, mapped_file *file) {
    const int access = PROT_READ | PROT_WRITE;
    size_t padded = size + FILE_PADDING;
    void *bytes = mmap(NULL, padded, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED)
        return false;
    if (mmap(bytes, size, access, MAP_PRIVATE | MAP_FIXED, descriptor, 0) == MAP_FAILED) {
        munmap(bytes, padded);
        return false;
    }
    *file = (mapped_file){{bytes, size}, padded};
    return true;
}

photic_status mapped_file_open(const char *path, mapped_file *file, photic_error *error) {
    *file = (mapped_file){0};
    struct stat status;
    bool large = stat(path, &status) == 0 && is_worth_mapping(&status);
    int descriptor = large ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    bool mapped = descriptor >= 0 && fstat(descriptor, &status) == 0 && is_worth_mapping(&status) &&
                  map(descriptor, (size_t)status.st_size, file);
    if (descriptor >= 0)
        close(descriptor);
    return mapped ? PHOTIC_OK : file_read(path, &file->data, error);
}

void mapped_file_close(mapped_file *file) {
    if (file->mapped_size)
        munmap(file->data.bytes, file->mapped_size);
    else
        free(file->data.bytes);
}
