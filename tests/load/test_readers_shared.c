/* What the model readers share: numbers, polygons, paths, textures and radii. */
#include "load/common/model.h"
#include "load/common/number.h"
#include "load/common/textures.h"
#include "support/models.h"

#include <locale.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void check_against_strtod(const char *text) {
    char padded[1024] = {0};
    snprintf(padded, sizeof padded - FILE_PADDING, "%s", text);
    double value, expected = strtod(padded, NULL);
    assert_ptr_equal(number_scan(padded, false, &value), padded + strlen(padded));
    if (value != expected || signbit(value) != signbit(expected))
        fail_msg("%s: %a is not %a", text, value, expected);
}

TEST(numbers_round_as_the_c_library_rounds_them) {
    static const char *const awkward[] = {
        "0",
        "-0.0",
        "+.5",
        "5.",
        "1E+003",
        "3e-006",
        "00000000000000000000001.5",
        "1e23",
        "1e400",
        "4.9e-324",
        "1e-99999999999999999999",
        "9007199254740993",
        "9007199254740993.000001",
        "9007199254740993.001",
        "9007199254740995.000",
        "9999999999999999999e27",
        "9999999999999999999e-27",
        "1e-27",
        "0e-25",
        "0.00012345678901234567",
        "18446744073709551616",
        "0.000000000000000000000000000001",
        "2.2250738585072011e-308",
        "1.00000000000000011102230246251565404236316680908203125",
        "1.00000000000000011102230246251565404236316680908203126"};
    for (size_t i = 0; i < COUNT_OF(awkward); i++)
        check_against_strtod(awkward[i]);
    char text[900];
    snprintf(text, sizeof text, "9007199254740993.%0800d", 1);
    check_against_strtod(text);
    uint64_t random = 1;
    for (int i = 0; i < 100000; i++) {
        double value =
            (test_random(&random) - 0.5) * pow(10, (int)(test_random(&random) * 30) - 15);
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", i % 23, value);
        check_against_strtod(text);
    }
}

TEST(numbers_in_other_spellings) {
    static const struct {
        char text[32];
        double value;
    } spellings[] = {{"1.5D+02", 150},   {"-2,25", -2.25},   {"NaN", NAN},
                     {"-nan(ind)", NAN}, {"-1.#IND00", NAN}, {"Infinity", NAN}};
    static const char words[][32] = {"", "-", ".", "e5", "1e", "1e+", "x1"};
    double value;
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_string_equal(number_scan(spellings[i].text, true, &value), "");
        assert_true(isnan(spellings[i].value) ? isnan(value) : value == spellings[i].value);
    }
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_null(number_scan(words[i], true, &value));
}

static bool enter_comma_locale(void) {
    char *command[] = {
        "localedef", "-i", "de_DE", "-f", "ISO-8859-1", (char *)scratch_path("de_DE"), NULL};
    pid_t child;
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0)
        return false;
    waitpid(child, NULL, 0);
    setenv("LOCPATH", scratch_path(""), 1);
    bool entered = setlocale(LC_ALL, "de_DE") != NULL;
    unsetenv("LOCPATH"); /* while it is set, glibc's newlocale leaks a copy of it */
    return entered;
}

TEST(a_comma_decimal_locale_changes_nothing) {
    static const char *const files[][2] = {
        {"a.obj", "v 0 0 0\nv 1.25000000000000000000000 0 0\nv 0 0.5 0\nf 1 2 3\n"},
        {"a.stl", "solid\nfacet outer loop vertex 0 0 0 vertex 1.25 0 0 vertex 0 5e-1 0 endloop "
                  "endfacet\nendsolid\n"},
        {"a.json", "{\"objects\": [{\"type\": \"mesh\", \"faces\": [[0, 1, 2]], \"vertices\": [[0, "
                   "0, 0], [1.25, 0, 0], [0, 0.5, 0]]}]}"}};
    if (!enter_comma_locale())
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_ok(load_model(files[i][0], files[i][1]));
        assert_vec3(test_model->bounds.high, 1.25, 0.5, 0, 0);
    }
}

static int leave_locale(void **state) {
    (void)state;
    return setlocale(LC_ALL, "C") ? 0 : -1;
}

/* Triangles that all wind as the polygon does, and add up to its area, cover it exactly. The
 * polygon is tried from every corner, in a tilted plane at survey coordinates. */
static void check_polygon(const double (*points)[2], uint32_t count, uint32_t starts) {
    double *positions = memory_allocate(count, 3 * sizeof(double)), area = 0;
    uint32_t *corners = memory_allocate(count, sizeof(uint32_t));
    uint32_t *triangles = memory_allocate(count, 3 * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        const double *a = points[i], *b = points[(i + 1) % count];
        area += (a[0] * b[1] - a[1] * b[0]) / 2;
        vec3_store((vec3){512345 + a[1], 5412345 + a[0] / 2, 300 + a[0]}, positions + 3 * i);
    }
    for (uint32_t start = 0; start < starts; start++) {
        for (uint32_t i = 0; i < count; i++)
            corners[i] = (start + i) % count;
        assert_ok(triangulate(positions, corners, count, triangles, &test_error));
        double unsigned_sum = 0, sum = 0;
        for (const uint32_t *t = triangles; t < triangles + 3 * (size_t)(count - 2); t += 3) {
            const double *a = points[corners[t[0]]], *b = points[corners[t[1]]],
                         *c = points[corners[t[2]]];
            double part = ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
            sum += part;
            unsigned_sum += fabs(part);
        }
        assert_near(sum, area, 1e-9 * fabs(area));
        assert_near(unsigned_sum, fabs(area), 1e-9 * fabs(area));
    }
    free(positions);
    free(corners);
    free(triangles);
}

#define CHECK_POLYGON(...)                                                                         \
    do {                                                                                           \
        static const double points[][2] = {__VA_ARGS__};                                           \
        check_polygon(points, COUNT_OF(points), COUNT_OF(points));                                 \
    } while (0)

TEST(awkward_polygons_are_covered_exactly) {
    CHECK_POLYGON({0, 0}, {4, 0}, {1, 1}, {0, 4});
    CHECK_POLYGON({0, 3}, {1, 3}, {1, 1}, {3, 1}, {3, 0}, {0, 0});
    /* Collinear corners, repeated ones, and a spike without width. */
    CHECK_POLYGON({0, 0}, {1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}, {0, 1});
    CHECK_POLYGON({0, 0}, {0, 0}, {3, 0}, {3, 1}, {1, 1}, {1, 1}, {1, 3}, {0, 3}, {0, 0});
    CHECK_POLYGON({0, 0}, {2, 0}, {2, 2}, {3, -2}, {2, 2}, {0, 2});
    /* One keyhole, two, and squares that meet at a corner. */
    CHECK_POLYGON({0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0}, {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1});
    CHECK_POLYGON({0, 0}, {7, 0}, {7, 3}, {6, 2}, {6, 1}, {4, 1}, {4, 2}, {6, 2}, {7, 3}, {0, 3},
                  {0, 0}, {1, 1}, {1, 2}, {3, 2}, {3, 1}, {1, 1});
    CHECK_POLYGON({0, 0}, {1, 0}, {1, 1}, {2, 1}, {2, 2}, {1, 2}, {1, 1}, {0, 1});
}

TEST(random_and_huge_polygons_are_covered_exactly) {
    enum {
        MOST = 20000
    };
    static double points[MOST][2];
    uint64_t random = 2;
    for (uint32_t round = 0; round <= 200; round++) {
        uint32_t count = round < 200 ? 5 + round / 2 : MOST;
        for (uint32_t i = 0; i < count; i++) {
            double radius = 100 + 900 * test_random(&random), angle = 2 * M_PI * i / count;
            points[i][0] = radius * cos(angle), points[i][1] = radius * sin(angle);
        }
        check_polygon((const double(*)[2])points, count, 1);
    }
    /* A thin spiral has ears only at its two ends. */
    for (uint32_t i = 0; i < MOST / 2; i++)
        for (uint32_t side = 0; side < 2; side++) {
            double angle = 0.1 * i, radius = 10 + angle - side;
            double *point = points[side ? MOST - 1 - i : i];
            point[0] = radius * cos(angle), point[1] = radius * sin(angle);
        }
    check_polygon((const double(*)[2])points, MOST, 1);
}

TEST(a_convex_quad_splits_from_its_first_corner) {
    const double positions[] = {0, 0, 0, 5, 0, 0, 6, 3, 1, 0, 1, 0};
    const uint32_t corners[] = {0, 1, 2, 3}, expected[] = {0, 1, 2, 0, 2, 3};
    uint32_t triangles[6];
    assert_ok(triangulate(positions, corners, 4, triangles, &test_error));
    assert_memory_equal(triangles, expected, sizeof expected);
}

TEST(paths_are_found_as_other_machines_spell_them) {
    static const char *const names[][2] = {
        {"Textures/Wood.png", "Textures/Wood.png"},
        {".\\textures\\\\WOOD.PNG", "./Textures/Wood.png"},
        {"C:\\Users\\me\\TEXTURES\\wood.png", "Textures/Wood.png"},
        {"/home/me/wood.png", "Textures/Wood.png"},
        {"textures\\..\\my STONE.png", "Textures/../My Stone.png"},
        {"file:///D:/work/My Stone.png", "My Stone.png"},
        {"C:my stone.png", "My Stone.png"},
        {"My%20Stone.png", "My Stone.png"},
        {"D:\\maps\\\xc3\x89TAIN.png", "model.fbm/\xc3\xa9tain.png"},
        {"\xc3\xa8tain.png", NULL},
        {"wood.jpg", NULL},
        {"Textures", NULL},
        {"", NULL}};
    assert_int_equal(mkdir(scratch_path("Textures"), 0700), 0);
    scratch_text("Textures/Wood.png", "");
    scratch_text("My Stone.png", "");
    assert_int_equal(mkdir(scratch_path("model.fbm"), 0700), 0);
    scratch_text("model.fbm/\xc3\xa9tain.png", "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *path;
        model_source source = {.path = scratch_path("model.obj")};
        assert_ok(path_find(&source, source.path, names[i][0], &path, &test_error));
        assert_string_equal(path ? path : "", names[i][1] ? scratch_path(names[i][1]) : "");
        free(path);
    }
}

TEST(a_file_that_changes_size_while_open_is_refused) {
    for (off_t size = 3; size <= 5; size += 2) {
        input_file input;
        char bytes[4];
        assert_ok(input_open(&input, scratch_text("changing", "four"), &test_error));
        assert_int_equal(truncate(input.path, size), 0);
        assert_int_equal(input_read(&input, 0, input.size, bytes), size == 5);
        assert_fails(input_close(&input, &test_error), PHOTIC_ERROR_SYSTEM, "size changed");
    }
}

static void empty_the_file(void *path, const char *message) {
    (void)message;
    assert_int_equal(truncate(path, 0), 0);
}

TEST(a_large_model_survives_the_emptying_of_its_file) {
    enum {
        FACES = 100000
    };
    const char *path = scratch_path("large.obj");
    FILE *stream = fopen(path, "w");
    fputs("mtllib gone.mtl\nusemtl paint\n", stream);
    for (int i = 1; i <= FACES; i++)
        fprintf(stream, "o part%d\nv %d 0 0\nv %d 1 0\nv %d 0 1\nf -3 -2 -1\n", i / 1000, i, i, i);
    assert_true(ftell(stream) > 2 * (long)HUGE_PAGE);
    fclose(stream);
    photic_scene *scene;
    photic_load_options options = {.notices = {empty_the_file, (void *)path}};
    assert_ok(photic_scene_load(path, &options, &scene, &test_error));
    assert_int_equal(scene->placed[SHAPE_TRIANGLES], FACES);
    assert_vec3(scene->bounds.high, FACES, 1, 1, 0);
    photic_scene_destroy(scene);
    assert_fails(load_model_file(path, 0), PHOTIC_ERROR_INPUT, "empty");
}

TEST(each_texture_is_decoded_once) {
    model_source source = {.path = PHOTIC_SOURCE_DIR "/tests/fuzz/companions/model.obj"};
    static const char *const names[] = {"leaf.png", "gone.png", "./LEAF.png", "gone.png",
                                        "paint.mtl"};
    photic_material material = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    texture_set set = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_ok(textures_request_file(&set, &source, source.path, names[i],
                                        &material.maps[i].image, &test_error));
    assert_int_equal(set.count, 3);
    photic_scene *scene;
    assert_ok(photic_scene_create(&scene, &test_error));
    assert_ok(textures_load(&set, &source, scene, &test_error));
    textures_resolve(&set, &material);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(material.maps[i].image, i == 0 || i == 2 ? 0 : -1);
    assert_int_equal(scene->images.count, 1);
    assert_int_equal(scene->input_files.count, 2);
    textures_release(&set);
    photic_scene_destroy(scene);
}

TEST(points_get_a_radius_that_closes_their_surface) {
    enum {
        SIDE = 300
    };
    shape points = {.count = SIDE * SIDE};
    points.positions = memory_allocate(points.count, 3 * sizeof(double));
    for (size_t row = 0; row < SIDE; row++)
        for (size_t column = 0; column < SIDE; column++)
            vec3_store((vec3){5e6 + 0.01 * (double)row, 0.01 * (double)column, 7},
                       points.positions + 3 * (row * SIDE + column));
    points.positions[3 * 1234 + 2] = 1e4; /* a stray point */
    assert_ok(points_set_radii(&points, 0, &test_error));
    assert_near(points.radii[points.count - 1], 0.0075, 1e-6);
    assert_ok(points_set_radii(&points, 3, &test_error));
    assert_near(points.radii[0], 3, 0);
    for (points.count = 1; points.count < 4; points.count++) {
        assert_ok(points_set_radii(&points, 0, &test_error));
        assert_true(points.radii[0] > 0 && points.radii[0] <= (points.count == 1 ? 1 : 0.005));
    }
    shape_release(&points);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_round_as_the_c_library_rounds_them),
        cmocka_unit_test(numbers_in_other_spellings),
        cmocka_unit_test_teardown(a_comma_decimal_locale_changes_nothing, leave_locale),
        cmocka_unit_test(awkward_polygons_are_covered_exactly),
        cmocka_unit_test(random_and_huge_polygons_are_covered_exactly),
        cmocka_unit_test(a_convex_quad_splits_from_its_first_corner),
        cmocka_unit_test(paths_are_found_as_other_machines_spell_them),
        cmocka_unit_test(a_file_that_changes_size_while_open_is_refused),
        cmocka_unit_test(a_large_model_survives_the_emptying_of_its_file),
        cmocka_unit_test(each_texture_is_decoded_once),
        cmocka_unit_test(points_get_a_radius_that_closes_their_surface),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
