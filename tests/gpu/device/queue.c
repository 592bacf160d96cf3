/* In-order queues that run nothing until the host waits. Each command is its own event. */
#include "driver.h"

#include <unistd.h>

struct _cl_event {
    object base;
    cl_command_queue queue; /* until the command has run */
    cl_event next, *after;
    cl_uint after_count;
    cl_int (*run)(void *work);
    void *work;
    cl_int status;
    bool polled;
    cl_ulong start, end;
};

struct _cl_command_queue {
    object base;
    cl_event first, last;
    bool is_busy; /* some thread is running the first command */
};

/* Runs a command, those before it in its queue, and those that they wait for: no others. */
static cl_int complete(cl_event event) {
    cl_int failure = CL_SUCCESS;
    object_retain(event);
    while (event->queue) {
        cl_command_queue queue = event->queue;
        if (queue->is_busy) {
            driver_pause();
            usleep(100);
            driver_resume();
            continue;
        }
        queue->is_busy = true;
        cl_event command = queue->first;
        for (cl_uint i = 0; i < command->after_count; i++) {
            complete(command->after[i]);
            object_release(command->after[i]);
        }
        free(command->after);
        command->start = nanoseconds();
        command->status = command->run ? command->run(command->work) : CL_COMPLETE;
        command->end = nanoseconds();
        failure = failure ? failure : command->status;
        queue->first = command->next;
        queue->is_busy = false;
        command->queue = NULL;
        object_release(command);
    }
    failure = failure ? failure : event->status;
    object_release(event);
    return failure;
}

cl_int queue_add(order order, cl_int (*run)(void *work), void *work) {
    if (!order.after != !order.after_count)
        driver_abort("CL_INVALID_EVENT_WAIT_LIST: the list and its length disagree");
    cl_command_queue queue = order.queue;
    cl_event command = object_create(sizeof *command, NULL, NULL);
    command->queue = queue;
    command->run = run;
    command->work = work;
    command->status = CL_SUBMITTED;
    command->after_count = order.after_count;
    command->after = duplicate(order.after, order.after_count * sizeof(cl_event));
    for (cl_uint i = 0; i < order.after_count; i++)
        object_retain(order.after[i]);
    *(queue->first ? &queue->last->next : &queue->first) = command;
    queue->last = command;
    if (order.event) {
        object_retain(command);
        *order.event = command;
    }
    counts.waits += order.blocks != 0;
    return order.blocks ? complete(command) : CL_SUCCESS;
}

static cl_int finish(cl_command_queue queue) {
    LOCKED;
    counts.waits += queue->first != NULL;
    return queue->first ? complete(queue->last) : CL_SUCCESS;
}

static void destroy_queue(void *queue) {
    finish(queue);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *code) {
    (void)context, (void)device;
    if (properties & ~CL_QUEUE_PROFILING_ENABLE)
        return object_refuse(CL_INVALID_QUEUE_PROPERTIES, code);
    return object_create(sizeof(struct _cl_command_queue), destroy_queue, code);
}

static cl_int release_queue(cl_command_queue queue) {
    return object_release(queue);
}

static cl_int flush(cl_command_queue queue) {
    (void)queue;
    return CL_SUCCESS;
}

static cl_int add_marker(cl_command_queue queue, cl_uint count, const cl_event *after,
                         cl_event *event) {
    LOCKED;
    return queue_add((order){queue, false, count, after, event}, NULL, NULL);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    LOCKED;
    bool outstanding = false, failed = false;
    for (cl_uint i = 0; i < count; i++) {
        outstanding |= events[i]->queue != NULL;
        failed |= complete(events[i]) != CL_SUCCESS;
    }
    counts.waits += outstanding;
    return failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

/* The first look finds a command unfinished, and the second finds it done. */
static cl_int describe_event(cl_event event, cl_event_info property, size_t room, void *destination,
                             size_t *size) {
    LOCKED;
    if (property != CL_EVENT_COMMAND_EXECUTION_STATUS)
        return CL_INVALID_VALUE;
    if (event->polled)
        complete(event);
    event->polled = true;
    return REPLY(cl_int, event->status);
}

static cl_int profile_event(cl_event event, cl_profiling_info property, size_t room,
                            void *destination, size_t *size) {
    LOCKED;
    if (event->status != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return REPLY(cl_ulong, property == CL_PROFILING_COMMAND_END ? event->end : event->start);
}

static cl_int retain_event(cl_event event) {
    return object_retain(event);
}

static cl_int release_event(cl_event event) {
    return object_release(event);
}

void queue_fill_dispatch(void) {
    dispatch.clCreateCommandQueue = create_queue;
    dispatch.clReleaseCommandQueue = release_queue;
    dispatch.clFlush = flush;
    dispatch.clFinish = finish;
    dispatch.clEnqueueMarkerWithWaitList = add_marker;
    dispatch.clEnqueueBarrierWithWaitList = add_marker;
    dispatch.clWaitForEvents = wait_for_events;
    dispatch.clGetEventInfo = describe_event;
    dispatch.clGetEventProfilingInfo = profile_event;
    dispatch.clRetainEvent = retain_event;
    dispatch.clReleaseEvent = release_event;
}
