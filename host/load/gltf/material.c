/* Materials and their extensions. */
#include "load/gltf/gltf.h"

#include <float.h>

enum {
    RED,
    GREEN,
    BLUE,
    ALPHA
};

typedef struct map_source {
    json_item owner;
    const char *key;
    photic_map map;
    uint32_t channel;
} map_source;

static float clamped(double value, double most) {
    return (float)fmax(0, fmin(value, most));
}

static float read_share(json_item item, const char *key, double fallback) {
    return clamped(item_number(item, key, fallback), 1);
}

static void read_color(json_item item, const char *key, double fallback, double scale,
                       float color[3]) {
    double values[3] = {fallback, fallback, fallback};
    item_numbers(item, key, 3, values);
    for (int i = 0; i < 3; i++)
        color[i] = clamped(values[i] * scale, FLT_MAX);
}

static void read_base_color(json_item item, const char *key, photic_material *material) {
    double values[4] = {1, 1, 1, 1};
    item_numbers(item, key, 4, values);
    for (int i = 0; i < 3; i++)
        material->color[i] = clamped(values[i], 1);
    material->alpha = material->alpha_mode == PHOTIC_OPAQUE ? 1 : clamped(values[ALPHA], 1);
}

static photic_status read_maps(gltf_reader *reader, const map_source *sources, size_t count,
                               gltf_material *material) {
    for (size_t i = 0; i < count; i++)
        TRY(gltf_read_map(reader, item_child(sources[i].owner, sources[i].key), sources[i].map,
                          sources[i].channel, material));
    return PHOTIC_OK;
}

static photic_status read_metallic_roughness(gltf_reader *reader, json_item item,
                                             gltf_material *result) {
    photic_material *material = &result->material;
    json_item pbr = item_child(item, "pbrMetallicRoughness");
    json_item specular = item_extension(item, "KHR_materials_specular");
    read_base_color(pbr, "baseColorFactor", material);
    material->metallic = read_share(pbr, "metallicFactor", 1);
    material->roughness = read_share(pbr, "roughnessFactor", 1);
    material->specular_weight = read_share(specular, "specularFactor", 1);
    read_color(specular, "specularColorFactor", 1, 1, material->specular_color);
    /* The extension lets 0 stand for an infinite index. */
    double ior = item_number(item_extension(item, "KHR_materials_ior"), "ior", 1.5);
    material->ior = ior == 0 ? UNBOUNDED_IOR : (float)fmax(1, fmin(ior, UNBOUNDED_IOR));
    const map_source maps[] = {{pbr, "baseColorTexture", PHOTIC_MAP_COLOR, RED},
                               {pbr, "metallicRoughnessTexture", PHOTIC_MAP_METALLIC, BLUE},
                               {pbr, "metallicRoughnessTexture", PHOTIC_MAP_ROUGHNESS, GREEN},
                               {specular, "specularTexture", PHOTIC_MAP_SPECULAR_WEIGHT, ALPHA},
                               {specular, "specularColorTexture", PHOTIC_MAP_SPECULAR_COLOR, RED}};
    return read_maps(reader, maps, material->type == PHOTIC_MATERIAL_UNLIT ? 1 : COUNT_OF(maps),
                     result);
}

static photic_status read_specular_glossiness(gltf_reader *reader, json_item item,
                                              gltf_material *result) {
    photic_material *material = &result->material;
    read_base_color(item, "diffuseFactor", material);
    read_color(item, "specularFactor", 1, 1, material->specular_color);
    material->metallic = 0;
    material->roughness = 1 - read_share(item, "glossinessFactor", 1);
    material->ior = UNBOUNDED_IOR;
    result->has_glossiness = true;
    const map_source maps[] = {{item, "diffuseTexture", PHOTIC_MAP_COLOR, RED},
                               {item, "specularGlossinessTexture", PHOTIC_MAP_SPECULAR_COLOR, RED},
                               {item, "specularGlossinessTexture", PHOTIC_MAP_ROUGHNESS, ALPHA}};
    return read_maps(reader, maps, COUNT_OF(maps), result);
}

/* Roughness is 1 - factor * glossiness, which no factor on the file's own image can give. */
static photic_status convert_glossiness(gltf_reader *reader, photic_material *material) {
    photic_texture *map = &material->maps[PHOTIC_MAP_ROUGHNESS];
    if (map->image < 0)
        return PHOTIC_OK;
    byte_image image = reader->scene->images.items[map->image];
    size_t texels = (size_t)image.width * image.height;
    image.pixels = memory_duplicate(image.pixels, texels, 4);
    if (!image.pixels)
        return FAIL_MEMORY(reader->error);
    float factor = 1 - material->roughness;
    for (uint8_t *value = image.pixels + ALPHA; texels--; value += 4)
        *value = (uint8_t)(UINT8_MAX + 0.5F - factor * (float)*value);
    material->roughness = 1;
    uint32_t index;
    TRY(scene_add_image(reader->scene, &image, "roughness from glossiness", &index, reader->error));
    map->image = (int32_t)index;
    return PHOTIC_OK;
}

/* Rays find a solid's true thickness, so the file's only says whether there is one. */
static void read_volume(json_item volume, photic_material *material) {
    static const double darkest = 1e-6;
    material->thin_walled = !(item_number(volume, "thicknessFactor", 0) > 0);
    double distance = item_number(volume, "attenuationDistance", INFINITY);
    float color[3];
    read_color(volume, "attenuationColor", 1, 1, color);
    for (int i = 0; i < 3 && !material->thin_walled && distance > 0; i++)
        material->absorption[i] = clamped(-log(fmax(color[i], darkest)) / distance, FLT_MAX);
}

static photic_status read_layers(gltf_reader *reader, json_item item, gltf_material *result) {
    static const double thickest = 1e6;
    photic_material *m = &result->material;
    json_item coat = item_extension(item, "KHR_materials_clearcoat");
    m->clearcoat = read_share(coat, "clearcoatFactor", 0);
    m->clearcoat_roughness = read_share(coat, "clearcoatRoughnessFactor", 0);
    m->clearcoat_normal_scale =
        (float)item_number(item_child(coat, "clearcoatNormalTexture"), "scale", 1);
    json_item sheen = item_extension(item, "KHR_materials_sheen");
    read_color(sheen, "sheenColorFactor", 0, 1, m->sheen_color);
    for (int i = 0; i < 3; i++)
        m->sheen_color[i] = fminf(m->sheen_color[i], 1);
    m->sheen_roughness = read_share(sheen, "sheenRoughnessFactor", 0);
    json_item film = item_extension(item, "KHR_materials_iridescence");
    m->iridescence = read_share(film, "iridescenceFactor", 0);
    m->iridescence_ior = fmaxf(1, clamped(item_number(film, "iridescenceIor", 1.3), UNBOUNDED_IOR));
    m->iridescence_thickness =
        clamped(item_number(film, "iridescenceThicknessMaximum", 400), thickest);
    m->iridescence_thickness_min =
        clamped(item_number(film, "iridescenceThicknessMinimum", 100), thickest);
    json_item grain = item_extension(item, "KHR_materials_anisotropy");
    m->anisotropy = read_share(grain, "anisotropyStrength", 0);
    m->anisotropy_rotation = (float)fmod(item_number(grain, "anisotropyRotation", 0), 2 * M_PI);
    m->dispersion =
        clamped(item_number(item_extension(item, "KHR_materials_dispersion"), "dispersion", 0),
                UNBOUNDED_IOR);
    json_item leaf = item_extension(item, "KHR_materials_diffuse_transmission");
    m->diffuse_transmission = read_share(leaf, "diffuseTransmissionFactor", 0);
    read_color(leaf, "diffuseTransmissionColorFactor", 1, 1, m->diffuse_transmission_color);
    const map_source maps[] = {
        {coat, "clearcoatTexture", PHOTIC_MAP_CLEARCOAT, RED},
        {coat, "clearcoatRoughnessTexture", PHOTIC_MAP_CLEARCOAT_ROUGHNESS, GREEN},
        {coat, "clearcoatNormalTexture", PHOTIC_MAP_CLEARCOAT_NORMAL, RED},
        {sheen, "sheenColorTexture", PHOTIC_MAP_SHEEN_COLOR, RED},
        {sheen, "sheenRoughnessTexture", PHOTIC_MAP_SHEEN_ROUGHNESS, ALPHA},
        {film, "iridescenceTexture", PHOTIC_MAP_IRIDESCENCE, RED},
        {film, "iridescenceThicknessTexture", PHOTIC_MAP_IRIDESCENCE_THICKNESS, GREEN},
        {grain, "anisotropyTexture", PHOTIC_MAP_ANISOTROPY, RED},
        {leaf, "diffuseTransmissionTexture", PHOTIC_MAP_DIFFUSE_TRANSMISSION, ALPHA},
        {leaf, "diffuseTransmissionColorTexture", PHOTIC_MAP_DIFFUSE_TRANSMISSION_COLOR, RED}};
    return read_maps(reader, maps, COUNT_OF(maps), result);
}

static photic_status read_lit_surface(gltf_reader *reader, json_item item, gltf_material *result) {
    photic_material *material = &result->material;
    json_item transmission = item_extension(item, "KHR_materials_transmission");
    json_item strength = item_extension(item, "KHR_materials_emissive_strength");
    read_color(item, "emissiveFactor", 0, item_number(strength, "emissiveStrength", 1),
               material->emission);
    material->normal_scale = (float)item_number(item_child(item, "normalTexture"), "scale", 1);
    material->occlusion_strength = read_share(item_child(item, "occlusionTexture"), "strength", 1);
    material->transmission_weight = read_share(transmission, "transmissionFactor", 0);
    read_volume(item_extension(item, "KHR_materials_volume"), material);
    material->hide_back &= material->thin_walled;
    const map_source maps[] = {
        {item, "emissiveTexture", PHOTIC_MAP_EMISSION, RED},
        {item, "normalTexture", PHOTIC_MAP_NORMAL, RED},
        {transmission, "transmissionTexture", PHOTIC_MAP_TRANSMISSION_WEIGHT, RED},
        {item, "occlusionTexture", PHOTIC_MAP_OCCLUSION, RED}};
    TRY(read_maps(reader, maps, COUNT_OF(maps), result));
    return read_layers(reader, item, result);
}

/* An absent item gives glTF's default material. */
static photic_status read_material(gltf_reader *reader, json_item item, gltf_material *result) {
    static const char *const alpha_modes[] = {
        [PHOTIC_OPAQUE] = "OPAQUE", [PHOTIC_MASK] = "MASK", [PHOTIC_BLEND] = "BLEND", NULL};
    bool unlit = item_extension(item, "KHR_materials_unlit").json != NULL;
    photic_material *material = &result->material;
    *material = photic_material_defaults(unlit ? PHOTIC_MATERIAL_UNLIT : PHOTIC_MATERIAL_PBR);
    result->uv_sets[1] = 1;
    material->alpha_mode = (photic_alpha_mode)item_choice(item, "alphaMode", alpha_modes);
    material->alpha_cutoff = clamped(item_number(item, "alphaCutoff", 0.5), FLT_MAX);
    material->hide_back = !item_flag(item, "doubleSided", false);
    json_item glossy = item_extension(item, "KHR_materials_pbrSpecularGlossiness");
    TRY(glossy.json && !unlit ? read_specular_glossiness(reader, glossy, result)
                              : read_metallic_roughness(reader, item, result));
    return unlit ? PHOTIC_OK : read_lit_surface(reader, item, result);
}

photic_status gltf_choose_variant(gltf_reader *reader) {
    reader->variant = GLTF_NONE;
    if (!reader->source->variant)
        return PHOTIC_OK;
    json_item library = item_extension(json_root(&reader->document), "KHR_materials_variants");
    name_list names = {0};
    photic_status status = PHOTIC_OK;
    for (size_t i = 0; status == PHOTIC_OK && i < item_count(library, "variants"); i++)
        status = names_append(
            &names, item_string(item_element(library, "variants", i), "name", NULL), reader->error);
    if (status == PHOTIC_OK)
        status = pick_by_name(&names, reader->source->variant, "variant", &reader->variant,
                              reader->error);
    reader->source->has_variant = status == PHOTIC_OK;
    while (names.count)
        free(names.items[--names.count]);
    free(names.items);
    return status;
}

/* What names the primitive's material: its mapping for the chosen variant, or else itself. */
static json_item material_owner(const gltf_reader *reader, json_item primitive) {
    if (reader->variant == GLTF_NONE)
        return primitive;
    json_item own = item_extension(primitive, "KHR_materials_variants");
    for (size_t i = 0; i < item_count(own, "mappings"); i++) {
        json_item mapping = item_element(own, "mappings", i);
        for (size_t k = 0; k < item_count(mapping, "variants"); k++)
            if (item_size(item_at(item_member(mapping, "variants"), k), NULL, UINT32_MAX) ==
                reader->variant)
                return mapping;
    }
    return primitive;
}

gltf_material *gltf_material_of(gltf_reader *reader, json_item primitive) {
    uint32_t index = item_index(material_owner(reader, primitive), "material", "materials");
    return &reader->materials[MIN(index, gltf_count(&reader->document, "materials"))];
}

static photic_status add_material(gltf_reader *reader, json_item item, gltf_material *entry) {
    const char *name = item_string(item, "name", item.json ? NULL : "glTF default");
    TRY(reader->document.status);
    textures_resolve(&reader->textures, &entry->material);
    if (entry->has_glossiness)
        TRY(convert_glossiness(reader, &entry->material));
    return scene_add_material(reader->scene, &entry->material, name, &entry->index, reader->error);
}

photic_status gltf_add_materials(gltf_reader *reader) {
    json_document *document = &reader->document;
    uint32_t count = gltf_count(document, "materials") + 1;
    for (uint32_t i = 0; i < count; i++)
        if (reader->materials[i].used)
            TRY(read_material(reader, gltf_entry(document, "materials", i), &reader->materials[i]));
    TRY(textures_load(&reader->textures, reader->source, reader->scene, reader->error));
    for (uint32_t i = 0; i < count; i++)
        if (reader->materials[i].used)
            TRY(add_material(reader, gltf_entry(document, "materials", i), &reader->materials[i]));
    return PHOTIC_OK;
}
