/* photic-helper SERVICE VERSION PARENT, with a socket as its standard input. It links no C++: each
 * service loads its own library, and so gets the runtime that this library was built for. */
#include "helper/program/program.h"
#include "helper/services.h"

#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    WATCH_MILLISECONDS = 200
};

/* The socket closes when the parent dies, unless a child that it forked holds it open. The system's
 * own signal for a parent's death would not do: it comes when the thread that started us ends. */
static void *watch_parent(void *parent) {
    struct pollfd socket = {.fd = STDIN_FILENO, .events = POLLRDHUP};
    while (poll(&socket, 1, WATCH_MILLISECONDS) <= 0 && getppid() == *(const pid_t *)parent)
        continue;
    _exit(0);
}

static photic_status serve(const char *name, const char *version, photic_error *error) {
    static service *const services[SERVICE_COUNT] = {
        [SERVICE_ASSIMP] = serve_assimp,   [SERVICE_DRACO] = serve_draco,
        [SERVICE_MESHOPT] = serve_meshopt, [SERVICE_DENOISE] = serve_denoise,
        [SERVICE_TIFF] = serve_tiff,       [SERVICE_EXR] = serve_exr};
    for (int i = 0; i < SERVICE_COUNT; i++)
        if (strcmp(name, service_name(i)) == 0 && strcmp(version, PHOTIC_VERSION) == 0)
            return services[i](error);
    return FAIL(error, PHOTIC_ERROR_SYSTEM,
                "photic-helper is of version " PHOTIC_VERSION ", and the library of %s", version);
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("photic-helper is started by the photic library\n", stderr);
        return EXIT_FAILURE;
    }
    closefrom(STDERR_FILENO + 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    pid_t parent = (pid_t)strtol(arguments[3], NULL, 10);
    photic_error error;
    pthread_t watcher;
    int failure = pthread_create(&watcher, NULL, watch_parent, &parent);
    if (failure)
        error_format(&error, PHOTIC_ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
    if (failure || serve(arguments[1], arguments[2], &error) != PHOTIC_OK)
        answer_failure(&error);
    _exit(0);
}
