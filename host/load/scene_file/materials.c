#include "load/common/textures.h"
#include "load/scene_file/reader.h"
#include "scene/check.h"

#include <string.h>

enum {
    PHONG = 1 << PHOTIC_MATERIAL_PHONG,
    PBR = 1 << PHOTIC_MATERIAL_PBR,
    UNLIT = 1 << PHOTIC_MATERIAL_UNLIT,
    LIT = PHONG | PBR,
    ANY = LIT | UNLIT
};

/* The key of each map, and the types of material that have it. */
static const struct {
    const char *key;
    photic_map map;
    int types;
} MAPS[] = {
    {"diffuse_texture", PHOTIC_MAP_COLOR, PHONG},
    {"specular_texture", PHOTIC_MAP_SPECULAR_COLOR, PHONG},
    {"base_color_texture", PHOTIC_MAP_COLOR, PBR | UNLIT},
    {"metallic_roughness_texture", PHOTIC_MAP_METALLIC, PBR},
    {"metallic_roughness_texture", PHOTIC_MAP_ROUGHNESS, PBR},
    {"metallic_texture", PHOTIC_MAP_METALLIC, PBR},
    {"roughness_texture", PHOTIC_MAP_ROUGHNESS, PBR},
    {"specular_texture", PHOTIC_MAP_SPECULAR_WEIGHT, PBR},
    {"specular_color_texture", PHOTIC_MAP_SPECULAR_COLOR, PBR},
    {"transmission_texture", PHOTIC_MAP_TRANSMISSION_WEIGHT, PBR},
    {"emission_texture", PHOTIC_MAP_EMISSION, LIT},
    {"emissive_texture", PHOTIC_MAP_EMISSION, LIT},
    {"normal_texture", PHOTIC_MAP_NORMAL, LIT},
    {"occlusion_texture", PHOTIC_MAP_OCCLUSION, LIT},
    {"alpha_texture", PHOTIC_MAP_ALPHA, ANY},
};

static photic_status read_wrap(const node *at, photic_wrap wrap[2]) {
    static const char *const words[] = {"repeat", "clamp", "mirror", NULL};
    for (size_t axis = 0; axis < 2; axis++) {
        node word = json_array_size(at->value) == 2 ? node_item(at, axis) : *at;
        int choice = PHOTIC_REPEAT;
        TRY(node_choice(&word, words, &choice));
        wrap[axis] = (photic_wrap)choice;
    }
    return PHOTIC_OK;
}

static photic_status read_texture_options(const node *at, photic_texture *texture) {
    static const char *const channels[] = {"r", "g", "b", "a", NULL};
    double degrees = 0;
    const field fields[] = {{.key = "file"},
                            {.key = "wrap"},
                            {.key = "channel"},
                            {.key = "scale"},
                            {.key = "offset"},
                            {"rotation", FIELD_NUMBER, &degrees},
                            {"uv_set", FIELD_WHOLE, &texture->uv_set},
                            {"nearest", FIELD_BOOL, &texture->nearest}};
    TRY(node_fields(at, fields, COUNT_OF(fields)));
    TRY(node_require(at, "file"));
    node member = node_member(at, "wrap");
    TRY(read_wrap(&member, texture->wrap));
    int channel = (int)texture->channel;
    member = node_member(at, "channel");
    TRY(node_choice(&member, channels, &channel));
    texture->channel = (uint32_t)channel;
    double scale[3] = {1, 1, 1};
    member = node_member(at, "scale");
    TRY(json_is_number(member.value) ? node_triple(&member, scale)
                                     : node_numbers(&member, scale, 2));
    double offset[2] = {0, 0};
    member = node_member(at, "offset");
    TRY(node_numbers(&member, offset, 2));
    double cosine = cos(radians(degrees));
    double sine = sin(radians(degrees));
    vec3_store_floats((vec3){cosine * scale[0], -sine * scale[1], offset[0]}, texture->transform);
    vec3_store_floats((vec3){sine * scale[0], cosine * scale[1], offset[1]},
                      texture->transform + 3);
    return PHOTIC_OK;
}

static photic_status read_texture(const scene_reader *reader, const node *at, texture_set *textures,
                                  photic_texture *texture) {
    node file = *at;
    if (json_is_object(at->value)) {
        TRY(read_texture_options(at, texture));
        file = node_member(at, "file");
    }
    const char *name = "";
    TRY(node_text(&file, &name));
    return node_locate(
        &file, textures_request_file(textures, reader->path, name, &texture->image, at->error));
}

static photic_status read_values(const node *at, photic_material *material) {
    const struct {
        field field;
        int types;
    } values[] = {
        {{"type", FIELD_OTHER, NULL}, ANY},
        {{"diffuse", FIELD_COLOR, material->color}, PHONG},
        {{"ambient", FIELD_COLOR, material->ambient}, PHONG},
        {{"specular", FIELD_COLOR, material->specular}, PHONG},
        {{"shininess", FIELD_FLOAT, &material->shininess}, PHONG},
        {{"reflection", FIELD_COLOR, material->reflection}, PHONG},
        {{"transmission", FIELD_COLOR, material->transmission}, PHONG},
        {{"base_color", FIELD_COLOR, material->color}, PBR | UNLIT},
        {{"metallic", FIELD_FLOAT, &material->metallic}, PBR},
        {{"roughness", FIELD_FLOAT, &material->roughness}, PBR},
        {{"specular", FIELD_FLOAT, &material->specular_weight}, PBR},
        {{"specular_color", FIELD_COLOR, material->specular_color}, PBR},
        {{"transmission", FIELD_FLOAT, &material->transmission_weight}, PBR},
        {{"absorption", FIELD_COLOR, material->absorption}, PBR},
        {{"thin_walled", FIELD_BOOL, &material->thin_walled}, PBR},
        {{"ior", FIELD_FLOAT, &material->ior}, LIT},
        {{"emission", FIELD_COLOR, material->emission}, LIT},
        {{"one_sided", FIELD_BOOL, &material->one_sided}, LIT},
        {{"normal_scale", FIELD_FLOAT, &material->normal_scale}, LIT},
        {{"occlusion_strength", FIELD_FLOAT, &material->occlusion_strength}, LIT},
        {{"hide_back", FIELD_BOOL, &material->hide_back}, ANY},
        {{"alpha", FIELD_FLOAT, &material->alpha}, ANY},
        {{"alpha_mode", FIELD_OTHER, NULL}, ANY},
        {{"alpha_cutoff", FIELD_FLOAT, &material->alpha_cutoff}, ANY},
    };
    field fields[COUNT_OF(values) + COUNT_OF(MAPS)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i].types & 1 << material->type)
            fields[count++] = values[i].field;
    for (size_t i = 0; i < COUNT_OF(MAPS); i++)
        if (MAPS[i].types & 1 << material->type)
            fields[count++] = (field){.key = MAPS[i].key};
    return node_fields(at, fields, count);
}

/* Defaults that follow from other keys. */
static photic_status read_implied(const node *at, photic_material *material) {
    static const char *const modes[] = {"opaque", "mask", "blend", NULL};
    if (!node_has(at, "ambient"))
        memcpy(material->ambient, material->color, sizeof material->ambient);
    if (material->maps[PHOTIC_MAP_EMISSION].image >= 0 && !node_has(at, "emission"))
        vec3_store_floats((vec3){1, 1, 1}, material->emission);
    if (node_has(at, "metallic_roughness_texture") || node_has(at, "metallic_texture"))
        material->metallic = node_has(at, "metallic") ? material->metallic : 1;
    if (node_has(at, "metallic_roughness_texture") || node_has(at, "roughness_texture"))
        material->roughness = node_has(at, "roughness") ? material->roughness : 1;
    int mode = PHOTIC_OPAQUE;
    if (node_has(at, "alpha_cutoff"))
        mode = PHOTIC_MASK;
    else if (material->alpha < 1 || node_has(at, "alpha_texture"))
        mode = PHOTIC_BLEND;
    node alpha_mode = node_member(at, "alpha_mode");
    TRY(node_choice(&alpha_mode, modes, &mode));
    material->alpha_mode = (photic_alpha_mode)mode;
    return PHOTIC_OK;
}

/* The material's maps get tickets in `textures`. */
static photic_status read_material(const scene_reader *reader, const node *at,
                                   texture_set *textures, photic_material *material) {
    static const char *const types[] = {"phong", "pbr", "unlit", NULL};
    node type = node_member(at, "type");
    int choice = PHOTIC_MATERIAL_PHONG;
    TRY(node_choice(&type, types, &choice));
    if (!type.value && (node_has(at, "base_color") || node_has(at, "metallic") ||
                        node_has(at, "roughness") || node_has(at, "base_color_texture")))
        return FAIL_AT(at, "base_color, metallic and roughness need \"type\": \"pbr\"");
    *material = photic_material_defaults((photic_material_type)choice);
    TRY(read_values(at, material));
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        node map = node_member(at, MAPS[i].key);
        if (map.value && MAPS[i].types & 1 << choice)
            TRY(read_texture(reader, &map, textures, &material->maps[MAPS[i].map]));
    }
    TRY(read_implied(at, material));
    return node_locate(at, material_check(material, textures->count, at->error));
}

static photic_status read_all(scene_reader *reader, const node *at, texture_set *textures,
                              photic_material *materials) {
    const char *name;
    json_t *value;
    photic_material *material = materials;
    json_object_foreach (at->value, name, value) {
        node member = {value, at, name, 0, at->error};
        TRY(read_material(reader, &member, textures, material++));
    }
    TRY(textures_load(textures, reader->path, &reader->options->notices, reader->scene, at->error));
    material = materials;
    json_object_foreach (at->value, name, value) {
        uint32_t index;
        textures_resolve(textures, material);
        TRY(node_locate(at,
                        scene_add_material(reader->scene, material++, name, &index, at->error)));
        if (json_object_set_new_nocheck(reader->material_indices, name, json_integer(index)) != 0)
            return FAIL_MEMORY(at->error);
    }
    return PHOTIC_OK;
}

photic_status read_materials(scene_reader *reader, const node *at) {
    TRY(node_expect(at, JSON_OBJECT, "an object of names and materials"));
    photic_material *materials = memory_allocate(json_object_size(at->value), sizeof *materials);
    if (!materials)
        return FAIL_MEMORY(at->error);
    texture_set textures = {0};
    photic_status status = read_all(reader, at, &textures, materials);
    textures_release(&textures);
    free(materials);
    return status;
}
