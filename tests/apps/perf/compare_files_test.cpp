#include "tests/apps/perf/fixture.hpp"

namespace sunlit::test {
namespace {

class CompareFiles : public PerfCommand {
protected:
    Outcome compare_files(const nlohmann::json& base, const nlohmann::json& changed,
                          const std::string& options = "") {
        directory.write("base.json", base.dump());
        directory.write("new.json", changed.dump());
        return run_sunlit("compare base.json new.json --json out.json " + options);
    }

    static nlohmann::json add_second(const nlohmann::json& second) {
        return merge_results(make_results(10), second);
    }
};

TEST_F(CompareFiles, AppliesTheThreshold) {
    expect_outcome(compare_files(make_results(10), make_results(10)), 0, "1 unchanged");
    expect_outcome(compare_files(make_results(10), make_results(8)), 0, "-20.0%");
    expect_outcome(compare_files(make_results(10), make_results(11)), 1, "1 slower");
    EXPECT_NEAR(read_json("out.json")["benchmarks"][0]["change_percent"].get<double>(), 10, 1e-6);
    EXPECT_TRUE(read_json("out.json")["differences"].empty());
    expect_outcome(compare_files(make_results(10), make_results(11), "--threshold 15%"), 0,
                   "1 unchanged");
    expect_outcome(compare_files(make_results(0.32e-6), make_results(0.4e-6)), 1, "+25.0%");
}

TEST_F(CompareFiles, AppliesAThresholdToEachBenchmark) {
    const auto base = add_second(make_results(10, 10, "disk/n=2"));
    const auto changed = merge_results(make_results(11), make_results(11, 10, "disk/n=2"));
    compare_files(base, changed, "--threshold '^disk/n=2=20' --threshold 3");
    EXPECT_THAT(read_verdicts(), ElementsAre("frame: slower", "disk/n=2: unchanged"));
    expect_outcome(compare_files(base, changed, "--threshold dsik=20"), 1, "matches no benchmark");
    expect_outcome(compare_files(base, changed, "--threshold '(=20'"), 2, "regular expression");
}

TEST_F(CompareFiles, NeverPassesWithoutEvidence) {
    expect_outcome(compare_files(make_results(10, 2), make_results(10)), 3, "too few repetitions");
    expect_outcome(compare_files(make_results(10), make_results(10, 10, "other")), 3,
                   "only BASE has it");
    nlohmann::json other = make_results(10);
    other["context"]["num_cpus"] = 8;
    expect_outcome(compare_files(make_results(10), other), 3, "different CPUs");
    other = make_results(10);
    other["benchmarks"][3].update({{"error_occurred", true}, {"error_message", "no disk"}});
    expect_outcome(compare_files(make_results(10), other), 2, "NEW: no disk\n");
    expect_outcome(compare_files(make_results(10), {{"benchmarks", 3}}), 2,
                   "new.json: not the JSON");
    expect_outcome(compare_files(make_results(10), make_results(10), "--filter nothing"), 2,
                   "no benchmark matches");
    expect_outcome(compare_files(make_results(10), make_results(10), "--junit new.json"), 2,
                   "is an input");
    other = update_runs(make_results(10), {{"cpu_time", 1}});
    expect_outcome(compare_files(other, other, "--clock work"), 3, "omits other threads");
}

TEST_F(CompareFiles, ClassifiesSkippedAndAddedBenchmarks) {
    const auto timed = make_results(5, 10, "upload");
    const auto skipped =
        update_runs(timed, {{"skipped", true}, {"skip_message", "no GPU"}, {"real_time", 0}});
    expect_outcome(compare_files(add_second(skipped), add_second(skipped)), 0, "1 skipped");
    expect_outcome(compare_files(add_second(timed), add_second(skipped)), 3,
                   "NEW skipped it: no GPU");
    expect_outcome(compare_files(add_second(skipped), add_second(timed)), 0, "1 added");
    expect_outcome(compare_files(make_results(10), add_second(timed)), 0, "1 added");
    expect_outcome(compare_files(skipped, skipped), 3, "nothing was compared");
    const auto broken = update_runs(timed, {{"error_occurred", true}});
    expect_outcome(compare_files(make_results(10), add_second(broken)), 2, "1 failed");
}

TEST_F(CompareFiles, ClassifiesZeroTimes) {
    const auto timed = add_second(make_results(5, 10, "empty"));
    const auto zero = add_second(make_results(0, 10, "empty"));
    expect_outcome(compare_files(zero, zero), 0, "1 unchanged, 1 skipped");
    expect_outcome(compare_files(zero, timed), 1, "rose from 0 to 5.00 ms");
    expect_outcome(compare_files(timed, zero), 3, "DoNotOptimize");
}

TEST_F(CompareFiles, SeparatesBenchmarksOfOneName) {
    compare_files(add_second(make_results(100)), add_second(make_results(110)));
    EXPECT_THAT(read_verdicts(), ElementsAre("frame: unchanged", "frame #2: slower"));

    // Random interleaving reports the benchmarks in any order.
    const auto first = update_runs(make_results(10), {{"family_index", 0}});
    const auto second = update_runs(make_results(100), {{"family_index", 1}});
    expect_outcome(compare_files(merge_results(first, second), merge_results(second, first)), 0,
                   "2 unchanged");
}

TEST_F(CompareFiles, IgnoresTheClockRateOnOneHost) {
    nlohmann::json other = make_results(20);
    other["context"]["mhz_per_cpu"] = 1200;
    expect_outcome(compare_files(make_results(10), other), 1, "1 slower");
    other["context"]["host_name"] = "laptop";
    expect_outcome(compare_files(make_results(10), other), 3, "different CPUs");
}

TEST_F(CompareFiles, ReportsCountersAndImages) {
    nlohmann::json other = update_runs(make_results(10), {{"boxes", 101}});
    expect_outcome(compare_files(make_results(10), other), 0,
                   "counter boxes changed from 100 to 101");
    other = update_runs(other, {{"label", "picture:bb"}});
    expect_outcome(compare_files(make_results(10), other), 1, "picture changed from aa to bb");
    expect_outcome(compare_files(make_results(10), other, "--allow-new-pictures"), 0,
                   "picture changed");
}

TEST_F(CompareFiles, ReadsOtherUnitsBareNanAndAByteOrderMark) {
    const auto other = update_runs(make_results(10'000, 10, "NaN \"NaN"), {{"time_unit", "us"}});
    directory.write("base.json", make_results(10, 10, "NaN \"NaN").dump());
    directory.write("new.json", "\xef\xbb\xbf{\"cv\": NaN,\r\n" + other.dump().substr(1));
    expect_outcome(run_sunlit("compare base.json new.json"), 0, "1 unchanged");
}

TEST_F(CompareFiles, ReadsResultsOfTheFirstReleaseWithOrWithoutBanners) {
    const std::string results =
        read_file(SUNLIT_SOURCE_DIR "/tests/apps/perf/release_0.1/results.json");
    directory.write("base.json", results);
    directory.write("new.json", "Suite {v2}\n" + results + "Done {0 errors}\n");
    expect_outcome(run_sunlit("compare base.json new.json --threshold 900"), 0, "1 unchanged");
}

TEST_F(CompareFiles, EscapesNames) {
    const std::string name = "<b>|\x1b[x](y)%0A\n::a";
    compare_files(make_results(10, 10, name), make_results(12, 10, name),
                  "--markdown m.md --junit j.xml --annotations a.txt");
    EXPECT_THAT(read_text("m.md"), HasSubstr(R"(| \<b\>\| \[x\](y)%0A ::a | wall | **slower** |)"));
    EXPECT_THAT(read_text("j.xml"), HasSubstr(R"x(name="&#60;b&#62;| [x](y)%0A ::a"><failure)x"));
    EXPECT_THAT(read_text("a.txt"), testing::StartsWith("::error title=sunlit compare::<b>| "
                                                        "[x](y)%250A ::a: slower: wall +20.0%25"));
}

}  // namespace
}  // namespace sunlit::test
