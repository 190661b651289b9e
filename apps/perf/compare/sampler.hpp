// Timing fresh pairs of processes until each benchmark is decided or the budget is exhausted.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "apps/perf/compare/comparison.hpp"
#include "apps/perf/process/process.hpp"

namespace sunlit::bench {

/// How the two processes of a pair run.
enum class Schedule : std::uint8_t {
    /// At the same time on one CPU. They alternate every time slice, so both get the same noise.
    concurrent,
    /// One after the other in random order, with all CPUs.
    sequential,
};

enum class Concurrency : std::uint8_t {
    /// One thread that never blocks: wall time is CPU time plus the noise of preemption.
    serial,
    /// One thread that may block.
    blocking,
    /// Several threads or processes, or unknown.
    parallel,
};

/// What one process measured.
struct Observation {
    Samples samples;
    double peak_bytes = 0;
    Concurrency concurrency = Concurrency::parallel;
    /// Whether threads ran whose time `samples.cpu_seconds` omits.
    bool omits_threads = false;
};

/// One benchmark on both sides. A side is 0 for BASE and 1 for NEW.
struct Workload {
    std::string name;
    std::array<bool, 2> has_side{true, true};
    /// The metrics that each schedule measures.
    std::map<Schedule, std::vector<Metric>> metrics;
    double default_threshold_percent = default_program_threshold;
    /// Whether the first pair fills caches that later ones find filled.
    bool needs_warm_up = false;
    /// `dilation` is the factor by which sharing a CPU is expected to lengthen real time.
    std::function<ProcessOptions(int side, double dilation)> make_process_options;
    /// Called for a process that succeeded. Throws Error if its results are invalid.
    std::function<Observation(const Process&)> read_observation;
};

Comparison sample_workloads(const std::vector<Workload>& workloads, const CompareOptions& options,
                            Deadline deadline);

}  // namespace sunlit::bench
