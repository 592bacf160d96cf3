#include "helper/channel.h"

#include <errno.h>
#include <sys/socket.h>

static bool write_all(int socket, const char *bytes, size_t size) {
    while (size) {
        ssize_t sent = send(socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes += sent > 0 ? sent : 0;
        size -= sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool channel_send(int socket, photic_status status, const void *bytes, size_t size) {
    message_header header = {status, size};
    return write_all(socket, (const char *)&header, sizeof header) &&
           write_all(socket, bytes, size);
}

bool channel_read(int socket, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        errno = 0;
        ssize_t got = recv(socket, (char *)bytes + done, size - done, MSG_WAITALL);
        if (got <= 0 && errno != EINTR)
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}
