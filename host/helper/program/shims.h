/* C functions over the libraries that offer only C++. Each shim is a module beside the program. */
#ifndef PHOTIC_HELPER_PROGRAM_SHIMS_H
#define PHOTIC_HELPER_PROGRAM_SHIMS_H

#include "helper/geometry.h"
#include "helper/image.h"

#include <stddef.h>

#ifdef __cplusplus
#include <exception>
#include <string>

#define SHIM extern "C" __attribute__((visibility("default")))

template <typename Work> const char *shim_guard(Work work) {
    static std::string failure;
    try {
        work();
        return nullptr;
    } catch (const std::exception &thrown) {
        failure = thrown.what();
        return failure.c_str();
    }
}
#else
#define SHIM
#endif

typedef void shim_answer(const void *bytes, size_t size);

/* Each gives its service's answers to one request. It returns NULL, or else why it failed. */
SHIM const char *shim_draco(const char *stream, size_t size, const draco_attribute *attributes,
                            size_t count, shim_answer *answer);
SHIM const char *shim_exr(const char *bytes, size_t size, const exr_request *request,
                          shim_answer *answer);

#endif
