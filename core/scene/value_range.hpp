// The range of the values in a height grid.
#pragma once

#include <limits>
#include <sunlit/fields.hpp>

namespace sunlit {

/// Of the finite values; `lowest` is above `highest` if there are none.
struct ValueRange {
    float lowest = std::numeric_limits<float>::infinity();
    float highest = -std::numeric_limits<float>::infinity();

    [[nodiscard]] bool empty() const { return lowest > highest; }
};

ValueRange compute_value_range(const HeightGrid& grid);

}  // namespace sunlit
