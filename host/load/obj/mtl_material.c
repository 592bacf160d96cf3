/* From MTL's keys, as exporters really write them, to a material. docs/model-formats.md has the
 * rules in a table. */
#include "load/obj/mtl.h"

/* Below this exponent a highlight covers the whole surface, and exporters mean none. */
static const double least_shininess = 8;
static const double most_shininess = 1e5, most_ior = 10, most_emission = 1e20;
/* Maya writes Ni 1, and Tf 1 1 1 with illum 4, for everything that is opaque. */
static const double least_glass_ior = 1.01, most_glass_diffuse = 0.1;

static const vec3 black = {0, 0, 0}, white = {1, 1, 1};

static bool has(const mtl_definition *definition, mtl_key key) {
    return definition->given >> key & 1;
}

static double number_or(const mtl_definition *definition, mtl_key key, double otherwise) {
    return has(definition, key) ? definition->values[key].x : otherwise;
}

static vec3 color_or(const mtl_definition *definition, mtl_key key, vec3 otherwise) {
    return has(definition, key) ? vec3_min(definition->values[key], white) : otherwise;
}

static bool has_map(const mtl_definition *definition, mtl_map_key key) {
    return definition->maps[key].image >= 0;
}

/* The factor of a map. Exporters leave it black, or out, when the map is all there is. */
static vec3 map_factor(const mtl_definition *definition, mtl_map_key map, vec3 value) {
    return has_map(definition, map) && vec3_largest(value) == 0 ? white : value;
}

static bool is_grey(vec3 color) {
    return color.x == color.y && color.y == color.z;
}

/* d wins over Tr, which some exporters write as opacity too. A file means no surface at all only
 * when it says so with d and nothing contradicts it. */
static double opacity(const mtl_definition *definition) {
    double clear = fmin(number_or(definition, MTL_TR, 1), 1);
    double solid = fmin(number_or(definition, MTL_D, clear < 1 ? 1 - clear : 1), 1);
    return solid == 0 && (clear == 0 || definition->maps[MTL_MAP_D].file.length) ? 1 : solid;
}

/* The colour that passes through glass, or black for anything else. */
static vec3 glass_filter(const mtl_definition *definition, vec3 diffuse) {
    double illum = number_or(definition, MTL_ILLUM, 2);
    vec3 filter = color_or(definition, MTL_TF, white);
    /* Only Blender writes anisor, and its Tf is the weight of transmission. */
    if (has(definition, MTL_ANISOR))
        return has(definition, MTL_TF) ? filter : black;
    bool clear_and_bending = number_or(definition, MTL_NI, 1) > least_glass_ior &&
                             vec3_largest(diffuse) < most_glass_diffuse && has(definition, MTL_TF);
    bool tinted = filter.x + filter.y + filter.z < 3;
    if (illum != 6 && illum != 7 && !((illum == 4 || illum == 9) && (tinted || clear_and_bending)))
        return black;
    /* A dark grey is the share that the glass holds back. */
    return is_grey(filter) && filter.x < 0.5 ? vec3_sub(white, filter) : filter;
}

bool mtl_is_invisible(const mtl_definition *definition) {
    return opacity(definition) == 0 &&
           vec3_largest(glass_filter(definition, color_or(definition, MTL_KD, white))) == 0;
}

static void set_phong(const mtl_definition *definition, vec3 diffuse, vec3 through,
                      photic_material *material) {
    double illum = number_or(definition, MTL_ILLUM, 2);
    double shininess = fmin(number_or(definition, MTL_NS, material->shininess), most_shininess);
    vec3 specular = illum < 2 ? black : color_or(definition, MTL_KS, black);
    if (illum >= 2 && !has(definition, MTL_KS))
        specular = map_factor(definition, MTL_MAP_KS, specular);
    vec3 reflection = illum == 3 || illum == 5 || illum == 8 ? specular : black;
    if (vec3_largest(through) > 0) {
        double head_on = pow((material->ior - 1) / (material->ior + 1), 2);
        reflection = vec3_min(specular, vec3_scale(white, head_on));
        through = vec3_min(through, vec3_sub(white, reflection));
    }
    /* The surface may not return more light than it gets. */
    double room = 1 - vec3_largest(vec3_add(reflection, through));
    if (vec3_largest(diffuse) > room)
        diffuse = vec3_scale(diffuse, fmax(room, 0) / vec3_largest(diffuse));
    /* A grey Ka is an exporter's constant, such as 0 or 1, and would hide the surface's colour. */
    vec3 ambient = color_or(definition, MTL_KA, black);
    bool own_ambient = !is_grey(ambient) && !has_map(definition, MTL_MAP_KD) && room == 1;

    vec3_store_floats(diffuse, material->color);
    vec3_store_floats(own_ambient ? ambient : diffuse, material->ambient);
    vec3_store_floats(vec3_scale(specular, fmin(shininess / least_shininess, 1)),
                      material->specular);
    vec3_store_floats(reflection, material->reflection);
    vec3_store_floats(through, material->transmission);
    material->shininess = (float)shininess;
}

static void set_pbr(const mtl_definition *definition, vec3 diffuse, vec3 through,
                    photic_material *material) {
    double roughness = material->roughness;
    if (has(definition, MTL_NS))
        roughness = pow(2 / (definition->values[MTL_NS].x + 2), 0.25);
    roughness = number_or(definition, MTL_PR, has_map(definition, MTL_MAP_PR) ? 0 : roughness);
    double metallic = number_or(definition, MTL_PM, 0);
    material->roughness =
        has_map(definition, MTL_MAP_PR) && roughness == 0 ? 1 : fminf((float)roughness, 1);
    material->metallic =
        has_map(definition, MTL_MAP_PM) && metallic == 0 ? 1 : fminf((float)metallic, 1);
    double weight = vec3_largest(through);
    material->transmission_weight = (float)weight;
    if (weight > 0 && vec3_largest(diffuse) < most_glass_diffuse)
        diffuse = vec3_scale(through, 1 / weight);
    vec3_store_floats(diffuse, material->color);
}

static photic_material make_surface(const mtl_definition *definition) {
    bool pbr = has(definition, MTL_PR) || has(definition, MTL_PM) ||
               has_map(definition, MTL_MAP_PR) || has_map(definition, MTL_MAP_PM);
    photic_material material =
        photic_material_defaults(pbr ? PHOTIC_MATERIAL_PBR : PHOTIC_MATERIAL_PHONG);
    double ior = number_or(definition, MTL_NI, 0);
    if (ior >= 1)
        material.ior = (float)fmin(ior, most_ior);
    vec3 emission = vec3_min(definition->values[MTL_KE], vec3_scale(white, most_emission));
    vec3_store_floats(map_factor(definition, MTL_MAP_KE, emission), material.emission);

    vec3 diffuse = map_factor(definition, MTL_MAP_KD, color_or(definition, MTL_KD, black));
    /* Where the texture is missing, its black factor would hide the model. */
    if (vec3_largest(diffuse) == 0 &&
        (!has(definition, MTL_KD) || definition->maps[MTL_MAP_KD].file.length))
        diffuse = vec3_from_floats(material.color);
    vec3 through = glass_filter(definition, diffuse);
    double solid = opacity(definition);
    if (vec3_largest(through) == 0)
        material.alpha = (float)solid;
    else if (solid < 1)
        through = vec3_scale(through, 1 - solid);
    material.alpha_mode = material.alpha < 1 ? PHOTIC_BLEND : PHOTIC_OPAQUE;
    (pbr ? set_pbr : set_phong)(definition, diffuse, through, &material);
    return material;
}

static photic_texture make_texture(const mtl_map *map) {
    const char *letters = "rgbm", *letter = map->channel ? strchr(letters, map->channel) : NULL;
    photic_wrap wrap = map->clamp ? PHOTIC_CLAMP : PHOTIC_REPEAT;
    return (photic_texture){.image = map->image,
                            .channel = letter ? (uint32_t)(letter - letters) : 0,
                            .wrap = {wrap, wrap},
                            .transform = {(float)map->scale.x, 0, (float)map->offset.x, 0,
                                          (float)map->scale.y, (float)map->offset.y}};
}

static void set_cut_out(const mtl_definition *definition, image_use *images,
                        const photic_scene *scene, photic_material *material) {
    const mtl_map *color = &definition->maps[MTL_MAP_KD], *alpha = &definition->maps[MTL_MAP_D];
    photic_alpha_mode mode = PHOTIC_OPAQUE;
    if (alpha->image >= 0 && (alpha->image != color->image || alpha->channel)) {
        const image_use *facts = image_examine(scene, images, alpha->image);
        photic_texture texture = make_texture(alpha);
        if (!alpha->channel && facts->has_alpha)
            texture.channel = ALPHA_CHANNEL;
        /* The colour map's alpha counts already. */
        if (alpha->image != color->image || texture.channel != ALPHA_CHANNEL)
            material->maps[PHOTIC_MAP_ALPHA] = texture;
        mode = facts->modes[texture.channel];
    } else if (color->image >= 0) {
        /* Without map_d, a smooth alpha may hold anything, such as gloss. */
        const image_use *facts = image_examine(scene, images, color->image);
        if (facts->has_alpha && (alpha->image >= 0 || facts->modes[ALPHA_CHANNEL] == PHOTIC_MASK))
            mode = facts->modes[ALPHA_CHANNEL];
    }
    if (material->alpha_mode == PHOTIC_OPAQUE)
        material->alpha_mode = mode;
}

static photic_status set_normal_map(const mtl_definition *definition, image_use *images,
                                    photic_scene *scene, photic_material *material,
                                    photic_error *error) {
    bool bump = !has_map(definition, MTL_MAP_NORMAL);
    const mtl_map *map = &definition->maps[bump ? MTL_MAP_BUMP : MTL_MAP_NORMAL];
    if (map->image < 0)
        return PHOTIC_OK;
    photic_texture *texture = &material->maps[PHOTIC_MAP_NORMAL];
    *texture = make_texture(map);
    material->normal_scale = (float)map->bump_scale;
    if (!bump || image_examine(scene, images, map->image)->holds_normals)
        return PHOTIC_OK;
    return image_heights_to_normals(scene, images, material, error);
}

photic_status mtl_make_material(const mtl_definition *definition, image_use *images,
                                photic_scene *scene, photic_material *material,
                                photic_error *error) {
    static const struct {
        mtl_map_key from;
        photic_map to;
    } plain_maps[] = {{MTL_MAP_KD, PHOTIC_MAP_COLOR},
                      {MTL_MAP_KS, PHOTIC_MAP_SPECULAR_COLOR},
                      {MTL_MAP_KE, PHOTIC_MAP_EMISSION},
                      {MTL_MAP_PR, PHOTIC_MAP_ROUGHNESS},
                      {MTL_MAP_PM, PHOTIC_MAP_METALLIC}};
    *material = make_surface(definition);
    for (size_t i = 0; i < COUNT_OF(plain_maps); i++)
        if (has_map(definition, plain_maps[i].from))
            material->maps[plain_maps[i].to] = make_texture(&definition->maps[plain_maps[i].from]);
    set_cut_out(definition, images, scene, material);
    return set_normal_map(definition, images, scene, material, error);
}
