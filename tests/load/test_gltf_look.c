/* glTF's materials, textures, cameras and lights. */
#include "scene/tangents.h"
#include "support/gltf_builder.h"

#define MATERIAL "materials/0/"
#define COLOR_MAP MATERIAL "pbrMetallicRoughness/baseColorTexture"

static void begin_with_material(const char *json) {
    gltf_begin();
    gltf_set(PRIMITIVE "material", "0");
    gltf_set("materials/0", json);
    gltf_set("textures/0/source", "0");
    gltf_set("images/0/uri", "'data:image/png;base64," ONE_PIXEL_PNG_BASE64 "'");
}

static const photic_material *load_material(void) {
    return first_material(gltf_load());
}

TEST(the_default_material_is_the_specifications) {
    gltf_begin();
    const photic_material *material = load_material();
    assert_int_equal(material->type, PHOTIC_MATERIAL_PBR);
    assert_vec3(vec3_from_floats(material->color), 1, 1, 1);
    assert_true(material->metallic == 1 && material->roughness == 1 && material->hide_back);
}

TEST(factors_and_their_extensions) {
    begin_with_material(
        "{'pbrMetallicRoughness': {'baseColorFactor': [0.1, 0.2, 1.0001, 0.4],"
        "  'metallicFactor': 0.25, 'roughnessFactor': 0.75},"
        " 'emissiveFactor': [1, 0.5, 0], 'alphaMode': 'MASK', 'alphaCutoff': 0.125,"
        " 'doubleSided': true, 'extensions': {'KHR_materials_ior': {'ior': 2},"
        "  'KHR_materials_emissive_strength': {'emissiveStrength': 8},"
        "  'KHR_materials_specular': {'specularFactor': 0.5, 'specularColorFactor': [3, 2, 1]}}}");
    const photic_material *material = load_material();
    assert_vec3(vec3_from_floats(material->color), 0.1, 0.2, 1);
    assert_vec3(vec3_from_floats(material->emission), 8, 4, 0);
    assert_vec3(vec3_from_floats(material->specular_color), 3, 2, 1);
    assert_true(material->metallic == 0.25 && material->roughness == 0.75);
    assert_true(material->ior == 2 && material->specular_weight == 0.5 && !material->hide_back);
    assert_true(material->alpha_mode == PHOTIC_MASK && material->alpha_cutoff == 0.125);
    assert_near(material->alpha, 0.4, 1e-6);
    gltf_set(MATERIAL "alphaMode", "'BLEND'");
    gltf_set(MATERIAL "extensions/KHR_materials_unlit", "{}");
    material = load_material();
    assert_true(material->type == PHOTIC_MATERIAL_UNLIT && material->alpha_mode == PHOTIC_BLEND);
    assert_vec3(vec3_from_floats(material->emission), 0, 0, 0);
}

TEST(glass_is_thin_until_it_has_a_volume) {
    begin_with_material("{'extensions': {'KHR_materials_transmission': {'transmissionFactor': 1},"
                        " 'KHR_materials_volume': {'attenuationColor': [1, 0.25, 0.5],"
                        "                          'attenuationDistance': 2}}}");
    gltf_set("nodes/0/scale", "[5, 5, 5]");
    const photic_material *material = load_material();
    assert_true(material->transmission_weight == 1 && material->thin_walled && material->hide_back);
    assert_vec3(vec3_from_floats(material->absorption), 0, 0, 0);
    gltf_set(MATERIAL "extensions/KHR_materials_volume/thicknessFactor", "0.1");
    material = load_material();
    assert_false(material->thin_walled || material->hide_back);
    assert_vec3(vec3_from_floats(material->absorption), 0, log(2), log(2) / 2);
}

TEST(every_map_reads_its_channel_of_one_shared_image) {
    begin_with_material(
        "{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0},"
        "  'metallicRoughnessTexture': {'index': 0}}, 'emissiveTexture': {'index': 0},"
        " 'normalTexture': {'index': 0, 'scale': -2},"
        " 'occlusionTexture': {'index': 0, 'strength': 0.5}, 'extensions': {"
        "  'KHR_materials_transmission': {'transmissionTexture': {'index': 0}},"
        "  'KHR_materials_specular': {'specularTexture': {'index': 0},"
        "                             'specularColorTexture': {'index': 0}}}}");
    gltf_set("textures/0/sampler", "0");
    gltf_set("samplers/0", "{'magFilter': 9728, 'wrapS': 33071, 'wrapT': 33648}");
    SET_FLOATS(ATTRIBUTE "TANGENT", "VEC4", 3, 2, 0, 0, -1, NAN, 0, 0, 1, 1, 0, 0, 1);
    assert_null(gltf_load()->shapes.items[0].tangents); /* they need normals */
    SET_FLOATS(ATTRIBUTE "NORMAL", "VEC3", 3, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    const photic_scene *scene = gltf_load();
    assert_memory_equal(scene->shapes.items[0].tangents, ((float[]){1, 0, 0, -1, 0, 0, 0, 1}), 32);
    assert_int_equal(scene->images.count, 1);
    assert_memory_equal(scene->images.items[0].pixels, "\xFF\x80\x00\x33", 4);
    const photic_material *material = first_material(scene);
    assert_true(material->normal_scale == -2 && material->occlusion_strength == 0.5);
    static const uint32_t channels[PHOTIC_MAP_COUNT] = {
        [PHOTIC_MAP_ROUGHNESS] = 1, [PHOTIC_MAP_METALLIC] = 2, [PHOTIC_MAP_SPECULAR_WEIGHT] = 3};
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++) {
        assert_int_equal(material->maps[map].image + 1,
                         map <= PHOTIC_MAP_OCCLUSION && map != PHOTIC_MAP_ALPHA);
        assert_true(material->maps[map].image < 0 || material->maps[map].channel == channels[map]);
    }
    const photic_texture *color = &material->maps[PHOTIC_MAP_COLOR];
    assert_true(color->nearest && color->wrap[0] == PHOTIC_CLAMP &&
                color->wrap[1] == PHOTIC_MIRROR);
}

TEST(glossiness_becomes_roughness) {
    begin_with_material("{'extensions': {'KHR_materials_pbrSpecularGlossiness': {"
                        " 'diffuseFactor': [1, 0.5, 0, 1], 'glossinessFactor': 0.75}}}");
    assert_true(load_material()->roughness == 0.25 && load_material()->metallic == 0);
    gltf_set(MATERIAL "extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture",
             "{'index': 0}");
    const photic_scene *scene = gltf_load();
    const photic_texture *map = &first_material(scene)->maps[PHOTIC_MAP_ROUGHNESS];
    assert_true(first_material(scene)->roughness == 1);
    assert_near(scene->images.items[map->image].pixels[map->channel], 255 - 0.75 * 51, 0.5);
}

TEST(a_texture_transform_reaches_the_same_texel_with_v_flipped) {
    begin_with_material("{}");
    gltf_set(COLOR_MAP, "{'index': 0, 'extensions': {'KHR_texture_transform':"
                        " {'offset': [0.1, 0.2], 'rotation': 0.5, 'scale': [2, 3]}}}");
    SET_FLOATS(ATTRIBUTE "TEXCOORD_0", "VEC2", 3, 0.25F, 0.125F, 0, 0, 0, 0);
    const photic_scene *scene = gltf_load();
    const float *t = first_material(scene)->maps[PHOTIC_MAP_COLOR].transform;
    const float *uv = scene->shapes.items[0].uvs[0];
    double u = 2 * 0.25, v = 3 * 0.125;
    assert_near(t[0] * uv[0] + t[1] * uv[1] + t[2], cos(0.5) * u + sin(0.5) * v + 0.1, 1e-6);
    assert_near(t[3] * uv[0] + t[4] * uv[1] + t[5], 1 - (cos(0.5) * v - sin(0.5) * u + 0.2), 1e-6);
}

static float first_u(const photic_scene *scene, photic_map map) {
    return scene->shapes.items[0].uvs[first_material(scene)->maps[map].uv_set][0];
}

TEST(a_material_may_use_any_two_sets_of_coordinates) {
    begin_with_material("{'emissiveTexture': {'index': 0, 'texCoord': 1}}");
    gltf_set(COLOR_MAP, "{'index': 0, 'extensions': {'KHR_texture_transform': {'texCoord': 2}}}");
    SET_FLOATS(ATTRIBUTE "TEXCOORD_0", "VEC2", 3, 10, 0, 0, 0, 0, 0);
    SET_FLOATS(ATTRIBUTE "TEXCOORD_1", "VEC2", 3, 11, 0, 0, 0, 0, 0);
    SET_FLOATS(ATTRIBUTE "TEXCOORD_2", "VEC2", 3, 12, 0, 0, 0, 0, 0);
    assert_true(first_u(gltf_load(), PHOTIC_MAP_COLOR) == 12);
    assert_true(first_u(gltf_load(), PHOTIC_MAP_EMISSION) == 11);
    gltf_set(MATERIAL "occlusionTexture/index", "0");
    assert_int_equal(load_material()->maps[PHOTIC_MAP_OCCLUSION].image, -1);
    assert_non_null(strstr(gltf_notices, "third set"));
}

TEST(a_missing_or_remote_texture_gives_one_warning) {
    static const char *const uris[] = {"'gone%20away.png'", "'https:///gone away'"};
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        begin_with_material("{'emissiveTexture': {'index': 0}, 'normalTexture': {'index': 0}}");
        gltf_set("images/0/uri", uris[i]);
        assert_int_equal(load_material()->maps[PHOTIC_MAP_NORMAL].image, -1);
        assert_non_null(strstr(gltf_notices, "gone away"));
        assert_string_equal(strchr(gltf_notices, '\n'), "\n");
    }
}

TEST(the_first_camera_is_the_scenes) {
    gltf_begin();
    gltf_set("cameras", "[{'type': 'perspective', 'perspective': {'yfov': 0.5}},"
                        " {'type': 'orthographic', 'orthographic': {'xmag': 9, 'ymag': 3}}]");
    gltf_set("nodes/1", "{'camera': 0, 'translation': [4, 0, 0], 'scale': [2, 2, 2],"
                        " 'rotation': [0, 0.70710678, 0, 0.70710678]}");
    gltf_set("nodes/2", "{'camera': 1}");
    gltf_set("scenes/0/nodes", "[0, 1, 2]");
    const photic_scene *scene = gltf_load();
    assert_int_equal(scene->cameras.count, 1);
    assert_vec3(vec3_from(scene->cameras.items[0].eye), 4, 0, 0);
    assert_vec3(vec3_from(scene->cameras.items[0].target), 0.5, 0, 0);
    assert_near(radians(scene->cameras.items[0].fov), 0.5, 1e-9);
    gltf_set("scenes/0/nodes", "[0, 2]");
    scene = gltf_load();
    assert_int_equal(scene->cameras.items[0].projection, PHOTIC_ORTHOGRAPHIC);
    assert_true(scene->cameras.items[0].height == 6);
}

#define LIGHTS "extensions/KHR_lights_punctual/lights/"

static void begin_with_lights(const char *first, const char *second) {
    gltf_begin();
    gltf_set(LIGHTS "0", first);
    gltf_set(LIGHTS "1", second);
    gltf_set("nodes/1", "{'translation': [0, 0, 100],"
                        " 'extensions': {'KHR_lights_punctual': {'light': 0}}}");
    gltf_set("nodes/2/extensions/KHR_lights_punctual/light", "1");
    gltf_set("scenes/0/nodes", "[0, 1, 2]");
}

TEST(lights_keep_their_ratio_and_expose_the_scene_in_any_unit) {
    static const char *const pairs[][2] = {
        {"{'type': 'spot', 'intensity': 3e4, 'spot': {'outerConeAngle': 0.5}}",
         "{'type': 'directional', 'color': [1, 0.5, 0]}"},
        {"{'type': 'point', 'intensity': 2.049e7}",
         "{'type': 'directional', 'color': [1, 0.5, 0], 'intensity': 683}"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        begin_with_lights(pairs[i][0], pairs[i][1]);
        const photic_light *lights = gltf_load()->lights.items;
        assert_int_equal(lights[0].type, i ? PHOTIC_LIGHT_POINT : PHOTIC_LIGHT_SPOT);
        assert_vec3(vec3_from(lights[0].position), 0, 0, 100);
        assert_vec3(vec3_from(lights[1].direction), 0, 0, -1);
        assert_near(lights[0].color[0] / (100 * 100), 0.75, 1e-3);
        assert_near(lights[1].color[1], 0.125, 1e-3);
        if (i == 0)
            assert_near(radians(lights[0].outer), 0.5, 1e-9);
    }
}

TEST(lights_that_reach_nothing_give_way_to_the_rig) {
    begin_with_lights("{'type': 'spot', 'spot': {}}", "{'type': 'point', 'intensity': 0}");
    gltf_set("nodes/1/rotation", "[1, 0, 0, 0]");
    assert_int_equal(gltf_load()->lights.count, 0);
    assert_non_null(strstr(gltf_notices, "lights that reach nothing"));
}

TEST(layers_and_their_maps) {
    begin_with_material(
        "{'extensions': {"
        " 'KHR_materials_clearcoat': {'clearcoatFactor': 0.5, 'clearcoatNormalTexture': {'index': "
        "0, 'scale': 2}},"
        " 'KHR_materials_sheen': {'sheenColorFactor': [1, 0.5, 0], 'sheenRoughnessTexture': "
        "{'index': 0}},"
        " 'KHR_materials_iridescence': {'iridescenceFactor': 1, 'iridescenceThicknessMinimum': 50},"
        " 'KHR_materials_anisotropy': {'anisotropyStrength': 0.25, 'anisotropyRotation': 1.5},"
        " 'KHR_materials_diffuse_transmission': {'diffuseTransmissionFactor': 0.75}}}");
    const photic_material *m = load_material();
    assert_true(m->clearcoat == 0.5 && m->clearcoat_normal_scale == 2 && m->sheen_color[1] == 0.5);
    assert_true(m->iridescence_thickness_min == 50 && m->iridescence_thickness == 400);
    assert_true(m->anisotropy == 0.25 && m->anisotropy_rotation == 1.5 &&
                m->diffuse_transmission == 0.75);
    assert_true(m->maps[PHOTIC_MAP_CLEARCOAT_NORMAL].image == 0 &&
                m->maps[PHOTIC_MAP_SHEEN_ROUGHNESS].channel == 3);
}

TEST(an_unknown_look_is_left_out_and_ktx2_takes_its_fallback) {
    begin_with_material("{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}}");
    gltf_set("extensionsRequired", "['KHR_texture_basisu', 'EXT_materials_fur']");
    gltf_set("images/1/uri", "'absent.ktx2'");
    gltf_set("textures/0/extensions/KHR_texture_basisu/source", "1");
    assert_int_equal(load_material()->maps[PHOTIC_MAP_COLOR].image, 0);
    assert_non_null(strstr(gltf_notices, "left out: KHR_texture_basisu, EXT_materials_fur\n"));
    gltf_set("extensionsRequired",
             "['MSFT_packing_normalRoughnessMetallic', 'KHR_animation_pointer']");
    gltf_set("textures/0/source", NULL);
    assert_int_equal(load_material()->maps[PHOTIC_MAP_COLOR].image, -1);
    assert_non_null(strstr(gltf_notices, "textures without"));
}

/* Three triangles meet at the origin. In the first two, of 90 and 45 degrees, u runs along x and
 * along the diagonal. The third is mirrored. */
TEST(tangents_are_weighted_by_angle_and_split_at_a_mirror) {
    begin_with_material("{'normalTexture': {'index': 0}}");
    SET_FLOATS(ATTRIBUTE "POSITION", "VEC3", 6, 0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 1, 0, 0, -1, 0, 0, 0,
               0);
    SET_FLOATS(ATTRIBUTE "NORMAL", "VEC3", 6, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    SET_FLOATS(ATTRIBUTE "TEXCOORD_0", "VEC2", 6, 0, 1, 1, 1, 0, 0, -1, -1, 0, 0, 0, 1);
    SET_BYTES(PRIMITIVE "indices", "SCALAR", 9, 0, 1, 2, 5, 2, 3, 0, 4, 1);
    float *tangents = tangents_make(gltf_load()->shapes.items, 0);
    vec3 mean = vec3_normalize((vec3){2 + M_SQRT1_2, M_SQRT1_2, 0});
    for (size_t corner = 0; corner < 9; corner += 3) {
        const float *tangent = tangents + 4 * corner;
        check_vec3(vec3_from_floats(tangent), corner < 6 ? mean : (vec3){1, 0, 0}, __FILE__,
                   __LINE__);
        assert_true(tangent[3] == (corner < 6 ? 1 : -1));
    }
    free(tangents);
}

/* The second triangle only touches the first, and its u runs along y. The third has no area in the
 * map, and shares an edge with the second. */
TEST(tangents_are_shared_across_edges_only) {
    begin_with_material("{'normalTexture': {'index': 0}}");
    SET_FLOATS(ATTRIBUTE "POSITION", "VEC3", 6, 0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0, -1,
               -1, 0);
    SET_FLOATS(ATTRIBUTE "NORMAL", "VEC3", 6, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1);
    SET_FLOATS(ATTRIBUTE "TEXCOORD_0", "VEC2", 6, 0, 1, 1, 1, 0, 0, 0, 2, -1, 1, -1, 1);
    SET_BYTES(PRIMITIVE "indices", "SCALAR", 9, 0, 1, 2, 0, 3, 4, 4, 3, 5);
    float *tangents = tangents_make(gltf_load()->shapes.items, 0);
    for (size_t corner = 0; corner < 8; corner++) {
        const float *tangent = tangents + 4 * corner;
        check_vec3(vec3_from_floats(tangent), (vec3){corner < 3, corner >= 3, 0}, __FILE__,
                   __LINE__);
        assert_true(tangent[3] == (corner < 3 ? 1 : -1));
    }
    free(tangents);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_material_is_the_specifications),
        cmocka_unit_test(factors_and_their_extensions),
        cmocka_unit_test(layers_and_their_maps),
        cmocka_unit_test(an_unknown_look_is_left_out_and_ktx2_takes_its_fallback),
        cmocka_unit_test(tangents_are_weighted_by_angle_and_split_at_a_mirror),
        cmocka_unit_test(tangents_are_shared_across_edges_only),
        cmocka_unit_test(glass_is_thin_until_it_has_a_volume),
        cmocka_unit_test(every_map_reads_its_channel_of_one_shared_image),
        cmocka_unit_test(glossiness_becomes_roughness),
        cmocka_unit_test(a_texture_transform_reaches_the_same_texel_with_v_flipped),
        cmocka_unit_test(a_material_may_use_any_two_sets_of_coordinates),
        cmocka_unit_test(a_missing_or_remote_texture_gives_one_warning),
        cmocka_unit_test(the_first_camera_is_the_scenes),
        cmocka_unit_test(lights_keep_their_ratio_and_expose_the_scene_in_any_unit),
        cmocka_unit_test(lights_that_reach_nothing_give_way_to_the_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
