/* Pixels, passes and ray queries. */
#include "reference/reference.h"

#include "reference/camera.h"
#include "reference/path.h"

#include <float.h>

struct reference {
    ref_world world;
    ref_path_tables tables;
};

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

void reference_destroy(reference *reference) {
    if (!reference)
        return;
    ref_path_release(&reference->tables, &reference->world);
    ref_world_release(&reference->world);
    free(reference);
}

static int32_t object_id(const ref_hit *hit) {
    return hit->placement ? (int32_t)hit->placement->instance->object : -1;
}

static int32_t primitive_id(const ref_hit *hit) {
    return hit->placement ? (int32_t)shape_face(hit->placement->shape, hit->primitive) : -1;
}

static void store_passes(ref_tracer *tracer, uint32_t x, uint32_t y, void *const passes[],
                         size_t pixel) {
    ref_ray ray = ref_central_ray(tracer->stage, x, y);
    ref_hit hit = ref_cast(tracer, ray, FIND_FROM_CAMERA);
    tracer->rays.camera++;
    ref_surface surface = {0};
    if (hit.placement)
        surface = ref_surface_at(tracer->world, &hit, hit.placement->material, ray.direction);
    double t = hit.placement ? hit.t : INFINITY;
    float distance = (float)t, normal[3], albedo[3], uv[3];
    float depth = (float)(t * vec3_dot(ray.direction, tracer->stage->camera.forward));
    int32_t object = object_id(&hit), primitive = primitive_id(&hit);
    vec3_store_floats(surface.normal, normal);
    vec3_store_floats(surface.color, albedo);
    vec3_store_floats(surface.uv, uv);
    const void *values[PHOTIC_PASS_COUNT] = {&depth, &distance, &surface.position, normal,
                                             albedo, uv,        &object,           &primitive};
    for (photic_pass pass = 0; pass < PHOTIC_PASS_COUNT; pass++) {
        size_t size = pass_pixel_bytes(pass);
        if (passes[pass])
            memcpy((char *)passes[pass] + pixel * size, values[pass], size);
    }
}

static void trace_sample(ref_tracer *tracer, uint32_t x, uint32_t y, uint32_t sample) {
    tracer->sum = (ref_rgba){.alpha = 1};
    tracer->has_guides = false;
    tracer->rays.camera++;
    ref_ray ray = ref_sample_ray(tracer, x, y, sample);
    if (tracer->stage->settings.integrator == PHOTIC_PATH)
        ref_path(tracer, ray);
    else
        ref_phong(tracer, ray);
}

/* The sums saturate, so that no infinity reaches a picture. */
static void accumulate(float *sums, const double *values, size_t count, bool first) {
    for (size_t i = 0; i < count; i++)
        sums[i] = (float)fmin((first ? 0 : sums[i]) + values[i], FLT_MAX);
}

static void add_samples(ref_tracer *tracer, uint32_t x, uint32_t y, const work_unit *unit,
                        size_t pixel) {
    for (uint32_t i = 0; i < unit->sample_count; i++) {
        uint32_t sample = unit->first_sample + i;
        trace_sample(tracer, x, y, sample);
        double color[4] = {[3] = tracer->sum.alpha}, guides[6];
        vec3_store(tracer->sum.rgb, color);
        vec3_store(tracer->albedo, guides);
        vec3_store(tracer->normal, guides + 3);
        accumulate(unit->color + 4 * pixel, color, 4, sample == 0);
        if (unit->guides)
            accumulate(unit->guides + 6 * pixel, guides, 6, sample == 0);
    }
}

photic_status reference_render(reference *reference, const stage *stage, const work_unit *unit,
                               photic_ray_counts *rays, photic_error *error) {
    if (stage->settings.integrator == PHOTIC_PATH && unit->sample_count)
        TRY(ref_path_prepare(&reference->tables, &reference->world, stage, error));
    bool has_passes = false;
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++)
        has_passes |= unit->passes[pass] != NULL;
    size_t width = stage->settings.width, count = width * unit->row_count;
    uint64_t camera = 0, secondary = 0, shadow = 0;
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : camera, secondary, shadow)
    for (size_t pixel = 0; pixel < count; pixel++) {
        uint32_t x = (uint32_t)(pixel % width), y = unit->first_row + (uint32_t)(pixel / width);
        ref_tracer tracer = {
            .world = &reference->world, .tables = &reference->tables, .stage = stage};
        add_samples(&tracer, x, y, unit, pixel);
        if (has_passes)
            store_passes(&tracer, x, y, unit->passes, pixel);
        camera += tracer.rays.camera;
        secondary += tracer.rays.secondary;
        shadow += tracer.rays.shadow;
    }
    rays->camera += camera;
    rays->secondary += secondary;
    rays->shadow += shadow;
    return PHOTIC_OK;
}

static ref_ray batch_ray(const ray_batch *batch, size_t index) {
    if (batch->rays64) {
        const photic_ray64 *ray = &batch->rays64[index];
        return (ref_ray){vec3_from(ray->origin), vec3_from(ray->direction), ray->t_min, ray->t_max};
    }
    const photic_ray *ray = &batch->rays[index];
    return (ref_ray){vec3_from_floats(ray->origin), vec3_from_floats(ray->direction), ray->t_min,
                     ray->t_max};
}

static ref_hit query(const ref_world *world, ref_ray ray, ref_search search) {
    bool valid = vec3_is_finite(ray.origin) && vec3_is_finite(ray.direction) &&
                 vec3_length(ray.direction) > 0 && ray.t_min < ray.t_max;
    return valid ? ref_intersect(world, ray, search) : (ref_hit){0};
}

photic_status reference_trace(reference *reference, const ray_batch *batch, photic_error *error) {
    (void)error;
#pragma omp parallel for schedule(dynamic, 256)
    for (size_t i = 0; i < batch->count; i++) {
        ref_hit hit =
            query(&reference->world, batch_ray(batch, i), batch->hits ? FIND_NEAREST : FIND_ANY);
        if (!batch->hits) {
            batch->blocked[i] = hit.placement != NULL;
            continue;
        }
        batch->hits[i] = (photic_hit){INFINITY, object_id(&hit), primitive_id(&hit), {0}};
        if (hit.placement) {
            batch->hits[i].t = (float)hit.t;
            vec3_store_floats(ref_front_normal(&hit), batch->hits[i].normal);
        }
    }
    return PHOTIC_OK;
}
