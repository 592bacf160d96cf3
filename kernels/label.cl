/* The ids that passes and ray queries report for a hit. */
#include "scene.cl"

INLINE int object_id(const scene *s, const hit *h) {
    return h->part == NONE ? -1 : (int)part_of(s, h)->object;
}

INLINE int face_id(const scene *s, const hit *h) {
    if (h->part == NONE)
        return -1;
    const __global shape_record *shape = s->shapes + part_of(s, h)->shape;
    return shape->faces == NONE ? shape->first_face + h->primitive
                                : s->words[shape->faces + h->primitive];
}
