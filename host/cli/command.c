#include "command.h"

#include "interrupt.h"

#include <errno.h>
#include <string.h>

static photic_status (*const RUN[COMMAND_COUNT])(invocation *call, photic_error *error) = {
    [COMMAND_RENDER] = run_render,   [COMMAND_COMPARE] = run_compare, [COMMAND_INFO] = run_info,
    [COMMAND_DEVICES] = run_devices, [COMMAND_TRACE] = run_trace,     [COMMAND_VIEW] = run_view,
    [COMMAND_VERIFY] = run_verify,   [COMMAND_DEVELOP] = run_develop,
};

static void print_notice(void *user, const char *message) {
    (void)user;
    print_message("%s", message);
}

static photic_status find_command(const char *name, command_id *command, photic_error *error) {
    for (*command = 0; *command < COMMAND_COUNT; ++*command)
        if (strcmp(name, COMMANDS[*command].name) == 0)
            return PHOTIC_OK;
    if (name[0] != '-' && strchr(name, '.'))
        return REFUSE(error, "unknown command '%s'; did you mean 'photic render %s'?", name, name);
    return REFUSE(error, "unknown command '%s'; see 'photic --help'", name);
}

/* `topic` is a command's name, or NULL. */
static photic_status print_help(const char *topic, photic_error *error) {
    command_id command;
    if (topic) {
        RETURN_IF_FAILED(find_command(topic, &command, error));
        print_command_help(command, stdout);
    } else {
        print_program_help(stdout);
    }
    return PHOTIC_OK;
}

static photic_status dispatch(int argc, char **argv, invocation *call, photic_error *error) {
    bool speaks = !call->cluster.leader;
    if (argc < 2) {
        if (speaks)
            print_program_help(stderr);
        return REFUSE(error, "no command given");
    }
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return speaks ? print_help(argv[2], error) : PHOTIC_OK;
    if (strcmp(word, "--version") == 0) {
        if (speaks)
            puts("photic " PHOTIC_VERSION);
        return PHOTIC_OK;
    }
    command_id command;
    RETURN_IF_FAILED(find_command(word, &command, error));
    RETURN_IF_FAILED(options_parse(command, argc - 1, argv + 1, &call->options, error));
    if (call->options.help)
        return speaks ? print_help(word, error) : PHOTIC_OK;
    if (command != COMMAND_RENDER && (call->cluster.leader || call->cluster.link_count))
        return REFUSE(error, "only 'render' runs on several ranks");
    call->options.quiet |= !speaks;
    call->notices.function = call->options.quiet ? NULL : print_notice;
    return call->options.output_folder ? render_batch(call, error) : RUN[command](call, error);
}

int command_main(int argc, char **argv, const cluster *cluster, photic_error *error) {
    invocation call = {.start_time = seconds_now()};
    if (cluster)
        call.cluster = *cluster;
    interrupt_start(call.cluster.leader ? INTERRUPT_IGNORE : INTERRUPT_EXIT);
    error->status = dispatch(argc, argv, &call, error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && error->status == PHOTIC_OK)
        set_error(error, PHOTIC_ERROR_SYSTEM, "cannot write to standard output: %s",
                  strerror(errno));
    switch (error->status) {
    case PHOTIC_OK:
        return call.mismatch ? EXIT_MISMATCH : EXIT_DONE;
    case PHOTIC_ERROR_INPUT:
        return EXIT_BAD_INPUT;
    case PHOTIC_CANCELLED:
        return EXIT_INTERRUPTED;
    default:
        return EXIT_SYSTEM_FAILED;
    }
}
