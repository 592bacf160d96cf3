/* Textures, base materials and display properties, as the scene's images and materials. */
#include "load/3mf/paint.h"
#include "load/common/textures.h"

static const double millimetres_per_metre = 1000;

static photic_status load_textures(document *document, texture_set *set, photic_error *error) {
    property_group *groups = document->groups.items;
    for (size_t i = 0; i < document->groups.count; i++) {
        package_part *picture = groups[i].picture;
        if (!picture || picture->ticket)
            continue;
        TRY(package_load(&document->package, picture, error));
        TRY(textures_request_bytes(set, picture->content.bytes, picture->content.size,
                                   picture->name, &picture->ticket, error));
        picture->ticket++;
    }
    TRY(textures_load(set, document->source, document->scene, error));
    for (size_t i = 0; i < document->groups.count; i++)
        if (groups[i].picture)
            groups[i].map.image = set->items[groups[i].picture->ticket - 1].image;
    return PHOTIC_OK;
}

photic_status materials_add_textures(document *document, photic_error *error) {
    texture_set set = {0};
    photic_status status = load_textures(document, &set, error);
    textures_release(&set);
    return status;
}

static float share(double value) {
    return (float)fmin(fmax(value, 0), 1);
}

static void set_map(const document *document, const property_group *finish, int member,
                    photic_texture *map) {
    const property_group *texture =
        document_find_group(document, finish->key.part, finish->members[member]);
    if (texture && texture->kind == ELEMENT_TEXTURE)
        *map = texture->map;
}

/* Gives the map whose property paint covers, or PHOTIC_MAP_COUNT. */
static photic_map apply_finish(document *document, const property_group *finish, const double *row,
                               photic_material *material) {
    material->type = PHOTIC_MATERIAL_PBR;
    vec3_store_floats(vec3_mul(vec3_from_floats(material->color), vec3_from(finish->tint)),
                      material->color);
    if (finish->kind == FINISH_TRANSLUCENT) {
        for (int i = 0; i < 3; i++)
            material->absorption[i] = (float)fmin(fmax(row[i], 0) / millimetres_per_metre, 1e9);
        material->ior = (float)fmin(fmax(row[3], 1), UNBOUNDED_IOR);
        material->roughness = share(row[4]);
        material->transmission_weight = 1;
        return PHOTIC_MAP_TRANSMISSION_WEIGHT;
    }
    if (finish->kind == FINISH_METALLIC || finish->kind == FINISH_METALLIC_MAPS) {
        material->metallic = share(row[0]);
        material->roughness = share(row[1]);
        if (finish->kind == FINISH_METALLIC_MAPS) {
            set_map(document, finish, 0, &material->maps[PHOTIC_MAP_METALLIC]);
            set_map(document, finish, 1, &material->maps[PHOTIC_MAP_ROUGHNESS]);
        }
        return PHOTIC_MAP_METALLIC;
    }
    vec3_store_floats(vec3_from(row), material->specular_color);
    material->ior = UNBOUNDED_IOR;
    material->roughness = 1 - share(row[4]);
    if (finish->kind == FINISH_SPECULAR_MAPS) {
        set_map(document, finish, 0, &material->maps[PHOTIC_MAP_SPECULAR_COLOR]);
        omissions_add(&document->omitted, "glossiness textures");
    }
    return PHOTIC_MAP_COUNT;
}

/* The layer's display properties and their row, or NULL. */
static const double *find_finish(const document *document, const layer *layer,
                                 const property_group **finish) {
    const property_group *group = layer->group;
    double own =
        group->kind == GROUP_BASES ? group_row(group, (double)layer->row)[BASE_FINISH] : -1;
    *finish = document_find_group(document, group->key.part, own >= 0 ? own : group->finish);
    if (!*finish || (*finish)->kind < FINISH_METALLIC)
        return NULL;
    return group_row(*finish, own >= 0 || (*finish)->count == 1 ? 0 : (double)layer->row);
}

static photic_material make_material(document *document, const layer *bottom, color_source source,
                                     int32_t image) {
    photic_material material = document->scene->materials.items[0];
    const double *color = bottom->values[0];
    const property_group *finish;
    const double *row = find_finish(document, bottom, &finish);
    /* What is translucent has its colour from its depth. */
    bool plain = source == COLOR_OF_MATERIAL && !(row && finish->kind == FINISH_TRANSLUCENT);
    for (int i = 0; i < 3; i++)
        material.color[i] = material.ambient[i] = plain ? (float)color[i] : 1;
    /* Some writers give every colour an alpha of 0. */
    if (plain && color[3] > 0 && color[3] < 1) {
        material.alpha = (float)color[3];
        material.alpha_mode = PHOTIC_BLEND;
    }
    photic_texture *color_map = &material.maps[PHOTIC_MAP_COLOR];
    if (source == COLOR_OF_TEXTURE)
        *color_map = bottom->texture->map;
    else if (source == COLOR_OF_ATLAS)
        color_map->image = image;
    photic_map covered = row ? apply_finish(document, finish, row, &material) : PHOTIC_MAP_COUNT;
    if (source == COLOR_OF_ATLAS && covered != PHOTIC_MAP_COUNT) {
        material.maps[covered] = *color_map;
        material.maps[covered].channel = 3;
    }
    /* The coordinates of the atlas do not fit any other picture. */
    for (int map = 0; source == COLOR_OF_ATLAS && map < PHOTIC_MAP_COUNT; map++)
        if (material.maps[map].image != image)
            material.maps[map].image = -1;
    return material;
}

photic_status materials_find(document *document, const layer *bottom, color_source source,
                             int32_t image, uint32_t *index, photic_error *error) {
    property_group *group = bottom->group;
    const property_group *finish = document_find_group(document, group->key.part, group->finish);
    bool by_row = group->kind == GROUP_BASES || (finish && finish->count > 1);
    if (!group->materials && !(group->materials = memory_allocate_zeroed(
                                   by_row ? group->count : 1, COLOR_SOURCES * sizeof(uint32_t))))
        return FAIL_MEMORY(error);
    uint32_t *known = &group->materials[(by_row ? bottom->row : 0) * COLOR_SOURCES + source];
    const photic_material *materials = document->scene->materials.items;
    if (!*known ||
        (source == COLOR_OF_ATLAS && materials[*known].maps[PHOTIC_MAP_COLOR].image != image)) {
        photic_material material = make_material(document, bottom, source, image);
        const char *name = group->kind == GROUP_BASES   ? group->names.items[bottom->row]
                           : source == COLOR_OF_CORNERS ? "vertex colours"
                                                        : "texture";
        TRY(scene_add_material(document->scene, &material, name, known, error));
    }
    *index = *known;
    return PHOTIC_OK;
}
