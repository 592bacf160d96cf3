/* The records of materials, and of their maps and media. A part of layout.h, which includes it. */
#ifndef PHOTIC_KERNELS_MATERIAL_LAYOUT_H
#define PHOTIC_KERNELS_MATERIAL_LAYOUT_H

#include "material_table.h"

#define NUMBER_MAP(name, key, types, channel) MAP_##name,
enum {
    MATERIAL_MAPS(NUMBER_MAP) MAP_COUNT
};

#define WRAP_REPEAT 0
#define WRAP_CLAMP 1
#define WRAP_MIRROR 2

typedef struct map_record {
    unsigned first_texel, size[2], wrap[2], uv_set, channel, nearest;
    float u[3];
    unsigned mipmaps; /* their offset in words: see scene/mipmaps.h */
    float v[3];
    unsigned unused;
} map_record;
CHECK_SIZE(map_record, 64);

#define MATERIAL_PBR 1U
#define MATERIAL_UNLIT 2U
#define MATERIAL_ONE_SIDED 4U
#define MATERIAL_THIN 8U
#define MATERIAL_ABSORBS 16U
#define MATERIAL_GLOWS 32U
#define MATERIAL_SENDS_RAYS 64U    /* a phong material that reflects or transmits */
#define MATERIAL_HAS_FACETS 128U   /* a pbr material that is not Lambertian */
#define MATERIAL_PACKS_FACETS 256U /* metallic is the blue, and roughness the green, of one map */
#define MATERIAL_CLEARCOAT 0x200U
#define MATERIAL_SHEEN 0x400U
#define MATERIAL_IRIDESCENT 0x800U
#define MATERIAL_ANISOTROPIC 0x1000U
#define MATERIAL_TRANSLUCENT 0x2000U
#define MATERIAL_CUT_OUT 0x8000U
#define MATERIAL_ALIGNS_ALPHA 0x10000U /* its alpha map covers the texels of its colour map */
#define MATERIAL_DISPERSES 0x20000U
#define MATERIAL_GLASS 0x40000U
#define MATERIAL_BRIGHT_COAT 0x4000U /* it may reflect as much as a metal */

/* A colour starts a quad, and a number may end it. Flags and modes go into the flags above. */
#define DECLARE_COLOR(name) float name[3] __attribute__((aligned(16)));
#define DECLARE_NUMBER(name) float name;
#define DECLARE_FLAG(name)
#define DECLARE_MODE(name)
#define DECLARE_FIELD(kind, name, key, types, initial, range, hashed) DECLARE_##kind(name)

/* Material i is record 2i as given, and record 2i + 1 as `path` renders it. Medium and map
 * records follow them in their buffer, and are counted from its start. */
typedef struct material_record {
    unsigned flags;
    unsigned map_mask, maps; /* a bit for each map; the first of MAP_COUNT map records */
    unsigned albedo_table;
    unsigned medium, media; /* its number, or 0; the first medium record */
    MATERIAL_FIELDS(DECLARE_FIELD)
} material_record;

/* What solid glass is made of. Medium 0 is air. */
#define MEDIUM_BITS 6
#define MOST_MEDIA ((1U << MEDIUM_BITS) - 1)
typedef struct medium_record {
    float absorption[3], ior;
} medium_record;
CHECK_SIZE(medium_record, 16);

/* An albedo table has two floats a cell, by roughness and then by the square root of the view's
 * cosine. Table 0 holds A and B of docs/shading.md; each other holds the albedo of one kind of
 * glass, entering and leaving. In a scene with sheen, table 1 holds its albedo, by the square root
 * of how far its roughness is from the least to 1. */
#define SHEEN_TABLE 1
#define ALBEDO_SIDE 32
#define ALBEDO_CELLS (ALBEDO_SIDE * ALBEDO_SIDE)

#endif
