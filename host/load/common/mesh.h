/* Polygons and points as OBJ, PLY, STL and the like store them, and their way into the scene. */
#ifndef PHOTIC_LOAD_COMMON_MESH_H
#define PHOTIC_LOAD_COMMON_MESH_H

#include "load/common/model.h"
#include "load/common/text.h"

/* The most vertices, faces or corners in one file. */
#define MESH_LIMIT ((size_t)INT32_MAX)
/* In place of an index, for a corner that lacks the attribute. */
#define MESH_NO_VALUE UINT32_MAX
/* In place of a material, for faces that are not drawn. */
#define MESH_HIDDEN UINT32_MAX

typedef enum mesh_attribute {
    MESH_POSITION,
    MESH_UV,
    MESH_NORMAL,
    MESH_COLOR,
    MESH_ATTRIBUTES
} mesh_attribute;

/* Faces that follow each other and are alike. A run ends where the next one starts. */
typedef struct mesh_run {
    uint32_t first_face;
    uint32_t object, material; /* in the scene */
    uint32_t smoothing_group;  /* 0: flat */
} mesh_run;

/* A straight piece of a line. */
typedef struct mesh_line {
    uint32_t object, material; /* in the scene */
    uint32_t number;           /* of its line in the file, which may have several pieces */
    uint32_t ends[2];          /* positions */
} mesh_line;

/* Orders records that start with an object, a material and a number, for qsort. */
int mesh_compare_places(const void *first, const void *second);

/* The values are laid out as in a shape, but normals may have any length. Empty when zeroed. */
typedef struct mesh {
    double *positions;
    float *uvs, *normals;
    uint16_t *colors;
    double *radii;  /* of points, or NULL */
    double *values; /* of the column that is to colour them, or NULL */
    size_t position_count, normal_count;
    /* For each corner, an index into the attribute's values. NULL: the position's index. */
    uint32_t *corners[MESH_ATTRIBUTES];
    uint32_t *face_starts; /* face_count + 1 corner numbers, or NULL for triangles */
    size_t face_count;
    ARRAY(mesh_run) runs; /* the first starts at face 0 */
    mesh_line *lines;
    size_t line_count;
    uint16_t *line_colors; /* by their numbers, or NULL for those of their ends */
    double *line_radii;    /* likewise */
} mesh;

static inline size_t mesh_face_start(const mesh *mesh, size_t face) {
    return mesh->face_starts ? mesh->face_starts[face] : 3 * face;
}

static inline size_t mesh_run_end(const mesh *mesh, size_t run) {
    return run + 1 < mesh->runs.count ? mesh->runs.items[run + 1].first_face : mesh->face_count;
}

/* A texture coordinate as a finite float. */
static inline float mesh_coordinate(double value) {
    return fabs(value) < 1e30 ? (float)value : 0;
}

/* Room for up to MESH_LIMIT items, or NULL when they are not wanted. A failure sets `failed`. */
void *mesh_allocate_if(bool wanted, size_t count, size_t size, bool *failed);

photic_status mesh_check_count(const char *path, size_t count, photic_error *error);

/* Adds an object to the scene under a name from a file. */
photic_status mesh_add_object(photic_scene *scene, text_span name, uint32_t *index,
                              photic_error *error);

/* Adds an object, and a run of it with the default material. */
photic_status mesh_start_object(mesh *mesh, size_t first_face, text_span name, photic_scene *scene,
                                photic_error *error);

/* The default material in white, so that vertex colours or an image (unless -1) show as they are.
 */
photic_status mesh_add_white_material(photic_scene *scene, int32_t image, uint32_t *index,
                                      photic_error *error);

/* Makes a shape's colours from sRGB triples in which `full` is white. A `full` of 0 chooses 1, 255
 * or 65535 by the largest value. NaN stands for white. */
photic_status mesh_convert_colors(const float *srgb, size_t count, float full, uint16_t **colors,
                                  photic_error *error);

/* Gives normals to the corners that lack one and are in a smoothing group. */
photic_status mesh_smooth(mesh *mesh, photic_error *error);

/* Adds a shape for each pair of object and material, and an instance for each object. It may take
 * arrays from the mesh. Faces with fewer than three corners are left out with a warning. */
photic_status mesh_add_faces(mesh *mesh, const model_source *source, photic_scene *scene,
                             photic_error *error);

/* Adds the lines as capsules, numbered after the faces. Call it before mesh_add_faces. */
photic_status mesh_add_lines(mesh *mesh, const model_source *source, photic_scene *scene,
                             photic_error *error);

/* As mesh_add_faces, for a mesh of triangles, whose shapes the caller places. */
photic_status mesh_add_shapes(mesh *mesh, photic_scene *scene, photic_error *error);

/* Takes the mesh's positions, colours or values, and radii, and adds them as one object of spheres.
 * Points that are not finite, as depth cameras write them, or have no size are left out with a
 * warning. */
photic_status mesh_add_points(mesh *mesh, model_source *source, photic_scene *scene,
                              photic_error *error);

void mesh_release(mesh *mesh);

#endif
