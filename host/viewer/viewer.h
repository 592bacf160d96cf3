/* The parts of `photic view`. The window runs on the main thread and the painter on its own, so
 * that no picture, however slow, holds up the mouse. */
#ifndef PHOTIC_VIEWER_VIEWER_H
#define PHOTIC_VIEWER_VIEWER_H

#include "cli/report.h"

/* ---- view_camera.c ---- */

/* What the window should show. A move that would leave no valid camera is ignored. */
typedef struct shot {
    photic_camera camera;
    photic_settings settings;
    uint64_t number; /* goes up with each change */
} shot;

/* The scene follows a drag of so many pixels to the right and down. */
void shot_orbit(shot *shot, double right, double down);
void shot_pan(shot *shot, double right, double down);
/* Positive steps go closer. */
void shot_zoom(shot *shot, double steps);
/* One line of options that give this picture under `photic render`, on standard output. */
void shot_print(const shot *shot);

/* ---- view_painter.c ---- */

typedef struct frame {
    shot shot;
    photic_picture picture;
    uint8_t *rgba;   /* NULL: no frame */
    bool is_preview; /* a quick one, perhaps smaller than the window */
} frame;

void frame_release(frame *frame);

typedef struct painter painter;

/* The painter uses the renderer until it is destroyed. */
photic_status painter_create(photic_renderer *renderer, painter **painter, photic_error *error);
void painter_destroy(painter *painter);
/* Drops the shot in hand for this one, unless their numbers are equal. */
void painter_request(painter *painter, const shot *shot);
/* Takes the newest frame, if there is one. Fails if rendering did. */
photic_status painter_collect(painter *painter, frame *frame, photic_error *error);

/* ---- view_window.c ---- */

typedef enum action_kind {
    ACTION_NONE,
    ACTION_ORBIT,
    ACTION_PAN,
    ACTION_ZOOM,
    ACTION_RESIZE,
    ACTION_REDRAW,
    ACTION_KEY,
    ACTION_QUIT
} action_kind;

typedef struct action {
    action_kind kind;
    double x, y; /* a drag or a size in pixels; a zoom's steps are in y */
    char key;    /* a digit or a lower-case letter */
} action;

typedef struct window window;

/* Destroy it after a failure too. */
photic_status window_create(uint32_t width, uint32_t height, window **window, photic_error *error);
void window_destroy(window *window);
/* False when nothing more has happened. It never waits. */
bool window_next_action(window *window, action *action);
void window_set_title(window *window, const char *title);
/* Stretches the frame over the window. */
void window_draw(window *window, const frame *frame);

#endif
