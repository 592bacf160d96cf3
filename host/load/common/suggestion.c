#include "load/common/suggestion.h"

#include "base/memory.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_WORD = 48
};

/* Damerau's edit distance, restricted to adjacent swaps, and blind to letter case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, LONGEST_WORD);
    size_t b_length = strnlen(b, LONGEST_WORD);
    unsigned char table[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                table[i][j] = (unsigned char)(i + j);
                continue;
            }
            int differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int least = MIN(table[i - 1][j], table[i][j - 1]) + 1;
            least = MIN(least, table[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                least = MIN(least, table[i - 2][j - 2] + 1);
            table[i][j] = (unsigned char)least;
        }
    return table[a_length][b_length];
}

void suggestion_offer(suggestion *suggestion, const char *word) {
    /* A part of a word, such as "color" for "base_color", is nearer than two slips. */
    size_t distance = 2 * edit_distance(suggestion->wrong, word);
    bool is_part = MIN(strlen(word), strlen(suggestion->wrong)) >= 3 &&
                   (strstr(word, suggestion->wrong) || strstr(suggestion->wrong, word));
    if (is_part)
        distance = MIN(distance, 3);
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = word;
        suggestion->distance = distance;
    }
}

photic_status suggestion_fail(const suggestion *suggestion, const char *noun, photic_error *error) {
    if (!suggestion->best)
        return FAIL_INPUT(error, "unknown %s \"%.100s\"", noun, suggestion->wrong);
    return FAIL_INPUT(error, "unknown %s \"%.100s\"; did you mean \"%s\"?", noun, suggestion->wrong,
                      suggestion->best);
}
