#include "options.h"

#include <string.h>

enum {
    LINE_WIDTH = 80,
    HELP_COLUMN = 26
};

/* The cursor is in column `indent`, where each further line starts too. */
static void print_wrapped(const char *text, int indent, FILE *stream) {
    for (int column = indent; *text; text += strspn(text, " ")) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH)
            column = fprintf(stream, "\n%*s", indent, "") - 1;
        column += fprintf(stream, "%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    fputc('\n', stream);
}

static void print_option(const option_spec *option, FILE *stream) {
    int column = fprintf(stream, "  ");
    if (option->letter)
        column += fprintf(stream, "-%c, ", option->letter);
    column += fprintf(stream, "--%s", option->name);
    if (option->placeholder)
        column += fprintf(stream, " %s", option->placeholder);
    if (column + 2 > HELP_COLUMN)
        column = fprintf(stream, "\n") - 1;
    fprintf(stream, "%*s", HELP_COLUMN - column, "");
    print_wrapped(option->help, HELP_COLUMN, stream);
}

void print_command_help(command_id command, FILE *stream) {
    const command_spec *spec = &COMMANDS[command];
    fprintf(stream, "Usage: photic %s %s%s[OPTION]...\n\n%s.\n", spec->name, spec->usage,
            *spec->usage ? " " : "", spec->summary);
    print_wrapped(spec->details, 0, stream);
    const char *group = "";
    for (const option_spec *option = OPTIONS; option->name; option++) {
        if (!option_applies(option, command))
            continue;
        if (strcmp(group, option->group) != 0)
            fprintf(stream, "\n%s:\n", option->group);
        group = option->group;
        print_option(option, stream);
    }
}

void print_program_help(FILE *stream) {
    fprintf(stream, "photic: %s\n\nUsage: photic COMMAND [OPTION]...\n\nCommands:\n",
            PROGRAM_SUMMARY);
    for (const command_spec *spec = COMMANDS; spec < COMMANDS + COMMAND_COUNT; spec++)
        fprintf(stream, "  %-9s %s\n", spec->name, spec->summary);
    fputs("\nExamples:\n"
          "  photic render model.glb -o picture.png\n"
          "  photic render model.obj --integrator path --floor --transparent\n"
          "  photic render model.ply --turntable 36 --pass depth -o view-####.png\n"
          "\n'photic COMMAND --help' lists a command's options, 'photic --version' the version.\n"
          "\nExit status:\n  ",
          stream);
    print_wrapped(EXIT_STATUSES, 2, stream);
}
