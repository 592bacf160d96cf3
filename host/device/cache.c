/* An entry is a file named after its key: the driver's binary, then a checksum of key and binary.
 */
#include "device/cache.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ENTRY_EXTENSION ".kernels"

enum {
    NAME_SIZE = 2 * sizeof(uint64_t) + sizeof ENTRY_EXTENSION,
    LOCK_WAIT_SECONDS = 20, /* the holder may have been stopped */
    LOCK_POLL_MICROSECONDS = 10000,
    WALK_DESCRIPTORS = 8
};

bool cache_folder(file_path *folder) {
    const char *chosen = secure_getenv("PHOTIC_CACHE_DIR");
    return chosen && *chosen ? file_path_join(folder, chosen, ".")
                             : folder_in_user_cache(folder, "photic");
}

static bool entry_path(const file_path *folder, uint64_t key, file_path *path) {
    char name[NAME_SIZE];
    snprintf(name, sizeof name, "%016" PRIx64 ENTRY_EXTENSION, key);
    return file_path_join(path, folder->text, name);
}

/* Recent files may belong to a program that another process is compiling or has yet to launch. */
static int remove_unpacked_file(const char *path, const struct stat *status, int kind,
                                struct FTW *place) {
    (void)place;
    if (kind == FTW_F && status->st_mtime < time(NULL) - CACHE_RECENT_SECONDS)
        unlink(path);
    return 0;
}

/* PoCL never deletes what it has unpacked. */
static void forget_unpacked(const file_path *folder) {
    file_path path;
    if (file_path_join(&path, folder->text, CACHE_DRIVER_FOLDER))
        nftw(path.text, remove_unpacked_file, WALK_DESCRIPTORS, FTW_PHYS);
}

static bool strip_checksum(uint64_t key, file_data *entry) {
    uint64_t checksum;
    if (entry->size <= sizeof checksum)
        return false;
    entry->size -= sizeof checksum;
    memcpy(&checksum, entry->bytes + entry->size, sizeof checksum);
    return checksum == hash_bytes(key, entry->bytes, entry->size);
}

bool cache_load(uint64_t key, file_data *binary) {
    file_path folder, path;
    if (!cache_folder(&folder) || !entry_path(&folder, key, &path) ||
        file_read(path.text, binary, NULL) != PHOTIC_OK)
        return false;
    bool is_whole = strip_checksum(key, binary);
    if (is_whole)
        utimensat(AT_FDCWD, path.text, NULL, 0);
    else
        free(binary->bytes);
    return is_whole;
}

static bool is_entry_name(const char *name) {
    return strlen(name) == NAME_SIZE - 1 && path_has_extension(name, ENTRY_EXTENSION);
}

/* Gives the size of all entries and the name of the one unused for longest. */
static uint64_t survey(DIR *listing, char oldest[NAME_SIZE]) {
    uint64_t total = 0;
    double oldest_time = 0;
    rewinddir(listing);
    for (const struct dirent *item; (item = readdir(listing));) {
        struct stat status;
        if (!is_entry_name(item->d_name) || fstatat(dirfd(listing), item->d_name, &status, 0) != 0)
            continue;
        double time = (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec;
        if (total == 0 || time < oldest_time) {
            oldest_time = time;
            memcpy(oldest, item->d_name, NAME_SIZE);
        }
        total += (uint64_t)status.st_size;
    }
    return total;
}

/* Goes down to half the limit, so that the driver's files are seldom dropped. */
static void make_room(const file_path *folder, size_t size) {
    DIR *listing = opendir(folder->text);
    if (!listing)
        return;
    char oldest[NAME_SIZE] = "";
    if (survey(listing, oldest) + size > CACHE_LIMIT) {
        while (survey(listing, oldest) > CACHE_LIMIT / 2 && !unlinkat(dirfd(listing), oldest, 0))
            continue;
        forget_unpacked(folder);
    }
    closedir(listing);
}

void cache_store(uint64_t key, const void *binary, size_t size) {
    file_path folder, path;
    if (!cache_folder(&folder) || !folder_make_writable(&folder) ||
        !entry_path(&folder, key, &path))
        return;
    make_room(&folder, size);
    output_file output;
    if (output_open(&output, path.text, NULL) != PHOTIC_OK)
        return;
    uint64_t checksum = hash_bytes(key, binary, size);
    fwrite(binary, 1, size, output.stream);
    fwrite(&checksum, sizeof checksum, 1, output.stream);
    output_commit(&output, false, NULL);
}

/* Each key locks one byte of an empty file, and the system releases it if the holder dies. */
int cache_lock(uint64_t key) {
    file_path folder, path;
    if (!cache_folder(&folder) || !folder_make_writable(&folder) ||
        !file_path_join(&path, folder.text, "kernels.lock"))
        return -1;
    int lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    struct flock range = {.l_type = F_WRLCK, .l_start = (off_t)(key % INT32_MAX), .l_len = 1};
    double deadline = clock_seconds() + LOCK_WAIT_SECONDS;
    while (lock >= 0 && fcntl(lock, F_OFD_SETLK, &range) != 0 && errno == EAGAIN &&
           clock_seconds() < deadline)
        usleep(LOCK_POLL_MICROSECONDS);
    return lock;
}

void cache_unlock(int lock) {
    if (lock >= 0)
        close(lock);
}
