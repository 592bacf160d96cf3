/* A scene that is edited at random, beside a description from which it can be built afresh. */
#ifndef PHOTIC_TESTS_STORY_H
#define PHOTIC_TESTS_STORY_H

#include "support/solids.h"

enum {
    SIDE = 6, /* of a sheet, in vertices */
    VERTICES = SIDE * SIDE,
    TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1),
    FORMS = 5,
    THINGS = 24,
    MATERIALS = 3
};

/* A crumpled sheet, or a sphere at each of its vertices. */
typedef struct form {
    bool is_spheres, has_colors;
    vec3 points[VERTICES];
    uint32_t shape;
} form;

typedef struct thing {
    bool exists, is_hidden;
    uint32_t form, material, object;
    double pose[16];
} thing;

typedef struct story {
    uint64_t seed;
    vec3 place; /* of the whole scene */
    photic_scene *scene;
    form forms[FORMS];
    thing things[THINGS];
    photic_material materials[MATERIALS];
    uint8_t texel[4];
} story;

/* With `things` of its things in the scene. */
void story_begin(story *story, uint64_t seed, int things);
/* Gives the story a new scene, and new ids with it. */
void story_build(story *story);
/* A random number below `count`. */
uint32_t story_pick(story *story, uint32_t count);
/* Any edit, at random. */
void story_edit(story *story);
void story_move(story *story, thing *thing);
void story_deform(story *story, form *form);
/* Changes the description alone. */
void story_crumple(story *story, form *form, double amount);
photic_geometry form_geometry(const form *form);

#endif
