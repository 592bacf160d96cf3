/* What the user typed, and the one table from which the parser, --help, the man page and the bash
 * completion are all made. */
#ifndef PHOTIC_CLI_OPTIONS_H
#define PHOTIC_CLI_OPTIONS_H

#include "photic.h"

#include <stdio.h>

typedef enum command_id {
    COMMAND_RENDER,
    COMMAND_DEVELOP,
    COMMAND_VERIFY,
    COMMAND_COMPARE,
    COMMAND_INFO,
    COMMAND_DEVICES,
    COMMAND_TRACE,
    COMMAND_VIEW,
    COMMAND_COUNT
} command_id;

enum {
    MAX_OPERANDS = 2,
    MAX_OPTIONS = 96,
    MAX_LISTED = 256,
    MAX_PASS_REQUESTS = 4 * PHOTIC_PASS_COUNT
};

typedef struct pass_request {
    photic_pass pass;
    const char *path; /* or NULL */
} pass_request;

typedef struct pass_requests {
    pass_request items[MAX_PASS_REQUESTS];
    size_t count;
} pass_requests;

typedef struct text_list {
    const char *items[MAX_LISTED];
    size_t count;
} text_list;

/* The strings belong to argv. What was not given is zero. */
typedef struct options {
    const char *operands[MAX_OPERANDS];
    char **files; /* all the operands, of which only render takes more */
    size_t file_count;
    bool given[MAX_OPTIONS]; /* by row of the table */
    photic_settings settings;
    photic_camera camera;
    photic_depiction depiction;
    pass_requests passes;
    text_list allowed;
    const char *output, *device, *environment, *checkpoint, *stats, *cameras, *rays, *diff;
    const char *output_folder, *against;
    const char *animation, *chosen_camera, *variant;
    double time, fps;
    photic_layout layout;
    uint32_t turntable;
    double radius, time_limit, checkpoint_interval, tolerance, outliers;
    double background[3];
    bool any, json, quiet, help;
} options;

typedef struct command_spec {
    const char *name, *usage, *summary, *details;
    size_t min_operands, max_operands;
} command_spec;

typedef enum value_kind {
    VALUE_ON,
    VALUE_OFF,
    VALUE_TEXT,
    VALUE_LIST, /* a text_list, which each use adds to */
    VALUE_DEVICE,
    VALUE_CHOICE, /* an enum, whose names the placeholder lists in order */
    VALUE_INTEGER,
    VALUE_NUMBER,
    VALUE_POSITIVE, /* a number above 0 */
    VALUE_PAIR,
    VALUE_TRIPLE,
    VALUE_SIZE, /* sets two integers */
    VALUE_PASS
} value_kind;

typedef struct option_spec {
    const char *group, *name;
    char letter;
    const char *placeholder; /* NULL for a switch */
    value_kind kind;
    size_t offset, size; /* of its field in `options` */
    double least, most;  /* for numbers */
    unsigned commands;   /* a bit for each command_id that takes it */
    const char *help;
} option_spec;

extern const command_spec COMMANDS[COMMAND_COUNT];
extern const option_spec OPTIONS[]; /* ends with a row that has no name */
extern const char PASS_NAMES[];     /* in photic_pass order, with bars between */
extern const char DEVICE_NAMES[];
extern const char PROGRAM_SUMMARY[];
extern const char EXIT_STATUSES[];

static inline bool option_applies(const option_spec *option, command_id command) {
    return option->commands >> command & 1;
}

/* `argv[0]` is the command's name. */
photic_status options_parse(command_id command, int argc, char **argv, options *parsed,
                            photic_error *error);
photic_status value_parse(const option_spec *option, const char *text, options *parsed,
                          photic_error *error);
/* Whether an option set this field of `parsed`. */
bool option_given(const options *parsed, const void *field);
/* Copies what was given of `part`, which is `parsed`'s settings or camera, over `values`. */
void options_override(const options *parsed, const void *part, size_t size, void *values);

/* Name `index` of a list such as "a|b|c", and its length; NULL past the last. */
const char *choice_name(const char *choices, size_t index, int *length);

void print_program_help(FILE *stream);
void print_command_help(command_id command, FILE *stream);

#endif
