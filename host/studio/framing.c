/* Automatic views. Each edge of the picture is a plane through the eye, and the scene's reach along
 * that plane's normal says exactly how near the eye may come. */
#include "scene/access.h"
#include "scene/check.h"
#include "studio/inside.h"
#include "studio/outlook.h"
#include "studio/studio.h"

/* The share of the picture's width or height that the scene fills. A shadow needs room too. */
#define FILL 0.88
#define FILL_WITH_FLOOR 0.74
/* The sine of the lowest light whose shadow is worth making room for. */
#define LOWEST_KEY 0.4
/* Degrees. A longish lens keeps a model's proportions. */
#define FOV_Y 30.0
#define WIDEST_FOV_X 50.0
#define WIDEST_FOV_Y 100.0 /* in a dome */
#define FOV_Y_INDOORS 60.0
#define WIDENING 1.15
#define WIDEST_FRAMED_ANGLE 75.0 /* from the axis of a lens that may see behind itself */

enum {
    /* Between two of these a model reaches at most 3.5% farther, which the margin absorbs. */
    TURNTABLE_STEPS = 12
};

typedef struct subject {
    const body *body;
    vec3 center, up;
    double radius;
    int steps; /* the turns about `up` in which it must fit */
    vec3 key;  /* toward the light whose shadow on the floor counts as part of it, or zero */
} subject;

static double turned_reach(const subject *subject, vec3 direction) {
    /* A point or nothing at all is framed as a ball. */
    if (box3_diagonal(subject->body->bounds) == 0)
        return subject->radius * vec3_length(direction);
    double reach = body_reach(subject->body, subject->center, direction);
    for (int step = 1; step < subject->steps; step++) {
        transform turn = transform_rotation(subject->up, 2 * M_PI * step / subject->steps);
        reach = fmax(
            reach, body_reach(subject->body, subject->center, transform_vector(&turn, direction)));
    }
    return reach;
}

static double subject_reach(const subject *subject, vec3 direction) {
    double reach = turned_reach(subject, direction), rise = vec3_dot(subject->key, subject->up);
    if (rise < LOWEST_KEY)
        return reach;
    /* A point's shadow reaches less far than the point, by this much for each unit of height. */
    double loss = vec3_dot(subject->key, direction) / rise;
    double drop = body_reach(subject->body, subject->center, vec3_scale(subject->up, -1));
    vec3 sheared = vec3_add_scaled(direction, subject->up, -loss);
    return fmax(reach, turned_reach(subject, sheared) - loss * drop);
}

/* Two opposite edges of the picture that touch the subject: their lines are `half_size` either
 * side of `middle`, in the plane through the subject's centre. */
typedef struct span {
    double middle, half_size;
} span;

/* `slope` is the tangent of half the angle between the edges. */
static span subject_span(const subject *subject, vec3 across, vec3 forward, double slope) {
    vec3 lean = vec3_scale(forward, -slope);
    double high = subject_reach(subject, vec3_add(lean, across));
    double low = subject_reach(subject, vec3_sub(lean, across));
    return (span){(high - low) / 2, (high + low) / 2};
}

/* Where the eye goes, from the subject's centre: along right and down, and how far back. */
typedef struct placement {
    double shift[2], distance;
    double pixels_per_unit; /* for an orthographic view */
} placement;

/* Pixels from the optical axis to the nearer edge. */
static double room_along(int axis, const camera_frame *frame, const photic_settings *settings) {
    return axis == 0 ? fmax(1, fmin(frame->cx, settings->width - frame->cx))
                     : fmax(1, fmin(frame->cy, settings->height - frame->cy));
}

/* The tangent of the angle from the axis to a point that is `pixels` along one of the picture's. */
static double slope_to(const camera_frame *frame, double pixels, double focal) {
    if (frame->lens != PHOTIC_RECTILINEAR)
        return tan(fmin(pixels / focal, radians(WIDEST_FRAMED_ANGLE)));
    return frame->orthographic ? 0 : pixels / focal;
}

static placement place(const subject *subject, const camera_frame *frame,
                       const photic_settings *settings) {
    const vec3 across[2] = {frame->right, frame->down};
    const double focal[2] = {frame->fx, frame->fy};
    const double fill = settings->floor ? FILL_WITH_FLOOR : FILL;
    const double room[2] = {fill * room_along(0, frame, settings),
                            fill * room_along(1, frame, settings)};
    /* Outside the scene's ball, so that nothing pokes at the lens. */
    placement result = {.distance = 1.5 * subject->radius, .pixels_per_unit = INFINITY};
    span spans[2];
    for (int axis = 0; axis < 2; axis++) {
        double slope = slope_to(frame, room[axis], focal[axis]);
        spans[axis] = subject_span(subject, across[axis], frame->forward, slope);
        result.pixels_per_unit = fmin(result.pixels_per_unit, room[axis] / spans[axis].half_size);
        if (!frame->orthographic)
            result.distance = fmax(result.distance, spans[axis].half_size / slope);
    }
    for (int axis = 0; axis < 2; axis++) {
        /* With room to spare the subject subtends a smaller angle, and its middle moves. */
        double slope = spans[axis].half_size / result.distance;
        if (!frame->orthographic && slope < 0.99 * slope_to(frame, room[axis], focal[axis]))
            spans[axis] = subject_span(subject, across[axis], frame->forward, slope);
        result.shift[axis] = spans[axis].middle;
    }
    return result;
}

/* Moves sideways, and then back, only as far as the shadow needs. It falls to one side and behind
 * the subject, so the top and the bottom of the picture have room for it already. */
static void fit_shadow(subject subject, const camera_frame *frame, const photic_settings *settings,
                       placement *placed) {
    subject.key = studio_key_direction(subject.body->scene, frame);
    if (vec3_dot(subject.key, subject.up) < LOWEST_KEY ||
        !scene_shows_anything(subject.body->scene))
        return;
    double room = FILL * room_along(0, frame, settings);
    double slope = slope_to(frame, room, frame->fx);
    span whole = subject_span(&subject, frame->right, frame->forward, slope);
    if (subject.steps > 1) /* a turntable's axis stays in the middle */
        whole = (span){placed->shift[0], whole.half_size + fabs(whole.middle - placed->shift[0])};
    placed->pixels_per_unit = fmin(placed->pixels_per_unit, room / whole.half_size);
    if (!frame->orthographic)
        placed->distance = fmax(placed->distance, whole.half_size / slope);
    double slack =
        (frame->orthographic ? room / placed->pixels_per_unit : slope * placed->distance) -
        whole.half_size;
    placed->shift[0] = fmin(fmax(placed->shift[0], whole.middle - slack), whole.middle + slack);
}

static photic_status frame_scene(const photic_scene *scene, const photic_settings *settings,
                                 bool turntable, photic_camera *camera, photic_error *error) {
    camera_frame frame;
    TRY(camera_resolve(camera, settings, &frame, error));
    TRY(survey_begin(scene, error));
    const body *body = survey_body(scene);
    double diagonal = box3_diagonal(body->bounds);
    subject subject = {.body = body,
                       .center = box3_center(body->bounds),
                       .up = vec3_normalize(vec3_from(settings->up)),
                       .radius = diagonal > 0 ? diagonal / 2 : 1,
                       .steps = turntable ? TURNTABLE_STEPS : 1};
    placement placed = place(&subject, &frame, settings);
    if (settings->floor)
        fit_shadow(subject, &frame, settings, &placed);
    vec3 shift =
        vec3_add_scaled(vec3_scale(frame.right, placed.shift[0]), frame.down, placed.shift[1]);
    vec3 target = vec3_add(subject.center, shift);
    vec3 eye = vec3_add_scaled(target, frame.forward, -placed.distance);
    if (turntable) {
        /* Slide the target along the view onto the axis that the subject was turned about. */
        vec3 level =
            vec3_add_scaled(frame.forward, subject.up, -vec3_dot(frame.forward, subject.up));
        double slide = -vec3_dot(shift, level) / vec3_dot(level, level);
        if (fabs(slide) < placed.distance)
            target = vec3_add_scaled(target, frame.forward, slide);
    }
    vec3_store(eye, camera->eye);
    vec3_store(target, camera->target);
    camera->near = 0;
    if (frame.orthographic && isfinite(placed.pixels_per_unit))
        camera->height = settings->height / placed.pixels_per_unit;
    return PHOTIC_OK;
}

static photic_status frame_inside(const photic_scene *scene, const photic_settings *settings,
                                  bool turntable, photic_camera *camera, photic_error *error) {
    TRY(frame_scene(scene, settings, turntable, camera, error));
    inside_keep(&survey_body(scene)->dome, vec3_from(settings->up), turntable, camera);
    return PHOTIC_OK;
}

photic_status photic_scene_frame(const photic_scene *scene, const photic_settings *settings,
                                 bool turntable, photic_camera *camera, photic_error *error) {
    REQUIRE(scene && settings && camera, error);
    return MEASURING(scene, error, frame_inside(scene, settings, turntable, camera, error));
}

static photic_camera default_lens(const photic_settings *settings) {
    photic_camera camera = photic_camera_defaults();
    double widest = tan(radians(WIDEST_FOV_X) / 2) * settings->height / settings->width;
    camera.fov = fmin(FOV_Y, 2 * atan(widest) / radians(1));
    camera.eye[0] = camera.target[0] = NAN;
    return camera;
}

/* A wider lens comes nearer. */
static photic_status come_inside_dome(const photic_scene *scene, const photic_settings *settings,
                                      photic_camera *camera, photic_error *error) {
    const body *body = survey_body(scene);
    if (body->dome.kind == DOME_FILLED)
        camera->fov = FOV_Y_INDOORS;
    while (body->dome.clearance > 0 && camera->fov < WIDEST_FOV_Y &&
           vec3_length(vec3_sub(vec3_from(camera->eye), box3_center(body->bounds))) >
               DOME_ROOM * body->dome.clearance) {
        camera->fov = fmin(camera->fov * WIDENING, WIDEST_FOV_Y);
        TRY(frame_scene(scene, settings, false, camera, error));
    }
    return PHOTIC_OK;
}

static photic_status choose_camera(const photic_scene *scene, const photic_settings *settings,
                                   uint32_t view, photic_camera *camera, photic_error *error) {
    TRY(check_index("view", view, MAX(scene->cameras.count, 1), error));
    TRY(settings_check(settings, error));
    const photic_camera lens =
        scene->cameras.count ? scene->cameras.items[view] : default_lens(settings);
    TRY(survey_begin(scene, error));
    *camera = point_is_given(lens.target) ? lens : body_aim(survey_body(scene), &lens);
    if (point_is_given(lens.eye))
        return PHOTIC_OK;
    world_axes axes = world_axes_about(vec3_from(settings->up));
    vec3_store(outlook_direction(survey_of(scene), &axes), camera->eye);
    vec3_store((vec3){0, 0, 0}, camera->target);
    vec3_store(axes.up, camera->up);
    TRY(frame_scene(scene, settings, false, camera, error));
    if (!scene->cameras.count)
        TRY(come_inside_dome(scene, settings, camera, error));
    inside_keep(&survey_body(scene)->dome, axes.up, false, camera);
    camera->height = lens.height;
    if (point_is_given(lens.target))
        vec3_store(vec3_from(lens.target), camera->target);
    return PHOTIC_OK;
}

photic_status photic_scene_camera(const photic_scene *scene, const photic_settings *settings,
                                  uint32_t view, photic_camera *camera, photic_error *error) {
    REQUIRE(scene && settings && camera, error);
    return MEASURING(scene, error, choose_camera(scene, settings, view, camera, error));
}

static photic_status look_from(const photic_scene *scene, const photic_settings *settings,
                               uint32_t view, vec3 eye, photic_camera *camera,
                               photic_error *error) {
    TRY(check_index("view", view, MAX(scene->cameras.count, 1), error));
    photic_camera lens = photic_camera_defaults();
    lens.target[0] = NAN;
    vec3_store(vec3_from(settings->up), lens.up);
    TRY(survey_begin(scene, error));
    *camera =
        body_aim(survey_body(scene), scene->cameras.count ? &scene->cameras.items[view] : &lens);
    vec3_store(eye, camera->eye);
    camera->near = 0;
    return PHOTIC_OK;
}

photic_status photic_scene_camera_from(const photic_scene *scene, const photic_settings *settings,
                                       uint32_t view, const double eye[3], photic_camera *camera,
                                       photic_error *error) {
    REQUIRE(scene && settings && eye && camera, error);
    return READING(scene, error, look_from(scene, settings, view, vec3_from(eye), camera, error));
}
