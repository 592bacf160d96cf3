/* One view of a scene with every default resolved, and the work that a renderer does on it. */
#ifndef PHOTIC_STUDIO_STAGE_H
#define PHOTIC_STUDIO_STAGE_H

#include "scene/scene.h"

/* For the picture point (x, y), where the first pixel's centre is (0.5, 0.5), let
 * s = right * (x - cx) / fx + down * (y - cy) / fy. A perspective ray leaves the eye along
 * forward + s. An orthographic one leaves eye + s along forward. */
typedef struct camera_frame {
    vec3 eye, right, down, forward;
    double fx, fy, cx, cy;
    bool orthographic;
    double aperture, focus; /* focus is above 0 */
} camera_frame;

enum {
    RIG_LIGHTS = 4
};

typedef struct stage {
    const photic_scene *scene;
    photic_settings settings; /* with no 0 standing for a default, and `up` of unit length */
    camera_frame camera;
    photic_light rig[RIG_LIGHTS]; /* these replace the scene's lights when rig_count is not 0 */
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

static inline const photic_light *stage_lights(const stage *stage, size_t *count) {
    *count = stage->rig_count ? stage->rig_count : stage->scene->lights.count;
    return stage->rig_count ? stage->rig : stage->scene->lights.items;
}

/* Bands start at multiples of this row, so that neighbouring rays always travel in the same
 * groups however the picture is cut. */
enum {
    BAND_ALIGNMENT = 8
};

enum {
    COLOR_CHANNELS = 4,
    GUIDE_CHANNELS = 6
};

/* A band of whole rows and a range of samples. The pointers are to the band's first row. A
 * renderer adds each pixel's samples to its sums one by one, in order. When first_sample is 0 it
 * starts from zero and does not read the sums. After a failure their content is undefined. */
typedef struct work_unit {
    uint32_t first_row, row_count;
    uint32_t first_sample, sample_count; /* no samples: passes only */
    float *color;                        /* 4 a pixel: RGB premultiplied, and alpha */
    float *guides;                       /* 6 a pixel: albedo and normal, or NULL */
    void *passes[PHOTIC_PASS_COUNT];     /* each is filled unless NULL */
} work_unit;

static inline size_t pass_pixel_bytes(photic_pass pass) {
    static const size_t bytes[PHOTIC_PASS_COUNT] = {4, 4, 24, 12, 12, 8, 4, 4};
    return bytes[pass];
}

/* One of the two inputs is set, and one of the two outputs. */
typedef struct ray_batch {
    size_t count;
    const photic_ray *rays;
    const photic_ray64 *rays64;
    photic_hit *hits; /* nearest hits */
    uint8_t *blocked; /* 1 for any hit, else 0 */
} ray_batch;

#endif
