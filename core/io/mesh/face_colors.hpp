// The face colors of PLY and OFF, which become materials once the scale of all of them is known.
#pragma once

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "core/io/mesh/vertices.hpp"

namespace sunlit {

/// Encodes a color as a temporary material index: three bytes relative to the smallest scale that
/// holds it, and above them the bit width of that scale.
inline std::uint32_t encode_face_color(const Float3& color) {
    const float color_scale = infer_color_scale(std::ranges::max(color));
    return std::bit_width(static_cast<std::uint32_t>(color_scale)) << 24 |
           to_color_byte(color[0] / color_scale) << 16 |
           to_color_byte(color[1] / color_scale) << 8 | to_color_byte(color[2] / color_scale);
}

/// Replaces the encoded colors by one material for each color.
inline void make_color_materials(Mesh& mesh) {
    const auto get_color_scale = [](std::uint32_t code) { return float((1 << (code >> 24)) - 1); };
    std::uint32_t max_channel = 0;
    for (const std::uint32_t code : mesh.material_indices) {
        max_channel = std::max(max_channel, code == no_index ? 0 : code);
    }
    std::unordered_map<std::uint32_t, std::uint32_t> indices{{no_index, no_index}};
    for (std::uint32_t& code : mesh.material_indices) {
        const auto [entry, is_new] = indices.try_emplace(code, mesh.materials.size());
        if (is_new) {
            const float relative_scale = get_color_scale(code) / get_color_scale(max_channel);
            const auto channel = [&](int shift) {
                return srgb_to_linear(static_cast<float>(code >> shift & 255) / 255 *
                                      relative_scale);
            };
            mesh.materials.push_back({.color = {channel(16), channel(8), channel(0)}});
        }
        code = entry->second;
    }
}

}  // namespace sunlit
