/* The rule for threads: any number may read a scene, or one may edit it. A call that would break
 * the rule fails rather than waits, since the other party may be its own caller. */
#ifndef PHOTIC_SCENE_ACCESS_H
#define PHOTIC_SCENE_ACCESS_H

#include "scene/scene.h"

photic_status scene_begin_edit(photic_scene *scene, photic_error *error);
photic_status scene_begin_reading(const photic_scene *scene, photic_error *error);
/* These pass `status` on. */
photic_status scene_end_edit(photic_scene *scene, photic_status status);
photic_status scene_end_reading(const photic_scene *scene, photic_status status);

/* For a lone reader that has to edit, and then reads on. The second passes `status` on. */
photic_status scene_turn_to_editing(photic_scene *scene, photic_error *error);
photic_status scene_return_to_reading(photic_scene *scene, photic_status status);

/* The status of `call`, made under the rule. */
#define EDITING(scene, error, call)                                                                \
    (scene_begin_edit(scene, error) ? PHOTIC_ERROR_INPUT : scene_end_edit(scene, call))
#define READING(scene, error, call)                                                                \
    (scene_begin_reading(scene, error) ? PHOTIC_ERROR_INPUT : scene_end_reading(scene, call))
/* The same for a reader that needs the scene's bounds. */
#define MEASURING(scene, error, call) READING(scene, error, (scene_measure(scene), call))

/* Notes a change to some items, and gives the scene's new revision. */
static inline uint64_t scene_touch_range(photic_scene *scene, scene_aspect aspect, uint32_t first,
                                         uint32_t end) {
    scene->revisions[aspect] = ++scene->revision;
    scene->journal[scene->revision % JOURNAL_LENGTH] = (scene_change){aspect, first, end};
    if (aspect < ASPECT_LIGHTS)
        scene->arranged = scene->revision;
    return scene->revision;
}

static inline uint64_t scene_touch_item(photic_scene *scene, scene_aspect aspect, size_t index) {
    return scene_touch_range(scene, aspect, (uint32_t)index, (uint32_t)index + 1);
}

/* The same where any of them may have changed or gone. */
static inline uint64_t scene_touch(photic_scene *scene, scene_aspect aspect) {
    return scene_touch_range(scene, aspect, 0, UINT32_MAX);
}

#endif
