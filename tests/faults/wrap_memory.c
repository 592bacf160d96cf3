/* Every function through which the library gets memory or a thread. */
#include "faults/faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static bool memory_runs_out(const char *function) {
    if (!fault_strikes(FAULT_ALLOCATION, function))
        return false;
    errno = ENOMEM;
    return true;
}

#define WRAP_ALLOCATOR(type, name, parameters, arguments)                                          \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    type __wrap_##name parameters {                                                                \
        return memory_runs_out(#name) ? NULL : resource_acquired(__real_##name arguments);         \
    }

WRAP_ALLOCATOR(void *, malloc, (size_t size), (size))
WRAP_ALLOCATOR(void *, calloc, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(char *, strdup, (const char *text), (text))
WRAP_ALLOCATOR(char *, strndup, (const char *text, size_t size), (text, size))

void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size) {
    if (memory_runs_out("realloc"))
        return NULL;
    resource_released(block);
    return resource_acquired(__real_realloc(block, size));
}

void __real_free(void *block);
void __wrap_free(void *block) {
    resource_released(block);
    __real_free(block);
}

__typeof__(pthread_create) __real_pthread_create, __wrap_pthread_create;
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument) {
    return memory_runs_out("pthread_create")
               ? EAGAIN
               : __real_pthread_create(thread, attributes, function, argument);
}
