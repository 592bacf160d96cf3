#include "checkpoint/checkpoint.h"

#include "base/file.h"
#include "checkpoint/fingerprint.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    COPY_BYTES = 1 << 16
};

static photic_status check_belongs(const checkpoint_header *found,
                                   const checkpoint_header *expected, photic_error *error) {
    if (found->scene != expected->scene)
        return FAIL_INPUT(error, "the checkpoint is of another scene: a file has changed, or this "
                                 "release of photic reads it differently");
    if (found->width != expected->width || found->height != expected->height)
        return FAIL_INPUT(error, "the checkpoint is of a %ux%u picture, not %ux%u", found->width,
                          found->height, expected->width, expected->height);
    if (found->view_count != expected->view_count)
        return FAIL_INPUT(error, "the checkpoint's number of views is %u, not %u",
                          found->view_count, expected->view_count);
    if (found->views != expected->views)
        return FAIL_INPUT(error, "the checkpoint was made with another camera or other settings, "
                                 "or this release frames the scene differently");
    return PHOTIC_OK;
}

/* A sound file that cannot be continued is still worth its samples. */
static photic_status advise(photic_status status, photic_error *error) {
    if (status != PHOTIC_OK && error) {
        size_t used = strlen(error->message);
        snprintf(error->message + used, sizeof error->message - used,
                 "; 'photic develop' gives the picture that it holds");
    }
    return status;
}

photic_status checkpoint_check(FILE *stream, checkpoint_header *expected, photic_error *error) {
    checkpoint_header found;
    TRY(header_read(stream, &found, error));
    TRY(advise(check_belongs(&found, expected, error), error));
    for (uint32_t view = 0; view < found.record_count; view++)
        TRY(record_read(stream, &found, view, NULL, error));
    if (fgetc(stream) != EOF)
        return FAIL_INPUT(error, "the checkpoint is damaged: it goes on past its end");
    expected->has_guides = found.has_guides;
    expected->record_count = found.record_count;
    return PHOTIC_OK;
}

static photic_status fail_system(const char *action, photic_error *error) {
    return FAIL(error, PHOTIC_ERROR_SYSTEM, "cannot %s: %s", action, strerror(errno));
}

/* Release 0.1.0 gave scenes with glass no more depth than others. */
static photic_status check_default_depth(const checkpoint_header *found, const photic_job *job,
                                         photic_settings resolved, photic_error *error) {
    uint32_t depth = resolved.max_depth;
    resolved.max_depth = resolved.integrator == PHOTIC_PATH ? 16 : 5;
    if (found->version > 1 || job->settings.max_depth || depth == resolved.max_depth ||
        found->views != fingerprint_views(job->cameras, job->view_count, &resolved))
        return PHOTIC_OK;
    return FAIL_INPUT(error,
                      "since the checkpoint was made, photic has changed the default depth "
                      "through glass, which --max-depth %u undoes",
                      resolved.max_depth);
}

static photic_status open_earlier(checkpoint *checkpoint, const stage *stage, const photic_job *job,
                                  shading_changes changes, photic_error *error) {
    if (access(checkpoint->path, F_OK) != 0 && errno == ENOENT)
        return PHOTIC_OK;
    TRY(record_file_open(checkpoint->path, &checkpoint->earlier, error));
    checkpoint_header found;
    TRY(header_read(checkpoint->earlier, &found, error));
    checkpoint->earlier_offset = ftello(checkpoint->earlier);
    if (fseeko(checkpoint->earlier, 0, SEEK_SET) != 0)
        return fail_system("read", error);
    TRY(advise(check_default_depth(&found, job, stage->settings, error), error));
    uint64_t fingerprint = checkpoint->header.scene;
    if (found.version == 1 && found.scene != fingerprint)
        TRY(fingerprint_old_scene(stage->scene, &checkpoint->header.scene, error));
    TRY(checkpoint_check(checkpoint->earlier, &checkpoint->header, error));
    checkpoint->header.scene = fingerprint;
    if (shading_check(changes, found.shading, NULL) != PHOTIC_OK)
        TRY(shading_changes_narrow(stage->scene, job, &changes, error));
    TRY(advise(shading_check(changes, found.shading, error), error));
    checkpoint->earlier_count = checkpoint->header.record_count;
    if (fseeko(checkpoint->earlier, checkpoint->earlier_offset, SEEK_SET) != 0)
        return fail_system("read", error);
    return PHOTIC_OK;
}

static photic_status describe(checkpoint *checkpoint, const char *path, const photic_job *job,
                              const stage *stage, shading_changes *changes, photic_error *error) {
    const photic_settings *settings = &stage->settings;
    *checkpoint = (struct checkpoint){
        .path = path,
        .header = {.has_guides = settings->denoise,
                   .width = settings->width,
                   .height = settings->height,
                   .view_count = job->view_count,
                   .views = fingerprint_poses(
                       fingerprint_views(job->cameras, job->view_count, settings), job),
                   .exposure = settings->exposure,
                   .tonemap = settings->tonemap,
                   .transparent = settings->transparent}};
    TRY(fingerprint_scene(stage->scene, &checkpoint->header.scene, error));
    TRY(shading_changes_find(stage->scene, job, changes, error));
    snprintf(checkpoint->header.shading, SHADING_NAME_SIZE, "%s", shading_latest(*changes));
    return PHOTIC_OK;
}

photic_status checkpoint_begin(checkpoint *checkpoint, const char *path, const photic_job *job,
                               const stage *stage, photic_error *error) {
    return describe(checkpoint, path, job, stage, &(shading_changes){0}, error);
}

photic_status checkpoint_open(checkpoint *checkpoint, const photic_job *job, const stage *stage,
                              photic_error *error) {
    shading_changes changes = 0;
    TRY(describe(checkpoint, job->checkpoint, job, stage, &changes, error));
    TRY(record_name_file(checkpoint->path, open_earlier(checkpoint, stage, job, changes, error),
                         error));
    return output_check(checkpoint->path, error);
}

static void close_stream(FILE **stream) {
    if (*stream)
        fclose(*stream);
    *stream = NULL;
}

void checkpoint_close(checkpoint *checkpoint) {
    close_stream(&checkpoint->earlier);
    close_stream(&checkpoint->retired);
}

photic_status checkpoint_load(checkpoint *checkpoint, uint32_t view, film *film,
                              photic_error *error) {
    if (view < checkpoint->earlier_count) {
        TRY(record_name_file(
            checkpoint->path,
            record_read(checkpoint->earlier, &checkpoint->header, view, film, error), error));
        checkpoint->earlier_offset = ftello(checkpoint->earlier);
    }
    /* An open file would keep its room on the disk after a save has replaced it. */
    if (view + 1 >= checkpoint->earlier_count)
        close_stream(&checkpoint->earlier);
    return PHOTIC_OK;
}

/* Copies from `offset` to `end` or to the end of the source, whose own position stays. */
static photic_status copy_records(FILE *target, FILE *source, off_t offset, off_t end,
                                  photic_error *error) {
    char buffer[COPY_BYTES];
    while (offset < end && !ferror(target)) {
        ssize_t got = pread(fileno(source), buffer, (size_t)MIN(end - offset, COPY_BYTES), offset);
        if (got < 0)
            return fail_system("read back the other views", error);
        if (got == 0)
            break;
        fwrite(buffer, (size_t)got, 1, target);
        offset += got;
    }
    return PHOTIC_OK;
}

/* Stands in for the views before `view` that could not be retired. */
static void write_lost_views(const checkpoint *checkpoint, FILE *stream, uint32_t view) {
    for (uint32_t lost = checkpoint->retired_count; lost < view; lost++)
        record_write(stream, &checkpoint->header, lost, NULL);
}

static photic_status write_all(const checkpoint *checkpoint, FILE *stream, uint32_t first_view,
                               film *const *films, size_t film_count, photic_error *error) {
    checkpoint_header header = checkpoint->header;
    header.record_count = MAX(first_view + (uint32_t)film_count, checkpoint->earlier_count);
    header_write(stream, header);
    if (checkpoint->retired)
        TRY(copy_records(stream, checkpoint->retired, 0, checkpoint->retired_size, error));
    write_lost_views(checkpoint, stream, first_view);
    for (uint32_t i = 0; i < film_count; i++)
        record_write(stream, &header, first_view + i, films[i]);
    if (checkpoint->earlier)
        TRY(copy_records(stream, checkpoint->earlier, checkpoint->earlier_offset, INT64_MAX,
                         error));
    return PHOTIC_OK;
}

photic_status checkpoint_save(checkpoint *checkpoint, uint32_t first_view, film *const *films,
                              size_t film_count, photic_error *error) {
    output_file output;
    TRY(output_open(&output, checkpoint->path, error));
    photic_status status =
        write_all(checkpoint, output.stream, first_view, films, film_count, error);
    if (status == PHOTIC_OK)
        return output_commit(&output, !checkpoint->is_hurried, error);
    output_discard(&output);
    return record_name_file(checkpoint->path, status, error);
}

/* It lies beside the checkpoint, because the temporary folder may be small or in memory. */
static photic_status open_retired(checkpoint *checkpoint, photic_error *error) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.XXXXXX", checkpoint->path);
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return fail_system("keep a finished view", error);
    unlink(path);
    checkpoint->retired = fdopen(descriptor, "w+b");
    if (!checkpoint->retired) {
        close(descriptor);
        return FAIL_MEMORY(error);
    }
    /* Unbuffered, a failed write leaves nothing behind to be flushed later. */
    setvbuf(checkpoint->retired, NULL, _IONBF, 0);
    return PHOTIC_OK;
}

static photic_status retire(checkpoint *checkpoint, uint32_t view, const film *film,
                            photic_error *error) {
    if (!checkpoint->retired)
        TRY(open_retired(checkpoint, error));
    FILE *stream = checkpoint->retired;
    clearerr(stream);
    if (fseeko(stream, checkpoint->retired_size, SEEK_SET) != 0)
        return fail_system("keep a finished view", error);
    write_lost_views(checkpoint, stream, view);
    record_write(stream, &checkpoint->header, view, film);
    if (ferror(stream))
        return fail_system("keep a finished view", error);
    checkpoint->retired_count = view + 1;
    checkpoint->retired_size = ftello(stream);
    return PHOTIC_OK;
}

photic_status checkpoint_retire(checkpoint *checkpoint, uint32_t view, const film *film,
                                photic_error *error) {
    return record_name_file(checkpoint->path, retire(checkpoint, view, film, error), error);
}
