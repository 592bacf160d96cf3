/* Picks a few points on the lamps by power, looks at the scene from six sides and through its
 * camera, and counts the visible points that get direct light. */
#include "studio/lamps.h"

#include "scene/camera.h"
#include "studio/probe.h"

enum {
    LAMP_POINTS = 16,
    SIDES = 6,
    VIEWS = SIDES + 1,
    GRID = 5,
    VIEW_RAYS = GRID * GRID,
    MAP_TEXELS = 509,      /* that are read for a map's mean; a prime, so as to miss patterns */
    MOST_PROBED = 1 << 22, /* primitives; a larger scene is judged by its lamps' power alone */
    MOST_WEIGHED = 1 << 16
};

/* Luminances: of the dimmest lamp, and of a white surface that counts as lit. */
#define LAMP_RADIANCE 0.5
#define LIT_RADIANCE 0.01
/* Shares of a view. A lit room still has its shadows and its ceiling. */
#define MUCH 0.33
#define LITTLE 0.15

static double map_mean(const byte_image *image) {
    size_t texels = (size_t)image->width * image->height;
    vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < MAP_TEXELS; i++) {
        const uint8_t *texel = image->pixels + 4 * (i * texels / MAP_TEXELS);
        vec3 color = {srgb_to_linear(texel[0] / 255.0), srgb_to_linear(texel[1] / 255.0),
                      srgb_to_linear(texel[2] / 255.0)};
        sum = vec3_add(sum, color);
    }
    return luminance(sum) / MAP_TEXELS;
}

/* 0 for a material that is no lamp. */
static double lamp_radiance(const photic_scene *scene, const photic_material *material) {
    double radiance = luminance(vec3_from_floats(material->emission));
    int32_t map = material->maps[PHOTIC_MAP_EMISSION].image;
    if (radiance >= LAMP_RADIANCE && map >= 0)
        radiance *= map_mean(&scene->images.items[map]);
    return radiance >= LAMP_RADIANCE ? radiance : 0;
}

typedef struct lamp_points {
    patch points[LAMP_POINTS];
    size_t count;
    double power;   /* radiance times projected area, summed so far */
    double spacing; /* the power that each point stands for; 0 while it is being summed */
} lamp_points;

static void weigh_patch(lamp_points *lamps, const patch *patch, double radiance) {
    lamps->power += radiance * (patch->is_sphere ? M_PI * patch->radius * patch->radius
                                                 : vec3_length(patch_area(patch)));
    while (lamps->spacing > 0 && lamps->count < LAMP_POINTS &&
           lamps->power > ((double)lamps->count + 0.5) * lamps->spacing)
        lamps->points[lamps->count++] = *patch;
}

static void weigh_lamps(const photic_scene *scene, uint64_t placed, lamp_points *lamps) {
    uint32_t last_material = UINT32_MAX;
    double radiance = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *instance = &scene->instances.items[i];
        for (uint32_t s = 0; s < instance->shape_count; s++) {
            const shape *shape = &scene->shapes.items[instance->first_shape + s];
            uint32_t material = instance_material(instance, shape);
            if (material != last_material)
                radiance = lamp_radiance(scene, &scene->materials.items[material]);
            last_material = material;
            uint32_t stride = (uint32_t)MIN(placed / MOST_WEIGHED + 1, shape->count);
            for (uint32_t at = 0; radiance > 0 && at < shape->count; at += stride) {
                patch patch = patch_at(scene, instance, shape, at);
                weigh_patch(lamps, &patch, radiance * MIN(stride, shape->count - at));
            }
        }
    }
}

static vec3 side_direction(int side) {
    return vec3_scale((vec3){side / 2 == 2, side / 2 == 1, side / 2 == 0}, side % 2 ? -1 : 1);
}

/* From -1/2 to 1/2, on a slightly turned grid that no wall lines up with. */
static double grid_offset(int ray, int axis) {
    int cell[2] = {ray % GRID, ray / GRID};
    return (cell[axis] + (cell[1 - axis] + 0.5) / GRID) / GRID - 0.5;
}

static void aim_from_side(box3 bounds, vec3 side, probe_ray *rays) {
    vec3 size = vec3_sub(bounds.high, bounds.low);
    vec3 across[2] = {{side.y, side.z, side.x}, {side.z, side.x, side.y}};
    for (int i = 0; i < VIEW_RAYS; i++) {
        vec3 origin = vec3_add_scaled(box3_center(bounds), side, box3_diagonal(bounds));
        for (int axis = 0; axis < 2; axis++)
            origin = vec3_add_scaled(origin, vec3_mul(across[axis], size), grid_offset(i, axis));
        rays[i] =
            (probe_ray){.origin = origin, .direction = vec3_scale(side, -1), .length = INFINITY};
    }
}

/* False when the scene has no camera in a place of its own. */
static bool aim_from_camera(const photic_scene *scene, probe_ray *rays) {
    camera_frame frame;
    if (scene->cameras.count == 0 || !point_is_given(scene->cameras.items[0].eye))
        return false;
    photic_camera camera = scene_camera_aimed(scene, &scene->cameras.items[0]);
    if (camera_resolve(&camera, &scene->settings, &frame, NULL) != PHOTIC_OK)
        return false;
    for (int i = 0; i < VIEW_RAYS; i++) {
        vec3 aside =
            vec3_add(vec3_scale(frame.right, grid_offset(i, 0) * scene->settings.width / frame.fx),
                     vec3_scale(frame.down, grid_offset(i, 1) * scene->settings.height / frame.fy));
        rays[i] = (probe_ray){.origin = frame.eye, .direction = frame.forward, .length = INFINITY};
        if (frame.orthographic)
            rays[i].origin = vec3_add(frame.eye, aside);
        else
            rays[i].direction = vec3_normalize(vec3_add(frame.forward, aside));
    }
    return true;
}

/* Makes the ray from a hit to the lamp point that gives it most. False when, even with nothing in
 * the way, the lamps leave it dim. */
static bool aim_at_lamp(const lamp_points *lamps, const probe_ray *hit, probe_ray *shadow) {
    const double margin = 1e-6;
    vec3 point = vec3_add_scaled(hit->origin, hit->direction, hit->length * (1 - margin));
    double sum = 0;
    double most = 0;
    for (const patch *lamp = lamps->points; lamp < lamps->points + lamps->count; lamp++) {
        double distance = vec3_length(vec3_sub(lamp->center, point));
        vec3 toward = vec3_normalize(vec3_sub(lamp->center, point));
        double facing = lamp->is_sphere ? 1 : -vec3_dot(toward, vec3_normalize(patch_area(lamp)));
        facing = lamp->material->one_sided ? fmax(facing, 0) : fabs(facing);
        double share = facing * fmax(vec3_dot(toward, hit->normal), 0) / (distance * distance);
        sum += share;
        if (share > most) {
            double gap = distance - (lamp->is_sphere ? lamp->radius : 0);
            *shadow =
                (probe_ray){.origin = point, .direction = toward, .length = gap * (1 - margin)};
            most = share;
        }
    }
    return most > 0 && sum * lamps->spacing / M_PI >= LIT_RADIANCE;
}

/* Sets the lit share of each view, and gives the mean of the points just short of the lamps. */
static vec3 measure_views(const photic_scene *scene, const lamp_points *lamps, probe_ray *rays,
                          int view_count, double *shares) {
    probe_ray shadows[VIEWS * VIEW_RAYS];
    int views[VIEWS * VIEW_RAYS];
    int seen[VIEWS] = {0};
    size_t count = 0;
    probe_trace(scene, rays, (size_t)view_count * VIEW_RAYS);
    for (int i = 0; i < view_count * VIEW_RAYS; i++) {
        if (!rays[i].material)
            continue;
        seen[i / VIEW_RAYS]++;
        if (lamp_radiance(scene, rays[i].material) > 0)
            shares[i / VIEW_RAYS]++;
        else if (aim_at_lamp(lamps, &rays[i], &shadows[count]))
            views[count++] = i / VIEW_RAYS;
    }
    probe_trace(scene, shadows, count);
    vec3 mean = box3_center(scene->bounds);
    double clear = 0;
    for (size_t i = 0; i < count; i++) {
        if (shadows[i].material && lamp_radiance(scene, shadows[i].material) == 0)
            continue;
        shares[views[i]]++;
        vec3 near =
            vec3_add_scaled(shadows[i].origin, shadows[i].direction, 0.92 * shadows[i].length);
        mean = vec3_add_scaled(mean, vec3_sub(near, mean), 1 / ++clear);
    }
    /* A side that shows next to nothing says nothing. */
    for (int view = 0; view < view_count; view++)
        shares[view] /= MAX(seen[view], GRID);
    return mean;
}

static void look_at_scene(const photic_scene *scene, const lamp_points *lamps,
                          lamp_survey *survey) {
    probe_ray rays[VIEWS][VIEW_RAYS];
    double shares[VIEWS] = {0};
    for (int side = 0; side < SIDES; side++)
        aim_from_side(scene->bounds, side_direction(side), rays[side]);
    bool has_camera = aim_from_camera(scene, rays[SIDES]);
    survey->position = measure_views(scene, lamps, (probe_ray *)rays, SIDES + has_camera, shares);
    int best = 0;
    int dark_sides = 0;
    for (int side = 0; side < SIDES; side++) {
        best = shares[side] > shares[best] ? side : best;
        dark_sides += shares[side] < LITTLE;
    }
    survey->in_view = shares[has_camera ? SIDES : best] >= MUCH;
    survey->is_room = shares[best] >= MUCH && dark_sides == SIDES - 1;
    survey->opening = side_direction(best);
}

lamp_survey lamps_survey(const photic_scene *scene) {
    uint64_t placed = kinds_total(scene->placed);
    lamp_points lamps = {0};
    weigh_lamps(scene, placed, &lamps);
    lamp_survey survey = {.any = lamps.power > 0};
    for (size_t i = 0; i < scene->materials.count; i++)
        survey.glows |= luminance(vec3_from_floats(scene->materials.items[i].emission)) > 0;
    if (!survey.any)
        return survey;
    vec3 size = vec3_sub(scene->bounds.high, scene->bounds.low);
    double walls = 2 * vec3_dot(size, (vec3){size.y, size.z, size.x});
    survey.strong = lamps.power >= LIT_RADIANCE * walls;
    if (placed > MOST_PROBED) {
        survey.in_view = survey.strong;
        return survey;
    }
    lamps.spacing = lamps.power / LAMP_POINTS;
    lamps.power = 0;
    weigh_lamps(scene, placed, &lamps);
    look_at_scene(scene, &lamps, &survey);
    return survey;
}
