/* Picks a few points on the lamps by power, looks at the scene from six sides and through its
 * camera, and counts the visible points that get direct light. */
#include "studio/lamps.h"

#include "studio/probe.h"

enum {
    LAMP_POINTS = 16,
    LAMP_RAYS = 128,
    MAP_TEXELS = 509, /* that are read for a map's mean; a prime, so as to miss patterns */
    MOST_WEIGHED = 1 << 16
};

/* Luminances: of the dimmest lamp, and of a white surface that counts as lit, and as readable. */
#define LAMP_RADIANCE 0.5
#define LIT_RADIANCE 0.01
#define READABLE_RADIANCE 0.03
/* Shares of a view. A lit room still has its shadows and its ceiling. */
#define MUCH 0.33
#define LITTLE 0.15
/* Of a lamp's light. A lamp over open ground loses half. */
#define SHUT_IN 0.7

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
    lamps->power += radiance * patch->area;
    while (lamps->spacing > 0 && lamps->count < LAMP_POINTS &&
           lamps->power > ((double)lamps->count + 0.5) * lamps->spacing)
        lamps->points[lamps->count++] = *patch;
}

static void weigh_lamps(const photic_scene *scene, uint64_t placed, lamp_points *lamps) {
    const photic_material *last_material = NULL;
    double radiance = 0;
    for (placed_shape at = {0}; placed_next(scene, &at);) {
        if (at.material != last_material)
            radiance = lamp_radiance(scene, at.material);
        last_material = at.material;
        uint32_t count = at.shape->count, stride = (uint32_t)MIN(placed / MOST_WEIGHED + 1, count);
        for (uint32_t primitive = 0; radiance > 0 && primitive < count; primitive += stride) {
            patch patch = patch_at(&at, primitive);
            weigh_patch(lamps, &patch, radiance * MIN(stride, count - primitive));
        }
    }
}

/* Makes the ray from a hit to the lamp point that gives it most. Gives the radiance of a white
 * surface there, if nothing is in the way. */
static double aim_at_lamp(const lamp_points *lamps, const probe_ray *hit, probe_ray *shadow) {
    vec3 point = probe_point(hit, hit->length * (1 - PROBE_MARGIN));
    double sum = 0;
    double most = 0;
    for (const patch *lamp = lamps->points; lamp < lamps->points + lamps->count; lamp++) {
        double distance = vec3_length(vec3_sub(lamp->center, point));
        vec3 toward = vec3_normalize(vec3_sub(lamp->center, point));
        double facing = lamp->is_solid ? 1 : -vec3_dot(toward, vec3_normalize(lamp->front));
        facing = lamp->material->one_sided ? fmax(facing, 0) : fabs(facing);
        double share = facing * fmax(vec3_dot(toward, hit->normal), 0) / (distance * distance);
        sum += share;
        if (share > most) {
            double gap = distance - (lamp->is_solid ? lamp->radius : 0);
            *shadow = (probe_ray){
                .origin = point, .direction = toward, .length = gap * (1 - PROBE_MARGIN)};
            most = share;
        }
    }
    return most > 0 ? sum * lamps->spacing / M_PI : 0;
}

typedef struct view_shares {
    double lit[PROBE_VIEWS];      /* with the lamps themselves */
    double readable[PROBE_VIEWS]; /* without them */
} view_shares;

/* Gives the mean of the points just short of the lamps. */
static vec3 measure_views(const photic_scene *scene, const lamp_points *lamps, probe_ray *rays,
                          int view_count, view_shares *shares) {
    probe_ray shadows[PROBE_VIEWS * VIEW_RAYS];
    int views[PROBE_VIEWS * VIEW_RAYS];
    double light[PROBE_VIEWS * VIEW_RAYS];
    int seen[PROBE_VIEWS] = {0};
    size_t count = 0;
    probe_trace(scene, false, rays, (size_t)view_count * VIEW_RAYS);
    for (int i = 0; i < view_count * VIEW_RAYS; i++) {
        if (!rays[i].material)
            continue;
        seen[i / VIEW_RAYS]++;
        if (lamp_radiance(scene, rays[i].material) > 0) {
            shares->lit[i / VIEW_RAYS]++;
            continue;
        }
        light[count] = aim_at_lamp(lamps, &rays[i], &shadows[count]);
        shadows[count].is_leaky = rays[i].is_leaky;
        if (light[count] >= LIT_RADIANCE)
            views[count++] = i / VIEW_RAYS;
    }
    probe_trace(scene, false, shadows, count);
    vec3 mean = box3_center(scene->bounds);
    double clear = 0;
    for (size_t i = 0; i < count; i++) {
        if (shadows[i].material && lamp_radiance(scene, shadows[i].material) == 0)
            continue;
        shares->lit[views[i]]++;
        shares->readable[views[i]] += light[i] >= READABLE_RADIANCE;
        vec3 near = probe_point(&shadows[i], 0.92 * shadows[i].length);
        mean = vec3_add_scaled(mean, vec3_sub(near, mean), 1 / ++clear);
    }
    /* A side that shows next to nothing says nothing. */
    for (int view = 0; view < view_count; view++) {
        shares->lit[view] /= MAX(seen[view], GRID);
        shares->readable[view] /= MAX(seen[view], GRID);
    }
    return mean;
}

/* The rays' directions are a spiral over the sphere, dealt out among the points. Fronts and backs
 * are judged apart, since a sign on a wall keeps all the light of one. */
static bool are_shut_in(const photic_scene *scene, const lamp_points *lamps) {
    probe_ray rays[LAMP_RAYS];
    double facings[LAMP_RAYS], surplus[2] = {0};
    for (size_t i = 0; i < LAMP_RAYS; i++) {
        const patch *lamp = &lamps->points[i % lamps->count];
        double z = 1 - (2 * (double)i + 1) / LAMP_RAYS, turn = M_PI * (3 - sqrt(5)) * (double)i;
        vec3 out = {sqrt(1 - z * z) * cos(turn), sqrt(1 - z * z) * sin(turn), z};
        double facing = lamp->is_solid ? 0.5 : vec3_dot(out, vec3_normalize(lamp->front));
        if (facing < 0 && lamp->material->one_sided)
            out = vec3_scale(out, -1), facing = -facing;
        double gap = (lamp->is_solid ? lamp->radius : 0) + PROBE_MARGIN * sqrt(lamp->area);
        rays[i] = (probe_ray){vec3_add_scaled(lamp->center, out, gap), out, .length = INFINITY};
        facings[i] = facing;
    }
    probe_trace(scene, false, rays, LAMP_RAYS);
    for (size_t i = 0; i < LAMP_RAYS; i++)
        surplus[facings[i] < 0] += fabs(facings[i]) * ((rays[i].material != NULL) - SHUT_IN);
    return surplus[0] >= 0 && surplus[1] >= 0;
}

/* Out of doors, only the model's own camera can show that the lamps were meant to do alone. */
static void judge_alone(const view_shares *shares, lamp_survey *survey) {
    for (int view = 0; view < PROBE_VIEWS; view++) {
        double enough = survey->are_shut_in ? MUCH : view == SIDES ? 2 * MUCH : INFINITY;
        survey->alone.lack[view] = shares->readable[view] < enough;
    }
}

/* Gives the best lit side. A room is dark from all the others. */
static int judge_sides(const double *shares, bool *is_room) {
    int best = 0, dark_sides = 0;
    for (int side = 0; side < SIDES; side++) {
        best = shares[side] > shares[best] ? side : best;
        dark_sides += shares[side] < LITTLE;
    }
    *is_room = shares[best] >= MUCH && dark_sides == SIDES - 1;
    return best;
}

static bool has_moved(const body *body, const lamp_points *lamps, const lamp_survey *now) {
    probe_ray rays[PROBE_VIEWS * VIEW_RAYS];
    size_t count = body_aim_probes(body, false, rays);
    for (size_t i = 0; i < count; i++)
        rays[i].is_leaky = true;
    view_shares found = {0};
    vec3 position = measure_views(body->scene, lamps, rays, (int)(count / VIEW_RAYS), &found);
    bool was_room;
    judge_sides(found.lit, &was_room);
    double shift = vec3_length(vec3_sub(position, now->position));
    return was_room != now->is_room || (was_room && shift > 1e-9 * box3_diagonal(body->bounds));
}

static void look_at_scene(const body *body, bool is_cutaway, const lamp_points *lamps,
                          lamp_survey *survey) {
    probe_ray rays[PROBE_VIEWS * VIEW_RAYS];
    view_shares found = {0};
    const double *shares = found.lit;
    bool has_camera = body_aim_probes(body, is_cutaway, rays) == COUNT_OF(rays);
    survey->position = measure_views(body->scene, lamps, rays, SIDES + has_camera, &found);
    int best = judge_sides(shares, &survey->is_room);
    bool slipped = false;
    for (int i = 0; i < (SIDES + has_camera) * VIEW_RAYS; i++)
        slipped |= rays[i].slipped;
    survey->has_moved = slipped && !is_cutaway && has_moved(body, lamps, survey);
    survey->in_view = shares[has_camera ? SIDES : best] >= MUCH;
    survey->opening = side_direction(best);
    survey->are_shut_in = are_shut_in(body->scene, lamps);
    judge_alone(&found, survey);
    if (has_camera)
        survey->alone.camera_forward = rays[COUNT_OF(rays) - 1 - VIEW_RAYS / 2].direction;
}

lamp_survey lamps_survey(const body *body, bool is_cutaway) {
    const photic_scene *scene = body->scene;
    uint64_t placed = kinds_total(scene->placed);
    lamp_points lamps = {0};
    weigh_lamps(scene, placed, &lamps);
    lamp_survey survey = {.any = lamps.power > 0};
    for (int view = 0; view < PROBE_VIEWS; view++)
        survey.alone.lack[view] = 1;
    for (size_t i = 0; i < scene->materials.count; i++)
        survey.glows |= luminance(vec3_from_floats(scene->materials.items[i].emission)) > 0;
    if (!survey.any)
        return survey;
    vec3 size = vec3_sub(body->bounds.high, body->bounds.low);
    double walls = 2 * vec3_dot(size, (vec3){size.y, size.z, size.x});
    survey.strong = lamps.power >= LIT_RADIANCE * walls;
    if (placed > MOST_PROBED) {
        survey.in_view = survey.are_shut_in = survey.strong;
        return survey;
    }
    lamps.spacing = lamps.power / LAMP_POINTS;
    lamps.power = 0;
    weigh_lamps(scene, placed, &lamps);
    look_at_scene(body, is_cutaway, &lamps, &survey);
    return survey;
}
