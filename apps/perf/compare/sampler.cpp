#include "apps/perf/compare/sampler.hpp"

#include <algorithm>
#include <format>
#include <list>
#include <random>
#include <sunlit/error.hpp>
#include <utility>

#include "apps/perf/compare/series.hpp"
#include "core/base/stopwatch.hpp"

namespace sunlit::bench {
namespace {

/// More concurrent pairs would multiply the memory in use.
constexpr std::size_t max_concurrent_pair_count = 4;

struct WorkloadState {
    const Workload* workload;
    std::vector<Series> series;
    /// Of all processes, for the counters and image hashes.
    std::array<Samples, 2> samples;
    /// Set if the benchmark has no ratio.
    std::optional<BenchmarkComparison> incomparable;
    bool needs_warm_up = false;

    [[nodiscard]] bool is_slower() const {
        return std::ranges::any_of(
            series, [](const Series& entry) { return entry.has_verdict(Verdict::slower); });
    }
};

/// One side of a pair.
struct SideProcess {
    SideProcess(int side_index, const ProcessOptions& options, double timeout_seconds)
        : side(side_index), process(options), timeout(make_deadline(timeout_seconds)) {}

    int side;
    Process process;
    Deadline timeout;
};

/// The processes of one pair.
using ProcessPair = std::list<SideProcess>;

class Sampler {
public:
    Sampler(const std::vector<Workload>& workloads, const CompareOptions& options,
            Deadline deadline)
        : options_(options), deadline_(deadline) {
        std::size_t test_count = 0;
        for (const Workload& workload : workloads) {
            for (const auto& entry : workload.metrics) {
                test_count += entry.second.size();
            }
        }
        for (const Workload& workload : workloads) {
            WorkloadState& state = states_.emplace_back(&workload);
            state.needs_warm_up = workload.needs_warm_up;
            for (const auto& entry : workload.metrics) {
                state.series.emplace_back(workload, entry.first, options, test_count);
            }
        }
    }

    Comparison run_comparison() {
        while (!is_stopped_ && Deadline::clock::now() < deadline_ && sample_next_series()) {
        }
        Comparison comparison;
        for (WorkloadState& state : states_) {
            comparison.benchmarks.push_back(finish_workload(state));
            comparison.add_differences(state.workload->name, state.samples[0], state.samples[1],
                                       options_);
        }
        comparison.add_final_warnings(options_);
        return comparison;
    }

private:
    /// Returns false if every benchmark is decided.
    bool sample_next_series() {
        WorkloadState* next_state = nullptr;
        Series* next = nullptr;
        for (WorkloadState& state : states_) {
            if (state.incomparable || state.is_slower()) {
                continue;
            }
            for (Series& series : state.series) {
                if (series.has_verdict(Verdict::undecided) && !series.is_redundant() &&
                    (next == nullptr ||
                     series.get_scheduling_cost() < next->get_scheduling_cost())) {
                    next_state = &state;
                    next = &series;
                }
            }
        }
        if (next == nullptr) {
            return false;
        }
        const Stopwatch stopwatch;
        next->load.start_period();
        if (next->get_schedule() == Schedule::concurrent) {
            run_concurrent_pairs(*next_state, *next);
        } else {
            run_sequential_pair(*next_state, *next);
        }
        next->load.end_period();
        next->elapsed_seconds += stopwatch.get_seconds();
        is_stopped_ = options_.fail_fast && next_state->is_slower();
        return true;
    }

    std::vector<int> shuffle_sides(const Workload& workload) {
        std::vector<int> sides{0, 1};
        std::erase_if(sides, [&](int side) { return !workload.has_side.at(side); });
        std::ranges::shuffle(sides, random_);
        return sides;
    }

    void start_side(ProcessPair& pair, const Workload& workload, const Series& series, int side,
                    std::optional<int> cpu) const {
        ProcessOptions process_options =
            workload.make_process_options(side, series.estimate_dilation());
        process_options.cpu = cpu;
        pair.emplace_back(side, process_options, options_.get_timeout_seconds());
    }

    bool wait_for_side(SideProcess& side) const {
        return side.process.wait_until(std::min(side.timeout, deadline_));
    }

    void run_concurrent_pairs(WorkloadState& state, Series& series) {
        std::vector<int> cpus = get_allowed_cpus();
        std::ranges::shuffle(cpus, random_);
        cpus.resize(std::min(cpus.size(), max_concurrent_pair_count));
        std::list<ProcessPair> pairs;
        for (const int cpu : cpus) {
            ProcessPair& pair = pairs.emplace_back();
            for (const int side : shuffle_sides(*state.workload)) {
                start_side(pair, *state.workload, series, side, cpu);
            }
        }
        // Parsing results while another pair runs would disturb it.
        for (ProcessPair& pair : pairs) {
            for (SideProcess& side : pair) {
                if (wait_for_side(side)) {
                    series.add_usage(side.process.get_usage(), false);
                }
            }
        }
        for (ProcessPair& pair : pairs) {
            record_pair(pair, state, series);
        }
    }

    void run_sequential_pair(WorkloadState& state, Series& series) {
        ProcessPair pair;
        {
            const PriorityGuard priority;
            for (const int side : shuffle_sides(*state.workload)) {
                start_side(pair, *state.workload, series, side, std::nullopt);
                if (!wait_for_side(pair.back())) {
                    break;
                }
                series.add_usage(pair.back().process.get_usage(), priority.is_raised());
            }
        }
        record_pair(pair, state, series);
    }

    /// Empty if the budget ended first. A failure is returned as `samples.error`.
    std::optional<Observation> read_side(SideProcess& side, const Workload& workload) const {
        try {
            if (!wait_for_side(side)) {
                if (side.timeout > deadline_) {
                    return std::nullopt;
                }
                throw Error(
                    std::format("no result in {:.3g} s; if it has not hung, raise --timeout",
                                options_.get_timeout_seconds()));
            }
            if (const std::string failure = side.process.describe_failure(); !failure.empty()) {
                throw Error(failure);
            }
            return workload.read_observation(side.process);
        } catch (const Error& error) {
            return Observation{.samples = {.error = error.what()}};
        }
    }

    void record_pair(ProcessPair& pair, WorkloadState& state, Series& series) const {
        if (state.incomparable) {
            return;
        }
        const Workload& workload = *state.workload;
        std::array<Observation, 2> observations;
        double wall_seconds = 0;
        for (SideProcess& side : pair) {
            std::optional<Observation> observation = read_side(side, workload);
            if (!observation) {
                return;
            }
            observations.at(side.side) = std::move(*observation);
            wall_seconds += side.process.get_usage().wall_seconds;
            if (observations.at(side.side).samples.error) {
                break;
            }
        }
        state.incomparable = classify_incomparable(
            workload.name, workload.has_side[0] ? &observations[0].samples : nullptr,
            workload.has_side[1] ? &observations[1].samples : nullptr);
        // A slow pair is too large a part of the budget to discard.
        const bool is_warm_up = std::exchange(state.needs_warm_up, false) &&
                                wall_seconds < options_.budget_seconds / 20;
        if (!state.incomparable && !is_warm_up) {
            state.samples[0].append_samples(observations[0].samples);
            state.samples[1].append_samples(observations[1].samples);
            series.add_pair(observations);
        }
    }

    BenchmarkComparison finish_workload(WorkloadState& state) const {
        if (state.incomparable) {
            return *state.incomparable;
        }
        const std::string stop_reason = state.is_slower() ? "stopped by the other clock's verdict"
                                        : is_stopped_     ? "stopped by --fail-fast"
                                                          : "";
        std::vector<MetricComparison> metrics;
        for (Series& series : state.series) {
            if (!series.is_redundant() || series.has_verdict(Verdict::slower)) {
                metrics.append_range(series.finish_sampling(stop_reason));
            }
        }
        return combine_metrics(state.workload->name, std::move(metrics));
    }

    const CompareOptions& options_;
    Deadline deadline_;
    std::vector<WorkloadState> states_;
    std::mt19937 random_{std::random_device()()};
    bool is_stopped_ = false;
};

}  // namespace

Comparison sample_workloads(const std::vector<Workload>& workloads, const CompareOptions& options,
                            Deadline deadline) {
    return Sampler(workloads, options, deadline).run_comparison();
}

}  // namespace sunlit::bench
