// The two lowest optimization levels: the `plain` image, one ray at a time on one thread.
#pragma once

#include <cstdint>
#include <sunlit/render.hpp>
#include <vector>

namespace sunlit::bench {

enum class Search : std::uint8_t { every_triangle, bvh };

struct ScalarPicture {
    /// Each pixel's row-major index, and its gray level.
    std::vector<std::size_t> pixel_indices;
    std::vector<std::uint8_t> gray_levels;
    std::uint64_t shadow_rays = 0;

    /// The count of pixels that differ from `image` by more than rounding.
    [[nodiscard]] std::size_t differences_from(const Image& image) const;
};

/// Renders the scene's triangles at `pixel_count` pixels, spread evenly over the frame.
ScalarPicture render_scalar(const PreparedScene& scene, const RenderOptions& options, Search search,
                            std::size_t pixel_count);

}  // namespace sunlit::bench
