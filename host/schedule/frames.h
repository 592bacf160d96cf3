/* Views that each have their own time in the scene's animation. */
#ifndef PHOTIC_SCHEDULE_FRAMES_H
#define PHOTIC_SCHEDULE_FRAMES_H

#include "scene/motion.h"
#include "schedule/renderer.h"

/* The passes that tell which point of which surface a pixel sees. */
#define FRAME_FLOW_PASSES                                                                          \
    (PHOTIC_PASS_BIT(PHOTIC_PASS_POSITION) | PHOTIC_PASS_BIT(PHOTIC_PASS_OBJECT) |                 \
     PHOTIC_PASS_BIT(PHOTIC_PASS_PRIMITIVE) | PHOTIC_PASS_BIT(PHOTIC_PASS_PART))

/* Edits the scene of an entered renderer, which has to catch up afterwards. It fails if anything
 * else is reading that scene. */
photic_status frame_set_time(photic_renderer *renderer, double seconds, photic_error *error);

/* Replaces the flow of the pixels that see something animated. The picture has the passes above. */
void frame_follow_motion(const motion *motion, const stage *stage, photic_picture *picture);

#endif
