/* The corners at one point that edges join are a fan, and share a normal or a tangent. */
#ifndef PHOTIC_SCENE_FANS_H
#define PHOTIC_SCENE_FANS_H

#include "scene/scene.h"

/* A corner of a triangle. Two across an edge join if their normals are near enough, unless that
 * would put both hands in one fan. */
typedef struct wedge {
    vec3 normal; /* zero if it joins none */
    vec3 share;  /* of its fan's direction */
    int hand;    /* 1, -1, or 0 for either */
} wedge;

typedef struct fan_rule {
    /* Unless this is -1, a point is a position, a normal and this set's coordinates, in a row. */
    int uv_set;
    double least_cosine;
    wedge (*wedge_at)(const double *point, const double *next, const double *previous);
} fan_rule;

/* Corners are numbered through all the meshes. */
typedef struct fans {
    uint32_t *leaders; /* for each corner, the first of its fan */
    float *directions; /* set for the leaders: 3 a corner, and with a `uv_set` the hand too */
} fans;

/* False when memory runs out. Release the fans then too. */
bool fans_find(const shape *const *meshes, size_t count, const fan_rule *rule, fans *fans);
void fans_release(fans *fans);

#endif
