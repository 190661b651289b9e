#include "apps/perf/scaling/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "apps/perf/process/machine.hpp"

namespace sunlit::bench {

std::vector<int> list_thread_counts(int max_count, int core_count, int cpu_count) {
    std::set<int> counts{1, 2, 3, 4, 6, std::min(core_count, cpu_count), cpu_count, max_count};
    for (int count = 8; count < max_count; count *= 2) {
        counts.insert(count);
    }
    return {counts.begin(), counts.upper_bound(max_count)};
}

ScalingCurve make_scaling_curve(std::string name, const std::vector<int>& thread_counts,
                                int cpu_count,
                                const std::function<std::vector<double>(int)>& get_times) {
    const int core_count = count_physical_cores();
    const std::vector<double> serial_times = get_times(1);
    ScalingCurve curve{std::move(name)};
    for (const int thread_count : thread_counts) {
        const std::vector<double> times = get_times(thread_count);
        const Interval ratio =
            thread_count == 1 ? Interval{} : compute_log_ratio_interval(serial_times, times, 0.05);
        curve.points.push_back(
            {thread_count,
             compute_geometric_mean(times),
             {std::exp(ratio.estimate), std::exp(ratio.lower), std::exp(ratio.upper)},
             thread_count > cpu_count    ? "oversubscribed"
             : thread_count > core_count ? "SMT"
                                         : ""});
    }
    return curve;
}

Interval compute_serial_fraction(const Interval& speedup, int thread_count) {
    const auto invert = [&](double factor) {
        return (thread_count / factor - 1) / (thread_count - 1);
    };
    return {invert(speedup.estimate), invert(speedup.upper), invert(speedup.lower)};
}

std::optional<Interval> find_serial_fraction(const ScalingCurve& curve) {
    const auto found = std::ranges::find_last_if(curve.points, [](const ScalingPoint& point) {
        return point.thread_count > 1 && point.note.empty();
    });
    if (found.empty() || found[0].speedup.upper > 1.25 * found[0].speedup.lower) {
        return std::nullopt;
    }
    return compute_serial_fraction(found[0].speedup, found[0].thread_count);
}

std::vector<double> project_by_amdahl(const Interval& serial_fraction) {
    std::vector<double> speedups;
    for (const int core_count : projected_core_counts) {
        if (compute_amdahl_speedup(serial_fraction.lower, core_count) <=
            2 * compute_amdahl_speedup(serial_fraction.upper, core_count)) {
            speedups.push_back(compute_amdahl_speedup(serial_fraction.estimate, core_count));
        } else {
            break;
        }
    }
    return speedups;
}

double compute_amdahl_speedup(double serial_fraction, int core_count) {
    return 1 / std::lerp(1.0 / core_count, 1.0, std::clamp(serial_fraction, 0.0, 1.0));
}

double compute_makespan(std::span<const double> tile_seconds, int core_count) {
    std::vector<double> end_times(core_count);
    for (const double seconds : tile_seconds) {
        *std::ranges::min_element(end_times) += seconds;
    }
    return std::ranges::max(end_times);
}

}  // namespace sunlit::bench
