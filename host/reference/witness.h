/* What the rays of a picture meet. That tells whether a change of shading touches the picture. */
#ifndef PHOTIC_REFERENCE_WITNESS_H
#define PHOTIC_REFERENCE_WITNESS_H

#include "reference/world.h"

/* Threads may share one. */
typedef struct witness {
    _Atomic bool *materials; /* for each of the scene's */
    _Atomic bool crosses_veil;
    /* A ray in one solid meets another, or anything but its back if it absorbs. */
    _Atomic bool needs_media;
} witness;

/* Of a hit that has its history, or a miss. `seen` may be NULL. */
void ref_witness_hit(witness *seen, const ref_world *world, const ref_hit *hit, bool is_veil);

#endif
