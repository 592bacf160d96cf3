/* The sky and the backdrop of a scene that has none. */
#include "studio/studio.h"

static const vec3 LIGHT_BACKDROP = {0.86, 0.87, 0.89};
/* For a pale model, which would vanish on the light one. */
static const vec3 SLATE_BACKDROP = {0.04, 0.048, 0.065};
/* A background darker than this would light nothing, so it is taken as a backdrop only. */
#define NEAR_BLACK 0.05
/* Beside a model's own lights. Metal shows nothing without a sky. */
#define DIMMEST_SKY 0.3

/* The soft sky's key light, in degrees right of the camera and above the horizon. A lower one
 * throws the floor's shadow across the edge of an automatic view, where it is cut off. */
#define KEY_AZIMUTH (-45.0)
#define KEY_ELEVATION 58.0

static double smoothstep(double from, double to, double x) {
    double t = fmin(fmax((x - from) / (to - from), 0), 1);
    return t * t * (3 - 2 * t);
}

static vec3 mix(vec3 a, vec3 b, double t) {
    return vec3_add_scaled(a, vec3_sub(b, a), t);
}

/* A grey ground, a cool dome and one broad warm light. The camera stands on the sky's +z side. */
static void paint_sky(float *pixels) {
    const vec3 ground = {0.15, 0.145, 0.14};
    const vec3 horizon = {0.33, 0.34, 0.36};
    const vec3 zenith = {0.22, 0.245, 0.29};
    const vec3 key_color = {4.3, 4.05, 3.65};
    const world_axes axes = world_axes_about((vec3){0, 1, 0});
    const vec3 key = world_direction(&axes, KEY_AZIMUTH, KEY_ELEVATION);
    vec3 columns[SKY_WIDTH];
    for (int column = 0; column < SKY_WIDTH; column++)
        columns[column] = world_direction(&axes, -360 * (column + 0.5) / SKY_WIDTH, 0);
    for (int row = 0; row < SKY_HEIGHT; row++) {
        double height = cos(M_PI * (row + 0.5) / SKY_HEIGHT);
        double level = sqrt(1 - height * height);
        vec3 dome = mix(ground, mix(horizon, zenith, height), smoothstep(-0.25, 0.1, height));
        for (int column = 0; column < SKY_WIDTH; column++, pixels += 3) {
            double toward_key = level * vec3_dot(columns[column], key) + height * key.y;
            vec3_store_floats(vec3_add_scaled(dome, key_color, smoothstep(0.86, 0.96, toward_key)),
                              pixels);
        }
    }
}

/* Turns the sky counter-clockwise about the zenith. */
static void turn_sky(stage *stage, double degrees) {
    world_axes axes = world_axes_about(vec3_from(stage->settings.up));
    stage->sky_axes[1] = axes.up;
    stage->sky_axes[2] = world_direction(&axes, degrees, 0);
    stage->sky_axes[0] = vec3_cross(axes.up, stage->sky_axes[2]);
}

static void use_soft_sky(stage *stage, vec3 backdrop) {
    /* The camera's right stays level even when it looks straight down. */
    world_axes axes = world_axes_about(vec3_from(stage->settings.up));
    vec3 right = stage->camera.right;
    turn_sky(stage, atan2(-vec3_dot(right, axes.front), vec3_dot(right, axes.right)) / radians(1));
    stage->sky = survey_sky(stage->scene, paint_sky);
    stage->has_backdrop = true;
    stage->backdrop = backdrop;
}

/* Whoever placed a camera and lamps against black meant them to be the only light. */
static bool has_staged_lamps(const photic_scene *scene) {
    return survey_of(scene)->lamps.any && scene->background_given && scene->cameras.count;
}

bool studio_lamps_fill_view(const stage *stage) {
    const lamp_survey *lamps = &survey_of(stage->scene)->lamps;
    return has_staged_lamps(stage->scene) || lamps->in_view ||
           (lamps->strong && stage_is_indoors(stage));
}

double studio_lamps_lack(const stage *stage) {
    if (!stage->scene->is_lone_model)
        return !studio_lamps_fill_view(stage);
    const lamp_survey *lamps = &survey_of(stage->scene)->lamps;
    if (has_staged_lamps(stage->scene) ||
        (lamps->strong && lamps->are_shut_in && stage_is_indoors(stage)))
        return 0;
    /* The sky comes up as the camera goes round to a room's dark outside. */
    return smoothstep(0.4, 0.9, own_light_lack(&lamps->alone, stage->camera.forward));
}

void studio_choose_sky(stage *stage) {
    const photic_scene *scene = stage->scene;
    vec3 background = vec3_from_floats(scene->background);
    bool path = stage->settings.integrator == PHOTIC_PATH;
    turn_sky(stage, scene->sky.pixels ? scene->sky_rotation : 0);
    if (scene->sky.pixels) {
        stage->sky = &scene->sky;
        stage->sky_color = vec3_scale((vec3){1, 1, 1}, scene->sky_strength);
        return;
    }
    stage->sky_color = background;
    if (scene->lights_given)
        return;
    if (scene->background_given && (!path || vec3_largest(background) >= NEAR_BLACK))
        return;
    double lack = path && scene->lights.count == 0 ? studio_lamps_lack(stage) : 1;
    if (lack == 0)
        return;
    const survey *survey = survey_of(scene);
    vec3 backdrop = vec3_scale(survey->is_pale ? SLATE_BACKDROP : LIGHT_BACKDROP, lack);
    double strength = path ? stage_default_strength(stage) : 1;
    /* A model that is well lit for its own camera is a finished scene, and keeps its black. */
    const own_light *own = &survey->own_light;
    bool is_staged = path && vec3_length(own->camera_forward) > 0 && own->lack[SIDES] == 0;
    if (is_staged && strength == 0)
        return;
    use_soft_sky(stage, scene->background_given || is_staged ? background : backdrop);
    strength = is_staged ? strength : lack * fmax(strength, DIMMEST_SKY);
    stage->sky_color = (vec3){strength, strength, strength};
}
