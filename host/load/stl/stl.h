/* The parts of the STL reader. STL repeats a vertex for each triangle around it. Both parts look
 * each one up in a small cache of recent ones, which finds most repeats in a real mesh. */
#ifndef PHOTIC_LOAD_STL_STL_H
#define PHOTIC_LOAD_STL_STL_H

#include "load/common/mesh.h"

enum {
    STL_CACHE_BITS = 12
};

/* Where a vertex stood in the file, and its number in the present chunk. */
typedef struct stl_recent {
    const char *bytes;
    uint32_t vertex;
} stl_recent;

/* The cache's entry for `size` bytes, which are at least 8. */
static inline stl_recent *stl_cache_entry(stl_recent *cache, const char *bytes, size_t size) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    uint64_t word, hash;
    memcpy(&hash, bytes + size - sizeof hash, sizeof hash);
    for (size_t i = 0; i + sizeof word < size; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        hash = (hash << 23 | hash >> 41) * 3 + word;
    }
    return &cache[hash * golden_ratio >> (64 - STL_CACHE_BITS)];
}

/* Fills the mesh, with a run and an object for each solid. */
photic_status stl_text_read(model_source *source, mesh *mesh, photic_scene *scene,
                            photic_error *error);

#endif
