/* The roles of the faces, as signed distances read them. Each part's word of layout.h is followed
 * by the object that its crossings count for. */
#include "flatten/flat_scene.h"
#include "scene/skin/skins.h"

_Static_assert(NO_ROLES == NONE && FACE_REVERSED == ROLE_REVERSED &&
                   FACE_SIDELESS == ROLE_SIDELESS && FACE_SKIPPED == ROLE_SKIPPED,
               "the kernels number roles as the scene does");

photic_status flat_face_roles(const flat_scene *flat, memory_block *roles, photic_error *error) {
    const scene_skins *skins = flat->scene->skins;
    *roles = (memory_block){0};
    if (skins->words.count == 0 && skins->wholes.count == 0)
        return PHOTIC_OK;
    uint32_t lead = 2 * flat->plan.part_count;
    uint32_t *words = memory_allocate_aligned(lead + skins->words.count, sizeof *words);
    if (!words)
        return FAIL_MEMORY(error);
    memset(words, 0xFF, lead * sizeof *words);
    if (skins->words.count)
        memcpy(words + lead, skins->words.items, skins->words.count * sizeof *words);
    for (size_t i = 0; i < flat->scene->instances.count; i++)
        for (uint32_t k = 0; k < flat->scene->instances.items[i].shape_count; k++) {
            uint32_t start = skins_roles_of(skins, i, k);
            uint32_t *own = words + 2 * ((size_t)flat->plan.instances.items[i].first_part + k);
            own[0] = start == NONE ? NONE : lead + start;
            own[1] = skins_whole(skins, flat->scene->instances.items[i].object);
        }
    *roles = (memory_block){words, (lead + skins->words.count) * sizeof *words};
    return PHOTIC_OK;
}
