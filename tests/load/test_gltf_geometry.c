/* glTF's meshes, accessors, nodes, skins and compression. */
#include "base/library.h"
#include "support/gltf_builder.h"

#ifdef PHOTIC_MESHOPT_LIBRARY
#include <meshoptimizer.h>
#endif

#define QUARTER_TURN_ABOUT_Z "[0, 0, 0.70710678, 0.70710678]"

static const shape *load_shape(void) {
    const photic_scene *scene = gltf_load();
    assert_int_equal(scene->shapes.count, 1);
    return scene->shapes.items;
}

static void begin_with_five_vertices(void) {
    gltf_begin();
    SET_FLOATS(ATTRIBUTE "POSITION", "VEC3", 5, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, 0, 2, 0);
}

TEST(strips_and_fans_keep_their_winding) {
    static const uint32_t strip[] = {0, 1, 2, 1, 3, 2, 2, 3, 4},
                          fan[] = {1, 2, 0, 2, 3, 0, 3, 4, 0};
    begin_with_five_vertices();
    gltf_set(PRIMITIVE "mode", "5");
    assert_int_equal(load_shape()->count, 3);
    assert_memory_equal(load_shape()->indices, strip, sizeof strip);
    gltf_set(PRIMITIVE "mode", "6");
    assert_memory_equal(load_shape()->indices, fan, sizeof fan);
    assert_string_equal(gltf_notices, "");
}

TEST(a_primitive_keeps_only_the_vertices_that_it_uses) {
    begin_with_five_vertices();
    SET_BYTES(PRIMITIVE "indices", "SCALAR", 3, 4, 1, 3);
    SET_SHORTS("meshes/0/primitives/1/indices", "SCALAR", 6, 0, 1, 2, 2, 1, 3);
    SET_ELEMENTS("meshes/0/primitives/2/indices", GLTF_UINT32, uint32_t, "SCALAR", 3, 2, 3, 4);
    gltf_set("meshes/0/primitives/1/attributes/POSITION", "1");
    gltf_set("meshes/0/primitives/2/attributes/POSITION", "1");
    const photic_scene *scene = gltf_load();
    assert_int_equal(scene->instances.items[0].shape_count, 3);
    assert_vec3(world_corner(scene, 0, 0), 0, 2, 0);
    assert_vec3(world_corner(scene, 0, 2), 1, 1, 0);
    static const uint32_t vertices[] = {3, 4, 3}, first_faces[] = {0, 1, 3};
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(scene->shapes.items[i].vertex_count, vertices[i]);
        assert_int_equal(scene->shapes.items[i].first_face, first_faces[i]);
    }
}

TEST(points_become_spheres) {
    begin_with_five_vertices();
    gltf_set(PRIMITIVE "mode", "0");
    SET_BYTES(PRIMITIVE "indices", "SCALAR", 2, 4, 1);
    gltf_set("meshes/0/primitives/1", "{'attributes': {'NORMAL': 0}}");
    const shape *points = load_shape();
    assert_int_equal(points->kind, SHAPE_SPHERES);
    assert_int_equal(points->count, 2);
    assert_vec3(shape_position(points, 0), 0, 2, 0);
    assert_true(points->radii[1] > 0);
    assert_string_equal(strstr(gltf_notices, "left out"),
                        "left out: primitives without positions\n");
}

TEST(lines_loops_and_strips_become_capsules) {
    static const uint32_t counts[] = {[1] = 1, [2] = 3, [3] = 2};
    static const vec3 corners[] = {{0, 0, 0}, {3, 0, 0}, {0, 4, 0}};
    for (int mode = 1; mode <= 3; mode++) {
        gltf_begin();
        SET_FLOATS(ATTRIBUTE "POSITION", "VEC3", 3, 0, 4, 0, 3, 0, 0, 0, 0, 0);
        SET_FLOATS(ATTRIBUTE "COLOR_0", "VEC3", 3, 0, 0, 1, 0, 1, 0, 1, 0, 0);
        SET_BYTES(PRIMITIVE "indices", "SCALAR", 3, 2, 1, 0);
        gltf_set(PRIMITIVE "mode", (char[]){(char)('0' + mode), 0});
        const shape *lines = load_shape();
        assert_int_equal(lines->kind, SHAPE_CAPSULES);
        assert_int_equal(lines->count, counts[mode]);
        assert_int_equal(strstr(gltf_notices, "lines with one end") != NULL, mode == 1);
        for (size_t end = 0; end < lines->vertex_count; end++) {
            size_t corner = (end / 2 + end % 2) % 3;
            check_vec3(shape_position(lines, end), corners[corner], __FILE__, __LINE__);
            assert_int_equal(lines->colors[4 * end + corner], UINT16_MAX);
        }
        assert_near(lines->radii[0], mode == 1 ? 0.006 : 0.01, 1e-9);
    }
}

TEST(lines_are_equally_thick_throughout_a_model) {
    gltf_begin();
    gltf_set(PRIMITIVE "mode", "3");
    gltf_set("accessors/0/min", "[0, 0, 0]");
    gltf_set("accessors/0/max", "[1, 1, 0]");
    gltf_set("meshes/1/primitives/0", "{'mode': 2, 'attributes': {'POSITION': 0}}");
    gltf_set("nodes/0/children", "[1]");
    gltf_set("nodes/1", "{'mesh': 1, 'scale': [10, 10, 10]}");
    const shape *shapes = gltf_load()->shapes.items;
    assert_near(shapes[0].radii[0], 0.002 * sqrt(200), 1e-9);
    assert_near(shapes[1].radii[0], shapes[0].radii[0], 1e-9);
}

/* Each instance has the triangle's second corner at its `ends`, and neither scales nor stretches.
 */
static void assert_round(const photic_scene *scene, const vec3 *ends, size_t count) {
    assert_int_equal(scene->instances.count, count);
    for (size_t i = 0; i < count; i++) {
        const instance *placed = &scene->instances.items[i];
        vec3 end = shape_position(&scene->shapes.items[placed->first_shape], 1);
        check_vec3(transform_point(&placed->to_world, end), ends[i], __FILE__, __LINE__);
        assert_near(transform_stretch(&placed->to_world), 0, 1e-5);
        assert_near(fabs(transform_determinant(&placed->to_world)), 1, 1e-5);
    }
}

TEST(points_and_lines_stay_round_under_any_node) {
    for (int mode = 0; mode <= 3; mode++) {
        gltf_begin();
        gltf_set(PRIMITIVE "mode", (char[]){(char)('0' + mode), 0});
        gltf_set("nodes/0", "{'mesh': 0, 'scale': [-9, 2, 0], 'children': [1]}");
        gltf_set("nodes/1", "{'mesh': 0, 'rotation': [0, 0, 0.316227766, 0.948683298]}");
        assert_round(gltf_load(), (vec3[]){{-9, 0, 0}, {-7.2, 1.2, 0}}, 2);
        gltf_set("nodes/0", "{'mesh': 0, 'translation': [0, 0, 1]}");
        SET_FLOATS("nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", "VEC3", 3, 5, 1,
                   1, -5, 1, 1, 2, 2, 2);
        const photic_scene *scene = gltf_load();
        assert_round(scene, (vec3[]){{5, 0, 1}, {-5, 0, 1}, {2, 0, 1}}, 3);
        assert_int_equal(scene->shapes.count, 2);
    }
}

TEST(interleaved_and_quantised_attributes) {
    gltf_begin();
    SET_ELEMENTS(ATTRIBUTE "POSITION", GLTF_INT16, int16_t, "VEC3", 3, /**/ 0, 0, 0, 0, 32767, 0,
                 /**/ -300, 2, 1, -32768, 0, 0, /**/ 0, 7, 0, 0, 0, 32767);
    gltf_set("bufferViews/1/byteStride", "12.0");
    gltf_set("accessors/2", "{'bufferView': 1, 'byteOffset': 6, 'componentType': 5122,"
                            "'normalized': true, 'type': 'VEC3', 'count': 3}");
    gltf_set(ATTRIBUTE "NORMAL", "2");
    SET_SHORTS(ATTRIBUTE "TEXCOORD_0", "VEC2", 3, 0, 0, 65535, 13107, 0, 65535);
    gltf_set("accessors/3/normalized", "true");
    SET_BYTES(ATTRIBUTE "COLOR_0", "VEC3", 3, 0, 0, 0, 255, 51, 0, 0, 0, 0);
    gltf_set("accessors/4/normalized", "true");
    const shape *shape = load_shape();
    assert_vec3(shape_position(shape, 1), -300, 2, 1);
    assert_vec3(vec3_from_floats(shape->normals + 3), -1, 0, 0);
    assert_vec3(vec3_from_floats(shape->uvs[0] + 1), 1, 1, 0.8);
    assert_memory_equal(shape->colors + 4, ((uint16_t[]){65535, 13107, 0, 65535}), 8);
}

TEST(sparse_accessors_with_and_without_a_view) {
    gltf_begin();
    gltf_set("accessors/0/sparse", "{'count': 1, 'indices': {'componentType': 5123}}");
    gltf_set_view("accessors/0/sparse/indices/bufferView", (uint16_t[]){2}, 2);
    gltf_set_view("accessors/0/sparse/values/bufferView", (float[]){0, 4, 5, 6}, 16);
    gltf_set("accessors/0/sparse/values/byteOffset", "4");
    assert_vec3(shape_position(load_shape(), 1), 1, 0, 0);
    assert_vec3(shape_position(load_shape(), 2), 4, 5, 6);
    gltf_set("accessors/0/bufferView", NULL);
    assert_vec3(shape_position(load_shape(), 1), 0, 0, 0);
    assert_vec3(shape_position(load_shape(), 2), 4, 5, 6);
    gltf_set_view("accessors/0/sparse/indices/bufferView", (uint16_t[]){3}, 2);
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "accessors[0].sparse: sparse index 3");
}

TEST(nodes_compose_and_share_their_mesh) {
    gltf_begin();
    gltf_set("nodes", "[{'mesh': 0, 'scale': [2, 2, 2], 'rotation': " QUARTER_TURN_ABOUT_Z ","
                      "  'translation': [0, 0, 3], 'name': 'child'},"
                      " {'mesh': 0, 'children': [0, 2, 3],"
                      "  'matrix': [-1,0,0,0, 0,1,0,0, 0,0,1,0, 10,0,0,1]},"
                      " {'mesh': 0, 'scale': [0, 0, 0]}, {'mesh': 0, 'scale': [1, 1, 0]},"
                      " {'mesh': 0}]");
    gltf_set("scenes", "[{'nodes': [4]}, {'nodes': [1]}]");
    gltf_set("scene", "1");
    const photic_scene *scene = gltf_load();
    assert_int_equal(scene->shapes.count, 1);
    assert_int_equal(scene->instances.count, 3);
    assert_vec3(world_corner(scene, 0, 1), 10, 2, 3);
    assert_vec3(world_corner(scene, 0, 2), 12, 0, 3);
    assert_vec3(world_corner(scene, 2, 1), 9, 0, 0);
    assert_int_equal(scene->instances.items[2].object, 3);
    assert_string_equal(photic_scene_name(scene, PHOTIC_NAME_OBJECT, 0), "child");

    gltf_set("nodes/1/extensions/KHR_node_visibility/visible", "false");
    assert_int_equal(gltf_load()->instances.count, 0);
    gltf_set("scene", NULL);
    assert_int_equal(gltf_load()->instances.items[0].object, 4);
    gltf_set("scenes", NULL);
    assert_int_equal(gltf_load()->instances.count, 1);
}

TEST(meshes_that_differ_only_in_material_share_a_shape) {
    gltf_begin();
    gltf_set("materials", "[{'name': 'second'}]");
    gltf_set("meshes/1/primitives/0", "{'attributes': {'POSITION': 0}, 'material': 0}");
    gltf_set("nodes/1/mesh", "1");
    gltf_set("scenes/0/nodes", "[0, 1]");
    const photic_scene *scene = gltf_load();
    assert_int_equal(scene->shapes.count, 1);
    uint32_t material = instance_material(&scene->instances.items[1], scene->shapes.items);
    assert_string_equal(photic_scene_name(scene, PHOTIC_NAME_MATERIAL, material), "second");
    SET_BYTES("meshes/1/primitives/0/indices", "SCALAR", 3, 2, 1, 0);
    assert_vec3(world_corner(gltf_load(), 1, 0), 0, 1, 0);
}

TEST(files_without_scenes_or_nodes_show_everything) {
    gltf_begin();
    gltf_set("scenes", NULL);
    assert_int_equal(gltf_load()->instances.count, 1);
    gltf_set("nodes", NULL);
    assert_int_equal(gltf_load()->instances.count, 1);
}

TEST(instances_are_placed_inside_their_node) {
#define INSTANCES "nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/"
    gltf_begin();
    gltf_set("nodes/0/scale", "[10, 10, 10]");
    SET_FLOATS(INSTANCES "TRANSLATION", "VEC3", 3, 0, 0, 0, 0, 0, 1, 0, 0, 2);
    SET_FLOATS(INSTANCES "SCALE", "VEC3", 3, 1, 1, 1, 0, 0, 0, 3, 1, 1);
    SET_ELEMENTS(INSTANCES "ROTATION", GLTF_INT8, int8_t, "VEC4", 3, 0, 0, 0, 127, 0, 0, 0, 127, 0,
                 0, -90, 90);
    gltf_set("accessors/3/normalized", "true");
    const photic_scene *scene = gltf_load();
    assert_int_equal(scene->shapes.count, 1);
    assert_int_equal(scene->instances.count, 2);
    assert_vec3(world_corner(scene, 1, 1), 0, -30, 20);
    gltf_set("accessors/2/count", "2");
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "\"SCALE\" has 2 elements for 3 instances");
}

TEST(morph_weights_come_from_the_node_or_the_mesh) {
    gltf_begin();
    SET_FLOATS(PRIMITIVE "targets/0/POSITION", "VEC3", 3, 0, 0, 0, 0, 0, 4, 0, 0, 0);
    SET_FLOATS(PRIMITIVE "targets/1/POSITION", "VEC3", 3, 0, 0, 0, 2, 0, 0, 0, 0, 0);
    assert_vec3(world_corner(gltf_load(), 0, 1), 1, 0, 0);
    gltf_set("meshes/0/weights", "[0.5, 1]");
    gltf_set("nodes", "[{'mesh': 0, 'weights': [-1, 0]}, {'mesh': 0}]");
    gltf_set("scenes/0/nodes", "[0, 1]");
    assert_vec3(world_corner(gltf_load(), 0, 1), 1, 0, -4);
    assert_vec3(world_corner(gltf_load(), 1, 1), 3, 0, 2);
}

TEST(a_skin_follows_its_joints_and_not_its_node) {
    gltf_begin();
    gltf_set("nodes", "[{'mesh': 0, 'skin': 0, 'translation': [50, 0, 0]},"
                      " {'translation': [0, 0, 4]}, {'rotation': " QUARTER_TURN_ABOUT_Z "}]");
    gltf_set("skins/0/joints", "[1, 2]");
    SET_FLOATS("skins/0/inverseBindMatrices", "MAT4", 2, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,
               0, 1, /**/ 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1);
    SET_FLOATS(ATTRIBUTE "NORMAL", "VEC3", 3, 1, 0, 0, 1, 0, 0, 1, 0, 0);
    SET_BYTES(ATTRIBUTE "JOINTS_0", "VEC4", 3, 0, 9, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0);
    SET_FLOATS(ATTRIBUTE "WEIGHTS_0", "VEC4", 3, 1, 0, 0, 0, 1, 0, 0, 0, 0.5F, 0, 0, 0);
    SET_BYTES(ATTRIBUTE "JOINTS_1", "VEC4", 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1);
    SET_FLOATS(ATTRIBUTE "WEIGHTS_1", "VEC4", 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.5F);
    const photic_scene *scene = gltf_load();
    assert_vec3(world_corner(scene, 0, 0), 0, 0, 4);
    assert_vec3(world_corner(scene, 0, 1), 0, 2, 0);
    assert_vec3(world_corner(scene, 0, 2), -0.5, 1, 2);
    assert_vec3(vec3_from_floats(scene->shapes.items[0].normals + 3), 0, 1, 0);
    gltf_set("skins/0/joints", "[1]");
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "vertex 1 names a joint beyond the skin's 1");
    gltf_set("skins/0/joints", "[1, 2, 1]");
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "2 inverse bind matrices for 3 joints");
}

#define MESHOPT(view) "bufferViews/" #view "/extensions/EXT_meshopt_compression"

/* Views 0 and 1 take their content from a buffer of two compressed streams. */
static void set_meshopt_streams(gltf_bytes positions, gltf_bytes indices) {
    char text[256];
    size_t start = gltf_buffer().size;
    gltf_set_view("extras/positions", positions.data, positions.size);
    snprintf(text, sizeof text,
             "{'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu, 'byteStride': 12, 'count': 3,"
             " 'mode': 'ATTRIBUTES', 'filter': 'EXPONENTIAL'}",
             start, positions.size);
    gltf_set(MESHOPT(0), text);
    start = gltf_buffer().size;
    gltf_set_view("extras/indices", indices.data, indices.size);
    snprintf(text, sizeof text,
             "{'buffer': 0, 'byteOffset': %zu, 'byteLength': %zu, 'byteStride': 2, 'count': 3,"
             " 'mode': 'INDICES'}",
             start, indices.size);
    gltf_set(MESHOPT(1), text);
    gltf_set("buffers/1/byteLength", "44");
    gltf_set("bufferViews/0/buffer", "1");
    gltf_set("bufferViews/1/buffer", "1");
}

TEST(meshopt_streams_are_expanded) {
    gltf_begin();
    SET_SHORTS(PRIMITIVE "indices", "SCALAR", 3, 0, 0, 0);
    uint8_t positions[512] = {0}, indices[64] = {0};
#ifdef PHOTIC_MESHOPT_LIBRARY
    struct {
        LIBRARY_FUNCTION(meshopt_encodeVertexBuffer);
        LIBRARY_FUNCTION(meshopt_encodeIndexSequence);
    } api;
    library_symbol symbols[] = {LIBRARY_SYMBOL(&api, meshopt_encodeVertexBuffer),
                                LIBRARY_SYMBOL(&api, meshopt_encodeIndexSequence)};
    assert_ok(library_load(PHOTIC_MESHOPT_LIBRARY, symbols, 2, &test_error));
    /* Under the filter, the top byte is a power of two. */
    const uint32_t filtered[9] = {0, 0, 0, 5, 0, 0, 0, 3 << 24 | 1, 0};
    size_t position_size =
        api.meshopt_encodeVertexBuffer(positions, sizeof positions, filtered, 3, 12);
    size_t index_size =
        api.meshopt_encodeIndexSequence(indices, sizeof indices, (unsigned[]){2, 1, 0}, 3);
    set_meshopt_streams((gltf_bytes){positions, position_size}, (gltf_bytes){indices, index_size});
    assert_vec3(world_corner(gltf_load(), 0, 0), 0, 8, 0);
    assert_vec3(world_corner(gltf_load(), 0, 1), 5, 0, 0);
    gltf_set(MESHOPT(1) "/mode", "'TRIANGLES'");
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "bufferViews[1]: its compressed data is damaged");
    gltf_set(MESHOPT(0) "/count", "4000000000");
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "cannot hold 48000000000");
    gltf_set(MESHOPT(0) "/filter", "'QUATERNION'");
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "do not agree");
#else
    set_meshopt_streams((gltf_bytes){positions, 4}, (gltf_bytes){indices, 4});
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "built without");
#endif
}

/* The stream is Draco 1.5's encoding of a 2 by 1 rectangle with texture coordinates, the colour
 * (255, 51, 0, 255), and all its weight on joint 1. */
TEST(draco_primitives_keep_every_attribute) {
    gltf_begin();
    gltf_set("buffers/0",
             "{'byteLength': 243, 'uri': 'data:;base64,"
             "RFJBQ08CAgEAAAACBAEAAQIAAgMBBQAJAwAAAwkCAAECAgQAAgQCBAADBAkEAAQAAAEBAAAAAAAAAAAA"
             "AAAAAAAAAEAAAAAAAAAAAAAAAEAAAIA/AAAAAAAAAAAAAIA/AAAAAAAAAAAAAIA/AACAPwAAgD8AAIA/"
             "AAAAAAAAAAAAAAAAAAEBAQFnATQBCP+PAQQEAJk+jQAAAAD/AAAAAAEBAAIDAUABAAEAAAAAAAEAAAAA"
             "AIA/AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AAAAAAAAAAAA"
             "AAAA'}");
    gltf_set("bufferViews/0/byteLength", "243");
    gltf_set("accessors",
             "[{'componentType': 5126, 'type': 'VEC3', 'count': 4},"
             " {'componentType': 5126, 'type': 'VEC2', 'count': 4},"
             " {'componentType': 5121, 'type': 'VEC4', 'count': 4, 'normalized': true},"
             " {'componentType': 5121, 'type': 'VEC4', 'count': 4},"
             " {'componentType': 5126, 'type': 'VEC4', 'count': 4},"
             " {'componentType': 5123, 'type': 'SCALAR', 'count': 6}]");
    const char *attributes =
        "{'POSITION': 0, 'TEXCOORD_0': 1, 'COLOR_0': 2, 'JOINTS_0': 3, 'WEIGHTS_0': 4}";
    gltf_set(PRIMITIVE "attributes", attributes);
    gltf_set(PRIMITIVE "indices", "5");
    gltf_set(PRIMITIVE "extensions/KHR_draco_mesh_compression/bufferView", "0");
    gltf_set(PRIMITIVE "extensions/KHR_draco_mesh_compression/attributes", attributes);
    gltf_set("nodes", "[{'mesh': 0, 'skin': 0}, {'translation': [0, 0, 7]}]");
    gltf_set("skins/0/joints", "[0, 1]");
#ifdef PHOTIC_DRACO_SHIM
    assert_vec3(world_corner(gltf_load(), 0, 2), 2, 1, 7);
    const shape *shape = load_shape();
    assert_int_equal(shape->count, 2);
    assert_vec3(vec3_from_floats(shape->uvs[0] + 3), 0, 1, 1);
    assert_memory_equal(shape->colors, ((uint16_t[]){65535, 13107, 0, 65535}), 8);
    gltf_set("accessors/5/count", "600");
    gltf_set("accessors/0/count", "4000000000");
    assert_int_equal(load_shape()->count, 2);
    gltf_set(PRIMITIVE "extensions/KHR_draco_mesh_compression/attributes/COLOR_0", "9");
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "it has no attribute 9");
    gltf_set("bufferViews/0/byteLength", "100");
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "cannot decode its Draco data");
#else
    assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, "needs Draco");
#endif
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strips_and_fans_keep_their_winding),
        cmocka_unit_test(a_primitive_keeps_only_the_vertices_that_it_uses),
        cmocka_unit_test(points_become_spheres),
        cmocka_unit_test(lines_loops_and_strips_become_capsules),
        cmocka_unit_test(lines_are_equally_thick_throughout_a_model),
        cmocka_unit_test(points_and_lines_stay_round_under_any_node),
        cmocka_unit_test(interleaved_and_quantised_attributes),
        cmocka_unit_test(sparse_accessors_with_and_without_a_view),
        cmocka_unit_test(nodes_compose_and_share_their_mesh),
        cmocka_unit_test(meshes_that_differ_only_in_material_share_a_shape),
        cmocka_unit_test(files_without_scenes_or_nodes_show_everything),
        cmocka_unit_test(instances_are_placed_inside_their_node),
        cmocka_unit_test(morph_weights_come_from_the_node_or_the_mesh),
        cmocka_unit_test(a_skin_follows_its_joints_and_not_its_node),
        cmocka_unit_test(meshopt_streams_are_expanded),
        cmocka_unit_test(draco_primitives_keep_every_attribute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
