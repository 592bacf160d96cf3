#include "load/assimp/api.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include "base/memory.h"

photic_status assimp_api_load(assimp_api *api, photic_error *error) {
    const library_symbol symbols[] = {LIBRARY_SYMBOL(api, aiAttachLogStream),
                                      LIBRARY_SYMBOL(api, aiCreatePropertyStore),
                                      LIBRARY_SYMBOL(api, aiDetachLogStream),
                                      LIBRARY_SYMBOL(api, aiGetErrorString),
                                      LIBRARY_SYMBOL(api, aiGetMaterialFloatArray),
                                      LIBRARY_SYMBOL(api, aiGetMaterialString),
                                      LIBRARY_SYMBOL(api, aiGetMaterialTexture),
                                      LIBRARY_SYMBOL(api, aiImportFileExWithProperties),
                                      LIBRARY_SYMBOL(api, aiImportFileFromMemory),
                                      LIBRARY_SYMBOL(api, aiReleaseImport),
                                      LIBRARY_SYMBOL(api, aiReleasePropertyStore),
                                      LIBRARY_SYMBOL(api, aiSetImportPropertyInteger)};
    photic_status status = library_load(PHOTIC_ASSIMP_LIBRARY, symbols, COUNT_OF(symbols), error);
    if (status != PHOTIC_OK)
        error_prefix(error, "this file needs the Assimp library");
    return status;
}

#endif
