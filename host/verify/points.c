/* Compares closest points and signed distances. */
#include "scene/skin/skins.h"
#include "verify/verify.h"

#include <stdio.h>

enum {
    POINTS = 1024,
    MOST_SIGN_TRIALS = 32
};

typedef struct point_answers {
    vec3 points[POINTS];
    photic_nearest nearest[POINTS];
} point_answers;

/* The side is in doubt only where a point within the tolerance lies on the other. */
static bool sign_holds(const verifier *verifier, vec3 point, bool is_inside, double tolerance,
                       uint32_t trials) {
    box3 around = {{-tolerance, -tolerance, -tolerance}, {tolerance, tolerance, tolerance}};
    for (uint32_t trial = 0; trial <= MIN(trials, MOST_SIGN_TRIALS); trial++)
        if (reference_is_inside(verifier->reference,
                                trial ? vec3_add(point, point_near(around, trial)) : point) ==
            is_inside)
            return true;
    return false;
}

/* Faces that meet are equally near, so the device may name any that its point lies on. */
static bool judge_point(const verifier *verifier, const void *given, size_t index, uint32_t trials,
                        photic_check *fault) {
    const point_answers *answers = given;
    const photic_nearest *found = &answers->nearest[index];
    vec3 point = answers->points[index], on_surface = vec3_from(found->point);
    double truth = reference_nearest(verifier->reference, point, INFINITY, -1, -1).distance;
    double tolerance = LENGTH_TOLERANCE * (box3_diagonal(verifier->stage.scene->bounds) + truth);
    const char *wrong = NULL;
    if (isinf(truth))
        wrong = found->object == -1 && found->distance == INFINITY ? NULL : "distance";
    else if (!(fabs(fabs(found->distance) - truth) <= tolerance))
        wrong = "distance";
    else if (!(fabs(vec3_length(vec3_sub(on_surface, point)) - truth) <= tolerance))
        wrong = "closest point";
    else if (found->object < 0 || reference_nearest(verifier->reference, on_surface, tolerance,
                                                    found->object, found->primitive)
                                          .object < 0)
        wrong = "face";
    else if (truth > tolerance &&
             !sign_holds(verifier, point, found->distance < 0, tolerance, trials))
        wrong = "sign";
    if (fault && wrong)
        snprintf(fault->fault, sizeof fault->fault,
                 "point %zu, which is %.10g from a surface, has the wrong %s", index, truth, wrong);
    return !wrong;
}

/* Half of the points lie at random, and half close to either side of where those came nearest. */
static photic_status ask(const verifier *verifier, point_answers *answers, photic_error *error) {
    box3 bounds = verifier->stage.scene->bounds;
    for (size_t i = 0; i < POINTS / 2; i++) {
        vec3 point = answers->points[i] = point_near(bounds, i);
        photic_nearest near = reference_nearest(verifier->reference, point, INFINITY, -1, -1);
        vec3 nudge = vec3_sub(point_near(bounds, POINTS + i), box3_center(bounds));
        answers->points[POINTS / 2 + i] =
            near.object < 0 ? point : vec3_add_scaled(vec3_from(near.point), nudge, 0.01);
    }
    return photic_signed_distances(verifier->renderer, &(photic_array){.data = answers->points},
                                   POINTS, INFINITY, answers->nearest, error);
}

photic_status verify_points(const verifier *verifier, photic_check *check, photic_error *error) {
    TRY(scene_find_skins(verifier->stage.scene, error));
    point_answers *answers = memory_allocate(1, sizeof *answers);
    if (!answers)
        return FAIL_MEMORY(error);
    photic_status status = ask(verifier, answers, error);
    if (status == PHOTIC_OK)
        status = verify_items(verifier, judge_point, answers, POINTS, NULL, check, error);
    free(answers);
    return status;
}
