/* Ray queries. They run on the first working device of this process. */
#include "base/clock.h"
#include "schedule/renderer.h"

static photic_status answer(photic_renderer *renderer, const ray_batch *batch,
                            photic_error *error) {
    if (batch->count == 0)
        return PHOTIC_OK;
    if (!(batch->rays || batch->rays64) || !(batch->hits || batch->blocked))
        return FAIL_INPUT(error, "tracing needs an array of rays and one for the results");
    for (;;) {
        member *member = renderer_local_member(renderer);
        double start = clock_seconds();
        photic_error cause;
        photic_status status = worker_trace(&member->worker, batch, &cause);
        member->render_seconds += clock_seconds() - start;
        if (status == PHOTIC_OK)
            break;
        TRY(renderer_lose(renderer, member, status, &cause, error));
    }
    *(batch->hits ? &renderer->rays.camera : &renderer->rays.shadow) += batch->count;
    return PHOTIC_OK;
}

static photic_status trace(photic_renderer *renderer, const ray_batch *batch, photic_error *error) {
    TRY(renderer_enter(renderer, error));
    return renderer_leave(renderer, answer(renderer, batch, error));
}

photic_status photic_trace(photic_renderer *renderer, const photic_ray *rays, size_t count,
                           photic_hit *hits, photic_error *error) {
    return trace(renderer, &(ray_batch){.count = count, .rays = rays, .hits = hits}, error);
}

photic_status photic_trace64(photic_renderer *renderer, const photic_ray64 *rays, size_t count,
                             photic_hit *hits, photic_error *error) {
    return trace(renderer, &(ray_batch){.count = count, .rays64 = rays, .hits = hits}, error);
}

photic_status photic_trace_any(photic_renderer *renderer, const photic_ray *rays, size_t count,
                               uint8_t *blocked, photic_error *error) {
    return trace(renderer, &(ray_batch){.count = count, .rays = rays, .blocked = blocked}, error);
}

photic_status photic_trace_any64(photic_renderer *renderer, const photic_ray64 *rays, size_t count,
                                 uint8_t *blocked, photic_error *error) {
    return trace(renderer, &(ray_batch){.count = count, .rays64 = rays, .blocked = blocked}, error);
}
