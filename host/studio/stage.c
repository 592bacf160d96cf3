#include "studio/stage.h"

#include "scene/material.h"
#include "studio/studio.h"

enum {
    PHONG_SAMPLES = 4,
    RANDOM_SAMPLES = 64,
    PHONG_DEPTH = 5,
    PATH_DEPTH = 16,
    GLASS_DEPTH = 16 /* more, since a ray that runs out inside glass leaves it black */
};

#define AO_SHARE_OF_SCENE 0.2

uint32_t photic_settings_samples(const photic_settings *settings) {
    if (settings && settings->samples)
        return settings->samples;
    return !settings || settings->integrator == PHOTIC_PHONG ? PHONG_SAMPLES : RANDOM_SAMPLES;
}

static bool has_glass(const photic_scene *scene) {
    for (size_t i = 0; i < scene->materials.count; i++)
        if (material_is_glass(&scene->materials.items[i]))
            return true;
    return false;
}

static void resolve_settings(const photic_scene *scene, photic_settings *settings) {
    settings->samples = photic_settings_samples(settings);
    if (settings->max_depth == 0)
        settings->max_depth = (settings->integrator == PHOTIC_PATH ? PATH_DEPTH : PHONG_DEPTH) +
                              (has_glass(scene) ? GLASS_DEPTH : 0);
    if (settings->ao_distance == 0) {
        bool is_used = settings->integrator == PHOTIC_AO;
        double size = box3_diagonal(is_used ? survey_body(scene)->bounds : scene->bounds);
        settings->ao_distance = size > 0 ? AO_SHARE_OF_SCENE * size : 1;
    }
    vec3_store(vec3_normalize(vec3_from(settings->up)), settings->up);
}

photic_status stage_prepare(const photic_scene *scene, const photic_camera *camera,
                            const photic_settings *settings, stage *stage, photic_error *error) {
    if (!scene || !camera || !settings)
        return FAIL_INPUT(error, "a view needs a scene, a camera and settings, but one is NULL");
    camera_frame frame;
    TRY(camera_resolve(camera, settings, &frame, error));
    TRY(survey_begin(scene, error));
    *stage = (struct stage){
        .scene = scene, .settings = *settings, .camera = frame, .next_camera = frame};
    resolve_settings(scene, &stage->settings);
    studio_choose_sky(stage);
    studio_choose_lights(stage);
    if (settings->has_backdrop) {
        stage->has_backdrop = true;
        stage->backdrop = vec3_from(settings->backdrop);
    }
    if (stage->settings.floor)
        stage->floor_height = survey_floor_height(scene, vec3_from(stage->settings.up));
    return PHOTIC_OK;
}
