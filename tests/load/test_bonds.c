/* The bonds of --style sticks. */
#include "load/common/molecule/molecule.h"
#include "support/models.h"

static void assert_bonds(const char *text, uint64_t count) {
    test_depiction.style = PHOTIC_STYLE_STICKS;
    assert_ok(load_model("a.xyz", text));
    assert_int_equal(test_model->placed[SHAPE_CAPSULES], count);
}

#define WATER_AND_METHANOL                                                                         \
    "O 9 0 0\nH 9.96 0 0\nH 8.76 0.93 0\nC 0 0 0\nO 1.43 0 0\nH 1.75 0.9 0\nH -0.36 1.03 0\n"      \
    "H -0.36 -0.51 0.89\nH -0.36 -0.51 -0.89\n"

TEST(known_molecules_have_their_bonds) {
    assert_bonds("He 0 0 0\nHe 3 0 0\n", 0);
    assert_one_notice("no atoms are close enough for a bond");
    assert_bonds("H 0 0 0\nH 0.74 0 0\n", 1);
    assert_bonds("F 0 0 0\nH 1.1 0 0\nF 2.28 0 0\n", 1);
    assert_bonds("I -1 0 0\nI 1.67 0 0\n", 1);
    assert_bonds(WATER_AND_METHANOL, 7);
    assert_vec3(vertex_srgb(test_shape(1), 0), 255, 13, 13, 0.1);
    assert_vec3(vertex_srgb(test_shape(1), 1), 255, 255, 255, 0.1);
    test_depiction.hide = PHOTIC_HIDE_WATER;
    assert_bonds(WATER_AND_METHANOL, 5);
    assert_int_equal(shape_face(test_shape(0), 0), 3);
    test_depiction.hide = PHOTIC_HIDE_NOTHING;
    /* Buckminsterfullerene: the even permutations of three points, under all changes of sign. */
    const double phi = (1 + sqrt(5)) / 2;
    const double points[3][3] = {{0, 1, 3 * phi}, {1, 2 + phi, 2 * phi}, {phi, 2, 2 * phi + 1}};
    char text[4096] = "";
    for (int i = 0; i < 3 * 3 * 8; i++) {
        double at[3];
        for (int axis = 0; axis < 3; axis++)
            at[(axis + i / 8) % 3] = points[i / 24][axis] * (i >> axis & 1 ? -0.71 : 0.71);
        if (i >= 24 || i % 2 == 0)
            snprintf(text + strlen(text), 40, "C %.3f %.3f %.3f\n", at[0], at[1], at[2]);
    }
    assert_bonds(text, 90);
}

#define ATOM(name, residue, x) "ATOM      1 " name " " residue "    " x "   0.000   0.000\n"

TEST(a_bare_backbone_is_traced) {
    static const struct {
        const char *text;
        uint64_t bonds;
    } files[] = {/* Not across a gap, nor to another chain. */
                 {ATOM(" CA ", "ALA A   1", "   0.000") ATOM(" CA ", "ALA A   2", "   3.800")
                      ATOM(" CA ", "GLY A   3", "   7.600") ATOM(" CA ", "ALA A   9", "  14.000")
                          ATOM(" CA ", "ALA B   1", "  17.800"),
                  2},
                 {ATOM(" P  ", " DA A   1", "   0.000") ATOM(" P  ", " DT A   2", "   6.900"), 1},
                 {ATOM(" CA ", "ALA A   1", "   0.000") ATOM(" N  ", "ALA A   2", "   5.200")
                      ATOM(" CA ", "ALA A   2", "   3.800"),
                  2},
                 /* Whole residues have their own bonds, and calcium has none. */
                 {ATOM(" CA ", "ALA A   1", "   0.000") ATOM(" C  ", "ALA A   1", "   1.200")
                      ATOM(" N  ", "ALA A   2", "   2.500") ATOM(" CA ", "ALA A   2", "   3.800"),
                  3},
                 {ATOM("CA  ", " CA A   1", "   0.000") ATOM("CA  ", " CA A   2", "   3.800"), 0}};
    test_depiction.style = PHOTIC_STYLE_STICKS;
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_ok(load_model("a.pdb", files[i].text));
        assert_int_equal(test_model->placed[SHAPE_CAPSULES], files[i].bonds);
    }
}

TEST(the_grid_finds_what_all_pairs_do) {
    static const uint8_t kinds[] = {6, 6, 7, 8, 16, 26, 55, 0};
    molecule mixture = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < 3000; i++) {
        atom atom = {.element = kinds[i % COUNT_OF(kinds)]};
        for (int axis = 0; axis < 3; axis++)
            atom.position[axis] = 60 * test_random(&seed) - 30;
        assert_true(ARRAY_PUSH(mixture.atoms, atom));
    }
    size_t expected = 0;
    for (const atom *a = mixture.atoms.items; a < mixture.atoms.items + 3000; a++)
        for (const atom *b = mixture.atoms.items; b < a && a->element; b++) {
            double length = vec3_length(vec3_sub(vec3_from(a->position), vec3_from(b->position)));
            double radii = (ELEMENTS[a->element].covalent + ELEMENTS[b->element].covalent) / 100.0;
            expected += b->element && length >= 0.4 && length <= radii + 0.4;
        }
    bond_list bonds = {0};
    assert_ok(bonds_find(&mixture, &bonds, &test_error));
    assert_true(expected > 1000);
    assert_int_equal(bonds.count, expected);
    free(bonds.items);
    molecule_release(&mixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_molecules_have_their_bonds),
        cmocka_unit_test(a_bare_backbone_is_traced),
        cmocka_unit_test(the_grid_finds_what_all_pairs_do),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
