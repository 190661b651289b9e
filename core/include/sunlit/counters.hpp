// Counts of the work done by a render.
#pragma once

#include <cstdint>

namespace sunlit {

/// For one instruction set these are exactly repeatable, with any thread count.
struct WorkCounters {
    std::uint64_t camera_rays = 0;
    std::uint64_t shadow_rays = 0;
    /// Boxes and triangles that a tile or a group of rays was tested against.
    std::uint64_t boxes = 0;
    std::uint64_t triangles = 0;
    std::uint64_t field_evaluations = 0;
};

}  // namespace sunlit
