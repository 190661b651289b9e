#include "tests/apps/perf/fixture.hpp"

namespace sunlit::test {
namespace {

/// A repository in `repo`, whose build copies `source` to `program`.
class Revisions : public PerfCommand {
protected:
    static constexpr const char* build_options = " --build 'cp source program' --program program";

    Revisions() {
        run_shell(
            "git init -q -b main repo && mkdir tmp && cd repo && git config user.name a && "
            "git config user.email a@b && git config commit.gpgsign false");
    }

    Outcome run_in_repository(const std::string& script) {
        return run_shell("export TMPDIR=$PWD/tmp; cd repo && " + script);
    }

    /// Commits and tags a benchmark that takes `milliseconds`; with 0, a broken build.
    void commit_benchmark(const std::string& tag, double milliseconds) {
        write_program("repo/source", make_report_action(milliseconds, milliseconds, name), name);
        ASSERT_EQ(run_in_repository(std::format("{1}git add -A && git commit -q --allow-empty -m "
                                                "'Change {0}' && git tag {0}",
                                                tag, milliseconds > 0 ? "" : "rm source; "))
                      .code,
                  0);
    }

    std::string get_hash_line(const std::string& tag) {
        return run_in_repository("git rev-parse " + tag).out;
    }

    std::string read_repository_state() {
        return run_in_repository(
                   "git status --porcelain=v2 --branch; git worktree list; cat source; "
                   "ls -A ../tmp .git/worktrees/* 2>&1")
            .out;
    }

    Outcome run_action(const std::string& environment) {
        write_script("sunlit", "exec " SUNLIT_COMMAND " \"$@\"");
        return run_in_repository(
            "RUNNER_TEMP=$TMPDIR GITHUB_OUTPUT=../outputs GITHUB_STEP_SUMMARY=../summary "
            "INPUT_SUNLIT=../sunlit INPUT_BUILD='cp source program' INPUT_PROGRAM=program " +
            environment + " '" SUNLIT_SOURCE_DIR "/apps/perf/standalone/github_action'");
    }

    std::string name = "frame";
};

TEST_F(Revisions, ComparesTwoBuildsAndLeavesTheWorkingTree) {
    commit_benchmark("a", 10);
    commit_benchmark("b", 11);
    directory.write("repo/source", "uncommitted");
    const std::string state = read_repository_state();
    // A hook's environment names the user's repository and index.
    expect_outcome(
        run_in_repository("GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index \"$@\" compare "
                          "--git b a --json ../out.json" +
                          std::string(build_options)),
        0, "1 faster");
    EXPECT_EQ(read_json("out.json")["new_commit"].get<std::string>() + '\n', get_hash_line("a"));
    EXPECT_EQ(read_repository_state(), state);
}

TEST_F(Revisions, NamesWhatCannotBeBuilt) {
    commit_benchmark("a", 10);
    const auto compare = [&](const std::string& arguments) {
        return run_in_repository("\"$@\" compare --git " + arguments);
    };
    expect_outcome(compare(std::string("a absent") + build_options), 2,
                   "cannot find commit 'absent'");
    expect_outcome(compare("a a --build true --program program"), 2,
                   "left no executable at program");
    expect_outcome(compare("a a --build true --program ../sunlit"), 2, "outside the repository");
    expect_outcome(compare("a a --build 'echo x.c: error: typo; false' --program p"), 2,
                   "error: typo");
    expect_outcome(compare("a a"), 2, "need --build");
}

TEST_F(Revisions, TimesAProgramWithoutBenchmarksAsACommand) {
    for (const char* seconds : {"0.01", "0.1"}) {
        write_script("repo/source", std::format("echo ready; sleep {}", seconds));
        run_in_repository("git add -A && git commit -q -m change");
    }
    expect_outcome(run_in_repository(std::string("\"$@\" compare --git HEAD^ HEAD --clock wall "
                                                 "--threshold 50") +
                                     build_options),
                   1, "1 slower");
}

TEST_F(Revisions, CleansUpWhenKilled) {
    commit_benchmark("a", 10);
    const std::string state = read_repository_state();
    run_in_repository(
        "{ \"$@\" compare --git a a --program p --build 'sleep 600 & echo $! >$TMPDIR/../pid; "
        "wait' & "
        "until [ -s ../pid ]; do sleep 0.05; done; kill -KILL $!; for i in $(seq 200); do "
        "[ -n \"$(ls ../tmp; ls .git/worktrees)\" ] && sleep 0.05; done; }");
    EXPECT_EQ(read_repository_state(), state);
    EXPECT_NE(run_shell("grep 'State:.S' /proc/$(cat pid)/status").code, 0);
}

TEST_F(Revisions, BisectsPastCommitsThatDoNotBuild) {
    int index = 0;
    // Both midpoints are broken, whichever one git picks.
    for (const double milliseconds : {10, 10, 10, 0, 0, 10, 12, 30}) {
        commit_benchmark(std::format("c{}", index++), milliseconds);
    }
    const std::string state = read_repository_state();
    const Outcome outcome = run_in_repository(std::string("\"$@\" bisect c0 c7") + build_options);
    expect_outcome(outcome, 0, "): the build of");
    EXPECT_THAT(outcome.out, testing::EndsWith('\n' + get_hash_line("c6")));
    EXPECT_EQ(read_repository_state(), state);

    expect_outcome(run_in_repository(std::string("\"$@\" bisect c0 c5") + build_options), 2,
                   "is not slower");
    expect_outcome(run_in_repository(std::string("\"$@\" bisect c7 c0") + build_options), 2,
                   "not an ancestor");
}

TEST_F(Revisions, BisectionIsInconclusiveNextToASkippedCommit) {
    commit_benchmark("a", 10);
    commit_benchmark("b", 0);
    commit_benchmark("c", 12);
    expect_outcome(run_in_repository(std::string("\"$@\" bisect a c") + build_options), 3,
                   "may instead begin at " + get_hash_line("b").substr(0, 7));
}

TEST_F(Revisions, BisectsIntoAMergedBranch) {
    commit_benchmark("a", 10);
    run_in_repository("git checkout -q -b topic");
    commit_benchmark("b", 12);
    commit_benchmark("c", 12);
    run_in_repository("git checkout -q main");
    commit_benchmark("d", 10);
    run_in_repository("git merge -q -m Merge topic");
    EXPECT_THAT(run_in_repository(std::string("\"$@\" bisect a main") + build_options).out,
                testing::EndsWith(get_hash_line("b")));
}

TEST_F(Revisions, ActionAnnotatesASlowdownInAShallowClone) {
    name = "::warning::$(touch x)";
    commit_benchmark("a", 10);
    commit_benchmark("b", 11);
    run_shell("mv repo origin && git clone -q --depth 1 file://$PWD/origin repo");
    const Outcome outcome = run_action("EVENT_BASE=0000000");
    EXPECT_EQ(outcome.code, 1) << outcome.err;
    EXPECT_THAT(outcome.out,
                testing::MatchesRegex("::stop-commands::[0-9a-f]{32}\n.*\n::[0-9a-f]{32}::\n"
                                      "::error title=sunlit compare::[^\n]*slower[^\n]*\n"));
    EXPECT_THAT(read_text("summary"), HasSubstr("**slower**"));
    EXPECT_THAT(read_text("outputs"), HasSubstr("outcome=regressed\nreport="));
    EXPECT_EQ(run_action("INPUT_OPTIONS='\n --threshold=(a $(touch x)|warning)=20\n'").code, 0);
    EXPECT_EQ(run_shell("find . -name x").out, "");
}

TEST_F(Revisions, ActionFailsOnUndecidedOnlyIfAsked) {
    commit_benchmark("a", 10);
    name = "renamed";
    commit_benchmark("b", 10);
    expect_outcome(run_action("INPUT_BASE=a"), 0, "::warning title=sunlit compare::frame: missing");
    EXPECT_EQ(run_action("INPUT_BASE=a INPUT_FAIL_ON_UNDECIDED=true").code, 3);
}

}  // namespace
}  // namespace sunlit::test
