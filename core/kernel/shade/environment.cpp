#include "core/kernel/shade/environment.hpp"

#include <numbers>

#include "core/kernel/march/lane_math.hpp"
#include "core/kernel/shade/texture.hpp"

namespace sunlit::kernel {
namespace {

SUNLIT_INLINE Vector sample_environment_level(const EnvironmentView& environment, Int level,
                                              Float u, Float v) {
    const Color* texels[width];
    std::int32_t sizes[2][width];
    for (int lane = 0; lane < width; ++lane) {
        const EnvironmentLevel& image = environment.levels[level[lane]];
        texels[lane] = image.texels;
        sizes[0][lane] = image.width;
        sizes[1][lane] = image.height;
    }
    const Int row_size = Int::load(sizes[0]);
    const TexelPair x(u, row_size, true);
    const TexelPair y(v, Int::load(sizes[1]), false);
    const auto fetch = [&](int column, int row) {
        const Int index = y.index[row] * row_size + x.index[column];
        return gather_xyz([&](int lane) { return &texels[lane][index[lane]].r; });
    };
    return mix(mix(fetch(0, 0), fetch(1, 0), x.weight), mix(fetch(0, 1), fetch(1, 1), x.weight),
               y.weight);
}

}  // namespace

Vector evaluate_radiance(const EnvironmentView& environment, const Vector& direction,
                         Float spread) {
    constexpr float inverse_pi = std::numbers::inv_pi_v<float>;
    const Float east = dot(direction, Vector(environment.axes[0]));
    const Float up = dot(direction, Vector(environment.axes[1]));
    const Float north = dot(direction, Vector(environment.axes[2]));
    const auto to_unit_range = [](Float value) {
        return select(value > 0, min(value, 1), Float(0));
    };
    const Float u = to_unit_range(fma(atan2(east, north), inverse_pi / 2, 0.5f));
    const Float v = to_unit_range(atan2(sqrt(fma(east, east, north * north)), up) * inverse_pi);

    const Float texel_count = spread * (inverse_pi * float(environment.levels->height));
    const int last_level = environment.level_count - 1;
    const Float level =
        min(approximate_log2(select(texel_count > 1, texel_count, Float(1))), last_level);
    const Int finer_level = to_int(level);
    const Float coarser_weight = level - to_float(finer_level);
    Vector radiance = Float3{};
    for (int i = 0; i < (any(coarser_weight > 0) ? 2 : 1); ++i) {
        radiance =
            fma(sample_environment_level(environment, min(finer_level + i, last_level), u, v),
                i == 0 ? 1.0f - coarser_weight : coarser_weight, radiance);
    }
    return radiance * environment.scale;
}

}  // namespace sunlit::kernel
