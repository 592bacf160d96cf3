/* The parts of the STL reader. STL repeats a vertex for each triangle around it. Both parts look
 * each one up in a small cache of recent ones, which finds most repeats in a real mesh. */
#ifndef PHOTIC_LOAD_STL_STL_H
#define PHOTIC_LOAD_STL_STL_H

#include "load/common/mesh.h"

enum {
    STL_CACHE_BITS = 12,
    STL_TITLE_SIZE = 80 /* of a binary file */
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

/* The bits that any, and that all, of a binary file's facets have set in their spare words. */
typedef struct stl_words {
    uint16_t any, all;
} stl_words;

/* How to read those words. */
typedef struct stl_palette {
    bool has_colors, by_facet, red_lowest;
    uint16_t own_bit; /* the top bit of a word that holds a colour */
    uint8_t part[3];  /* the sRGB colour of the other facets */
} stl_palette;

stl_palette stl_palette_choose(const char *header, stl_words words);
/* For the mesh's corners, when the colours are by facet. */
uint32_t stl_palette_index(const stl_palette *palette, uint16_t word);
/* Gives the mesh its colours, and its one run a material that shows them. */
photic_status stl_palette_apply(const stl_palette *palette, mesh *mesh, photic_scene *scene,
                                photic_error *error);

/* Fills the mesh, with a run and an object for each solid. */
photic_status stl_text_read(model_source *source, mesh *mesh, photic_scene *scene,
                            photic_error *error);

#endif
