// The scalar types of binary files.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace sunlit {

enum class Scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

/// Calls `visit` with a zero of the matching C++ type.
template <class Visit>
[[gnu::always_inline]] inline auto dispatch_scalar_type(Scalar type, const Visit& visit) {
    switch (type) {
        // NOLINTNEXTLINE(bugprone-branch-clone): the branches differ in type.
        case Scalar::i8:
            return visit(std::int8_t{});
        case Scalar::u8:
            return visit(std::uint8_t{});
        case Scalar::i16:
            return visit(std::int16_t{});
        case Scalar::u16:
            return visit(std::uint16_t{});
        case Scalar::i32:
            return visit(std::int32_t{});
        case Scalar::u32:
            return visit(std::uint32_t{});
        case Scalar::i64:
            return visit(std::int64_t{});
        case Scalar::u64:
            return visit(std::uint64_t{});
        case Scalar::f32:
            return visit(float{});
        default:
            return visit(double{});
    }
}

inline std::size_t get_byte_size(Scalar type) {
    return dispatch_scalar_type(type, [](auto zero) { return sizeof zero; });
}

/// The value that represents 1 in a normalized integer type.
inline double get_normalization_scale(Scalar type) {
    return dispatch_scalar_type(type, []<class T>(T) {
        return std::is_integral_v<T> ? static_cast<double>(std::numeric_limits<T>::max()) : 1.0;
    });
}

template <class T>
T load_scalar(const char* bytes_begin, bool big_endian = false) {
    std::array<char, sizeof(T)> bytes;
    std::memcpy(bytes.data(), bytes_begin, sizeof(T));
    if (big_endian) [[unlikely]] {
        std::reverse(bytes.begin(), bytes.end());
    }
    return std::bit_cast<T>(bytes);
}

[[gnu::always_inline]] inline double load_number(Scalar type, const char* bytes_begin,
                                                 bool big_endian) {
    return dispatch_scalar_type(type, [&]<class T>(T) {
        return static_cast<double>(load_scalar<T>(bytes_begin, big_endian));
    });
}

/// One scalar field of consecutive fixed-size records.
struct Column {
    const char* first;
    std::size_t stride;
    Scalar type;
    bool big_endian = false;

    /// Calls `visit(i, value)` for each record, with the value in its own type.
    template <class Visit>
    void for_each(std::size_t count, const Visit& visit) const {
        dispatch_scalar_type(type, [*this, count, &visit]<class T>(T) {
            for (std::size_t i = 0; i < count; ++i) {
                visit(i, load_scalar<T>(first + i * stride, big_endian));
            }
        });
    }
};

}  // namespace sunlit
