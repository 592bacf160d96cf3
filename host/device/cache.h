/* Compiled programs on disk. Nothing here can fail: whatever goes wrong costs one more compile. */
#ifndef PHOTIC_DEVICE_CACHE_H
#define PHOTIC_DEVICE_CACHE_H

#include "base/file.h"
#include "device/folders.h"

/* The folder inside the cache where PoCL unpacks programs, after photic_prepare_drivers. */
#define CACHE_DRIVER_FOLDER "pocl-unpacked"

/* The most bytes of entries that are kept. Those unused for longest go first. */
#define CACHE_LIMIT ((uint64_t)128 << 20)

/* What the driver has unpacked or used within this time is never removed to make room. */
#define CACHE_RECENT_SECONDS (7L * 24 * 60 * 60)

bool cache_folder(file_path *folder);

/* Gives the bytes stored under `key`, if they are there and whole. */
bool cache_load(uint64_t key, file_data *binary);
void cache_store(uint64_t key, const void *binary, size_t size);

/* Waits a while for any other process or thread that is making the entry for `key`, so that a
 * cold cache costs one compile and not one each. Pass the result to cache_unlock. */
int cache_lock(uint64_t key);
void cache_unlock(int lock);

#endif
