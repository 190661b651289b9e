#include "tests/apps/perf/fixture.hpp"

namespace sunlit::test {
namespace {

class Track : public Command {
protected:
    Track() { directory.write("r.json", make_results(10).dump()); }

    std::string read_history_file() { return read_text("sunlit-history.jsonl"); }

    std::size_t count_in_page(const std::string& text) {
        const std::string page = run_sunlit("track report -o -").out;
        std::size_t count = 0;
        for (auto offset = page.find(text); offset != std::string::npos;
             offset = page.find(text, offset + 1)) {
            ++count;
        }
        return count;
    }
};

TEST_F(Track, MarksTheCommitWhereItShiftedAndKeepsTextAsText) {
    for (int commit = 0; commit < 10; ++commit) {
        const double milliseconds = (commit < 6 ? 10 : 12) * (1 + 0.001 * (commit % 2));
        directory.write("r.json", make_results(milliseconds, 5, "<script>x</script>").dump());
        ASSERT_EQ(
            run_sunlit("track add r.json --machine '<script>' --subject '<script>\"&' --commit c" +
                       std::to_string(commit))
                .code,
            0);
    }
    EXPECT_EQ(count_in_page("class='mark'"), 1);
    EXPECT_EQ(count_in_page("+20.0%, slower</b> at <code>c6</code> &#60;script&#62;&#34;&#38;"), 1);
    EXPECT_EQ(count_in_page("<script"), 0);
}

TEST_F(Track, KeepsEveryConcurrentWriter) {
    run_shell(
        "for i in $(seq 16); do \"$@\" track add r.json --commit c$i --machine m$((i % 2)) & "
        "done; wait");
    EXPECT_EQ(count_in_page("<circle"), 16);
    EXPECT_EQ(count_in_page("<figure>"), 2);
}

TEST_F(Track, SkipsATruncatedRecord) {
    run_sunlit("track add r.json --commit one");
    const std::string line = read_history_file();
    for (const std::string& complete_lines : {std::string(), line}) {
        for (const std::size_t length : {std::size_t{3}, line.size() / 2, line.size() - 2}) {
            directory.write("sunlit-history.jsonl", complete_lines + line.substr(0, length));
            EXPECT_EQ(run_sunlit("track add r.json --commit two").code, 0);
            EXPECT_EQ(count_in_page("<circle"), complete_lines.empty() ? 1 : 2);
        }
    }
    EXPECT_THAT(run_sunlit("track report").err, HasSubstr(".jsonl:2: skipped a damaged record"));
}

TEST_F(Track, TakesTheCommitFromGit) {
    ASSERT_EQ(
        run_shell("git init -q && git -c user.name=a -c user.email=a@b -c commit.gpgsign=false "
                  "commit -q --allow-empty -m 'Trace fewer boxes' && \"$@\" track add r.json")
            .code,
        0);
    const nlohmann::json record = read_json("sunlit-history.jsonl");
    EXPECT_EQ(record["subject"], "Trace fewer boxes");
    EXPECT_EQ(record["commit"].get<std::string>() + '\n', run_shell("git rev-parse HEAD").out);
}

TEST_F(Track, AFailedWriteLeavesTheHistoryUnchanged) {
    const std::string add =
        "ulimit -f 1; \"$@\" track add r.json --commit c --subject " + std::string(2000, 's');
    EXPECT_EQ(run_shell(add).code, 2);
    EXPECT_FALSE(exists(directory / "sunlit-history.jsonl"));
    run_sunlit("track add r.json --commit one");
    const std::string expected = read_history_file();
    EXPECT_EQ(run_shell(add).code, 2);
    EXPECT_EQ(read_history_file(), expected);
}

TEST_F(Track, AccumulatesPairedChangesAcrossMachines) {
    // Each comparison runs at a different speed, and only the second is a slowdown.
    int commit = 0;
    for (const auto& [base, changed] : {std::pair{10, 10}, {50, 60}, {3, 3}}) {
        directory.write("a.json", make_results(base).dump());
        directory.write("b.json", make_results(changed).dump());
        run_sunlit("compare a.json b.json --json r.json");
        expect_outcome(run_sunlit(std::format("track add r.json --commit c{}", commit++)), 0,
                       "added 1");
    }
    EXPECT_EQ(count_in_page("<circle"), 3);
    EXPECT_EQ(count_in_page("class='mark'"), 1);
    EXPECT_EQ(count_in_page("+20.0%, slower</b> at <code>c1</code>"), 1);
}

TEST_F(Track, ReadsTheFilesOfTheFirstRelease) {
    run_shell("cp '" SUNLIT_SOURCE_DIR
              "'/tests/apps/perf/release_0.1/* . && mv history.jsonl sunlit-history.jsonl");
    EXPECT_EQ(count_in_page("<circle"), 2);
    EXPECT_EQ(run_sunlit("track add results.json --commit third").code, 0);
    EXPECT_EQ(count_in_page("<circle"), 3);
    EXPECT_EQ(count_in_page("<figure>"), 1);
    EXPECT_EQ(run_sunlit("track add comparison.json --commit fourth").code, 0);
    EXPECT_EQ(count_in_page("<figure>"), 2);
}

TEST_F(Track, LeavesOtherFilesAndNewerVersionsAlone) {
    EXPECT_EQ(run_sunlit("track add r.json --commit c --history square.obj").code, 2);
    EXPECT_EQ(read_text("square.obj"), square_obj);
    directory.write("sunlit-history.jsonl", "{\"sunlit_history\":2}\n");
    EXPECT_THAT(run_sunlit("track report").err, HasSubstr("use a newer sunlit"));
    EXPECT_EQ(run_sunlit("track report -o sunlit-history.jsonl").code, 2);
    EXPECT_EQ(read_history_file(), "{\"sunlit_history\":2}\n");
}

}  // namespace
}  // namespace sunlit::test
