#include "checkpoint/record.h"

#include "base/hash.h"

#include <errno.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are little-endian");
_Static_assert(sizeof(checkpoint_header) == 56, "the header has no padding");

#define MAGIC "PHOTICCP"

enum {
    VERSION = 1
};

static uint64_t header_checksum(const checkpoint_header *header) {
    return hash_bytes(0, header, offsetof(checkpoint_header, checksum));
}

void header_write(FILE *stream, checkpoint_header header) {
    memcpy(header.magic, MAGIC, sizeof header.magic);
    header.version = VERSION;
    header.checksum = header_checksum(&header);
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
    *header = (checkpoint_header){0};
    uint64_t unused = 0;
    photic_status status = get(stream, header, sizeof *header, &unused, error);
    if (status != PHOTIC_ERROR_SYSTEM && memcmp(header->magic, MAGIC, sizeof header->magic) != 0)
        return FAIL_INPUT(error, "not a photic checkpoint");
    TRY(status);
    if (header->version != VERSION)
        return FAIL_INPUT(error,
                          "the checkpoint is of version %u, and this photic reads version %d",
                          header->version, VERSION);
    if (header->checksum != header_checksum(header) || header->has_guides > 1 ||
        header->record_count > header->view_count)
        return FAIL_INPUT(error, "the checkpoint is damaged: its header fails its checksum");
    return PHOTIC_OK;
}

static uint32_t stored_planes(const checkpoint_header *header) {
    return header->has_guides ? PLANES_SUMS : PLANES_COLOR;
}

void record_write(FILE *stream, const checkpoint_header *header, uint32_t view, const film *film) {
    uint64_t hash = view;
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

/* Without a film, each band passes through `scratch`. */
static photic_status read_bands(FILE *stream, const checkpoint_header *header, film *film,
                                const band *scratch, uint64_t *hash, photic_error *error) {
    for (uint32_t i = 0; i < bands_in_rows(header->height); i++) {
        uint32_t samples;
        TRY(get(stream, &samples, sizeof samples, hash, error));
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
