#include "apps/perf/benchmark/scenes.hpp"
#include "apps/perf/scaling/scaling_report.hpp"
#include "core/render/scalar_baseline.hpp"
#include "tests/apps/perf/fixture.hpp"

namespace sunlit::test {
namespace {

TEST(OptimizationLevels, RenderTheRenderersImage) {
    const PreparedScene scene(bench::make_knot_scene(600));
    constexpr std::size_t pixel_count = std::size_t{64} * 48;
    for (const bool orthographic : {false, true}) {
        RenderOptions options{.width = 64, .height = 48, .preset = Preset::plain};
        options.camera.orthographic = orthographic;
        const Image image = render(scene, options);
        const auto brute_force =
            render_scalar(scene, options, bench::Search::every_triangle, pixel_count);
        EXPECT_LE(brute_force.differences_from(image), 2);
        EXPECT_EQ(render_scalar(scene, options, bench::Search::bvh, pixel_count).gray_levels,
                  brute_force.gray_levels);
        const auto sample = render_scalar(scene, options, bench::Search::every_triangle, 300);
        EXPECT_LE(sample.differences_from(image), 1);

        options.shadows = false;
        const bench::OptimizationLevel unshadowed{
            .pixel_count = pixel_count,
            .differing_count = brute_force.differences_from(render(scene, options))};
        EXPECT_FALSE(unshadowed.has_same_image());
    }
}

using Bench = Command;

TEST_F(Bench, MeasuresTheUsersModel) {
    directory.write("=<a>.obj", pyramid_obj);
    const Outcome outcome = run_shell(
        "taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') \"$@\" bench '=<a>.obj' --threads 2 "
        "--resolution 64x48 --repetitions 2 --json b.json --csv b.csv --svg b.svg");
    ASSERT_EQ(outcome.code, 0) << outcome.err;
    for (const char* text : {"every triangle", "BVH, single rays", "all cores", "load", "ceiling",
                             "oversubscribed", "serial", "score"}) {
        EXPECT_THAT(outcome.out, HasSubstr(text));
    }
    EXPECT_THAT(read_text("b.csv"), HasSubstr("\n\"'=<a>.obj\",scaling,render,2,"));
    EXPECT_THAT(read_text("b.svg"), HasSubstr("=&#60;a&#62;.obj: 4 triangles"));

    const nlohmann::json results = read_json("b.json");
    for (const char* key : {"cpu_model", "isa", "threads", "compiler"}) {
        EXPECT_TRUE(results["context"].contains(key)) << key;
    }
    std::vector<std::string> labels;
    for (const auto& run : results["benchmarks"]) {
        if (run["run_type"] == "iteration" && run.contains("label")) {
            EXPECT_EQ(run["camera_rays"], 64 * 48);
            labels.push_back(run["label"]);
        }
    }
    ASSERT_EQ(labels.size(), 8);
    EXPECT_THAT(labels, testing::Each(labels[0]));
}

TEST_F(Bench, TimesAnyPreset) {
    const Outcome outcome = run_sunlit(
        "bench pyramid.obj --preset standard --threads 1 --resolution 16x16 --repetitions 2");
    expect_outcome(outcome, 0, "16x16, standard");
    EXPECT_THAT(outcome.out, testing::Not(HasSubstr("every triangle")));
    EXPECT_THAT(run_sunlit("bench pyramid.obj --counters --preset fine --resolution 16x16").out,
                HasSubstr("render-fine picture"));
}

TEST_F(Bench, ProjectsNothingOnABusyMachine) {
    const Outcome outcome = run_shell(
        "for i in $(seq $(($(nproc) * 2))); do (while :; do :; done) & jobs=\"$jobs $!\"; done; "
        "\"$@\" bench pyramid.obj --resolution 16x16 --repetitions 2 --csv b.csv; kill $jobs");
    EXPECT_THAT(outcome.out, HasSubstr("the machine is busy"));
    EXPECT_THAT(outcome.out + read_text("b.csv"), testing::Not(HasSubstr("not measured")));
}

TEST_F(Bench, WritesBenchmarkOutAtomically) {
    const std::string command =
        "\"$@\" bench pyramid.obj --benchmark_filter=plain --resolution 16x16 "
        "--benchmark_min_time=0.001 --benchmark_out=r.json >/dev/null 2>&1";
    ASSERT_EQ(run_shell(command).code, 0);
    const nlohmann::json expected = read_json("r.json");
    EXPECT_EQ(expected["benchmarks"].size(), 1);
    EXPECT_EQ(run_shell("ulimit -f 1; " + command).code, 2);
    EXPECT_EQ(run_shell(command + " --benchmark_filter=absent").code, 2);
    EXPECT_EQ(run_shell(command + " --benchmark_list_tests=true").code, 0);
    EXPECT_EQ(read_json("r.json"), expected);
}

TEST_F(Bench, CountersDoNotDependOnThreads) {
    const std::string counters = run_sunlit("bench --counters --resolution 96x64 --threads 1").out;
    EXPECT_THAT(counters, HasSubstr("render-plain camera_rays 6144\n"));
    EXPECT_THAT(counters, HasSubstr("render-terrain field_evaluations"));
    EXPECT_EQ(run_sunlit("bench --counters --resolution 96x64 --threads 3").out, counters);
}

TEST_F(Bench, RejectsBadUsageInOneLine) {
    for (const char* text :
         {"absent.obj", "--thread 2", "--benchmark_typo=1", "square.obj extra",
          "square.obj --json square.obj", "square.obj --benchmark_out=square.obj",
          "--benchmark_out=absent/r.json", "--benchmark_format=xml", "--preset shiny",
          "--counters --json b.json"}) {
        const Outcome outcome = run_sunlit(std::string("bench ") + text);
        EXPECT_EQ(outcome.code, 2) << text;
        EXPECT_THAT(outcome.err, testing::MatchesRegex("error: [^\n]*\n")) << text;
    }
}

}  // namespace
}  // namespace sunlit::test
