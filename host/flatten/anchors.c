/* Floats cannot hold a primitive far larger than the detail that stands on it. So each such one
 * that passes near the origin also gets the equation of its surface there, worked out in doubles.
 */
#include "flatten/flat_scene.h"
#include "scene/crossing.h"

/* The surface |W p|^2 + slope . p + height = 0, at any scale. */
typedef struct surface_equation {
    transform curve; /* W */
    vec3 slope;
    double height;
} surface_equation;

static surface_equation plane_of(const shape *shape, uint32_t triangle, const transform *to_local) {
    vec3 normal = shape_area_vector(shape, triangle);
    vec3 origin = vec3_sub(transform_column(to_local, 3), shape_corner(shape, triangle, 0));
    return (surface_equation){.slope = transform_normal(to_local, normal),
                              .height = vec3_dot(normal, origin)};
}

/* That of the sphere or the cylinder which is nearest to the origin. */
static surface_equation quadric_of(const shape *shape, uint32_t solid, const transform *to_local) {
    vec3 start = shape_corner(shape, solid, 0);
    vec3 axis = vec3_sub(shape_corner(shape, solid, shape_corners(shape) - 1), start);
    vec3 away = vec3_sub(transform_column(to_local, 3), start);
    double share = fmin(fmax(vec3_dot(away, axis) / vec3_dot(axis, axis), 0), 1);
    away = vec3_add_scaled(away, axis, -share);
    vec3 along = share > 0 && share < 1 ? vec3_normalize(axis) : (vec3){0, 0, 0};
    vec3 lost = transform_normal(to_local, along);
    surface_equation found = {.slope = vec3_scale(transform_normal(to_local, away), 2),
                              .height =
                                  vec3_dot(away, away) - shape->radii[solid] * shape->radii[solid]};
    for (int row = 0; row < 3; row++)
        vec3_store(vec3_add_scaled(vec3_from(to_local->m[row]), lost, -vec3_at(along, row)),
                   found.curve.m[row]);
    return found;
}

/* False if the primitive has no need of one. */
static bool make_anchor(const leaf_shape *placed, uint32_t primitive, box3 box, bool is_copied,
                        anchor_record *anchor) {
    const shape *shape = placed->shape;
    double size = vec3_largest(vec3_max(box.high, vec3_scale(box.low, -1))), near = size / 64;
    transform to_local;
    if (vec3_largest(vec3_max(box.low, vec3_scale(box.high, -1))) > near ||
        !transform_invert(&placed->to_leaves, &to_local))
        return false;
    surface_equation own = (shape->radii ? quadric_of : plane_of)(shape, primitive, &to_local);
    double scale = 1 / vec3_length(own.slope);
    bool is_exact = is_copied && !shape->radii &&
                    (own.slope.x != 0) + (own.slope.y != 0) + (own.slope.z != 0) == 1;
    if (is_exact || !(fabs(own.height * scale) < near))
        return false;
    *anchor = (anchor_record){.part = placed->part,
                              .primitive = primitive,
                              .height = (float)(own.height * scale),
                              .size = (float)size};
    vec3_store_floats(vec3_scale(own.slope, scale), anchor->slope);
    for (int row = 0; row < 3; row++)
        vec3_store_floats(vec3_scale(vec3_from(own.curve.m[row]), sqrt(scale)), anchor->curve[row]);
    return true;
}

typedef struct anchor_list {
    anchor_record items[MOST_ANCHORS + 1];
    size_t count;
    double least_size; /* in device space */
} anchor_list;

static void add_anchors(const leaf_shape *placed, bool is_copied, anchor_list *list) {
    const shape *shape = placed->shape;
    if (box3_diagonal(transform_box(&placed->to_leaves, shape->bounds)) < list->least_size)
        return;
    double stretch = 0;
    for (int axis = 0; axis < 3; axis++)
        stretch += vec3_length(transform_column(&placed->to_leaves, axis));
    for (uint32_t i = 0; i < shape->count && list->count < MOST_ANCHORS; i++) {
        box3 box = shape_primitive_box(shape, i);
        if (box3_diagonal(box) * stretch < list->least_size)
            continue;
        box = transform_box(&placed->to_leaves, box);
        list->count += box3_diagonal(box) >= list->least_size &&
                       make_anchor(placed, i, box, is_copied, &list->items[list->count]);
    }
}

photic_status flatten_anchors(flat_scene *flat, photic_error *error) {
    const photic_scene *scene = flat->scene;
    /* A ground of many triangles has smaller ones than the scene's size would suggest. */
    scene_detail detail = flat_detail(flat);
    anchor_list list = {.least_size =
                            fmax(detail.grain * VAST_RATIO, detail.spread * CLUSTER_RATIO) / 4 *
                            flat->space.scale};
    flat->anchors_may_move = false;
    for (size_t i = 0; list.least_size > 0 && i < scene->instances.count; i++) {
        const planned_instance *planned = &flat->plan.instances.items[i];
        size_t before = list.count;
        for (uint32_t k = 0; !planned->is_posed && k < scene->instances.items[i].shape_count; k++) {
            leaf_shape placed = copied_shape(flat, i, k);
            add_anchors(&placed, !planned->prototype, &list);
        }
        flat->anchors_may_move |= planned->is_loose && list.count > before;
    }
    flat->features |= list.count ? FEATURE_ANCHORS : 0;
    if (!(flat->features & FEATURE_ANCHORS))
        return PHOTIC_OK;
    list.items[list.count].part = NONE;
    TRY(flat_allocate(flat, BUFFER_ANCHORS, list.count + 1, sizeof *list.items, error));
    memcpy(flat->buffers[BUFFER_ANCHORS].bytes, list.items, (list.count + 1) * sizeof *list.items);
    return PHOTIC_OK;
}
