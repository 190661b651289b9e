#include "apps/perf/stats/statistics.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "apps/perf/report/text.hpp"
#include "apps/perf/stats/change_points.hpp"
#include "apps/perf/stats/distributions.hpp"
#include "apps/perf/stats/paired_test.hpp"

namespace sunlit::bench {
namespace {

TEST(Distributions, CriticalValuesMatchClosedFormsAndScipy) {
    for (const double alpha : {0.9, 0.05, 1e-8}) {
        const double cauchy = 1 / std::tan(std::numbers::pi * alpha / 2);
        EXPECT_NEAR(compute_student_critical_value(alpha, 1) / cauchy, 1, 1e-8);
    }
    // From scipy.stats.t.isf(alpha / 2, degrees_of_freedom).
    const std::vector<std::array<double, 3>> cases{{0.05, 4, 2.7764451052},
                                                   {0.001, 7.5, 5.20772565584},
                                                   {1e-07, 30, 6.95574758427},
                                                   {0.5, 1200, 0.674694251166},
                                                   {0.0001, 1200, 3.90371056113}};
    for (const auto& [alpha, degrees_of_freedom, expected] : cases) {
        EXPECT_NEAR(compute_student_critical_value(alpha, degrees_of_freedom), expected, 1e-6);
    }
    EXPECT_NEAR(compute_normal_critical_value(1e-6), 4.8916384757, 1e-8);
}

TEST(Statistics, SmallSampleGetsStudentsInterval) {
    const Interval interval = compute_mean_interval(std::vector<double>{1, 2, 3, 4, 5}, 0.05);
    EXPECT_NEAR(interval.lower, 1.03675684, 1e-7);
    EXPECT_NEAR(interval.upper, 4.96324316, 1e-7);
}

TEST(Statistics, IntervalTouchesZeroAtYuensPValue) {
    const std::vector<double> a{10.2, 9.9, 10.4, 10.1, 25, 9.8, 10.0, 10.3, 3, 10.6, 10.15, 9.95};
    const std::vector<double> b{9.1, 9.4, 9.0, 9.3, 9.25, 14, 8.9, 9.2, 9.05, 9.5};
    // From scipy.stats.ttest_ind(log(a), log(b), equal_var=False, trim=0.2).
    EXPECT_NEAR(compute_log_ratio_interval(a, b, 9.692208871437988e-06).lower, 0, 1e-6);
}

TEST(Statistics, VerdictFollowsTheThreshold) {
    EXPECT_EQ(classify_change({3, 2.8, 3.2}, 5), Verdict::unchanged);
    EXPECT_EQ(classify_change({5, 4, 6}, 5), Verdict::slower);
    EXPECT_EQ(classify_change({-5, -6, -4}, 5), Verdict::faster);
    EXPECT_EQ(classify_change({4, 0.9, 7.1}, 5), Verdict::undecided);
    EXPECT_EQ(classify_change({-3, -9, 3}, 5), Verdict::undecided);
    EXPECT_EQ(classify_final_change({-3, -6, 0}, 5), Verdict::unchanged);
}

TEST(Statistics, AnIntervalThatCannotDetectTheThresholdIsUndecided) {
    EXPECT_EQ(classify_change({0, -4.5, 4.5}, 5), Verdict::undecided);
    EXPECT_EQ(classify_final_change({-3, -9, 3}, 5), Verdict::undecided);
}

/// How many of 200 tests end in each verdict, with 1% of noise and one outlier in ten.
std::map<Verdict, int> simulate_verdicts(double change) {
    std::mt19937 random(7);
    std::normal_distribution<double> noise(0, 0.01);
    std::map<Verdict, int> counts;
    for (int run = 0; run < 200; ++run) {
        PairedTest test(0.01, 1);
        while (test.get_pair_count() < 300 && test.get_verdict() == Verdict::undecided) {
            test.add_pair(change + noise(random) * (random() % 10 == 0 ? 30 : 1));
        }
        test.finish_sampling();
        ++counts[test.get_verdict()];
    }
    return counts;
}

TEST(PairedTest, KeepsItsErrorRatesThoughItStopsEarly) {
    EXPECT_GE(simulate_verdicts(0)[Verdict::unchanged], 199);
    EXPECT_GE(simulate_verdicts(0.01)[Verdict::slower], 190);
    EXPECT_EQ(simulate_verdicts(0.02)[Verdict::slower], 200);
    EXPECT_EQ(simulate_verdicts(-0.02)[Verdict::faster], 200);
}

TEST(PairedTest, ATransientSlowdownIsNotConfirmed) {
    PairedTest test(0.01, 1);
    for (std::size_t pair = 0; pair < PairedTest::min_pair_count; ++pair) {
        test.add_pair(0.05);
    }
    EXPECT_TRUE(test.is_confirming());
    EXPECT_EQ(test.get_verdict(), Verdict::undecided);
    for (int pair = 0; pair < 100; ++pair) {
        test.add_pair(pair % 2 == 0 ? 0.001 : -0.001);
    }
    EXPECT_EQ(test.get_verdict(), Verdict::unchanged);
}

std::vector<std::size_t> find_change_points(const std::vector<double>& values) {
    std::vector<std::size_t> indices;
    for (const Segment& segment : find_segments(values, 0.02)) {
        indices.push_back(segment.begin);
    }
    return {indices.begin() + 1, indices.end()};
}

std::vector<double> make_noisy_series(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> noise(-5, 0.01);
    std::vector<double> values(count);
    std::ranges::generate(values, [&] { return noise(random); });
    return values;
}

TEST(ChangePoints, FindsStepsAndRevertsButNotSpikes) {
    std::vector<double> values = make_noisy_series(700, 1);
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] += (i >= 20 ? 0.08 : 0) + (i >= 400 && i < 403 ? 0.2 : 0) + (i == 90 ? 0.5 : 0);
    }
    values.back() += 0.2;
    EXPECT_THAT(find_change_points(values), testing::ElementsAre(20, 400, 403, 699));
}

TEST(ChangePoints, NoiseAloneRarelyMakesOne) {
    std::size_t change_count = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        change_count += find_change_points(make_noisy_series(1 + seed % 60, seed)).size();
    }
    EXPECT_LE(change_count, 3);
}

TEST(Text, SanitizesControlCharactersAndInvalidUtf8) {
    EXPECT_EQ(sanitize_line("é€😀"), "é€😀");
    EXPECT_EQ(sanitize_line("a\n\x7f\xc2\x9bz"), "a   z");
    // Overlong, a surrogate, above U+10FFFF, a stray continuation byte, and truncated.
    EXPECT_EQ(sanitize_line("\xc0\xaf|\xed\xa0\x80|\xf4\x90\x80\x80|\x80|\xe2\x82"),
              "??|???|????|?|??");
}

}  // namespace
}  // namespace sunlit::bench
