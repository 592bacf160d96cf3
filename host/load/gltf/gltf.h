/* What the parts of the glTF reader share. Buffers, views, accessors and meshes are read when first
 * used, so those that the shown scene does not need cost nothing and cannot fail it. */
#ifndef PHOTIC_LOAD_GLTF_GLTF_H
#define PHOTIC_LOAD_GLTF_GLTF_H

#include "helper/helper.h"
#include "load/common/json.h"
#include "load/common/model.h"
#include "load/common/omissions.h"
#include "load/common/textures.h"
#include "scene/animation.h"

#define GLTF_NONE UINT32_MAX

typedef struct gltf_bytes {
    const uint8_t *data; /* NULL until read */
    size_t size;
} gltf_bytes;

typedef enum gltf_component {
    GLTF_INT8 = 5120,
    GLTF_UINT8 = 5121,
    GLTF_INT16 = 5122,
    GLTF_UINT16 = 5123,
    GLTF_UINT32 = 5125,
    GLTF_FLOAT = 5126
} gltf_component;

/* Checked elements in memory, with any sparse or compressed data already expanded. */
typedef struct gltf_accessor {
    const uint8_t *data; /* NULL until read */
    size_t stride;
    uint32_t count, components;
    gltf_component type;
    bool normalized;
} gltf_accessor;

/* The vertices that a primitive uses, in the order of its shape's. */
typedef struct gltf_selection {
    uint32_t *vertices; /* NULL: all of them */
    uint32_t count;
    uint32_t total; /* in the primitive's accessors */
} gltf_selection;

typedef enum gltf_path {
    GLTF_TRANSLATION,
    GLTF_ROTATION,
    GLTF_SCALE,
    GLTF_WEIGHTS,
    GLTF_PATHS
} gltf_path;

/* One animated property of a node. */
typedef struct gltf_channel {
    const gltf_accessor *times, *values;
    gltf_path path;
    int interpolation;
    uint32_t width; /* values at one time: the morph targets, or 1 */
} gltf_channel;

typedef struct gltf_node {
    transform to_world;
    const gltf_channel *channels[GLTF_PATHS]; /* NULL for what is not animated */
    uint32_t parent;
    uint32_t light; /* in the scene, plus 1 */
    bool placed;    /* to_world is set */
    bool in_scene;
    bool shown;        /* and visible, which does not matter to a camera */
    bool moves;        /* to_world changes with time */
    bool follows;      /* and its object is posed by it */
    bool rescales;     /* the scaling of to_world may change with time */
    bool reshapes;     /* and its vertices take that scaling as it does */
    transform scaling; /* which the pose of an object that `follows` leaves to its shapes */
} gltf_node;

typedef struct gltf_mesh {
    uint32_t first_shape, shape_count;
    int32_t material;  /* for its instances: -1, unless the shape is another mesh's */
    transform scaling; /* that their vertices have been through */
    bool used;         /* by a node that is shown */
    bool counted, read;
} gltf_mesh;

typedef struct gltf_material {
    photic_material material;
    uint32_t index;      /* in the scene */
    uint64_t uv_sets[2]; /* the n of the TEXCOORD_n behind each of a shape's two sets */
    bool uses_uv_set[2];
    bool used;
    bool has_glossiness; /* the roughness map is still a glossiness map */
} gltf_material;

/* How a node deforms its mesh. */
typedef struct gltf_pose {
    uint32_t node;
    json_item weights, skin;              /* either may be absent */
    const gltf_channel *animated_weights; /* or NULL */
    transform
        to_node; /* a skinned vertex ignores its instance's transform, so the joints undo it */
    transform *joints; /* from the bind pose to the instance's space, or NULL */
    uint32_t joint_count;
    transform scaling; /* comes last: see placement.h */
    transform
        copy; /* of EXT_mesh_gpu_instancing, which is part of the scaling if its node `reshapes` */
    bool changes; /* with time */
} gltf_pose;

/* A primitive whose vertices change with time. */
typedef struct gltf_deformed {
    json_item primitive;
    gltf_selection selection;
    gltf_pose pose; /* without joints */
    uint32_t shape;
    bool is_smoothed; /* each corner has a vertex of its own, and gets a normal in each pose */
} gltf_deformed;

typedef struct gltf_playback {
    bool plays;
    scene_animation *animation; /* once the objects are in the scene, if it plays */
    double time;
    ARRAY(double) keys;              /* the times of all channels */
    const gltf_accessor *last_times; /* those that were last added to them */
    ARRAY(gltf_deformed) deformed;   /* those of one node lie together */
    ARRAY(uint32_t) moving;          /* nodes, each after its parent */
    uint32_t camera;                 /* the node of the scene's camera */
} gltf_playback;

typedef struct gltf_reader {
    json_document document;
    model_source *source;
    photic_scene *scene;
    photic_error *error;

    gltf_bytes binary_chunk;
    ARRAY(gltf_bytes) payloads; /* base64 text that the JSON parser was spared */
    ARRAY(void *) blocks;       /* freed with the reader */
    size_t data_bytes;          /* read or expanded so far */
    double radius, smooth;      /* the source's, which playing outlasts */
    double model_size;          /* see gltf_model_size */
    bool is_measured;
    texture_set textures;
    omissions left_out;
    gltf_playback playback;
    helper draco, meshopt; /* started when first needed */

    /* One for each entry in the file. The materials end with the default one. */
    gltf_bytes *buffers, *views;
    gltf_accessor *accessors;
    gltf_node *nodes;
    gltf_mesh *meshes;
    uint32_t variant; /* or GLTF_NONE */
    gltf_material *materials;
    int32_t *image_tickets;   /* plus 1; 0 until requested */
    uint32_t *position_users; /* by accessor: the last plain mesh made from it, plus 1 */
} gltf_reader;

/* entry.c */
/* Frees `block` with the reader. NULL when it is NULL or memory runs out. */
void *gltf_keep(gltf_reader *reader, void *block);
/* Frees the reader, and gives the first fault or else `status`. */
photic_status gltf_close(gltf_reader *reader, photic_status status);
uint32_t gltf_count(json_document *document, const char *list);
json_item gltf_entry(json_document *document, const char *list, uint32_t index);
json_item item_extension(json_item item, const char *name);
/* An index below `limit`, or GLTF_NONE. `what` names the things that it counts. */
uint32_t item_check_index(json_item item, const char *what, size_t limit);
/* An index into the top-level array `list`, or GLTF_NONE. */
uint32_t item_index(json_item item, const char *key, const char *list);
/* The entry that such an index refers to. */
json_item item_follow(json_item item, const char *key, const char *list);

/* container.c */
enum {
    GLB_MAGIC = 0x46546C67,
    GLB_JSON_CHUNK = 0x4E4F534A,
    GLB_BINARY_CHUNK = 0x004E4942
};
photic_status gltf_parse(gltf_reader *reader);

/* buffer.c */
/* The part of a buffer that `item` gives by "buffer", "byteOffset" and "byteLength". */
photic_status gltf_buffer_range(gltf_reader *reader, json_item item, gltf_bytes *bytes);

/* uri.c. Each reads what the item's "uri" names. */
photic_status gltf_uri_read(gltf_reader *reader, json_item item, gltf_bytes *bytes);
photic_status gltf_uri_request_texture(gltf_reader *reader, json_item item, const char *name,
                                       int32_t *ticket);
/* Stands after ";base64," for a long text that is payloads[the number that follows]. */
#define GLTF_PAYLOAD_MARK '@'

/* meshopt.c */
photic_status gltf_meshopt_expand(gltf_reader *reader, json_item view, json_item compression,
                                  gltf_bytes *bytes);

/* draco.c. Fills the accessors of a compressed primitive. */
photic_status gltf_draco_expand(gltf_reader *reader, json_item primitive, json_item compression);

/* accessor.c */
/* The content of the view that `item` refers to by "bufferView". */
photic_status gltf_view(gltf_reader *reader, json_item item, gltf_bytes *bytes);
/* An accessor's type and count, without its data. */
photic_status gltf_accessor_describe(json_item item, gltf_accessor *accessor);
/* The accessor that `item` refers to by `key`, or NULL if it has no such key. Its elements must
 * have from `fewest` to `most` components. */
photic_status gltf_accessor_open(gltf_reader *reader, json_item item, const char *key,
                                 uint32_t fewest, uint32_t most, const gltf_accessor **accessor);
/* A vertex attribute, or NULL, checked against the primitive's number of vertices. */
photic_status gltf_attribute_open(gltf_reader *reader, json_item attributes, const char *name,
                                  uint32_t fewest, uint32_t most, const gltf_selection *selection,
                                  const gltf_accessor **accessor);
bool gltf_is_unsigned(gltf_component type);
/* What a normalised component's integer is divided by. */
float gltf_component_range(gltf_component type);
void gltf_accessor_element(const gltf_accessor *accessor, size_t element, float *values);
/* Writes each selected element at the start of a row of `width` floats. */
void gltf_accessor_floats(const gltf_accessor *accessor, const gltf_selection *selection,
                          uint32_t width, float *values);
/* For scalars of an unsigned type. */
void gltf_accessor_integers(const gltf_accessor *accessor, uint32_t *values);

/* channel.c */
/* Gives the nodes the channels of the animation that the user chose, if any. */
photic_status gltf_open_animation(gltf_reader *reader);
/* `slot` is the morph target, or 0. A rotation comes out unnormalised. */
void gltf_channel_sample(const gltf_channel *channel, double time, size_t slot, double *value);

/* material.c */
gltf_material *gltf_material_of(gltf_reader *reader, json_item primitive);
photic_status gltf_choose_variant(gltf_reader *reader);
/* Adds the materials that are marked as used, and their images. */
photic_status gltf_add_materials(gltf_reader *reader);

/* texture.c */
/* Sets one of the material's maps from a textureInfo object, which may be absent. */
photic_status gltf_read_map(gltf_reader *reader, json_item info, photic_map map, uint32_t channel,
                            gltf_material *material);

/* topology.c. Sets the shape's kind, counts and indices. It stays empty if nothing can be drawn. */
photic_status gltf_read_topology(gltf_reader *reader, json_item primitive, shape *shape,
                                 gltf_selection *selection);

/* Whether any of the mesh's primitives is points or lines. */
bool gltf_has_solids(json_item mesh);
/* Gives each corner of the triangles a vertex of its own. */
photic_status gltf_separate_corners(gltf_reader *reader, shape *shape, gltf_selection *selection);

/* mesh.c */
photic_status gltf_add_mesh(gltf_reader *reader, json_item item, const gltf_pose *pose,
                            gltf_mesh *mesh);
/* Fills `posed` with the vertices that the part has in this pose. Release it after a failure too.
 */
photic_status gltf_read_deformed(gltf_reader *reader, const gltf_deformed *part,
                                 const gltf_pose *pose, shape *posed);

/* skin.c */
/* Sets the pose's joints, to be freed even on failure, if it has a skin. */
photic_status gltf_read_skin(gltf_reader *reader, gltf_pose *pose);
bool gltf_skin_moves(const gltf_reader *reader, json_item skin);
photic_status gltf_apply_skin(gltf_reader *reader, json_item attributes, const gltf_pose *pose,
                              const gltf_selection *selection, shape *shape);

/* node.c */
transform gltf_transform_from_parts(const double translation[3], const double rotation[4],
                                    const double scale[3]);
transform gltf_transform_from_columns(const double matrix[16]);
/* Sets every node's place, and which ones the chosen scene shows. */
photic_status gltf_place_nodes(gltf_reader *reader);
/* Places those that move again, for the playback's time. */
photic_status gltf_move_nodes(gltf_reader *reader);
/* The diagonal of what is shown, from the bounds that the accessors state, or 0. */
double gltf_model_size(gltf_reader *reader);

/* instance.c */
/* A few bytes can ask for millions of copies, so they are counted before any is made. */
photic_status gltf_check_totals(gltf_reader *reader);
photic_status gltf_add_instances(gltf_reader *reader, json_item node);
/* Sets the tracks of the objects that follow their nodes. */
void gltf_move_objects(gltf_reader *reader);

/* camera.c and light.c. They need the geometry in the scene. */
photic_status gltf_add_camera(gltf_reader *reader);
photic_status gltf_add_lights(gltf_reader *reader);
void gltf_move_camera(gltf_reader *reader);
void gltf_move_lights(gltf_reader *reader);

/* player.c */
/* Hangs the objects on the animation's tracks, if it plays. */
photic_status gltf_mount_objects(gltf_reader *reader);
/* Hands the reader over to the scene, even on failure. */
photic_status gltf_play(gltf_reader *reader);

#endif
