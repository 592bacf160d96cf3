/* A 3MF document: the core specification with its materials, production and beam lattice
 * extensions. All parts are parsed first and references are followed afterwards, so their order
 * does not matter. */
#ifndef PHOTIC_LOAD_3MF_DOCUMENT_H
#define PHOTIC_LOAD_3MF_DOCUMENT_H

#include "load/3mf/xml.h"
#include "load/common/mesh.h"
#include "load/common/omissions.h"

/* The kinds of element that hold others, or are resources. */
typedef enum element_kind {
    ELEMENT_MODEL = XML_TOP + 1,
    ELEMENT_RESOURCES,
    ELEMENT_BUILD,
    ELEMENT_OBJECT,
    ELEMENT_MESH,
    ELEMENT_VERTICES,
    ELEMENT_TRIANGLES,
    ELEMENT_LATTICE,
    ELEMENT_BEAMS,
    ELEMENT_COMPONENTS,
    ELEMENT_TEXTURE,
    /* Property groups, and the numbers in each of their rows. Colours are linear. */
    GROUP_BASES,      /* RGBA, and the id of display properties */
    GROUP_COLORS,     /* RGBA */
    GROUP_UVS,        /* u, v */
    GROUP_COMPOSITES, /* the share of each member */
    GROUP_LAYERS,     /* a row number in each member */
    /* Display properties. */
    FINISH_METALLIC,      /* metallic, roughness */
    FINISH_SPECULAR,      /* specular RGBA, glossiness */
    FINISH_TRANSLUCENT,   /* attenuation a metre in RGB, index, roughness */
    FINISH_METALLIC_MAPS, /* one row as FINISH_METALLIC */
    FINISH_SPECULAR_MAPS  /* one row as FINISH_SPECULAR */
} element_kind;

enum {
    GROUP_MEMBERS = 16, /* the most layers, or materials in a composite */
    BASE_FINISH = 4     /* its place in a row */
};

/* The start of each resource. Older files number objects and properties apart. */
typedef struct resource_key {
    const package_part *part;
    uint32_t id;
    size_t line;
} resource_key;

/* Any resource that is not an object. */
typedef struct property_group {
    resource_key key;
    element_kind kind;
    size_t width, count; /* of its rows */
    ARRAY(double) rows;
    name_list names;         /* of base materials */
    uint32_t source, finish; /* ids: its texture or base materials, and its display properties */
    /* The ids of layers or of a finish's two maps, or rows among the source's base materials. */
    double members[GROUP_MEMBERS];
    uint32_t multiplied; /* a bit for each layer that is not mixed */
    double tint[4];      /* of a finish with maps */
    /* A texture. */
    package_part *picture;
    photic_texture map;
    bool ends[2];        /* it is clear beyond its edges */
    uint32_t *materials; /* in the scene, for each row; 0 until one is needed */
} property_group;

typedef struct property_use {
    uint32_t group;   /* an id, or XML_ABSENT */
    uint32_t rows[3]; /* for each corner */
} property_use;

/* A ball is one whose ends are the same. */
typedef struct beam {
    vec3 ends[2];
    double radii[2];
    property_use use;
    uint32_t number; /* in its lattice */
    double span[2];  /* the stretch that is drawn, within 0 to 1 */
} beam;

static inline double beam_radius_at(const beam *beam, double along) {
    return beam->radii[0] + (beam->radii[1] - beam->radii[0]) * along;
}

enum {
    CLIPPING_NONE,
    CLIPPING_INSIDE,
    CLIPPING_OUTSIDE
};

/* In the part's unit. */
typedef struct lattice_defaults {
    double radius, ball_radius, least_length;
    bool has_all_balls;
    property_use use;
} lattice_defaults;

/* A build item or a component. */
typedef struct object_use {
    resource_key key; /* of the object, but for the line */
    const package_part *user;
    transform placement;
    struct document_object *object; /* once it is found */
} object_use;

typedef struct document_object {
    resource_key key;
    char *name;
    bool hidden; /* of the type "other", which slicers give to modifiers */
    ARRAY(double) positions;
    ARRAY(uint32_t) corners;
    property_use own;
    ARRAY(property_use) uses; /* for the triangles up to the last that differs from `own` */
    ARRAY(beam) beams;
    int clipping;     /* of the beams */
    uint32_t clip_id; /* of the object whose mesh does that */
    ARRAY(object_use) components;
    /* What placing it brings. */
    bool surveyed;
    uint32_t height; /* of its tree of components */
    uint64_t instance_count;
    uint32_t first_shape, shape_count;
} document_object;

/* Lengths are in millimetres. */
typedef struct document {
    const model_source *source;
    photic_scene *scene;
    package package;
    ARRAY(size_t) models; /* places among the parts, the root first */
    ARRAY(document_object) objects;
    ARRAY(property_group) groups;
    document_object build; /* its components are the items */
    omissions omitted;
    uint64_t texels_baked;

    const package_part *part; /* the one being parsed */
    double millimetres;       /* its unit */
    lattice_defaults lattice;
} document;

static inline const package_part *document_model(const document *document, size_t index) {
    return &document->package.parts.items[document->models.items[index]];
}

photic_status document_parse(document *document, photic_error *error);
void document_release(document *document);

/* Readies the resources for the next two, and fails on an id that is used twice. */
photic_status document_sort(document *document, photic_error *error);
/* NULL when the part has none with that id. */
document_object *document_find_object(const document *document, const package_part *part,
                                      uint32_t id);
property_group *document_find_group(const document *document, const package_part *part, double id);

/* For document_parse's table. The user is the document. */
xml_handler group_start, group_add_row, lattice_start, lattice_add_beam, lattice_add_ball;

/* The one being parsed. */
static inline document_object *document_last_object(document *document) {
    return &document->objects.items[document->objects.count - 1];
}

/* Reads an attribute that names one of the object's vertices. */
photic_status object_read_vertex(const document_object *object, const xml_element *element,
                                 const char *name, uint32_t *vertex, photic_error *error);

/* Hides the triangles that PrusaSlicer's settings call modifiers. */
photic_status slicer_hide_modifiers(document *document, photic_error *error);

/* The row's numbers, or NULL when there is no such group or row. */
static inline const double *group_row(const property_group *group, double row) {
    return group && row >= 0 && row < (double)group->count
               ? group->rows.items + (size_t)row * group->width
               : NULL;
}

/* In place of a triangle's group, when it is not drawn. */
#define GROUP_HIDDEN (XML_ABSENT - 1)

static inline property_use object_triangle_use(const document_object *object, size_t triangle) {
    return triangle < object->uses.count ? object->uses.items[triangle] : object->own;
}

/* Makes `uses` reach over `count` triangles. False when memory runs out. */
bool object_extend_uses(document_object *object, size_t count);

#endif
