/* The functions of the Assimp library, which is loaded on first use. Its log and its last error are
 * global, so every import runs in the OpenMP critical section photic_assimp. */
#ifndef PHOTIC_LOAD_ASSIMP_API_H
#define PHOTIC_LOAD_ASSIMP_API_H

#include "base/library.h"

#define ASSIMP_ABSENT                                                                              \
    "needs Assimp, which this photic was built without; install libassimp-dev and build again"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>

typedef struct assimp_api {
    LIBRARY_FUNCTION(aiAttachLogStream);
    LIBRARY_FUNCTION(aiCreatePropertyStore);
    LIBRARY_FUNCTION(aiDetachLogStream);
    LIBRARY_FUNCTION(aiGetErrorString);
    LIBRARY_FUNCTION(aiGetMaterialFloatArray);
    LIBRARY_FUNCTION(aiGetMaterialString);
    LIBRARY_FUNCTION(aiGetMaterialTexture);
    LIBRARY_FUNCTION(aiImportFileExWithProperties);
    LIBRARY_FUNCTION(aiImportFileFromMemory);
    LIBRARY_FUNCTION(aiReleaseImport);
    LIBRARY_FUNCTION(aiReleasePropertyStore);
    LIBRARY_FUNCTION(aiSetImportPropertyInteger);
} assimp_api;

photic_status assimp_api_load(assimp_api *api, photic_error *error);

#endif

#endif
