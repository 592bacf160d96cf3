#include "helper/geometry.h"
#include "helper/program/program.h"

#ifdef PHOTIC_MESHOPT_LIBRARY

#include <meshoptimizer.h>

photic_status serve_meshopt(photic_error *error) {
    __typeof__(meshopt_decodeVertexBuffer) *decoders[MESHOPT_INDICES + 1];
    __typeof__(meshopt_decodeFilterOct) *filters[MESHOPT_EXPONENTIAL + 1];
    const library_symbol symbols[] = {{"meshopt_decodeVertexBuffer", &decoders[MESHOPT_ATTRIBUTES]},
                                      {"meshopt_decodeIndexBuffer", &decoders[MESHOPT_TRIANGLES]},
                                      {"meshopt_decodeIndexSequence", &decoders[MESHOPT_INDICES]},
                                      {"meshopt_decodeFilterOct", &filters[MESHOPT_OCTAHEDRAL]},
                                      {"meshopt_decodeFilterQuat", &filters[MESHOPT_QUATERNION]},
                                      {"meshopt_decodeFilterExp", &filters[MESHOPT_EXPONENTIAL]}};
    TRY(load_reader(PHOTIC_MESHOPT_LIBRARY, symbols, COUNT_OF(symbols), error));
    for (int failure = 0; !failure;) {
        meshopt_request request;
        receive(&request, sizeof request);
        file_data stream = receive_any();
        void *out = allocate(request.count, request.stride);
        failure = decoders[request.mode](out, request.count, request.stride,
                                         (const unsigned char *)stream.bytes, stream.size);
        if (!failure && request.filter != MESHOPT_NO_FILTER)
            filters[request.filter](out, request.count, request.stride);
        if (!failure)
            answer(out, request.count * request.stride);
        free(out);
        free(stream.bytes);
    }
    return FAIL_INPUT(error, "its compressed data is damaged");
}

#else

photic_status serve_meshopt(photic_error *error) {
    return FAIL_ABSENT(error, "EXT_meshopt_compression", "meshoptimizer", "libmeshoptimizer-dev");
}

#endif
