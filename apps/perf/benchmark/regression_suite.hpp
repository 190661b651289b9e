// The short benchmarks that `sunlit compare` times and that CI checks.
#pragma once

#include "apps/perf/benchmark/harness.hpp"

namespace sunlit::bench {

/// Each creates its scene when it first runs, so that a process which runs one starts quickly.
std::vector<Benchmark> make_regression_suite(const BenchOptions& options);

/// A line for each counter and image hash of those benchmarks; identical on every run.
std::string format_suite_fingerprints(const BenchOptions& options);

}  // namespace sunlit::bench
