/* photic: a ray tracer for any OpenCL device.
 *
 * A function that can fail returns a status and fills the caller's error, which may be NULL. The
 * library never prints or exits. Coordinates are right-handed, colours are linear RGB, and row 0
 * of a picture is its top. Structs gain fields from one minor version to the next, so start
 * cameras, settings, materials and lights from their `_defaults` functions, and all others from
 * zeros. */
#ifndef PHOTIC_H
#define PHOTIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PHOTIC_API __attribute__((visibility("default")))

/* This header's version. Each minor version has a library of its own name, libphotic.so.0.2. */
#define PHOTIC_VERSION_MAJOR 0
#define PHOTIC_VERSION_MINOR 2
#define PHOTIC_VERSION_PATCH 0
#define PHOTIC_VERSION "0.2.0"

/* PHOTIC_VERSION as the library in use has it. */
PHOTIC_API const char *photic_version(void);

/* ---- Errors and notices ---- */

typedef enum photic_status {
    PHOTIC_OK,
    PHOTIC_ERROR_INPUT,  /* a bad argument, file or setting */
    PHOTIC_ERROR_DEVICE, /* no such device, or the device failed */
    PHOTIC_ERROR_SYSTEM, /* out of memory, a full disk, and the like */
    PHOTIC_CANCELLED
} photic_status;

typedef struct photic_error {
    photic_status status;
    char message[1024]; /* one line that names the cause and, for a file, the place */
} photic_error;

/* Receives warnings and remarks, one line each. A NULL function drops them. */
typedef struct photic_notices {
    void (*function)(void *user, const char *message);
    void *user;
} photic_notices;

/* ---- Cameras and settings ---- */

/* Which of a camera's fields gives its scale. */
typedef enum photic_projection {
    PHOTIC_FOV_Y,
    PHOTIC_FOV_X,
    PHOTIC_INTRINSICS,
    PHOTIC_ORTHOGRAPHIC
} photic_projection;

typedef enum photic_lens {
    PHOTIC_RECTILINEAR,    /* perspective or orthographic */
    PHOTIC_FISHEYE,        /* equidistant */
    PHOTIC_EQUIRECTANGULAR /* the whole sphere, unless intrinsics choose a part */
} photic_lens;

typedef struct photic_camera {
    double eye[3], target[3], up[3];
    photic_projection projection;
    double fov;                  /* degrees, for PHOTIC_FOV_Y and PHOTIC_FOV_X */
    double intrinsics[4];        /* fx, fy, cx, cy as in OpenCV: the first pixel's centre is 0,0 */
    uint32_t intrinsics_size[2]; /* the picture size that they are for; 0,0: the one rendered */
    double height;               /* of an orthographic view, in scene units */
    double aperture;             /* lens radius; 0 is a pinhole */
    double focus;                /* depth of the sharp plane; 0 is the target's */
    photic_lens lens;
    double distortion[5]; /* OpenCV's k1, k2, p1, p2 and k3; for a fisheye, its k1 to k4 and 0 */
    double near;          /* the depth at which a rectilinear view begins */
} photic_camera;

typedef enum photic_integrator {
    PHOTIC_PHONG,
    PHOTIC_AO,
    PHOTIC_PATH
} photic_integrator;

typedef enum photic_tonemap {
    PHOTIC_TONEMAP_NONE,
    PHOTIC_TONEMAP_SRGB,
    PHOTIC_TONEMAP_NEUTRAL
} photic_tonemap;

enum {
    PHOTIC_MAX_SAMPLES = 1 << 20,
    PHOTIC_MAX_DEPTH = 1 << 10
};

typedef struct photic_settings {
    uint32_t width, height;
    photic_integrator integrator;
    uint32_t samples;   /* per pixel; 0 is the integrator's default */
    uint32_t max_depth; /* surfaces hit along a path; 0 is the integrator's default */
    uint32_t seed;
    double ao_distance; /* 0 is a fifth of the scene's size */
    double clamp;       /* the most that one indirect path may add to a sample; 0 is no limit */
    double up[3];       /* the zenith: of the sky, the floor, automatic framing and turntables */
    double exposure;    /* stops */
    photic_tonemap tonemap;
    bool shadows, transparent, floor, denoise;
    bool has_backdrop;
    double backdrop[3]; /* what the camera sees behind the scene, while the sky still lights it */
    bool edges;         /* dark lines on silhouettes and creases */
} photic_settings;

/* ---- Materials and lights ---- */

typedef enum photic_wrap {
    PHOTIC_REPEAT,
    PHOTIC_CLAMP,
    PHOTIC_MIRROR
} photic_wrap;

/* How a material reads an image. Texture coordinate (0,0) is the image's lower left. */
typedef struct photic_texture {
    int32_t image;    /* -1 for none */
    uint32_t uv_set;  /* 0 or 1 */
    uint32_t channel; /* 0 to 3, for the maps that hold one number */
    photic_wrap wrap[2];
    bool nearest;       /* instead of bilinear */
    float transform[6]; /* u' = t0 u + t1 v + t2, v' = t3 u + t4 v + t5 */
} photic_texture;

/* Each map multiplies the material's value of the same name. */
typedef enum photic_map {
    PHOTIC_MAP_COLOR,          /* sRGB; its alpha multiplies `alpha` */
    PHOTIC_MAP_EMISSION,       /* sRGB */
    PHOTIC_MAP_SPECULAR_COLOR, /* sRGB; also `specular` of a phong material */
    PHOTIC_MAP_NORMAL,         /* tangent space, green up */
    PHOTIC_MAP_ALPHA,
    PHOTIC_MAP_METALLIC,
    PHOTIC_MAP_ROUGHNESS,
    PHOTIC_MAP_SPECULAR_WEIGHT,
    PHOTIC_MAP_TRANSMISSION_WEIGHT,
    PHOTIC_MAP_OCCLUSION,
    PHOTIC_MAP_CLEARCOAT,
    PHOTIC_MAP_CLEARCOAT_ROUGHNESS,
    PHOTIC_MAP_CLEARCOAT_NORMAL,
    PHOTIC_MAP_SHEEN_COLOR, /* sRGB */
    PHOTIC_MAP_SHEEN_ROUGHNESS,
    PHOTIC_MAP_IRIDESCENCE,
    PHOTIC_MAP_IRIDESCENCE_THICKNESS, /* 0 is iridescence_thickness_min */
    PHOTIC_MAP_ANISOTROPY,            /* a direction in red and green, and the strength in blue */
    PHOTIC_MAP_DIFFUSE_TRANSMISSION,
    PHOTIC_MAP_DIFFUSE_TRANSMISSION_COLOR, /* sRGB */
    PHOTIC_MAP_COUNT
} photic_map;

typedef enum photic_material_type {
    PHOTIC_MATERIAL_PHONG,
    PHOTIC_MATERIAL_PBR,
    PHOTIC_MATERIAL_UNLIT
} photic_material_type;

typedef enum photic_alpha_mode {
    PHOTIC_OPAQUE,
    PHOTIC_MASK,
    PHOTIC_BLEND
} photic_alpha_mode;

typedef struct photic_material {
    photic_material_type type;
    float color[3]; /* diffuse or base colour */
    float emission[3];
    bool one_sided; /* emits from the counter-clockwise side only */
    bool hide_back; /* the camera sees through the clockwise side */
    float ior;
    photic_alpha_mode alpha_mode;
    float alpha, alpha_cutoff;
    float normal_scale, occlusion_strength;
    /* phong only */
    float ambient[3], specular[3], shininess, reflection[3], transmission[3];
    /* pbr only */
    float metallic, roughness, specular_weight, specular_color[3], transmission_weight;
    float absorption[3]; /* inside the solid, per scene unit */
    bool thin_walled;    /* transmits without bending */
    /* pbr only: the layers, which mean what they do in glTF */
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    float sheen_color[3], sheen_roughness;
    float iridescence, iridescence_ior;
    float iridescence_thickness, iridescence_thickness_min; /* nanometres */
    float anisotropy, anisotropy_rotation;                  /* radians from the tangent */
    float dispersion;                                       /* 20 over the Abbe number */
    float diffuse_transmission, diffuse_transmission_color[3];
    photic_texture maps[PHOTIC_MAP_COUNT];
} photic_material;

typedef enum photic_light_type {
    PHOTIC_LIGHT_POINT,
    PHOTIC_LIGHT_SPOT,
    PHOTIC_LIGHT_DIRECTIONAL
} photic_light_type;

typedef enum photic_falloff {
    PHOTIC_FALLOFF_INVERSE_SQUARE,
    PHOTIC_FALLOFF_NONE,
    PHOTIC_FALLOFF_CUSTOM /* min(falloff_max, falloff_scale / (falloff_offset + d^2)) */
} photic_falloff;

typedef struct photic_light {
    photic_light_type type;
    double position[3];
    double direction[3]; /* of travel, for spot and directional lights; any length */
    double color[3];
    double ambient;
    photic_falloff falloff;
    double falloff_scale, falloff_offset, falloff_max;
    bool has_beam;
    double beam_direction[3], beam_bias; /* the direction may have any length */
    double inner, outer;                 /* a spot's half angles, in degrees */
    double range;                        /* the distance at which it has faded out; 0 is none */
} photic_light;

PHOTIC_API photic_camera photic_camera_defaults(void);
PHOTIC_API photic_settings photic_settings_defaults(void);
/* The samples a pixel, with 0 resolved to the integrator's default. */
PHOTIC_API uint32_t photic_settings_samples(const photic_settings *settings);
PHOTIC_API photic_material photic_material_defaults(photic_material_type type);
PHOTIC_API photic_light photic_light_defaults(photic_light_type type);

/* Each reads a JSON object with a scene file's keys, defaults and checks. Settings keep what it
 * leaves out. A material's map has an "image", which is an index, in place of a "file". */
PHOTIC_API photic_status photic_settings_parse(const char *json, photic_settings *settings,
                                               photic_error *error);
PHOTIC_API photic_status photic_material_parse(const char *json, photic_material *material,
                                               photic_error *error);
PHOTIC_API photic_status photic_light_parse(const char *json, photic_light *light,
                                            photic_error *error);
/* The camera needs its place. Its intrinsics are for the settings' size, unless it gives one. */
PHOTIC_API photic_status photic_camera_parse(const char *json, const photic_settings *settings,
                                             photic_camera *camera, photic_error *error);

/* ---- Scenes ----
 * A scene must outlive its renderers. It may be edited while it has them: their next render or
 * query sees the change. Any number of threads may read a scene at once, or one may edit it, and a
 * call that would break this rule fails. A failed edit changes nothing. */

typedef struct photic_scene photic_scene;

typedef enum photic_style {
    PHOTIC_STYLE_SPHERES, /* that fill the space */
    PHOTIC_STYLE_STICKS   /* small balls, and their bonds */
} photic_style;

typedef enum photic_hide {
    PHOTIC_HIDE_NOTHING,
    PHOTIC_HIDE_WATER
} photic_hide;

/* How to draw what a model file holds. Zeros are the defaults. */
typedef struct photic_depiction {
    photic_style style; /* of a molecule */
    photic_hide hide;
    bool assembly;         /* a molecule's first biological assembly */
    const char *color_by;  /* "element", "chain", or a column or property of numbers; or NULL */
    double color_range[2]; /* the values at the ends of the colour map, if not the least and most */
    double smooth;         /* degrees: flatter edges of meshes without normals look round */
} photic_depiction;

typedef struct photic_load_options {
    double radius;           /* of a point cloud's spheres; 0 chooses one from their spacing */
    const char *environment; /* a sky picture in place of the file's background, or NULL */
    photic_notices notices;
    /* A model reads only files below its own folder, pictures below ../textures, and files below
     * these folders. Any other counts as missing. A scene file names what it likes. */
    const char *const *allowed_folders;
    size_t allowed_folder_count;
    const char *camera; /* a camera's index or name, or "auto" for none. NULL: what the file says */
    /* A glTF model stands as it is stored unless one of these three is set. */
    bool animate;
    const char *animation;      /* an index, a name or "all"; NULL or "" is the first */
    double time;                /* seconds */
    photic_depiction depiction; /* what is not zero overrides a scene file's */
    const char *variant;        /* the index or name of a glTF model's material variant, or NULL */
} photic_load_options;

/* Reads a scene file or a model file. `options` may be NULL. */
PHOTIC_API photic_status photic_scene_load(const char *path, const photic_load_options *options,
                                           photic_scene **scene, photic_error *error);
/* The name of built-in scene `index`, or NULL past the last. */
PHOTIC_API const char *photic_builtin_name(size_t index);
PHOTIC_API photic_status photic_scene_load_builtin(const char *name,
                                                   const photic_load_options *options,
                                                   photic_scene **scene, photic_error *error);
PHOTIC_API photic_status photic_scene_create(photic_scene **scene, photic_error *error);
PHOTIC_API void photic_scene_destroy(photic_scene *scene);

typedef struct photic_mesh {
    size_t vertex_count, triangle_count;
    const double *positions; /* 3 a vertex */
    const uint32_t *indices; /* 3 a triangle */
    const float *normals;    /* 3 a vertex, or NULL */
    const float *uvs;        /* 2 a vertex, or NULL */
    const float *colors;     /* 3 a vertex, or NULL */
} photic_mesh;

typedef struct photic_spheres {
    size_t count;
    const double *centers; /* 3 a sphere */
    const double *radii;
    const float *colors; /* 3 a sphere, or NULL */
} photic_spheres;

/* Cylinders with round ends. One of no length is a sphere. */
typedef struct photic_capsules {
    size_t count;
    const double *starts, *ends; /* 3 a capsule */
    const double *radii;
    const float *colors; /* 3 a capsule, or NULL */
} photic_capsules;

typedef enum photic_type {
    PHOTIC_FLOAT64,
    PHOTIC_FLOAT32,
    PHOTIC_UINT8,
    PHOTIC_UINT16,
    PHOTIC_UINT32,
    PHOTIC_UINT64,
    PHOTIC_INT32,
    PHOTIC_INT64
} photic_type;

/* Rows of numbers in the caller's own form, at any alignment. */
typedef struct photic_array {
    const void *data; /* the first number, or NULL for no array */
    photic_type type;
    /* Bytes from a row to the next, and from a number to the next in its row. Either may be
     * negative, and 0 stands for no gaps. */
    ptrdiff_t stride, step;
    bool repeats; /* its one row stands for every row */
} photic_array;

typedef enum photic_shape_kind {
    PHOTIC_TRIANGLES,
    PHOTIC_SPHERES,
    PHOTIC_CAPSULES
} photic_shape_kind;

/* Any shape. Triangles need positions and indices, and the others positions and radii. A
 * sphere is one vertex. A capsule is two in a row, and each half has the colour of its own. */
typedef struct photic_geometry {
    photic_shape_kind kind;
    size_t count; /* primitives */
    size_t vertex_count;
    photic_array positions; /* 3 a vertex */
    photic_array indices;   /* 3 whole numbers a triangle */
    photic_array radii;     /* 1 a sphere or capsule */
    photic_array normals;   /* 3 a vertex */
    photic_array tangents;  /* 4 a vertex, as in glTF */
    photic_array uvs;       /* 2 a vertex */
    photic_array colors;    /* 3 a vertex, linear; 8 or 16 set bits stand for 1 */
} photic_geometry;

/* The `add` functions copy their input and give its index, unless that pointer is NULL. Material 0
 * is a plain grey that every scene has. Shapes appear once they are placed. */
PHOTIC_API photic_status photic_scene_add_image(photic_scene *scene, uint32_t width,
                                                uint32_t height, const uint8_t *rgba,
                                                uint32_t *image, photic_error *error);
/* From a file. `use` matters only to one of floats, which a map of colours gets as sRGB. */
PHOTIC_API photic_status photic_scene_load_image(photic_scene *scene, const char *path,
                                                 photic_map use, uint32_t *image,
                                                 photic_error *error);
PHOTIC_API photic_status photic_scene_add_material(photic_scene *scene,
                                                   const photic_material *material, uint32_t *index,
                                                   photic_error *error);
PHOTIC_API photic_status photic_scene_add_mesh(photic_scene *scene, const photic_mesh *mesh,
                                               uint32_t *shape, photic_error *error);
PHOTIC_API photic_status photic_scene_add_spheres(photic_scene *scene,
                                                  const photic_spheres *spheres, uint32_t *shape,
                                                  photic_error *error);
PHOTIC_API photic_status photic_scene_add_capsules(photic_scene *scene,
                                                   const photic_capsules *capsules, uint32_t *shape,
                                                   photic_error *error);
PHOTIC_API photic_status photic_scene_add_shape(photic_scene *scene,
                                                const photic_geometry *geometry, uint32_t *shape,
                                                photic_error *error);
/* Places a shape as a new object. `matrix` is 16 numbers by rows, or NULL to leave the shape where
 * it is. */
PHOTIC_API photic_status photic_scene_add_instance(photic_scene *scene, uint32_t shape,
                                                   uint32_t material, const double *matrix,
                                                   uint32_t *object, photic_error *error);
/* Places all that a file shows as one object, without its lights and cameras. With `normalize` it
 * is centred and scaled to a longest side of 1 first. `options` and `pose` may be NULL. */
PHOTIC_API photic_status photic_scene_add_model(photic_scene *scene, const char *path,
                                                const photic_load_options *options,
                                                const double *pose, bool normalize,
                                                uint32_t *object, photic_error *error);
/* Another object of the same shapes and materials. */
PHOTIC_API photic_status photic_scene_copy_object(photic_scene *scene, uint32_t original,
                                                  const double *pose, uint32_t *object,
                                                  photic_error *error);
PHOTIC_API photic_status photic_scene_add_light(photic_scene *scene, const photic_light *light,
                                                photic_error *error);
PHOTIC_API photic_status photic_scene_set_background(photic_scene *scene, const float color[3],
                                                     photic_error *error);
PHOTIC_API photic_status photic_scene_set_ambient(photic_scene *scene, const float color[3],
                                                  photic_error *error);
/* An equirectangular sky, turned about the zenith by `rotation` degrees. */
PHOTIC_API photic_status photic_scene_set_environment(photic_scene *scene, const char *path,
                                                      double strength, double rotation,
                                                      photic_error *error);

/* The same from 3 floats a pixel. With `rgb` NULL the picture stays, which costs no upload. */
PHOTIC_API photic_status photic_scene_set_sky(photic_scene *scene, uint32_t width, uint32_t height,
                                              const float *rgb, double strength, double rotation,
                                              photic_error *error);

/* A pose is 16 numbers by rows, and replaces the matrix or pose that the object was added with. An
 * object of a loaded scene starts at the identity, which leaves it where its file put it. */
PHOTIC_API photic_status photic_scene_set_pose(photic_scene *scene, uint32_t object,
                                               const double *pose, photic_error *error);
PHOTIC_API photic_status photic_scene_set_visible(photic_scene *scene, uint32_t object,
                                                  bool visible, photic_error *error);
/* One material for all of the object. */
PHOTIC_API photic_status photic_scene_set_object_material(photic_scene *scene, uint32_t object,
                                                          uint32_t material, photic_error *error);
/* No other id changes, and a later object may get this one. */
PHOTIC_API photic_status photic_scene_remove_object(photic_scene *scene, uint32_t object,
                                                    photic_error *error);
/* Replaces those of a shape's arrays that `geometry` has, but for the indices. Its `vertex_count`
 * must be the shape's. New positions drop the old tangents, and have any old normals made anew. */
PHOTIC_API photic_status photic_scene_set_vertices(photic_scene *scene, uint32_t shape,
                                                   const photic_geometry *geometry,
                                                   photic_error *error);
PHOTIC_API photic_status photic_scene_set_material(photic_scene *scene, uint32_t index,
                                                   const photic_material *material,
                                                   photic_error *error);
PHOTIC_API photic_status photic_scene_set_image(photic_scene *scene, uint32_t image, uint32_t width,
                                                uint32_t height, const uint8_t *rgba,
                                                photic_error *error);
/* Replaces all lights. NULL brings the default ones back, and an empty list leaves none. */
PHOTIC_API photic_status photic_scene_set_lights(photic_scene *scene, const photic_light *lights,
                                                 size_t count, photic_error *error);
/* What is released lasts only while something in the scene uses it, and its index may then be given
 * out again. What came with photic_scene_add_model is released from the start. */
PHOTIC_API photic_status photic_scene_release_shape(photic_scene *scene, uint32_t shape,
                                                    photic_error *error);
PHOTIC_API photic_status photic_scene_release_material(photic_scene *scene, uint32_t material,
                                                       photic_error *error);
PHOTIC_API photic_status photic_scene_release_image(photic_scene *scene, uint32_t image,
                                                    photic_error *error);

/* Poses the animations that models were loaded or added with. They move within their objects, whose
 * poses and visibility stay. Before its start and after its end each stands still. The scene's
 * bounds hold all of them, so the floor, the default lights and the exposure do not change. */
PHOTIC_API photic_status photic_scene_set_time(photic_scene *scene, double seconds,
                                               photic_error *error);

typedef struct photic_object_info {
    double pose[16];
    bool visible;
    size_t piece_count;
} photic_object_info;

/* One shape of an object. */
typedef struct photic_piece {
    uint32_t shape, material;
    uint32_t part;        /* its node or group: the object id that it has in its file alone */
    double to_object[16]; /* by rows; the object's pose then takes it to the world */
    /* What hits report as each of the shape's primitives: its face or point in its file. Without
     * that list, which is lent until the next edit, they count up from first_face. */
    const uint32_t *faces;
    uint32_t first_face;
} photic_piece;

PHOTIC_API photic_status photic_scene_object(const photic_scene *scene, uint32_t object,
                                             photic_object_info *info, photic_error *error);
/* The lowest and the highest corner, in the world. */
PHOTIC_API photic_status photic_scene_object_bounds(const photic_scene *scene, uint32_t object,
                                                    double bounds[2][3], photic_error *error);
/* Fills in up to `capacity` of the object's pieces. */
PHOTIC_API photic_status photic_scene_pieces(const photic_scene *scene, uint32_t object,
                                             photic_piece *pieces, size_t capacity,
                                             photic_error *error);
/* These two lend the scene's own arrays until its next edit. A vertex that no triangle uses has
 * been moved onto one that is used. */
PHOTIC_API photic_status photic_scene_shape(const photic_scene *scene, uint32_t shape,
                                            photic_geometry *geometry, photic_error *error);
PHOTIC_API photic_status photic_scene_image(const photic_scene *scene, uint32_t image,
                                            uint32_t size[2], const uint8_t **rgba,
                                            photic_error *error);
PHOTIC_API photic_status photic_scene_material(const photic_scene *scene, uint32_t index,
                                               photic_material *material, photic_error *error);
PHOTIC_API photic_status photic_scene_light(const photic_scene *scene, uint32_t index,
                                            photic_light *light, photic_error *error);

typedef struct photic_scene_info {
    uint64_t triangles, spheres;               /* instances counted */
    uint64_t stored_triangles, stored_spheres; /* each shape once */
    uint64_t texture_bytes;
    uint32_t objects, instances, materials, textures, lights;
    uint32_t views;      /* the scene's cameras, or 1 when it has none */
    bool has_camera;     /* false: its views are framed automatically */
    bool lists_lights;   /* true: it gets no default lights, even if it has none */
    double bounds[2][3]; /* the lowest and the highest corner */
    uint64_t capsules, stored_capsules;
    bool is_animated; /* true: it takes photic_scene_set_time */
    double duration;  /* of its longest animation, in seconds */
} photic_scene_info;

PHOTIC_API photic_status photic_scene_describe(const photic_scene *scene, photic_scene_info *info,
                                               photic_error *error);

typedef enum photic_name_kind {
    PHOTIC_NAME_OBJECT,
    PHOTIC_NAME_MATERIAL,
    PHOTIC_NAME_TEXTURE,
    PHOTIC_NAME_INPUT_FILE, /* every file that loading read */
    PHOTIC_NAME_CAMERA,     /* those that a model offers */
    PHOTIC_NAME_ANIMATION   /* likewise */
} photic_name_kind;

/* A name that the scene owns: "" for something unnamed, NULL past the last. */
PHOTIC_API const char *photic_scene_name(const photic_scene *scene, photic_name_kind kind,
                                         size_t index);
/* The settings that the scene's file asks for, over the defaults. */
PHOTIC_API photic_settings photic_scene_settings(const photic_scene *scene);
/* The scene's camera for `view`. Without one, a three-quarter view that frames everything. */
PHOTIC_API photic_status photic_scene_camera(const photic_scene *scene,
                                             const photic_settings *settings, uint32_t view,
                                             photic_camera *camera, photic_error *error);
/* The same from a chosen eye, so nothing is framed. What the scene leaves open is the default lens,
 * aimed at the scene's middle. */
PHOTIC_API photic_status photic_scene_camera_from(const photic_scene *scene,
                                                  const photic_settings *settings, uint32_t view,
                                                  const double eye[3], photic_camera *camera,
                                                  photic_error *error);
/* Moves a camera, keeping its direction and its lens, so that the scene fills the picture. With
 * `turntable`, the scene stays whole in the picture wherever photic_camera_orbit then takes it. */
PHOTIC_API photic_status photic_scene_frame(const photic_scene *scene,
                                            const photic_settings *settings, bool turntable,
                                            photic_camera *camera, photic_error *error);
/* Gives a notice if one of the views sees nothing of the scene, and, if they were `framed` by the
 * functions above, of the strays that those have left out. */
PHOTIC_API photic_status photic_scene_review(const photic_scene *scene,
                                             const photic_settings *settings,
                                             const photic_camera *cameras, uint32_t count,
                                             bool framed, const photic_notices *notices,
                                             photic_error *error);
/* Carries a camera counter-clockwise about the line through its target along `settings->up`. */
PHOTIC_API photic_status photic_camera_orbit(photic_camera *camera, const photic_settings *settings,
                                             double degrees, photic_error *error);

/* OpenCV's convention: camera space has x right, y down and z forward, and the first pixel's
 * centre is 0,0. A point in camera space lies at the pixel K (x/z, y/z, 1), or at K (x, y, 1) in
 * an orthographic view. docs/cameras.md gives the same for other lenses, and with distortion. */
typedef struct photic_view_matrices {
    double intrinsics[3][3]; /* K */
    double world_to_camera[4][4], camera_to_world[4][4];
} photic_view_matrices;

/* Sets eye, target and up from 16 numbers by rows. The target keeps its distance. */
PHOTIC_API photic_status photic_camera_set_pose(photic_camera *camera,
                                                const double *camera_to_world, photic_error *error);
/* Sets the projection and its intrinsics from the 9 numbers of K, by rows. */
PHOTIC_API photic_status photic_camera_set_intrinsics(photic_camera *camera, const double *matrix,
                                                      photic_error *error);
PHOTIC_API photic_status photic_camera_matrices(const photic_camera *camera,
                                                const photic_settings *settings,
                                                photic_view_matrices *matrices,
                                                photic_error *error);

/* ---- Devices ---- */

typedef struct photic_device_info {
    char name[256], platform[128], driver[128];
    bool is_gpu, is_cpu;
    bool shares_memory; /* with the host */
    bool is_default;    /* the best GPU, else the best CPU device */
    uint32_t compute_units, clock_mhz;
    uint64_t memory, max_allocation; /* bytes */
} photic_device_info;

/* Fills up to `capacity` entries and sets `count` to the number of OpenCL devices, maybe 0. */
PHOTIC_API photic_status photic_devices(photic_device_info *devices, size_t capacity, size_t *count,
                                        photic_error *error);
/* One line on how to get the driver that this list of devices lacks, or NULL if it lacks none. */
PHOTIC_API const char *photic_device_advice(const photic_device_info *devices, size_t count);
/* Sets environment variables so that OpenCL finds an NVIDIA driver that has no ICD file, and PoCL
 * compiles each kernel once, in photic's cache. Optional; call it before any thread starts. */
PHOTIC_API void photic_prepare_drivers(void);

/* ---- Rendering ---- */

/* The tree's layout on the device. */
typedef enum photic_layout {
    PHOTIC_LAYOUT_AUTO,
    PHOTIC_LAYOUT_GPU, /* two children a node */
    PHOTIC_LAYOUT_CPU, /* eight children a node */
    PHOTIC_LAYOUT_GPU4 /* as GPU, but `path` and ray queries walk nodes of four, with refill */
} photic_layout;

typedef enum photic_pass {
    PHOTIC_PASS_DEPTH,     /* float */
    PHOTIC_PASS_DISTANCE,  /* float */
    PHOTIC_PASS_POSITION,  /* 3 doubles */
    PHOTIC_PASS_NORMAL,    /* 3 floats */
    PHOTIC_PASS_ALBEDO,    /* 3 floats */
    PHOTIC_PASS_UV,        /* 2 floats */
    PHOTIC_PASS_OBJECT,    /* int32_t */
    PHOTIC_PASS_PRIMITIVE, /* int32_t */
    PHOTIC_PASS_PART,      /* int32_t */
    PHOTIC_PASS_FLOW,      /* 2 floats */
    PHOTIC_PASS_COUNT
} photic_pass;

typedef struct photic_ray_counts {
    uint64_t camera, secondary, shadow;
} photic_ray_counts;

/* A two-way stream of bytes to another process of the same build, such as an MPI rank. Each
 * function blocks until it has moved all `size` bytes, and one receive matches one send. */
typedef struct photic_link {
    photic_status (*send)(void *user, const void *bytes, size_t size, photic_error *error);
    photic_status (*receive)(void *user, void *bytes, size_t size, photic_error *error);
    void *user;
} photic_link;

typedef struct photic_renderer_options {
    const char *device; /* "auto" (or NULL), "gpu", "cpu", "reference", "all", or "0" or "0,2" */
    photic_layout layout;
    photic_notices notices; /* may be called from the renderer's own threads */
    /* For clusters. Process n on a machine sets local_rank to n + 1, and then takes one of the
     * devices that fit `device`, in turn. Each link leads to photic_renderer_serve elsewhere. */
    uint32_t local_rank;
    const photic_link *links;
    size_t link_count;
} photic_renderer_options;

/* Devices with a scene on them. A renderer and its films take one call at a time, and
 * refuse another. Separate renderers work from separate threads, and may share a scene. */
typedef struct photic_renderer photic_renderer;

/* Returns at once, and the devices start in the background: load the scene meanwhile. A device
 * that is missing is reported by photic_renderer_set_scene. NULL or zeroed options are defaults. */
PHOTIC_API photic_status photic_renderer_create(const photic_renderer_options *options,
                                                photic_renderer **renderer, photic_error *error);
/* Builds the tree and uploads the scene, in place of any earlier one. The tree is built as well as
 * `expected_rays` repay; 0 asks for the best. */
PHOTIC_API photic_status photic_renderer_set_scene(photic_renderer *renderer,
                                                   const photic_scene *scene, double expected_rays,
                                                   photic_error *error);
/* Takes up the scene's edits now. Each render and query does this by itself. */
PHOTIC_API photic_status photic_renderer_update(photic_renderer *renderer, photic_error *error);
PHOTIC_API void photic_renderer_destroy(photic_renderer *renderer);
/* Works for the renderer at the other end of `link` until the link or the device fails, and
 * returns that status. Both renderers must have the same scene. */
PHOTIC_API photic_status photic_renderer_serve(photic_renderer *renderer, const photic_link *link,
                                               photic_error *error);

/* Totals since the renderer was made. */
typedef struct photic_stats {
    char device[512]; /* the names of those in use */
    photic_ray_counts rays;
    double build_seconds, compile_seconds, upload_seconds, render_seconds, denoise_seconds;
} photic_stats;

PHOTIC_API photic_stats photic_renderer_stats(const photic_renderer *renderer);

typedef struct photic_memory {
    uint64_t geometry; /* bytes of trees, primitives and vertex attributes */
    uint64_t total;    /* with materials and textures */
} photic_memory;

/* What a scene takes on a device, found by building a quick tree. It needs no device. */
PHOTIC_API photic_status photic_scene_memory(const photic_scene *scene, photic_layout layout,
                                             photic_memory *memory, photic_error *error);

/* Plain memory that the caller owns. It needs no renderer, and may pass to another thread. */
typedef struct photic_picture {
    uint32_t width, height;
    uint32_t samples; /* the fewest in any pixel; at 0, the rows not yet reached are zero */
    float *color;     /* 4 a pixel: linear RGB times alpha, then alpha; always finite */
    void *passes[PHOTIC_PASS_COUNT]; /* NULL unless asked for */
    uint8_t *rgba8;    /* as photic_picture_tonemap gives it, if a job asked for bytes */
    uint32_t borrowed; /* not 0 if some of these lie in a job's buffers, and are not to be freed */
} photic_picture;

PHOTIC_API void photic_picture_free(photic_picture *picture);

/* A set of passes is a sum of these. */
#define PHOTIC_PASS_BIT(pass) (1U << (pass))

PHOTIC_API photic_status photic_render(photic_renderer *renderer, const photic_camera *camera,
                                       const photic_settings *settings, uint32_t passes,
                                       photic_picture *picture, photic_error *error);

/* Called on the rendering thread a few times a second with the share done, from 0 to 1. Returning
 * false stops the work with PHOTIC_CANCELLED. The function may be NULL. */
typedef struct photic_progress {
    bool (*function)(void *user, double done);
    void *user;
} photic_progress;

/* How a job gives its colours. Bytes alone are a quarter as much to fetch from a GPU. */
typedef enum photic_color_form {
    PHOTIC_COLOR_FLOATS, /* a picture's `color` */
    PHOTIC_COLOR_BYTES,  /* its `rgba8`, by the settings' exposure and tone map */
    PHOTIC_COLOR_BOTH
} photic_color_form;

/* Memory for what a job asks for. Each is NULL, or has room for all the views, one after another.
 */
typedef struct photic_buffers {
    float *color;
    uint8_t *rgba8;
    void *passes[PHOTIC_PASS_COUNT];
} photic_buffers;

/* Floats that a job has left on a GPU. They outlast edits, the renderer and the scene, and take one
 * call at a time, from any thread. */
typedef struct photic_kept_colors photic_kept_colors;

/* Writes their views into `color`, which is laid out as the job's buffer was, and no others. */
PHOTIC_API photic_status photic_kept_colors_fetch(photic_kept_colors *kept, float *color,
                                                  photic_error *error);
PHOTIC_API void photic_kept_colors_destroy(photic_kept_colors *kept);

/* Takes over the picture, even if it then fails. */
typedef photic_status photic_deliver(void *user, uint32_t view, photic_picture *picture,
                                     photic_error *error);

/* Many views, or a long render. Zero is the default of every field from `passes` on. */
typedef struct photic_job {
    const photic_camera *cameras;
    uint32_t view_count;
    photic_settings settings;
    /* Takes over each picture, in order and on the calling thread, even if it then fails. After
     * a cancel it gets the views that were begun, with the samples that they have. It may be
     * NULL if `buffers` take everything. */
    photic_deliver *deliver;
    void *user;
    uint32_t passes;
    photic_progress progress;
    double time_limit;      /* seconds, shared among the views; each pixel still gets a sample */
    const char *checkpoint; /* a file to continue from, if it exists, and to save progress in */
    double checkpoint_interval; /* seconds between saves; 0 keeps their cost under 1% */
    photic_color_form color_form;
    photic_buffers buffers;
    /* One world a view: for each view in turn, a pose for each of these objects. The scene itself
     * stays as it is. */
    const uint32_t *posed_objects;
    uint32_t posed_count;
    const double *poses;
    /* For each view a time in the scene's animation. The job edits the scene, as
     * photic_scene_set_time does, and leaves it at the last time that it reached. */
    const double *times;
    /* Unless this is NULL, floats that can stay on a GPU do, and are missing from `buffers.color`
     * and the pictures. It gets them, or NULL if none can. Destroy them even after a failure. */
    photic_kept_colors **kept_colors;
    /* Without a checkpoint: a file for one of the unfinished views, in case the process is ended.
     * It is only ever written, at the same intervals. Remove it once the pictures are safe. */
    const char *rescue;
} photic_job;

/* The `expected_rays` that suit a job. */
PHOTIC_API double photic_job_rays(const photic_scene *scene, const photic_job *job);
PHOTIC_API photic_status photic_render_job(photic_renderer *renderer, const photic_job *job,
                                           photic_error *error);

/* What a checkpoint of any release holds; these need no scene and no device. The settings are the
 * defaults but for those that saving a picture needs. */
PHOTIC_API photic_status photic_checkpoint_describe(const char *path, photic_settings *settings,
                                                    uint32_t *view_count, photic_error *error);
/* Delivers each view that has samples, in order. Of the settings, `denoise` and `edges` count. */
PHOTIC_API photic_status photic_checkpoint_develop(const char *path,
                                                   const photic_settings *settings,
                                                   photic_deliver *deliver, void *user,
                                                   photic_error *error);

/* One view that gains samples step by step, and ends with the same bits as photic_render. Destroy
 * it before its renderer. Once the scene is edited or swapped, it takes no more samples. */
typedef struct photic_film photic_film;

PHOTIC_API photic_status photic_film_create(photic_renderer *renderer, const photic_camera *camera,
                                            const photic_settings *settings, uint32_t passes,
                                            photic_film **film, photic_error *error);
/* Adds `count` samples to each pixel, up to the settings' total. `progress` may be NULL. */
PHOTIC_API photic_status photic_film_add_samples(photic_film *film, uint32_t count,
                                                 const photic_progress *progress,
                                                 photic_error *error);
/* A copy of the picture so far. */
PHOTIC_API photic_status photic_film_picture(photic_film *film, photic_picture *picture,
                                             photic_error *error);
PHOTIC_API void photic_film_destroy(photic_film *film);

/* ---- Queries ---- */

/* The points origin + t * direction for t_min < t < t_max. The direction may have any length, and
 * a negative t_min counts as 0. A ray with a zero direction, a NaN, or an infinite origin or
 * direction hits nothing. */
typedef struct photic_ray {
    float origin[3], direction[3], t_min, t_max;
} photic_ray;

/* The same in doubles, for scenes far from the origin. */
typedef struct photic_ray64 {
    double origin[3], direction[3], t_min, t_max;
} photic_ray64;

/* A miss has an infinite t, ids of -1 and a zero normal. */
typedef struct photic_hit {
    float t;
    int32_t object, primitive;
    float normal[3]; /* geometric, of unit length, on the counter-clockwise or outer side */
} photic_hit;

/* The nearest hit of each ray. */
PHOTIC_API photic_status photic_trace(photic_renderer *renderer, const photic_ray *rays,
                                      size_t count, photic_hit *hits, photic_error *error);
PHOTIC_API photic_status photic_trace64(photic_renderer *renderer, const photic_ray64 *rays,
                                        size_t count, photic_hit *hits, photic_error *error);
/* 1 for each ray that hits anything, else 0. Quicker than finding the nearest hit. */
PHOTIC_API photic_status photic_trace_any(photic_renderer *renderer, const photic_ray *rays,
                                          size_t count, uint8_t *blocked, photic_error *error);
PHOTIC_API photic_status photic_trace_any64(photic_renderer *renderer, const photic_ray64 *rays,
                                            size_t count, uint8_t *blocked, photic_error *error);

/* Rays in the caller's own arrays, and where the answers go. Zero is each field's default. */
typedef struct photic_ray_query {
    size_t count;
    photic_array origins, directions; /* 3 a ray */
    photic_array ranges;              /* t_min and t_max; without it, 0 and infinity */
    bool skip_hidden_backs;           /* see through them, as the camera does */
    photic_hit *hits;
    /* With `hits`, 2 a ray: the weights of the triangle's second and third corner, or zeros. */
    float *barycentrics;
    uint8_t *blocked; /* quicker without `hits` */
} photic_ray_query;

PHOTIC_API photic_status photic_cast_rays(photic_renderer *renderer, const photic_ray_query *query,
                                          photic_error *error);

/* With nothing in reach, the point is NaN, the distance infinite, and the ids are -1. */
typedef struct photic_nearest {
    double point[3], distance;
    int32_t object, primitive;
} photic_nearest;

/* For each point, the nearest one of any surface that is within `reach`, which may be infinite. */
PHOTIC_API photic_status photic_closest_points(photic_renderer *renderer,
                                               const photic_array *points, size_t count,
                                               double reach, photic_nearest *nearest,
                                               photic_error *error);
/* The same, with negative distances inside closed surfaces, also beyond the reach. */
PHOTIC_API photic_status photic_signed_distances(photic_renderer *renderer,
                                                 const photic_array *points, size_t count,
                                                 double reach, photic_nearest *nearest,
                                                 photic_error *error);

/* ---- Files ----
 * The extension chooses the format. A file appears whole or not at all, and a failure leaves what
 * was there. These functions may run on several threads at once. */

/* .png, .jpg, .bmp and .tga take the settings' exposure and tone map; .hdr, .pfm, .exr and .npy
 * hold the linear values. Alpha is saved if the settings are `transparent`. An EXR also gets the
 * picture's passes, as layers. NULL settings are the defaults. A picture that has only
 * bytes is saved as it is, in the first four. */
PHOTIC_API photic_status photic_picture_save(const photic_picture *picture,
                                             const photic_settings *settings, const char *path,
                                             photic_error *error);
/* Exact values in .npy, .exr or .pfm, or a picture to look at in an 8-bit format. */
PHOTIC_API photic_status photic_pass_save(const photic_picture *picture, photic_pass pass,
                                          const char *path, photic_error *error);
PHOTIC_API photic_status photic_file_save(const void *bytes, size_t size, const char *path,
                                          photic_error *error);

/* Say before rendering whether the path can be written, and its format holds the result. */
PHOTIC_API photic_status photic_picture_check(const photic_settings *settings, const char *path,
                                              photic_error *error);
/* The least that a job must give for a picture to be saved there. */
PHOTIC_API photic_color_form photic_picture_form(const char *path);
PHOTIC_API photic_status photic_pass_check(const photic_settings *settings, const char *path,
                                           photic_error *error);
PHOTIC_API photic_status photic_file_check(const char *path, photic_error *error);

/* Reads the colours of any format above. 8-bit formats are taken to be sRGB. */
PHOTIC_API photic_status photic_picture_load(const char *path, photic_picture *picture,
                                             photic_error *error);
/* Fills 4 bytes a pixel as a PNG would hold them: tone-mapped RGB, then straight alpha. */
PHOTIC_API photic_status photic_picture_tonemap(const photic_picture *picture,
                                                const photic_settings *settings, uint8_t *rgba,
                                                photic_error *error);

typedef struct photic_difference {
    uint32_t width, height;
    double max, mean, rmse; /* over the channels, where 1 is white */
    uint64_t outliers;      /* pixels with a channel beyond the tolerance */
} photic_difference;

/* Compares two files' stored values. Against an 8-bit file, a linear one is tone-mapped first.
 * Above 1 the tolerance is relative. `heat_map` is a file to write, or NULL. */
PHOTIC_API photic_status photic_compare(const char *first, const char *second,
                                        const photic_settings *settings, double tolerance,
                                        const char *heat_map, photic_difference *difference,
                                        photic_error *error);

#define PHOTIC_MAX_RAY_AXES 7

/* The axes of an array of rays or answers. The last runs fastest, and with none there is one item.
 */
typedef struct photic_array_shape {
    size_t axis_count;
    size_t lengths[PHOTIC_MAX_RAY_AXES];
} photic_array_shape;

/* One of the two pointers is set, to memory that the caller must free(). */
typedef struct photic_rays {
    size_t count;
    photic_ray *rays;
    photic_ray64 *rays64;
    photic_array_shape shape;
} photic_rays;

/* NumPy files. Rays are float32 or float64, with a last axis of 6 or 8; hits are records. */
PHOTIC_API photic_status photic_rays_load(const char *path, photic_rays *rays, photic_error *error);
PHOTIC_API photic_status photic_hits_save(const photic_hit *hits, size_t count, const char *path,
                                          photic_error *error);
PHOTIC_API photic_status photic_blocked_save(const uint8_t *blocked, size_t count, const char *path,
                                             photic_error *error);
PHOTIC_API photic_status photic_hits_save_shaped(const photic_hit *hits,
                                                 const photic_array_shape *shape, const char *path,
                                                 photic_error *error);
PHOTIC_API photic_status photic_blocked_save_shaped(const uint8_t *blocked,
                                                    const photic_array_shape *shape,
                                                    const char *path, photic_error *error);

/* ---- Verification ---- */

typedef struct photic_check {
    uint64_t compared; /* pixels, regions or rays */
    uint64_t excused;  /* those that differ by rounding only; of regions, those still too noisy */
    uint64_t wrong;    /* counting stops at PHOTIC_MOST_FAULTS */
    char fault[256];   /* one that is wrong, in words */
} photic_check;

#define PHOTIC_MOST_FAULTS 20

typedef struct photic_verdict {
    bool passed;
    bool statistical; /* the colour is noisy, and was compared region by region */
    photic_check color, passes, queries;
    photic_check direct; /* under `path`, the colour without indirect light; `color` waits on it */
    photic_check points; /* closest points and signed distances */
} photic_verdict;

/* Compares what the renderer draws with what the reference draws of `scene`, which is usually the
 * renderer's own. A difference is a verdict and not an error. `progress` may be NULL. */
PHOTIC_API photic_status photic_verify(photic_renderer *renderer, const photic_scene *scene,
                                       const photic_camera *camera, const photic_settings *settings,
                                       const photic_progress *progress, photic_verdict *verdict,
                                       photic_error *error);
/* Scenes that together use every feature, each with its own camera and settings. The name is NULL
 * past the last. */
PHOTIC_API const char *photic_verify_scene_name(size_t index);
PHOTIC_API photic_status photic_verify_scene_load(size_t index, photic_scene **scene,
                                                  photic_error *error);

#ifdef __cplusplus
}
#endif

#endif
