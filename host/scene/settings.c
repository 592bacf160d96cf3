#include "scene/check.h"

photic_settings photic_settings_defaults(void) {
    return (photic_settings){.width = 1024,
                             .height = 768,
                             .integrator = PHOTIC_PHONG,
                             .up = {0, 1, 0},
                             .tonemap = PHOTIC_TONEMAP_SRGB,
                             .shadows = true};
}

photic_settings photic_scene_settings(const photic_scene *scene) {
    return scene ? scene->settings : photic_settings_defaults();
}

photic_status settings_check(const photic_settings *settings, photic_error *error) {
    TRY(check_range("size: the width", settings->width, 1, LIMIT_PICTURE_SIDE, error));
    TRY(check_range("size: the height", settings->height, 1, LIMIT_PICTURE_SIDE, error));
    TRY(check_index("integrator", settings->integrator, PHOTIC_PATH + 1, error));
    TRY(check_index("tonemap", settings->tonemap, PHOTIC_TONEMAP_NEUTRAL + 1, error));
    if (settings->samples)
        TRY(check_range("samples", settings->samples, 1, PHOTIC_MAX_SAMPLES, error));
    if (settings->max_depth)
        TRY(check_range("max_depth", settings->max_depth, 1, PHOTIC_MAX_DEPTH, error));
    TRY(check_amount("ao_distance", settings->ao_distance, error));
    if (settings->has_backdrop)
        TRY(check_color("backdrop", vec3_from(settings->backdrop), error));
    TRY(check_amount("clamp", settings->clamp, error));
    TRY(check_range("exposure", settings->exposure, -LIMIT_EXPOSURE, LIMIT_EXPOSURE, error));
    return check_direction("up", vec3_from(settings->up), error);
}
