/* The scene as plain arrays and indices. */
#ifndef PHOTIC_SCENE_SCENE_H
#define PHOTIC_SCENE_SCENE_H

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/vector.h"
#include "image/image.h"
#include "scene/slots.h"

#include <pthread.h>

/* In the order of the kernels' table. All but triangles are solids: the points within a radius of
 * a core, whose corners are vertices that no other primitive shares. */
typedef enum shape_kind {
    SHAPE_TRIANGLES = PHOTIC_TRIANGLES,
    SHAPE_SPHERES = PHOTIC_SPHERES,
    SHAPE_CAPSULES = PHOTIC_CAPSULES,
    SHAPE_KINDS
} shape_kind;

static const struct {
    const char *name, *vertex_name;
    int corners;
} SHAPE_KIND_FACTS[SHAPE_KINDS] = {
    {"triangle", "a coordinate", 3}, {"sphere", "center", 1}, {"capsule", "an end", 2}};

static inline uint64_t kinds_total(const uint64_t counts[SHAPE_KINDS]) {
    uint64_t total = 0;
    for (int kind = 0; kind < SHAPE_KINDS; kind++)
        total += counts[kind];
    return total;
}

/* Primitives of one kind and one material, in their own coordinates. The shape owns its arrays.
 * Triangles have indices and solids have radii; the other arrays but positions may be NULL. */
typedef struct shape {
    shape_kind kind;
    uint32_t material;
    uint32_t count; /* primitives, at least 1 */
    uint32_t vertex_count;
    double *positions; /* 3 a vertex */
    double *radii;     /* 1 a solid, above 0 */
    uint32_t *indices; /* 3 a triangle */
    float *normals;    /* 3 a vertex, of unit length, or zero where the face's normal serves */
    float *tangents;   /* 4 a vertex, as in glTF */
    float *uvs[2];     /* 2 a vertex; (0,0) is the lower left */
    uint16_t *colors;  /* 4 a vertex: linear RGBA, 65535 for 1 */
    uint32_t *faces;   /* each primitive's face or point in its file; NULL: first_face + index */
    uint32_t first_face;
    uint32_t node; /* see instance_node */
    /* The scene sets the rest. A vacant slot holds a shape of zeros. */
    bool has_unused_vertices;
    box3 bounds;
    uint64_t added, edited; /* revisions; the second is 0 until it gets new vertices */
} shape;

/* A run of shapes placed in the world. Instances of the same run share one tree. The front of a
 * triangle is its counter-clockwise side in its own coordinates, even under a mirroring transform.
 * Ties between hits go to the lower instance, then shape, then primitive. */
typedef struct instance {
    transform to_world; /* invertible */
    uint32_t first_shape, shape_count;
    int32_t material;                  /* replaces the shapes' own, unless -1 */
    uint32_t object;                   /* the id that passes and ray queries report */
    uint32_t node;                     /* the `part` pass of its first shape */
    struct scene_animation *animation; /* that moves or deforms it, or NULL */
    uint32_t mount;                    /* among that one's */
    /* The scene sets the rest. While an instance is hidden its shape_count is 0, so that readers
     * pass over it. Once it is removed, its run_length is 0 too. */
    uint32_t run_length;
    uint64_t added, edited; /* revisions; the second is 0 until it is posed or hidden */
} instance;

typedef struct scene_object {
    uint32_t first_instance, end_instance; /* others' instances may lie between its own */
    /* Its pose, then each instance's transform before the pose. NULL if it `is_plain`, which is to
     * have one instance whose transform is the pose, or if it has no pose yet. */
    transform *frames;
    bool is_plain, is_hidden;
    bool was_added; /* by the user, and not loaded with the scene */
} scene_object;

/* The parts of a scene that change apart from each other. */
typedef enum scene_aspect {
    ASPECT_INSTANCES, /* which there are, which are visible, and their materials */
    ASPECT_POSES,
    ASPECT_SHAPES, /* which there are */
    ASPECT_VERTICES,
    ASPECT_MATERIALS,
    ASPECT_IMAGES,
    ASPECT_LIGHTS, /* with the background and the sky's strength and rotation */
    ASPECT_SKY,    /* its picture */
    SCENE_ASPECTS
} scene_aspect;

/* What one revision changed: a range of instances, shapes or materials, as its aspect says. */
typedef struct scene_change {
    scene_aspect aspect;
    uint32_t first, end; /* the end is UINT32_MAX if it may be any */
} scene_change;

enum {
    JOURNAL_LENGTH = 512
};

typedef ARRAY(char *) name_list;

/* Where a layer above keeps what it has worked out about the scene. The scene frees the block. */
typedef struct scene_memo {
    pthread_mutex_t lock;
    void *block;
} scene_memo;

typedef struct texel_block texel_block;
typedef struct scene_skins scene_skins;

struct photic_scene {
    ARRAY(shape) shapes;
    ARRAY(instance) instances; /* in the order of their adding */
    ARRAY(scene_object) objects;
    ARRAY(photic_material) materials; /* material 0 is the default one */
    ARRAY(byte_image) images;         /* their pixels lie in `texels`, and move when one is added */
    texel_block *texels;
    ARRAY(photic_light) lights;
    ARRAY(photic_camera) cameras;
    name_list object_names, material_names, image_names, input_files;
    ARRAY(file_data) embedded_jpegs; /* of the files that it was loaded from: see old_jpeg.h */
    name_list camera_names, animation_names; /* those that its file offers */
    ARRAY(struct scene_animation *) animations;
    double time; /* of those, as last set for the whole scene */
    bool has_time;
    photic_settings settings;
    /* Holds all that is visible at any time, and is the origin when nothing is. See scene_measure.
     */
    box3 bounds;
    bool bounds_are_stale, bounds_hold_anything;
    uint32_t outermost[6]; /* an instance that touches each side */
    uint64_t measured;     /* a revision at which they were right; 0 has all measured anew */
    uint64_t stored[SHAPE_KINDS], placed[SHAPE_KINDS]; /* primitives */
    uint64_t vertices_measured;                        /* what exact bounds have cost so far */
    double largest_entry; /* of any transform that an instance has had */
    scene_skins *skins;   /* see skin/skins.h */

    /* What the scene says of its surroundings. stage_prepare fills in the rest. */
    bool lights_given, background_given, ambient_given;
    bool is_lone_model; /* all its objects are one model file's, so nobody has staged it */
    float background[3], ambient[3];
    float_image sky; /* no pixels: none */
    double sky_strength, sky_rotation;
    scene_memo *memo;

    /* Each change raises the revision, and stamps it on what changed. Whatever was made from the
     * scene can thus tell what to make again, however many edits it has missed. */
    uint64_t revision, revisions[SCENE_ASPECTS];
    uint64_t arranged; /* the last that was neither of the lighting nor a change of time */
    scene_change journal[JOURNAL_LENGTH]; /* the latest, each at its revision's remainder */
    ARRAY(uint64_t) image_revisions;
    slot_list object_slots, shape_slots, material_slots, image_slots;
    size_t litter;     /* see scene_litter */
    _Atomic int users; /* see access.h; last, as posing.c copies all before it */
};

/* The argument check of public functions. */
#define REQUIRE(condition, error)                                                                  \
    TRY((condition) ? PHOTIC_OK : FAIL_INPUT(error, "%s: a required pointer is NULL", __func__))

void shape_release(shape *shape);
/* Lends its arrays. */
photic_geometry shape_as_geometry(const shape *shape);
/* Gives each vertex an opaque colour from 3 floats. False when memory runs out. */
bool shape_set_colors(shape *shape, const float *rgb);

/* These check what they are given, and give its index unless that pointer is NULL. Shapes and
 * images pass to the scene even on failure. Names are copied, and may be NULL. Whatever an
 * argument refers to by index must be in the scene already. Indices count up until something is
 * removed. An object takes instances only until it is first posed or hidden. */
photic_status scene_add_shape(photic_scene *scene, shape *shape, uint32_t *index,
                              photic_error *error);
photic_status scene_add_image(photic_scene *scene, byte_image *image, const char *name,
                              uint32_t *index, photic_error *error);
photic_status scene_add_material(photic_scene *scene, const photic_material *material,
                                 const char *name, uint32_t *index, photic_error *error);
photic_status scene_add_object(photic_scene *scene, const char *name, uint32_t *index,
                               photic_error *error);
photic_status scene_add_instance(photic_scene *scene, const instance *instance,
                                 photic_error *error);
photic_status scene_add_camera(photic_scene *scene, const photic_camera *camera,
                               photic_error *error);
photic_status scene_add_input_file(photic_scene *scene, const char *path, photic_error *error);
/* The same unless it is listed already, for edits that may come any number of times. */
photic_status scene_note_input_file(photic_scene *scene, const char *path, photic_error *error);

/* Brings the bounds up to date, which edits leave to the first reader that needs them. */
void scene_measure(const photic_scene *scene);

/* From a 4x4 matrix by rows, which must be affine. */
photic_status transform_from_rows(const double rows[16], transform *result, photic_error *error);

static inline bool scene_shows_anything(const photic_scene *scene) {
    return kinds_total(scene->placed) > 0;
}

static inline uint32_t instance_material(const instance *instance, const shape *shape) {
    return instance->material < 0 ? shape->material : (uint32_t)instance->material;
}

/* The node or group of its file that a shape of an instance came from. Neighbouring nodes that lie
 * alike share an instance, and their shapes' own numbers say how far apart they are. */
static inline uint32_t instance_node(const photic_scene *scene, const instance *instance,
                                     const shape *shape) {
    return instance->node + shape->node - scene->shapes.items[instance->first_shape].node;
}

static inline vec3 shape_position(const shape *shape, size_t vertex) {
    return vec3_from(shape->positions + 3 * vertex);
}

static inline int shape_corners(const shape *shape) {
    return SHAPE_KIND_FACTS[shape->kind].corners;
}

static inline uint32_t shape_vertex_at(const shape *shape, size_t primitive, int corner) {
    size_t place = primitive * shape_corners(shape) + corner;
    return shape->indices ? shape->indices[place] : (uint32_t)place;
}

static inline vec3 shape_corner(const shape *shape, size_t primitive, int corner) {
    return shape_position(shape, shape_vertex_at(shape, primitive, corner));
}

/* Points to the front, and is twice as long as the triangle's area. */
static inline vec3 shape_area_vector(const shape *shape, size_t triangle) {
    vec3 first = shape_corner(shape, triangle, 0);
    return vec3_cross(vec3_sub(shape_corner(shape, triangle, 1), first),
                      vec3_sub(shape_corner(shape, triangle, 2), first));
}

/* How far the surface reaches around a vertex. */
static inline double shape_radius_at(const shape *shape, size_t vertex) {
    return shape->radii ? shape->radii[vertex / shape_corners(shape)] : 0;
}

static inline uint32_t shape_face(const shape *shape, uint32_t primitive) {
    return shape->faces ? shape->faces[primitive] : shape->first_face + primitive;
}

/* What `path` renders for a material. It sets the type and the pbr fields of a phong material,
 * and may change its colour. Other materials come back as they are. */
photic_material material_as_pbr(const photic_material *material);

#endif
