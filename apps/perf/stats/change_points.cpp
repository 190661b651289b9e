#include "apps/perf/stats/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "apps/perf/stats/distributions.hpp"
#include "apps/perf/stats/statistics.hpp"

namespace sunlit::bench {
namespace {

/// Longer segments are found in parts and then merged, which keeps the time linear.
constexpr std::size_t max_segment_length = 256;
/// The probability of marking a shift in a series that has none.
constexpr double shift_alpha = 0.001;

/// The standard deviation, from the steps between adjacent values, of which shifts are only a few.
double estimate_noise(const std::vector<double>& values) {
    std::vector<double> steps;
    for (std::size_t i = 1; i < values.size(); ++i) {
        steps.push_back(std::abs(values[i] - values[i - 1]));
    }
    const double deviation =
        compute_median(steps) / (std::sqrt(2.0) * compute_normal_critical_value(0.5));
    // A short series can underestimate its noise.
    return deviation * (1 + 6 / static_cast<double>(steps.size()));
}

void remove_spikes(std::vector<double>& values, double height) {
    for (std::size_t i = 1; i + 1 < values.size(); ++i) {
        const double middle = compute_median({values[i - 1], values[i], values[i + 1]});
        if (std::abs(values[i] - middle) > height) {
            values[i] = middle;
        }
    }
}

/// The partition of minimum squared error, when each segment costs `penalty` (Jackson et al.,
/// 2005).
std::vector<Segment> find_optimal_partition(const std::vector<double>& values, double penalty) {
    std::vector<double> cost(values.size() + 1, std::numeric_limits<double>::max());
    std::vector<Segment> last_segment(values.size() + 1);
    cost[0] = 0;
    for (std::size_t end = 1; end <= values.size(); ++end) {
        double sum = 0;
        double sum_of_squares = 0;
        for (std::size_t count = 1; count <= std::min(end, max_segment_length); ++count) {
            const std::size_t begin = end - count;
            sum += values[begin];
            sum_of_squares += values[begin] * values[begin];
            const double mean = sum / static_cast<double>(count);
            if (const double total = cost[begin] + sum_of_squares - sum * mean + penalty;
                total < cost[end]) {
                cost[end] = total;
                last_segment[end] = {begin, end, mean};
            }
        }
    }
    std::vector<Segment> segments;
    for (std::size_t end = values.size(); end > 0; end = last_segment[end].begin) {
        segments.push_back(last_segment[end]);
    }
    std::ranges::reverse(segments);
    return segments;
}

double get_length(const Segment& segment) {
    return static_cast<double>(segment.end - segment.begin);
}

}  // namespace

std::vector<Segment> find_segments(std::vector<double> values, double min_shift) {
    if (values.size() == 1) {
        return {{0, 1, values[0]}};
    }
    const double noise = std::max(estimate_noise(values), min_shift / 100);
    const double bound =
        noise * compute_normal_critical_value(shift_alpha / static_cast<double>(values.size()));
    remove_spikes(values, 2 * noise);

    std::vector<Segment> segments;
    for (Segment segment : find_optimal_partition(values, bound * bound)) {
        while (!segments.empty()) {
            const Segment previous = segments.back();
            const double min_detectable =
                bound * std::sqrt(1 / get_length(previous) + 1 / get_length(segment));
            if (std::abs(segment.mean - previous.mean) >= std::max(min_shift, min_detectable)) {
                break;
            }
            const double weight =
                get_length(segment) / (get_length(previous) + get_length(segment));
            segment = {previous.begin, segment.end, std::lerp(previous.mean, segment.mean, weight)};
            segments.pop_back();
        }
        segments.push_back(segment);
    }
    return segments;
}

}  // namespace sunlit::bench
