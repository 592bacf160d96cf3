#include "device/unpacked.h"

#include "base/memory.h"
#include "device/cache.h"

#include <fcntl.h>
#include <ftw.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WALK_DESCRIPTORS = 8,
    /* A binary's header names its program's folder, as in "KG/JJIAPMLH...". */
    HEADER_BYTES = 128,
    STRING_TABLE_BLOCK = 23
};

/* A library ends with the table of its sections. */
static bool library_is_whole(int file, off_t size) {
    ElfW(Ehdr) header;
    return pread(file, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize <= (uint64_t)size;
}

/* LLVM's bitcode is a signature and then blocks, the last a table of strings. A block starts with a
 * word whose bits 2 to 9 are its kind, and one that counts its further words. */
static bool bitcode_is_whole(int file, off_t size) {
    char words[8];
    if (pread(file, words, 4, 0) != 4 || memcmp(words, "BC\xC0\xDE", 4) != 0)
        return false;
    for (off_t at = 4; pread(file, words, sizeof words, at) == sizeof words;) {
        at += (off_t)sizeof words + 4 * (off_t)little_endian_word(words + 4);
        if ((little_endian_word(words) >> 2 & 0xFF) == STRING_TABLE_BLOCK)
            return at <= size;
    }
    return false;
}

/* Files at the top belong to compiles in progress. The others arrive whole, by renaming. */
static int remove_if_damaged(const char *path, const struct stat *status, int kind,
                             struct FTW *place) {
    bool is_bitcode = strcmp(path + place->base, "program.bc") == 0;
    if (kind != FTW_F || !(is_bitcode || (place->level > 1 && path_has_extension(path, ".so"))))
        return 0;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return 0;
    if (!(is_bitcode ? bitcode_is_whole : library_is_whole)(file, status->st_size))
        unlink(path);
    close(file);
    return 0;
}

static int check_and_touch(const char *path, const struct stat *status, int kind,
                           struct FTW *place) {
    if (kind == FTW_F)
        utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
    return remove_if_damaged(path, status, kind, place);
}

bool unpacked_lacks_files(const void *binary, size_t size) {
    static const char signature[] = "poclbin", needed[] = "program.bc";
    return size >= sizeof signature && memcmp(binary, signature, sizeof signature) == 0 &&
           !memmem(binary, size, needed, sizeof needed - 1);
}

/* Gives "" for the header of any other driver's binary. */
static const char *find_program_folder(const file_data *binary, char header[HEADER_BYTES]) {
    memcpy(header, binary->bytes, MIN(binary->size, HEADER_BYTES - 1));
    if (strcmp(header, "poclbin") != 0)
        return "";
    static const char letters[] = "ABCDEFGHIJKLMNOP";
    for (const char *at = header; at + 3 < header + HEADER_BYTES; at++)
        if (strspn(at, letters) == 2 && at[2] == '/' && strspn(at + 3, letters) > 2 &&
            !at[3 + strspn(at + 3, letters)])
            return at;
    return ".";
}

void unpacked_remove_damaged(const file_data *binary) {
    const char *folder = getenv("POCL_CACHE_DIR");
    if (!folder || strcmp(folder + path_folder_length(folder), CACHE_DRIVER_FOLDER) != 0)
        return;
    char header[HEADER_BYTES] = "";
    const char *program = binary ? find_program_folder(binary, header) : ".";
    file_path path;
    if (*program && file_path_join(&path, folder, program))
        nftw(path.text, binary ? check_and_touch : remove_if_damaged, WALK_DESCRIPTORS, FTW_PHYS);
}
