#include "apps/perf/compare/comparison.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <set>
#include <utility>

#include "apps/perf/report/text.hpp"

namespace sunlit::bench {
namespace {

/// Empty for a counter that varies, as a rate does. An absent counter is 0.
std::optional<double> find_constant_counter(const Samples& samples, const std::string& counter) {
    const auto found = samples.counters.find(counter);
    if (found == samples.counters.end()) {
        return 0;
    }
    const auto [min, max] = std::ranges::minmax(found->second);
    const bool is_constant = found->second.size() > 1 ? min == max : min == std::round(min);
    return is_constant ? std::optional(min) : std::nullopt;
}

bool has_times(const Samples* samples) {
    return samples != nullptr && !samples->wall_seconds.empty();
}

/// Why a side has no times.
std::string describe_absence(const char* side, const char* other_side, const Samples* samples) {
    return samples == nullptr
               ? std::format("only {} has it", other_side)
               : std::format("{} skipped it: {}", side, samples->skip_message.value_or(""));
}

bool has_compared_benchmark(const Comparison& comparison) {
    return std::ranges::any_of(comparison.benchmarks, [](const BenchmarkComparison& benchmark) {
        return benchmark.verdict != Verdict::skipped && benchmark.verdict != Verdict::added;
    });
}

}  // namespace

Outcome Comparison::get_outcome() const {
    const auto has_verdict = [&](Verdict verdict) {
        return std::ranges::contains(benchmarks, verdict, &BenchmarkComparison::verdict);
    };
    if (has_verdict(Verdict::failed)) {
        return Outcome::broken;
    }
    if (has_verdict(Verdict::slower) || std::ranges::any_of(differences, &Difference::is_failure)) {
        return Outcome::regressed;
    }
    return has_verdict(Verdict::undecided) || has_verdict(Verdict::missing) ||
                   !has_compared_benchmark(*this)
               ? Outcome::undecided
               : Outcome::passed;
}

void Comparison::add_differences(const std::string& benchmark, const Samples& base,
                                 const Samples& changed, const CompareOptions& options) {
    if (!has_times(&base) || !has_times(&changed)) {
        return;
    }
    if (base.image_hashes != changed.image_hashes) {
        const auto format_hashes = [](const std::set<std::string>& hashes) {
            return hashes.size() > 1 ? "varies" : hashes.empty() ? "none" : *hashes.begin();
        };
        differences.push_back({benchmark, "picture", format_hashes(base.image_hashes),
                               format_hashes(changed.image_hashes), !options.allow_new_images});
    }
    auto counters = base.counters;
    counters.insert_range(changed.counters);
    for (const auto& counter : counters) {
        const std::optional<double> base_value = find_constant_counter(base, counter.first);
        const std::optional<double> new_value = find_constant_counter(changed, counter.first);
        if (base_value && new_value && *base_value != *new_value) {
            differences.push_back({benchmark, "counter " + counter.first,
                                   std::format("{}", *base_value), std::format("{}", *new_value)});
        }
    }
}

void Comparison::add_final_warnings(const CompareOptions& options) {
    for (const Thresholds* thresholds : {&options.thresholds, &options.wall_thresholds}) {
        for (const auto& rule : thresholds->by_pattern) {
            if (std::ranges::none_of(benchmarks, [&](const BenchmarkComparison& benchmark) {
                    return rule.first.matches_name(benchmark.name);
                })) {
                warnings.push_back(std::format("the threshold for '{}' matches no benchmark",
                                               rule.first.get_text()));
            }
        }
    }
    if (!has_compared_benchmark(*this)) {
        warnings.emplace_back("no benchmark has a time on both sides, so nothing was compared");
    }
}

BenchmarkComparison combine_metrics(std::string name, std::vector<MetricComparison> metrics) {
    // Using less memory does not make a command faster.
    const auto get_severity = [](const MetricComparison& metric) {
        return metric.metric == Metric::memory && metric.verdict == Verdict::faster
                   ? Verdict::unchanged
                   : metric.verdict;
    };
    const auto decisive = std::ranges::max_element(metrics, {}, get_severity);
    std::rotate(metrics.begin(), decisive, decisive + 1);
    BenchmarkComparison benchmark{std::move(name), metrics[0].verdict, metrics[0].note};
    if (benchmark.verdict == Verdict::slower && metrics[0].metric == Metric::memory) {
        benchmark.note = "its peak memory grew by more than --memory-threshold allows";
    } else if (benchmark.verdict == Verdict::slower &&
               std::ranges::any_of(metrics, [](const MetricComparison& metric) {
                   return metric.metric == Metric::wall && metric.verdict == Verdict::faster;
               })) {
        benchmark.note = "it does more work in less wall time; if that is meant, use --clock wall";
    }
    benchmark.metrics = std::move(metrics);
    return benchmark;
}

std::optional<BenchmarkComparison> classify_incomparable(const std::string& name,
                                                         const Samples* base,
                                                         const Samples* changed) {
    const auto make_result = [&](Verdict verdict, std::string note) {
        return BenchmarkComparison{name, verdict, std::move(note)};
    };
    if (changed != nullptr && changed->error) {
        return make_result(Verdict::failed, "NEW: " + *changed->error);
    }
    if (base != nullptr && changed != nullptr && base->error) {
        return make_result(Verdict::failed, "BASE: " + *base->error);
    }
    if (!has_times(changed)) {
        const bool is_lost = has_times(base) || (changed == nullptr && !base->skip_message);
        const bool is_mutual = !is_lost && base != nullptr;
        return make_result(is_lost ? Verdict::missing : Verdict::skipped,
                           describe_absence(is_mutual ? "both sides" : "NEW", "BASE", changed));
    }
    if (!has_times(base)) {
        return make_result(Verdict::added, describe_absence("BASE", "NEW", base));
    }
    const double base_seconds = compute_median(base->wall_seconds);
    const double new_seconds = compute_median(changed->wall_seconds);
    if (std::min(base_seconds, new_seconds) > zero_seconds) {
        return std::nullopt;
    }
    // A loop that does nothing takes up to a clock cycle, unless the compiler removes it.
    constexpr double max_empty_loop_seconds = 1e-9;
    if (new_seconds > max_empty_loop_seconds) {
        return make_result(Verdict::slower,
                           "its time rose from 0 to " + format_seconds(new_seconds));
    }
    return make_result(
        base_seconds > max_empty_loop_seconds ? Verdict::undecided : Verdict::skipped,
        "its time is 0, so the compiler probably removed its loop; see "
        "benchmark::DoNotOptimize");
}

std::vector<std::string> merge_names(std::vector<std::string> base,
                                     const std::vector<std::string>& changed) {
    const std::set<std::string> base_names(base.begin(), base.end());
    std::ranges::copy_if(changed, std::back_inserter(base),
                         [&](const std::string& name) { return !base_names.contains(name); });
    return base;
}

const char* get_name(Verdict verdict) {
    constexpr std::array names{"unchanged", "faster",    "skipped", "added",
                               "missing",   "undecided", "slower",  "failed"};
    return names.at(std::to_underlying(verdict));
}

const char* get_name(Metric metric) {
    constexpr std::array names{"work", "wall", "manual", "memory"};
    return names.at(std::to_underlying(metric));
}

const char* get_name(Outcome outcome) {
    constexpr std::array names{"passed", "regressed", "broken", "undecided"};
    return names.at(std::to_underlying(outcome));
}

}  // namespace sunlit::bench
