/* photic-mpi: every rank runs the command, and rank 0 uses the others as further devices. */
#include "cli/command.h"
#include "link.h"

#include <mpi.h>

enum {
    LEADER = 0
};

static uint32_t rank_on_this_machine(void) {
    MPI_Comm machine;
    int rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &rank);
    MPI_Comm_free(&machine);
    return (uint32_t)rank;
}

/* For the failures that leave no way to end the other ranks in good order. */
static _Noreturn void abort_all(const char *message) {
    print_message("%s", message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_SYSTEM_FAILED);
    exit(EXIT_SYSTEM_FAILED);
}

static int lead(int argc, char **argv, cluster cluster, size_t follower_count) {
    peer *followers = calloc(follower_count + 1, sizeof *followers);
    photic_link *links = calloc(follower_count + 1, sizeof *links);
    if (!followers || !links)
        abort_all("out of memory");
    for (size_t i = 0; i < follower_count; i++) {
        followers[i].rank = (int)i + 1;
        links[i] = peer_link(&followers[i]);
    }
    cluster.links = links;
    cluster.link_count = follower_count;
    photic_error error;
    int exit_status = command_main(argc, argv, &cluster, &error);
    report_error(&error);
    for (size_t i = 0; i < follower_count; i++)
        peer_part(&followers[i], &(photic_error){PHOTIC_CANCELLED, "the work is over"});
    free(links);
    free(followers);
    return exit_status;
}

/* The leader reports a follower's failure, and gives the exit status for it. */
static int follow(int argc, char **argv, cluster cluster, int rank) {
    peer leader = {.rank = LEADER};
    photic_link link = peer_link(&leader);
    cluster.leader = &link;
    photic_error error;
    command_main(argc, argv, &cluster, &error);
    if (error.status == PHOTIC_OK)
        set_error(&error, PHOTIC_ERROR_INPUT, "it was not told to render");

    char machine[MPI_MAX_PROCESSOR_NAME];
    int length;
    MPI_Get_processor_name(machine, &length);
    photic_error reason = {0};
    set_error(&reason, error.status, "rank %d on %s: %s", rank, machine, error.message);
    peer_part(&leader, &reason);
    return EXIT_DONE;
}

int main(int argc, char **argv) {
    photic_prepare_drivers();
    int threading;
    int rank;
    int size;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (threading < MPI_THREAD_SERIALIZED)
        abort_all("this MPI library was built without support for threads");
    cluster cluster = {.local_rank = rank_on_this_machine() + 1};
    int exit_status = rank == LEADER ? lead(argc, argv, cluster, (size_t)size - 1)
                                     : follow(argc, argv, cluster, rank);
    MPI_Finalize();
    return exit_status;
}
