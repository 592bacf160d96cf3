/* The inside of a launcher. */
#ifndef PHOTIC_LAUNCH_LAUNCHER_H
#define PHOTIC_LAUNCH_LAUNCHER_H

#include "launch/launch.h"
#include "launch/resident.h"
#include "launch/transfer.h"

/* How much work, in rays or in samples of pixels, the next launch of a program may have. */
typedef struct pace {
    double budget;
} pace;

/* What belongs to each of the device's queues. */
typedef struct queue_state {
    device_buffer *counters;
    transfer transfers[PHOTIC_PASS_COUNT];
} queue_state;

struct launcher {
    device *device;
    program_list programs;
    resident_scene scene;
    pace budgets[PROGRAM_KINDS];
    queue_state queues[DEVICE_QUEUES];
    transfer view;
    ARRAY(char) view_bytes;
    size_t transfer_limit;                  /* the most bytes to lend at a time */
    counter_record counts[COUNTER_STRIPES]; /* as read after the latest launch */
};

photic_status launcher_build(launcher *launcher, program_kind kind, photic_error *error);

/* Queues a kernel over `lanes` rays or pixels. `arguments` follow the scene's and the counters. */
photic_status launcher_launch(launcher *launcher, int queue, program_kind kind, size_t lanes,
                              const device_argument *arguments, size_t argument_count,
                              photic_error *error);

/* Waits for the queues and ends every loan. Passes `status` on, unless that is the first failure.
 */
photic_status launcher_settle(launcher *launcher, photic_status status, photic_error *error);

/* The fewest lanes that keep the device busy. */
size_t launcher_full_load(const launcher *launcher);

void launch_budget_update(pace *pace, double work, double seconds);

#endif
