/* Ear clipping (Meisters, 1975). Only a corner that is not convex can lie inside an ear, and those
 * are kept in a tree of boxes. Neighbours along the outline are neighbours in space, so the tree
 * needs no sorting. */
#include "load/common/model.h"

enum {
    SMALL_POLYGON = 32, /* needs no allocation, and becomes a fan when it is convex */
    MAX_FULL_SEARCHES = 16,
    TREE_STACK = 64
};

typedef struct point2 {
    double x, y;
} point2;

typedef struct box2 {
    point2 low, high;
} box2;

typedef struct corner {
    point2 point;
    uint32_t previous, next;
    uint32_t next_waiting;
    bool clipped, waiting;
    bool postponed; /* sent to the back of the queue once, so that ears do not form a thin fan */
} corner;

/* A counter-clockwise outline in the plane. */
typedef struct outline {
    corner *corners;
    box2 *tree; /* node i has children 2i and 2i + 1; corner i is the leaf count + i */
    uint32_t count, remaining;
    uint32_t survivor; /* any corner that remains */
    uint32_t first_waiting, last_waiting, waiting_count;
    uint32_t *triangles; /* where the next one goes */
} outline;

static const box2 empty_box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};

static vec3 corner_position(const double *positions, const uint32_t *corners, uint32_t index) {
    return vec3_from(positions + 3 * (size_t)corners[index]);
}

/* Positive when a, b, c turn left. */
static double turn(point2 a, point2 b, point2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static double corner_turn(const outline *outline, uint32_t index) {
    const corner *corners = outline->corners;
    return turn(corners[corners[index].previous].point, corners[index].point,
                corners[corners[index].next].point);
}

static box2 box2_join(box2 a, box2 b) {
    return (box2){{MIN(a.low.x, b.low.x), MIN(a.low.y, b.low.y)},
                  {MAX(a.high.x, b.high.x), MAX(a.high.y, b.high.y)}};
}

static void update_tree(outline *outline, uint32_t index) {
    const corner *corner = &outline->corners[index];
    bool obstacle = !corner->clipped && corner_turn(outline, index) <= 0;
    box2 *tree = outline->tree;
    size_t node = (size_t)outline->count + index;
    if (obstacle == (tree[node].low.x <= tree[node].high.x))
        return;
    tree[node] = obstacle ? (box2){corner->point, corner->point} : empty_box;
    while (node /= 2)
        tree[node] = box2_join(tree[2 * node], tree[2 * node + 1]);
}

static bool box_meets_triangle(box2 box, const point2 triangle[3], box2 bounds) {
    if (box.low.x > bounds.high.x || box.high.x < bounds.low.x || box.low.y > bounds.high.y ||
        box.high.y < bounds.low.y)
        return false;
    for (int side = 0; side < 3; side++) {
        point2 a = triangle[side], b = triangle[(side + 1) % 3];
        point2 innermost = {b.y > a.y ? box.low.x : box.high.x, b.x > a.x ? box.high.y : box.low.y};
        if (turn(a, b, innermost) < 0)
            return false;
    }
    return true;
}

/* A keyhole's bridge visits its two ends twice, and the second visit is no obstacle. */
static bool is_triangle_corner(point2 point, const point2 triangle[3]) {
    for (int i = 0; i < 3; i++)
        if (point.x == triangle[i].x && point.y == triangle[i].y)
            return true;
    return false;
}

static bool is_ear(const outline *outline, uint32_t index) {
    if (corner_turn(outline, index) <= 0)
        return false;
    const corner *corners = outline->corners;
    point2 triangle[3] = {corners[corners[index].previous].point, corners[index].point,
                          corners[corners[index].next].point};
    box2 bounds = empty_box;
    for (int i = 0; i < 3; i++)
        bounds = box2_join(bounds, (box2){triangle[i], triangle[i]});
    size_t stack[TREE_STACK] = {1};
    for (int depth = 1; depth > 0;) {
        size_t node = stack[--depth];
        if (!box_meets_triangle(outline->tree[node], triangle, bounds))
            continue;
        if (node < outline->count) {
            stack[depth++] = 2 * node;
            stack[depth++] = 2 * node + 1;
        } else if (!is_triangle_corner(outline->tree[node].low, triangle)) {
            return false;
        }
    }
    return true;
}

/* A repeated point, or the tip of a spike without width. */
static bool is_dead_end(const outline *outline, uint32_t index) {
    const corner *corners = outline->corners;
    point2 a = corners[corners[index].previous].point, b = corners[index].point;
    point2 c = corners[corners[index].next].point;
    return turn(a, b, c) == 0 && (b.x - a.x) * (c.x - b.x) + (b.y - a.y) * (c.y - b.y) <= 0;
}

static void enqueue(outline *outline, uint32_t index) {
    corner *corner = &outline->corners[index];
    corner->postponed = corner->waiting;
    if (corner->waiting)
        return;
    corner->waiting = true;
    if (outline->waiting_count++)
        outline->corners[outline->last_waiting].next_waiting = index;
    else
        outline->first_waiting = index;
    outline->last_waiting = index;
}

/* Clips a corner, and then any dead ends that this leaves beside it. */
static void clip(outline *outline, uint32_t index) {
    corner *corners = outline->corners;
    while (outline->remaining > 2) {
        uint32_t previous = corners[index].previous, next = corners[index].next;
        *outline->triangles++ = previous;
        *outline->triangles++ = index;
        *outline->triangles++ = next;
        corners[previous].next = next;
        corners[next].previous = previous;
        corners[index].clipped = true;
        outline->remaining--;
        outline->survivor = next;
        update_tree(outline, index);
        update_tree(outline, previous);
        update_tree(outline, next);
        enqueue(outline, previous);
        enqueue(outline, next);
        index = is_dead_end(outline, previous) ? previous : next;
        if (!is_dead_end(outline, index))
            return;
    }
}

static void clip_ears(outline *outline) {
    for (uint32_t i = 0, index = outline->survivor; i < outline->remaining; i++) {
        enqueue(outline, index);
        index = outline->corners[index].next;
    }
    while (outline->waiting_count && outline->remaining > 2) {
        uint32_t index = outline->first_waiting;
        corner *corner = &outline->corners[index];
        outline->first_waiting = corner->next_waiting;
        outline->waiting_count--;
        corner->waiting = false;
        if (corner->clipped)
            continue;
        if (corner->postponed)
            enqueue(outline, index);
        else if (is_dead_end(outline, index) || is_ear(outline, index))
            clip(outline, index);
    }
}

/* An outline that crosses itself may have no ear. The corner that spans least does least harm. */
static uint32_t flattest_corner(const outline *outline) {
    uint32_t best = outline->survivor;
    for (uint32_t i = 0, index = best; i < outline->remaining; i++) {
        if (fabs(corner_turn(outline, index)) < fabs(corner_turn(outline, best)))
            best = index;
        index = outline->corners[index].next;
    }
    return best;
}

static void clip_all(outline *outline) {
    for (size_t node = 0; node < 2 * (size_t)outline->count; node++)
        outline->tree[node] = empty_box;
    for (uint32_t i = 0; i < outline->count; i++)
        update_tree(outline, i);
    for (uint32_t i = 0; i < outline->count; i++)
        if (!outline->corners[i].clipped && is_dead_end(outline, i))
            clip(outline, i);
    for (int search = 0; search < MAX_FULL_SEARCHES && outline->remaining > 2; search++) {
        uint32_t before = outline->remaining;
        clip_ears(outline);
        if (outline->remaining == before)
            clip(outline, flattest_corner(outline));
    }
    while (outline->remaining > 2)
        clip(outline, outline->survivor);
}

/* Drops the axis nearest to the normal. Working from the first corner keeps the digits of a polygon
 * that lies far from the origin. */
static void project(const double *positions, const uint32_t *corners, outline *outline) {
    uint32_t count = outline->count;
    vec3 origin = corner_position(positions, corners, 0), normal = {0}, last = {0};
    for (uint32_t i = 1; i < count; i++) {
        vec3 offset = vec3_sub(corner_position(positions, corners, i), origin);
        normal = vec3_add(normal, vec3_cross(last, offset));
        last = offset;
    }
    int axis = fabs(normal.x) > fabs(normal.y) ? 0 : 1;
    if (fabs(normal.z) > fabs(vec3_at(normal, axis)))
        axis = 2;
    double mirror = vec3_at(normal, axis) < 0 ? -1 : 1;
    for (uint32_t i = 0; i < count; i++) {
        vec3 offset = vec3_sub(corner_position(positions, corners, i), origin);
        outline->corners[i] = (corner){
            .point = {vec3_at(offset, (axis + 1) % 3), mirror * vec3_at(offset, (axis + 2) % 3)},
            .previous = i ? i - 1 : count - 1,
            .next = i + 1 < count ? i + 1 : 0};
    }
}

static void fan(uint32_t apex, uint32_t count, uint32_t *triangles) {
    for (uint32_t i = 1; i + 1 < count; i++) {
        *triangles++ = apex;
        *triangles++ = apex + i;
        *triangles++ = apex + i + 1 < count ? apex + i + 1 : 0;
    }
}

/* Negative when the triangles on either side of the diagonal from a to c face opposite ways. */
static double diagonal_agreement(vec3 a, vec3 b, vec3 c, vec3 d) {
    vec3 diagonal = vec3_sub(c, a);
    return vec3_dot(vec3_cross(vec3_sub(b, a), diagonal), vec3_cross(diagonal, vec3_sub(d, a)));
}

static uint32_t quad_apex(const double *positions, const uint32_t *corners) {
    vec3 a = corner_position(positions, corners, 0), b = corner_position(positions, corners, 1);
    vec3 c = corner_position(positions, corners, 2), d = corner_position(positions, corners, 3);
    return diagonal_agreement(a, b, c, d) < 0 && diagonal_agreement(b, c, d, a) >= 0;
}

static void triangulate_small(const double *positions, const uint32_t *corners, outline outline) {
    corner outline_corners[SMALL_POLYGON];
    box2 tree[2 * SMALL_POLYGON];
    outline.corners = outline_corners;
    outline.tree = tree;
    project(positions, corners, &outline);
    bool convex = true;
    for (uint32_t i = 0; convex && i < outline.count; i++)
        convex = corner_turn(&outline, i) > 0;
    if (convex)
        fan(0, outline.count, outline.triangles);
    else
        clip_all(&outline);
}

photic_status triangulate(const double *positions, const uint32_t *corners, uint32_t corner_count,
                          uint32_t *triangles, photic_error *error) {
    if (corner_count <= 4) {
        fan(corner_count == 4 ? quad_apex(positions, corners) : 0, corner_count, triangles);
        return PHOTIC_OK;
    }
    outline outline = {.count = corner_count, .remaining = corner_count, .triangles = triangles};
    if (corner_count <= SMALL_POLYGON) {
        triangulate_small(positions, corners, outline);
        return PHOTIC_OK;
    }
    outline.corners = memory_allocate(corner_count, sizeof *outline.corners);
    outline.tree = memory_allocate(corner_count, 2 * sizeof *outline.tree);
    bool allocated = outline.corners && outline.tree;
    if (allocated) {
        project(positions, corners, &outline);
        clip_all(&outline);
    }
    free(outline.corners);
    free(outline.tree);
    return allocated ? PHOTIC_OK : FAIL_MEMORY(error);
}
