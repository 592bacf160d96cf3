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
    const photic_job *job;
    uint64_t serial;   /* by which other processes know it again; never 0 */
    uint32_t *columns; /* for each object, 1 more than its place among a view's poses, or 0 */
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
    return MIN(view + 1, posing->job->view_count - 1);
}

/* Checks the job's poses. The job must last as long. Release the posing even after a failure. */
photic_status posing_create(posing *posing, const photic_scene *scene, const photic_job *job,
                            photic_error *error);
void posing_release(posing *posing);
/* After a change of time, which may show or hide instances. */
photic_status posing_follow_time(posing *posing, photic_error *error);

/* From where the scene has an object to where a view has it. */
transform posing_shift(const posing *posing, uint32_t view, uint32_t object);

/* The transform of posed instance number `which`. */
transform posing_transform(const posing *posing, uint32_t view, size_t which);

/* As scene_reach from the origin, of the instances that are not posed. */
double posing_fixed_reach(const posing *posing, vec3 direction);
/* The larger of `known` and the reach of those that are. */
double posing_reach(const posing *posing, uint32_t view, vec3 direction, double known);

#endif
