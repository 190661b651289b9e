// Filtered texture lookups, a packet at a time.
#pragma once

#include "core/abi/material_view.hpp"
#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

struct Rgba {
    Vector color;
    Float alpha;
};

/// Splits each lane's Rgba8 into values from 0 to 1.
SUNLIT_INLINE Rgba unpack_rgba8(Int bytes) {
    const auto get_channel = [&](int shift) {
        return to_float(bytes >> shift & 255) * (1.0f / 255);
    };
    return {{get_channel(0), get_channel(8), get_channel(16)}, get_channel(24)};
}

/// The inverse sRGB curve, within 0.2 of an 8-bit level.
SUNLIT_INLINE Float decode_srgb(Float encoded) {
    const Float base = fma(encoded, 1 / 1.055f, 0.055f / 1.055f);
    const Float root = sqrt(base);
    return select(encoded <= 0.04045f, encoded * (1 / 12.92f),
                  base * base * fma(fma(root, -0.1376f, 1.0599f), root, 0.0777f));
}
SUNLIT_INLINE Vector decode_srgb(const Vector& encoded) {
    return {decode_srgb(encoded.x), decode_srgb(encoded.y), decode_srgb(encoded.z)};
}

/// Within 0.09, and exact for powers of two. `value` must be positive.
SUNLIT_INLINE Float approximate_log2(Float value) {
    return fma(to_float(reinterpret<std::int32_t>(value)), 0x1p-23f, -127.0f);
}

/// The two texels around a coordinate from 0 to 1, on an axis of `size` texels.
struct TexelPair {
    Int index[2];
    /// Of the second.
    Float weight;

    SUNLIT_INLINE TexelPair(Float coordinate, Int size, bool repeats) {
        const Float position = fma(coordinate, to_float(size), 0.5f);
        const Int next = to_int(position);
        weight = position - to_float(next);
        index[0] = select(next > 0, next - 1, repeats ? size - 1 : Int(0));
        index[1] = select(next < size, next, repeats ? Int(0) : size - 1);
    }
};

/// The linear mean around (u, v), over `area` of the unit square. Any values are safe.
Rgba sample_texture(const TextureRecord& texture, Float u, Float v, Float area);

}  // namespace sunlit::kernel
