#include "apps/perf/stats/paired_test.hpp"

#include <algorithm>
#include <array>

namespace sunlit::bench {
namespace {

/// The pair counts at which the test analyzes its data.
constexpr std::array<std::size_t, 17> analysis_schedule{6,   9,   14,  19,  24,  34,  44,   59,  79,
                                                        110, 150, 200, 280, 400, 600, 1000, 2000};
static_assert(analysis_schedule[0] == PairedTest::min_pair_count);
/// One more analysis runs when the time budget is exhausted.
constexpr double alpha_per_analysis = comparison_alpha / (analysis_schedule.size() + 1);

/// Of the threshold. A difference so small is as likely to be in the set-up as in the code.
constexpr double negligible_fraction = 0.2;

bool can_detect_threshold(const Interval& change, double threshold) {
    return compute_detectable_change(change, threshold) <= threshold;
}

}  // namespace

Verdict classify_change(const Interval& change, double threshold) {
    if (change.lower > -threshold && change.upper < threshold &&
        can_detect_threshold(change, threshold)) {
        return Verdict::unchanged;
    }
    if (change.lower > negligible_fraction * threshold) {
        return Verdict::slower;
    }
    return change.upper < -negligible_fraction * threshold ? Verdict::faster : Verdict::undecided;
}

Verdict classify_final_change(const Interval& change, double threshold) {
    const Verdict verdict = classify_change(change, threshold);
    if (verdict != Verdict::undecided) {
        return verdict;
    }
    if (change.upper < 0) {
        return Verdict::faster;
    }
    return change.upper < threshold && can_detect_threshold(change, threshold) ? Verdict::unchanged
                                                                               : Verdict::undecided;
}

double compute_detectable_change(const Interval& change, double threshold) {
    const double margin = std::max(0.0, change.upper - change.estimate);
    return std::max(negligible_fraction * threshold + margin, threshold - margin);
}

void PairedTest::add_pair(double log_ratio) {
    if (verdict_ != Verdict::undecided) {
        return;
    }
    log_ratios_.push_back(log_ratio);
    if (!std::ranges::binary_search(analysis_schedule, get_pair_count() - confirmation_offset_)) {
        return;
    }
    const Interval change = compute_interval();
    const Verdict verdict = classify_change(change, threshold_);
    suspects_slowdown_ = change.estimate > 0.75 * threshold_;
    if (is_confirming()) {
        confirm_slowdown();
    } else if (verdict == Verdict::slower) {
        confirmation_offset_ = get_pair_count();
    } else {
        verdict_ = verdict;
    }
}

void PairedTest::finish_sampling() {
    if (verdict_ != Verdict::undecided || get_pair_count() < min_pair_count) {
        return;
    }
    const Verdict verdict = classify_final_change(compute_interval(), threshold_);
    if (verdict != Verdict::slower) {
        verdict_ = verdict;
        confirmation_offset_ = 0;
    } else if (!is_confirming()) {
        confirmation_offset_ = get_pair_count();
    } else if (get_pair_count() - confirmation_offset_ >= min_pair_count) {
        confirm_slowdown();
    }
}

std::optional<Interval> PairedTest::compute_change() const {
    return get_pair_count() < min_pair_count ? std::nullopt : std::optional(compute_interval());
}

Interval PairedTest::compute_interval() const {
    return compute_mean_interval(log_ratios_,
                                 alpha_per_analysis / static_cast<double>(test_count_));
}

void PairedTest::confirm_slowdown() {
    const auto further_pairs = std::span(log_ratios_).subspan(confirmation_offset_);
    if (classify_change(compute_interval(), threshold_) != Verdict::slower) {
        confirmation_offset_ = 0;
    } else if (compute_mean_interval(further_pairs, comparison_alpha).lower > 0) {
        verdict_ = Verdict::slower;
        confirmation_offset_ = 0;
    }
}

}  // namespace sunlit::bench
