#include "device/folders.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* PoCL ends the process if the disk fills up while it compiles. */
#define MIN_FREE_BYTES (8 << 20)

bool file_path_join(file_path *path, const char *folder, const char *name) {
    return snprintf(path->text, sizeof path->text, "%s/%s", folder, name) < (int)sizeof path->text;
}

static const char *absolute_variable(const char *name) {
    const char *value = secure_getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

bool folder_in_user_cache(file_path *path, const char *name) {
    const char *cache = absolute_variable("XDG_CACHE_HOME"), *home = absolute_variable("HOME");
    if (cache)
        return file_path_join(path, cache, name);
    file_path usual;
    return home && file_path_join(&usual, home, ".cache") && file_path_join(path, usual.text, name);
}

bool folder_in_private_temporary(file_path *path, const char *name) {
    const char *temporary = absolute_variable("TMPDIR");
    char own[32];
    snprintf(own, sizeof own, "photic-%u", (unsigned)geteuid());
    file_path folder;
    if (!file_path_join(&folder, temporary ? temporary : P_tmpdir, own))
        return false;
    mkdir(folder.text, S_IRWXU);
    /* Code is loaded from here, so a folder that somebody else made or can write to is refused. */
    struct stat status;
    return lstat(folder.text, &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)) &&
           file_path_join(path, folder.text, name);
}

static bool is_writable_folder(const char *path) {
    struct stat status;
    struct statvfs disk;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode) && access(path, W_OK | X_OK) == 0 &&
           statvfs(path, &disk) == 0 &&
           (disk.f_blocks == 0 || (uint64_t)disk.f_bavail * disk.f_frsize >= MIN_FREE_BYTES);
}

bool folder_make_writable(const file_path *path) {
    if (is_writable_folder(path->text))
        return true;
    file_path parent = *path;
    for (char *slash = parent.text; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(parent.text, S_IRWXU);
        *slash = '/';
    }
    mkdir(path->text, S_IRWXU);
    return is_writable_folder(path->text);
}

bool folder_allows_code(const file_path *path) {
    struct statvfs disk;
    return statvfs(path->text, &disk) == 0 && !(disk.f_flag & ST_NOEXEC);
}
