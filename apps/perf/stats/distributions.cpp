#include "apps/perf/stats/distributions.hpp"

#include <cmath>
#include <numbers>

namespace sunlit::bench {
namespace {

/// The x > 0 at which the decreasing function `tail` equals `alpha`, by bisection of log x.
template <class Tail>
double invert_tail(const Tail& tail, double alpha) {
    double lower = 1e-9;
    double upper = 1e15;
    while (upper > lower * (1 + 1e-11)) {
        const double middle = std::sqrt(lower * upper);
        (tail(middle) > alpha ? lower : upper) = middle;
    }
    return upper;
}

/// The regularized incomplete beta function I_x(a, b), by its continued fraction in Lentz's form.
double compute_incomplete_beta(double x, double a, double b) {
    if (x > (a + 1) / (a + b + 2)) {
        return 1 - compute_incomplete_beta(1 - x, b, a);
    }
    double numerator_ratio = 1;
    double denominator_ratio = 0;
    double fraction = 1;
    for (int index = 1; index < 10'000; ++index) {
        const int m = index / 2;
        const double term = (index % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m)) * x /
                            ((a + index - 1) * (a + index));
        denominator_ratio = 1 / (1 + term * denominator_ratio);
        numerator_ratio = 1 + term / numerator_ratio;
        fraction *= numerator_ratio * denominator_ratio;
        if (std::abs(numerator_ratio * denominator_ratio - 1) < 1e-13) {
            break;
        }
    }
    const double log_beta = std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b);
    return std::exp(a * std::log(x) + b * std::log1p(-x) - log_beta) / (a * fraction);
}

}  // namespace

double compute_normal_critical_value(double alpha) {
    return invert_tail([](double z) { return std::erfc(z / std::numbers::sqrt2); }, alpha);
}

double compute_student_critical_value(double alpha, double degrees_of_freedom) {
    const auto tail = [degrees_of_freedom](double t) {
        return compute_incomplete_beta(degrees_of_freedom / (degrees_of_freedom + t * t),
                                       degrees_of_freedom / 2, 0.5);
    };
    return invert_tail(tail, alpha);
}

}  // namespace sunlit::bench
