/* The walls that may close a scene in: a sky dome, a sky box or a room, which are convex. */
#ifndef PHOTIC_STUDIO_SHELL_H
#define PHOTIC_STUDIO_SHELL_H

#include "studio/probe.h"
#include "studio/strays.h"

/* What a patch is to a shell. These are bits. */
typedef enum role {
    ROLE_OUTSIDE = 0,
    ROLE_WALL = 1,
    ROLE_LEVEL = 2, /* inside, and roughly parallel to the ground, or part of it */
    ROLE_UPRIGHT = 4,
    ROLE_CONTENT = ROLE_LEVEL | ROLE_UPRIGHT
} role;

typedef struct shell {
    const photic_scene *scene;
    box3 bounds;
    int ground_axis;
    /* These go by the side walls, since a floor may face either way and be of any material. */
    bool faces_inward, faces_outward, is_round, glows, is_one_sided, is_clear;
    double albedo; /* roughly */
    bool is_open[SIDES];
    double walls, contents; /* primitives */
    box3 upright;           /* the bounds of what has that role */
} shell;

/* Finds what would be the shell, whether or not it closes anything in. */
shell shell_measure(const photic_scene *scene, const core *whole, box3 bounds, patch_effort effort);

role shell_role(const shell *shell, const patch *patch);

/* A box that faces inward may be a room. */
static inline bool shell_is_plainly_sky(const shell *shell) {
    return shell->glows || (shell->is_round && shell->faces_inward);
}

/* Only a sky may have an open side. Walls with two faces are a vessel's. */
bool shell_encloses(const shell *shell);

/* From the centre of a box to the nearest wall that does not come near the box, or 0. */
double shell_clearance(const shell *shell, box3 box);

/* How far rays from a point inside go before they leave by a side or the top: at most the shell's
 * size. If they `turn`, that is the least as each goes round `up`. */
void shell_exits(const shell *shell, vec3 origin, const vec3 *directions, size_t count, vec3 up,
                 bool turn, double *distances);

#endif
