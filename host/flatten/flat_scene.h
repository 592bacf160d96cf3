/* A scene as the kernels read it, and the steps that make it. */
#ifndef PHOTIC_FLATTEN_FLAT_SCENE_H
#define PHOTIC_FLATTEN_FLAT_SCENE_H

#include "bvh/bvh.h"
#include "flatten/flatten.h"
#include "layout.h"

/* In the order of the kernels' SCENE_PARAMETERS. */
typedef enum scene_buffer {
    BUFFER_NODES,
    BUFFER_LEAVES,
    BUFFER_PLACEMENTS,
    BUFFER_PARTS,
    BUFFER_SHAPES,
    BUFFER_MATERIALS,
    BUFFER_WORDS,
    BUFFER_TEXELS,
    SCENE_BUFFERS
} scene_buffer;

typedef struct memory_block {
    void *bytes;
    size_t size;
} memory_block;

/* Where floats serve best: (point - center) * scale. The scale is a power of two and the centre a
 * round number, so that points on a grid stay on one. */
typedef struct space {
    vec3 center;
    double scale;
} space;

static inline vec3 space_point(space space, vec3 point) {
    return vec3_scale(vec3_sub(point, space.center), space.scale);
}

/* For a run of instances, or with `instances` NULL, for a run of shapes where they are. */
space space_for(const photic_scene *scene, const instance *instances, size_t first, size_t count);
transform space_transform(space space);

struct flat_scene {
    const photic_scene *scene;
    photic_layout layout;
    space space;
    memory_block buffers[SCENE_BUFFERS];
    size_t word_capacity, attribute_bytes;
    uint32_t root;
    uint32_t features;        /* the FEATURE_ bits of what it has */
    uint32_t emitters;        /* the offset in words of their table, or NONE */
    double emitted_power;     /* radiance times area, in device space */
    ARRAY(float) albedo_iors; /* what each albedo table is for; empty when none is needed */
};

/* Allocates a buffer of `count` items. */
photic_status flat_allocate(flat_scene *flat, scene_buffer buffer, size_t count, size_t size,
                            photic_error *error);

/* Makes room at the end of the words. That moves them, so hold offsets and not pointers. */
photic_status flat_add_words(flat_scene *flat, size_t count, uint32_t *offset, photic_error *error);

static inline uint32_t *flat_words(const flat_scene *flat, uint32_t offset) {
    return (uint32_t *)flat->buffers[BUFFER_WORDS].bytes + offset;
}

/* A shape as it lies in the leaves of a tree. */
typedef struct leaf_shape {
    const shape *shape;
    transform to_leaves;
    uint32_t part; /* counted from the tree's first */
} leaf_shape;

/* The corner of the shape's triangle that the leaves hold as `corner`. A mirroring transform would
 * turn the triangle inside out, so two corners change places. */
static inline int leaf_corner(const leaf_shape *placed, int corner) {
    return corner && placed->shape->indices && transform_determinant(&placed->to_leaves) < 0
               ? 3 - corner
               : corner;
}

static inline void leaf_vertex(const leaf_shape *placed, size_t vertex, float out[3]) {
    vec3_store_floats(transform_point(&placed->to_leaves, shape_position(placed->shape, vertex)),
                      out);
}

/* The transform of a shape of solids scales evenly. */
static inline float leaf_radius(const leaf_shape *placed, size_t index) {
    return (float)(placed->shape->radii[index] *
                   vec3_length(transform_column(&placed->to_leaves, 0)));
}

/* A run of shapes with a tree of its own. */
typedef struct prototype {
    uint32_t first_shape, shape_count;
    space space;
} prototype;

/* An instance that is kept as one, rather than copied into the world's tree. */
typedef struct prototype_use {
    uint32_t prototype, placement;
    transform to_world; /* from the prototype's space to device space */
} prototype_use;

/* Which geometry goes into which tree. */
typedef struct scene_plan {
    ARRAY(leaf_shape) copies; /* the shapes in the world's tree */
    ARRAY(prototype) prototypes;
    ARRAY(prototype_use) uses;
} scene_plan;

static inline leaf_shape prototype_shape(const photic_scene *scene, const prototype *prototype,
                                         uint32_t index) {
    return (leaf_shape){&scene->shapes.items[prototype->first_shape + index],
                        space_transform(prototype->space), index};
}

/* The steps, in order. */
photic_status flatten_materials(flat_scene *flat, photic_error *error);
photic_status flatten_attributes(flat_scene *flat, photic_error *error);
photic_status flatten_parts(flat_scene *flat, scene_plan *plan, photic_error *error);
photic_status flatten_emitters(flat_scene *flat, const scene_plan *plan, photic_error *error);
photic_status flatten_trees(flat_scene *flat, const scene_plan *plan, double expected_rays,
                            photic_error *error);

static inline bool shape_has_attributes(const shape *shape) {
    return shape->normals || shape->tangents || shape->uvs[0] || shape->uvs[1] || shape->colors;
}

/* The PART_ flags that come from a material and a shape. */
uint32_t material_part_flags(const photic_material *material, const shape *shape);

#endif
