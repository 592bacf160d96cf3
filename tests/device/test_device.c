/* The OpenCL layer: includes, buffers, launches, errors and the cache of compiled programs. */
#include "device/cache.h"
#include "device/opencl.h"
#include "device/source.h"
#include "schedule/thread.h"
#include "support/testing.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOURCE(name, text)                                                                         \
    { name, text, sizeof(text) - 1 }

static const embedded_file files[] = {
    SOURCE("factor.cl", "constant int factor = FACTOR;"),
    SOURCE("scale.cl", "#include \"factor.cl\"\nint scale(int x) { return factor * x; }\n"),
    SOURCE("entry.cl", "#include \"scale.cl\"\n#include \"factor.cl\"\n"
                       "kernel void run(global int *values, global int *absent, uint count) {\n"
                       "    size_t i = get_global_id(0);\n"
                       "    if (i < count) values[i] = absent ? 0 : scale(values[i]);\n"
                       "}\n"),
    SOURCE("broken.cl", "#include \"scale.cl\"\n\nint wrong(void) { return unknown_name; }\n"),
    SOURCE("lost.cl", "#include \"scale\"\n"),
    {0}};

static device *opened;
static int compiles;

static void count_compiles(void *user, const char *message) {
    (void)user;
    compiles += strstr(message, "compiling the test kernels") != NULL;
}

static int open_device(void **state) {
    (void)state;
    photic_prepare_drivers();
    setenv("PHOTIC_CACHE_DIR", scratch_path("new/cache"), 1);
    return (int)device_open(0, &(photic_notices){count_compiles, NULL}, &opened, &test_error);
}

static int close_device(void **state) {
    (void)state;
    device_close(opened);
    return 0;
}

/* Runs the kernel, checks its results, and gives the number of compiles that it took. */
static int run_scaling(const embedded_file *table, const char *flags, int factor) {
    enum {
        COUNT = 100
    };
    int before = compiles, values[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = i;
    device_program *program;
    device_buffer *buffer;
    assert_ok(
        device_program_create(opened, table, "entry.cl", flags, "test", &program, &test_error));
    assert_ok(device_buffer_create(opened, NULL, sizeof values, &buffer, &test_error));
    uint32_t count = COUNT;
    device_argument arguments[] = {{buffer, 0}, {NULL, 0}, {&count, sizeof count}};
    /* No device has groups so large, and the items do not fill one. */
    device_launch launch = {program, "run", arguments, COUNT_OF(arguments), COUNT, 1 << 20};
    assert_ok(device_write(opened, 1, buffer, 0, values, sizeof values, &test_error));
    assert_ok(device_run(opened, 1, &launch, &test_error));
    assert_ok(device_read(opened, 1, buffer, 0, values, sizeof values, &test_error));
    assert_ok(device_finish(opened, 1, &test_error));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(values[i], factor * i);
    launch.kernel = "missing";
    assert_fails(device_run(opened, 0, &launch, &test_error), PHOTIC_ERROR_DEVICE,
                 "CL_INVALID_KERNEL_NAME");
    device_buffer_destroy(buffer);
    device_program_destroy(program);
    return compiles - before;
}

TEST(the_cache_key_covers_flags_source_and_device) {
    assert_int_equal(run_scaling(files, "-DFACTOR=3", 3), 1);
    assert_int_equal(run_scaling(files, "-DFACTOR=3", 3), 0);
    assert_int_equal(run_scaling(files, "-DFACTOR=4", 4), 1);
    embedded_file changed[COUNT_OF(files)];
    memcpy(changed, files, sizeof files);
    changed[0] = (embedded_file)SOURCE("factor.cl", "constant int factor = -FACTOR;");
    assert_int_equal(run_scaling(changed, "-DFACTOR=3", -3), 1);
    opened->found.identity++;
    assert_int_equal(run_scaling(files, "-DFACTOR=3", 3), 1);
}

TEST(a_binary_that_the_driver_rejects_is_replaced) {
    setenv("PHOTIC_CACHE_DIR", scratch_path("rejected"), 1);
    assert_int_equal(run_scaling(files, "-DFACTOR=3", 3), 1);
    glob_t entries;
    assert_int_equal(glob(scratch_path("rejected/*.kernels"), 0, NULL, &entries), 0);
    static const char junk[256] = "no driver can load this";
    uint64_t key = strtoull(strrchr(entries.gl_pathv[0], '/') + 1, NULL, 16);
    globfree(&entries);
    cache_store(key, junk, sizeof junk);
    assert_int_equal(run_scaling(files, "-DFACTOR=3", 3), 1);
    assert_int_equal(run_scaling(files, "-DFACTOR=3", 3), 0);

    /* As PoCL packs it when its folder is emptied during the compile. */
    file_data binary;
    assert_true(cache_load(key, &binary));
    char *name = memmem(binary.bytes, binary.size, "program.bc", strlen("program.bc"));
    if (name && strcmp(binary.bytes, "poclbin") == 0) {
        *name = 'x';
        cache_store(key, binary.bytes, binary.size);
        assert_int_equal(run_scaling(files, "-DFACTOR=3", 3), 1);
    }
    free(binary.bytes);
}

static bool is_cached(uint64_t key) {
    file_data binary;
    bool found = cache_load(key, &binary);
    if (found)
        free(binary.bytes);
    return found;
}

TEST(damaged_and_misnamed_entries_are_not_loaded) {
    setenv("PHOTIC_CACHE_DIR", scratch_path("damaged"), 1);
    const char *path = scratch_path("damaged/0000000000000001.kernels");
    for (off_t place = 0; place < 5 + 8; place++) {
        cache_store(1, "bytes", 5);
        assert_true(is_cached(1));
        int file = open(path, O_WRONLY);
        assert_int_equal(pwrite(file, "?", 1, place), 1);
        close(file);
        assert_false(is_cached(1));
        cache_store(1, "bytes", 5);
        assert_int_equal(truncate(path, place), 0);
        assert_false(is_cached(1));
    }
    cache_store(1, "bytes", 5);
    assert_int_equal(rename(path, scratch_path("damaged/0000000000000002.kernels")), 0);
    assert_false(is_cached(2));
}

static const char *sparse_file(const char *name, uint64_t size, time_t last_used) {
    const char *path = scratch_text(name, "");
    assert_int_equal(truncate(path, (off_t)size), 0);
    struct timespec times[2] = {{.tv_sec = last_used}, {.tv_sec = last_used}};
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
    return path;
}

TEST(a_full_cache_drops_its_oldest_entries_and_nothing_else) {
    setenv("PHOTIC_CACHE_DIR", scratch_path("full"), 1);
    cache_store(1, "bytes", 5);
    const char *foreign = sparse_file("full/holiday.kernels", CACHE_LIMIT, 1000);
    const char *old = sparse_file("full/000000000000000a.kernels", CACHE_LIMIT / 4 * 3, 2000);
    cache_store(2, "bytes", 5);
    assert_int_equal(access(old, F_OK), 0);
    const char *recent = sparse_file("full/000000000000000b.kernels", CACHE_LIMIT / 3, 3000);
    mkdir(scratch_path("full/" CACHE_DRIVER_FOLDER), 0700);
    mkdir(scratch_path("full/" CACHE_DRIVER_FOLDER "/AB"), 0700);
    const char *unused = sparse_file("full/" CACHE_DRIVER_FOLDER "/AB/kernel.so", 1, 1000);
    const char *in_use = sparse_file("full/" CACHE_DRIVER_FOLDER "/AB/program.bc", 1, time(NULL));
    cache_store(3, "bytes", 5);
    assert_int_not_equal(access(unused, F_OK), 0);
    assert_int_equal(access(in_use, F_OK), 0);
    assert_int_not_equal(access(old, F_OK), 0);
    assert_int_equal(access(recent, F_OK), 0);
    assert_int_equal(access(foreign, F_OK), 0);
    assert_true(is_cached(1) && is_cached(2) && is_cached(3));
}

TEST(a_failed_build_names_the_file_and_line) {
    device_program *program;
    assert_fails(device_program_create(opened, files, "broken.cl", "-DFACTOR=1", "test", &program,
                                       &test_error),
                 PHOTIC_ERROR_DEVICE, "broken.cl:3:");
    assert_non_null(strstr(test_error.message, "unknown_name"));
    assert_null(program);
    char *text;
    assert_fails(source_expand(files, "lost.cl", &text, &test_error), PHOTIC_ERROR_DEVICE,
                 "scale is not in the library");
}

TEST(requests_beyond_the_machine_are_refused) {
    device *absent;
    assert_fails(device_open(1000, NULL, &absent, &test_error), PHOTIC_ERROR_DEVICE,
                 "no OpenCL device 1000");
    device_buffer *buffer;
    assert_fails(device_buffer_create(opened, NULL, device_describe(opened)->max_allocation + 1,
                                      &buffer, &test_error),
                 PHOTIC_ERROR_DEVICE, "the device allows");
    assert_fails(photic_devices(NULL, 1, &(size_t){0}, &test_error), PHOTIC_ERROR_INPUT, "NULL");
}

TEST(devices_rank_by_kind_and_then_by_power) {
    static const photic_device_info ranked[] = {
        {.is_gpu = true, .compute_units = 20, .clock_mhz = 1500},
        {.is_gpu = true, .compute_units = 24, .clock_mhz = 1000},
        {.is_gpu = true, .shares_memory = true, .compute_units = 96, .clock_mhz = 1400},
        {.is_cpu = true, .shares_memory = true, .compute_units = 128, .clock_mhz = 3000},
        {.compute_units = 1000, .clock_mhz = 1000}};
    for (size_t a = 0; a < COUNT_OF(ranked); a++)
        for (size_t b = 0; b < COUNT_OF(ranked); b++)
            assert_int_equal(device_is_better(&ranked[a], &ranked[b]), a < b);
}

static void count_devices(void *count) {
    photic_devices(NULL, 0, count, NULL);
}

/* Must come before any other OpenCL call, to race with the driver's start. */
TEST(threads_that_start_opencl_together_all_see_the_devices) {
    thread threads[8];
    size_t counts[COUNT_OF(threads)] = {0};
    photic_prepare_drivers();
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_ok(thread_start(&threads[i], count_devices, &counts[i], &test_error));
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        thread_join(&threads[i]);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_true(counts[i] > 0 && counts[i] == counts[0]);
}

static size_t count_variables(void) {
    size_t count = 0;
    while (environ[count])
        count++;
    return count;
}

/* Drivers start in the background, where a new variable would free what other threads read. */
static void prepared_drivers_add_no_variable(void **state) {
    (void)state;
    photic_prepare_drivers();
    pid_t child = fork();
    if (!child) {
        size_t before = count_variables(), devices = 0;
        count_devices(&devices);
        _exit(devices == 0 || count_variables() != before);
    }
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
}

int main(void) {
    const struct CMUnitTest without_device[] = {
        cmocka_unit_test(prepared_drivers_add_no_variable),
        cmocka_unit_test(threads_that_start_opencl_together_all_see_the_devices),
        cmocka_unit_test(devices_rank_by_kind_and_then_by_power),
        cmocka_unit_test(damaged_and_misnamed_entries_are_not_loaded),
        cmocka_unit_test(a_full_cache_drops_its_oldest_entries_and_nothing_else)};
    const struct CMUnitTest with_device[] = {
        cmocka_unit_test(the_cache_key_covers_flags_source_and_device),
        cmocka_unit_test(a_binary_that_the_driver_rejects_is_replaced),
        cmocka_unit_test(a_failed_build_names_the_file_and_line),
        cmocka_unit_test(requests_beyond_the_machine_are_refused)};
    int failures = cmocka_run_group_tests(without_device, NULL, NULL);
    return failures + cmocka_run_group_tests(with_device, open_device, close_device);
}
