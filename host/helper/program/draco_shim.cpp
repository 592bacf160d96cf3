#include "helper/program/shims.h"

#include <draco/compression/decode.h>
#include <stdexcept>

namespace {

std::vector<float> floats_of(const draco::PointCloud &cloud, const draco_attribute &wanted) {
    const draco::PointAttribute *from = cloud.GetAttributeByUniqueId(wanted.id);
    if (!from)
        throw std::runtime_error("it has no attribute " + std::to_string(wanted.id));
    bool is_scaled = from->normalized() || !draco::IsDataTypeIntegral(from->data_type());
    std::vector<float> values(size_t{cloud.num_points()} * wanted.components);
    for (uint32_t i = 0; i < cloud.num_points(); i++)
        if (!from->ConvertValue(from->mapped_index(draco::PointIndex(i)),
                                static_cast<int8_t>(wanted.components),
                                &values[size_t{i} * wanted.components]))
            throw std::runtime_error("attribute " + std::to_string(wanted.id) + " is damaged");
    for (float &value : values)
        value /= is_scaled ? 1 : wanted.range;
    return values;
}

void decode(draco::DecoderBuffer &buffer, const draco_attribute *attributes, size_t count,
            shim_answer *answer) {
    auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
    if (!decoded.ok())
        throw std::runtime_error(decoded.status().error_msg_string());
    const draco::PointCloud &cloud = *decoded.value();
    const auto *mesh = dynamic_cast<const draco::Mesh *>(&cloud);
    draco_counts counts = {cloud.num_points(), mesh ? mesh->num_faces() : 0};
    answer(&counts, sizeof counts);
    static_assert(sizeof(draco::Mesh::Face) == 3 * sizeof(uint32_t), "faces go as they lie");
    answer(counts.triangles ? &mesh->face(draco::FaceIndex(0)) : nullptr,
           counts.triangles * sizeof(draco::Mesh::Face));
    for (size_t i = 0; i < count; i++) {
        std::vector<float> values = floats_of(cloud, attributes[i]);
        answer(values.data(), values.size() * sizeof(float));
    }
}

} // namespace

const char *shim_draco(const char *stream, size_t size, const draco_attribute *attributes,
                       size_t count, shim_answer *answer) {
    return shim_guard([&] {
        draco::DecoderBuffer buffer;
        buffer.Init(stream, size);
        decode(buffer, attributes, count, answer);
    });
}
