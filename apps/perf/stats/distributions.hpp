// Two-sided critical values of the normal and Student's t distributions.
#pragma once

namespace sunlit::bench {

/// The z for which P(|Z| > z) = `alpha`.
double compute_normal_critical_value(double alpha);

/// The t for which P(|T| > t) = `alpha`. `degrees_of_freedom` is at least 1, and may be fractional.
double compute_student_critical_value(double alpha, double degrees_of_freedom);

}  // namespace sunlit::bench
