/* Range checks. Each message starts with `name`, spelled as in a scene file. NaN fails them all. */
#ifndef PHOTIC_SCENE_CHECK_H
#define PHOTIC_SCENE_CHECK_H

#include "scene/limits.h"
#include "scene/scene.h"

static inline bool point_is_usable(vec3 p) {
    return fabs(p.x) <= LIMIT_MAGNITUDE && fabs(p.y) <= LIMIT_MAGNITUDE &&
           fabs(p.z) <= LIMIT_MAGNITUDE;
}

photic_status check_range(const char *name, double value, double low, double high,
                          photic_error *error);
/* Any sign. */
photic_status check_number(const char *name, double value, photic_error *error);
/* 0 or more. */
photic_status check_amount(const char *name, double value, photic_error *error);
photic_status check_positive(const char *name, double value, photic_error *error);
photic_status check_color(const char *name, vec3 color, photic_error *error);
photic_status check_point(const char *name, vec3 point, photic_error *error);
photic_status check_direction(const char *name, vec3 direction, photic_error *error);
/* That `index` is one of `count` things called `noun`. */
photic_status check_index(const char *noun, size_t index, size_t count, photic_error *error);
/* That a scene may hold `count` of `things`. */
photic_status check_count(const char *things, uint64_t count, uint64_t limit, photic_error *error);

photic_status settings_check(const photic_settings *settings, photic_error *error);
photic_status light_check(const photic_light *light, photic_error *error);
photic_status material_check(const photic_material *material, size_t image_count,
                             photic_error *error);

#endif
