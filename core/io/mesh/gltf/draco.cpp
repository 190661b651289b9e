#include "core/io/mesh/gltf/draco.hpp"

#include <draco/compression/decode.h>

#include <format>

#include "core/base/text.hpp"

namespace sunlit::gltf {
namespace {

struct DracoStorage {
    std::unique_ptr<draco::PointCloud> geometry;
    std::deque<Buffer<char>> attributes;
};

/// Draco stores each distinct value once; glTF has one for each point.
Array expand_attribute(const draco::PointAttribute& attribute, std::size_t point_count,
                       Buffer<char>& bytes) {
    using enum Scalar;
    constexpr std::array types{i8, u8, i16, u16, i32, u32, i64, u64, f32, f64};
    const Scalar type = types[attribute.data_type() - draco::DT_INT8];
    const std::size_t size = get_byte_size(type) * attribute.num_components();
    bytes.resize(point_count * size);
    for (std::uint32_t point = 0; point < point_count; ++point) {
        std::memcpy(&bytes[point * size],
                    attribute.GetAddressOfMappedIndex(draco::PointIndex(point)), size);
    }
    return {{bytes.data(), size, type}, point_count, std::size_t{attribute.num_components()}};
}

}  // namespace

DracoArrays decode_draco(Document& document, const Json& primitive, const Json& extension) {
    const std::size_t view = extension.get_integer("bufferView");
    const auto fail = [&](std::string_view cause) {
        document.get_source().fail(std::format("bufferView {}: the Draco data is damaged: {}", view,
                                               make_printable(cause, 80)));
    };
    const std::string_view bytes = document.get_view(view);
    draco::DecoderBuffer input;
    input.Init(bytes.data(), bytes.size());
    auto status = draco::Decoder().DecodePointCloudFromBuffer(&input);
    if (!status.ok()) {
        fail(status.status().error_msg_string());
    }
    const auto decoded = std::make_shared<DracoStorage>();
    decoded->geometry = std::move(status).value();
    DracoArrays result{.storage = decoded};
    for (const Json& accessor : primitive["attributes"].get_children()) {
        const std::string name(accessor.get_key());
        const std::optional<std::size_t> id = extension["attributes"][name].find_integer();
        if (!id) {
            continue;
        }
        const draco::PointAttribute* const attribute =
            decoded->geometry->GetAttributeByUniqueId(*id);
        if (attribute == nullptr || attribute->data_type() < draco::DT_INT8 ||
            attribute->data_type() > draco::DT_FLOAT64) {
            fail("it lacks " + name);
        }
        Array& array = result.arrays[name];
        array = expand_attribute(*attribute, decoded->geometry->num_points(),
                                 decoded->attributes.emplace_back());
        array.normalized = document
                               .get_item("accessors", primitive["attributes"].get_integer(name),
                                         "accessor")["normalized"]
                               .get_bool(false);
    }
    const auto* const mesh = dynamic_cast<const draco::Mesh*>(decoded->geometry.get());
    if (mesh != nullptr && mesh->num_faces() != 0) {
        const auto* const faces = reinterpret_cast<const char*>(&mesh->face(draco::FaceIndex(0)));
        result.arrays["indices"] = {
            {faces, sizeof(std::uint32_t), Scalar::u32}, 3 * std::size_t{mesh->num_faces()}, 1};
    }
    return result;
}

}  // namespace sunlit::gltf
