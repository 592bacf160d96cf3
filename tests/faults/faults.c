#include "faults/faults.h"

#include "base/memory.h"
#include "support/testing.h"

#include <execinfo.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_RESOURCES = 1 << 16,
    MAX_FRAMES = 10
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    bool running;
    fault_kind kind;
    long calls, failing_call;
    const char *failed_function; /* NULL until the fault strikes */
    void *frames[MAX_FRAMES];
    int frame_count;
    size_t held_count;
} trial;

static const void *held[MAX_RESOURCES];

bool fault_strikes(fault_kind kind, const char *function) {
    pthread_mutex_lock(&lock);
    bool strikes = trial.running && kind == trial.kind && ++trial.calls == trial.failing_call;
    if (strikes) {
        trial.failed_function = function;
        trial.frame_count = backtrace(trial.frames, MAX_FRAMES);
    }
    pthread_mutex_unlock(&lock);
    return strikes;
}

void *resource_acquired(void *resource) {
    pthread_mutex_lock(&lock);
    if (trial.running && resource) {
        if (trial.held_count == MAX_RESOURCES)
            abort();
        held[trial.held_count++] = resource;
    }
    pthread_mutex_unlock(&lock);
    return resource;
}

void resource_released(const void *resource) {
    pthread_mutex_lock(&lock);
    for (size_t i = trial.held_count; i-- > 0;) {
        if (held[i] == resource) {
            held[i] = held[--trial.held_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

static size_t count_matches(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, GLOB_NOSORT, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

typedef struct outcome {
    photic_status status;
    photic_error error;
    uint64_t digest;
    size_t open_files;
} outcome;

static outcome run_trial(fault_kind kind, long failing_call, scenario *run, const void *argument) {
    outcome result = {0};
    memset(&trial, 0, sizeof trial);
    trial.kind = kind;
    trial.failing_call = failing_call;
    trial.running = true;
    result.status = run(argument, &result.digest, &result.error);
    trial.running = false;
    result.open_files = count_matches("/proc/self/fd/*");
    return result;
}

/* What is wrong with a run, or NULL. */
static const char *judge(const outcome *result, const outcome *clean) {
    if (trial.held_count)
        return "memory or an OpenCL object leaked";
    if (result->open_files > clean->open_files)
        return "a file stayed open";
    if (count_matches(".*.tmp"))
        return "a temporary file was left";
    if (result->status == PHOTIC_OK)
        return result->digest == clean->digest ? NULL : "the result is wrong";
    if (result->error.status != result->status || !result->error.message[0])
        return "the error was not filled in";
    photic_status expected = trial.kind == FAULT_OPENCL ? PHOTIC_ERROR_DEVICE : PHOTIC_ERROR_SYSTEM;
    return result->status == expected ? NULL : "the error blames the wrong thing";
}

void fail_each_call(fault_kind kind, scenario *run, const void *argument) {
    /* The first run fills the kernel cache, and lets drivers and optional libraries load. */
    run(argument, &(uint64_t){0}, NULL);
    outcome clean = run_trial(kind, 0, run, argument);
    assert_string_equal(clean.status ? clean.error.message : "", "");
    assert_int_equal(trial.held_count, 0);
    assert_true(trial.calls > 0);
    int faults = 0;
    for (long call = 1;; call++) {
        outcome result = run_trial(kind, call, run, argument);
        if (!trial.failed_function)
            break;
        const char *fault = judge(&result, &clean);
        if (!fault)
            continue;
        faults++;
        print_error("call %ld, to %s: %s (status %d, \"%s\"); for addr2line:\n", call,
                    trial.failed_function, fault, result.status, result.error.message);
        backtrace_symbols_fd(trial.frames, trial.frame_count, STDERR_FILENO);
    }
    assert_int_equal(faults, 0);
}
