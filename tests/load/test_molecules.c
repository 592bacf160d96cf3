/* PDB, PQR, mmCIF and XYZ molecules, and the ways to draw them. */
#include "base/file.h"
#include "load/common/molecule/molecule.h"
#include "support/models.h"

#define SEEDS PHOTIC_SOURCE_DIR "/tests/fuzz/seeds/"

static const char *const ENTRIES[] = {SEEDS "pdb/entry.pdb", SEEDS "cif/entry.cif"};

static int reset_depiction(void **state) {
    (void)state;
    test_depiction = (photic_depiction){0};
    return 0;
}

static uint64_t digest_of_model(void) {
    uint64_t digest = 0;
    for (size_t i = 0; i < test_model->shapes.count; i++) {
        const shape *shape = test_shape(i);
        digest = hash_bytes(digest, shape->positions, shape->vertex_count * sizeof(double[3]));
        digest = hash_bytes(digest, shape->colors, shape->vertex_count * sizeof(uint16_t[4]));
        digest = hash_bytes(digest, shape->radii, shape->count * sizeof(double));
    }
    for (size_t i = 0; i < test_model->instances.count; i++) {
        vec3 moved = transform_point(&test_model->instances.items[i].to_world, (vec3){1, 2, 3});
        digest = hash_bytes(digest, &moved, sizeof moved);
    }
    return digest;
}

TEST(an_entry_is_the_same_as_pdb_and_as_mmcif) {
    static const struct {
        photic_depiction depiction;
        uint64_t atoms, bonds;
        const char *notice;
    } ways[] = {{{0}, 8, 0, "one of 2 copies in its biological assembly; --assembly"},
                {{.assembly = true}, 14, 0, ""},
                {{.style = PHOTIC_STYLE_STICKS, .assembly = true}, 14, 8, ""},
                {{.hide = PHOTIC_HIDE_WATER, .color_by = "chain"}, 7, 0, "--assembly"},
                {{.color_by = "bfactor"}, 8, 0, "bfactor runs from 10 (violet) to 50 (yellow)"}};
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        uint64_t digests[2];
        test_depiction = ways[way].depiction;
        for (size_t i = 0; i < 2; i++) {
            assert_ok(load_model_file(ENTRIES[i], 0));
            assert_int_equal(test_model->placed[SHAPE_SPHERES], ways[way].atoms);
            assert_int_equal(test_model->placed[SHAPE_CAPSULES], ways[way].bonds);
            assert_in_range(test_model->stored[SHAPE_SPHERES], 7, 8);
            assert_non_null(strstr(test_notices, ways[way].notice));
            assert_int_equal(!*test_notices, !*ways[way].notice);
            digests[i] = digest_of_model();
        }
        assert_int_equal(digests[0], digests[1]);
    }
    assert_vec3(vertex_srgb(test_shape(0), 0), 0x44, 0x01, 0x54, 0.1);
    assert_vec3(vertex_srgb(test_shape(0), 7), 0xfd, 0xe7, 0x25, 0.1);
}

TEST(chains_differ_in_colour) {
    test_depiction.color_by = "chain";
    assert_ok(load_model_file(ENTRIES[1], 0));
    vec3 first = vertex_srgb(test_shape(0), 0);
    assert_vec3(vertex_srgb(test_shape(0), 5), first.x, first.y, first.z, 0);
    assert_true(vec3_length(vec3_sub(vertex_srgb(test_shape(0), 4), first)) > 100);
    assert_ok(load_model("a.xyz", "C 0 0 0\n"));
    assert_one_notice("has no chain to colour by");
    test_depiction.color_by = "mass";
    for (size_t i = 0; i < 2; i++)
        assert_fails(load_model_file(ENTRIES[i], 0), PHOTIC_ERROR_INPUT, "bfactor");
}

TEST(names_give_elements) {
    /* Columns 13 to 21, those of a second atom in the residue, and the first one's element. */
    static const char *const atoms[][3] = {
        {" SOD SOD ", NULL, "Na"},        {"CLA  CLA ", NULL, "Cl"},
        {" POT POT ", NULL, "K"},         {" CES CES ", NULL, "Cs"},
        {" ZN  ZN2 ", NULL, "Zn"},        {"Na+  Na+ ", NULL, "Na"},
        {" NA  SOD ", NULL, "Na"},        {" CA   CA ", NULL, "Ca"},
        {"CA   ALA ", NULL, "C"},         {"HG11 VAL ", " N   VAL ", "H"},
        {"1HB  ALA ", NULL, "H"},         {" OH2 TIP3", " H1  TIP3", "O"},
        {" CAD HEM ", "FE   HEM ", "C"},  {"FE   HEM ", " NA  HEM ", "Fe"},
        {" NA  CLA ", "MG   CLA ", "N"},  {" CAL LIG ", " C1  LIG ", "C"},
        {"CAA  LIG ", "C1   LIG ", "C"},  {"NA1  LIG ", "C1   LIG ", "N"},
        {"HO1  LIG ", " C1  LIG ", "H"},  {"OS1  LIG ", "C1   LIG ", "O"},
        {" CL1 LIG ", " C1  LIG ", "Cl"}, {"BR12 LIG ", " C1  LIG ", "Br"},
        {"SE   MSE ", "N    MSE ", "Se"}, {"CO   B12 ", " C1  B12 ", "Co"},
        {"HG   MMC ", " C   MMC ", "Hg"}, {" Cd1 LIG ", " C1  LIG ", "Cd"}};
    for (size_t i = 0; i < COUNT_OF(atoms); i++) {
        char text[256] = "";
        for (size_t line = 0; line < 2 && atoms[i][line]; line++)
            snprintf(text + strlen(text), 128, "HETATM    1 %s    1       0.000   0.000   0.000\n",
                     atoms[i][line]);
        assert_ok(load_model("a.pdb", text));
        float srgb[3];
        color_unpack(ELEMENTS[element_find(span_of(atoms[i][2]))].srgb, srgb);
        if (vec3_length(vec3_sub(vertex_srgb(test_shape(0), 0), vec3_from_floats(srgb))) > 0.5)
            fail_msg("%s is not %s", atoms[i][0], atoms[i][2]);
    }
}

TEST(numbers_may_overflow_their_columns) {
    assert_ok(load_model(
        "a.pdb",
        "ATOM  A0000  CA  ALA AA000      11.000  22.000  33.000  1.00  0.00           S\n"
        "ATOM  *****  CA  ALA A****      11.000  22.000  33.000  1.00  0.00           S\n"
        "ATOM 100000  CA  ALA A10000     11.000  22.000  33.000  1.00  0.00           S\n"
        "ATOM  100000  CA  ALA A   1      11.000  22.000  33.000  1.00  0.00           S\n"
        "HETATM1000000  SG  CYS A10000      11.000  22.000  33.000\n"
        "ATOM      1  CA  ALA A   1    -1100.00022000.000  33.000  1.00  0.00           S\n"));
    assert_int_equal(test_shape(0)->count, 6);
    for (size_t i = 0; i < 6; i++) {
        assert_vec3(shape_position(test_shape(0), i), i < 5 ? 11 : -1100, i < 5 ? 22 : 22000, 33,
                    0);
        assert_near(test_shape(0)->radii[i], 1.8, 1e-9);
    }
}

TEST(pqr_is_split_on_blanks) {
    test_depiction.color_by = "charge";
    assert_ok(load_model_file(SEEDS "pqr/spellings.pqr", 0));
    assert_one_notice("charge runs from -0.14 (violet) to 0.14");
    assert_vec3(shape_position(test_shape(0), 0), 6.457, 2.189, 1.556, 0);
    assert_vec3(shape_position(test_shape(0), 1), -100, -200, -300, 0);
    assert_vec3(shape_position(test_shape(0), 2), 1234.5678, 0, -1, 0);
    assert_vec3(vec3_from(test_shape(0)->radii), 1.55, 1.7, 1.75, 1e-9);
}

TEST(a_numbered_assembly_shows_every_model) {
    file_data file;
    assert_ok(file_read(SEEDS "pdb/models.pdb", &file, &test_error));
    assert_ok(load_model("a.pdb12", file.bytes));
    assert_int_equal(test_shape(0)->count, 4);
    assert_string_equal(test_notices, "");
    *strstr(file.bytes, "ENDMDL\nEND\n") = 0;
    assert_fails(load_model("a.pdb1", file.bytes), PHOTIC_ERROR_INPUT, "stops without END");
    free(file.bytes);
}

TEST(extended_xyz_names_its_columns) {
    test_depiction.color_by = "forces:2";
    assert_ok(load_model_file(SEEDS "xyz/extended.xyz", 0));
    assert_one_notice("runs from 1 (violet) to 3");
    assert_vec3(shape_position(test_shape(0), 1), 0.96, 0, 0, 0);
    assert_vec3(vec3_from(test_shape(0)->radii), 0.5, 0.25, 1, 0);
}

#define COPY(chains, x)                                                                            \
    "REMARK 350 APPLY THE FOLLOWING TO CHAINS: " chains "\n"                                       \
    "REMARK 350   BIOMT1 1 1 0 0 " x                                                               \
    "\nREMARK 350   BIOMT2 1 0 1 0 0\nREMARK 350   BIOMT3 1 0 0 1 0\n"
#define CHAIN(name, bfactor)                                                                       \
    "ATOM      1  CA  ALA " name "   1       0.000   0.000   0.000  1.00 " bfactor "\n"

TEST(lists_of_the_same_chains_share_their_atoms) {
    const char *text = COPY("A, B", "0") COPY("B, A, Z", "10") COPY("A,B,A", "20")
        CHAIN("A", "10.00") CHAIN("B", "20.00") CHAIN("C", "99.00");
    assert_ok(load_model("a.pdb", text));
    assert_one_notice("one of 3 copies");
    test_depiction = (photic_depiction){.assembly = true, .color_by = "bfactor"};
    assert_ok(load_model("a.pdb", text));
    assert_int_equal(test_model->stored[SHAPE_SPHERES], 2);
    assert_int_equal(test_model->placed[SHAPE_SPHERES], 6);
    assert_near(test_model->instances.items[2].to_world.m[0][3], 20, 0);
    assert_one_notice("from 10 (violet) to 20 (yellow)");
}

TEST(the_copies_of_a_lone_chain_differ_in_colour) {
    test_depiction = (photic_depiction){.assembly = true, .color_by = "chain"};
    assert_ok(load_model("a.pdb", CHAIN("A", "10.00") CHAIN("B", "10.00")));
    vec3 second = vertex_srgb(test_shape(0), 1);
    assert_ok(load_model("a.pdb", COPY("A", "0") COPY("A", "10") CHAIN("A", "10.00")));
    assert_string_equal(test_notices, "");
    assert_int_equal(test_model->stored[SHAPE_SPHERES], 1);
    assert_null(test_shape(0)->colors);
    const float *color = test_model->materials.items[test_model->instances.items[1].material].color;
    for (int channel = 0; channel < 3; channel++)
        assert_near(255 * linear_to_srgb(color[channel]), vec3_at(second, channel), 0.1);
}

TEST(xyz_may_name_a_proteins_atoms) {
    static const double radii[][4] = {{1.7, 1.2, 2.27, 1.7}, {2.31, 1.55, 2.27, 1.7}};
    for (size_t i = 0; i < 2; i++) {
        assert_ok(load_model("a.xyz", i ? "CA 0 0 0\nHG 4 0 0\nNA 8 0 0\nC1 12 0 0\n"
                                        : "CA 0 0 0\nHG 4 0 0\nNA 8 0 0\nCG1 12 0 0\n"));
        assert_int_equal(test_shape(0)->count, 4);
        for (size_t atom = 0; atom < 4; atom++)
            assert_near(test_shape(0)->radii[atom], radii[i][atom], 1e-9);
    }
}

TEST(a_ligand_has_ideal_or_observed_coordinates) {
    assert_ok(load_model_file(SEEDS "cif/ligand.cif", 0));
    assert_vec3(shape_position(test_shape(0), 1), 1.13, 0, 0, 0);
    assert_near(test_shape(0)->radii[1], 1.52, 1e-9);
    file_data file;
    assert_ok(file_read(SEEDS "cif/ligand.cif", &file, &test_error));
    static const char *const lacking[] = {"?    ? ?", "0.00 0 0", "1.13 0 0"};
    char *ideal = strstr(file.bytes, lacking[2]);
    for (size_t i = 0; i < COUNT_OF(lacking); i++) {
        memcpy(ideal, lacking[i], strlen(lacking[i]));
        assert_ok(load_model("a.cif", file.bytes));
        assert_near(shape_position(test_shape(0), 1).x, i < 2 ? 5 : 1.13, 0);
    }
    memcpy(strstr(file.bytes, "x_ideal"), "x_other", strlen("x_other"));
    assert_ok(load_model("a.cif", file.bytes));
    assert_vec3(shape_position(test_shape(0), 1), 5, 6.1, 5, 0);
    free(file.bytes);
}

#define LOOP "loop_\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n"
#define ATOMS "data_a\n" LOOP
#define MODELS ATOMS "_atom_site.pdbx_PDB_model_num\n"
#define GROUP(operators) "_pdbx_struct_assembly_gen.oper_expression " operators "\n"

TEST(faults_are_named_with_their_place) {
    static const char *const files[][3] = {
        {"a.cif", ATOMS "0 0 0\n1 2", "a.cif:7: the row has 2 values, but _atom_site has 3"},
        {"a.cif", ATOMS "0 0\n_a.b 1\n", "a.cif:6: the row has 2 values"},
        {"a.cif", ATOMS "0 0 0\n1 1 1 1\n2 2 2\n", "a.cif:7: the row has 4 values"},
        {"a.cif", ATOMS "0\n0 0\n1\n1\n2 2\n2\n", "a.cif:8: the row has 2 values"},
        {"a.cif", ATOMS "0 0 0 1 1 1\n2 x 2\n", "a.cif:7: expected a number, found 'x'"},
        {"a.cif", MODELS "0 0 0 1\n5 5 1\n2 2 2 1\n3 3 3 1\n", "a.cif:8: the row has 3 values"},
        {"a.cif", MODELS "0 0 0 1\n5 5 5 1 1\nx 2 1\n", "a.cif:8: the row has 5 values"},
        {"a.cif", ATOMS "0 0 0\n1 ? 2\n", "a.cif:7: expected a number, found '?'"},
        {"a.cif", "data_a\n_a.b 'open\n" ATOMS, "a.cif:2: a quoted value is not closed"},
        {"a.cif", "data_a\n_a.b 1 2\n", "a.cif:2: expected a name"},
        {"a.cif", "data_a\nloop_\n_atom_site_fract_x\n0.5\n", "ASE or MDAnalysis"},
        {"a.cif", ATOMS "0 0 0\n" GROUP("1-3"), "a.cif:7: there is no operator '1'"},
        {"a.pdb", "REMARK 350   BIOMT2   1  1 0 0 0\n", "a.pdb:1: expected a list of chains"},
        {"a.mol2", "@<TRIPOS>MOLECULE\n", "ASE or MDAnalysis"}};
    test_depiction.assembly = true;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_fails(load_model(files[i][0], files[i][1]), PHOTIC_ERROR_INPUT, files[i][2]);
        assert_string_equal(test_notices, "");
    }
    test_depiction.assembly = false;
    assert_ok(load_model("a.cif", ATOMS "0 0 0\n" GROUP("1-3")));
}

TEST(an_entry_that_is_cut_between_rows_gets_a_notice) {
#define CARBON_ATOM LOOP "_atom_site.type_symbol\n0 0 0 C\n"
#define ARCHIVED "data_a\n_audit_conform.dict_version 5\n# \n" CARBON_ATOM
    assert_ok(load_model("a.cif", ARCHIVED));
    assert_one_notice("a.cif:9: the file seems cut short");
    assert_ok(load_model("a.cif", ARCHIVED "# \n"));
    assert_string_equal(test_notices, "");
    assert_ok(load_model("a.cif", "data_a\n_audit_conform.dict_version 5\n\n" CARBON_ATOM));
    assert_string_equal(test_notices, "");
}

#define RESET_TEST(name) cmocka_unit_test_setup(name, reset_depiction)

int main(void) {
    const struct CMUnitTest tests[] = {
        RESET_TEST(an_entry_is_the_same_as_pdb_and_as_mmcif),
        RESET_TEST(chains_differ_in_colour),
        RESET_TEST(names_give_elements),
        RESET_TEST(numbers_may_overflow_their_columns),
        RESET_TEST(pqr_is_split_on_blanks),
        RESET_TEST(a_numbered_assembly_shows_every_model),
        RESET_TEST(extended_xyz_names_its_columns),
        RESET_TEST(lists_of_the_same_chains_share_their_atoms),
        RESET_TEST(the_copies_of_a_lone_chain_differ_in_colour),
        RESET_TEST(xyz_may_name_a_proteins_atoms),
        RESET_TEST(a_ligand_has_ideal_or_observed_coordinates),
        RESET_TEST(an_entry_that_is_cut_between_rows_gets_a_notice),
        RESET_TEST(faults_are_named_with_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
