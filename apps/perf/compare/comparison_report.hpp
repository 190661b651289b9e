// A comparison in each output format.
#pragma once

#include <string>

#include "apps/perf/compare/comparison.hpp"

namespace sunlit::bench {

std::string format_text(const Comparison& comparison);
std::string format_markdown(const Comparison& comparison);
std::string format_junit(const Comparison& comparison);
std::string format_json(const Comparison& comparison);
/// GitHub Actions workflow commands: an error for each slowdown or failure, and a warning for
/// each benchmark without a verdict.
std::string format_annotations(const Comparison& comparison);

/// The verdict with its cause, such as "slower: work +2.01% (+0.83% to +3.21%)".
std::string describe_verdict(const BenchmarkComparison& benchmark);

}  // namespace sunlit::bench
