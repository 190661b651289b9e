#include "apps/perf/compare/series.hpp"

#include <gtest/gtest.h>

namespace sunlit::bench {
namespace {

Observation make_observation(double seconds, double iteration_count) {
    return {.samples = {.wall_seconds = {seconds},
                        .cpu_seconds = {seconds},
                        .iteration_count = iteration_count}};
}

/// The work clock's result for 20 pairs, in every second of which NEW observes `outlier`.
MetricComparison sample_with_outlier(const Observation& outlier) {
    const Workload workload{.metrics = {{Schedule::concurrent, {Metric::work}}}};
    Series series(workload, Schedule::concurrent, {}, 1);
    const Observation usual = make_observation(1e-6, 28'000);
    for (int index = 0; index < 20; ++index) {
        series.add_pair({usual, index % 2 == 0 ? usual : outlier});
    }
    return series.finish_sampling("").at(0);
}

TEST(Series, IgnoresARunThatPreemptionTruncatedButNotASlowOne) {
    EXPECT_EQ(sample_with_outlier(make_observation(2e-5, 1)).verdict, Verdict::unchanged);
    const MetricComparison slow = sample_with_outlier(make_observation(2e-5, 1400));
    EXPECT_NE(slow.verdict, Verdict::unchanged);
    EXPECT_EQ(slow.sample_count, 20);
}

}  // namespace
}  // namespace sunlit::bench
