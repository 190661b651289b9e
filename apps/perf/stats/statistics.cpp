#include "apps/perf/stats/statistics.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

#include "apps/perf/stats/distributions.hpp"

namespace sunlit::bench {
namespace {

/// How many values are discarded at each end. On a virtual machine up to a fifth of all pairs are
/// outliers. A small sample is not trimmed.
std::ptrdiff_t get_trim_count(std::size_t count) {
    return count < 10 ? 0 : static_cast<std::ptrdiff_t>(count / 5);
}

struct TrimmedMean {
    double mean = 0;
    double squared_error = 0;
    double degrees_of_freedom = 0;
};

TrimmedMean compute_trimmed_mean(std::span<const double> sample) {
    assert(sample.size() >= 2);
    std::vector<double> values(sample.begin(), sample.end());
    std::ranges::sort(values);
    const std::ptrdiff_t trim_count = get_trim_count(values.size());
    const auto first = values.begin() + trim_count;
    const auto last = values.end() - trim_count;
    const auto kept_count = static_cast<double>(last - first);

    // The standard error follows from the winsorized sample.
    std::fill(values.begin(), first, *first);
    std::fill(last, values.end(), *(last - 1));
    const double center =
        std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
    double sum_of_squares = 0;
    for (const double value : values) {
        sum_of_squares += (value - center) * (value - center);
    }
    return {std::reduce(first, last) / kept_count, sum_of_squares / (kept_count * (kept_count - 1)),
            kept_count - 1};
}

Interval compute_student_interval(const TrimmedMean& sample, double alpha) {
    const double margin = compute_student_critical_value(alpha, sample.degrees_of_freedom) *
                          std::sqrt(sample.squared_error);
    return {sample.mean, sample.mean - margin, sample.mean + margin};
}

}  // namespace

double compute_median(std::vector<double> values) {
    assert(!values.empty());
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::vector<double> compute_logarithms(std::span<const double> values) {
    std::vector<double> logarithms(values.size());
    std::ranges::transform(values, logarithms.begin(), [](double x) { return std::log(x); });
    return logarithms;
}

double compute_geometric_mean(std::span<const double> values) {
    return values.size() == 1 ? values[0]
                              : std::exp(compute_trimmed_mean(compute_logarithms(values)).mean);
}

Interval compute_mean_interval(std::span<const double> values, double alpha) {
    return compute_student_interval(compute_trimmed_mean(values), alpha);
}

Interval compute_log_ratio_interval(std::span<const double> numerator,
                                    std::span<const double> denominator, double alpha) {
    const TrimmedMean a = compute_trimmed_mean(compute_logarithms(numerator));
    const TrimmedMean b = compute_trimmed_mean(compute_logarithms(denominator));
    const double squared_error = a.squared_error + b.squared_error;
    const double weight = squared_error > 0 ? a.squared_error / squared_error : 0.5;
    const double degrees_of_freedom = 1 / (weight * weight / a.degrees_of_freedom +
                                           (1 - weight) * (1 - weight) / b.degrees_of_freedom);
    return compute_student_interval({a.mean - b.mean, squared_error, degrees_of_freedom}, alpha);
}

}  // namespace sunlit::bench
