#include "helper/program/program.h"
#include "helper/program/shims.h"

photic_status serve_exr(photic_error *error) {
#ifdef PHOTIC_EXR_SHIM
    __typeof__(shim_exr) *decode;
    TRY(load_reader(BESIDE_PROGRAM PHOTIC_EXR_SHIM, &(library_symbol){"shim_exr", &decode}, 1,
                    error));
    exr_request request;
    receive(&request, sizeof request);
    file_data file = receive_any();
    const char *failure = decode(file.bytes, file.size, &request, answer);
    return failure ? FAIL_INPUT(error, "damaged EXR file: %s", failure) : PHOTIC_OK;
#else
    return FAIL_ABSENT(error, "this EXR file's compression", "a C++ compiler", "g++");
#endif
}
