#include "helper/program/program.h"
#include "helper/program/shims.h"

photic_status serve_draco(photic_error *error) {
#ifdef PHOTIC_DRACO_SHIM
    __typeof__(shim_draco) *decode;
    TRY(load_reader(BESIDE_PROGRAM PHOTIC_DRACO_SHIM, &(library_symbol){"shim_draco", &decode}, 1,
                    error));
    const char *failure = NULL;
    while (!failure) {
        file_data stream = receive_any(), attributes = receive_any();
        failure = decode(stream.bytes, stream.size, (const void *)attributes.bytes,
                         attributes.size / sizeof(draco_attribute), answer);
        free(stream.bytes);
        free(attributes.bytes);
    }
    return FAIL_INPUT(error, "cannot decode its Draco data: %s", failure);
#else
    return FAIL_ABSENT(error, "KHR_draco_mesh_compression", "Draco", "libdraco-dev and g++");
#endif
}
