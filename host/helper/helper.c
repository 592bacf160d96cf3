#include "helper/helper.h"

#include "base/memory.h"
#include "helper/channel.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MEGABYTE ((uint64_t)1 << 20)

/* The limits leave room for slow machines. Time is counted on the processor, so
 * that a busy machine fails no file. A helper that only waits is given up after some times that. */
enum {
    BASE_SECONDS = 4,
    SECONDS_PER_MEGABYTE = 1,
    PATIENCE = 10,
    BASE_MEGABYTES = 512,
    MEMORY_PER_BYTE = 50
};

static char program_path[PATH_MAX];

/* At load time, since the library may have been named from a current folder that changes later. */
__attribute__((constructor)) static void find_program(void) {
    Dl_info library;
    char path[PATH_MAX];
    if (dladdr(program_path, &library) && realpath(library.dli_fname, path))
        snprintf(program_path, sizeof program_path, "%.*s" PHOTIC_HELPER_FROM_LIBRARY,
                 (int)path_folder_length(path), path);
}

static char **program_environment;

/* The libraries that it runs fill much fresh memory, and faulting that in page by page would take
 * longer than sending their answers. */
static char huge_pages[] = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1";

/* At load time, since a driver that starts on another thread may change the environment. Without
 * memory for all of it, the program gets a part or none. */
__attribute__((constructor)) static void copy_environment(void) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    program_environment = calloc(count + 2, sizeof *program_environment);
    for (size_t i = 0; program_environment && i < count; i++)
        if (!(program_environment[i] = strdup(environ[i])))
            break;
    if (program_environment && !getenv("GLIBC_TUNABLES"))
        program_environment[count] = huge_pages;
}

/* The denoiser works on our own numbers, for as long as the picture needs. */
static bool reads_files(const helper *helper) {
    return helper->service != SERVICE_DENOISE;
}

static uint64_t seconds_allowed(const helper *helper) {
    return BASE_SECONDS + helper->workload * SECONDS_PER_MEGABYTE / MEGABYTE;
}

static uint64_t memory_allowed(const helper *helper) {
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return MIN(BASE_MEGABYTES * MEGABYTE + helper->workload * MEMORY_PER_BYTE, installed / 4 * 3);
}

static void set_limit(pid_t process, int resource, uint64_t most) {
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = MIN(limit.rlim_cur, most);
    prlimit(process, resource, &limit, NULL);
}

void helper_allow(helper *helper, uint64_t bytes) {
    helper->workload = MIN(helper->workload + bytes, MEGABYTE * MEGABYTE);
    set_limit(helper->process, RLIMIT_CPU, seconds_allowed(helper));
    set_limit(helper->process, RLIMIT_DATA, memory_allowed(helper));
    struct timeval wait = {.tv_sec = (time_t)(PATIENCE * seconds_allowed(helper))};
    setsockopt(helper->socket, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait);
    setsockopt(helper->socket, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait);
}

/* The program gets the socket as its input and no other file of ours. In a group of its own, it is
 * spared the terminal's Ctrl-C, after which a partial picture is still to be denoised. */
static int spawn(const char *path, helper_service service, int socket, pid_t *process) {
    char parent[16];
    snprintf(parent, sizeof parent, "%d", (int)getpid());
    const char *arguments[] = {path, service_name(service), PHOTIC_VERSION, parent, NULL};
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int failure = posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO && !failure; stream++)
        failure = posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_WRONLY, 0);
    if (!failure)
        failure = posix_spawn(process, path, &files, &attributes, (char **)arguments,
                              program_environment);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

bool helper_is_running(const helper *helper) {
    return helper->process && helper->owner == getpid();
}

photic_status helper_start(helper *helper, helper_service service, photic_error *error) {
    if (helper_is_running(helper))
        return PHOTIC_OK;
    helper_stop(helper);
    const char *chosen = secure_getenv("PHOTIC_HELPER");
    const char *path = chosen && *chosen ? chosen : program_path;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return FAIL(error, PHOTIC_ERROR_SYSTEM, "cannot make a socket pair: %s", strerror(errno));
    pid_t process;
    int failure = spawn(path, service, sockets[1], &process);
    close(sockets[1]);
    if (failure) {
        close(sockets[0]);
        return FAIL(error, PHOTIC_ERROR_SYSTEM, "cannot start %s, which runs %s: %s", path,
                    service_name(service), strerror(failure));
    }
    *helper = (struct helper){service, process, getpid(), sockets[0], 0};
    if (reads_files(helper))
        helper_allow(helper, 0);
    return PHOTIC_OK;
}

/* Gives how the process ended, as waitpid does. It is killed only while it is still our child: the
 * caller's own SIGCHLD handling may have reaped it, and freed its number for another. */
static int end_process(helper *helper) {
    int ending = 0;
    if (helper->owner == getpid() && waitpid(helper->process, &ending, WNOHANG) == 0) {
        kill(helper->process, SIGKILL);
        while (waitpid(helper->process, &ending, 0) < 0 && errno == EINTR)
            continue;
    }
    close(helper->socket);
    helper->process = 0;
    return ending;
}

void helper_stop(helper *helper) {
    if (helper->process)
        end_process(helper);
}

bool helper_await(const helper *helper, int milliseconds) {
    return poll(&(struct pollfd){.fd = helper->socket, .events = POLLIN}, 1, milliseconds) > 0;
}

static photic_status blame(const helper *helper) {
    return reads_files(helper) ? PHOTIC_ERROR_INPUT : PHOTIC_ERROR_SYSTEM;
}

/* After the channel has failed. */
static photic_status explain_loss(helper *helper, photic_error *error) {
    bool fell_silent = errno == EAGAIN;
    int ending = end_process(helper), signal = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    const char *name = service_name(helper->service);
    if (fell_silent || signal == SIGXCPU)
        return FAIL(error, blame(helper), "%s did not finish within %" PRIu64 " s", name,
                    seconds_allowed(helper));
    /* Out of memory, the C library too may end a process, with a status of its own. */
    char status[32];
    snprintf(status, sizeof status, "exit status %d", WEXITSTATUS(ending));
    return FAIL(error, blame(helper), "%s crashed%s (%s)", name,
                reads_files(helper) ? ", so the data is damaged or needs too much memory" : "",
                signal ? strsignal(signal) : status);
}

static photic_status refuse_answer(helper *helper, photic_error *error) {
    helper_stop(helper);
    return FAIL(error, blame(helper), "%s gave an answer that makes no sense",
                service_name(helper->service));
}

static photic_status read_bytes(helper *helper, void *bytes, size_t size, photic_error *error) {
    return channel_read(helper->socket, bytes, size) ? PHOTIC_OK : explain_loss(helper, error);
}

static photic_status read_header(helper *helper, uint64_t *size, photic_error *error) {
    message_header header;
    TRY(read_bytes(helper, &header, sizeof header, error));
    *size = header.size;
    if (header.status == PHOTIC_OK)
        return PHOTIC_OK;
    char text[sizeof error->message] = "";
    TRY(read_bytes(helper, text, MIN(header.size, sizeof text - 1), error));
    helper_stop(helper);
    photic_status status =
        header.status == PHOTIC_ERROR_INPUT ? PHOTIC_ERROR_INPUT : PHOTIC_ERROR_SYSTEM;
    return FAIL(error, status, "%s", text);
}

photic_status helper_send(helper *helper, const void *bytes, size_t size, photic_error *error) {
    if (channel_send(helper->socket, PHOTIC_OK, bytes, size))
        return PHOTIC_OK;
    if (errno == EAGAIN)
        return explain_loss(helper, error);
    /* It may have said why before it went. */
    TRY(read_header(helper, &(uint64_t){0}, error));
    return refuse_answer(helper, error);
}

photic_status helper_receive(helper *helper, void *bytes, size_t size, photic_error *error) {
    uint64_t offered;
    TRY(read_header(helper, &offered, error));
    return offered == size ? read_bytes(helper, bytes, size, error) : refuse_answer(helper, error);
}

photic_status helper_receive_any(helper *helper, file_data *message, photic_error *error) {
    *message = (file_data){0};
    uint64_t size;
    TRY(read_header(helper, &size, error));
    if (size > memory_allowed(helper))
        return refuse_answer(helper, error);
    char *bytes = memory_allocate(size + FILE_PADDING, 1);
    if (!bytes) {
        helper_stop(helper);
        return FAIL_MEMORY(error);
    }
    memset(bytes + size, 0, FILE_PADDING);
    photic_status status = read_bytes(helper, bytes, size, error);
    if (status == PHOTIC_OK)
        *message = (file_data){bytes, size};
    else
        free(bytes);
    return status;
}
