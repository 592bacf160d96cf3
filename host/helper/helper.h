/* Runs photic-helper, the program that holds every C++ library. Those bring a runtime of their own,
 * and on damaged files they crash, hang or take gigabytes. Nothing that comes back is trusted. */
#ifndef PHOTIC_HELPER_HELPER_H
#define PHOTIC_HELPER_HELPER_H

#include "base/file.h"
#include "helper/services.h"

#include <sys/types.h>

/* One process, which serves one kind of request until it is stopped. None when zeroed. */
typedef struct helper {
    helper_service service;
    pid_t process;
    pid_t owner; /* differs from getpid() after fork() */
    int socket;
    uint64_t workload; /* bytes that it was allowed to work on */
} helper;

bool helper_is_running(const helper *helper);
/* Starts the process, unless it is running. */
photic_status helper_start(helper *helper, helper_service service, photic_error *error);
void helper_stop(helper *helper);

/* Raises the limits on time and memory by what that many more bytes of data may need. */
void helper_allow(helper *helper, uint64_t bytes);

/* Whether a message, or the helper's end, has come within that time. */
bool helper_await(const helper *helper, int milliseconds);

/* Each stops the helper when it fails, and says what became of it. */
photic_status helper_send(helper *helper, const void *bytes, size_t size, photic_error *error);
/* A message that must have just this size. */
photic_status helper_receive(helper *helper, void *bytes, size_t size, photic_error *error);
/* A message of any size that the helper's memory could hold, with a file's padding. */
photic_status helper_receive_any(helper *helper, file_data *message, photic_error *error);

#endif
