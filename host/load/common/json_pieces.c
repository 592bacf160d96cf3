/* Jansson takes most of the time of loading many nodes or objects. The text is cut at commas of its
 * top-level lists, and each piece is closed up into an object of its own:
 *
 *     {"a":[1,2],"b":[3,4]}   becomes   {"a":[1]}   {"":[2],"b":[3]}   {"":[4]}
 */
#include "load/common/json_pieces.h"

#include "base/memory.h"
#include "base/threads.h"

#include <locale.h>
#include <stddef.h>
#include <string.h>

#define OPENING "{\"\":["
#define CLOSING "]}"

enum {
    MOST_PIECES = 64,
    LEAST_PIECE_BYTES = 1 << 16
};

typedef struct piece {
    size_t start, end;
    json_t *object;
} piece;

static size_t cut(const char *text, size_t size, piece pieces[MOST_PIECES]) {
    size_t count = 0, start = 0, least = MAX(size / MOST_PIECES + 1, LEAST_PIECE_BYTES);
    ptrdiff_t depth = 0;
    bool in_list = false;
    for (size_t at = 0; at + least < size; at++) {
        char c = text[at];
        if (c == '"') {
            for (at++; at < size && text[at] != '"'; at++)
                at += text[at] == '\\';
        } else if (c == '[' || c == '{') {
            in_list = ++depth == 2 ? c == '[' : in_list;
        } else if (c == ']' || c == '}') {
            depth--;
        } else if (c == ',' && depth == 2 && in_list && at - start >= least) {
            pieces[count++] = (piece){start, at, NULL};
            start = at + 1;
        }
    }
    pieces[count] = (piece){start, size, NULL};
    return count + 1;
}

static json_t *parse_piece(const char *text, size_t size, const piece *piece, size_t flags) {
    char *closed = memory_allocate(piece->end - piece->start + sizeof OPENING CLOSING, 1);
    if (!closed)
        return NULL;
    char *end = stpcpy(closed, piece->start > 0 ? OPENING : "");
    end = mempcpy(end, text + piece->start, piece->end - piece->start);
    end = stpcpy(end, piece->end < size ? CLOSING : "");
    json_t *object =
        json_loadb(closed, (size_t)(end - closed), flags | JSON_REJECT_DUPLICATES, NULL);
    free(closed);
    return object;
}

/* Jansson keeps an object's members in order. */
static json_t *last_member(json_t *object) {
    json_t *last = NULL;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        last = json_object_iter_value(at);
    return last;
}

/* An empty list on either side of a cut means a stray comma. */
static bool append_piece(json_t *root, json_t *object) {
    json_t *list = last_member(root), *rest = json_object_get(object, "");
    size_t members = json_object_size(root) + json_object_size(object) - 1;
    return json_array_size(list) && json_array_size(rest) && json_array_extend(list, rest) == 0 &&
           json_object_del(object, "") == 0 && json_object_update(root, object) == 0 &&
           json_object_size(root) == members;
}

json_t *json_parse_in_pieces(const char *text, size_t size, size_t flags) {
    piece pieces[MOST_PIECES];
    size_t count = omp_get_max_threads() > 1 ? cut(text, size, pieces) : 1;
    if (count == 1)
        return NULL;
    /* Jansson asks localeconv, which has one answer for all threads, so they must agree. */
    locale_t callers = uselocale((locale_t)0);
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_brief_work(true))
    for (size_t i = 0; i < count; i++) {
        locale_t own = uselocale(callers);
        pieces[i].object = parse_piece(text, size, &pieces[i], flags);
        uselocale(own);
    }
    bool is_whole = true;
    for (size_t i = 1; i < count; i++) {
        is_whole = is_whole && append_piece(pieces[0].object, pieces[i].object);
        json_decref(pieces[i].object);
    }
    if (is_whole)
        return pieces[0].object;
    json_decref(pieces[0].object);
    return NULL;
}
