/* A file's animation: what poses its part of the scene at a time, and the room that all its poses
 * take. It moves instances within their objects, so it never touches what the user has set. */
#ifndef PHOTIC_SCENE_ANIMATION_H
#define PHOTIC_SCENE_ANIMATION_H

#include "scene/scene.h"

typedef ARRAY(box3) box_list;

/* What it does to one of the objects that its file has when loaded alone. */
typedef struct track {
    transform place; /* now; the identity unless it `moves` */
    bool moves, deforms;
    bool is_collapsed; /* now, by a scale of zero */
    box_list swept;    /* in the file's coordinates, they hold it at every time that was sampled */
    box3 whole;        /* round those */
    box_list core;     /* as `swept`, for what animation_sweep_core has kept */
} track;

/* How an instance hangs on a track: before its object's pose, it lies at outer * place * inner. */
typedef struct mount {
    transform outer, inner;
    uint32_t track;
    bool leads; /* it stands for all the instances of its track when their room is measured */
} mount;

/* Where the file's lights and camera are in the scene. */
typedef struct fitting {
    transform to_world;
    size_t first_light, light_count;
    bool has_camera;
} fitting;

typedef struct scene_animation {
    void *player;
    /* Sets the tracks, `lights` and `camera`, and calls animation_deform. */
    photic_status (*pose)(void *player, double seconds, photic_error *error);
    void (*destroy)(void *player);
    double duration, time;
    track *tracks;
    size_t track_count;
    /* As the file alone has them. */
    ARRAY(photic_light) lights;
    photic_camera camera;
    box3 bounds;
    bool has_camera, moves_lights;
    ARRAY(double) samples; /* the times at which it is swept */
    bool has_core;

    photic_scene *scene;
    uint32_t first_shape;    /* the scene's index of the file's shape 0 */
    uint64_t joined, played; /* the scene's revisions when it came, and when it was last posed */
    ARRAY(mount) mounts;
    ARRAY(fitting) fittings;
    bool is_used; /* for scene_tidy */
} scene_animation;

/* ---- For a reader, in this order, on a scene that holds only its file ---- */

/* With a track for each object. The scene owns it. */
photic_status animation_create(photic_scene *scene, scene_animation **created, photic_error *error);
/* Hangs the instances on the tracks that move or deform, and puts them in place. */
photic_status animation_mount(scene_animation *animation, photic_error *error);
/* Once it has its player. Goes through it to find its room, and leaves it at time 0. `keys` are
 * sorted times at which the motion may turn. */
photic_status animation_start(scene_animation *animation, const double *keys, size_t key_count,
                              photic_error *error);

typedef bool point_test(const void *user, vec3 point);
/* Afterwards, if need be: sweeps the vertices that pass the test at time 0, for the tracks' `core`.
 */
photic_status animation_sweep_core(scene_animation *animation, point_test *keeps, const void *user,
                                   photic_error *error);

/* ---- For a player ---- */

/* The file's shape of that index, or NULL if the scene no longer has it. */
const shape *animation_shape(const scene_animation *animation, uint32_t index);
photic_status animation_deform(scene_animation *animation, uint32_t index,
                               const photic_geometry *geometry, photic_error *error);

/* ---- For the scene ---- */

/* Poses all its animations. That is an edit, but none that changes bounds or default lights. */
photic_status scene_play(photic_scene *scene, double seconds, photic_error *error);
/* Puts `outer` before the transform of an instance that is not in a scene, animated or not. */
photic_status instance_carry(instance *instance, const transform *outer, photic_error *error);
void animation_destroy(scene_animation *animation);

static inline bool scene_is_animated(const photic_scene *scene) {
    return scene->animations.count > 0;
}

static inline const mount *instance_mount(const instance *instance) {
    return &instance->animation->mounts.items[instance->mount];
}

/* NULL if it is not animated. */
static inline const track *instance_track(const instance *instance) {
    return instance->animation ? &instance->animation->tracks[instance_mount(instance)->track]
                               : NULL;
}

#endif
