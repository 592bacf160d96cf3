/* What a launcher has learned of its latest views. */
#ifndef PHOTIC_LAUNCH_LEARN_MEMORY_H
#define PHOTIC_LAUNCH_LEARN_MEMORY_H

#include "device/device.h"
#include "flatten/flat_scene.h"
#include "launch/learn/timetable.h"

enum {
    REMEMBERED_VIEWS = 8
};

/* How the glints of some tables are drawn. */
typedef struct glint_plan {
    uint32_t lines;   /* 0 if there are to be none */
    uint32_t count;   /* the most that are kept */
    float brightness; /* as in a study */
    uint32_t edition; /* of those that the tables hold, counting from 1 */
    uint32_t found;   /* by the lines of that */
} glint_plan;

typedef struct learned_tables {
    memory_block memory;
    device_buffer *buffer;
    glint_plan glints;
} learned_tables;

typedef struct learned_view {
    memory_block key; /* its record and its lights */
    const float_image *sky;
    uint32_t courses; /* taken so far */
    bool needs_none;
    learned_tables for_pictures[COURSES], for_pilots;
} learned_view;

/* The latest comes first. Empty when zeroed. */
typedef struct learned_views {
    learned_view views[REMEMBERED_VIEWS];
} learned_views;

/* Puts a view first, and makes room for it if it is new. */
photic_status learned_recall(learned_views *all, memory_block key, const float_image *sky,
                             photic_error *error);
void learned_forget(learned_views *all);
/* Makes their buffer. */
photic_status learned_tables_send(device *device, learned_tables *tables, photic_error *error);
void learned_tables_release(learned_tables *tables);

#endif
