#include "command.h"

int main(int argc, char **argv) {
    photic_prepare_drivers();
    photic_error error;
    int exit_status = command_main(argc, argv, NULL, &error);
    report_error(&error);
    return exit_status;
}
