/* Typed, checked access to a glTF file's JSON. */
#ifndef PHOTIC_LOAD_GLTF_ITEM_H
#define PHOTIC_LOAD_GLTF_ITEM_H

#include "base/error.h"

#include <jansson.h>

#define GLTF_NONE UINT32_MAX

typedef struct gltf_document {
    json_t *root;
    photic_status status; /* of the first fault found */
    photic_error *error;
} gltf_document;

/* An object within entry `index` of the top-level array `list`, which is the place that messages
 * name. `json` is NULL for an object that is absent. */
typedef struct gltf_item {
    gltf_document *document;
    const json_t *json;
    const char *list;
    uint32_t index;
} gltf_item;

/* Records a fault, unless there is an earlier one. */
void item_report(gltf_item item, const char *format, ...) PRINTF_LIKE(2);
#define ITEM_FAIL(item, ...) (item_report(item, __VA_ARGS__), PHOTIC_ERROR_INPUT)

/* The functions below yield their fallback for a key that is absent. For a value that is wrong they
 * report the fault and yield the fallback too, so a caller reads many keys and then checks the
 * document's status once, before it relies on any. */

gltf_item gltf_root(gltf_document *document);
uint32_t gltf_count(const gltf_document *document, const char *list);
gltf_item gltf_entry(gltf_document *document, const char *list, uint32_t index);

bool item_has(gltf_item item, const char *key);
void item_require(gltf_item item, const char *key);
gltf_item item_child(gltf_item item, const char *key);
gltf_item item_extension(gltf_item item, const char *name);
const json_t *item_array(gltf_item item, const char *key);
gltf_item item_element(gltf_item item, const char *key, size_t position);

bool item_flag(gltf_item item, const char *key, bool fallback);
const char *item_string(gltf_item item, const char *key, const char *fallback);
double item_number(gltf_item item, const char *key, double fallback);
/* `values` holds the fallback. */
void item_numbers(gltf_item item, const char *key, size_t count, double *values);
/* A whole number from 0 to 2^53, so that sums of a few cannot overflow. */
uint64_t item_size(gltf_item item, const char *key, uint64_t fallback);
/* The position of the key's string among `choices`, which end with NULL. The fallback is 0. */
int item_choice(gltf_item item, const char *key, const char *const *choices);

/* An index below `limit`, or GLTF_NONE. `what` names the things that it counts. */
uint32_t item_check_index(gltf_item item, const json_t *value, const char *what, size_t limit);
/* An index into the top-level array `list`, or GLTF_NONE. */
uint32_t item_index(gltf_item item, const char *key, const char *list);
/* The entry that such an index refers to. */
gltf_item item_follow(gltf_item item, const char *key, const char *list);

#endif
