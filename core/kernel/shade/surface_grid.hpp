// Edge-aware upsampling of values on a SurfaceGrid.
#pragma once

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// A point this many grid steps from another's plane has half the weight.
inline constexpr float plane_tolerance = 1.5f;

/// From 1 where another point is on the same surface, to nearly 0 across an edge. Never quite 0,
/// so that a point unlike all its neighbors takes their mean.
SUNLIT_INLINE Float compute_similarity(const Vector& position, const Vector& normal,
                                       Float inverse_tolerance, const Vector& other_position,
                                       const Vector& other_normal) {
    const Float plane_distance = dot(other_position - position, normal) * inverse_tolerance;
    const Float alignment = clamp(fma(dot(normal, other_normal), 1.6f, -0.5f), 0.02f, 1);
    return alignment / fma(plane_distance, plane_distance, 1);
}

/// The surface points of a packet of samples.
struct GridQuery {
    /// Of the first sample, in pixels from the center of the grid's first pixel.
    float column;
    float row;
    Vector position;
    Vector normal;
    /// The size of a pixel at each point.
    Float footprint;
};

/// The weights of the four grid points around each sample. On an edge, one of them usually lies on
/// the sample's surface. Loads overhang by a packet's columns and rows.
class GridInterpolator {
public:
    SUNLIT_INLINE GridInterpolator(const SurfaceGrid& grid, const GridQuery& query)
        : stride_(grid.stride) {
        const float inverse_step = 1.0f / float(grid.step);
        const float origin = float(grid.margin) - 0.5f + 0.5f * inverse_step;
        const float x = query.column * inverse_step + origin;
        const float y = query.row * inverse_step + origin;
        const Float right = fma(get_lane_columns(), inverse_step, x - float(int(x)));
        const Float down = fma(get_lane_rows(), inverse_step, y - float(int(y)));
        const Float cell_column = min(floor(right), packet_columns - 1);
        const Float cell_row = min(floor(down), packet_rows - 1);
        cell_ = to_int(fma(cell_row, packet_columns, cell_column));
        first_ = int(y) * stride_ + int(x);

        const Float inverse_tolerance = (inverse_step / plane_tolerance) / query.footprint;
        const auto get_linear_weight = [](int is_next, Float fraction) {
            return is_next != 0 ? fraction + 0.02f : 1.02f - fraction;
        };
        Float total = 0;
        for (int tap = 0; tap < 4; ++tap) {
            const auto load_vector = [&](const std::array<const float*, 3>& planes) {
                return Vector(load(planes[0], tap), load(planes[1], tap), load(planes[2], tap));
            };
            weights_[tap] =
                fma(compute_similarity(query.position, query.normal, inverse_tolerance,
                                       load_vector(grid.position), load_vector(grid.normal)),
                    get_linear_weight(tap % 2, right - cell_column) *
                        get_linear_weight(tap / 2, down - cell_row),
                    1e-20f);
            total = total + weights_[tap];
        }
        inverse_total_ = 1.0f / total;
    }

    [[nodiscard]] SUNLIT_INLINE Float interpolate(const float* plane) const {
        Float sum = 0;
        for (int tap = 0; tap < 4; ++tap) {
            sum = fma(load(plane, tap), weights_[tap], sum);
        }
        return sum * inverse_total_;
    }

private:
    [[nodiscard]] SUNLIT_INLINE Float load(const float* plane, int tap) const {
        return permute(load_rows(plane + (first_ + tap / 2 * stride_ + tap % 2), stride_), cell_);
    }

    int stride_;
    int first_;
    Int cell_;
    Float weights_[4];
    Float inverse_total_;
};

}  // namespace sunlit::kernel
