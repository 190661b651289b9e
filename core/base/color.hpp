// Color space conversion.
#pragma once

#include <array>
#include <sunlit/math.hpp>

namespace sunlit {

/// The linear value of each sRGB byte.
inline const std::array<float, 256>& get_srgb_decode_table() {
    static const auto table = [] {
        std::array<float, 256> values{};
        for (int code = 0; code < 256; ++code) {
            values[code] = srgb_to_linear(static_cast<float>(code) / 255);
        }
        return values;
    }();
    return table;
}

}  // namespace sunlit
