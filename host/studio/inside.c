#include "studio/inside.h"

/* Of the way to the wall. */
#define EYE_REACH 0.9
/* What is nearer to the eye than this share of its distance is in the way. */
#define IN_THE_WAY 0.5
/* The tangent of the angle within which it counts. */
#define SPREAD 0.4

/* What stands in a room is worth more than its walls. */
static int worth_of(const dome *dome, const probe_ray *ray, double eye_distance) {
    bool is_within_solid = ray->is_back && dome->shell.faces_inward;
    if (!ray->material || is_within_solid || ray->length < IN_THE_WAY * eye_distance)
        return 0;
    box3 walls = dome->shell.bounds;
    vec3 margin = vec3_scale(vec3_sub(walls.high, walls.low), 0.03);
    box3 within = {vec3_add(walls.low, margin), vec3_sub(walls.high, margin)};
    return box3_surrounds(within, probe_point(ray, ray->length)) ? 3 : 1;
}

vec3 inside_direction(const dome *dome, const world_axes *axes) {
    static const double angles[][2] = {{32, 18},   {-32, 18}, {58, 18},  {-58, 18}, {148, 18},
                                       {-148, 18}, {32, 40},  {-32, 40}, {148, 40}};
    probe_ray rays[COUNT_OF(angles)][VIEW_RAYS];
    vec3 directions[COUNT_OF(angles)], target = box3_center(dome->content);
    double distances[COUNT_OF(angles)], worth[COUNT_OF(angles)], best = 0;
    for (size_t i = 0; i < COUNT_OF(angles); i++)
        directions[i] = world_direction(axes, angles[i][0], angles[i][1]);
    shell_exits(&dome->shell, target, directions, COUNT_OF(angles), axes->up, false, distances);
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        vec3 back = directions[i];
        vec3 right = vec3_normalize(vec3_cross(axes->up, back)), over = vec3_cross(back, right);
        distances[i] *= EYE_REACH;
        for (int ray = 0; ray < VIEW_RAYS; ray++) {
            int column = ray % GRID - GRID / 2, row = ray / GRID - GRID / 2;
            vec3 aside = vec3_add_scaled(vec3_scale(right, column), over, row);
            rays[i][ray] = (probe_ray){
                vec3_add_scaled(target, back, distances[i]),
                vec3_normalize(vec3_sub(vec3_scale(aside, 2 * SPREAD / (GRID - 1)), back)),
                .length = INFINITY};
        }
    }
    probe_trace(dome->shell.scene, false, (probe_ray *)rays, COUNT_OF(angles) * VIEW_RAYS);
    for (size_t i = 0; i < COUNT_OF(angles); i++) {
        int open = 0;
        for (int ray = 0; ray < VIEW_RAYS; ray++)
            open += worth_of(dome, &rays[i][ray], distances[i]);
        best = fmax(best, worth[i] = open * sqrt(distances[i]));
    }
    size_t first_good = 0;
    while (worth[first_good] < 0.85 * best)
        first_good++;
    return directions[first_good];
}

void inside_keep(const dome *dome, vec3 up, bool turntable, photic_camera *camera) {
    if (dome->kind == DOME_NONE)
        return;
    vec3 target = vec3_from(camera->target), back = vec3_sub(vec3_from(camera->eye), target);
    double distance = vec3_length(back);
    back = vec3_normalize(back);
    if (dome->kind == DOME_FILLED)
        target = box3_center(dome->content);
    double most;
    shell_exits(&dome->shell, target, &back, 1, vec3_normalize(up), turntable, &most);
    distance = fmin(distance, EYE_REACH * most);
    vec3_store(target, camera->target);
    vec3_store(vec3_add_scaled(target, back, distance), camera->eye);
}
