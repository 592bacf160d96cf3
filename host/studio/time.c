#include "studio/time.h"

#include "scene/access.h"
#include "scene/animation.h"
#include "scene/check.h"
#include "studio/survey.h"

photic_status studio_set_time(photic_scene *scene, double seconds, photic_error *error) {
    TRY(check_number("the time", seconds, error));
    if (!scene_is_animated(scene))
        return FAIL_INPUT(error, "the scene has no animation: to play a model's, load or add it "
                                 "with a time or an animation");
    /* The default lighting is settled before the first move, so that it is the same for any time.
     */
    if (!scene->has_time) {
        TRY(survey_begin(scene, error));
        survey_of(scene);
    }
    TRY(scene_play(scene, seconds, error));
    scene->time = seconds;
    scene->has_time = true;
    return PHOTIC_OK;
}

photic_status photic_scene_set_time(photic_scene *scene, double seconds, photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error, studio_set_time(scene, seconds, error));
}
