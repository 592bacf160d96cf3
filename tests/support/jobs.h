/* A small path-traced scene on a renderer, for the tests of the render loop. */
#ifndef PHOTIC_TESTS_JOBS_H
#define PHOTIC_TESTS_JOBS_H

#include "support/testing.h"

#define JOB_SCENE PHOTIC_SOURCE_DIR "/tests/data/checkpoint/scene.json"

enum {
    JOB_VIEWS = 5,
    ALL_PASSES = (1 << PHOTIC_PASS_COUNT) - 1
};

typedef struct test_job {
    photic_scene *scene;
    photic_renderer *renderer;
    photic_camera cameras[JOB_VIEWS];
    photic_job job; /* of the first view, until view_count is raised */
    photic_picture pictures[JOB_VIEWS];
    uint32_t delivered;
    double cancel_at; /* the share done at which it cancels; 0 for never */
    char notices[4096];
} test_job;

/* The struct must stay where it is until it is closed. */
void test_job_open(test_job *test, photic_renderer_options options);
void test_job_close(test_job *test);
/* Drops the pictures of any earlier run first. */
photic_status test_job_run(test_job *test);

/* Colours and passes agree bit for bit. */
void assert_same_picture(const photic_picture *a, const photic_picture *b);
/* The delivered pictures are those that `renderer` gives for each view alone. */
void assert_job_matches(const test_job *test, photic_renderer *renderer);

#endif
