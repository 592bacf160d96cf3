/* Two like PoCL devices, of which the second can be made to fail or to hang. */
#include "device/opencl.h"
#include "schedule/renderer.h"
#include "support/jobs.h"

#include <dlfcn.h>

static test_job one, two;

static struct {
    atomic_int launches;  /* on the second device */
    atomic_int fail_from; /* the first of them to fail, counting from 1; 0 for none */
    atomic_bool fail_all, hang;
    sem_t release;
} fault;

static bool is_second_device(cl_command_queue queue) {
    if (!two.renderer)
        return false;
    const device *second = two.renderer->members[1].worker.device;
    return queue == second->queues[0] || queue == second->queues[1];
}

/* Stands between the library and the OpenCL loader. */
cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event) {
    if (fault.fail_all)
        return CL_OUT_OF_RESOURCES;
    if (is_second_device(command_queue)) {
        if (++fault.launches >= fault.fail_from && fault.fail_from)
            return CL_OUT_OF_RESOURCES;
        if (fault.hang)
            sem_wait(&fault.release);
    }
    __typeof__(clEnqueueNDRangeKernel) *launch = dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
    return launch(command_queue, kernel, work_dim, global_work_offset, global_work_size,
                  local_work_size, num_events_in_wait_list, event_wait_list, event);
}

static int set_up(void **state) {
    (void)state;
    fault.launches = fault.fail_from = 0;
    fault.fail_all = fault.hang = false;
    test_job_open(&one, (photic_renderer_options){.device = "0"});
    test_job_open(&two, (photic_renderer_options){.device = "0,1"});
    two.job.settings.width = 40, two.job.settings.height = 61, two.job.settings.samples = 50;
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    test_job_close(&one);
    test_job_close(&two);
    two.renderer = NULL;
    return 0;
}

static void assert_each_sample_counted_once(void) {
    assert_int_equal(photic_renderer_stats(two.renderer).rays.camera,
                     40 * 61 * 50 * two.job.view_count);
}

TEST(two_devices_give_the_bits_of_one) {
    two.job.view_count = 3;
    two.job.settings.samples = 200; /* several sweeps */
    two.job.passes = ALL_PASSES;
    assert_ok(test_job_run(&two));
    assert_true(fault.launches > 0);
    /* As one job, since a view's flow leads to the next view. */
    one.job.view_count = two.job.view_count;
    one.job.settings = two.job.settings;
    one.job.passes = two.job.passes;
    assert_ok(test_job_run(&one));
    assert_int_equal(two.delivered, two.job.view_count);
    for (uint32_t view = 0; view < two.delivered; view++)
        assert_same_picture(&two.pictures[view], &one.pictures[view]);
}

TEST(a_failed_device_leaves_its_work_to_the_other) {
    two.job.view_count = 3; /* a GPU takes a view this small in one unit */
    fault.fail_from = 1;
    assert_ok(test_job_run(&two));
    assert_job_matches(&two, one.renderer);
    assert_each_sample_counted_once();
    assert_non_null(strstr(two.notices, "going on without device 1"));
}

TEST(a_device_that_hangs_holds_nothing_back) {
    fault.hang = true;
    assert_ok(test_job_run(&two));
    fault.hang = false;
    sem_post(&fault.release);
    assert_job_matches(&two, one.renderer);
    assert_each_sample_counted_once();
}

TEST(the_last_device_to_fail_ends_the_job) {
    fault.fail_all = true;
    assert_fails(test_job_run(&two), PHOTIC_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");
    assert_int_equal(two.delivered, 0);
}

TEST(a_film_recovers_from_a_failure) {
    photic_film *film;
    assert_ok(
        photic_film_create(one.renderer, one.cameras, &one.job.settings, 0, &film, &test_error));
    assert_ok(photic_film_add_samples(film, 3, NULL, &test_error));
    fault.fail_all = true;
    assert_fails(photic_film_add_samples(film, 3, NULL, &test_error), PHOTIC_ERROR_DEVICE, "");
    fault.fail_all = false;
    assert_ok(photic_film_add_samples(film, UINT32_MAX, NULL, &test_error));
    assert_ok(photic_film_picture(film, &one.pictures[one.delivered++], &test_error));
    assert_job_matches(&one, one.renderer);
    photic_film_destroy(film);
}

TEST(a_failure_does_not_spoil_the_checkpoint) {
    one.job.checkpoint = scratch_path("checkpoint");
    assert_ok(test_job_run(&one));
    one.job.settings.samples *= 2;
    fault.fail_all = true;
    assert_fails(test_job_run(&one), PHOTIC_ERROR_DEVICE, "");
    fault.fail_all = false;
    assert_ok(test_job_run(&one));
    assert_int_equal(photic_renderer_stats(one.renderer).rays.camera, 16 * 12 * 16);
    assert_job_matches(&one, one.renderer);
}

TEST(the_ranks_of_a_machine_take_its_devices_in_turn) {
    for (uint32_t rank = 0; rank < 3; rank++) {
        test_job test;
        test_job_open(&test, (photic_renderer_options){.device = "1,0", .local_rank = rank + 1});
        assert_int_equal(test.renderer->member_count, 1);
        assert_int_equal(test.renderer->members[0].worker.device_index, 1 - rank % 2);
        test_job_close(&test);
    }
}

#define WITH_DEVICES(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_DEVICES(two_devices_give_the_bits_of_one),
        WITH_DEVICES(a_failed_device_leaves_its_work_to_the_other),
        WITH_DEVICES(a_device_that_hangs_holds_nothing_back),
        WITH_DEVICES(the_last_device_to_fail_ends_the_job),
        WITH_DEVICES(a_film_recovers_from_a_failure),
        WITH_DEVICES(a_failure_does_not_spoil_the_checkpoint),
        cmocka_unit_test(the_ranks_of_a_machine_take_its_devices_in_turn)};
    setenv("POCL_DEVICES", "pthread pthread", 1);
    photic_prepare_drivers();
    sem_init(&fault.release, 0, 0);
    photic_device_info devices[2];
    size_t count;
    if (photic_devices(devices, 2, &count, NULL) != PHOTIC_OK || count < 2 ||
        strcmp(devices[0].name, devices[1].name) != 0) {
        print_message("skipped: the first two OpenCL devices are not alike\n");
        return 77;
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
