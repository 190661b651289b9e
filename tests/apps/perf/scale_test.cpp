#include "apps/perf/scaling/scaling.hpp"
#include "tests/apps/perf/fixture.hpp"

namespace sunlit::test {
namespace {

using namespace sunlit::bench;

TEST(Scaling, KarpFlattInvertsAmdahl) {
    const double speedup = compute_amdahl_speedup(0.1, 8);
    EXPECT_NEAR(speedup, 4.70588, 1e-5);
    const Interval serial = compute_serial_fraction({speedup, 1, 8}, 8);
    EXPECT_NEAR(serial.estimate, 0.1, 1e-12);
    EXPECT_EQ(serial.lower, 0);
    EXPECT_EQ(serial.upper, 1);
}

TEST(Scaling, TheLongestTileBoundsTheProjection) {
    const std::vector<double> tiles{1, 1, 1, 5};
    EXPECT_EQ(compute_makespan(tiles, 1), 8);
    EXPECT_EQ(compute_makespan(tiles, 2), 6);
    EXPECT_EQ(compute_makespan(tiles, 128), 5);
}

TEST(Scaling, ProjectsOnlyAsFarAsTheIntervalAllows) {
    EXPECT_EQ(project_by_amdahl({0.1, 0.09, 0.11}).size(), 5);
    EXPECT_EQ(project_by_amdahl({0.02, -0.01, 0.05}).size(), 2);
    EXPECT_EQ(project_by_amdahl({0.1, -0.2, 0.4}).size(), 0);
    EXPECT_TRUE(find_serial_fraction({.points = {{}, {2, 1, {1.9, 1.8, 2}}}}));
    EXPECT_FALSE(find_serial_fraction({.points = {{}, {2, 1, {1.9, 1.2, 3}}}}));
    EXPECT_FALSE(find_serial_fraction({.points = {{}, {2, 1, {1, 1, 1}, "oversubscribed"}}}));
}

TEST(Scaling, ThreadCountsIncludeTheCoreAndCpuCounts) {
    EXPECT_THAT(list_thread_counts(2, 2, 2), ElementsAre(1, 2));
    EXPECT_THAT(list_thread_counts(24, 12, 24), ElementsAre(1, 2, 3, 4, 6, 8, 12, 16, 24));
}

using Scale = PerfCommand;

TEST_F(Scale, ReportsTheSpeedupOfAnyCommand) {
    write_script("job", "sleep 0.$((6 / $1))");
    expect_outcome(
        run_sunlit("scale --threads 3 --repetitions 2 --json s.json --csv s.csv --svg s.svg "
                   "-- ./job {threads} '<b>'"),
        0, "efficiency");
    const nlohmann::json point = read_json("s.json")["scaling"][1];
    EXPECT_EQ(point["threads"], 3);
    const double speedup = point["speedup"];
    EXPECT_NEAR(speedup, 3, 1.2);
    EXPECT_NEAR(point["serial"].get<double>(), (3 / speedup - 1) / 2, 1e-9);
    EXPECT_THAT(read_text("s.csv"), HasSubstr(",scaling,command,3,"));
    EXPECT_THAT(read_text("s.svg"), HasSubstr("&#60;b&#62;"));
    expect_outcome(run_sunlit("track add s.json --commit c"), 0, "added 2 benchmarks");
}

TEST_F(Scale, PassesArgumentsUnchanged) {
    write_script("job", "printf '%s|' \"$@\" >arguments");
    run_sunlit(
        "scale --threads 1 --repetitions 2 -- ./job '[a,b]' --help render -- '' "
        "'$x{threads}{threads}' --json");
    EXPECT_EQ(read_text("arguments"), "[a,b]|--help|render|--||$x11|--json|");
}

TEST_F(Scale, RejectsWhatItCannotMeasure) {
    expect_outcome(run_sunlit("scale -- true"), 2, "has no {threads}");
    expect_outcome(run_sunlit("scale --threads 1,0 -- echo {threads}"), 2, "--threads");
    expect_outcome(run_sunlit("scale --threads 2 -- test {threads} = 2"), 2,
                   "with {threads} = 1, test exited with code 1");
    expect_outcome(run_sunlit("scale -- ./absent {threads}"), 2, "cannot execute ./absent");
    expect_outcome(run_sunlit("scale --timeout 0.1 -- sleep {threads}00"), 2, "exceeded --timeout");
    expect_outcome(run_sunlit("scale --csv square.obj -- echo {threads} square.obj"), 2,
                   "is an input");
}

}  // namespace
}  // namespace sunlit::test
