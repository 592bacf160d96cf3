/* The surface is sorted into cubic shells round its middle. Outer shells are peeled off for as long
 * as that costs a small share of the surface and gains a much closer view. */
#include "studio/body.h"

#include "scene/animation.h"
#include "scene/camera.h"
#include "scene/reach.h"
#include "studio/dome.h"

enum {
    MIDDLE_POINTS = 31,
    CLOUD = 100, /* so many solids in one shape are points, whatever their size */
    OCTAVE = 4,  /* shells, over which the size halves */
    SHELLS = 128 * OCTAVE,
    /* The triangles round a vertex that has gone astray make a spike. Anything else that joins the
     * body to a far part makes that a part of it. */
    SPIKE_OCTAVES = 3,
    SPIKE_TRIANGLES = 16
};

/* Shares of the surface that may be left out: for each factor by which the view then comes closer,
 * and in all. */
#define SHARE_PER_GAIN 0.0025
#define MOST_SHARE 0.3
/* The radius of the largest speck, over its distance from the middle. */
#define SPECK 0.015
/* The length of a hair, over its width. */
#define HAIR 100
/* Room for the faces of a model that have passed for its dome's. */
#define DOME_MARGIN 1.1
/* A glance may be wrong about a share by this factor. */
#define GLANCE_ERROR 3

/* A hair counts by its width alone, or else a spike would outweigh the model. */
static double weight_of(const patch *patch) {
    double longest = 0; /* squared */
    for (int i = 0; i < 3; i++) {
        vec3 edge = vec3_sub(patch->corners[(i + 1) % 3], patch->corners[i]);
        longest = MAX(longest, vec3_dot(edge, edge));
    }
    return longest > 2 * HAIR * patch->area ? 4 * patch->area * patch->area / longest : patch->area;
}

/* The median of a few points that are spread evenly over the surface. */
static vec3 find_middle(const photic_scene *scene) {
    double total = 0, sum = 0, points[3][MIDDLE_POINTS], middle[3];
    for (patch_walk walk = patch_walk_over(scene, PATCH_GLANCE); patch_next(&walk);)
        total += weight_of(&walk.patch) * walk.count;
    size_t count = 0;
    for (patch_walk walk = patch_walk_over(scene, PATCH_GLANCE); patch_next(&walk);) {
        sum += weight_of(&walk.patch) * walk.count;
        for (; count < MIDDLE_POINTS && sum * MIDDLE_POINTS > ((double)count + 0.5) * total;
             count++)
            for (int axis = 0; axis < 3; axis++)
                points[axis][count] = vec3_at(walk.patch.center, axis);
    }
    if (count == 0)
        return box3_center(scene->bounds);
    for (int axis = 0; axis < 3; axis++) {
        qsort(points[axis], count, sizeof(double), compare_doubles);
        middle[axis] = points[axis][count / 2];
    }
    return vec3_from(middle);
}

/* Half the side of the cube round the middle that just holds the point. */
static double remoteness(const body *body, vec3 point) {
    vec3 arm = vec3_max(vec3_sub(point, body->middle), vec3_sub(body->middle, point));
    return MAX(arm.x, MAX(arm.y, arm.z));
}

/* Shell 0 is the outermost. A primitive belongs to the shell of its farthest point. */
typedef struct shell {
    double weight, count;
    double blot;    /* the weight of its triangles, or of its largest solid */
    double bridges; /* how many more triangles cross its outer side than the last shell's */
} shell;

static double shell_size(const body *whole, int index) {
    return whole->half_side * exp2(-(double)index / OCTAVE);
}

static int shell_at(const body *whole, double distance) {
    double index = OCTAVE * log2(whole->half_side / distance);
    return index < SHELLS - 1 ? (int)MAX(index, 0) : SHELLS - 1;
}

/* Gives the whole weight. */
static double fill_shells(const body *whole, patch_effort effort, shell *shells) {
    double total = 0;
    for (patch_walk walk = patch_walk_over(whole->scene, effort); patch_next(&walk);) {
        const patch *patch = &walk.patch;
        double near = INFINITY, far = 0, weight = weight_of(patch);
        for (int i = 0; i < 3; i++) {
            double distance = remoteness(whole, patch->corners[i]) + patch->radius;
            near = MIN(near, distance), far = MAX(far, distance);
        }
        shell *own = &shells[shell_at(whole, far)];
        own->weight += weight * walk.count;
        own->count += walk.count;
        if (!patch->is_solid)
            own->blot += weight * walk.count;
        else if (walk.at.shape->count < CLOUD)
            own->blot = MAX(own->blot, weight);
        own[1].bridges += walk.count;
        shells[shell_at(whole, near) + 1].bridges -= walk.count;
        total += weight * walk.count;
    }
    return total;
}

/* After a glance, this errs toward finding strays. */
static body peel(const body *whole, patch_effort effort) {
    shell shells[SHELLS + 1] = {0};
    bool is_glance = effort == PATCH_GLANCE;
    double total = fill_shells(whole, effort, shells) * (is_glance ? GLANCE_ERROR : 1);
    body kept = *whole;
    double lost = 0, lost_before = 0, count = is_glance, bridges = 0;
    int edge = 0; /* the outermost shell of what is kept so far */
    for (int cut = 1; cut < SHELLS; cut++) {
        const shell *outer = &shells[cut - 1];
        lost += outer->weight, count += outer->count, bridges += shells[cut].bridges;
        double speck = SPECK * shell_size(whole, cut - 1);
        if (lost >= MOST_SHARE * total || (!is_glance && outer->blot > M_PI * speck * speck))
            break;
        /* A stray's nearer corners may lie in these empty shells, and must not count. */
        if (kept.strays && cut - 1 == edge && outer->count == 0)
            kept.half_side = shell_size(whole, edge = cut);
        bool is_severable = is_glance || bridges == 0 ||
                            (cut - edge >= SPIKE_OCTAVES * OCTAVE && bridges <= SPIKE_TRIANGLES);
        double gain = exp2((double)(cut - edge) / OCTAVE);
        if (gain >= 2 && is_severable && lost - lost_before <= SHARE_PER_GAIN * gain * total) {
            kept.strays = (uint64_t)count;
            kept.half_side = shell_size(whole, cut);
            lost_before = lost;
            edge = cut;
        }
    }
    return kept;
}

/* Of the scene as it stands, which an animation's bounds go beyond. */
static box3 bounds_now(const photic_scene *scene) {
    box3 bounds = box3_empty();
    uint64_t visited = 0;
    for (size_t i = 0; scene_is_animated(scene) && i < scene->instances.count; i++)
        bounds = instance_bounds(scene, &scene->instances.items[i], bounds, &visited);
    return vec3_is_finite(bounds.low) ? bounds : scene->bounds;
}

static body cube_round(const photic_scene *scene, vec3 middle, box3 box) {
    body cube = {.scene = scene, .bounds = scene->bounds, .middle = middle};
    cube.half_side = fmax(remoteness(&cube, box.low), remoteness(&cube, box.high));
    return cube;
}

/* Whoever has placed a camera has seen to it that no dome is in the way. */
static body find_cube(const photic_scene *scene) {
    dome dome = scene->cameras.count ? (struct dome){0} : dome_find(scene);
    if (dome.clearance > 0) {
        body inside = cube_round(scene, box3_center(dome.content), dome.content);
        inside.half_side *= DOME_MARGIN;
        inside.clearance = dome.clearance;
        inside.strays = 1;
        return inside;
    }
    body whole = cube_round(scene, find_middle(scene), bounds_now(scene));
    return peel(&whole, PATCH_GLANCE).strays ? peel(&whole, PATCH_CLOSE_LOOK) : whole;
}

static bool holds_point(const void *user, vec3 point) {
    const body *body = user;
    return remoteness(body, point) <= body->half_side;
}

photic_status body_follow_animation(photic_scene *scene, photic_error *error) {
    if (!scene_is_animated(scene))
        return PHOTIC_OK;
    scene_measure(scene);
    body cube = find_cube(scene);
    return cube.strays ? animation_sweep_core(scene->animations.items[0], holds_point, &cube, error)
                       : PHOTIC_OK;
}

body body_find(const photic_scene *scene) {
    body found = find_cube(scene);
    if (!found.strays)
        return found;
    double reaches[2][3];
    for (int side = 0; side < 6; side++) {
        double sign = side % 2 ? 1 : -1;
        vec3 along = vec3_scale((vec3){side / 2 == 0, side / 2 == 1, side / 2 == 2}, sign);
        reaches[side % 2][side / 2] = sign * body_reach(&found, (vec3){0, 0, 0}, along);
    }
    found.bounds = (box3){vec3_from(reaches[0]), vec3_from(reaches[1])};
    return found;
}

/* The larger of `known` and the reach of the shape's vertices that are in the body. */
static double reach_of_part(const body *body, const placed_shape *at, vec3 direction,
                            double known) {
    const transform *to_world = &at->instance->to_world;
    vec3 local = transform_normal(to_world, direction);
    double offset = vec3_dot(transform_column(to_world, 3), direction), length = vec3_length(local);
    for (size_t vertex = 0; vertex < at->shape->vertex_count; vertex++) {
        vec3 point = shape_position(at->shape, vertex);
        double reach =
            offset + vec3_dot(point, local) + shape_radius_at(at->shape, vertex) * length;
        if (reach > known && holds_point(body, transform_point(to_world, point)))
            known = reach;
    }
    return known;
}

double body_reach(const body *body, vec3 origin, vec3 direction) {
    if (!body->strays)
        return scene_reach(body->scene, origin, direction);
    double reach = -INFINITY;
    uint64_t visited = 0;
    const photic_scene *scene = body->scene;
    for (size_t i = 0; scene_is_animated(scene) && i < scene->instances.count; i++)
        if (scene->instances.items[i].animation)
            reach =
                instance_core_reach(scene, &scene->instances.items[i], direction, reach, &visited);
    for (placed_shape at = {0}; placed_next(scene, &at);) {
        if (at.instance->animation)
            continue;
        box3 box = transform_box(&at.instance->to_world, at.shape->bounds);
        instance alone = *at.instance;
        alone.first_shape += at.next_shape - 1;
        alone.shape_count = 1;
        reach = fmax(remoteness(body, box.low), remoteness(body, box.high)) <= body->half_side
                    ? instance_reach(scene, &alone, direction, reach, &visited)
                    : reach_of_part(body, &at, direction, reach);
    }
    return reach - vec3_dot(origin, direction);
}

bool body_holds(const body *body, const patch *patch) {
    for (int i = 0; body->strays && i < 3; i++)
        if (remoteness(body, patch->corners[i]) > body->half_side)
            return false;
    return true;
}

photic_camera body_aim(const body *body, const photic_camera *camera) {
    photic_camera aimed = *camera;
    if (!point_is_given(camera->target))
        vec3_store(box3_center(body->bounds), aimed.target);
    return aimed;
}
