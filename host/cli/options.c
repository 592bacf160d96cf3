#include "options.h"

#include "report.h"

#include <getopt.h>
#include <string.h>

enum {
    OPERAND = 1,     /* what getopt_long returns for one, given a leading "-" */
    FIRST_ROW = 256, /* it returns a long option's row plus this, clear of every letter */
    SHORTEST_LIKENESS = 3
};

typedef struct getopt_tables {
    struct option names[MAX_OPTIONS];
    char letters[2 * MAX_OPTIONS];
} getopt_tables;

static void fill_tables(command_id command, getopt_tables *tables) {
    struct option *name = tables->names;
    char *letter = stpcpy(tables->letters, "-:");
    for (const option_spec *option = OPTIONS; option->name; option++) {
        if (!option_applies(option, command))
            continue;
        *name++ = (struct option){.name = option->name,
                                  .has_arg = option->placeholder ? required_argument : no_argument,
                                  .val = FIRST_ROW + (int)(option - OPTIONS)};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->placeholder)
            *letter++ = ':';
    }
}

/* The row for one of getopt_long's codes, or NULL. */
static const option_spec *find_row(command_id command, int code) {
    if (code >= FIRST_ROW)
        return &OPTIONS[code - FIRST_ROW];
    for (const option_spec *option = OPTIONS; code && option->name; option++)
        if (option->letter == code && option_applies(option, command))
            return option;
    return NULL;
}

/* The command's option whose name starts most like `typed`, or NULL if none comes close. */
static const option_spec *likeliest_option(command_id command, const char *typed) {
    const option_spec *best = NULL;
    size_t longest = SHORTEST_LIKENESS - 1;
    for (const option_spec *option = OPTIONS; option->name; option++) {
        size_t same = 0;
        while (typed[same] && typed[same] == option->name[same])
            same++;
        if (same > longest && option_applies(option, command)) {
            best = option;
            longest = same;
        }
    }
    return best;
}

static photic_status refuse_option(command_id command, int code, const char *word,
                                   photic_error *error) {
    const char *name = COMMANDS[command].name;
    const option_spec *option = find_row(command, optopt);
    if (option && code == ':')
        return REFUSE(error, "--%s needs a value: %s", option->name, option->placeholder);
    if (option)
        return REFUSE(error, "--%s takes no value", option->name);
    if (optopt)
        return REFUSE(error, "%s has no option -%c; see 'photic %s --help'", name, optopt, name);
    int length = (int)strcspn(word, "=");
    option = likeliest_option(command, word + strspn(word, "-"));
    if (option)
        return REFUSE(error, "%s has no option %.*s; did you mean --%s?", name, length, word,
                      option->name);
    return REFUSE(error, "%s has no option %.*s; see 'photic %s --help'", name, length, word, name);
}

static photic_status check_operands(const command_spec *command, options *parsed,
                                    photic_error *error) {
    size_t most = command->max_operands;
    if (parsed->file_count < command->min_operands)
        return REFUSE(error, "missing argument; usage: photic %s %s", command->name,
                      command->usage);
    for (size_t i = 0; i < most && i < parsed->file_count; i++)
        parsed->operands[i] = parsed->files[i];
    if (parsed->file_count <= most || parsed->output_folder)
        return PHOTIC_OK;
    if (command == &COMMANDS[COMMAND_RENDER])
        return REFUSE(error,
                      "unexpected argument '%s': render takes one scene, and the picture's name "
                      "after -o, or many with --output-dir FOLDER",
                      parsed->files[most]);
    return REFUSE(error, "unexpected argument '%s'; usage: photic %s %s", parsed->files[most],
                  command->name, command->usage);
}

/* Of two options that decide the same thing, the later one wins. */
static void override_rivals(const option_spec *option, options *parsed) {
    static const size_t rivals[][2] = {
        {offsetof(options, background), offsetof(options, environment)},
        {offsetof(options, camera.fov), offsetof(options, camera.height)},
    };
    for (size_t pair = 0; pair < sizeof rivals / sizeof *rivals; pair++)
        for (size_t row = 0; OPTIONS[row].name; row++)
            for (size_t side = 0; side < 2; side++)
                if (option->offset == rivals[pair][side] &&
                    OPTIONS[row].offset == rivals[pair][!side]) {
                    parsed->given[row] = false;
                    memset((char *)parsed + OPTIONS[row].offset, 0, OPTIONS[row].size);
                }
}

photic_status options_parse(command_id command, int argc, char **argv, options *parsed,
                            photic_error *error) {

    getopt_tables tables = {0};
    fill_tables(command, &tables);
    /* The operands gather at the front of argv, over words that have been read. */
    *parsed = (options){.files = argv + 1};
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.names, NULL)) != -1;) {
        if (code == OPERAND) {
            parsed->files[parsed->file_count++] = optarg;
            continue;
        }
        const option_spec *option = find_row(command, code);
        if (!option)
            return refuse_option(command, code, argv[optind - 1], error);
        RETURN_IF_FAILED(value_parse(option, optarg, parsed, error));
        parsed->given[option - OPTIONS] = true;
        if (parsed->help)
            return PHOTIC_OK;
        override_rivals(option, parsed);
    }
    for (; optind < argc; optind++)
        parsed->files[parsed->file_count++] = argv[optind];
    return check_operands(&COMMANDS[command], parsed, error);
}

bool option_given(const options *parsed, const void *field) {
    for (size_t row = 0; OPTIONS[row].name; row++)
        if (parsed->given[row] && (const char *)parsed + OPTIONS[row].offset == field)
            return true;
    return false;
}

void options_override(const options *parsed, const void *part, size_t size, void *values) {
    size_t start = (size_t)((const char *)part - (const char *)parsed);
    for (size_t row = 0; OPTIONS[row].name; row++) {
        const option_spec *option = &OPTIONS[row];
        if (parsed->given[row] && option->offset >= start && option->offset < start + size)
            memcpy((char *)values + (option->offset - start), (const char *)parsed + option->offset,
                   option->size);
    }
}
