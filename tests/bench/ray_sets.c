#include "ray_sets.h"

#include "support/testing.h"

enum {
    TILE_WIDTH = 8,
    TILE_HEIGHT = 4,
    BOUNCES = 2
};

static photic_status fill_scene(photic_scene *scene, const photic_mesh *mesh, vec3 position,
                                photic_error *error) {
    photic_material white = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    white.color[0] = white.color[1] = white.color[2] = 1;
    photic_light light = photic_light_defaults(PHOTIC_LIGHT_POINT);
    light.falloff = PHOTIC_FALLOFF_NONE;
    vec3_store(position, light.position);
    const float black[3] = {0};
    uint32_t shape;
    uint32_t material;
    TRY(photic_scene_add_mesh(scene, mesh, &shape, error));
    TRY(photic_scene_add_material(scene, &white, &material, error));
    TRY(photic_scene_add_instance(scene, shape, material, NULL, NULL, error));
    TRY(photic_scene_add_light(scene, &light, error));
    TRY(photic_scene_set_ambient(scene, black, error));
    return photic_scene_set_background(scene, black, error);
}

photic_status scene_from_triangles(const triangles *mesh, vec3 light, photic_scene **scene,
                                   photic_error *error) {
    TRY(photic_scene_create(scene, error));
    double *positions = memory_allocate(3 * mesh->vertex_count, sizeof *positions);
    for (size_t i = 0; i < 3 * mesh->vertex_count; i++)
        positions[i] = mesh->vertices[i];
    photic_mesh given = {.vertex_count = mesh->vertex_count,
                         .triangle_count = mesh->count,
                         .positions = positions,
                         .indices = mesh->indices};
    photic_status status = fill_scene(*scene, &given, light, error);
    free(positions);
    return status;
}

photic_status lit_view_prepare(const photic_scene *scene, const photic_camera *camera,
                               const photic_settings *settings, lit_view *view,
                               photic_error *error) {
    const double offset_share = 1e-5;
    stage prepared;
    TRY(stage_prepare(scene, camera, settings, &prepared, error));
    view->camera = prepared.camera;
    view->width = settings->width;
    view->height = settings->height;
    view->offset = (float)(offset_share * box3_diagonal(scene->bounds));
    return PHOTIC_OK;
}

static ray_set allocate_rays(size_t room) {
    return (ray_set){memory_allocate_aligned(room, sizeof(photic_ray)),
                     memory_allocate_aligned(room, sizeof(photic_hit)), 0};
}

static void add_ray(ray_set *set, vec3 origin, vec3 direction) {
    photic_ray *ray = &set->rays[set->count++];
    vec3_store_floats(origin, ray->origin);
    vec3_store_floats(vec3_normalize(direction), ray->direction);
    ray->t_min = 0;
    ray->t_max = INFINITY;
}

ray_set primary_rays(const embree *peer, const lit_view *view) {
    const camera_frame *camera = &view->camera;
    const size_t tiles_across = view->width / TILE_WIDTH;
    const size_t pixels = (size_t)view->width * view->height;
    ray_set set = allocate_rays(pixels);
    for (size_t i = 0; i < pixels; i++) {
        size_t tile = i / TILE_WIDTH / TILE_HEIGHT;
        size_t column = tile % tiles_across * TILE_WIDTH + i % TILE_WIDTH;
        size_t row = tile / tiles_across * TILE_HEIGHT + i / TILE_WIDTH % TILE_HEIGHT;
        vec3 direction = vec3_add_scaled(camera->forward, camera->right,
                                         ((double)column + 0.5 - camera->cx) / camera->fx);
        add_ray(&set, camera->eye,
                vec3_add_scaled(direction, camera->down,
                                ((double)row + 0.5 - camera->cy) / camera->fy));
    }
    embree_trace(peer, set.rays, set.count, set.expected);
    return set;
}

/* The normal plus a uniform direction is a cosine-weighted one. */
static void add_bounce(ray_set *set, const photic_ray *ray, const photic_hit *hit, float offset,
                       uint64_t *seed) {
    vec3 direction = vec3_from_floats(ray->direction);
    vec3 normal = vec3_normalize(vec3_from_floats(hit->normal));
    normal = vec3_scale(normal, vec3_dot(normal, direction) > 0 ? -1 : 1);
    vec3 point = vec3_add_scaled(vec3_from_floats(ray->origin), direction, hit->t);
    double z = 2 * test_random(seed) - 1;
    double angle = 2 * M_PI * test_random(seed);
    vec3 uniform = {sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
    add_ray(set, vec3_add_scaled(point, normal, offset), vec3_add(normal, uniform));
}

ray_set diffuse_rays(const embree *peer, const lit_view *view, const ray_set *primary) {
    ray_set set = allocate_rays(BOUNCES * primary->count);
    ray_set last = *primary;
    uint64_t seed = 0;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        size_t first = set.count;
        for (size_t i = 0; i < last.count; i++)
            if (isfinite(last.expected[i].t))
                add_bounce(&set, &last.rays[i], &last.expected[i], view->offset, &seed);
        last = (ray_set){set.rays + first, set.expected + first, set.count - first};
        embree_trace(peer, last.rays, last.count, last.expected);
    }
    return set;
}

void ray_set_release(ray_set *set) {
    free(set->rays);
    free(set->expected);
}

size_t count_disagreements(const ray_set *set, const lit_view *view, const photic_hit *hits) {
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++) {
        float expected = set->expected[i].t;
        float allowed = 1e-4F * fminf(expected, hits[i].t) + view->offset;
        count += !(hits[i].t == expected || fabsf(hits[i].t - expected) <= allowed);
    }
    return count;
}
