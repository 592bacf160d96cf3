/* The formats that Assimp reads for us. */
#include "support/gltf_builder.h"

#include <sys/stat.h>
#include <unistd.h>

static photic_scene *scene;

static photic_status try_text(const char *name, const char *text) {
    return read_model_bytes(assimp_read, name, text, strlen(text), &scene);
}

#ifdef PHOTIC_ASSIMP_LIBRARY

TEST(concave_polygons_keep_their_area_and_number) {
    assert_ok(try_text("model.nff", "p 3\n0 0 0\n2 0 0\n2 1 0\n"
                                    "p 6\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n0 0 0\n2 0 0\n"));
    const shape *shape = scene->shapes.items;
    assert_int_equal(shape->count, 5);
    double area = 0;
    for (uint32_t i = 1; i < 5; i++) {
        vec3 corner = world_corner(scene, 0, 3 * (size_t)i);
        area += vec3_length(vec3_cross(vec3_sub(world_corner(scene, 0, 3 * i + 1), corner),
                                       vec3_sub(world_corner(scene, 0, 3 * i + 2), corner))) /
                2;
        assert_int_equal(shape_face(shape, i), 1);
    }
    assert_near(area, 3, 1e-9);
}

TEST(broken_files_are_refused) {
    assert_fails(try_text("model.dae", "<COLLADA><"), PHOTIC_ERROR_INPUT, "Assimp cannot read");
    assert_fails(try_text("notes.doc", "not a model"), PHOTIC_ERROR_INPUT, "Assimp cannot read");
}

static const char collada[] =
    "<COLLADA version='1.4.1'><asset><up_axis>Z_UP</up_axis></asset>"
    "<library_images><image id='i'><init_from>maps\\PAINT.tga</init_from></image></library_images>"
    "<library_effects><effect id='e'><profile_COMMON><technique sid='t'><phong>"
    " <diffuse><texture texture='i' texcoord='uv'/></diffuse>"
    " <specular><color>0.5 0.25 0 1</color></specular><shininess><float>40</float></shininess>"
    "</phong></technique></profile_COMMON></effect></library_effects>"
    "<library_materials><material id='m'><instance_effect url='#e'/></material></library_materials>"
    "<library_geometries><geometry id='g'><mesh><source id='p'>"
    " <float_array id='a' count='9'>0 0 0 1 0 0 0 0 1</float_array><technique_common>"
    " <accessor source='#a' count='3' stride='3'><param name='X'/><param name='Y'/>"
    " <param name='Z'/></accessor></technique_common></source>"
    " <vertices id='v'><input semantic='POSITION' source='#p'/></vertices>"
    " <triangles count='1' material='s'><input semantic='VERTEX' source='#v' offset='0'/>"
    " <p>0 1 2</p></triangles></mesh></geometry></library_geometries>"
    "<library_nodes><node id='n' name='part'><instance_geometry url='#g'><bind_material>"
    " <technique_common><instance_material symbol='s' target='#m'/></technique_common>"
    " </bind_material></instance_geometry></node></library_nodes>"
    "<library_visual_scenes><visual_scene id='w'><node><instance_node url='#n'/></node>"
    " <node><translate>5 0 0</translate><scale>2 2 2</scale><instance_node url='#n'/></node>"
    "</visual_scene></library_visual_scenes>"
    "<scene><instance_visual_scene url='#w'/></scene></COLLADA>";

TEST(collada_with_shared_nodes_and_a_texture_file) {
    static const char tga[21] = {[2] = 2, [12] = 1, [14] = 1, [16] = 24, [18] = 'c', 'b', 'a'};
    scratch_write("paint.tga", tga, sizeof tga);
    assert_ok(try_text("model.dae", collada));
    assert_string_equal(gltf_notices, "");
    assert_int_equal(scene->shapes.count, 1);
    assert_vec3(vec3_from(scene->settings.up), 0, 1, 0);
    assert_vec3(world_corner(scene, 0, 2), 0, 1, 0);
    assert_vec3(world_corner(scene, 1, 2), 5, 2, 0);
    const photic_material *material = first_material(scene);
    assert_vec3(vec3_from_floats(material->color), 1, 1, 1);
    assert_vec3(vec3_from_floats(material->specular), 0.5, 0.25, 0);
    assert_true(material->shininess == 40 && material->alpha_mode == PHOTIC_OPAQUE);
    assert_int_equal(material->maps[PHOTIC_MAP_COLOR].image, 0);
    assert_memory_equal(scene->images.items[0].pixels, "abc", 3);
}

TEST(lines_are_equally_thick_under_every_node) {
    char text[sizeof collada];
    const char *start = strstr(collada, "<triangles"), *end = strstr(collada, "</mesh>");
    snprintf(text, sizeof text,
             "%.*s<lines count='1'><input semantic='VERTEX' source='#v' offset='0'/><p>0 "
             "1</p></lines>%s",
             (int)(start - collada), collada, end);
    assert_ok(try_text("model.dae", text));
    assert_int_equal(scene->placed[SHAPE_CAPSULES], 2);
    for (size_t i = 0; i < 2; i++) {
        const instance *placed = &scene->instances.items[i];
        const shape *line = &scene->shapes.items[placed->first_shape];
        assert_vec3(transform_point(&placed->to_world, shape_position(line, 1)), i ? 7 : 1, 0, 0);
        assert_near(line->radii[0] * transform_determinant(&placed->to_world), 0.002 * 7, 1e-6);
    }
}

TEST(a_named_file_is_sought_beside_the_model_and_not_in_the_current_folder) {
    assert_int_equal(mkdir(scratch_path("current"), 0700), 0);
    scratch_text("current/paint.mtl", "newmtl paint\nKd 0 1 0\n");
    scratch_text("paint.mtl", "newmtl paint\nKd 1 0 0\n");
    assert_int_equal(chdir(scratch_path("current")), 0);
    assert_ok(try_text("model.obj",
                       "mtllib old/paint.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"));
    assert_vec3(vec3_from_floats(first_material(scene)->color), 1, 0, 0);
}

static const char fbx[] =
    "; FBX 7.4.0 project file\nFBXHeaderExtension: {\n FBXVersion: 7400\n}\n"
    "GlobalSettings: {\n Properties70: {\n P: \"UpAxis\", \"int\", \"Integer\", \"\",2\n }\n}\n"
    "Objects: {\n"
    " Geometry: 1, \"Geometry::\", \"Mesh\" {\n Vertices: *9 {\n a: 0,0,0,1,0,0,0,1,0\n }\n"
    "  PolygonVertexIndex: *3 {\n a: 0,1,-3\n }\n"
    "  LayerElementMaterial: 0 {\n MappingInformationType: \"AllSame\"\n"
    "   ReferenceInformationType: \"IndexToDirect\"\n Materials: *1 {\n a: 0\n }\n }\n"
    "  Layer: 0 {\n LayerElement: {\n Type: \"LayerElementMaterial\"\n TypedIndex: 0\n }\n }\n }\n"
    " Model: 2, \"Model::sail\", \"Mesh\" {\n Properties70: {\n"
    "  P: \"Lcl Translation\", \"Lcl Translation\", \"\", \"A\",0,0,3\n }\n }\n"
    " Material: 3, \"Material::cloth\", \"\" {\n ShadingModel: \"phong\"\n Properties70: {\n"
    "  P: \"Opacity\", \"double\", \"Number\", \"\",0.25\n }\n }\n"
    " Texture: 4, \"Texture::t\", \"\" {\n RelativeFilename: \"C:\\art\\cloth.png\"\n }\n"
    " Video: 5, \"Video::t\", \"Clip\" {\n RelativeFilename: \"C:\\art\\cloth.png\"\n"
    "  Content: , \"" ONE_PIXEL_PNG_BASE64 "\"\n }\n}\n"
    "Connections: {\n C: \"OO\",2,0\n C: \"OO\",1,2\n C: \"OO\",3,2\n"
    " C: \"OP\",4,3, \"DiffuseColor\"\n C: \"OO\",5,4\n}\n";

TEST(fbx_with_its_up_axis_and_an_embedded_texture) {
    assert_ok(try_text("model.fbx", fbx));
    assert_string_equal(gltf_notices, "");
    assert_vec3(vec3_from(scene->settings.up), 0, 0, 1);
    assert_vec3(world_corner(scene, 0, 1), 1, 0, 3);
    assert_string_equal(photic_scene_name(scene, PHOTIC_NAME_OBJECT, 0), "sail");
    const photic_material *material = first_material(scene);
    assert_true(material->alpha == 0.25 && material->alpha_mode == PHOTIC_BLEND);
    assert_int_equal(material->maps[PHOTIC_MAP_COLOR].image, 0);
    assert_memory_equal(scene->images.items[0].pixels, "\xFF\x80\x00\x33", 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concave_polygons_keep_their_area_and_number),
        cmocka_unit_test(broken_files_are_refused),
        cmocka_unit_test(collada_with_shared_nodes_and_a_texture_file),
        cmocka_unit_test(lines_are_equally_thick_under_every_node),
        cmocka_unit_test(a_named_file_is_sought_beside_the_model_and_not_in_the_current_folder),
        cmocka_unit_test(fbx_with_its_up_axis_and_an_embedded_texture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

TEST(a_build_without_assimp_says_how_to_get_it) {
    assert_fails(try_text("model.fbx", ""), PHOTIC_ERROR_INPUT, "install libassimp-dev");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_build_without_assimp_says_how_to_get_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
