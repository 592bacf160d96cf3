/* The children that one ray's walk has put off, each with the distance at which the ray enters it.
 */
#include "base/math.cl"

#if TREE_WIDTH != 8

/* That distance, as the bits of a float, and the child's word. */
typedef int2 stack_entry;

/* For what is never skipped. */
#define AT_NO_DISTANCE INT_MIN

/* `top` is past the last entry. */
INLINE void push_child(stack_entry **top, int distance, uint child) {
    *(*top)++ = (stack_entry)(distance, as_int(child));
}

INLINE uint pop_child(stack_entry **top) {
    return as_uint((--*top)->y);
}

/* Skips the children that lie beyond `reach`. Nearly all of those are met just after the hit that
 * shortened the ray, so the node step does without this loop. */
INLINE uint pop_child_within(stack_entry **top, int reach) {
    stack_entry entry;
    do
        entry = *--*top;
    while (entry.x > reach);
    return as_uint(entry.y);
}

#endif
