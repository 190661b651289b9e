// A stride-2 load.
#pragma once

#include "simd/lanes.hpp"

namespace sunlit::simd {

/// `pairs[2 * lane + member]` in each lane. Compilers turn the loop into two loads and a shuffle.
SUNLIT_INLINE Float load_alternate(const float* pairs, int member) {
    float both[2][width];
    for (int lane = 0; lane < width; ++lane) {
        both[0][lane] = pairs[2 * lane];
        both[1][lane] = pairs[2 * lane + 1];
    }
    return Float::load(both[member]);
}

}  // namespace sunlit::simd
