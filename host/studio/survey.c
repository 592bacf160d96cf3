#include "studio/survey.h"

#include "scene/reach.h"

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

/* Changes whenever the findings may. */
static uint64_t scene_state(const photic_scene *scene) {
    uint64_t latest = 0;
    for (int aspect = 0; aspect < ASPECT_LIGHTS; aspect++)
        latest = MAX(latest, scene->revisions[aspect]);
    return latest;
}

static memo *lock(const photic_scene *scene) {
    pthread_mutex_lock(&scene->memo->lock);
    return scene->memo->block;
}

static void unlock(const photic_scene *scene) {
    pthread_mutex_unlock(&scene->memo->lock);
}

photic_status survey_begin(const photic_scene *scene, photic_error *error) {
    scene_measure(scene);
    memo *memo = lock(scene);
    if (!memo)
        memo = scene->memo->block = memory_allocate_zeroed(1, sizeof *memo);
    if (memo && memo->found.state != scene_state(scene) && !scene->bounds_are_held)
        memo->found = (findings){.state = scene_state(scene)};
    unlock(scene);
    return memo ? PHOTIC_OK : FAIL_MEMORY(error);
}

/* Whether two thirds of the surface is plain and pale, judged by each shape's box. */
static bool is_pale(const photic_scene *scene) {
    double balance = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *instance = &scene->instances.items[i];
        for (uint32_t s = 0; s < instance->shape_count; s++) {
            const shape *shape = &scene->shapes.items[instance->first_shape + s];
            const photic_material *material =
                &scene->materials.items[instance_material(instance, shape)];
            bool pale = !shape->colors && material->maps[PHOTIC_MAP_COLOR].image < 0 &&
                        luminance(vec3_from_floats(material->color)) >= PALE;
            double size = box3_diagonal(transform_box(&instance->to_world, shape->bounds));
            balance += size * size * (pale ? 1 : -2);
        }
    }
    return balance > 0;
}

const survey *survey_of(const photic_scene *scene) {
    findings *found = &lock(scene)->found;
    if (!found->is_surveyed)
        found->survey = (survey){lamps_survey(scene), is_pale(scene)};
    found->is_surveyed = true;
    unlock(scene);
    return &found->survey;
}

double survey_floor_height(const photic_scene *scene, vec3 up) {
    findings *found = &lock(scene)->found;
    if (vec3_length(vec3_sub(up, found->floor_up)) > 0)
        found->floor_height = -scene_reach(scene, (vec3){0, 0, 0}, vec3_scale(up, -1));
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
