/* What pilot paths met at each surface that is not a plain mirror or glass. */
#ifndef PHOTIC_LAUNCH_LEARN_LESSONS_H
#define PHOTIC_LAUNCH_LEARN_LESSONS_H

#include "base/error.h"
#include "base/memory.h"
#include "learned.h"

enum {
    UNTRIED = 0xFF
};

/* Light is luminance, over the path's weight. A path's lessons are listed from its end. */
typedef struct lesson {
    float position[3];
    uint8_t facing, source, bin; /* the last two may be UNTRIED */
    bool is_first;               /* of its path */
    float offer;                 /* the source's light, were it often chosen */
    float glint;                 /* the light that leaves, and depends on where to */
    float glow;                  /* the rest of it */
    float onward;                /* the part of that which came by the bounce */
    float met;                   /* what the bounce met before the next lesson */
    float carried;               /* the share that it brings of the next lesson's light, or 0 */
} lesson;

typedef ARRAY(lesson) lesson_list;

/* `trails` has the index of each path's last visit. */
photic_status lessons_add(lesson_list *lessons, const visit_record *visits, size_t visit_count,
                          const uint32_t *trails, size_t path_count, photic_error *error);

#endif
