// How much of the environment's light reaches each point of a patch: ambient occlusion by
// interleaved sampling (Keller and Heidrich, 2001).
//
// The patch has a grid of its own, often coarser than the pixels. Each point of a 4x4 square traces
// a few directions, and a filter adds those of its neighbors on the same surface. Every point so
// ends up with the same large set of directions, which leaves no noise, and rays that share a
// direction go through the shadow kernel together.
#pragma once

#include "core/kernel/shade/surface_grid.hpp"
#include "core/kernel/shade/visibility.hpp"

namespace sunlit::kernel {

class SkyVisibility {
public:
    /// Samples the patch whose corner is pixel (left, top); `hits` and `gbuffer` are scratch.
    void sample_patch(const FrameParameters& frame, int left, int top, TriangleHits& hits,
                      GBuffer& gbuffer, WorkCounters* counters);

    /// The visible fraction of the sky's light. `query` counts from the patch's first pixel.
    [[nodiscard]] Float interpolate(const GridQuery& query) const;

private:
    static constexpr int side = sky_side + 2 * sky_margin;
    /// A packet's worth to spare on both ends, for loads that overhang the first and last rows.
    static constexpr int start = width;
    using Plane = float[start + side * side + width];

    enum class SurfaceKind : std::uint8_t { model = 1, ground = 2 };

    void store_points(const FrameParameters& frame, const TileRays& rays, const GBuffer& gbuffer,
                      int first_index);
    bool cast_rays(const FrameParameters& frame, const SkyRays& sky, SurfaceKind kind, int phase,
                   WorkCounters* counters);
    void filter_visibility();

    /// Each point's SurfaceKind. Where there is no surface, this and the normal are 0.
    alignas(64) Plane kind_;
    alignas(64) Plane position_[3];
    alignas(64) Plane normal_[3];
    alignas(64) Plane footprint_;
    /// The light along a point's own directions, with and without occlusion.
    alignas(64) Plane visible_light_;
    alignas(64) Plane total_light_;
    alignas(64) Plane visibility_;
    bool is_unoccluded_;
    int step_;
};

}  // namespace sunlit::kernel
