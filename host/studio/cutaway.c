#include "studio/cutaway.h"

/* Most single-sided models are solids, which one ray from each side shows for little. */
static bool may_be_walled(const body *body) {
    bool hides = false;
    for (size_t i = 0; i < body->scene->materials.count; i++)
        hides |= body->scene->materials.items[i].hide_back;
    if (!hides)
        return false;
    probe_ray view[VIEW_RAYS], rays[SIDES];
    for (int side = 0; side < SIDES; side++) {
        probe_aim_from_side(body->bounds, side, true, view);
        rays[side] = view[side % 2 ? GRID + 1 : VIEW_RAYS - GRID - 2];
    }
    probe_trace(body->scene, false, rays, SIDES);
    int entries = 0;
    for (int side = 0; side < SIDES; side++)
        entries += rays[side].entry > 0;
    return entries >= 2;
}

void cutaway_find(const body *body, cutaway *found) {
    *found = (cutaway){0};
    if (!may_be_walled(body))
        return;
    probe_ray rays[SIDES][VIEW_RAYS];
    for (int side = 0; side < SIDES; side++)
        probe_aim_from_side(body->bounds, side, true, rays[side]);
    probe_trace(body->scene, false, (probe_ray *)rays, (size_t)SIDES * VIEW_RAYS);
    for (int side = 0; side < SIDES; side++) {
        int balance = 0;
        for (const probe_ray *ray = rays[side]; ray < rays[side] + VIEW_RAYS; ray++) {
            balance += ray->entry > 0 ? 1 : -(ray->material != NULL);
            if (ray->entry > 0 && ray->material)
                found->open_points[found->count++] =
                    probe_point(ray, 0.75 * ray->entry + 0.25 * ray->length);
        }
        found->walled[side] = balance > 0;
    }
}

bool cutaway_is_closed(const cutaway *cutaway, vec3 up) {
    for (int side = 0; cutaway->count && side < SIDES; side++)
        if (!cutaway->walled[side] && vec3_dot(side_direction(side), up) > -M_SQRT1_2)
            return false;
    return cutaway->count > 0;
}

vec3 cutaway_open_point_near(const cutaway *cutaway, vec3 wanted) {
    size_t best = 0;
    double least = INFINITY;
    for (size_t i = 0; i < cutaway->count; i++) {
        vec3 gap = vec3_sub(cutaway->open_points[i], wanted);
        if (vec3_dot(gap, gap) < least)
            least = vec3_dot(gap, gap), best = i;
    }
    return cutaway->open_points[best];
}
