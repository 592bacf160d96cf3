/* Coincident primitives cannot be told apart by any split, so a ray would have to test them all. */
#include "bvh/builder.h"

/* Kinds of repeat that one span is cleared of. Its parts are cleared of more. */
enum {
    MOST_ROUNDS = 16
};

static bool has_same_box(const reference *a, const reference *b) {
    int4 same = (a->low == b->low) & (a->high == b->high);
    return same[0] & same[1] & same[2];
}

/* Drops the later references that repeat number `first`, and leaves the lowest primitive there. */
static void drop_repeats_of(const bvh_input *input, span *all, uint32_t first) {
    reference *kept = &all->items[first];
    uint32_t count = first + 1;
    while (count < all->count && !has_same_box(&all->items[count], kept))
        count++;
    if (count == all->count)
        return;
    uint64_t identity = input->identity_of(input->user, reference_primitive(kept));
    for (const reference *item = all->items + count; item < all->items + all->count; item++)
        if (!has_same_box(item, kept) ||
            input->identity_of(input->user, reference_primitive(item)) != identity)
            all->items[count++] = *item;
        else if (reference_primitive(item) < reference_primitive(kept))
            *kept = *item;
    all->count = count;
}

void span_drop_repeats(const builder *build, span *all) {
    const bvh_input *input = build->input;
    uint32_t count = all->count;
    int4 same = all->centers.low == all->centers.high;
    if (!input->identity_of || count < input->least_crowd || !(same[0] & same[1] & same[2]))
        return;
    for (uint32_t first = 0; first < MIN(all->count, MOST_ROUNDS); first++)
        drop_repeats_of(input, all, first);
    if (all->count < count)
        __atomic_store_n(&build->tree->lacks_repeats, true, __ATOMIC_RELAXED);
}
