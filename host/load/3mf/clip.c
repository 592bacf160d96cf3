/* Clips a lattice to the inside or the outside of a mesh. A beam is cut where its axis crosses the
 * mesh, and each stretch is kept or dropped by the winding number at its middle. */
#include "bvh/bvh.h"
#include "load/3mf/paint.h"
#include "scene/crossing.h"

/* Of the mesh's size. A point this near its surface is on both sides. */
static const double skin = 1e-7;
/* No edge or face of a made thing runs this way. */
static const vec3 askew = {0.5370861555, 0.7258936120, 0.4296735218};

typedef struct clipper {
    package *package;
    shape mesh; /* its arrays are lent */
    bool keeps_inside;
    vec3 center; /* the tree's boxes are about this, in units of `size` */
    double size;
    bvh tree;
    ARRAY(crossing) found;
    ARRAY(double) cuts;
    ARRAY(beam) kept;
} clipper;

static vec3 in_tree(const clipper *clipper, vec3 point) {
    return vec3_scale(vec3_sub(point, clipper->center), 1 / clipper->size);
}

static void triangle_boxes(const void *user, const uint32_t *triangles, uint32_t count,
                           bounds *boxes) {
    const clipper *clipper = user;
    for (uint32_t i = 0; i < count; i++) {
        box3 box = shape_primitive_box(&clipper->mesh, triangles[i]);
        bvh_box rounded;
        vec3_store_floats(in_tree(clipper, box.low), rounded.low);
        vec3_store_floats(in_tree(clipper, box.high), rounded.high);
        boxes[i] = bounds_from_box(&rounded);
    }
}

static bool meets_box(const bvh_box *box, vec3 origin, vec3 direction, double start, double end) {
    for (int axis = 0; axis < 3; axis++) {
        double low =
            (box->low[axis] - BVH_PADDING - vec3_at(origin, axis)) / vec3_at(direction, axis);
        double high =
            (box->high[axis] + BVH_PADDING - vec3_at(origin, axis)) / vec3_at(direction, axis);
        start = fmax(start, fmin(low, high));
        end = fmin(end, fmax(low, high));
    }
    return start <= end;
}

/* Finds the crossings from t = `start` to `end`. Its steps count toward how far the file expands.
 */
static photic_status cross_mesh(clipper *clipper, vec3 origin, vec3 direction, double start,
                                double end, photic_error *error) {
    transform identity = transform_identity();
    shape_line line = shape_line_from(&identity, origin, direction);
    origin = in_tree(clipper, origin);
    direction = vec3_scale(direction, 1 / clipper->size);
    clipper->found.count = 0;
    uint32_t stack[BVH_MAX_DEPTH + 2] = {0};
    for (size_t depth = 1; depth > 0;) {
        const bvh_node *node = &clipper->tree.nodes[stack[--depth]];
        if (!meets_box(&node->box, origin, direction, start, end))
            continue;
        TRY(package_charge(clipper->package, node->count, error));
        for (uint32_t i = node->first; i < node->first + node->count; i++) {
            crossing at[2];
            if (!node->is_leaf)
                stack[depth++] = i;
            else if (shape_crossings(&clipper->mesh, clipper->tree.primitives[i], &line, at) &&
                     at->t > start && at->t < end && !ARRAY_PUSH(clipper->found, *at))
                return FAIL_MEMORY(error);
        }
    }
    return PHOTIC_OK;
}

static photic_status judge_point(clipper *clipper, vec3 point, bool *is_kept, photic_error *error) {
    TRY(cross_mesh(clipper, point, vec3_scale(askew, clipper->size), -skin, INFINITY, error));
    int64_t winding = 0;
    *is_kept = false;
    for (size_t i = 0; i < clipper->found.count; i++) {
        winding += clipper->found.items[i].front ? -1 : 1;
        *is_kept |= clipper->found.items[i].t < skin;
    }
    *is_kept |= (winding > 0) == clipper->keeps_inside;
    return PHOTIC_OK;
}

/* A cut end draws back by its radius, so that its round cap ends where the flat one would. */
static photic_status keep_stretch(clipper *clipper, beam whole, double from, double to,
                                  photic_error *error) {
    double length = vec3_length(vec3_sub(whole.ends[1], whole.ends[0]));
    double most = (to - from) / (from > 0 && to < 1 ? 2 : 1);
    whole.span[0] = from > 0 ? from + fmin(beam_radius_at(&whole, from) / length, most) : 0;
    whole.span[1] = to < 1 ? to - fmin(beam_radius_at(&whole, to) / length, most) : 1;
    TRY(package_charge(clipper->package, sizeof whole, error));
    return ARRAY_PUSH(clipper->kept, whole) ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status find_cuts(clipper *clipper, vec3 start, vec3 axis, photic_error *error) {
    clipper->cuts.count = clipper->found.count = 0;
    if (vec3_length(axis) > 0)
        TRY(cross_mesh(clipper, start, axis, skin, 1 - skin, error));
    for (size_t i = 0; i <= clipper->found.count; i++)
        if (!ARRAY_PUSH(clipper->cuts, i < clipper->found.count ? clipper->found.items[i].t : 1))
            return FAIL_MEMORY(error);
    qsort(clipper->cuts.items, clipper->cuts.count, sizeof(double), compare_doubles);
    return PHOTIC_OK;
}

static photic_status clip_beam(clipper *clipper, const beam *whole, photic_error *error) {
    vec3 axis = vec3_sub(whole->ends[1], whole->ends[0]);
    TRY(find_cuts(clipper, whole->ends[0], axis, error));
    double kept_from = 0, from = 0;
    for (size_t i = 0; i < clipper->cuts.count; i++) {
        double to = clipper->cuts.items[i];
        bool is_kept;
        if (to - from < skin && to < 1) /* the triangles on both sides of an edge */
            continue;
        TRY(judge_point(clipper, vec3_add_scaled(whole->ends[0], axis, (from + to) / 2), &is_kept,
                        error));
        if (!is_kept && from > kept_from)
            TRY(keep_stretch(clipper, *whole, kept_from, from, error));
        kept_from = is_kept ? kept_from : to;
        from = to;
    }
    return kept_from < 1 ? keep_stretch(clipper, *whole, kept_from, 1, error) : PHOTIC_OK;
}

static photic_status clip_all(clipper *clipper, const document_object *object,
                              photic_error *error) {
    box3 bounds = box3_empty();
    for (size_t i = 0; i < clipper->mesh.count; i++)
        bounds = box3_join(bounds, shape_primitive_box(&clipper->mesh, i));
    clipper->center = box3_center(bounds);
    clipper->size = box3_diagonal(bounds);
    if (!isnormal(clipper->size) || !vec3_is_finite(clipper->center))
        return FAIL_INPUT(error, "a clipping mesh has no size, or too great a one");
    TRY(package_charge(clipper->package, clipper->mesh.count * sizeof(bvh_node), error));
    bvh_input input = {.user = clipper,
                       .boxes_of = triangle_boxes,
                       .count = clipper->mesh.count,
                       .groups = {{.end = clipper->mesh.count}},
                       .width = 2,
                       .effort = BVH_QUICK};
    TRY(bvh_build(&input, &clipper->tree, error));
    for (size_t i = 0; i < object->beams.count; i++)
        TRY(clip_beam(clipper, &object->beams.items[i], error));
    return PHOTIC_OK;
}

photic_status lattice_clip(document *document, document_object *object, photic_error *error) {
    if (object->clipping == CLIPPING_NONE)
        return PHOTIC_OK;
    const document_object *knife =
        document_find_object(document, object->key.part, object->clip_id);
    if (!knife || !knife->corners.count || knife->corners.count / 3 >= 1 << 28) {
        omissions_add(&document->omitted, "the clipping of a lattice by a missing mesh");
        return PHOTIC_OK;
    }
    clipper clipper = {.package = &document->package,
                       .mesh = {.kind = SHAPE_TRIANGLES,
                                .count = (uint32_t)(knife->corners.count / 3),
                                .positions = knife->positions.items,
                                .indices = knife->corners.items},
                       .keeps_inside = object->clipping == CLIPPING_INSIDE};
    photic_status status = clip_all(&clipper, object, error);
    bvh_release(&clipper.tree);
    free(clipper.found.items);
    free(clipper.cuts.items);
    free(object->beams.items);
    object->beams.items = clipper.kept.items;
    object->beams.count = object->beams.capacity = clipper.kept.count;
    return status;
}
