#include "schedule/renderer.h"
#include "schedule/selection.h"

#include <errno.h>
#include <string.h>

static photic_status enlist(photic_renderer *renderer, photic_error *error) {
    const photic_renderer_options *options = &renderer->options;
    worker_list chosen = {0};
    photic_status status = select_workers(options, &chosen, error);
    size_t count = chosen.count + options->link_count;
    if (status == PHOTIC_OK) {
        renderer->members = memory_allocate_zeroed(count, sizeof *renderer->members);
        status = renderer->members ? PHOTIC_OK : FAIL_MEMORY(error);
    }
    if (status == PHOTIC_OK) {
        renderer->member_count = count;
        for (size_t i = 0; i < chosen.count; i++)
            renderer->members[i].worker = chosen.items[i];
        for (size_t i = 0; i < options->link_count; i++)
            renderer->members[chosen.count + i].worker =
                (worker){.kind = WORKER_REMOTE, .link = options->links[i]};
    }
    free(chosen.items);
    return status;
}

static photic_status open_devices(photic_renderer *renderer, photic_error *error) {
    for (size_t i = 0; i < renderer->member_count; i++) {
        worker *worker = &renderer->members[i].worker;
        if (worker->kind != WORKER_DEVICE)
            continue;
        photic_error cause;
        photic_status status = worker_open(worker, &renderer->options.notices, &cause);
        if (status != PHOTIC_OK)
            TRY(renderer_lose(renderer, &renderer->members[i], status, &cause, error));
    }
    return PHOTIC_OK;
}

static void start_devices(void *argument) {
    photic_renderer *renderer = argument;
    startup *startup = &renderer->startup;
    startup->choice_status = enlist(renderer, &startup->error);
    sem_post(&startup->chosen);
    if (startup->choice_status == PHOTIC_OK)
        startup->open_status = open_devices(renderer, &startup->error);
}

photic_status startup_begin(photic_renderer *renderer, photic_error *error) {
    if (strcmp(renderer->options.device, "reference") != 0)
        return thread_start(&renderer->startup.thread, start_devices, renderer, error);
    /* There is nothing to wait for, and without a thread the renderer survives fork(). */
    start_devices(renderer);
    return PHOTIC_OK;
}

static photic_status report(const startup *startup, photic_status status, photic_error *error) {
    return status == PHOTIC_OK ? status : FAIL(error, status, "%s", startup->error.message);
}

photic_status startup_await_choice(photic_renderer *renderer, photic_error *error) {
    startup *startup = &renderer->startup;
    while (sem_wait(&startup->chosen) != 0 && errno == EINTR)
        continue;
    sem_post(&startup->chosen); /* for the next call */
    return report(startup, startup->choice_status, error);
}

photic_status startup_finish(photic_renderer *renderer, photic_error *error) {
    startup *startup = &renderer->startup;
    thread_join(&startup->thread);
    return report(startup, startup->open_status, error);
}
