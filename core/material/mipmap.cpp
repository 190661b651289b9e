#include "core/material/mipmap.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/color.hpp"
#include "parallel/pool.hpp"
#include "simd/quad.hpp"

namespace sunlit {
namespace {

using kernel::MipLevel;
using kernel::TextureEncoding;
using TexelBlock = std::array<Rgba8, 4>;

std::uint8_t encode_srgb(float linear) {
    // Steps this fine keep even the darkest bytes apart.
    constexpr int step_count = 8191;
    static const auto table = [] {
        std::array<std::uint8_t, step_count + 1> bytes{};
        for (int i = 0; i <= step_count; ++i) {
            bytes[i] = std::lround(255 * linear_to_srgb(static_cast<float>(i) / step_count));
        }
        return bytes;
    }();
    return table[static_cast<int>(linear * (2 * step_count) + 1) / 2];
}

Rgba8 average_texels(const TexelBlock& block, TextureEncoding encoding) {
    Rgba8 mean;
    for (int channel = 0; channel < 4; ++channel) {
        mean[channel] =
            (block[0][channel] + block[1][channel] + block[2][channel] + block[3][channel] + 2) / 4;
    }
    if (encoding == TextureEncoding::linear) {
        return mean;
    }
    const std::array<float, 256>& decode = get_srgb_decode_table();
    simd::Quad sum{};
    for (const Rgba8& texel : block) {
        const float weight = encoding == TextureEncoding::srgb ? 1 : texel[3] + 0.01f;
        sum += simd::Quad{decode[texel[0]], decode[texel[1]], decode[texel[2]], 1} * weight;
    }
    sum /= sum[3];
    return {encode_srgb(sum[0]), encode_srgb(sum[1]), encode_srgb(sum[2]), mean[3]};
}

Buffer<Rgba8> downsample(const MipLevel& source, int width, int height, TextureEncoding encoding) {
    Buffer<Rgba8> texels(std::size_t(width) * height);
    parallel::for_chunks(height, 32, [&](std::size_t begin, std::size_t end) {
        for (std::size_t row = begin; row < end; ++row) {
            const Rgba8* const top = source.texels + 2 * row * source.width;
            const Rgba8* const bottom = int(2 * row + 1) < source.height ? top + source.width : top;
            for (int column = 0; column < width; ++column) {
                const int left = 2 * column;
                const int right = std::min(left + 1, source.width - 1);
                texels[row * width + column] =
                    average_texels({top[left], top[right], bottom[left], bottom[right]}, encoding);
            }
        }
    });
    return texels;
}

}  // namespace

Mipmap::Mipmap(const Texture& texture, TextureEncoding encoding)
    : levels_{{texture.texels.data(), texture.width, texture.height}} {
    Rgba8 minimum = minimum_;
    for (const Rgba8& texel : texture.texels) {
        for (int channel = 0; channel < 4; ++channel) {
            minimum[channel] = std::min(minimum[channel], texel[channel]);
        }
    }
    minimum_ = minimum;
    while (levels_.back().width > 1 || levels_.back().height > 1) {
        const int width = (levels_.back().width + 1) / 2;
        const int height = (levels_.back().height + 1) / 2;
        reduced_texels_.push_back(downsample(levels_.back(), width, height, encoding));
        levels_.push_back({reduced_texels_.back().data(), width, height});
    }
}

}  // namespace sunlit
