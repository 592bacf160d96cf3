#include "helper/program/program.h"

#include "helper/channel.h"

#include <sys/resource.h>
#include <unistd.h>

void answer(const void *bytes, size_t size) {
    if (!channel_send(STDIN_FILENO, PHOTIC_OK, bytes, size))
        _exit(0);
}

void answer_failure(const photic_error *error) {
    channel_send(STDIN_FILENO, error->status, error->message, strlen(error->message));
    _exit(0);
}

void run_out_of_memory(void) {
    answer_failure(&(photic_error){.status = PHOTIC_ERROR_INPUT,
                                   .message = "it needs more memory than its size can justify"});
}

void *allocate(size_t count, size_t size) {
    void *block = memory_allocate(count, size);
    if (!block)
        run_out_of_memory();
    return block;
}

static void read_bytes(void *bytes, size_t size) {
    if (!channel_read(STDIN_FILENO, bytes, size))
        _exit(0);
}

file_data receive_any(void) {
    message_header header;
    read_bytes(&header, sizeof header);
    file_data message = {allocate(header.size + FILE_PADDING, 1), header.size};
    read_bytes(message.bytes, message.size);
    memset(message.bytes + message.size, 0, FILE_PADDING);
    return message;
}

void receive(void *bytes, size_t size) {
    message_header header;
    read_bytes(&header, sizeof header);
    if (header.size != size)
        _exit(EXIT_FAILURE);
    read_bytes(bytes, size);
}

photic_status load_reader(const char *file, const library_symbol *symbols, size_t count,
                          photic_error *error) {
    TRY(library_load(file, symbols, count, error));
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){STDERR_FILENO + 1, STDERR_FILENO + 1});
    return PHOTIC_OK;
}
