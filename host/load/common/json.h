/* Typed, checked access to JSON, in which every fault names its place. */
#ifndef PHOTIC_LOAD_COMMON_JSON_H
#define PHOTIC_LOAD_COMMON_JSON_H

#include "load/common/json_tree.h"

typedef struct json_document {
    const char *path;
    photic_error *error;
    /* For what exporters write: null for a key that is left out, a key given twice, and the largest
     * double for infinity. */
    bool lenient;
    json_tree tree;
    photic_status status; /* of the first fault */
    photic_error fault;
} json_document;

/* Parses UTF-8 text, with or without a byte-order mark, into a document whose first three fields
 * are set. A second text's members join those of the first. A failure releases the document. */
photic_status json_document_parse(json_document *document, const char *bytes, size_t size);
/* Gives the first fault, as in "room.json: objects[3].radius: ...", or else `status`. The fault is
 * then forgotten. */
photic_status json_document_fault(json_document *document, photic_status status);
/* The same, and releases the document. */
photic_status json_document_close(json_document *document, photic_status status);

/* A value and its place: under `key` in `owner`, or at `index` there if `key` is NULL. */
typedef struct json_item {
    json_document *document;
    const json_value *json; /* NULL if it is absent */
    const json_value *owner;
    const char *key;
    uint32_t index;
} json_item;

json_item json_root(json_document *document);

/* Records a fault, unless there is an earlier one. */
void item_report(json_item item, const char *format, ...) PRINTF_LIKE(2);
#define ITEM_FAIL(item, ...) (item_report(item, __VA_ARGS__), PHOTIC_ERROR_INPUT)
/* Passes on the status of a call that filled the document's error, as a fault of the item. */
photic_status item_locate(json_item item, photic_status status);

/* The functions below read the item's member `key`, or the item itself if `key` is NULL. They yield
 * their fallback for one that is absent. For one that is wrong they report the fault and yield the
 * fallback too, so a caller reads many and checks the document's status before it relies on any. */

json_item item_member(json_item item, const char *key);
bool item_has(json_item item, const char *key);
void item_require(json_item item, const char *key);
/* A member that must be an object. */
json_item item_child(json_item item, const char *key);
/* The length of a list. */
size_t item_count(json_item item, const char *key);
json_item item_at(json_item list, size_t position);
/* The member of an object at that place, with its key. */
json_item item_member_at(json_item object, size_t position);
/* An object in a list. */
json_item item_element(json_item item, const char *key, size_t position);

bool item_flag(json_item item, const char *key, bool fallback);
/* The text lives as long as the document. */
const char *item_string(json_item item, const char *key, const char *fallback);
/* The position of the text among `choices`, which end with NULL. The fallback is 0. */
int item_choice(json_item item, const char *key, const char *const *choices);
double item_number(json_item item, const char *key, double fallback);
/* `values` holds the fallback. */
void item_numbers(json_item item, const char *key, size_t count, double *values);
/* The same, but one number may stand for all. */
void item_spread(json_item item, const char *key, size_t count, double *values);
uint64_t item_whole(json_item item, const char *key, uint64_t least, uint64_t most,
                    uint64_t fallback);

/* A whole number of which a few can be summed without overflow. */
static inline uint64_t item_size(json_item item, const char *key, uint64_t fallback) {
    return item_whole(item, key, 0, UINT64_C(1) << 53, fallback);
}

#endif
