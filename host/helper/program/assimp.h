/* What the parts of the Assimp service share. */
#ifndef PHOTIC_HELPER_PROGRAM_ASSIMP_H
#define PHOTIC_HELPER_PROGRAM_ASSIMP_H

#include "helper/program/program.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include <assimp/cimport.h>
#include <assimp/scene.h>

typedef struct assimp_api {
    LIBRARY_FUNCTION(aiAttachLogStream);
    LIBRARY_FUNCTION(aiCreatePropertyStore);
    LIBRARY_FUNCTION(aiGetErrorString);
    LIBRARY_FUNCTION(aiGetMaterialFloatArray);
    LIBRARY_FUNCTION(aiGetMaterialString);
    LIBRARY_FUNCTION(aiGetMaterialTexture);
    LIBRARY_FUNCTION(aiImportFileExWithProperties);
    LIBRARY_FUNCTION(aiSetImportPropertyInteger);
} assimp_api;

/* assimp_answer.c */
photic_status answer_with_model(const assimp_api *api, const struct aiScene *scene,
                                const char *complaint, photic_error *error);

/* assimp_fbx.c */
/* Changes an FBX file so that Assimp passes its nodes' visibility on. It leaves others alone. */
void fbx_expose_visibility(file_data *file);
bool fbx_is_hidden(const struct aiNode *node, bool parent_is_hidden);
double metadata_number(const struct aiMetadata *metadata, const char *key, double fallback);

#endif

#endif
