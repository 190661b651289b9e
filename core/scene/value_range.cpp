#include "core/scene/value_range.hpp"

#include "parallel/pool.hpp"

namespace sunlit {

ValueRange compute_value_range(const HeightGrid& grid) {
    const auto compute_range = [&](std::size_t begin, std::size_t end) {
        // Running extremes in separate lanes let the compiler vectorise without reordering.
        constexpr std::size_t lanes = 64;
        ValueRange range;
        std::array<float, lanes> lowest;
        std::array<float, lanes> highest;
        lowest.fill(range.lowest);
        highest.fill(range.highest);
        for (std::size_t first = begin; first < end; first += lanes) {
            for (std::size_t i = 0; i < std::min(lanes, end - first); ++i) {
                // An infinity becomes NaN, which fails both comparisons.
                const float value = grid.values[first + i] + grid.values[first + i] * 0;
                lowest[i] = value < lowest[i] ? value : lowest[i];
                highest[i] = value > highest[i] ? value : highest[i];
            }
        }
        return ValueRange{*std::min_element(lowest.begin(), lowest.end()),
                          *std::max_element(highest.begin(), highest.end())};
    };
    ValueRange total;
    for (const ValueRange& part :
         parallel::map_chunks(grid.values.size(), 1 << 17, compute_range)) {
        total = {std::min(total.lowest, part.lowest), std::max(total.highest, part.highest)};
    }
    return total;
}

}  // namespace sunlit
