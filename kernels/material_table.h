/* The fields and maps of photic_material, for the host and the kernels. From these two tables come
 * the defaults, the checks, the scene file's keys, the fingerprint and the device's record.
 * Fingerprints follow the order of the rows, so new rows go last. */
#ifndef PHOTIC_KERNELS_MATERIAL_TABLE_H
#define PHOTIC_KERNELS_MATERIAL_TABLE_H

/* FIELD(kind, name, scene file's key, types that have it, default, range, when it is hashed).
 * scene/material.h says what the words mean. */
#define MATERIAL_FIELDS(FIELD)                                                                     \
    FIELD(COLOR, color, "base_color", ANY, 1, AMOUNT, ALWAYS)                                      \
    FIELD(COLOR, emission, "emission", LIT, 0, AMOUNT, ALWAYS)                                     \
    FIELD(FLAG, one_sided, "one_sided", LIT, 0, SHARE, ALWAYS)                                     \
    FIELD(FLAG, hide_back, "hide_back", ANY, 0, SHARE, ALWAYS)                                     \
    FIELD(NUMBER, ior, "ior", LIT, 1.5, INDEX, ALWAYS)                                             \
    FIELD(MODE, alpha_mode, "alpha_mode", ANY, 0, ALPHA_MODE, ALWAYS)                              \
    FIELD(NUMBER, alpha, "alpha", ANY, 1, SHARE, ALWAYS)                                           \
    FIELD(NUMBER, alpha_cutoff, "alpha_cutoff", ANY, 0.5, AMOUNT, ALWAYS)                          \
    FIELD(NUMBER, normal_scale, "normal_scale", LIT, 1, SIGNED, WITH_MAPS)                         \
    FIELD(NUMBER, occlusion_strength, "occlusion_strength", LIT, 1, SHARE, WITH_MAPS)              \
    FIELD(COLOR, ambient, "ambient", PHONG, 1, AMOUNT, BY_TYPE)                                    \
    FIELD(COLOR, specular, "specular", PHONG, 0, AMOUNT, BY_TYPE)                                  \
    FIELD(NUMBER, shininess, "shininess", PHONG, 32, AMOUNT, BY_TYPE)                              \
    FIELD(COLOR, reflection, "reflection", PHONG, 0, AMOUNT, BY_TYPE)                              \
    FIELD(COLOR, transmission, "transmission", PHONG, 0, AMOUNT, BY_TYPE)                          \
    FIELD(NUMBER, metallic, "metallic", PBR, 0, SHARE, BY_TYPE)                                    \
    FIELD(NUMBER, roughness, "roughness", PBR, 0.5, SHARE, BY_TYPE)                                \
    FIELD(NUMBER, specular_weight, "specular", PBR, 1, SHARE, BY_TYPE)                             \
    FIELD(COLOR, specular_color, "specular_color", PBR, 1, AMOUNT, BY_TYPE)                        \
    FIELD(NUMBER, transmission_weight, "transmission", PBR, 0, SHARE, BY_TYPE)                     \
    FIELD(COLOR, absorption, "absorption", PBR, 0, AMOUNT, BY_TYPE)                                \
    FIELD(FLAG, thin_walled, "thin_walled", PBR, 0, SHARE, BY_TYPE)

/* MAP(name, scene file's key, types that have it, the channel where glTF keeps it), in the order
 * of photic_map. */
#define MATERIAL_MAPS(MAP)                                                                         \
    MAP(COLOR, "base_color_texture", ANY, 0)                                                       \
    MAP(EMISSION, "emission_texture", LIT, 0)                                                      \
    MAP(SPECULAR_COLOR, "specular_color_texture", LIT, 0)                                          \
    MAP(NORMAL, "normal_texture", LIT, 0)                                                          \
    MAP(ALPHA, "alpha_texture", ANY, 0)                                                            \
    MAP(METALLIC, "metallic_texture", PBR, 2)                                                      \
    MAP(ROUGHNESS, "roughness_texture", PBR, 1)                                                    \
    MAP(SPECULAR_WEIGHT, "specular_texture", PBR, 3)                                               \
    MAP(TRANSMISSION_WEIGHT, "transmission_texture", PBR, 0)                                       \
    MAP(OCCLUSION, "occlusion_texture", LIT, 0)

#endif
