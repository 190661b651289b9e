#include "apps/perf/compare/series.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <format>

namespace sunlit::bench {
namespace {

/// Address space randomization alone changes a small process's peak by a few hundred KiB.
constexpr double min_memory_change_bytes = 1 << 20;

double get_metric_value(const Observation& observation, Metric metric) {
    return metric == Metric::memory
               ? std::max(observation.peak_bytes, 1.0)
               : compute_median(metric == Metric::work ? observation.samples.cpu_seconds
                                                       : observation.samples.wall_seconds);
}

}  // namespace

Series::Series(const Workload& workload, Schedule schedule, const CompareOptions& options,
               std::size_t test_count)
    : schedule_(schedule),
      test_count_(test_count),
      min_seconds_(options.min_seconds),
      can_be_redundant_(schedule == Schedule::sequential && workload.metrics.size() > 1) {
    for (const Metric metric : workload.metrics.at(schedule)) {
        const double threshold =
            options.get_threshold(workload.name, metric, workload.default_threshold_percent);
        tests_.push_back({metric, PairedTest(threshold, test_count)});
        // The work clock covers the wall clock only if its threshold is no coarser.
        can_be_redundant_ &= threshold >= options.get_threshold(workload.name, Metric::work,
                                                                workload.default_threshold_percent);
    }
}

/// Google Benchmark stops once enough real time has passed, which one long preemption can cause.
/// The few iterations that it then reports are dominated by timer overhead and cold caches.
bool Series::detect_truncation(const std::array<Observation, 2>& pair) {
    bool is_truncated = false;
    for (const int side : {0, 1}) {
        const Samples& samples = pair.at(side).samples;
        double& max_count = max_iteration_counts_.at(side);
        max_count = std::max(max_count, samples.iteration_count);
        is_truncated |= samples.iteration_count < max_count / 8 &&
                        samples.iteration_count * samples.cpu_seconds.back() < min_seconds_ / 4;
    }
    return is_truncated;
}

void Series::add_pair(const std::array<Observation, 2>& pair) {
    if (schedule_ == Schedule::concurrent && detect_truncation(pair)) {
        return;
    }
    for (MetricTest& metric : tests_) {
        if (metric.test.get_verdict() != Verdict::undecided) {
            continue;
        }
        const double base_value = get_metric_value(pair[0], metric.metric);
        const double new_value = get_metric_value(pair[1], metric.metric);
        if (metric.metric == Metric::memory && pair_count_ == 0) {
            const double min_threshold = std::log1p(min_memory_change_bytes / base_value);
            metric.test = {std::max(metric.test.get_threshold(), min_threshold), test_count_};
        }
        metric.values[0].push_back(base_value);
        metric.values[1].push_back(new_value);
        metric.test.add_pair(std::log(new_value / base_value));
    }
    const Concurrency concurrency = std::max(pair[0].concurrency, pair[1].concurrency);
    ++pair_count_;
    serial_pair_count_ += concurrency == Concurrency::serial ? 1 : 0;
    is_parallel_ |= concurrency == Concurrency::parallel;
    omits_threads_ |= pair[0].omits_threads || pair[1].omits_threads;
}

void Series::add_usage(const ResourceUsage& usage, bool has_priority) {
    total_usage_.wall_seconds += usage.wall_seconds;
    total_usage_.cpu_seconds += usage.cpu_seconds;
    total_usage_.preemption_count += usage.preemption_count;
    has_priority_ = has_priority;
}

bool Series::has_verdict(Verdict verdict) const {
    return std::ranges::any_of(
        tests_, [&](const MetricTest& metric) { return metric.test.get_verdict() == verdict; });
}

bool Series::is_redundant() const {
    // A page fault can block any process once, so a majority of the pairs decides.
    return can_be_redundant_ && serial_pair_count_ >= 2 && 2 * serial_pair_count_ > pair_count_;
}

double Series::estimate_dilation() const {
    if (schedule_ == Schedule::sequential) {
        return 1;
    }
    // On an idle machine, any excess over the two sides' sharing is the benchmark's own waiting.
    return load.is_busy(INT_MAX) && total_usage_.cpu_seconds > 0
               ? std::clamp(total_usage_.wall_seconds / total_usage_.cpu_seconds, 2.0, 8.0)
               : 2;
}

double Series::get_scheduling_cost() const {
    const bool suspects_slowdown = std::ranges::any_of(tests_, [](const MetricTest& metric) {
        return metric.test.suspects_slowdown() || metric.test.is_confirming();
    });
    return elapsed_seconds / (suspects_slowdown ? 8 : 1);
}

bool Series::is_contended() const {
    // Priority does not act across scheduling groups. Sharing a CPU costs a process a preemption
    // every time slice, which is a few hundred a second.
    constexpr double max_preemptions_per_second = 60;
    return schedule_ == Schedule::sequential && is_parallel_ && load.is_busy(INT_MAX) &&
           get_allowed_cpus().size() > 1 &&
           (!has_priority_ || static_cast<double>(total_usage_.preemption_count) >
                                  max_preemptions_per_second * total_usage_.cpu_seconds);
}

std::string Series::explain_undecided(const MetricTest& metric) const {
    const std::string busy_clause = load.is_busy(INT_MAX) ? ", and " + load.describe_load() : "";
    if (pair_count_ == 0) {
        return "no pair finished within the budget: it is slow, or it hangs; raise --budget";
    }
    if (pair_count_ < PairedTest::min_pair_count) {
        return std::format(
            "only {} of the {} pairs needed fit in the budget{}; raise --budget, or narrow "
            "--filter",
            pair_count_, PairedTest::min_pair_count, busy_clause);
    }
    if (metric.test.is_confirming()) {
        return "it appears slower, but the budget ended before that was confirmed; raise --budget";
    }

    const char* const option = metric.metric == Metric::memory ? "--memory-threshold"
                               : metric.metric == Metric::wall ? "--wall-threshold"
                                                               : "--threshold";
    return std::format("the {} clock varies too much for its threshold{}; raise --budget or {}",
                       get_name(metric.metric), busy_clause, option);
}

std::vector<MetricComparison> Series::finish_sampling(const std::string& stop_reason) {
    std::vector<MetricComparison> results;
    for (MetricTest& metric : tests_) {
        metric.test.finish_sampling();
        MetricComparison& result =
            results.emplace_back(metric.metric, metric.test.get_verdict(),
                                 metric.test.get_threshold(), metric.test.compute_change());
        result.sample_count = metric.test.get_pair_count();
        if (result.sample_count > 0) {
            result.base_value = compute_geometric_mean(metric.values[0]);
            result.new_value = compute_geometric_mean(metric.values[1]);
        }
        if (result.verdict != Verdict::slower && result.metric == Metric::work && omits_threads_) {
            result.verdict = Verdict::undecided;
            result.note =
                "the CPU time of its other threads cannot be read, as it ignores LD_PRELOAD; link "
                "it dynamically, or use MeasureProcessCPUTime()";
        } else if (result.verdict == Verdict::undecided) {
            result.note = stop_reason.empty() ? explain_undecided(metric) : stop_reason;
        } else if (result.verdict == Verdict::unchanged && result.metric == Metric::wall &&
                   is_contended()) {
            result.verdict = Verdict::undecided;
            result.note = load.describe_load() +
                          ", which hides lost parallelism; use an idle machine, or --clock work";
        }
    }
    return results;
}

}  // namespace sunlit::bench
