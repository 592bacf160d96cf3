/* How the host lays out data for the kernels. Valid as C and as OpenCL C: every field has 32 bits,
 * and both compilers check the sizes. Lengths are in device space, which is the scene moved near
 * the origin and scaled to about unit size. */
#ifndef PHOTIC_KERNELS_LAYOUT_H
#define PHOTIC_KERNELS_LAYOUT_H

#define CHECK_SIZE(type, bytes) typedef char type##_size_check[sizeof(type) == (bytes) ? 1 : -1]

#define NONE 0xFFFFFFFFU

/* What a scene may have. A program is compiled with a set of these as FEATURES, and holds no code
 * for the others. */
#define FEATURE_SOLIDS SOLID_BITS /* each kind has its own KIND_BIT */
#define FEATURE_ANCHORS 1U
#define FEATURE_INSTANCES 2U
#define FEATURE_MAPS 4U
#define FEATURE_HIDDEN_BACKS 8U
#define FEATURE_CUT_OUTS 16U
#define FEATURE_BLENDING 32U
#define FEATURE_GLASS 64U
#define FEATURE_MIRRORS 128U /* phong sends on mirror or glass rays */
#define FEATURE_FLOOR 256U   /* of a view */
#define FEATURE_POSES 512U   /* of a view: a world of its own */
#define FEATURE_CLEARCOAT 0x10000U
#define FEATURE_SHEEN 0x20000U
#define FEATURE_IRIDESCENCE 0x40000U
#define FEATURE_ANISOTROPY 0x80000U
#define FEATURE_TRANSLUCENCY 0x100000U
#define FEATURE_WARP 0x800000U /* of a view: distortion, or a fisheye or equirectangular lens */
#define FEATURE_VEILS 0x200000U
#define FEATURE_DISPERSION 0x400000U
#define FEATURE_LACE 0x40000000U /* for phong only */
#define FEATURE_FROST 0x400U     /* rough glass, for phong only */
#define HAS(feature) ((FEATURES & FEATURE_##feature) != 0)

/* ---- Primitives ---- */

/* The table of kinds: X(name, kind, numbers, what else the caller gives). A primitive's numbers
 * are its corners, and then the radius of a solid. They come in rows of three. */
#define KIND_TRIANGLE 0U
#define KIND_SPHERE 1U
#define KIND_CAPSULE 2U
#define KINDS 3U
#define FOR_EACH_SOLID(X, given) X(sphere, KIND_SPHERE, 4, given) X(capsule, KIND_CAPSULE, 7, given)
#define FOR_EACH_KIND(X, given) X(triangle, KIND_TRIANGLE, 9, given) FOR_EACH_SOLID(X, given)
#define MOST_NUMBERS 9

#define KIND_BIT(kind) (0x1000000U << (kind))
#define SOLID_BITS (KIND_BIT(KINDS) - KIND_BIT(1))

#define NUMBERS_IF(name, kind, numbers, asked) (asked) == (kind) ? (numbers):
static inline unsigned kind_numbers(unsigned kind) {
    return FOR_EACH_SOLID(NUMBERS_IF, kind) MOST_NUMBERS;
}

static inline unsigned kind_rows(unsigned kind) {
    return (kind_numbers(kind) + 2) / 3;
}

/* The scene's buffers, apart by how long their content lasts: the name on the host, the name in the
 * kernels, and what these read it as. Trees are integers, since a device may flush floats. */
/* clang-format off */
#define SCENE_BUFFER_LIST(X, AND) \
    X(NODES, nodes, uint4) AND() \
    X(LEAVES, leaves, uint4) AND() \
    X(PLACEMENTS, placements, placement_record) AND() \
    X(PARTS, parts, part_record) AND() \
    X(SHAPES, shapes, shape_record) AND() \
    X(ATTRIBUTES, attributes, uint) AND() \
    X(MATERIALS, materials, material_record) AND() \
    X(EMITTERS, emitters, uint) AND() \
    X(ANCHORS, anchors, anchor_record) AND() \
    X(MIPMAPS, mipmaps, uint) AND() \
    X(TEXELS, texels, uint)
/* clang-format on */
#define COMMA() ,
#define SEMICOLON() ;

/* ---- Trees ---- */

/* The top three bits of a child word are 0 for a node, which leaves room for five kinds of leaf.
 * The rest are the node's index, the leaf's offset in rows, or an instance's placement. */
#define CHILD_INDEX 0x1FFFFFFFU
#define CHILD_LEAF(kind) (((kind) + 1U) << 29)
#define CHILD_KIND(child) (((child) >> 29) - 1U)
#define CHILD_EMPTY CHILD_LEAF(KIND_TRIANGLE) /* holds nothing; stands in for missing children */
#define CHILD_INSTANCE 0xC0000000U
#define CHILD_MARKER 0xE0000000U /* only ever on a traversal's stack */
#define LEAF_ROW_BYTES 16

/* The GPU layout. */
typedef struct pair_node {
    float xy[2][4]; /* each child's low x, high x, low y, high y */
    float z[2][2];
    unsigned children[2], unused[2];
} pair_node;
CHECK_SIZE(pair_node, 64);

/* A leaf is a run of records, each of one primitive's rows. The first row's id is the primitive's,
 * and the second's is its part's, with LAST_RECORD at the leaf's end. */
typedef struct record_row {
    float numbers[3];
    unsigned id;
} record_row;
CHECK_SIZE(record_row, LEAF_ROW_BYTES);
#define LAST_RECORD 0x80000000U

/* The GPU layout's nodes may have a twin each, at the same index, that takes in up to two of its
 * descendants. Byte i of a word of planes, q, puts child i's at origin + scale (1 + q /
 * QUAD_STEPS), which is never inside its true box. */
typedef struct quad_node {
    float origin[3], scale[3];
    unsigned planes[3][2]; /* axis, low or high */
    unsigned children[4];
} quad_node;
CHECK_SIZE(quad_node, sizeof(pair_node));
#define QUAD_STEPS 32768.0f

/* The CPU layout. */
typedef struct wide_node {
    float planes[3][2][8]; /* axis, low or high, child */
    unsigned children[8], unused[8];
} wide_node;
CHECK_SIZE(wide_node, 256);

/* A leaf is one block: a row for each number of its four primitives, filled up with NaN, and then
 * their ids. */
typedef struct block_ids {
    unsigned primitive[4], part[4];
} block_ids;
CHECK_SIZE(block_ids, 2 * LEAF_ROW_BYTES);

/* The most entries that a walk through both levels of trees can stack up. */
#define PAIR_STACK_SIZE 100
#define QUAD_STACK_SIZE 296
#define WIDE_STACK_SIZE 360

/* ---- Surfaces ---- */

/* Rows of affine transforms. An instance's leaves are in its local space. */
typedef struct placement_record {
    float to_world[3][4], to_local[3][4];
    unsigned root, first_part, unused[2];
} placement_record;
CHECK_SIZE(placement_record, 112);

/* A part's flags also hold the KIND_BIT of its primitives. */
#define PART_INSTANCED 2U /* its leaves are in local space */
#define PART_TURNED 4U    /* its normals and tangents need the placement */
#define PART_MIRRORED 8U  /* a copy whose leaves hold corners 0, 2, 1 */
#define PART_HIDES_BACK 16U
#define PART_CUT_OUT 32U
#define PART_BLENDS 64U
#define PART_TRANSMITS 128U
#define PART_HAS_ATTRIBUTES 256U
#define PART_POSED 512U               /* a view may have its own placement for it */
#define PART_CORNER_TANGENTS 0x80000U /* each corner has its own, not each vertex */
#define PART_PANE 0x10000U            /* it transmits, and is thin */
#define PART_VEIL 0x20000U            /* it hides its back, and is no solid */
#define PART_LACE 0x40000U            /* see scene/lace.h */

/* One shape of one instance. Leaves number parts from their placement's first_part. */
typedef struct part_record {
    unsigned flags, shape, material, object, placement;
    unsigned emitter; /* the offset of its listings among the emitters, or NONE */
    unsigned patches; /* the same of its first patch */
    unsigned node;    /* what the `part` pass shows */
} part_record;
CHECK_SIZE(part_record, 32);

/* A vast primitive near the origin, in the world: |curve p|^2 + slope . p + height = 0, with a
 * slope of unit length. The list ends with a part of NONE. */
typedef struct anchor_record {
    unsigned part, primitive;
    float size; /* its largest coordinate */
    float height, slope[3], curve[3][3];
} anchor_record;
CHECK_SIZE(anchor_record, 64);
#define MOST_ANCHORS 32

/* Offsets of a shape's arrays among the attributes, or NONE. Colours are four 16-bit channels. */
typedef struct shape_record {
    unsigned indices, normals, tangents, uvs[2], colors, faces, first_face;
} shape_record;
CHECK_SIZE(shape_record, 32);

/* Kernels read four words at a time, so each shape's attributes, the emitters and the sky end with
 * spare ones. The texels begin with the linear value of each sRGB byte. */
#define SPARE_WORDS 4
#define SRGB_WORDS 256

/* A choice table is its count n, then n + 1 running totals from 0 to CHOICE_TOTAL. */
#define CHOICE_BITS 28
#define CHOICE_TOTAL (1U << CHOICE_BITS)

/* An *indexed* one is searched four entries at a time. It ends with two more of CHOICE_TOTAL. Then
 * come 4 of its totals at even steps of a power of 4, then 16, and so on down to steps of 4. */
static inline unsigned choice_index_words(unsigned count) {
    unsigned words = 0;
    for (unsigned level = 4; level < count; level *= 4)
        words += level;
    return words;
}

static inline unsigned indexed_choice_words(unsigned count) {
    return count + 4 + choice_index_words(count);
}

/* `path` samples light from a *source*: a cluster of emitters, or a tile of the sky. */
#define EMITTER_SOURCES 64
#define SKY_COLUMNS 16
#define SKY_ROWS 8
#define SKY_SOURCES 128 /* their product */

/* The scene's table of emitters, which is indexed, chooses a source. Its table chooses a patch,
 * whose table chooses a primitive. Each is followed by its entries: offsets among the emitters, and
 * lastly indices. */
typedef struct patch_record {
    unsigned part, table, source;
    float chance; /* within the source */
} patch_record;
#define PATCH_WORDS 4

/* Each primitive of a glowing part has one, and then its numbers as in the leaves. */
typedef struct listing_record {
    unsigned patch; /* in words from the part's first */
    float chance;   /* within the patch */
} listing_record;
#define LISTING_WORDS 2

#include "material_layout.h"

/* ---- Views ---- */

#define LIGHT_DIRECTIONAL 1U
#define LIGHT_BEAM 2U
#define LIGHT_CONE 4U
#define LIGHT_RANGE 8U

typedef struct light_record {
    float position[3]; /* or the direction toward a directional light */
    unsigned flags;
    float color[3], ambient;
    float falloff_scale, falloff_offset, falloff_max, cone_scale;
    float beam_direction[3], beam_bias;
    float cone_direction[3], cone_cosine;
    float inverse_range, unused[3];
} light_record;
CHECK_SIZE(light_record, 96);

#define VIEW_SHADOWS 1U
#define VIEW_OCCLUSION 2U
#define VIEW_TRANSPARENT 4U
#define VIEW_BACKDROP 8U
#define VIEW_FLOOR 16U
#define VIEW_LENS 32U
#define VIEW_CENTERED 64U /* one ray through each pixel's centre */
#define VIEW_DISTORTED 0x10000U
#define VIEW_FISHEYE 0x20000U
#define VIEW_EQUIRECTANGULAR 0x40000U
#define VIEW_WARPED (VIEW_DISTORTED | VIEW_FISHEYE | VIEW_EQUIRECTANGULAR)

/* Radii are over the focal length. */
typedef struct warp_record {
    float center[2], scale[2]; /* the axis in pixels from the picture's centre; 1 / fx and 1 / fy */
    float radial[4], tangential[2];
    float fold;   /* the undistorted radius at which the image ends */
    float beyond; /* how far behind the eye a ray starts that is to hit nothing */
} warp_record;

/* From device space to the picture. The flags are this and those of VIEW_WARPED. */
#define PROJECTION_ORTHOGRAPHIC 1U
typedef struct projection_record {
    float rows[3][4]; /* to right, down and forward from the eye */
    warp_record warp;
    unsigned flags, unused[3];
} projection_record;

/* The sky's share of light samples is in sixteenths. */
#define SKY_SHARES 16U

/* A launch's views lie side by side in their buffer, and their lights after them. */
typedef struct view_record {
    /* Rows 0 to 4 weigh 1, the picture's x and y from its centre, and the lens point's x and y.
     * Rays start `skipped` ahead of the eye along the view axis, to be exact from far away. */
    float origin[5][4], direction[5][4];
    float forward[3], skipped;
    warp_record warp; /* under VIEW_WARPED, rows 1 and 2 and direction 0 weigh the bearing */
    float eye[4];     /* homogeneous: an orthographic view's is a direction */
    float ambient[3], ao_distance;
    float backdrop[3], clamp;
    float sky_color[3], floor_fill;
    float sky_axes[3][4];
    float up[3], floor_height;
    unsigned width, height, flags, seed;
    unsigned max_depth, light_count, root, emitters; /* the last is an offset in words, or NONE */
    /* The sky buffer holds RGB floats. An indexed choice table of its tiles follows at
     * sky_tables, and then the offset of each tile's own: one for its rows of cells, and one for
     * each row. */
    unsigned sky_size[2], sky_cells[2]; /* the second is of a tile */
    unsigned sky_tables, sky_share;
    float to_scene_units;
    unsigned lights; /* the offset in bytes from this record */
    /* For this view and then the next: the lens, and how far past a posed part's placement its own
     * lies. */
    projection_record lenses[2];
    unsigned posed_shifts[2];
    unsigned sky_table_words[2]; /* of a table of each of sky_cells */
} view_record;
CHECK_SIZE(view_record, 656);

/* ---- Ray queries ---- */

typedef struct query_record {
    float center[3], scale; /* device = (scene - center) * scale */
    unsigned root, count;
} query_record;
CHECK_SIZE(query_record, 24);

/* How faces count toward a sign. A word for each part is NONE or the offset of its faces' roles,
 * which have two bits each. 0 is for a face that counts as it is. */
#define FACE_REVERSED 1U
#define FACE_SIDELESS 2U
#define FACE_SKIPPED 3U

#endif
