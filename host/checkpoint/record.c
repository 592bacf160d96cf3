#include "checkpoint/record.h"

#include "base/hash.h"

#include <errno.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are little-endian");
_Static_assert(sizeof(checkpoint_header) == 144, "the header has no padding");

#define MAGIC "PHOTICCP"
/* In place of a band's samples, it announces the lines on the view's edges. */
#define LINES_MARK UINT32_MAX

enum {
    VERSION = 2,
    VERSION_1_BYTES = offsetof(checkpoint_header, exposure)
};

#define CHECKSUM(header, field) hash_bytes(0, header, offsetof(checkpoint_header, field))

photic_status record_file_open(const char *path, FILE **stream, photic_error *error) {
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return FAIL_INPUT(error, "a checkpoint must be a regular file");
    *stream = fopen(path, "rbe");
    return *stream ? PHOTIC_OK : FAIL_INPUT(error, "cannot open: %s", strerror(errno));
}

photic_status record_name_file(const char *path, photic_status status, photic_error *error) {
    if (status != PHOTIC_OK)
        error_prefix(error, "%s", path);
    return status;
}

void header_write(FILE *stream, checkpoint_header header) {
    memcpy(header.magic, MAGIC, sizeof header.magic);
    header.version = VERSION;
    header.checksum = CHECKSUM(&header, checksum);
    header.last_checksum = CHECKSUM(&header, last_checksum);
    fwrite(&header, sizeof header, 1, stream);
}

static photic_status get(FILE *stream, void *bytes, size_t size, uint64_t *hash,
                         photic_error *error) {
    if (fread(bytes, size, 1, stream) != 1)
        return ferror(stream) ? FAIL(error, PHOTIC_ERROR_SYSTEM, "cannot read: %s", strerror(errno))
                              : FAIL_INPUT(error, "the checkpoint is damaged: it ends too soon");
    *hash = hash_bytes(*hash, bytes, size);
    return PHOTIC_OK;
}

static void put(FILE *stream, const void *bytes, size_t size, uint64_t *hash) {
    fwrite(bytes, size, 1, stream);
    *hash = hash_bytes(*hash, bytes, size);
}

photic_status header_read(FILE *stream, checkpoint_header *header, photic_error *error) {
    *header = (checkpoint_header){.tonemap = PHOTIC_TONEMAP_SRGB};
    uint64_t unused = 0;
    photic_status status = get(stream, header, VERSION_1_BYTES, &unused, error);
    if (status != PHOTIC_ERROR_SYSTEM && memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
        return FAIL_INPUT(error, "not a photic checkpoint");
    TRY(status);
    if (header->version < 1 || header->version > VERSION)
        return FAIL_INPUT(error,
                          "the checkpoint is of version %u, and this photic reads versions 1 to %d",
                          header->version, VERSION);
    bool is_longer = header->version > 1;
    if (is_longer)
        TRY(get(stream, (char *)header + VERSION_1_BYTES, sizeof *header - VERSION_1_BYTES, &unused,
                error));
    if (header->checksum != CHECKSUM(header, checksum) ||
        (is_longer && header->last_checksum != CHECKSUM(header, last_checksum)) ||
        header->shading[SHADING_NAME_SIZE - 1] || header->has_guides > 1 ||
        header->record_count > header->view_count)
        return FAIL_INPUT(error, "the checkpoint is damaged: its header fails its checksum");
    return PHOTIC_OK;
}

static uint32_t stored_planes(const checkpoint_header *header) {
    return header->has_guides ? PLANES_SUMS : PLANES_COLOR;
}

void record_write(FILE *stream, const checkpoint_header *header, uint32_t view, const film *film) {
    uint64_t hash = view;
    if (film && film->lines) {
        put(stream, &(uint32_t){LINES_MARK}, sizeof(uint32_t), &hash);
        for (size_t row = 0; row < header->height; row++)
            put(stream, film->lines + row * header->width, header->width, &hash);
    }
    for (uint32_t i = 0; i < bands_in_rows(header->height) && !ferror(stream); i++) {
        uint32_t samples = film ? film->progress[i].samples : 0;
        put(stream, &samples, sizeof samples, &hash);
        if (samples == 0)
            continue;
        band sums = band_run(&film->pixels, i, 1, stored_planes(header));
        for (int plane = 0; plane < PLANE_COUNT; plane++)
            if (sums.planes[plane])
                put(stream, sums.planes[plane], band_plane_bytes(&sums, plane), &hash);
    }
    fwrite(&hash, sizeof hash, 1, stream);
}

static photic_status read_lines(FILE *stream, const checkpoint_header *header, film *film,
                                const band *scratch, uint64_t *hash, photic_error *error) {
    if (film && !(film->lines = memory_allocate(header->width, header->height)))
        return FAIL_MEMORY(error);
    for (size_t row = 0; row < header->height; row++)
        TRY(get(stream, film ? film->lines + row * header->width : scratch->planes[PLANE_COLOR],
                header->width, hash, error));
    return PHOTIC_OK;
}

/* Without a film, each band passes through `scratch`. */
static photic_status read_bands(FILE *stream, const checkpoint_header *header, film *film,
                                const band *scratch, uint64_t *hash, photic_error *error) {
    for (uint32_t i = 0; i < bands_in_rows(header->height); i++) {
        uint32_t samples;
        TRY(get(stream, &samples, sizeof samples, hash, error));
        if (i == 0 && samples == LINES_MARK) {
            TRY(read_lines(stream, header, film, scratch, hash, error));
            TRY(get(stream, &samples, sizeof samples, hash, error));
        }
        if (samples == 0)
            continue;
        band sums = *scratch;
        sums.row_count = MIN(sums.row_count, header->height - i * BAND_ALIGNMENT);
        if (film) {
            sums = band_run(&film->pixels, i, 1, stored_planes(header));
            film->progress[i].samples = samples;
        }
        for (int plane = 0; plane < PLANE_COUNT; plane++)
            if (sums.planes[plane])
                TRY(get(stream, sums.planes[plane], band_plane_bytes(&sums, plane), hash, error));
    }
    return PHOTIC_OK;
}

photic_status record_read(FILE *stream, const checkpoint_header *header, uint32_t view, film *film,
                          photic_error *error) {
    band scratch = {.width = header->width, .row_count = BAND_ALIGNMENT};
    TRY(band_allocate(&scratch, film ? 0 : stored_planes(header), error));
    uint64_t hash = view;
    photic_status status = read_bands(stream, header, film, &scratch, &hash, error);
    band_release(&scratch, PLANES_ALL);
    TRY(status);
    uint64_t computed = hash;
    uint64_t stored;
    TRY(get(stream, &stored, sizeof stored, &hash, error));
    if (stored != computed)
        return FAIL_INPUT(error, "the checkpoint is damaged: view %u fails its checksum", view);
    return PHOTIC_OK;
}
