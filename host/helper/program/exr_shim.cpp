#include "helper/program/shims.h"

#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfStdIO.h>
#include <cstring>
#include <vector>

namespace {

void decode(Imf::IStream &stream, const exr_request &request, shim_answer *answer) {
    Imf::MultiPartInputFile file(stream, 0);
    Imf::InputPart part(file, request.part);
    const Imath::Box2i window = part.header().dataWindow();
    std::vector<float> row(4 * (size_t(window.max.x - window.min.x) + 1));
    bool is_grey = std::strcmp(request.channels[0], request.channels[1]) == 0;
    Imf::FrameBuffer slices; /* without a stride in y, every row lands in the same place */
    for (int c = 3; c >= 0; c--)
        if (request.channels[c][0])
            slices.insert(
                request.channels[c],
                Imf::Slice(Imf::FLOAT,
                           reinterpret_cast<char *>(&row[c] - 4 * ptrdiff_t{window.min.x}),
                           4 * sizeof(float), 0));
    part.setFrameBuffer(slices);
    for (size_t i = 3; i < row.size(); i += 4)
        row[i] = 1;
    for (int64_t y = window.min.y; y <= window.max.y; y++) {
        part.readPixels(static_cast<int>(y));
        for (size_t i = 0; is_grey && i < row.size(); i += 4)
            row[i + 1] = row[i + 2] = row[i];
        answer(row.data(), row.size() * sizeof(float));
    }
}

} // namespace

const char *shim_exr(const char *bytes, size_t size, const exr_request *request,
                     shim_answer *answer) {
    return shim_guard([&] {
        Imf::StdISStream stream;
        stream.str(std::string(bytes, size));
        decode(stream, *request, answer);
    });
}
