#include "load/scene_file/reader.h"
#include "scene/check.h"

static photic_status read_falloff(json_item at, photic_light *light) {
    if (json_is(at.json, TYPE_OBJECT)) {
        const field fields[] = {{"scale", FIELD_NUMBER, &light->falloff_scale},
                                {"offset", FIELD_NUMBER, &light->falloff_offset},
                                {"max", FIELD_NUMBER, &light->falloff_max}};
        light->falloff = PHOTIC_FALLOFF_CUSTOM;
        return item_fields(at, fields, COUNT_OF(fields));
    }
    static const char *const words[] = {"inverse_square", "none", NULL};
    light->falloff = (photic_falloff)item_choice(at, NULL, words);
    return at.document->status;
}

static photic_status read_beam(json_item at, photic_light *light) {
    const field fields[] = {{"direction", FIELD_VECTOR, light->beam_direction},
                            {"bias", FIELD_NUMBER, &light->beam_bias}};
    light->has_beam = at.json != NULL;
    return item_fields(at, fields, COUNT_OF(fields));
}

photic_status parse_light(json_item at, photic_light *light) {
    static const char *const types[] = {"point", "spot", "directional", NULL};
    int choice = item_choice(at, "type", types);
    *light = photic_light_defaults((photic_light_type)choice);
    /* Each type has one run of these. */
    const field fields[] = {
        {"position", FIELD_VECTOR, light->position},
        {"range", FIELD_LENGTH, &light->range},
        {"falloff", FIELD_OTHER, NULL},
        {"beam", FIELD_OTHER, NULL},
        {"type", FIELD_OTHER, NULL},
        {"color", FIELD_TRIPLE, light->color},
        {"ambient", FIELD_NUMBER, &light->ambient},
        {"direction", FIELD_VECTOR, light->direction},
        {"inner", FIELD_NUMBER, &light->inner},
        {"outer", FIELD_NUMBER, &light->outer},
    };
    static const struct {
        size_t first, count;
    } runs[] = {[PHOTIC_LIGHT_POINT] = {0, 7},
                [PHOTIC_LIGHT_SPOT] = {0, 10},
                [PHOTIC_LIGHT_DIRECTIONAL] = {4, 4}};
    TRY(item_fields(at, fields + runs[choice].first, runs[choice].count));
    TRY(read_falloff(item_member(at, "falloff"), light));
    TRY(read_beam(item_member(at, "beam"), light));
    return item_locate(at, light_check(light, at.document->error));
}

photic_status read_light(scene_reader *reader, json_item at) {
    photic_light light;
    TRY(parse_light(at, &light));
    return item_locate(at, photic_scene_add_light(reader->scene, &light, at.document->error));
}
