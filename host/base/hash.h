/* A 64-bit hash for cache keys, checksums and tables. It guards against accidents, not forgery.
 * Checkpoints store it, so its values must never change. */
#ifndef PHOTIC_BASE_HASH_H
#define PHOTIC_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). */
static inline uint64_t hash_mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

/* Pass an earlier result as `hash` to cover several blocks, or 0 to start. */
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
    const unsigned char *bytes = data;
    hash = hash_mix(hash + size + 1);
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash << 27 | hash >> 37) * 5 + hash_mix(word + 1);
    }
    word = 0;
    if (size)
        memcpy(&word, bytes, size);
    return hash_mix(hash ^ word);
}

#endif
