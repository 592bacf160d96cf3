/* What the parts of the reader for Assimp's formats share. Assimp itself runs in the helper
 * program, whose answer is checked like any other file. */
#ifndef PHOTIC_LOAD_ASSIMP_READER_H
#define PHOTIC_LOAD_ASSIMP_READER_H

#include "load/assimp/imported.h"
#include "load/common/omissions.h"
#include "load/common/textures.h"

#define ASSIMP_NO_SHAPE UINT32_MAX

/* What one of Assimp's meshes has become. Either shape may be ASSIMP_NO_SHAPE. */
typedef struct assimp_shapes {
    uint32_t triangles;
    uint32_t solids;   /* its points or lines, as last placed */
    transform scaling; /* that those have been through: see placement.h */
    shape_kind solid_kind;
    uint32_t solid_count;
    box3 bounds;
} assimp_shapes;

typedef struct assimp_reader {
    imported_model imported;
    model_source *source;
    photic_scene *scene;
    photic_error *error;
    omissions left_out;
    uint32_t first_material; /* the scene's index of Assimp's material 0 */
    assimp_shapes *shapes;   /* of each mesh */
    size_t answer_bytes;
    double model_size; /* its diagonal */
} assimp_reader;

/* import.c. Has the helper program import the model, and gives its answer. `missing`, to be freed
 * even on failure, gets the first file that Assimp asked for in vain, or NULL. */
photic_status assimp_import(model_source *source, photic_scene *scene, file_data *answer,
                            char **missing, photic_error *error);

/* reader.c. Its messages do not name the file. */
photic_status assimp_read_answer(model_source *source, const file_data *answer, photic_scene *scene,
                                 photic_error *error);

/* material.c */
photic_status assimp_add_materials(assimp_reader *reader);

/* mesh.c */
/* Checks the mesh, adds its triangles, and counts its points or lines. */
photic_status assimp_add_mesh(assimp_reader *reader, const imported_mesh *mesh,
                              assimp_shapes *shapes);
/* Adds those, under the scaling that `shapes` has. */
photic_status assimp_add_solids(assimp_reader *reader, const imported_mesh *mesh,
                                assimp_shapes *shapes);

#endif
