#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

photic_status library_load(const char *file, const library_symbol *symbols, size_t count,
                           photic_error *error) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return FAIL(error, PHOTIC_ERROR_SYSTEM, "cannot load %s", dlerror());
    photic_status status = PHOTIC_OK;
    for (size_t i = 0; i < count && status == PHOTIC_OK; i++) {
        void *address = dlsym(library, symbols[i].name);
        memcpy(symbols[i].pointer, &address, sizeof address);
        if (!address)
            status = FAIL(error, PHOTIC_ERROR_SYSTEM, "%s lacks %s", file, symbols[i].name);
    }
    dlclose(library);
    return status;
}
