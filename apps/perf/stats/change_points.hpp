// Change-point detection in a noisy series.
#pragma once

#include <cstddef>
#include <vector>

namespace sunlit::bench {

/// The values with indices in [begin, end).
struct Segment {
    std::size_t begin = 0;
    std::size_t end = 0;
    double mean = 0;
};

/// Splits one or more values into segments. Adjacent means differ by at least `min_shift`, and by
/// more than the noise of the series explains. A single outlier is no segment, unless it is last.
std::vector<Segment> find_segments(std::vector<double> values, double min_shift);

}  // namespace sunlit::bench
