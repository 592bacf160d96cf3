#include "schedule/frames.h"

#include "scene/access.h"
#include "scene/lens.h"
#include "scene/posing.h"
#include "studio/time.h"

photic_status frame_set_time(photic_renderer *renderer, double seconds, photic_error *error) {
    photic_scene *scene = (photic_scene *)renderer->scene;
    renderer_join_units(renderer);
    TRY(scene_turn_to_editing(scene, error));
    return scene_return_to_reading(scene, studio_set_time(scene, seconds, error));
}

/* A motion knows only the scene's own poses. */
static bool follow(const motion *motion, const stage *stage, seen_point seen, vec3 *later) {
    const posing *posing = stage->posing;
    if (!posing || seen.object >= posing->scene->objects.count)
        return motion_follow(motion, stage->scene, &seen, later);
    transform now = posing_shift(posing, stage->view, seen.object), undo;
    transform_invert(&now, &undo);
    seen.position = transform_point(&undo, seen.position);
    if (!motion_follow(motion, posing->scene, &seen, later))
        return false;
    transform next = posing_shift(posing, posing_next_view(posing, stage->view), seen.object);
    *later = transform_point(&next, *later);
    return true;
}

void frame_follow_motion(const motion *motion, const stage *stage, photic_picture *picture) {
    const double *positions = picture->passes[PHOTIC_PASS_POSITION];
    const uint32_t *objects = picture->passes[PHOTIC_PASS_OBJECT];
    const uint32_t *parts = picture->passes[PHOTIC_PASS_PART];
    const uint32_t *faces = picture->passes[PHOTIC_PASS_PRIMITIVE];
    float *flow = picture->passes[PHOTIC_PASS_FLOW];
#pragma omp parallel for schedule(dynamic, 4096)
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++) {
        seen_point seen = {vec3_from(positions + 3 * i), objects[i], parts[i], faces[i]};
        vec3 later;
        if (!follow(motion, stage, seen, &later))
            continue;
        camera_spot from, to;
        bool has_place = vec3_is_finite(later) &&
                         camera_project(&stage->camera, seen.position, &from) &&
                         camera_project(&stage->next_camera, later, &to);
        double right = has_place ? to.x - from.x : NAN;
        if (stage->next_camera.lens == PHOTIC_EQUIRECTANGULAR)
            right = remainder(right, picture->width);
        flow[2 * i] = (float)right;
        flow[2 * i + 1] = has_place ? (float)(to.y - from.y) : NAN;
    }
}
