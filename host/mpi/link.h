/* A photic_link over MPI. Any thread may use a link, and waiting takes no core. */
#ifndef PHOTIC_MPI_LINK_H
#define PHOTIC_MPI_LINK_H

#include "photic.h"

typedef struct peer {
    int rank;
    bool has_left;
    photic_error last_words; /* what its links then fail with */
} peer;

photic_link peer_link(peer *peer);

/* Tells the peer why this rank is leaving, and drops what it sends until it leaves too. Both ends
 * must call this once, when nothing uses their links any more. */
void peer_part(peer *peer, const photic_error *reason);

#endif
