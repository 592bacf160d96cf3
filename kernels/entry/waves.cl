/* `path` as small kernels over queues, which launch/waves.c runs in turn. Each work-item has one
 * lane. Where a path stands in a queue depends on timing, but nothing that it computes does. */
#define FOR_PATH true
#include "base/vendor.cl"
#include "integrate/path_step.cl"
#include "traverse/stream.cl"

typedef struct __attribute__((aligned(16))) queued_hit {
    hit found;
} queued_hit;
CHECK_SIZE(queued_hit, QUEUED_HIT_BYTES);

/* Rays and paths have two queues each, which even and odd steps read. Each round has its own queue
 * of shadow rays, and of their light: RGB, and its limit. Colours and guides are by a path's
 * number. */
#define WAVE_PARAMETERS                                                                            \
    SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *restrict sums,                              \
        __global float *restrict guide_sums, const __global float2 *restrict albedo,               \
        learned restrict tables, __global step_record *steps,                                      \
        __global queued_ray *restrict ray_queues, __global queued_path *restrict path_queues,      \
        __global queued_hit *restrict hits, __global queued_ray *restrict shadow_queues,           \
        __global float4 *restrict stake_queues, __global uint *restrict layered,                   \
        __global float4 *restrict colors, __global float *restrict guides, wave_record wave

#define QUEUE(queues, which) ((queues) + (size_t)(which)*wave.capacity)

#define FOR_EACH_QUEUED(i, count)                                                                  \
    for (uint i = (uint)get_global_id(0), i##_end = (count); i < i##_end;                          \
         i += (uint)get_global_size(0))

INLINE queued_ray ray_to_queue(vec origin, vec direction, float reach_or_luck, uint path) {
    queued_ray r = {{origin.x, origin.y, origin.z},
                    reach_or_luck,
                    {direction.x, direction.y, direction.z},
                    path};
    return r;
}

INLINE void ray_from_queue(queued_ray r, float reach, group *g) {
    set_row_rays(g, 0, vec_of(r.origin[0], r.origin[1], r.origin[2]),
                 vec_of(r.direction[0], r.direction[1], r.direction[2]), reach);
    g->from_camera = skipping_backs((r.path & QUEUED_FROM_CAMERA) != 0);
}

/* Gives a path its pixel and sample. */
INLINE patch find_path(view views, launch_record launch, uint path, paths *p) {
    patch own = patch_for(views, launch, path / launch.sample_count);
    p->x = patch_x(own, 0), p->y = patch_y(own, 0);
    p->sample = launch.first_sample + path % launch.sample_count;
    return own;
}

INLINE void queue_path(const paths *p, uint path, __global queue_counter *counter,
                       __global queued_ray *rays, __global queued_path *rest) {
    uint i = take_place(&counter->count);
    rays[i] = ray_to_queue(p->rays.origin, p->rays.direction, p->luck,
                           path | (p->from_camera ? QUEUED_FROM_CAMERA : 0));
    queued_path own = {{p->weight.x, p->weight.y, p->weight.z},
                       p->density,
                       p->travelled,
                       p->depth << 16 | p->step,
                       p->zones,
                       HAS_HISTORY ? p->history : 0};
    rest[i] = own;
}

/* Gives the path's number. Its colour is only what this step adds. */
INLINE uint resume_path(launch_record launch, queued_ray r, queued_path rest, hit found,
                        path_scene *w, path_state *all) {
    paths *p = all->rows;
    uint path = r.path & ~QUEUED_FROM_CAMERA;
    w->view = find_path(w->view, launch, path, p).view;
    enter_world(&w->scene, w->view);
    all->random[0] = sampler_for(p->x, p->y, p->sample, w->view->seed);
    ray_from_queue(r, INFINITY, &all->rays);
    set_lane_hit(&all->rays, 0, found);
    p->rays.origin = row_vec(all->rays.origin, 0),
    p->rays.direction = row_vec(all->rays.direction, 0);
    p->from_camera = (r.path & QUEUED_FROM_CAMERA) != 0;
    p->color = tuple_of(vec_all(0.0f), 1.0f);
    p->weight = vec_of(rest.weight[0], rest.weight[1], rest.weight[2]);
    p->density = rest.density, p->travelled = rest.travelled, p->luck = r.reach_or_luck;
    p->depth = rest.counts >> 16, p->step = rest.counts & 0xFFFF;
    p->zones = rest.zones, p->history = rest.history;
    all->shadows.albedo = w->albedo;
    all->tally.secondary = all->tally.shadow = 0;
    return path;
}

/* Most steps add nothing, and then leave memory alone. */
INLINE void add_to_path(__global float4 *color, tuple more) {
    float4 change = (float4)(more.xyz.x, more.xyz.y, more.xyz.z, more.w - 1.0f);
    if (change.x != 0.0f || change.y != 0.0f || change.z != 0.0f || change.w != 0.0f) {
        float4 before = *color;
        *color = (float4)(before.xyz + change.xyz, before.w * more.w);
    }
}

/* Has a work-item for each path. */
__kernel void start_wave(WAVE_PARAMETERS) {
    uint path = (uint)get_global_id(0);
    paths p;
    sampler random;
    patch own = find_path(views, launch, path, &p);
    if (path >= wave.capacity || !own.lanes)
        return;
    start_paths(own.view, &random, &p);
    queue_path(&p, path, &steps->paths, ray_queues, path_queues);
    colors[path] = (float4)(0.0f, 0.0f, 0.0f, 1.0f);
}

/* ---- Tracing ---- */

/* What tells the view of a path. */
typedef struct path_views {
    view views;
    launch_record launch;
} path_views;

INLINE view view_of_path(const path_views *all, uint path) {
    return patch_for(all->views, all->launch, path / all->launch.sample_count).view;
}

typedef struct path_rays {
    path_views views;
    const __global queued_ray *rays;
    __global queued_hit *hits;
} path_rays;

INLINE lane_set load_path_ray(scene *s, path_rays *own, uint i, lane_set lanes, group *g,
                              real *t_min) {
    ray_from_queue(own->rays[i], INFINITY, g);
    enter_world(s, view_of_path(&own->views, own->rays[i].path & ~QUEUED_FROM_CAMERA));
    return lanes;
}

INLINE void store_path_hit(const scene *s, path_rays *own, uint i, lane_set lanes, lane_set hitting,
                           const group *g) {
    queued_hit queued = {lane_hit(g, 0)};
    own->hits[i] = queued;
}

DEFINE_RAY_STREAM(stream_path_rays, path_rays, load_path_ray, store_path_hit)

__kernel void trace_paths(WAVE_PARAMETERS) {
    scene s = SCENE_OF_VIEW(views);
    path_rays own = {{views, launch}, QUEUE(ray_queues, wave.step % 2), hits};
    __global queue_counter *counter = &steps[wave.step].paths;
    stream_path_rays(&s, &own, counter->count, &counter->taken, false);
}

/* One round's. */
typedef struct shadow_rays {
    path_views views;
    bool is_punctual;
    const __global queued_ray *rays;
    const __global float4 *at_stake;
    __global float4 *colors;
    __global uint *layered, *layered_count;
} shadow_rays;

#define SHADOW_RAYS                                                                                \
    {                                                                                              \
        {views, launch}, wave.round > 0, QUEUE(shadow_queues, wave.round),                         \
            QUEUE(stake_queues, wave.round), colors, layered,                                      \
            &steps[wave.step].layered[wave.round]                                                  \
    }

INLINE void add_queued_light(const shadow_rays *own, uint i, vec share) {
    float4 light = own->at_stake[i];
    add_to_path(
        own->colors + (own->rays[i].path & ~QUEUED_BEHIND_VEIL),
        tuple_of(limited(vec_mul(vec_of(light.x, light.y, light.z), share), light.w), 1.0f));
}

INLINE lane_set load_shadow_ray(scene *s, shadow_rays *own, uint i, lane_set lanes, group *g,
                                real *t_min) {
    ray_from_queue(own->rays[i], own->rays[i].reach_or_luck, g);
    g->from_camera = 0;
    enter_world(s, view_of_path(&own->views, own->rays[i].path & ~QUEUED_BEHIND_VEIL));
    return lanes;
}

INLINE whole shadow_history(const shadow_rays *own, uint i) {
    return own->rays[i].path & (HAS(VEILS) ? QUEUED_BEHIND_VEIL : 0) ? BEHIND_VEIL : 0;
}

INLINE void store_shadow(const scene *s, shadow_rays *own, uint i, lane_set lanes, lane_set hitting,
                         const group *g) {
    whole history = shadow_history(own, i);
    if (!hitting)
        add_queued_light(own, i, vec_all(1.0f));
    else if (may_pass(s, g, hitting, own->is_punctual, &history))
        own->layered[take_place(own->layered_count)] = i;
}

DEFINE_RAY_STREAM(stream_shadow_rays, shadow_rays, load_shadow_ray, store_shadow)

__kernel void trace_shadows(WAVE_PARAMETERS) {
    scene s = SCENE_OF_VIEW(views);
    shadow_rays own = SHADOW_RAYS;
    __global queue_counter *counter = &steps[wave.step].shadows[wave.round];
    stream_shadow_rays(&s, &own, counter->count, &counter->taken, true);
}

#if FEATURES & FEATURES_OF_LAYERS
__kernel void cross_layers(WAVE_PARAMETERS) {
    scene s = SCENE_OF_VIEW(views);
    shadow_rays own = SHADOW_RAYS;
    FOR_EACH_QUEUED (k, *own.layered_count) {
        uint i = layered[k];
        shadows asked;
        load_shadow_ray(&s, &own, i, 1, &asked.rays, 0);
        asked.reach[0] = asked.rays.t[0], asked.share[0] = vec_all(1.0f);
        asked.history[0] = shadow_history(&own, i);
        asked.is_punctual = own.is_punctual, asked.albedo = albedo;
        uint path = own.rays[i].path & ~QUEUED_BEHIND_VEIL;
        finish_shadows(&s, view_of_path(&own.views, path), 1, 1, &asked);
        add_queued_light(&own, i, asked.share[0]);
    }
}
#endif

/* ---- Shading ---- */

struct shadow_target {
    __global queue_counter *counters;
    __global queued_ray *rays;
    __global float4 *at_stake, *colors;
    uint capacity, path;
};

INLINE void put_color_away(shadow_target *to, path_state *all) {
    add_to_path(to->colors + to->path, all->rows->color);
    all->rows->color = tuple_of(vec_all(0.0f), 1.0f);
}

INLINE void cast_shadows(const path_scene *w, lane_set asking, uint round, shadow_target *to,
                         path_state *all) {
    if (!asking)
        return;
    const group *g = &all->shadows.rays;
    vec light = vec_mul(all->rows->at_stake, all->rows->weight);
    size_t i = (size_t)round * to->capacity + take_place(&to->counters[round].count);
    to->rays[i] =
        ray_to_queue(row_vec(g->origin, 0), row_vec(g->direction, 0), g->t[0],
                     to->path | (is_behind_veil(all->rows->history) ? QUEUED_BEHIND_VEIL : 0));
    to->at_stake[i] = (float4)(light.x, light.y, light.z, light_limit(w->view, all->rows));
}

/* What is left unset would count as live all round a kernel's loop, and hold registers. */
#define NO_PATH                                                                                    \
    {                                                                                              \
        .tally = { 0, 0 }                                                                          \
    }

#define RESUME_PATH(i, world, all)                                                                 \
    resume_path(launch, QUEUE(ray_queues, wave.step % 2)[i], QUEUE(path_queues, wave.step % 2)[i], \
                hits[i].found, world, all)

/* The floor has shadow rays without number, and so a kernel of its own that traces them. */
#if FEATURES & FEATURE_FLOOR
__kernel void shade_floor_paths(WAVE_PARAMETERS) {
    tally rays = {0, 0};
    FOR_EACH_QUEUED (i, steps[wave.step].paths.count) {
        path_scene world = {SCENE_OF_VIEW(views), views, sky, albedo, tables};
        path_state all = NO_PATH;
        uint path = RESUME_PATH(i, &world, &all);
        if (past_scene(&all, 1)) {
            see_past_scene(&world, 1, true, &all);
            add_to_path(colors + path, all.rows->color);
            rays.shadow += all.tally.shadow;
        }
    }
    report_tally(counters, rays);
}
#endif

__kernel void shade_paths(WAVE_PARAMETERS) {
    FOR_EACH_QUEUED (i, steps[wave.step].paths.count) {
        path_scene world = {SCENE_OF_VIEW(views), views, sky, albedo, tables};
        path_state all = NO_PATH;
        uint path = RESUME_PATH(i, &world, &all), next = wave.step + 1;
        if (!(views->flags & (HAS(FLOOR) ? VIEW_FLOOR : 0)) && past_scene(&all, 1))
            see_past_scene(&world, 1, false, &all);
        guide_target own_guides = {guides, wave.step == 0, {path}, {0}};
        shadow_target shadows = {
            steps[wave.step].shadows, shadow_queues, stake_queues, colors, wave.capacity, path};
        if (shade_hits(&world, 1, &own_guides, &shadows, &all))
            queue_path(all.rows, path, &steps[next].paths, QUEUE(ray_queues, next % 2),
                       QUEUE(path_queues, next % 2));
        add_to_path(colors + path, all.rows->color);
    }
}

/* ---- Adding up ---- */

INLINE tally tally_of(const __global step_record *steps, uint step) {
    tally rays = {step ? steps[step].paths.count : 0, 0};
    for (uint round = 0; round < MOST_LIGHT_ROUNDS; round++)
        rays.shadow += steps[step].shadows[round].count;
    return rays;
}

/* Has a work-item for each pixel, which adds its samples in order. */
__kernel void add_up_wave(WAVE_PARAMETERS) {
    FOR_EACH_QUEUED (step, wave.step)
        report_tally(counters, tally_of(steps, step));
    uint item = (uint)get_global_id(0);
    patch p = patch_for(views, launch, item);
    if (item >= patch_count(launch) || !p.lanes)
        return;
    uint pixel = patch_indices(p, 0), first = item * launch.sample_count;
    tuple total;
    load_sum(sums, pixel, launch, &total, 0);
    for (uint i = 0; i < launch.sample_count; i++) {
        float4 color = colors[first + i];
        add_sample(true, tuple_of(vec_of(color.x, color.y, color.z), color.w),
                   launch.first_sample + i, &total);
    }
    store_sum(sums, pixel, &total, 0);
    for (uint i = 0; guides && i < launch.sample_count; i++) {
        const __global float *own = guides + 6 * (size_t)(first + i);
        add_guides(guide_sums, true, pixel, launch.first_sample + i, vec_load(own),
                   vec_load(own + 3));
    }
}
