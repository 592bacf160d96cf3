#include "scene/lamps.h"

lamp_survey lamps_survey(const photic_scene *scene) {
    lamp_survey survey = {.position = box3_center(scene->bounds)};
    for (size_t i = 0; i < scene->materials.count; i++)
        survey.strong |= luminance(vec3_from_floats(scene->materials.items[i].emission)) > 1;
    survey.seen_outside = survey.strong;
    return survey;
}
