// The result of a comparison, and the rules that files, programs and commands have in common.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "apps/perf/compare/options.hpp"
#include "apps/perf/compare/results.hpp"
#include "apps/perf/stats/paired_test.hpp"

namespace sunlit::bench {

/// One benchmark on one metric.
struct MetricComparison {
    Metric metric = Metric::wall;
    Verdict verdict = Verdict::undecided;
    /// These two are logarithms of new / base.
    double threshold = 0;
    std::optional<Interval> change;
    /// Trimmed geometric means, in seconds or bytes; 0 without samples.
    double base_value = 0;
    double new_value = 0;
    /// Pairs, or the repetitions in the shorter file.
    std::size_t sample_count = 0;
    std::string note;
};

struct BenchmarkComparison {
    std::string name;
    Verdict verdict = Verdict::undecided;
    /// The cause of the verdict, where the numbers do not show it.
    std::string note;
    /// The first decided the verdict. Empty if nothing was compared.
    std::vector<MetricComparison> metrics;
};

/// A counter or an image hash that differs between the sides.
struct Difference {
    std::string benchmark;
    std::string quantity;
    std::string base_value;
    std::string new_value;
    bool is_failure = false;
};

/// The values are the command's exit codes.
enum class Outcome : std::uint8_t { passed = 0, regressed = 1, broken = 2, undecided = 3 };

struct Comparison {
    std::vector<BenchmarkComparison> benchmarks;
    std::vector<Difference> differences;
    std::vector<std::string> warnings;
    /// Empty unless known.
    std::string base_commit;
    std::string new_commit;

    [[nodiscard]] Outcome get_outcome() const;

    /// Records changed image hashes, and changes in the counters that are constant on each side.
    void add_differences(const std::string& benchmark, const Samples& base, const Samples& changed,
                         const CompareOptions& options);
    /// Warns of thresholds whose pattern matches no benchmark, and if nothing was compared.
    void add_final_warnings(const CompareOptions& options);
};

/// The benchmark gets the most severe verdict among one or more `metrics`.
BenchmarkComparison combine_metrics(std::string name, std::vector<MetricComparison> metrics);

/// The verdict for a benchmark that has no ratio, because a side is absent (null), failed, was
/// skipped or took no time. Empty if both sides have times to compare.
std::optional<BenchmarkComparison> classify_incomparable(const std::string& name,
                                                         const Samples* base,
                                                         const Samples* changed);

/// The names of `base`, then those that only `changed` has.
std::vector<std::string> merge_names(std::vector<std::string> base,
                                     const std::vector<std::string>& changed);

const char* get_name(Verdict verdict);
const char* get_name(Metric metric);
const char* get_name(Outcome outcome);

}  // namespace sunlit::bench
