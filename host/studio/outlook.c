/* The usual view is from the front right and above. It is given up only where it would show much
 * less than another: a slanted board edge on, or a sheet from its hidden side. */
#include "studio/outlook.h"

#include "studio/inside.h"

/* Degrees. */
#define AZIMUTH 32.0
#define SIDEWAYS_AZIMUTH 58.0
#define ELEVATION 20.0
#define OVERHEAD_ELEVATION 50.0
/* The share of both angles that is given up for an upright board, so that it can be read. */
#define FACE_ON_TURN 0.4

/* Shares of what the best view shows: that the usual one must show, that ends all doubt of it after
 * a glance, and that its replacement must show. */
#define ENOUGH 0.6
#define PLAINLY_ENOUGH 0.7
#define GOOD 0.85

typedef struct angles {
    double azimuth, elevation;
} angles;

static double width_along(const body *body, vec3 direction) {
    vec3 center = box3_center(body->bounds);
    return body_reach(body, center, direction) +
           body_reach(body, center, vec3_scale(direction, -1));
}

/* 0 for a model at least `thick` times as thick as it is `wide`, rising to 1 for a flat one. */
static double flatness(double thickness, double wide, double thick) {
    return wide > 0 ? fmax(0, 1 - thickness / (thick * wide)) : 0;
}

/* Turned toward the face of a model that is flat along one of the axes. */
static angles usual_angles(const body *body, const world_axes *axes) {
    double width = width_along(body, axes->right);
    double height = width_along(body, axes->up);
    double depth = width_along(body, axes->front);
    double azimuth = AZIMUTH + (SIDEWAYS_AZIMUTH - AZIMUTH) * flatness(width, depth, 0.7);
    double elevation =
        ELEVATION + (OVERHEAD_ELEVATION - ELEVATION) * flatness(height, fmin(width, depth), 0.5);
    double face_on = 1 - FACE_ON_TURN * flatness(depth, fmin(width, height), 0.4);
    azimuth *= face_on;
    elevation *= face_on;
    /* Something that lies along the diagonal would be seen edge on, so take the other diagonal. */
    if (2.5 * width_along(body, world_direction(axes, azimuth + 90, 0)) <
        width_along(body, world_direction(axes, 90 - azimuth, 0)))
        azimuth = -azimuth;
    return (angles){azimuth, elevation};
}

/* Integrals over the surface, which do not depend on how it is cut into triangles. */
typedef struct moments {
    double area;
    vec3 position, positions[3]; /* the first and second moments */
    vec3 normals[3];             /* the second moment */
    vec3 fronts;                 /* the first, of single-sided surfaces only */
} moments;

static void add_square(vec3 rows[3], vec3 v, double weight) {
    for (int row = 0; row < 3; row++)
        rows[row] = vec3_add_scaled(rows[row], v, weight * vec3_at(v, row));
}

static vec3 times(const vec3 rows[3], vec3 v) {
    return (vec3){vec3_dot(rows[0], v), vec3_dot(rows[1], v), vec3_dot(rows[2], v)};
}

static moments measure(const body *body, patch_effort effort) {
    moments sums = {0};
    vec3 origin = box3_center(body->bounds);
    for (patch_walk walk = patch_walk_over(body->scene, effort); patch_next(&walk);) {
        const patch *patch = &walk.patch;
        double area = patch->area * walk.count;
        if (!(area > 0) || !core_holds(&body->core, patch))
            continue;
        vec3 center = vec3_sub(patch->center, origin);
        sums.area += area;
        sums.position = vec3_add_scaled(sums.position, center, area);
        add_square(sums.positions, center, area);
        for (int i = 0; i < 3 && patch->is_solid; i++) {
            vec3 axis = {i == 0, i == 1, i == 2};
            add_square(sums.positions, axis, area * patch->radius * patch->radius / 3);
            add_square(sums.normals, axis, area);
        }
        for (int i = 0; i < 3; i++)
            add_square(sums.positions, vec3_sub(patch->corners[i], patch->center), area / 12);
        add_square(sums.normals, patch->front, walk.count / patch->area);
        if (patch->material->hide_back)
            sums.fronts = vec3_add_scaled(sums.fronts, patch->front, walk.count);
    }
    if (sums.area > 0)
        add_square(sums.positions, sums.position, -1 / sums.area);
    return sums;
}

/* In proportion to the area of the model's outline from that side, less the share that is hidden.
 * The fronts of a closed surface cancel, so none of it counts as hidden. */
static double shown_from(const moments *sums, vec3 side) {
    const vec3 *c = sums->positions;
    const vec3 adjugate[3] = {vec3_cross(c[1], c[2]), vec3_cross(c[2], c[0]),
                              vec3_cross(c[0], c[1])};
    double outline = sqrt(fmax(vec3_dot(side, times(adjugate, side)), 0));
    double facing = sqrt(fmax(sums->area * vec3_dot(side, times(sums->normals, side)), 0));
    double hidden = -vec3_dot(side, sums->fronts);
    return hidden > 0 ? outline * fmax(1 - hidden / facing, 0) : outline;
}

/* The usual view if it shows `enough`, or else the first good one, with those from the front and
 * from above first. */
static angles choose(const moments *sums, const world_axes *axes, angles usual, double enough) {
    const double azimuths[] = {AZIMUTH, -AZIMUTH, SIDEWAYS_AZIMUTH, -SIDEWAYS_AZIMUTH};
    const double elevations[] = {ELEVATION, OVERHEAD_ELEVATION};
    angles views[2 + 32] = {usual, {usual.azimuth + 180, usual.elevation}};
    for (int i = 0; i < 32; i++)
        views[2 + i] = (angles){azimuths[i % 4] + (i & 8 ? 180 : 0),
                                elevations[i / 4 % 2] * (i & 16 ? -1 : 1)};
    double shown[COUNT_OF(views)], best = 0;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        shown[i] = shown_from(sums, world_direction(axes, views[i].azimuth, views[i].elevation));
        best = fmax(best, shown[i]);
    }
    /* The model's back is the place to go only when its front is hidden. */
    if (vec3_length(sums->fronts) < sums->area / 2)
        shown[1] = 0;
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (shown[i] >= (i ? GOOD : enough) * best)
            return views[i];
    return usual;
}

vec3 outlook_direction(const survey *survey, const world_axes *axes) {
    if (survey->body.dome.kind == DOME_FILLED)
        return inside_direction(&survey->body.dome, axes);
    const lamp_survey *lamps = &survey->lamps;
    if (lamps->is_room && fabs(vec3_dot(lamps->opening, axes->up)) < M_SQRT1_2)
        return lamps->opening;
    angles usual = usual_angles(&survey->body, axes);
    moments sums = measure(&survey->body, PATCH_GLANCE);
    angles view = choose(&sums, axes, usual, PLAINLY_ENOUGH);
    if (view.azimuth != usual.azimuth || view.elevation != usual.elevation) {
        sums = measure(&survey->body, PATCH_CLOSE_LOOK);
        view = choose(&sums, axes, usual, ENOUGH);
    }
    return world_direction(axes, view.azimuth, view.elevation);
}
