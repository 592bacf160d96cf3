/* Finds the entries of folders in any letter case, reading each folder once. */
#ifndef PHOTIC_LOAD_COMMON_FOLDER_CACHE_H
#define PHOTIC_LOAD_COMMON_FOLDER_CACHE_H

#include "base/memory.h"
#include "load/common/text.h"

#include <locale.h>

/* Empty when zeroed. */
typedef struct folder_cache {
    ARRAY(struct folder_listing) listings;
    locale_t utf8; /* made for the first name with letters beyond ASCII */
    bool out_of_memory;
} folder_cache;

/* The entry's own spelling, or NULL. Of several it is the first in byte order, so that the order of
 * the folder never matters. */
const char *folder_cache_find(folder_cache *cache, const char *folder, text_span name);
void folder_cache_release(folder_cache *cache);

#endif
