#include "schedule/pace.h"

/* First units of `phong`, small enough for a weak device and a heavy scene. A GPU's is for each of
 * its compute units. */
#define FIRST_GPU_UNIT 0x1p17
#define FIRST_CPU_UNIT 0x1p19
#define FIRST_REFERENCE_UNIT 0x1p16
#define COST_BESIDE_PHONG 8

/* Rows of empty sky say little about the rows below them, so units grow by steps. */
#define MOST_GROWTH 8

void pace_record(pace *pace, photic_integrator integrator, double work, double seconds) {
    if (work == 0)
        return;
    if (pace->integrator != integrator)
        *pace = (struct pace){.integrator = integrator};
    /* Fading by time, not by unit, lets slow parts of the picture outweigh quick ones. */
    double kept = UNIT_SECONDS / (UNIT_SECONDS + seconds);
    pace->work = pace->work * kept + work;
    pace->seconds = pace->seconds * kept + seconds;
    pace->largest = fmax(pace->largest, work);
}

bool pace_is_known(const pace *pace, photic_integrator integrator) {
    return pace->integrator == integrator && pace->seconds > 0;
}

double pace_budget(const pace *pace, photic_integrator integrator, const worker *worker) {
    double first = worker->info.is_gpu   ? FIRST_GPU_UNIT * MAX(worker->info.compute_units, 1)
                   : worker->info.is_cpu ? FIRST_CPU_UNIT
                                         : FIRST_REFERENCE_UNIT;
    if (integrator != PHOTIC_PHONG)
        first /= COST_BESIDE_PHONG;
    if (!pace_is_known(pace, integrator))
        return first;
    return fmin(UNIT_SECONDS * pace->work / pace->seconds,
                fmax(first, MOST_GROWTH * pace->largest));
}
