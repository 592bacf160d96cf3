#include "scene/check.h"

#define DEFAULT_IOR 1.5F
/* What a surface of that index reflects when seen head on. */
#define DEFAULT_REFLECTANCE 0.04
#define MOST_IOR 1e4

photic_material photic_material_defaults(photic_material_type type) {
    float grey = type == PHOTIC_MATERIAL_PHONG ? 0.8F : 1;
    photic_material material = {.type = type,
                                .color = {grey, grey, grey},
                                .ior = DEFAULT_IOR,
                                .alpha = 1,
                                .alpha_cutoff = 0.5F,
                                .normal_scale = 1,
                                .occlusion_strength = 1,
                                .ambient = {grey, grey, grey},
                                .shininess = 32,
                                .roughness = 0.5F,
                                .specular_weight = 1,
                                .specular_color = {1, 1, 1}};
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
        material.maps[map] = (photic_texture){.image = -1, .transform = {1, 0, 0, 0, 1, 0}};
    /* The channels where glTF keeps these. */
    material.maps[PHOTIC_MAP_ROUGHNESS].channel = 1;
    material.maps[PHOTIC_MAP_METALLIC].channel = 2;
    material.maps[PHOTIC_MAP_SPECULAR_WEIGHT].channel = 3;
    return material;
}

static photic_status texture_check(const photic_texture *texture, size_t image_count,
                                   photic_error *error) {
    if (texture->image == -1)
        return PHOTIC_OK;
    TRY(check_index("image", (uint32_t)texture->image, image_count, error));
    TRY(check_range("uv_set", texture->uv_set, 0, 1, error));
    TRY(check_range("channel", texture->channel, 0, 3, error));
    for (size_t axis = 0; axis < COUNT_OF(texture->wrap); axis++)
        TRY(check_index("wrap mode", texture->wrap[axis], PHOTIC_MIRROR + 1, error));
    for (size_t entry = 0; entry < COUNT_OF(texture->transform); entry++)
        TRY(check_number("a texture's transform", texture->transform[entry], error));
    return PHOTIC_OK;
}

static photic_status phong_check(const photic_material *material, photic_error *error) {
    TRY(check_color("ambient", vec3_from_floats(material->ambient), error));
    TRY(check_color("specular", vec3_from_floats(material->specular), error));
    TRY(check_amount("shininess", material->shininess, error));
    TRY(check_color("reflection", vec3_from_floats(material->reflection), error));
    return check_color("transmission", vec3_from_floats(material->transmission), error);
}

static photic_status pbr_check(const photic_material *material, photic_error *error) {
    TRY(check_range("metallic", material->metallic, 0, 1, error));
    TRY(check_range("roughness", material->roughness, 0, 1, error));
    TRY(check_range("specular", material->specular_weight, 0, 1, error));
    TRY(check_color("specular_color", vec3_from_floats(material->specular_color), error));
    TRY(check_range("transmission", material->transmission_weight, 0, 1, error));
    return check_color("absorption", vec3_from_floats(material->absorption), error);
}

photic_status material_check(const photic_material *material, size_t image_count,
                             photic_error *error) {
    TRY(check_index("material type", material->type, PHOTIC_MATERIAL_UNLIT + 1, error));
    const char *color = material->type == PHOTIC_MATERIAL_PHONG ? "diffuse" : "base_color";
    TRY(check_color(color, vec3_from_floats(material->color), error));
    TRY(check_color("emission", vec3_from_floats(material->emission), error));
    TRY(check_range("ior", material->ior, 1 / MOST_IOR, MOST_IOR, error));
    TRY(check_index("alpha mode", material->alpha_mode, PHOTIC_BLEND + 1, error));
    TRY(check_range("alpha", material->alpha, 0, 1, error));
    TRY(check_amount("alpha_cutoff", material->alpha_cutoff, error));
    TRY(check_number("normal_scale", material->normal_scale, error));
    TRY(check_range("occlusion_strength", material->occlusion_strength, 0, 1, error));
    TRY(phong_check(material, error));
    TRY(pbr_check(material, error));
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
        TRY(texture_check(&material->maps[map], image_count, error));
    return PHOTIC_OK;
}

static vec3 at_most_white(vec3 color) {
    return vec3_min(color, (vec3){1, 1, 1});
}

/* Makes the coat reflect `reflectance` head on. A faint coat fades at grazing angles too, so that
 * no coat at all is exactly Lambertian. */
static void set_coat(photic_material *pbr, vec3 reflectance) {
    double weight = fmin(1, vec3_largest(reflectance) / DEFAULT_REFLECTANCE);
    pbr->ior = DEFAULT_IOR;
    pbr->specular_weight = (float)weight;
    if (weight > 0)
        vec3_store_floats(vec3_scale(reflectance, 1 / (DEFAULT_REFLECTANCE * weight)),
                          pbr->specular_color);
}

photic_material material_as_pbr(const photic_material *material) {
    if (material->type != PHOTIC_MATERIAL_PHONG)
        return *material;
    photic_material pbr = *material;
    pbr.type = PHOTIC_MATERIAL_PBR;
    pbr.metallic = pbr.roughness = pbr.transmission_weight = 0;
    pbr.thin_walled = false;
    for (int channel = 0; channel < 3; channel++) {
        pbr.absorption[channel] = 0;
        pbr.specular_color[channel] = 1;
    }
    pbr.maps[PHOTIC_MAP_METALLIC].image = pbr.maps[PHOTIC_MAP_ROUGHNESS].image = -1;
    pbr.maps[PHOTIC_MAP_SPECULAR_WEIGHT].image = -1;
    pbr.maps[PHOTIC_MAP_TRANSMISSION_WEIGHT].image = -1;

    vec3 body = vec3_from_floats(material->color);
    vec3 clear = vec3_from_floats(material->transmission);
    vec3 coat = at_most_white(vec3_from_floats(material->reflection));
    if (vec3_largest(clear) > 0) {
        double through = vec3_largest(clear);
        pbr.transmission_weight = (float)(through / (through + vec3_largest(body)));
        pbr.specular_weight = 1;
        body = vec3_add(body, clear);
    } else {
        if (vec3_largest(coat) == 0) {
            /* The GGX lobe of the highlight's width (Walter et al., 2007) and about its peak. */
            double shininess = material->shininess;
            pbr.roughness = (float)pow(2 / (shininess + 2), 0.25);
            coat = vec3_scale(at_most_white(vec3_from_floats(material->specular)),
                              8 / (shininess + 8));
        }
        set_coat(&pbr, coat);
    }
    /* The body gets only the light that the coat lets by, where phong adds the two. */
    double let_by = fmax(1 - vec3_largest(coat), DEFAULT_REFLECTANCE);
    vec3_store_floats(at_most_white(vec3_scale(body, 1 / let_by)), pbr.color);
    return pbr;
}
