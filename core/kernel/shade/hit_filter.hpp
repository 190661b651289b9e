// The intersection filter, which lets rays pass through masks and translucent surfaces.
#pragma once

#include "core/abi/material_view.hpp"
#include "core/kernel/tile.hpp"

namespace sunlit::kernel {

/// Of `lanes`, those whose hit stops at least `materials.min_opacity` of the light.
unsigned filter_hits(const MaterialView& materials, unsigned lanes, Int instance, Int triangle,
                     Float b1, Float b2);

}  // namespace sunlit::kernel
