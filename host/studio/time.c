#include "scene/access.h"
#include "scene/animation.h"
#include "scene/check.h"
#include "studio/survey.h"

/* The default lighting is settled before the first move, so that it is the same for any time. */
static photic_status settle_lighting(const photic_scene *scene, photic_error *error) {
    TRY(survey_begin(scene, error));
    survey_of(scene);
    return PHOTIC_OK;
}

photic_status photic_scene_set_time(photic_scene *scene, double seconds, photic_error *error) {
    REQUIRE(scene, error);
    TRY(check_number("the time", seconds, error));
    if (!scene->animation)
        return FAIL_INPUT(error, "the scene has no animation, or was loaded without `animate`");
    TRY(EDITING(scene, error, settle_lighting(scene, error)));
    return scene->animation->pose(scene->animation->player, seconds, error);
}
