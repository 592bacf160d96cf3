#include "load/common/textures.h"
#include "load/scene_file/reader.h"
#include "scene/check.h"
#include "scene/material.h"

#include <string.h>

/* Other keys for maps, which their own keys override. */
static const struct {
    const char *key;
    photic_map map;
} ALIASES[] = {{"metallic_roughness_texture", PHOTIC_MAP_METALLIC},
               {"metallic_roughness_texture", PHOTIC_MAP_ROUGHNESS},
               {"emissive_texture", PHOTIC_MAP_EMISSION}};
#define MAP_KEYS (COUNT_OF(ALIASES) + PHOTIC_MAP_COUNT)

static photic_status read_texture_options(json_item at, const char *source,
                                          photic_texture *texture) {
    static const char *const channels[] = {"r", "g", "b", "a", NULL};
    static const char *const wraps[] = {"repeat", "clamp", "mirror", NULL};
    double degrees = 0, scale[2] = {1, 1}, offset[2] = {0, 0};
    const field fields[] = {{.key = source},
                            {.key = "wrap"},
                            {.key = "channel"},
                            {.key = "scale"},
                            {.key = "offset"},
                            {"rotation", FIELD_NUMBER, &degrees},
                            {"uv_set", FIELD_WHOLE, &texture->uv_set},
                            {"nearest", FIELD_BOOL, &texture->nearest}};
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    item_require(at, source);
    json_item wrap = item_member(at, "wrap");
    for (size_t axis = 0; axis < 2; axis++)
        texture->wrap[axis] = (photic_wrap)item_choice(
            json_length(wrap.json) == 2 ? item_at(wrap, axis) : wrap, NULL, wraps);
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

/* Without a reader, a map has an image's index in place of a file. */
static photic_status read_texture(const scene_reader *reader, json_item at, texture_set *textures,
                                  photic_texture *texture) {
    const char *source = reader ? "file" : "image";
    json_item file = at;
    if (json_is(at.json, TYPE_OBJECT)) {
        TRY(read_texture_options(at, source, texture));
        file = item_member(at, source);
    }
    if (!reader) {
        texture->image = (int32_t)item_whole(file, NULL, 0, INT32_MAX - 1, 0);
        return at.document->status;
    }
    const char *name = item_string(file, NULL, "");
    TRY(at.document->status);
    return item_locate(file, textures_request_file(textures, &reader->source, reader->source.path,
                                                   name, &texture->image, at.document->error));
}

/* The key of map `i`, with the aliases counted first, or NULL if the material has no such map. */
static const char *map_key(const photic_material *material, size_t i, photic_map *map) {
    bool is_alias = i < COUNT_OF(ALIASES);
    *map = is_alias ? ALIASES[i].map : (photic_map)(i - COUNT_OF(ALIASES));
    if (!material_is(material, material_maps[*map].types))
        return NULL;
    return is_alias ? ALIASES[i].key : material_key(material, material_maps[*map].key);
}

static photic_status read_values(json_item at, photic_material *material) {
    static const field_kind kinds[] = {[HOLDS_NUMBER] = FIELD_FLOAT,
                                       [HOLDS_COLOR] = FIELD_COLOR,
                                       [HOLDS_FLAG] = FIELD_BOOL,
                                       [HOLDS_MODE] = FIELD_OTHER};
    field fields[1 + MATERIAL_FIELD_COUNT + MAP_KEYS] = {{.key = "type"}};
    size_t count = 1;
    for (const material_field *row = material_fields; row->key; row++)
        if (material_is(material, row->types))
            fields[count++] = (field){material_key(material, row->key), kinds[row->kind],
                                      (char *)material + row->offset};
    for (size_t i = 0; i < MAP_KEYS; i++) {
        fields[count].key = map_key(material, i, &(photic_map){0});
        count += fields[count].key != NULL;
    }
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
    for (size_t i = 0; i < MAP_KEYS; i++) {
        photic_map map;
        const char *key = map_key(material, i, &map);
        if (!key || !item_has(at, key))
            continue;
        TRY(read_texture(reader, item_member(at, key), textures, &material->maps[map]));
        if (reader)
            textures_note_use(textures, material->maps[map].image, map);
    }
    TRY(read_implied(at, material));
    size_t images = reader ? textures->count : INT32_MAX;
    return item_locate(at, material_check(material, images, at.document->error));
}

photic_status parse_material(json_item at, photic_material *material) {
    return read_material(NULL, at, NULL, material);
}

static photic_status read_all(scene_reader *reader, json_item at, texture_set *textures,
                              photic_material *materials) {
    photic_error *error = at.document->error;
    for (size_t i = 0; i < json_member_count(at.json); i++)
        TRY(read_material(reader, item_member_at(at, i), textures, &materials[i]));
    TRY(textures_load(textures, &reader->source, reader->scene, error));
    for (size_t i = 0; i < json_member_count(at.json); i++) {
        const char *name = item_member_at(at, i).key;
        name_table *known = &reader->material_indices;
        uint32_t number;
        textures_resolve(textures, &materials[i]);
        TRY(name_table_add(known, (text_span){name, strlen(name)}, 0, &number, error));
        TRY(item_locate(at, scene_add_material(reader->scene, &materials[i], name,
                                               &known->names.items[number].value, error)));
    }
    return PHOTIC_OK;
}

photic_status read_materials(scene_reader *reader, json_item at) {
    at = item_child(at, NULL);
    photic_material *materials = memory_allocate(json_member_count(at.json), sizeof *materials);
    if (!materials)
        return FAIL_MEMORY(at.document->error);
    texture_set textures = {0};
    photic_status status = read_all(reader, at, &textures, materials);
    textures_release(&textures);
    free(materials);
    return status;
}
