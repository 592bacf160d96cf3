/* What the readers of model files share. */
#ifndef PHOTIC_LOAD_COMMON_MODEL_H
#define PHOTIC_LOAD_COMMON_MODEL_H

#include "base/file.h"
#include "load/common/text.h"
#include "scene/scene.h"

#define AUTOMATIC_CAMERA "auto"

/* A model file, read whole. */
typedef struct model_source {
    const char *path;
    file_data file; /* the caller owns it; a reader may change the bytes */
    double radius;  /* for points; 0 chooses one */
    const photic_notices *notices;
    photic_depiction depiction;
    bool colored;          /* a reader has done as depiction.color_by asks */
    const char *animation; /* to play, as in photic_load_options; "" is the first, and NULL none */
    const char *variant;   /* likewise */
    bool has_variant;      /* a reader has found it */
    const char *camera;    /* likewise */
                           /* What it may read: see path_find. */
    const char *const *allowed;
    size_t allowed_count;
    bool trusted; /* a scene file, which is the user's own and names what it likes */
    struct folder_cache *folders; /* NULL: nothing is kept between searches */
} model_source;

/* A reader adds one file's content to an empty scene: shapes, an object and an instance for each
 * node or group, materials, images, lights, cameras and the other files that it read. It sets
 * settings.up where the format has a convention. On failure the caller destroys the scene. */
typedef photic_status model_reader(model_source *source, photic_scene *scene, photic_error *error);

model_reader obj_read, ply_read, stl_read, xyz_read, pdb_read, cif_read, off_read, threemf_read,
    gltf_read, assimp_read;

/* Passes on `status`, with the file's name before a fault that the scene's own checks found. */
static inline photic_status model_name_fault(const model_source *source, photic_status status,
                                             photic_error *error) {
    if (status == PHOTIC_ERROR_INPUT)
        error_prefix(error, "%s", source->path);
    return status;
}

/* With its dot, and before any ".gz". Empty when there is none. */
static inline text_span model_extension(const char *path) {
    const char *name = path + path_folder_length(path);
    size_t length = strlen(name) - (path_has_extension(name, ".gz") ? strlen(".gz") : 0);
    const char *dot = memrchr(name, '.', length);
    return dot ? (text_span){dot, (size_t)(name + length - dot)} : (text_span){name, 0};
}

#define OTHER_CHEMICAL_FORMATS                                                                     \
    "photic reads molecules from PDB, mmCIF, PQR and XYZ; read any other in Python with ASE or "   \
    "MDAnalysis, as in docs/common-jobs.md"

/* Reflects almost everything head on, which leaves the specular colour as the reflectance. */
#define UNBOUNDED_IOR 1000

/* Reads a large, well-formed binary STL file without holding it in memory, which would take as long
 * as all the rest. `source` has no bytes. Any other file is left to stl_read. */
photic_status stl_stream(model_source *source, photic_scene *scene, bool *streamed,
                         photic_error *error);

/* Reads the model file at `path` into an empty scene, with the reader for its format. */
photic_status model_load(const char *path, const photic_load_options *options, photic_scene *scene,
                         photic_error *error);

/* Finds the file that `name` means inside `referrer`, which is the model or a file that it named,
 * through Windows separators, wrong letter case and folders that exist only on its author's
 * machine. Sets `path`, to be freed, or NULL when there is no such file. A reader opens no other
 * path.
 *
 * Only a regular file counts whose real path is below the model's folder or an allowed one. */
photic_status path_find(const model_source *source, const char *referrer, const char *name,
                        char **path, photic_error *error);
/* The same for a texture, which may also lie below ../textures. */
photic_status path_find_picture(const model_source *source, const char *referrer, const char *name,
                                char **path, photic_error *error);

/* Follows the word that a file is missing. It is the same for one that is refused, so that a
 * message does not tell which files exist. */
#define ALLOW_HINT " (a model reads only below its own folder; --allow FOLDER adds another)"

/* The thing that `wanted` picks by its index or its name. `noun` says what the things are. */
photic_status pick_by_name(const name_list *names, const char *wanted, const char *noun,
                           uint32_t *index, photic_error *error);
/* Copies the name, which may be NULL. */
photic_status names_append(name_list *names, const char *name, photic_error *error);

/* Splits a polygon, concave or not, into corner_count - 2 triangles of the same winding. `corners`
 * index `positions` (3 doubles a vertex); `triangles` gets 3 indices into `corners` for each. */
photic_status triangulate(const double *positions, const uint32_t *corners, uint32_t corner_count,
                          uint32_t *triangles, photic_error *error);

/* Gives a shape of spheres its radii: `radius`, or when that is 0 one that suits their spacing. */
photic_status points_set_radii(shape *points, double radius, photic_error *error);

#endif
