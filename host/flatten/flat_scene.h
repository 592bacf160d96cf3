/* A scene as the kernels read it, and the steps that keep it up to date. */
#ifndef PHOTIC_FLATTEN_FLAT_SCENE_H
#define PHOTIC_FLATTEN_FLAT_SCENE_H

#include "flatten/flatten.h"
#include "flatten/plan.h"
#include "scene/mipmaps.h"
#include "scene/texels.h"

#define BUFFER_NUMBER(NAME, name, type) BUFFER_##NAME
typedef enum scene_buffer {
    SCENE_BUFFER_LIST(BUFFER_NUMBER, COMMA),
    SCENE_BUFFERS
} scene_buffer;

typedef struct memory_block {
    void *bytes;
    size_t size;
} memory_block;

typedef struct flat_shape {
    uint64_t added; /* as the shape's, by which it is known again */
    byte_range attributes;
    bool has_attributes, is_hollow; /* which its parts' flags depend on */
    uint8_t wanted_tangents;        /* so does this: see scene/tangents.h */
    prototype *prototypes;          /* of the runs that start at it */
} flat_shape;

typedef struct flat_mipmaps {
    mipmap_source source;
    byte_range range;
    bool is_used;
} flat_mipmaps;

/* What one view has to itself, beside its placements. */
typedef struct flat_world {
    planted_tree loose;
    byte_range join;
    uint32_t root;
} flat_world;

/* Some neighbouring primitives of a glowing part. */
typedef struct flat_patch {
    uint32_t part, table;
    double power; /* radiance times area, in the leaves' space as the centre is */
    vec3 center;
} flat_patch;

struct flat_scene {
    const photic_scene *scene;
    uint64_t revision; /* of the scene that it shows; 0 until it shows any */
    photic_layout layout;
    double expected_rays;
    space space;
    flat_buffer buffers[SCENE_BUFFERS];
    uint32_t root;
    /* The FEATURE_ bits of all that it has ever had, so that edits do not swap programs to and fro.
     */
    uint32_t features;
    uint32_t emitters;    /* the offset of their table, or NONE */
    double emitted_power; /* radiance times area, in device space */
    ARRAY(flat_patch) patches;
    box3 source_boxes[EMITTER_SOURCES];   /* of their patches' centres */
    size_t material_count, material_room; /* the second has place for their records */
    ARRAY(float) albedo_iors; /* what each albedo table is for; empty when none is needed */

    ARRAY(flat_shape) shapes;
    ARRAY(flat_mipmaps) mipmaps;
    /* BUFFER_TEXELS is borrowed from the first. A CPU device works in the second until its update.
     */
    texel_block *texels, *retired_texels;
    bool anchors_may_move;
    scene_plan plan;
    planted_tree still, loose;
    bool keeps_objects_whole, needs_new_still; /* see flat_scene_keep_objects_whole */
    byte_range join;                           /* the node above those two, if there are both */

    view_window window;       /* has a posing only until the next update has ended */
    ARRAY(flat_world) worlds; /* from the window's first view on */
};

/* What is to be made anew. Each step may add to the work of those after it. */
typedef struct flat_update {
    bool layout; /* the list of instances, their placements, and the loose tree */
    bool still, materials, parts, emitters, sources;
    change_lists changes; /* with `layout`, its instances include all that are loose */
    ARRAY(planted_tree *) unplanted;
    ARRAY(part_run) thawed; /* the parts that leave the still tree */
} flat_update;

/* The steps, in order. */
void flatten_images(flat_scene *flat);
photic_status flatten_attributes(flat_scene *flat, flat_update *update, photic_error *error);
photic_status plan_update(flat_scene *flat, flat_update *update, photic_error *error);
photic_status flatten_materials(flat_scene *flat, const flat_update *update, photic_error *error);
photic_status flatten_parts(flat_scene *flat, flat_update *update, photic_error *error);
photic_status flatten_trees(flat_scene *flat, flat_update *update, photic_error *error);
photic_status flatten_anchors(flat_scene *flat, photic_error *error);
photic_status flatten_emitters(flat_scene *flat, photic_error *error);
photic_status flatten_sources(flat_scene *flat, photic_error *error);
photic_status flatten_worlds(flat_scene *flat, flat_update *update, photic_error *error);
/* Before all of those. */
photic_status flat_drop_worlds(flat_scene *flat, photic_error *error);
/* And those of flatten_materials and flatten_trees. */
photic_status flatten_mipmaps(flat_scene *flat, photic_error *error);
photic_status flatten_prototypes(flat_scene *flat, flat_update *update, photic_error *error);
photic_status flatten_placements(flat_scene *flat, const flat_update *update, photic_error *error);
photic_status prune_still(flat_scene *flat, flat_update *update, photic_error *error);

static inline bool flat_is_behind(const flat_scene *flat, scene_aspect aspect) {
    return flat->revision == 0 || flat->scene->revisions[aspect] > flat->revision;
}

/* Those that the update has to look at. */
static inline index_set changed_instances(const flat_scene *flat, const flat_update *update) {
    return changes_among(&update->changes, &update->changes.instances,
                         flat->scene->instances.count);
}

/* Makes room to write a buffer of `count` items whole. */
static inline photic_status flat_allocate(flat_scene *flat, scene_buffer buffer, size_t count,
                                          size_t size, photic_error *error) {
    return buffer_rewrite(&flat->buffers[buffer], count * size, error);
}

static inline void flat_touch(flat_scene *flat, scene_buffer buffer, size_t first, size_t count,
                              size_t size) {
    buffer_touch(&flat->buffers[buffer], (byte_range){first * size, (first + count) * size});
}

/* Makes room for `total` words, and begins an empty buffer with `lead` zeros. */
static inline photic_status flat_start_words(flat_scene *flat, scene_buffer buffer, size_t total,
                                             size_t lead, photic_error *error) {
    flat_buffer *words = &flat->buffers[buffer];
    TRY(buffer_reserve(words, total * sizeof(uint32_t), error));
    if (words->size)
        return PHOTIC_OK;
    TRY(buffer_rewrite(words, lead * sizeof(uint32_t), error));
    memset(words->bytes, 0, words->size);
    return PHOTIC_OK;
}

static inline part_record *flat_part(const flat_scene *flat, size_t index) {
    return (part_record *)flat->buffers[BUFFER_PARTS].bytes + index;
}

static inline bool flat_material_glows(const flat_scene *flat, uint32_t material) {
    const material_record *materials = flat->buffers[BUFFER_MATERIALS].bytes;
    return materials[2 * (size_t)material].flags & MATERIAL_GLOWS;
}

static inline placement_record *flat_placement(const flat_scene *flat, size_t index) {
    return (placement_record *)flat->buffers[BUFFER_PLACEMENTS].bytes + index;
}

/* How far a view's placements of the posed instances lie past the scene's own, which come last. */
static inline uint32_t flat_world_shift(const flat_scene *flat, uint32_t view) {
    return (view - flat->window.first + 1) * flat->plan.posed_count;
}

static inline tree_ground flat_ground(flat_scene *flat) {
    return (tree_ground){tree_layout_of(flat->layout), &flat->buffers[BUFFER_NODES],
                         &flat->buffers[BUFFER_LEAVES]};
}

static inline scene_detail flat_detail(const flat_scene *flat) {
    return detail_of(flat->scene, 2 * flat->plan.reach / flat->space.scale);
}

/* What the expected rays repay. */
bvh_effort flat_effort(const flat_scene *flat);
/* Has a tree planted if it was just built, or sent if it was refitted. */
photic_status flat_note_tree(flat_scene *flat, planted_tree *tree, flat_update *update,
                             photic_error *error);
/* Sets the root over the still tree and a loose one. `node` holds the room that this takes. */
photic_status flat_join(flat_scene *flat, const planted_tree *loose, byte_range *node,
                        uint32_t *root, photic_error *error);

/* Shape number `index` of an instance that is copied into the still tree. */
static inline leaf_shape copied_shape(const flat_scene *flat, size_t instance, uint32_t index) {
    const struct instance *placed = &flat->scene->instances.items[instance];
    transform into_space = space_transform(flat->space);
    const shape *shape = &flat->scene->shapes.items[placed->first_shape + index];
    return (leaf_shape){shape, transform_compose(&into_space, &placed->to_world),
                        flat->plan.instances.items[instance].first_part + index,
                        .material = instance_material(placed, shape)};
}

/* From the prototype's space to device space, for an instance with this transform. */
transform prototype_to_device(const flat_scene *flat, const prototype *prototype,
                              const transform *to_world);
/* False if the transform has no inverse in device space. */
bool write_placement(const flat_scene *flat, const planned_instance *planned,
                     const transform *to_world, placement_record *record);
#define FAIL_TOO_SMALL(error)                                                                      \
    FAIL_INPUT(error, "an object is too small to place in a scene of this size")

/* Adds to the update what a loose instance that has moved or been deformed needs, if it glows. */
void note_moved_emitter(const flat_scene *flat, uint32_t instance, flat_update *update);
/* The room that flatten_sources needs from `emitters` on. */
size_t emitter_source_words(size_t patches);

static inline bool shape_has_attributes(const shape *shape) {
    return shape->normals || shape->tangents || shape->uvs[0] || shape->uvs[1] || shape->colors;
}

/* After scene_find_skins: see layout.h. The block is to be freed, and empty if no face has one. */
photic_status flat_face_roles(const flat_scene *flat, memory_block *roles, photic_error *error);

/* In words. It is 0 for a map that needs none. */
uint32_t flat_mipmaps_offset(const flat_scene *flat, mipmap_source source);

/* The PART_ flags that come from a material and a shape. */
uint32_t material_part_flags(const photic_material *material, const shape *shape);
/* The FEATURE_ bits that a material needs, beyond those of its parts' flags. */
uint32_t material_features(const photic_material *m);

#endif
