#include "support/testing.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

photic_error test_error;

static char folder[] = "/tmp/photic-test-XXXXXX";

/* A test holds the library's objects itself, so the helper program does not lie beside them. */
__attribute__((constructor)) static void name_helper(void) {
    setenv("PHOTIC_HELPER", PHOTIC_HELPER, 0);
}

void check_status(photic_status actual, photic_status expected, const char *text, const char *file,
                  int line) {
    if (actual == expected && strstr(test_error.message, text))
        return;
    print_error("status %d, \"%s\"; expected %d, \"%s\"\n", actual,
                actual ? test_error.message : "", expected, text);
    _fail(file, line);
}

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%.9g is not within %g of %.9g\n", actual, tolerance, expected);
    _fail(file, line);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    static char paths[16][PATH_MAX];
    static size_t calls;
    if (calls == 0) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
    }
    char *path = paths[calls++ % 16];
    snprintf(path, PATH_MAX, "%s/%s", folder, name);
    return path;
}

const char *scratch_write(const char *name, const void *bytes, size_t size) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *scratch_text(const char *name, const char *text) {
    return scratch_write(name, text, strlen(text));
}
