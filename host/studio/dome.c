/* A wall is a patch whose plane passes far from the scene's centre, as all do that lie on its hull.
 * The others make the content. Some of a model's faces may pass for walls, but they share their
 * corners with faces that do not. */
#include "studio/dome.h"

#include "scene/material.h"

enum {
    MOST_WALLS = 1 << 18, /* more of them make a detailed ball */
    LEAST_CONTENT = 4     /* triangles */
};

/* Of a wall's plane from the centre, over the reach of the ellipsoid in the scene's bounds. */
#define WALL_DISTANCE 0.65
/* The scene's size over the content's: at which the usual camera fits inside, and at which a wide
 * one does. The second serves only for a shell that is plainly a sky. */
#define AMPLE 8
#define TIGHT 4

typedef struct tally {
    box3 content;
    double solids, triangles;
    double volume; /* of the content, signed */
    vec3 area;     /* the sum of its fronts */
    vec3 shadow;   /* the walls' area as seen along each axis, with both sides counted */
    double walls, slanted, inward, glowing, clear; /* areas */
} tally;

static vec3 half_size(box3 box) {
    return vec3_scale(vec3_sub(box.high, box.low), 0.5);
}

/* From a point, and negative if that is in front of a triangle. */
static double plane_distance(const patch *patch, vec3 point) {
    vec3 arm = vec3_sub(patch->center, point);
    return patch->is_solid ? patch->radius - vec3_length(arm)
                           : vec3_dot(patch->front, arm) / patch->area;
}

static bool is_wall(const patch *patch, box3 bounds) {
    double distance = plane_distance(patch, box3_center(bounds));
    if (patch->is_solid)
        return distance > WALL_DISTANCE * vec3_largest(half_size(bounds));
    return fabs(distance) * patch->area >
           WALL_DISTANCE * vec3_length(vec3_mul(patch->front, half_size(bounds)));
}

static void count_wall(tally *sums, const patch *wall, double count, vec3 center) {
    const photic_material *material = wall->material;
    vec3 seen = wall->is_solid ? vec3_scale((vec3){2, 2, 2}, wall->area)
                               : vec3_max(wall->front, vec3_scale(wall->front, -1));
    double area = count * wall->area;
    sums->shadow = vec3_add_scaled(sums->shadow, seen, count);
    sums->walls += area;
    sums->slanted += wall->is_solid || vec3_largest(seen) < 0.99 * wall->area ? area : 0;
    sums->inward += plane_distance(wall, center) < 0 ? area : 0;
    if (material->type == PHOTIC_MATERIAL_UNLIT ||
        vec3_largest(vec3_from_floats(material->emission)) > 0)
        sums->glowing += area;
    if (material_is_glass(material) ||
        (material->alpha_mode != PHOTIC_OPAQUE && material->alpha < 1))
        sums->clear += area;
}

static void count_content(tally *sums, const patch *patch, double count, vec3 center) {
    vec3 radius = {patch->radius, patch->radius, patch->radius};
    for (int i = 0; i < 3; i++)
        sums->content = box3_join(sums->content, (box3){vec3_sub(patch->corners[i], radius),
                                                        vec3_add(patch->corners[i], radius)});
    *(patch->is_solid ? &sums->solids : &sums->triangles) += count;
    sums->volume += count * vec3_dot(patch->front, vec3_sub(patch->center, center)) / 3;
    sums->area = vec3_add_scaled(sums->area, patch->front, count);
}

/* False as soon as the content is too large. */
static bool take_tally(const photic_scene *scene, patch_effort effort, tally *sums) {
    *sums = (tally){.content = box3_empty()};
    vec3 center = box3_center(scene->bounds);
    double largest = box3_diagonal(scene->bounds) / TIGHT;
    for (patch_walk walk = patch_walk_over(scene, effort); patch_next(&walk);) {
        if (!(walk.patch.area > 0))
            continue;
        if (is_wall(&walk.patch, scene->bounds)) {
            count_wall(sums, &walk.patch, walk.count, center);
            continue;
        }
        count_content(sums, &walk.patch, walk.count, center);
        if (box3_diagonal(sums->content) > largest)
            return false;
    }
    return true;
}

/* A ball covers 1.57 of each side of its bounds and a box 2. Half a ball is open below, where it
 * covers 0.79. A box with an open side is a room, unless it glows. */
static bool encloses(const tally *sums, box3 bounds) {
    vec3 size = vec3_sub(bounds.high, bounds.low);
    bool is_round = sums->slanted > sums->walls / 2, glows = sums->glowing > sums->walls / 2;
    int open = 0;
    for (int axis = 0; axis < 3; axis++) {
        double side = vec3_at(size, (axis + 1) % 3) * vec3_at(size, (axis + 2) % 3);
        double covered = vec3_at(sums->shadow, axis) / side;
        open += covered > 1.3 ? 0 : covered > 0.6 ? 1 : 2;
    }
    return open <= (is_round || glows) && sums->clear < sums->walls / 2;
}

static bool is_sky_round_model(const tally *sums, box3 bounds) {
    double size = box3_diagonal(sums->content);
    if (!(size > 0) || (!sums->solids && sums->triangles < LEAST_CONTENT))
        return false;
    bool faces_in = sums->inward > sums->walls / 2, glows = sums->glowing > sums->walls / 2;
    if (size > box3_diagonal(bounds) / AMPLE)
        return glows || (faces_in && sums->slanted > sums->walls / 2);
    /* What faces inward within a solid is a cavity. */
    vec3 offset = vec3_sub(box3_center(sums->content), box3_center(bounds));
    return glows || faces_in || sums->solids || sums->volume > vec3_dot(sums->area, offset) / 3;
}

static double find_clearance(const photic_scene *scene, box3 content) {
    double least = INFINITY, radius = box3_diagonal(content) / 2;
    for (patch_walk walk = patch_walk_over(scene, PATCH_GLANCE); patch_next(&walk);) {
        double distance = fabs(plane_distance(&walk.patch, box3_center(content)));
        if (distance > radius && is_wall(&walk.patch, scene->bounds))
            least = fmin(least, distance);
    }
    return isfinite(least) ? least : 0;
}

dome dome_find(const photic_scene *scene) {
    tally sums;
    if (!take_tally(scene, PATCH_GLANCE, &sums) || !encloses(&sums, scene->bounds) ||
        (double)kinds_total(scene->placed) - sums.solids - sums.triangles > MOST_WALLS ||
        !take_tally(scene, PATCH_CLOSE_LOOK, &sums) || !is_sky_round_model(&sums, scene->bounds))
        return (dome){0};
    return (dome){sums.content, find_clearance(scene, sums.content)};
}
