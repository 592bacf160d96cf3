/* The parts of the PLY reader: the header, and the records that it describes. */
#ifndef PHOTIC_LOAD_PLY_PLY_H
#define PHOTIC_LOAD_PLY_PLY_H

#include "load/common/mesh.h"

typedef enum ply_type {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_INT64,
    PLY_UINT64,
    PLY_FLOAT32,
    PLY_FLOAT64
} ply_type;

static inline size_t ply_type_size(ply_type type) {
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

/* What a property means to us. */
typedef enum ply_role {
    PLY_X,
    PLY_NORMAL = PLY_X + 3,
    PLY_COLOR = PLY_NORMAL + 3,
    PLY_SPLAT_COLOR = PLY_COLOR + 3, /* the constant spherical harmonic of a Gaussian splat */
    PLY_UV = PLY_SPLAT_COLOR + 3,
    PLY_TEXTURE_NUMBER = PLY_UV + 2,
    PLY_END, /* the two of an edge */
    PLY_RADIUS = PLY_END + 2,
    PLY_VALUE,   /* that colours the vertices, unless it has another role */
    PLY_CORNERS, /* this and the next are lists */
    PLY_CORNER_UVS,
    PLY_UNUSED,
    PLY_ROLES
} ply_role;

typedef struct ply_property {
    text_span name;
    ply_role role;
    ply_type type, length_type;
    bool is_list;
} ply_property;

typedef enum ply_kind {
    PLY_VERTICES,
    PLY_FACES,
    PLY_STRIPS,
    PLY_EDGES,
    PLY_OTHER
} ply_kind;

typedef struct ply_element {
    text_span name;
    ply_kind kind;
    size_t count;
    ARRAY(ply_property) properties;
    uint32_t roles;    /* a bit for each that is present */
    size_t lists_end;  /* the number of properties up to the last list */
    size_t least_size; /* of a binary record, with empty lists */
    float full_color;  /* for mesh_convert_colors */
} ply_element;

typedef struct ply_header {
    text_file text; /* the header, and for a text file the records too */
    bool binary, swapped;
    ARRAY(ply_element) elements;
    const ply_element *vertices, *faces, *edges; /* there may be only vertices */
    ARRAY(text_span) textures;
    ply_role colored_role; /* of the property that colours the vertices, or PLY_UNUSED */
    const char *body, *body_end;
} ply_header;

static inline bool ply_has(const ply_element *element, ply_role first, int count) {
    uint32_t wanted = ((1U << count) - 1) << first;
    return element && (element->roles & wanted) == wanted;
}

photic_status ply_header_read(model_source *source, ply_header *header, photic_error *error);
void ply_header_release(ply_header *header);

/* A mesh without its runs, and what the records say of them. The arrays may be NULL. */
typedef struct ply_content {
    mesh mesh;
    float *srgb; /* 3 a vertex, or 3 a face when the mesh has corners for colours */
    float *edge_srgb;
    ply_role value_role;     /* of the property that colours the vertices */
    uint32_t *face_textures; /* positions in the header's list */
} ply_content;

void ply_content_release(ply_content *content);

typedef enum ply_layout {
    PLY_BINARY,
    PLY_LINES,    /* a record on each line */
    PLY_FREE_TEXT /* line ends count as blanks */
} ply_layout;

photic_status ply_records_read(const ply_header *header, ply_layout layout, ply_content *content,
                               photic_error *error);

#endif
