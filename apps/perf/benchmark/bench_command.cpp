// `sunlit bench`, the one measurement command that needs the renderer.
#include <format>
#include <memory>
#include <sunlit/threads.hpp>

#include "apps/common/console.hpp"
#include "apps/common/exit_code.hpp"
#include "apps/perf/benchmark/regression_suite.hpp"
#include "apps/perf/benchmark/renderer_scaling.hpp"
#include "apps/perf/commands/command_builder.hpp"
#include "apps/perf/commands/commands.hpp"
#include "apps/perf/commands/outputs.hpp"
#include "core/base/parse_value.hpp"
#include "core/io/file/atomic_file.hpp"

namespace sunlit::app {
namespace {

constexpr const char* bench_examples =
    R"(With any --benchmark_NAME=VALUE flag, bench is an ordinary Google Benchmark program that runs the
short benchmarks which `compare` times.

Examples:
  sunlit bench
  sunlit bench scan.ply --preset standard --svg scaling.svg --json results.json
  sunlit bench --benchmark_repetitions=10 --benchmark_out=results.json)";

struct BenchRequest {
    bench::BenchOptions options{.warn = print_warning};
    std::optional<int> repetition_count;
    bool print_counters = false;
    ScalingOutputs outputs;
};

int run_scaling_benchmarks(const BenchRequest& request) {
    request.outputs.check_paths({request.options.input});
    if (request.options.input.empty()) {
        print_note("measuring four scenes, which takes up to a minute");
    }
    const bench::ScalingReport report =
        measure_renderer_scaling(request.options, request.repetition_count);
    request.outputs.write_report(report);
    for (const std::string& mismatch : report.mismatches) {
        print_error(mismatch);
    }
    return report.mismatches.empty() ? exit_done : exit_check_failed;
}

int run_bench(const BenchRequest& request, const std::vector<std::string>& flags) {
    for (const std::string& flag : flags) {
        if (!flag.starts_with("--benchmark_")) {
            throw Error(std::format("unexpected '{}' (see sunlit bench --help)", flag));
        }
    }
    if (!request.print_counters && flags.empty()) {
        return run_scaling_benchmarks(request);
    }
    const ScalingOutputs& outputs = request.outputs;
    if (!outputs.json.empty() || !outputs.csv.empty() || !outputs.svg.empty() ||
        request.repetition_count || (request.print_counters && !flags.empty())) {
        throw Error(
            "use only one of: --counters; --benchmark_* flags; --json, --csv, --svg and "
            "--repetitions");
    }
    if (request.print_counters) {
        write_file("-", format_suite_fingerprints(request.options));
    } else {
        check_output_paths({bench::get_flag_value(flags, "out")}, {request.options.input});
        run_with_flags(make_regression_suite(request.options), request.options, flags);
    }
    return exit_done;
}

void add_bench_command(CommandBuilder program, int& exit_code) {
    const auto request = std::make_shared<BenchRequest>();
    bench::BenchOptions& options = request->options;
    CommandBuilder command = program.add_subcommand(
        "bench", "Measure the renderer's optimizations and thread scaling", bench_examples);
    command.add_argument("INPUT", options.input, "A model or scene file (default: built-in scenes)",
                         false);

    command.start_group("Work");
    command.add_option("--threads", "N",
                       "The maximum to try (default: all the CPUs that the process may use)",
                       [&options](const std::string& text) {
                           options.thread_count = parse_count(text, 1, max_threads);
                       });
    command.add_option(
        "--preset", "NAME", "One of render's presets (default: plain)",
        [&options](const std::string& text) {
            options.preset = static_cast<Preset>(find_name_index(text, bench::list_preset_names()));
        });
    command.add_option("--resolution", "WxH", "Size in pixels (default: 1280x720 for plain)",
                       [&options](const std::string& text) {
                           const std::array<int, 2> size =
                               parse_resolution(text, {1, max_resolution});
                           options.width = size[0];
                           options.height = size[1];
                       });
    command.add_option("--isa", "NAME", "Instruction set (default: the best)",
                       [&options](const std::string& text) {
                           const std::vector<std::string> isas = available_isas();
                           options.isa = isas[find_name_index(text, isas)];
                       });
    command.add_option("--repetitions", "N",
                       "Of each timing (default: as many from 3 to 10 as fit in a minute)",
                       [request](const std::string& text) {
                           request->repetition_count = parse_count(text, 2, 1000);
                       });

    request->outputs.add_options(command);
    command.add_flag("--counters", request->print_counters,
                     "Time nothing: print the work counters and the image hashes");
    command.allow_extra_arguments();
    command.set_action([request, command, &exit_code] {
        exit_code = run_bench(*request, command.get_extra_arguments());
    });
}

}  // namespace

void add_measure_commands(CLI::App& app, int& exit_code) {
    add_bench_command(CommandBuilder(app), exit_code);
    add_gate_commands(app, exit_code);
}

}  // namespace sunlit::app
