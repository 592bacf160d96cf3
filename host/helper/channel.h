/* Messages over the socket between the library and the helper program. */
#ifndef PHOTIC_HELPER_CHANNEL_H
#define PHOTIC_HELPER_CHANNEL_H

#include "base/error.h"

/* Before each message's bytes. Those of a failure are its text, and nothing follows it. */
typedef struct message_header {
    uint64_t status; /* a photic_status */
    uint64_t size;
} message_header;

/* False if the other side has gone, or with errno EAGAIN if the socket's time ran out. */
bool channel_send(int socket, photic_status status, const void *bytes, size_t size);
bool channel_read(int socket, void *bytes, size_t size);

#endif
