#include "link.h"

#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>

enum {
    TAG_BYTES,
    TAG_FAREWELL
};

/* MPI counts in ints, and a message that is dropped needs room too. */
#define MESSAGE_BYTES ((size_t)1 << 22)

/* MPI's own waits spin. Ours nap for a share of the time waited so far, except while bytes should
 * be flowing, because many transports move them only during calls. */
#define NAP_SHARE 0.125
#define LONGEST_NAP 0.002
#define SLOWEST_TRANSFER 2e8 /* bytes a second */

/* MPI_THREAD_SERIALIZED is the most that every implementation offers. */
static pthread_mutex_t mpi_lock = PTHREAD_MUTEX_INITIALIZER;

#define LOCKED(call) (pthread_mutex_lock(&mpi_lock), (call), pthread_mutex_unlock(&mpi_lock))

static double now(void) {
    double seconds;
    LOCKED(seconds = MPI_Wtime());
    return seconds;
}

static void nap(double since) {
    double seconds = NAP_SHARE * (now() - since);
    if (seconds <= 0) {
        sched_yield();
        return;
    }
    long nanoseconds = (long)(1e9 * (seconds < LONGEST_NAP ? seconds : LONGEST_NAP));
    nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

static void await(MPI_Request *request, size_t size) {
    double overdue = now() + (double)size / SLOWEST_TRANSFER;
    for (int done = 0;; nap(overdue)) {
        LOCKED(MPI_Test(request, &done, MPI_STATUS_IGNORE));
        if (done)
            return;
    }
}

static int await_tag(const peer *peer) {
    double start = now();
    for (int arrived = 0;; nap(start)) {
        MPI_Status status;
        LOCKED(MPI_Iprobe(peer->rank, MPI_ANY_TAG, MPI_COMM_WORLD, &arrived, &status));
        if (arrived)
            return status.MPI_TAG;
    }
}

/* Takes the next message: into `bytes`, unless it is the peer's last. */
static void receive_message(peer *peer, void *bytes, size_t size) {
    int tag = await_tag(peer);
    if (tag == TAG_FAREWELL) {
        peer->has_left = true;
        bytes = &peer->last_words;
        size = sizeof peer->last_words;
    }
    MPI_Request request;
    LOCKED(MPI_Irecv(bytes, (int)size, MPI_BYTE, peer->rank, tag, MPI_COMM_WORLD, &request));
    await(&request, size);
}

static size_t message_size(size_t left) {
    return left < MESSAGE_BYTES ? left : MESSAGE_BYTES;
}

static photic_status status_of(const peer *peer, photic_error *error) {
    if (!peer->has_left)
        return PHOTIC_OK;
    if (error)
        *error = peer->last_words;
    return peer->last_words.status;
}

static photic_status send_bytes(void *user, const void *bytes, size_t size, photic_error *error) {
    const peer *peer = user;
    for (size_t done = 0; done < size && !peer->has_left; done += MESSAGE_BYTES) {
        size_t part = message_size(size - done);
        MPI_Request request;
        LOCKED(MPI_Isend((const char *)bytes + done, (int)part, MPI_BYTE, peer->rank, TAG_BYTES,
                         MPI_COMM_WORLD, &request));
        await(&request, part);
    }
    return status_of(peer, error);
}

static photic_status receive_bytes(void *user, void *bytes, size_t size, photic_error *error) {
    peer *peer = user;
    for (size_t done = 0; done < size && !peer->has_left; done += MESSAGE_BYTES)
        receive_message(peer, (char *)bytes + done, message_size(size - done));
    return status_of(peer, error);
}

photic_link peer_link(peer *peer) {
    return (photic_link){.send = send_bytes, .receive = receive_bytes, .user = peer};
}

void peer_part(peer *peer, const photic_error *reason) {
    static char dropped[MESSAGE_BYTES];
    MPI_Request request;
    LOCKED(MPI_Isend(reason, sizeof *reason, MPI_BYTE, peer->rank, TAG_FAREWELL, MPI_COMM_WORLD,
                     &request));
    while (!peer->has_left)
        receive_message(peer, dropped, sizeof dropped);
    await(&request, 0);
}
