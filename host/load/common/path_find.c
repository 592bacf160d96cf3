/* Finds the files that models name. Every name is a local path: a URL is never fetched. */
#include "load/common/model.h"
#include "load/common/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>
#include <wchar.h>

typedef struct path_search {
    char path[PATH_MAX];
    size_t folder_length; /* of the referrer's folder, which starts `path` */
    locale_t utf8;        /* for a name with letters beyond ASCII, or 0 */
    bool out_of_memory;
} path_search;

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool put(path_search *search, size_t at, const char *text, size_t length) {
    if (at + length >= sizeof search->path)
        return false;
    memcpy(search->path + at, text, length);
    search->path[at + length] = 0;
    return true;
}

static bool is_ascii(const char *text) {
    while (*text && (unsigned char)*text <= SCHAR_MAX)
        text++;
    return !*text;
}

static bool is_same_name(const path_search *search, text_span name, const char *entry) {
    if (span_is(name, entry))
        return true;
    if (!search->utf8 || strlen(entry) != name.length)
        return false;
    wchar_t wanted[NAME_MAX + 1] = {0}, found[NAME_MAX + 1] = {0};
    locale_t previous = uselocale(search->utf8);
    bool same =
        mbsnrtowcs(wanted, &name.start, name.length, NAME_MAX, &(mbstate_t){0}) <= NAME_MAX &&
        mbsnrtowcs(found, &entry, name.length, NAME_MAX, &(mbstate_t){0}) <= NAME_MAX &&
        wcscasecmp(wanted, found) == 0;
    uselocale(previous);
    return same;
}

/* Appends the folder's entry that is `name` in any letter case. Of several, the exact one wins and
 * then the first in byte order, so that the order of the folder never matters. */
static bool append_entry(path_search *search, size_t at, text_span name) {
    struct stat status;
    if (!put(search, at, name.start, name.length))
        return false;
    if (stat(search->path, &status) == 0)
        return true;
    search->path[at] = 0;
    DIR *folder = opendir(at ? search->path : ".");
    if (!folder) {
        search->out_of_memory |= errno == ENOMEM;
        return false;
    }
    bool found = false;
    for (struct dirent *entry; (entry = readdir(folder));)
        if (is_same_name(search, name, entry->d_name) &&
            (!found || strcmp(entry->d_name, search->path + at) < 0))
            found = put(search, at, entry->d_name, name.length);
    closedir(folder);
    return found;
}

/* Follows a relative path from the folder that ends at `*at`, and moves `*at` past it. */
static bool follow(path_search *search, size_t *at, const char *relative) {
    while (*relative) {
        text_span part = {relative, strcspn(relative, "/\\")};
        relative += part.length;
        if (part.length && !append_entry(search, *at, part))
            return false;
        *at += part.length;
        if (*relative && part.length && !put(search, (*at)++, "/", 1))
            return false;
        relative += *relative != 0;
    }
    return true;
}

static bool try_in(path_search *search, const char *subfolder, const char *relative) {
    size_t at = search->folder_length;
    search->path[at] = 0;
    return follow(search, &at, subfolder) && follow(search, &at, relative) && is_file(search->path);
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

static bool find(path_search *search, const char *referrer, const char *name) {
    /* Where exporters and model sites put textures. */
    static const char *const usual_folders[] = {"textures/", "../textures/", "texture/",  "tex/",
                                                "maps/",     "images/",      "materials/"};
    if (name[0] == '/' && put(search, 0, name, strlen(name)) && is_file(search->path))
        return true;
    search->folder_length = path_folder_length(referrer);
    if (!put(search, 0, referrer, search->folder_length) ||
        !put(search, search->folder_length, name, strlen(name)))
        return false;
    if (is_file(search->path))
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
    return try_namesakes(search, referrer, name);
}

static bool find_decoded(path_search *search, const char *referrer, const char *name) {
    char decoded[PATH_MAX];
    return strlen(name) < sizeof decoded && text_decode_percents(name, decoded) < strlen(name) &&
           find(search, referrer, decoded);
}

photic_status path_find(const char *referrer, const char *name, char **path, photic_error *error) {
    path_search search = {0};
    *path = NULL;
    if (!is_ascii(name))
        search.utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    bool found = find(&search, referrer, name) || find_decoded(&search, referrer, name);
    if (search.utf8)
        freelocale(search.utf8);
    if (search.out_of_memory)
        return FAIL_MEMORY(error);
    if (found && !(*path = text_duplicate(search.path)))
        return FAIL_MEMORY(error);
    return PHOTIC_OK;
}
