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

static photic_status read_texture_options(json_item at, photic_texture *texture) {
    static const char *const channels[] = {"r", "g", "b", "a", NULL};
    static const char *const wraps[] = {"repeat", "clamp", "mirror", NULL};
    double degrees = 0, scale[2] = {1, 1}, offset[2] = {0, 0};
    const field fields[] = {{.key = "file"},
                            {.key = "wrap"},
                            {.key = "channel"},
                            {.key = "scale"},
                            {.key = "offset"},
                            {"rotation", FIELD_NUMBER, &degrees},
                            {"uv_set", FIELD_WHOLE, &texture->uv_set},
                            {"nearest", FIELD_BOOL, &texture->nearest}};
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    item_require(at, "file");
    json_item wrap = item_member(at, "wrap");
    for (size_t axis = 0; axis < 2; axis++)
        texture->wrap[axis] = (photic_wrap)item_choice(
            json_array_size(wrap.json) == 2 ? item_at(wrap, axis) : wrap, NULL, wraps);
    if (item_has(at, "channel"))
        texture->channel = (uint32_t)item_choice(at, "channel", channels);
    item_spread(at, "scale", 2, scale);
    item_numbers(at, "offset", 2, offset);
    double cosine = cos(radians(degrees));
    double sine = sin(radians(degrees));
    vec3_store_floats((vec3){cosine * scale[0], -sine * scale[1], offset[0]}, texture->transform);
    vec3_store_floats((vec3){sine * scale[0], cosine * scale[1], offset[1]},
                      texture->transform + 3);
    return PHOTIC_OK;
}

static photic_status read_texture(const scene_reader *reader, json_item at, texture_set *textures,
                                  photic_texture *texture) {
    json_item file = at;
    if (json_is_object(at.json)) {
        TRY(read_texture_options(at, texture));
        file = item_member(at, "file");
    }
    const char *name = item_string(file, NULL, "");
    TRY(at.document->status);
    return item_locate(file, textures_request_file(textures, &reader->source, reader->source.path,
                                                   name, &texture->image, at.document->error));
}

static photic_status read_values(json_item at, photic_material *material) {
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
    return item_fields(at, fields, count);
}

/* Defaults that follow from other keys. */
static photic_status read_implied(json_item at, photic_material *material) {
    static const char *const modes[] = {"opaque", "mask", "blend", NULL};
    if (!item_has(at, "ambient"))
        memcpy(material->ambient, material->color, sizeof material->ambient);
    if (material->maps[PHOTIC_MAP_EMISSION].image >= 0 && !item_has(at, "emission"))
        vec3_store_floats((vec3){1, 1, 1}, material->emission);
    if (item_has(at, "metallic_roughness_texture") || item_has(at, "metallic_texture"))
        material->metallic = item_has(at, "metallic") ? material->metallic : 1;
    if (item_has(at, "metallic_roughness_texture") || item_has(at, "roughness_texture"))
        material->roughness = item_has(at, "roughness") ? material->roughness : 1;
    if (item_has(at, "alpha_mode"))
        material->alpha_mode = (photic_alpha_mode)item_choice(at, "alpha_mode", modes);
    else if (item_has(at, "alpha_cutoff"))
        material->alpha_mode = PHOTIC_MASK;
    else if (material->alpha < 1 || item_has(at, "alpha_texture"))
        material->alpha_mode = PHOTIC_BLEND;
    return at.document->status;
}

/* The material's maps get tickets in `textures`. */
static photic_status read_material(const scene_reader *reader, json_item at, texture_set *textures,
                                   photic_material *material) {
    static const char *const types[] = {"phong", "pbr", "unlit", NULL};
    int choice = item_choice(at, "type", types);
    if (!item_has(at, "type") && (item_has(at, "base_color") || item_has(at, "metallic") ||
                                  item_has(at, "roughness") || item_has(at, "base_color_texture")))
        return ITEM_FAIL(at, "base_color, metallic and roughness need \"type\": \"pbr\"");
    *material = photic_material_defaults((photic_material_type)choice);
    TRY(read_values(at, material));
    for (size_t i = 0; i < COUNT_OF(MAPS); i++) {
        json_item map = item_member(at, MAPS[i].key);
        if (map.json && MAPS[i].types & 1 << choice)
            TRY(read_texture(reader, map, textures, &material->maps[MAPS[i].map]));
    }
    TRY(read_implied(at, material));
    return item_locate(at, material_check(material, textures->count, at.document->error));
}

static photic_status read_all(scene_reader *reader, json_item at, texture_set *textures,
                              photic_material *materials) {
    const char *name;
    json_t *value;
    photic_material *material = materials;
    json_object_foreach ((json_t *)at.json, name, value) {
        TRY(read_material(reader, item_member(at, name), textures, material++));
    }
    TRY(textures_load(textures, &reader->source, reader->scene, at.document->error));
    material = materials;
    json_object_foreach ((json_t *)at.json, name, value) {
        uint32_t index;
        textures_resolve(textures, material);
        TRY(item_locate(
            at, scene_add_material(reader->scene, material++, name, &index, at.document->error)));
        if (json_object_set_new_nocheck(reader->material_indices, name, json_integer(index)) != 0)
            return FAIL_MEMORY(at.document->error);
    }
    return PHOTIC_OK;
}

photic_status read_materials(scene_reader *reader, json_item at) {
    at = item_child(at, NULL);
    photic_material *materials = memory_allocate(json_object_size(at.json), sizeof *materials);
    if (!materials)
        return FAIL_MEMORY(at.document->error);
    texture_set textures = {0};
    photic_status status = read_all(reader, at, &textures, materials);
    textures_release(&textures);
    free(materials);
    return status;
}
