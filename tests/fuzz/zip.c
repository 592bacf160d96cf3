#include "fuzz/zip.h"

#include <libdeflate.h>

static void put(FILE *stream, uint64_t value, int bytes) {
    for (int i = 0; i < bytes; i++, value >>= 8)
        fputc((int)(value & 0xff), stream);
}

/* What the local header and the directory have in common. */
static void put_facts(FILE *stream, const zip_part *part) {
    put(stream, 10, 2 + 8); /* the version needed; no flags, method or date */
    put(stream, libdeflate_crc32(0, part->content.bytes, part->content.size), 4);
    put(stream, part->content.size, 4);
    put(stream, part->content.size, 4);
    put(stream, strlen(part->name), 2 + 2);
}

file_data zip_store(const zip_part *parts, size_t count) {
    file_data zip;
    FILE *stream = open_memstream(&zip.bytes, &zip.size);
    for (size_t i = 0; i < count; i++) {
        fputs("PK\3\4", stream);
        put_facts(stream, &parts[i]);
        fputs(parts[i].name, stream);
        fwrite(parts[i].content.bytes, 1, parts[i].content.size, stream);
    }
    size_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        fputs("PK\1\2", stream);
        put(stream, 10, 2);
        put_facts(stream, &parts[i]);
        put(stream, 0, 10);
        put(stream, offset, 4);
        fputs(parts[i].name, stream);
        offset += 30 + strlen(parts[i].name) + parts[i].content.size;
    }
    size_t directory_size = (size_t)ftell(stream) - offset;
    fputs("PK\5\6", stream);
    put(stream, 0, 4);
    put(stream, count << 16 | count, 4);
    put(stream, directory_size, 4);
    put(stream, offset, 4 + 2);
    fclose(stream);
    return zip;
}
