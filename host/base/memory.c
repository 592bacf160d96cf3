#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGE = 4096,
    DEVICE_ALIGNMENT = 128
};

/* Touching fresh memory costs several times less on huge pages, and so does walking a tree. The
 * advice covers the block's partial pages too, or realloc could not move it as one mapping. */
static void *prefer_huge_pages(void *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    if (block && bytes >= HUGE_PAGE) {
        size_t lead = (uintptr_t)block % PAGE;
        madvise((char *)block - lead, bytes + lead, MADV_HUGEPAGE);
    }
#endif
    return block;
}

static bool total_bytes(size_t count, size_t size, size_t *bytes) {
    if (__builtin_mul_overflow(count, size, bytes) || *bytes > PTRDIFF_MAX / 2)
        return false;
    *bytes = MAX(*bytes, 1);
    return true;
}

void *memory_allocate(size_t count, size_t size) {
    size_t bytes;
    return total_bytes(count, size, &bytes) ? prefer_huge_pages(malloc(bytes), bytes) : NULL;
}

void *memory_allocate_aligned(size_t count, size_t size) {
    size_t bytes;
    if (!total_bytes(count, size, &bytes))
        return NULL;
    size_t alignment = bytes >= HUGE_PAGE ? HUGE_PAGE : DEVICE_ALIGNMENT;
    bytes = (bytes + alignment - 1) / alignment * alignment;
    return prefer_huge_pages(aligned_alloc(alignment, bytes), bytes);
}

/* Clearing one huge page is several times quicker than faulting in a quarter of it page by page. */
void *memory_allocate_roomy(size_t count, size_t size) {
    size_t bytes;
    if (!total_bytes(count, size, &bytes))
        return NULL;
    return bytes >= HUGE_PAGE / 4 ? memory_allocate_aligned(MAX(bytes, HUGE_PAGE), 1)
                                  : malloc(bytes);
}

void *memory_allocate_zeroed(size_t count, size_t size) {
    size_t bytes;
    return total_bytes(count, size, &bytes) ? prefer_huge_pages(calloc(1, bytes), bytes) : NULL;
}

void *memory_duplicate(const void *items, size_t count, size_t size) {
    void *copy = memory_allocate(count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *text_duplicate(const char *text) {
    return memory_duplicate(text, strlen(text) + 1, 1);
}

void memory_discard(void *bytes, size_t size) {
    size_t page = (size_t)getpagesize(), lead = -(uintptr_t)bytes % page;
    if (size >= HUGE_PAGE)
        madvise((char *)bytes + lead, (size - lead) / page * page, MADV_DONTNEED);
}

bool memory_reserve(void *items, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity)
        return true;
    size_t grown = MAX(needed, *capacity + *capacity / 2 + 8);
    size_t bytes;
    void *block;
    memcpy(&block, items, sizeof block);
    if (!total_bytes(grown, size, &bytes))
        return false;
    block = prefer_huge_pages(realloc(block, bytes), bytes);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = grown;
    return true;
}
