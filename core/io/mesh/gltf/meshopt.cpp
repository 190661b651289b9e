#include "core/io/mesh/gltf/meshopt.hpp"

#include <meshoptimizer.h>

#include <format>

namespace sunlit::gltf {
namespace {

/// meshoptimizer asserts that the sizes suit the mode, so they are checked here.
bool run_meshopt(std::string_view mode, std::string_view filter, std::string_view compressed,
                 std::size_t count, std::size_t stride, char* output) {
    const auto* const data = reinterpret_cast<const unsigned char*>(compressed.data());
    if (mode != "ATTRIBUTES") {
        int (*decode)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t) =
            meshopt_decodeIndexBuffer;
        if (mode == "INDICES") {
            decode = meshopt_decodeIndexSequence;
        }
        return (stride == 2 || stride == 4) && (mode == "INDICES" || count % 3 == 0) &&
               decode(output, count, stride, data, compressed.size()) == 0;
    }
    if (stride % 4 != 0 ||
        meshopt_decodeVertexBuffer(output, count, stride, data, compressed.size()) != 0) {
        return false;
    }
    if (filter == "OCTAHEDRAL" && stride <= 8) {
        meshopt_decodeFilterOct(output, count, stride);
    } else if (filter == "QUATERNION" && stride == 8) {
        meshopt_decodeFilterQuat(output, count, stride);
    } else if (filter == "EXPONENTIAL") {
        meshopt_decodeFilterExp(output, count, stride);
    } else {
        return filter.empty() || filter == "NONE";
    }
    return true;
}

}  // namespace

const Json& get_meshopt_extension(const Json& view) {
    const Json& extension = view["extensions"]["KHR_meshopt_compression"];
    return extension.is_null() ? view["extensions"]["EXT_meshopt_compression"] : extension;
}

Buffer<char> decode_meshopt(const Json& extension, std::string_view compressed,
                            std::string_view owner) {
    const std::string_view mode = extension["mode"].get_string();
    const std::string_view filter = extension["filter"].get_string();
    if (mode == "ATTRIBUTES" && (compressed.starts_with('\xa1') || filter == "COLOR")) {
        throw JsonError{
            std::format("{}: meshopt's {} is not supported; compress with EXT_meshopt_compression "
                        "(bitstream version 0)",
                        owner, filter == "COLOR" ? "COLOR filter" : "bitstream version 1")};
    }
    const std::size_t count = extension.get_integer("count");
    const std::size_t stride = extension.get_integer("byteStride");
    // The codec spends at least two bits on sixteen bytes.
    const bool is_plausible = stride <= 256 && count * stride / 64 <= compressed.size();
    Buffer<char> bytes(is_plausible ? count * stride : 0);
    if (bytes.empty() || !run_meshopt(mode, filter, compressed, count, stride, bytes.data())) {
        throw JsonError{std::format("{}: the {} data is damaged", owner, extension.get_key())};
    }
    return bytes;
}

}  // namespace sunlit::gltf
