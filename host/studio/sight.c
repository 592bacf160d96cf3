#include "studio/sight.h"

#include "scene/access.h"
#include "scene/animation.h"
#include "studio/survey.h"

#include <inttypes.h>

/* Of a picture, which a model's own camera must fill. */
#define LEAST_SHARE 0.002
/* Less than this many pixels are likely to fall between the samples. */
#define LEAST_PIXELS 0.25

/* Maps and vertex colours can only lower alpha. */
static bool can_show(const photic_material *material) {
    return material->alpha_mode == PHOTIC_MASK
               ? material->alpha >= material->alpha_cutoff
               : material->alpha_mode == PHOTIC_OPAQUE || material->alpha > 0;
}

/* The pixels that a patch covers, or 0 if its centre is out of the picture. */
static double pixels_of(const patch *patch, const camera_frame *frame,
                        const photic_settings *settings) {
    camera_spot spot;
    if (!can_show(patch->material) || !camera_project(frame, patch->center, &spot) || spot.x < 0 ||
        spot.x > settings->width || spot.y < 0 || spot.y > settings->height)
        return 0;
    if (frame->near > 0 &&
        vec3_dot(vec3_sub(patch->center, frame->eye), frame->forward) < frame->near)
        return 0;
    double area = patch->is_solid ? patch->area : -vec3_dot(patch->front, spot.direction);
    return (patch->material->hide_back ? fmax(area, 0) : fabs(area)) * spot.pixels_per_area;
}

/* `subject` may be NULL, for all that there is. */
static bool patches_cover(const photic_scene *scene, const camera_frame *frame,
                          const photic_settings *settings, const box3 *subject, patch_effort effort,
                          double pixels) {
    for (patch_walk walk = patch_walk_over(scene, effort); pixels > 0 && patch_next(&walk);)
        if (!subject || box3_surrounds(*subject, walk.patch.center))
            pixels -= pixels_of(&walk.patch, frame, settings) * walk.count;
    return pixels <= 0;
}

/* The probes find what is so large or near that its centre is out of the picture. */
static bool view_covers(const photic_scene *scene, const camera_frame *frame,
                        const photic_settings *settings, const box3 *subject, double pixels) {
    if (patches_cover(scene, frame, settings, subject, PATCH_GLANCE, pixels) ||
        patches_cover(scene, frame, settings, subject, PATCH_CLOSE_LOOK, pixels))
        return true;
    probe_ray rays[VIEW_RAYS + 4];
    probe_aim_from_camera(frame, settings, true, rays);
    /* A plane that enters the picture at all holds one of its corners, but perhaps no more. */
    int corners = pixels <= 1 ? 4 : 0;
    for (int corner = 0; corner < corners; corner++)
        rays[VIEW_RAYS + corner] = probe_through(frame, corner & 1 ? settings->width - 0.5 : 0.5,
                                                 corner & 2 ? settings->height - 0.5 : 0.5, true);
    size_t count = VIEW_RAYS + (size_t)corners;
    probe_trace(scene, true, rays, count);
    bool hits = false;
    for (size_t i = 0; i < count; i++)
        hits |= rays[i].material && can_show(rays[i].material) &&
                (!subject || box3_surrounds(*subject, probe_point(&rays[i], rays[i].length))) &&
                i != VIEW_RAYS / 2; /* the middle one may hit a mere dot */
    return hits;
}

static bool is_shut_out(const dome *dome, vec3 eye, vec3 up) {
    if (dome->kind == DOME_NONE || dome->shell.is_one_sided)
        return false;
    vec3 middle = box3_center(dome->content), arm = vec3_sub(eye, middle),
         way = vec3_normalize(arm);
    double most;
    shell_exits(&dome->shell, middle, &way, 1, vec3_normalize(up), false, &most);
    return !box3_surrounds(dome->shell.bounds, eye) || most < vec3_length(arm);
}

/* Within a solid, with nothing in view but the plain, dark back of its skin. */
static bool is_buried(const photic_scene *scene, const camera_frame *frame) {
    probe_ray rays[SIDES];
    for (int side = 0; side < SIDES; side++)
        rays[side] = (probe_ray){frame->eye, side_direction(side), .length = INFINITY};
    probe_trace(scene, true, rays, SIDES);
    const photic_material *skin = rays[0].material;
    bool buried = skin && !material_looks_lit(skin) && !scene->lights.count;
    for (int side = 0; side < SIDES; side++)
        buried &= rays[side].material == skin && rays[side].is_back;
    for (patch_walk walk = patch_walk_over(scene, PATCH_CLOSE_LOOK); buried && patch_next(&walk);) {
        const patch *patch = &walk.patch;
        bool is_back = vec3_dot(patch->front, vec3_sub(patch->center, frame->eye)) > 0;
        buried = patch->material == skin && is_back
                     ? placed_is_plain(&walk.at)
                     : pixels_of(patch, frame, &scene->settings) == 0;
    }
    return buried;
}

/* To see a dome or a ground is not to see the model. */
static bool camera_is_blind(const photic_scene *scene, const body *body) {
    const photic_settings *settings = &scene->settings;
    vec3 margin = vec3_scale((vec3){1, 1, 1}, box3_diagonal(body->model) / 10);
    box3 model = {vec3_sub(body->model.low, margin), vec3_add(body->model.high, margin)};
    camera_frame frame;
    return camera_resolve(&scene->cameras.items[0], settings, &frame, NULL) == PHOTIC_OK &&
           (is_shut_out(&body->dome, vec3_add_scaled(frame.eye, frame.forward, frame.near),
                        vec3_from(settings->up)) ||
            !view_covers(scene, &frame, settings, body->is_set_apart ? &model : NULL,
                         LEAST_SHARE * settings->width * settings->height) ||
            (box3_surrounds(scene->bounds, frame.eye) && is_buried(scene, &frame)));
}

/* The subject of an animation may come into view later. */
static bool camera_stays_blind(photic_scene *scene, const body *body) {
    enum {
        STEPS = 16
    };
    if (!scene_is_animated(scene))
        return true;
    double duration = scene->animations.items[0]->duration;
    bool blind = true;
    for (int step = 1; blind && step <= STEPS; step++)
        blind = scene_play(scene, duration * step / STEPS, NULL) == PHOTIC_OK &&
                camera_is_blind(scene, body);
    return scene_play(scene, 0, NULL) == PHOTIC_OK && blind;
}

void studio_drop_leftover_camera(photic_scene *scene, const char *path,
                                 const photic_notices *notices) {
    if (scene->cameras.count != 1)
        return;
    scene_measure(scene);
    body body = body_outline(scene, true);
    if (!camera_is_blind(scene, &body) || !camera_stays_blind(scene, &body))
        return;
    /* An exporter's usual near plane may lie beyond the whole of a small model. */
    if (scene->cameras.items[0].near > 0) {
        scene->cameras.items[0].near = 0;
        if (!camera_is_blind(scene, &body) || !camera_stays_blind(scene, &body))
            return;
    }
    scene->cameras.count = 0;
    notify(notices, "%s: its camera sees next to nothing, so the view is framed automatically",
           path);
}

static photic_status review(const photic_scene *scene, const photic_settings *settings,
                            const photic_camera *cameras, uint32_t count, bool framed,
                            const photic_notices *notices, photic_error *error) {
    TRY(survey_begin(scene, error));
    uint64_t strays = framed ? survey_body(scene)->core.strays : 0;
    if (framed && survey_body(scene)->dome.kind != DOME_NONE)
        notify(notices,
               "the automatic view is from inside the dome or room that encloses the rest");
    else if (framed && survey_body(scene)->is_set_apart)
        notify(notices, "the automatic view leaves out most of a vast, plain ground");
    else if (strays)
        notify(notices,
               "the automatic view leaves out %" PRIu64
               " stray point%s or face%s, far from the rest",
               strays, strays > 1 ? "s" : "", strays > 1 ? "s" : "");
    for (uint32_t view = 0; view < count; view++) {
        camera_frame frame;
        TRY(camera_resolve(&cameras[view], settings, &frame, error));
        if (!scene_shows_anything(scene) ||
            view_covers(scene, &frame, settings, NULL, LEAST_PIXELS))
            continue;
        if (count == 1)
            notify(notices, "the camera sees nothing of the scene");
        else
            notify(notices, "view %" PRIu32 " is the first that sees nothing of the scene", view);
        break;
    }
    return PHOTIC_OK;
}

photic_status photic_scene_review(const photic_scene *scene, const photic_settings *settings,
                                  const photic_camera *cameras, uint32_t count, bool framed,
                                  const photic_notices *notices, photic_error *error) {
    REQUIRE(scene && settings && cameras && notices, error);
    return READING(scene, error, review(scene, settings, cameras, count, framed, notices, error));
}
