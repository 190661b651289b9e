// The comparisons of `sunlit compare`. Each throws Error if its sides cannot be compared at all.
#pragma once

#include <filesystem>
#include <string>

#include "apps/perf/compare/comparison.hpp"
#include "apps/perf/process/process.hpp"

namespace sunlit::bench {

/// Two executables or two JSON files.
Comparison compare_paths(const std::filesystem::path& base, const std::filesystem::path& changed,
                         const CompareOptions& options);

/// Two finished runs, whose repetitions are not paired.
Comparison compare_results(const Results& base, const Results& changed,
                           const CompareOptions& options);

/// Two builds of sunlit, or of a Google Benchmark program.
Comparison compare_programs(const std::filesystem::path& base, const std::filesystem::path& changed,
                            const CompareOptions& options);

/// Any two commands, measured from start to exit, as one benchmark called `name`.
Comparison compare_commands(const std::string& name, const ProcessOptions& base,
                            const ProcessOptions& changed, const CompareOptions& options);

}  // namespace sunlit::bench
