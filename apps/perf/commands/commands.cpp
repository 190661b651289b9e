// `sunlit scale` and `sunlit track`, and the list of the commands that need no renderer.
#include "apps/perf/commands/commands.hpp"

#include <format>
#include <memory>
#include <set>

#include "apps/common/console.hpp"
#include "apps/perf/commands/compare_commands.hpp"
#include "apps/perf/commands/outputs.hpp"
#include "apps/perf/history/history.hpp"
#include "apps/perf/scaling/command_scaling.hpp"
#include "core/base/parse_value.hpp"
#include "core/io/file/atomic_file.hpp"

namespace sunlit::app {
namespace {

constexpr const char* scale_examples = R"(Examples:
  sunlit scale --threads 1,2,4 -- xz -T{threads} -c data.tar
  sunlit scale --svg scaling.svg -- env OMP_NUM_THREADS={threads} ./solver)";

constexpr const char* track_examples = R"(Examples:
  sunlit bench --json results.json
  sunlit compare old/sunlit new/sunlit --json results.json
  sunlit track add results.json
  sunlit track report -o history.html)";

struct ScaleRequest {
    std::string program;
    bench::ScaleOptions options;
    ScalingOutputs outputs;
};

void add_scale_command(CommandBuilder program) {
    const auto request = std::make_shared<ScaleRequest>();
    bench::ScaleOptions& options = request->options;
    CommandBuilder command = program.add_subcommand(
        "scale", "Measure how any command scales with threads", scale_examples);
    command.add_argument("COMMAND", request->program,
                         "After --: a program and its arguments, in which {threads} is replaced");
    command.start_group("Work");
    command.add_option("--threads", "N,N,...", "1 is always included (default: 1 to all the CPUs)",
                       [&options](const std::string& text) {
                           for (const std::string_view count : split_list(text, ',')) {
                               options.thread_counts.push_back(parse_count(count, 1, 65536));
                           }
                       });
    command.add_option("--repetitions", "N",
                       "Of each timing (default: as many from 3 to 30 as fit in 20 seconds)",
                       [&options](const std::string& text) {
                           options.repetition_count = parse_count(text, 2, 1000);
                       });
    command.add_option(
        "--timeout", "SECONDS", "When a run has hung (default: never)",
        [&options](const std::string& text) { options.timeout_seconds = parse_seconds(text); });
    request->outputs.add_options(command);
    command.allow_trailing_arguments();
    command.set_action([request, command] {
        std::vector<std::string> words = command.get_extra_arguments();
        if (!words.empty() && words[0] == "--") {
            words[0] = request->program;
        } else if (words.empty()) {
            words.push_back(request->program);
        } else {
            throw Error(std::format(
                "unexpected '{}'; put the command after -- (see sunlit scale --help)", words[0]));
        }
        request->outputs.check_paths(words);
        request->options.command = words;
        request->outputs.write_report(measure_command_scaling(request->options));
    });
}

struct TrackRequest {
    std::string history = "sunlit-history.jsonl";
    std::string results;
    bench::Record record;
    std::string page = "sunlit-history.html";
    double threshold_percent = 2;
};

void run_track_add(const TrackRequest& request) {
    const bench::Record record = make_record(request.results, request.record, print_warning);
    append_record(request.history, record);
    std::set<std::string> compared_names;
    for (const bench::PairedChange& change : record.changes) {
        compared_names.insert(change.benchmark);
    }
    print_note(std::format("{}: added {} benchmarks at {}{}", request.history,
                           record.seconds.size() + compared_names.size(), record.commit,
                           record.machine.empty() ? "" : " on " + record.machine));
}

void run_track_report(const TrackRequest& request) {
    check_output_paths({request.page}, {request.history});
    write_file(request.page, format_dashboard(bench::read_history(request.history, print_warning),
                                              request.threshold_percent));
    if (!is_stream(request.page)) {
        print_note("wrote " + request.page);
    }
}

void add_track_command(CommandBuilder program) {
    const auto request = std::make_shared<TrackRequest>();
    CommandBuilder track =
        program.add_subcommand("track", "Keep and chart results by commit", track_examples);
    CommandBuilder add = track.add_subcommand("add", "Append one run's results to the history");
    CommandBuilder report = track.add_subcommand("report", "Write the history as an HTML page");
    track.require_subcommand();
    for (CommandBuilder command : {add, report}) {
        command.add_text("--history", "FILE", request->history, "Default: " + request->history);
    }

    add.add_argument("RESULTS", request->results, "The JSON of Google Benchmark, or of `compare`");
    const auto add_label = [&](const char* name, const char* form, std::string& target,
                               const char* help) {
        add.add_option(name, form, help, [&target](const std::string& text) { target = text; });
    };
    add_label("--commit", "ID", request->record.commit,
              "Default: the one in the results, else git's HEAD");
    add_label("--subject", "TEXT", request->record.subject, "Default: from git");
    add_label("--machine", "NAME", request->record.machine,
              "Default: the CPU that the results describe");
    add.set_action([request] { run_track_add(*request); });

    report.add_text("-o,--output", "FILE", request->page, "Default: " + request->page);
    report.add_option(
        "--threshold", "PERCENT", "The minimum shift to mark (default: 2)",
        [request](const std::string& text) { request->threshold_percent = parse_percent(text); });
    report.set_action([request] { run_track_report(*request); });
}

}  // namespace

void add_gate_commands(CLI::App& app, int& exit_code) {
    const CommandBuilder program(app);
    add_compare_command(program, exit_code);
    add_bisect_command(program, exit_code);
    add_scale_command(program);
    add_track_command(program);
}

}  // namespace sunlit::app
