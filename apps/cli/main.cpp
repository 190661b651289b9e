// The `sunlit` program.
#include "apps/cli/command_line.hpp"
#include "apps/perf/commands/commands.hpp"

int main(int argc, char** argv) {
    using namespace sunlit;
    const auto render = [](const std::vector<std::string>& inputs, const Settings& settings,
                           const BatchObserver& observer) {
        return run_batch(plan_batch(inputs, settings), observer);
    };
    return app::run_command_line(
        {.name = "sunlit", .render = render, .add_commands = app::add_measure_commands}, argc,
        argv);
}
