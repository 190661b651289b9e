// Comparing two finished runs, and telling files from executables.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <fstream>
#include <sunlit/error.hpp>

#include "apps/perf/compare/compare.hpp"

namespace sunlit::bench {
namespace {

constexpr std::size_t min_repetition_count = 5;

/// By content, because files from Windows and from some archives are all marked executable.
bool is_executable(const std::filesystem::path& file) {
    std::error_code error;
    const auto status = std::filesystem::status(file, error);
    if (error || is_directory(status)) {
        throw Error(
            std::format("{}: {}; give an executable or a JSON file, or use --git or --commands",
                        file.string(), error ? error.message() : "it is a directory"));
    }
    if (!is_regular_file(status)) {
        return false;
    }
    std::string signature(4, '\0');
    std::ifstream(file, std::ios::binary).read(signature.data(), 4);
    const bool is_program = signature == "\177ELF" || signature.starts_with("#!");
    if (is_program && access(file.c_str(), X_OK) != 0) {
        throw Error(file.string() + ": it has no execute permission; run chmod +x");
    }
    return is_program;
}

bool is_same_cpu(const Machine& a, const Machine& b) {
    // The clock rate is a momentary reading, which frequency scaling changes. It is evidence only
    // between hosts that do not name their CPU, and only if the difference is large.
    const bool is_similar_rate =
        std::abs(a.megahertz - b.megahertz) <= 0.25 * std::max(a.megahertz, b.megahertz);
    return describe_machine(a) == describe_machine(b) &&
           (a.host == b.host || !a.cpu_model.empty() || is_similar_rate);
}

MetricComparison compare_repetitions(const std::string& name, const Samples& base,
                                     const Samples& changed, double alpha,
                                     const CompareOptions& options) {
    const Metric metric = has_name_option(name, "manual_time")
                              ? Metric::manual
                              : options.clock.value_or(Metric::wall);
    const auto times = metric == Metric::work ? &Samples::cpu_seconds : &Samples::wall_seconds;
    MetricComparison result{
        .metric = metric,
        .threshold = options.get_threshold(name, metric, default_file_threshold),
        .base_value = compute_geometric_mean(base.*times),
        .new_value = compute_geometric_mean(changed.*times),
        .sample_count = std::min((base.*times).size(), (changed.*times).size())};
    if (result.sample_count < min_repetition_count) {
        result.note = std::format(
            "too few repetitions ({}, and {} are needed); run with --benchmark_repetitions=10 and "
            "without --benchmark_report_aggregates_only",
            result.sample_count, min_repetition_count);
        return result;
    }
    result.change = compute_log_ratio_interval(changed.*times, base.*times, alpha);
    result.verdict = classify_final_change(*result.change, result.threshold);
    if (metric == Metric::work && result.verdict != Verdict::slower &&
        !has_name_option(name, "process_time") && !name.contains("/threads:") &&
        result.new_value < 0.75 * compute_median(changed.wall_seconds)) {
        result.verdict = Verdict::undecided;
        result.note =
            "its cpu_time omits other threads and is far below its real_time; use --clock wall, "
            "or compare the executables";
    } else if (result.verdict == Verdict::undecided) {
        result.note = "the repetitions vary too much; add repetitions or raise --threshold";
    }
    return result;
}

const Samples* find_samples(const Results& results, const std::string& name) {
    const auto found = results.benchmarks.find(name);
    return found == results.benchmarks.end() ? nullptr : &found->second;
}

}  // namespace

Comparison compare_results(const Results& base, const Results& changed,
                           const CompareOptions& options) {
    Comparison comparison{.base_commit = base.commit, .new_commit = changed.commit};
    const bool is_comparable = is_same_cpu(base.machine, changed.machine);
    if (!is_comparable) {
        comparison.warnings.push_back(std::format(
            "the files come from different CPUs, so their times are not comparable: BASE from {} "
            "at {:.0f} MHz; NEW from {} at {:.0f} MHz",
            describe_machine(base.machine), base.machine.megahertz,
            describe_machine(changed.machine), changed.machine.megahertz));
    } else if (base.machine.host != changed.machine.host) {
        comparison.warnings.push_back(
            std::format("the files come from different hosts, {} and {}, with similar CPUs",
                        base.machine.host, changed.machine.host));
    }
    std::vector<std::string> names = merge_names(base.names, changed.names);
    std::erase_if(names,
                  [&](const std::string& name) { return !options.filter.matches_name(name); });
    if (names.empty()) {
        throw Error(std::format("--filter: no benchmark matches '{}'", options.filter.get_text()));
    }
    CompareOptions file_options = options;
    file_options.clock = options.clock.value_or(Metric::wall);
    const double alpha = comparison_alpha / static_cast<double>(names.size());
    for (const std::string& name : names) {
        const Samples* const base_samples = find_samples(base, name);
        const Samples* const new_samples = find_samples(changed, name);
        if (auto result = classify_incomparable(name, base_samples, new_samples)) {
            comparison.benchmarks.push_back(std::move(*result));
            continue;
        }
        MetricComparison metric =
            compare_repetitions(name, *base_samples, *new_samples, alpha, file_options);
        if (!is_comparable) {
            metric.verdict = Verdict::undecided;
            metric.note = "different CPUs; run both sides on one machine";
        }
        comparison.benchmarks.push_back(combine_metrics(name, {metric}));
        comparison.add_differences(name, *base_samples, *new_samples, options);
    }
    comparison.add_final_warnings(options);
    return comparison;
}

Comparison compare_paths(const std::filesystem::path& base, const std::filesystem::path& changed,
                         const CompareOptions& options) {
    const bool is_base_executable = is_executable(base);
    if (is_base_executable != is_executable(changed)) {
        throw Error(
            std::format("{} is an executable but {} is not; give two executables or two JSON files",
                        (is_base_executable ? base : changed).string(),
                        (is_base_executable ? changed : base).string()));
    }
    if (is_base_executable) {
        return compare_programs(base, changed, options);
    }
    const Results base_results = parse_results(read_results_text(base), base);
    return compare_results(base_results, parse_results(read_results_text(changed), changed),
                           options);
}

}  // namespace sunlit::bench
