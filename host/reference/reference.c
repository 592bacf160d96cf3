/* Pixels and passes. */
#include "reference/reference.h"

#include "reference/blur.h"
#include "reference/camera.h"
#include "reference/state.h"
#include "scene/lens.h"

#include <float.h>

photic_status reference_create(const photic_scene *scene, reference **created,
                               photic_error *error) {
    reference *reference = memory_allocate_zeroed(1, sizeof *reference);
    if (!reference)
        return FAIL_MEMORY(error);
    photic_status status = ref_world_build(&reference->world, scene, error);
    if (status != PHOTIC_OK)
        reference_destroy(reference);
    else
        *created = reference;
    return status;
}

photic_status reference_update(reference *reference, photic_error *error) {
    ref_path_release(&reference->tables, &reference->world);
    return ref_world_update(&reference->world, error);
}

void reference_destroy(reference *reference) {
    if (!reference)
        return;
    ref_path_release(&reference->tables, &reference->world);
    ref_world_release(&reference->world);
    free(reference);
}

photic_status reference_prepare(reference *reference, const stage *stage, photic_error *error) {
    if (stage->posing && reference->world.posed_view != stage->view + 1)
        TRY(ref_world_pose(&reference->world, stage->posing, stage->view, error));
    if (stage->settings.integrator != PHOTIC_PATH)
        return PHOTIC_OK;
    return ref_path_prepare(&reference->tables, &reference->world, stage, error);
}

reference_finding ref_finding_of(const ref_world *world, const ref_hit *hit) {
    const ref_placement *placement = hit->placement;
    reference_finding finding = {
        .material =
            placement ? (int32_t)(placement->material - world->scene->materials.items) : -1};
    finding.passes[PHOTIC_PASS_DISTANCE][0] = placement ? hit->t : INFINITY;
    finding.passes[PHOTIC_PASS_OBJECT][0] = placement ? (int32_t)placement->instance->object : -1;
    finding.passes[PHOTIC_PASS_PRIMITIVE][0] =
        placement ? (int32_t)shape_face(placement->shape, hit->primitive) : -1;
    finding.passes[PHOTIC_PASS_PART][0] =
        placement ? (int32_t)instance_node(world->scene, placement->instance, placement->shape)
                  : -1;
    return finding;
}

static void find_flow(const stage *stage, const ref_placement *placement, vec3 point,
                      double flow[2]) {
    vec3 later = placement->next_to_world
                     ? transform_point(placement->next_to_world,
                                       transform_point(&placement->to_object, point))
                     : point;
    camera_spot from, to;
    camera_project(&stage->camera, point, &from);
    bool has_place = camera_project(&stage->next_camera, later, &to);
    flow[0] = has_place ? to.x - from.x : NAN;
    flow[1] = has_place ? to.y - from.y : NAN;
    if (stage->next_camera.lens == PHOTIC_EQUIRECTANGULAR)
        flow[0] = remainder(flow[0], stage->settings.width);
}

reference_finding reference_look(const reference *reference, const stage *stage, uint32_t x,
                                 uint32_t y, uint32_t trial) {
    const ref_world *world = &reference->world;
    ref_ray ray = ref_blur_origin(world, ref_central_ray(stage, x, y), trial);
    ref_hit hit = ref_intersect(world, ray, FIND_FROM_CAMERA, trial);
    reference_finding finding = ref_finding_of(world, &hit);
    finding.passes[PHOTIC_PASS_DEPTH][0] =
        hit.placement ? hit.t * vec3_dot(ray.direction, stage->camera.forward) : INFINITY;
    if (!hit.placement)
        return finding;
    ref_surface surface = ref_surface_at(world, &hit, hit.placement->material, ray.direction);
    vec3_store(surface.position, finding.passes[PHOTIC_PASS_POSITION]);
    bool faces_camera = vec3_dot(surface.normal, surface.view) > 0;
    vec3_store(faces_camera ? surface.normal : surface.bent, finding.passes[PHOTIC_PASS_NORMAL]);
    vec3_store(surface.color, finding.passes[PHOTIC_PASS_ALBEDO]);
    vec3_store(surface.uv, finding.passes[PHOTIC_PASS_UV]);
    find_flow(stage, hit.placement, surface.position, finding.passes[PHOTIC_PASS_FLOW]);
    return finding;
}

static void store_pass(photic_pass pass, const double values[3], void *pixels, size_t pixel) {
    size_t size = pass_pixel_bytes(pass);
    void *target = (char *)pixels + pixel * size;
    if (pass == PHOTIC_PASS_POSITION)
        memcpy(target, values, size);
    else if (pass >= PHOTIC_PASS_OBJECT && pass <= PHOTIC_PASS_PART)
        *(int32_t *)target = (int32_t)values[0];
    else
        for (size_t i = 0; i < size / sizeof(float); i++)
            ((float *)target)[i] = (float)values[i];
}

static ref_tracer trace_sample(const reference *reference, const stage *stage, uint32_t x,
                               uint32_t y, uint32_t sample, uint32_t trial) {
    ref_tracer tracer = {.world = &reference->world,
                         .tables = &reference->tables,
                         .stage = stage,
                         .witness = reference->witness,
                         .trial = trial,
                         .sum.alpha = 1};
    ref_ray ray = ref_blur_origin(tracer.world, ref_sample_ray(&tracer, x, y, sample), trial);
    if (stage->settings.integrator == PHOTIC_PATH)
        ref_path(&tracer, ray);
    else
        ref_phong(&tracer, ray);
    return tracer;
}

uint64_t reference_sample(const reference *reference, const stage *stage, uint32_t x, uint32_t y,
                          uint32_t sample, uint32_t trial, double color[4]) {
    ref_tracer tracer = trace_sample(reference, stage, x, y, sample, trial);
    vec3_store(tracer.sum.rgb, color);
    color[3] = tracer.sum.alpha;
    return 1 + tracer.rays.secondary + tracer.rays.shadow;
}

photic_status reference_witness(reference *reference, const stage *stage, uint64_t samples,
                                witness *seen, photic_error *error) {
    TRY(reference_prepare(reference, stage, error));
    uint64_t width = stage->settings.width, pixels = width * stage->settings.height;
    uint64_t run = MAX(pixels / samples, 1);
    samples = MIN(MAX(samples, pixels / run), pixels * stage->settings.samples);
    reference->witness = seen;
#pragma omp parallel for schedule(dynamic, 256)
    for (uint64_t i = 0; i < samples; i++) {
        uint64_t place = i * run + hash_mix(i) % run, pixel = place % pixels;
        trace_sample(reference, stage, (uint32_t)(pixel % width), (uint32_t)(pixel / width),
                     (uint32_t)(place / pixels), 0);
    }
    reference->witness = NULL;
    return PHOTIC_OK;
}

/* Up to half of a float's last place, evenly spread over the samples. Without it, a long sum of
 * like samples would round the same way at each, and drift. */
static double dither(float sum, uint32_t sample) {
    const uint32_t first_dithered = 1024;
    if (sample < first_dithered || sum == 0)
        return 0;
    return ldexp(0.999 * (fmod(sample * (sqrt(5) - 1) / 2, 1) - 0.5),
                 ilogbf(sum) - (FLT_MANT_DIG - 1));
}

/* The sums saturate, and neither a NaN nor an infinity reaches a picture. */
static void accumulate(float *sums, const double *values, size_t count, uint32_t sample) {
    for (size_t i = 0; i < count; i++) {
        double sum = sample ? sums[i] + dither(sums[i], sample) : 0;
        sums[i] = (float)MIN(sum + (isnan(values[i]) ? 0 : values[i]), FLT_MAX);
    }
}

static void add_sample(const ref_tracer *tracer, const work_unit *unit, size_t pixel,
                       uint32_t sample) {
    double color[4] = {[3] = tracer->sum.alpha}, guides[6];
    vec3_store(tracer->sum.rgb, color);
    vec3_store(tracer->albedo, guides);
    vec3_store(tracer->normal, guides + 3);
    float *const sums[] = {unit->band.planes[PLANE_COLOR], unit->band.planes[PLANE_GUIDES]};
    accumulate(sums[0] + 4 * pixel, color, 4, sample);
    if (sums[1])
        accumulate(sums[1] + 6 * pixel, guides, 6, sample);
}

photic_status reference_render(reference *reference, const stage *stage, const work_unit *unit,
                               photic_ray_counts *rays, photic_error *error) {
    TRY(reference_prepare(reference, stage, error));
    bool has_passes = band_planes(&unit->band) & PLANES_PASSES;
    void *const *passes = unit->band.planes + PLANE_FIRST_PASS;
    size_t width = stage->settings.width, count = width * unit->band.row_count;
#pragma omp parallel
    {
        uint64_t secondary = 0, shadow = 0;
#pragma omp for schedule(dynamic, 16) nowait
        for (size_t pixel = 0; pixel < count; pixel++) {
            uint32_t x = (uint32_t)(pixel % width),
                     y = unit->band.first_row + (uint32_t)(pixel / width);
            for (uint32_t i = 0; i < unit->sample_count; i++) {
                ref_tracer tracer = trace_sample(reference, stage, x, y, unit->first_sample + i, 0);
                add_sample(&tracer, unit, pixel, unit->first_sample + i);
                secondary += tracer.rays.secondary;
                shadow += tracer.rays.shadow;
            }
            if (!has_passes)
                continue;
            reference_finding finding = reference_look(reference, stage, x, y, 0);
            for (photic_pass pass = 0; pass < PHOTIC_PASS_COUNT; pass++)
                if (passes[pass])
                    store_pass(pass, finding.passes[pass], passes[pass], pixel);
        }
#pragma omp atomic
        rays->secondary += secondary;
#pragma omp atomic
        rays->shadow += shadow;
    }
    rays->camera += count * ((uint64_t)unit->sample_count + has_passes);
    return PHOTIC_OK;
}
