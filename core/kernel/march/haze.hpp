// The haze over an unbounded terrain, and the sky that it fades into.
#pragma once

#include "core/kernel/march/local_space.hpp"

namespace sunlit::kernel {

class Haze {
public:
    Haze(const FrameParameters& frame, const MarchedObject& terrain, const TileRays& rays);

    /// The fraction of light that reaches the camera from these depths, which may be infinite. A
    /// background that the caller set replaces the sky.
    [[nodiscard]] Float compute_transmittance(int packet, Float depth) const;
    /// The light of haze that has this transmittance, in the direction of each ray.
    [[nodiscard]] Vector compute_glow(int packet, Float transmittance) const;

private:
    const Lighting& lighting_;
    const TerrainView& terrain_;
    LocalSpace space_;
    TileRays rays_;
    Float3 toward_sun_;
};

}  // namespace sunlit::kernel
