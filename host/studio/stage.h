/* One view of a scene with every default resolved. */
#ifndef PHOTIC_STUDIO_STAGE_H
#define PHOTIC_STUDIO_STAGE_H

#include "scene/camera.h"

enum {
    RIG_LIGHTS = 4
};

typedef struct stage {
    const photic_scene *scene;
    photic_settings settings; /* with no 0 standing for a default, and `up` of unit length */
    camera_frame camera, next_camera; /* the second is for the flow, and is the first by default */
    const struct posing *posing;      /* NULL unless the view has a world of its own */
    uint32_t view;                    /* among the posing's */
    photic_light rig[RIG_LIGHTS];     /* default lights, which follow the scene's own */
    uint32_t rig_count;
    vec3 ambient;

    /* A ray that escapes sees sky_color, times the picture if there is one. The picture lives as
     * long as the scene. The axes are the sky's x, y (the zenith) and z in the world. */
    const float_image *sky;
    vec3 sky_color, sky_axes[3];
    bool has_backdrop; /* camera rays see `backdrop` in place of the sky */
    vec3 backdrop;
    double floor_height; /* along settings.up, when settings.floor is set */
} stage;

/* Checks the camera and the settings. A stage owns nothing and may be copied. */
photic_status stage_prepare(const photic_scene *scene, const photic_camera *camera,
                            const photic_settings *settings, stage *stage, photic_error *error);

static inline size_t stage_light_count(const stage *stage) {
    return stage->scene->lights.count + stage->rig_count;
}

static inline const photic_light *stage_light(const stage *stage, size_t index) {
    size_t own = stage->scene->lights.count;
    return index < own ? &stage->scene->lights.items[index] : &stage->rig[index - own];
}

#endif
