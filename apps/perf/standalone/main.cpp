// The `sunlit-gate` program: the measurement commands without the renderer.
#include <CLI/CLI.hpp>

#include "apps/common/console.hpp"
#include "apps/common/exit_code.hpp"
#include "apps/common/signals.hpp"
#include "apps/perf/commands/commands.hpp"

int main(int argc, char** argv) try {
    using namespace sunlit::app;
    exit_cleanly_on_signals();
    int exit_code = exit_done;
    CLI::App app("Find performance regressions, and measure scaling with threads", "sunlit-gate");
    app.set_version_flag("--version", "sunlit-gate " SUNLIT_VERSION);
    add_gate_commands(app, exit_code);
    app.require_subcommand(1);
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help) {
        return app.exit(help);
    }
    return exit_code;
} catch (const std::exception& error) {
    sunlit::app::print_error(error.what());
    return sunlit::app::exit_bad_input;
}
