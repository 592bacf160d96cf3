#include "flatten/view.h"

#include "scene/lens.h"

#include <float.h>

/* Camera rays start at most this many scene sizes before the scene. */
static const double FARTHEST_START = 4;

static float clamped(double value) {
    return (float)fmin(value, FLT_MAX);
}

static double depth_to_skip(const stage *stage) {
    const camera_frame *camera = &stage->camera;
    box3 bounds = stage->scene->bounds;
    double nearest = box_least_depth(bounds, camera->eye, camera->forward);
    return fmax(nearest - FARTHEST_START * box3_diagonal(bounds), camera->near);
}

static warp_record flatten_warp(const flat_scene *flat, const stage *stage,
                                const camera_frame *camera) {
    const double *k = camera->radial, *p = camera->tangential;
    return (warp_record){
        .center = {(float)(camera->cx - 0.5 * stage->settings.width),
                   (float)(camera->cy - 0.5 * stage->settings.height)},
        .scale = {(float)(1 / camera->fx), (float)(1 / camera->fy)},
        .radial = {(float)k[0], (float)k[1], (float)k[2], (float)k[3]},
        .tangential = {(float)p[0], (float)p[1]},
        .fold = clamped(camera->fold),
        .beyond = clamped(lens_beyond(camera, stage->scene->bounds) * flat->space.scale)};
}

/* Rays are affine in the picture point, or in its bearing, and in the lens point: see view_record.
 */
static void flatten_camera(const flat_scene *flat, const stage *stage, view_record *view) {
    const camera_frame *camera = &stage->camera;
    vec3 across = vec3_scale(camera->right, 1 / camera->fx);
    vec3 down = vec3_scale(camera->down, 1 / camera->fy);
    vec3 middle = vec3_add(vec3_scale(across, 0.5 * stage->settings.width - camera->cx),
                           vec3_scale(down, 0.5 * stage->settings.height - camera->cy));
    if (lens_warps(camera)) {
        across = camera->right, down = camera->down, middle = (vec3){0, 0, 0};
        view->warp = flatten_warp(flat, stage, camera);
    }
    vec3 origin[5] = {vec3_sub(camera->eye, flat->space.center),
                      [3] = vec3_scale(camera->right, camera->aperture),
                      [4] = vec3_scale(camera->down, camera->aperture)};
    vec3 direction[5] = {camera->forward, [3] = vec3_scale(origin[3], -1 / camera->focus),
                         [4] = vec3_scale(origin[4], -1 / camera->focus)};
    vec3 *swept = camera->orthographic ? origin : direction;
    swept[0] = vec3_add(swept[0], middle);
    swept[1] = across;
    swept[2] = down;
    double skipped = camera->lens == PHOTIC_RECTILINEAR ? depth_to_skip(stage) : 0;
    for (int row = 0; row < 5; row++) {
        vec3 start = vec3_add_scaled(origin[row], direction[row], skipped);
        vec3_store_floats(vec3_scale(start, flat->space.scale), view->origin[row]);
        vec3_store_floats(direction[row], view->direction[row]);
    }
    vec3_store_floats(camera->forward, view->forward);
    vec3_store_floats(camera->orthographic ? vec3_scale(camera->forward, -1)
                                           : space_point(flat->space, camera->eye),
                      view->eye);
    view->eye[3] = !camera->orthographic;
    view->skipped = clamped(skipped * flat->space.scale);
}

static light_record flatten_light(const photic_light *light, space space) {
    light_record record = {.ambient = (float)light->ambient};
    vec3_store_floats(vec3_from(light->color), record.color);
    vec3 direction = vec3_normalize(vec3_from(light->direction));
    if (light->type == PHOTIC_LIGHT_DIRECTIONAL) {
        record.flags = LIGHT_DIRECTIONAL;
        vec3_store_floats(vec3_scale(direction, -1), record.position);
        return record;
    }
    vec3_store_floats(space_point(space, vec3_from(light->position)), record.position);
    double area = space.scale * space.scale;
    if (light->falloff == PHOTIC_FALLOFF_CUSTOM) {
        record.falloff_scale = clamped(light->falloff_scale * area);
        record.falloff_offset = clamped(light->falloff_offset * area);
        record.falloff_max = clamped(light->falloff_max);
    } else if (light->falloff == PHOTIC_FALLOFF_NONE) {
        record.falloff_scale = INFINITY;
        record.falloff_max = 1;
    } else {
        vec3_store_floats(vec3_scale(vec3_from(light->color), area), record.color);
        record.falloff_scale = 1;
        record.falloff_max = FLT_MAX;
    }
    if (light->range > 0) {
        record.flags |= LIGHT_RANGE;
        record.inverse_range = clamped(1 / (light->range * space.scale));
    }
    if (light->has_beam) {
        record.flags |= LIGHT_BEAM;
        vec3_store_floats(vec3_normalize(vec3_from(light->beam_direction)), record.beam_direction);
        record.beam_bias = (float)light->beam_bias;
    }
    if (light->type == PHOTIC_LIGHT_SPOT) {
        record.flags |= LIGHT_CONE;
        vec3_store_floats(direction, record.cone_direction);
        double outer = cos(radians(light->outer));
        record.cone_cosine = (float)outer;
        record.cone_scale = (float)(1 / fmax(cos(radians(light->inner)) - outer, 1e-12));
    }
    return record;
}

/* Shares light samples between the sky and the emitters by the light that each sends into the
 * scene. That guess ignores walls, so neither gets very few. */
static uint32_t sky_share(const flat_scene *flat, const stage *stage, vec3 mean_radiance) {
    double size = box3_diagonal(stage->scene->bounds) * flat->space.scale;
    double power = luminance(mean_radiance) * size * size;
    if (!(power > 0))
        return 0;
    if (flat->emitters == NONE)
        return SKY_SHARES;
    double share = SKY_SHARES * power / (power + flat->emitted_power);
    return (uint32_t)fmin(fmax(round(share), 2), SKY_SHARES - 1);
}

static void flatten_surroundings(const flat_scene *flat, const stage *stage, const flat_sky *sky,
                                 view_record *view) {
    vec3_store_floats(stage->ambient, view->ambient);
    vec3_store_floats(stage->backdrop, view->backdrop);
    vec3_store_floats(stage->sky_color, view->sky_color);
    for (int axis = 0; axis < 3; axis++)
        vec3_store_floats(stage->sky_axes[axis], view->sky_axes[axis]);
    bool is_path = stage->settings.integrator == PHOTIC_PATH;
    vec3 fill = is_path ? stage->sky_color : stage->ambient;
    if (sky) {
        view->sky_size[0] = sky->picture->width;
        view->sky_size[1] = sky->picture->height;
    }
    if (sky && is_path) {
        for (int axis = 0; axis < 2; axis++) {
            view->sky_cells[axis] = sky->cells[axis];
            view->sky_table_words[axis] = indexed_choice_words(sky->cells[axis]);
        }
        view->sky_tables = sky->tables;
        view->sky_share = sky_share(flat, stage, vec3_mul(sky->mean, stage->sky_color));
        fill = vec3_mul(fill, sky->from_above);
    }
    vec3 up = vec3_from(stage->settings.up);
    vec3_store_floats(up, view->up);
    view->floor_fill = (float)luminance(fill);
    view->floor_height =
        (float)((stage->floor_height - vec3_dot(flat->space.center, up)) * flat->space.scale);
}

static uint32_t lens_flags(const camera_frame *camera) {
    return (camera->is_distorted ? VIEW_DISTORTED : 0) |
           (camera->lens == PHOTIC_FISHEYE ? VIEW_FISHEYE : 0) |
           (camera->lens == PHOTIC_EQUIRECTANGULAR ? VIEW_EQUIRECTANGULAR : 0);
}

static projection_record flatten_projection(const flat_scene *flat, const stage *stage,
                                            const camera_frame *camera) {
    projection_record record = {.warp = flatten_warp(flat, stage, camera),
                                .flags = lens_flags(camera) |
                                         (camera->orthographic ? PROJECTION_ORTHOGRAPHIC : 0)};
    const vec3 axes[] = {camera->right, camera->down, camera->forward};
    for (int row = 0; row < 3; row++) {
        vec3_store_floats(axes[row], record.rows[row]);
        record.rows[row][3] = (float)-vec3_dot(axes[row], space_point(flat->space, camera->eye));
    }
    if (camera->orthographic) {
        record.warp.scale[0] = (float)(flat->space.scale / camera->fx);
        record.warp.scale[1] = (float)(flat->space.scale / camera->fy);
    }
    return record;
}

static uint32_t view_flags(const stage *stage) {
    const photic_settings *settings = &stage->settings;
    bool is_centered = settings->integrator == PHOTIC_PHONG && settings->samples == 1;
    return (settings->shadows ? VIEW_SHADOWS : 0) |
           (settings->integrator == PHOTIC_AO ? VIEW_OCCLUSION : 0) |
           (settings->transparent ? VIEW_TRANSPARENT : 0) |
           (stage->has_backdrop ? VIEW_BACKDROP : 0) | (settings->floor ? VIEW_FLOOR : 0) |
           (stage->camera.aperture > 0 && !is_centered ? VIEW_LENS : 0) |
           lens_flags(&stage->camera) | (is_centered ? VIEW_CENTERED : 0);
}

uint32_t view_features(const stage *stage) {
    return (stage->settings.floor ? FEATURE_FLOOR : 0) |
           (lens_warps(&stage->camera) || lens_warps(&stage->next_camera) ? FEATURE_WARP : 0) |
           (stage->posing ? FEATURE_POSES : 0);
}

static void flatten_view(const flat_scene *flat, const stage *stage, const flat_sky *sky,
                         view_record *view) {
    const photic_settings *settings = &stage->settings;
    *view = (view_record){.ao_distance = clamped(settings->ao_distance * flat->space.scale),
                          .clamp = clamped(settings->clamp),
                          .width = settings->width,
                          .height = settings->height,
                          .flags = view_flags(stage),
                          .seed = settings->seed,
                          .max_depth = settings->max_depth,
                          .light_count = (uint32_t)stage_light_count(stage),
                          .root = flat->root,
                          .emitters = flat->emitters,
                          .to_scene_units = (float)(1 / flat->space.scale)};
    if (stage->posing) {
        view->root = flat->worlds.items[stage->view - flat->window.first].root;
        view->posed_shifts[0] = flat_world_shift(flat, stage->view);
        view->posed_shifts[1] =
            flat_world_shift(flat, posing_next_view(stage->posing, stage->view));
    }
    view->lenses[0] = flatten_projection(flat, stage, &stage->camera);
    view->lenses[1] = flatten_projection(flat, stage, &stage->next_camera);
    flatten_camera(flat, stage, view);
    flatten_surroundings(flat, stage, sky, view);
}

/* Neighbours that have only the scene's own lights share one copy of them. */
static size_t new_lights(const stage *stages, size_t index) {
    bool shares = index > 0 && stages[index].rig_count == 0 && stages[index - 1].rig_count == 0;
    return shares ? 0 : stage_light_count(&stages[index]);
}

size_t views_bytes(const stage *stages, size_t count) {
    size_t bytes = count * sizeof(view_record);
    for (size_t i = 0; i < count; i++)
        bytes += new_lights(stages, i) * sizeof(light_record);
    return bytes;
}

void views_flatten(const flat_scene *flat, const stage *stages, size_t count, const flat_sky *sky,
                   view_record *views) {
    light_record *end = (light_record *)(views + count);
    for (size_t i = 0; i < count; i++) {
        flatten_view(flat, &stages[i], sky, &views[i]);
        for (size_t k = 0; k < new_lights(stages, i); k++)
            *end++ = flatten_light(stage_light(&stages[i], k), flat->space);
        views[i].lights = (unsigned)((char *)(end - views[i].light_count) - (char *)&views[i]);
    }
}
