/* PLY, STL, point clouds and molecules, and the files that people ordinarily save. */
#include "base/file.h"
#include "support/models.h"

#include <glob.h>

#define ORDINARY PHOTIC_SOURCE_DIR "/tests/data/ordinary-files/"
#define SEEDS PHOTIC_SOURCE_DIR "/tests/fuzz/seeds/"
#define PLY_VERTICES                                                                               \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float " \
    "z\n"
#define PLY_FACE "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
#define PLY_ROWS "0 0 0\n2 0 0\n0 1 0\n"
#define FACET                                                                                      \
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 "                      \
    "0\nendloop\nendfacet\n"

TEST(every_ordinary_file_holds_the_same_prism) {
    glob_t files;
    assert_int_equal(glob(ORDINARY "*.[oOps][bBlt][jJyl]", 0, NULL, &files), 0);
    assert_int_equal(files.gl_pathc, 26);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        assert_ok(load_model_file(files.gl_pathv[i], 0));
        double area, volume, unit = test_model->bounds.high.z - test_model->bounds.low.z;
        measure_test_model(&area, &volume);
        assert_near(area / pow(unit, 2), 22, 1e-4);
        assert_near(volume / pow(unit, 3), 5, 1e-4);
        assert_int_equal(test_model->placed[SHAPE_TRIANGLES], 20);
        assert_int_equal(test_notices[0] != 0, strstr(files.gl_pathv[i], "missing-mtl") != NULL);
        assert_near(test_model->settings.up[2], path_has_extension(files.gl_pathv[i], ".stl"), 0);
    }
    globfree(&files);
}

TEST(no_cut_of_a_counted_file_passes_as_whole) {
    static const char *const paths[] = {
        ORDINARY "big-endian-doubles.ply", ORDINARY "triangle-strips.ply",
        ORDINARY "polygons.ply",           ORDINARY "binary-named-solid.stl",
        ORDINARY "capitals.stl",           SEEDS "ply/face-attributes.ply"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        file_data file;
        assert_ok(file_read(paths[i], &file, &test_error));
        const char *name = strrchr(paths[i], '/') + 1;
        for (size_t size = 1; size + 1 < file.size; size += 3) {
            remove(scratch_path(name));
            assert_fails(load_model_file(scratch_write(name, file.bytes, size), 0),
                         PHOTIC_ERROR_INPUT, name);
        }
        free(file.bytes);
    }
}

TEST(every_spelling_gives_the_same_triangle) {
    static const char *const spellings[][2] = {
        {"a.ply", PLY_VERTICES PLY_FACE "\n0 0 0 # origin\n 2e0\t+0 0\n\n0 1 0\n3 0 1.0 2"},
        {"a.ply", PLY_VERTICES PLY_FACE "0 0 0 2 0\n0 0 1 0 3\n0 1 2\n"},
        {"a.ply", "\xef\xbb\xbfPLY \rformat  ASCII 1.0\rCreated by hand\rcomment end_header\r"
                  "element face 1\rproperty int8 flags\rproperty list uint8 uint32 vertex_index\r"
                  "element note 1\rproperty list uchar float weights\relement nothing 5\r"
                  "element vertex 3\rproperty short Z\rproperty float64 y\rproperty float "
                  "quality\rproperty int x\r"
                  "end_header \r7 3 0 1 2\r2 0.5 0.5\r0 0 nan 0\r0 0 1 2\r0 1 1 0\r"},
        {"a.stl", "\xef\xbb\xbf\n solid my part\n" FACET "endsolid"},
        {"a.stl", "solid a facet normal 0 0 1 outer loop vertex 0 0 0 vertex 2 0 0 vertex 0 1 0 "
                  "endloop endfacet endsolid a"},
        {"a.stl", "solid\nfacet\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nend "
                  "loop\nend facet\nend solid\n"},
        {"a.stl", "Solid facet\rFacet Normal -1.#IND nan nan\r\tOuter  Loop\rVertex 0 0 0 \rVertex "
                  "2,0E+000 0 0\rVertex 0 1 0\rEndLoop\rEndFacet\rEndSolid\r\r"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_ok(load_model(spellings[i][0], spellings[i][1]));
        const shape *shape = test_shape(0);
        assert_int_equal(shape->count, 1);
        assert_vec3(shape_position(shape, shape->indices[1]), 2, 0, 0, 0);
        assert_vec3(shape_position(shape, shape->indices[2]), 0, 1, 0, 0);
        assert_string_equal(test_notices, "");
    }
}

TEST(faults_are_named_with_their_place) {
    static const char *const faults[][3] = {
        {"a.ply", PLY_VERTICES PLY_FACE PLY_ROWS "3 0 1 3\n",
         "a.ply:13: expected the index of a vertex that the file has in face 1 of 1, found '3'"},
        {"a.ply", PLY_VERTICES PLY_FACE PLY_ROWS "3 0 -1 2\n", "found '-1'"},
        {"a.ply", PLY_VERTICES PLY_FACE PLY_ROWS "3 0 1 2\n3 0 1 2\n",
         ":14: expected no more records"},
        {"a.ply", PLY_VERTICES PLY_FACE "0 0 0\n2 0\n0 1 0\n3 0 1 2\n",
         ":11: expected a number in vertex 2 of 3"},
        {"a.ply", PLY_VERTICES PLY_FACE "0 0 0\n2 inf 0\n0 1 0\n3 0 1 2\n",
         ":11: expected finite coordinates"},
        {"a.ply", PLY_VERTICES "property half w\nend_header\n", ":7: expected a type"},
        {"a.ply",
         "ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nproperty float "
         "x\nend_header\n",
         ":3: the header promises 4000000000 of 'vertex', but the file ends at byte 90"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\n1\n",
         "lack x, y or z"},
        {"a.stl", "solid\n" FACET, "a.stl:8: expected 'endsolid', but the file ends"},
        {"a.stl", "solid\nfacet\nvertex 0 0 x\n",
         "a.stl:3: expected a finite coordinate, found 'x'"},
        {"a.stl", "solid\nfacet\n" FACET "endsolid\n", "a.stl:3: expected 'vertex' or 'endfacet'"},
        {"a.xyz", "0 0 0\n1 1 1\n2 2", "a.xyz:3: expected a number, but the file ends"},
        {"a.xyz", "0 0\n1 1 1\n", "a.xyz:1: a point needs three coordinates"},
        {"a.xyz", "0,0,0\n1,,1\n", "a.xyz:2: expected a number"},
        {"a.xyz", "0 ? 0\n1 1 1\n", "a.xyz:1: a point needs three coordinates"},
        {"a.csv", "0,0,0\n#N/A,1,1\n", "a.csv:2: expected a number"},
        {"a.csv", "0,0,0\n1,1,\"1,000.5\"\n", "a.csv:2: expected a number"},
        {"a.pts", "3\n0 0 0\n1 1 1\n", "a.pts:3: the file ends after 2 points, but it counts 3"},
        {"a.xyz", "3\n\nO 0 0 0\nH 1 0 0\n", "a.xyz:4: the file ends after 2 of its 3 atoms"},
        {"a.xyz", "1\n\nO 0 0 0\nH 1 0 0\n", "a.xyz:4: there are more atoms"},
        {"a.pdb", "REMARK\nATOM      1  N   ALA A   1       1.000   2.0",
         "a.pdb:2: the atom's line stops short"},
        {"a.pdb", "ATOM      1  N   ALA A   1       1.000********   3.000\n",
         "a.pdb:1: expected a coordinate in columns 39 to 46"},
        {"a.pdb", "MODEL 1\nATOM      1  N   ALA A   1       1.000   2.000   3.000\n",
         "a.pdb:2: the file stops without END"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_fails(load_model(faults[i][0], faults[i][1]), PHOTIC_ERROR_INPUT, faults[i][2]);
}

TEST(binary_stl_is_checked_against_its_count) {
    file_data file;
    assert_ok(file_read(ORDINARY "binary-named-solid.stl", &file, &test_error));
    assert_ok(load_model_file(scratch_write("a.stl", file.bytes, file.size + 2), 0));
    assert_int_equal(test_shape(0)->vertex_count, 12);
    file.bytes[80] = 0;
    assert_ok(load_model_file(scratch_write("a.stl", file.bytes, file.size), 0));
    assert_int_equal(test_shape(0)->count, 20);
    file.bytes[80] = 19;
    assert_fails(load_model_file(scratch_write("a.stl", file.bytes, file.size), 0),
                 PHOTIC_ERROR_INPUT, "byte 1034: there is more data");
    file.bytes[80] = 20;
    memset(file.bytes + 84 + 50 + 20, 0xff, 4);
    assert_fails(load_model_file(scratch_write("a.stl", file.bytes, file.size), 0),
                 PHOTIC_ERROR_INPUT, "byte 134: triangle 2");
    free(file.bytes);
    assert_ok(load_model_file(ORDINARY "two-solids.stl", 0));
    assert_string_equal(test_model->object_names.items[1], "other");
    assert_int_equal(shape_face(test_shape(1), 0), 8);
}

TEST(a_large_binary_stl_is_read_in_parts) {
    enum {
        FACETS = 50000,
        SIZE = 84 + 50 * FACETS
    };
    char *bytes = memory_allocate_zeroed(SIZE, 1);
    memcpy(bytes + 80, &(uint32_t){FACETS}, sizeof(uint32_t));
    for (size_t i = 0; i < FACETS; i++) {
        float x = (float)i, corners[9] = {x, 0, 0, x + 1, 0, 0, x, 1, 0};
        memcpy(bytes + 84 + 50 * i + 12, corners, sizeof corners);
    }
    assert_ok(load_model_file(scratch_write("large.stl", bytes, SIZE), 0));
    const shape *strip = test_shape(0);
    assert_int_equal(strip->count, FACETS);
    for (size_t i = 0; i < FACETS; i++)
        assert_vec3(shape_position(strip, strip->indices[3 * i + 1]), (double)i + 1, 0, 0, 0);
    assert_fails(load_model_file(scratch_write("large.stl", bytes, SIZE - 50), 0),
                 PHOTIC_ERROR_INPUT, "promises 50000");
    memcpy(bytes + SIZE - 10, &(float){NAN}, sizeof(float));
    assert_fails(load_model_file(scratch_write("large.stl", bytes, SIZE), 0), PHOTIC_ERROR_INPUT,
                 "triangle 50000 has");
    free(bytes);
}

TEST(ply_attributes_reach_their_corners) {
    assert_ok(load_model(
        "a.ply", PLY_VERTICES
        "property uchar blue\nproperty uchar green\nproperty uchar red\n"
        "property float nx\nproperty float ny\nproperty float nz\nproperty float s\nproperty float "
        "t\n" PLY_FACE
        "0 0 0 1 0 0 0 0 1 0 0\n2 0 0 0 1 1 0 3 4 0.5 0.25\n0 1 0 0 0 0 0 0 1 0 0\n3 0 1 2\n"));
    assert_vec3(vertex_srgb(test_shape(0), 0), 0, 0, 1, 0.05);
    assert_floats(test_shape(0)->normals + 3, 0, 0.6, 0.8);
    assert_near(test_shape(0)->uvs[0][3], 0.25, 0);
    assert_floats(test_material(0)->color, 1, 1, 1);

    assert_ok(load_model("a.ply",
                         "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty "
                         "float y\nproperty float z\n"
                         "element face 2\nproperty list uchar int vertex_indices\nproperty float "
                         "red\nproperty float green\nproperty float blue\nend_header\n" PLY_ROWS
                         "3 0 1 2 1 0 0\n3 0 2 1 0 0.2 1\n"));
    assert_vec3(vertex_srgb(test_shape(0), test_shape(0)->indices[0]), 255, 0, 0, 0.05);
    assert_vec3(vertex_srgb(test_shape(0), test_shape(0)->indices[3]), 0, 51, 255, 0.05);

    assert_ok(load_model("a.ply", PLY_VERTICES
                         "comment TextureFile gone.png\ncomment TextureFile " SEEDS
                         "../companions/leaf.png\n"
                         "element face 1\nproperty list uchar float texcoord\nproperty list uchar "
                         "int vertex_indices\nproperty int texnumber\nend_header\n" PLY_ROWS
                         "6 0 0 1 0 0.5 0.75 3 2 1 0 1\n"));
    assert_one_notice("gone.png");
    assert_int_equal(test_material(0)->maps[PHOTIC_MAP_COLOR].image, 0);
    assert_near(test_shape(0)->uvs[0][2 * test_shape(0)->indices[2] + 1], 0.75, 0);
}

TEST(a_ply_without_faces_is_a_point_cloud) {
    assert_ok(load_model("a.ply",
                         PLY_VERTICES "element face 0\nend_header\n0 0 0\nnan nan nan\n0 1 0\n"));
    assert_one_notice("not finite are left out (1 of 3)");
    assert_int_equal(test_shape(0)->kind, SHAPE_SPHERES);
    assert_int_equal(shape_face(test_shape(0), 1), 2);
    assert_vec3(shape_position(test_shape(0), 1), 0, 1, 0, 0);
}

TEST(point_files_in_every_layout) {
    static const struct {
        const char *text;
        bool colored;
    } layouts[] = {{"0 0 0\n1.5 2 3", false},
                   {"Scan 12 of 14, 2024\n\n# metres\n0\t0 0\t \r\n\r\n 1.5 2\t3\r\n", false},
                   {"0, 0, 0\n,,\n1.5, 2, 3,\n", false},
                   {"0;0;0\n1,5;2;3\n", false},
                   {"0,0 0,0 0,0\n1,5 2,0 3,0\n", false},
                   {"P1 0 0 0\nP2 1.5 2 3\n", false},
                   {"0 0 0 17\n1.5 2 3 200\n", false},
                   {"0 0 0 0 0 1\n1.5 2 3 0.6 0 0.8\n", false},
                   {"x y z nx ny nz\n0 0 0 1 0 0\n1.5 2 3 0 1 0\n", false},
                   {"0 0 0 9 9 9\n1.5 2 3 255 51 0\n", true},
                   {"0,0,0,0,0,0.5\n1.5,2,3,1,0.2,0\n", true},
                   {"0 0 0 0 0 0\n1.5 2 3 65535 13107 0\n", true},
                   {"0 0 0 9 9 9 255\n1.5 2 3 255 51 0 255\n", true},
                   {"0 0 0 0 0 -1 9 9 9\n1.5 2 3 0 1 0 255 51 0\n", true},
                   {"1\n0 0 0 50 9 9 9\n1\n1.5 2 3 70 255 51 0\n", true},
                   {"//X Y Z Intensity R G B\n0 0 0 1 9 9 9\n1.5 2 3 2 255 51 0\n", true},
                   {"title\n\"id\",\"Blue\",\"Green\",\"Red\",\"note\",\"Z "
                    "[m]\",\"Y\",\"X\"\n1,9,9,9,\"a, b\",0,0,0\n\"2\",0,51,255,,3,2,\"1.5\"\n",
                    true}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        assert_ok(load_model("a.xyz", layouts[i].text));
        if (test_shape(0)->count != 2 || !test_shape(0)->colors == layouts[i].colored)
            fail_msg("misread: %s", layouts[i].text);
        assert_vec3(shape_position(test_shape(0), 1), 1.5, 2, 3, 0);
        if (layouts[i].colored)
            assert_vec3(vertex_srgb(test_shape(0), 1), 255, 51, 0, 0.05);
        assert_string_equal(test_notices, "");
    }
}

TEST(molecules_get_their_elements_radii_and_colours) {
    static const char *const files[][2] = {
        {"a.xyz", "3\n1 2 3 is only a title\nC 0 0 0\nO 1.5 2 3\nCl 0 0 5\n"},
        {"a.xyz", " 3\r\n\r\n c1 0 0 0 0.1\r\n o2 1.5 2 3 -0.4\r\n CL 0 0 5 0.3"},
        {"a.xyz", "3\nby number\n6 0 0 0\n8 1.5 2 3\n17 0 0 5\n"},
        {"a.xyz", "C 0 0 0\nO 1.5 2 3\nCl 0 0 5\n"},
        {"a.pdb",
         "ATOM      1  CA  ALA A   1    -100.000-200.000-300.000\n"
         "ATOM      2 OXT AALA A   1       1.500   2.000   3.000\r\n"
         "ATOM      3 OXT BALA A   1       1.600   2.000   3.000\n"
         "HETATM    4  X1  LIG A   2       0.000   0.000   5.000  1.00  0.00          CL\n"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_ok(load_model(files[i][0], files[i][1]));
        assert_int_equal(test_shape(0)->count, 3);
        assert_vec3(vec3_from(test_shape(0)->radii), 1.7, 1.52, 1.75, 1e-9);
        assert_vec3(shape_position(test_shape(0), 1), 1.5, 2, 3, 0);
        assert_vec3(vertex_srgb(test_shape(0), 1), 255, 13, 13, 0.05);
        assert_string_equal(test_notices, "");
    }
    assert_int_equal(shape_face(test_shape(0), 2), 3);
    assert_ok(load_model_file(SEEDS "pdb/models.pdb", 0));
    assert_one_notice("only the first of several models");
    assert_vec3(vec3_from(test_shape(0)->radii), 1.55, 1.7, 1.39, 1e-9);
    assert_ok(load_model_file(SEEDS "xyz/water.xyz", 0));
    assert_one_notice("only the first of several frames");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_ordinary_file_holds_the_same_prism),
        cmocka_unit_test(no_cut_of_a_counted_file_passes_as_whole),
        cmocka_unit_test(every_spelling_gives_the_same_triangle),
        cmocka_unit_test(faults_are_named_with_their_place),
        cmocka_unit_test(binary_stl_is_checked_against_its_count),
        cmocka_unit_test(a_large_binary_stl_is_read_in_parts),
        cmocka_unit_test(ply_attributes_reach_their_corners),
        cmocka_unit_test(a_ply_without_faces_is_a_point_cloud),
        cmocka_unit_test(point_files_in_every_layout),
        cmocka_unit_test(molecules_get_their_elements_radii_and_colours),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
