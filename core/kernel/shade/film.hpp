// Where a tile's samples add up, and where it is decided which pixels need more than one.
#pragma once

#include "core/abi/bvh_node.hpp"
#include "core/kernel/shade/pixels.hpp"

namespace sunlit::kernel {

/// A pixel is its first sample, plus the mean of how far the others differ from that. So a sample
/// that is left out counts as the same as the first. Packets are named by their first ray.
class Film {
public:
    SUNLIT_INLINE void set_first_sample(int column, int row, const Light& light) {
        store(first_, column, row, light);
        store(change_, column, row, {Float3{}, 0});
    }

    SUNLIT_INLINE void add_sample(int column, int row, Mask lanes, const Light& light) {
        const Light first = load(first_, column, row);
        const Light change = load(change_, column, row);
        store(change_, column, row,
              {select(lanes, change.color + light.color - first.color, change.color),
               select(lanes, change.alpha + light.alpha - first.alpha, change.alpha)});
    }

    /// `weight` is one over the number of samples.
    [[nodiscard]] SUNLIT_INLINE Light compute_mean(int column, int row, float weight) const {
        const Light first = load(first_, column, row);
        const Light change = load(change_, column, row);
        return {max(fma(change.color, weight, first.color), Float3{}),
                fma(change.alpha, weight, first.alpha)};
    }

    /// Turns the first sample's depths into limits for `find_surfaces`. A pixel that differs from
    /// a neighbor is sampled in full. The others only look for something in front, such as a wire
    /// so thin that the first samples all missed it.
    void limit_further_samples(const TileRays& rays, float* depths) {
        for (int offset = tile_side; offset < (rays.row_count - 1) * tile_side; offset += width) {
            Float contrast = 0;
            for (const Plane& channel : first_) {
                const float* const center = channel + start + offset;
                Float minimum = Float::load(center);
                Float maximum = minimum;
                for (const int neighbor : {-tile_side - 1, -tile_side, -tile_side + 1, -1, 1,
                                           tile_side - 1, tile_side, tile_side + 1}) {
                    minimum = min(minimum, Float::load(center + neighbor));
                    maximum = max(maximum, Float::load(center + neighbor));
                }
                // Square roots are about as the eye sees, and as sRGB counts.
                contrast = max(contrast, sqrt(maximum) - sqrt(minimum));
            }
            contrast.store(contrast_ + offset);
        }
        for (int packet = 0; packet < tile_packets; ++packet) {
            const int column = packet % packets_across * packet_columns;
            const int row = packet / packets_across * packet_rows;
            const Mask is_pixel = (get_packet_columns(packet) > 0) &
                                  (get_packet_columns(packet) < rays.column_count - 1) &
                                  (get_packet_rows(packet) > 0) &
                                  (get_packet_rows(packet) < rays.row_count - 1);
            const Mask is_edge =
                load_rows(contrast_ + row * tile_side + column, tile_side) > visible_contrast;
            const Float depth = min(Float::load(depths + packet * width), bvh::empty_bound);
            const Float max_depth = max(fma(rays.get_footprint(depth), -wire_gap_pixels, depth), 0);
            select(is_pixel, select(is_edge, Float(infinity), max_depth), Float(0))
                .store(depths + packet * width);
        }
    }

private:
    static constexpr float visible_contrast = 0.035f;
    static constexpr float wire_gap_pixels = 16;

    /// Rows of pixels, with room before and after for loads that overhang.
    static constexpr int start = width;
    using Plane = float[start + tile_rays + tile_side];

    SUNLIT_INLINE static Light load(const Plane (&planes)[4], int column, int row) {
        const auto load_channel = [&](int channel) {
            return load_rows(planes[channel] + start + row * tile_side + column, tile_side);
        };
        return {{load_channel(0), load_channel(1), load_channel(2)}, load_channel(3)};
    }
    SUNLIT_INLINE static void store(Plane (&planes)[4], int column, int row, const Light& light) {
        const Float channels[] = {light.color.x, light.color.y, light.color.z, light.alpha};
        for (int channel = 0; channel < 4; ++channel) {
            store_rows(planes[channel] + start + row * tile_side + column, tile_side,
                       channels[channel]);
        }
    }

    /// Red, green, blue and opacity.
    alignas(64) Plane first_[4];
    alignas(64) Plane change_[4];
    alignas(64) float contrast_[tile_rays];
};

}  // namespace sunlit::kernel
