// Estimates and confidence intervals that are robust to outliers.
#pragma once

#include <span>
#include <vector>

namespace sunlit::bench {

struct Interval {
    double estimate = 0;
    double lower = 0;
    double upper = 0;
};

double compute_median(std::vector<double> values);
std::vector<double> compute_logarithms(std::span<const double> values);

/// The trimmed geometric mean of one or more positive values.
double compute_geometric_mean(std::span<const double> values);

/// The trimmed mean of two or more values (Tukey and McLaughlin, 1963).
/// The interval misses the true value with probability `alpha`.
Interval compute_mean_interval(std::span<const double> values, double alpha);

/// The logarithm of `numerator / denominator`, for two independent samples of two or more
/// positive values each (Yuen, 1974).
Interval compute_log_ratio_interval(std::span<const double> numerator,
                                    std::span<const double> denominator, double alpha);

}  // namespace sunlit::bench
