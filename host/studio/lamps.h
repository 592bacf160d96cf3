/* Tells a scene that is lit by its glowing surfaces from a model that has a few glowing parts. */
#ifndef PHOTIC_STUDIO_LAMPS_H
#define PHOTIC_STUDIO_LAMPS_H

#include "studio/own_light.h"

typedef struct lamp_survey {
    bool glows;     /* some material emits, however faintly */
    bool any;       /* some surface glows brightly enough to be a lamp */
    bool strong;    /* they would light a room of the scene's size */
    bool in_view;   /* they light much of what its camera sees, or without one, of some side */
    bool is_room;   /* they light much of what is seen from one side, and little from the others */
    vec3 opening;   /* toward that side */
    vec3 position;  /* in a room, a point in the open near the lamps */
    bool has_moved; /* that point, from where the leaky probes of release 0.1.0 put it */
    /* What a model by itself is judged on. Its labels and bulbs may well light one of its sides,
     * and were still not meant to be the only light. */
    bool are_shut_in; /* most of their light falls on the scene, as in a room */
    own_light alone;  /* lacks nothing in a view of a room that they light well */
} lamp_survey;

/* A cutaway is judged by what shows through its walls. */
lamp_survey lamps_survey(const body *body, bool is_cutaway);

#endif
