/* The corners at one position that flat edges join are a fan. They share the mean of their faces'
 * normals, weighted by angle and by area, so that a large flat face stays flat beside a fillet. */
#ifndef PHOTIC_LOAD_COMMON_FANS_H
#define PHOTIC_LOAD_COMMON_FANS_H

#include "scene/scene.h"

/* Corners are numbered through all the meshes. */
typedef struct fans {
    uint32_t *leaders; /* for each corner, the first of its fan */
    float *normals;    /* 3 a corner, set for the leaders */
} fans;

/* False when memory runs out. Release the fans then too. */
bool fans_find(shape *const *meshes, size_t count, double degrees, fans *fans);
void fans_release(fans *fans);

#endif
