// Indirect diffuse light on a grid over the image: a final gather from the radiance cache, and an
// edge-avoiding a-trous filter (Dammertz et al., 2010; Schied et al., 2017).
#pragma once

#include <vector>

#include "core/render/path_sampler.hpp"

namespace sunlit {

struct IndirectQuality {
    /// The grid has at most about this many points.
    int max_point_count;
    /// For each point of a grid that large, in an interior. A smaller grid has more.
    int gather_ray_count;
    int cache_vertex_count;
};

class IndirectLight {
public:
    /// `bounces` is at least 1. Distant surfaces emit `fill_radiance` in addition to their own
    /// light. The result depends on neither the band nor the thread count.
    IndirectLight(const PathSampler& sampler, const IndirectQuality& quality, int bounces,
                  float fill_radiance);

    [[nodiscard]] kernel::IndirectLightView get_view() const;

private:
    int step_;
    int stride_;
    /// Position, normal, and then the channels of `kernel::IndirectLightView`.
    std::array<std::vector<float>, 6 + kernel::IndirectLightView::channel_count> planes_;
};

}  // namespace sunlit
