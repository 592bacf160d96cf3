/* The most that a scene or a picture may hold. docs/scene-file.md lists these for users. */
#ifndef PHOTIC_SCENE_LIMITS_H
#define PHOTIC_SCENE_LIMITS_H

enum {
    LIMIT_PICTURE_SIDE = 1 << 16,
    LIMIT_EXPOSURE = 100,             /* stops, either way */
    LIMIT_PRIMITIVES = (1 << 29) - 1, /* stored ones, of all kinds */
    LIMIT_VERTICES = 3 << 29,         /* in one shape */
    LIMIT_INSTANCES = 1 << 26,        /* and as many shapes and objects */
    LIMIT_MATERIALS = 1 << 24,
    LIMIT_TEXTURES = 1 << 16,
    LIMIT_TEXTURE_SIDE = 1 << 15,
    LIMIT_LIGHTS = 1 << 20,
    LIMIT_CAMERAS = 1 << 20
};

/* Of any coordinate, length or colour, which leaves room below the largest float. */
#define LIMIT_MAGNITUDE 1e30

#endif
