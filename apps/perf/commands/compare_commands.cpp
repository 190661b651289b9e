#include "apps/perf/commands/compare_commands.hpp"

#include <algorithm>
#include <memory>
#include <sstream>
#include <sunlit/error.hpp>
#include <utility>

#include "apps/common/console.hpp"
#include "apps/perf/bisect/bisect.hpp"
#include "apps/perf/commands/outputs.hpp"
#include "apps/perf/compare/compare.hpp"
#include "apps/perf/compare/comparison_report.hpp"
#include "core/base/parse_value.hpp"
#include "core/io/file/atomic_file.hpp"

namespace sunlit::app {
namespace {

constexpr const char* compare_examples =
    R"(Exit: 0 not slower, 1 slower or a different image, 2 bad input, a crash or a hang, 3 undecided.

Examples:
  sunlit compare old/my_benchmarks new/my_benchmarks --threshold 'Network=10'
  sunlit compare old/sunlit new/sunlit --arg scan.ply --markdown summary.md
  sunlit compare old.json new.json
  sunlit compare --git main HEAD --build 'make benchmarks' --program benchmarks
  sunlit compare --commands 'old/tool data.txt' 'new/tool data.txt')";

constexpr const char* bisect_examples =
    R"(The last line of output is the commit's hash.
Exit: 0 found, 2 bad input or BAD is not slower, 3 undecided or one of several commits.

Example:
  sunlit bisect v1.2 HEAD --build 'make benchmarks' --program benchmarks)";

struct CompareRequest {
    std::string base;
    std::string changed;
    bool compares_revisions = false;
    bool compares_commands = false;
    bench::CompareOptions options;
    bench::BuildOptions build{.report_progress = print_note};
    std::string markdown;
    std::string junit;
    std::string json;
    std::string annotations;
};

/// "PERCENT" or "REGEX=PERCENT".
void parse_threshold(const std::string& text, bench::Thresholds& thresholds) {
    if (const std::size_t equals = text.rfind('='); equals == std::string::npos) {
        thresholds.general = parse_percent(text);
    } else {
        thresholds.by_pattern.emplace_back(text.substr(0, equals),
                                           parse_percent(text.substr(equals + 1)));
    }
}

void add_measurement_options(CommandBuilder& command, bench::CompareOptions& options) {
    using Text = const std::string&;
    command.start_group("Verdicts");
    command.add_option(
        "--threshold", "[REGEX=]PERCENT",
        "The slowdown that counts; may be repeated (default: 1; commands 2; files 5)",
        [&](Text text) { parse_threshold(text, options.thresholds); });
    command.add_option("--wall-threshold", "[REGEX=]PERCENT",
                       "The same for the noisier wall clock (default: 4)",
                       [&](Text text) { parse_threshold(text, options.wall_thresholds); });
    command.add_option("--memory-threshold", "PERCENT",
                       "The same for a command's peak memory (default: 5)",
                       [&](Text text) { options.memory_threshold_percent = parse_percent(text); });
    command.add_option("--clock", "work|wall",
                       "Only CPU or elapsed time (default: both; files wall)", [&](Text text) {
                           options.clock =
                               static_cast<bench::Metric>(find_name_index(text, {"work", "wall"}));
                       });
    command.add_option("--filter", "REGEX", "Compare only these benchmarks",
                       [&](Text text) { options.filter = bench::NamePattern(text); });

    command.start_group("Processes");
    command.add_option("--budget", "SECONDS", "The maximum time for one comparison (default: 60)",
                       [&](Text text) { options.budget_seconds = parse_seconds(text); });
    command.add_option("--timeout", "SECONDS",
                       "When a process has hung (default: a third of the budget, at least 5)",
                       [&](Text text) { options.timeout_seconds = parse_seconds(text); });
    command.add_option("--min-time", "SECONDS",
                       "How long each process times its benchmark (default: 0.02)",
                       [&](Text text) { options.min_seconds = parse_seconds(text); });
    command.add_flag("--fail-fast", options.fail_fast, "Stop at the first confirmed slowdown");
    command.add_flag("--concurrent", options.allow_concurrent,
                     "The two commands may run at once, which makes CPU times more precise");
    command.add_option("--arg", "WORD",
                       "Pass this to both; may be repeated. For a flag: --arg=--flag",
                       [&](Text text) { options.arguments.push_back(text); });
}

void add_build_options(CommandBuilder& command, bench::BuildOptions& build) {
    command.start_group("Revisions");
    command.add_text("--build", "COMMAND", build.command, "Builds a checkout; run by /bin/sh");
    command.add_text("--program", "PATH", build.program, "The executable that the build leaves");
}

void check_build_options(const bench::BuildOptions& build) {
    if (build.command.empty() || build.program.empty()) {
        throw Error("revisions need --build COMMAND and --program PATH");
    }
}

/// The files that a comparison may read, which no report may replace.
std::vector<std::string> list_inputs(const CompareRequest& request) {
    std::vector<std::string> inputs = request.options.arguments;
    for (const std::string& side : {request.base, request.changed}) {
        inputs.push_back(side);
        std::istringstream words(request.compares_commands ? side : "");
        for (std::string word; words >> word;) {
            inputs.push_back(word);
        }
    }
    return inputs;
}

bench::ProcessOptions make_shell_command(const std::string& command,
                                         const std::vector<std::string>& arguments) {
    bench::ProcessOptions shell{
        .arguments = {"/bin/sh", "-c", command + (arguments.empty() ? "" : " \"$@\""), "sh"}};
    shell.arguments.append_range(arguments);
    return shell;
}

bench::Comparison run_comparison(const CompareRequest& request) {
    if (request.compares_revisions) {
        if (request.compares_commands) {
            throw Error("use only one of --git and --commands");
        }
        check_build_options(request.build);
        return compare_revisions(request.base, request.changed, request.build, request.options);
    }
    if (!request.build.command.empty() || !request.build.program.empty()) {
        throw Error("--build and --program need --git");
    }
    if (request.compares_commands) {
        return compare_commands(
            "command", make_shell_command(request.base, request.options.arguments),
            make_shell_command(request.changed, request.options.arguments), request.options);
    }
    return compare_paths(request.base, request.changed, request.options);
}

int run_compare(const CompareRequest& request) {
    check_output_paths({request.markdown, request.junit, request.json, request.annotations},
                       list_inputs(request));
    const bench::Comparison comparison = run_comparison(request);
    write_reports(format_text(comparison),
                  {{request.markdown, [&] { return format_markdown(comparison); }},
                   {request.junit, [&] { return format_junit(comparison); }},
                   {request.json, [&] { return format_json(comparison); }},
                   {request.annotations, [&] { return format_annotations(comparison); }}});
    const auto failed = std::ranges::find(comparison.benchmarks, bench::Verdict::failed,
                                          &bench::BenchmarkComparison::verdict);
    if (failed != comparison.benchmarks.end()) {
        print_error(failed->name + ": " + failed->note);
    }
    return std::to_underlying(comparison.get_outcome());
}

int run_bisect(const CompareRequest& request) {
    check_build_options(request.build);
    const bench::Bisection bisection =
        bisect_commits(request.base, request.changed, request.build, request.options);
    write_file("-", format_text(bisection));
    return std::to_underlying(bisection.is_conclusive() ? bench::Outcome::passed
                                                        : bench::Outcome::undecided);
}

}  // namespace

void add_compare_command(CommandBuilder program, int& exit_code) {
    const auto request = std::make_shared<CompareRequest>();
    CommandBuilder command =
        program.add_subcommand("compare", "Say whether something got slower", compare_examples);
    command.add_argument("BASE", request->base,
                         "sunlit, a Google Benchmark executable, or its JSON");
    command.add_argument("NEW", request->changed, "The same, after the change");
    command.add_flag("--git", request->compares_revisions, "BASE and NEW are git revisions");
    command.add_flag("--commands", request->compares_commands, "BASE and NEW are shell commands");
    add_measurement_options(command, request->options);
    command.start_group("Verdicts");
    command.add_flag("--allow-new-pictures", request->options.allow_new_images,
                     "Report a changed image, but do not fail");
    add_build_options(command, request->build);

    command.start_group("Output");
    command.add_text("--markdown", "FILE", request->markdown, "Write a summary for a pull request");
    command.add_text("--junit", "FILE", request->junit, "Write JUnit XML");
    command.add_text("--json", "FILE", request->json, "Write JSON, which `track add` accepts");
    command.add_text("--annotations", "FILE", request->annotations,
                     "Write annotations for GitHub Actions");
    command.set_action([request, &exit_code] { exit_code = run_compare(*request); });
}

void add_bisect_command(CommandBuilder program, int& exit_code) {
    const auto request = std::make_shared<CompareRequest>();
    CommandBuilder command =
        program.add_subcommand("bisect", "Find the first slower git commit", bisect_examples);
    command.add_argument("GOOD", request->base, "A revision before the slowdown");
    command.add_argument("BAD", request->changed, "A later revision that is slower");
    add_build_options(command, request->build);
    add_measurement_options(command, request->options);
    command.set_action([request, &exit_code] { exit_code = run_bisect(*request); });
}

}  // namespace sunlit::app
