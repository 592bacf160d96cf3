/* Which faces of a mesh part its inside from its outside, where faces repeat or turn either way,
 * or solids share walls.
 */
#ifndef PHOTIC_SCENE_SKIN_CELLS_H
#define PHOTIC_SCENE_SKIN_CELLS_H

#include "scene/skin/weld.h"

/* How a ray's crossing of a face counts. The kernels number them alike. */
typedef enum face_role {
    ROLE_AS_GIVEN,
    ROLE_REVERSED,
    ROLE_SIDELESS, /* nothing tells which side is its front */
    ROLE_SKIPPED   /* a repeat, or a wall within a solid */
} face_role;

/* Sets a role for each face, to be freed, or NULL if no two run the same way along an edge. It
 * spoils the mesh's uses. */
photic_status cells_find_roles(welded_mesh *mesh, uint8_t **roles, photic_error *error);

#endif
