/* A wall is a patch whose plane passes far from the shell's centre, as all do that lie on its hull.
 * Some of a model's faces may pass for walls, but they share their corners with faces that do not.
 */
#include "studio/shell.h"

#include "scene/material.h"

enum {
    BINS = 256
};

/* Of a wall's plane from the centre, over the reach of the ellipsoid in the shell's bounds: for a
 * slanted wall, for one that faces along an axis, and for the side of a room that is turned. That
 * is a patch with at least this share of the square on the shell's half diagonal. */
#define WALL_DISTANCE 0.65
#define SQUARE_WALL_DISTANCE 0.9
#define TURNED_WALL_DISTANCE 0.35
#define TURNED_WALL_AREA 0.05
/* Cosines within which a patch faces along an axis: roughly, and exactly. */
#define LEVEL 0.8
#define SQUARE 0.999
/* Shares of the area: that the bounds may leave out on each side, and that speaks for all walls. */
#define CRUMBS 1e-4
#define MOST 0.8
/* A ball covers 0.79 of each side of its bounds. The floor of a room that is turned may cover less,
 * but so does its ceiling. */
#define COVERED 0.65
#define LEAST_COVERED 0.4
/* Where the ground is in doubt, it lies across the scene's own up. */
#define UP_PREFERENCE 1.1

static bool faces_along(const patch *patch, int axis, double cosine) {
    return fabs(vec3_at(patch->front, axis)) > cosine * patch->area;
}

static bool is_square(const patch *patch) {
    return vec3_largest(vec3_max(patch->front, vec3_scale(patch->front, -1))) >
           SQUARE * patch->area;
}

/* From a point, and negative if that is in front of a triangle or outside a solid. */
static double plane_distance(const patch *patch, vec3 point) {
    vec3 arm = vec3_sub(patch->center, point);
    return patch->is_solid ? patch->radius - vec3_length(arm)
                           : vec3_dot(patch->front, arm) / patch->area;
}

/* How much area reaches down and up to each step along an axis. */
typedef struct profile {
    double ends[2][BINS];
} profile;

static int bin_at(box3 bounds, int axis, vec3 point) {
    double low = vec3_at(bounds.low, axis);
    double bin = BINS * (vec3_at(point, axis) - low) / (vec3_at(bounds.high, axis) - low);
    return bin > 0 ? (int)MIN(bin, BINS - 1) : 0;
}

/* Of the bounds' side, at each end. */
static double crumbs_share(const profile *parts, const bool counts[4], int end) {
    double areas[BINS] = {0}, total = 0;
    for (int part = 0; part < 4; part++)
        for (int bin = 0; counts[part] && bin < BINS; bin++)
            areas[bin] += parts[part].ends[end][end ? BINS - 1 - bin : bin],
                total += parts[part].ends[end][bin];
    int bin = 0;
    double allowed = CRUMBS * total;
    while (bin < BINS - 1 && areas[bin] < allowed)
        allowed -= areas[bin++];
    return (double)bin / BINS;
}

/* The bounds leave out specks, and a ground that reaches beyond the walls. */
static void find_bounds(shell *shell, const core *whole, box3 bounds, patch_effort effort) {
    profile profiles[3][4] = {0}; /* along each axis, of what faces along each axis or along none */
    double facing[4] = {0};
    for (patch_walk walk = patch_walk_over(shell->scene, effort); patch_next(&walk);) {
        const patch *patch = &walk.patch;
        if (!core_holds(whole, patch))
            continue;
        int faced = 0;
        while (faced < 3 && !faces_along(patch, faced, LEVEL))
            faced++;
        box3 box = patch_box(patch);
        double area = patch->area * walk.count;
        facing[faced] += area;
        for (int axis = 0; axis < 3; axis++) {
            profiles[axis][faced].ends[0][bin_at(bounds, axis, box.low)] += area;
            profiles[axis][faced].ends[1][bin_at(bounds, axis, box.high)] += area;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        facing[axis] *= fabs(shell->scene->settings.up[axis]) > M_SQRT1_2 ? UP_PREFERENCE : 1;
        shell->ground_axis = facing[axis] > facing[shell->ground_axis] ? axis : shell->ground_axis;
    }
    double cuts[2][3];
    for (int axis = 0; axis < 3; axis++) {
        bool counts[4] = {true, true, true, true};
        counts[shell->ground_axis] = axis == shell->ground_axis;
        for (int end = 0; end < 2; end++)
            cuts[end][axis] = crumbs_share(profiles[axis], counts, end);
    }
    vec3 size = vec3_sub(bounds.high, bounds.low);
    shell->bounds = (box3){vec3_add(bounds.low, vec3_mul(size, vec3_from(cuts[0]))),
                           vec3_sub(bounds.high, vec3_mul(size, vec3_from(cuts[1])))};
}

role shell_role(const shell *shell, const patch *patch) {
    vec3 center = box3_center(shell->bounds), half = vec3_sub(shell->bounds.high, center);
    vec3 arm = vec3_sub(patch->center, center);
    arm = vec3_max(arm, vec3_scale(arm, -1));
    if (!(patch->area > 0) || vec3_largest(vec3_add_scaled(arm, half, -1.01)) > 0)
        return ROLE_OUTSIDE;
    double distance = plane_distance(patch, center);
    if (patch->is_solid)
        return distance > WALL_DISTANCE * vec3_largest(half) ? ROLE_WALL : ROLE_UPRIGHT;
    bool is_level = faces_along(patch, shell->ground_axis, LEVEL);
    bool is_side = !is_level && patch->area > TURNED_WALL_AREA * vec3_dot(half, half);
    double least = is_square(patch) ? SQUARE_WALL_DISTANCE
                   : is_side        ? TURNED_WALL_DISTANCE
                                    : WALL_DISTANCE;
    if (fabs(distance) * patch->area > least * vec3_length(vec3_mul(patch->front, half)))
        return ROLE_WALL;
    return is_level ? ROLE_LEVEL : ROLE_UPRIGHT;
}

typedef struct wall_areas {
    double all, slanted, inward, glowing, one_sided, clear, returned; /* of the side walls */
    double cover[SIDES];
} wall_areas;

static void count_wall(const shell *shell, const patch *wall, double count, wall_areas *sums) {
    double distance = plane_distance(wall, box3_center(shell->bounds));
    for (int side = 0; side < SIDES; side++)
        sums->cover[side] +=
            count *
            (wall->is_solid
                 ? wall->area
                 : fmax(vec3_dot(wall->front, side_direction(side)) * copysign(1, distance), 0));
    if (faces_along(wall, shell->ground_axis, LEVEL))
        return;
    const photic_material *material = wall->material;
    double area = count * wall->area;
    bool is_clear = material->alpha_mode != PHOTIC_OPAQUE && material->alpha < 1;
    sums->all += area;
    sums->slanted += is_square(wall) ? 0 : area;
    sums->inward += distance < 0 ? area : 0;
    sums->glowing += material_looks_lit(material) ? area : 0;
    if (material->type != PHOTIC_MATERIAL_UNLIT)
        sums->returned += area * luminance(vec3_from_floats(material->color)) /
                          (material->maps[PHOTIC_MAP_COLOR].image < 0 ? 1 : 2);
    sums->one_sided += material->hide_back ? area : 0;
    sums->clear += is_clear || material_is_glass(material) ? area : 0;
}

shell shell_measure(const photic_scene *scene, const core *whole, box3 bounds,
                    patch_effort effort) {
    shell found = {.scene = scene, .upright = box3_empty()};
    find_bounds(&found, whole, bounds, effort);
    wall_areas sums = {0};
    for (patch_walk walk = patch_walk_over(scene, effort); patch_next(&walk);) {
        role role = shell_role(&found, &walk.patch);
        if (role == ROLE_WALL)
            count_wall(&found, &walk.patch, walk.count, &sums);
        if (role == ROLE_UPRIGHT)
            found.upright = box3_join(found.upright, patch_box(&walk.patch));
        *(role == ROLE_WALL ? &found.walls : &found.contents) += role ? walk.count : 0;
    }
    found.faces_inward = sums.inward > MOST * sums.all;
    found.faces_outward = sums.inward < (1 - MOST) * sums.all;
    found.is_round = sums.slanted > sums.all / 2;
    found.glows = sums.glowing > MOST * sums.all;
    found.is_one_sided = sums.one_sided > sums.all / 2;
    found.is_clear = sums.clear > sums.all / 2;
    vec3 size = vec3_sub(found.bounds.high, found.bounds.low);
    vec3 faces = {size.y * size.z, size.z * size.x, size.x * size.y};
    for (int side = 0; side < SIDES; side++) {
        double face = fabs(vec3_dot(faces, side_direction(side)));
        double needed =
            fmin(COVERED * face, fmax(LEAST_COVERED * face, MOST * sums.cover[side ^ 1]));
        found.is_open[side] = !(sums.cover[side] > needed);
    }
    found.albedo = sums.all > 0 ? sums.returned / sums.all : 0;
    return found;
}

/* Rough ground may stand in for a floor, though it passes for no wall. */
bool shell_encloses(const shell *shell) {
    int open = 0;
    for (int side = 0; side < SIDES; side++) {
        vec3 out = side_direction(side);
        bool is_below = vec3_at(out, shell->ground_axis) != 0 &&
                        vec3_dot(out, vec3_from(shell->scene->settings.up)) < 0;
        open += !shell->is_open[side] ? 0 : is_below || shell_is_plainly_sky(shell) ? 1 : 2;
    }
    return open <= 1 && !shell->is_clear && (shell->faces_inward || shell->faces_outward);
}

/* A box has no slanted walls: those are of things that stand near one. */
static bool is_wall(const void *user, const patch *patch) {
    const shell *shell = user;
    return (shell->is_round || is_square(patch)) && shell_role(shell, patch) == ROLE_WALL;
}

static patch_walk walk_over_walls(const shell *shell) {
    return patch_walk_through(shell->scene, PATCH_CLOSE_LOOK, (patch_filter){is_wall, shell});
}

/* From a point inside, and so positive whichever way the wall faces. */
static double depth_behind(const shell *shell, const patch *wall, vec3 point) {
    return plane_distance(wall, point) *
           copysign(1, plane_distance(wall, box3_center(shell->bounds)));
}

double shell_clearance(const shell *shell, box3 box) {
    vec3 middle = box3_center(box);
    int axis = shell->ground_axis;
    double least = INFINITY, level = vec3_at(box3_center(shell->bounds), axis);
    double height = vec3_at(shell->bounds.high, axis) - level,
           offset = vec3_at(middle, axis) - level;
    for (patch_walk walk = walk_over_walls(shell); patch_next(&walk);) {
        const patch *wall = &walk.patch;
        bool is_ground = fabs(offset) > height / 2 && faces_along(wall, axis, LEVEL) &&
                         (vec3_at(wall->center, axis) - level) * offset > 0;
        double depth = depth_behind(shell, wall, middle);
        if (!is_ground && depth > box3_diagonal(box) / 2)
            least = fmin(least, depth);
    }
    return isfinite(least) ? least : 0;
}

void shell_exits(const shell *shell, vec3 origin, const vec3 *directions, size_t count, vec3 up,
                 bool turn, double *distances) {
    vec3 center = box3_center(shell->bounds);
    for (size_t i = 0; i < count; i++)
        distances[i] = box3_diagonal(shell->bounds);
    for (patch_walk walk = walk_over_walls(shell); patch_next(&walk);) {
        const patch *wall = &walk.patch;
        vec3 out = vec3_scale(wall->front, copysign(1 / wall->area, plane_distance(wall, center)));
        double tilt = vec3_dot(out, up), depth = depth_behind(shell, wall, origin);
        for (size_t i = 0; i < count && tilt > -LEVEL && depth > 0; i++) {
            double rise = vec3_dot(directions[i], up);
            double approach =
                wall->is_solid ? 1
                : turn         ? tilt * rise + sqrt(fmax((1 - tilt * tilt) * (1 - rise * rise), 0))
                               : vec3_dot(out, directions[i]);
            if (approach > 0)
                distances[i] = fmin(distances[i], depth / approach);
        }
    }
}
