// A parsed glTF file, with checked access to its data.
#pragma once

#include <deque>
#include <mutex>

#include "core/io/mesh/external_resources.hpp"
#include "core/io/mesh/gltf/container.hpp"
#include "core/io/mesh/scalars.hpp"

namespace sunlit::gltf {

/// `count` elements of `components` numbers each, in memory.
struct Array {
    Column column{};
    std::size_t count = 0;
    std::size_t components = 0;
    bool normalized = false;

    [[nodiscard]] double get(std::size_t element, int component) const {
        const char* const bytes = column.first + element * column.stride;
        const double value =
            load_number(column.type, bytes + component * get_byte_size(column.type), false);
        return normalized ? std::max(value / get_normalization_scale(column.type), -1.0) : value;
    }
    /// Three components, from `first` on.
    [[nodiscard]] Vec3 get_vector(std::size_t element, int first = 0) const {
        return {get(element, first), get(element, first + 1), get(element, first + 2)};
    }
};

class Document {
public:
    Document(const InputFile& source, const WarningHandler& warn)
        : source_(source), resources_(source, warn), container_(source, warn) {}

    [[nodiscard]] const InputFile& get_source() const { return source_; }
    [[nodiscard]] const Json& get_root() const { return container_.root; }
    ExternalResources& get_resources() { return resources_; }

    /// An element of the top-level array `section`. Throws Error if `index` is out of range;
    /// `kind` names the element.
    [[nodiscard]] const Json& get_item(std::string_view section, std::size_t index,
                                       std::string_view kind) const;

    // These three are thread-safe.
    std::string_view get_view(std::size_t index);
    /// Throws Error unless the elements have at least `min_components` numbers.
    Array get_accessor(std::size_t index, std::size_t min_components);
    ImageRequest get_image(std::size_t index);

private:
    /// Looks `key` up, and calls `make` for the value the first time.
    template <class Value, class Make>
    Value get_cached(std::map<std::size_t, Value>& cache, std::size_t key, const Make& make) {
        const std::lock_guard lock(mutex_);
        const auto found = cache.find(key);
        return found != cache.end() ? found->second : cache.emplace(key, make()).first->second;
    }

    std::string_view store(Buffer<char> bytes);
    std::string_view get_buffer(std::size_t index);
    std::optional<std::string_view> decode_data_uri(std::string_view uri);
    /// `size` bytes from the `byteOffset` of `reference`.
    std::string_view get_slice(std::string_view bytes, const Json& reference, std::uint64_t size,
                               std::string_view owner) const;
    [[nodiscard]] Scalar get_component_type(const Json& object, std::string_view owner) const;
    [[nodiscard]] std::size_t get_max_implicit_count() const;
    Array read_accessor(std::size_t index);
    void apply_sparse(const Json& sparse, const std::string& owner, Array& array);

    const InputFile& source_;
    ExternalResources resources_;
    Container container_;
    std::recursive_mutex mutex_;
    std::map<std::size_t, std::string_view> buffers_;
    std::map<std::size_t, std::string_view> views_;
    std::map<std::size_t, Array> accessors_;
    std::map<std::size_t, ImageRequest> images_;
    /// The memory of the views above.
    std::deque<Buffer<char>> storage_;
};

}  // namespace sunlit::gltf
