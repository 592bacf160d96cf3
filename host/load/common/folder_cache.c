#include "load/common/folder_cache.h"

#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <wchar.h>
#include <wctype.h>

typedef struct folder_entry {
    uint64_t key; /* the hash of its name in lower case */
    char *name;
} folder_entry;

typedef struct folder_listing {
    dev_t device;
    ino_t inode;
    ARRAY(folder_entry) entries; /* by key, then name */
} folder_listing;

/* Takes a letter from the name, in lower case. A byte that is not UTF-8 stands for itself. */
static uint32_t take_letter(folder_cache *cache, text_span *name) {
    uint32_t letter = (unsigned char)ascii_lower(*name->start);
    size_t length = 1;
    if (letter > SCHAR_MAX && !cache->utf8)
        cache->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (letter > SCHAR_MAX && cache->utf8) {
        wchar_t wide;
        locale_t previous = uselocale(cache->utf8);
        size_t taken = mbrtowc(&wide, name->start, name->length, &(mbstate_t){0});
        uselocale(previous);
        if (taken <= name->length)
            letter = towlower_l((wint_t)wide, cache->utf8), length = taken;
    }
    *name = (text_span){name->start + length, name->length - length};
    return letter;
}

static uint64_t key_of(folder_cache *cache, text_span name) {
    uint64_t key = 1;
    while (name.length)
        key = hash_mix(key) + take_letter(cache, &name);
    return key;
}

static int compare_keys(const void *first, const void *second) {
    const folder_entry *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static int compare_entries(const void *first, const void *second) {
    const folder_entry *a = first, *b = second;
    return a->key == b->key ? strcmp(a->name, b->name) : compare_keys(a, b);
}

/* False when memory runs out. A folder that cannot be read is empty. */
static bool read_entries(folder_cache *cache, const char *path, folder_listing *listing) {
    DIR *folder = opendir(path);
    if (!folder)
        return errno != ENOMEM;
    bool whole = true;
    for (struct dirent *found; whole && (found = readdir(folder));) {
        folder_entry entry = {key_of(cache, (text_span){found->d_name, strlen(found->d_name)}),
                              text_duplicate(found->d_name)};
        whole = entry.name && ARRAY_PUSH(listing->entries, entry);
        if (!whole)
            free(entry.name);
    }
    closedir(folder);
    if (listing->entries.count)
        qsort(listing->entries.items, listing->entries.count, sizeof(folder_entry),
              compare_entries);
    return whole;
}

static const folder_listing *listing_of(folder_cache *cache, const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    for (size_t i = 0; i < cache->listings.count; i++) {
        const folder_listing *listing = &cache->listings.items[i];
        if (listing->device == status.st_dev && listing->inode == status.st_ino)
            return listing;
    }
    if (ARRAY_PUSH(cache->listings,
                   (folder_listing){.device = status.st_dev, .inode = status.st_ino}) &&
        read_entries(cache, path, &cache->listings.items[cache->listings.count - 1]))
        return &cache->listings.items[cache->listings.count - 1];
    cache->out_of_memory = true;
    return NULL;
}

const char *folder_cache_find(folder_cache *cache, const char *folder, text_span name) {
    const folder_listing *listing = listing_of(cache, folder);
    if (!listing || !listing->entries.count)
        return NULL;
    const folder_entry *first = listing->entries.items, wanted = {key_of(cache, name), NULL};
    const folder_entry *entry =
        bsearch(&wanted, first, listing->entries.count, sizeof wanted, compare_keys);
    while (entry && entry > first && entry[-1].key == wanted.key)
        entry--;
    return entry ? entry->name : NULL;
}

void folder_cache_release(folder_cache *cache) {
    for (size_t i = 0; i < cache->listings.count; i++) {
        const folder_listing *listing = &cache->listings.items[i];
        for (size_t k = 0; k < listing->entries.count; k++)
            free(listing->entries.items[k].name);
        free(listing->entries.items);
    }
    free(cache->listings.items);
    if (cache->utf8)
        freelocale(cache->utf8);
}
