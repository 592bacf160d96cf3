#include "scene/skin/skins.h"

#include "base/hash.h"
#include "base/threads.h"
#include "scene/object.h"
#include "scene/skin/seams.h"

typedef struct placing {
    uint64_t place; /* a hash of its transform */
    uint32_t instance;
} placing;

typedef struct skin_search {
    const photic_scene *scene;
    scene_skins *skins;
    ARRAY(placing) placings;     /* of one object */
    ARRAY(const shape *) shapes; /* of one mesh */
    ARRAY(const shape *) meshes; /* those of them that have triangles */
} skin_search;

void skins_destroy(scene_skins *skins) {
    if (!skins)
        return;
    free(skins->words.items);
    free(skins->known);
    free(skins->starts);
    free(skins->wholes.items);
    free(skins);
}

static known_skin *slot_for(const scene_skins *skins, uint64_t key) {
    size_t slot = key % skins->slots;
    while (skins->known[slot].key && skins->known[slot].key != key)
        slot = (slot + 1) % skins->slots;
    return &skins->known[slot];
}

/* They are zeros, and last until the next call. */
static uint32_t *add_words(scene_skins *skins, size_t count) {
    size_t start = skins->words.count;
    if (start + count >= NO_ROLES || !ARRAY_RESERVE(skins->words, start + count))
        return NULL;
    skins->words.count += count;
    return memset(skins->words.items + start, 0, count * sizeof(uint32_t));
}

static bool add_block(const skin_search *search, const uint8_t *roles) {
    scene_skins *skins = search->skins;
    size_t start = skins->words.count;
    if (!add_words(skins, search->shapes.count))
        return false;
    for (size_t i = 0; i < search->shapes.count; i++) {
        const shape *mesh = search->shapes.items[i];
        if (!mesh->indices)
            continue;
        skins->words.items[start + i] = (uint32_t)(skins->words.count - start - i);
        uint32_t *words = add_words(skins, (mesh->count - 1) / ROLES_PER_WORD + 1);
        if (!words)
            return false;
        for (uint32_t face = 0; face < mesh->count; face++)
            words[face / ROLES_PER_WORD] |= (uint32_t)*roles++ << 2 * (face % ROLES_PER_WORD);
    }
    return true;
}

static photic_status examine(skin_search *search, photic_error *error) {
    search->meshes.count = 0;
    for (size_t i = 0; i < search->shapes.count; i++) {
        const shape *own = search->shapes.items[i];
        if (own->indices && !ARRAY_PUSH(search->meshes, own))
            return FAIL_MEMORY(error);
    }
    if (search->meshes.count == 0)
        return PHOTIC_OK;
    welded_mesh welded;
    uint8_t *roles = NULL;
    photic_status status = weld_meshes(search->meshes.items, search->meshes.count, &welded, error);
    if (status == PHOTIC_OK)
        status = cells_find_roles(&welded, &roles, error);
    welded_release(&welded);
    if (roles && !add_block(search, roles))
        status = FAIL_MEMORY(error);
    free(roles);
    return status;
}

/* Gives the listed shapes a block, unless they have one or need none. */
static photic_status find_block(skin_search *search, uint64_t key, known_skin **found,
                                photic_error *error) {
    scene_skins *skins = search->skins;
    const scene_skins *old = search->scene->skins;
    known_skin *own = *found = slot_for(skins, key);
    if (own->key)
        return PHOTIC_OK;
    *own = (known_skin){key, .start = (uint32_t)skins->words.count};
    const known_skin *earlier = old ? slot_for(old, key) : NULL;
    if (!earlier || !earlier->key) {
        TRY(examine(search, error));
    } else if (earlier->size) {
        uint32_t *words = add_words(skins, earlier->size);
        if (!words)
            return FAIL_MEMORY(error);
        memcpy(words, old->words.items + earlier->start, earlier->size * sizeof *words);
    }
    own->size = (uint32_t)skins->words.count - own->start;
    return PHOTIC_OK;
}

static photic_status find_skin(skin_search *search, const placing *first, const placing *end,
                               photic_error *error) {
    const photic_scene *scene = search->scene;
    uint64_t key = 0;
    search->shapes.count = 0;
    for (const placing *member = first; member < end; member++) {
        const instance *placed = &scene->instances.items[member->instance];
        for (uint32_t k = 0; k < placed->shape_count; k++) {
            const shape *own = &scene->shapes.items[placed->first_shape + k];
            key = hash_mix(key + MAX(own->added, own->edited));
            if (!ARRAY_PUSH(search->shapes, own))
                return FAIL_MEMORY(error);
        }
    }
    known_skin *block;
    TRY(find_block(search, key | 1, &block, error));
    for (uint32_t start = block->start; first < end; first++) {
        search->skins->starts[first->instance] = block->size ? start : NO_ROLES;
        start += scene->instances.items[first->instance].shape_count;
    }
    return PHOTIC_OK;
}

static int compare_placings(const void *a, const void *b) {
    const placing *x = a, *y = b;
    return x->place != y->place ? (x->place > y->place) - (x->place < y->place)
                                : (x->instance > y->instance) - (x->instance < y->instance);
}

static photic_status search_object(skin_search *search, uint32_t object, photic_error *error) {
    const photic_scene *scene = search->scene;
    search->placings.count = 0;
    for (object_member m = member_first(scene, object); m.instance; m = member_next(scene, m))
        if (m.instance->shape_count &&
            !ARRAY_PUSH(search->placings,
                        (placing){scene->objects.items[object].is_plain
                                      ? 0
                                      : hash_bytes(0, &m.instance->to_world, sizeof(transform)),
                                  (uint32_t)(m.instance - scene->instances.items)}))
            return FAIL_MEMORY(error);
    placing *placings = search->placings.items;
    if (search->placings.count > 1)
        qsort(placings, search->placings.count, sizeof *placings, compare_placings);
    for (size_t first = 0, end = 1; first < search->placings.count; end++)
        if (end == search->placings.count || placings[end].place != placings[first].place) {
            TRY(find_skin(search, placings + first, placings + end, error));
            first = end;
        }
    return PHOTIC_OK;
}

static photic_status find_wholes(const photic_scene *scene, scene_skins *skins,
                                 photic_error *error) {
    skins->seams_key = seams_key(scene);
    if (scene->skins && scene->skins->seams_key == skins->seams_key) {
        skins->wholes = scene->skins->wholes;
        scene->skins->wholes.items = NULL;
        return PHOTIC_OK;
    }
    size_t count = scene->objects.count;
    if (!ARRAY_RESERVE(skins->wholes, count))
        return FAIL_MEMORY(error);
    TRY(seams_join(scene, skins->wholes.items, error));
    while (count && skins->wholes.items[count - 1] == count - 1)
        count--;
    skins->wholes.count = count;
    return PHOTIC_OK;
}

static photic_status find_anew(photic_scene *scene, photic_error *error) {
    scene_skins *skins = memory_allocate_zeroed(1, sizeof *skins);
    if (!skins)
        return FAIL_MEMORY(error);
    skins->revision = scene->revision;
    skins->slots = 2 * scene->instances.count + 1;
    skins->known = memory_allocate_zeroed(skins->slots, sizeof *skins->known);
    skins->starts = memory_allocate(scene->instances.count, sizeof *skins->starts);
    photic_status status = skins->known && skins->starts ? PHOTIC_OK : FAIL_MEMORY(error);
    skin_search search = {scene, .skins = skins};
    for (uint32_t i = 0; status == PHOTIC_OK && i < scene->objects.count; i++)
        status = search_object(&search, i, error);
    if (status == PHOTIC_OK)
        status = find_wholes(scene, skins, error);
    free(search.placings.items);
    free(search.shapes.items);
    free(search.meshes.items);
    skins_destroy(status == PHOTIC_OK ? scene->skins : skins);
    if (status == PHOTIC_OK)
        scene->skins = skins;
    return status;
}

/* Readers may come together, and the first does the work. */
photic_status scene_find_skins(const photic_scene *scene, photic_error *error) {
    /* A pose moves an object's instances together, but an animation may part them. */
    uint64_t changed =
        MAX(MAX(scene->revisions[ASPECT_INSTANCES], scene->revisions[ASPECT_VERTICES]),
            scene->animations.count ? scene->revisions[ASPECT_POSES] : 0);
    threads_lock(&scene->memo->lock);
    photic_status status = !scene->skins || changed > scene->skins->revision
                               ? find_anew((photic_scene *)scene, error)
                               : PHOTIC_OK;
    threads_unlock(&scene->memo->lock);
    return status;
}
