/* The default lights. Each costs a shadow ray, so there are three at most. */
#include "studio/studio.h"

/* A light at so many degrees right of the camera and above it. */
typedef struct rig_light {
    double azimuth, elevation;
    vec3 color;
} rig_light;

/* Key, fill and rim. The last two are level with the floor in the automatic view, so that the key
 * alone casts a shadow there. */
static const rig_light RIG[] = {
    {-43, 36, {0.88, 0.83, 0.75}},
    {45, -15, {0.16, 0.18, 0.21}},
    {135, 14, {0.26, 0.27, 0.30}},
};

static const vec3 COOL_WHITE = {0.92, 0.96, 1};

#define AMBIENT 0.14
#define CLAY_ALBEDO 0.5
/* Under `ao` the ambient light does the modelling, and the rig steps back. */
#define AO_AMBIENT 0.72
#define AO_AMBIENT_WITH_LIGHTS 0.25
#define AO_RIG 0.4

static vec3 toward(const camera_frame *camera, const rig_light *light) {
    const world_axes axes = {camera->right, vec3_scale(camera->down, -1),
                             vec3_scale(camera->forward, -1)};
    return world_direction(&axes, light->azimuth, light->elevation);
}

/* The soft sky's key light stands on the same side and higher, so its shadow is within this one. */
vec3 studio_key_direction(const photic_scene *scene, const camera_frame *camera) {
    if (scene->lights_given || scene->lights.count || survey_of(scene)->lamps.is_room)
        return (vec3){0, 0, 0};
    return toward(camera, &RIG[0]);
}

static void add_distant_light(stage *stage, const rig_light *wanted, double strength) {
    photic_light *light = &stage->rig[stage->rig_count++];
    *light = photic_light_defaults(PHOTIC_LIGHT_DIRECTIONAL);
    vec3_store(vec3_scale(toward(&stage->camera, wanted), -1), light->direction);
    vec3_store(vec3_scale(wanted->color, strength), light->color);
}

/* A light that does not fade, so that it suits a room of any size. */
static void add_bulb(stage *stage, vec3 position, vec3 color, double strength) {
    photic_light *light = &stage->rig[stage->rig_count++];
    *light = photic_light_defaults(PHOTIC_LIGHT_POINT);
    light->falloff = PHOTIC_FALLOFF_NONE;
    vec3_store(position, light->position);
    vec3_store(vec3_scale(color, strength), light->color);
}

/* Above the eye, ahead and to the left, by parts of the height that is left over it. */
static vec3 overhead(const stage *stage) {
    const camera_frame *camera = &stage->camera;
    vec3 up = vec3_from(stage->settings.up);
    box3 bounds = survey_body(stage->scene)->bounds;
    vec3 low = vec3_mul(vec3_sub(bounds.low, camera->eye), up);
    vec3 high = vec3_mul(vec3_sub(bounds.high, camera->eye), up);
    double headroom = vec3_dot(vec3_max(low, high), (vec3){1, 1, 1});
    vec3 offset = vec3_add_scaled(vec3_add(up, camera->forward), camera->right, -0.15);
    return vec3_add_scaled(camera->eye, offset, 0.4 * headroom);
}

/* Three bulbs, high on the left and right and low in front. They stay where they are as the camera
 * goes round, as a room's lights do. */
static void light_cutaway(stage *stage, double strength) {
    static const struct {
        vec3 place; /* along the model's right, up and front, in shares of its size */
        double strength;
    } BULBS[] = {{{-0.2, 0.25, 0.2}, 0.55}, {{0.25, 0.25, -0.1}, 0.3}, {{0.25, 0, 0.35}, 0.3}};
    const survey *survey = survey_of(stage->scene);
    box3 bounds = survey->body.bounds;
    world_axes axes = world_axes_about(vec3_from(stage->settings.up));
    /* Under `path` the walls fill the shadows, and more bulbs would leave the room flat. */
    bool is_path = stage->settings.integrator == PHOTIC_PATH;
    for (size_t i = 0; i < (is_path ? 1 : COUNT_OF(BULBS)); i++) {
        vec3 place = BULBS[i].place;
        vec3 shares =
            vec3_add_scaled(vec3_add_scaled(vec3_scale(axes.right, place.x), axes.up, place.y),
                            axes.front, place.z);
        vec3 wanted =
            vec3_add(box3_center(bounds), vec3_mul(shares, vec3_sub(bounds.high, bounds.low)));
        add_bulb(stage, cutaway_open_point_near(&survey->cutaway, wanted),
                 i || is_path ? COOL_WHITE : RIG[0].color, BULBS[i].strength * strength);
    }
    /* The room has a floor of its own, and would shade all of another from these lights. */
    stage->settings.floor = false;
}

/* The rig, as bulbs just within the dome. */
static void light_dome(stage *stage, size_t count, double strength) {
    const body *body = survey_body(stage->scene);
    /* Under `path` the dome returns the light again and again. */
    if (stage->settings.integrator == PHOTIC_PATH)
        strength *= fmin(fmax((1 - body->dome.shell.albedo) / (1 - CLAY_ALBEDO), 0.2), 1);
    for (size_t i = 0; i < count; i++)
        add_bulb(stage,
                 vec3_add_scaled(box3_center(body->bounds), toward(&stage->camera, &RIG[i]),
                                 DOME_ROOM * body->dome.clearance),
                 RIG[i].color, strength);
}

/* Walls would block distant lights, so a room gets a bulb, and one at the eye that nothing in view
 * can hide from. */
static void build_rig(stage *stage, double share) {
    double need = stage_default_strength(stage), strength = share * need;
    if (need == 0)
        return;
    const lamp_survey *lamps = &survey_of(stage->scene)->lamps;
    if (lamps->is_room) {
        add_bulb(stage, lamps->position, RIG[0].color, 0.75 * strength);
        add_bulb(stage, stage->camera.eye, COOL_WHITE, 0.28 * strength);
    } else if (stage_looks_into_cutaway(stage)) {
        light_cutaway(stage, strength);
    } else if (stage_is_in_dome(stage)) {
        light_dome(stage, COUNT_OF(RIG), strength);
    } else if (stage_is_indoors(stage)) {
        add_distant_light(stage, &RIG[0], 0.5 * strength);
        add_bulb(stage, overhead(stage), RIG[0].color, 0.7 * need);
        add_bulb(stage, stage->camera.eye, COOL_WHITE, 0.45 * strength);
    } else {
        for (size_t i = 0; i < COUNT_OF(RIG); i++)
            add_distant_light(stage, &RIG[i], strength);
    }
}

/* Under `path` the default sky cannot reach into a room, which would be black if nothing glowed. */
static void light_dark_room(stage *stage) {
    const photic_scene *scene = stage->scene;
    double need = scene->lights_given ? 0 : stage_default_strength(stage);
    if (need == 0)
        return;
    const lamp_survey *lamps = &survey_of(scene)->lamps;
    /* In a scene that someone has staged, even the faintest glow may be meant as the light. */
    bool is_lone = scene->is_lone_model;
    need *= is_lone ? studio_lamps_lack(stage) : 1;
    if (need > 0 && stage_looks_into_cutaway(stage) && (is_lone || !lamps->in_view))
        light_cutaway(stage, 0.75 * need);
    else if (need > 0 && stage_is_in_dome(stage) && (is_lone || !lamps->glows))
        light_dome(stage, 2, 0.75 * need); /* the dome itself fills the shadows */
    if (need == 0 || !stage->has_backdrop || scene->background_given || !stage_is_indoors(stage) ||
        (lamps->glows && !is_lone))
        return;
    add_bulb(stage, overhead(stage), RIG[0].color, 0.55 * need);
    add_bulb(stage, stage->camera.eye, COOL_WHITE, 0.15 * need);
}

void studio_choose_lights(stage *stage) {
    const photic_scene *scene = stage->scene;
    if (stage->settings.integrator == PHOTIC_PATH) {
        light_dark_room(stage);
        return;
    }
    bool ao = stage->settings.integrator == PHOTIC_AO;
    if (!scene->lights_given)
        build_rig(stage, ao ? AO_RIG : 1);
    double grey = scene->lights_given ? 0 : AMBIENT;
    if (ao && scene->lights.count == 0)
        grey = AO_AMBIENT;
    else if (ao)
        grey =
            AO_AMBIENT_WITH_LIGHTS + (AO_AMBIENT - AO_AMBIENT_WITH_LIGHTS) *
                                         (scene->lights_given ? 0 : stage_default_strength(stage));
    stage->ambient =
        scene->ambient_given ? vec3_from_floats(scene->ambient) : (vec3){grey, grey, grey};
}
