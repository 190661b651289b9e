// All the light of one frame: sun, environment, exposure and indirect light.
#pragma once

#include <optional>

#include "core/render/prepared_scene.hpp"
#include "core/render/presets.hpp"

namespace sunlit {

/// The sun, the background and the ground, at an exposure of 0. It has no environment.
kernel::Lighting make_lighting(const PreparedScene::Data& scene, const RenderOptions& options,
                               const View& view, bool has_ground);

/// Completes a frame for the multisample integrator, and owns what the frame then points to.
class FrameLighting {
public:
    /// `counters` is null unless the render is measured. `poll` may throw to cancel.
    FrameLighting(const PreparedScene::Data& scene, const RenderOptions& options,
                  kernel::FrameParameters& frame, WorkCounters* counters,
                  const std::function<void()>& poll);
    FrameLighting(const FrameLighting&) = delete;
    FrameLighting& operator=(const FrameLighting&) = delete;

private:
    std::optional<EnvironmentLight> environment_;
    std::optional<SamplePattern> pattern_;
    std::optional<IndirectLight> indirect_;
};

}  // namespace sunlit
