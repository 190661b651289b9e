// Rectangles of a tile's rays, and occlusion culling against their depths.
#pragma once

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// The rays of a tile from one column and row to another, inclusive.
struct RayRect {
    std::uint8_t first_column;
    std::uint8_t last_column;
    std::uint8_t first_row;
    std::uint8_t last_row;

    [[nodiscard]] int get_ray_count() const {
        return (last_column - first_column + 1) * (last_row - first_row + 1);
    }
};

/// A RayRect in each lane: the rays within a range of fractional columns and rows.
struct RayRects {
    Float first_column;
    Float last_column;
    Float first_row;
    Float last_row;

    RayRects() = default;
    /// Lanes that are `unbounded` cover every ray, whatever their range.
    SUNLIT_INLINE RayRects(const TileRays& rays, Float left, Float right, Float top, Float bottom,
                           Mask unbounded) {
        constexpr float rounding = 0x1p-10f;
        const auto round_first = [&](Float from) {
            return ceil(clamp(select(unbounded, Float(0), from - rounding), 0, tile_side));
        };
        const auto round_last = [&](Float to, float limit) {
            return floor(clamp(select(unbounded, Float(limit), to + rounding), -1, limit));
        };
        first_column = round_first(left);
        last_column = round_last(right, rays.column_count - 1);
        first_row = round_first(top);
        last_row = round_last(bottom, rays.row_count - 1);
    }

    [[nodiscard]] SUNLIT_INLINE Mask has_rays() const {
        return (first_column <= last_column) & (first_row <= last_row);
    }

    /// Each lane's RayRect, as its four bytes.
    [[nodiscard]] SUNLIT_INLINE Int pack() const {
        return to_int(fma(last_column, 256, first_column)) | to_int(fma(last_row, 256, first_row))
                                                                 << 16;
    }
};

/// A square of 8x8 rays, aligned to packets. A 64-bit mask has a bit for each, in packet order.
struct RayWindow {
    static constexpr int side = 8;
    static constexpr int packet_count = side * side / width;

    /// For each n, the rays in the first n columns, and those in the first n rows.
    static constexpr auto prefix_masks = [] {
        std::array<std::array<std::uint64_t, tile_side + 1>, 2> rays{};
        for (int bit = 0; bit < side * side; ++bit) {
            const int position[] = {bit / width % 2 * packet_columns + bit % packet_columns,
                                    bit / width / 2 * packet_rows + bit % width / packet_columns};
            for (int axis = 0; axis < 2; ++axis) {
                for (int n = position[axis] + 1; n <= tile_side; ++n) {
                    rays[axis][n] |= std::uint64_t{1} << bit;
                }
            }
        }
        return rays;
    }();

    unsigned column;
    unsigned row;

    /// The window that starts in this ray's packet, clamped to the tile.
    SUNLIT_INLINE RayWindow(unsigned first_column, unsigned first_row)
        : column(std::min<unsigned>(first_column & -packet_columns, tile_side - side)),
          row(std::min<unsigned>(first_row & -packet_rows, tile_side - side)) {}

    /// The rays whose `depth` exceeds `nearest`.
    [[nodiscard]] SUNLIT_INLINE std::uint64_t find_deeper_rays(const float* depth,
                                                               float nearest) const {
        const float* const first = depth + row * tile_side + column * packet_rows;
        std::uint64_t rays = 0;
        for (int i = 0; i < packet_count; ++i) {
            const Float current = Float::load(first + (i / 2 * packets_across + i % 2) * width);
            rays |= std::uint64_t{bits(current > nearest)} << i * width;
        }
        return rays;
    }

    /// The rays within `rect`, which must overlap the window.
    [[nodiscard]] SUNLIT_INLINE std::uint64_t find_rays_within(RayRect rect) const {
        return prefix_masks[0][rect.last_column + 1 - column] &
               prefix_masks[1][rect.last_row + 1 - row] &
               ~(prefix_masks[0][std::max<int>(rect.first_column - column, 0)] |
                 prefix_masks[1][std::max<int>(rect.first_row - row, 0)]);
    }
};

[[gnu::noinline]] inline bool is_any_window_deeper(const float* depth, RayRect rect,
                                                   float nearest) {
    for (unsigned row = rect.first_row & -packet_rows; row <= rect.last_row;
         row += RayWindow::side) {
        for (unsigned column = rect.first_column & -packet_columns; column <= rect.last_column;
             column += RayWindow::side) {
            const RayWindow window(column, row);
            if ((window.find_deeper_rays(depth, nearest) & window.find_rays_within(rect)) != 0) {
                return true;
            }
        }
    }
    return false;
}

/// Whether the `depth` of any ray of `rect` exceeds `nearest`. The first window nearly always
/// decides, without a branch.
SUNLIT_INLINE bool is_any_deeper(const float* depth, RayRect rect, float nearest) {
    const RayWindow window(rect.first_column, rect.first_row);
    const std::uint64_t deeper =
        window.find_deeper_rays(depth, nearest) & window.find_rays_within(rect);
    const unsigned extent = (rect.last_column - window.column) | (rect.last_row - window.row);
    if ((deeper == 0 ? extent : 0) >= RayWindow::side) [[unlikely]] {
        return is_any_window_deeper(depth, rect, nearest);
    }
    return deeper != 0;
}

}  // namespace sunlit::kernel
