#include "studio/survey.h"

#include "base/threads.h"

/* The luminance of a colour that is white or nearly so. */
#define PALE 0.75

typedef struct findings {
    uint64_t state;
    bool is_surveyed;
    survey survey;
    vec3 floor_up; /* zero until the height is known */
    double floor_height;
} findings;

typedef struct memo {
    findings found;
    float_image sky; /* no pixels until it is painted */
    float sky_pixels[3 * SKY_WIDTH * SKY_HEIGHT];
} memo;

static memo *lock(const photic_scene *scene) {
    threads_lock(&scene->memo->lock);
    return scene->memo->block;
}

static void unlock(const photic_scene *scene) {
    threads_unlock(&scene->memo->lock);
}

photic_status survey_begin(const photic_scene *scene, photic_error *error) {
    scene_measure(scene);
    memo *memo = lock(scene);
    if (!memo)
        memo = scene->memo->block = memory_allocate_zeroed(1, sizeof *memo);
    if (memo && memo->found.state != scene->arranged)
        memo->found = (findings){.state = scene->arranged};
    unlock(scene);
    return memo ? PHOTIC_OK : FAIL_MEMORY(error);
}

/* Whether two thirds of the surface is plain and pale, judged by each shape's box. */
static bool is_pale(const photic_scene *scene) {
    double balance = 0;
    for (placed_shape at = {0}; placed_next(scene, &at);) {
        bool pale = !at.shape->colors && at.material->maps[PHOTIC_MAP_COLOR].image < 0 &&
                    luminance(vec3_from_floats(at.material->color)) >= PALE;
        double size = box3_diagonal(transform_box(&at.instance->to_world, at.shape->bounds));
        balance += size * size * (pale ? 1 : -2);
    }
    return balance > 0;
}

static const body *find_body(const photic_scene *scene, findings *found) {
    if (!found->survey.body.scene)
        found->survey.body = body_find(scene);
    return &found->survey.body;
}

const body *survey_body(const photic_scene *scene) {
    const body *body = find_body(scene, &lock(scene)->found);
    unlock(scene);
    return body;
}

const survey *survey_of(const photic_scene *scene) {
    findings *found = &lock(scene)->found;
    survey *survey = &found->survey;
    if (!found->is_surveyed) {
        cutaway_find(find_body(scene, found), &survey->cutaway);
        survey->lamps =
            lamps_survey(&survey->body, cutaway_is_closed(&survey->cutaway, (vec3){0, 0, 0}));
        if (scene->lights.count && !scene->lights_given)
            survey->own_light = own_light_survey(&survey->body);
        survey->is_pale = is_pale(scene);
    }
    found->is_surveyed = true;
    unlock(scene);
    return survey;
}

double survey_floor_height(const photic_scene *scene, vec3 up) {
    findings *found = &lock(scene)->found;
    if (vec3_length(vec3_sub(up, found->floor_up)) > 0)
        found->floor_height =
            -body_reach(find_body(scene, found), (vec3){0, 0, 0}, vec3_scale(up, -1));
    found->floor_up = up;
    double height = found->floor_height;
    unlock(scene);
    return height;
}

const float_image *survey_sky(const photic_scene *scene, void (*paint)(float *pixels)) {
    memo *memo = lock(scene);
    if (!memo->sky.pixels) {
        paint(memo->sky_pixels);
        memo->sky = (float_image){SKY_WIDTH, SKY_HEIGHT, memo->sky_pixels};
    }
    unlock(scene);
    return &memo->sky;
}
