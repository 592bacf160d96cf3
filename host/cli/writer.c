#include "writer.h"

#include <unistd.h>

/* Bounds the memory of the pictures that wait, and again of those being written. */
static const uint64_t WAITING_PIXELS = 1 << 24;

static uint64_t clamp_count(uint64_t count, uint64_t most) {
    if (count < 1)
        return 1;
    return count < most ? count : most;
}

static void write_view(writer *writer, waiting_view *item) {
    const output_plan *plan = writer->plan;
    double start = seconds_now();
    photic_error error;
    photic_status status = PHOTIC_OK;
    for (size_t file = 0; file <= plan->pass_files.count && status == PHOTIC_OK; file++)
        status = output_save(plan, &item->picture, file, output_path(plan, item->view, file).text,
                             &error);
    photic_picture_free(&item->picture);
    pthread_mutex_lock(&writer->lock);
    writer->seconds += seconds_now() - start;
    if (status != PHOTIC_OK && writer->failure.status == PHOTIC_OK)
        writer->failure = error;
    pthread_mutex_unlock(&writer->lock);
}

/* False once the queue is closed and empty. */
static bool take_view(writer *writer, waiting_view *item) {
    pthread_mutex_lock(&writer->lock);
    while (writer->count == 0 && !writer->closing)
        pthread_cond_wait(&writer->has_work, &writer->lock);
    bool found = writer->count > 0;
    if (found) {
        *item = writer->queue[writer->first];
        writer->first = (writer->first + 1) % MAX_WAITING_VIEWS;
        writer->count--;
        pthread_cond_signal(&writer->has_room);
    }
    pthread_mutex_unlock(&writer->lock);
    return found;
}

static void *write_views(void *writer) {
    for (waiting_view item; take_view(writer, &item);)
        write_view(writer, &item);
    return NULL;
}

void writer_start(writer *writer, const output_plan *plan, bool more_to_render) {
    const scene_setup *setup = plan->setup;
    uint64_t affordable =
        WAITING_PIXELS / ((uint64_t)setup->settings.width * setup->settings.height);
    *writer = (struct writer){.plan = plan,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .has_work = PTHREAD_COND_INITIALIZER,
                              .has_room = PTHREAD_COND_INITIALIZER,
                              .capacity = clamp_count(affordable, MAX_WAITING_VIEWS)};
    uint64_t cores = clamp_count((uint64_t)sysconf(_SC_NPROCESSORS_ONLN), MAX_WRITER_THREADS);
    /* With no thread, the caller does the writing. */
    uint64_t wanted =
        more_to_render ? clamp_count(clamp_count(affordable, cores), setup->view_count) : 0;
    while (writer->thread_count < wanted &&
           pthread_create(&writer->threads[writer->thread_count], NULL, write_views, writer) == 0)
        writer->thread_count++;
}

static photic_status failure_so_far(writer *writer, photic_error *error) {
    pthread_mutex_lock(&writer->lock);
    photic_status status = writer->failure.status;
    if (status != PHOTIC_OK)
        *error = writer->failure;
    pthread_mutex_unlock(&writer->lock);
    return status;
}

photic_status writer_add(writer *writer, uint32_t view, photic_picture *picture,
                         photic_error *error) {
    waiting_view item = {view, *picture};
    if (writer->thread_count == 0) {
        write_view(writer, &item);
        return failure_so_far(writer, error);
    }
    pthread_mutex_lock(&writer->lock);
    while (writer->count == writer->capacity)
        pthread_cond_wait(&writer->has_room, &writer->lock);
    writer->queue[(writer->first + writer->count++) % MAX_WAITING_VIEWS] = item;
    pthread_cond_signal(&writer->has_work);
    pthread_mutex_unlock(&writer->lock);
    return failure_so_far(writer, error);
}

photic_status writer_finish(writer *writer, photic_error *error) {
    pthread_mutex_lock(&writer->lock);
    writer->closing = true;
    pthread_cond_broadcast(&writer->has_work);
    pthread_mutex_unlock(&writer->lock);
    for (size_t i = 0; i < writer->thread_count; i++)
        pthread_join(writer->threads[i], NULL);
    return failure_so_far(writer, error);
}
