// Parallel speed-up: its measurement, and its models.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/perf/stats/statistics.hpp"

namespace sunlit::bench {

inline constexpr std::array projected_core_counts{8, 16, 32, 64, 128};

struct ScalingPoint {
    int thread_count = 1;
    double seconds = 0;
    /// Over one thread, with a 95% interval.
    Interval speedup{1, 1, 1};
    /// "SMT", "oversubscribed" or empty.
    std::string note;
};

struct ScalingCurve {
    /// A phase, "ceiling" for independent one-thread renders, or "command".
    std::string name;
    std::vector<ScalingPoint> points;
    /// The speed-up on the first few of `projected_core_counts`; may be empty.
    std::vector<double> projection;
};

/// Every count up to 4, then 6, 8 and doubling, and the counts of cores and CPUs.
std::vector<int> list_thread_counts(int max_count, int core_count, int cpu_count);

/// `thread_counts` starts with 1. `get_times` gives two or more repetitions for each count.
ScalingCurve make_scaling_curve(std::string name, const std::vector<int>& thread_counts,
                                int cpu_count,
                                const std::function<std::vector<double>(int)>& get_times);

/// The serial fraction with which Amdahl's law gives this speed-up on two or more threads
/// (Karp and Flatt, 1990).
Interval compute_serial_fraction(const Interval& speedup, int thread_count);

/// From the most threads, above 1, that had a core each. Empty if there is no such point, or if the
/// ends of its speed-up's interval differ by more than a quarter.
std::optional<Interval> find_serial_fraction(const ScalingCurve& curve);

/// The speed-ups on the first of `projected_core_counts`, as far as the ends of the interval agree
/// within a factor of 2.
std::vector<double> project_by_amdahl(const Interval& serial_fraction);

double compute_amdahl_speedup(double serial_fraction, int core_count);

/// When the last tile ends, if each in turn goes to the core that is free first.
double compute_makespan(std::span<const double> tile_seconds, int core_count);

}  // namespace sunlit::bench
