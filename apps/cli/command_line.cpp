#include "apps/cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <format>
#include <sunlit/render.hpp>

#include "apps/cli/commands.hpp"
#include "apps/cli/manual.hpp"
#include "apps/common/console.hpp"
#include "apps/common/exit_code.hpp"
#include "apps/common/signals.hpp"
#include "core/base/error_context.hpp"
#include "core/base/parse_value.hpp"
#include "core/base/text.hpp"
#include "core/io/file/atomic_file.hpp"

namespace sunlit::app {
namespace {

constexpr const char* program_examples = R"(Examples:
  sunlit render model.stl                  writes model.png
  sunlit render scan.ply -o scan.jpg --preset fine
  sunlit info model.obj
  sunlit render --help                     lists every option)";

/// Leaves out CLI11's lists of what each option needs and excludes, which would crowd the help.
class HelpFormatter : public CLI::Formatter {
public:
    HelpFormatter() { column_width(28); }

    std::string make_option_opts(const CLI::Option* option) const override {
        if (option->get_expected_max() == 0) {
            return "";
        }
        const std::string default_text = option->get_default_str();
        return ' ' + option->get_type_name() + (default_text.empty() ? "" : '=' + default_text);
    }
};

void add_manual_commands(CLI::App& app) {
    app.add_subcommand("option-reference")->group("")->callback([] {
        write_file("-", format_option_reference());
    });
    app.add_subcommand("completion", "Print the completion script for bash")->callback([&app] {
        write_file("-", format_bash_completion(app));
    });
    app.add_subcommand("man-page")->group("")->callback([&app] {
        write_file("-", format_man_page(app));
    });
}

/// One line for a usage error, which points at the likely typo if a word was not understood.
std::string describe_usage_error(CLI::App& app, const CLI::ParseError& error) {
    CLI::App* command = &app;
    std::string command_path = app.get_name();
    while (!command->get_subcommands().empty()) {
        command = command->get_subcommands().front();
        command_path += ' ' + command->get_name();
    }
    const std::vector<std::string> unknown = app.remaining(true);
    if (!unknown.empty() && unknown.front().starts_with('-')) {
        std::vector<std::string> known;
        for (const CLI::Option* option : command->get_options()) {
            known.push_back(option->get_name());
        }
        return std::format("unknown option {}; the nearest is {} (see {} --help)", unknown.front(),
                           find_nearest_word(unknown.front(), known), command_path);
    }
    if (command == &app && !unknown.empty()) {
        return std::format("unknown command '{0}'; try {1} render FILE, or see {1} --help",
                           unknown.front(), command_path);
    }
    return std::format("{} (see {} --help)", error.what(), command_path);
}

}  // namespace

int run_command_line(const Program& program, int argc, char** argv) {
    int exit_code = exit_done;
    CLI::App app("Sun-lit, shadowed images of meshes, terrain and point clouds", program.name);
    std::string error_message;
    try {
        exit_cleanly_on_signals();
        app.formatter(std::make_shared<HelpFormatter>());
        app.set_version_flag("--version", [&] {
            return std::format("{} {} ({})", program.name, SUNLIT_VERSION,
                               join(available_isas(), ", "));
        });
        add_render_command(app, program, exit_code);
        if (program.add_commands) {
            add_info_command(app, exit_code);
            program.add_commands(app, exit_code);
            add_manual_commands(app);
        }
        // Set last, or the commands would inherit them.
        app.require_subcommand(1);
        app.footer(program_examples);
        app.parse(argc, argv);
        return exit_code;
    } catch (const CLI::Success& help) {
        return program.is_silent ? exit_done : app.exit(help);
    } catch (const CLI::ParseError& error) {
        error_message = describe_usage_error(app, error);
    } catch (const std::exception& error) {
        error_message = get_error_message(error);
    }
    if (!program.is_silent) {
        print_error(error_message);
    }
    return exit_bad_input;
}

}  // namespace sunlit::app
