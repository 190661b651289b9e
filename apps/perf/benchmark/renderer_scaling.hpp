// Measuring the renderer's optimization levels, its scaling with threads, and the score.
#pragma once

#include <optional>

#include "apps/perf/benchmark/fixture.hpp"
#include "apps/perf/scaling/scaling_report.hpp"

namespace sunlit::bench {

/// By default there are as many repetitions, from 3 to 10, as fit in a minute.
ScalingReport measure_renderer_scaling(const BenchOptions& options,
                                       std::optional<int> repetition_count);

}  // namespace sunlit::bench
