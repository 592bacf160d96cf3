/* A room of single-sided walls that face inward. From outside the camera sees through the nearer
 * ones, but no light gets in. */
#ifndef PHOTIC_STUDIO_CUTAWAY_H
#define PHOTIC_STUDIO_CUTAWAY_H

#include "studio/body.h"
#include "studio/probe.h"

typedef struct cutaway {
    bool walled[SIDES]; /* most of what is first met from that side is a hidden back */
    size_t count;
    vec3 open_points[SIDES * VIEW_RAYS]; /* inside, and clear of any surface */
} cutaway;

void cutaway_find(const body *body, cutaway *found);

/* Whether it is walled on all sides but the one below. A zero `up` excepts none. */
bool cutaway_is_closed(const cutaway *cutaway, vec3 up);

vec3 cutaway_open_point_near(const cutaway *cutaway, vec3 wanted);

#endif
