/* A wall is a patch whose plane passes far from the shell's centre, as all do that lie on its hull.
 * The others make the content, but for a flat ground. Some of a model's faces may pass for walls,
 * but they share their corners with faces that do not. */
#include "studio/dome.h"

#include "scene/material.h"

enum {
    MOST_WALLS = 1 << 18, /* more of them make a detailed ball */
    LEAST_CONTENT = 4     /* triangles */
};

/* Of a wall's plane from the centre, over the reach of the ellipsoid in the shell's bounds. */
#define WALL_DISTANCE 0.65
/* The shell's size over the content's: at which the usual camera fits inside, and at which a wide
 * one does. The second serves only for a shell that is plainly a sky. */
#define AMPLE 8
#define TIGHT 4
/* The same for a shell that faces outward, as the skin of a solid does. */
#define VAST 24
/* Shares of the walls: nearly all of them, and those of a floor. */
#define MOST 0.9
#define FLOOR 0.12

typedef struct shell {
    const photic_scene *scene;
    box3 bounds;
    int ground_axis; /* or -1 */
    double ground_level;
} shell;

typedef struct tally {
    box3 content;
    double solids, triangles;
    double volume; /* of the content, signed */
    vec3 area;     /* the sum of its fronts */
    vec3 shadow;   /* the walls' area as seen along each axis, with both sides counted */
    double walls, slanted, glowing, clear, one_sided; /* areas */
    double inward[2]; /* of those that face along an axis, and of the slanted */
} tally;

/* From a point, and negative if that is in front of a triangle or outside a solid. */
static double plane_distance(const patch *patch, vec3 point) {
    vec3 arm = vec3_sub(patch->center, point);
    return patch->is_solid ? patch->radius - vec3_length(arm)
                           : vec3_dot(patch->front, arm) / patch->area;
}

static bool is_wall(const patch *patch, box3 bounds) {
    vec3 half = vec3_scale(vec3_sub(bounds.high, bounds.low), 0.5);
    double distance = plane_distance(patch, box3_center(bounds));
    if (patch->is_solid)
        return distance > WALL_DISTANCE * vec3_largest(half);
    return fabs(distance) * patch->area > WALL_DISTANCE * vec3_length(vec3_mul(patch->front, half));
}

/* The axis that a triangle faces along, or -1. */
static int axis_of(const patch *patch) {
    for (int axis = 0; axis < 3; axis++)
        if (fabs(vec3_at(patch->front, axis)) > 0.999 * patch->area)
            return axis;
    return -1;
}

static bool is_ground(const shell *shell, const patch *patch) {
    return shell->ground_axis >= 0 && axis_of(patch) == shell->ground_axis &&
           fabs(vec3_at(patch->center, shell->ground_axis) - shell->ground_level) <
               1e-6 * box3_diagonal(shell->scene->bounds);
}

static bool glows(const photic_material *material) {
    return material->type == PHOTIC_MATERIAL_UNLIT ||
           vec3_largest(vec3_from_floats(material->emission)) > 0;
}

static box3 patch_box(const patch *patch) {
    vec3 radius = {patch->radius, patch->radius, patch->radius};
    box3 box = box3_empty();
    for (int i = 0; i < 3; i++)
        box = box3_grow(box, patch->corners[i]);
    return (box3){vec3_sub(box.low, radius), vec3_add(box.high, radius)};
}

static void count_wall(tally *sums, const patch *wall, double count, vec3 center) {
    const photic_material *material = wall->material;
    vec3 seen = wall->is_solid ? vec3_scale((vec3){2, 2, 2}, wall->area)
                               : vec3_max(wall->front, vec3_scale(wall->front, -1));
    double area = count * wall->area;
    bool is_clear = material->alpha_mode != PHOTIC_OPAQUE && material->alpha < 1;
    sums->shadow = vec3_add_scaled(sums->shadow, seen, count);
    sums->walls += area;
    sums->slanted += axis_of(wall) < 0 ? area : 0;
    sums->inward[axis_of(wall) < 0] += plane_distance(wall, center) < 0 ? area : 0;
    sums->glowing += glows(material) ? area : 0;
    sums->one_sided += material->hide_back ? area : 0;
    sums->clear += is_clear || material_is_glass(material) ? area : 0;
}

static void count_content(tally *sums, const patch *patch, double count, vec3 center) {
    sums->content = box3_join(sums->content, patch_box(patch));
    *(patch->is_solid ? &sums->solids : &sums->triangles) += count;
    sums->volume += count * vec3_dot(patch->front, vec3_sub(patch->center, center)) / 3;
    sums->area = vec3_add_scaled(sums->area, patch->front, count);
}

/* False as soon as the content is too large. */
static bool take_tally(const shell *shell, patch_effort effort, tally *sums) {
    *sums = (tally){.content = box3_empty()};
    vec3 center = box3_center(shell->bounds);
    double largest = box3_diagonal(shell->bounds) / TIGHT;
    for (patch_walk walk = patch_walk_over(shell->scene, effort); patch_next(&walk);) {
        if (!(walk.patch.area > 0) || is_ground(shell, &walk.patch))
            continue;
        if (is_wall(&walk.patch, shell->bounds)) {
            count_wall(sums, &walk.patch, walk.count, center);
            continue;
        }
        count_content(sums, &walk.patch, walk.count, center);
        if (box3_diagonal(sums->content) > largest)
            return false;
    }
    return true;
}

static bool is_round(const tally *sums) {
    return sums->slanted > sums->walls / 2;
}

/* A round shell's floor may face either way. */
static double inward_share(const tally *sums) {
    return is_round(sums) ? sums->inward[1] / sums->slanted
                          : sums->inward[0] / (sums->walls - sums->slanted);
}

/* A box that faces inward may be a room. */
static bool is_plainly_sky(const tally *sums) {
    return sums->glowing > MOST * sums->walls || (is_round(sums) && inward_share(sums) > MOST);
}

/* A ball covers 1.57 of each side of its bounds and a box 2. Half a ball is open below, where it
 * covers 0.79. Walls with two faces are a vessel's. */
static bool encloses(const tally *sums, box3 bounds) {
    vec3 size = vec3_sub(bounds.high, bounds.low);
    int open = 0;
    for (int axis = 0; axis < 3; axis++) {
        double side = vec3_at(size, (axis + 1) % 3) * vec3_at(size, (axis + 2) % 3);
        double covered = vec3_at(sums->shadow, axis) / side;
        open += covered > 1.3 ? 0 : covered > 0.6 ? 1 : 2;
    }
    return open <= is_plainly_sky(sums) && sums->clear < sums->walls / 2 &&
           fmax(inward_share(sums), 1 - inward_share(sums)) > MOST;
}

/* Faces that turn toward each other make a cavity or a dent. */
static bool is_outward(const tally *sums, box3 bounds) {
    vec3 offset = vec3_sub(box3_center(sums->content), box3_center(bounds));
    return sums->solids > 0 || sums->volume > vec3_dot(sums->area, offset) / 3;
}

/* A solid may have a core, or debris anywhere inside. A sky has its model on its axis. */
static bool is_sky_turned_outward(const tally *sums, box3 bounds) {
    double size = box3_diagonal(sums->content);
    vec3 offset = vec3_sub(box3_center(sums->content), box3_center(bounds));
    int centered = 0;
    for (int axis = 0; axis < 3; axis++)
        centered += fabs(vec3_at(offset, axis)) <= size;
    return centered >= 2 && size <= box3_diagonal(bounds) / VAST && is_outward(sums, bounds);
}

static bool holds_model(const tally *sums, box3 bounds) {
    double size = box3_diagonal(sums->content);
    if (!(size > 0) || (sums->solids == 0 && sums->triangles < LEAST_CONTENT))
        return false;
    if (inward_share(sums) > MOST)
        return is_plainly_sky(sums) || size <= box3_diagonal(bounds) / AMPLE;
    return sums->one_sided < sums->walls / 2 &&
           (is_plainly_sky(sums) || is_sky_turned_outward(sums, bounds));
}

/* 0 unless the content is within every wall and near none but a floor that it stands on, for
 * otherwise it is a knob or a dent of the shell itself. */
static double find_clearance(const shell *shell, const tally *sums) {
    vec3 middle = box3_center(sums->content), center = box3_center(shell->bounds);
    double least = INFINITY, radius = box3_diagonal(sums->content) / 2, near = 0;
    for (patch_walk walk = patch_walk_over(shell->scene, PATCH_CLOSE_LOOK); patch_next(&walk);) {
        const patch *patch = &walk.patch;
        box3 box = patch_box(patch);
        bool is_own = vec3_length(vec3_sub(box3_center(box), middle)) <= radius &&
                      box3_diagonal(box) <= 2.01 * radius;
        if (is_own || !(patch->area > 0) || is_ground(shell, patch) ||
            !is_wall(patch, shell->bounds))
            continue;
        double distance =
            plane_distance(patch, middle) * copysign(1, plane_distance(patch, center));
        if (distance < 0)
            return 0;
        near += distance <= radius ? patch->area * walk.count : 0;
        least = distance <= radius ? least : fmin(least, distance);
    }
    bool stands = near > FLOOR * sums->walls && is_outward(sums, shell->bounds);
    return (near == 0 || stands) && isfinite(least) ? least : 0;
}

static dome try_shell(const shell *shell) {
    tally sums;
    if (!take_tally(shell, PATCH_GLANCE, &sums) || !encloses(&sums, shell->bounds) ||
        (shell->ground_axis >= 0 && !is_plainly_sky(&sums)) ||
        (double)kinds_total(shell->scene->placed) - sums.solids - sums.triangles > MOST_WALLS ||
        !take_tally(shell, PATCH_CLOSE_LOOK, &sums) || !holds_model(&sums, shell->bounds))
        return (dome){0};
    return (dome){sums.content, find_clearance(shell, &sums)};
}

/* The ground is the plane that has most of the area that faces along an axis and is no sky's (Boyer
 * and Moore's vote). False if there is none, or too little sky. */
static bool find_ground(shell *shell) {
    const photic_scene *scene = shell->scene;
    double lead = 0, sky = 0, total = 0;
    for (patch_walk walk = patch_walk_over(scene, PATCH_GLANCE); patch_next(&walk);) {
        const patch *patch = &walk.patch;
        double area = patch->area * walk.count;
        int axis = axis_of(patch);
        total += area;
        if (axis >= 0 && !(glows(patch->material) && is_wall(patch, scene->bounds))) {
            lead += is_ground(shell, patch) ? area : -area;
            if (lead < 0)
                *shell = (struct shell){scene, scene->bounds, axis, vec3_at(patch->center, axis)};
            lead = fabs(lead);
        } else if (glows(patch->material) ||
                   plane_distance(patch, box3_center(scene->bounds)) < 0) {
            sky += patch->is_solid && !glows(patch->material) ? 0 : area;
        }
    }
    if (shell->ground_axis < 0 || sky < FLOOR * total)
        return false;
    shell->bounds = box3_empty();
    for (patch_walk walk = patch_walk_over(scene, PATCH_GLANCE); patch_next(&walk);)
        if (!is_ground(shell, &walk.patch))
            shell->bounds = box3_join(shell->bounds, patch_box(&walk.patch));
    return true;
}

dome dome_find(const photic_scene *scene) {
    shell shell = {scene, scene->bounds, .ground_axis = -1};
    dome found = try_shell(&shell);
    return found.clearance > 0 || !find_ground(&shell) ? found : try_shell(&shell);
}
