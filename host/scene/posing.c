#include "scene/posing.h"

#include "base/threads.h"
#include "scene/animation.h"
#include "scene/check.h"
#include "scene/reach.h"

#include <string.h>

enum {
    PARALLEL_POSES = 4096
};

static const double *rows_of(const posing *posing, uint32_t view, uint32_t column) {
    return posing->job->poses + 16 * ((size_t)view * posing->job->posed_count + column);
}

static transform pose_of(const posing *posing, uint32_t view, uint32_t column) {
    transform pose;
    memcpy(pose.m, rows_of(posing, view, column), sizeof pose.m);
    return pose;
}

transform posing_transform(const posing *posing, uint32_t view, size_t which) {
    const posed_instance *posed = &posing->posed.items[which];
    transform pose = pose_of(posing, view, posed->column);
    return member_under(posing->scene, posed->member, &pose);
}

transform posing_shift(const posing *posing, uint32_t view, uint32_t object) {
    if (!posing->columns[object])
        return transform_identity();
    transform own = object_pose(posing->scene, object), undo;
    transform pose = pose_of(posing, view, posing->columns[object] - 1);
    transform_invert(&own, &undo);
    return transform_compose(&pose, &undo);
}

static int compare_indices(const void *a, const void *b) {
    uint32_t x = ((const posed_instance *)a)->index, y = ((const posed_instance *)b)->index;
    return (x > y) - (x < y);
}

static photic_status find_columns(posing *posing, photic_error *error) {
    posing->columns = memory_allocate_zeroed(posing->scene->objects.count, sizeof *posing->columns);
    if (!posing->columns)
        return FAIL_MEMORY(error);
    for (uint32_t column = 0; column < posing->job->posed_count; column++) {
        uint32_t object = posing->job->posed_objects[column];
        TRY(slot_check(&posing->scene->object_slots, "object", object, error));
        if (posing->columns[object])
            return FAIL_INPUT(error, "object %u is posed twice", object);
        posing->columns[object] = column + 1;
    }
    return PHOTIC_OK;
}

photic_status posing_follow_time(posing *posing, photic_error *error) {
    const photic_scene *scene = posing->scene;
    posing->posed.count = 0;
    for (uint32_t column = 0; column < posing->job->posed_count; column++)
        for (object_member m = member_first(scene, posing->job->posed_objects[column]); m.instance;
             m = member_next(scene, m))
            if (m.instance->shape_count &&
                !ARRAY_PUSH(
                    posing->posed,
                    (posed_instance){m, (uint32_t)(m.instance - scene->instances.items), column}))
                return FAIL_MEMORY(error);
    if (posing->posed.count)
        qsort(posing->posed.items, posing->posed.count, sizeof(posed_instance), compare_indices);
    return PHOTIC_OK;
}

/* The box of a posed object's instance, through all of its animation. */
static box3 room_under(const photic_scene *scene, object_member member, const transform *pose) {
    const instance *placed = member.instance;
    transform to_world = member_under(scene, member, pose);
    box3 now =
        placed->shape_count
            ? transform_box(&to_world, run_bounds(scene, placed->first_shape, placed->shape_count))
            : box3_empty();
    const track *track = instance_track(placed);
    if (!track || !track->swept.count || scene->objects.items[member.object].is_hidden)
        return now;
    to_world = transform_compose(pose, &instance_mount(placed)->outer);
    return box3_join(now, transform_box(&to_world, track->whole));
}

/* Grows `bounds` to hold the view's posed instances. */
static photic_status check_view(const posing *posing, uint32_t view, box3 *bounds,
                                photic_error *error) {
    for (uint32_t column = 0; column < posing->job->posed_count; column++) {
        transform pose;
        photic_status status = object_check_pose(posing->scene, posing->job->posed_objects[column],
                                                 rows_of(posing, view, column), &pose, error);
        if (status != PHOTIC_OK)
            error_prefix(error, "view %u, object %u", view, posing->job->posed_objects[column]);
        TRY(status);
        for (object_member m = member_first(posing->scene, posing->job->posed_objects[column]);
             m.instance; m = member_next(posing->scene, m))
            *bounds = box3_join(*bounds, room_under(posing->scene, m, &pose));
    }
    return PHOTIC_OK;
}

static photic_status check_views(const posing *posing, box3 *bounds, photic_error *error) {
    uint32_t first_bad = posing->job->view_count;
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
#pragma omp parallel num_threads(threads_for_brief_work(                                           \
    (size_t)posing->job->view_count * posing->job->posed_count >= PARALLEL_POSES))
    {
        box3 own = box3_empty();
#pragma omp for schedule(guided) reduction(min : first_bad) nowait
        for (uint32_t view = 0; view < posing->job->view_count; view++)
            if (check_view(posing, view, &own, NULL) != PHOTIC_OK)
                first_bad = MIN(first_bad, view);
        pthread_mutex_lock(&lock);
        *bounds = box3_join(*bounds, own);
        pthread_mutex_unlock(&lock);
    }
    return first_bad < posing->job->view_count ? check_view(posing, first_bad, bounds, error)
                                               : PHOTIC_OK;
}

photic_status posing_create(posing *posing, const photic_scene *scene, const photic_job *job,
                            photic_error *error) {
    *posing = (struct posing){scene, job, .memo = {.lock = PTHREAD_MUTEX_INITIALIZER}};
    if (!job->posed_objects || !job->poses)
        return FAIL_INPUT(error, "a job that poses objects needs their ids and their poses");
    TRY(find_columns(posing, error));
    TRY(posing_follow_time(posing, error));
    box3 bounds = box3_empty();
    TRY(check_views(posing, &bounds, error));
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
    shown->bounds_are_stale = true, shown->measured = 0;
    scene_measure(shown);
    shown->bounds = box3_join(shown->bounds, bounds);
    return PHOTIC_OK;
}

void posing_release(posing *posing) {
    free(posing->columns);
    free(posing->posed.items);
    free(posing->shown.instances.items);
    free(posing->memo.block);
    *posing = (struct posing){0};
}

double posing_fixed_reach(const posing *posing, vec3 direction) {
    const photic_scene *scene = posing->scene;
    double reach = -INFINITY;
    uint64_t visited = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i];
        if (placed->run_length && !posing->columns[placed->object])
            reach = instance_posed_reach(scene, placed, NULL, direction, reach, &visited);
    }
    return reach;
}

static double column_reach(const posing *posing, uint32_t view, uint32_t column, vec3 direction,
                           double known, uint64_t *visited) {
    const photic_scene *scene = posing->scene;
    transform pose = pose_of(posing, view, column);
    for (object_member m = member_first(scene, posing->job->posed_objects[column]); m.instance;
         m = member_next(scene, m)) {
        instance placed = *m.instance;
        placed.to_world = member_under(scene, m, &pose);
        known = instance_posed_reach(scene, &placed, &pose, direction, known, visited);
    }
    return known;
}

double posing_reach(const posing *posing, uint32_t view, vec3 direction, double known) {
    /* The one whose box reaches farthest goes first, and saves most others a look at their
     * vertices. */
    uint32_t first = 0, count = posing->job->posed_count;
    double farthest = -INFINITY;
    for (uint32_t column = 0; column < count; column++) {
        double reach =
            column_reach(posing, view, column, direction, -INFINITY, &(uint64_t){UINT64_MAX});
        if (reach > farthest)
            farthest = reach, first = column;
    }
    uint64_t visited = 0;
    for (uint32_t i = 0; i < count; i++)
        known = column_reach(posing, view, (first + i) % count, direction, known, &visited);
    return known;
}
