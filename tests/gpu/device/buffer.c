/* Buffers, and the commands that copy, fill and map them. */
#include "driver.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    /* Copies up to this size are never skipped, since the host may steer by them. */
    SMALL_COPY = 16 << 10,
    LARGEST_PATTERN = 128
};

/* A NaN as a float, negative as an int, and far out of range as an index. */
static const uint32_t POISON = 0xFFEADBADU;

/* Memory that ends within BUFFER_ALIGNMENT of a page that cannot be touched. */
typedef struct guarded {
    char *pages, *bytes;
    size_t length;
} guarded;

struct _cl_mem {
    object base;
    cl_mem next;
    size_t size;
    bool is_pinned; /* host memory: mapping it does not use the bus */
    guarded own;
    guarded window; /* what the host sees while the buffer is mapped */
    struct {
        size_t offset, size;
        bool is_written;
    } mapped;
    cl_mem backing;
};

static cl_mem all_buffers;

static guarded guarded_create(size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), usable = (size + page - 1) / page * page;
    char *pages =
        mmap(NULL, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + usable, page, PROT_NONE))
        driver_abort("out of host memory");
    /* What skipped kernels would have written reads as zero. */
    for (size_t i = 0; !config.skips_kernels && i < usable; i += sizeof POISON)
        memcpy(pages + i, &POISON, sizeof POISON);
    return (guarded){pages, pages + (usable - size) / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT,
                     usable + page};
}

static void guarded_destroy(guarded *memory) {
    if (memory->pages)
        munmap(memory->pages, memory->length);
}

static bool is_pinned(const char *host) {
    for (cl_mem buffer = all_buffers; buffer; buffer = buffer->next)
        if (buffer->is_pinned && buffer->mapped.size && host >= buffer->window.bytes &&
            host < buffer->window.bytes + buffer->size)
            return true;
    return false;
}

static void count_copy(uint64_t *direction, const void *host, size_t size) {
    counts.copies++;
    *direction += size;
    counts.bytes_unpinned += is_pinned(host) ? 0 : size;
}

static void destroy_buffer(void *self) {
    cl_mem buffer = self, *link = &all_buffers;
    while (*link != buffer)
        link = &(*link)->next;
    *link = buffer->next;
    counts.memory -= buffer->is_pinned ? 0 : buffer->size;
    if (buffer->backing)
        pocl.api->clReleaseMemObject(buffer->backing);
    guarded_destroy(&buffer->own);
    guarded_destroy(&buffer->window);
}

/* A card caches CL_MEM_USE_HOST_PTR in its own memory, so that is a copy too. */
static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *code) {
    (void)context;
    LOCKED;
    bool pinned = flags & CL_MEM_ALLOC_HOST_PTR;
    if (size == 0 || size > config.memory / 4)
        return object_refuse(CL_INVALID_BUFFER_SIZE, code);
    if (!host != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return object_refuse(CL_INVALID_HOST_PTR, code);
    if (!pinned && config.taken + counts.memory + size > config.memory * config.devices)
        return object_refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, code);
    cl_mem buffer = object_create(sizeof *buffer, destroy_buffer, code);
    buffer->size = size;
    buffer->is_pinned = pinned;
    buffer->own = guarded_create(size);
    buffer->next = all_buffers;
    all_buffers = buffer;
    if (host) {
        memcpy(buffer->own.bytes, host, size);
        count_copy(&counts.bytes_up, host, size);
    }
    if (pocl.api)
        buffer->backing = pocl.api->clCreateBuffer(pocl.context, CL_MEM_USE_HOST_PTR, size,
                                                   buffer->own.bytes, NULL);
    counts.buffers++;
    counts.memory += pinned ? 0 : size;
    counts.peak_memory = counts.memory > counts.peak_memory ? counts.memory : counts.peak_memory;
    return buffer;
}

static cl_int release_buffer(cl_mem buffer) {
    return object_release(buffer);
}

cl_mem buffer_backing(const void *handle) {
    for (cl_mem buffer = all_buffers; buffer; buffer = buffer->next)
        if (buffer == handle)
            return buffer->backing;
    return NULL;
}

typedef struct transfer {
    char *to;
    const char *from; /* NULL: `pattern`, repeated */
    size_t size, pattern_size;
    cl_mem buffers[2]; /* kept alive until it has run */
    char pattern[LARGEST_PATTERN];
} transfer;

static cl_int run_transfer(void *work) {
    transfer *job = work;
    cl_ulong start = nanoseconds();
    size_t size = config.skips_copies && job->size > SMALL_COPY ? 0 : job->size;
    if (job->from)
        memcpy(job->to, job->from, size);
    for (size_t done = 0; !job->from && done < size; done += job->pattern_size)
        memcpy(job->to + done, job->pattern, job->pattern_size);
    counts.copy_nanoseconds += nanoseconds() - start;
    for (int i = 0; i < 2 && job->buffers[i]; i++)
        object_release(job->buffers[i]);
    free(job);
    return CL_COMPLETE;
}

static cl_int add_transfer(order order, transfer job) {
    for (int i = 0; i < 2 && job.buffers[i]; i++)
        object_retain(job.buffers[i]);
    return queue_add(order, run_transfer, duplicate(&job, sizeof job));
}

static bool holds(cl_mem buffer, size_t offset, size_t size) {
    return buffer && size > 0 && offset <= buffer->size && size <= buffer->size - offset;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t size, void *host, cl_uint count, const cl_event *after,
                          cl_event *event) {
    LOCKED;
    if (!host || !holds(buffer, offset, size))
        return CL_INVALID_VALUE;
    count_copy(&counts.bytes_down, host, size);
    return add_transfer((order){queue, blocks, count, after, event},
                        (transfer){host, buffer->own.bytes + offset, size, .buffers = {buffer}});
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, const void *host, cl_uint count, const cl_event *after,
                           cl_event *event) {
    LOCKED;
    if (!host || !holds(buffer, offset, size))
        return CL_INVALID_VALUE;
    count_copy(&counts.bytes_up, host, size);
    return add_transfer((order){queue, blocks, count, after, event},
                        (transfer){buffer->own.bytes + offset, host, size, .buffers = {buffer}});
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size, cl_uint count, const cl_event *after,
                          cl_event *event) {
    LOCKED;
    if (!holds(from, from_offset, size) || !holds(to, to_offset, size))
        return CL_INVALID_VALUE;
    if (from == to && from_offset < to_offset + size && to_offset < from_offset + size)
        return CL_MEM_COPY_OVERLAP;
    if (from->is_pinned != to->is_pinned) {
        counts.copies++;
        *(to->is_pinned ? &counts.bytes_down : &counts.bytes_up) += size;
    }
    return add_transfer((order){queue, false, count, after, event},
                        (transfer){to->own.bytes + to_offset, from->own.bytes + from_offset, size,
                                   .buffers = {from, to}});
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, cl_uint count,
                          const cl_event *after, cl_event *event) {
    LOCKED;
    if (!pattern || __builtin_popcountl(pattern_size) != 1 || pattern_size > LARGEST_PATTERN ||
        (offset | size) % pattern_size || !holds(buffer, offset, size))
        return CL_INVALID_VALUE;
    transfer job = {buffer->own.bytes + offset, NULL, size, pattern_size, .buffers = {buffer}};
    memcpy(job.pattern, pattern, pattern_size);
    return add_transfer((order){queue, false, count, after, event}, job);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t size, cl_uint count, const cl_event *after,
                        cl_event *event, cl_int *code) {
    LOCKED;
    if (!holds(buffer, offset, size))
        return object_refuse(CL_INVALID_VALUE, code);
    if (buffer->mapped.size)
        driver_abort("mapping a buffer twice at once is not implemented");
    if (!buffer->window.pages)
        buffer->window = guarded_create(buffer->size);
    buffer->mapped.offset = offset;
    buffer->mapped.size = size;
    buffer->mapped.is_written = flags != CL_MAP_READ;
    char *host = buffer->window.bytes + offset;
    size_t copied = flags & CL_MAP_WRITE_INVALIDATE_REGION ? 0 : size;
    if (copied && !buffer->is_pinned)
        count_copy(&counts.bytes_down, host, size);
    transfer job = {host, buffer->own.bytes + offset, copied, .buffers = {buffer}};
    object_refuse(add_transfer((order){queue, blocks, count, after, event}, job), code);
    return host;
}

static cl_int unmap_buffer(cl_command_queue queue, cl_mem buffer, void *host, cl_uint count,
                           const cl_event *after, cl_event *event) {
    LOCKED;
    if (!buffer->mapped.size || host != buffer->window.bytes + buffer->mapped.offset)
        return CL_INVALID_VALUE;
    size_t copied = buffer->mapped.is_written ? buffer->mapped.size : 0;
    buffer->mapped.size = 0;
    if (copied && !buffer->is_pinned)
        count_copy(&counts.bytes_up, host, copied);
    transfer job = {buffer->own.bytes + buffer->mapped.offset, host, copied, .buffers = {buffer}};
    return add_transfer((order){queue, false, count, after, event}, job);
}

void buffer_fill_dispatch(void) {
    dispatch.clCreateBuffer = create_buffer;
    dispatch.clReleaseMemObject = release_buffer;
    dispatch.clEnqueueReadBuffer = read_buffer;
    dispatch.clEnqueueWriteBuffer = write_buffer;
    dispatch.clEnqueueCopyBuffer = copy_buffer;
    dispatch.clEnqueueFillBuffer = fill_buffer;
    dispatch.clEnqueueMapBuffer = map_buffer;
    dispatch.clEnqueueUnmapMemObject = unmap_buffer;
}
