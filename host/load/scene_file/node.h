/* JSON values that know where they are, so that every error can name its place. */
#ifndef PHOTIC_LOAD_SCENE_FILE_NODE_H
#define PHOTIC_LOAD_SCENE_FILE_NODE_H

#include "load/common/json.h"

typedef struct node {
    json_t *value;             /* NULL where a key is absent */
    const struct node *parent; /* NULL at the root */
    const char *key;           /* NULL in a list; the file's path at the root */
    size_t index;
    photic_error *error;
} node;

static inline node node_member(const node *object, const char *key) {
    return (node){json_object_get(object->value, key), object, key, 0, object->error};
}

static inline node node_item(const node *list, size_t index) {
    return (node){json_array_get(list->value, index), list, NULL, index, list->error};
}

static inline bool node_has(const node *object, const char *key) {
    return json_object_get(object->value, key) != NULL;
}

/* Starts the error's message with the node's place, as in "room.json: objects[3].radius". */
void node_locate_error(const node *at);

/* Passes on the status of a call that filled the node's error, with the place added. */
static inline photic_status node_locate(const node *at, photic_status status) {
    if (status == PHOTIC_ERROR_INPUT)
        node_locate_error(at);
    return status;
}

#define FAIL_AT(at, ...) node_locate(at, FAIL_INPUT((at)->error, __VA_ARGS__))

/* Fails unless the node is of the given type. `what` describes what belongs there. */
photic_status node_expect(const node *at, json_type type, const char *what);
photic_status node_require(const node *object, const char *key);

/* Each reader leaves its result alone when the node is absent. */
photic_status node_numbers(const node *at, double *numbers, size_t count);
photic_status node_whole_number(const node *at, uint32_t least, uint32_t *number);
/* Three numbers, or one that stands for all three. */
photic_status node_triple(const node *at, double triple[3]);
/* The text lives as long as the document. */
photic_status node_text(const node *at, const char **text);
/* The index of the node's text in `words`, which ends with NULL. */
photic_status node_choice(const node *at, const char *const *words, int *choice);

typedef enum field_kind {
    FIELD_OTHER,  /* known, but read by the caller */
    FIELD_BOOL,   /* bool */
    FIELD_WHOLE,  /* uint32_t */
    FIELD_COUNT,  /* uint32_t, above 0 */
    FIELD_NUMBER, /* double */
    FIELD_LENGTH, /* double, above 0 */
    FIELD_VECTOR, /* double[3] */
    FIELD_TRIPLE, /* double[3], as node_triple reads it */
    FIELD_FLOAT,  /* float */
    FIELD_COLOR   /* float[3], likewise */
} field_kind;

/* A key that an object may have, and where its value goes. */
typedef struct field {
    const char *key;
    field_kind kind;
    void *place;
} field;

/* Reads each member of an object into its field. A key with no field is an error. */
photic_status node_fields(const node *object, const field *fields, size_t count);

/* Finds the known word nearest to a wrong one. Zero it, set `wrong`, and offer each word. */
typedef struct suggestion {
    const char *wrong, *best;
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *suggestion, const char *word);
/* Fails with: unknown NOUN "wrong"; did you mean "best"? */
photic_status suggestion_fail(const suggestion *suggestion, const node *at, const char *noun);

#endif
