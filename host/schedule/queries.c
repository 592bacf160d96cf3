/* Queries of rays and points. They run on the first working device of this process. */
#include "base/clock.h"
#include "scene/arrays.h"
#include "scene/check.h"
#include "scene/skin/skins.h"
#include "schedule/renderer.h"

static photic_status check_rays(const photic_ray_query *query, photic_error *error) {
    if (!query->origins.data || !(query->hits || query->blocked))
        return FAIL_INPUT(error, "tracing needs an array of rays and one for the results");
    if (query->barycentrics && !query->hits)
        return FAIL_INPUT(error, "barycentrics come only with hits");
    TRY(array_check(&query->origins, "origins", error));
    TRY(array_check(&query->directions, "directions", error));
    return query->ranges.data ? array_check(&query->ranges, "ranges", error) : PHOTIC_OK;
}

static photic_status prepare_signs(photic_renderer *renderer, photic_error *error) {
    bool is_behind = false;
    for (size_t layout = 0; layout < COUNT_OF(renderer->flat); layout++)
        is_behind |=
            renderer->flat[layout] && flat_scene_keep_objects_whole(renderer->flat[layout]);
    if (is_behind)
        TRY(renderer_catch_up(renderer, error));
    return scene_find_skins(renderer->scene, error);
}

static photic_status answer(photic_renderer *renderer, const query_batch *batch,
                            photic_error *error) {
    if (batch->arrays.count == 0)
        return PHOTIC_OK;
    TRY(batch->nearest ? array_check(&batch->arrays.origins, "points", error)
                       : check_rays(&batch->arrays, error));
    if (batch->wants_signs)
        TRY(prepare_signs(renderer, error));
    for (;;) {
        member *member = renderer_local_member(renderer);
        double start = clock_seconds();
        photic_error cause;
        photic_status status = worker_answer(&member->worker, batch, &cause);
        member->render_seconds += clock_seconds() - start;
        if (status == PHOTIC_OK)
            break;
        TRY(renderer_lose(renderer, member, status, &cause, error));
    }
    if (!batch->nearest)
        *(batch->arrays.hits ? &renderer->rays.camera : &renderer->rays.shadow) +=
            batch->arrays.count;
    return PHOTIC_OK;
}

static photic_status ask(photic_renderer *renderer, query_batch batch, photic_error *error) {
    TRY(renderer_enter(renderer, error));
    return renderer_leave(renderer, answer(renderer, &batch, error));
}

photic_status photic_cast_rays(photic_renderer *renderer, const photic_ray_query *query,
                               photic_error *error) {
    REQUIRE(query, error);
    return ask(renderer, (query_batch){.arrays = *query}, error);
}

/* One kind of ray is given, and one kind of result. */
static photic_status trace(photic_renderer *renderer, const photic_ray *rays,
                           const photic_ray64 *rays64, size_t count, photic_hit *hits,
                           uint8_t *blocked, photic_error *error) {
    query_batch batch = {.arrays.count = count, .rays = rays};
    if (rays || rays64)
        batch.arrays = rays ? RAYS_AS_ARRAYS(rays, count, PHOTIC_FLOAT32)
                            : RAYS_AS_ARRAYS(rays64, count, PHOTIC_FLOAT64);
    batch.arrays.hits = hits;
    batch.arrays.blocked = blocked;
    return ask(renderer, batch, error);
}

photic_status photic_trace(photic_renderer *renderer, const photic_ray *rays, size_t count,
                           photic_hit *hits, photic_error *error) {
    return trace(renderer, rays, NULL, count, hits, NULL, error);
}

photic_status photic_trace64(photic_renderer *renderer, const photic_ray64 *rays, size_t count,
                             photic_hit *hits, photic_error *error) {
    return trace(renderer, NULL, rays, count, hits, NULL, error);
}

photic_status photic_trace_any(photic_renderer *renderer, const photic_ray *rays, size_t count,
                               uint8_t *blocked, photic_error *error) {
    return trace(renderer, rays, NULL, count, NULL, blocked, error);
}

photic_status photic_trace_any64(photic_renderer *renderer, const photic_ray64 *rays, size_t count,
                                 uint8_t *blocked, photic_error *error) {
    return trace(renderer, NULL, rays, count, NULL, blocked, error);
}

static photic_status search(photic_renderer *renderer, const photic_array *points, size_t count,
                            double reach, bool wants_signs, photic_nearest *nearest,
                            photic_error *error) {
    if (!points || (count && !nearest))
        return FAIL_INPUT(error, "a search needs an array of points and one for the results");
    if (!(reach > 0))
        return FAIL_INPUT(error, "the reach must be above 0; it may be infinite");
    return ask(renderer,
               (query_batch){{count, .origins = *points}, NULL, nearest, reach, wants_signs},
               error);
}

photic_status photic_closest_points(photic_renderer *renderer, const photic_array *points,
                                    size_t count, double reach, photic_nearest *nearest,
                                    photic_error *error) {
    return search(renderer, points, count, reach, false, nearest, error);
}

photic_status photic_signed_distances(photic_renderer *renderer, const photic_array *points,
                                      size_t count, double reach, photic_nearest *nearest,
                                      photic_error *error) {
    return search(renderer, points, count, reach, true, nearest, error);
}
