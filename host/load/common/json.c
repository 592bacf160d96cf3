#include "load/common/json.h"

#include "base/file.h"
#include "load/common/suggestion.h"
#include "load/common/text.h"
#include "scene/check.h"

#include <float.h>
#include <inttypes.h>
#include <stdarg.h>

enum {
    PLACE_BYTES = 256
};

photic_status json_document_parse(json_document *document, const char *bytes, size_t size) {
    photic_status status = json_tree_parse(&document->tree, bytes, size, document->path,
                                           document->lenient, document->error);
    if (status != PHOTIC_OK)
        json_tree_release(&document->tree);
    return status;
}

photic_status json_document_fault(json_document *document, photic_status status) {
    if (document->status == PHOTIC_OK)
        return status;
    document->status = PHOTIC_OK;
    return FAIL_INPUT(document->error, "%s: %s", document->path, document->fault.message);
}

photic_status json_document_close(json_document *document, photic_status status) {
    json_tree_release(&document->tree);
    return json_document_fault(document, status);
}

json_item json_root(json_document *document) {
    return (json_item){.document = document, .json = document->tree.root};
}

static void prepend_step(char place[PLACE_BYTES], const char *key, size_t index) {
    char rest[PLACE_BYTES];
    memcpy(rest, place, sizeof rest);
    if (key)
        snprintf(place, PLACE_BYTES, ".%.100s%.150s", key, rest);
    else
        snprintf(place, PLACE_BYTES, "[%zu]%.200s", index, rest);
}

/* Only a fault needs a place, so it is searched for. The depth is limited. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool find_place(const json_value *from, const json_value *wanted, char place[PLACE_BYTES]) {
    if (from == wanted)
        return true;
    for (size_t i = 0; i < json_member_count(from); i++)
        if (find_place(&from->items[2 * i + 1], wanted, place))
            return prepend_step(place, from->items[2 * i].text, 0), true;
    for (size_t i = 0; i < json_length(from); i++)
        if (find_place(&from->items[i], wanted, place))
            return prepend_step(place, NULL, i), true;
    return false;
}

void item_report(json_item item, const char *format, ...) {
    json_document *document = item.document;
    if (document->status != PHOTIC_OK)
        return;
    char text[sizeof document->fault.message], place[PLACE_BYTES] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    document->status = FAIL_INPUT(&document->fault, "%s", text);
    if (!item.owner)
        return;
    prepend_step(place, item.key, item.index);
    find_place(document->tree.root, item.owner, place);
    error_prefix(&document->fault, "%s", place + (*place == '.'));
}

photic_status item_locate(json_item item, photic_status status) {
    if (status == PHOTIC_ERROR_INPUT && item.document->status == PHOTIC_OK)
        item_report(item, "%s", item.document->error ? item.document->error->message : "");
    return status;
}

/* What lies in something absent keeps the place of that. */
json_item item_member(json_item item, const char *key) {
    if (!key || !item.json)
        return item;
    const json_value *value = json_find(item.json, key);
    bool left_out = item.document->lenient && json_is(value, TYPE_NULL);
    return (json_item){item.document, left_out ? NULL : value, item.json, key, 0};
}

json_item item_at(json_item list, size_t position) {
    if (!list.json)
        return list;
    const json_value *value =
        position < json_length(list.json) ? &list.json->items[position] : NULL;
    return (json_item){list.document, value, list.json, NULL, (uint32_t)position};
}

json_item item_member_at(json_item object, size_t position) {
    const json_value *key = &object.json->items[2 * position];
    return (json_item){object.document, key + 1, object.json, key->text, 0};
}

/* Whether the item is there and `valid`. */
static bool expect(json_item item, bool valid, const char *what) {
    static const char *const found[] = {
        [TYPE_OBJECT] = "an object", [TYPE_STRING] = "text", [TYPE_NUMBER] = "a number",
        [TYPE_TRUE] = "true",        [TYPE_FALSE] = "false", [TYPE_NULL] = "null"};
    if (!valid && json_is(item.json, TYPE_ARRAY))
        item_report(item, "expected %s, found a list of %zu", what, json_length(item.json));
    else if (!valid && item.json)
        item_report(item, "expected %s, found %s", what, found[item.json->type]);
    return valid;
}

bool item_has(json_item item, const char *key) {
    return item_member(item, key).json != NULL;
}

void item_require(json_item item, const char *key) {
    if (!item_has(item, key))
        item_report(item, "\"%s\" is missing", key);
}

json_item item_child(json_item item, const char *key) {
    item = item_member(item, key);
    if (!expect(item, json_is(item.json, TYPE_OBJECT), "an object in { }"))
        item.json = NULL;
    return item;
}

size_t item_count(json_item item, const char *key) {
    item = item_member(item, key);
    expect(item, json_is(item.json, TYPE_ARRAY), "a list in [ ]");
    return json_length(item.json);
}

json_item item_element(json_item item, const char *key, size_t position) {
    item = item_member(item, key);
    item_count(item, NULL);
    return item_child(item_at(item, position), NULL);
}

bool item_flag(json_item item, const char *key, bool fallback) {
    item = item_member(item, key);
    return expect(item, json_is(item.json, TYPE_TRUE) || json_is(item.json, TYPE_FALSE),
                  "true or false")
               ? item.json->type == TYPE_TRUE
               : fallback;
}

const char *item_string(json_item item, const char *key, const char *fallback) {
    item = item_member(item, key);
    return expect(item, json_is(item.json, TYPE_STRING), "text in quotes") ? item.json->text
                                                                           : fallback;
}

int item_choice(json_item item, const char *key, const char *const *choices) {
    suggestion nearest = {.wrong = item_string(item, key, choices[0])};
    for (int i = 0; choices[i]; i++)
        if (strcmp(nearest.wrong, choices[i]) == 0)
            return i;
    char list[128] = "";
    for (int i = 0; choices[i]; i++) {
        text_append(list, sizeof list, "%s%s", i ? ", " : "", choices[i]);
        suggestion_offer(&nearest, choices[i]);
    }
    item_report(item_member(item, key), "\"%.100s\" is not one of %s; did you mean \"%s\"?",
                nearest.wrong, list, nearest.best);
    return 0;
}

static double checked_number(json_item item, double fallback) {
    if (!expect(item, json_is(item.json, TYPE_NUMBER), "a number"))
        return fallback;
    double value = item.json->number;
    photic_status status = check_number("the value", value, item.document->error);
    return item_locate(item, status) == PHOTIC_OK ? value : fallback;
}

double item_number(json_item item, const char *key, double fallback) {
    item = item_member(item, key);
    if (item.document->lenient && json_is(item.json, TYPE_NUMBER))
        return fmax(-FLT_MAX, fmin(item.json->number, FLT_MAX));
    return checked_number(item, fallback);
}

void item_numbers(json_item item, const char *key, size_t count, double *values) {
    item = item_member(item, key);
    if (json_length(item.json) == count) {
        for (size_t i = 0; i < count; i++)
            values[i] = checked_number(item_at(item, i), values[i]);
    } else if (item.json) {
        char what[64];
        snprintf(what, sizeof what, "a list of %zu numbers", count);
        expect(item, false, what);
    }
}

void item_spread(json_item item, const char *key, size_t count, double *values) {
    item = item_member(item, key);
    if (!json_is(item.json, TYPE_NUMBER))
        item_numbers(item, NULL, count, values);
    for (size_t i = 0; json_is(item.json, TYPE_NUMBER) && i < count; i++)
        values[i] = checked_number(item, values[i]);
}

/* It may be written as 3.0 or 3e0. */
uint64_t item_whole(json_item item, const char *key, uint64_t least, uint64_t most,
                    uint64_t fallback) {
    item = item_member(item, key);
    if (!expect(item, json_is(item.json, TYPE_NUMBER), "a whole number"))
        return fallback;
    double value = item.json->number;
    if (value > (double)most)
        item_report(item, "%.15g is too large", value);
    else if (value < (double)least || value != floor(value))
        item_report(item, "expected a whole number, %" PRIu64 " or more, found %.15g", least,
                    value);
    else
        return (uint64_t)value;
    return fallback;
}
