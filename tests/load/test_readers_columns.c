/* Which columns of a point file are what; gzip; and normals that round off edges. */
#include "base/file.h"
#include "base/hash.h"
#include "support/models.h"

#include <libdeflate.h>

#define SEEDS PHOTIC_SOURCE_DIR "/tests/fuzz/seeds/"

/* Its second point is at 1.5, 2, 3. */
static void assert_cloud(const char *text, const char *notice) {
    assert_ok(load_model("a.txt", text));
    if (vec3_length(vec3_sub(shape_position(test_shape(0), 1), (vec3){1.5, 2, 3})) != 0 ||
        !strstr(test_notices, notice) || !*test_notices != !*notice)
        fail_msg("misread: %s%s", text, test_notices);
}

TEST(a_header_or_a_comment_names_the_position) {
    static const char *const headers[] = {
        "\"Temp\" \"Points:0\" \"Points:1\" \"Points:2\"",
        "id Points_0 Points_1 Points_2",
        "mass pos_x pos_y pos_z",
        "# t [s] X [m] Y [m] Z [m]",
        "# Columns: id, x, y, z\n# made today",
        "% id x_coord y_coord z_coord",
        "id Position.X Position.Y Position.Z",
        "id pos[0] pos[1] pos[2]",
        "id x1 x2 x3",
        "ptnum P[0] P[1] P[2]",
        "# 1:mass 2:x 3:y 4:z",
        "#mass(0) x(1) y(2) z(3)",
        "ITEM: BOX BOUNDS\n0 9\nITEM: ATOMS id xu yu zu",
        "VARIABLES = \"T\" \"X\" \"Y\" \"Z\"",
        "ITEM: BOX\n0 9 1\n0 9 0\n0 9 0\nITEM: ATOMS id x y z",
        "mass Centroid[X] Centroid[Y] Centroid[Z]",
        "mass P(x) P(y) P(z)",
        "# format: energy [J / mol] x y z (in metres)",
        "# Column 1: mass\n# Column 2: x\n# Column 3: y\n# Column 4: z",
        "# 1 MASS in kg\n# 2 X_WORLD\n# 3 Y_WORLD\n# 4 Z_WORLD up",
        "No Easting Northing Height",
        "2\nProperties=id:I:1:pos:R:3"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        char text[256];
        snprintf(text, sizeof text, "%s\n0.5 0 0 0\n0.7 1.5 2 3\n", headers[i]);
        assert_cloud(text, "");
    }
    assert_cloud("vx,vy,vz,Normals:0,Normals:1,Normals:2,px,py,pz\n"
                 "1,1,1,0,0,1,0,0,0\n1,1,1,0,0,1,1.5,2,3\n",
                 "");
    assert_cloud("pose.orientation.x,pose.orientation.y,pose.orientation.z,"
                 "pose.position.x,pose.position.y,pose.position.z\n0,0,1,0,0,0\n0,0,1,1.5,2,3\n",
                 "");
    assert_cloud("heat,x,y,z\n#N/A,0,0,0\n#DIV/0!,1.5,2,3\n", "");
    assert_cloud(",x,y,z,note\n0,0,0,0,\n1,1.5,2,3,far\n", "");
    assert_cloud("\"x\" \"y\" \"z\"\n\"1\" 0 0 0\n\"2\" 1.5 2 3\n", "");
    assert_cloud(
        "Point ID;Pos X;Pos Y;Pos Z;RGB:0;RGB:1;RGB:2\n1;0;0;0;9;9;9\n2;1,5;2;3;255;51;0\n", "");
    assert_vec3(vertex_srgb(test_shape(0), 1), 255, 51, 0, 0.05);
    assert_ok(load_model_file(SEEDS "xyz/colmap.xyz", 0));
    assert_vec3(shape_position(test_shape(0), 1), 1.5, 2, 3, 0);
    assert_vec3(vertex_srgb(test_shape(0), 1), 255, 51, 0, 0.05);
}

TEST(an_id_is_never_taken_for_x) {
    assert_cloud("1 0 0 0\n2 1.5 2 3\n3 1 1 1\n", "columns 2 to 4 are taken");
    assert_cloud("71 1 0 .5 .5\n13 1 1.5 2 3\n40 2 1 1 1\n", "columns 3 to 5 are taken");
    assert_cloud("9 0 .5 .5 9 9 9\n4 1.5 2 3 255 51 0\n", "columns 2 to 4 are taken");
    assert_vec3(vertex_srgb(test_shape(0), 1), 255, 51, 0, 0.05);
    assert_cloud(",0,1,2\n0,0,.5,.5\n1,1.5,2,3\n", "columns 2 to 4 are taken");
    assert_cloud("1600000000.1 0 0 0\n1600000000.2 1.5 2 3\n1600000000.3 1 1 1\n",
                 "columns 2 to 4 are taken");
    assert_cloud("8\n1 0 .5 .5\n2 1.5 2 3\n3 0 0 1\n4 0 1 0\n5 1 0 0\n6 0 0 2\n7 0 2 0\n8 2 0 0\n",
                 "columns 2 to 4 are taken");
    assert_cloud("1 0 0 0\n1.5 2 3 0\n2 0 1 0\n3 1 0 0\n4 0 0 1\n5 0 2 0\n6 2 0 0\n7 0 0 2\n",
                 "columns 1 to 3 are taken");
    assert_cloud("index,a,b,c\n5,0,0,0\n5,1.5,2,3\n", "");
    assert_cloud("a,b,c,d\n0,0,0,0\n1.5,2,3,4\n", "columns 1 to 3 are taken");
    assert_fails(load_model("a.csv", "id,x,y\n1,0,0\n2,1,1\n"), PHOTIC_ERROR_INPUT,
                 "a.csv:2: cannot tell which three columns");
    /* Whole coordinates are no ids. */
    assert_ok(load_model("a.xyz", "0 0 0 0 0.6 0.8\n1 5 0 0.6 0.8 0\n2 0 7 0.8 0 0.6\n"));
    assert_vec3(shape_position(test_shape(0), 1), 1, 5, 0, 0);
    assert_string_equal(test_notices, "");
}

/* Nine rows of an id, in order or not, and then `rest`, which takes two numbers. */
static photic_status load_with_ids(const char *name, int id_step, const char *rest) {
    char text[512] = "";
    for (int row = 0; row < 9; row++) {
        char *end = text + strlen(text);
        end += snprintf(end, 16, "%d ", 1 + row * id_step % 9);
        snprintf(end, 32, strchr(rest, '.') ? "%d.5 %d.25" : "%d %d", row * row, row * 5 % 7);
        snprintf(end + strlen(end), 32, "%s\n", rest + (*rest == '.'));
    }
    return load_model(name, text);
}

TEST(an_id_before_two_coordinates_is_refused) {
    static const char *const rests[] = {".", "", ". 255 51 0", " 0 0.6 0.8"};
    for (size_t i = 0; i < 2 * COUNT_OF(rests); i++)
        assert_fails(load_with_ids("a.xyz", i % 2 ? 4 : 1, rests[i / 2]), PHOTIC_ERROR_INPUT,
                     "looks like an id");
    assert_fails(load_model("a.csv", "1,0.5,0.1\n2,0.7,0.9\n3,0.1,0.4\n"), PHOTIC_ERROR_INPUT,
                 "a.csv:1: cannot tell which three columns");
    /* With a third, whole coordinates and shuffled ids are told apart too. */
    assert_ok(load_with_ids("a.xyz", 4, " 7"));
    assert_vec3(shape_position(test_shape(0), 2), 4, 3, 7, 0);
    assert_ok(load_with_ids("a.pts", 1, " 7 -1 -9"));
    assert_vec3(shape_position(test_shape(0), 2), 4, 3, 7, 0);
    /* A header has the last word, and points in a line have no ids. */
    assert_ok(load_model("a.xyz", "x y z\n1 0.5 0.1\n2 0.7 0.9\n3 0.1 0.4\n"));
    assert_ok(load_model("a.xyz", "0 0 0\n1 .5 .5\n2 1 1\n3 1.5 1.5\n"));
    assert_vec3(shape_position(test_shape(0), 3), 3, 1.5, 1.5, 0);
}

TEST(ids_that_repeat_or_skip_are_not_taken_for_x) {
    /* A frame; a frame and a class; and the plane x = 0. */
    for (int i = 0; i < 3; i++) {
        char text[512] = "";
        for (int row = 0; row < 9; row++) {
            snprintf(text + strlen(text), 16, "%d%s", i < 2 ? row / 3 : 0, i == 1 ? " 5" : "");
            snprintf(text + strlen(text), 32, " %d.5 %d.5 0.25\n", row * row, row * 5 % 7);
        }
        assert_ok(load_model("a.txt", text));
        assert_true(shape_position(test_shape(0), 3).x == (i < 2 ? 9.5 : 0));
    }
    assert_fails(
        load_model("a.txt", "3 1 9\n7 8 2\n8 4 4\n20 0 7\n21 5 1\n35 9 9\n40 2 3\n90 7 0\n"),
        PHOTIC_ERROR_INPUT, "looks like an id");
}

typedef struct column {
    double low, spread;
    enum {
        WHOLE,
        UNIQUE,
        MEASURED
    } kind;
} column;

TEST(the_odd_column_of_four_is_left_out) {
    const column whole = {0, 1000, WHOLE}, measured = {0, 100, MEASURED};
    const struct {
        int rows, x;
        column columns[4];
    } cases[] = {{400, 1, {{5, 1201, UNIQUE}, whole, whole, whole}},
                 {30, 1, {{1e5, 900001, UNIQUE}, whole, whole, {0, 20, WHOLE}}},
                 {30, 1, {{0, 5003, UNIQUE}, whole, whole, whole}},
                 {400, 0, {whole, whole, whole, {0, 256, WHOLE}}},
                 {12, 0, {{0, 1009, UNIQUE}, whole, whole, {0, 256, WHOLE}}},
                 {3000, 0, {{0, 5e4, WHOLE}, whole, whole, {0, 256, WHOLE}}}, /* a corridor */
                 {400, 0, {{0, 100, WHOLE}, measured, measured, {0, 1, MEASURED}}},
                 {400, 0, {{0, 100, WHOLE}, measured, measured, {-2000, 4000, MEASURED}}},
                 {400, 0, {{-50, 100, WHOLE}, measured, measured, measured}},
                 {400, 1, {{-1, 9, WHOLE}, measured, measured, {0, 3, MEASURED}}},
                 {400, 1, {{0, 100, WHOLE}, measured, measured, measured}},
                 {100, 1, {{0, 101, UNIQUE}, measured, measured, {0, 1, MEASURED}}}};
    static char text[3000 * 64];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double last[4];
        char *end = text;
        for (int at = 0; at < 4 * cases[i].rows; at++) {
            column kind = cases[i].columns[at % 4];
            double share = (double)(hash_mix((uint64_t)at + 1) % 1000000) / 1e6;
            double step =
                kind.kind == UNIQUE ? fmod(at * 104729.0, kind.spread) : share * kind.spread;
            last[at % 4] = kind.low + (kind.kind == MEASURED ? step : floor(step));
            end += sprintf(end, "%.6f%c", last[at % 4], at % 4 < 3 ? ' ' : '\n');
        }
        assert_ok(load_model("a.txt", text));
        vec3 point = shape_position(test_shape(0), (size_t)cases[i].rows - 1);
        if (vec3_length(vec3_sub(point, vec3_from(last + cases[i].x))) > 1e-5)
            fail_msg("case %zu is misread", i);
    }
}

TEST(a_coloured_grid_has_no_ids) {
    for (int has_intensity = 0; has_intensity < 2; has_intensity++) {
        char text[512] = "";
        for (int row = 0; row < 9; row++)
            snprintf(text + strlen(text), 48, "%d %d %d.5%s 0.%d 0.5 0.25\n", row % 3, row / 3, row,
                     has_intensity ? " 7.5" : "", row);
        assert_ok(load_model("a.xyz", text));
        assert_vec3(shape_position(test_shape(0), 5), 2, 1, 5.5, 0);
        assert_non_null(test_shape(0)->colors);
    }
}

TEST(bars_separate_columns) {
    assert_cloud("0|0|0\n1.5|2|3\n", "");
    assert_cloud("id|x|y|z|note\n7|0|0|0|two words\n8|1,5|2|3|\n", "");
    assert_cloud(" id |  x  | y | z\n----+-----+---+---\n  7 |   0 | 0 | 0\n  8 | 1.5 | 2 | 3\n",
                 "");
    assert_cloud(
        "| mass | x | y | z |\n|:---|--:|---|---|\n| 9 | 0 | 0 | 0 |\n| 9 | 1.5 | 2 | 3 |\n", "");
    assert_cloud("| 0 | 0 | 0 |\n| 1.5 | 2 | 3 |\n", "");
}

TEST(a_number_after_a_symbol_is_not_taken_for_x) {
    assert_cloud("3\n\nO 11 0 0 0\nH 12 1.5 2 3\nH 14 0 1 0\n", "columns 3 to 5 are taken");
    assert_cloud("2\n\nH 1.0 0 0 0\nCl 17.0 1.5 2 3\n", "columns 3 to 5 are taken");
    assert_cloud("3\n\nO 0 0 0 -0.8\nH 1.5 2 3 0.4\nH 2 1 0 0.4\n", "");
    assert_ok(load_model("a.xyz", "3\na chain with charges\nC 1 0 0 .1\nC 2 0 0 .2\nC 3 0 0 .1\n"));
    assert_vec3(shape_position(test_shape(0), 2), 3, 0, 0, 0);
}

TEST(the_largest_float_stands_for_no_data) {
    assert_cloud("0 0 0\n1 1 -3.4028235e38\n1.5 2 3\n", "not finite are left out (1 of 3)");
}

TEST(tinker_molecules_are_read) {
    static const char *const heads[] = {"4 Two carbons and two ions\n", "4\n20 20 20 90 90 90\n"};
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "%s 1 C 0 0 0 1 2\n 2 CA 1.5 2 3 8 1\n 3 CA 9 0 0 7\n 4 Cl- 0 9 0 5\n", heads[i]);
        assert_cloud(text, "");
        const double *radii = test_shape(0)->radii;
        assert_vec3(vec3_from(radii + 1), radii[0], 2.31, 1.75, 1e-9);
        test_depiction.style = PHOTIC_STYLE_STICKS;
        assert_ok(load_model("a.txyz", text));
        test_depiction.style = PHOTIC_STYLE_SPHERES;
        assert_int_equal(test_shape(1)->kind, SHAPE_CAPSULES);
    }
    assert_fails(load_model("a.xyz", "3 cut\n1 O 0 0 0 1 2\n2 H 1 0 0 2 1\n"), PHOTIC_ERROR_INPUT,
                 "ends after 2 of its 3 atoms");
    assert_ok(load_model("a.arc", "1 one\n1 Ar 0 0 0 1\n1 two\n1 Ar 1 0 0 1\n"));
    assert_one_notice("only the first of several frames");
}

#define PLY                                                                                        \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"                \
    "property float z\nproperty float scalar_Heat\nproperty float radius\nend_header\n"
#define ROWS "0 0 0 -5 0.25\n1 0 0 nan 0.5\n0 0 7 20 0.75\n"

TEST(a_column_gives_colours_and_another_radii) {
    static const char *const files[][2] = {{"a.ply", PLY ROWS},
                                           {"a.txt", "x y z Heat [K] radius\n" ROWS}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        test_depiction.color_by = "heat";
        assert_ok(load_model(files[i][0], files[i][1]));
        assert_one_notice("heat runs from -5 (violet) to 20 (yellow)");
        assert_vec3(vertex_srgb(test_shape(0), 0), 0x44, 0x01, 0x54, 0.1);
        assert_vec3(vertex_srgb(test_shape(0), 1), 160, 160, 160, 0.1);
        assert_vec3(vertex_srgb(test_shape(0), 2), 0xfd, 0xe7, 0x25, 0.1);
        assert_vec3(vec3_from(test_shape(0)->radii), 0.25, 0.5, 0.75, 0);
        test_depiction.color_by = "z";
        assert_ok(load_model_file(scratch_path(files[i][0]), 2));
        assert_one_notice("z runs from 0 (violet) to 7");
        assert_vec3(vec3_from(test_shape(0)->radii), 2, 2, 2, 0);
        test_depiction.color_by = "speed";
        assert_fails(load_model(files[i][0], files[i][1]), PHOTIC_ERROR_INPUT, "radius");
    }
    test_depiction.color_by = "4";
    assert_cloud("0 0 0 17\n1.5 2 3 200\n", "4 runs from 17");
    test_depiction.color_by = NULL;
    assert_cloud("x y z radius\n0 0 0 1\n9 9 9 0\n1.5 2 3 1\n",
                 "have no radius are left out (1 of 3)");
}

static photic_status load_packed(const char *name, const char *bytes, size_t size, size_t cut) {
    struct libdeflate_compressor *packer = libdeflate_alloc_compressor(1);
    static char packed[1 << 20];
    size = libdeflate_gzip_compress(packer, bytes, size, packed, sizeof packed);
    libdeflate_free_compressor(packer);
    return load_model_file(scratch_write(name, packed, size - cut), 0);
}

TEST(any_model_may_be_gzipped) {
    static const char *const files[][2] = {{"a.cif.gz", SEEDS "cif/entry.cif"},
                                           {"a.PQR.GZ", SEEDS "pqr/spellings.pqr"},
                                           {"a.pdb1.gz", SEEDS "pdb/entry.pdb"},
                                           {"a.ply.gz", SEEDS "ply/splats.ply"},
                                           {"a.stl.gz", SEEDS "stl/binary.stl"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_ok(load_model_file(files[i][1], 0));
        size_t count = test_shape(0)->count;
        file_data file;
        assert_ok(file_read(files[i][1], &file, &test_error));
        assert_ok(load_packed(files[i][0], file.bytes, file.size, 0));
        assert_int_equal(test_shape(0)->count, count);
        assert_fails(load_packed(files[i][0], file.bytes, file.size, 9), PHOTIC_ERROR_INPUT,
                     "damaged or cut short");
        free(file.bytes);
    }
    assert_ok(load_model_file(SEEDS "gzip/members.xyz.gz", 0));
    assert_int_equal(test_shape(0)->count, 2);
    assert_ok(load_model("unpacked by a browser.xyz.gz", "0 0 0\n"));
    char *zeros = calloc(120 << 20, 1);
    assert_fails(load_packed("a.xyz.gz", zeros, 120 << 20, 0), PHOTIC_ERROR_INPUT,
                 "expands to over");
    free(zeros);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_or_a_comment_names_the_position),
        cmocka_unit_test(an_id_is_never_taken_for_x),
        cmocka_unit_test(an_id_before_two_coordinates_is_refused),
        cmocka_unit_test(ids_that_repeat_or_skip_are_not_taken_for_x),
        cmocka_unit_test(the_odd_column_of_four_is_left_out),
        cmocka_unit_test(a_coloured_grid_has_no_ids),
        cmocka_unit_test(bars_separate_columns),
        cmocka_unit_test(a_number_after_a_symbol_is_not_taken_for_x),
        cmocka_unit_test(the_largest_float_stands_for_no_data),
        cmocka_unit_test(tinker_molecules_are_read),
        cmocka_unit_test(a_column_gives_colours_and_another_radii),
        cmocka_unit_test(any_model_may_be_gzipped),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
