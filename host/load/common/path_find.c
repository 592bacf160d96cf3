/* Finds the files that models name, and is the one gate that decides which they may read. Every
 * name is a local path: a URL is never fetched. */
#include "load/common/folder_cache.h"
#include "load/common/model.h"
#include "load/common/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct path_search {
    const model_source *source;
    folder_cache *folders;
    bool for_picture;
    char path[PATH_MAX];
    size_t folder_length; /* of the referrer's folder, which starts `path` */
} path_search;

/* Without links and dots, and with a final slash if it is a folder. */
static bool resolve(path_search *search, const char *path, bool is_folder,
                    char real[PATH_MAX + 1]) {
    if (!realpath(path, real)) {
        search->folders->out_of_memory |= errno == ENOMEM;
        return false;
    }
    if (is_folder && real[1])
        memcpy(real + strlen(real), "/", 2);
    return true;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_allowed(path_search *search) {
    const model_source *source = search->source;
    char file[PATH_MAX + 1], folder[PATH_MAX + 1], own[PATH_MAX];
    if (!resolve(search, search->path, false, file))
        return false;
    for (size_t i = 0; i < source->allowed_count; i++)
        if (resolve(search, source->allowed[i], true, folder) && starts_with(file, folder))
            return true;
    snprintf(own, sizeof own, "%.*s.", (int)path_folder_length(source->path), source->path);
    if (!resolve(search, own, true, folder))
        return false;
    if (starts_with(file, folder))
        return true;
    /* The name "textures" is not resolved: as a link it could lead anywhere. */
    folder[strlen(folder) - 1] = 0;
    size_t parent = path_folder_length(folder);
    return search->for_picture && strncmp(file, folder, parent) == 0 &&
           span_is((text_span){file + parent, strcspn(file + parent, "/") + 1}, "textures/");
}

/* Reading a pipe or a device could wait for ever, or take what another program is owed. */
static bool may_read(path_search *search) {
    struct stat status;
    return stat(search->path, &status) == 0 && S_ISREG(status.st_mode) &&
           (search->source->trusted || is_allowed(search));
}

static bool put(path_search *search, size_t at, const char *text, size_t length) {
    if (at + length >= sizeof search->path)
        return false;
    memcpy(search->path + at, text, length);
    search->path[at + length] = 0;
    return true;
}

/* Appends the folder's entry that is `name`, as spelled or else in any letter case. */
static bool append_entry(path_search *search, size_t at, text_span name) {
    struct stat status;
    if (!put(search, at, name.start, name.length))
        return false;
    if (stat(search->path, &status) == 0)
        return true;
    search->path[at] = 0;
    const char *entry = folder_cache_find(search->folders, at ? search->path : ".", name);
    return entry && put(search, at, entry, strlen(entry));
}

/* Follows a relative path from the folder that ends at `*at`, and moves `*at` past it. */
static bool follow(path_search *search, size_t *at, const char *relative) {
    while (*relative) {
        text_span part = {relative, strcspn(relative, "/\\")};
        relative += part.length;
        if (part.length && !append_entry(search, *at, part))
            return false;
        *at += strlen(search->path + *at);
        if (*relative && part.length && !put(search, (*at)++, "/", 1))
            return false;
        relative += *relative != 0;
    }
    return true;
}

static bool try_in(path_search *search, const char *subfolder, const char *relative) {
    size_t at = search->folder_length;
    search->path[at] = 0;
    return follow(search, &at, subfolder) && follow(search, &at, relative) && may_read(search);
}

/* Exporters also make a folder that is named after the model, such as chair/ or chair.fbm/. */
static bool try_namesakes(path_search *search, const char *referrer, const char *name) {
    static const char *const endings[] = {"", ".fbm"};
    const char *model = referrer + search->folder_length, *dot = strrchr(model, '.');
    for (size_t i = 0; dot && i < COUNT_OF(endings); i++) {
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%.*s%s/", (int)(dot - model), model, endings[i]);
        if (try_in(search, folder, name))
            return true;
    }
    return false;
}

static bool try_allowed_folders(path_search *search, const char *name) {
    for (size_t i = 0; i < search->source->allowed_count; i++) {
        const char *folder = search->source->allowed[i];
        size_t at = strlen(folder);
        if (put(search, 0, folder, at) && put(search, at++, "/", 1) && follow(search, &at, name) &&
            may_read(search))
            return true;
    }
    return false;
}

static bool find(path_search *search, const char *referrer, const char *name) {
    /* Where exporters and model sites put textures. */
    static const char *const usual_folders[] = {"textures/", "../textures/", "texture/",  "tex/",
                                                "maps/",     "images/",      "materials/"};
    if (name[0] == '/' && put(search, 0, name, strlen(name)) && may_read(search))
        return true;
    search->folder_length = path_folder_length(referrer);
    if (!put(search, 0, referrer, search->folder_length) ||
        !put(search, search->folder_length, name, strlen(name)))
        return false;
    if (may_read(search))
        return true;
    /* Drop the author's drive, and then the folders one by one. */
    if (is_letter(name[0]) && name[1] == ':')
        name += 2;
    for (;;) {
        if (try_in(search, "", name))
            return true;
        const char *separator = strpbrk(name, "/\\");
        if (!separator)
            break;
        name = separator + strspn(separator, "/\\");
    }
    for (size_t i = 0; i < COUNT_OF(usual_folders); i++)
        if (try_in(search, usual_folders[i], name))
            return true;
    return try_namesakes(search, referrer, name) || try_allowed_folders(search, name);
}

static bool find_decoded(path_search *search, const char *referrer, const char *name) {
    char decoded[PATH_MAX];
    return strlen(name) < sizeof decoded && text_decode_percents(name, decoded) < strlen(name) &&
           find(search, referrer, decoded);
}

static photic_status search_for(const model_source *source, bool for_picture, const char *referrer,
                                const char *name, char **path, photic_error *error) {
    folder_cache own = {0};
    path_search search = {.source = source,
                          .folders = source->folders ? source->folders : &own,
                          .for_picture = for_picture};
    bool found = find(&search, referrer, name) || find_decoded(&search, referrer, name);
    bool failed = search.folders->out_of_memory;
    folder_cache_release(&own);
    *path = found && !failed ? text_duplicate(search.path) : NULL;
    return failed || (found && !*path) ? FAIL_MEMORY(error) : PHOTIC_OK;
}

photic_status path_find(const model_source *source, const char *referrer, const char *name,
                        char **path, photic_error *error) {
    return search_for(source, false, referrer, name, path, error);
}

photic_status path_find_picture(const model_source *source, const char *referrer, const char *name,
                                char **path, photic_error *error) {
    return search_for(source, true, referrer, name, path, error);
}
