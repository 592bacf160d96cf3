#include "studio/probe.h"

#include "scene/crossing.h"

/* Neighbours in a file mostly lie together, so one ball round this many turns most rays away. */
enum {
    BATCH = 32
};

vec3 side_direction(int side) {
    return vec3_scale((vec3){side / 2 == 2, side / 2 == 1, side / 2 == 0}, side % 2 ? -1 : 1);
}

/* From -1/2 to 1/2, on a slightly turned grid that no wall lines up with. */
static double grid_offset(int ray, int axis) {
    int cell[2] = {ray % GRID, ray / GRID};
    return (cell[axis] + (cell[1 - axis] + 0.5) / GRID) / GRID - 0.5;
}

void probe_aim_from_side(box3 bounds, int side, bool is_sight, probe_ray *rays) {
    vec3 size = vec3_sub(bounds.high, bounds.low), out = side_direction(side);
    vec3 across[2] = {{out.y, out.z, out.x}, {out.z, out.x, out.y}};
    for (int i = 0; i < VIEW_RAYS; i++) {
        vec3 origin = vec3_add_scaled(box3_center(bounds), out, box3_diagonal(bounds));
        for (int axis = 0; axis < 2; axis++)
            origin = vec3_add_scaled(origin, vec3_mul(across[axis], size), grid_offset(i, axis));
        rays[i] = (probe_ray){origin, vec3_scale(out, -1), INFINITY, .is_sight = is_sight};
    }
}

probe_ray probe_through(const camera_frame *frame, double x, double y, bool is_sight) {
    probe_ray ray = {.is_sight = is_sight};
    ray.length = camera_ray(frame, x, y, &ray.origin, &ray.direction) ? INFINITY : 0;
    if (frame->near > 0)
        ray.origin = probe_point(&ray, frame->near / vec3_dot(ray.direction, frame->forward));
    return ray;
}

void probe_aim_from_camera(const camera_frame *frame, const photic_settings *settings,
                           bool is_sight, probe_ray *rays) {
    for (int i = 0; i < VIEW_RAYS; i++) {
        rays[i] = probe_through(frame, (grid_offset(i, 0) + 0.5) * settings->width,
                                (grid_offset(i, 1) + 0.5) * settings->height, is_sight);
    }
}

/* Whether the line meets the ball round a box. */
static bool passes_near(vec3 origin, vec3 direction, box3 box) {
    vec3 aside = vec3_cross(vec3_sub(box3_center(box), origin), direction);
    vec3 size = vec3_sub(box.high, box.low);
    return 4 * vec3_dot(aside, aside) <= vec3_dot(size, size) * vec3_dot(direction, direction);
}

/* The same for the box itself, with room for rounding. */
static bool passes_through(const shape_line *line, box3 box) {
    double pad = 1e-6 * (box3_diagonal(box) + vec3_length(vec3_sub(box.low, line->origin)));
    double enter = -INFINITY, leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double start = vec3_at(line->origin, axis), pace = vec3_at(line->direction, axis);
        double low = (vec3_at(box.low, axis) - pad - start) / pace;
        double high = (vec3_at(box.high, axis) + pad - start) / pace;
        enter = fmax(enter, fmin(low, high)), leave = fmin(leave, fmax(low, high));
    }
    return enter <= leave;
}

/* Release 0.1.0 judged a hit by these products, and so let some probes slip between two triangles.
 * Its checkpoints of such a room have the default light in another place. */
static bool once_missed(const probe_ray *ray, patch triangle) {
    const vec3 *p = triangle.corners, area = triangle.front;
    vec3 point = probe_point(ray, vec3_dot(vec3_sub(triangle.center, ray->origin), area) /
                                      vec3_dot(ray->direction, area));
    bool missed = false;
    for (int i = 0; i < 3 && !triangle.is_solid; i++)
        missed |=
            vec3_dot(vec3_cross(vec3_sub(p[(i + 1) % 3], p[i]), vec3_sub(point, p[i])), area) < 0;
    return missed;
}

static void offer(probe_ray *ray, const crossing *found, const placed_shape *at, uint32_t primitive,
                  const transform *to_object) {
    const photic_material *material = at->material;
    bool is_tie = fabs(found->t - ray->length) < 1e-12 * found->t, slips = false;
    if (is_tie || (found->t > 0 && found->t < ray->length))
        slips = once_missed(ray, patch_at(at, primitive));
    ray->slipped |= slips;
    if (!(found->t > 0 && found->t < ray->length) || (slips && ray->is_leaky))
        return;
    if (ray->is_sight && material->hide_back && !found->front) {
        ray->entry = ray->entry > 0 ? fmin(ray->entry, found->t) : found->t;
        return;
    }
    ray->length = found->t;
    ray->entry = ray->entry < found->t ? ray->entry : 0;
    ray->normal = vec3_scale(vec3_normalize(transform_normal(to_object, found->normal)),
                             found->front ? 1 : -1);
    ray->material = material;
    ray->is_back = !found->front;
}

static void probe_shape(const placed_shape *placed, probe_ray *rays, size_t count) {
    const shape *shape = placed->shape;
    const transform *to_world = &placed->instance->to_world;
    probe_ray *near[MOST_PROBE_RAYS];
    shape_line lines[MOST_PROBE_RAYS];
    size_t near_count = 0;
    box3 bounds = transform_box(to_world, shape->bounds);
    for (probe_ray *ray = rays; ray < rays + count; ray++)
        if (passes_near(ray->origin, ray->direction, bounds))
            near[near_count++] = ray;
    transform to_object;
    if (near_count == 0 || !transform_invert(to_world, &to_object))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < near_count; i++) {
        lines[kept] = shape_line_from(&to_object, near[i]->origin, near[i]->direction);
        if (passes_through(&lines[kept], shape->bounds))
            near[kept++] = near[i];
    }
    for (uint32_t first = 0; kept && first < shape->count; first += BATCH) {
        uint32_t size = MIN(BATCH, shape->count - first);
        box3 boxes[BATCH], all = box3_empty();
        for (uint32_t at = 0; at < size; at++)
            all = box3_join(all, boxes[at] = shape_primitive_box(shape, first + at));
        for (size_t i = 0; i < kept; i++) {
            const shape_line *line = &lines[i];
            if (!passes_near(line->origin, line->direction, all))
                continue;
            for (uint32_t at = 0; at < size; at++) {
                crossing found[2];
                int crossed = passes_near(line->origin, line->direction, boxes[at])
                                  ? shape_crossings(shape, first + at, line, found)
                                  : 0;
                for (int k = 0; k < crossed; k++)
                    offer(near[i], &found[k], placed, first + at, &to_object);
            }
        }
    }
}

static bool is_glass(const photic_material *material) {
    return material->type == PHOTIC_MATERIAL_PHONG
               ? luminance(vec3_from_floats(material->transmission)) > 0.5
               : material->transmission_weight > 0.5;
}

void probe_trace(const photic_scene *scene, bool stop_at_glass, probe_ray *rays, size_t count) {
    for (placed_shape at = {0}; count && placed_next(scene, &at);)
        if (stop_at_glass || !is_glass(at.material))
            probe_shape(&at, rays, count);
}
