/* Media make no difference as long as a ray is never in two solids, leaves each that it enters, and
 * meets nothing inside one that absorbs. That is known of convex solids that stand apart. */
#include "checkpoint/glass.h"

#include "scene/crossing.h"
#include "scene/material.h"
#include "studio/patch.h"

/* Pairs of things that may be compared for a view. */
#define MOST_PAIRS 4e6

/* Of a solid's size: two that overlap by no more only touch. */
#define SLACK 1e-6

/* Past this many surfaces, `phong` joins the faint rays of glass to the others. */
#define MOST_PLAIN_DEPTH 5

/* It lies in both the box and the ball. */
typedef struct room {
    box3 box;
    vec3 center;
    double radius;
} room;

static bool is_convex_solid(const shape *mesh) {
    double size = box3_diagonal(mesh->bounds);
    vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < mesh->count; i++) {
        vec3 area = shape_area_vector(mesh, i), corner = shape_corner(mesh, i, 0);
        sum = vec3_add(sum, area);
        double most = SLACK * size * vec3_length(area);
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            if (vec3_dot(area, vec3_sub(shape_position(mesh, vertex), corner)) > most)
                return false;
    }
    return vec3_length(sum) <= SLACK * size * size;
}

static bool scales_evenly(const transform *to_world) {
    double scale = cbrt(fabs(transform_determinant(to_world)));
    for (int axis = 0; axis < 3; axis++)
        if (vec3_length(transform_column(to_world, axis)) > (1 + SLACK / 8) * scale)
            return false;
    return true;
}

/* Of a whole mesh, or of one solid primitive. */
static room room_of(const placed_shape *at, uint32_t primitive) {
    const transform *to_world = &at->instance->to_world;
    bool is_mesh = at->shape->kind == SHAPE_TRIANGLES;
    box3 box = transform_box(to_world, is_mesh ? at->shape->bounds
                                               : shape_primitive_box(at->shape, primitive));
    bool is_ball = at->shape->kind == SHAPE_SPHERES && scales_evenly(to_world);
    return (room){box, box3_center(box),
                  is_ball ? patch_at(at, primitive).radius : box3_diagonal(box) / 2};
}

static uint32_t room_count(const shape *shape) {
    return shape->kind == SHAPE_TRIANGLES ? 1 : shape->count;
}

static double distance_to(box3 box, vec3 point) {
    return vec3_length(vec3_sub(point, vec3_min(vec3_max(point, box.low), box.high)));
}

static bool may_overlap(const room *a, const room *b) {
    double slack = SLACK * fmin(a->radius, b->radius);
    vec3 gaps = vec3_max(vec3_sub(a->box.low, b->box.high), vec3_sub(b->box.low, a->box.high));
    return vec3_largest(gaps) < slack &&
           vec3_length(vec3_sub(a->center, b->center)) < a->radius + b->radius - slack &&
           distance_to(a->box, b->center) < b->radius - slack &&
           distance_to(b->box, a->center) < a->radius - slack;
}

/* Only other glass counts, unless it absorbs. */
static bool stands_apart(const photic_scene *scene, const placed_shape *own, uint32_t primitive) {
    room taken = room_of(own, primitive);
    bool absorbs = vec3_largest(vec3_from_floats(own->material->absorption)) > 0;
    for (placed_shape at = {0}; placed_next(scene, &at);) {
        bool is_own = at.instance == own->instance && at.shape == own->shape;
        if (!absorbs && !material_is_glass(at.material))
            continue;
        for (uint32_t i = 0; i < room_count(at.shape); i++) {
            room other = room_of(&at, i);
            if (!(is_own && i == primitive) && may_overlap(&taken, &other))
                return false;
        }
    }
    return true;
}

bool glass_has_changed(const stage *stage) {
    const photic_scene *scene = stage->scene;
    bool is_path = stage->settings.integrator == PHOTIC_PATH;
    bool shows_more = stage->has_backdrop || stage->settings.floor || stage->settings.transparent ||
                      (is_path && (scene->lights.count || stage->rig_count));
    double rooms = 0, pairs = 0;
    for (placed_shape at = {0}; placed_next(scene, &at);)
        rooms += room_count(at.shape);
    for (placed_shape at = {0}; placed_next(scene, &at);) {
        if (!material_is_glass(at.material))
            continue;
        bool is_solid = material_is_solid_glass(at.material);
        if (shows_more || (is_path ? !is_solid : stage->settings.max_depth > MOST_PLAIN_DEPTH))
            return true;
        if (!is_solid)
            continue;
        bool is_mesh = at.shape->kind == SHAPE_TRIANGLES;
        pairs += rooms * room_count(at.shape) +
                 (double)is_mesh * at.shape->count * at.shape->vertex_count;
        if (pairs > MOST_PAIRS || at.material->hide_back ||
            at.material->alpha_mode != PHOTIC_OPAQUE || (is_mesh && !is_convex_solid(at.shape)))
            return true;
        for (uint32_t i = 0; i < room_count(at.shape); i++)
            if (!stands_apart(scene, &at, i))
                return true;
    }
    return false;
}
