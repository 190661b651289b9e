// The colors of land, by height and slope.
#pragma once

#include <sunlit/fields.hpp>

#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

struct LandSample {
    /// From 0 in the lowest valley to 1 on the highest peak.
    Float altitude;
    /// The upward part of the unit normal.
    Float flatness;
    /// The position and its footprint, in units of about one mountain.
    Float x;
    Float z;
    Float footprint;
};

Vector compute_land_color(Palette palette, const LandSample& land);

}  // namespace sunlit::kernel
