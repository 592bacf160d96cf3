#include "load/gltf/item.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void item_report(gltf_item item, const char *format, ...) {
    gltf_document *document = item.document;
    if (document->status != PHOTIC_OK)
        return;
    char text[sizeof document->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    document->status = FAIL_INPUT(document->error, "%s", text);
    if (item.list)
        error_prefix(document->error, "%s[%u]", item.list, item.index);
}

/* Some exporters write null for a key that they mean to leave out. */
static const json_t *value_of(gltf_item item, const char *key) {
    const json_t *value = json_object_get(item.json, key);
    return json_is_null(value) ? NULL : value;
}

/* The value if it is `valid` or absent. */
static const json_t *expect(gltf_item item, const char *key, const json_t *value, bool valid,
                            const char *kind) {
    if (value && !valid)
        item_report(item, "\"%s\" must be %s", key, kind);
    return valid ? value : NULL;
}

static bool is_number(const json_t *value) {
    return json_is_number(value) && fabs(json_number_value(value)) <= FLT_MAX;
}

/* glTF lets a whole number be written as 3.0 or 3e0. */
static bool is_size(const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= 0x1p53 && number == floor(number);
}

gltf_item gltf_root(gltf_document *document) {
    return (gltf_item){.document = document, .json = document->root};
}

uint32_t gltf_count(const gltf_document *document, const char *list) {
    return (uint32_t)json_array_size(json_object_get(document->root, list));
}

gltf_item gltf_entry(gltf_document *document, const char *list, uint32_t index) {
    gltf_item place = {document, document->root, list, index};
    return item_element(place, list, index);
}

bool item_has(gltf_item item, const char *key) {
    return value_of(item, key) != NULL;
}

void item_require(gltf_item item, const char *key) {
    if (!item_has(item, key))
        item_report(item, "\"%s\" is missing", key);
}

gltf_item item_child(gltf_item item, const char *key) {
    const json_t *value = value_of(item, key);
    item.json = expect(item, key, value, json_is_object(value), "an object");
    return item;
}

gltf_item item_extension(gltf_item item, const char *name) {
    return item_child(item_child(item, "extensions"), name);
}

const json_t *item_array(gltf_item item, const char *key) {
    const json_t *value = value_of(item, key);
    return expect(item, key, value, json_is_array(value), "an array");
}

gltf_item item_element(gltf_item item, const char *key, size_t position) {
    const json_t *value = json_array_get(item_array(item, key), position);
    item.json = expect(item, key, value, json_is_object(value), "an array of objects");
    return item;
}

bool item_flag(gltf_item item, const char *key, bool fallback) {
    const json_t *value = value_of(item, key);
    value = expect(item, key, value, json_is_boolean(value), "true or false");
    return value ? json_is_true(value) : fallback;
}

const char *item_string(gltf_item item, const char *key, const char *fallback) {
    const json_t *value = value_of(item, key);
    value = expect(item, key, value, json_is_string(value), "a string");
    return value ? json_string_value(value) : fallback;
}

double item_number(gltf_item item, const char *key, double fallback) {
    const json_t *value = value_of(item, key);
    /* Exporters write the largest double where they mean infinity. */
    value = expect(item, key, value, json_is_number(value), "a number");
    return value ? fmax(-FLT_MAX, fmin(json_number_value(value), FLT_MAX)) : fallback;
}

void item_numbers(gltf_item item, const char *key, size_t count, double *values) {
    const json_t *array = value_of(item, key);
    if (!array)
        return;
    bool valid = json_is_array(array) && json_array_size(array) == count;
    for (size_t i = 0; valid && i < count; i++)
        valid = is_number(json_array_get(array, i));
    if (!valid)
        item_report(item, "\"%s\" must be %zu numbers", key, count);
    for (size_t i = 0; valid && i < count; i++)
        values[i] = json_number_value(json_array_get(array, i));
}

uint64_t item_size(gltf_item item, const char *key, uint64_t fallback) {
    const json_t *value = value_of(item, key);
    value = expect(item, key, value, is_size(value), "a whole number, 0 or more");
    return value ? (uint64_t)json_number_value(value) : fallback;
}

int item_choice(gltf_item item, const char *key, const char *const *choices) {
    const char *text = item_string(item, key, choices[0]);
    for (int i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0)
            return i;
    item_report(item, "\"%s\" cannot be \"%s\"", key, text);
    return 0;
}

uint32_t item_check_index(gltf_item item, const json_t *value, const char *what, size_t limit) {
    if (!value)
        return GLTF_NONE;
    if (!is_size(value)) {
        item_report(item, "an index into \"%s\" must be a whole number, 0 or more", what);
        return GLTF_NONE;
    }
    size_t index = (size_t)json_number_value(value);
    if (index < limit)
        return (uint32_t)index;
    item_report(item, "it refers to %s[%zu], but there are only %zu", what, index, limit);
    return GLTF_NONE;
}

uint32_t item_index(gltf_item item, const char *key, const char *list) {
    const json_t *value = value_of(item, key);
    return value ? item_check_index(item, value, list, gltf_count(item.document, list)) : GLTF_NONE;
}

gltf_item item_follow(gltf_item item, const char *key, const char *list) {
    uint32_t index = item_index(item, key, list);
    if (index != GLTF_NONE)
        return gltf_entry(item.document, list, index);
    item.json = NULL;
    return item;
}
