// Reflections of the scene in smooth surfaces: one ray for each sample.
#pragma once

#include "core/kernel/shade/bsdf.hpp"
#include "core/kernel/shade/secondary_rays.hpp"

namespace sunlit::kernel {

class Reflections {
public:
    /// Traces from the surfaces in `gbuffer`, of which `model_lanes` are not the ground.
    void trace(const FrameParameters& frame, const TileRays& rays, const GBuffer& gbuffer,
               const PacketLanes& model_lanes, int sample, WorkCounters* counters);

    [[nodiscard]] bool has_rays(int packet) const { return has_rays_ && lanes_[packet] != 0; }

    /// The reflected surfaces get their own sunlight, and ambient light like `at_reflector`'s.
    [[nodiscard]] TracedReflection shade(const FrameParameters& frame, int offset, Float roughness,
                                         const IncidentLight& at_reflector) const;

private:
    GBuffer reflected_;
    alignas(64) ColorPlanes direction_;
    alignas(64) ColorPlanes transmittance_;
    alignas(64) float weight_[tile_rays];
    PacketLanes lanes_;
    bool has_rays_;
};

}  // namespace sunlit::kernel
