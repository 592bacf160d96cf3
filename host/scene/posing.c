#include "scene/posing.h"

#include "base/threads.h"
#include "scene/check.h"
#include "scene/reach.h"

#include <string.h>

enum {
    PARALLEL_POSES = 4096
};

static const double *rows_of(const posing *posing, uint32_t view, uint32_t column) {
    return posing->poses + 16 * ((size_t)view * posing->object_count + column);
}

transform posing_transform(const posing *posing, uint32_t view, size_t which) {
    const posed_instance *posed = &posing->posed.items[which];
    transform pose;
    memcpy(pose.m, rows_of(posing, view, posed->column), sizeof pose.m);
    return member_under(posing->scene, posed->member, &pose);
}

static int compare_indices(const void *a, const void *b) {
    uint32_t x = ((const posed_instance *)a)->index, y = ((const posed_instance *)b)->index;
    return (x > y) - (x < y);
}

static photic_status list_posed(posing *posing, const uint32_t *objects, photic_error *error) {
    const photic_scene *scene = posing->scene;
    for (uint32_t column = 0; column < posing->object_count; column++) {
        TRY(slot_check(&scene->object_slots, "object", objects[column], error));
        for (object_member m = member_first(scene, objects[column]); m.instance;
             m = member_next(scene, m))
            if (m.instance->shape_count &&
                !ARRAY_PUSH(
                    posing->posed,
                    (posed_instance){m, (uint32_t)(m.instance - scene->instances.items), column}))
                return FAIL_MEMORY(error);
    }
    posed_instance *posed = posing->posed.items;
    if (!posed)
        return PHOTIC_OK;
    qsort(posed, posing->posed.count, sizeof *posed, compare_indices);
    for (size_t i = 1; i < posing->posed.count; i++)
        if (posed[i].index == posed[i - 1].index)
            return FAIL_INPUT(error, "object %u is posed twice", posed[i].member.object);
    return PHOTIC_OK;
}

/* Grows `bounds` to hold the view's posed instances. */
static photic_status check_view(const posing *posing, const uint32_t *objects, uint32_t view,
                                box3 *bounds, photic_error *error) {
    for (uint32_t column = 0; column < posing->object_count; column++) {
        transform pose;
        photic_status status = object_check_pose(posing->scene, objects[column],
                                                 rows_of(posing, view, column), &pose, error);
        if (status != PHOTIC_OK)
            error_prefix(error, "view %u, object %u", view, objects[column]);
        TRY(status);
    }
    for (size_t i = 0; i < posing->posed.count; i++) {
        const instance *placed = posing->posed.items[i].member.instance;
        transform to_world = posing_transform(posing, view, i);
        *bounds = box3_join(*bounds,
                            transform_box(&to_world, run_bounds(posing->scene, placed->first_shape,
                                                                placed->shape_count)));
    }
    return PHOTIC_OK;
}

static photic_status check_views(const posing *posing, const uint32_t *objects, box3 *bounds,
                                 photic_error *error) {
    uint32_t first_bad = posing->view_count;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
#pragma omp parallel num_threads(                                                                  \
    threads_for_brief_work((size_t)posing->view_count * posing->object_count >= PARALLEL_POSES))
    {
        box3 own = box3_empty();
#pragma omp for schedule(guided) reduction(min : first_bad) nowait
        for (uint32_t view = 0; view < posing->view_count; view++)
            if (check_view(posing, objects, view, &own, NULL) != PHOTIC_OK)
                first_bad = MIN(first_bad, view);
        pthread_mutex_lock(&lock);
        *bounds = box3_join(*bounds, own);
        pthread_mutex_unlock(&lock);
    }
    return first_bad < posing->view_count ? check_view(posing, objects, first_bad, bounds, error)
                                          : PHOTIC_OK;
}

photic_status posing_create(posing *posing, const photic_scene *scene, const photic_job *job,
                            photic_error *error) {
    *posing = (struct posing){scene, job->poses, job->posed_count, job->view_count,
                              .memo = {.lock = PTHREAD_MUTEX_INITIALIZER}};
    if (!job->posed_objects || !job->poses)
        return FAIL_INPUT(error, "a job that poses objects needs their ids and their poses");
    TRY(list_posed(posing, job->posed_objects, error));
    box3 bounds = box3_empty();
    TRY(check_views(posing, job->posed_objects, &bounds, error));
    instance *instances =
        memory_duplicate(scene->instances.items, scene->instances.count, sizeof *instances);
    if (!instances)
        return FAIL_MEMORY(error);
    photic_scene *shown = &posing->shown;
    /* Other readers write only to the bounds, under the lock, and to the count of users. */
    threads_lock(&scene->memo->lock);
    memcpy((void *)shown, scene, offsetof(photic_scene, users));
    threads_unlock(&scene->memo->lock);
    shown->instances.items = instances;
    shown->memo = &posing->memo;
    for (size_t i = 0; i < posing->posed.count; i++)
        instances[posing->posed.items[i].index].to_world = posing_transform(posing, 0, i);
    shown->bounds_are_stale = true;
    scene_measure(shown);
    shown->bounds = box3_join(shown->bounds, bounds);
    return PHOTIC_OK;
}

void posing_release(posing *posing) {
    free(posing->posed.items);
    free(posing->shown.instances.items);
    free(posing->memo.block);
    *posing = (struct posing){0};
}

double posing_fixed_reach(const posing *posing, vec3 direction) {
    const photic_scene *scene = posing->scene;
    double reach = -INFINITY;
    uint64_t visited = 0;
    for (size_t i = 0, next = 0; i < scene->instances.count; i++)
        if (next < posing->posed.count && posing->posed.items[next].index == i)
            next++;
        else
            reach = instance_reach(scene, &scene->instances.items[i], direction, reach, &visited);
    return reach;
}

double posing_reach(const posing *posing, uint32_t view, vec3 direction, double known) {
    uint64_t visited = 0;
    for (size_t i = 0; i < posing->posed.count; i++) {
        instance placed = *posing->posed.items[i].member.instance;
        placed.to_world = posing_transform(posing, view, i);
        known = instance_reach(posing->scene, &placed, direction, known, &visited);
    }
    return known;
}
