// A compact, read-only JSON tree. A scene of 100,000 nodes has a million values, so they are
// allocated in one arena, and releasing them cannot fail when memory is exhausted.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <sunlit/math.hpp>

namespace sunlit::gltf {

inline constexpr std::size_t max_json_nesting = 128;

/// Thrown for invalid JSON or an invalid property. The reader adds the file's name.
struct JsonError {
    std::string cause;
};

/// A value of any type. A missing member or element is null, and a null value has no children.
class Json {
public:
    const Json& operator[](std::string_view key) const;
    const Json& operator[](std::size_t index) const;
    /// The elements of an array, or the members of an object.
    [[nodiscard]] std::span<const Json> get_children() const;
    [[nodiscard]] std::size_t size() const { return get_children().size(); }
    /// The name of an object's member.
    [[nodiscard]] std::string_view get_key() const { return key_; }
    [[nodiscard]] bool is_null() const { return type_ == Type::null; }

    // Each returns its default for a value of another type.
    [[nodiscard]] bool get_bool(bool default_value) const;
    [[nodiscard]] double get_number(double default_value) const;
    [[nodiscard]] std::string_view get_string() const;
    /// Three elements of an array, from index `first` on.
    [[nodiscard]] Vec3 get_vector(Vec3 default_value, std::size_t first = 0) const;

    /// An index, count or offset, which may be written as 96.0. Empty for null, and for -1, which
    /// some exporters write for "none". Throws JsonError for any other value.
    [[nodiscard]] std::optional<std::size_t> find_integer() const;
    /// Like `find_integer`, for the required member `key`.
    [[nodiscard]] std::size_t get_integer(std::string_view key) const;

private:
    friend class JsonBuilder;
    enum class Type : std::uint8_t { null, boolean, number, string, container };

    const char* key_ = "";
    union {
        double number_ = 0;
        const char* characters_;
        const Json* children_;
    };
    std::uint32_t size_ = 0;
    Type type_ = Type::null;
};

/// Accepts comments. The result points into `arena`. Throws JsonError.
Json parse_json(std::string_view text, std::pmr::monotonic_buffer_resource& arena);

}  // namespace sunlit::gltf
