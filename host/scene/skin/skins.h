/* The roles of the scene's faces in telling inside from outside. An object's instances that lie
 * alike are taken as one mesh, since files often keep a face's reverse in another shape. */
#ifndef PHOTIC_SCENE_SKIN_SKINS_H
#define PHOTIC_SCENE_SKIN_SKINS_H

#include "scene/skin/cells.h"

#define NO_ROLES UINT32_MAX
enum {
    ROLES_PER_WORD = 16
};

/* One mesh's block among the words: for each of its shapes, how far on from that word its roles
 * lie, or 0; and then the roles. */
typedef struct known_skin {
    uint64_t key; /* of its shapes and their revisions; 0 in an empty slot */
    uint32_t start, size;
} known_skin;

struct scene_skins {
    uint64_t revision;
    ARRAY(uint32_t) words; /* none if every face counts as it is given */
    known_skin *known;     /* an open table */
    size_t slots;
    uint32_t *starts; /* of each instance's first shape in its block, or NO_ROLES */
    uint64_t seams_key;
    ARRAY(uint32_t)
    wholes; /* see seams.h; it ends with the last object that is joined to another */
};

/* Brings the scene's `skins` up to date, looking only at the meshes that have changed. */
photic_status scene_find_skins(const photic_scene *scene, photic_error *error);
void skins_destroy(scene_skins *skins);

/* The object for which the crossings of this one are counted. */
static inline uint32_t skins_whole(const scene_skins *skins, uint32_t object) {
    return object < skins->wholes.count ? skins->wholes.items[object] : object;
}

/* Where the roles of an instance's shape begin among the words, or NO_ROLES. */
static inline uint32_t skins_roles_of(const scene_skins *skins, size_t instance, uint32_t index) {
    uint32_t start = skins->starts[instance];
    return start == NO_ROLES || !skins->words.items[start + index]
               ? NO_ROLES
               : start + index + skins->words.items[start + index];
}

static inline face_role skins_role(const scene_skins *skins, uint32_t roles, uint32_t face) {
    return roles == NO_ROLES ? ROLE_AS_GIVEN
                             : (face_role)(skins->words.items[roles + face / ROLES_PER_WORD] >>
                                               2 * (face % ROLES_PER_WORD) &
                                           3);
}

#endif
