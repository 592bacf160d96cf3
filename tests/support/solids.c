#include "support/solids.h"

#include <string.h>

/* Floats may misjudge a ray that comes this near to an edge, in scene units. */
static const double MARGIN = 1e-5;

void solid_add_triangle(solid *solid, vec3 a, vec3 b, vec3 c) {
    assert_true(ARRAY_PUSH(solid->points, a));
    assert_true(ARRAY_PUSH(solid->points, b));
    assert_true(ARRAY_PUSH(solid->points, c));
}

void solid_add_sphere(solid *solid, vec3 center, double radius) {
    assert_true(ARRAY_PUSH(solid->points, center));
    assert_true(ARRAY_PUSH(solid->radii, radius));
}

void solid_add_capsule(solid *solid, vec3 start, vec3 end, double radius) {
    solid_add_sphere(solid, start, radius);
    assert_true(ARRAY_PUSH(solid->ends, end));
}

void solid_add_grid(solid *solid, vec3 corner, vec3 across, vec3 along, int side) {
    for (int row = 0; row < side; row++)
        for (int column = 0; column < side; column++) {
            vec3 a = vec3_add_scaled(vec3_add_scaled(corner, across, column), along, row);
            vec3 b = vec3_add(a, across), c = vec3_add(b, along), d = vec3_add(a, along);
            solid_add_triangle(solid, a, b, c);
            solid_add_triangle(solid, a, c, d);
        }
}

world world_create(void) {
    world world = {0};
    assert_ok(photic_scene_create(&world.scene, &test_error));
    return world;
}

void world_release(world *world) {
    for (int i = 0; i < MOST_SOLIDS; i++) {
        free(world->solids[i].points.items);
        free(world->solids[i].radii.items);
        free(world->solids[i].ends.items);
    }
}

uint32_t world_add(world *world, solid solid) {
    const double *points = (const double *)solid.points.items;
    size_t count = solid.points.count;
    uint32_t shape;
    if (solid.ends.count) {
        photic_capsules capsules = {count, points, (const double *)solid.ends.items,
                                    solid.radii.items, NULL};
        assert_ok(photic_scene_add_capsules(world->scene, &capsules, &shape, &test_error));
    } else if (solid.radii.count) {
        photic_spheres spheres = {count, points, solid.radii.items, NULL};
        assert_ok(photic_scene_add_spheres(world->scene, &spheres, &shape, &test_error));
    } else {
        uint32_t *indices = test_calloc(count, sizeof *indices);
        for (uint32_t i = 0; i < count; i++)
            indices[i] = i;
        photic_mesh mesh = {count, count / 3, points, .indices = indices};
        assert_ok(photic_scene_add_mesh(world->scene, &mesh, &shape, &test_error));
        test_free(indices);
    }
    assert_true(shape < MOST_SOLIDS);
    world->solids[shape] = solid;
    return shape;
}

void world_place(world *world, uint32_t shape, uint32_t material, transform to_world) {
    double matrix[16] = {[15] = 1};
    memcpy(matrix, to_world.m, sizeof to_world.m);
    assert_ok(photic_scene_add_instance(world->scene, shape, material, matrix, NULL, &test_error));
    assert_true(world->object_count < MOST_SOLIDS);
    world->objects[world->object_count].shape = shape;
    assert_true(transform_invert(&to_world, &world->objects[world->object_count++].to_local));
}

typedef struct search {
    const photic_ray *ray;
    const transform *to_local;
    vec3 origin, direction; /* in the object's own space */
    int32_t object, primitive;
    true_hit best;
    double first_doubt; /* where the nearest rival or uncertain hit may lie */
} search;

/* `normal` is of unit length, in the object's space. */
static void offer(search *s, double t, vec3 normal, bool grazes) {
    double slack = MARGIN / fabs(vec3_dot(normal, s->direction));
    if (t + slack < s->ray->t_min || t - slack > s->ray->t_max)
        return;
    bool is_doubtful = grazes || t - slack < s->ray->t_min || t + slack > s->ray->t_max;
    if (is_doubtful || t >= s->best.t) {
        s->first_doubt = fmin(s->first_doubt, t - slack);
        return;
    }
    s->first_doubt = fmin(s->first_doubt, s->best.t - s->best.slack);
    s->best = (true_hit){t, slack, s->object, s->primitive,
                         .normal = vec3_normalize(transform_normal(s->to_local, normal))};
}

static void try_triangle(search *s, const vec3 corners[3]) {
    /* The signed distances between the ray's line and each edge's. */
    double low = INFINITY, high = -INFINITY;
    for (int k = 0; k < 3 && (low > -MARGIN || high < MARGIN); k++) {
        vec3 side = vec3_cross(s->direction, vec3_sub(corners[(k + 1) % 3], corners[k]));
        double distance = vec3_dot(vec3_normalize(side), vec3_sub(corners[k], s->origin));
        low = MIN(low, distance), high = MAX(high, distance);
    }
    if (low <= -MARGIN && high >= MARGIN)
        return;
    vec3 normal = vec3_normalize(
        vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    double slope = vec3_dot(normal, s->direction);
    if (slope != 0)
        offer(s, vec3_dot(normal, vec3_sub(corners[0], s->origin)) / slope, normal,
              low < MARGIN && high > -MARGIN);
}

static void try_sphere(search *s, vec3 center, double radius) {
    vec3 start = vec3_sub(s->origin, center);
    double length2 = vec3_dot(s->direction, s->direction);
    double middle = -vec3_dot(start, s->direction) / length2;
    double closest = vec3_length(vec3_add_scaled(start, s->direction, middle));
    if (closest > radius + MARGIN)
        return;
    double half_chord = sqrt(fabs(radius * radius - closest * closest) / length2);
    for (int side = -1; side <= 1; side += 2) {
        double t = middle + side * half_chord;
        offer(s, t, vec3_normalize(vec3_add_scaled(start, s->direction, t)),
              closest > radius - MARGIN);
    }
}

/* From the nearest point of a segment to the ray's point at t. */
static vec3 away_from(const search *s, vec3 start, vec3 axis, double t) {
    vec3 point = vec3_sub(vec3_add_scaled(s->origin, s->direction, t), start);
    return vec3_add_scaled(point, axis,
                           -fmin(fmax(vec3_dot(point, axis) / vec3_dot(axis, axis), 0), 1));
}

/* The distance from the axis falls and then rises along the ray, so halving finds its least value,
 * and where it equals the radius. */
static void try_capsule(search *s, vec3 start, vec3 end, double radius) {
    vec3 axis = vec3_sub(end, start);
    double far = 100 / vec3_length(s->direction), low = -far, high = far;
    for (int i = 0; i < 40; i++) {
        double t = (low + high) / 2;
        *(vec3_dot(away_from(s, start, axis, t), s->direction) < 0 ? &low : &high) = t;
    }
    double closest = vec3_length(away_from(s, start, axis, low));
    for (int side = -1; side <= 1 && closest <= radius + MARGIN; side += 2) {
        double inside = low, outside = side * far;
        for (int i = 0; i < 50; i++) {
            double t = (inside + outside) / 2;
            *(vec3_length(away_from(s, start, axis, t)) < radius ? &inside : &outside) = t;
        }
        offer(s, outside, vec3_normalize(away_from(s, start, axis, outside)),
              closest > radius - MARGIN);
    }
}

true_hit world_trace(const world *world, const photic_ray *ray) {
    search s = {ray, .best = {INFINITY, .object = -1, .primitive = -1}, .first_doubt = INFINITY};
    for (; s.object < (int32_t)world->object_count; s.object++) {
        const solid *solid = &world->solids[world->objects[s.object].shape];
        s.to_local = &world->objects[s.object].to_local;
        s.origin = transform_point(s.to_local, vec3_from_floats(ray->origin));
        s.direction = transform_vector(s.to_local, vec3_from_floats(ray->direction));
        size_t step = solid->radii.count ? 1 : 3;
        for (size_t i = 0; i < solid->points.count; i += step) {
            s.primitive = (int32_t)(i / step);
            if (solid->ends.count)
                try_capsule(&s, solid->points.items[i], solid->ends.items[i],
                            solid->radii.items[i]);
            else if (solid->radii.count)
                try_sphere(&s, solid->points.items[i], solid->radii.items[i]);
            else
                try_triangle(&s, solid->points.items + i);
        }
    }
    s.best.is_close_call = s.first_doubt < s.best.t + s.best.slack;
    return s.best;
}

vec3 random_point(uint64_t *seed, double size) {
    double point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = size * (2 * test_random(seed) - 1);
    return vec3_from(point);
}

transform random_transform(uint64_t *seed, vec3 scale, vec3 place) {
    vec3 axis = vec3_normalize(random_point(seed, 1));
    transform result = transform_rotation(axis, 2 * M_PI * test_random(seed));
    for (int row = 0; row < 3; row++) {
        vec3_store(vec3_mul(vec3_from(result.m[row]), scale), result.m[row]);
        result.m[row][3] = vec3_at(place, row);
    }
    return result;
}
