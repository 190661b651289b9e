// Measuring how any command scales with threads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/perf/scaling/scaling_report.hpp"

namespace sunlit::bench {

struct ScaleOptions {
    /// The program and its arguments, in which "{threads}" is replaced.
    std::vector<std::string> command;
    /// 1 is always measured. Empty for `list_thread_counts`.
    std::vector<int> thread_counts;
    /// By default, as many from 3 to 30 as fit in 20 seconds.
    std::optional<int> repetition_count;
    /// For one run; none by default.
    std::optional<double> timeout_seconds;
};

/// Throws Error if a run fails.
ScalingReport measure_command_scaling(const ScaleOptions& options);

}  // namespace sunlit::bench
