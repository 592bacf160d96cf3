/* Allocation with overflow checks, and growing arrays. Everything here is released by free(). */
#ifndef PHOTIC_BASE_MEMORY_H
#define PHOTIC_BASE_MEMORY_H

#include <stdbool.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define HUGE_PAGE ((size_t)2 << 20)

/* Uninitialised room for `count` items, or NULL. Large blocks lie on huge pages. */
void *memory_allocate(size_t count, size_t size);
/* The same, at an address that OpenCL devices can use in place. */
void *memory_allocate_aligned(size_t count, size_t size);
/* The same, quicker to fill, for up to a huge page more. */
void *memory_allocate_roomy(size_t count, size_t size);
void *memory_allocate_zeroed(size_t count, size_t size);
void *memory_duplicate(const void *items, size_t count, size_t size);
char *text_duplicate(const char *text);
/* Lets the system have the pages that lie wholly in this part of a block. Their content is lost. */
void memory_discard(void *bytes, size_t size);

/* Makes room for `needed` items. `items` points to the array's pointer. False: nothing changed. */
bool memory_reserve(void *items, size_t *capacity, size_t needed, size_t size);

/* A growing array, empty when zeroed. The macros yield false when memory runs out. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }
#define ARRAY_RESERVE(array, needed)                                                               \
    ((needed) <= (array).capacity ||                                                               \
     memory_reserve(                                                                               \
         &(array).items, &(array).capacity, needed,                                                \
         sizeof *(array).items)) /* NOLINT(bugprone-sizeof-expression): may be pointers */
#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (array).count + 1) &&                                                    \
     ((array).items[(array).count] = (__VA_ARGS__), (array).count++, true))

#endif
