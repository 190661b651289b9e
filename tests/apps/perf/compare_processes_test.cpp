#include "tests/apps/perf/fixture.hpp"

namespace sunlit::test {
namespace {

using ComparePrograms = PerfCommand;

TEST_F(ComparePrograms, GivesOneVerdictFromBothClocks) {
    write_program("base", make_report_action(1, 2));
    write_program("serial", make_report_action(1.05, 2));
    expect_outcome(run_sunlit("compare base serial --json out.json"), 1, "regressed: 1 slower\n");
    const nlohmann::json row = read_json("out.json")["benchmarks"][0];
    EXPECT_EQ(row["clock"], "wall");
    EXPECT_EQ(row["clocks"][1]["clock"], "work");
    expect_outcome(run_sunlit("compare base serial --wall-threshold frame=6"), 0, "1 unchanged");
    expect_outcome(run_sunlit("compare base serial --threshold 6"), 0, "1 unchanged");
    expect_outcome(run_sunlit("compare base serial --threshold 6 --wall-threshold 2"), 1,
                   "1 slower");
}

TEST_F(ComparePrograms, PinsWorkPairsToOneCpu) {
    write_program("base",
                  "while read -r key value; do [ \"$key\" = Cpus_allowed_list: ] && break; "
                  "done </proc/$$/status; [ \"$value\" -ge 0 ] && " +
                      make_report_action(1, 1));
    expect_outcome(run_sunlit("compare base base --clock work"), 0, "1 unchanged");
}

TEST_F(ComparePrograms, ReportsHowAChildFailed) {
    write_program("base", make_report_action(1, 1));
    write_program("crash", "kill -SEGV $$");
    write_program("quit", "echo no input >&2; exit 4");
    write_program("silent", "true");
    write_program("hang", "sleep 600");
    expect_outcome(run_sunlit("compare base crash"), 2, "NEW: crashed (Segmentation fault)");
    expect_outcome(run_sunlit("compare quit base"), 2, "BASE: exited with code 4: no input");
    expect_outcome(run_sunlit("compare base silent"), 2, "NEW: wrote no results");
    expect_outcome(run_sunlit("compare base hang --timeout 1"), 2, "no result in 1 s");
    expect_outcome(run_sunlit("compare base hang --budget 0.2"), 3, "no pair finished");
    expect_outcome(run_sunlit("compare base square.obj"), 2, "give two executables or two JSON");
}

TEST_F(ComparePrograms, RunsSunlitOnTheUsersModel) {
    write_script("base", "exec " SUNLIT_COMMAND " \"$@\" ");
    write_script("other", "exec " SUNLIT_COMMAND " \"$@\" --resolution 20x20");
    expect_outcome(run_sunlit("compare base other --arg pyramid.obj --filter plain --clock work "
                              "--budget 120 --threshold 5000 --min-time 0.001"),
                   1, "counter camera_rays changed from 230400 to 400");
}

class CompareSamples : public PerfCommand {
protected:
    /// `environment` applies to NEW.
    Outcome compare_samples(const std::string& environment, const std::string& options) {
        write_script("base", "exec " SAMPLE_COMMAND " \"$@\"");
        write_script("new", environment + " exec " SAMPLE_COMMAND " \"$@\"");
        return run_sunlit("compare base new --json out.json --min-time 0.004 --budget 300 " +
                          options);
    }
};

TEST_F(CompareSamples, UsesOnlyTheManualTime) {
    expect_outcome(compare_samples("SAMPLE_SCALE=1.03", "--filter ^manual --threshold 2"), 1,
                   "+3.00%");
    EXPECT_THAT(read_verdicts(),
                ElementsAre(testing::EndsWith("slower"), "manual/manual_time: unchanged",
                            "manual/manual_time #2: slower"));
    compare_samples("SAMPLE_SCALE=3", "--filter ^manual/ --clock work");
    EXPECT_EQ(read_verdicts().at(0), "manual/manual_time: unchanged");
}

TEST_F(CompareSamples, IgnoresBanners) {
    for (const char* banner : {"'Suite [2.1\nReady\n'", "'Loading... '"}) {
        expect_outcome(compare_samples(std::string("SAMPLE_BANNER=") + banner, "--filter ^manual"),
                       0, "passed: 3 unchanged\n");
    }
}

/// An emulator would be what is preloaded into, copied and timed.
class CompareNativeSamples : public CompareSamples {
protected:
    void SetUp() override {
        if (!std::string_view(SAMPLE_COMMAND).starts_with(" '")) {
            GTEST_SKIP() << "the sample program runs under an emulator";
        }
    }
};

TEST_F(CompareNativeSamples, CountsWorkInThreadsAndChildProcesses) {
    expect_outcome(compare_samples("SAMPLE_SCALE=4", "--filter ^work --clock work --threshold 50"),
                   1, "regressed: 5 slower\n");
}

TEST_F(CompareNativeSamples, ExcludesWorkWhileTimingIsPaused) {
    expect_outcome(compare_samples("SAMPLE_SCALE=4", "--filter paused --clock work --threshold 50"),
                   0, "1 unchanged");
}

TEST_F(CompareNativeSamples, ReadsTheWallClockOnlyIfTheBenchmarkBlocks) {
    compare_samples("SAMPLE_SCALE=3", "--filter 'serial|sleeping' --threshold 100");
    EXPECT_THAT(read_verdicts(), ElementsAre("serial: unchanged", "sleeping/iterations:4: slower"));
    EXPECT_EQ(read_json("out.json")["benchmarks"][0]["clocks"].size(), 1);
    EXPECT_EQ(read_json("out.json")["benchmarks"][1]["clock"], "wall");
}

TEST_F(CompareNativeSamples, IsUndecidedIfThreadsAreInvisible) {
    expect_outcome(compare_samples("SAMPLE_SCALE=20 LD_PRELOAD=",
                                   "--filter 'thread$' --clock work --threshold 9000"),
                   3, "MeasureProcessCPUTime");
}

TEST_F(CompareNativeSamples, KeepsAReexecutingProgramInItsCopy) {
    run_shell("cp " SAMPLE_COMMAND
              " sample && \"$@\" compare sample sample --filter executable "
              "--clock work --threshold 9000");
    EXPECT_THAT(read_text("executables"), HasSubstr("memfd:"));
    EXPECT_THAT(read_text("executables"), testing::Not(HasSubstr("/sample")));
}

using CompareCommands = PerfCommand;

TEST_F(CompareCommands, MeasuresEachMetric) {
    const auto find_slower_clock = [&](const std::string& arguments) {
        expect_outcome(run_sunlit("compare --json out.json --budget 300 --commands " + arguments),
                       1, "1 slower");
        return read_json("out.json")["benchmarks"][0].value("clock", "");
    };
    EXPECT_EQ(find_slower_clock("'sleep 0.01' 'sleep 0.1' --threshold 9000 --wall-threshold 50 "
                                "--memory-threshold 9000"),
              "wall");
    // The work is in a grandchild.
    write_script("count", "i=0; while [ $i -lt $1 ]; do i=$((i + 1)); done");
    EXPECT_EQ(
        find_slower_clock("'(./count 100 | cat); :' '(./count 20000 | cat); :' --threshold 50 "
                          "--clock work --concurrent"),
        "work");
    EXPECT_EQ(
        find_slower_clock("'dd if=/dev/zero bs=1M count=160' 'dd if=/dev/zero bs=160M count=1' "
                          "--threshold 9000"),
        "memory");
}

TEST_F(CompareCommands, RunsOneCommandAtATime) {
    const std::string command = "'mkdir lock && sleep 0.01 && rmdir lock' ";
    const Outcome outcome = run_sunlit("compare --threshold 9000 --commands " + command + command);
    EXPECT_THAT(outcome.code, testing::AnyOf(0, 3)) << outcome.err;
}

TEST_F(CompareCommands, ReportsFailuresAndProtectsInputs) {
    expect_outcome(run_sunlit("compare --commands true 'exit 7'"), 2, "NEW: exited with code 7");
    expect_outcome(run_sunlit("compare --commands 'cat square.obj' true --json square.obj"), 2,
                   "is an input");
}

}  // namespace
}  // namespace sunlit::test
