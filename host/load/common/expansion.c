#include "load/common/expansion.h"

#include "base/memory.h"

#include <libdeflate.h>

enum {
    GZIP_LEAST_SIZE = 18
};

static bool is_gzip(const char *bytes, size_t size) {
    return size >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0;
}

/* A file may be several members end to end, as bgzip and cat make them. */
static photic_status expand_members(struct libdeflate_decompressor *inflater, const char *path,
                                    const file_data *packed, file_data *file, photic_error *error) {
    uint64_t limit = expansion_limit(packed->size);
    /* The last member ends in its size, modulo 4 GiB. */
    size_t stated =
        packed->size < GZIP_LEAST_SIZE ? 0 : little_endian_word(packed->bytes + packed->size - 4);
    size_t room = stated <= limit ? stated : packed->size, capacity = 0;
    for (size_t done = 0; is_gzip(packed->bytes + done, packed->size - done);) {
        if (!memory_reserve(&file->bytes, &capacity, room + FILE_PADDING, 1))
            return FAIL_MEMORY(error);
        size_t used, made;
        enum libdeflate_result result = libdeflate_gzip_decompress_ex(
            inflater, packed->bytes + done, packed->size - done, file->bytes + file->size,
            room - file->size, &used, &made);
        if (result == LIBDEFLATE_SUCCESS)
            done += used, file->size += made;
        else if (result != LIBDEFLATE_INSUFFICIENT_SPACE)
            return FAIL_INPUT(error, "%s: its gzip data is damaged or cut short", path);
        else if (room == limit)
            return FAIL_INPUT(error, "%s: " EXPANDS_TOO_FAR, path);
        else
            room = MIN(2 * room + 4 * packed->size, limit);
    }
    memset(file->bytes + file->size, 0, FILE_PADDING);
    return PHOTIC_OK;
}

photic_status expand_gzip(const char *path, file_data *file, photic_error *error) {
    if (!is_gzip(file->bytes, file->size))
        return PHOTIC_OK;
    file_data packed = *file;
    *file = (file_data){0};
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    photic_status status =
        inflater ? expand_members(inflater, path, &packed, file, error) : FAIL_MEMORY(error);
    libdeflate_free_decompressor(inflater);
    free(packed.bytes);
    return status;
}
