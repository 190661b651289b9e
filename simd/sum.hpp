// The horizontal sum of a packet.
#pragma once

#include "simd/lanes.hpp"

namespace sunlit::simd {

SUNLIT_INLINE float reduce_sum(Float x) {
    const auto folded =
        registers<width> == 2 ? x.part[0] + x.part[registers<width> - 1] : x.part[0];
#if XSIMD_VERSION_MAJOR < 9
    return xsimd::hadd(folded);
#else
    return xsimd::reduce_add(folded);
#endif
}

}  // namespace sunlit::simd
