#include "reference/tracer.h"

#include "scene/material.h"

/* The share of the way to a light that a shadow ray covers. */
static const double SHADOW_REACH = 1 - 0x1p-17;

vec3 ref_from_frame(vec3 z, vec3 local) {
    vec3 x = vec3_normalize(vec3_cross(z, fabs(z.x) < 0.5 ? (vec3){1, 0, 0} : (vec3){0, 1, 0}));
    vec3 flat = vec3_add_scaled(vec3_scale(x, local.x), vec3_cross(z, x), local.y);
    return vec3_add_scaled(flat, z, local.z);
}

vec3 ref_cosine_direction(ref_tracer *tracer, vec3 normal) {
    double area = ref_random(tracer), angle = 2 * M_PI * ref_random(tracer), radius = sqrt(area);
    return ref_from_frame(normal, (vec3){radius * cos(angle), radius * sin(angle), sqrt(1 - area)});
}

ref_hit ref_cast(ref_tracer *tracer, ref_ray ray, ref_search search) {
    return ref_intersect(tracer->world, ray, search, tracer->trial);
}

ref_ray ref_ray_from(const ref_surface *surface, ref_start start, vec3 direction) {
    vec3 origin = vec3_add_scaled(surface->position, surface->geometric,
                                  start == START_BELOW ? -surface->gap : surface->gap);
    if (start == START_LIFTED)
        origin = vec3_add_scaled(origin, surface->lift,
                                 ref_clamp(1 - 10 * vec3_dot(direction, surface->geometric), 0, 1));
    return (ref_ray){origin, direction, 0, INFINITY};
}

ref_ray ref_shadow_ray(const ref_surface *surface, ref_start start, vec3 direction,
                       double distance) {
    ref_ray ray = ref_ray_from(surface, start, direction);
    if (isinf(distance))
        return ray;
    vec3 span = vec3_add_scaled(vec3_sub(surface->position, ray.origin), direction, distance);
    ray.direction = vec3_normalize(span);
    ray.t_max = vec3_length(span) * SHADOW_REACH - surface->gap;
    return ray;
}

void ref_set_guides(ref_tracer *tracer, vec3 albedo, vec3 normal) {
    if (tracer->has_guides)
        return;
    tracer->has_guides = true;
    tracer->albedo = albedo;
    tracer->normal = normal;
}

void ref_guide_by_surface(ref_tracer *tracer, const ref_surface *surface) {
    const photic_material *m = surface->material;
    vec3 albedo = surface->color;
    if (m->type == PHOTIC_MATERIAL_PHONG)
        albedo = vec3_add(
            albedo, vec3_add(vec3_from_floats(m->reflection), vec3_from_floats(m->transmission)));
    if (material_has_bright_coat(m))
        albedo = vec3_add_scaled(
            albedo, vec3_mul(vec3_from_floats(m->specular_color), surface->specular_tint),
            pow((m->ior - 1.0) / (m->ior + 1.0), 2));
    ref_set_guides(tracer, vec3_min(albedo, ref_grey(1)), surface->normal);
}
