/* Where photic may keep files between runs. */
#ifndef PHOTIC_DEVICE_FOLDERS_H
#define PHOTIC_DEVICE_FOLDERS_H

#include <limits.h>
#include <stdbool.h>

typedef struct file_path {
    char text[PATH_MAX];
} file_path;

/* Each is false if there is no such path or it is too long. */
bool file_path_join(file_path *path, const char *folder, const char *name);
/* `name` in the user's cache folder, by the XDG Base Directory Specification. */
bool folder_in_user_cache(file_path *path, const char *name);
/* `name` in a temporary folder that this user alone can write to. That folder is made. */
bool folder_in_private_temporary(file_path *path, const char *name);

/* Makes a folder and its parents. True if files can be written there, and there is room. */
bool folder_make_writable(const file_path *path);
/* False on a file system mounted noexec. */
bool folder_allows_code(const file_path *path);

#endif
