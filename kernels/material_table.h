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
    FIELD(FLAG, thin_walled, "thin_walled", PBR, 0, SHARE, BY_TYPE)                                \
    FIELD(NUMBER, clearcoat, "clearcoat", PBR, 0, SHARE, IF_SET)                                   \
    FIELD(NUMBER, clearcoat_roughness, "clearcoat_roughness", PBR, 0, SHARE, IF_SET)               \
    FIELD(NUMBER, clearcoat_normal_scale, "clearcoat_normal_scale", PBR, 1, SIGNED, IF_SET)        \
    FIELD(COLOR, sheen_color, "sheen_color", PBR, 0, SHARE, IF_SET)                                \
    FIELD(NUMBER, sheen_roughness, "sheen_roughness", PBR, 0, SHARE, IF_SET)                       \
    FIELD(NUMBER, iridescence, "iridescence", PBR, 0, SHARE, IF_SET)                               \
    FIELD(NUMBER, iridescence_ior, "iridescence_ior", PBR, 1.3, DENSER, IF_SET)                    \
    FIELD(NUMBER, iridescence_thickness, "iridescence_thickness", PBR, 400, NANOMETRES, IF_SET)    \
    FIELD(NUMBER, iridescence_thickness_min, "iridescence_thickness_min", PBR, 100, NANOMETRES,    \
          IF_SET)                                                                                  \
    FIELD(COLOR, diffuse_transmission_color, "diffuse_transmission_color", PBR, 1, AMOUNT, IF_SET) \
    FIELD(NUMBER, diffuse_transmission, "diffuse_transmission", PBR, 0, SHARE, IF_SET)             \
    FIELD(NUMBER, anisotropy, "anisotropy", PBR, 0, SHARE, IF_SET)                                 \
    FIELD(NUMBER, anisotropy_rotation, "anisotropy_rotation", PBR, 0, SIGNED, IF_SET)              \
    FIELD(NUMBER, dispersion, "dispersion", PBR, 0, AMOUNT, IF_SET)

/* MAP(name, scene file's key, types that have it, the channel where glTF keeps it or SRGB for a
 * colour), in the order of photic_map. */
#define MATERIAL_MAPS(MAP)                                                                         \
    MAP(COLOR, "base_color_texture", ANY, SRGB)                                                    \
    MAP(EMISSION, "emission_texture", LIT, SRGB)                                                   \
    MAP(SPECULAR_COLOR, "specular_color_texture", LIT, SRGB)                                       \
    MAP(NORMAL, "normal_texture", LIT, 0)                                                          \
    MAP(ALPHA, "alpha_texture", ANY, 0)                                                            \
    MAP(METALLIC, "metallic_texture", PBR, 2)                                                      \
    MAP(ROUGHNESS, "roughness_texture", PBR, 1)                                                    \
    MAP(SPECULAR_WEIGHT, "specular_texture", PBR, 3)                                               \
    MAP(TRANSMISSION_WEIGHT, "transmission_texture", PBR, 0)                                       \
    MAP(OCCLUSION, "occlusion_texture", LIT, 0)                                                    \
    MAP(CLEARCOAT, "clearcoat_texture", PBR, 0)                                                    \
    MAP(CLEARCOAT_ROUGHNESS, "clearcoat_roughness_texture", PBR, 1)                                \
    MAP(CLEARCOAT_NORMAL, "clearcoat_normal_texture", PBR, 0)                                      \
    MAP(SHEEN_COLOR, "sheen_color_texture", PBR, SRGB)                                             \
    MAP(SHEEN_ROUGHNESS, "sheen_roughness_texture", PBR, 3)                                        \
    MAP(IRIDESCENCE, "iridescence_texture", PBR, 0)                                                \
    MAP(IRIDESCENCE_THICKNESS, "iridescence_thickness_texture", PBR, 1)                            \
    MAP(ANISOTROPY, "anisotropy_texture", PBR, 0)                                                  \
    MAP(DIFFUSE_TRANSMISSION, "diffuse_transmission_texture", PBR, 3)                              \
    MAP(DIFFUSE_TRANSMISSION_COLOR, "diffuse_transmission_color_texture", PBR, SRGB)

#endif
