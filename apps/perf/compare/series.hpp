// The pairs of one benchmark under one schedule, and the verdicts that they support.
#pragma once

#include <array>
#include <vector>

#include "apps/perf/compare/sampler.hpp"
#include "apps/perf/process/machine.hpp"

namespace sunlit::bench {

class Series {
public:
    /// `comparison_alpha` is divided among `test_count` tests.
    Series(const Workload& workload, Schedule schedule, const CompareOptions& options,
           std::size_t test_count);

    /// Ignores a pair in which a process stopped far short of its usual iteration count.
    void add_pair(const std::array<Observation, 2>& pair);
    /// Records how the scheduler treated a process of a pair.
    void add_usage(const ResourceUsage& usage, bool has_priority);

    [[nodiscard]] Schedule get_schedule() const { return schedule_; }
    [[nodiscard]] bool has_verdict(Verdict verdict) const;
    /// Whether only the wall clock is read, and the benchmark has shown that it equals CPU time.
    [[nodiscard]] bool is_redundant() const;
    /// The factor by which sharing a CPU lengthens the real time of a process.
    [[nodiscard]] double estimate_dilation() const;
    /// The series with the minimum value is sampled next.
    [[nodiscard]] double get_scheduling_cost() const;

    /// Runs the final analyses. A non-empty `stop_reason` explains any undecided metric.
    std::vector<MetricComparison> finish_sampling(const std::string& stop_reason);

    LoadMonitor load;
    double elapsed_seconds = 0;

private:
    struct MetricTest {
        Metric metric;
        PairedTest test;
        std::array<std::vector<double>, 2> values;
    };

    bool detect_truncation(const std::array<Observation, 2>& pair);
    [[nodiscard]] bool is_contended() const;
    [[nodiscard]] std::string explain_undecided(const MetricTest& metric) const;

    Schedule schedule_;
    std::size_t test_count_;
    double min_seconds_;
    bool can_be_redundant_;
    std::array<double, 2> max_iteration_counts_{};
    std::vector<MetricTest> tests_;
    std::size_t pair_count_ = 0;
    std::size_t serial_pair_count_ = 0;
    bool is_parallel_ = false;
    bool omits_threads_ = false;
    bool has_priority_ = false;
    ResourceUsage total_usage_;
};

}  // namespace sunlit::bench
