/* Flattens materials, their maps and their images. */
#include "flatten/flat_scene.h"
#include "scene/material.h"

#include <float.h>
#include <string.h>

#define SAME_MAP(name, key, types, channel) (int)MAP_##name == PHOTIC_MAP_##name &&
_Static_assert(MATERIAL_MAPS(SAME_MAP)(int) MAP_COUNT == PHOTIC_MAP_COUNT &&
                   WRAP_CLAMP == PHOTIC_CLAMP && WRAP_MIRROR == PHOTIC_MIRROR,
               "the kernels number maps and wrap modes as photic.h does");

static bool is_lit(const float color[3]) {
    return color[0] > 0 || color[1] > 0 || color[2] > 0;
}

uint32_t material_part_flags(const photic_material *material, const shape *shape) {
    uint32_t flags = KIND_BIT(shape->kind);
    if (shape_has_attributes(shape))
        flags |= PART_HAS_ATTRIBUTES;
    if (material->hide_back)
        flags |= PART_HIDES_BACK;
    if (material->alpha_mode != PHOTIC_OPAQUE)
        flags |= material->alpha_mode == PHOTIC_BLEND ? PART_CUT_OUT | PART_BLENDS : PART_CUT_OUT;
    if (material_is_glass(material))
        flags |= material_is_solid_glass(material) ? PART_TRANSMITS : PART_TRANSMITS | PART_PANE;
    return flags;
}

/* The flags of a pbr material's layers. Adds the features that they need. */
static uint32_t layer_flags(const photic_material *m, uint32_t *features) {
    const struct {
        bool is_there;
        uint32_t flag, feature;
    } layers[] = {
        {m->clearcoat > 0, MATERIAL_CLEARCOAT, FEATURE_CLEARCOAT},
        {is_lit(m->sheen_color), MATERIAL_SHEEN, FEATURE_SHEEN},
        {m->iridescence > 0, MATERIAL_IRIDESCENT, FEATURE_IRIDESCENCE},
        {m->dispersion > 0 && material_is_solid_glass(m), MATERIAL_DISPERSES, FEATURE_DISPERSION},
        {m->anisotropy > 0, MATERIAL_ANISOTROPIC, FEATURE_ANISOTROPY},
        {m->diffuse_transmission > 0, MATERIAL_TRANSLUCENT, FEATURE_TRANSLUCENCY}};
    uint32_t flags = 0;
    for (size_t i = 0; m->type == PHOTIC_MATERIAL_PBR && i < COUNT_OF(layers); i++) {
        flags |= layers[i].is_there ? layers[i].flag | MATERIAL_HAS_FACETS : 0;
        *features |= layers[i].is_there ? layers[i].feature : 0;
    }
    return flags;
}

static uint32_t material_flags(const photic_material *m) {
    if (m->type == PHOTIC_MATERIAL_UNLIT)
        return MATERIAL_UNLIT;
    uint32_t flags = (is_lit(m->emission) ? MATERIAL_GLOWS : 0) |
                     (m->one_sided ? MATERIAL_ONE_SIDED : 0) |
                     (material_is_glass(m) ? MATERIAL_GLASS : 0);
    if (m->type != PHOTIC_MATERIAL_PBR)
        return flags | (is_lit(m->reflection) || is_lit(m->transmission) ? MATERIAL_SENDS_RAYS : 0);
    if (m->specular_weight + m->metallic + m->transmission_weight > 0)
        flags |= MATERIAL_HAS_FACETS;
    if (material_has_bright_coat(m))
        flags |= MATERIAL_BRIGHT_COAT;
    if (m->thin_walled)
        return flags | MATERIAL_PBR | MATERIAL_THIN;
    return flags | MATERIAL_PBR | (is_lit(m->absorption) ? MATERIAL_ABSORBS : 0);
}

uint32_t material_features(const photic_material *m) {
    bool may_shine =
        m->type == PHOTIC_MATERIAL_PBR &&
        (m->metallic + m->transmission_weight + m->iridescence > 0 || material_has_bright_coat(m));
    return (may_shine || material_flags(m) & MATERIAL_SENDS_RAYS ? FEATURE_MIRRORS : 0) |
           (material_flags(m) & MATERIAL_ABSORBS ? FEATURE_GLASS : 0) |
           (material_is_rough_glass(m) ? FEATURE_FROST : 0);
}

#define COPY_NUMBER(name) record.name = m->name
#define COPY_COLOR(name) memcpy(record.name, m->name, sizeof record.name)
#define COPY_FLAG(name) (void)0
#define COPY_MODE(name) (void)0
#define COPY_FIELD(kind, name, key, types, initial, range, hashed) COPY_##kind(name);

static material_record make_record(const photic_material *m, double scale) {
    material_record record = {.flags = material_flags(m)};
    MATERIAL_FIELDS(COPY_FIELD)
    if (m->alpha_mode != PHOTIC_MASK)
        record.alpha_cutoff = FLT_MIN;
    for (int i = 0; i < 3; i++) {
        record.transmission[i] = m->type == PHOTIC_MATERIAL_PHONG ? m->transmission[i] : 0;
        record.absorption[i] = (float)fmin(m->absorption[i] / scale, FLT_MAX);
    }
    return record;
}

static bool packs_facets(const map_record *maps) {
    map_record green = maps[MAP_METALLIC];
    green.channel = 1;
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a miss only costs a second read */
    return maps[MAP_METALLIC].channel == 2 && !memcmp(&green, &maps[MAP_ROUGHNESS], sizeof green);
}

static bool has_maps(const photic_material *material) {
    for (int i = 0; i < MAP_COUNT; i++)
        if (material->maps[i].image >= 0)
            return true;
    return false;
}

static void write_maps(flat_scene *flat, const photic_material *material, material_record *record,
                       map_record *maps) {
    for (int i = 0; i < MAP_COUNT; i++) {
        const photic_texture *map = &material->maps[i];
        if (map->image < 0)
            continue;
        const byte_image *image = &flat->scene->images.items[map->image];
        maps[i] = (map_record){.first_texel = (uint32_t)texels_offset(flat->scene, image),
                               .size = {image->width, image->height},
                               .wrap = {map->wrap[0], map->wrap[1]},
                               .uv_set = map->uv_set,
                               .channel = map->channel,
                               .nearest = map->nearest};
        memcpy(maps[i].u, map->transform, sizeof maps[i].u);
        memcpy(maps[i].v, map->transform + 3, sizeof maps[i].v);
        mipmap_source source = mipmap_source_of(flat->scene, material, (photic_map)i);
        maps[i].mipmaps = flat_mipmaps_offset(flat, source);
        record->flags |= (source.is_cut_out ? MATERIAL_CUT_OUT : 0) |
                         (source.alpha_image >= 0 ? MATERIAL_ALIGNS_ALPHA : 0);
        record->map_mask |= 1U << i;
    }
    flat->features |= FEATURE_MAPS;
    if (packs_facets(maps))
        record->flags |= MATERIAL_PACKS_FACETS;
}

/* Notes the albedo tables that a material needs under `path`. */
static photic_status request_tables(flat_scene *flat, material_record *record,
                                    photic_error *error) {
    uint32_t rough_layers = MATERIAL_CLEARCOAT | MATERIAL_SHEEN | MATERIAL_ANISOTROPIC;
    if (!(record->flags & MATERIAL_HAS_FACETS) ||
        (record->roughness == 0 && !(record->flags & rough_layers)))
        return PHOTIC_OK;
    while (flat->albedo_iors.count < (flat->features & FEATURE_SHEEN ? SHEEN_TABLE + 1 : 1))
        if (!ARRAY_PUSH(flat->albedo_iors, 0))
            return FAIL_MEMORY(error);
    if (record->transmission_weight == 0 || (record->flags & MATERIAL_THIN))
        return PHOTIC_OK;
    /* Glasses that bend light alike, to within 1%, share a table. */
    uint32_t table = flat->features & FEATURE_SHEEN ? SHEEN_TABLE + 1 : 1;
    while (table < flat->albedo_iors.count &&
           fabsf(flat->albedo_iors.items[table] - record->ior) > 0.01F * fabsf(record->ior - 1))
        table++;
    record->albedo_table = table;
    if (table == flat->albedo_iors.count && !ARRAY_PUSH(flat->albedo_iors, record->ior))
        return FAIL_MEMORY(error);
    return PHOTIC_OK;
}

static double difference(const medium_record *a, const medium_record *b) {
    vec3 absorption = vec3_sub(vec3_from_floats(a->absorption), vec3_from_floats(b->absorption));
    return fabsf(a->ior - b->ior) + fmin(vec3_length(absorption), 1);
}

/* Numbers a solid's substance among the `count` after air. Once they are full, the nearest serves.
 */
static uint32_t find_medium(medium_record *media, uint32_t *count, const material_record *solid) {
    medium_record own = {.ior = solid->ior};
    memcpy(own.absorption, solid->absorption, sizeof own.absorption);
    uint32_t nearest = 1;
    for (uint32_t i = 2; i <= *count; i++)
        nearest = difference(&media[i], &own) < difference(&media[nearest], &own) ? i : nearest;
    if (*count == MOST_MEDIA || (*count && difference(&media[nearest], &own) == 0))
        return nearest;
    media[++*count] = own;
    return *count;
}

static void write_media(const photic_scene *scene, material_record *records, uint32_t first) {
    medium_record *media = (medium_record *)records + first;
    media[0].ior = 1;
    uint32_t count = 0;
    for (size_t i = 0; i < scene->materials.count; i++, records += 2)
        if (material_is_solid_glass(&scene->materials.items[i]))
            records[0].medium = records[1].medium = find_medium(media, &count, &records[1]);
}

static uint32_t first_medium(const flat_scene *flat) {
    return (uint32_t)(2 * flat->material_room * sizeof(material_record) / sizeof(medium_record));
}

/* A material as it is given, and as `path` renders it. */
static void make_records(flat_scene *flat, size_t index, photic_material both[2],
                         material_record records[2]) {
    both[0] = flat->scene->materials.items[index];
    both[1] = material_as_pbr(&both[0]);
    for (size_t k = 0; k < 2; k++) {
        records[k] = make_record(&both[k], flat->space.scale);
        records[k].flags |= layer_flags(&both[k], &flat->features);
        records[k].media = first_medium(flat);
    }
}

/* `records` is a block of zeros as large as the buffer. */
static photic_status write_all(flat_scene *flat, material_record *records, size_t next_map,
                               photic_error *error) {
    const photic_scene *scene = flat->scene;
    for (size_t i = 0; i < scene->materials.count; i++) {
        photic_material both[2];
        make_records(flat, i, both, records + 2 * i);
        for (size_t k = 0; k < 2; k++) {
            if (!has_maps(&both[k]))
                continue;
            records[2 * i + k].maps = (uint32_t)next_map;
            write_maps(flat, &both[k], &records[2 * i + k], (map_record *)records + next_map);
            next_map += MAP_COUNT;
        }
    }
    write_media(scene, records, first_medium(flat));
    flat->albedo_iors.count = 0;
    for (size_t i = 0; i < scene->materials.count; i++)
        TRY(request_tables(flat, &records[2 * i + 1], error));
    return PHOTIC_OK;
}

static photic_status renew_all(flat_scene *flat, photic_error *error) {
    const photic_scene *scene = flat->scene;
    TRY(flatten_mipmaps(flat, error));
    /* As with the buffers, only a scene that has grown is given room to grow. */
    if (scene->materials.count > flat->material_room)
        flat->material_room =
            MAX(scene->materials.count, flat->material_room + flat->material_room / 4);
    size_t first_map =
        (first_medium(flat) + MOST_MEDIA + 1) * sizeof(medium_record) / sizeof(map_record) + 1;
    size_t count = first_map;
    for (size_t i = 0; i < scene->materials.count; i++)
        count += has_maps(&scene->materials.items[i]) ? 2 * MAP_COUNT : 0;
    flat_buffer *buffer = &flat->buffers[BUFFER_MATERIALS];
    bool is_first = buffer->size == 0;
    TRY(buffer_resize(buffer, count * sizeof(map_record), error));
    if (is_first)
        return write_all(flat, buffer->bytes, first_map, error);
    map_record *block = memory_allocate_zeroed(count, sizeof *block);
    photic_status status =
        block ? write_all(flat, (material_record *)block, first_map, error) : FAIL_MEMORY(error);
    for (size_t i = 0; status == PHOTIC_OK && i < count; i++)
        buffer_put(buffer, i * sizeof *block, block + i, sizeof *block);
    free(block);
    return status;
}

/* Whether it has a record, and neither had nor has a share in the tables that follow those. */
static bool stands_alone(const flat_scene *flat, uint32_t index) {
    const photic_material *material = &flat->scene->materials.items[index];
    const material_record *records = flat->buffers[BUFFER_MATERIALS].bytes;
    return index < flat->material_room && !records[2 * (size_t)index].map_mask &&
           !records[2 * (size_t)index].medium && !has_maps(material) &&
           !material_is_glass(material) &&
           (flat->features & FEATURE_SHEEN || !is_lit(material->sheen_color));
}

photic_status flatten_materials(flat_scene *flat, const flat_update *update, photic_error *error) {
    const index_list *changed = &update->changes.materials;
    bool are_alone = update->changes.is_known;
    for (size_t i = 0; are_alone && i < changed->count; i++)
        are_alone = stands_alone(flat, changed->items[i]);
    if (!are_alone)
        return renew_all(flat, error);
    for (size_t i = 0; i < changed->count; i++) {
        photic_material both[2];
        material_record records[2];
        make_records(flat, changed->items[i], both, records);
        TRY(request_tables(flat, &records[1], error));
        buffer_put(&flat->buffers[BUFFER_MATERIALS], changed->items[i] * sizeof records, records,
                   sizeof records);
    }
    return PHOTIC_OK;
}
