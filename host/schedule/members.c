/* Which of a renderer's members still work. */
#include "schedule/renderer.h"

#include <unistd.h>

bool renderer_is_stranded(const photic_renderer *renderer) {
    return renderer->process != getpid() &&
           (renderer->startup.thread.running || renderer->member_count != 1 ||
            renderer->members[0].worker.kind != WORKER_REFERENCE);
}

static bool is_local(const member *member) {
    return !member->failed && member->worker.kind != WORKER_REMOTE;
}

photic_status renderer_lose(photic_renderer *renderer, member *member, photic_status status,
                            const photic_error *cause, photic_error *error) {
    size_t local_count = 0;
    for (size_t i = 0; i < renderer->member_count; i++)
        local_count += is_local(&renderer->members[i]);
    if (!is_local(member) || local_count == 1)
        return FAIL(error, status, "%s", cause->message);
    member->failed = true;
    notify(&renderer->options.notices, "going on without device %zu (%s): %s",
           member->worker.device_index, member->worker.info.name, cause->message);
    return PHOTIC_OK;
}

void renderer_trim(photic_renderer *renderer) {
    for (member *own = renderer->members; own < renderer->members + renderer->member_count; own++)
        if (own->worker.launcher && !own->async.thread.running)
            launcher_trim(own->worker.launcher);
}

member *renderer_local_member(photic_renderer *renderer) {
    member *member = renderer->members;
    while (!is_local(member))
        member++;
    async_unit_join(&member->async);
    return member;
}
