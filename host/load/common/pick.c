/* The N|NAME by which a user picks one of a file's cameras or animations. */
#include "load/common/model.h"
#include "scene/store.h"

photic_status pick_by_name(const name_list *names, const char *wanted, const char *noun,
                           uint32_t *index, photic_error *error) {
    size_t number =
        *wanted && !wanted[strspn(wanted, "0123456789")] ? strtoul(wanted, NULL, 10) : SIZE_MAX;
    for (size_t i = 0; i < names->count && number >= names->count; i++)
        if (names->items[i] && strcmp(names->items[i], wanted) == 0)
            number = i;
    *index = (uint32_t)number;
    if (number < names->count)
        return PHOTIC_OK;
    char list[400] = "";
    for (size_t i = 0; i < names->count; i++)
        text_append(list, sizeof list, "%s%zu%s%s", i ? ", " : "", i, names->items[i] ? " " : "",
                    names->items[i] ? names->items[i] : "");
    return FAIL_INPUT(error, "there is no %s \"%s\"; it has %s", noun, wanted,
                      *list ? list : "none");
}

photic_status names_append(name_list *names, const char *name, photic_error *error) {
    return names_set(names, (uint32_t)names->count, name, error);
}
