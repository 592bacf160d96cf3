#include "command.h"

#include <string.h>

/* Looking for drivers would be a fifth of what these take on a small file. */
static bool needs_no_device(const char *command) {
    return !strcmp(command, "info") || !strcmp(command, "compare") || !strcmp(command, "develop");
}

int main(int argc, char **argv) {
    if (argc > 1 && !needs_no_device(argv[1]))
        photic_prepare_drivers();
    photic_error error;
    int exit_status = command_main(argc, argv, NULL, &error);
    report_error(&error);
    return exit_status;
}
