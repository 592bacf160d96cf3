#include "load/scene_file/node.h"

#include "scene/check.h"

#include <stdio.h>
#include <string.h>

enum {
    DEEPEST_NODE = 8
};

void node_locate_error(const node *at) {
    const node *steps[DEEPEST_NODE];
    size_t depth = 0;
    for (; at->parent && depth < DEEPEST_NODE; at = at->parent)
        steps[depth++] = at;
    char place[256] = "";
    while (depth--) {
        size_t used = strlen(place);
        if (steps[depth]->key)
            snprintf(place + used, sizeof place - used, "%s%.100s", used ? "." : "",
                     steps[depth]->key);
        else
            snprintf(place + used, sizeof place - used, "[%zu]", steps[depth]->index);
    }
    if (*place)
        error_prefix(at->error, "%s", place);
    error_prefix(at->error, "%s", at->key);
}

static photic_status fail_type(const node *at, const char *what) {
    static const char *const found[] = {
        [JSON_OBJECT] = "an object", [JSON_STRING] = "text", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",   [JSON_FALSE] = "false",
        [JSON_NULL] = "null"};
    if (json_is_array(at->value))
        return FAIL_AT(at, "expected %s, found a list of %zu", what, json_array_size(at->value));
    return FAIL_AT(at, "expected %s, found %s", what, found[json_typeof(at->value)]);
}

photic_status node_expect(const node *at, json_type type, const char *what) {
    return !at->value || json_typeof(at->value) == type ? PHOTIC_OK : fail_type(at, what);
}

photic_status node_require(const node *object, const char *key) {
    return node_has(object, key) ? PHOTIC_OK : FAIL_AT(object, "\"%s\" is missing", key);
}

static photic_status node_number(const node *at, double *number) {
    if (!json_is_number(at->value))
        return fail_type(at, "a number");
    *number = json_number_value(at->value);
    return node_locate(at, check_number("the value", *number, at->error));
}

photic_status node_numbers(const node *at, double *numbers, size_t count) {
    if (!at->value)
        return PHOTIC_OK;
    if (json_array_size(at->value) != count) {
        char what[64];
        snprintf(what, sizeof what, "a list of %zu numbers", count);
        return fail_type(at, what);
    }
    for (size_t i = 0; i < count; i++) {
        node item = node_item(at, i);
        TRY(node_number(&item, &numbers[i]));
    }
    return PHOTIC_OK;
}

photic_status node_whole_number(const node *at, uint32_t least, uint32_t *number) {
    if (!at->value)
        return PHOTIC_OK;
    double value = 0;
    TRY(node_number(at, &value));
    if (value > UINT32_MAX)
        return FAIL_AT(at, "%.15g is too large", value);
    if (value < least || value != floor(value))
        return FAIL_AT(at, "expected a whole number, %u or more, found %.15g", least, value);
    *number = (uint32_t)value;
    return PHOTIC_OK;
}

photic_status node_triple(const node *at, double triple[3]) {
    if (!json_is_number(at->value))
        return node_numbers(at, triple, 3);
    TRY(node_number(at, &triple[0]));
    triple[1] = triple[2] = triple[0];
    return PHOTIC_OK;
}

photic_status node_text(const node *at, const char **text) {
    TRY(node_expect(at, JSON_STRING, "text in quotes"));
    if (at->value)
        *text = json_string_value(at->value);
    return PHOTIC_OK;
}

photic_status node_choice(const node *at, const char *const *words, int *choice) {
    suggestion nearest = {0};
    TRY(node_text(at, &nearest.wrong));
    if (!nearest.wrong)
        return PHOTIC_OK;
    for (int i = 0; words[i]; i++)
        if (strcmp(nearest.wrong, words[i]) == 0) {
            *choice = i;
            return PHOTIC_OK;
        }
    char choices[128] = "";
    for (int i = 0; words[i]; i++) {
        size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", i ? ", " : "", words[i]);
        suggestion_offer(&nearest, words[i]);
    }
    return FAIL_AT(at, "\"%.100s\" is not one of %s; did you mean \"%s\"?", nearest.wrong, choices,
                   nearest.best);
}

static photic_status read_field(const node *at, const field *field) {
    double numbers[3] = {0};
    switch (field->kind) {
    case FIELD_OTHER:
        break;
    case FIELD_BOOL:
        if (!json_is_boolean(at->value))
            return fail_type(at, "true or false");
        *(bool *)field->place = json_is_true(at->value);
        break;
    case FIELD_WHOLE:
    case FIELD_COUNT:
        return node_whole_number(at, field->kind == FIELD_COUNT, field->place);
    case FIELD_NUMBER:
        return node_number(at, field->place);
    case FIELD_LENGTH:
        TRY(node_number(at, field->place));
        return node_locate(at, check_positive("the value", *(double *)field->place, at->error));
    case FIELD_VECTOR:
        return node_numbers(at, field->place, 3);
    case FIELD_TRIPLE:
        return node_triple(at, field->place);
    case FIELD_FLOAT:
        TRY(node_number(at, numbers));
        *(float *)field->place = (float)numbers[0];
        break;
    case FIELD_COLOR:
        TRY(node_triple(at, numbers));
        vec3_store_floats(vec3_from(numbers), field->place);
        break;
    }
    return PHOTIC_OK;
}

static photic_status read_member(const node *member, const field *fields, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(member->key, fields[i].key) == 0)
            return read_field(member, &fields[i]);
    suggestion nearest = {.wrong = member->key};
    for (size_t i = 0; i < count; i++)
        suggestion_offer(&nearest, fields[i].key);
    return suggestion_fail(&nearest, member->parent, "key");
}

photic_status node_fields(const node *object, const field *fields, size_t count) {
    TRY(node_expect(object, JSON_OBJECT, "an object in { }"));
    for (void *at = json_object_iter(object->value); at;
         at = json_object_iter_next(object->value, at)) {
        node member = {json_object_iter_value(at), object, json_object_iter_key(at), 0,
                       object->error};
        TRY(read_member(&member, fields, count));
    }
    return PHOTIC_OK;
}
