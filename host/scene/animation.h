/* A file's animation: what poses the scene at a time, and the room that all its poses take. */
#ifndef PHOTIC_SCENE_ANIMATION_H
#define PHOTIC_SCENE_ANIMATION_H

#include "scene/scene.h"

typedef struct scene_animation {
    void *player;
    /* Works through the public edits. */
    photic_status (*pose)(void *player, double seconds, photic_error *error);
    void (*destroy)(void *player);
    double duration;
    const bool *moves; /* for each of the first `object_count` objects; the player's */
    size_t object_count;
    ARRAY(box3) swept; /* together they hold what moves, at every time that was sampled */
} scene_animation;

/* Takes over the player, even on failure. It goes through the animation, holds the scene's bounds
 * round all of it, and leaves the scene at time 0. `keys` are sorted times at which the motion may
 * turn. */
photic_status scene_animate(photic_scene *scene, const scene_animation *animation,
                            const double *keys, size_t key_count, photic_error *error);

static inline bool animation_moves(const scene_animation *animation, uint32_t object) {
    return animation && object < animation->object_count && animation->moves[object];
}

#endif
