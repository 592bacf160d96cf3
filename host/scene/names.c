/* The names of what a scene holds. */
#include "scene/store.h"

photic_status names_set(name_list *names, uint32_t index, const char *name, photic_error *error) {
    bool is_named = name && *name;
    char *copy = is_named ? text_duplicate(name) : NULL;
    if ((is_named && !copy) || !ARRAY_RESERVE(*names, (size_t)index + 1)) {
        free(copy);
        return FAIL_MEMORY(error);
    }
    names->items[index] = copy;
    names->count = MAX(names->count, (size_t)index + 1);
    return PHOTIC_OK;
}

void names_clear(name_list *names, uint32_t index, size_t count) {
    free(names->items[index]);
    names->items[index] = NULL;
    names->count = count;
}

const char *photic_scene_name(const photic_scene *scene, photic_name_kind kind, size_t index) {
    if (!scene)
        return NULL;
    const name_list *lists[] = {[PHOTIC_NAME_OBJECT] = &scene->object_names,
                                [PHOTIC_NAME_MATERIAL] = &scene->material_names,
                                [PHOTIC_NAME_TEXTURE] = &scene->image_names,
                                [PHOTIC_NAME_INPUT_FILE] = &scene->input_files,
                                [PHOTIC_NAME_CAMERA] = &scene->camera_names,
                                [PHOTIC_NAME_ANIMATION] = &scene->animation_names};
    if ((size_t)kind >= COUNT_OF(lists) || index >= lists[kind]->count)
        return NULL;
    return lists[kind]->items[index] ? lists[kind]->items[index] : "";
}
