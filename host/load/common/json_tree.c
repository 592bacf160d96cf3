/* YAJL reads the text. Values wait on a stack until their list or object ends, and then move into
 * the tree side by side. */
#include "load/common/json_tree.h"

#include "base/file.h"
#include "base/memory.h"
#include "load/common/text.h"

#include <math.h>
#include <setjmp.h>
#include <yajl/yajl_parse.h>

enum {
    FIRST_BLOCK = 1 << 14,
    LARGEST_BLOCK = 1 << 24,
    MOST_DEPTH = 2048,
    FEW_MEMBERS = 16 /* after the items of an object with more lie its keys' addresses, sorted */
};

typedef struct json_block {
    struct json_block *earlier;
    size_t size, used;
    char bytes[];
} json_block;

typedef struct parser {
    json_tree *tree;
    bool lenient;
    ARRAY(json_value) waiting;
    ARRAY(size_t) starts; /* in `waiting`, of each open list and object */
    ARRAY(char) digits;
    char fault[160];
    jmp_buf out_of_memory; /* YAJL checks no allocation */
} parser;

static void insist(parser *parser, bool allocated) {
    if (!allocated)
        longjmp(parser->out_of_memory, 1);
}

static void *take(parser *parser, size_t size) {
    json_block *block = parser->tree->blocks;
    size = (size + 7) & ~(size_t)7;
    if (!block || size > block->size - block->used) {
        size_t room = MAX(size, block ? MIN(4 * block->size, LARGEST_BLOCK) : FIRST_BLOCK);
        block = memory_allocate(sizeof *block + room, 1);
        insist(parser, block != NULL);
        *block = (json_block){parser->tree->blocks, room, 0};
        parser->tree->blocks = block;
    }
    block->used += size;
    return block->bytes + block->used - size;
}

/* YAJL's own few buffers lie in the blocks too, so that a jump out of it leaks nothing. */
static void *resize_buffer(void *parser, void *old, size_t size) {
    size_t *sized = take(parser, sizeof *sized + size);
    *sized = size;
    return old ? memcpy(sized + 1, old, MIN(size, ((size_t *)old)[-1])) : sized + 1;
}

static void *create_buffer(void *parser, size_t size) {
    return resize_buffer(parser, NULL, size);
}

static void leave_buffer(void *parser, void *buffer) {
    (void)parser, (void)buffer;
}

static int refuse(parser *parser, const char *fault, const char *culprit) {
    snprintf(parser->fault, sizeof parser->fault, "%s \"%.100s\"", fault, culprit);
    return false;
}

static int add(parser *parser, json_value value) {
    insist(parser, ARRAY_PUSH(parser->waiting, value));
    return true;
}

static int add_null(void *parser) {
    return add(parser, (json_value){.type = TYPE_NULL});
}

static int add_flag(void *parser, int flag) {
    return add(parser, (json_value){.type = flag ? TYPE_TRUE : TYPE_FALSE});
}

static int add_number(void *user, const char *text, size_t size) {
    parser *parser = user;
    insist(parser, ARRAY_RESERVE(parser->digits, size + FILE_PADDING));
    memset(mempcpy(parser->digits.items, text, size), 0, FILE_PADDING);
    json_value value = {.type = TYPE_NUMBER};
    number_scan(parser->digits.items, false, &value.number);
    return isfinite(value.number) ? add(parser, value)
                                  : refuse(parser, "too large a number,", parser->digits.items);
}

static int add_string(void *user, const unsigned char *text, size_t size) {
    parser *parser = user;
    char *copy = take(parser, size + 1);
    *(char *)mempcpy(copy, text, size) = 0;
    if (!parser->lenient && strlen(copy) < size)
        return refuse(parser, "\\u0000 after", copy);
    return add(parser, (json_value){.type = TYPE_STRING, .count = size, .text = copy});
}

static int open_container(void *user) {
    parser *parser = user;
    insist(parser, ARRAY_PUSH(parser->starts, parser->waiting.count));
    const json_value *earlier = parser->starts.count == 1 ? parser->tree->root : NULL;
    for (size_t i = 0; i < 2 * json_member_count(earlier); i++)
        add(parser, earlier->items[i]);
    if (parser->starts.count <= MOST_DEPTH)
        return true;
    snprintf(parser->fault, sizeof parser->fault, "arrays and objects nest past a depth of %d",
             MOST_DEPTH);
    return false;
}

/* With room for `more` bytes after its items. */
static json_value close_container(parser *parser, value_type type, size_t more) {
    size_t first = parser->starts.items[--parser->starts.count];
    size_t count = parser->waiting.count - first;
    json_value *items = take(parser, count * sizeof *items + more);
    for (size_t i = 0; i < count; i++)
        items[i] = parser->waiting.items[first + i];
    parser->waiting.count = first;
    return (json_value){.type = type, .count = count >> (type == TYPE_OBJECT), .items = items};
}

static int close_list(void *parser) {
    return add(parser, close_container(parser, TYPE_ARRAY, 0));
}

static bool key_is(const json_value *key, const char *text, size_t size) {
    return key->count == size && *key->text == *text && memcmp(key->text, text, size) == 0;
}

static const json_value **sorted_keys(const json_value *object) {
    return (const json_value **)(object->items + 2 * (size_t)object->count);
}

/* Equal keys keep their order. */
static int compare_keys(const void *first, const void *second) {
    const json_value *a = *(const json_value *const *)first,
                     *b = *(const json_value *const *)second;
    int order = strcmp(a->text, b->text);
    return order ? order : (a > b) - (a < b);
}

static const json_value *find_member(const json_value *object, const char *key, size_t size) {
    size_t count = json_member_count(object), low = 0;
    if (count <= FEW_MEMBERS) {
        while (count-- > 0)
            if (key_is(&object->items[2 * count], key, size))
                return &object->items[2 * count + 1];
        return NULL;
    }
    const json_value **keys = sorted_keys(object);
    for (size_t half; (half = count / 2) > 0; count -= half)
        low += strcmp(keys[low + half]->text, key) <= 0 ? half : 0;
    return key_is(keys[low], key, size) ? keys[low] + 1 : NULL;
}

static int close_object(void *user) {
    parser *parser = user;
    size_t count = (parser->waiting.count - parser->starts.items[parser->starts.count - 1]) / 2;
    size_t sorted = count > FEW_MEMBERS ? count : 0;
    json_value object = close_container(parser, TYPE_OBJECT, sorted * sizeof(void *));
    for (size_t i = 0; i < sorted; i++)
        sorted_keys(&object)[i] = &object.items[2 * i];
    if (sorted)
        qsort((void *)sorted_keys(&object), sorted, sizeof(void *), compare_keys);
    for (const json_value *key = object.items; !parser->lenient && count > 1; count--, key += 2)
        if (find_member(&object, key->text, key->count) != key + 1)
            return refuse(parser, "the object that ends here has a duplicate key", key->text);
    return add(parser, object);
}

/* YAJL's words, which are for programmers, or plainer ones for the mistakes that people make. */
static const char *plain_fault(const char *fault) {
    static const char *const wordings[][2] = {
        {"invalid char in", "expected a value or a key; text needs double quotes, and NaN and .5 "
                            "are no numbers"},
        {"invalid object key", "expected a key in double quotes; no comma may follow the last"},
        {"probable comment", "comments are not allowed"},
        {"'\\' occurs", "a backslash in text must be doubled"},
        {"premature EOF", "the file ends early"}};
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        if (strstr(fault, wordings[i][0]))
            return wordings[i][1];
    return fault;
}

/* A column counts characters, up to the last that was read. */
static photic_status fail_at(const char *text, size_t offset, const char *path, const char *fault,
                             photic_error *error) {
    size_t line = 1, column = 0;
    for (const char *at = text; at < text + offset; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 0 : column + ((*at & 0xC0) != 0x80);
    }
    return FAIL_INPUT(error, "%s:%zu:%zu: not valid JSON: %.*s", path, line, column,
                      (int)strcspn(fault, "\n"), fault);
}

static photic_status parse(parser *parser, const char *text, size_t size, const char *path,
                           photic_error *error) {
    static const yajl_callbacks callbacks = {.yajl_null = add_null,
                                             .yajl_boolean = add_flag,
                                             .yajl_number = add_number,
                                             .yajl_string = add_string,
                                             .yajl_map_key = add_string,
                                             .yajl_start_map = open_container,
                                             .yajl_end_map = close_object,
                                             .yajl_start_array = open_container,
                                             .yajl_end_array = close_list};
    if (setjmp(parser->out_of_memory))
        return FAIL_MEMORY(error);
    yajl_alloc_funcs buffers = {create_buffer, resize_buffer, leave_buffer, parser};
    yajl_handle reader = yajl_alloc(&callbacks, &buffers, parser);
    bool is_whole = yajl_parse(reader, (const unsigned char *)text, size) == yajl_status_ok;
    size_t offset = is_whole ? size : MIN(yajl_get_bytes_consumed(reader), size);
    if (!is_whole || yajl_complete_parse(reader) != yajl_status_ok)
        return fail_at(text, offset, path,
                       *parser->fault ? parser->fault
                                      : plain_fault((char *)yajl_get_error(reader, 0, NULL, 0)),
                       error);
    parser->tree->root =
        memcpy(take(parser, sizeof(json_value)), parser->waiting.items, sizeof(json_value));
    return PHOTIC_OK;
}

photic_status json_tree_parse(json_tree *tree, const char *text, size_t size, const char *path,
                              bool lenient, photic_error *error) {
    parser parser = {.tree = tree, .lenient = lenient};
    size_t skip = byte_order_mark_length(text, size);
    photic_status status = parse(&parser, text + skip, size - skip, path, error);
    free(parser.waiting.items);
    free(parser.starts.items);
    free(parser.digits.items);
    return status;
}

void json_tree_release(json_tree *tree) {
    for (json_block *earlier; tree->blocks; tree->blocks = earlier) {
        earlier = tree->blocks->earlier;
        free(tree->blocks);
    }
    tree->root = NULL;
}

const json_value *json_find(const json_value *object, const char *key) {
    return find_member(object, key, strlen(key));
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
bool json_same(const json_value *a, const json_value *b) {
    if (!a || !b || a->type != b->type || a->count != b->count)
        return a == b;
    for (size_t i = 0; i < json_length(a); i++)
        if (!json_same(&a->items[i], &b->items[i]))
            return false;
    for (size_t i = 0; i < json_member_count(a); i++)
        if (!json_same(&a->items[2 * i + 1], json_find(b, a->items[2 * i].text)))
            return false;
    return a->type == TYPE_NUMBER ? a->number == b->number
                                  : a->type != TYPE_STRING || key_is(a, b->text, b->count);
}
