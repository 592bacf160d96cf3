#include "launch/learn/timetable.h"

#include <math.h>

/* The samples, over all of a view's pixels, after which each course begins: once they have taken
 * about twice as long as it will. The host takes 0.3 µs over a pilot path, in which a large GPU
 * traces 100 to 250, and the GPU waits. So a GPU learns far later. */
static const struct {
    double on_cpu, on_gpu;
} WORK_BEFORE[COURSES] = {
    {1e5, 1.8e7}, {3e5, 1.8e7}, {9e5, 3.6e7}, {3 << 19, 3e8}, {3 << 22, 2.4e9}};

/* So that the samples between two changes are evenly spread among themselves. */
static uint32_t next_power_of_two(double samples) {
    uint32_t power = 1;
    while (power < fmin(samples, 0x1p31))
        power *= 2;
    return power;
}

timetable timetable_of(const photic_device_info *device, const photic_settings *settings) {
    /* Learning would change what a clamp does. */
    bool learns = (device->is_cpu || device->is_gpu) && settings->integrator == PHOTIC_PATH &&
                  !(settings->clamp > 0);
    timetable timetable;
    for (int course = 0; course < COURSES; course++) {
        timetable.starts[course] = UINT32_MAX;
        if (!learns)
            continue;
        double work = device->is_gpu ? WORK_BEFORE[course].on_gpu : WORK_BEFORE[course].on_cpu;
        double samples = work / ((double)settings->width * settings->height);
        timetable.starts[course] =
            course < EARLY_COURSES ? (uint32_t)samples : next_power_of_two(samples);
    }
    return timetable;
}

uint32_t courses_serving(const timetable *timetable, uint32_t sample, uint32_t end) {
    uint32_t courses = 0;
    while (courses < COURSES &&
           timetable->starts[courses] < (courses < EARLY_COURSES ? end : sample + 1))
        courses++;
    return courses;
}

uint32_t last_early_course(const timetable *timetable, uint32_t end) {
    uint32_t courses = courses_serving(timetable, 0, end);
    return courses ? timetable->starts[courses - 1] : 0;
}
