/* photic render FILE... --output-dir FOLDER
 *
 * Each of a few threads takes a file from loading to writing, and they take turns at the renderer.
 * So while one file renders, the next is loaded and the earlier ones are written. */
#include "file_guard.h"
#include "interrupt.h"
#include "render.h"

#include <errno.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_THREADS = 8
};

typedef struct batch {
    const invocation *call;
    /* Its scene is the one that the renderer holds. That and the renderer go with the turn. */
    scene_setup shared;
    bool abandoned;       /* likewise */
    pthread_mutex_t lock; /* guards all that follows, and the setup's seconds */
    pthread_cond_t turn_passed;
    size_t taken, turn; /* indices of files */
    size_t unsaved;     /* files between their first ray and their last byte */
    size_t written;
    photic_status worst;
    void *names; /* a search tree of the files taken, without their folders */
} batch;

static int compare_names(const void *a, const void *b) {
    return strcmp(file_name_of(a), file_name_of(b));
}

static void keep_name(void *name) {
    (void)name;
}

/* False when no file is left. `rival` gets the first file with the same name, or NULL if memory
 * runs out. Loading only one file ahead bounds the memory. */
static bool take_file(batch *batch, size_t *index, const char **rival) {
    const options *given = &batch->call->options;
    pthread_mutex_lock(&batch->lock);
    bool found = batch->taken < given->file_count;
    if (found) {
        *index = batch->taken++;
        const char **entry = tsearch(given->files[*index], &batch->names, compare_names);
        *rival = entry ? *entry : NULL;
    }
    while (found && batch->turn + 1 < *index)
        pthread_cond_wait(&batch->turn_passed, &batch->lock);
    pthread_mutex_unlock(&batch->lock);
    return found;
}

static void await_turn(batch *batch, size_t index) {
    pthread_mutex_lock(&batch->lock);
    while (batch->turn < index)
        pthread_cond_wait(&batch->turn_passed, &batch->lock);
    pthread_mutex_unlock(&batch->lock);
}

static void pass_turn(batch *batch) {
    pthread_mutex_lock(&batch->lock);
    batch->turn++;
    if (batch->abandoned)
        batch->taken = batch->call->options.file_count;
    pthread_cond_broadcast(&batch->turn_passed);
    pthread_mutex_unlock(&batch->lock);
}

/* False once an interrupt has come. */
static bool begin_saving(batch *batch) {
    pthread_mutex_lock(&batch->lock);
    bool wanted = !interrupt_requested();
    if (wanted && batch->unsaved++ == 0)
        interrupt_set_response(INTERRUPT_RECORD);
    pthread_mutex_unlock(&batch->lock);
    return wanted;
}

/* An interrupt waits for the pictures in hand, but not for a file that is being loaded. */
static void end_saving(batch *batch) {
    if (--batch->unsaved > 0)
        return;
    interrupt_set_response(INTERRUPT_EXIT);
    if (interrupt_requested()) {
        print_message("interrupted after %zu of %zu files", batch->written,
                      batch->call->options.file_count);
        _exit(EXIT_INTERRUPTED);
    }
}

static void record(batch *batch, const render_run *run, bool drawn, photic_status status,
                   const photic_error *error) {
    const char *path = run->call->options.operands[0];
    pthread_mutex_lock(&batch->lock);
    batch->shared.load_seconds += run->setup->load_seconds;
    batch->shared.write_seconds += run->setup->write_seconds;
    if (status == PHOTIC_OK) {
        batch->written++;
    } else if (status != PHOTIC_CANCELLED) {
        bool is_named = strncmp(error->message, path, strlen(path)) == 0;
        print_message("error: %s%s%s", is_named ? "" : path, is_named ? "" : ": ", error->message);
        batch->worst = status > batch->worst ? status : batch->worst;
    } else if (run->has_partial) {
        print_message("%s: %s", path, error->message);
    }
    if (drawn)
        end_saving(batch);
    pthread_mutex_unlock(&batch->lock);
}

/* The renderer lets go of the last scene even if it cannot take this one. */
static photic_status upload(batch *batch, render_run *run, photic_error *error) {
    if (batch->abandoned)
        return PHOTIC_CANCELLED;
    photic_status status = render_upload(run, error);
    photic_scene_destroy(batch->shared.scene);
    batch->shared.scene = run->setup->scene;
    /* Without any device, every file would fail alike. */
    batch->abandoned =
        status == PHOTIC_ERROR_DEVICE && !*photic_renderer_stats(batch->shared.renderer).device;
    return status;
}

static photic_status prepare(render_run *run, const char *rival, photic_error *error) {
    const options *given = &run->call->options;
    if (!rival)
        return OUT_OF_MEMORY(error);
    if (rival != given->operands[0])
        return REFUSE(error, "%s: its picture would replace that of %s, which has the same name",
                      given->operands[0], rival);
    return render_prepare(run, error);
}

static void render_file(batch *batch, size_t index, const char *rival) {
    invocation call = *batch->call;
    call.options.operands[0] = call.options.files[index];
    call.options.stats = NULL;
    scene_setup setup = {.renderer = batch->shared.renderer};
    render_run run = {.call = &call, .setup = &setup};
    photic_error error;
    photic_status status = prepare(&run, rival, &error);
    await_turn(batch, index);
    call.start_time = seconds_now();
    if (status == PHOTIC_OK)
        status = upload(batch, &run, &error);
    if (status == PHOTIC_OK && !begin_saving(batch))
        status = PHOTIC_CANCELLED;
    bool drawn = status == PHOTIC_OK;
    if (drawn)
        status = render_draw(&run, &error);
    setup.renderer = NULL;
    if (setup.scene == batch->shared.scene)
        setup.scene = NULL;
    pass_turn(batch);
    if (drawn)
        status = render_finish(&run, status, &error);
    record(batch, &run, drawn, status, &error);
    setup_close(&setup);
}

static void *render_files(void *batch) {
    const char *rival;
    for (size_t index; take_file(batch, &index, &rival);)
        render_file(batch, index, rival);
    return NULL;
}

static photic_status make_folder(const char *path, photic_error *error) {
    file_path part;
    snprintf(part.text, sizeof part.text, "%s/", path);
    for (char *slash = part.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        struct stat status;
        if (mkdir(part.text, 0777) == 0)
            continue;
        int cause = errno == EEXIST ? ENOTDIR : errno;
        if (stat(part.text, &status) != 0 || !S_ISDIR(status.st_mode))
            return REFUSE(error, "%s: cannot make the folder: %s", path, strerror(cause));
    }
    return PHOTIC_OK;
}

static const char *option_for_one_file(const options *given) {
    for (size_t i = 0; i < given->passes.count; i++)
        if (given->passes.items[i].path)
            return "--pass NAME=FILE";
    if (given->output)
        return "-o";
    if (given->checkpoint)
        return "--checkpoint";
    return given->cameras ? "--cameras" : NULL;
}

static photic_status check_options(const invocation *call, photic_error *error) {
    const options *given = &call->options;
    if (option_for_one_file(given))
        return REFUSE(error, "%s names one file, so it cannot go with --output-dir",
                      option_for_one_file(given));
    if (call->cluster.leader || call->cluster.link_count)
        return REFUSE(error, "--output-dir runs on one rank");
    if (!given->file_count)
        return REFUSE(error, "--output-dir needs files to render");
    RETURN_IF_FAILED(make_folder(given->output_folder, error));
    file_guard guard = {0};
    for (size_t i = 0; given->stats && i < given->file_count; i++)
        file_guard_read(&guard, given->files[i]);
    file_guard_write(&guard, given->stats);
    RETURN_IF_FAILED(file_guard_finish(&guard, error));
    return check_report_path(given->stats, error);
}

photic_status render_batch(const invocation *call, photic_error *error) {
    batch batch = {
        .call = call, .lock = PTHREAD_MUTEX_INITIALIZER, .turn_passed = PTHREAD_COND_INITIALIZER};
    RETURN_IF_FAILED(check_options(call, error));
    RETURN_IF_FAILED(setup_start_devices(call, &batch.shared, error));
    pthread_t threads[MAX_THREADS - 1];
    size_t count = 0, cores = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    while (count < MAX_THREADS - 1 && count <= cores / 2 && count + 1 < call->options.file_count &&
           pthread_create(&threads[count], NULL, render_files, &batch) == 0)
        count++;
    render_files(&batch);
    while (count)
        pthread_join(threads[--count], NULL);
    photic_status status = setup_write_stats(call, &batch.shared, error);
    setup_close(&batch.shared);
    tdestroy(batch.names, keep_name);
    RETURN_IF_FAILED(status);
    if (batch.worst != PHOTIC_OK)
        set_error(error, batch.worst, "%zu of %zu files were not rendered",
                  call->options.file_count - batch.written, call->options.file_count);
    return batch.worst;
}
