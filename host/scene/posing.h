/* One world a view: the poses that a job gives some objects in each of its views. */
#ifndef PHOTIC_SCENE_POSING_H
#define PHOTIC_SCENE_POSING_H

#include "scene/object.h"

typedef struct posed_instance {
    object_member member; /* in the job's own scene */
    uint32_t index;       /* among the instances */
    uint32_t column;      /* of its object among a view's poses */
} posed_instance;

typedef struct posing {
    const photic_scene *scene;
    const double *poses;
    uint32_t object_count, view_count;
    ARRAY(posed_instance) posed; /* the visible ones, in the scene's order */
    /* What stages are made from, so that lights hold still: the scene as the first view has it,
     * with bounds that hold every view. It owns only its instances and its memo. */
    photic_scene shown;
    scene_memo memo;
} posing;

/* Some views of a posing. */
typedef struct view_window {
    const posing *posing;
    uint32_t first, end;
} view_window;

/* The view that the flow of this one leads to. */
static inline uint32_t posing_next_view(const posing *posing, uint32_t view) {
    return MIN(view + 1, posing->view_count - 1);
}

/* Checks the job's poses, which must last as long. Release the posing even after a failure. */
photic_status posing_create(posing *posing, const photic_scene *scene, const photic_job *job,
                            photic_error *error);
void posing_release(posing *posing);

/* The transform of posed instance number `which`. */
transform posing_transform(const posing *posing, uint32_t view, size_t which);

/* As scene_reach from the origin, of the instances that are not posed. */
double posing_fixed_reach(const posing *posing, vec3 direction);
/* The larger of `known` and the reach of those that are. */
double posing_reach(const posing *posing, uint32_t view, vec3 direction, double known);

#endif
