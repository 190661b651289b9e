#include "core/io/mesh/gltf/document.hpp"

#include <format>

#include "core/base/text.hpp"
#include "core/io/mesh/gltf/meshopt.hpp"
#include "core/io/mesh/parallel_read.hpp"

namespace sunlit::gltf {

const Json& Document::get_item(std::string_view section, std::size_t index,
                               std::string_view kind) const {
    const Json& items = get_root()[section];
    if (index >= items.size()) {
        source_.fail(
            std::format("{} index {} is out of range: there are {}", kind, index, items.size()));
    }
    return items[index];
}

std::string_view Document::store(Buffer<char> bytes) {
    return std::string_view(storage_.emplace_back(std::move(bytes)));
}

std::optional<std::string_view> Document::decode_data_uri(std::string_view uri) {
    std::optional<Buffer<char>> bytes = container_.data_uris.decode(source_, uri);
    return bytes ? std::optional(store(std::move(*bytes))) : std::nullopt;
}

std::string_view Document::get_buffer(std::size_t index) {
    return get_cached(buffers_, index, [&] {
        const std::string_view uri = get_item("buffers", index, "buffer")["uri"].get_string();
        if (uri.empty()) {
            return store(read_in_parallel(source_, container_.chunk_offset,
                                          index == 0 ? container_.chunk_size : 0));
        }
        if (const std::optional<std::string_view> bytes = decode_data_uri(uri)) {
            return *bytes;
        }
        const std::optional<std::filesystem::path> path = resources_.find(uri_to_path(uri));
        if (!path) {
            source_.fail(std::format("the buffer {} is not found; keep it beside the model",
                                     make_printable(uri_to_path(uri), 200)));
        }
        const InputFile file(*path);
        return store(read_in_parallel(file, 0, file.size()));
    });
}

std::string_view Document::get_slice(std::string_view bytes, const Json& reference,
                                     std::uint64_t size, std::string_view owner) const {
    const std::size_t offset = reference["byteOffset"].find_integer().value_or(0);
    if (offset > bytes.size() || size > bytes.size() - offset) {
        source_.fail(
            std::format("{} needs {} bytes from byte {} of data that has {}; the data is truncated "
                        "or the file damaged",
                        owner, size, offset, bytes.size()));
    }
    return bytes.substr(offset, size);
}

std::string_view Document::get_view(std::size_t index) {
    return get_cached(views_, index, [&] {
        const Json& view = get_item("bufferViews", index, "bufferView");
        const std::string owner = std::format("bufferView {}", index);
        const Json& compression = get_meshopt_extension(view);
        const Json& range = compression.is_null() ? view : compression;
        const std::string_view bytes = get_slice(get_buffer(range.get_integer("buffer")), range,
                                                 range.get_integer("byteLength"), owner);
        return compression.is_null() ? bytes : store(decode_meshopt(compression, bytes, owner));
    });
}

Scalar Document::get_component_type(const Json& object, std::string_view owner) const {
    using enum Scalar;
    constexpr std::array types{i8, u8, i16, u16, i32, u32, f32};
    constexpr std::size_t gl_byte = 5120;
    const std::size_t code = object.get_integer("componentType");
    if (code - gl_byte >= types.size()) {
        source_.fail(std::format("{}: {} is not a component type", owner, code));
    }
    return types[code - gl_byte];
}

void Document::apply_sparse(const Json& sparse, const std::string& owner, Array& array) {
    const std::size_t count = sparse.get_integer("count");
    const auto get_bytes = [&](std::string_view key, std::size_t element_size) {
        return get_slice(get_view(sparse[key].get_integer("bufferView")), sparse[key],
                         count * element_size, owner)
            .data();
    };
    const std::size_t size = get_byte_size(array.column.type) * array.components;
    const Scalar index_type = get_component_type(sparse["indices"], owner);
    const char* const indices = get_bytes("indices", get_byte_size(index_type));
    const char* const values = get_bytes("values", size);
    Buffer<char>& dense = storage_.emplace_back(array.count * size);
    for (std::size_t i = 0; i < array.count; ++i) {
        std::copy_n(array.column.first + i * array.column.stride, size, &dense[i * size]);
    }
    for (std::size_t i = 0; i < count; ++i) {
        const double target =
            load_number(index_type, indices + i * get_byte_size(index_type), false);
        if (!(target >= 0 && target < static_cast<double>(array.count))) {
            source_.fail(std::format("{}: sparse index {} is out of range: there are {} elements",
                                     owner, target, array.count));
        }
        std::copy_n(values + i * size, size, &dense[static_cast<std::size_t>(target) * size]);
    }
    array.column = {dense.data(), size, array.column.type};
}

/// An accessor with no buffer view is all zeros, and takes no space in the file. It is a morph
/// target, and so is no longer than an array that has been read.
std::size_t Document::get_max_implicit_count() const {
    std::size_t max_count = 1 << 16;
    for (const auto& [index, bytes] : buffers_) {
        max_count += 16 * bytes.size();
    }
    return max_count;
}

Array Document::read_accessor(std::size_t index) {
    static constexpr std::array<char, 16 * sizeof(float)> zeros{};
    static const std::map<std::string_view, std::size_t> component_counts{
        {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4},
        {"MAT2", 4},   {"MAT3", 9}, {"MAT4", 16}};
    const Json& accessor = get_item("accessors", index, "accessor");
    const std::string owner = std::format("accessor {}", index);
    const std::string_view type = accessor["type"].get_string();
    if (!component_counts.contains(type)) {
        source_.fail(std::format("{}: '{}' is not an element type", owner, make_printable(type)));
    }
    Array array{.column = {zeros.data(), 0, get_component_type(accessor, owner)},
                .count = accessor.get_integer("count"),
                .components = component_counts.at(type),
                .normalized = accessor["normalized"].get_bool(false)};
    const std::optional<std::size_t> view = accessor["bufferView"].find_integer();
    const std::size_t max_count = view ? 3 * max_primitives : get_max_implicit_count();
    if (array.count > max_count) {
        source_.fail(std::format("{}: {} elements are more than the limit of {}", owner,
                                 array.count, max_count));
    }
    if (view && array.count != 0) {
        const std::string_view bytes = get_view(*view);
        const std::size_t size = get_byte_size(array.column.type) * array.components;
        array.column.stride = std::max(
            size, get_root()["bufferViews"][*view]["byteStride"].find_integer().value_or(0));
        if (array.column.stride > 1 << 16) {
            source_.fail(
                std::format("{}: byteStride = {} is above 65536", owner, array.column.stride));
        }
        array.column.first =
            get_slice(bytes, accessor, (array.count - 1) * array.column.stride + size, owner)
                .data();
    }
    if (!accessor["sparse"].is_null()) {
        apply_sparse(accessor["sparse"], owner, array);
    }
    return array;
}

Array Document::get_accessor(std::size_t index, std::size_t min_components) {
    const Array array = get_cached(accessors_, index, [&] { return read_accessor(index); });
    if (array.components < min_components) {
        source_.fail(std::format("accessor {} has {} components where {} are needed", index,
                                 array.components, min_components));
    }
    return array;
}

ImageRequest Document::get_image(std::size_t index) {
    return get_cached(images_, index, [&] {
        const Json& image = get_item("images", index, "image");
        const std::string_view uri = image["uri"].get_string();
        const std::optional<std::size_t> view = image["bufferView"].find_integer();
        const auto bytes = view ? get_view(*view) : decode_data_uri(uri);
        return ImageRequest{.name = bytes ? std::format("image {}", index) : uri_to_path(uri),
                            .bytes = bytes};
    });
}

}  // namespace sunlit::gltf
