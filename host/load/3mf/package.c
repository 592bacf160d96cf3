#include "load/3mf/package.h"

#include "base/library.h"
#include "load/common/expansion.h"
#include "load/common/text.h"

#include <strings.h>
#include <zip.h>

enum {
    PIECE_BYTES = 1 << 16
};

/* libzip is loaded on first use, since it brings OpenSSL, which would slow every start. */
typedef struct package_archive {
    zip_t *zip;
    LIBRARY_FUNCTION(zip_discard);
    LIBRARY_FUNCTION(zip_error_fini);
    LIBRARY_FUNCTION(zip_error_strerror);
    LIBRARY_FUNCTION(zip_fclose);
    LIBRARY_FUNCTION(zip_file_strerror);
    LIBRARY_FUNCTION(zip_fopen_index);
    LIBRARY_FUNCTION(zip_fread);
    LIBRARY_FUNCTION(zip_get_name);
    LIBRARY_FUNCTION(zip_get_num_entries);
    LIBRARY_FUNCTION(zip_open_from_source);
    LIBRARY_FUNCTION(zip_source_buffer_create);
    LIBRARY_FUNCTION(zip_source_free);
    LIBRARY_FUNCTION(zip_stat_index);
    LIBRARY_FUNCTION(zip_strerror);
    char piece[PIECE_BYTES];
} archive;

static photic_status open_archive(archive *archive, const file_data *file, photic_error *error) {
    const library_symbol symbols[] = {LIBRARY_SYMBOL(archive, zip_discard),
                                      LIBRARY_SYMBOL(archive, zip_error_fini),
                                      LIBRARY_SYMBOL(archive, zip_error_strerror),
                                      LIBRARY_SYMBOL(archive, zip_fclose),
                                      LIBRARY_SYMBOL(archive, zip_file_strerror),
                                      LIBRARY_SYMBOL(archive, zip_fopen_index),
                                      LIBRARY_SYMBOL(archive, zip_fread),
                                      LIBRARY_SYMBOL(archive, zip_get_name),
                                      LIBRARY_SYMBOL(archive, zip_get_num_entries),
                                      LIBRARY_SYMBOL(archive, zip_open_from_source),
                                      LIBRARY_SYMBOL(archive, zip_source_buffer_create),
                                      LIBRARY_SYMBOL(archive, zip_source_free),
                                      LIBRARY_SYMBOL(archive, zip_stat_index),
                                      LIBRARY_SYMBOL(archive, zip_strerror)};
    TRY(library_load(PHOTIC_ZIP_LIBRARY, symbols, COUNT_OF(symbols), error));
    zip_error_t fault = {0};
    zip_source_t *source = archive->zip_source_buffer_create(file->bytes, file->size, 0, &fault);
    if (source && (archive->zip = archive->zip_open_from_source(source, ZIP_RDONLY, &fault)))
        return PHOTIC_OK;
    archive->zip_source_free(source);
    error_format(error, PHOTIC_ERROR_INPUT, "is cut short, or is not a 3MF package (%s)",
                 archive->zip_error_strerror(&fault));
    archive->zip_error_fini(&fault);
    return PHOTIC_ERROR_INPUT;
}

/* Writers disagree on whether a name is escaped, and some write Windows separators. */
static char *plain_name(const char *name) {
    while (*name == '/' || *name == '\\' || (name[0] == '.' && name[1] == '/'))
        name++;
    char *plain = text_duplicate(name);
    if (!plain)
        return NULL;
    text_decode_percents(name, plain);
    for (char *at = plain; (at = strchr(at, '\\'));)
        *at = '/';
    return plain;
}

static int compare_parts(const void *first, const void *second) {
    const package_part *a = first, *b = second;
    return strcasecmp(a->name, b->name);
}

photic_status package_open(package *package, const file_data *file, photic_error *error) {
    archive *archive = package->archive = memory_allocate_zeroed(1, sizeof *archive);
    if (!archive)
        return FAIL_MEMORY(error);
    TRY(open_archive(archive, file, error));
    package->expansion_left = expansion_limit(file->size);
    zip_int64_t count = archive->zip_get_num_entries(archive->zip, 0);
    if (count <= 0)
        return FAIL_INPUT(error, "the archive is empty");
    for (uint64_t entry = 0; entry < (uint64_t)count; entry++) {
        const char *name = archive->zip_get_name(archive->zip, entry, 0);
        package_part part = {.name = plain_name(name ? name : ""), .entry = entry};
        if (!part.name || !ARRAY_PUSH(package->parts, part)) {
            free(part.name);
            return FAIL_MEMORY(error);
        }
    }
    qsort(package->parts.items, package->parts.count, sizeof(package_part), compare_parts);
    return PHOTIC_OK;
}

void package_close(package *package) {
    if (package->archive && package->archive->zip)
        package->archive->zip_discard(package->archive->zip);
    for (size_t i = 0; i < package->parts.count; i++) {
        free(package->parts.items[i].name);
        free(package->parts.items[i].content.bytes);
    }
    free(package->parts.items);
    free(package->archive);
    *package = (struct package){0};
}

photic_status package_find(const package *package, const char *name, package_part **part,
                           photic_error *error) {
    package_part key = {.name = plain_name(name)};
    if (!key.name)
        return FAIL_MEMORY(error);
    *part = bsearch(&key, package->parts.items, package->parts.count, sizeof key, compare_parts);
    free(key.name);
    return PHOTIC_OK;
}

photic_status package_charge(package *package, uint64_t bytes, photic_error *error) {
    if (bytes > package->expansion_left)
        return FAIL_INPUT(error, EXPANDS_TOO_FAR);
    package->expansion_left -= bytes;
    return PHOTIC_OK;
}

/* By the size that the archive states. */
static photic_status charge_part(package *package, const package_part *part, uint64_t *size,
                                 photic_error *error) {
    archive *archive = package->archive;
    zip_stat_t facts;
    if (archive->zip_stat_index(archive->zip, part->entry, 0, &facts) != 0)
        return FAIL_INPUT(error, "%s: %s", part->name, archive->zip_strerror(archive->zip));
    return package_charge(package, *size = facts.size, error);
}

static photic_status expand(archive *archive, const package_part *part, uint64_t size,
                            package_consumer *consume, void *user, photic_error *error) {
    zip_file_t *file = archive->zip_fopen_index(archive->zip, part->entry, 0);
    if (!file)
        return FAIL_INPUT(error, "%s: %s", part->name, archive->zip_strerror(archive->zip));
    photic_status status = PHOTIC_OK;
    for (zip_int64_t got = 1; status == PHOTIC_OK && got > 0; size -= (uint64_t)got) {
        got = archive->zip_fread(file, archive->piece, sizeof archive->piece);
        if (got < 0 || (uint64_t)got > size)
            status = FAIL_INPUT(error, "%s: is damaged (%s)", part->name,
                                got < 0 ? archive->zip_file_strerror(file) : "longer than stated");
        else
            status = consume(user, archive->piece, (size_t)got, error);
    }
    archive->zip_fclose(file);
    return status;
}

photic_status package_stream(package *package, const package_part *part, package_consumer *consume,
                             void *user, photic_error *error) {
    uint64_t size;
    TRY(charge_part(package, part, &size, error));
    return expand(package->archive, part, size, consume, user, error);
}

static photic_status append(void *user, const char *bytes, size_t size, photic_error *error) {
    (void)error;
    file_data *content = user;
    memcpy(content->bytes + content->size, bytes, size);
    content->size += size;
    return PHOTIC_OK;
}

photic_status package_load(package *package, package_part *part, photic_error *error) {
    if (part->content.bytes)
        return PHOTIC_OK;
    uint64_t size;
    TRY(charge_part(package, part, &size, error));
    if (!(part->content.bytes = memory_allocate_zeroed(size + FILE_PADDING, 1)))
        return FAIL_MEMORY(error);
    return expand(package->archive, part, size, append, &part->content, error);
}
