#include "load/scene_file/fields.h"

#include "load/common/suggestion.h"
#include "scene/check.h"

#include <string.h>

static void read_field(json_item at, const field *field) {
    double color[3] = {0};
    switch (field->kind) {
    case FIELD_OTHER:
        break;
    case FIELD_BOOL:
        *(bool *)field->place = item_flag(at, NULL, false);
        break;
    case FIELD_WHOLE:
    case FIELD_COUNT:
        *(uint32_t *)field->place =
            (uint32_t)item_whole(at, NULL, field->kind == FIELD_COUNT, UINT32_MAX, 1);
        break;
    case FIELD_NUMBER:
    case FIELD_LENGTH:
        *(double *)field->place = item_number(at, NULL, 1);
        if (field->kind == FIELD_LENGTH)
            item_locate(at,
                        check_positive("the value", *(double *)field->place, at.document->error));
        break;
    case FIELD_VECTOR:
        item_numbers(at, NULL, 3, field->place);
        break;
    case FIELD_TRIPLE:
        item_spread(at, NULL, 3, field->place);
        break;
    case FIELD_FLOAT:
        *(float *)field->place = (float)item_number(at, NULL, 0);
        break;
    case FIELD_COLOR:
        item_spread(at, NULL, 3, color);
        vec3_store_floats(vec3_from(color), field->place);
        break;
    }
}

static void read_member(json_item object, json_item member, const field *fields, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (*member.key == *fields[i].key && strcmp(member.key, fields[i].key) == 0) {
            read_field(member, &fields[i]);
            return;
        }
    suggestion nearest = {.wrong = member.key};
    for (size_t i = 0; i < count; i++)
        suggestion_offer(&nearest, fields[i].key);
    item_locate(object, suggestion_fail(&nearest, "key", object.document->error));
}

photic_status item_fields(json_item object, const field *fields, size_t count) {
    size_t members = json_member_count(item_child(object, NULL).json);
    for (size_t i = 0; i < members; i++)
        read_member(object, item_member_at(object, i), fields, count);
    return object.document->status;
}
