/* A JSON text as a tree that never changes, and that lies in a few large blocks. Allocating and
 * freeing its values one by one would take longer than all the rest of loading. */
#ifndef PHOTIC_LOAD_COMMON_JSON_TREE_H
#define PHOTIC_LOAD_COMMON_JSON_TREE_H

#include "base/error.h"

typedef enum value_type {
    TYPE_NULL,
    TYPE_FALSE,
    TYPE_TRUE,
    TYPE_NUMBER,
    TYPE_STRING,
    TYPE_ARRAY,
    TYPE_OBJECT
} value_type;

typedef struct json_value {
    uint64_t type : 8, count : 56; /* of bytes, elements or members */
    union {
        double number;
        const char *text;
        const struct json_value *items; /* of an object, each key and then its value */
    };
} json_value;

/* Empty when zeroed. */
typedef struct json_tree {
    const json_value *root;
    struct json_block *blocks;
} json_tree;

/* Parses UTF-8 text, which need not outlive the tree. If that has a root already, both are objects
 * and their members are joined. Only a `lenient` text may repeat a key, whose last value counts, or
 * hold U+0000. Release the tree after a failure too. */
photic_status json_tree_parse(json_tree *tree, const char *text, size_t size, const char *path,
                              bool lenient, photic_error *error);
void json_tree_release(json_tree *tree);

/* These take any value, or NULL. */

static inline bool json_is(const json_value *value, value_type type) {
    return value && value->type == type;
}

static inline size_t json_length(const json_value *list) {
    return json_is(list, TYPE_ARRAY) ? list->count : 0;
}

static inline size_t json_member_count(const json_value *object) {
    return json_is(object, TYPE_OBJECT) ? object->count : 0;
}

const json_value *json_find(const json_value *object, const char *key);
bool json_same(const json_value *a, const json_value *b);

#endif
