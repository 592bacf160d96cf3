/* Output files, tone maps, and the readers' handling of damage. test_formats.py checks the formats
 * against other programs. */
#include "support/testing.h"

#include "base/file.h"
#include "base/memory.h"
#include "image/image.h"

#include <dirent.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    WIDTH = 24,
    HEIGHT = 18,
    PIXELS = WIDTH * HEIGHT
};

static const char *const PICTURE_NAMES[] = {
#ifdef PHOTIC_HAS_EXR
    "a.exr",
#endif
    "a.png", "a.jpg", "a.bmp", "a.tga", "a.hdr", "a.pfm", "a.npy"};

static void assert_holds(const char *path, const char *text) {
    file_data file;
    assert_ok(file_read(path, &file, &test_error));
    assert_string_equal(file.bytes, text);
    free(file.bytes);
}

static void assert_no_temporary_files(void) {
    DIR *folder = opendir(scratch_path("."));
    assert_non_null(folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        assert_null(strstr(entry->d_name, ".tmp"));
    if (folder)
        closedir(folder);
}

static photic_picture gradient(float color[4 * PIXELS]) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            memcpy(color + 4 * (y * WIDTH + x),
                   (float[]){0.2F + 0.7F * x / WIDTH, 0.2F + 0.7F * y / HEIGHT, 0.25F, 1},
                   4 * sizeof(float));
    return (photic_picture){.width = WIDTH, .height = HEIGHT, .color = color};
}

static void map_pixel(const float rgba[4], photic_tonemap curve, double exposure, uint8_t out[4]) {
    photic_picture picture = {.width = 1, .height = 1, .color = (float *)rgba};
    photic_settings settings = {.tonemap = curve, .exposure = exposure};
    assert_ok(photic_picture_tonemap(&picture, &settings, out, &test_error));
}

TEST(a_file_changes_only_when_committed) {
    const char *path = scratch_text("kept", "old");
    assert_int_equal(chmod(path, 0640), 0);
    output_file first, second;
    assert_ok(output_open(&first, path, &test_error));
    assert_ok(output_open(&second, path, &test_error));
    fputs("dropped", first.stream);
    fputs("new", second.stream);
    fflush(NULL);
    assert_holds(path, "old");
    assert_ok(output_commit(&second, true, &test_error));
    output_discard(&first);
    assert_holds(path, "new");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0640);
    assert_ok(output_check(scratch_path("never"), &test_error));
    assert_int_not_equal(access(scratch_path("never"), F_OK), 0);
    assert_no_temporary_files();
}

TEST(links_and_pipes_stay_what_they_are) {
    const char *link = scratch_path("link"), *pipe = scratch_path("pipe");
    assert_int_equal(symlink("not-yet-there", link), 0);
    assert_ok(photic_file_save("text", 4, link, &test_error));
    assert_holds(scratch_path("not-yet-there"), "text");

    assert_int_equal(mkfifo(pipe, 0600), 0);
    assert_ok(photic_file_check(pipe, &test_error));
    FILE *reader = fopen(pipe, "r+");
    assert_ok(photic_file_save("piped\n", 6, pipe, &test_error));
    struct stat status;
    assert_true(stat(pipe, &status) == 0 && S_ISFIFO(status.st_mode));
    char line[8];
    assert_string_equal(fgets(line, sizeof line, reader), "piped\n");
    fclose(reader);
}

TEST(a_bad_path_is_bad_input) {
    assert_fails(photic_file_check(scratch_path("no/folder"), &test_error), PHOTIC_ERROR_INPUT,
                 "no/folder: cannot write");
    assert_fails(photic_file_check(scratch_path("."), &test_error), PHOTIC_ERROR_INPUT,
                 "directory");
    assert_fails(photic_file_check("", &test_error), PHOTIC_ERROR_INPUT, "cannot write");
}

TEST(a_full_disk_leaves_the_old_picture) {
    float color[4 * PIXELS];
    photic_picture picture = gradient(color);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(PICTURE_NAMES); i++) {
        const char *path = scratch_text(PICTURE_NAMES[i], "old");
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){64, usual.rlim_max});
        photic_status status = photic_picture_save(&picture, NULL, path, &test_error);
        setrlimit(RLIMIT_FSIZE, &usual);
        assert_fails(status, PHOTIC_ERROR_SYSTEM, "cannot write: File too large");
        assert_holds(path, "old");
    }
    assert_no_temporary_files();
}

/* Tries the floats on both sides of every step, where a table would go wrong. */
TEST(tone_maps_round_exactly) {
    for (int level = 0; level < 255; level++)
        for (int srgb = 0; srgb < 2; srgb++) {
            double step = srgb ? srgb_to_linear((level + 0.5) / 255) : (level + 0.5) / 255;
            float values[4] = {nextafterf((float)step, 0), (float)step, nextafterf((float)step, 1),
                               1};
            uint8_t out[4];
            map_pixel(values, srgb ? PHOTIC_TONEMAP_SRGB : PHOTIC_TONEMAP_NONE, 0, out);
            for (int c = 0; c < 3; c++)
                assert_int_equal(out[c],
                                 lround(255 * (srgb ? linear_to_srgb(values[c]) : values[c])));
        }
    uint8_t out[4];
    map_pixel((float[]){-1, 1e-30F, INFINITY, 1}, PHOTIC_TONEMAP_SRGB, 0, out);
    assert_memory_equal(out, ((uint8_t[]){0, 0, 255, 255}), 4);
    map_pixel((float[]){0.5F, 0.18F, 0.001F, 1}, PHOTIC_TONEMAP_SRGB, 0, out);
    assert_memory_equal(out, ((uint8_t[]){188, 118, 3, 255}), 4);
}

TEST(exposure_applies_to_the_straight_color) {
    uint8_t out[4];
    map_pixel((float[]){0.025F, 0.05F, 0.25F, 0.25F}, PHOTIC_TONEMAP_NONE, 1, out);
    assert_memory_equal(out, ((uint8_t[]){51, 102, 255, 64}), 4);
}

TEST(neutral_keeps_base_colors_and_compresses_highlights) {
    uint8_t neutral[4], plain[4];
    map_pixel((float[]){0.74F, 0.34F, 0.14F, 1}, PHOTIC_TONEMAP_NEUTRAL, 0, neutral);
    map_pixel((float[]){0.7F, 0.3F, 0.1F, 1}, PHOTIC_TONEMAP_SRGB, 0, plain);
    assert_memory_equal(neutral, plain, 4);
    /* By the specification: a peak of 4 becomes 1 - 0.24^2 / 3.48, with 31.15% of it as white. */
    map_pixel((float[]){4, 0, 0, 1}, PHOTIC_TONEMAP_NEUTRAL, 0, neutral);
    map_pixel((float[]){0.98345F, 0.30637F, 0.30637F, 1}, PHOTIC_TONEMAP_SRGB, 0, plain);
    assert_memory_equal(neutral, plain, 4);
}

TEST(pictures_load_as_they_were_saved) {
    float color[4 * PIXELS];
    photic_picture picture = gradient(color), loaded;
    for (size_t i = 0; i < COUNT_OF(PICTURE_NAMES); i++) {
        const char *path = scratch_path(PICTURE_NAMES[i]);
        assert_ok(photic_picture_save(&picture, NULL, path, &test_error));
        assert_ok(photic_picture_load(path, &loaded, &test_error));
        assert_true(loaded.width == WIDTH && loaded.height == HEIGHT);
        for (size_t j = 0; j < COUNT_OF(color); j++)
            assert_near(loaded.color[j], color[j], path_has_extension(path, ".jpg") ? 0.03 : 0.005);
        photic_picture_free(&loaded);
    }
}

TEST(truncated_pictures_are_refused) {
    float color[4 * PIXELS];
    photic_picture picture = gradient(color), loaded;
    for (size_t i = 0; i < COUNT_OF(PICTURE_NAMES); i++) {
        const char *path = scratch_path(PICTURE_NAMES[i]);
        assert_ok(photic_picture_save(&picture, NULL, path, &test_error));
        file_data file;
        assert_ok(file_read(path, &file, &test_error));
        for (size_t size = 0; size < file.size; size += 1 + size / 16) {
            const char *cut = scratch_write("cut", file.bytes, size);
            assert_fails(photic_picture_load(cut, &loaded, &test_error), PHOTIC_ERROR_INPUT,
                         "cut: ");
        }
        free(file.bytes);
    }
}

TEST(sizes_are_checked_before_memory_is_taken) {
    photic_picture loaded;
    const char *path = scratch_text("huge.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
                                                "-Y 20000 +X 20000\nxxxx");
    assert_fails(photic_picture_load(path, &loaded, &test_error), PHOTIC_ERROR_INPUT,
                 "20000x20000 is too large");
    path = scratch_text("huge.pfm", "PF\n16000 16000\n-1.0\nxxxx");
    assert_fails(photic_picture_load(path, &loaded, &test_error), PHOTIC_ERROR_INPUT, "ends at");

    photic_settings settings = {.width = 16384, .height = 16384, .transparent = true};
    assert_ok(photic_picture_check(&settings, scratch_path("big.png"), &test_error));
    settings.width = settings.height = 30000;
    assert_fails(photic_picture_check(&settings, scratch_path("big.png"), &test_error),
                 PHOTIC_ERROR_INPUT, "too large for .png");
    assert_ok(photic_picture_check(&settings, scratch_path("big.npy"), &test_error));
}

TEST(a_sky_holds_only_valid_radiance) {
    float color[4] = {INFINITY, NAN, -1, 1};
    const char *path = scratch_path("sky.pfm");
    assert_ok(photic_picture_save(&(photic_picture){.width = 1, .height = 1, .color = color}, NULL,
                                  path, &test_error));
    float_image sky;
    assert_ok(float_image_read(path, &sky, &test_error));
    assert_memory_equal(sky.pixels, ((float[]){65504, 0, 0}), 3 * sizeof(float));
    free(sky.pixels);
}

TEST(null_arguments_are_errors) {
    const photic_status results[] = {
        photic_picture_save(NULL, NULL, "a.png", NULL),
        photic_pass_save(&(photic_picture){0}, PHOTIC_PASS_DEPTH, "a.npy", NULL),
        photic_pass_save(&(photic_picture){0}, PHOTIC_PASS_COUNT, "a.npy", NULL),
        photic_file_save(NULL, 1, NULL, NULL),
        photic_picture_check(NULL, "a.png", NULL),
        photic_pass_check(&(photic_settings){0}, NULL, NULL),
        photic_file_check(NULL, NULL),
        photic_picture_load(NULL, NULL, NULL),
        photic_picture_tonemap(NULL, NULL, NULL, NULL),
        photic_compare(NULL, NULL, NULL, 0, NULL, NULL, NULL),
        photic_rays_load(NULL, NULL, NULL),
        photic_hits_save(NULL, 1, "a.npy", NULL),
        photic_blocked_save(NULL, 0, NULL, NULL),
    };
    for (size_t i = 0; i < COUNT_OF(results); i++)
        assert_int_equal(results[i], PHOTIC_ERROR_INPUT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_changes_only_when_committed),
        cmocka_unit_test(links_and_pipes_stay_what_they_are),
        cmocka_unit_test(a_bad_path_is_bad_input),
        cmocka_unit_test(a_full_disk_leaves_the_old_picture),
        cmocka_unit_test(tone_maps_round_exactly),
        cmocka_unit_test(exposure_applies_to_the_straight_color),
        cmocka_unit_test(neutral_keeps_base_colors_and_compresses_highlights),
        cmocka_unit_test(pictures_load_as_they_were_saved),
        cmocka_unit_test(truncated_pictures_are_refused),
        cmocka_unit_test(sizes_are_checked_before_memory_is_taken),
        cmocka_unit_test(a_sky_holds_only_valid_radiance),
        cmocka_unit_test(null_arguments_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
