// The `render` command: a batch, and what the console says about it.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <format>

#include "apps/cli/commands.hpp"
#include "apps/common/console.hpp"
#include "apps/common/exit_code.hpp"

namespace sunlit::app {
namespace {

constexpr const char* render_examples = R"(Examples:
  sunlit render model.stl
  sunlit render part.obj -o part.png --background transparent --color '#d08030'
  sunlit render city.obj --up z --sun-at 48.86,2.35,2024-06-21T18:00+02:00
  sunlit render dem.tif --camera-pitch 90 --camera-yaw 0 --orthographic
  sunlit render models/ -o 'thumbnails/{path}.webp' --resolution 512x512
  sunlit render scan.ply --aov depth=depth.npy --stats camera.json
  sunlit render model.glb --turntable 48 -o spin.webp --resolution 640x480)";

/// Empty if the option was not given.
std::string find_last_value(const Settings& settings, std::string_view name) {
    const auto found = std::ranges::find_last(settings, name, &Setting::name);
    return found.empty() ? "" : found.front().value;
}

std::string format_closing_line(const BatchResult& result) {
    std::string subject = result.only_output.empty() ? format_quantity(result.image_count, "image")
                                                     : result.only_output.string();
    if (result.skipped_count > 0) {
        subject += std::format(" ({} done before)", result.skipped_count);
    }
    if (result.failure_count > 0) {
        subject += std::format(" ({} failed)", format_quantity(result.failure_count, "input"));
    }
    return std::format(
        "{}: {}load {}, build {}, render {}, write {}, total {}", subject,
        result.triangle_count > 0 ? format_quantity(result.triangle_count, "triangle") + "; " : "",
        format_duration(result.load_seconds), format_duration(result.build_seconds),
        format_duration(result.render_seconds), format_duration(result.write_seconds),
        format_duration(result.total_seconds));
}

int run_render_command(const Program& program, const Arguments& arguments) {
    if (!program.has_launcher && find_last_value(arguments.settings, "output") == "-" &&
        isatty(STDOUT_FILENO) != 0) {
        throw Error("standard output is a terminal; pipe it somewhere, or name a file with -o");
    }
    const bool is_quiet =
        program.is_silent || find_last_value(arguments.settings, "quiet") == "true";
    BatchObserver observer{.report = [&](const Diagnostic& diagnostic) {
        if (!is_quiet || diagnostic.severity != Diagnostic::Severity::note) {
            print_diagnostic(diagnostic);
        }
    }};
    if (!is_quiet && isatty(STDERR_FILENO) != 0) {
        start_progress(1);
        observer.progress = [previous = 0.0](double fraction) mutable {
            advance_progress(fraction - std::exchange(previous, fraction));
        };
    }
    const BatchResult result = program.render(arguments.inputs, arguments.settings, observer);
    end_progress();
    if (!is_quiet && (result.image_count > 0 || result.failure_count == 0)) {
        print_note(format_closing_line(result));
    }
    if (!result.succeeded) {
        if (result.failure_count == 0) {
            print_error("--strict: there were warnings");
        }
        return exit_bad_input;
    }
    return result.mismatch_count > 0 ? exit_check_failed : exit_done;
}

}  // namespace

void print_diagnostic(const Diagnostic& diagnostic) {
    switch (diagnostic.severity) {
        case Diagnostic::Severity::note:
            print_note("note: " + diagnostic.message);
            break;
        case Diagnostic::Severity::warning:
            print_warning(diagnostic.message);
            break;
        default:
            print_error(diagnostic.message);
    }
}

void add_render_command(CLI::App& app, const Program& program, int& exit_code) {
    CLI::App* const command = app.add_subcommand("render", "Make an image of each input");
    const auto arguments = bind_arguments(*command, [](const OptionDescription&) { return true; });
    command->footer(render_examples);
    command->callback(
        [arguments, &program, &exit_code] { exit_code = run_render_command(program, *arguments); });
}

}  // namespace sunlit::app
