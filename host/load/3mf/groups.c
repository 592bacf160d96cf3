/* Parses the resources of the materials extension, and base materials. */
#include "load/3mf/document.h"

static photic_status read_members(const xml_element *element, const char *name,
                                  property_group *group, photic_error *error) {
    TRY(xml_numbers(element, name, group->members, GROUP_MEMBERS, &group->width, error));
    if (group->width == 0 || group->width > GROUP_MEMBERS)
        return FAIL_INPUT(error, "<%s> needs 1 to %d numbers as its %s, but has %zu", element->name,
                          GROUP_MEMBERS, name, group->width);
    return PHOTIC_OK;
}

static void read_blend_methods(const char *at, property_group *group) {
    for (int layer = 1; at && *at && layer < GROUP_MEMBERS; layer++) {
        at += strspn(at, " ");
        text_span word = {at, strcspn(at, " ")};
        group->multiplied |= (uint32_t)span_is(word, "multiply") << layer;
        at = span_end(word);
    }
}

static photic_status read_texture(document *document, const xml_element *element,
                                  property_group *texture, photic_error *error) {
    static const char *const names[] = {"tilestyleu", "tilestylev"};
    static const char *const styles[] = {"wrap", "mirror", "clamp", "none"};
    static const photic_wrap wraps[] = {PHOTIC_REPEAT, PHOTIC_MIRROR, PHOTIC_CLAMP, PHOTIC_CLAMP};
    const char *path = xml_text(element, "path"), *filter = xml_text(element, "filter");
    texture->map = (photic_texture){.image = -1,
                                    .nearest = filter && strcmp(filter, "nearest") == 0,
                                    .transform = {1, 0, 0, 0, 1, 0}};
    for (int axis = 0; axis < 2; axis++) {
        int style;
        TRY(xml_choice(element, names[axis], styles, COUNT_OF(styles), &style, error));
        texture->map.wrap[axis] = wraps[style];
        texture->ends[axis] = style == COUNT_OF(styles) - 1;
    }
    if (path)
        TRY(package_find(&document->package, path, &texture->picture, error));
    if (!texture->picture)
        omissions_add(&document->omitted, "textures that the package lacks");
    return PHOTIC_OK;
}

static photic_status push_row(property_group *group, const double *row, size_t width,
                              photic_error *error) {
    group->width = width;
    for (size_t i = 0; i < width; i++)
        if (!ARRAY_PUSH(group->rows, row[i]))
            return FAIL_MEMORY(error);
    group->count++;
    return PHOTIC_OK;
}

static photic_status read_finish_maps(const xml_element *element, property_group *group,
                                      photic_error *error) {
    bool metallic = group->kind == FINISH_METALLIC_MAPS;
    double row[] = {1, 1, 1, 1, 1};
    group->members[0] = group->members[1] = -1;
    TRY(xml_number(element, metallic ? "metallictextureid" : "speculartextureid",
                   &group->members[0], error));
    TRY(xml_number(element, metallic ? "roughnesstextureid" : "glossinesstextureid",
                   &group->members[1], error));
    TRY(xml_color(element, metallic ? "basecolorfactor" : "diffusefactor", group->tint, error));
    TRY(metallic ? xml_number(element, "metallicfactor", row, error)
                 : xml_color(element, "specularfactor", row, error));
    TRY(metallic ? xml_number(element, "roughnessfactor", row + 1, error)
                 : xml_number(element, "glossinessfactor", row + 4, error));
    return push_row(group, row, COUNT_OF(row), error);
}

photic_status group_start(void *user, const xml_element *element, photic_error *error) {
    document *document = user;
    if (!ARRAY_PUSH(document->groups,
                    (property_group){.key = {document->part, 0, xml_line(element)},
                                     .kind = (element_kind)element->kind,
                                     .source = XML_ABSENT,
                                     .finish = XML_ABSENT,
                                     .tint = {1, 1, 1, 1}}))
        return FAIL_MEMORY(error);
    property_group *group = &document->groups.items[document->groups.count - 1];
    TRY(package_charge(&document->package, sizeof *group, error));
    TRY(xml_index(element, "id", true, &group->key.id, error));
    TRY(xml_index(element, "displaypropertiesid", false, &group->finish, error));
    switch (group->kind) {
    case GROUP_UVS:
        return xml_index(element, "texid", true, &group->source, error);
    case GROUP_COMPOSITES:
        TRY(xml_index(element, "matid", true, &group->source, error));
        return read_members(element, "matindices", group, error);
    case GROUP_LAYERS:
        read_blend_methods(xml_text(element, "blendmethods"), group);
        return read_members(element, "pids", group, error);
    case ELEMENT_TEXTURE:
        return read_texture(document, element, group, error);
    case FINISH_METALLIC_MAPS:
    case FINISH_SPECULAR_MAPS:
        return read_finish_maps(element, group, error);
    default:
        return PHOTIC_OK;
    }
}

static photic_status add_base(const xml_element *element, property_group *group,
                              photic_error *error) {
    double row[] = {NAN, 0, 0, 0, [BASE_FINISH] = -1};
    TRY(xml_color(element, "displaycolor", row, error));
    /* The specification puts this on the group, and Windows' 3D Builder here. */
    TRY(xml_number(element, "displaypropertiesid", row + BASE_FINISH, error));
    const char *name = xml_text(element, "name");
    char *copy = text_duplicate(name ? name : "");
    if (!copy || !ARRAY_PUSH(group->names, copy)) {
        free(copy);
        return FAIL_MEMORY(error);
    }
    return push_row(group, row, COUNT_OF(row), error);
}

photic_status group_add_row(void *user, const xml_element *element, photic_error *error) {
    document *document = user;
    property_group *group = &document->groups.items[document->groups.count - 1];
    double row[GROUP_MEMBERS] = {0};
    size_t count;
    TRY(package_charge(&document->package, group->width * sizeof *row, error));
    switch (group->kind) {
    case GROUP_BASES:
        return add_base(element, group, error);
    case GROUP_COLORS:
        row[0] = NAN;
        TRY(xml_color(element, "color", row, error));
        return push_row(group, row, 4, error);
    case GROUP_UVS:
        row[0] = row[1] = NAN;
        TRY(xml_number(element, "u", row, error));
        TRY(xml_number(element, "v", row + 1, error));
        return push_row(group, row, 2, error);
    case FINISH_METALLIC:
        row[1] = 1;
        TRY(xml_number(element, "metallicness", row, error));
        TRY(xml_number(element, "roughness", row + 1, error));
        return push_row(group, row, 2, error);
    case FINISH_SPECULAR:
        row[0] = row[1] = row[2] = 0.04;
        TRY(xml_color(element, "specularcolor", row, error));
        TRY(xml_number(element, "glossiness", row + 4, error));
        return push_row(group, row, 5, error);
    case FINISH_TRANSLUCENT:
        row[3] = 1;
        TRY(xml_numbers(element, "attenuation", row, 3, &count, error));
        TRY(xml_numbers(element, "refractiveindex", row + 3, 1, &count, error));
        TRY(xml_number(element, "roughness", row + 4, error));
        return push_row(group, row, 5, error);
    default:
        TRY(xml_numbers(element, group->kind == GROUP_LAYERS ? "pindices" : "values", row,
                        group->width, &count, error));
        return push_row(group, row, group->width, error);
    }
}
