#include "studio/own_light.h"

#include "scene/beam.h"

/* The radiance from which a surface counts as well lit. */
#define WELL_LIT 0.25
/* Shares of a view that are well lit: with which nothing lacks, and with which everything does. */
#define AMPLE 0.8
#define SCANT 0.2

/* A map is taken to halve its value. */
static double mapped(const photic_material *material, photic_map map, double value) {
    return material->maps[map].image < 0 ? value : value / 2;
}

/* Of metal and glass, a light without extent shows nothing but a glint. */
static double matte_albedo(const photic_material *material) {
    photic_material pbr = material_as_pbr(material);
    return mapped(&pbr, PHOTIC_MAP_COLOR, luminance(vec3_from_floats(pbr.color))) *
           (1 - mapped(&pbr, PHOTIC_MAP_METALLIC, pbr.metallic)) * (1 - pbr.transmission_weight);
}

/* Gives the radiance of a hit if nothing is in the way, and makes the ray to its main source. */
static double light_on(const photic_scene *scene, const probe_ray *hit, probe_ray *shadow) {
    vec3 point = probe_point(hit, hit->length * (1 - PROBE_MARGIN));
    double sum = 0, most = 0;
    for (size_t i = 0; i < scene->lights.count; i++) {
        light_beam beam = light_beam_at(&scene->lights.items[i], point);
        double light = luminance(beam.strength) * fmax(vec3_dot(beam.direction, hit->normal), 0);
        sum += light;
        if (light > most)
            *shadow = (probe_ray){point, beam.direction, .length = beam.distance};
        most = fmax(most, light);
    }
    return sum * matte_albedo(hit->material);
}

own_light own_light_survey(const body *body) {
    probe_ray rays[PROBE_VIEWS * VIEW_RAYS], shadows[COUNT_OF(rays)];
    double light[COUNT_OF(rays)], lit[PROBE_VIEWS] = {0}, seen[PROBE_VIEWS] = {0};
    int views[COUNT_OF(rays)];
    own_light found = {0};
    size_t count = body_aim_probes(body, true, rays), shadow_count = 0;
    if (count == COUNT_OF(rays))
        found.camera_forward = rays[count - 1 - VIEW_RAYS / 2].direction;
    bool is_probed = kinds_total(body->scene->placed) <= MOST_PROBED;
    probe_trace(body->scene, true, rays, is_probed ? count : 0);
    for (size_t i = 0; i < count; i++) {
        if (!rays[i].material)
            continue;
        seen[i / VIEW_RAYS]++;
        light[shadow_count] = light_on(body->scene, &rays[i], &shadows[shadow_count]);
        if (light[shadow_count] > 0)
            views[shadow_count++] = (int)(i / VIEW_RAYS);
    }
    probe_trace(body->scene, false, shadows, shadow_count);
    for (size_t i = 0; i < shadow_count; i++)
        lit[views[i]] += shadows[i].material ? 0 : fmin(light[i] / WELL_LIT, 1);
    for (int view = 0; view < PROBE_VIEWS; view++) {
        double share = lit[view] / fmax(seen[view], 1);
        found.lack[view] = fmin(fmax((AMPLE - share) / (AMPLE - SCANT), 0), 1);
    }
    return found;
}

static double nearness(vec3 a, vec3 b) {
    double cosine = fmax(vec3_dot(a, b), 0);
    return cosine * cosine;
}

double own_light_lack(const own_light *light, vec3 forward) {
    double lack = 0;
    for (int side = 0; side < SIDES; side++)
        lack += light->lack[side] * nearness(side_direction(side), vec3_scale(forward, -1));
    lack += (light->lack[SIDES] - lack) * nearness(light->camera_forward, forward);
    return lack > 0.01 ? lack : 0;
}
