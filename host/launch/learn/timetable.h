/* When `path` takes each of its courses of learning. */
#ifndef PHOTIC_LAUNCH_LEARN_TIMETABLE_H
#define PHOTIC_LAUNCH_LEARN_TIMETABLE_H

#include "photic.h"

/* Samples that were taken blindly would hold much of the noise for long. So an early course serves
 * those before it too, and the unit that reaches it takes its rows' earlier samples again. */
enum {
    EARLY_COURSES = 3,
    COURSES = 5
};

/* The sample at which each begins, or UINT32_MAX for never. */
typedef struct timetable {
    uint32_t starts[COURSES];
} timetable;

/* Only CPUs and GPUs learn. The reference is neither. */
timetable timetable_of(const photic_device_info *device, const photic_settings *settings);

/* How many courses serve a sample, in a render that stops before sample `end`. */
uint32_t courses_serving(const timetable *timetable, uint32_t sample, uint32_t end);

/* The start of the last early course before sample `end`, or 0. */
uint32_t last_early_course(const timetable *timetable, uint32_t end);

/* The earlier samples that a unit from `first` up to `end` takes again: all, or none. */
static inline uint32_t samples_retaken(const timetable *timetable, uint32_t first, uint32_t end) {
    return last_early_course(timetable, end) >= first ? first : 0;
}

#endif
