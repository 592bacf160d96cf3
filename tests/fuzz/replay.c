/* Runs the fuzzers' seeds, whole and cut short, without libFuzzer. A file whose name starts with
 * "finding-" once broke its parser and may be refused. Every other must load. */
#include "fuzz/targets.h"
#include "support/testing.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>

enum {
    CUTS = 100
};

static void replay_file(const fuzz_target *target, const char *path) {
    file_data file;
    assert_ok(file_read(path, &file, &test_error));
    photic_status status = fuzz_run(target, file.bytes, file.size, &test_error);
    if (strstr(path, "/finding-"))
        assert_in_range(status, PHOTIC_OK, PHOTIC_ERROR_INPUT);
    else
        assert_ok(status);
    for (size_t size = 0; size < file.size; size += 1 + file.size / CUTS)
        assert_in_range(fuzz_run(target, file.bytes, size, &test_error), PHOTIC_OK,
                        PHOTIC_ERROR_INPUT);
    free(file.bytes);
}

TEST(every_parser_survives_its_seeds) {
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        char pattern[PATH_MAX];
        snprintf(pattern, sizeof pattern, "%s/tests/fuzz/seeds/%s/*", PHOTIC_SOURCE_DIR,
                 target->name);
        glob_t seeds;
        assert_int_equal(glob(pattern, 0, NULL, &seeds), 0);
        for (size_t i = 0; i < seeds.gl_pathc; i++)
            replay_file(target, seeds.gl_pathv[i]);
        globfree(&seeds);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_parser_survives_its_seeds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
