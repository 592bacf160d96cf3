/* What the parts of the reader for Assimp's formats share. */
#ifndef PHOTIC_LOAD_ASSIMP_READER_H
#define PHOTIC_LOAD_ASSIMP_READER_H

#include "load/assimp/api.h"
#include "load/common/omissions.h"
#include "load/common/textures.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#define ASSIMP_NO_SHAPE UINT32_MAX

typedef struct assimp_reader {
    assimp_api api;
    const struct aiScene *imported;
    model_source *source;
    photic_scene *scene;
    photic_error *error;
    omissions left_out;
    uint32_t first_material; /* the scene's index of Assimp's material 0 */
    uint32_t *shapes;        /* of each mesh, or ASSIMP_NO_SHAPE */
} assimp_reader;

/* import.c. Sets `imported`, to be released even on failure. */
photic_status assimp_import(assimp_reader *reader);

/* material.c */
photic_status assimp_add_materials(assimp_reader *reader);

/* mesh.c */
photic_status assimp_add_mesh(assimp_reader *reader, const struct aiMesh *mesh, uint32_t *index);

#endif

#endif
