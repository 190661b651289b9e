#include "core/kernel/shade/texture.hpp"

#include <cstring>

namespace sunlit::kernel {
namespace {

/// Brings a texture coordinate into 0 to 1.
SUNLIT_INLINE Float wrap_coordinate(Float coordinate, Wrap wrap) {
    const Float finite = select(abs(coordinate) < 1e9f, coordinate, Float(0));
    if (wrap == Wrap::clamp) {
        return clamp(finite, 0, 1);
    }
    return wrap == Wrap::repeat ? select(finite == 1, finite, finite - floor(finite))
                                : min(abs(fma(floor(fma(finite, 0.5f, 0.5f)), -2, finite)), 1);
}

/// Weighted sums of texels. sRGB values are squared, which is nearly linear and cheap to undo.
struct TexelSum {
    Vector color = Float3{};
    Float color_weight = 0;
    Float alpha = 0;
};

SUNLIT_INLINE void add_bilinear_sample(const TextureRecord& texture, Int level, Float u, Float v,
                                       Mask is_nearest, Float level_weight, TexelSum& sum) {
    const Rgba8* texels[width];
    std::int32_t sizes[2][width];
    for (int lane = 0; lane < width; ++lane) {
        const MipLevel& mip = texture.levels[level[lane]];
        texels[lane] = mip.texels;
        sizes[0][lane] = mip.width;
        sizes[1][lane] = mip.height;
    }
    const Int row_size = Int::load(sizes[0]);
    TexelPair x(u, row_size, texture.wrap[0] == Wrap::repeat);
    TexelPair y(v, Int::load(sizes[1]), texture.wrap[1] == Wrap::repeat);
    x.weight = select(is_nearest, floor(x.weight + 0.5f), x.weight);
    y.weight = select(is_nearest, floor(y.weight + 0.5f), y.weight);

    std::int32_t values[4][width];
    for (int tap = 0; tap < 4; ++tap) {
        const Int index = y.index[tap / 2] * row_size + x.index[tap % 2];
        for (int lane = 0; lane < width; ++lane) {
            std::memcpy(&values[tap][lane], texels[lane] + index[lane], sizeof(Rgba8));
        }
    }
    for (int tap = 0; tap < 4; ++tap) {
        const Rgba texel = unpack_rgba8(Int::load(values[tap]));
        Float weight = level_weight * (tap % 2 != 0 ? x.weight : 1.0f - x.weight) *
                       (tap / 2 != 0 ? y.weight : 1.0f - y.weight);
        sum.alpha = fma(texel.alpha, weight, sum.alpha);
        if (texture.encoding == TextureEncoding::srgb_with_alpha) {
            weight = weight * (texel.alpha + 1e-5f);
        }
        sum.color =
            fma(texture.encoding == TextureEncoding::linear ? texel.color
                                                            : product(texel.color, texel.color),
                weight, sum.color);
        sum.color_weight = sum.color_weight + weight;
    }
}

}  // namespace

Rgba sample_texture(const TextureRecord& texture, Float u, Float v, Float area) {
    u = wrap_coordinate(u, texture.wrap[0]);
    v = wrap_coordinate(v, texture.wrap[1]);
    const Float texel_count = area * (float(texture.levels->width) * float(texture.levels->height));
    const Mask is_minified = texel_count > 1;
    const int last_level = texture.level_count - 1;
    const Float level =
        min(approximate_log2(select(is_minified, texel_count, Float(1))) * 0.5f, last_level);
    const Int finer_level = to_int(level);
    const Float coarser_weight = level - to_float(finer_level);
    const Mask is_nearest = texture.filter == Filter::nearest ? ~is_minified : Mask::from_bits(0);

    TexelSum sum;
    for (int i = 0; i < (any(coarser_weight > 0) ? 2 : 1); ++i) {
        add_bilinear_sample(texture, min(finer_level + i, last_level), u, v, is_nearest,
                            i == 0 ? 1.0f - coarser_weight : coarser_weight, sum);
    }
    if (texture.encoding == TextureEncoding::linear) {
        return {sum.color, sum.alpha};
    }
    const Vector mean = sum.color * (1.0f / sum.color_weight);
    return {decode_srgb(Vector(sqrt(mean.x), sqrt(mean.y), sqrt(mean.z))), sum.alpha};
}

}  // namespace sunlit::kernel
