// A sequential test for a slowdown, on paired timings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "apps/perf/stats/statistics.hpp"

namespace sunlit::bench {

/// In order of severity.
enum class Verdict : std::uint8_t {
    unchanged,
    faster,
    skipped,
    added,
    missing,
    undecided,
    slower,
    failed
};

/// The probability that any interval of a comparison misses its true value.
inline constexpr double comparison_alpha = 0.05;

/// Classifies an interval on log(new / base). A change of `threshold`, also a logarithm, counts;
/// one of under a fifth of it does not; between the two either verdict is valid. Without that
/// indifference zone, no sample size could separate `threshold` from a slightly smaller change.
/// An interval too wide to have detected `threshold` is never `unchanged`.
Verdict classify_change(const Interval& change, double threshold);

/// Like `classify_change`, when no more timings will come: a speed-up need not be ruled out.
Verdict classify_final_change(const Interval& change, double threshold);

/// The minimum log-ratio that `classify_change` would detect with an interval this wide.
double compute_detectable_change(const Interval& change, double threshold);

/// A group-sequential test on the log-ratios of pairs. It analyzes them only at planned counts and
/// divides alpha among those analyses, so stopping early keeps its intervals valid.
/// A slowdown is reported only when further pairs confirm it independently.
class PairedTest {
public:
    static constexpr std::size_t min_pair_count = 6;

    /// `comparison_alpha` is divided among `test_count` tests.
    PairedTest(double threshold, std::size_t test_count)
        : threshold_(threshold), test_count_(test_count) {}

    /// Does nothing once the test has decided.
    void add_pair(double log_ratio);
    /// Runs the final analysis, when the time budget is exhausted.
    void finish_sampling();

    [[nodiscard]] Verdict get_verdict() const { return verdict_; }
    [[nodiscard]] double get_threshold() const { return threshold_; }
    [[nodiscard]] std::size_t get_pair_count() const { return log_ratios_.size(); }
    [[nodiscard]] bool is_confirming() const { return confirmation_offset_ > 0; }
    /// Whether the pairs so far suggest a slowdown.
    [[nodiscard]] bool suspects_slowdown() const { return suspects_slowdown_; }
    /// Empty below `min_pair_count`.
    [[nodiscard]] std::optional<Interval> compute_change() const;

private:
    [[nodiscard]] Interval compute_interval() const;
    void confirm_slowdown();

    double threshold_;
    std::size_t test_count_;
    std::vector<double> log_ratios_;
    /// The index of the first pair after a slowdown was detected; 0 if none was.
    std::size_t confirmation_offset_ = 0;
    bool suspects_slowdown_ = false;
    Verdict verdict_ = Verdict::undecided;
};

}  // namespace sunlit::bench
